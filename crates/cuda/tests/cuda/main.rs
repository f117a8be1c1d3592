//! The pipeline and the kernels against tables that are counted row by row.

mod gpu;
mod pipeline;
mod support;
