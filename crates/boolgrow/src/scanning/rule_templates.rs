//! The Boolean rules of a table: one level of each column against the rest, joined by gates.

use super::contingency_table::{CellTotals, ContingencyTable, TableShape, get_cell_level};
use super::ternary_column::TernaryColumn;
use crate::Bits;
use crate::rules::{Expr, Gate, Rule};

/// Every rule that uses each of two or three leaves once, up to complement: 5 or 57 of them.
#[derive(Clone, Debug)]
pub(super) struct RuleTemplates {
    /// Each template and its truth table, those with fewer xors first.
    templates: Vec<(Expr<usize>, u8)>,
}

/// A rule of a table.
#[derive(Clone, Copy, Debug)]
pub(super) struct TableRule {
    template_index: usize,
    truth_table: u8,
    /// The level that each column's leaf selects.
    levels: [usize; 3],
}

impl TableRule {
    /// Whether the rule holds in `cell`.
    pub fn is_true_in(&self, cell: usize) -> bool {
        self.truth_table >> get_leaf_assignment(cell, self.levels) & 1 == 1
    }
}

/// Which leaves are true in `cell`, one per bit.
fn get_leaf_assignment(cell: usize, levels: [usize; 3]) -> usize {
    (0..3).map(|column| usize::from(get_cell_level(cell, column) == levels[column]) << column).sum()
}

/// Merges the other two levels of the last column of `groups`. Whether it has `level` becomes the
/// lowest bit of a cell's index.
#[inline]
fn collapse_last_column<const LENGTH: usize>(cells: &[CellTotals], level: usize) -> [CellTotals; LENGTH] {
    let get_level_cells = |offset: usize| &cells[(level + offset) % 3 * LENGTH / 2..][..LENGTH / 2];
    let (selected, next, last) = (get_level_cells(0), get_level_cells(1), get_level_cells(2));
    std::array::from_fn(
        |index| if index % 2 == 1 { selected[index / 2] } else { next[index / 2] + last[index / 2] },
    )
}

/// The sum of every subset of four cells.
fn sum_subsets(cells: &[CellTotals]) -> [CellTotals; 16] {
    let mut sums = [CellTotals::default(); 16];
    for subset in 1..16usize {
        sums[subset] = sums[subset & (subset - 1)] + cells[subset.trailing_zeros() as usize];
    }
    sums
}

impl RuleTemplates {
    pub fn new(order: usize) -> Self {
        let combine_with_leaf = |a: &Expr<usize>, b: usize| {
            let combinations = [Gate::And, Gate::Xor]
                .into_iter()
                .flat_map(|gate| (0..4).map(move |negations| (gate, negations)));
            let combine = |(gate, negations): (Gate, u8)| {
                Expr::join(
                    gate,
                    [a.clone().negated_if(negations & 1 != 0), Expr::Leaf(b, negations & 2 != 0)],
                )
            };
            combinations.map(combine).collect::<Vec<_>>()
        };
        let mut rules = match order {
            2 => combine_with_leaf(&Expr::leaf(0), 1),
            _ => [[0, 1, 2], [0, 2, 1], [1, 2, 0]]
                .into_iter()
                .flat_map(|[a, b, c]| {
                    combine_with_leaf(&Expr::leaf(a), b)
                        .into_iter()
                        .flat_map(move |pair| combine_with_leaf(&pair, c))
                })
                .collect(),
        };
        rules.sort_by_key(Expr::xor_count);
        let mut templates: Vec<(Expr<usize>, u8)> = Vec::new();
        for rule in rules {
            let truth_table =
                rule.evaluate(8, &mut |leaf| Bits::from_fn(8, |assignment| assignment >> leaf & 1 == 1));
            let truth_table = truth_table.words()[0] as u8;
            if templates.iter().all(|&(_, other)| other != truth_table && other != !truth_table) {
                templates.push((rule, truth_table));
            }
        }
        Self { templates }
    }

    /// The number of rules that [`find_best_rule`](Self::find_best_rule) tries in a table of this `shape`.
    pub fn count_rules(&self, shape: TableShape) -> usize {
        self.templates.len() * 3usize.pow(shape.ternary_count as u32)
    }

    /// The rule whose two sides have the highest total `compute_fit`, and that total, if it exceeds
    /// `threshold`. Ties go to the earliest rule.
    #[inline]
    pub fn find_best_rule(
        &self,
        table: &ContingencyTable,
        threshold: f64,
        compute_fit: impl Fn(CellTotals) -> f64,
    ) -> Option<(TableRule, f64)> {
        // Of two levels, either is the other's complement. The middle level is the last choice.
        let leaves = [0, 1, 2].map(|column| {
            let nonempty_levels =
                [0, 2, 1].into_iter().filter(move |&level| table.margins[column][level].row_count > 0.0);
            nonempty_levels.take(if table.count_levels(column) == 3 { 3 } else { 1 })
        });
        let (mut best, mut best_fit) = (None, threshold);
        for c in leaves[2].clone() {
            let by_c: [CellTotals; 18] = collapse_last_column(&table.padded_cells, c);
            for b in leaves[1].clone() {
                let by_b: [CellTotals; 12] = collapse_last_column(&by_c, b);
                for a in leaves[0].clone() {
                    // No rule of these leaves fits better than their 2 x 2 x 2 table does.
                    let leaf_cells: [CellTotals; 8] = collapse_last_column(&by_b, a);
                    if leaf_cells.iter().map(|&cell| compute_fit(cell)).sum::<f64>() <= best_fit {
                        continue;
                    }
                    let (lower, upper) = (sum_subsets(&leaf_cells[..4]), sum_subsets(&leaf_cells[4..]));
                    for (template_index, &(_, truth_table)) in self.templates.iter().enumerate() {
                        let inside =
                            lower[usize::from(truth_table & 15)] + upper[usize::from(truth_table >> 4)];
                        let fit = compute_fit(inside) + compute_fit(table.total - inside);
                        if fit > best_fit + 1e-8 {
                            (best, best_fit) =
                                (Some(TableRule { template_index, truth_table, levels: [a, b, c] }), fit);
                        }
                    }
                }
            }
        }
        best.map(|table_rule| (table_rule, best_fit))
    }

    /// The rule `table_rule` of `columns` in its simplest form, and in the polarity with fewer negations.
    pub fn build_rule(&self, table_rule: TableRule, columns: &[&TernaryColumn]) -> Rule {
        let rule = self.templates[table_rule.template_index]
            .0
            .substitute(&mut |&leaf| columns[leaf].get_level_rule(table_rule.levels[leaf]));
        // Leaves are numbered by column, so that they print in the columns' order.
        let mut leaves = rule.leaves();
        leaves.sort_by_key(|leaf| columns.iter().position(|column| column.column.name == leaf.column));
        let numbered = rule.map(|leaf| leaves.iter().position(|other| *other == leaf).unwrap_or(0));
        let (plain, complement) = (numbered.simplified(), (!numbered).simplified());
        let simplest = if complement.negation_count() < plain.negation_count() { complement } else { plain };
        simplest.map(|&number| leaves[number].clone())
    }
}
