//! `boolgrow merge`.

use std::path::PathBuf;

use anyhow::Result;
use boolgrow::scan;
use boolgrow_report::text;
use clap::Args;

use crate::console::Console;
use crate::input::read_json;
use crate::interface::CommandInterface;
use crate::output::ScanOutputFlags;

/// Merge the shards of a scan into one result
#[derive(Args)]
#[command(after_help = "\
Example:
  boolgrow scan study.bed --shard 1/2 --out part1.json
  boolgrow scan study.bed --shard 2/2 --out part2.json
  boolgrow merge part1.json part2.json --out hits.csv")]
pub(crate) struct MergeCommand {
    /// The files that `scan --shard` wrote, in any order
    #[arg(value_name = "PART", required = true)]
    shard_paths: Vec<PathBuf>,
    #[command(flatten)]
    output: ScanOutputFlags,
}

impl MergeCommand {
    pub fn run(self, console: &Console) -> Result<()> {
        let output = self.output.validate(&self.shard_paths)?;
        let shard_results =
            self.shard_paths.iter().map(|path| read_json(path, "the result of `scan --shard`"));
        let merged = scan::merge(shard_results.collect::<Result<_>>()?)?;
        for line in text::describe_scan_scope(&merged.scope, &CommandInterface) {
            console.print_note(&line);
        }
        output.write_scan(&merged, console)
    }
}
