//! The conversion of a table to a model frame, a covariate design and binary features.

mod binarization;
mod classes;
mod column_names;
mod column_roles;
mod complete_cases;
mod covariate_curves;
mod covariates;
mod diagnostics;
mod features;
mod identifiers;
mod model_frame;
mod numeric_columns;
mod options;
mod response;
mod search_summary;
mod thresholds;
mod training_data;
mod weights;

pub(crate) use binarization::BinarizationContext;
pub(crate) use binarization::hash_up_to_complement;
pub(crate) use column_names::is_identifier_name;
pub use complete_cases::DroppedRowCounts;
pub(crate) use covariate_curves::{CovariateCurve, CurveOptions};
pub(crate) use features::{FeatureExpr, FeatureSet};
pub(crate) use identifiers::is_identifier;
#[doc(hidden)]
pub use model_frame::ModelFrame;
#[doc(hidden)]
pub use options::FrameOptions;
pub use response::Response;
pub use search_summary::SearchSummary;
pub(crate) use thresholds::{find_shortest_decimal_between, iter_roundings, sort_with_row_indices};
pub(crate) use training_data::TrainingData;
pub(crate) use weights::scale_to_effective_sample_size;
