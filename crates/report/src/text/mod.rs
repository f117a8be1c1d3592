//! Results as plain text, for a terminal.
//!
//! A function that takes an [`Interface`](boolgrow::messages::Interface) uses its spelling of every option
//! and task that the text names.

pub(crate) mod effects;
pub(crate) mod ensemble;
mod equations;
pub(crate) mod farlow;
pub(crate) mod fit_summary;
pub(crate) mod grid;
mod logic;
pub(crate) mod main_effects;
mod model;
pub(crate) mod notes;
mod poly;
pub(crate) mod resampling;
pub(crate) mod response;
mod scan;
mod scores;
pub(crate) mod search_summary;
mod table_summary;

#[doc(hidden)]
pub use equations::{get_expanded_terms, get_output_terms};
pub use grid::Grid;
pub use model::{format_model, model};
pub use poly::format_poly_summary;
pub use resampling::{format_cross_validation, format_permutation_test, get_size_unit};
pub use scan::{describe_scan_scope, describe_scan_significance};
pub use table_summary::format_table_summary;
