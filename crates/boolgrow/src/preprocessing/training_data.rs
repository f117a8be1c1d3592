//! A model frame with its family and covariate design: the input of a search or a regression.

use boolgrow_messages::{Error, Notice, PreprocessingError, PreprocessingNotice, Result};

use super::covariate_curves::CurveOptions;
use super::covariates::Covariates;
use super::diagnostics::check_frequency_weights;
use super::identifiers::is_identifier;
use super::model_frame::ModelFrame;
use super::weights::{expand_frequency_weights, scale_to_effective_sample_size};
use crate::glm::{Family, FamilyFactory, has_fractional_weights};

/// A model frame with its likelihood and covariate design.
pub(crate) struct TrainingData<'a> {
    pub frame: ModelFrame<'a>,
    pub family: Box<dyn Family>,
    pub covariates: Covariates,
    /// Which covariates get a curve, here and in subsets of the rows.
    curve_options: CurveOptions,
    /// The constructor of `family`, for subsets of the rows.
    pub family_factory: FamilyFactory<'a>,
    /// Whether the weights are sampling weights, scaled to the effective sample size.
    pub has_sampling_weights: bool,
    /// The number of rows before frequency weights were expanded.
    pub original_row_count: usize,
    /// The identifier columns that were removed from the predictors in advance, because repeated or
    /// omitted rows would prevent their detection.
    pub identifier_names: Vec<String>,
}

impl<'a> TrainingData<'a> {
    /// Scales or expands the weights of `frame`, and builds its family and covariates. `is_resampled` is
    /// whether the caller will draw or permute rows.
    pub fn new(mut frame: ModelFrame<'a>, likelihood: FamilyFactory<'a>, is_resampled: bool) -> Result<Self> {
        let has_sampling_weights =
            frame.declares_sampling_weights || has_fractional_weights(frame.outcome.weights.as_deref());
        match (has_sampling_weights, frame.declares_count_weights, &frame.response.weights) {
            (true, true, _) => return Err(PreprocessingError::NonIntegerCountWeights.into()),
            (false, false, Some(name)) => check_frequency_weights(
                name,
                &frame.outcome,
                frame.iter_predictors().chain(frame.iter_covariates()),
            )
            .map_err(PreprocessingError::Diagnostic)?,
            _ => {}
        }
        let original_row_count = frame.table.rows();
        let identifier_names = match is_resampled || frame.outcome.weights.is_some() {
            true => remove_identifiers(&mut frame),
            false => Vec::new(),
        };
        if has_sampling_weights {
            scale_to_effective_sample_size(&mut frame.outcome, likelihood);
        } else if let Some(rows) =
            expand_frequency_weights(&frame, is_resampled || frame.response.is_conditional())
        {
            frame = frame.select_rows(&rows);
            frame.outcome.weights = None;
        }
        check_matched_sets(&frame)?;
        let data = Self::from_prepared_frame(frame, likelihood, has_sampling_weights)?;
        Ok(Self { original_row_count, identifier_names, ..data })
    }

    /// Builds the family and covariates of a `frame` whose weights are already scaled or expanded.
    fn from_prepared_frame(
        frame: ModelFrame<'a>,
        likelihood: FamilyFactory<'a>,
        has_sampling_weights: bool,
    ) -> Result<Self> {
        let family = likelihood(&frame.outcome);
        check_family_shape(&*family, &frame)?;
        Ok(Self {
            covariates: Covariates::from_model_frame(&frame, &*family)?,
            curve_options: CurveOptions::default(),
            original_row_count: frame.table.rows(),
            frame,
            family,
            family_factory: likelihood,
            has_sampling_weights,
            identifier_names: Vec::new(),
        })
    }

    /// The rows at the indices `rows`, with the covariates standardised again. Indices may repeat.
    pub fn select_rows(&self, rows: &[u32]) -> Result<Self> {
        Self::from_prepared_frame(
            self.frame.select_rows(rows),
            self.family_factory,
            self.has_sampling_weights,
        )?
        .with_covariate_curves(&self.curve_options)
    }

    /// The same data, with the curves that `options` select among the covariates.
    pub fn with_covariate_curves(mut self, options: &CurveOptions) -> Result<Self> {
        options.validate(&self.frame)?;
        self.covariates.add_curves(&self.frame, &*self.family, options)?;
        Ok(Self { curve_options: options.clone(), ..self })
    }

    /// The number of rows, after frequency weights were expanded.
    pub fn row_count(&self) -> usize {
        self.frame.table.rows()
    }

    /// The notices about dropped covariates and the interpretation of the weights.
    pub fn collect_notices(&self) -> Vec<Notice> {
        let is_stratified = self.frame.response.strata.is_some();
        let covariate_notices = (self.covariates.dropped_names.iter())
            .map(|name| PreprocessingNotice::CovariateDropped { name: name.clone(), is_stratified });
        covariate_notices.chain(self.make_weight_notice()).map(Notice::from).collect()
    }

    fn make_weight_notice(&self) -> Option<PreprocessingNotice> {
        if self.has_sampling_weights {
            return Some(PreprocessingNotice::WeightsRescaled {
                effective_sample_size: self.family.observation_count(),
                is_declared: self.frame.declares_sampling_weights,
            });
        }
        let weights = self.frame.outcome.weights.as_ref();
        let weight_sum = weights.map_or(self.row_count() as f64, |weights| weights.iter().sum());
        let row_count = self.original_row_count;
        (!self.frame.declares_count_weights && weight_sum > row_count as f64)
            .then_some(PreprocessingNotice::FrequencyWeightsAssumed { weight_sum, row_count })
    }
}

/// Removes the identifier columns from the predictors of `frame`, and returns their names.
fn remove_identifiers(frame: &mut ModelFrame) -> Vec<String> {
    let columns = frame.table.columns();
    let removed_indices = frame.predictor_indices.extract_if(.., |index| is_identifier(&columns[*index]));
    removed_indices.map(|index| columns[index].name.clone()).collect()
}

/// Fails unless `family` has the rows of `frame`, and one linear predictor for each class but the first.
fn check_family_shape(family: &dyn Family, frame: &ModelFrame) -> Result<()> {
    let (row_count, expected_row_count) = (family.rows(), frame.table.rows());
    let (predictor_count, expected_predictor_count) =
        (family.predictor_count(), frame.outcome.class_count.max(2) - 1);
    if row_count != expected_row_count || predictor_count != expected_predictor_count {
        return Err(Error::Preprocessing(PreprocessingError::FamilyShapeMismatch {
            row_count,
            expected_row_count,
            predictor_count,
            expected_predictor_count,
        }));
    }
    Ok(())
}

/// For conditional logistic regression, fails unless some stratum has both classes, and the weights are
/// constant within each stratum.
fn check_matched_sets(frame: &ModelFrame) -> Result<()> {
    let Some(strata_column) = frame.response.strata.clone().filter(|_| frame.response.is_conditional())
    else {
        return Ok(());
    };
    let strata = frame.outcome.group_rows_by_stratum();
    if find_variation_within_strata(&frame.outcome.values, &strata).is_none() {
        return Err(PreprocessingError::NoInformativeStratum { strata_column }.into());
    }
    if let Some(weights) = &frame.outcome.weights
        && let Some(row) = find_variation_within_strata(weights, &strata)
    {
        let location = frame.table.locate_row(row);
        return Err(PreprocessingError::UnequalWeightsInStratum { strata_column, location }.into());
    }
    Ok(())
}

/// The first row whose entry in `values` differs from that of the first row of its stratum.
fn find_variation_within_strata(values: &[f64], strata: &[Vec<u32>]) -> Option<usize> {
    for rows in strata {
        if let Some(&row) = rows.iter().find(|&&row| values[row as usize] != values[rows[0] as usize]) {
            return Some(row as usize);
        }
    }
    None
}
