//! [`BindingError`] and its messages.

use crate::interface::{Categorized, ErrorKind, Interface, Message};

/// A value from Python or R cannot be converted.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum BindingError {
    /// The argument `name` is unknown, or has the wrong type. `cause` is the deserialiser's error.
    InvalidArgument { name: Option<String>, cause: String },
    /// The columns of a sparse matrix that are not 0/1/2 would exceed the memory limit once dense.
    SparseMatrixTooLarge { column_count: usize, byte_count: usize, max_byte_count: usize },
    /// A pickled table does not deserialise.
    InvalidPickle,
    /// The rules of a polynomial network were requested.
    NoRulesInPolynomialModel,
}

impl Message for BindingError {
    fn render(&self, interface: &dyn Interface) -> String {
        match self {
            Self::InvalidArgument { name: None, cause } => cause.clone(),
            Self::InvalidArgument { name: Some(name), cause } => {
                let name = name
                    .parse()
                    .map_or_else(|_| format!("`{name}`"), |option| interface.format_option(option));
                format!("argument {name}: {cause}")
            }
            Self::SparseMatrixTooLarge { column_count, byte_count, max_byte_count } => format!(
                "{column_count} sparse columns hold other numbers than 0, 1 and 2, and would take {} GB, past the \
                 limit of {} GB; pass `X > 0`, or fewer columns",
                byte_count.div_ceil(1 << 30),
                max_byte_count >> 30
            ),
            Self::InvalidPickle => "the pickled table is corrupt, or from another version".into(),
            Self::NoRulesInPolynomialModel => "a polynomial network has no rules".into(),
        }
    }
}

impl Categorized for BindingError {
    fn kind(&self) -> ErrorKind {
        match self {
            Self::InvalidArgument { .. } | Self::NoRulesInPolynomialModel => ErrorKind::Options,
            Self::SparseMatrixTooLarge { .. } | Self::InvalidPickle => ErrorKind::Data,
        }
    }
}
