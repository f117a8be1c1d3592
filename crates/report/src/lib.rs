//! Renders boolgrow results as text, CSV, source code, SVG and HTML.
//!
//! [`text`] formats results for a terminal, and [`csv`] for a spreadsheet. [`export`] generates source code
//! from a model. A [`Report`] is an HTML page, each [`Figure`] of which is also a standalone SVG document.
//! Every format escapes the user's column names and labels.
//!
//! The crate only formats: its curves and measures come from `boolgrow::metrics`.

pub mod csv;
mod export;
mod figure;
#[doc(hidden)]
pub mod format;
mod node_names;
mod observed;
mod page;
mod prose;
pub mod text;

pub use export::{Notation, export};
pub use figure::Figure;
pub use page::Report;
pub use prose::in_words;
