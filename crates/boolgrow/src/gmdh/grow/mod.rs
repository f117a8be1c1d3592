//! The default method. Four kinds of network are cross-validated on the same folds. The result is the plain
//! polynomial if its error is nearly as low as that of the best blend of the four, and otherwise that blend.

mod blend;
mod folds;
mod forward_selection;
mod network_builder;
mod network_path;
mod ridge;
mod search;

pub(super) use search::run_grow_search;
