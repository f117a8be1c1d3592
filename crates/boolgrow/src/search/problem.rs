//! The input and the result of the default search.

use boolgrow_table::{ColumnSchema, Table};

use crate::glm::{ColumnEffect, Design, Family};
use crate::preprocessing::SearchSummary;
use crate::rules::Rule;

/// The data of a search. `table`, `family` and `covariates` have the same rows.
#[derive(Clone, Copy)]
pub(crate) struct SearchProblem<'a> {
    pub table: &'a Table,
    /// The indices in `table` of the columns that rules may use.
    pub predictor_indices: &'a [usize],
    /// The response and its likelihood.
    pub family: &'a dyn Family,
    /// The columns that are in every model: of full rank, of moderate scale, and without an intercept.
    pub covariates: &'a Design,
}

/// One model on the path.
#[derive(Clone, Debug)]
pub(crate) struct PathEntry {
    /// The simplified rules.
    pub rules: Vec<Rule>,
    /// The main effects, each with the name of its column.
    pub effects: Vec<(String, ColumnEffect)>,
    /// The deviance, on the scale of [`Family::compute_loss`], plus the cost of any main effects.
    pub loss: f64,
    /// The complexity penalty, on the same scale and before any penalty factor.
    pub penalty: f64,
}

impl PathEntry {
    pub fn leaf_count(&self) -> usize {
        self.rules.iter().map(Rule::leaf_count).sum()
    }

    /// The names of the columns that it reads, with repeats.
    pub fn list_column_names(&self) -> impl Iterator<Item = &str> {
        let leaf_columns = self.rules.iter().flat_map(Rule::leaves).map(|leaf| leaf.column.as_str());
        leaf_columns.chain(self.effects.iter().map(|(column, _)| column.as_str()))
    }
}

/// The result of the default search.
#[derive(Clone, Debug)]
pub(crate) struct SearchResult {
    /// The best model of each leaf count, in increasing order from the null model.
    pub path: Vec<PathEntry>,
    /// The index in `path` of the model with the lowest penalised loss.
    pub selected_index: usize,
    /// The columns that the rules in `path` use.
    pub inputs: Vec<ColumnSchema>,
    /// The encoding of the predictors, and the extent of the search.
    pub summary: SearchSummary,
}
