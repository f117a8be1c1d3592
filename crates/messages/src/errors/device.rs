//! [`DeviceError`] and its messages.

use crate::interface::{Categorized, ErrorKind, Interface, Message};
use crate::names::OptionName;

/// A GPU is unavailable or has failed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeviceError {
    /// The driver's shared library cannot be loaded.
    DriverNotFound,
    /// The driver's CUDA version cannot load the embedded kernels.
    DriverTooOld { major: i32, minor: i32 },
    /// The driver reports no GPU.
    NoDevice,
    /// The GPU's compute capability predates the kernels.
    DeviceTooOld { major: i32, minor: i32 },
    /// The smallest blocks and buffers of the job do not fit in the free memory, or within its limit.
    InsufficientMemory { required_bytes: usize, available_bytes: usize },
    /// An allocation failed, typically because another process took the memory.
    AllocationFailed,
    /// The environment variable that limits GPU memory is not a number.
    InvalidMemoryLimit { variable: &'static str, value: String },
    /// Any other driver call failed. `code` is the name of its `CUresult`.
    Driver { code: String, description: String },
    /// The GPU's sums for one tile differ from the CPU's.
    SelfCheckFailed,
}

impl DeviceError {
    /// The cause, without the remedy.
    pub(crate) fn describe_cause(&self) -> String {
        match self {
            Self::DriverNotFound => "the NVIDIA driver is not installed".into(),
            Self::DriverTooOld { major, minor } => {
                format!(
                    "the NVIDIA driver supports CUDA {major}.{minor}, and the minimum is 11.8 (driver 520)"
                )
            }
            Self::NoDevice => "the NVIDIA driver finds no GPU".into(),
            Self::DeviceTooOld { major, minor } => {
                format!("the GPU has compute capability {major}.{minor}, and the minimum is 5.2")
            }
            Self::InsufficientMemory { required_bytes, available_bytes } => format!(
                "the GPU is out of memory: the job needs at least {} MiB, and {} MiB are available",
                required_bytes.div_ceil(1 << 20),
                available_bytes >> 20
            ),
            Self::AllocationFailed => "the GPU is out of memory: an allocation failed".into(),
            Self::InvalidMemoryLimit { variable, value } => {
                format!("{variable} must be an integer number of MiB, not `{value}`")
            }
            Self::Driver { code, description } => format!("the NVIDIA driver reports {code} ({description})"),
            Self::SelfCheckFailed => "the GPU's counts for a test tile differ from the CPU's".into(),
        }
    }
}

impl Message for DeviceError {
    fn render(&self, interface: &dyn Interface) -> String {
        let setting = interface.format_setting(OptionName::Device, "cpu");
        format!("{}; to run without a GPU, use {setting}", self.describe_cause())
    }
}

impl Categorized for DeviceError {
    fn kind(&self) -> ErrorKind {
        ErrorKind::Options
    }
}
