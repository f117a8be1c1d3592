//! The subcommands, one in each file.

mod completions;
mod cv;
mod fit;
mod inspect;
mod merge;
mod poly;
mod predict;
mod report;
mod scan;
mod show;
mod simulate;
mod test;

pub(crate) use completions::CompletionsCommand;
pub(crate) use cv::CvCommand;
pub(crate) use fit::FitCommand;
pub(crate) use inspect::InspectCommand;
pub(crate) use merge::MergeCommand;
pub(crate) use poly::PolyCommand;
pub(crate) use predict::PredictCommand;
pub(crate) use report::ReportCommand;
pub(crate) use scan::ScanCommand;
pub(crate) use show::ShowCommand;
pub(crate) use simulate::SimulateCommand;
pub(crate) use test::TestCommand;
