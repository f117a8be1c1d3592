//! The notices of each part of the library.

#![allow(missing_docs, reason = "a variant is documented, and its fields are named for their values")]

mod io;
mod polynomial;
mod preprocessing;
mod rule;
mod scan;
mod training;

pub use io::*;
pub use polynomial::*;
pub use preprocessing::*;
pub use rule::*;
pub use scan::*;
pub use training::*;
