//! Platt scaling: the conversion of a network's least-squares output to the log odds of a binary response.

use crate::glm::{Binary, Design, newton};
use crate::gmdh::{Formula, HeldOutPredictions, Network, Node, RegressionProblem, Term};

/// The ridge penalty, which keeps the log odds finite where the network separates the classes.
const RIDGE_PENALTY: f64 = 0.01;

/// The convergence tolerance of the logistic regression.
const CONVERGENCE_TOLERANCE: f64 = 1e-12;

/// The minimum distance of the prevalence from 0 and 1, which keeps its log odds finite.
const MIN_PROBABILITY: f64 = 1e-12;

/// Extends `network` by the logistic regression of the binary response of `problem` on its output.
///
/// The regression is fitted to the `held_out` predictions if the search has them, because in-sample predictions
/// would make the probabilities overconfident.
pub(super) fn calibrate_network(
    mut network: Network,
    problem: &RegressionProblem,
    held_out: Option<HeldOutPredictions>,
) -> Network {
    let HeldOutPredictions { rows, predictions } = held_out.unwrap_or_else(|| HeldOutPredictions {
        predictions: problem.predict_standardised(&network, &problem.rows),
        rows: problem.rows.clone(),
    });
    let family = Binary::new(&problem.get_case_mask(&rows), Some(&problem.gather_weights(&rows)));
    let mut design = Design::new(rows.len());
    design.push(vec![1.0; rows.len()]);
    design.push(predictions);
    let coefficients = newton(&family, &design, &[], RIDGE_PENALTY, CONVERGENCE_TOLERANCE).coefficients;
    let (intercept, slope) = (coefficients[0], coefficients[1]);

    let output_index = network.nodes.len() - 1;
    network.nodes[output_index].centre = problem.mean_node.centre;
    network.nodes[output_index].scale = problem.mean_node.scale;
    // A negative slope is sampling noise: the network has no signal, so predict the prevalence.
    let log_odds = if slope > 0.0 && network.count_terms() > 0 {
        Formula::Polynomial {
            intercept,
            terms: vec![Term { coefficient: slope, factors: vec![output_index] }],
        }
    } else {
        let prevalence = problem.mean_node.centre.clamp(MIN_PROBABILITY, 1.0 - MIN_PROBABILITY);
        Formula::from_constant((prevalence / (1.0 - prevalence)).ln())
    };
    network.with_output(Node::new(log_odds))
}
