//! Likelihood families, and the regression that fits any of them.
//!
//! The search accesses a response only through [`Family`].

mod additive;
mod binary;
mod blockwise;
mod built_in;
mod case_distribution;
mod conditional;
mod covariate_patterns;
mod cox;
mod dense;
mod design;
mod estimate;
mod event_order;
mod family;
mod family_kind;
mod linear;
mod multiclass;
mod newton;
mod offset;
mod outcome;
mod poisson;
mod risk_set;
mod row_blocks;
mod solver;
mod subsample;

pub(crate) use additive::{
    AdditiveColumn, AdditiveEstimate, AdditiveFit, AdditiveFitter, ColumnEffect, Nodes, QuadraticModel,
    SmoothBasis,
};
pub use binary::Binary;
pub use built_in::{FamilyFactory, create_built_in_family};
pub use conditional::Conditional;
pub use cox::Cox;
pub use dense::newton;
pub use design::Design;
pub(crate) use estimate::{
    Estimate, estimate_coefficients, factor_information, find_aliased_columns, get_null_coefficients,
};
pub(crate) use family::has_fractional_weights;
pub use family::{Family, GlmFit};
#[doc(hidden)]
pub use family::{build_design, build_intercept_design};
pub use family_kind::FamilyKind;
pub use linear::Linear;
pub(crate) use multiclass::softmax;
pub(crate) use newton::NewtonSettings;
pub(crate) use offset::OffsetFamily;
pub use outcome::Outcome;
pub(crate) use solver::{BaseModel, Solution, Solver};
pub(crate) use subsample::draw_subsample;
