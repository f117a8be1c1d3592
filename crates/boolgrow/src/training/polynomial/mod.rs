//! The training of a polynomial model: the steps before and after the search for its network.

mod calibration;
mod fit;
mod task;

pub(crate) use fit::{ModelPath, fit_model_path};
pub(crate) use task::PolynomialTask;
