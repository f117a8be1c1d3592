//! The host logic, on the reference accelerator.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use boolgrow_cuda::{
    Annotation, ColumnSource, Encoding, Error, Limits, Pipeline, Prefix, ReferenceAccelerator,
};
use boolgrow_messages::DeviceError;

use crate::support::{RecordingSink, TestStudy, iter_encodings};

const GENOTYPES: Encoding = Encoding { has_third_level: true, has_missing: true };
const WEIGHTS: [[i32; 2]; 3] = [[1, 5], [1, -3], [1, 0]];

/// Limits under which every buffer is far smaller than the job.
const SMALL_LIMITS: Limits =
    Limits { block_column_count: 7, prefix_count: 5, partner_count: 4, candidate_count: 3 };

/// An arbitrary statistic with many ties.
fn compute_statistic(cells: &[[u32; 2]]) -> (f32, usize) {
    (cells[4][1].cast_signed().abs() as f32, 0)
}

fn create_accelerator(study: &TestStudy, is_triple: bool, limits: Limits) -> ReferenceAccelerator {
    ReferenceAccelerator::new(study.create_job(is_triple), limits, compute_statistic)
}

#[test]
fn evaluates_every_tuple_once_despite_blocks_and_overflow() {
    for (encoding, is_triple) in iter_encodings().flat_map(|encoding| [(encoding, false), (encoding, true)]) {
        let study = TestStudy::new(301, 17, encoding, &WEIGHTS);
        let prefixes = study.list_prefixes(is_triple);
        let expected = study.count_tables(&prefixes, is_triple);
        for (block_column_count, candidate_count, block_count) in [(17, 100, 1), (7, 3, 3), (2, 1, 9)] {
            let limits = Limits { block_column_count, candidate_count, ..SMALL_LIMITS };
            let (tables, actual_block_count) =
                study.screen_all(create_accelerator(&study, is_triple, limits), &prefixes);
            assert!(tables == expected, "{encoding:?} {limits:?}");
            assert_eq!(actual_block_count, block_count);
        }
    }
}

#[test]
fn screens_arbitrary_partner_ranges() {
    let study = TestStudy::new(100, 30, GENOTYPES, &WEIGHTS);
    let prefixes = [(29, 0..30), (3, 20..21), (11, 5..5), (12, 2..9)]
        .map(|(column, partners)| Prefix { columns: [column; 2], partners });
    let (tables, _) = study.screen_all(create_accelerator(&study, false, SMALL_LIMITS), &prefixes);
    assert_eq!(tables, study.count_tables(&prefixes, false));
}

#[test]
fn rising_threshold_skips_most_tuples_and_keeps_the_best() {
    let study = TestStudy::new(400, 150, GENOTYPES, &WEIGHTS);
    let prefixes = study.list_prefixes(false);
    let expected = study.count_tables(&prefixes, false);
    let mut statistics = Vec::from_iter(expected.values().map(|cells| compute_statistic(cells).0));
    statistics.sort_by(|a, b| b.total_cmp(a));
    for block_column_count in [150, 40] {
        let limits = Limits { block_column_count, prefix_count: 64, partner_count: 64, candidate_count: 200 };
        let mut pipeline = Pipeline::new(create_accelerator(&study, false, limits), &study).unwrap();
        let sink = RecordingSink::new(10);
        pipeline.screen(&study, &prefixes, &sink).unwrap();
        let evaluated = sink.tables.into_inner().unwrap();
        let mut best = expected.iter().filter(|(_, cells)| compute_statistic(cells).0 >= statistics[9]);
        assert!(best.all(|(tuple, cells)| evaluated.get(tuple) == Some(cells)));
        assert!(evaluated.len() < expected.len() / 20, "{} of {}", evaluated.len(), expected.len());
    }
}

#[test]
fn stops_within_one_tile_of_a_cancellation() {
    let study = TestStudy::new(100, 40, GENOTYPES, &WEIGHTS);
    let mut pipeline = Pipeline::new(create_accelerator(&study, false, SMALL_LIMITS), &study).unwrap();
    let mut sink = RecordingSink::new(10);
    sink.max_screened_count = 50;
    assert_eq!(pipeline.screen(&study, &study.list_prefixes(false), &sink), Err(Error::Cancelled));
    assert!(sink.screened_count.into_inner() <= 50 + 5 * 4);
}

#[test]
fn self_check_detects_one_wrong_bit() {
    /// Flips one bit in the second read of plane 0 of column 0, as a faulty transfer would.
    struct FaultySource(TestStudy, AtomicU64);

    impl ColumnSource for FaultySource {
        fn write_plane(&self, column: usize, plane: usize, words: &mut [u64]) {
            self.0.write_plane(column, plane, words);
            words[0] ^= u64::from((column, plane) == (0, 0) && self.1.fetch_add(1, Relaxed) == 1);
        }

        fn get_annotation(&self, column: usize) -> Annotation {
            self.0.get_annotation(column)
        }
    }

    let source = FaultySource(TestStudy::new(100, 5, Encoding::BOOLEAN, &WEIGHTS), AtomicU64::new(0));
    let accelerator = create_accelerator(&source.0, false, Limits { candidate_count: 100, ..SMALL_LIMITS });
    assert_eq!(Pipeline::new(accelerator, &source).err(), Some(DeviceError::SelfCheckFailed.into()));
}
