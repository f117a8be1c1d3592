//! The checks and the preparation that precede a scan.

use boolgrow_messages::{ScanError, ScanNotice};
use rayon::prelude::*;

use super::distance_filter::DistanceFilter;
use super::evaluator::TupleEvaluator;
use super::options::ScanOptions;
use super::response::{BinaryResponse, ScanResponse, StandardizedResiduals};
use super::result::Scope;
use super::rule_templates::RuleTemplates;
use super::sorted_columns::SortedColumns;
use super::statistic::AssociationTest;
use super::ternary_column::TernaryColumn;
use super::top_k::TopK;
use crate::glm::{Design, build_design, build_intercept_design, newton};
use crate::preprocessing::TrainingData;
use crate::{Bits, Result};

/// Counts up to this are exact in single precision.
const MAX_ROW_COUNT: usize = 1 << 24;

/// A scan of this many tuples would take centuries.
const MAX_TEST_COUNT: u64 = 1 << 60;

/// The family-wise error rate of the Bonferroni threshold.
const SIGNIFICANCE_LEVEL: f64 = 0.05;

/// The covariates fit the response exactly if they leave at most this fraction of its deviance.
const MIN_DEVIANCE_FRACTION: f64 = 1e-10;

/// The parts of a scan that do not depend on its shard or its back end.
pub(super) struct ScanSetup<'a> {
    pub evaluator: TupleEvaluator<'a>,
    pub scope: Scope,
    /// The coefficients of the null model: the intercept and the covariates.
    pub null_coefficients: Vec<f64>,
}

impl<'a> ScanSetup<'a> {
    /// Fails if `data` cannot be scanned as `options` ask.
    pub fn new(data: &'a TrainingData<'a>, options: &ScanOptions) -> Result<Self> {
        let order = options.order;
        let columns = encode_columns(data, order)?;
        let distance_filter = DistanceFilter::new(&columns, options.min_distance)?;
        let test_count = match distance_filter.count_tuples(order) {
            0 => Err(ScanError::NoDistantTuples { order, min_distance: options.min_distance }),
            MAX_TEST_COUNT.. => Err(ScanError::TooManyTuples { order, column_count: columns.len() }),
            test_count => Ok(test_count),
        }?;
        let (response, null_coefficients) = prepare_response(data)?;
        let scope = build_scope(data, options, &columns, &response, test_count);
        let evaluator = TupleEvaluator {
            order,
            columns: SortedColumns::new(columns, &response),
            test: AssociationTest { response, kind: options.test, templates: RuleTemplates::new(order) },
            distance_filter,
            top_k: TopK::new(scope.get_screening_capacity(), order),
        };
        Ok(Self { evaluator, scope, null_coefficients })
    }
}

/// The predictors that vary, of which there must be at least `order`.
fn encode_columns<'a>(data: &'a TrainingData, order: usize) -> Result<Vec<TernaryColumn<'a>>, ScanError> {
    let (frame, row_count) = (&data.frame, data.row_count());
    if frame.outcome.weights.is_some() || data.has_sampling_weights {
        return Err(ScanError::UnsupportedWeights);
    }
    if row_count > MAX_ROW_COUNT {
        return Err(ScanError::TooManyRows { row_count, max_row_count: MAX_ROW_COUNT });
    }
    let table_columns = frame.table.columns();
    let columns: Vec<_> = frame
        .predictor_indices
        .par_iter()
        .filter_map(|&index| TernaryColumn::new(&table_columns[index]))
        .collect();
    if columns.len() < order {
        return Err(ScanError::TooFewColumns { order, column_count: columns.len() });
    }
    Ok(columns)
}

/// The response that the back ends count, and the coefficients of the null model.
fn prepare_response(data: &TrainingData) -> Result<(ScanResponse, Vec<f64>), ScanError> {
    let (family, covariates) = (&*data.family, &data.covariates.design);
    if !family.is_quadratic() && covariates.column_count() == 0 {
        let case_mask = Bits::from_test(&data.frame.outcome.values, |value| value > 0.0);
        return Ok((ScanResponse::Binary(BinaryResponse::new(case_mask)), Vec::new()));
    }
    let fit_design = |design: &Design| newton(family, design, &family.get_initial_intercepts(), 0.0, 1e-10);
    let intercept_fit = fit_design(&build_intercept_design(family));
    let null_fit = fit_design(&build_design(family, covariates));
    if null_fit.deviance <= MIN_DEVIANCE_FRACTION * intercept_fit.deviance || !null_fit.deviance.is_finite() {
        return Err(ScanError::NoResidualVariance { target: data.frame.response.target.clone() });
    }
    let residuals = StandardizedResiduals::new(&null_fit.residual, covariates.column_count());
    Ok((ScanResponse::Linear(residuals), null_fit.coefficients))
}

fn build_scope(
    data: &TrainingData,
    options: &ScanOptions,
    columns: &[TernaryColumn],
    response: &ScanResponse,
    test_count: u64,
) -> Scope {
    let (frame, mut notices) = (&data.frame, data.collect_notices());
    let has_heavy_tails = matches!(response, ScanResponse::Linear(residuals) if residuals.tails.is_some());
    if has_heavy_tails && data.family.is_quadratic() {
        notices.push(ScanNotice::HeavyTails { target: frame.response.target.clone() }.into());
    }
    let pooled_columns = columns.iter().filter(|column| column.is_pooled);
    Scope {
        options: options.clone(),
        response: frame.response.clone(),
        covariates: data.covariates.schemas.iter().map(|schema| schema.name.clone()).collect(),
        rows: data.row_count(),
        dropped: frame.dropped_rows,
        columns: columns.len(),
        pooled: pooled_columns.map(|pooled| pooled.column.name.clone()).collect(),
        left_out: frame.predictor_indices.len() - columns.len() + data.identifier_names.len(),
        tests: test_count,
        threshold: SIGNIFICANCE_LEVEL / test_count as f64,
        notices,
    }
}
