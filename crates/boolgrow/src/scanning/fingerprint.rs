//! The hash that ties checkpoints and shards to their scan.

use rayon::prelude::*;
use twox_hash::XxHash64;

use super::options::ScanOptions;
use super::ternary_column::TernaryColumn;
use crate::preprocessing::TrainingData;

/// A hash of everything that the result depends on. It is the same on every machine and device.
pub(super) fn compute_fingerprint(
    data: &TrainingData,
    columns: &[TernaryColumn],
    options: &ScanOptions,
) -> String {
    let hash_column = |column: &TernaryColumn| {
        hash_words(&column.describe(), column.bits.each_ref().map(|bits| bits.words()))
    };
    let column_hashes: Vec<u64> = columns.par_iter().map(hash_column).collect();
    let values = data.covariates.design.columns().chain([&data.frame.outcome.values[..]]).flatten();
    let value_bits: Vec<u64> = values.map(|value| value.to_bits()).collect();
    let header = format!("{} {options:?} {:?}", env!("CARGO_PKG_VERSION"), data.frame.response);
    format!("{:016x}", hash_words(&header, [&column_hashes, &value_bits]))
}

/// The hash of `header` followed by the little-endian bytes of both `arrays`.
fn hash_words(header: &str, arrays: [&[u64]; 2]) -> u64 {
    let mut bytes = Vec::with_capacity(header.len() + 8 * (arrays[0].len() + arrays[1].len()));
    bytes.extend(header.as_bytes());
    for words in arrays {
        bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()));
    }
    XxHash64::oneshot(0, &bytes)
}
