//! The export of models as standalone prediction code, in disjunctive normal form, and as graphs.

mod cell_parser;
mod codegen;
mod dialect;
mod dnf;
mod dot;
mod notation;
mod program;
mod python;
mod r;
mod sql;

pub use notation::{Notation, export};
