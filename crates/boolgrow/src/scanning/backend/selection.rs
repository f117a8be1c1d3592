//! The choice of a scan's back end.

use fearless_simd::Level;

use super::cpu::CpuBackend;
use super::gpu::{GpuBackend, create_job};
use super::interface::ScanBackend;
use crate::Result;
use crate::execution::{Device, GpuSelector, Observer};
use crate::scanning::evaluator::TupleEvaluator;

/// The tuples times listed rows that one CPU thread counts in a second, roughly.
const CPU_THREAD_RATE: f64 = 2e11;

/// The fixed cost of a tuple on the CPU, as a number of listed rows.
const TUPLE_OVERHEAD: f64 = 2e3;

/// Creates the back end that `device` selects for a shard of `tuple_count` tuples.
pub(in crate::scanning) fn create_backend(
    evaluator: &TupleEvaluator,
    tuple_count: u64,
    device: Device,
    observer: &dyn Observer,
) -> Result<Box<dyn ScanBackend>> {
    let tuple_cost = evaluator.test.response.get_list_length() as f64 + TUPLE_OVERHEAD;
    let thread_seconds = tuple_count as f64 * tuple_cost / CPU_THREAD_RATE;
    Ok(
        match GpuSelector::new(device).start_job(
            thread_seconds,
            || create_job(evaluator),
            &evaluator.columns,
            observer,
        )? {
            Some(pipeline) => Box::new(GpuBackend::new(pipeline)),
            None => Box::new(CpuBackend::new(evaluator, Level::new())),
        },
    )
}
