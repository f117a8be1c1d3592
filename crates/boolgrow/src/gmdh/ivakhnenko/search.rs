//! The paper's steps: fit a quadratic to each pair of columns, select the survivors, and repeat while RMIN
//! decreases.

use boolgrow_messages::{PolynomialError, PolynomialNotice};
use rayon::prelude::*;

use super::cross_moments::{CrossMoments, QUADRATIC_POWERS};
use super::population::{ColumnBuffers, Population, Survivor};
use crate::Result;
use crate::execution::Observer;
use crate::gmdh::criterion::{CriterionSplit, LeaveOneOutFit, SplitGramMatrices};
use crate::gmdh::generations::run_generations;
use crate::gmdh::history::CurvePoint;
use crate::gmdh::network::Network;
use crate::gmdh::options::{Criterion, IvakhnenkoOptions, MAX_GENERATION_WIDTH, PolyMethod};
use crate::gmdh::problem::RegressionProblem;
use crate::gmdh::search_result::{NetworkSearchResult, PathScope, SizedNetwork};
use crate::numeric::{AlignedColumns, BLOCK_ROW_COUNT, multiply_elementwise};

/// The default maximum number of survivors under a threshold, unless there are more variables than this.
const DEFAULT_THRESHOLD_SURVIVOR_COUNT: usize = 200;

/// The lower bound of the variance by which a survivor's column is standardised.
const MIN_SURVIVOR_VARIANCE: f64 = 1e-8;

/// The minimum number of pairs in one parallel task of the leave-one-out pass.
const MIN_TASK_PAIR_COUNT: usize = 16;

/// Two column indices, and the criterion's sum of squares for their quadratic. Column 0 is the constant.
#[derive(Clone, Copy)]
struct ScoredPair {
    u: usize,
    v: usize,
    error: f64,
}

/// The outcome of one generation.
struct GenerationSummary {
    curve_point: CurvePoint,
    /// The sort key of its lowest error, by which generations are compared.
    sort_key: f64,
    /// The index of the node of its best survivor.
    best_node_index: usize,
}

struct IvakhnenkoSearch<'a> {
    problem: &'a RegressionProblem<'a>,
    options: &'a IvakhnenkoOptions,
    observer: &'a dyn Observer,
    split: CriterionSplit,
    /// The variables, and the survivors of every generation so far.
    network: Network,
    population: Population<'a>,
    /// The node index of each column of `population` after the constant.
    column_nodes: Vec<usize>,
    /// The survivors of the last generation, which are the columns of the next.
    survivors: Vec<Survivor>,
    /// The number of generations that have started.
    generation_number: usize,
}

/// Runs generations until RMIN stops decreasing, and selects the best survivor of the best generation.
pub(in crate::gmdh) fn run_ivakhnenko_search(
    problem: &RegressionProblem,
    options: &IvakhnenkoOptions,
    seed: u64,
    scope: PathScope,
    observer: &dyn Observer,
) -> Result<NetworkSearchResult> {
    let variable_count = problem.variables.len();
    if variable_count > MAX_GENERATION_WIDTH {
        return Err(
            PolynomialError::TooManyVariables { variable_count, max_count: MAX_GENERATION_WIDTH }.into()
        );
    }
    let split = CriterionSplit::new(problem, &options.scoring, seed)?;
    let mut search = IvakhnenkoSearch::new(problem, options, split, observer);
    let get_sort_key = |generation: &GenerationSummary| generation.sort_key;
    let (generations, selected_index) =
        run_generations(observer, get_sort_key, || search.create_generation())?;
    let extract_network = |generation: &GenerationSummary| SizedNetwork {
        size: generation.curve_point.size,
        network: search.network.extract_subnetwork(generation.best_node_index),
    };
    let path_indices = (0..generations.len()).filter(|&index| scope.includes_index(index, selected_index));
    let path = path_indices.map(|index| extract_network(&generations[index])).collect();
    let curve = generations.into_iter().map(|generation| generation.curve_point).collect();
    let history = search.split.create_history(PolyMethod::Ivakhnenko, curve, selected_index);
    Ok(NetworkSearchResult { path, history, held_out: None })
}

impl<'a> IvakhnenkoSearch<'a> {
    fn new(
        problem: &'a RegressionProblem<'a>,
        options: &'a IvakhnenkoOptions,
        split: CriterionSplit,
        observer: &'a dyn Observer,
    ) -> Self {
        let population = Population::new(problem, &split);
        Self {
            problem,
            options,
            observer,
            split,
            network: Network { nodes: population.evaluator.input_nodes.clone() },
            population,
            column_nodes: (0..problem.variables.len()).collect(),
            survivors: Vec::new(),
            generation_number: 0,
        }
    }

    /// Steps 1 to 3 for one generation. Returns `None` if it has no pair, or no survivor.
    fn create_generation(&mut self) -> Result<Option<GenerationSummary>> {
        if self.generation_number > 0 {
            if self.survivors.len() < 2 {
                return Ok(None);
            }
            self.column_nodes = self.survivors.iter().map(|survivor| survivor.node_index).collect();
            self.population.replace_columns(std::mem::take(&mut self.survivors));
        }
        self.generation_number += 1;
        let Population { evaluator, training_blocks, checking_blocks } = &self.population;
        let (training, checking) = rayon::join(
            || CrossMoments::from_blocks(evaluator, training_blocks, self.observer),
            || CrossMoments::from_blocks(evaluator, checking_blocks, self.observer),
        );
        let (training, checking) = (training?, checking?);
        let pairs = self.score_pairs(&training, &checking)?;
        let candidate_count = pairs.len() as u64;
        let selected_pairs = self.select_pairs(pairs)?;
        let Some(&ScoredPair { error, .. }) = selected_pairs.first() else { return Ok(None) };
        self.survivors = selected_pairs.into_iter().map(|pair| self.add_survivor(pair, &training)).collect();
        let rmin = self.split.compute_relative_error(error);
        Ok(Some(GenerationSummary {
            curve_point: CurvePoint { size: self.generation_number, error: rmin, candidate_count },
            sort_key: self.split.compute_sort_key(error),
            best_node_index: self.survivors[0].node_index,
        }))
    }

    /// Step 1: fits and scores the quadratic of every pair of columns. A single column is paired with itself.
    fn score_pairs(&self, training: &CrossMoments, checking: &CrossMoments) -> Result<Vec<ScoredPair>> {
        let (column_count, criterion) = (self.column_nodes.len(), self.split.criterion);
        let mut pairs = Vec::new();
        for u in 1..column_count.max(2) {
            pairs.extend(((u + 1).min(column_count)..=column_count).map(|v| ScoredPair { u, v, error: 0.0 }));
        }
        if criterion == Criterion::LeaveOneOut {
            self.score_leave_one_out(&mut pairs, training)?;
        } else {
            pairs.par_iter_mut().for_each(|pair| {
                let gram_matrices = SplitGramMatrices {
                    training: training.build_gram_matrix(pair.u, pair.v),
                    checking: checking.build_gram_matrix(pair.u, pair.v),
                };
                pair.error = gram_matrices.compute_error(criterion);
            });
        }
        Ok(pairs)
    }

    /// Adds to each of `pairs` its leave-one-out error, in one pass over the rows.
    fn score_leave_one_out(&self, pairs: &mut [ScoredPair], moments: &CrossMoments) -> Result<()> {
        let fits: Vec<_> = pairs
            .par_iter()
            .map(|pair| LeaveOneOutFit::new(&moments.build_gram_matrix(pair.u, pair.v)))
            .collect();
        let mut buffers = ColumnBuffers::default();
        for block in &self.population.training_blocks {
            self.observer.check_cancelled()?;
            let columns = self.population.evaluator.get_columns(block, &mut buffers);
            pairs.par_iter_mut().zip(&fits).with_min_len(MIN_TASK_PAIR_COUNT).for_each_init(
                || (AlignedColumns::new(block.weights.len(), 3), AlignedColumns::new(BLOCK_ROW_COUNT, 1)),
                |(products, scratch), (pair, fit)| {
                    let (u, v) = (columns[pair.u], columns[pair.v]);
                    for (index, factors) in [[u, u], [v, v], [u, v]].iter().enumerate() {
                        multiply_elementwise(factors, products.column_mut(index));
                    }
                    let design =
                        [columns[0], u, v, products.column(0), products.column(1), products.column(2)];
                    pair.error += fit.compute_block_error(&design, &block.response, &block.weights, scratch);
                },
            );
        }
        Ok(())
    }

    /// Step 2: the pairs that survive, in ascending order of error. A tie goes to the earlier pair.
    fn select_pairs(&self, mut pairs: Vec<ScoredPair>) -> Result<Vec<ScoredPair>> {
        let (requested_count, variable_count) =
            (self.options.max_survivor_count, self.problem.variables.len());
        pairs.sort_by_cached_key(|pair| self.split.compute_sort_key(pair.error).to_bits());
        let Some(threshold) = self.options.threshold else {
            pairs.truncate(requested_count.unwrap_or(variable_count));
            return Ok(pairs);
        };
        let rmin = self.split.compute_relative_error(pairs[0].error);
        pairs.retain(|pair| self.split.compute_relative_error(pair.error) < threshold);
        if pairs.is_empty() && self.generation_number == 1 {
            return Err(PolynomialError::NoPairUnderThreshold { threshold, rmin }.into());
        }
        let max_count = requested_count.unwrap_or(variable_count.max(DEFAULT_THRESHOLD_SURVIVOR_COUNT));
        if pairs.len() > max_count && requested_count.is_none() {
            let (generation, pair_count) = (self.generation_number, pairs.len());
            self.observer.on_notice(
                &PolynomialNotice::SurvivorsTruncated { generation, pair_count, max_count }.into(),
            );
        }
        pairs.truncate(max_count);
        Ok(pairs)
    }

    /// Fits the quadratic of `pair` to the training set, and adds its node to the network. The survivor's
    /// column is standardised, so that the next generation's normal equations are well conditioned.
    fn add_survivor(&mut self, pair: ScoredPair, training: &CrossMoments) -> Survivor {
        let ScoredPair { u, v, .. } = pair;
        let gram = training.build_gram_matrix(u, v);
        let mut coefficients = gram.fit_least_squares();
        let mean = gram.compute_fitted_product(&coefficients, 0) / gram.total_weight();
        let variance = gram.compute_fitted_sum_of_squares(&coefficients) / gram.total_weight() - mean * mean;
        let deviation = variance.max(MIN_SURVIVOR_VARIANCE).sqrt();

        let (u_node, v_node) = (self.column_nodes[u - 1], self.column_nodes[v - 1]);
        let monomials = QUADRATIC_POWERS[1..]
            .iter()
            .map(|&(u_power, v_power)| [vec![u_node; u_power], vec![v_node; v_power]].concat());
        let mut node = self.problem.create_regression_node(&coefficients, monomials);
        node.centre += mean * node.scale;
        node.scale *= deviation;

        coefficients[0] -= mean;
        let coefficients = std::array::from_fn(|index| coefficients[index] / deviation);
        Survivor { u, v, coefficients, node_index: self.network.push_node(node) }
    }
}
