//! The searches for logic rules: the default penalised-likelihood search, and that of Farlow (2010).
//!
//! `docs/search.md` describes the default search, and names the file of each of its methods.

mod beam;
#[doc(hidden)]
pub mod benchmark;
mod budget;
mod column_order;
mod complete_cases;
mod context;
mod covering;
mod driver;
mod edit_scoring;
mod edit_sites;
mod evaluator;
mod farlow;
mod gpu_pair_scan;
mod heavy_tails;
mod history;
mod iterated_search;
mod library;
mod local_search;
mod main_effects;
mod model;
mod moves;
mod options;
mod pair_scan;
mod parameters;
mod path;
mod penalty;
mod pilot;
mod problem;
mod quadratic;
mod refinement;
mod restarts;
mod rewrites;
mod robustness;
mod score_test;
mod sorted_features;
mod stepwise;
mod term;
#[cfg(test)]
mod test_support;
mod thresholds;

pub(crate) use budget::{DEFAULT_MAX_LEAF_COUNT, MAX_TERM_COUNT};
pub(crate) use column_order::{arrange_in_table_order, sort_by_column_name};
pub(crate) use driver::{search_encoded_features, search_rules};
pub(crate) use farlow::run_farlow_search;
pub use history::{Generation, GenerationHistory, Survivor};
pub(crate) use options::SearchOptions;
pub use options::{Effort, MainEffects, Method};
pub(crate) use problem::{PathEntry, SearchProblem, SearchResult};
