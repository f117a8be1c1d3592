//! The nested sequence of networks that forward selection produces on one fold, and their refits.

use super::folds::Fold;
use super::forward_selection::{ForwardSelection, SelectedTerm};
use super::network_builder::{NetworkBuilder, TermBasis};
use crate::Result;
use crate::execution::Observer;
use crate::gmdh::comparison::{MIN_RELATIVE_ERROR, find_min_index, round_score};
use crate::gmdh::formula::Monomial;
use crate::gmdh::gram_matrix::GramMatrix;
use crate::gmdh::network::Network;
use crate::gmdh::problem::RegressionProblem;

/// Early stopping ends at `EARLY_STOPPING_RATIO × best size + EARLY_STOPPING_MARGIN` terms.
const EARLY_STOPPING_RATIO: usize = 2;
const EARLY_STOPPING_MARGIN: usize = 20;

/// A term is significant if its F statistic exceeds by this margin `2 ln(candidates)`, which approximates the
/// maximum over that many null candidates.
const SIGNIFICANCE_MARGIN: f64 = 4.0;

/// The size at which a hinged network's prediction first becomes a multiplier.
const FIRST_PREDICTION_SIZE: usize = 3;

/// The size at which the prediction that became a multiplier at `size` is replaced. These sizes grow geometrically.
fn get_next_prediction_size(size: usize) -> usize {
    size + 2 + size / 3
}

/// When forward selection stops, unless it runs out of terms first.
#[derive(Clone, Copy)]
pub(super) enum StoppingRule {
    /// Well after the minimum of the error on the checking rows.
    EarlyStopping,
    /// At the first term after `min_size` terms that is not significant.
    Significance { min_size: usize },
}

impl StoppingRule {
    /// Whether to stop before the next step, given the `checking_errors` at each size so far.
    fn should_stop_early(self, checking_errors: &[f64]) -> bool {
        let (size, best_size) = (checking_errors.len() - 1, find_min_index(checking_errors.iter().copied()));
        matches!(self, Self::EarlyStopping)
            && size >= EARLY_STOPPING_RATIO * best_size + EARLY_STOPPING_MARGIN
    }

    /// Whether to discard `term`, which `selection` has just added to `size` earlier terms, and stop.
    fn should_reject_term(self, term: &SelectedTerm, size: usize, selection: &ForwardSelection) -> bool {
        let critical_value = 2.0 * (selection.count_candidates() as f64).ln() + SIGNIFICANCE_MARGIN;
        matches!(self, Self::Significance { min_size } if size >= min_size && term.f_statistic < critical_value)
    }
}

/// A network at each of its sizes, from 0 terms upward.
pub(super) struct NetworkPath {
    /// Every node that a term may use.
    network: Network,
    terms: Vec<SelectedTerm>,
    /// The index of each term's clamped node. It is empty for [`TermBasis::Polynomial`].
    term_node_indices: Vec<usize>,
    /// The coefficients at each size.
    coefficients: Vec<Vec<f64>>,
    /// The predictions of the checking rows at each size.
    checking_predictions: Vec<Vec<f64>>,
    training_row_count: usize,
}

impl NetworkPath {
    /// Runs forward selection over `basis` on the training rows of `fold`, until `stopping_rule` applies.
    pub fn grow(
        problem: &RegressionProblem,
        fold: &Fold,
        basis: TermBasis,
        stopping_rule: StoppingRule,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let mut builder = NetworkBuilder::new(problem, fold, basis);
        let (mut term_node_indices, mut next_prediction_size) = (Vec::new(), FIRST_PREDICTION_SIZE);
        let (mut checking_predictions, mut checking_errors) = (Vec::new(), Vec::new());
        for size in 0.. {
            observer.check_cancelled()?;
            let predictions = problem.clamp_predictions(builder.selection.checking_predictions());
            checking_errors
                .push(round_score(problem.compute_mean_squared_error(&fold.checking_rows, &predictions)));
            checking_predictions.push(predictions);
            if stopping_rule.should_stop_early(&checking_errors) {
                break;
            }
            let Some(term) = builder.selection.add_best_term() else { break };
            if stopping_rule.should_reject_term(&term, size, &builder.selection) {
                break;
            }
            if basis == TermBasis::Polynomial {
                add_divisors_as_parents(&mut builder.selection, &term.monomial);
                builder.selection.add_parent(term.monomial);
                continue;
            }
            builder.selection.add_parent(term.monomial.clone());
            term_node_indices.push(builder.push_term_node(term.monomial, term.range));
            if size + 1 == next_prediction_size {
                next_prediction_size = get_next_prediction_size(next_prediction_size);
                builder.add_prediction_multipliers(&term_node_indices);
            }
        }
        let (network, selection) = (builder.network, builder.selection);
        let term_count = checking_predictions.len() - 1;
        Ok(Self {
            network,
            terms: selection.terms()[..term_count].to_vec(),
            term_node_indices,
            coefficients: (0..=term_count).map(|size| selection.solve_coefficients(size)).collect(),
            checking_predictions,
            training_row_count: fold.training_rows.len(),
        })
    }

    /// The largest size. The other methods treat a greater `size` as this one.
    pub fn term_count(&self) -> usize {
        self.terms.len()
    }

    /// The predictions of the checking rows at `size` terms.
    pub fn get_checking_predictions(&self, size: usize) -> &[f64] {
        &self.checking_predictions[size.min(self.term_count())]
    }

    /// The hinged network of `size` terms, with the coefficients that were fitted to its fold.
    pub fn build_fold_network(&self, problem: &RegressionProblem, size: usize) -> Network {
        let size = size.min(self.term_count());
        let monomials = self.term_node_indices[..size].iter().map(|&node_index| vec![node_index]);
        self.network.with_output(problem.create_clamped_node(&self.coefficients[size], monomials))
    }

    /// The hinged network of `size` terms, with the coefficients of its output refitted to `rows`.
    pub fn refit_hinged(&self, problem: &RegressionProblem, size: usize, rows: &[u32]) -> Network {
        let size = size.min(self.term_count());
        let (network, monomials) = self.extract_unclamped_terms(problem, size);
        let gram = problem.compute_gram_matrix(&network, &monomials, rows);
        // A term's penalty stays constant while its sum of squares grows with the number of rows.
        let row_ratio = self.training_row_count as f64 / rows.len() as f64;
        let penalties: Vec<f64> = (self.terms[..size].iter().enumerate())
            .map(|(index, term)| {
                term.relative_penalty * row_ratio * gram.compute_centred_sum_of_squares(index + 1)
            })
            .collect();
        network.with_output(problem.create_clamped_node(&gram.fit_ridge(&penalties), monomials))
    }

    /// The nodes that the first `size` terms depend on, without the clamps to the fold's ranges, and those terms
    /// as monomials in these nodes.
    fn extract_unclamped_terms(&self, problem: &RegressionProblem, size: usize) -> (Network, Vec<Monomial>) {
        let mut network = self.network.clone();
        for &node_index in &self.term_node_indices {
            (network.nodes[node_index].low, network.nodes[node_index].high) = (f64::MIN, f64::MAX);
        }
        let monomials =
            self.terms.iter().zip(&self.term_node_indices).take(size).map(|(term, &node_index)| {
                if term.monomial.len() == 1 { term.monomial.clone() } else { vec![node_index] }
            });
        // A temporary output that sums the terms is renumbered along with the nodes.
        let mut network =
            network.with_output(problem.create_regression_node(&vec![1.0; size + 1], monomials));
        let output = network.nodes.pop().expect("a network ends with its output node");
        (network, output.formula.terms().iter().map(|term| term.factors.clone()).collect())
    }

    /// The plain polynomial of the first `size` terms, fitted to `rows`. Backward elimination by BIC removes the
    /// terms that later terms made redundant.
    pub fn refit_polynomial(&self, problem: &RegressionProblem, size: usize, rows: &[u32]) -> Network {
        let mut monomials: Vec<Monomial> =
            self.terms.iter().take(size).map(|term| term.monomial.clone()).collect();
        monomials.sort_by_key(|monomial| (monomial.len(), monomial.clone()));
        let mut gram = problem.compute_gram_matrix(&self.network, &monomials, rows);
        loop {
            let statistics = compute_wald_statistics(&gram);
            let weakest_index = find_min_index(statistics.iter().copied());
            if monomials.is_empty() || statistics[weakest_index] > (rows.len() as f64).ln() {
                return self
                    .network
                    .with_output(problem.create_clamped_node(&gram.fit_least_squares(), monomials));
            }
            gram = gram
                .select_terms(&Vec::from_iter((0..monomials.len()).filter(|&index| index != weakest_index)));
            monomials.remove(weakest_index);
        }
    }
}

/// Adds each divisor of `monomial` with one factor fewer as a parent, so that the terms which differ from it in
/// one factor become candidates.
fn add_divisors_as_parents(selection: &mut ForwardSelection, monomial: &Monomial) {
    for removed in 0..monomial.len() {
        selection.add_parent([&monomial[..removed], &monomial[removed + 1..]].concat());
    }
}

/// The rounded Wald statistic of each term in the least-squares fit of `gram`. An aliased term has 0.
fn compute_wald_statistics(gram: &GramMatrix) -> Vec<f64> {
    let cholesky = gram.factorise(&[]);
    let (coefficients, inverse) = (gram.solve_coefficients(&cholesky), cholesky.compute_inverse());
    let residual_variance =
        (gram.compute_residual_sum_of_squares(&coefficients) / gram.total_weight()).max(MIN_RELATIVE_ERROR);
    let compute_statistic = |column: usize| match inverse[(column, column)] {
        0.0 => 0.0,
        unscaled_variance => {
            round_score(coefficients[column].powi(2) / unscaled_variance / residual_variance)
        }
    };
    (1..gram.coefficient_count()).map(compute_statistic).collect()
}
