//! The stored models, their file format and prediction.

mod any_model;
mod baseline_hazard;
mod coefficients;
mod contributions;
mod ensemble;
mod file;
mod holdout;
mod importance;
mod logic;
mod logic_fit;
mod main_effect;
mod penalty_selection;
pub(crate) mod polynomial;
mod prediction;
mod predictor;
mod scalar_or_vector;
mod survival;

pub use any_model::Model;
pub use baseline_hazard::BaselineHazard;
pub use coefficients::{CovarianceType, Covariate, Inference, Term};
pub(crate) use ensemble::to_averaging_scale;
pub use ensemble::{Ensemble, Importance, SelectionFrequency};
pub use holdout::Holdout;
pub use logic::LogicModel;
pub use logic_fit::Fit;
pub(crate) use logic_fit::add_masked_coefficients;
pub use main_effect::MainEffect;
pub use penalty_selection::{PenaltyScore, PenaltySelection};
pub use prediction::{PredictedValues, Prediction};
pub use predictor::Predictor;
pub use scalar_or_vector::ScalarOrVector;
