//! The GPU counting kernels of boolgrow, and the host pipeline that drives them.
//!
//! A [`Job`] screens tuples of columns. A tuple is a [`Prefix`] of one or two columns and a *partner*
//! column. Each column is a few bit *planes*, and the response is a [`RunLayout`]: runs of rows that
//! have equal weights. The sums of all tuples are then one weighted 1-bit matrix product. The device
//! computes it tile by tile, applies a [`Filter`], and returns the few [`Candidate`]s that reach the
//! current threshold. Exact statistics are left to the caller's [`CandidateSink`].
//!
//! [`Pipeline`] holds the host logic: blocks, tiles, buffer overflow and the rising threshold. It
//! drives any [`Accelerator`]: [`CudaAccelerator`], or the [`ReferenceAccelerator`] that runs on the
//! CPU. The driver is loaded at run time, so the crate builds and runs where CUDA is absent.

mod accelerator;
mod candidates;
mod cuda;
mod error;
mod filter;
mod job;
mod layout;
mod pipeline;
mod reference;
mod self_check;

pub use accelerator::{Accelerator, Limits, Tile};
pub use candidates::{Candidate, CandidateBuffer, CandidateSink, Thresholds};
pub use cuda::{CudaAccelerator, Gpu, Settings};
pub use error::{Error, Result};
pub use filter::{AccuracyScore, Filter, GateScore, MAX_SLOPE_COUNT, TableBound};
pub use job::{Annotation, ColumnSource, Encoding, Job, Prefix};
pub use layout::{RunLayout, Weights};
pub use pipeline::Pipeline;
pub use reference::{ReferenceAccelerator, ReferenceBound};
