//! The additive model: a shrunken slope, curve or set of level effects for each column.
//!
//! Each column has a [basis](basis) of up to three components. Every component has a normal prior whose
//! variance comes from a [mixture](mixture) that is estimated from the data, so one model covers both a few
//! strong effects and many weak ones. The [fit](fitter) alternates between a [quadratic
//! approximation](quadratic) of the likelihood and variational inference under it, for the columns that
//! [screening](screening) selects.

mod basis;
mod effects;
mod fitter;
mod mixture;
mod quadratic;
mod row_nodes;
mod screening;
mod smooth_basis;

pub(crate) use basis::Nodes;
pub(crate) use effects::ColumnEffect;
pub(crate) use fitter::{AdditiveFit, AdditiveFitter};
pub(crate) use quadratic::{AdditiveEstimate, QuadraticModel};
pub(crate) use screening::AdditiveColumn;
pub(crate) use smooth_basis::SmoothBasis;
