//! The text of a model of either kind.

use boolgrow::messages::{Interface, NeutralInterface};
use boolgrow::model::Model;

use super::logic::format_logic_model;
use super::poly::format_poly_model;

/// The full description of `model`, including all the equations of a polynomial network.
pub fn model(model: &Model) -> String {
    format_model(model, &NeutralInterface)
}

/// The description of [`model`], with options and tasks spelled as in `interface`.
pub fn format_model(model: &Model, interface: &dyn Interface) -> String {
    match model {
        Model::Logic(model) => format_logic_model(model, interface),
        Model::Polynomial(model) => format_poly_model(model, interface),
    }
}
