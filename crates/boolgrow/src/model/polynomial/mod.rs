//! The stored polynomial network: its prediction, its validation, and its expansion into one polynomial.

mod expansion;
mod network_model;
mod validation;

pub use expansion::ExpandedPolynomial;
pub use network_model::PolyModel;
