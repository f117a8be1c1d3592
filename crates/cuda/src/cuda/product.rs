//! The choice of the matrix-product kernel, and the geometry of its launch.

use cudarc::driver::sys::CUfunction_attribute;
use cudarc::driver::{CudaFunction, LaunchConfig};

use super::driver::{Gpu, Module};
use crate::error::Result;
use crate::layout::{RunLayout, Weights};

const THREAD_COUNT: u32 = 256;

/// The shared memory of the tensor-core kernel for each plane of its tile: 3 stages of 128 bytes.
const SHARED_BYTES_PER_PLANE: u32 = 3 * 128;

/// The prefix planes of the thread blocks that run together.
const WAVE_PLANE_COUNT: u32 = 2048;

/// The bit products of one launch, with tensor cores and without. A launch then takes well under a
/// second on a small card, which keeps cancellation prompt and stays within a display's watchdog.
const MAX_MMA_WORK: u64 = 1 << 45;
const MAX_POPC_WORK: u64 = 1 << 40;

/// A kernel that computes the weighted 1-bit matrix product.
pub(super) struct ProductKernel {
    pub function: CudaFunction,
    pub max_launch_work: u64,
    /// The prefix planes and the partner planes of a thread block.
    tile_shape: [u32; 2],
    shared_bytes: u32,
}

impl ProductKernel {
    /// Loads the fastest kernel that `gpu` has for `layout`.
    pub fn load(gpu: &Gpu, layout: &RunLayout, disable_tensor_cores: bool) -> Result<Self> {
        let name = if layout.has_float_weights() { "multiply_float" } else { "multiply_integer" };
        if disable_tensor_cores || !gpu.has_tensor_cores() {
            let function = gpu.load_kernel(Module::ProductPopc, name)?;
            return Ok(Self {
                function,
                max_launch_work: MAX_POPC_WORK,
                tile_shape: [64, 64],
                shared_bytes: 0,
            });
        }
        let get_shared_bytes = |[rows, columns]: [u32; 2]| (rows + columns) * SHARED_BYTES_PER_PLANE;
        let is_case_control =
            layout.runs.iter().map(|run| run.weights).eq([[1, 1], [1, 0]].map(Weights::Integer));
        let (name, tile_shape) =
            if is_case_control && get_shared_bytes([128, 256]) <= gpu.get_max_shared_bytes()? {
                ("multiply_case_control", [128, 256])
            } else {
                (name, [128, 128])
            };
        let (function, shared_bytes) =
            (gpu.load_kernel(Module::ProductMma, name)?, get_shared_bytes(tile_shape));
        function.set_attribute(
            CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
            shared_bytes as i32,
        )?;
        Ok(Self { function, max_launch_work: MAX_MMA_WORK, tile_shape, shared_bytes })
    }

    /// The launch that covers `row_count` prefix planes and `column_count` partner planes.
    pub fn configure_launch(&self, row_count: u32, column_count: u32) -> LaunchConfig {
        let row_tiles = row_count.div_ceil(self.tile_shape[0]);
        let wave_tiles = row_tiles.min(WAVE_PLANE_COUNT / self.tile_shape[0]);
        LaunchConfig {
            grid_dim: (wave_tiles, column_count.div_ceil(self.tile_shape[1]), row_tiles.div_ceil(wave_tiles)),
            block_dim: (THREAD_COUNT, 1, 1),
            shared_mem_bytes: self.shared_bytes,
        }
    }
}
