//! The flags that set the random seed and the device.

use boolgrow::{Device, Options};
use clap::Args;

use super::choices::Choices;

const DEVICES: Choices<Device> = Choices::new(&["auto", "cpu", "cuda"]);

/// `--seed`.
#[derive(Args)]
pub(crate) struct SeedFlag {
    /// The seed of the random number generator
    #[arg(long, value_name = "N", default_value_t = Options::default().seed)]
    #[arg(hide_short_help = true, help_heading = "Running")]
    pub seed: u64,
}

/// `--device`.
#[derive(Args)]
pub(crate) struct DeviceFlag {
    /// Where pairs and triples are counted; no result depends on it. auto is the CPU; cuda is experimental
    #[arg(long, default_value = DEVICES.get_name(Options::default().device), value_parser = DEVICES.into_parser())]
    #[arg(hide_short_help = true, help_heading = "Running")]
    pub device: Device,
}
