//! The output flags, and the writing of results. A command validates its destinations before any computation.

mod destination;
mod model;
mod report;
mod result;
mod scan;

pub(crate) use destination::Destination;
pub(crate) use model::ModelOutputFlags;
pub(crate) use report::ReportOutput;
pub(crate) use result::ResultOutputFlags;
pub(crate) use scan::ScanOutputFlags;
