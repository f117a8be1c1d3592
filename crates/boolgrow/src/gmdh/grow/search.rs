//! Cross-validates each kind of network, blends them, and refits the blend on all rows.

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use super::blend::{Blend, COMPONENT_KINDS, TuningResult};
use super::folds::{FOLD_COUNT, Fold, FoldSet};
use super::network_builder::TermBasis;
use super::network_path::{NetworkPath, StoppingRule};
use super::ridge::{RIDGE_PENALTIES, RidgeDesign};
use crate::Result;
use crate::execution::Observer;
use crate::gmdh::comparison::MIN_RELATIVE_ERROR;
use crate::gmdh::history::{ComponentKind, CurvePoint, EnsembleComponent, TrainingHistory};
use crate::gmdh::network::Network;
use crate::gmdh::options::PolyMethod;
use crate::gmdh::problem::RegressionProblem;
use crate::gmdh::search_result::{HeldOutPredictions, NetworkSearchResult, PathScope, SizedNetwork};

/// The plain polynomial has the smallest size whose error exceeds the minimum by at most this fraction.
const POLYNOMIAL_ERROR_TOLERANCE: f64 = 0.01;

/// The maximum fraction of the hinged networks' error that averaging them is estimated to remove.
const MAX_AVERAGING_GAIN_FRACTION: f64 = 0.3;

/// The ratio of the final size of the hinged networks to their cross-validated size. An average has less
/// variance than one network, so its optimal size is larger.
const AVERAGED_SIZE_RATIO: f64 = 1.5;

/// The sizes in a path, besides the selected size. Only those below the selected size are included.
const PATH_SIZES: [usize; 9] = [0, 1, 2, 4, 8, 16, 32, 64, 128];

/// The degrees of the two ridge components.
const LINEAR_DEGREE: usize = 1;
const QUADRATIC_DEGREE: usize = 2;

/// A network, and its weight in an average.
struct WeightedNetwork {
    weight: f64,
    network: Network,
}

struct GrowSearch<'a> {
    problem: &'a RegressionProblem<'a>,
    observer: &'a dyn Observer,
    fold_set: FoldSet,
    /// The number of forward selections that have finished, for progress reports.
    finished_path_count: AtomicU64,
}

/// Runs the default method.
pub(in crate::gmdh) fn run_grow_search(
    problem: &RegressionProblem,
    seed: u64,
    scope: PathScope,
    observer: &dyn Observer,
) -> Result<NetworkSearchResult> {
    let fold_set = FoldSet::new(problem, seed);
    let search = GrowSearch { problem, observer, fold_set, finished_path_count: AtomicU64::new(0) };
    let (blend, hinged_paths) = search.tune_blend()?;
    let history = search.create_history(&blend);
    let size = history.get_selected_size();
    let network = search.refit_blend(&blend, &hinged_paths)?;

    let mut path = Vec::new();
    for size in
        PATH_SIZES.into_iter().filter(|&smaller_size| scope == PathScope::AllSizes && smaller_size < size)
    {
        let network = search.refit_at_size(blend.get_primary_kind(), size, &hinged_paths)?;
        path.push(SizedNetwork { size, network });
    }
    path.push(SizedNetwork { size, network });
    let held_out =
        HeldOutPredictions { predictions: blend.compute_predictions(), rows: search.fold_set.checking_rows };
    Ok(NetworkSearchResult { path, history, held_out: Some(held_out) })
}

impl GrowSearch<'_> {
    /// Cross-validates the four components and selects their weights. Also returns each fold's hinged path.
    fn tune_blend(&self) -> Result<(Blend, Vec<NetworkPath>)> {
        let (ridges, polynomial_paths) =
            rayon::join(|| self.tune_ridges(), || self.grow_paths(|_| TermBasis::Polynomial));
        let [linear, quadratic] = ridges?;
        let polynomial = self.tune_size(&polynomial_paths?, POLYNOMIAL_ERROR_TOLERANCE);
        // Half of the folds may also take hinges of a linear predictor, which a skewed response needs.
        let penalty = RIDGE_PENALTIES[linear.selected_index];
        let hinged_paths = self.grow_paths(|fold| TermBasis::Hinged {
            linear_penalty: (fold.index % 2 == 1).then_some(penalty),
        })?;
        let hinged = self.tune_size(&hinged_paths, 0.0);
        let averaging_gain = self
            .compute_between_fold_variance(&hinged_paths, hinged.selected_index)
            .min(MAX_AVERAGING_GAIN_FRACTION * hinged.get_selected_error());
        let components = [polynomial, linear, quadratic, hinged];
        Ok((Blend::new(self.problem, &self.fold_set.checking_rows, components, averaging_gain), hinged_paths))
    }

    /// Selects the penalties of the linear and of the quadratic ridge regression.
    fn tune_ridges(&self) -> Result<[TuningResult; 2]> {
        let predict_fold = |fold: &Fold| {
            self.observer.check_cancelled()?;
            let design = RidgeDesign::new(self.problem, fold, &fold.training_rows);
            Ok([LINEAR_DEGREE, QUADRATIC_DEGREE]
                .map(|degree| design.predict_all_penalties(degree, &fold.checking_rows)))
        };
        let predictions = self.fold_set.folds.par_iter().map(predict_fold).collect::<Result<Vec<_>>>()?;
        let concatenate_folds = |degree_index: usize, penalty_index: usize| {
            predictions.iter().flat_map(|fold| &fold[degree_index][penalty_index]).copied().collect()
        };
        Ok(std::array::from_fn(|degree_index| {
            let get_predictions = |penalty_index| concatenate_folds(degree_index, penalty_index);
            TuningResult::new(
                self.problem,
                &self.fold_set.checking_rows,
                RIDGE_PENALTIES.len(),
                0.0,
                get_predictions,
            )
        }))
    }

    /// Runs one forward selection on each fold, over the terms that `get_basis` returns for it.
    fn grow_paths(&self, get_basis: impl Fn(&Fold) -> TermBasis + Sync) -> Result<Vec<NetworkPath>> {
        let grow_path = |fold: &Fold| {
            let path = NetworkPath::grow(
                self.problem,
                fold,
                get_basis(fold),
                StoppingRule::EarlyStopping,
                self.observer,
            )?;
            let finished_count = self.finished_path_count.fetch_add(1, Ordering::Relaxed) + 1;
            self.observer.on_progress("networks", finished_count, 2 * FOLD_COUNT as u64);
            Ok(path)
        };
        self.fold_set.folds.par_iter().with_max_len(1).map(grow_path).collect()
    }

    /// Selects the number of terms from the held-out predictions of `paths`, with the relative `tolerance`.
    fn tune_size(&self, paths: &[NetworkPath], tolerance: f64) -> TuningResult {
        let size_count = 1 + paths.iter().map(NetworkPath::term_count).max().unwrap_or(0);
        let concatenate_folds =
            |size| paths.iter().flat_map(|path| path.get_checking_predictions(size)).copied().collect();
        TuningResult::new(
            self.problem,
            &self.fold_set.checking_rows,
            size_count,
            tolerance,
            concatenate_folds,
        )
    }

    /// The mean over rows of the variance among the predictions of `hinged_paths` at `size` terms. By the
    /// ambiguity decomposition, this is the error that averaging the networks removes.
    fn compute_between_fold_variance(&self, hinged_paths: &[NetworkPath], size: usize) -> f64 {
        let (problem, rows) = (self.problem, &self.fold_set.checking_rows);
        let predictions: Vec<Vec<f64>> = hinged_paths
            .par_iter()
            .map(|path| problem.predict_standardised(&path.build_fold_network(problem, size), rows))
            .collect();
        let weights = problem.gather_weights(rows);
        let mut weighted_sum = 0.0;
        for (index, weight) in weights.iter().enumerate() {
            let mean = predictions.iter().map(|fold| fold[index]).sum::<f64>() / FOLD_COUNT as f64;
            let sum_of_squares = predictions.iter().map(|fold| (fold[index] - mean).powi(2)).sum::<f64>();
            weighted_sum += weight * sum_of_squares / FOLD_COUNT as f64;
        }
        weighted_sum / weights.iter().sum::<f64>()
    }

    /// The network of `blend`, with each component refitted at its selected setting.
    fn refit_blend(&self, blend: &Blend, hinged_paths: &[NetworkPath]) -> Result<Network> {
        let mut parts = Vec::new();
        for ((kind, component), weight) in
            COMPONENT_KINDS.into_iter().zip(&blend.components).zip(blend.weights)
        {
            if weight > 0.0 {
                let networks = self.refit_component(kind, component.selected_index, hinged_paths)?;
                parts.extend(distribute_weight(weight, networks));
            }
        }
        Ok(average_networks(self.problem, parts))
    }

    /// The networks of the component `kind` at `setting` (a size or a penalty index), fitted to the refit rows.
    fn refit_component(
        &self,
        kind: ComponentKind,
        setting: usize,
        hinged_paths: &[NetworkPath],
    ) -> Result<Vec<Network>> {
        self.observer.check_cancelled()?;
        let FoldSet { final_fold, refit_rows, .. } = &self.fold_set;
        let refit_ridge = |degree| {
            RidgeDesign::new(self.problem, final_fold, refit_rows)
                .fit_network(degree, RIDGE_PENALTIES[setting])
        };
        Ok(match kind {
            ComponentKind::Polynomial => vec![self.refit_polynomial(setting, usize::MAX)?],
            ComponentKind::LinearRidge => vec![refit_ridge(LINEAR_DEGREE)],
            ComponentKind::QuadraticRidge => vec![refit_ridge(QUADRATIC_DEGREE)],
            ComponentKind::Hinged => {
                self.refit_hinged(hinged_paths, (setting as f64 * AVERAGED_SIZE_RATIO) as usize)
            }
        })
    }

    /// The network of the component `primary_kind` alone, with at most `size` terms.
    fn refit_at_size(
        &self,
        primary_kind: ComponentKind,
        size: usize,
        hinged_paths: &[NetworkPath],
    ) -> Result<Network> {
        if primary_kind == ComponentKind::Polynomial {
            return self.refit_polynomial(size, size);
        }
        Ok(average_networks(
            self.problem,
            distribute_weight(1.0, self.refit_hinged(hinged_paths, size)).collect(),
        ))
    }

    /// Repeats the forward selection of the plain polynomial on the final fold for at least `min_size` steps,
    /// and refits its first `max_size` terms.
    fn refit_polynomial(&self, min_size: usize, max_size: usize) -> Result<Network> {
        let FoldSet { final_fold, refit_rows, .. } = &self.fold_set;
        let stopping_rule = StoppingRule::Significance { min_size };
        let path =
            NetworkPath::grow(self.problem, final_fold, TermBasis::Polynomial, stopping_rule, self.observer)?;
        Ok(path.refit_polynomial(self.problem, max_size, refit_rows))
    }

    /// Each fold's hinged network of `size` terms, with its output refitted to the refit rows.
    fn refit_hinged(&self, hinged_paths: &[NetworkPath], size: usize) -> Vec<Network> {
        hinged_paths
            .par_iter()
            .map(|path| path.refit_hinged(self.problem, size, &self.fold_set.refit_rows))
            .collect()
    }

    /// The record of the search, with the error curve of the primary component of `blend`.
    fn create_history(&self, blend: &Blend) -> TrainingHistory {
        let FoldSet { checking_rows, refit_rows, .. } = &self.fold_set;
        let null_predictions = vec![0.0; checking_rows.len()];
        let variance =
            self.problem.compute_mean_squared_error(checking_rows, &null_predictions).max(MIN_RELATIVE_ERROR);
        let primary = &blend.components[blend.get_primary_kind() as usize];
        let curve = (primary.errors.iter().enumerate()).map(|(size, error)| CurvePoint {
            size,
            error: (error / variance).sqrt(),
            candidate_count: 0,
        });
        let components =
            COMPONENT_KINDS.into_iter().zip(blend.weights).map(|(kind, weight)| EnsembleComponent {
                kind,
                r_squared: 1.0 - blend.estimate_component_error(kind) / variance,
                weight,
            });
        TrainingHistory {
            method: PolyMethod::Grow,
            training_row_count: refit_rows.len(),
            checking_row_count: checking_rows.len(),
            curve: curve.collect(),
            selected_index: primary.selected_index,
            components: components.collect(),
            ..TrainingHistory::default()
        }
    }
}

/// Divides `total_weight` equally among `networks`.
fn distribute_weight(total_weight: f64, networks: Vec<Network>) -> impl Iterator<Item = WeightedNetwork> {
    let weight = total_weight / networks.len() as f64;
    networks.into_iter().map(move |network| WeightedNetwork { weight, network })
}

/// One network whose output is the weighted mean of the outputs of `parts`.
fn average_networks(problem: &RegressionProblem, mut parts: Vec<WeightedNetwork>) -> Network {
    if parts.len() == 1 {
        return parts.swap_remove(0).network;
    }
    let (mut average, mut coefficients, mut monomials) = (Network::default(), vec![0.0], Vec::new());
    for WeightedNetwork { weight, network } in parts {
        coefficients.push(weight);
        monomials.push(vec![average.merge_network(network)]);
    }
    average.push_node(problem.create_regression_node(&coefficients, monomials));
    average
}
