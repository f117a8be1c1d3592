//! The quadratic approximation of the deviance, which predicts the gain of a move without a refit.
//!
//! Near its optimum, a model's deviance is a quadratic in the coefficients. Minimising it with terms
//! added (a score test) and others constrained to zero (a Wald test) takes a few masked sums and a system
//! of two equations. For an unweighted linear response the prediction is exact.

use std::sync::Arc;

use boolgrow_bits::WeightPlanes;
use nalgebra::{DMatrix, Matrix2, Vector2};

use super::model::{CandidateModel, ModelFitter};
use super::parameters::PARAMETERS;
use super::score_test::SkewCorrection;
use super::term::Term;
use crate::Bits;
use crate::glm::{Family, GlmFit};
use crate::numeric::{Cholesky, dot};

/// A fitted model with the second-order expansion of its deviance.
pub(super) struct QuadraticApproximation {
    pub model: CandidateModel,
    /// The linear predictors, residuals and variances of the rows.
    pub row_values: GlmFit,
    pub dispersion: f64,
    /// Whether many rows are at the variance floor. Increases of the loss are then greatly overestimated.
    pub is_separated: bool,
    /// One for each linear predictor.
    pub working_residuals: Vec<WorkingResiduals>,
    /// The index of the first term among the design columns, which always start with an intercept.
    first_term_column: usize,
}

/// The expansion for one linear predictor, scaled to a dispersion of 1.
pub(super) struct WorkingResiduals {
    /// They sum to zero.
    pub residuals: Vec<f64>,
    pub variances: Vec<f64>,
    pub skew: SkewCorrection,
    /// `variances` as bit planes, for masked sums.
    variance_planes: WeightPlanes,
    /// Each covariate times `variances`.
    weighted_covariates: Vec<Vec<f64>>,
    coefficients: Vec<f64>,
    inverse_information: DMatrix<f64>,
}

/// A term outside the model, projected on the model's design columns.
pub(super) struct ProjectedTerm {
    pub term: Arc<Term>,
    /// The part of its predicted gain that the skew correction attributes to a few extreme residuals.
    pub skew_bias: f64,
    /// One for each linear predictor.
    projections: Vec<Projection>,
}

struct Projection {
    /// The sum of the residuals over the term's rows.
    score: f64,
    /// The information between the term and each design column.
    cross_information: Vec<f64>,
    /// The coefficients of the weighted regression of the term on the design columns.
    slopes: Vec<f64>,
    /// The term's information after adjustment for the design columns.
    partial_information: f64,
}

/// The minimum of one linear predictor's quadratic after an exchange of terms.
struct ExchangeSolution {
    gain: f64,
    added_coefficients: Vector2<f64>,
    /// The Lagrange multipliers that constrain the removed terms' coefficients to zero.
    multipliers: Vector2<f64>,
}

impl QuadraticApproximation {
    /// `null_variances` has each linear predictor's mean variance under the null model. It is not read if
    /// `model` has no terms.
    pub fn new(fitter: &ModelFitter, model: CandidateModel, null_variances: &[f64]) -> Self {
        let (family, row_values) = (fitter.family, fitter.evaluate_rows(&model));
        let (row_count, dispersion) = (family.rows(), family.estimate_dispersion(model.deviance));
        let mut floored_count = 0;
        let mut working_residuals = Vec::with_capacity(family.predictor_count());
        for predictor in 0..family.predictor_count() {
            let rows = predictor * row_count..(predictor + 1) * row_count;
            let model_variances = &row_values.variance[rows.clone()];
            let mut variances = model_variances.to_vec();
            let needs_floor = !family.is_quadratic() && !model.terms.is_empty();
            if let Some(&null_variance) = null_variances.get(predictor).filter(|_| needs_floor) {
                apply_variance_floor(family, null_variance, &mut variances);
            }
            floored_count += variances.iter().zip(model_variances).filter(|(new, old)| new > old).count();
            let residuals = &row_values.residual[rows];
            working_residuals
                .push(WorkingResiduals::new(fitter, &model, predictor, residuals, variances, dispersion));
        }
        Self {
            is_separated: PARAMETERS.fit.separation_row_ratio * floored_count > row_values.variance.len(),
            first_term_column: 1 + fitter.covariates.column_count(),
            model,
            row_values,
            dispersion,
            working_residuals,
        }
    }

    /// Projects each of `terms`. Each vector of row values is read once for all of them.
    pub fn project_terms(&self, terms: &[Arc<Term>]) -> Vec<ProjectedTerm> {
        let masks = Vec::from_iter(terms.iter().map(|term| &term.bits));
        let sums = Vec::from_iter(self.working_residuals.iter().map(|working| working.sum_masked(&masks)));
        terms.iter().enumerate().map(|(index, term)| self.project_term(term.clone(), &sums, index)).collect()
    }

    /// `sums` has one entry for each linear predictor, in which `term` has the index `mask_index`.
    fn project_term(&self, term: Arc<Term>, sums: &[MaskedSums], mask_index: usize) -> ProjectedTerm {
        let mut skew_bias = 0.0;
        let mut projections = Vec::with_capacity(sums.len());
        for (working, sums) in self.working_residuals.iter().zip(sums) {
            let projection = working.project_column(&term.bits, sums, mask_index, &self.model.terms);
            let Projection { score, partial_information: information, .. } = projection;
            // For a term that covers most rows, the skew comes from the few rows that it excludes.
            let max_slope = projection.slopes.iter().fold(0.0, |max, slope| slope.max(max));
            let extra_variance =
                working.skew.compute_extra_variance(score * (1.0 - 2.0 * max_slope.min(1.0)));
            skew_bias += self.dispersion
                * score
                * score
                * (information.recip() - (information + extra_variance).recip());
            projections.push(projection);
        }
        ProjectedTerm { term, skew_bias, projections }
    }

    /// The decrease in deviance when the terms at `removed_indices` are exchanged for `added_terms`.
    /// Each has at most two entries.
    pub fn predict_gain(&self, removed_indices: &[usize], added_terms: &[&ProjectedTerm]) -> f64 {
        let gains = (0..self.working_residuals.len())
            .map(|predictor| self.solve_exchange(predictor, removed_indices, added_terms).gain);
        self.dispersion * gains.sum::<f64>()
    }

    /// The coefficients that minimise the quadratic after that exchange, with `added_terms` last.
    pub fn compute_warm_start(
        &self,
        fitter: &ModelFitter,
        removed_indices: &[usize],
        added_terms: &[&ProjectedTerm],
    ) -> Vec<f64> {
        let removed_columns = removed_indices.iter().map(|index| self.first_term_column + index);
        let mut start = Vec::new();
        for (predictor, working) in self.working_residuals.iter().enumerate() {
            let solution = self.solve_exchange(predictor, removed_indices, added_terms);
            for column in usize::from(!fitter.has_intercept)..working.coefficients.len() {
                if removed_columns.clone().any(|removed| removed == column) {
                    continue;
                }
                let added_shifts = added_terms
                    .iter()
                    .zip(&solution.added_coefficients)
                    .map(|(added, coefficient)| added.projections[predictor].slopes[column] * coefficient);
                let removed_shifts = removed_columns
                    .clone()
                    .zip(&solution.multipliers)
                    .map(|(removed, multiplier)| working.inverse_information[(column, removed)] * multiplier);
                start.push(
                    working.coefficients[column] - added_shifts.sum::<f64>() - removed_shifts.sum::<f64>(),
                );
            }
            start.extend(solution.added_coefficients.iter().take(added_terms.len()));
        }
        start.into_iter().map(|coefficient| coefficient * self.dispersion.sqrt()).collect()
    }

    /// Minimises the quadratic of linear predictor `predictor`. With fewer than two removed or added
    /// terms, the unused rows of the 2 x 2 systems are those of the identity.
    fn solve_exchange(
        &self,
        predictor: usize,
        removed_indices: &[usize],
        added_terms: &[&ProjectedTerm],
    ) -> ExchangeSolution {
        let working = &self.working_residuals[predictor];
        let (mut covariance, mut effects, mut slopes) =
            (Matrix2::identity(), Vector2::zeros(), Matrix2::zeros());
        for (i, term_index) in removed_indices.iter().enumerate() {
            let column = self.first_term_column + term_index;
            effects[i] = working.coefficients[column];
            for (j, other_index) in removed_indices.iter().enumerate() {
                covariance[(i, j)] =
                    working.inverse_information[(column, self.first_term_column + other_index)];
            }
            for (j, added) in added_terms.iter().enumerate() {
                slopes[(i, j)] = added.projections[predictor].slopes[column];
            }
        }
        let (mut information, mut scores) = (Matrix2::identity(), Vector2::zeros());
        for (j, added) in added_terms.iter().enumerate() {
            scores[j] = added.projections[predictor].score;
            information[(j, j)] = added.projections[predictor].partial_information;
        }
        if let [first, second] = added_terms {
            information[(0, 1)] = working.variance_planes.sum_and(&first.term.bits, &second.term.bits)
                - sum_products(
                    &first.projections[predictor].cross_information,
                    &second.projections[predictor].slopes,
                );
            information[(1, 0)] = information[(0, 1)];
        }

        let precision = covariance.try_inverse().unwrap_or_default();
        let gradient = scores + slopes.transpose() * precision * effects;
        let hessian = information + slopes.transpose() * precision * slopes;
        let added_coefficients = hessian.try_inverse().unwrap_or_default() * gradient;
        ExchangeSolution {
            gain: gradient.dot(&added_coefficients) - effects.dot(&(precision * effects)),
            added_coefficients,
            multipliers: precision * (effects - slopes * added_coefficients),
        }
    }
}

/// Raises each of `variances` to a fraction of `null_variance`, in proportion to the row's weight.
fn apply_variance_floor(family: &dyn Family, null_variance: f64, variances: &mut [f64]) {
    let floor = PARAMETERS.fit.variance_floor * null_variance;
    match family.weights() {
        Some(weights) => {
            let floor = floor * variances.len() as f64 / family.observation_count();
            for (variance, weight) in variances.iter_mut().zip(weights) {
                *variance = variance.max(floor * weight);
            }
        }
        None => variances.iter_mut().for_each(|variance| *variance = variance.max(floor)),
    }
}

/// For each of several masks, the sums of one linear predictor's row values.
struct MaskedSums {
    residuals: Vec<f64>,
    /// Indexed by covariate, then by mask.
    weighted_covariates: Vec<Vec<f64>>,
}

impl WorkingResiduals {
    /// `residuals` and `variances` are those of linear predictor `predictor` of `model`.
    fn new(
        fitter: &ModelFitter,
        model: &CandidateModel,
        predictor: usize,
        residuals: &[f64],
        mut variances: Vec<f64>,
        dispersion: f64,
    ) -> Self {
        let scale = dispersion.sqrt().recip();
        let variance_planes = WeightPlanes::quantize(&mut variances);
        let all_rows = Bits::filled(variances.len(), true);
        let intercept_step =
            all_rows.sum_masked(residuals) / all_rows.sum_masked(&variances).max(f64::MIN_POSITIVE);
        let residuals = Vec::from_iter(
            residuals
                .iter()
                .zip(&variances)
                .map(|(residual, variance)| scale * (residual - intercept_step * variance)),
        );
        let apply_weights = |column: &[f64]| {
            column.iter().zip(&variances).map(|(value, variance)| value * variance).collect()
        };
        let (intercept, effects) = fitter.split_coefficients(model, predictor);
        let mut working = Self {
            skew: SkewCorrection::from_residuals(&residuals, &variances, fitter.family.weights()),
            weighted_covariates: fitter.covariates.columns().map(apply_weights).collect(),
            coefficients: [intercept].iter().chain(effects).map(|coefficient| scale * coefficient).collect(),
            inverse_information: DMatrix::zeros(0, 0),
            variance_planes,
            residuals,
            variances,
        };
        working.inverse_information =
            Cholesky::new(working.compute_information(fitter, model, &all_rows)).compute_inverse();
        working
    }

    fn sum_masked(&self, masks: &[&Bits]) -> MaskedSums {
        let sum_values = |values: &Vec<f64>| Bits::sum_masked_batch(masks, values);
        MaskedSums {
            residuals: sum_values(&self.residuals),
            weighted_covariates: self.weighted_covariates.iter().map(sum_values).collect(),
        }
    }

    /// Projects the indicator `bits`, which is mask `mask_index` of `sums`, on the design of `model_terms`.
    fn project_column(
        &self,
        bits: &Bits,
        sums: &MaskedSums,
        mask_index: usize,
        model_terms: &[Arc<Term>],
    ) -> Projection {
        let covariate_sums = sums.weighted_covariates.iter().map(|sums| sums[mask_index]);
        let cross_information = self.compute_cross_information(bits, covariate_sums, model_terms);
        let inverse_rows = self.inverse_information.as_slice().chunks(cross_information.len());
        let slopes: Vec<f64> = inverse_rows.map(|row| sum_products(row, &cross_information)).collect();
        // An indicator's information with the intercept is also its information with itself.
        let information = cross_information[0];
        let partial_information =
            (information - sum_products(&cross_information, &slopes)).max(0.0) + 1e-9 * information;
        Projection { score: sums.residuals[mask_index], cross_information, slopes, partial_information }
    }

    /// The information between the indicator `bits` and the intercept, each covariate and each of `terms`.
    /// `covariate_sums` has the entries for the covariates.
    fn compute_cross_information(
        &self,
        bits: &Bits,
        covariate_sums: impl Iterator<Item = f64>,
        terms: &[Arc<Term>],
    ) -> Vec<f64> {
        let mut entries = Vec::with_capacity(1 + self.weighted_covariates.len() + terms.len());
        entries.push(self.variance_planes.sum_and(bits, bits));
        entries.extend(covariate_sums);
        entries.extend(terms.iter().map(|term| self.variance_planes.sum_and(bits, &term.bits)));
        entries
    }

    /// The information matrix of the intercept, the covariates and the terms of `model`.
    fn compute_information(
        &self,
        fitter: &ModelFitter,
        model: &CandidateModel,
        all_rows: &Bits,
    ) -> DMatrix<f64> {
        let mut information = DMatrix::zeros(self.coefficients.len(), self.coefficients.len());
        let mut set_row_and_column = |i: usize, entries: Vec<f64>| {
            for (j, entry) in entries.into_iter().enumerate() {
                (information[(i, j)], information[(j, i)]) = (entry, entry);
            }
        };
        set_row_and_column(0, vec![all_rows.sum_masked(&self.variances)]);
        for (index, weighted) in self.weighted_covariates.iter().enumerate() {
            let products = fitter.covariates.columns().take(index + 1).map(|column| dot(weighted, column));
            set_row_and_column(
                1 + index,
                [all_rows.sum_masked(weighted)].into_iter().chain(products).collect(),
            );
        }
        for (index, term) in model.terms.iter().enumerate() {
            let covariate_sums =
                self.weighted_covariates.iter().map(|weighted| term.bits.sum_masked(weighted));
            let entries = self.compute_cross_information(&term.bits, covariate_sums, &model.terms[..=index]);
            set_row_and_column(1 + self.weighted_covariates.len() + index, entries);
        }
        information
    }
}

/// The sequential dot product, for vectors too short to gain from [`dot`].
fn sum_products(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::glm::{Design, Linear};
    use crate::numeric::random::create_rng;
    use crate::search::test_support::{ROW_COUNT, create_context, create_table, parse_expression};

    /// Covers every exchange of up to two terms for up to two others, with a covariate. The tolerances
    /// allow for the ridge of the exact fits.
    #[test]
    fn predicts_the_refit_of_a_linear_model() {
        let (table, rng) = (create_table(8), &mut create_rng(0, "test", 1));
        let mut covariates = Design::new(ROW_COUNT);
        covariates.push((0..ROW_COUNT).map(|_| rng.random_range(-1.0..1.0)));
        let placeholder = Linear::new(covariates.column(0), None);
        let (context, _) = create_context(&table, &placeholder, &covariates, 1.0);
        let texts = ["x0 & x1", "x2 | x3", "x4", "x0 & x1 & x5", "x2 ^ x6", "x3 | x4 & x7"];
        let terms = context.create_terms(&texts.map(parse_expression));
        let mut response =
            Vec::from_iter(covariates.column(0).iter().map(|x| x + rng.random_range(-2.0..2.0)));
        for (term, effect) in terms.iter().zip([1.0, -0.8, 0.5, 0.7, -0.4, 0.6]) {
            term.bits.add_to(&mut response, effect);
        }

        let family = Linear::new(&response, None);
        let fitter = ModelFitter::new(&family, &covariates);
        let approximation =
            QuadraticApproximation::new(&fitter, fitter.fit_terms(terms[..3].to_vec(), None), &[]);
        let projected = approximation.project_terms(&terms[3..]);
        let subsets: [&[usize]; 7] = [&[], &[0], &[1], &[2], &[0, 1], &[2, 0], &[1, 2]];
        for (removed, added) in subsets.iter().flat_map(|removed| subsets.map(|added| (*removed, added))) {
            let indices =
                (0..3).filter(|index| !removed.contains(index)).chain(added.iter().map(|index| 3 + index));
            let refitted = fitter.fit_terms(indices.map(|index| terms[index].clone()).collect(), None);
            let added_terms = Vec::from_iter(added.iter().map(|&index| &projected[index]));

            let predicted = approximation.model.deviance - approximation.predict_gain(removed, &added_terms);
            assert!(
                (predicted / refitted.deviance - 1.0).abs() < 2e-5,
                "{removed:?} for {added:?}: predicted {predicted}, refitted {}",
                refitted.deviance
            );
            let warm_start = approximation.compute_warm_start(&fitter, removed, &added_terms);
            assert_eq!(warm_start.len(), refitted.coefficients.len());
            for (predicted, expected) in warm_start.iter().zip(&refitted.coefficients) {
                assert!(
                    (predicted - expected).abs() < 5e-4,
                    "{removed:?} for {added:?}: {predicted}, {expected}"
                );
            }
        }
    }
}
