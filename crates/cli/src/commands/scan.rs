//! `boolgrow scan`.

use std::path::PathBuf;

use anyhow::Result;
use boolgrow::Options;
use boolgrow::scan::{self, ScanOptions, ScanTest, Shard};
use boolgrow_report::text;
use clap::Args;

use crate::checkpoint::{CheckpointFile, run_with_checkpoints};
use crate::console::Console;
use crate::flags::{Choices, DataFlags, DeviceFlag, ResponseFlags, SeedFlag};
use crate::interface::CommandInterface;
use crate::output::ScanOutputFlags;

const TESTS: Choices<ScanTest> = Choices::new(&["logic", "interaction"]);

/// Rank every pair or triple of columns, and print the best as CSV
#[derive(Args)]
#[command(after_help = "\
Example:
  boolgrow scan study.bed --test interaction --top 1000 --out hits.csv")]
pub(crate) struct ScanCommand {
    #[command(flatten)]
    data: DataFlags,
    #[command(flatten)]
    response: ResponseFlags,
    /// 2 for pairs, 3 for triples
    #[arg(long, value_name = "N", default_value_t = ScanOptions::default().order, help_heading = "Scan")]
    order: usize,
    /// The best rule against the best single column, or the full table against main effects
    #[arg(long, default_value = TESTS.get_name(ScanOptions::default().test), value_parser = TESTS.into_parser())]
    #[arg(help_heading = "Scan")]
    test: ScanTest,
    /// The number of hits to print
    #[arg(long, value_name = "K", default_value_t = ScanOptions::default().top, help_heading = "Scan")]
    top: usize,
    /// The minimum distance in base pairs between variants that are tested together
    #[arg(long, value_name = "BP", default_value_t = ScanOptions::default().min_distance)]
    #[arg(hide_short_help = true, help_heading = "Scan")]
    min_distance: u64,
    /// Run only shard I of N, counting from 1, and write it as JSON for `boolgrow merge`
    #[arg(long, value_name = "I/N", hide_short_help = true, help_heading = "Scan")]
    #[arg(conflicts_with_all = ["report", "figures"])]
    shard: Option<Shard>,
    /// Save progress to this file, and resume from it [default: the --out file + .checkpoint]
    #[arg(long, value_name = "FILE", hide_short_help = true, help_heading = "Scan")]
    checkpoint: Option<PathBuf>,
    #[command(flatten)]
    output: ScanOutputFlags,
    #[command(flatten)]
    seed: SeedFlag,
    #[command(flatten)]
    device: DeviceFlag,
}

impl ScanCommand {
    pub fn run(self, console: &Console) -> Result<()> {
        let Self { order, test, top, min_distance, .. } = self;
        let scan_options = ScanOptions { order, test, top, min_distance };
        scan_options.validate()?;
        let mut options = Options { seed: self.seed.seed, device: self.device.device, ..Options::default() };
        self.response.apply_to(&mut options);
        let input_paths = self.data.list_input_files();
        let output = self.output.validate(&input_paths)?;
        let checkpoint_file = CheckpointFile::new(self.checkpoint, self.output.out.as_deref(), &input_paths)?;
        let table = self.data.read_table(&options, console)?;

        let shard = self.shard.unwrap_or(Shard::WHOLE);
        let shard_result =
            scan::with_scanner(table, &options, &scan_options, shard, console, |mut scanner| {
                for line in text::describe_scan_scope(scanner.scope(), &CommandInterface) {
                    console.print_note(&line);
                }
                if let Some(file) = &checkpoint_file {
                    file.resume_scan(&mut scanner, console)?;
                }
                run_with_checkpoints(&mut scanner, checkpoint_file.as_ref(), console)?;
                anyhow::Ok(scanner.finish()?)
            })?;
        match self.shard {
            Some(_) => output.destination.write_json(&shard_result)?,
            None => output.write_scan(&scan::merge(vec![shard_result])?, console)?,
        }
        checkpoint_file.map_or(Ok(()), CheckpointFile::remove)
    }
}
