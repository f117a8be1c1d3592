//! Reports: self-contained HTML pages with figures.

mod document;
mod model;
mod report;
mod resampling;
mod scan;

pub use report::Report;
