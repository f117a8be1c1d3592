//! Tests of the readers against other programs' files and naive implementations, and of the writer.

mod atomic_write;
mod delimited;
mod formats;
mod genetic;
mod model_file;
mod support;
mod type_inference;
