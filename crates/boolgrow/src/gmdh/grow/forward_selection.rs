//! Forward selection of products by orthogonal least squares. Each candidate term is a parent monomial times a
//! multiplier node.
//!
//! The selected terms are stored as an orthonormal basis (a QR decomposition by Gram-Schmidt). Three sums for each
//! candidate then give its gain after projection, and one matrix product in each step updates all of those sums.

use nalgebra::DMatrix;

use crate::gmdh::comparison::{find_min_index, round_score};
use crate::gmdh::formula::Monomial;
use crate::gmdh::value_range::ValueRange;
use crate::numeric::{
    AlignedColumns, BLOCK_ROW_COUNT, add_linear_combination, compute_cross_product, dot, multiply_elementwise,
};

/// The number of candidates with the highest gains, among which the leave-one-out error selects one.
const SHORTLIST_SIZE: usize = 8;

/// A candidate that retains less than this fraction of its sum of squares after projection is collinear with
/// the basis.
const COLLINEARITY_TOLERANCE: f64 = 1e-9;

/// A candidate with a larger sum of squares is skipped, because its gain could overflow.
const MAX_SUM_OF_SQUARES: f64 = 1e200;

/// A fit whose mean squared residual is below this is exact.
const EXACT_FIT_TOLERANCE: f64 = 1e-18;

/// The lower bound of `1 - leverage` in the leave-one-out error.
const MIN_LEVERAGE_COMPLEMENT: f64 = 1e-3;

/// A candidate's gain is multiplied by this once for each factor of its parent, up to [`MAX_DISCOUNTED_DEGREE`]
/// times, which favours terms of low degree.
const DEGREE_DISCOUNT: f64 = 0.9;
const MAX_DISCOUNTED_DEGREE: usize = 6;

/// The limits and the regularisation of a selection.
pub(super) struct SelectionParameters {
    pub max_term_count: usize,
    pub max_parent_count: usize,
    /// A new term's ridge penalty is that of this many rows, times the unexplained fraction of the variance.
    pub ridge_penalty: f64,
    /// Whether a term is clamped to its training range on the checking rows.
    pub clamps_terms: bool,
}

/// A node that may multiply a parent.
#[derive(Clone, Copy)]
pub(super) struct Multiplier {
    pub node_index: usize,
    /// Scales the gains of its candidates. A value below 1 favours other candidates.
    pub gain_factor: f64,
}

impl Multiplier {
    /// The multiplier of node `node_index`, with unscaled gains.
    pub fn new(node_index: usize) -> Self {
        Self { node_index, gain_factor: 1.0 }
    }
}

/// A term in the basis.
#[derive(Clone)]
pub(super) struct SelectedTerm {
    pub monomial: Monomial,
    /// Its ridge penalty, as a fraction of its centred sum of squares.
    pub relative_penalty: f64,
    /// Its range on the training rows.
    pub range: ValueRange,
    /// The reduction in the residual sum of squares from adding it, divided by the residual variance.
    pub f_statistic: f64,
}

/// The sums of one candidate over the training rows. All are 0 for an unusable candidate.
#[derive(Clone, Copy, Default)]
struct CandidateSums {
    /// Its sum of squares about its mean.
    centred_square: f64,
    /// The sum of squares of its component orthogonal to the basis.
    orthogonal_square: f64,
    /// Its inner product with the residuals.
    residual_product: f64,
}

impl CandidateSums {
    /// The sums of `column`, given its `coordinates` in the basis.
    fn new(column: &[f64], coordinates: &[f64], residuals: &[f64]) -> Self {
        let sum_of_squares = dot(column, column);
        let centred_square = sum_of_squares - coordinates[0].powi(2);
        if !(centred_square > COLLINEARITY_TOLERANCE * sum_of_squares && sum_of_squares < MAX_SUM_OF_SQUARES)
        {
            return Self::default();
        }
        let projected_square = coordinates[1..].iter().map(|coordinate| coordinate * coordinate).sum::<f64>();
        Self {
            centred_square,
            orthogonal_square: centred_square - projected_square,
            residual_product: dot(column, residuals),
        }
    }

    /// Whether the candidate is linearly independent of the basis.
    fn is_independent(&self) -> bool {
        self.orthogonal_square > COLLINEARITY_TOLERANCE * self.centred_square
    }

    /// The orthogonal sum of squares plus the ridge penalty.
    fn compute_penalised_square(&self, relative_penalty: f64) -> f64 {
        self.orthogonal_square + relative_penalty * self.centred_square
    }
}

/// A monomial whose products with the multipliers are candidates.
struct Parent {
    monomial: Monomial,
    /// One for each multiplier.
    candidate_sums: Vec<CandidateSums>,
}

impl Parent {
    /// The factor by which its degree scales the gains of its candidates.
    fn compute_gain_factor(&self) -> f64 {
        DEGREE_DISCOUNT.powi(self.monomial.len().min(MAX_DISCOUNTED_DEGREE) as i32)
    }
}

/// A candidate on the shortlist.
struct Candidate {
    monomial: Monomial,
    /// Its rounded gain, scaled by `gain_factor`.
    gain: f64,
    gain_factor: f64,
}

/// A shortlisted candidate as a new column of the basis.
struct BasisExtension {
    term: SelectedTerm,
    column: Vec<f64>,
    /// The term's coordinates in the extended basis.
    coordinates: Vec<f64>,
    /// The response's coordinate along `column`.
    coefficient: f64,
    gain_factor: f64,
}

/// The state of a forward selection.
///
/// A column has the training rows, then the checking rows. In the parents, the basis, the residuals and the fitted
/// values, each training row is multiplied by the square root of its weight.
pub(super) struct ForwardSelection {
    parameters: SelectionParameters,
    training_row_count: usize,
    /// The square roots of the training rows' weights, then 1 for each checking row.
    root_weights: Vec<f64>,
    /// The standardised values of each node.
    pub node_factors: Vec<Vec<f64>>,
    multipliers: Vec<Multiplier>,
    parents: Vec<Parent>,
    parent_columns: AlignedColumns,
    /// The Q factor: the constant, then one column for each term.
    basis: AlignedColumns,
    /// The R factor. Column `k` has the coordinates of term `k` in the basis, where term 0 is the constant.
    r_factor: DMatrix<f64>,
    /// The response's coordinates in the basis.
    response_coordinates: Vec<f64>,
    residuals: Vec<f64>,
    leverages: Vec<f64>,
    fitted_values: Vec<f64>,
    terms: Vec<SelectedTerm>,
}

impl ForwardSelection {
    /// Starts from the intercept-only model. `response` and `weights` cover the training rows, and `row_count`
    /// includes the checking rows.
    pub fn new(parameters: SelectionParameters, row_count: usize, response: &[f64], weights: &[f64]) -> Self {
        let (training_row_count, max_basis_size) = (response.len(), parameters.max_term_count + 1);
        let mut root_weights: Vec<f64> = weights.iter().map(|weight| weight.sqrt()).collect();
        root_weights.resize(row_count, 1.0);
        let norm = weights.iter().sum::<f64>().sqrt();
        let constant: Vec<f64> = root_weights.iter().map(|root_weight| root_weight / norm).collect();
        let mut selection = Self {
            training_row_count,
            node_factors: Vec::new(),
            multipliers: Vec::new(),
            parents: Vec::new(),
            parent_columns: AlignedColumns::new(training_row_count, parameters.max_parent_count),
            basis: AlignedColumns::new(row_count, max_basis_size),
            r_factor: DMatrix::zeros(max_basis_size, max_basis_size),
            response_coordinates: Vec::new(),
            residuals: response.iter().zip(&root_weights).map(|(y, root_weight)| y * root_weight).collect(),
            leverages: vec![0.0; training_row_count],
            fitted_values: vec![0.0; row_count],
            terms: Vec::new(),
            root_weights,
            parameters,
        };
        selection.extend_basis(
            &constant,
            &[norm],
            dot(&constant[..training_row_count], &selection.residuals),
        );
        selection.add_parent(Monomial::new());
        selection
    }

    /// The selected terms, in the order of their selection.
    pub fn terms(&self) -> &[SelectedTerm] {
        &self.terms
    }

    /// The current predictions of the training rows.
    pub fn compute_training_predictions(&self) -> Vec<f64> {
        let rows = self.fitted_values[..self.training_row_count].iter().zip(&self.root_weights);
        rows.map(|(fitted_value, root_weight)| fitted_value / root_weight).collect()
    }

    /// The current predictions of the checking rows.
    pub fn checking_predictions(&self) -> &[f64] {
        &self.fitted_values[self.training_row_count..]
    }

    /// The intercept and the coefficients of the model of the first `size` terms, by back substitution.
    pub fn solve_coefficients(&self, size: usize) -> Vec<f64> {
        let mut coefficients = self.response_coordinates[..=size].to_vec();
        for k in (0..=size).rev() {
            coefficients[k] /= self.r_factor[(k, k)];
            for i in 0..k {
                coefficients[i] -= self.r_factor[(i, k)] * coefficients[k];
            }
        }
        coefficients
    }

    /// The number of candidates in one step.
    pub fn count_candidates(&self) -> usize {
        self.parents.len() * self.multipliers.len()
    }

    /// Replaces the multipliers from `start_index` onward by `multipliers`.
    pub fn replace_multipliers(&mut self, start_index: usize, multipliers: &[Multiplier]) {
        self.multipliers.truncate(start_index);
        self.multipliers.extend(multipliers);
        self.parents.iter_mut().for_each(|parent| parent.candidate_sums.truncate(start_index));
        for multiplier in multipliers {
            let factor = &self.node_factors[multiplier.node_index][..self.training_row_count];
            let sums = self.compute_candidate_sums(&self.get_parent_columns(), factor);
            self.parents.iter_mut().zip(sums).for_each(|(parent, sums)| parent.candidate_sums.push(sums));
        }
    }

    /// Makes `monomial` a parent. At the limit, it replaces the non-constant parent whose best gain is lowest.
    pub fn add_parent(&mut self, monomial: Monomial) {
        if self.parents.iter().any(|parent| parent.monomial == monomial) {
            return;
        }
        let mut index = self.parents.len();
        if index == self.parameters.max_parent_count {
            let compute_max_gain = |parent| round_score(self.compute_gains(parent, 0.0).fold(0.0, f64::max));
            index = 1 + find_min_index(self.parents[1..].iter().map(compute_max_gain));
        }
        let mut factors = vec![&self.root_weights[..]];
        factors.extend(monomial.iter().map(|&node_index| &self.node_factors[node_index][..]));
        multiply_elementwise(&factors, self.parent_columns.column_mut(index));
        let candidate_sums =
            self.compute_candidate_sums(&self.get_multiplier_columns(), self.parent_columns.column(index));
        match self.parents.get_mut(index) {
            Some(parent) => *parent = Parent { monomial, candidate_sums },
            None => self.parents.push(Parent { monomial, candidate_sums }),
        }
    }

    /// Adds the best candidate to the basis and returns it. Returns `None` if the term limit is reached, the fit
    /// is exact, or no candidate has a positive gain.
    pub fn add_best_term(&mut self) -> Option<SelectedTerm> {
        let (error, row_count) = (dot(&self.residuals, &self.residuals), self.training_row_count as f64);
        if self.terms.len() == self.parameters.max_term_count || error < EXACT_FIT_TOLERANCE * row_count {
            return None;
        }
        let relative_penalty = self.parameters.ridge_penalty * error / row_count / row_count;
        let extensions =
            self.orthonormalise_candidates(self.shortlist_candidates(relative_penalty), relative_penalty);
        let BasisExtension { mut term, column, coordinates, coefficient, .. } =
            self.select_extension(extensions)?;
        self.extend_basis(&column, &coordinates, coefficient);
        self.update_candidate_sums(&column, coefficient);
        term.f_statistic = coefficient.powi(2) * row_count / dot(&self.residuals, &self.residuals);
        self.terms.push(term.clone());
        Some(term)
    }

    fn get_parent_columns(&self) -> Vec<&[f64]> {
        self.parent_columns.get_submatrix(self.training_row_count, self.parents.len())
    }

    fn get_multiplier_columns(&self) -> Vec<&[f64]> {
        self.multipliers.iter().map(|multiplier| &self.node_factors[multiplier.node_index][..]).collect()
    }

    /// Appends `column` to the basis and `coordinates` to the R factor. `coefficient` is the response's
    /// coordinate along `column`.
    fn extend_basis(&mut self, column: &[f64], coordinates: &[f64], coefficient: f64) {
        let index = self.response_coordinates.len();
        self.basis.column_mut(index).copy_from_slice(column);
        self.r_factor.view_mut((0, index), (index + 1, 1)).copy_from_slice(coordinates);
        self.response_coordinates.push(coefficient);
        add_linear_combination(&[column], &[-coefficient], &mut self.residuals);
        add_linear_combination(&[column], &[coefficient], &mut self.fitted_values);
        self.leverages.iter_mut().zip(column).for_each(|(leverage, value)| *leverage += value * value);
    }

    /// Projects the new basis `column`, which has the given `coefficient`, out of every candidate's sums.
    fn update_candidate_sums(&mut self, column: &[f64], coefficient: f64) {
        let training_column = &column[..self.training_row_count];
        let coordinates = compute_cross_product(
            &self.get_parent_columns(),
            training_column,
            &self.get_multiplier_columns(),
        );
        for (parent, parent_coordinates) in self.parents.iter_mut().zip(coordinates.row_iter()) {
            for (sums, coordinate) in parent.candidate_sums.iter_mut().zip(parent_coordinates.iter()) {
                sums.orthogonal_square -= coordinate * coordinate;
                sums.residual_product -= coefficient * coordinate;
            }
        }
    }

    /// The sums of each of `columns` times `factor`.
    fn compute_candidate_sums(&self, columns: &[&[f64]], factor: &[f64]) -> Vec<CandidateSums> {
        let basis_size = self.response_coordinates.len();
        let basis = self.basis.get_submatrix(self.training_row_count, basis_size);
        let coordinates = compute_cross_product(&basis, factor, columns);
        let mut product = vec![0.0; self.training_row_count];
        let sums = columns.iter().zip(coordinates.as_slice().chunks_exact(basis_size)).map(
            |(column, coordinates)| {
                multiply_elementwise(&[column, factor], &mut product);
                CandidateSums::new(&product, coordinates, &self.residuals)
            },
        );
        sums.collect()
    }

    /// The reduction in the training error from each candidate of `parent`, scaled by its gain factors.
    fn compute_gains<'a>(
        &'a self,
        parent: &'a Parent,
        relative_penalty: f64,
    ) -> impl Iterator<Item = f64> + 'a {
        let parent_factor = parent.compute_gain_factor();
        parent.candidate_sums.iter().zip(&self.multipliers).map(move |(sums, multiplier)| {
            let gain = sums.residual_product.powi(2) / sums.compute_penalised_square(relative_penalty);
            if sums.is_independent() { gain * parent_factor * multiplier.gain_factor } else { 0.0 }
        })
    }

    /// The distinct unselected candidates with the highest positive gains, in descending order of gain.
    fn shortlist_candidates(&self, relative_penalty: f64) -> Vec<Candidate> {
        let mut shortlist: Vec<Candidate> = Vec::with_capacity(SHORTLIST_SIZE + 1);
        for parent in &self.parents {
            let gains = self.compute_gains(parent, relative_penalty).map(round_score);
            for (gain, multiplier) in gains.zip(&self.multipliers) {
                if gain <= shortlist.get(SHORTLIST_SIZE - 1).map_or(0.0, |last| last.gain) {
                    continue;
                }
                let mut monomial = parent.monomial.clone();
                monomial.insert(
                    monomial.partition_point(|&factor| factor < multiplier.node_index),
                    multiplier.node_index,
                );
                let is_duplicate = shortlist.iter().any(|candidate| candidate.monomial == monomial)
                    || self.terms.iter().any(|term| term.monomial == monomial);
                if !is_duplicate {
                    let gain_factor = parent.compute_gain_factor() * multiplier.gain_factor;
                    let rank = shortlist.partition_point(|candidate| candidate.gain >= gain);
                    shortlist.insert(rank, Candidate { monomial, gain, gain_factor });
                    shortlist.truncate(SHORTLIST_SIZE);
                }
            }
        }
        shortlist
    }

    /// The weighted column of `monomial`, and its unweighted range on the training rows.
    fn evaluate_monomial(&self, monomial: &Monomial) -> (Vec<f64>, ValueRange) {
        let mut column = vec![0.0; self.root_weights.len()];
        let factors: Vec<_> = monomial.iter().map(|&node_index| &self.node_factors[node_index][..]).collect();
        multiply_elementwise(&factors, &mut column);
        let (training_values, checking_values) = column.split_at_mut(self.training_row_count);
        let range = ValueRange::from_values(training_values);
        if self.parameters.clamps_terms {
            checking_values.iter_mut().for_each(|value| *value = value.max(range.low).min(range.high));
        }
        column.iter_mut().zip(&self.root_weights).for_each(|(value, root_weight)| *value *= root_weight);
        (column, range)
    }

    /// Makes each of `candidates` orthonormal to the basis, and drops those that are collinear with it. All are
    /// processed in one pass, because the cost is dominated by reading the basis.
    fn orthonormalise_candidates(
        &self,
        candidates: Vec<Candidate>,
        relative_penalty: f64,
    ) -> Vec<BasisExtension> {
        let basis = self.basis.get_submatrix(self.root_weights.len(), self.response_coordinates.len());
        let evaluated: Vec<_> =
            candidates.iter().map(|candidate| self.evaluate_monomial(&candidate.monomial)).collect();
        let columns: Vec<_> = evaluated.iter().map(|(column, _)| &column[..]).collect();
        let coordinates = compute_cross_product(&basis, &vec![1.0; self.training_row_count], &columns);
        let mut extensions = Vec::new();
        for ((candidate, (column, range)), coordinates) in
            candidates.into_iter().zip(evaluated).zip(coordinates.as_slice().chunks_exact(basis.len()))
        {
            let sums = CandidateSums::new(&column[..self.training_row_count], coordinates, &self.residuals);
            if sums.is_independent() {
                let norm = sums.compute_penalised_square(relative_penalty).sqrt();
                extensions.push(BasisExtension {
                    term: SelectedTerm {
                        monomial: candidate.monomial,
                        relative_penalty,
                        range,
                        f_statistic: 0.0,
                    },
                    column,
                    coordinates: [coordinates, &[norm]].concat(),
                    coefficient: sums.residual_product / norm,
                    gain_factor: candidate.gain_factor,
                });
            }
        }
        subtract_projections(&basis, &mut extensions);
        extensions
    }

    /// The one of `extensions` with the largest scaled reduction in the leave-one-out error, which penalises a
    /// term that fits only a few rows.
    fn select_extension(&self, extensions: Vec<BasisExtension>) -> Option<BasisExtension> {
        let current_error = self.compute_leave_one_out_error(&vec![0.0; self.training_row_count], 0.0);
        let best_index = find_min_index(extensions.iter().map(|extension| {
            let gain =
                current_error - self.compute_leave_one_out_error(&extension.column, extension.coefficient);
            round_score(-gain * if gain > 0.0 { extension.gain_factor } else { 1.0 })
        }));
        extensions.into_iter().nth(best_index)
    }

    /// The leave-one-out sum of squares if `column` were added to the basis with `coefficient`.
    fn compute_leave_one_out_error(&self, column: &[f64], coefficient: f64) -> f64 {
        let rows = self.residuals.iter().zip(&self.leverages).zip(column);
        let deleted_residuals: Vec<f64> = rows
            .map(|((residual, leverage), value)| {
                (residual - coefficient * value)
                    / (1.0 - leverage - value * value).max(MIN_LEVERAGE_COMPLEMENT)
            })
            .collect();
        dot(&deleted_residuals, &deleted_residuals)
    }
}

/// Subtracts from the column of each of `extensions` its projection on `basis`, and divides it by its norm, which
/// is its last coordinate. Each block of the basis is read once.
fn subtract_projections(basis: &[&[f64]], extensions: &mut [BasisExtension]) {
    let row_count = basis[0].len();
    for start_row in (0..row_count).step_by(BLOCK_ROW_COUNT) {
        let basis_block: Vec<_> = basis.iter().map(|column| &column[start_row..]).collect();
        for BasisExtension { column, coordinates, .. } in &mut *extensions {
            let values = &mut column[start_row..row_count.min(start_row + BLOCK_ROW_COUNT)];
            let scale = -coordinates[basis.len()].recip();
            values.iter_mut().for_each(|value| *value = -*value);
            add_linear_combination(&basis_block, coordinates, values);
            values.iter_mut().for_each(|value| *value *= scale);
        }
    }
}
