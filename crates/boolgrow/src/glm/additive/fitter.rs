//! The fit of an additive part together with covariates and rule indicators, by damped Newton steps.

use nalgebra::DMatrix;
use rayon::prelude::*;

use super::basis::{ColumnBasis, ComponentKind, combine_functions};
use super::mixture::MixturePrior;
use super::quadratic::{AdditiveEstimate, CoefficientLayout, ComponentBlock, QuadraticModel};
use super::row_nodes::RowNodes;
use super::screening::{AdditiveColumn, Screening, square_residuals};
use crate::Bits;
use crate::glm::design::Design;
use crate::glm::estimate::get_null_coefficients;
use crate::glm::family::{Family, GlmFit, build_design};
use crate::glm::newton::NewtonSettings;
use crate::glm::offset::gather_predictor_rows;
use crate::glm::solver::{BaseModel, Solver};
use crate::glm::subsample::{SUBSAMPLING_INTERVAL, draw_subsample};
use crate::numeric::dot;

/// The prior precision of an unpenalised coefficient in a family that can separate.
const SEPARATION_RIDGE: f64 = 1e-3;

/// The fit has converged when a step's quadratic form in the information is below this.
const STEP_TOLERANCE: f64 = 0.5;

const MAX_STEP_COUNT: usize = 25;
const MAX_HALVING_COUNT: usize = 10;

/// The information is computed on a subsample if the rows times the squared coefficients exceed this.
const MAX_INFORMATION_COST: f64 = 1e9;

/// A subsample keeps at least this many rows for each coefficient.
const MIN_ROWS_PER_COEFFICIENT: usize = 25;

/// A model of the base design, some indicators and an additive part.
#[derive(Clone)]
pub(crate) struct AdditiveFit {
    /// The estimate, whose `objective` holds the exact loss.
    pub estimate: AdditiveEstimate,
    /// The likelihood at the estimate.
    glm_fit: GlmFit,
}

/// Fits additive models of a fixed selection of columns.
pub(crate) struct AdditiveFitter<'a> {
    base_model: BaseModel<'a>,
    /// Any intercept, and the covariates.
    base_design: Design,
    /// The selected columns, each with its index.
    pub(super) bases: Vec<(usize, ColumnBasis<'a>)>,
    null_counts: [usize; ComponentKind::COUNT],
}

impl<'a> AdditiveFitter<'a> {
    /// A fitter with no selected columns.
    pub fn new(base_model: BaseModel<'a>) -> Self {
        let base_design = build_design(base_model.family, base_model.covariates);
        Self { base_model, base_design, bases: Vec::new(), null_counts: [0; ComponentKind::COUNT] }
    }

    pub(super) fn family(&self) -> &'a dyn Family {
        self.base_model.family
    }

    fn get_ridge(&self) -> f64 {
        if self.family().is_quadratic() { 0.0 } else { SEPARATION_RIDGE }
    }

    /// The maximum likelihood fit of `indicators`, with an additive part of 0.
    pub fn fit_without_effects(&self, indicators: &[&Bits]) -> AdditiveFit {
        let family = self.family();
        let design = self.base_design.with_indicators(indicators.iter().copied());
        let settings = NewtonSettings { ridge: self.get_ridge(), tolerance: 0.01 * STEP_TOLERANCE };
        let start = get_null_coefficients(family, &design);
        let solution = Solver::new(family, self.base_model.covariates).fit_model(
            self.base_model,
            indicators,
            &start,
            settings,
        );
        let glm_fit = GlmFit::from_coefficients(family, &design, solution.coefficients.clone());
        let null_dispersion = match family.is_quadratic() {
            true => family.estimate_dispersion(GlmFit::from_coefficients(family, &design, start).deviance),
            false => 1.0,
        };
        let information = glm_fit.variance.iter().sum::<f64>() / family.estimate_dispersion(glm_fit.deviance);
        let estimate = AdditiveEstimate {
            coefficients: vec![0.0; self.count_functions() * family.predictor_count()],
            prior: MixturePrior::new(null_dispersion, information / family.predictor_count() as f64),
            complexity: 0.0,
            objective: family.compute_loss(glm_fit.deviance),
            fixed_coefficients: solution.coefficients,
        };
        AdditiveFit { estimate, glm_fit }
    }

    /// The score tests of `columns` on the residuals of `fit`.
    pub fn screen_columns(&self, columns: &[AdditiveColumn], fit: &AdditiveFit) -> Screening {
        let dispersion = self.family().estimate_dispersion(fit.glm_fit.deviance)
            * self.estimate_overdispersion(&fit.glm_fit);
        Screening::new(columns, self.family(), &fit.glm_fit, dispersion, &fit.estimate.prior)
    }

    /// Selects the `columns` at the sorted `indices`, and resets the additive part of `fit`, which must be 0.
    /// The prior allows for the other columns of `screening`, if that is given.
    pub fn select_columns(
        &mut self,
        columns: &[AdditiveColumn<'a>],
        indices: &[usize],
        screening: Option<&Screening>,
        fit: &mut AdditiveFit,
    ) {
        let family = self.family();
        self.bases = indices
            .par_iter()
            .filter_map(|&index| Some((index, columns[index].create_basis(family)?)))
            .collect();
        self.null_counts =
            screening.map(|screening| screening.count_other_components(indices)).unwrap_or_default();
        fit.estimate.coefficients = vec![0.0; self.count_functions() * family.predictor_count()];
    }

    fn count_functions(&self) -> usize {
        self.bases.iter().map(|(_, basis)| basis.function_count()).sum()
    }

    /// The ratio of the squared residuals of `fit` to their variance under the likelihood, if it may exceed 1.
    fn estimate_overdispersion(&self, fit: &GlmFit) -> f64 {
        let family = self.family();
        if !family.may_have_heavy_tails() {
            return 1.0;
        }
        let expected = family.estimate_dispersion(fit.deviance) * fit.variance.iter().sum::<f64>();
        (square_residuals(family, &fit.residual).iter().sum::<f64>() / expected).max(1.0)
    }

    /// The model of `indicators`, from `start`, which is an estimate for the same indicators.
    pub fn fit(&self, indicators: &[&Bits], start: AdditiveEstimate) -> AdditiveFit {
        let family = self.family();
        let indicator_indices = Vec::from_iter(0..indicators.len());
        let mut fit = self.evaluate(indicators, start);
        for _ in 0..MAX_STEP_COUNT {
            let model = self.approximate_loss(indicators, &[], &fit);
            let target = model.estimate(&indicator_indices, &fit.estimate);
            let [from, to] = [&fit.estimate, &target]
                .map(|estimate| join_coefficients(model.layout, &indicator_indices, estimate));
            let step_size =
                model.compute_step_size(&Vec::from_iter(to.iter().zip(&from).map(|(to, from)| to - from)));
            let loss = family.compute_loss(fit.glm_fit.deviance);
            // The loss along the step is predicted as `loss + slope · length + step_size · length²`.
            let slope = target.objective - target.complexity - loss - step_size;
            let mut length = 1.0;
            let mut trial = self.evaluate(indicators, target.clone());
            for _ in 0..MAX_HALVING_COUNT {
                let max_loss = loss + length * (slope + 1.5 * length * step_size) + STEP_TOLERANCE;
                if family.is_quadratic() || family.compute_loss(trial.glm_fit.deviance) <= max_loss {
                    break;
                }
                length /= 2.0;
                trial = self.evaluate(indicators, interpolate_estimates(&fit.estimate, &target, length));
            }
            fit = trial;
            if step_size < STEP_TOLERANCE {
                break;
            }
        }
        fit
    }

    /// The likelihood of `estimate`, which is for `indicators`.
    fn evaluate(&self, indicators: &[&Bits], mut estimate: AdditiveEstimate) -> AdditiveFit {
        let family = self.family();
        let (row_count, base_count) = (family.rows(), self.base_design.column_count());
        let mut eta = vec![0.0; row_count * family.predictor_count()];
        for (predictor, eta) in eta.chunks_mut(row_count).enumerate() {
            let fixed_count = base_count + indicators.len();
            let coefficients = &estimate.fixed_coefficients[predictor * fixed_count..][..fixed_count];
            self.base_design.predict(&coefficients[..base_count], eta);
            indicators
                .iter()
                .zip(&coefficients[base_count..])
                .for_each(|(indicator, &value)| indicator.add_to(eta, value));
            for ((_, basis), node_values) in
                self.bases.iter().zip(self.compute_node_values(&estimate.coefficients, predictor))
            {
                basis.row_nodes.add_function(&node_values, eta);
            }
        }
        let (mut residual, mut variance) = (vec![0.0; eta.len()], vec![0.0; eta.len()]);
        let deviance = family.evaluate(&eta, &mut residual, &mut variance);
        estimate.objective = family.compute_loss(deviance) + estimate.complexity;
        let glm_fit =
            GlmFit { coefficients: Vec::new(), deviance, eta, residual, variance, converged: false };
        AdditiveFit { estimate, glm_fit }
    }

    /// For each selected column, its effect on `predictor` at each node, given all additive `coefficients`.
    pub(super) fn compute_node_values(&self, coefficients: &[f64], predictor: usize) -> Vec<Vec<f64>> {
        let mut remaining = &coefficients[predictor * self.count_functions()..];
        let combine_components = |(_, basis): &(usize, ColumnBasis)| {
            let mut parts = Vec::new();
            for component in &basis.components {
                let own_coefficients = remaining.split_off(..component.functions.len()).unwrap_or_default();
                parts.push(combine_functions(&component.functions, own_coefficients));
            }
            combine_functions(&parts, &[1.0; ComponentKind::COUNT])
        };
        self.bases.iter().map(combine_components).collect()
    }

    /// The components of all predictors, in the order of their coefficients.
    fn list_blocks(&self) -> Vec<ComponentBlock> {
        let components = self.bases.iter().flat_map(|(_, basis)| &basis.components);
        let mut end = 0;
        (std::iter::repeat_n(components, self.family().predictor_count()).flatten())
            .map(|component| {
                let start = end;
                end += component.functions.len();
                ComponentBlock { kind: component.kind, range: start..end }
            })
            .collect()
    }

    /// The quadratic approximation at `fit`, which is a model of `indicators`. Its indicators are those,
    /// followed by `candidates`.
    pub fn approximate_loss(
        &self,
        indicators: &[&Bits],
        candidates: &[&Bits],
        fit: &AdditiveFit,
    ) -> QuadraticModel {
        let (family, glm_fit) = (self.family(), &fit.glm_fit);
        let all_indicators = [indicators, candidates].concat();
        let layout = CoefficientLayout {
            base_count: self.base_design.column_count(),
            indicator_count: all_indicators.len(),
            function_count: self.count_functions(),
            predictor_count: family.predictor_count(),
        };
        let dispersion = family.estimate_dispersion(glm_fit.deviance);
        let information = self.compute_information(&all_indicators, layout, glm_fit) / dispersion;
        let gradient = self.sum_columns(&all_indicators, &glm_fit.residual, |value| value);
        let coefficients = join_coefficients(layout, &Vec::from_iter(0..indicators.len()), &fit.estimate);
        let mut constant = family.compute_loss(glm_fit.deviance);
        let mut linear = Vec::with_capacity(gradient.len());
        for ((column, gradient), coefficient) in information.column_iter().zip(gradient).zip(&coefficients) {
            let product = dot(column.as_slice(), &coefficients);
            constant += coefficient * (2.0 * gradient / dispersion + product);
            linear.push(gradient / dispersion + product);
        }
        QuadraticModel {
            constant,
            linear,
            information,
            layout,
            blocks: self.list_blocks(),
            null_counts: self.null_counts,
            overdispersion: self.estimate_overdispersion(glm_fit),
            ridge: self.get_ridge(),
        }
    }

    /// For each predictor and column of the design, the sum over the rows of `values` times `transform` of
    /// the column. `transform` must map 0 and 1 to themselves, and is applied to functions at their nodes.
    fn sum_columns(&self, indicators: &[&Bits], values: &[f64], transform: fn(f64) -> f64) -> Vec<f64> {
        let sum_products = |column: &[f64], values: &[f64]| {
            column.iter().zip(values).map(|(&x, value)| transform(x) * value).sum::<f64>()
        };
        let mut sums = Vec::new();
        for values in values.chunks(self.family().rows()) {
            sums.extend(self.base_design.columns().map(|column| sum_products(column, values)));
            sums.extend(Bits::sum_masked_batch(indicators, values));
            let total = values.iter().sum();
            for (_, basis) in &self.bases {
                let node_sums = basis.row_nodes.sum_by_node(values, total, basis.node_count());
                let functions = basis.components.iter().flat_map(|component| &component.functions);
                sums.extend(functions.map(|function| sum_products(function, &node_sums)));
            }
        }
        sums
    }

    /// The information of all coefficients at `fit`.
    ///
    /// On a tall table it comes from a subsample, with each column rescaled to its weighted sum of squares in
    /// all rows. The gradient always comes from all rows, so that only the speed of convergence changes.
    fn compute_information(
        &self,
        indicators: &[&Bits],
        layout: CoefficientLayout,
        fit: &GlmFit,
    ) -> DMatrix<f64> {
        let family = self.family();
        let Some(rows) = draw_information_rows(family, layout.column_count() * layout.predictor_count) else {
            let mut design = self.base_design.with_indicators(indicators.iter().copied());
            self.bases.iter().for_each(|(_, basis)| push_functions(&mut design, basis, &basis.row_nodes));
            return family.compute_information(&design, &fit.eta, &fit.variance);
        };
        let mut design = self.base_design.select_rows(&rows);
        indicators.iter().for_each(|indicator| design.push_indicator(&indicator.select(&rows)));
        self.bases
            .iter()
            .for_each(|(_, basis)| push_functions(&mut design, basis, &basis.row_nodes.select_rows(&rows)));
        let (subfamily, eta) = (family.select(&rows), gather_predictor_rows(&fit.eta, family.rows(), &rows));
        let (mut residual, mut variance) = (vec![0.0; eta.len()], vec![0.0; eta.len()]);
        subfamily.evaluate(&eta, &mut residual, &mut variance);
        let mut information = subfamily.compute_information(&design, &eta, &variance);

        let mut sampled_variance = vec![0.0; fit.variance.len()];
        for (sampled, variance) in sampled_variance.chunks_mut(family.rows()).zip(variance.chunks(rows.len()))
        {
            rows.iter().zip(variance).for_each(|(&row, &variance)| sampled[row as usize] = variance);
        }
        let [all_squares, sampled_squares] = [&fit.variance, &sampled_variance]
            .map(|weights| self.sum_columns(indicators, weights, |x| x * x));
        for (index, (&all, &sampled)) in all_squares.iter().zip(&sampled_squares).enumerate() {
            let scale = if sampled > 0.0 { (all / sampled).sqrt() } else { 0.0 };
            information.column_mut(index).scale_mut(scale);
            information.row_mut(index).scale_mut(scale);
            if sampled <= 0.0 {
                information[(index, index)] = all;
            }
        }
        information
    }

    /// The additive part of `fit` in each row, for each predictor.
    pub fn compute_offset(&self, fit: &AdditiveFit) -> Vec<f64> {
        let mut offset = vec![0.0; fit.glm_fit.eta.len()];
        for (predictor, offset) in offset.chunks_mut(self.family().rows()).enumerate() {
            for ((_, basis), node_values) in
                self.bases.iter().zip(self.compute_node_values(&fit.estimate.coefficients, predictor))
            {
                basis.row_nodes.add_function(&node_values, offset);
            }
        }
        offset
    }
}

/// Appends to `design` the functions of `basis`, evaluated at `row_nodes`.
fn push_functions(design: &mut Design, basis: &ColumnBasis, row_nodes: &RowNodes) {
    let mut column = vec![0.0; design.row_count()];
    for function in basis.components.iter().flat_map(|component| &component.functions) {
        column.fill(0.0);
        row_nodes.add_function(function, &mut column);
        design.push(column.iter().copied());
    }
}

/// The subsample on which to compute the information of `coefficient_count` coefficients, or `None` for all rows.
fn draw_information_rows(family: &dyn Family, coefficient_count: usize) -> Option<Vec<u32>> {
    let cost = family.rows() as f64 * (coefficient_count * coefficient_count) as f64;
    if cost <= MAX_INFORMATION_COST
        || family.rows() / SUBSAMPLING_INTERVAL < MIN_ROWS_PER_COEFFICIENT * coefficient_count
    {
        return None;
    }
    let rows = draw_subsample(family);
    let nested_rows = draw_information_rows(&*family.select(&rows), coefficient_count);
    Some(nested_rows.map_or_else(|| rows.clone(), |nested| crate::numeric::gather_rows(&rows, &nested)))
}

/// All coefficients of `layout` for `estimate`, whose indicators are those at `indicator_indices`.
fn join_coefficients(
    layout: CoefficientLayout,
    indicator_indices: &[usize],
    estimate: &AdditiveEstimate,
) -> Vec<f64> {
    let mut coefficients = vec![0.0; layout.column_count() * layout.predictor_count];
    let indices =
        layout.get_fixed_indices(indicator_indices).into_iter().chain(layout.get_additive_indices());
    let values = estimate.fixed_coefficients.iter().chain(&estimate.coefficients);
    indices.zip(values).for_each(|(index, &value)| coefficients[index] = value);
    coefficients
}

/// `to`, with its coefficients at the fraction `length` of the way from those of `from`.
fn interpolate_estimates(from: &AdditiveEstimate, to: &AdditiveEstimate, length: f64) -> AdditiveEstimate {
    let interpolate = |from: &[f64], to: &[f64]| {
        from.iter().zip(to).map(|(from, to)| from + length * (to - from)).collect()
    };
    AdditiveEstimate {
        coefficients: interpolate(&from.coefficients, &to.coefficients),
        fixed_coefficients: interpolate(&from.fixed_coefficients, &to.fixed_coefficients),
        ..to.clone()
    }
}
