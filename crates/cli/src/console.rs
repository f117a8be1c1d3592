//! Standard error: progress, notices and errors.

use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

use boolgrow::{Notice, Observer};
use boolgrow_report::format::escape_unprintable;
use indicatif::{ProgressBar, ProgressStyle};

use crate::interface::{CommandInterface, render_error};
use crate::interrupt;

/// A shorter run shows no progress bar.
const PROGRESS_DELAY: Duration = Duration::from_millis(400);
const REDRAW_INTERVAL: Duration = Duration::from_millis(120);

/// The observer of a command.
pub(crate) struct Console {
    is_quiet: bool,
    /// The earliest time at which to show a progress bar, or `None` to show none.
    progress_start: Option<Instant>,
}

impl Console {
    pub fn new(is_quiet: bool) -> Self {
        let shows_progress = !is_quiet && std::io::stderr().is_terminal();
        Self { is_quiet, progress_start: shows_progress.then(|| Instant::now() + PROGRESS_DELAY) }
    }

    /// Prints `text` as a note, unless the console is quiet.
    pub fn print_note(&self, text: &str) {
        if !self.is_quiet {
            print_message("note", text);
        }
    }

    pub fn print_error(&self, error: &anyhow::Error) {
        print_message("error", &render_error(error));
    }
}

impl Observer for Console {
    fn on_progress(&self, stage: &str, completed: u64, total: u64) {
        if self.progress_start.is_none_or(|start| Instant::now() < start) {
            return;
        }
        interrupt::install_handler();
        let mut visible_bar = interrupt::lock_progress_bar();
        let length = (total > 0).then_some(total);
        if let Some(stale_bar) = visible_bar.take_if(|bar| bar.prefix() != stage || bar.length() != length) {
            stale_bar.finish_and_clear();
        }
        visible_bar
            .get_or_insert_with(|| create_progress_bar(stage, completed, length))
            .set_position(completed);
    }

    fn on_notice(&self, notice: &Notice) {
        self.print_note(&notice.render(&CommandInterface));
    }
}

/// Prints `message` after `severity`. Control characters, which a name from a file may contain, are escaped.
fn print_message(severity: &str, message: &str) {
    interrupt::clear_progress_bar();
    let lines: Vec<_> = message.split('\n').map(escape_unprintable).collect();
    // A failure to write to standard error cannot be reported.
    std::io::stderr().write_all(format!("{severity}: {}\n", lines.join("\n")).as_bytes()).ok();
}

/// A bar at position `completed` of `length`, or a spinner if `length` is unknown.
fn create_progress_bar(stage: &str, completed: u64, length: Option<u64>) -> ProgressBar {
    let template = match length {
        Some(_) => "{prefix} [{bar:30}] {percent}%, about {eta} left",
        None => "{spinner} {prefix}: {human_pos}",
    };
    let style =
        ProgressStyle::with_template(template).expect("the templates are valid").progress_chars("=> ");
    let bar = length.map_or_else(ProgressBar::no_length, ProgressBar::new);
    let bar = bar.with_style(style).with_prefix(stage.to_owned()).with_position(completed);
    // The initial position would otherwise count towards the estimated rate.
    bar.reset_eta();
    bar.enable_steady_tick(REDRAW_INTERVAL);
    bar
}
