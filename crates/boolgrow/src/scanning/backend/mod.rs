//! The back ends that count contingency tables and rule most of them out.

mod cpu;
mod gpu;
mod interface;
mod prefix_sums;
mod selection;

#[cfg(test)]
pub(super) use cpu::CpuBackend;
#[cfg(test)]
pub(super) use gpu::{GpuBackend, create_job};
pub(super) use interface::ScanBackend;
pub(super) use selection::create_backend;
