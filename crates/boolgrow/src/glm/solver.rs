//! The choice of how to fit indicator columns together with fixed covariates.
//!
//! In order of preference, a model is fitted to its covariate patterns, to blocks of rows, or to all rows.

use std::sync::OnceLock;

use super::blockwise::fit_blockwise;
use super::covariate_patterns::CovariatePatterns;
use super::dense::newton;
use super::design::Design;
use super::family::{Family, has_intercept};
use super::newton::NewtonSettings;
use super::row_blocks::{RowBlock, split_into_blocks};
use crate::Bits;

/// A blockwise fit subtracts the predicted reduction of its next step, which makes its deviance far more
/// accurate than its tolerance. A tolerance below this would only add passes over the rows.
const MIN_BLOCKWISE_TOLERANCE: f64 = 1e-3;

/// The likelihood and the covariates that all models of one [`Solver`] have in common.
#[derive(Clone, Copy)]
pub(crate) struct BaseModel<'a> {
    pub family: &'a dyn Family,
    /// The covariates, without an intercept.
    pub covariates: &'a Design,
}

/// The fit of one model.
#[derive(Clone, Debug)]
pub(crate) struct Solution {
    /// For each linear predictor: any intercept, the covariates, and then the indicators.
    pub coefficients: Vec<f64>,
    /// The deviance, without the ridge penalty.
    pub deviance: f64,
    /// [`Family::compute_loss`] of the deviance.
    pub loss: f64,
}

/// The family and the design matrix of one model, with one row for each row or covariate pattern.
pub(crate) struct DenseProblem<'a> {
    original_family: &'a dyn Family,
    aggregation: Option<(Box<dyn Family>, CovariatePatterns)>,
    /// Any intercept, the covariates, and then the indicators.
    pub design: Design,
}

impl DenseProblem<'_> {
    /// The likelihood of the rows of the design.
    pub fn family(&self) -> &dyn Family {
        self.aggregation.as_ref().map_or(self.original_family, |(family, _)| &**family)
    }

    /// For each original row, its row of the design. `None` if the rows are not aggregated.
    pub fn pattern_indices(&self) -> Option<&[u32]> {
        self.aggregation.as_ref().map(|(_, patterns)| &patterns.pattern_indices[..])
    }

    fn solve(&self, start: &[f64], settings: NewtonSettings) -> Solution {
        let fit = newton(self.family(), &self.design, start, settings.ridge, settings.tolerance);
        let loss = self.original_family.compute_loss(fit.deviance);
        Solution { coefficients: fit.coefficients, deviance: fit.deviance, loss }
    }
}

/// The representation of the rows on which a model is fitted.
enum RowLayout<'a> {
    Dense(DenseProblem<'a>),
    Blocks(&'a [RowBlock]),
}

/// Fits models that add indicator columns to one [`BaseModel`], and caches what the fits have in common.
///
/// It does not borrow the base model, so that it can be stored beside it. Every method must be given the
/// base model with which the solver was created.
pub(crate) struct Solver {
    has_intercept: bool,
    /// The rows to fit, unless those are all rows.
    row_mask: Option<Bits>,
    /// The patterns of the covariates alone, if aggregation is worthwhile.
    patterns: Option<CovariatePatterns>,
    blocks: OnceLock<Option<Vec<RowBlock>>>,
    /// The family and the covariates of the rows in `row_mask`.
    masked_base: OnceLock<(Box<dyn Family>, Design)>,
}

impl Solver {
    /// A solver for all rows of `family` and `covariates`.
    pub fn new(family: &dyn Family, covariates: &Design) -> Self {
        Self::from_parts(family, None, CovariatePatterns::new(family, covariates))
    }

    /// A solver for the rows of `family` that are set in `row_mask`. It does not aggregate rows.
    pub fn for_rows(family: &dyn Family, row_mask: Bits) -> Self {
        Self::from_parts(family, Some(row_mask), None)
    }

    fn from_parts(family: &dyn Family, row_mask: Option<Bits>, patterns: Option<CovariatePatterns>) -> Self {
        let (blocks, masked_base) = (OnceLock::new(), OnceLock::new());
        Self { has_intercept: has_intercept(family), row_mask, patterns, blocks, masked_base }
    }

    /// Fits `base` with the additional columns `indicators`, from `start` padded with zeros.
    pub fn fit_model(
        &self,
        base: BaseModel,
        indicators: &[&Bits],
        start: &[f64],
        settings: NewtonSettings,
    ) -> Solution {
        match self.select_layout(base, indicators) {
            RowLayout::Dense(problem) => problem.solve(start, settings),
            RowLayout::Blocks(blocks) => {
                solve_blockwise(base, blocks, &[indicators], start, settings).remove(0)
            }
        }
    }

    /// [`fit_model`](Self::fit_model) for each list of indicators in `models`. The models that are fitted
    /// blockwise make their passes over the rows together.
    pub fn fit_models(
        &self,
        base: BaseModel,
        models: &[Vec<Bits>],
        start: &[f64],
        settings: NewtonSettings,
    ) -> Vec<Solution> {
        let models = Vec::from_iter(models.iter().map(Vec::from_iter));
        let mut solutions = vec![None; models.len()];
        let (mut shared_blocks, mut blockwise_models) = (None, Vec::new());
        for (solution, indicators) in solutions.iter_mut().zip(&models) {
            match self.select_layout(base, indicators) {
                RowLayout::Dense(problem) => *solution = Some(problem.solve(start, settings)),
                RowLayout::Blocks(blocks) => {
                    shared_blocks = Some(blocks);
                    blockwise_models.push(&indicators[..]);
                }
            }
        }
        let mut blockwise_solutions = shared_blocks
            .into_iter()
            .flat_map(|blocks| solve_blockwise(base, blocks, &blockwise_models, start, settings));
        solutions.into_iter().filter_map(|solution| solution.or_else(|| blockwise_solutions.next())).collect()
    }

    /// The smallest dense problem for `base` and `indicators`: aggregated if possible, and otherwise by row.
    pub fn build_problem<'a>(&'a self, base: BaseModel<'a>, indicators: &[&Bits]) -> DenseProblem<'a> {
        self.aggregate_rows(base, indicators).unwrap_or_else(|| self.build_row_problem(base, indicators))
    }

    /// The problem for `base` and `indicators` without aggregation, which the sandwich estimator requires.
    pub fn build_row_problem<'a>(&'a self, base: BaseModel<'a>, indicators: &[&Bits]) -> DenseProblem<'a> {
        let BaseModel { family, covariates } = self.apply_row_mask(base);
        let mut design = self.create_design(family.rows(), covariates.column_count() + indicators.len());
        covariates.columns().for_each(|column| design.push(column.iter().copied()));
        for indicator in indicators {
            match &self.row_mask {
                Some(row_mask) => design.push_indicator(&indicator.compress(row_mask)),
                None => design.push_indicator(indicator),
            }
        }
        DenseProblem { original_family: family, aggregation: None, design }
    }

    fn select_layout<'a>(&'a self, base: BaseModel<'a>, indicators: &[&Bits]) -> RowLayout<'a> {
        if let Some(problem) = self.aggregate_rows(base, indicators) {
            return RowLayout::Dense(problem);
        }
        let create_blocks = || split_into_blocks(base.family, base.covariates, self.row_mask.as_ref());
        match get_or_race_init(&self.blocks, create_blocks) {
            Some(blocks) => RowLayout::Blocks(blocks),
            None => RowLayout::Dense(self.build_row_problem(base, indicators)),
        }
    }

    /// The problem with one row for each pattern of the covariates and `indicators`, if that is worthwhile.
    fn aggregate_rows<'a>(&self, base: BaseModel<'a>, indicators: &[&Bits]) -> Option<DenseProblem<'a>> {
        let patterns = self.patterns.clone()?.refine(indicators)?;
        let rows = &patterns.first_rows;
        let family = base.family.aggregate_rows(&patterns.pattern_indices, rows.len())?;
        let mut design = self.create_design(rows.len(), base.covariates.column_count() + indicators.len());
        base.covariates
            .columns()
            .for_each(|column| design.push(rows.iter().map(|&row| column[row as usize])));
        indicators.iter().for_each(|indicator| design.push_indicator(&indicator.select(rows)));
        Some(DenseProblem { original_family: base.family, aggregation: Some((family, patterns)), design })
    }

    fn apply_row_mask<'a>(&'a self, base: BaseModel<'a>) -> BaseModel<'a> {
        let Some(row_mask) = &self.row_mask else { return base };
        let (family, covariates) = get_or_race_init(&self.masked_base, || {
            let rows = Vec::from_iter(row_mask.ones().map(|row| row as u32));
            (base.family.select(&rows), base.covariates.select_rows(&rows))
        });
        BaseModel { family: &**family, covariates }
    }

    /// A design that holds any intercept, with capacity for `regressor_count` more columns.
    fn create_design(&self, row_count: usize, regressor_count: usize) -> Design {
        let mut design = Design::with_capacity(row_count, usize::from(self.has_intercept) + regressor_count);
        if self.has_intercept {
            design.push(std::iter::repeat_n(1.0, row_count));
        }
        design
    }
}

fn solve_blockwise(
    base: BaseModel,
    blocks: &[RowBlock],
    models: &[&[&Bits]],
    start: &[f64],
    settings: NewtonSettings,
) -> Vec<Solution> {
    let settings = NewtonSettings { tolerance: settings.tolerance.max(MIN_BLOCKWISE_TOLERANCE), ..settings };
    let iterations = fit_blockwise(blocks, models, start, settings).into_iter();
    iterations
        .map(|iteration| {
            let deviance = iteration.extrapolate_deviance();
            let loss = base.family.compute_loss(deviance);
            Solution { coefficients: iteration.into_coefficients(), deviance, loss }
        })
        .collect()
}

/// [`OnceLock::get_or_init`], but `create` runs outside the lock, possibly on several threads. While it waits
/// for a parallel loop, its thread may steal another fit that needs `cell`, which would deadlock.
fn get_or_race_init<T>(cell: &OnceLock<T>, create: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = create();
        cell.get_or_init(|| value)
    })
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::glm::row_blocks::MIN_BLOCKED_ROW_COUNT;
    use crate::glm::{Binary, build_design};
    use crate::numeric::random::create_rng;

    fn get_layout_name(layout: RowLayout) -> &'static str {
        match layout {
            RowLayout::Dense(problem) if problem.pattern_indices().is_some() => "patterns",
            RowLayout::Dense(_) => "rows",
            RowLayout::Blocks(_) => "blocks",
        }
    }

    #[test]
    fn every_layout_gives_the_dense_fit() {
        const SETTINGS: NewtonSettings = NewtonSettings { ridge: 0.0, tolerance: 1e-10 };
        let rng = &mut create_rng(0, "test", 0);
        for (row_count, covariate_level_count, is_masked, expected_layout) in [
            (500, 3, false, "patterns"),
            (500, 1_000_000, false, "rows"),
            (500, 3, true, "rows"),
            (MIN_BLOCKED_ROW_COUNT, 1_000_000, false, "blocks"),
            (MIN_BLOCKED_ROW_COUNT, 3, true, "blocks"),
        ] {
            let mut covariates = Design::new(row_count);
            let scale = f64::from(covariate_level_count);
            covariates.push((0..row_count).map(|_| (scale * rng.random::<f64>()).floor() / scale));
            let [a, b] =
                [0.3, 0.6].map(|probability| Bits::from_fn(row_count, |_| rng.random_bool(probability)));
            let cases = Bits::from_fn(row_count, |row| rng.random_bool(if a.get(row) { 0.7 } else { 0.4 }));
            let row_mask = Bits::from_fn(row_count, |row| !is_masked || row % 7 != 0);
            let rows = Vec::from_iter(row_mask.ones().map(|row| row as u32));
            let family = Binary::new(&cases, None);
            let base = BaseModel { family: &family, covariates: &covariates };
            let solver = if is_masked {
                Solver::for_rows(&family, row_mask)
            } else {
                Solver::new(&family, &covariates)
            };
            assert_eq!(get_layout_name(solver.select_layout(base, &[&a, &b])), expected_layout);

            let models = [vec![a.clone(), b], vec![a]];
            let solutions = solver.fit_models(base, &models, &[], SETTINGS);
            assert_eq!(solutions.len(), models.len());
            for (indicators, solution) in models.iter().zip(solutions) {
                let design =
                    build_design(&family, &covariates).with_indicators(indicators).select_rows(&rows);
                let expected = newton(&*family.select(&rows), &design, &[], 0.0, 1e-10).deviance;
                assert!((solution.deviance - expected).abs() < 1e-4, "{} and {expected}", solution.deviance);
                let single_solution = solver.fit_model(base, &Vec::from_iter(indicators), &[], SETTINGS);
                assert_eq!(single_solution.coefficients, solution.coefficients);
            }
        }
    }
}
