//! How a call runs: threads, devices, shards, progress and cancellation.

mod device;
mod gpu;
mod observer;
mod shard;
mod threads;

pub use device::Device;
pub(crate) use gpu::GpuSelector;
pub(crate) use observer::CancellationOnly;
pub use observer::{Observer, Silent};
pub use shard::Shard;
pub(crate) use threads::is_in_thread_pool;
pub use threads::with_threads;
