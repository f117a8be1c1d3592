//! Logic regression and polynomial networks, grown in GMDH layers.
//!
//! Build a [`data::Table`], then call [`fit`], [`cross_validate`], [`permutation_test`], [`poly()`] or
//! [`scan::scan`]. The library does no I/O: `boolgrow-io` reads files, and `boolgrow-report` presents results.

mod api;
mod execution;
mod glm;
mod gmdh;
pub mod metrics;
pub mod model;
mod numeric;
mod preprocessing;
pub mod resampling;
mod rules;
mod scanning;
pub mod search;
mod training;

pub use api::polynomial::poly;
pub use api::{Options, Select, Simulation, simulate};
pub use api::{cross_validate, cross_validate_with, fit, fit_with, permutation_test, permutation_test_with};
#[doc(hidden)]
pub use api::{fit_from_bags, run_permutation_shard, train_bag_shard};
pub use boolgrow_bits::Bits;
pub use boolgrow_messages as messages;
pub use boolgrow_messages::{Error, ErrorKind, Notice, Result};
pub use execution::{Device, Observer, Silent, with_threads};
pub use glm::FamilyKind;
pub use search::{Effort, MainEffects, Method};

/// Tables and their columns.
pub mod data {
    pub use boolgrow_table::*;

    pub use crate::glm::Outcome;
    pub use crate::preprocessing::{DroppedRowCounts, Response, SearchSummary};
    #[doc(hidden)]
    pub use crate::preprocessing::{FrameOptions, ModelFrame};
}

/// Likelihoods, and the regression that fits any of them.
pub mod family {
    pub use nalgebra::DMatrix;

    pub use crate::glm::{Binary, Design, Family, FamilyFactory, GlmFit, newton};
    #[doc(hidden)]
    pub use crate::glm::{Conditional, build_intercept_design, create_built_in_family};
}

/// The rule language.
pub mod logic {
    #[doc(hidden)]
    pub use crate::rules::{ColumnClause, Constraint, RuleEvaluator, is_unprintable};
    pub use crate::rules::{Condition, Expr, Gate, Predicate, Rule};
}

/// Polynomial networks, for a numeric or binary response and for time series.
pub mod poly {
    pub use crate::api::polynomial::{PolyOptions, cross_validate, poly};
    #[doc(hidden)]
    pub use crate::gmdh::{ComponentKind, CurvePoint, EnsembleComponent, Formula, Network, Node, Series};
    pub use crate::gmdh::{Criterion, PolyMethod, Term, TrainingHistory};
    pub use crate::model::polynomial::{ExpandedPolynomial, PolyModel};
}

/// Scans of every pair or triple of columns.
pub mod scan {
    #[doc(hidden)]
    pub use crate::api::scan::with_scanner;
    pub use crate::api::scan::{scan, scan_shard};
    pub use crate::execution::Shard;
    #[doc(hidden)]
    pub use crate::scanning::{Checkpoint, Scanner};
    pub use crate::scanning::{Hit, Scan, ScanOptions, ScanTest, Scope, ShardResult, merge};
}
