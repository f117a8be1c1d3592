//! The out-of-bag score, importances and selection frequencies of a bagged model.

use boolgrow::messages::{Interface, OptionName, TaskName};
use boolgrow::model::{Ensemble, Importance};

use super::grid::{CaptionedGrid, Grid};
use super::scores::describe_score;
use crate::format::{format_count, format_number, format_percent};

/// The maximum number of rows in each table.
const MAX_ROW_COUNT: usize = 10;

/// The out-of-bag score of `ensemble` as a caption with no table, then each of its non-empty rankings.
pub(crate) fn build_ensemble_tables(ensemble: &Ensemble, interface: &dyn Interface) -> Vec<CaptionedGrid> {
    let summary = CaptionedGrid {
        caption: format!(
            "{} averages {} bags. Out of bag: {}.",
            interface.format_task(TaskName::Predict),
            format_count(ensemble.bags.len()),
            describe_score(&ensemble.out_of_bag)
        ),
        grid: Grid::default(),
    };
    let pairs = ensemble.pairs.iter().map(|pair| (pair.bag_fraction, pair.name.join(", ")));
    let rules = ensemble.rules.iter().map(|rule| (rule.bag_fraction, rule.name.to_string()));
    let rankings = [
        CaptionedGrid {
            caption: "The rise in out-of-bag deviance when a column is permuted:".into(),
            grid: build_importance_table("Column", &ensemble.variables),
        },
        CaptionedGrid {
            caption: "The rise when a conjunction is taken from its rule:".into(),
            grid: build_importance_table("Conjunction", &ensemble.conjunctions),
        },
        CaptionedGrid {
            caption: "The columns that share a rule most often:".into(),
            grid: build_frequency_table("Pair", pairs),
        },
        CaptionedGrid {
            caption: format!(
                "The rules that are chosen most often ({} has the whole lists):",
                interface.format_option(OptionName::Json)
            ),
            grid: build_frequency_table("Rule", rules),
        },
    ];
    [summary]
        .into_iter()
        .chain(rankings.into_iter().filter(|ranking| !ranking.grid.rows.is_empty()))
        .collect()
}

fn build_importance_table(name_title: &str, entries: &[Importance<impl ToString>]) -> Grid {
    let mut grid = Grid::new(&[">Importance", ">Bags", name_title]);
    for entry in entries.iter().take(MAX_ROW_COUNT) {
        grid.push([
            format_number(entry.importance),
            format_percent(entry.bag_fraction),
            entry.name.to_string(),
        ]);
    }
    grid
}

/// A table of `entries`, each of which is the fraction of bags that contain an item, and its name.
fn build_frequency_table(name_title: &str, entries: impl Iterator<Item = (f64, String)>) -> Grid {
    let mut grid = Grid::new(&[">Bags", name_title]);
    for (bag_fraction, name) in entries.take(MAX_ROW_COUNT) {
        grid.push([format_percent(bag_fraction), name]);
    }
    grid
}
