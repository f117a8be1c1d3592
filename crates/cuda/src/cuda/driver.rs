//! The driver, the GPU and the embedded kernels.

use std::io::Write;
use std::sync::{Arc, OnceLock};

use boolgrow_messages::DeviceError;
use cudarc::driver::sys::{self, CUdevice_attribute, CUresult};
use cudarc::driver::{CudaContext, CudaFunction, CudaModule, CudaStream, DriverError};
use cudarc::nvrtc::Ptx;

use crate::error::{Error, Result};

/// The CUDA version of the embedded PTX, as the driver encodes it.
const MIN_DRIVER_VERSION: i32 = 11_080;

const MIN_COMPUTE_CAPABILITY: (i32, i32) = (5, 2);

/// The free memory that is left to the driver and to other processes.
const RESERVED_BYTES: usize = 256 << 20;

/// An embedded PTX file. The driver compiles each on first use, and caches the result on disk.
#[derive(Clone, Copy)]
pub(super) enum Module {
    Planes,
    ProductMma,
    ProductPopc,
    PairFilter,
    TripleFilter,
    ScoreFilter,
}

/// The PTX of each [`Module`].
const MODULE_SOURCES: [&str; 6] = [
    include_str!("../../ptx/planes.ptx"),
    include_str!("../../ptx/product_mma.ptx"),
    include_str!("../../ptx/product_popc.ptx"),
    include_str!("../../ptx/pair_filter.ptx"),
    include_str!("../../ptx/triple_filter.ptx"),
    include_str!("../../ptx/score_filter.ptx"),
];

/// The first GPU that the driver lists. `CUDA_VISIBLE_DEVICES` selects which one that is.
pub struct Gpu {
    context: Arc<CudaContext>,
    name: String,
    compute_capability: (i32, i32),
    modules: [OnceLock<Result<Arc<CudaModule>>>; MODULE_SOURCES.len()],
}

impl From<DriverError> for Error {
    fn from(error: DriverError) -> Self {
        Self::Device(match error.0 {
            CUresult::CUDA_ERROR_NO_DEVICE => DeviceError::NoDevice,
            CUresult::CUDA_ERROR_STUB_LIBRARY => DeviceError::DriverNotFound,
            CUresult::CUDA_ERROR_OUT_OF_MEMORY => DeviceError::AllocationFailed,
            code => DeviceError::Driver {
                code: format!("{code:?}"),
                description: error
                    .error_string()
                    .map_or("no description".into(), |text| text.to_string_lossy().into()),
            },
        })
    }
}

impl Gpu {
    /// The GPU of this process. The first call loads the driver, which can take a second.
    pub fn get_shared() -> Result<&'static Self> {
        static GPU: OnceLock<Result<Gpu>> = OnceLock::new();
        GPU.get_or_init(Self::open).as_ref().map_err(Error::clone)
    }

    /// The GPU for a test, or `None` after a line on standard error that says that `test_name` is skipped.
    ///
    /// # Panics
    /// If there is no GPU and the environment variable `BOOLGROW_REQUIRE_GPU` is set.
    #[doc(hidden)]
    pub fn get_for_test(test_name: &str) -> Option<&'static Self> {
        let report = |error: &Error| {
            let error = boolgrow_messages::Error::from(error.clone());
            assert!(std::env::var_os("BOOLGROW_REQUIRE_GPU").is_none(), "{test_name} needs a GPU: {error}");
            // The test harness captures `eprintln!`, but not a direct write.
            writeln!(std::io::stderr(), "skipped {test_name}: {error}").ok();
        };
        Self::get_shared().inspect_err(report).ok()
    }

    fn open() -> Result<Self> {
        // SAFETY: This loads the driver's library, whose initialisers have no preconditions. Every
        // other call of cudarc panics if the library is absent.
        if !unsafe { sys::is_culib_present() } {
            return Err(DeviceError::DriverNotFound.into());
        }
        let mut version = 0;
        // SAFETY: The pointer is to a live integer.
        unsafe { sys::cuDriverGetVersion(&mut version) }.result()?;
        if version < MIN_DRIVER_VERSION {
            return Err(
                DeviceError::DriverTooOld { major: version / 1000, minor: version % 1000 / 10 }.into()
            );
        }
        if CudaContext::device_count()? == 0 {
            return Err(DeviceError::NoDevice.into());
        }
        let context = CudaContext::new(0)?;
        let compute_capability @ (major, minor) = context.compute_capability()?;
        if compute_capability < MIN_COMPUTE_CAPABILITY {
            return Err(DeviceError::DeviceTooOld { major, minor }.into());
        }
        // SAFETY: Every operation synchronises its stream before another may use its buffers.
        unsafe { context.disable_event_tracking() };
        Ok(Self { name: context.name()?, context, compute_capability, modules: Default::default() })
    }

    /// The product name, such as `NVIDIA H200`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the GPU has the 1-bit AND product of compute capability 8.0.
    pub(super) fn has_tensor_cores(&self) -> bool {
        self.compute_capability >= (8, 0)
    }

    /// Whether the GPU counts faster than `thread_count` CPU threads. Without tensor cores, a
    /// multiprocessor has about the population-count rate of one core.
    pub fn outperforms_cpu(&self, thread_count: usize) -> Result<bool> {
        let multiprocessor_count =
            self.context.attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?;
        Ok(self.has_tensor_cores() || multiprocessor_count as usize > 2 * thread_count)
    }

    /// The most shared memory that a thread block can be given.
    pub(super) fn get_max_shared_bytes(&self) -> Result<u32> {
        let attribute = CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN;
        Ok(self.context.attribute(attribute)? as u32)
    }

    /// The device memory that a job may allocate.
    pub(super) fn get_usable_bytes(&self) -> Result<usize> {
        // The driver releases the buffers of finished jobs when it synchronises.
        self.context.synchronize()?;
        let (free_bytes, _) = self.context.mem_get_info()?;
        Ok((free_bytes - free_bytes / 16).saturating_sub(RESERVED_BYTES))
    }

    pub(super) fn create_stream(&self) -> Result<Arc<CudaStream>> {
        Ok(self.context.new_stream()?)
    }

    pub(super) fn load_kernel(&self, module: Module, name: &str) -> Result<CudaFunction> {
        let load = || Ok(self.context.load_module(Ptx::from_src(MODULE_SOURCES[module as usize]))?);
        let module = self.modules[module as usize].get_or_init(load).as_ref().map_err(Error::clone)?;
        self.context.bind_to_thread()?;
        Ok(module.load_function(name)?)
    }
}
