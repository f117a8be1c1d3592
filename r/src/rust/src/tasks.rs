//! The calls into the library. Nothing here calls R.

use std::path::PathBuf;

use boolgrow::data::Table;
use boolgrow::messages::BindingError;
use boolgrow::model::Model;
use boolgrow::poly::{self, PolyOptions};
use boolgrow::{Observer, Options, Result, scan, with_threads};
use boolgrow_report::{Notation, Report, export, text};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::columns::{ColumnView, build_table};
use crate::reply::Reply;

/// One call from R.
#[derive(Deserialize)]
pub(crate) struct Request {
    task: Task,
    /// The row count of the data, which may have no columns.
    row_count: Option<usize>,
    /// The fields of [`Options`].
    #[serde(default)]
    options: Map<String, Value>,
    /// The fields of [`PolyOptions`], of the scan's options or of [`ModelOptions`].
    #[serde(default)]
    task_options: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Task {
    Fit,
    Poly,
    Cv,
    PolyCv,
    Test,
    Scan,
    #[serde(untagged)]
    OnModel(ModelTask),
}

/// A task that takes a fitted model.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum ModelTask {
    Open,
    Show,
    Predict,
    Contributions,
    Rules,
    Report,
}

/// The options of a [`ModelTask`].
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ModelOptions {
    /// The model file to read, if the request carries no model.
    path: Option<PathBuf>,
    size: Option<usize>,
    prevalence: Option<f64>,
    horizon: Option<usize>,
    times: Option<Vec<f64>>,
    notation: Option<Notation>,
}

impl Request {
    /// Runs the task on the data in `columns`, and on the model file in `model_json` if it takes one.
    pub fn run(&self, columns: &[ColumnView], model_json: &[u8], observer: &dyn Observer) -> Result<Reply> {
        let options: Options = parse_options(&self.options)?;
        with_threads(options.threads, || {
            let table = build_table(columns, self.row_count.unwrap_or(0))?;
            Ok(match self.task {
                Task::Fit => Reply::from_model(&boolgrow::fit(table, &options, observer)?.into()),
                Task::Poly => {
                    let model = poly::poly(&table, &self.get_poly_options(&options)?, observer)?;
                    Reply::from_model(&Model::Polynomial(model))
                }
                Task::Cv => {
                    let result = boolgrow::cross_validate(table, &options, observer)?;
                    Reply::from_cross_validation(&result, text::get_size_unit(None))
                }
                Task::PolyCv => {
                    let options = self.get_poly_options(&options)?;
                    let result = poly::cross_validate(&table, &options, observer)?;
                    Reply::from_cross_validation(&result, text::get_size_unit(Some(options.method)))
                }
                Task::Test => {
                    Reply::from_permutation_test(&boolgrow::permutation_test(table, &options, observer)?)
                }
                Task::Scan => Reply::from_scan(&scan::scan(
                    table,
                    &options,
                    &parse_options(&self.task_options)?,
                    observer,
                )?),
                Task::OnModel(task) => self.run_model_task(task, &table, model_json)?,
            })
        })
    }

    fn get_poly_options(&self, common: &Options) -> Result<PolyOptions> {
        Ok(PolyOptions { common: common.clone(), ..parse_options(&self.task_options)? })
    }

    fn run_model_task(&self, task: ModelTask, table: &Table, model_json: &[u8]) -> Result<Reply> {
        let options: ModelOptions = parse_options(&self.task_options)?;
        let model = match &options.path {
            Some(path) => boolgrow_io::read_model(path)?,
            None => Model::from_json(model_json)?,
        };
        let model = model.with_adjustments(options.size, options.prevalence)?;
        Ok(match task {
            ModelTask::Open => Reply::from_model(&model),
            ModelTask::Show => match options.notation {
                Some(notation) => json!({ "text": export(&model, notation)? }).into(),
                None => Reply::from_model_text(&model),
            },
            ModelTask::Predict => Reply::from_prediction(match (options.horizon, options.times) {
                (Some(horizon), _) => model.forecast(table, horizon)?,
                (_, Some(times)) => model.predict_survival(table, &times)?,
                _ => model.predict(table)?,
            }),
            ModelTask::Contributions => Reply::from_columns(model.predict_contributions(table)?, &[]),
            ModelTask::Rules => Reply::from_rule_indicators(&model, table)?,
            ModelTask::Report => {
                Reply::from_report(&Report::of_model(&model, self.row_count.map(|_| table))?)
            }
        })
    }
}

/// Deserialises options that all have defaults. An error names the invalid option.
fn parse_options<T: DeserializeOwned>(fields: &Map<String, Value>) -> Result<T> {
    serde_path_to_error::deserialize(fields).map_err(|error| {
        let name = error.path().iter().next().map(ToString::to_string);
        let cause = error.inner().to_string().replace("usize", "a count").replace("u64", "a count");
        BindingError::InvalidArgument { name, cause }.into()
    })
}
