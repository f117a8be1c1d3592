//! Random number streams that are the same on every platform and for any number of threads.

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

/// The generator for work unit `index` of the stream `stream_name` (such as permutation 17), under the
/// user's `seed`. Only the first 16 bytes of `stream_name` are significant.
pub(crate) fn create_rng(seed: u64, stream_name: &str, index: u64) -> ChaCha8Rng {
    let mut key = [0; 32];
    key[..8].copy_from_slice(&seed.to_le_bytes());
    key[8..16].copy_from_slice(&index.to_le_bytes());
    key[16..].iter_mut().zip(stream_name.bytes()).for_each(|(key_byte, name_byte)| *key_byte = name_byte);
    ChaCha8Rng::from_seed(key)
}
