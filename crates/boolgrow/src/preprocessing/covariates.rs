//! The standardised design matrix of the covariates.

use boolgrow_messages::{ColumnUse, OptionName, PreprocessingError, Result};
use boolgrow_table::{Column, ColumnSchema, Values};

use super::covariate_curves::{CovariateCurve, CurveOptions, append_curves};
use super::model_frame::ModelFrame;
use super::numeric_columns::read_numeric_column;
use crate::glm::{Design, Family, build_intercept_design, find_aliased_columns};
use crate::numeric::dot;
use crate::rules::{Condition, Predicate};

/// The maximum number of covariate coefficients, over all linear predictors. The cost of every fit is
/// quadratic in it, and an identifier column would exceed it.
const MAX_DESIGN_COLUMN_COUNT: usize = 500;

/// One column of the covariates' design: a numeric covariate, or the indicator of a level.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Regressor {
    /// The covariate's name or, for an indicator, its condition in rule syntax.
    pub name: String,
    /// The name of the source column.
    pub column: String,
    /// The level of an indicator.
    pub level: Option<String>,
    /// The weighted mean that was subtracted.
    pub mean: f64,
    /// The divisor after centring: the weighted standard deviation, or 1 for a constant.
    pub scale: f64,
}

/// The covariates of a model frame, standardised and of full rank. A text column has treatment
/// contrasts, with its first level as the reference.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Covariates {
    /// The design matrix, without an intercept.
    pub design: Design,
    /// The description of each of the first columns of `design`.
    pub regressors: Vec<Regressor>,
    /// The curves, whose functions are the remaining columns of `design`.
    pub curves: Vec<CovariateCurve>,
    /// The schemas of the source columns of `regressors`.
    pub schemas: Vec<ColumnSchema>,
    /// The names of the aliased regressors: constant (within strata), or collinear with earlier ones.
    pub dropped_names: Vec<String>,
}

impl Covariates {
    /// The covariates of `frame`, without those that are aliased under `family`, which has the same rows.
    pub fn from_model_frame(frame: &ModelFrame, family: &dyn Family) -> Result<Self> {
        let mut covariates = Self {
            design: Design::new(frame.table.rows()),
            regressors: Vec::new(),
            curves: Vec::new(),
            schemas: Vec::new(),
            dropped_names: Vec::new(),
        };
        if frame.covariate_indices.is_empty() {
            return Ok(covariates);
        }
        let mut builder = DesignBuilder::new(frame, family);
        for &index in &frame.covariate_indices {
            let column = &frame.table.columns()[index];
            let schema = ColumnSchema::from_column(column, frame.outcome.weights.as_deref());
            if let Values::Text { .. } = column.values {
                let (codes, levels) = column.labels();
                covariates.dropped_names.extend((levels.len() == 1).then(|| column.name.clone()));
                builder.push_indicators(&schema, &codes, levels)?;
            } else {
                builder.push_numeric_column(frame, column)?;
            }
            covariates.schemas.push(schema);
        }
        covariates.add_identifiable_regressors(builder, family);
        Ok(covariates)
    }

    /// Adds the curves that `options` select for the numeric covariates.
    pub fn add_curves(
        &mut self,
        frame: &ModelFrame,
        family: &dyn Family,
        options: &CurveOptions,
    ) -> Result<()> {
        let numeric_regressors = self.regressors.iter().filter(|regressor| regressor.level.is_none());
        let names = numeric_regressors.map(|regressor| &regressor.column);
        self.curves = append_curves(&mut self.design, names, frame, family, options)?;
        Ok(())
    }

    /// Adds the regressors of `builder` that are not aliased, and removes the schemas that none uses.
    fn add_identifiable_regressors(&mut self, builder: DesignBuilder, family: &dyn Family) {
        let DesignBuilder { design, regressors, .. } = builder;
        let is_aliased = find_aliased_columns(family, &design);
        for (index, regressor) in (design.column_count() - regressors.len()..).zip(regressors) {
            if is_aliased[index] {
                self.dropped_names.push(regressor.name);
            } else {
                self.design.push(design.column(index).iter().copied());
                self.regressors.push(regressor);
            }
        }
        self.schemas.retain(|schema| self.regressors.iter().any(|regressor| regressor.column == schema.name));
    }
}

/// Accumulates the family's intercept and every standardised regressor, including aliased ones.
struct DesignBuilder {
    design: Design,
    regressors: Vec<Regressor>,
    weights: Vec<f64>,
    max_regressor_count: usize,
}

impl DesignBuilder {
    fn new(frame: &ModelFrame, family: &dyn Family) -> Self {
        Self {
            design: build_intercept_design(family),
            regressors: Vec::new(),
            weights: frame.outcome.weights.clone().unwrap_or_else(|| vec![1.0; frame.table.rows()]),
            max_regressor_count: MAX_DESIGN_COLUMN_COUNT / family.predictor_count(),
        }
    }

    fn push_numeric_column(&mut self, frame: &ModelFrame, column: &Column) -> Result<()> {
        let values = read_numeric_column(&frame.table, &column.name, ColumnUse::Option(OptionName::Adjust))?;
        self.check_capacity(&column.name, 1)?;
        self.push_regressor(column.name.clone(), &column.name, None, values);
        Ok(())
    }

    /// Appends an indicator for each of `levels` but the first. `codes` has each row's index into them.
    fn push_indicators(&mut self, schema: &ColumnSchema, codes: &[u32], levels: Vec<String>) -> Result<()> {
        self.check_capacity(&schema.name, levels.len().saturating_sub(1))?;
        for (level_code, level) in (0..).zip(levels).skip(1) {
            let name = Condition::new(schema, Predicate::Level(level.clone())).to_string();
            let indicator = codes.iter().map(|&code| f64::from(code == level_code)).collect();
            self.push_regressor(name, &schema.name, Some(level), indicator);
        }
        Ok(())
    }

    fn push_regressor(&mut self, name: String, column: &str, level: Option<String>, mut values: Vec<f64>) {
        let (mean, scale) = standardize_values(&mut values, &self.weights);
        self.design.push(values);
        self.regressors.push(Regressor { name, column: column.into(), level, mean, scale });
    }

    /// Fails if `added_count` more regressors, from `column`, would exceed the limit.
    fn check_capacity(&self, column: &str, added_count: usize) -> Result<()> {
        let max_column_count = self.max_regressor_count;
        if self.regressors.len() + added_count > max_column_count {
            return Err(PreprocessingError::TooManyCovariateColumns {
                column: column.into(),
                max_column_count,
            }
            .into());
        }
        Ok(())
    }
}

/// Centres and scales `values` under `weights`, and returns their mean and scale. Constants become 0.
fn standardize_values(values: &mut [f64], weights: &[f64]) -> (f64, f64) {
    // Subtracting the first value makes a constant column exactly 0, whatever the rounding of its mean.
    let shift = values.first().copied().unwrap_or(0.0);
    values.iter_mut().for_each(|value| *value -= shift);
    let total_weight: f64 = weights.iter().sum();
    let mean = dot(values, weights) / total_weight;
    let sum_of_squares: f64 =
        values.iter().zip(weights).map(|(value, weight)| weight * (value - mean).powi(2)).sum();
    let scale = Some((sum_of_squares / total_weight).sqrt()).filter(|&scale| scale > 0.0).unwrap_or(1.0);
    values.iter_mut().for_each(|value| *value = (*value - mean) / scale);
    (shift + mean, scale)
}
