//! The scan against a naive one, on every instruction set, and its p-values under the null.

mod gpu;
mod naive;
mod simulation;

use boolgrow_bits::get_simd_levels;
use boolgrow_table::{Column, Locus, Table, Typing};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use rand::RngExt;

use self::simulation::{SimulatedStudy, Trait};
use super::backend::CpuBackend;
use super::bound::StatisticBound;
use super::contingency_table::ContingencyTable;
use super::response::ScanResponse;
use super::statistic::TailModel;
use super::ternary_column::get_cell_masks;
use super::*;
use crate::execution::Silent;
use crate::rules::Rule;
use crate::scan::{Shard, scan, scan_shard, with_scanner};
use crate::{Bits, Error, Observer, Options};

const TESTS: [ScanTest; 2] = [ScanTest::Logic, ScanTest::Interaction];
const MAX_TOP: usize = 1_000_000;

fn create_scan_options(order: usize, test: ScanTest, top: usize) -> ScanOptions {
    ScanOptions { order, test, top, min_distance: 0 }
}

/// Both orders with both tests.
fn iter_scans() -> impl Iterator<Item = (usize, ScanTest)> {
    [2, 3].into_iter().flat_map(|order| TESTS.map(|test| (order, test)))
}

fn find_hits(table: &Table, options: &Options, scan_options: &ScanOptions) -> Vec<Hit> {
    scan(table, options, scan_options, &Silent).unwrap().hits
}

fn get_column_indices(hit: &Hit) -> Vec<usize> {
    hit.columns.iter().map(|name| name[1..].parse().unwrap()).collect()
}

/// Returns every hit, after checking their tests and order against the naive scan. Ties are in column order.
fn check_against_naive_scan(study: &SimulatedStudy, order: usize, test: ScanTest) -> Vec<Hit> {
    let (all_hits, mut expected) = (
        find_hits(&study.to_table(), &study.create_options(), &create_scan_options(order, test, MAX_TOP)),
        naive::scan_all(study, order, test),
    );
    assert_eq!(all_hits.len(), expected.len());
    let mut last = (f64::MIN, Vec::new());
    for hit in &all_hits {
        let naive = expected.remove(&get_column_indices(hit)).unwrap();
        assert!((hit.statistic - naive.statistic).abs() < 2e-5, "{hit:?} is not {naive:?}");
        assert_eq!((hit.df, hit.rows), (naive.df, naive.rows));
        assert!((hit.p / naive.p.min(1.0) - 1.0).abs() < 2e-3, "{hit:?} is not {naive:?}");
        assert!(naive.p > last.0 * (1.0 - 2e-3), "{hit:?} is out of order");
        if hit.p < 0.5 && (naive.p / last.0 - 1.0).abs() < 1e-11 {
            assert!(last.1 < get_column_indices(hit), "{hit:?} is out of order among its ties");
        }
        last = (naive.p, get_column_indices(hit));
    }
    all_hits
}

/// A short list, for which the bounds discard tuples, is a prefix of `all_hits`.
fn check_truncated_lists(study: &SimulatedStudy, order: usize, test: ScanTest, all_hits: &[Hit]) {
    let table = study.to_table();
    let tops = [1, 9, all_hits.len().div_ceil(8)];
    for (top, level) in
        tops.into_iter().flat_map(|top| get_simd_levels().into_iter().map(move |level| (top, level)))
    {
        let options = Options { threads: Some(1 + top % 2), ..study.create_options() };
        let shard_result = with_scanner(
            &table,
            &options,
            &create_scan_options(order, test, top),
            Shard::WHOLE,
            &Silent,
            |mut scanner| {
                scanner.backend = Box::new(CpuBackend::new(&scanner.setup.evaluator, level));
                scanner.finish()
            },
        );
        assert_eq!(
            merge(vec![shard_result.unwrap()]).unwrap().hits,
            all_hits[..top.min(all_hits.len())],
            "{level:?} {order} {test:?}"
        );
    }
}

#[test]
fn top_hits_equal_naive_scan() {
    let traits = [Trait::Binary(0.5), Trait::Binary(0.9), Trait::Normal];
    for (seed, ((order, test), trait_type)) in
        (0..).zip(iter_scans().flat_map(|scan| traits.map(|trait_type| (scan, trait_type))))
    {
        for (rows, missing, effect) in [(45, 0.15, 0.0), (333, 0.0, 1.0), (500, 0.03, 0.4)] {
            let study = SimulatedStudy::new(seed, rows, [0, 0, 21, 10][order], missing, trait_type, effect)
                .with_degenerate_columns();
            check_truncated_lists(&study, order, test, &check_against_naive_scan(&study, order, test));
        }
    }
}

#[test]
fn two_level_columns_equal_naive_scan() {
    for ((order, test), missing) in iter_scans().zip([0.0, 0.1, 0.1, 0.0]) {
        let mut study = SimulatedStudy::new(5, 200, 12, missing, Trait::Binary(0.4), 1.0);
        study.columns.iter_mut().flatten().filter(|value| **value == 2.0).for_each(|value| *value = 1.0);
        check_truncated_lists(&study, order, test, &check_against_naive_scan(&study, order, test));
    }
}

#[test]
fn wide_and_tall_tables_span_tiles_and_segments() {
    for (rows, columns, order, trait_type) in
        [(64, 170, 2, Trait::Binary(0.5)), (13_000, 9, 2, Trait::Normal), (13_000, 6, 3, Trait::Binary(0.3))]
    {
        let study = SimulatedStudy::new(1, rows, columns, 0.02, trait_type, 0.2);
        check_truncated_lists(
            &study,
            order,
            ScanTest::Logic,
            &check_against_naive_scan(&study, order, ScanTest::Logic),
        );
    }
    // The planted pair is in the first tile or the second, and its best partner may be in either.
    let study = SimulatedStudy::new(2, 400, 180, 0.02, Trait::Binary(0.5), 3.0);
    let result = find_hits(
        &study.to_table(),
        &study.create_options(),
        &create_scan_options(3, ScanTest::Interaction, 178),
    );
    assert!(result.iter().all(|hit| get_column_indices(hit).starts_with(&[0, 1])));
}

#[test]
fn no_bound_is_below_its_statistic() {
    let traits = [Trait::Binary(0.5), Trait::Binary(0.03), Trait::Normal, Trait::Skewed];
    for (seed, ((order, test), trait_type)) in
        (0..).zip(iter_scans().flat_map(|scan| traits.map(|trait_type| (scan, trait_type))))
    {
        for (rows, effect) in [(150, 0.0), (3000, 0.3), (3000, 6.0)] {
            let study = SimulatedStudy::new(seed, rows, 9, 0.0, trait_type, effect).with_degenerate_columns();
            let check = |scanner: Scanner| {
                for tuple in naive::list_tuples(scanner.scope().columns, order) {
                    let tuple: Vec<u32> = tuple.into_iter().map(|index| index as u32).collect();
                    if order == 2 {
                        check_bound::<9>(&scanner, &tuple)
                    } else {
                        check_bound::<27>(&scanner, &tuple)
                    }
                }
                crate::Result::<()>::Ok(())
            };
            with_scanner(
                study.to_table(),
                &study.create_options(),
                &create_scan_options(order, test, 1),
                Shard::WHOLE,
                &Silent,
                check,
            )
            .unwrap();
        }
    }
}

fn check_bound<const CELL_COUNT: usize>(scanner: &Scanner, tuple: &[u32]) {
    let (test, columns) = (&scanner.setup.evaluator.test, scanner.setup.evaluator.columns.get_tuple(tuple));
    let cells = ContingencyTable::from_columns(&columns, &test.response);
    let Some(shape) = cells.get_shape() else { return };
    let counted: Vec<f64> = match &test.response {
        ScanResponse::Binary(cases) => cases.case_mask.iter().map(f64::from).collect(),
        ScanResponse::Linear(residuals) => residuals
            .iter_quantized()
            .map(|step_count| f64::from(step_count) * residuals.quantization_step)
            .collect(),
    };
    let sums: Vec<_> = get_cell_masks(&columns)
        .iter()
        .map(|rows| [rows.count() as f32, rows.sum_masked(&counted) as f32])
        .collect();
    let mut thresholds = [f32::MAX; 4];
    thresholds[shape.ternary_count] =
        test.compute_statistic(&cells, shape, -1.0, TailModel::Normal).unwrap() as f32;
    let bound = StatisticBound::new(test);
    let passing = dispatch!(Level::new(), simd => {
        let lanes = std::array::from_fn(|cell| sums[cell].map(|sum| f32x16::splat(simd, sum)));
        bound.get_passing_lanes::<_, CELL_COUNT>(simd, &lanes, f32x16::splat(simd, cells.sum_of_squares as f32), &thresholds)
    });
    assert_eq!(passing, 0xffff, "{:?} {thresholds:?} {cells:?}", test.kind);
}

/// Asserts that small p-values are no more frequent than under the null, allowing for correlated tuples.
fn assert_calibrated(hits: &[Hit], tests: u64, label: &str) {
    for level in [1e-2, 1e-3, 1e-4, 1e-5, 1e-8] {
        let (observed, expected) =
            (hits.iter().filter(|hit| hit.p < level).count() as f64, level * tests as f64);
        assert!(
            observed <= 1.6 * expected + 4.0 * expected.sqrt() + 0.5,
            "{label}: {observed} below {level}, not {expected}"
        );
    }
}

#[test]
fn p_values_are_not_too_small_under_the_null() {
    for (order, test) in iter_scans() {
        for (seed, trait_type) in
            (0..).zip([Trait::Binary(0.5), Trait::Binary(0.08), Trait::Normal, Trait::Skewed])
        {
            let study = SimulatedStudy::new(seed, 1000, [0, 0, 300, 50][order], 0.02, trait_type, 0.0);
            let result = scan(
                study.to_table(),
                &study.create_options(),
                &create_scan_options(order, test, 1000),
                &Silent,
            )
            .unwrap();
            assert_calibrated(&result.hits, result.scope.tests, &format!("{order} {test:?} {trait_type:?}"));
            assert_eq!(result.scope.notices.len(), usize::from(trait_type == Trait::Skewed));
        }
    }
}

#[test]
fn strong_main_effect_causes_no_false_hits() {
    for test in TESTS {
        for trait_type in [Trait::Binary(0.5), Trait::Normal, Trait::Skewed] {
            let mut study = SimulatedStudy::new(4, 2000, 200, 0.02, trait_type, 0.0);
            study.draw_response(|study, row| study.get_genotype(0, row));
            let result =
                scan(study.to_table(), &study.create_options(), &create_scan_options(2, test, 1000), &Silent)
                    .unwrap();
            assert_calibrated(&result.hits, result.scope.tests, &format!("{test:?} {trait_type:?}"));
        }
    }
}

#[test]
fn tiny_p_values_keep_their_logarithm() {
    let study = SimulatedStudy::new(0, 6000, 4, 0.0, Trait::Binary(0.5), 9.0);
    let best =
        &find_hits(&study.to_table(), &study.create_options(), &create_scan_options(2, ScanTest::Logic, 1))
            [0];
    assert_eq!(best.rule.to_string(), "x0 >= 1 ^ x1 >= 1".parse::<Rule>().unwrap().to_string());
    assert!(best.p > 0.0 && best.log10_p < -1000.0);
    assert!((best.log10_p + best.statistic / 2.0 / std::f64::consts::LN_10).abs() < 3.0);
}

#[test]
fn adjusted_hits_are_refitted_exactly() {
    for ((order, test), trait_type) in
        iter_scans().flat_map(|scan| [Trait::Binary(0.4), Trait::Normal].map(|trait_type| (scan, trait_type)))
    {
        let mut study = SimulatedStudy::new(3, 600, 7, 0.03, trait_type, 1.5).with_covariate();
        // Some hits then have the same rows, and others do not.
        study.columns.iter_mut().step_by(2).flatten().for_each(|call| *call = call.max(0.0));
        let result =
            find_hits(&study.to_table(), &study.create_options(), &create_scan_options(order, test, 5));
        assert!(result.is_sorted_by_key(|hit| hit.p) && get_column_indices(&result[0]).starts_with(&[0, 1]));
        for hit in result {
            let is_true = hit.rule.apply(&study.to_table(), &study.get_schemas()).unwrap();
            let expected =
                naive::compute_adjusted_statistic(&study, &get_column_indices(&hit), test, &is_true);
            assert!((hit.statistic - expected).abs() < 1e-4, "{hit:?} is not {expected}");
        }
    }
}

#[test]
fn adjusting_removes_a_confounded_hit() {
    let mut study = SimulatedStudy::new(3, 1500, 20, 0.0, Trait::Binary(0.5), 0.0);
    let rng = &mut crate::numeric::random::create_rng(0, "confounder", 0);
    let z: Vec<f64> =
        (0..1500).map(|row| 2.0 * study.get_planted_effect(row) + rng.random::<f64>() * 3.0 - 1.5).collect();
    study.draw_response(|_, row| z[row]);
    let get_best_p = |study: &SimulatedStudy| {
        find_hits(&study.to_table(), &study.create_options(), &create_scan_options(2, ScanTest::Logic, 1))[0]
            .p
    };
    assert!(get_best_p(&study) < 1e-20);
    study.covariate = Some(z);
    assert!(get_best_p(&study) > 1e-4);
}

#[test]
fn shards_merge_into_the_whole_scan() {
    for ((order, test), count) in iter_scans().zip([2, 50, 7, 3]) {
        let mut study =
            SimulatedStudy::new(6, 150, 24, 0.02, Trait::Binary(0.5), 0.5).with_degenerate_columns();
        if count < 5 {
            study = study.with_covariate();
        }
        let (table, options, scan_options) =
            (study.to_table(), study.create_options(), create_scan_options(order, test, 12));
        let run_serialized_shard = |index| {
            let shard_result =
                scan_shard(&table, &options, &scan_options, Shard::new(index, count).unwrap(), &Silent)
                    .unwrap();
            serde_json::from_str(&serde_json::to_string(&shard_result).unwrap()).unwrap()
        };
        assert_eq!(
            merge((1..=count).rev().map(run_serialized_shard).collect()),
            scan(&table, &options, &scan_options, &Silent)
        );
    }
}

#[test]
fn merge_rejects_missing_repeated_and_mismatched_shards() {
    let mut study = SimulatedStudy::new(6, 100, 8, 0.0, Trait::Normal, 0.0);
    let run_shard = |study: &SimulatedStudy, shard: &str, top| {
        let scan_options = create_scan_options(2, ScanTest::Logic, top);
        scan_shard(study.to_table(), &study.create_options(), &scan_options, shard.parse().unwrap(), &Silent)
            .unwrap()
    };
    let first = run_shard(&study, "1/2", 5);
    let assert_rejected = |others: Vec<ShardResult>, expected_text: &str| {
        let error = merge([vec![first.clone()], others].concat()).unwrap_err().to_string();
        assert!(error.contains(expected_text), "{error}");
    };
    assert_rejected(vec![], "shard 2/2 is missing");
    assert_rejected(vec![first.clone(), run_shard(&study, "2/2", 5)], "shard 1/2 is given twice");
    assert_rejected(vec![run_shard(&study, "2/3", 5)], "different numbers of shards");
    assert_rejected(vec![run_shard(&study, "2/2", 6)], "`top`");
    study.columns[3][17] = (study.columns[3][17] + 1.0) % 3.0;
    assert_rejected(vec![run_shard(&study, "2/2", 5)], "different data");
    assert!(merge(Vec::new()).is_err());
}

#[test]
fn resumes_from_checkpoint() {
    let study = SimulatedStudy::new(8, 200, 60, 0.02, Trait::Binary(0.5), 0.0);
    let (table, pairs) = (study.to_table(), create_scan_options(2, ScanTest::Interaction, 30));
    let with_thread_count = |threads| Options { threads: Some(threads), ..study.create_options() };
    let saved = with_scanner(&table, &with_thread_count(1), &pairs, Shard::WHOLE, &Silent, |mut scanner| {
        scanner.run_tasks(7).map(|()| serde_json::to_string(&scanner.create_checkpoint()).unwrap())
    });
    let checkpoint: Checkpoint = serde_json::from_str(&saved.unwrap()).unwrap();
    let resume_shard = |shard| {
        with_scanner(&table, &with_thread_count(3), &pairs, shard, &Silent, |mut scanner| {
            scanner.resume(&checkpoint)?;
            assert!(scanner.completed_task_count() == 7 && scanner.task_count() > 14);
            scanner.finish()
        })
    };
    assert_eq!(
        resume_shard(Shard::WHOLE),
        scan_shard(&table, &with_thread_count(2), &pairs, Shard::WHOLE, &Silent)
    );
    assert!(resume_shard(Shard::new(1, 2).unwrap()).is_err());
}

#[test]
fn stops_when_cancelled() {
    struct CancelAfterProgress(std::sync::OnceLock<()>);
    impl Observer for CancelAfterProgress {
        fn on_progress(&self, _: &str, _: u64, _: u64) {
            self.0.get_or_init(|| ());
        }

        fn is_cancelled(&self) -> bool {
            self.0.get().is_some()
        }
    }
    let study = SimulatedStudy::new(8, 200, 60, 0.0, Trait::Normal, 0.0);
    let outcome = scan(
        study.to_table(),
        &study.create_options(),
        &ScanOptions::default(),
        &CancelAfterProgress(Default::default()),
    );
    assert_eq!(outcome, Err(Error::Cancelled));
}

#[test]
fn excludes_variants_within_min_distance() {
    let study = SimulatedStudy::new(9, 300, 14, 0.0, Trait::Binary(0.5), 1.0);
    let locus = |index: usize| Locus {
        chromosome: (index % 2).to_string(),
        position: 1 + 100 * (index as u64 * 5 % 14),
    };
    let (mut columns, _) = study.to_table().into_parts();
    (0..13).for_each(|index| columns[index].locus = Some(locus(index)));
    let table = Table::new(columns).unwrap();
    let are_close =
        |a: usize, b: usize| b < 13 && a % 2 == b % 2 && locus(a).position.abs_diff(locus(b).position) < 400;
    for order in [2, 3] {
        let distance_options =
            ScanOptions { min_distance: 400, ..create_scan_options(order, ScanTest::Logic, MAX_TOP) };
        let mut expected =
            find_hits(&table, &study.create_options(), &create_scan_options(order, ScanTest::Logic, MAX_TOP));
        expected.retain(|hit| {
            naive::list_tuples(order, 2)
                .iter()
                .all(|pair| !are_close(get_column_indices(hit)[pair[0]], get_column_indices(hit)[pair[1]]))
        });
        let result = scan(&table, &study.create_options(), &distance_options, &Silent).unwrap();
        assert_eq!((result.scope.tests, result.hits), (expected.len() as u64, expected));
        assert!(
            scan(study.to_table(), &study.create_options(), &distance_options, &Silent)
                .unwrap_err()
                .to_string()
                .contains("positions")
        );
    }
}

#[test]
fn rules_describe_pooled_text_and_numeric_levels() {
    let rows = 900;
    let numbers = |name, value: fn(usize) -> usize| {
        Column::from_numbers(name, &(0..rows).map(|row| value(row) as f64).collect::<Vec<_>>()).unwrap()
    };
    let codes = (0..rows as u32).map(|row| [0, 0, 0, 1, 1, 2, 3][row as usize % 7]).collect();
    let colour =
        Column::from_labels("colour", codes, &["red", "green", "blue", "grey"], false, &Typing::default());
    let predictors = [
        numbers("age", |row| 20 + row % 30),
        numbers("dose", |row| 5 * (row / 300)),
        colour.unwrap(),
        numbers("one", |_| 1),
    ];
    for (is_true, rule) in [
        ((|row| row % 30 >= 20 && row % 7 < 3) as fn(usize) -> bool, "age >= 40 & colour = \"red\""),
        (|row| (10..20).contains(&(row % 30)) && row / 300 == 1, "age >= 30 & !(age >= 40) & dose = 5"),
        (|row| row % 7 < 5 || row >= 600, "dose >= 10 | colour = \"red\" | colour = \"green\""),
    ] {
        let response = Column::boolean("y", Bits::from_fn(rows, is_true));
        let table = Table::new([&predictors[..], &[response]].concat()).unwrap();
        let result = scan(&table, &Options::new("y"), &ScanOptions::default(), &Silent).unwrap();
        assert_eq!(result.hits[0].rule, rule.parse().unwrap());
        assert_eq!((result.scope.columns, result.scope.pooled.len(), result.scope.left_out), (3, 2, 1));
    }
}
