//! The nodes that a forward selection multiplies: variables, hinges, and the network's intermediate predictions.

use rand::RngExt;

use super::folds::Fold;
use super::forward_selection::{ForwardSelection, Multiplier, SelectionParameters};
use super::ridge::fit_linear_node;
use crate::gmdh::formula::{Formula, Monomial};
use crate::gmdh::network::Network;
use crate::gmdh::node::Node;
use crate::gmdh::problem::RegressionProblem;
use crate::gmdh::value_range::ValueRange;
use crate::gmdh::variables::enumerate_monomials;
use crate::numeric::random;

/// The maximum number of terms in one network.
const MAX_TERM_COUNT: usize = 160;

/// The target of variables × training rows, subject to the bounds on the number of variables.
const VARIABLE_CELL_BUDGET: usize = 1_000_000;
const MIN_VARIABLE_COUNT: usize = 60;
const MAX_VARIABLE_COUNT: usize = 400;

/// The target of candidates × training rows in one step, subject to the bounds on the number of parents.
const STEP_MULTIPLICATION_BUDGET: usize = 30_000_000;
const MIN_PARENT_COUNT: usize = 24;

/// The fraction of the parent slots that may be filled before the first step.
const INITIAL_PARENT_FRACTION: f64 = 0.75;

/// The maximum number of variables that get hinges. The top-ranked variables are used.
const MAX_HINGED_VARIABLE_COUNT: usize = 14;

/// The number of knots of each such variable. A knot has one hinge on each side.
const KNOT_COUNT: usize = 4;

/// The range of a fold's random offset of its knots, in units of the spacing of their quantiles.
const KNOT_OFFSET_RANGE: std::ops::Range<f64> = 0.3..1.7;

/// The multipliers besides variables and their hinges: the linear predictor, and the three of
/// [`NetworkBuilder::add_prediction_multipliers`].
const DERIVED_MULTIPLIER_COUNT: usize = 4;

/// The gain factor of a hinge. It is below 1 because there are more hinges than variables to select from.
const HINGE_GAIN_FACTOR: f64 = 0.8;

/// The factors that the terms of a network may have.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TermBasis {
    /// Only the variables, fitted by least squares. The result is one interpretable polynomial.
    Polynomial,
    /// Also their hinges and the network's intermediate predictions. Terms are ridge-penalised and clamped.
    Hinged {
        /// If present, the linear ridge regression with this penalty is an additional variable.
        linear_penalty: Option<f64>,
    },
}

/// The tuning parameters that depend on the [`TermBasis`].
struct BasisParameters {
    min_rows_per_term: usize,
    max_parent_count: usize,
    /// The maximum degree of the initial parents. A product whose divisors have no effect of their own is found
    /// only if one of those divisors is an initial parent.
    initial_parent_degree: usize,
    /// See [`SelectionParameters::ridge_penalty`].
    ridge_penalty: f64,
}

impl TermBasis {
    fn get_parameters(self) -> BasisParameters {
        match self {
            Self::Polynomial => BasisParameters {
                min_rows_per_term: 2,
                max_parent_count: 400,
                initial_parent_degree: 3,
                ridge_penalty: 0.0,
            },
            Self::Hinged { .. } => BasisParameters {
                min_rows_per_term: 4,
                max_parent_count: 160,
                initial_parent_degree: 1,
                ridge_penalty: 50.0,
            },
        }
    }

    /// The limits of a selection over `variable_count` variables on `training_row_count` rows.
    fn plan_selection(self, variable_count: usize, training_row_count: usize) -> SelectionParameters {
        let (parameters, is_hinged) = (self.get_parameters(), self != Self::Polynomial);
        let mut multiplier_count = variable_count;
        if is_hinged {
            // The linear predictor may have hinges too.
            let hinged_node_count = MAX_HINGED_VARIABLE_COUNT.min(variable_count) + 1;
            multiplier_count += 2 * KNOT_COUNT * hinged_node_count + DERIVED_MULTIPLIER_COUNT;
        }
        SelectionParameters {
            max_term_count: MAX_TERM_COUNT.min(training_row_count / parameters.min_rows_per_term),
            max_parent_count: (STEP_MULTIPLICATION_BUDGET / training_row_count / multiplier_count)
                .clamp(MIN_PARENT_COUNT, parameters.max_parent_count),
            ridge_penalty: parameters.ridge_penalty,
            clamps_terms: is_hinged,
        }
    }
}

/// The side of its knot on which a hinge is non-zero.
#[derive(Clone, Copy)]
enum HingeSide {
    Below,
    Above,
}

/// A network under construction on one fold, and the forward selection over its nodes.
pub(super) struct NetworkBuilder<'a> {
    problem: &'a RegressionProblem<'a>,
    fold: &'a Fold,
    /// The training rows of `fold`, then its checking rows.
    rows: Vec<u32>,
    /// The number of leading multipliers that are never replaced.
    fixed_multiplier_count: usize,
    pub network: Network,
    pub selection: ForwardSelection,
}

impl<'a> NetworkBuilder<'a> {
    /// Creates the multipliers and the initial parents of `basis`, from the top-ranked variables of `fold`.
    pub fn new(problem: &'a RegressionProblem<'a>, fold: &'a Fold, basis: TermBasis) -> Self {
        let training_rows = &fold.training_rows[..];
        let max_variable_count =
            (VARIABLE_CELL_BUDGET / training_rows.len()).clamp(MIN_VARIABLE_COUNT, MAX_VARIABLE_COUNT);
        let variable_indices = fold.get_top_variables(max_variable_count);
        let variables: Vec<_> = variable_indices.iter().map(|&index| &problem.variables[index]).collect();
        let parameters = basis.plan_selection(variables.len(), training_rows.len());
        let initial_parent_count = (parameters.max_parent_count as f64 * INITIAL_PARENT_FRACTION) as usize;
        let mut parents = enumerate_monomials(
            &variables,
            basis.get_parameters().initial_parent_degree,
            initial_parent_count,
        );

        let rows = [training_rows, &fold.checking_rows].concat();
        let (response, weights) =
            (problem.gather_response(training_rows), problem.gather_weights(training_rows));
        let selection = ForwardSelection::new(parameters, rows.len(), &response, &weights);
        let mut builder =
            Self { problem, fold, rows, fixed_multiplier_count: 0, network: Network::default(), selection };
        let mut multipliers: Vec<_> = variables
            .iter()
            .map(|variable| Multiplier::new(builder.push_node(variable.node.clone())))
            .collect();
        if let TermBasis::Hinged { linear_penalty } = basis {
            let linear_node_index = linear_penalty.map(|penalty| {
                builder.push_node(fit_linear_node(problem, &builder.network, training_rows, penalty))
            });
            multipliers.extend(linear_node_index.map(Multiplier::new));
            parents.extend(linear_node_index.map(|node_index| vec![node_index]));
            multipliers.extend(builder.add_initial_hinges(variable_indices, linear_node_index));
        }
        builder.fixed_multiplier_count = multipliers.len();
        builder.selection.replace_multipliers(0, &multipliers);
        parents.into_iter().for_each(|monomial| builder.selection.add_parent(monomial));
        builder
    }

    /// Appends `node` to the network and its factor to the selection. Returns its index.
    fn push_node(&mut self, node: Node) -> usize {
        let (mut values, mut factor) = (vec![0.0; self.rows.len()], vec![0.0; self.rows.len()]);
        node.evaluate_formula(
            self.problem.reader,
            &self.rows,
            |index| &self.selection.node_factors[index],
            &mut values,
        );
        node.standardise_values(&values, &mut factor);
        self.selection.node_factors.push(factor);
        self.network.push_node(node)
    }

    /// Appends the node of the selected term `monomial`, clamped to `range`. Returns its index.
    pub fn push_term_node(&mut self, monomial: Monomial, range: ValueRange) -> usize {
        self.push_node(Node {
            low: range.low,
            high: range.high,
            ..Node::new(Formula::from_monomial(monomial))
        })
    }

    /// Adds the hinges of the top-ranked variables that have more than two values, and of the linear predictor
    /// if there is one. Node `i` is the variable `variable_indices[i]`.
    fn add_initial_hinges(
        &mut self,
        variable_indices: &[usize],
        linear_node_index: Option<usize>,
    ) -> Vec<Multiplier> {
        let (problem, fold) = (self.problem, self.fold);
        // Each fold has different knots, so that the average of their networks is smooth.
        let offset =
            random::create_rng(fold.seed, "knots", fold.index as u64).random_range(KNOT_OFFSET_RANGE);
        let continuous_variables = variable_indices
            .iter()
            .enumerate()
            .filter(|&(_, &index)| !problem.variables[index].is_two_valued);
        let mut multipliers = Vec::new();
        for (node_index, &variable_index) in continuous_variables.take(MAX_HINGED_VARIABLE_COUNT) {
            multipliers.extend(self.add_quantile_hinges(
                node_index,
                offset,
                fold.has_negative_slope(variable_index),
            ));
        }
        if let Some(node_index) = linear_node_index {
            multipliers.extend(self.add_quantile_hinges(node_index, offset, false));
        }
        multipliers
    }

    /// Adds both hinges of node `node_index` at each of its quantiles `(k + offset) / (KNOT_COUNT + 1)`. The
    /// quantiles are counted from the end where the response is low, so negating a column changes no result.
    fn add_quantile_hinges(
        &mut self,
        node_index: usize,
        offset: f64,
        has_negative_slope: bool,
    ) -> Vec<Multiplier> {
        let row_count = self.fold.training_rows.len();
        let mut values = self.selection.node_factors[node_index][..row_count].to_vec();
        let range = ValueRange::from_values(&values);
        let find_knot = |knot_index: usize| {
            let rank = ((knot_index as f64 + offset) / (KNOT_COUNT + 1) as f64 * row_count as f64) as usize;
            let rank = if has_negative_slope { row_count - 1 - rank } else { rank };
            *values.select_nth_unstable_by(rank, f64::total_cmp).1
        };
        let mut knots: Vec<f64> =
            (0..KNOT_COUNT).map(find_knot).filter(|&knot| range.low < knot && knot < range.high).collect();
        knots.dedup();
        let sides = if has_negative_slope {
            [HingeSide::Above, HingeSide::Below]
        } else {
            [HingeSide::Below, HingeSide::Above]
        };
        knots.into_iter().flat_map(|knot| sides.map(|side| self.add_hinge(node_index, knot, side))).collect()
    }

    /// Adds `max(x - knot, 0)` or `min(x - knot, 0)`, where `x` is the factor of node `node_index`.
    fn add_hinge(&mut self, node_index: usize, knot: f64, side: HingeSide) -> Multiplier {
        let (low, high) = match side {
            HingeSide::Below => (f64::MIN, knot),
            HingeSide::Above => (knot, f64::MAX),
        };
        let formula = Formula::from_monomial(vec![node_index]);
        let hinge = Node { low, high, centre: knot, is_hinge: true, ..Node::new(formula) };
        Multiplier { node_index: self.push_node(hinge), gain_factor: HINGE_GAIN_FACTOR }
    }

    /// Makes the current prediction, its square and its hinge at the mean multipliers, replacing those of the
    /// previous prediction. They model effects that scale with the response, and a response that saturates.
    /// `term_node_indices` are the nodes of the terms selected so far.
    pub fn add_prediction_multipliers(&mut self, term_node_indices: &[usize]) {
        let coefficients = self.selection.solve_coefficients(term_node_indices.len());
        let monomials = term_node_indices.iter().map(|&node_index| vec![node_index]);
        let mut node = self.problem.create_regression_node(&coefficients, monomials);
        let range = ValueRange::from_values(&self.selection.compute_training_predictions());
        (node.low, node.high) = (node.centre + range.low * node.scale, node.centre + range.high * node.scale);
        let prediction_index = self.push_node(node);
        let square_index = self.push_node(Node::new(Formula::from_monomial(vec![prediction_index; 2])));
        let hinge = self.add_hinge(prediction_index, 0.0, HingeSide::Above);
        let multipliers = [Multiplier::new(prediction_index), Multiplier::new(square_index), hinge];
        self.selection.replace_multipliers(self.fixed_multiplier_count, &multipliers);
    }
}
