//! The compiled part of the R package: one entry point runs a task of the library, and one writes a file.
//!
//! R's objects are read (`columns`, `values`) before a task starts and written after it ends. The
//! task itself (`tasks`) runs on other threads, while R's own thread waits for an interrupt (`execution`).

mod columns;
mod execution;
mod interface;
mod reply;
mod tasks;
mod values;

use savvy::{FunctionSexp, ListSexp, OwnedListSexp, RawSexp, Sexp, savvy};
use serde_json::json;

use crate::columns::RVector;
use crate::reply::Reply;
use crate::tasks::Request;

/// Runs a `request` on the columns of `data` and the bytes of a `model` file, either of which may be
/// empty. Returns the task's `value` and its named `columns`, or else a `value` with an `error`.
#[savvy]
fn run(request: Sexp, data: ListSexp, model: RawSexp, poll: FunctionSexp) -> savvy::Result<Sexp> {
    // savvy's hook would print through R from whichever thread panics. It restores the old one itself.
    std::panic::set_hook(Box::new(|_| {}));
    let request: Request = serde_json::from_value(values::convert_from_r(request)?)?;
    let vectors = data.iter().map(RVector::new).collect::<savvy::Result<Vec<_>>>()?;
    let (views, model) = (vectors.iter().map(RVector::as_view).collect::<Vec<_>>(), model.as_slice());

    let reply = execution::run_interruptibly(&poll, |observer| request.run(&views, model, observer))?;
    let Reply { value, columns } = reply.unwrap_or_else(|error| json!({ "error": error }).into());

    let mut numbers = OwnedListSexp::new(columns.len(), true)?;
    for (index, (name, column)) in columns.into_iter().enumerate() {
        numbers.set_name(index, &name)?;
        numbers.set_value(index, Sexp::try_from(column)?)?;
    }
    let mut reply = OwnedListSexp::new(2, true)?;
    reply.set_name(0, "value")?;
    reply.set_value(0, values::convert_to_r(&value)?)?;
    reply.set_name(1, "columns")?;
    reply.set_value(1, numbers)?;
    reply.into()
}

/// Writes `contents` to the file at `path` atomically. Returns the error's text, or `NULL` on success.
#[savvy]
fn write_file(path: &str, contents: RawSexp) -> savvy::Result<Sexp> {
    match boolgrow_io::write_file(path, contents.as_slice()) {
        Ok(()) => ().try_into(),
        Err(error) => error.to_string().try_into(),
    }
}
