//! Numerical kernels, random number streams and row partitions.

mod cholesky;
mod columns;
mod gram;
mod ordering;
pub(crate) mod random;
mod reduction;
mod stratified_order;
mod vector;

pub(crate) use cholesky::Cholesky;
pub(crate) use columns::{AlignedColumns, BLOCK_ROW_COUNT, add_linear_combination, multiply_elementwise};
pub(crate) use gram::{ColumnSource, MatrixPart, add_cross_product, compute_cross_product, compute_gram};
pub(crate) use ordering::encode_sort_key;
pub(crate) use reduction::reduce_pairwise;
pub(crate) use stratified_order::StratifiedOrder;
pub(crate) use vector::{compute_max_norm, dot, exp, find_max, gather_rows, ln, sum_blockwise, sum_by_group};
