//! The choice of an export's notation.

use boolgrow::Result;
use boolgrow::model::Model;
use serde::{Deserialize, Serialize};

use super::codegen::generate_source;
use super::dnf::format_dnf;
use super::dot::format_dot;
use super::python::Python;
use super::r::R;
use super::sql::Sql;

/// The target of an [`export`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Notation {
    /// Each rule in disjunctive normal form.
    Dnf,
    /// A query of a table called `data`.
    Sql,
    /// A function of one row, which needs only the standard library.
    Python,
    /// A function of a data frame, in base R.
    R,
    /// A graph for Graphviz.
    Dot,
}

/// `model` as text in `notation`. Generated code predicts as the library does, also for missing values.
///
/// ```
/// use boolgrow::model::Model;
/// use boolgrow::{Options, Silent, Simulation};
/// use boolgrow_report::{Notation, export};
///
/// let data = boolgrow::simulate(&Simulation { rules: vec!["x1 & (x2 | x3)".into()], ..Default::default() })?;
/// let model = Model::from(boolgrow::fit(&data, &Options::new("y"), &Silent)?);
/// assert_eq!(export(&model, Notation::Dnf)?, "(x1 & x2) | (x1 & x3)\n");
/// # Ok::<(), boolgrow::Error>(())
/// ```
pub fn export(model: &Model, notation: Notation) -> Result<String> {
    match notation {
        Notation::Dnf => format_dnf(model),
        Notation::Sql => generate_source(model, &Sql),
        Notation::Python => generate_source(model, &Python),
        Notation::R => generate_source(model, &R),
        Notation::Dot => Ok(format_dot(model)),
    }
}
