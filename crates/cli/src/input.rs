//! Reads the results of earlier commands: models, scan hits, shards and checkpoints.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result, bail};
use boolgrow::model::Model;
use boolgrow_io::ReadOptions;
use serde::de::DeserializeOwned;

/// The column of a scan's CSV file that holds each hit's rule.
const RULE_COLUMN: &str = "rule";

/// Reads the model file at `path`, or standard input for `-`.
pub(crate) fn read_model(path: &Path) -> boolgrow::Result<Model> {
    match path == "-" {
        true => boolgrow_io::read_model_from(std::io::stdin(), "standard input"),
        false => boolgrow_io::read_model(path),
    }
}

/// The selected rules of the model file at `path`.
pub(crate) fn read_model_rules(path: &Path) -> Result<Vec<String>> {
    match read_model(path)? {
        Model::Logic(model) if !model.fit.terms.is_empty() => {
            Ok(model.fit.rules().map(ToString::to_string).collect())
        }
        _ => bail!("--rules-from needs a model with rules, and {} has none", path.display()),
    }
}

/// The rules of the hits in the scan's CSV file at `path`, best first.
pub(crate) fn read_hit_rules(path: &Path) -> Result<Vec<String>> {
    let columns = vec![RULE_COLUMN.to_owned()];
    let options = ReadOptions { only: Some(columns.clone()), text: columns, ..ReadOptions::default() };
    let describe_error =
        || format!("--start-from needs the CSV file that `scan` wrote, not {}", path.display());
    let table = boolgrow_io::read(path, &options, &boolgrow::Silent).with_context(describe_error)?;
    let (codes, rules) = table.column(RULE_COLUMN).with_context(describe_error)?.labels();
    Ok(codes.iter().filter_map(|&code| rules.get(code as usize).cloned()).collect())
}

/// Reads the JSON file at `path`. An error says that the file is not `expected_contents`.
pub(crate) fn read_json<T: DeserializeOwned>(path: &Path, expected_contents: &str) -> Result<T> {
    let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    serde_json::from_reader(BufReader::new(file))
        .with_context(|| format!("{} is not {expected_contents}", path.display()))
}
