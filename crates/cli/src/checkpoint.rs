//! Runs a scan in timed batches of tasks, with a time estimate and checkpoints from which it can resume.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use boolgrow::scan::Scanner;
use indicatif::HumanDuration;

use crate::console::Console;
use crate::input::read_json;
use crate::output::Destination;

/// How long a scan runs before its remaining time is estimated.
const CALIBRATION_DURATION: Duration = Duration::from_millis(500);
/// A scan with less than this time remaining also prints no estimate and saves no checkpoint.
const MIN_CHECKPOINT_INTERVAL: Duration = Duration::from_secs(2);
/// Exceeded only if a single task takes longer.
const MAX_CHECKPOINT_INTERVAL: Duration = Duration::from_secs(30);

/// Runs all remaining tasks of `scanner`. Prints one estimate of the time, and saves to `checkpoint_file`
/// after each batch.
pub(crate) fn run_with_checkpoints(
    scanner: &mut Scanner,
    checkpoint_file: Option<&CheckpointFile>,
    console: &Console,
) -> Result<()> {
    let (start_time, mut batch_size, mut has_printed_estimate) = (Instant::now(), 1, false);
    while scanner.completed_task_count() < scanner.task_count() {
        let task_duration = run_timed_batch(scanner, batch_size)?;
        let (elapsed, remaining) = (start_time.elapsed(), estimate_remaining_time(scanner, task_duration));
        if elapsed >= CALIBRATION_DURATION && remaining >= MIN_CHECKPOINT_INTERVAL {
            if let Some(file) = checkpoint_file {
                file.destination.write_json(&scanner.create_checkpoint())?;
            }
            if !has_printed_estimate {
                let hint = if checkpoint_file.is_none() {
                    "; with --out or --checkpoint it could be resumed"
                } else {
                    ""
                };
                console.print_note(&format!("this will take about {}{hint}", HumanDuration(remaining)));
                has_printed_estimate = true;
            }
        }
        batch_size = (get_batch_duration(elapsed).div_duration_f64(task_duration) as u64).max(1);
    }
    Ok(())
}

/// Runs up to `batch_size` tasks, and returns the mean duration of one.
fn run_timed_batch(scanner: &mut Scanner, batch_size: u64) -> Result<Duration> {
    let (previous_count, start_time) = (scanner.completed_task_count(), Instant::now());
    scanner.run_tasks(batch_size)?;
    Ok(start_time.elapsed().div_f64((scanner.completed_task_count() - previous_count) as f64))
}

fn estimate_remaining_time(scanner: &Scanner, task_duration: Duration) -> Duration {
    let remaining_count = scanner.task_count() - scanner.completed_task_count();
    Duration::try_from_secs_f64(task_duration.as_secs_f64() * remaining_count as f64).unwrap_or(Duration::MAX)
}

/// The target duration of the next batch, which grows with the `elapsed` time of the scan.
fn get_batch_duration(elapsed: Duration) -> Duration {
    match elapsed < CALIBRATION_DURATION {
        true => CALIBRATION_DURATION,
        false => (elapsed / 2).clamp(MIN_CHECKPOINT_INTERVAL, MAX_CHECKPOINT_INTERVAL),
    }
}

/// The file that holds a scan's checkpoint.
pub(crate) struct CheckpointFile {
    path: PathBuf,
    destination: Destination,
}

impl CheckpointFile {
    /// The file at `requested_path`, or else `output_path` + `.checkpoint` if the output is a regular file.
    /// Fails if it would replace the output or one of `input_paths`.
    pub fn new(
        requested_path: Option<PathBuf>,
        output_path: Option<&Path>,
        input_paths: &[PathBuf],
    ) -> Result<Option<Self>> {
        if let Some(path) = &requested_path
            && (!is_regular_or_absent(path) || normalize_path(path) == output_path.and_then(normalize_path))
        {
            bail!("--checkpoint needs a file of its own");
        }
        // `/dev/stdout` is a symbolic link, whose target is a regular file if standard output is redirected.
        let output_path = output_path.filter(|path| is_regular_or_absent(path) && !path.is_symlink());
        let default_path = output_path.map(|path| path.with_added_extension("checkpoint"));
        let Some(path) = requested_path.or(default_path) else { return Ok(None) };
        Ok(Some(Self { destination: Destination::new(Some(&path), input_paths)?, path }))
    }

    /// Restores `scanner` from the file, if it exists.
    pub fn resume_scan(&self, scanner: &mut Scanner, console: &Console) -> Result<()> {
        if !self.path.exists() {
            return Ok(());
        }
        let name = self.path.display();
        read_json(&self.path, "a checkpoint")
            .and_then(|checkpoint| Ok(scanner.resume(&checkpoint)?))
            .with_context(|| format!("cannot resume from {name} (remove it to start afresh)"))?;
        let percentage = 100 * scanner.completed_task_count() / scanner.task_count();
        console.print_note(&format!("resuming from {name}, with {percentage}% done"));
        Ok(())
    }

    pub fn remove(self) -> Result<()> {
        if !self.path.exists() {
            return Ok(());
        }
        std::fs::remove_file(&self.path).with_context(|| format!("cannot remove {}", self.path.display()))
    }
}

fn is_regular_or_absent(path: &Path) -> bool {
    path != "-" && (path.is_file() || !path.exists())
}

/// The canonical form of `path`, or its absolute form if it does not exist.
fn normalize_path(path: &Path) -> Option<PathBuf> {
    std::fs::canonicalize(path).or_else(|_| std::path::absolute(path)).ok()
}
