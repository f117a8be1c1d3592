//! The counting kernels. Each test is skipped, with a line on standard error, where there is no GPU.

use boolgrow_cuda::{CudaAccelerator, Encoding, Error, Gpu, Prefix, Settings};
use boolgrow_messages::DeviceError;

use crate::support::{TestStudy, iter_encodings};

const CASE_CONTROL_WEIGHTS: &[[i32; 2]] = &[[1, 1], [1, 0]];
const SIGNED_WEIGHTS: &[[i32; 2]] = &[[1, -70_000], [1, 3], [1, 0], [1, -1], [1, 250]];
const GENOTYPES: Encoding = Encoding { has_third_level: true, has_missing: true };

#[test]
fn both_kernels_count_every_table() {
    let Some(gpu) = Gpu::get_for_test("both_kernels_count_every_table") else { return };
    // The pairs overflow the candidate buffer, and the triples need several batches of prefixes.
    for (is_triple, row_count, column_count) in
        [(false, 1, 2), (false, 333, 420), (false, 9001, 70), (true, 777, 50)]
    {
        for encoding in iter_encodings() {
            for weights in [CASE_CONTROL_WEIGHTS, SIGNED_WEIGHTS] {
                let study = TestStudy::new(row_count, column_count, encoding, weights);
                let prefixes = study.list_prefixes(is_triple);
                let expected = study.count_tables(&prefixes, is_triple);
                for disable_tensor_cores in [false, true] {
                    let settings = Settings { disable_tensor_cores, ..Settings::default() };
                    let accelerator =
                        CudaAccelerator::new(gpu, study.create_job(is_triple), settings).unwrap();
                    let (tables, _) = study.screen_all(accelerator, &prefixes);
                    assert!(tables == expected, "{row_count} rows, {encoding:?}, {weights:?}, {settings:?}");
                }
            }
        }
    }
}

#[test]
fn streams_blocks_in_the_least_memory_that_it_asks_for() {
    let Some(gpu) = Gpu::get_for_test("streams_blocks_in_the_least_memory_that_it_asks_for") else { return };
    let study = TestStudy::new(300, 1500, GENOTYPES, CASE_CONTROL_WEIGHTS);
    let create_accelerator = |is_triple, max_memory_bytes| {
        let settings = Settings { max_memory_bytes: Some(max_memory_bytes), ..Settings::default() };
        CudaAccelerator::new(gpu, study.create_job(is_triple), settings)
    };
    for is_triple in [false, true] {
        let Err(Error::Device(DeviceError::InsufficientMemory { required_bytes, available_bytes: 1000 })) =
            create_accelerator(is_triple, 1000)
        else {
            panic!("1000 bytes were accepted");
        };
        let prefixes = Vec::from_iter((0..300).map(|index| Prefix {
            columns: [if is_triple { index } else { 4 * index }, 4 * index],
            partners: 3 * index..3 * index + 600,
        }));
        let (tables, block_count) =
            study.screen_all(create_accelerator(is_triple, required_bytes).unwrap(), &prefixes);
        assert!(tables == study.count_tables(&prefixes, is_triple));
        assert_eq!(block_count, 6);
    }
}
