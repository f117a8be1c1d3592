//! The history of Farlow's search: the RMAX and the best survivors of each generation.

use boolgrow::search::GenerationHistory;

use super::grid::{CaptionedGrid, Grid, format_selection_marker};
use crate::format::{format_count, format_percent};

/// One row for each stored survivor of each generation. RMAX is the checking count of the first survivor.
pub(crate) fn build_generation_table(history: &GenerationHistory) -> CaptionedGrid {
    let caption = format!(
        "Each generation's best rules, and the rows that they predict of {} training and {} checking rows:",
        format_count(history.training_row_count),
        format_count(history.checking_row_count)
    );
    let mut grid = Grid::new(&["", ">Generation", ">RMAX", ">Training", ">Checking", ">Function", "Rule"]);
    for (index, generation) in history.generations.iter().enumerate() {
        let accuracy = format_percent(generation.rmax as f64 / history.checking_row_count as f64);
        // Only the first row of a generation has these cells.
        let mut generation_cells = [
            format_selection_marker(index == history.selected_index),
            format_count(index + 1),
            format!("{} ({accuracy})", format_count(generation.rmax)),
        ];
        for survivor in &generation.survivors {
            let survivor_cells = [
                format_count(survivor.training_correct_count),
                format_count(survivor.checking_correct_count),
                format_count(survivor.function),
                survivor.expression.clone(),
            ];
            grid.push(std::mem::take(&mut generation_cells).into_iter().chain(survivor_cells));
        }
    }
    CaptionedGrid { caption, grid }
}
