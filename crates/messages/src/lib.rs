//! The typed errors and notices of boolgrow.
//!
//! Each [`Error`] and [`Notice`] is a variant that carries the option, column, row and value that it
//! concerns. It becomes text through [`Message::render`], in which an [`Interface`] spells the names of
//! options and tasks as its users write them.

/// Implements `From<$source>` for the enum `$target`, for each of its listed variants.
macro_rules! impl_from_variants {
    ($target:ident { $($variant:ident($source:ty),)* }) => {$(
        impl From<$source> for $target {
            fn from(source: $source) -> Self {
                Self::$variant(source)
            }
        }
    )*};
}

mod error;
mod errors;
pub mod format;
mod interface;
mod names;
mod notice;
mod notices;

pub use error::{Error, Result};
pub use errors::*;
pub use interface::{Categorized, ErrorKind, Interface, Message, NeutralInterface};
pub use names::{OptionName, TaskName};
pub use notice::Notice;
pub use notices::*;
