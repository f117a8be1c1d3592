//! The decision to run a counting job on a GPU, and its start.

use std::sync::{Mutex, MutexGuard, PoisonError};

use boolgrow_cuda::{ColumnSource, CudaAccelerator, Gpu, Job, Pipeline, Settings};
use boolgrow_messages::{DeviceError, ScanNotice};

use super::device::Device;
use super::observer::Observer;
use crate::Result;

/// Whether [`Device::Auto`] may select a GPU. Set it once the GPU tests and `bench/gpu.py` have passed on
/// one, and check the two thresholds below against the times that the benchmark gives.
const IS_AUTO_ENABLED: bool = false;

/// [`Device::Auto`] loads the driver once a call's jobs would take this many seconds on the CPU.
/// It assumes that loading the driver and the kernels takes about a second.
const MIN_TOTAL_SECONDS: f64 = 2.0;

/// It leaves a job of fewer seconds on the CPU in any case, since each has its own buffers and self-check.
const MIN_JOB_SECONDS: f64 = 0.2;

/// Decides where each counting job of one call runs.
pub(crate) struct GpuSelector {
    device: Device,
    history: Mutex<History>,
}

struct History {
    /// The estimated wall time of the jobs so far on the CPU.
    total_seconds: f64,
    /// The last notice, which is not repeated.
    notice: Option<ScanNotice>,
}

impl GpuSelector {
    pub const fn new(device: Device) -> Self {
        Self { device, history: Mutex::new(History { total_seconds: 0.0, notice: None }) }
    }

    /// Fails if the device is [`Device::Cuda`] and there is no usable GPU.
    pub fn check_available(&self) -> Result<()> {
        if self.device == Device::Cuda {
            Gpu::get_shared()?;
        }
        Ok(())
    }

    /// Starts the job of `create_job` on the GPU, with the columns of `source`, and notifies `observer`.
    /// Returns `None` if the job is to run on the CPU, where one thread takes about `thread_seconds`.
    ///
    /// Under [`Device::Auto`], a small job never loads the driver, and an unusable GPU is no error.
    pub fn start_job(
        &self,
        thread_seconds: f64,
        create_job: impl FnOnce() -> Job,
        source: &dyn ColumnSource,
        observer: &dyn Observer,
    ) -> Result<Option<Pipeline<CudaAccelerator>>> {
        let (thread_count, is_optional) = (rayon::current_num_threads(), self.device == Device::Auto);
        if self.device == Device::Cpu
            || is_optional && !(IS_AUTO_ENABLED && self.record_job(thread_seconds / thread_count as f64))
        {
            return Ok(None);
        }
        let start_pipeline = || {
            let gpu = Gpu::get_shared()?;
            if is_optional && !gpu.outperforms_cpu(thread_count)? {
                return Ok(None);
            }
            let accelerator = CudaAccelerator::new(gpu, create_job(), Settings::from_environment()?)?;
            let pipeline = Pipeline::new(accelerator, source)?;
            self.notify(
                ScanNotice::UsingGpu { name: gpu.name().into(), block_count: pipeline.block_count() },
                observer,
            );
            Ok(Some(pipeline))
        };
        match start_pipeline() {
            Err(boolgrow_cuda::Error::Device(cause)) if is_optional => {
                if !matches!(cause, DeviceError::DriverNotFound | DeviceError::NoDevice) {
                    self.notify(ScanNotice::CpuFallback { cause }, observer);
                }
                Ok(None)
            }
            result => Ok(result?),
        }
    }

    /// Records a job that takes `seconds` on the CPU, and returns whether a GPU would save time on it.
    fn record_job(&self, seconds: f64) -> bool {
        let mut history = self.lock_history();
        history.total_seconds += seconds;
        seconds >= MIN_JOB_SECONDS && history.total_seconds >= MIN_TOTAL_SECONDS
    }

    fn notify(&self, notice: ScanNotice, observer: &dyn Observer) {
        let previous = self.lock_history().notice.replace(notice.clone());
        if previous.as_ref().map(std::mem::discriminant) != Some(std::mem::discriminant(&notice)) {
            observer.on_notice(&notice.into());
        }
    }

    fn lock_history(&self) -> MutexGuard<'_, History> {
        self.history.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gpu_pays_for_long_job_or_after_many_medium_jobs() {
        assert!(GpuSelector::new(Device::Auto).record_job(2.5));
        let selector = GpuSelector::new(Device::Auto);
        assert_eq!(
            [0.9, 0.9, 0.9, 0.1].map(|seconds| selector.record_job(seconds)),
            [false, false, true, false]
        );
    }
}
