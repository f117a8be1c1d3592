//! Measures of predictive performance: deviance, accuracy, AUC, concordance, and the ROC, calibration and
//! Kaplan-Meier curves.

mod classification;
mod concordance;
mod curves;
mod deviance;
mod score;

pub(crate) use classification::get_argmax_classes;
#[doc(hidden)]
pub use curves::{Observation, RocCurve, compute_calibration_curve, compute_kaplan_meier_curve};
pub(crate) use deviance::compute_mean_deviance;
#[doc(hidden)]
pub use deviance::compute_r_squared;
pub use score::Score;
