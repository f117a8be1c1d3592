//! Maximum likelihood for a batch of models on many rows, one block of rows at a time.
//!
//! A dense fit makes about a dozen passes over its rows in each step, which dominate its time once the
//! rows exceed the cache. Here each step reads each block once for all models, and blocks run in parallel.
//! A large Cox stratum is sliced by time, and a preliminary pass summarises the rows that each slice
//! leaves at risk for the later slices.

use nalgebra::DMatrix;
use rayon::prelude::*;

use super::design::Design;
use super::newton::{Evaluation, MAX_PREDICTOR_CHANGE, NewtonIteration, NewtonSettings};
use super::risk_set::RiskSetSummary;
use super::row_blocks::RowBlock;
use super::subsample::{SUBSAMPLING_INTERVAL, WARM_START_SETTINGS};
use crate::Bits;
use crate::numeric::compute_max_norm;

/// With at least this many blocks, new coefficients are first fitted to a subsample of the blocks.
const MIN_WARM_START_BLOCK_COUNT: usize = 48;

/// The maximum change of a coefficient in one step. It replaces the limit on the linear predictors, which
/// would need another pass over the rows.
const MAX_COEFFICIENT_CHANGE: f64 = MAX_PREDICTOR_CHANGE / 2.0;

/// The information is reused after a step that changes no coefficient by more than this.
const MAX_INFORMATION_REUSE_STEP: f64 = 0.05;

/// The number of blocks whose sums, which each include a matrix, are in memory at one time.
const BLOCKS_PER_BATCH: usize = 64;

/// Fits each of `models`, which are lists of indicator columns that follow the design of `blocks`.
///
/// `start` is padded with zeros. Returns the finished iteration of each model, which depends neither on
/// the other models nor on the number of threads.
pub(super) fn fit_blockwise(
    blocks: &[RowBlock],
    models: &[&[&Bits]],
    start: &[f64],
    settings: NewtonSettings,
) -> Vec<NewtonIteration> {
    let inputs: Vec<BlockInput> = blocks.par_iter().map(|block| BlockInput::new(block, models)).collect();
    let RowBlock { design, family, slice_index, .. } = &blocks[0];
    let mut starts = vec![start.to_vec(); models.len()];
    for (coefficients, indicators) in starts.iter_mut().zip(models) {
        coefficients.resize(family.predictor_count() * (design.column_count() + indicators.len()), 0.0);
    }
    // Slices are ordered by time, so a subset of them is not a random sample of the rows.
    if blocks.len() >= MIN_WARM_START_BLOCK_COUNT && slice_index.is_none() {
        let subsample = Vec::from_iter(inputs.iter().step_by(SUBSAMPLING_INTERVAL));
        let padded_starts =
            starts.iter().cloned().enumerate().filter(|(_, padded)| start.len() < padded.len());
        for model in run_iterations(&subsample, padded_starts, WARM_START_SETTINGS) {
            starts[model.index] = model.iteration.into_coefficients();
        }
    }
    let models = run_iterations(&Vec::from_iter(&inputs), starts.into_iter().enumerate(), settings);
    models.into_iter().map(|model| model.iteration).collect()
}

/// A block, with its rows of the indicator columns of each model.
struct BlockInput<'a> {
    block: &'a RowBlock,
    model_indicators: Vec<Vec<Bits>>,
}

/// The iteration of the model at `index`.
struct ModelState {
    index: usize,
    iteration: NewtonIteration,
}

/// A request to evaluate the model at `model_index`.
struct Request<'a> {
    model_index: usize,
    coefficients: &'a [f64],
    needs_information: bool,
}

impl ModelState {
    fn create_request(&self) -> Request<'_> {
        let needs_information =
            self.iteration.step().is_none_or(|step| compute_max_norm(step) > MAX_INFORMATION_REUSE_STEP);
        Request { model_index: self.index, coefficients: self.iteration.coefficients(), needs_information }
    }
}

/// Iterates from each of `starts`, a model's index and coefficients, until all models have finished.
fn run_iterations(
    inputs: &[&BlockInput],
    starts: impl Iterator<Item = (usize, Vec<f64>)>,
    settings: NewtonSettings,
) -> Vec<ModelState> {
    let mut models: Vec<ModelState> = starts
        .map(|(index, start)| ModelState { index, iteration: NewtonIteration::new(start, settings) })
        .collect();
    loop {
        let active = Vec::from_iter(models.iter_mut().filter(|model| !model.iteration.is_finished()));
        if active.is_empty() {
            return models;
        }
        let totals = sum_blocks(inputs, &Vec::from_iter(active.iter().map(|model| model.create_request())));
        for (model, mut total) in active.into_iter().zip(totals) {
            model.iteration.advance(&mut total);
        }
    }
}

/// The sums over `inputs` for each of `requests`, which are added in the order of the blocks.
fn sum_blocks(inputs: &[&BlockInput], requests: &[Request]) -> Vec<LikelihoodSums> {
    let mut totals = Vec::from_iter(requests.iter().map(LikelihoodSums::zeros));
    let mut running_risk_sets = Vec::new();
    for batch in inputs.chunks(BLOCKS_PER_BATCH) {
        let risk_sets = accumulate_risk_sets(batch, requests, &mut running_risk_sets);
        let block_sums: Vec<Vec<LikelihoodSums>> = batch
            .par_iter()
            .zip(risk_sets)
            .map(|(input, risk_sets)| input.evaluate_requests(requests, &risk_sets))
            .collect();
        for sums in block_sums {
            totals.iter_mut().zip(sums).for_each(|(total, sums)| total.add(sums));
        }
    }
    totals
}

/// For each slice in `batch`, the risk set of the earlier slices of its group under each of `requests`: an
/// exclusive prefix sum. `running` holds the risk sets before `batch`, and is advanced past it.
fn accumulate_risk_sets(
    batch: &[&BlockInput],
    requests: &[Request],
    running: &mut Vec<RiskSetSummary>,
) -> Vec<Vec<RiskSetSummary>> {
    if batch[0].block.slice_index.is_none() {
        return vec![Vec::new(); batch.len()];
    }
    let summaries: Vec<_> = batch.par_iter().map(|input| input.summarize_risk_sets(requests)).collect();
    let mut prefixes = Vec::with_capacity(batch.len());
    for (input, summaries) in batch.iter().zip(summaries) {
        if let Some(1..) = input.block.slice_index {
            let merged =
                running.iter().zip(&summaries).map(|(earlier, slice)| earlier.merge(slice)).collect();
            prefixes.push(std::mem::replace(running, merged));
        } else {
            prefixes.push(summaries.iter().map(RiskSetSummary::to_empty).collect());
            *running = summaries;
        }
    }
    prefixes
}

impl<'a> BlockInput<'a> {
    fn new(block: &'a RowBlock, models: &[&[&Bits]]) -> Self {
        let select_rows = |indicator: &&Bits| indicator.select(&block.rows);
        let model_indicators = models.iter().map(|model| model.iter().map(select_rows).collect()).collect();
        Self { block, model_indicators }
    }

    fn build_model_design(&self, request: &Request) -> Design {
        self.block.design.with_indicators(&self.model_indicators[request.model_index])
    }

    /// The risk set of this slice under each of `requests`. Empty if the block is not a slice.
    fn summarize_risk_sets(&self, requests: &[Request]) -> Vec<RiskSetSummary> {
        let summarize = |request: &Request| {
            let (family, design) = (&*self.block.family, self.build_model_design(request));
            RiskSetSummary::from_slice(family, &design, request.coefficients, request.needs_information)
        };
        requests.iter().filter(|_| self.block.slice_index.is_some()).map(summarize).collect()
    }

    /// The sums of this block for each of `requests`. `earlier_risk_sets` is empty unless it is a slice.
    fn evaluate_requests(
        &self,
        requests: &[Request],
        earlier_risk_sets: &[RiskSetSummary],
    ) -> Vec<LikelihoodSums> {
        let indexed = requests.iter().enumerate();
        indexed.map(|(index, request)| self.evaluate_request(request, earlier_risk_sets.get(index))).collect()
    }

    fn evaluate_request(
        &self,
        request: &Request,
        earlier_risk_set: Option<&RiskSetSummary>,
    ) -> LikelihoodSums {
        let (family, mut design) = (&self.block.family, self.build_model_design(request));
        let [mut eta, mut residual, mut variance] =
            std::array::from_fn(|_| vec![0.0; family.rows() * family.predictor_count()]);
        design.predict(request.coefficients, &mut eta);
        if let Some(risk_set) = earlier_risk_set {
            design.set_first_row(&risk_set.means);
            eta[0] = risk_set.log_total_risk;
        }
        let deviance = family.evaluate(&eta, &mut residual, &mut variance);
        let mut information =
            request.needs_information.then(|| family.compute_information(&design, &eta, &variance));
        // The placeholder row has the mean of the rows that it represents, but not their covariance.
        if let Some(information) = &mut information
            && let Some(covariance) = earlier_risk_set.and_then(|risk_set| risk_set.covariance.as_ref())
        {
            *information -= covariance * residual[0];
        }
        LikelihoodSums { deviance, gradient: design.multiply_transposed(&residual), information }
    }
}

/// The deviance, the gradient of the log-likelihood and, if requested, the information of some blocks.
struct LikelihoodSums {
    deviance: f64,
    gradient: Vec<f64>,
    information: Option<DMatrix<f64>>,
}

impl LikelihoodSums {
    fn zeros(request: &Request) -> Self {
        let size = request.coefficients.len();
        let information = request.needs_information.then(|| DMatrix::zeros(size, size));
        Self { deviance: 0.0, gradient: vec![0.0; size], information }
    }

    fn add(&mut self, other: Self) {
        self.deviance += other.deviance;
        self.gradient.iter_mut().zip(other.gradient).for_each(|(total, term)| *total += term);
        self.information.iter_mut().zip(other.information).for_each(|(total, term)| *total += term);
    }
}

impl Evaluation for LikelihoodSums {
    const HAS_LAZY_INFORMATION: bool = false;

    /// An undefined deviance counts as infinite, so that it compares as the worst.
    fn get_deviance(&self) -> f64 {
        if self.deviance.is_nan() { f64::INFINITY } else { self.deviance }
    }

    /// No block knows the dispersion of all rows, so the tolerance is in units of deviance.
    fn get_dispersion(&self) -> f64 {
        1.0
    }

    /// A quadratic family is never split into blocks.
    fn is_quadratic(&self) -> bool {
        false
    }

    fn take_gradient(&mut self) -> Vec<f64> {
        std::mem::take(&mut self.gradient)
    }

    fn take_information(&mut self) -> Option<DMatrix<f64>> {
        self.information.take()
    }

    fn prepare_step(&mut self, step: &[f64]) -> f64 {
        (MAX_COEFFICIENT_CHANGE / compute_max_norm(step)).min(1.0)
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::glm::FamilyKind::*;
    use crate::glm::row_blocks::{MIN_BLOCKED_ROW_COUNT, TARGET_BLOCK_LENGTH, split_into_blocks};
    use crate::glm::{GlmFit, Outcome, build_design, create_built_in_family, factor_information, newton};
    use crate::numeric::dot;
    use crate::numeric::random::create_rng;

    #[test]
    fn blockwise_fit_equals_dense_fit() {
        const ROW_COUNT: usize = MIN_BLOCKED_ROW_COUNT + 77;
        const SETTINGS: NewtonSettings = NewtonSettings { ridge: 0.0, tolerance: 1e-9 };
        let rng = &mut create_rng(0, "test", 0);
        let mut covariates = Design::new(ROW_COUNT);
        covariates.push((0..ROW_COUNT).map(|_| rng.random_range(-2.0..2.0)));
        let [rule, row_mask] =
            [0.3, 0.9].map(|probability| Bits::from_fn(ROW_COUNT, |_| rng.random_bool(probability)));
        let get_hazard = |row: usize| (0.5 * covariates.column(0)[row] + f64::from(rule.get(row))).exp();
        let event_times =
            Vec::from_iter((0..ROW_COUNT).map(|row| -rng.random::<f64>().ln() / get_hazard(row)));
        let matched_sets = Some(Vec::from_iter((0..ROW_COUNT as u32).map(|row| row % 9000)));
        let unstratified = [Binary, Multiclass, Poisson, Exponential, Cox].map(|family| (family, None));
        let stratified = [Binary, Cox].map(|family| (family, matched_sets.clone()));
        for (family, strata) in unstratified.into_iter().chain(stratified) {
            let has_third_value = matches!(family, Multiclass | Poisson);
            let get_response = |&time: &f64| f64::from(time < 1.0) + f64::from(has_third_value && time < 0.2);
            let family = create_built_in_family(&Outcome {
                family,
                values: event_times.iter().map(get_response).collect(),
                class_count: 2 + usize::from(has_third_value),
                times: Some(event_times.iter().map(|time| (50.0 * time.min(1.0)).ceil()).collect()),
                strata,
                weights: None,
            });
            let blocks = split_into_blocks(&*family, &covariates, Some(&row_mask)).unwrap();
            let models: [&[&Bits]; 2] = [&[], &[&rule]];
            let fits = fit_blockwise(&blocks, &models, &[], SETTINGS);
            let single_fit = fit_blockwise(&blocks, &models[1..], &[], SETTINGS).remove(0);
            assert_eq!(fits[1].coefficients(), single_fit.coefficients());
            assert_eq!(fits[1].extrapolate_deviance(), single_fit.extrapolate_deviance());

            let rows = Vec::from_iter(row_mask.ones().map(|row| row as u32));
            for (indicators, fit) in models.into_iter().zip(fits) {
                let design = build_design(&*family, &covariates).with_indicators(indicators.iter().copied());
                let expected = newton(&*family.select(&rows), &design.select_rows(&rows), &[], 0.0, 1e-9);
                let deviance = fit.extrapolate_deviance();
                assert!((deviance - expected.deviance).abs() < 1e-5, "{deviance} and {}", expected.deviance);
                assert!(
                    fit.coefficients().iter().zip(&expected.coefficients).all(|(a, b)| (a - b).abs() < 1e-4)
                );
            }
        }
    }

    #[test]
    fn slices_sum_to_dense_deviance_gradient_and_information() {
        let rng = &mut create_rng(0, "test", 1);
        // The row count, the distinct times per unit of time, the stratum count and the possible weights.
        let cases: [(usize, f64, u32, &[f64]); 4] = [
            (70 * TARGET_BLOCK_LENGTH, 1e9, 1, &[1.0]),
            (MIN_BLOCKED_ROW_COUNT, 3.0, 1, &[0.0, 1.0, 2.0]),
            (MIN_BLOCKED_ROW_COUNT, 200.0, 2, &[0.5, 2.0]),
            (MIN_BLOCKED_ROW_COUNT, 1e9, 50, &[1.0]),
        ];
        for (row_count, time_resolution, stratum_count, weights) in cases {
            // The first stratum has over half of the rows. The second covariate is constant in each stratum.
            let strata = Vec::from_iter((0..row_count as u32).map(|row| row % 2 * (row / 2 % stratum_count)));
            let mut covariates = Design::new(row_count);
            covariates.push((0..row_count).map(|_| rng.random_range(-2.0..2.0)));
            covariates.push(strata.iter().map(|&stratum| 0.3 + f64::from(stratum)));
            let [rule, events] =
                [0.3, 0.8].map(|probability| Bits::from_fn(row_count, |_| rng.random_bool(probability)));
            let draw_time = |x: &f64| (-time_resolution * rng.random::<f64>().ln() / x.exp()).ceil();
            let times = Vec::from_iter(covariates.column(0).iter().map(draw_time));
            let weights = Vec::from_iter((0..row_count).map(|_| weights[rng.random_range(0..weights.len())]));
            let family = crate::glm::Cox::new(&times, &events, Some(&strata), Some(&weights));

            let (design, start) = (covariates.with_indicators([&rule]), [0.7, 0.1, 0.4]);
            let dense_fit = GlmFit::from_coefficients(&family, &design, start.to_vec());
            let gradient = design.multiply_transposed(&dense_fit.residual);
            let mut step = gradient.clone();
            factor_information(&family, &design, &dense_fit).solve(&mut step);
            let expected = dot(&gradient, &step);

            // With an unbounded tolerance, the fit stays at `start` and subtracts the decrement of one step.
            let blocks = split_into_blocks(&family, &covariates, None).unwrap();
            assert!(blocks[1].slice_index.is_some());
            let settings = NewtonSettings { ridge: 0.0, tolerance: f64::MAX };
            let fits = fit_blockwise(&blocks, &[&[&rule]], &start, settings);
            let actual = dense_fit.deviance - fits[0].extrapolate_deviance();
            assert!(
                expected > 100.0 && (actual - expected).abs() < 1e-7 * expected,
                "{actual} and {expected}"
            );
        }
    }
}
