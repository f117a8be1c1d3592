//! The [`Family`] trait, which is a likelihood as a function of linear predictors, and its value [`GlmFit`].

use nalgebra::DMatrix;

use super::design::Design;

/// The step of the central differences in the default [`Family::compute_jeffreys_gradient`].
const FINITE_DIFFERENCE_STEP: f64 = 1e-4;

/// The lower bound on a class total or an event count in an initial intercept, which keeps it finite.
pub(super) const MIN_INTERCEPT_COUNT: f64 = 0.01;

/// A likelihood for a fixed set of rows, as a function of their linear predictors.
///
/// A family with several predictors per row (multiclass) stores them consecutively: in every slice,
/// predictor `k` of row `i` is at `k * rows() + i`. The family applies any row weights itself, and
/// includes them in all values that it returns.
pub trait Family: Send + Sync {
    /// The number of rows.
    fn rows(&self) -> usize;

    /// The deviance at the linear predictors `eta`: minus twice the log-likelihood, plus any constant that
    /// does not depend on `eta`.
    ///
    /// It also writes the first derivative of the log-likelihood with respect to each predictor to
    /// `residual`, and the negative second derivative to `variance`.
    fn evaluate(&self, eta: &[f64], residual: &mut [f64], variance: &mut [f64]) -> f64;

    /// The family of `rows`, in the given order. Rows may repeat.
    fn select(&self, rows: &[u32]) -> Box<dyn Family>;

    /// The number of linear predictors per row.
    fn predictor_count(&self) -> usize {
        1
    }

    /// The starting value of each predictor's intercept. Empty if an intercept would cancel, as in Cox's
    /// partial likelihood.
    fn get_initial_intercepts(&self) -> Vec<f64> {
        vec![0.0; self.predictor_count()]
    }

    /// The number of observations that the rows represent, which determines the penalty of a term.
    fn observation_count(&self) -> f64 {
        self.weights().map_or(self.rows() as f64, |weights| weights.iter().sum())
    }

    /// The number of observations that each row represents, or `None` if it is always 1.
    fn weights(&self) -> Option<&[f64]> {
        None
    }

    /// The groups of mutually dependent rows, whose deviances sum to the total, or `None` for independent
    /// rows. The rows of a group should be in the order in which they are evaluated.
    fn get_dependent_groups(&self) -> Option<Vec<&[u32]>> {
        None
    }

    /// Splits `rows`, a subsequence of one of the [dependent groups](Self::get_dependent_groups), into
    /// families of about `slice_length` rows. This is possible if each slice depends on the earlier rows
    /// only through their sum of `weight * exp(eta)`. Each slice starts with an additional row of weight 1,
    /// which represents those rows.
    fn split_into_slices(&self, _rows: &[u32], _slice_length: usize) -> Option<Vec<Box<dyn Family>>> {
        None
    }

    /// `deviance` on a scale where differences are chi-squared, independent of the response's units.
    fn compute_loss(&self, deviance: f64) -> f64 {
        deviance
    }

    /// The change in deviance per unit of [loss](Self::compute_loss), near `deviance`.
    fn estimate_dispersion(&self, _deviance: f64) -> f64 {
        1.0
    }

    /// Whether the deviance is quadratic in `eta`, so that one Newton step finds its minimum.
    fn is_quadratic(&self) -> bool {
        false
    }

    /// Whether real responses may have heavier tails than this likelihood assumes. If so, the gain of a
    /// rule must also exceed its penalty under the empirical distribution of the residuals.
    fn may_have_heavy_tails(&self) -> bool {
        false
    }

    /// The observed information: the negative Hessian of the log-likelihood with respect to the
    /// coefficients of `design`, at the `eta` that gave `variance`. Coefficient `j` of predictor `k` has
    /// the index `k * design.column_count() + j`.
    ///
    /// The default is correct for independent rows with one predictor each.
    fn compute_information(&self, design: &Design, _eta: &[f64], variance: &[f64]) -> DMatrix<f64> {
        design.compute_gram(variance)
    }

    /// Writes to `gains[row]` the reduction in deviance if only the predictors of `row` changed from `eta`
    /// by `signs[row] * shifts`. The gains only rank candidate edits, so they may be approximate; the
    /// default is a second-order approximation.
    fn compute_shift_gains(
        &self,
        _eta: &[f64],
        residual: &[f64],
        variance: &[f64],
        shifts: &[f64],
        signs: &[f64],
        gains: &mut [f64],
    ) {
        gains.fill(0.0);
        let row_count = self.rows();
        for ((residual, variance), shift) in
            residual.chunks(row_count).zip(variance.chunks(row_count)).zip(shifts)
        {
            for row in 0..row_count {
                gains[row] += shift * (2.0 * signs[row] * residual[row] - shift * variance[row]);
            }
        }
    }

    /// A family with one row for each of `pattern_count` covariate patterns, where `pattern_indices[row]` is
    /// the pattern of `row`. Its deviance must equal this family's whenever the rows of each pattern have
    /// equal predictors. Implementing it makes fits much faster.
    fn aggregate_rows(&self, _pattern_indices: &[u32], _pattern_count: usize) -> Option<Box<dyn Family>> {
        None
    }

    /// Whether the maximum likelihood estimate can be infinite, as under separation. Whenever it is, the
    /// reported coefficients are Firth's.
    fn can_separate(&self) -> bool {
        false
    }

    /// The gradient at `fit` of the log of the Jeffreys prior, which is half the log determinant of the
    /// [information](Self::compute_information). `covariance` is the inverse of the information. Firth's
    /// method needs it. The default uses central differences.
    fn compute_jeffreys_gradient(
        &self,
        design: &Design,
        fit: &GlmFit,
        covariance: &DMatrix<f64>,
    ) -> Vec<f64> {
        let compute_trace = |index: usize, offset: f64| {
            let mut coefficients = fit.coefficients.clone();
            coefficients[index] += offset;
            let perturbed = GlmFit::from_coefficients(self, design, coefficients);
            self.compute_information(design, &perturbed.eta, &perturbed.variance).dot(covariance)
        };
        let step = FINITE_DIFFERENCE_STEP;
        (0..fit.coefficients.len())
            .map(|index| (compute_trace(index, step) - compute_trace(index, -step)) / (4.0 * step))
            .collect()
    }

    /// The contribution of each independent unit to the gradient of the log-likelihood at `fit`, with one
    /// column per coefficient. The sandwich estimator needs it. The default treats each row as a unit.
    fn compute_unit_scores(&self, design: &Design, fit: &GlmFit) -> Design {
        let mut scores = Design::new(design.row_count());
        for residual in fit.residual.chunks(design.row_count().max(1)) {
            design.columns().for_each(|column| scores.push(column.iter().zip(residual).map(|(x, r)| x * r)));
        }
        scores
    }
}

/// A regression evaluated at one set of coefficients. Per-row values have the layout of [`Family`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GlmFit {
    /// For each linear predictor, one coefficient per column of the design.
    pub coefficients: Vec<f64>,
    /// The deviance, without any ridge penalty.
    pub deviance: f64,
    /// The linear predictors.
    pub eta: Vec<f64>,
    /// The derivative of the log-likelihood with respect to each linear predictor.
    pub residual: Vec<f64>,
    /// The negative second derivative with respect to each linear predictor.
    pub variance: Vec<f64>,
    /// Whether the fit met its tolerance.
    pub converged: bool,
}

impl GlmFit {
    /// Evaluates `family` at the given `coefficients` of `design`.
    pub fn from_coefficients(
        family: &(impl Family + ?Sized),
        design: &Design,
        coefficients: Vec<f64>,
    ) -> Self {
        let [mut eta, mut residual, mut variance] =
            std::array::from_fn(|_| vec![0.0; family.rows() * family.predictor_count()]);
        design.predict(&coefficients, &mut eta);
        let deviance = family.evaluate(&eta, &mut residual, &mut variance);
        Self { coefficients, deviance, eta, residual, variance, converged: false }
    }
}

/// Whether the design matrices of `family` start with an intercept column.
pub(super) fn has_intercept(family: &dyn Family) -> bool {
    !family.get_initial_intercepts().is_empty()
}

/// The design matrix of the intercept, if `family` has one, followed by `covariates`.
pub fn build_design(family: &dyn Family, covariates: &Design) -> Design {
    let mut design = Design::with_capacity(family.rows(), 1 + covariates.column_count());
    if has_intercept(family) {
        design.push(std::iter::repeat_n(1.0, family.rows()));
    }
    covariates.columns().for_each(|column| design.push(column.iter().copied()));
    design
}

/// The design matrix of the intercept alone. It has no columns if `family` has no intercept.
pub fn build_intercept_design(family: &dyn Family) -> Design {
    build_design(family, &Design::new(family.rows()))
}

/// Whether any of `weights` is not an integer, so that they cannot be frequency weights.
pub(crate) fn has_fractional_weights(weights: Option<&[f64]>) -> bool {
    weights.is_some_and(|weights| weights.iter().any(|weight| weight.fract() != 0.0))
}
