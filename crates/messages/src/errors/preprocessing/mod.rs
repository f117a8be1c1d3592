//! The errors of building a model frame and its training data.

mod diagnostic;
mod error;
mod response;

pub use diagnostic::DiagnosticError;
pub use error::{ColumnUse, NumericConstraint, PreprocessingError};
pub use response::ResponseError;
