//! Figures, each a standalone SVG document.

mod axis;
mod canvas;
mod category_chart;
pub(crate) mod main_effects;
pub(crate) mod model;
pub(crate) mod network;
pub(crate) mod prediction;
pub(crate) mod resampling;
pub(crate) mod rule_tree;
pub(crate) mod scan;
mod text_layout;
mod xy_chart;

pub use canvas::Figure;
