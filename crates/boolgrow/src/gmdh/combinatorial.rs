//! Combinatorial GMDH: best-subset selection of polynomial terms by an external criterion.
//!
//! Few terms are searched exhaustively. More are searched by a beam search over subset sizes, followed by
//! backward elimination.

use boolgrow_messages::{PolynomialError, PolynomialNotice};
use rayon::prelude::*;

use super::comparison::{MIN_RELATIVE_ERROR, find_min_index};
use super::criterion::{CriterionSplit, LeaveOneOutFit, SplitGramMatrices};
use super::formula::Monomial;
use super::history::{CurvePoint, TrainingHistory};
use super::network::Network;
use super::options::{CombinatorialOptions, Criterion, DEFAULT_DEGREE, PolyMethod};
use super::problem::{DesignBlock, RegressionProblem};
use super::search_result::{NetworkSearchResult, PathScope, SizedNetwork};
use super::variables::enumerate_monomials;
use crate::Result;
use crate::execution::Observer;
use crate::numeric::{AlignedColumns, BLOCK_ROW_COUNT, reduce_pairwise};

/// The maximum number of candidate terms.
const MAX_CANDIDATE_TERM_COUNT: usize = 2000;

/// The maximum number of terms in the result.
const MAX_SUBSET_SIZE: usize = 60;

/// The maximum number of candidate terms for an exhaustive search.
const MAX_EXHAUSTIVE_TERM_COUNT: usize = 20;

/// The maximum of subsets × rows for an exhaustive search under leave-one-out.
const MAX_EXHAUSTIVE_ROW_EVALUATIONS: usize = 1 << 27;

/// The number of subsets that a beam search scores at each size, subject to the bounds on its width.
const BEAM_CANDIDATE_BUDGET: usize = 8000;
const MIN_BEAM_WIDTH: usize = 4;
const MAX_BEAM_WIDTH: usize = 64;

/// A beam search stops this many sizes after the best size.
const MAX_STALLED_STEPS: usize = 6;

/// The number of subsets whose leave-one-out errors are computed in one pass over the rows. A beam search
/// computes one batch at each size: the subsets with the lowest training errors.
const LEAVE_ONE_OUT_BATCH_SIZE: usize = 64;

/// The maximum number of rows in one parallel task of that pass.
const LEAVE_ONE_OUT_TASK_ROW_COUNT: usize = 8 * BLOCK_ROW_COUNT;

/// Indices of candidate terms, in ascending order.
type Subset = Vec<usize>;

/// A subset, and the criterion's sum of squares for it.
#[derive(Clone)]
struct ScoredSubset {
    subset: Subset,
    error: f64,
}

/// The outcome of the search at one subset size.
struct SizeResult {
    best: ScoredSubset,
    /// The number of subsets of this size that were scored.
    candidate_count: u64,
}

struct SubsetSearch<'a> {
    problem: &'a RegressionProblem<'a>,
    observer: &'a dyn Observer,
    /// One node for each variable.
    input_network: Network,
    candidate_terms: Vec<Monomial>,
    split: CriterionSplit,
    gram_matrices: SplitGramMatrices,
    is_exhaustive: bool,
}

/// Selects the subset of terms with the lowest criterion, and refits it on all rows.
pub(super) fn run_combinatorial_search(
    problem: &RegressionProblem,
    options: &CombinatorialOptions,
    seed: u64,
    scope: PathScope,
    observer: &dyn Observer,
) -> Result<NetworkSearchResult> {
    let candidate_terms = enumerate_candidate_terms(problem, options.max_degree, observer)?;
    let split = CriterionSplit::new(problem, &options.scoring, seed)?;
    let search = SubsetSearch::new(problem, candidate_terms, split, observer);
    let mut results = search.run_forward_search()?;
    let mut selected_index = search.find_best_index(&results);
    if !search.is_exhaustive {
        selected_index = search.run_backward_elimination(&mut results, selected_index)?;
    }
    Ok(NetworkSearchResult {
        path: search.refit_path(&results, selected_index, scope),
        history: search.create_history(&results, selected_index),
        held_out: None,
    })
}

/// The monomials up to `max_degree`. The default is [`DEFAULT_DEGREE`], or 1 if that gives too many terms.
fn enumerate_candidate_terms(
    problem: &RegressionProblem,
    max_degree: Option<usize>,
    observer: &dyn Observer,
) -> Result<Vec<Monomial>> {
    let variables: Vec<_> = problem.variables.iter().collect();
    let (variable_count, max_count) = (variables.len(), MAX_CANDIDATE_TERM_COUNT);
    let mut terms = enumerate_monomials(&variables, max_degree.unwrap_or(DEFAULT_DEGREE), max_count + 1);
    if terms.len() > max_count && max_degree.is_none() && variable_count <= max_count {
        observer.on_notice(&PolynomialNotice::LinearTermsOnly { variable_count }.into());
        terms = enumerate_monomials(&variables, 1, max_count + 1);
    }
    if terms.len() > max_count {
        let degree = max_degree.unwrap_or(1);
        return Err(PolynomialError::TooManyTerms { variable_count, degree, max_count }.into());
    }
    Ok(terms)
}

impl<'a> SubsetSearch<'a> {
    fn new(
        problem: &'a RegressionProblem<'a>,
        candidate_terms: Vec<Monomial>,
        split: CriterionSplit,
        observer: &'a dyn Observer,
    ) -> Self {
        let input_network = problem.create_input_network(0..problem.variables.len());
        let gram_matrices = SplitGramMatrices {
            training: problem.compute_gram_matrix(&input_network, &candidate_terms, &split.training_rows),
            checking: problem.compute_gram_matrix(&input_network, &candidate_terms, &split.checking_rows),
        };
        let is_exhaustive = candidate_terms.len() <= MAX_EXHAUSTIVE_TERM_COUNT
            && (split.criterion != Criterion::LeaveOneOut
                || problem.rows.len() <= MAX_EXHAUSTIVE_ROW_EVALUATIONS >> candidate_terms.len());
        Self { problem, observer, input_network, candidate_terms, split, gram_matrices, is_exhaustive }
    }

    /// Finds the best subset of each size from 1 upward.
    fn run_forward_search(&self) -> Result<Vec<SizeResult>> {
        let term_count = self.candidate_terms.len();
        let max_identifiable_size = self.split.training_rows.len().saturating_sub(2).max(1);
        let beam_width = if self.is_exhaustive {
            usize::MAX
        } else {
            (BEAM_CANDIDATE_BUDGET / term_count).clamp(MIN_BEAM_WIDTH, MAX_BEAM_WIDTH)
        };
        let (mut beam, mut results) = (vec![Subset::new()], Vec::new());
        for size in 1..=term_count.min(MAX_SUBSET_SIZE).min(max_identifiable_size) {
            self.observer.check_cancelled()?;
            self.observer.on_progress("terms", size as u64, 0);
            let candidates = self.extend_subsets(&beam);
            let candidate_count = candidates.len() as u64;
            let ranked = self.rank_subsets(candidates);
            results.push(SizeResult { best: ranked[0].clone(), candidate_count });
            let is_stalled = self.find_best_index(&results) + MAX_STALLED_STEPS < size;
            let is_exact_fit = self.get_sort_key(&ranked[0]) <= 2.0 * MIN_RELATIVE_ERROR;
            if (is_stalled && !self.is_exhaustive) || is_exact_fit {
                break;
            }
            beam = ranked.into_iter().take(beam_width).map(|scored| scored.subset).collect();
        }
        Ok(results)
    }

    /// The distinct subsets that add one term to a subset in `beam`.
    fn extend_subsets(&self, beam: &[Subset]) -> Vec<Subset> {
        let mut extended = Vec::new();
        for subset in beam {
            // An exhaustive search reaches each subset from its prefix, so it only needs to append.
            let first_term = subset.last().filter(|_| self.is_exhaustive).map_or(0, |last| last + 1);
            for term in first_term..self.candidate_terms.len() {
                if let Err(index) = subset.binary_search(&term) {
                    extended.push([&subset[..index], &[term], &subset[index..]].concat());
                }
            }
        }
        extended.par_sort_unstable();
        extended.dedup();
        extended
    }

    /// Removes terms from the subset at `selected_index` while its criterion does not increase, since a beam
    /// search cannot remove a term that later terms made redundant. Returns the index of the final subset.
    fn run_backward_elimination(
        &self,
        results: &mut [SizeResult],
        mut selected_index: usize,
    ) -> Result<usize> {
        while selected_index > 0 {
            self.observer.check_cancelled()?;
            let current = &results[selected_index].best;
            let (subset, current_key) = (&current.subset, self.get_sort_key(current));
            let candidates: Vec<Subset> = (0..subset.len())
                .map(|removed| [&subset[..removed], &subset[removed + 1..]].concat())
                .collect();
            results[selected_index - 1].candidate_count += candidates.len() as u64;
            let reduced = self.rank_subsets(candidates).swap_remove(0);
            if self.get_sort_key(&reduced) > current_key {
                break;
            }
            selected_index -= 1;
            results[selected_index].best = reduced;
        }
        Ok(selected_index)
    }

    fn get_sort_key(&self, scored: &ScoredSubset) -> f64 {
        self.split.compute_sort_key(scored.error)
    }

    /// The index of the size with the lowest criterion. A tie goes to the smallest size.
    fn find_best_index(&self, results: &[SizeResult]) -> usize {
        find_min_index(results.iter().map(|result| self.get_sort_key(&result.best)))
    }

    /// Scores `subsets`, and returns them in ascending order of error.
    fn rank_subsets(&self, subsets: Vec<Subset>) -> Vec<ScoredSubset> {
        let compare_errors =
            |a: &ScoredSubset, b: &ScoredSubset| self.get_sort_key(a).total_cmp(&self.get_sort_key(b));
        let score_subset = |subset: Subset| {
            let error = self.gram_matrices.select_terms(&subset).compute_error(self.split.criterion);
            ScoredSubset { subset, error }
        };
        let mut scored: Vec<_> = subsets.into_par_iter().map(score_subset).collect();
        scored.par_sort_by(compare_errors);
        if self.split.criterion == Criterion::LeaveOneOut {
            if !self.is_exhaustive {
                scored.truncate(LEAVE_ONE_OUT_BATCH_SIZE);
            }
            scored.par_chunks_mut(LEAVE_ONE_OUT_BATCH_SIZE).for_each(|batch| self.score_leave_one_out(batch));
            scored.par_sort_by(compare_errors);
        }
        scored
    }

    /// Replaces the errors of `batch` by leave-one-out errors, in one pass over the rows.
    fn score_leave_one_out(&self, batch: &mut [ScoredSubset]) {
        let training_gram = &self.gram_matrices.training;
        let fits: Vec<_> = batch
            .iter()
            .map(|scored| LeaveOneOutFit::new(&training_gram.select_terms(&scored.subset)))
            .collect();
        let mut used_terms: Vec<usize> = batch.iter().flat_map(|scored| &scored.subset).copied().collect();
        used_terms.sort_unstable();
        used_terms.dedup();
        let monomials = self.gather_monomials(&used_terms);
        let get_column_index = |term: &usize| 1 + used_terms.partition_point(|used| used < term);
        let sum_errors = |rows: &[u32]| {
            let (mut errors, mut scratch) = (vec![0.0; batch.len()], AlignedColumns::new(BLOCK_ROW_COUNT, 1));
            self.problem.for_each_design_block(&self.input_network, &monomials, rows, |block| {
                let DesignBlock { columns, weights } = block;
                for ((scored, fit), error) in batch.iter().zip(&fits).zip(&mut errors) {
                    let column_indices = [0].into_iter().chain(scored.subset.iter().map(get_column_index));
                    let design: Vec<_> = column_indices.map(|index| columns[index]).collect();
                    *error +=
                        fit.compute_block_error(&design, columns[columns.len() - 1], weights, &mut scratch);
                }
            });
            errors
        };
        let add_errors =
            |left: Vec<f64>, right: Vec<f64>| left.iter().zip(right).map(|(a, b)| a + b).collect();
        let errors = reduce_pairwise(
            &self.split.training_rows,
            LEAVE_ONE_OUT_TASK_ROW_COUNT,
            &sum_errors,
            &add_errors,
        );
        batch.iter_mut().zip(errors).for_each(|(scored, error)| scored.error = error);
    }

    fn gather_monomials(&self, term_indices: &[usize]) -> Vec<Monomial> {
        term_indices.iter().map(|&index| self.candidate_terms[index].clone()).collect()
    }

    /// The best subset of each size in `scope`, fitted to the training and checking sets together.
    fn refit_path(
        &self,
        results: &[SizeResult],
        selected_index: usize,
        scope: PathScope,
    ) -> Vec<SizedNetwork> {
        let pooled_gram = self.gram_matrices.training.pool_rows(&self.gram_matrices.checking);
        let refit_subset = |subset: &Subset| {
            let coefficients = pooled_gram.select_terms(subset).fit_least_squares();
            let output = self.problem.create_regression_node(&coefficients, self.gather_monomials(subset));
            SizedNetwork { size: subset.len(), network: self.input_network.with_output(output) }
        };
        let indices = (0..results.len()).filter(|&index| scope.includes_index(index, selected_index));
        indices.map(|index| refit_subset(&results[index].best.subset)).collect()
    }

    fn create_history(&self, results: &[SizeResult], selected_index: usize) -> TrainingHistory {
        let to_curve_point = |result: &SizeResult| CurvePoint {
            size: result.best.subset.len(),
            error: self.split.compute_relative_error(result.best.error),
            candidate_count: result.candidate_count,
        };
        let curve = results.iter().map(to_curve_point).collect();
        let history = self.split.create_history(PolyMethod::Combi, curve, selected_index);
        TrainingHistory { is_exhaustive: self.is_exhaustive, ..history }
    }
}
