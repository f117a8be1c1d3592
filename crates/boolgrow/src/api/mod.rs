//! The public options, their validation into a type for each task, and the entry point of each task.

mod cross_validation;
mod fit;
mod options;
mod permutation;
pub(crate) mod polynomial;
pub(crate) mod scan;
mod simulate;
mod tasks;

pub use cross_validation::{cross_validate, cross_validate_with};
pub use fit::{fit, fit_with};
#[doc(hidden)]
pub use fit::{fit_from_bags, train_bag_shard};
pub use options::{Options, Select};
#[doc(hidden)]
pub use permutation::run_permutation_shard;
pub use permutation::{permutation_test, permutation_test_with};
pub use simulate::{Simulation, simulate};
