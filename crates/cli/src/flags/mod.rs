//! The flags that several subcommands share. Each struct copies its values into the library's options, and
//! takes its defaults from them.

mod choices;
mod columns;
mod data;
mod execution;
mod model;
mod network;
mod search;

pub(crate) use choices::Choices;
pub(crate) use columns::{ResponseFlags, TargetFlags};
pub(crate) use data::{DataFlags, ReadFlags};
pub(crate) use execution::{DeviceFlag, SeedFlag};
pub(crate) use model::ModelFlags;
pub(crate) use network::{NetworkFlags, POLY_METHODS};
pub(crate) use search::SearchFlags;
