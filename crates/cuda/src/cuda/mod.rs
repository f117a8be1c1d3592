//! The accelerator that runs the kernels through the CUDA driver.
//!
//! Every operation synchronises its stream before it returns, so buffers need no events: Rust's
//! borrows order all accesses to them.

#![allow(unsafe_code, reason = "kernel launches and uninitialised device memory")]

mod driver;
mod memory;
mod operands;
mod parameters;
mod product;
mod screening;

use std::sync::{Mutex, PoisonError};

use boolgrow_messages::DeviceError;
pub use driver::Gpu;

use self::memory::MemoryPlan;
use self::operands::{Planes, Uploader};
use self::product::ProductKernel;
use self::screening::Screener;
use crate::accelerator::{Accelerator, Limits, Tile};
use crate::candidates::{CandidateBuffer, Thresholds};
use crate::error::Result;
use crate::job::{ColumnSource, Job, Prefix};

/// The environment variable that limits the GPU memory of a job, in MiB.
const MEMORY_LIMIT_VARIABLE: &str = "BOOLGROW_GPU_MEMORY";

/// Restrictions on how a job uses the GPU. The default has none.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// The most device memory to allocate.
    pub max_memory_bytes: Option<usize>,
    /// Use the population-count kernel even if the GPU has 1-bit tensor cores.
    pub disable_tensor_cores: bool,
}

impl Settings {
    /// The settings that the environment variable `BOOLGROW_GPU_MEMORY` gives.
    pub fn from_environment() -> Result<Self> {
        let parse_limit = |value: std::ffi::OsString| {
            let value = value.to_string_lossy().into_owned();
            match value.trim().parse::<usize>() {
                Ok(mebibytes) => Ok(mebibytes.saturating_mul(1 << 20)),
                Err(_) => Err(DeviceError::InvalidMemoryLimit { variable: MEMORY_LIMIT_VARIABLE, value }),
            }
        };
        let value = std::env::var_os(MEMORY_LIMIT_VARIABLE).filter(|value| !value.is_empty());
        Ok(Self { max_memory_bytes: value.map(parse_limit).transpose()?, ..Self::default() })
    }
}

/// An [`Accelerator`] on an NVIDIA GPU.
pub struct CudaAccelerator {
    job: Job,
    limits: Limits,
    /// Each has a stream of its own, so that transfers overlap counting.
    uploader: Mutex<Uploader>,
    screener: Mutex<Screener>,
}

impl CudaAccelerator {
    /// Loads the kernels of `job` and allocates its buffers.
    pub fn new(gpu: &Gpu, job: Job, settings: Settings) -> Result<Self> {
        let product = ProductKernel::load(gpu, &job.layout, settings.disable_tensor_cores)?;
        let available_bytes = gpu.get_usable_bytes()?.min(settings.max_memory_bytes.unwrap_or(usize::MAX));
        let plan = MemoryPlan::new(&job, available_bytes, product.max_launch_work)?;
        let uploader = Mutex::new(Uploader::new(gpu, &job, &plan)?);
        let screener = Mutex::new(Screener::new(gpu, &job, &plan, product)?);
        Ok(Self { job, limits: plan.limits, uploader, screener })
    }
}

impl Accelerator for CudaAccelerator {
    type Block = Planes;

    fn job(&self) -> &Job {
        &self.job
    }

    fn limits(&self) -> Limits {
        self.limits
    }

    fn allocate_block(&self) -> Result<Planes> {
        let uploader = self.uploader.lock().unwrap_or_else(PoisonError::into_inner);
        uploader.allocate_block(self.limits.block_column_count)
    }

    fn upload(&self, block: &mut Planes, source: &dyn ColumnSource, columns: &[u32]) -> Result<()> {
        self.uploader.lock().unwrap_or_else(PoisonError::into_inner).upload(block, source, columns)
    }

    fn load_prefixes(&self, block: &Planes, prefixes: &[Prefix]) -> Result<()> {
        self.screener.lock().unwrap_or_else(PoisonError::into_inner).load_prefixes(block, prefixes)
    }

    fn screen(
        &self,
        block: &Planes,
        first_column: u32,
        tile: &Tile,
        thresholds: &Thresholds,
    ) -> Result<Option<CandidateBuffer>> {
        self.screener.lock().unwrap_or_else(PoisonError::into_inner).screen(
            block,
            first_column,
            tile,
            thresholds,
        )
    }
}
