//! Polynomial GMDH (group method of data handling): polynomial networks, and the three searches that
//! train them.
//!
//! Every search works on the standardised variables of a [`RegressionProblem`] and returns a [`Network`],
//! in which each node is clamped to its training range.

mod combinatorial;
mod comparison;
mod criterion;
mod formula;
mod generations;
mod gram_matrix;
mod grow;
mod history;
mod input_reader;
mod ivakhnenko;
mod network;
mod node;
mod options;
mod problem;
mod search;
mod search_result;
mod series;
mod value_range;
mod variables;

pub use formula::{Formula, Term};
pub(crate) use generations::{create_training_mask, run_generations};
pub use history::{ComponentKind, CurvePoint, EnsembleComponent, TrainingHistory};
pub(crate) use input_reader::InputReader;
pub use network::Network;
pub(crate) use network::NetworkOutputs;
pub use node::Node;
pub(crate) use options::{
    CombinatorialOptions, CriterionOptions, DEFAULT_DEGREE, IvakhnenkoOptions, MAX_DEGREE,
    MAX_GENERATION_WIDTH, MAX_LAG_COUNT, MethodOptions, NetworkOptions, SeriesOptions,
};
pub use options::{Criterion, PolyMethod};
pub(crate) use problem::{RegressionProblem, ResponseType, TrainingRows};
pub(crate) use search::search_network;
pub(crate) use search_result::{HeldOutPredictions, NetworkSearchResult, PathScope, SizedNetwork};
pub use series::Series;
pub(crate) use series::SeriesValues;
pub(crate) use variables::create_predictor_formulas;
