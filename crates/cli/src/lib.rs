//! The boolgrow command, as a function that any entry point can call.

mod arguments;
mod checkpoint;
mod commands;
mod console;
mod flags;
mod input;
mod interface;
mod interrupt;
mod output;
mod plink_hints;

use std::ffi::OsString;

use clap::Parser;

use crate::arguments::Arguments;
use crate::console::Console;

/// Runs the code of the manual's Rust page as tests. It is here because this crate depends on all the others.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/rust.md")]
struct RustManual;

/// The exit status of every failure.
const FAILURE_EXIT_CODE: u8 = 2;

/// Runs the command line `arguments`, of which the first is the program, and returns the exit status.
///
/// Ctrl-C cleans up and terminates the whole process, unless the caller ignores or handles the signal.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let Arguments { command, threads, quiet } = match Arguments::try_parse_from(arguments) {
        Ok(arguments) => arguments,
        Err(mut error) => {
            plink_hints::add_plink_suggestion(&mut error);
            // A failure to print the help is not a failure of the command.
            error.print().ok();
            return if error.use_stderr() { FAILURE_EXIT_CODE } else { 0 };
        }
    };
    let console = Console::new(quiet);
    // One thread pool serves the whole command, since the library reuses the pool that it is called in.
    let result = boolgrow::with_threads(threads, || command.run(&console));
    interrupt::clear_progress_bar();
    match result {
        Ok(()) => 0,
        Err(error) => {
            console.print_error(&error);
            FAILURE_EXIT_CODE
        }
    }
}
