//! The GPU back end against the CPU's: on the reference accelerator, and on a GPU where there is one.

use std::sync::Mutex;

use boolgrow_cuda::{CudaAccelerator, Gpu, Limits, Pipeline, ReferenceAccelerator, Settings};

use super::simulation::{SimulatedStudy, Trait};
use super::{create_scan_options, iter_scans};
use crate::scan::{Shard, scan, with_scanner};
use crate::scanning::backend::{GpuBackend, create_job};
use crate::scanning::{Checkpoint, ScanOptions, ScanTest, Scanner};
use crate::{Device, Error, Notice, Observer, Options, Result, Silent};

const TRAITS: [Trait; 4] = [Trait::Binary(0.5), Trait::Binary(0.96), Trait::Normal, Trait::Skewed];

/// Replaces the back end of `scanner` by the GPU's, on a reference accelerator with very small buffers.
fn use_reference_accelerator(scanner: &mut Scanner) {
    let evaluator = &scanner.setup.evaluator;
    let limits = Limits { block_column_count: 8, prefix_count: 6, partner_count: 5, candidate_count: 11 };
    let accelerator = ReferenceAccelerator::new(create_job(evaluator), limits, |_| (f32::INFINITY, 0));
    scanner.backend = Box::new(GpuBackend::new(Pipeline::new(accelerator, &evaluator.columns).unwrap()));
}

/// The JSON of the result of `shard`, after `prepare` has changed its scanner.
fn run_shard(
    study: &SimulatedStudy,
    scan_options: &ScanOptions,
    shard: Shard,
    prepare: impl FnOnce(&mut Scanner) + Send,
) -> String {
    let options = Options { device: Device::Cpu, ..study.create_options() };
    let result = with_scanner(study.to_table(), &options, scan_options, shard, &Silent, |mut scanner| {
        prepare(&mut scanner);
        scanner.finish()
    });
    serde_json::to_string(&result.unwrap()).unwrap()
}

#[derive(Default)]
struct RecordingObserver {
    notices: Mutex<Vec<String>>,
    progress: Mutex<Vec<u64>>,
    /// It cancels the scan once this many tasks are complete.
    max_task_count: Option<u64>,
}

impl Observer for RecordingObserver {
    fn on_notice(&self, notice: &Notice) {
        self.notices.lock().unwrap().push(notice.to_string());
    }

    fn on_progress(&self, _: &str, done: u64, _: u64) {
        self.progress.lock().unwrap().push(done);
    }

    fn is_cancelled(&self) -> bool {
        self.max_task_count.is_some_and(|max| self.progress.lock().unwrap().iter().any(|&done| done >= max))
    }
}

#[test]
fn reference_accelerator_gives_cpu_result() {
    for (order, test) in iter_scans() {
        for (trait_type, missing_rate, shard) in
            [(TRAITS[0], 0.0, "1/1"), (TRAITS[1], 0.05, "2/3"), (TRAITS[2], 0.05, "1/1")]
        {
            let study =
                SimulatedStudy::new(1, 301, 13, missing_rate, trait_type, 0.5).with_degenerate_columns();
            let (scan_options, shard) = (create_scan_options(order, test, 25), shard.parse().unwrap());
            assert_eq!(
                run_shard(&study, &scan_options, shard, use_reference_accelerator),
                run_shard(&study, &scan_options, shard, |_| ())
            );
        }
    }
}

#[test]
fn checkpoints_move_between_back_ends() {
    let study = SimulatedStudy::new(8, 200, 60, 0.02, Trait::Binary(0.5), 0.0);
    let scan_options = create_scan_options(2, ScanTest::Interaction, 30);
    let back_ends: [fn(&mut Scanner); 2] = [|_| (), use_reference_accelerator];
    for [first, second] in [back_ends, [back_ends[1], back_ends[0]]] {
        let options = Options { threads: Some(1), ..study.create_options() };
        let checkpoint: Result<Checkpoint> =
            with_scanner(study.to_table(), &options, &scan_options, Shard::WHOLE, &Silent, |mut scanner| {
                first(&mut scanner);
                scanner.run_tasks(5)?;
                assert!((5..scanner.task_count()).contains(&scanner.completed_task_count()));
                Ok(scanner.create_checkpoint())
            });
        let resumed = run_shard(&study, &scan_options, Shard::WHOLE, |scanner| {
            second(scanner);
            scanner.resume(&checkpoint.unwrap()).unwrap();
        });
        assert_eq!(resumed, run_shard(&study, &scan_options, Shard::WHOLE, |_| ()));
    }
}

#[test]
fn gpu_back_end_reports_progress_and_stops_when_cancelled() {
    let study = SimulatedStudy::new(8, 200, 60, 0.0, Trait::Normal, 0.0);
    let observer = RecordingObserver { max_task_count: Some(4), ..RecordingObserver::default() };
    let (table, options) = (study.to_table(), study.create_options());
    let result =
        with_scanner(table, &options, &ScanOptions::default(), Shard::WHOLE, &observer, |mut scanner| {
            use_reference_accelerator(&mut scanner);
            scanner.finish()
        });
    assert_eq!(result, Err(Error::Cancelled));
    assert_eq!(observer.progress.into_inner().unwrap().into_iter().max(), Some(4));
}

#[test]
fn small_scan_uses_gpu_only_on_request() {
    let study = SimulatedStudy::new(8, 200, 60, 0.0, Trait::Binary(0.5), 0.0);
    let run_on = |device| {
        let (options, observer) =
            (Options { device, ..study.create_options() }, RecordingObserver::default());
        let result = scan(study.to_table(), &options, &ScanOptions::default(), &observer);
        (result, observer.notices.into_inner().unwrap())
    };
    let (expected, _) = run_on(Device::Cpu);
    assert_eq!(run_on(Device::Auto), (expected.clone(), Vec::new()));
    match Gpu::get_shared() {
        Ok(gpu) => assert_eq!(
            run_on(Device::Cuda),
            (expected, vec![format!("counting on the GPU ({})", gpu.name())])
        ),
        Err(_) => {
            let message = run_on(Device::Cuda).0.unwrap_err().to_string();
            assert!(message.ends_with("to run without a GPU, use `device = cpu`"), "{message}");
        }
    }
}

#[test]
fn gpu_gives_cpu_result() {
    let Some(gpu) = Gpu::get_for_test("gpu_gives_cpu_result") else { return };
    let designs = [(45, 0.15, 0.0), (333, 0.0, 6.0), (1025, 0.03, 0.4), (3001, 0.0, 0.0)];
    let studies = TRAITS.into_iter().flat_map(|trait_type| designs.map(|design| (trait_type, design)));
    for (seed, (trait_type, (row_count, missing_rate, effect))) in (0..).zip(studies) {
        for (order, test) in iter_scans() {
            let column_count = if order == 2 { 400 } else { 80 };
            let mut study =
                SimulatedStudy::new(seed, row_count, column_count, missing_rate, trait_type, effect);
            if missing_rate > 0.0 {
                study = study.with_degenerate_columns();
            } else {
                study.columns.extend_from_within(..3);
            }
            if seed % 3 == 2 {
                study = study.with_covariate();
            }
            if seed % 5 == 4 {
                study.columns.iter_mut().flatten().filter(|call| **call == 2.0).for_each(|call| *call = 1.0);
            }
            for (top, disable_tensor_cores) in [(1, false), (20, true), (300, false)] {
                let scan_options = create_scan_options(order, test, top);
                let actual = run_shard(&study, &scan_options, Shard::WHOLE, |scanner| {
                    let (evaluator, settings) =
                        (&scanner.setup.evaluator, Settings { disable_tensor_cores, ..Settings::default() });
                    let accelerator = CudaAccelerator::new(gpu, create_job(evaluator), settings).unwrap();
                    scanner.backend =
                        Box::new(GpuBackend::new(Pipeline::new(accelerator, &evaluator.columns).unwrap()));
                });
                assert!(
                    actual == run_shard(&study, &scan_options, Shard::WHOLE, |_| ()),
                    "seed {seed}: {scan_options:?}"
                );
            }
        }
    }
}
