//! Dispatch to the search of the requested method.

use super::combinatorial::run_combinatorial_search;
use super::grow::run_grow_search;
use super::history::TrainingHistory;
use super::ivakhnenko::run_ivakhnenko_search;
use super::network::Network;
use super::options::{MethodOptions, NetworkOptions};
use super::problem::RegressionProblem;
use super::search_result::{NetworkSearchResult, PathScope, SizedNetwork};
use crate::Result;
use crate::execution::Observer;

/// Searches for a network that fits `problem`. If it has no variables, the network is the response's mean.
pub(crate) fn search_network(
    problem: &RegressionProblem,
    options: &NetworkOptions,
    scope: PathScope,
    observer: &dyn Observer,
) -> Result<NetworkSearchResult> {
    if problem.variables.is_empty() {
        let network = Network { nodes: vec![problem.mean_node.clone()] };
        return Ok(NetworkSearchResult {
            path: vec![SizedNetwork { size: 0, network }],
            history: TrainingHistory { method: options.method.to_method(), ..TrainingHistory::default() },
            held_out: None,
        });
    }
    match &options.method {
        MethodOptions::Grow => run_grow_search(problem, options.seed, scope, observer),
        MethodOptions::Ivakhnenko(method_options) => {
            run_ivakhnenko_search(problem, method_options, options.seed, scope, observer)
        }
        MethodOptions::Combinatorial(method_options) => {
            run_combinatorial_search(problem, method_options, options.seed, scope, observer)
        }
    }
}
