//! The errors of each part of the library.

#![allow(missing_docs, reason = "a variant is documented, and its fields are named for their values")]

mod binding;
mod device;
mod execution;
mod io;
mod model;
mod options;
mod polynomial;
mod preprocessing;
mod report;
mod rule;
mod scan;
mod search;
mod table;
mod training;

pub use binding::*;
pub use device::*;
pub use execution::*;
pub use io::*;
pub use model::*;
pub use options::*;
pub use polynomial::*;
pub use preprocessing::*;
pub use report::*;
pub use rule::*;
pub use scan::*;
pub use search::*;
pub use table::*;
pub use training::*;
