//! Ridge regression on all linear or quadratic terms. It has the lowest error where the response is a sum of
//! many small effects, which forward selection cannot find.

use super::folds::Fold;
use crate::gmdh::formula::Monomial;
use crate::gmdh::gram_matrix::GramMatrix;
use crate::gmdh::network::Network;
use crate::gmdh::node::Node;
use crate::gmdh::problem::RegressionProblem;
use crate::gmdh::variables::enumerate_monomials;

/// The candidate penalties, in descending order. One row adds about 1 to a standardised variable's sum of
/// squares, so their unit is rows.
pub(super) const RIDGE_PENALTIES: [f64; 9] = [3000.0, 600.0, 150.0, 40.0, 10.0, 2.5, 0.5, 0.05, 0.002];

/// The maximum number of linear terms. The top-ranked variables are used.
const MAX_LINEAR_VARIABLE_COUNT: usize = 300;

/// If there are at most this many variables, all enter products. Otherwise half this many do.
const MAX_QUADRATIC_VARIABLE_COUNT: usize = 32;

/// The ratio of a product's penalty to a variable's, since a product is expected to have a smaller effect.
const PRODUCT_PENALTY_RATIO: f64 = 4.0;

/// The linear and quadratic terms of one fold, and their Gram matrix.
pub(super) struct RidgeDesign<'a> {
    problem: &'a RegressionProblem<'a>,
    input_network: Network,
    /// The variables, then their products.
    monomials: Vec<Monomial>,
    gram: GramMatrix,
}

impl<'a> RidgeDesign<'a> {
    /// Takes the top-ranked variables of `fold`, and computes the Gram matrix of their terms on `rows`.
    pub fn new(problem: &'a RegressionProblem<'a>, fold: &Fold, rows: &[u32]) -> Self {
        let variable_indices = fold.get_top_variables(MAX_LINEAR_VARIABLE_COUNT);
        let quadratic_count = match variable_indices.len() {
            count @ ..=MAX_QUADRATIC_VARIABLE_COUNT => count,
            _ => MAX_QUADRATIC_VARIABLE_COUNT / 2,
        };
        let quadratic_variables: Vec<_> =
            variable_indices[..quadratic_count].iter().map(|&index| &problem.variables[index]).collect();
        let mut monomials = create_linear_monomials(variable_indices.len());
        monomials.extend(
            enumerate_monomials(&quadratic_variables, 2, usize::MAX).into_iter().skip(quadratic_count),
        );
        let input_network = problem.create_input_network(variable_indices.iter().copied());
        let gram = problem.compute_gram_matrix(&input_network, &monomials, rows);
        Self { problem, input_network, monomials, gram }
    }

    /// The ridge regression on the terms up to `degree` (1 or 2), with the given `penalty`.
    pub fn fit_network(&self, degree: usize, penalty: f64) -> Network {
        let monomials =
            &self.monomials[..self.monomials.partition_point(|monomial| monomial.len() <= degree)];
        let gram = self.gram.select_terms(&Vec::from_iter(0..monomials.len()));
        let coefficients = gram.fit_ridge(&compute_term_penalties(monomials, penalty));
        let mut network = self.input_network.clone();
        network.push_node(self.problem.create_clamped_node(&coefficients, monomials.iter().cloned()));
        network
    }

    /// The standardised predictions of `rows` by the regression of `degree`, at each of [`RIDGE_PENALTIES`].
    pub fn predict_all_penalties(&self, degree: usize, rows: &[u32]) -> [Vec<f64>; RIDGE_PENALTIES.len()] {
        RIDGE_PENALTIES
            .map(|penalty| self.problem.predict_standardised(&self.fit_network(degree, penalty), rows))
    }
}

/// The node of the linear ridge regression on all nodes of `network`, fitted to `rows` with `penalty`.
pub(super) fn fit_linear_node(
    problem: &RegressionProblem,
    network: &Network,
    rows: &[u32],
    penalty: f64,
) -> Node {
    let monomials = create_linear_monomials(network.nodes.len());
    let gram = problem.compute_gram_matrix(network, &monomials, rows);
    problem.create_regression_node(&gram.fit_ridge(&compute_term_penalties(&monomials, penalty)), monomials)
}

/// One monomial of degree 1 for each of the first `node_count` nodes.
fn create_linear_monomials(node_count: usize) -> Vec<Monomial> {
    (0..node_count).map(|node_index| vec![node_index]).collect()
}

/// The penalty of each of `monomials`, given that of a linear term.
fn compute_term_penalties(monomials: &[Monomial], linear_penalty: f64) -> Vec<f64> {
    monomials
        .iter()
        .map(|monomial| linear_penalty * PRODUCT_PENALTY_RATIO.powi(monomial.len() as i32 - 1))
        .collect()
}
