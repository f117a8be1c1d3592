//! Runs one shard of a scan, and prints the time of each phase and the result as JSON.
//! `bench/gpu.py` runs it.

use std::time::Instant;

use anyhow::{Result, bail};
use boolgrow::scan::with_scanner;
use boolgrow::{Options, Silent};
use serde_json::{from_str, json};

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, data_path, options, scan_options, shard] = &arguments[..] else {
        bail!("the arguments are DATA OPTIONS SCAN_OPTIONS SHARD");
    };
    let mut phase_start = Instant::now();
    let mut end_phase = move || std::mem::replace(&mut phase_start, Instant::now()).elapsed().as_secs_f64();
    let (table, options): (_, Options) =
        (boolgrow_io::read(data_path, &Default::default(), &Silent)?, from_str(options)?);
    let reading = end_phase();
    with_scanner(table, &options, &from_str(scan_options)?, shard.parse()?, &Silent, |mut scanner| {
        let setup = end_phase();
        scanner.run_tasks(scanner.task_count())?;
        let counting = end_phase();
        let result = scanner.finish()?;
        let seconds =
            json!({ "reading": reading, "setup": setup, "counting": counting, "hits": end_phase() });
        println!("{}", json!({ "seconds": seconds, "result": result }));
        Ok(())
    })
}
