//! The public options and entry points of polynomial networks.

mod cross_validation;
mod fit;
mod options;

pub use cross_validation::cross_validate;
pub use fit::poly;
pub use options::PolyOptions;
