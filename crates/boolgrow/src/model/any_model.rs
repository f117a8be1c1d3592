//! A model of any kind, as a model file holds it.

use std::collections::BTreeMap;

use boolgrow_messages::{ModelError, OptionName, PolynomialError};
use boolgrow_table::{ColumnSchema, Table};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::contributions::compute_contributions;
use super::file;
use super::importance::{compute_term_variances, compute_total_sobol_effects};
use super::logic::LogicModel;
use super::polynomial::PolyModel;
use super::prediction::Prediction;
use super::predictor::Predictor;
use super::survival::{append_survival_columns, compute_cumulative_hazards};
use crate::Result;
use crate::preprocessing::Response;
use crate::rules::RuleEvaluator;

/// A fitted model of any kind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind")]
#[expect(clippy::large_enum_variant, reason = "models are held one at a time")]
pub enum Model {
    /// A logic regression, with its ensemble if it has one.
    #[serde(rename = "logic")]
    Logic(Box<LogicModel>),
    /// A polynomial network.
    #[serde(rename = "polynomial")]
    Polynomial(PolyModel),
}

impl From<LogicModel> for Model {
    fn from(model: LogicModel) -> Self {
        Self::Logic(Box::new(model))
    }
}

impl Model {
    /// The newest version of the model file. A model that uses none of its additions is written as version 1.
    pub const FORMAT_VERSION: u64 = file::FORMAT_VERSION;

    /// The size of the largest model file that is read.
    pub const MAX_FILE_BYTES: usize = file::MAX_FILE_BYTES;

    /// The contents of the model's file. Equal models give equal bytes.
    pub fn to_json(&self) -> String {
        // A release that reads only earlier versions would ignore the part that needs a later one.
        let version = match self {
            Self::Logic(model) if model.iter_fits().any(|fit| fit.iter_column_effects().next().is_some()) => {
                3
            }
            _ if self.missing_tokens().is_some() => 2,
            _ => 1,
        };
        file::serialize_model(self, version)
    }

    /// Parses the contents of a model file, and validates the model.
    pub fn from_json(json: impl AsRef<[u8]>) -> Result<Self> {
        let model: Self = file::deserialize_model(json.as_ref())?;
        model
            .as_predictor()
            .validate()
            .map_err(|error| ModelError::Inconsistent { source: Box::new(error) })?;
        Ok(model)
    }

    /// The JSON Schema of the model file.
    pub fn schema() -> String {
        file::generate_schema::<Self>()
    }

    /// The response and its family.
    pub fn response(&self) -> &Response {
        match self {
            Self::Logic(model) => &model.response,
            Self::Polynomial(model) => &model.response,
        }
    }

    /// The tokens for a missing value in the training file, unless they were the default ones.
    pub fn missing_tokens(&self) -> Option<&[String]> {
        match self {
            Self::Logic(model) => model.missing_tokens.as_deref(),
            Self::Polynomial(model) => model.missing_tokens.as_deref(),
        }
    }

    fn as_predictor(&self) -> &dyn Predictor {
        match self {
            Self::Logic(model) => &**model,
            Self::Polynomial(model) => model,
        }
    }

    /// The model at another `size` on its path, and for another `prevalence`, where those are given.
    ///
    /// See [`LogicModel::with_max_leaf_count`] and [`LogicModel::with_prevalence`]. Fails if either is
    /// given for another kind of model.
    pub fn with_adjustments(self, size: Option<usize>, prevalence: Option<f64>) -> Result<Self> {
        let Self::Logic(mut model) = self else {
            return match size.map(|_| OptionName::Size).or(prevalence.map(|_| OptionName::Prevalence)) {
                Some(option) => Err(ModelError::LogicModelRequired { option }.into()),
                None => Ok(self),
            };
        };
        if let Some(max_leaf_count) = size {
            *model = model.with_max_leaf_count(max_leaf_count);
        }
        if let Some(prevalence) = prevalence {
            *model = model.with_prevalence(prevalence)?;
        }
        Ok(Self::Logic(model))
    }

    /// The distinct columns that [`predict`](Self::predict) reads.
    pub fn get_required_columns(&self) -> Vec<&ColumnSchema> {
        let mut seen_names = foldhash::HashSet::default();
        let schemas = self.as_predictor().get_required_columns();
        schemas.into_iter().filter(|schema| seen_names.insert(&schema.name)).collect()
    }

    /// Predicts each row of `table`. Columns are matched by name, and only those in use are needed.
    pub fn predict(&self, table: &Table) -> Result<Prediction> {
        self.check_required_columns(table)?;
        self.as_predictor().predict(table)
    }

    fn check_required_columns(&self, table: &Table) -> Result<()> {
        let names = self.get_required_columns().into_iter().map(|schema| &schema.name);
        let columns: Vec<String> =
            names.filter(|name| table.find_column_index(name).is_none()).cloned().collect();
        if !columns.is_empty() {
            return Err(ModelError::MissingColumns { columns }.into());
        }
        Ok(())
    }

    /// The result of [`predict`](Self::predict), with a column `survival_<time>` for each of `times`: the
    /// probability of no event until then. Fails unless this is a survival model with no strata.
    pub fn predict_survival(&self, table: &Table, times: &[f64]) -> Result<Prediction> {
        let baseline_hazard = match self {
            Self::Logic(model) => model.baseline_hazard.as_ref(),
            Self::Polynomial(_) => None,
        };
        let cumulative_hazards = compute_cumulative_hazards(self.response().family, baseline_hazard, times)?;
        let mut prediction = self.predict(table)?;
        append_survival_columns(&mut prediction, times, &cumulative_hazards);
        Ok(prediction)
    }

    /// Each row's linear predictor, divided into a column `contribution_<term>` for the intercept and for
    /// each rule, main effect and covariate. With bags, each is a mean over them. Fails for a network.
    pub fn predict_contributions(&self, table: &Table) -> Result<Vec<(String, Vec<f64>)>> {
        let Self::Logic(model) = self else {
            return Err(ModelError::LogicModelRequired { option: OptionName::Contributions }.into());
        };
        self.check_required_columns(table)?;
        compute_contributions(model, &RuleEvaluator::for_new_data(table, model.get_required_columns())?)
    }

    /// Forecasts `horizon` rows past the end of a time series: see [`PolyModel::forecast`].
    pub fn forecast(&self, table: &Table, horizon: usize) -> Result<Prediction> {
        match self {
            Self::Polynomial(model) => model.forecast(table, horizon),
            Self::Logic(_) => Err(PolynomialError::NotTimeSeries.into()),
        }
    }

    /// Each column's fraction of the variation in the predictions. The fractions sum to 1, unless there
    /// are none.
    ///
    /// The variance that a rule contributes to the linear predictor is divided equally among its leaves,
    /// a main effect's goes to its column, and both are summed over all bags; covariates get none.
    /// In a network, a column's fraction is proportional to its total Sobol index, with every column uniform on its training range. These values describe the
    /// model, and are no test of significance.
    ///
    /// ```
    /// use boolgrow::model::Model;
    /// use boolgrow::{Options, Silent, Simulation};
    ///
    /// let data = boolgrow::simulate(&Simulation { rules: vec!["x1 & !x2".into()], ..Default::default() })?;
    /// let importances = Model::from(boolgrow::fit(&data, &Options::new("y"), &Silent)?).importances()?;
    /// assert_eq!(importances, [("x1".to_owned(), 0.5), ("x2".to_owned(), 0.5)].into());
    /// # Ok::<(), boolgrow::Error>(())
    /// ```
    pub fn importances(&self) -> Result<BTreeMap<String, f64>> {
        let mut importances = match self {
            Self::Logic(model) => compute_term_variances(model),
            Self::Polynomial(model) => compute_total_sobol_effects(model)?,
        };
        importances.retain(|_, importance| *importance > 0.0);
        let total: f64 = importances.values().sum();
        importances.values_mut().for_each(|importance| *importance /= total);
        Ok(importances)
    }
}
