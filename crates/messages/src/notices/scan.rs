//! [`ScanNotice`] and its messages.

use crate::errors::DeviceError;
use crate::interface::{Interface, Message};

/// How a scan treats its response, and where a scan or a search counts its tuples.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ScanNotice {
    /// The statistics of a linear response are corrected for skew or heavy tails.
    HeavyTails { target: String },
    /// The tuples are counted on a GPU, whose memory holds one of `block_count` blocks of columns at a time.
    UsingGpu { name: String, block_count: usize },
    /// A GPU is present but unusable, so the tuples are counted on the CPU.
    CpuFallback { cause: DeviceError },
}

impl Message for ScanNotice {
    fn render(&self, _interface: &dyn Interface) -> String {
        match self {
            Self::HeavyTails { target } => format!(
                "`{target}` is skewed or has long tails, so the statistics are lowered to keep p-values \
                 valid; its logarithm or its ranks may give more power"
            ),
            Self::UsingGpu { name, block_count: 1 } => format!("counting on the GPU ({name})"),
            Self::UsingGpu { name, block_count } => {
                format!("counting on the GPU ({name}), in {block_count} blocks of columns")
            }
            Self::CpuFallback { cause } => format!("counting on the CPU, because {}", cause.describe_cause()),
        }
    }
}
