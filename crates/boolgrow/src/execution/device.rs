//! The choice of processor for counting.

use serde::{Deserialize, Serialize};

/// Where pairs and triples are counted. The result does not depend on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Device {
    /// The library's choice, which is the CPU: the GPU kernels have not been run on a GPU.
    #[default]
    Auto,
    /// The CPU.
    Cpu,
    /// An NVIDIA GPU. It is an error if none is usable.
    Cuda,
}
