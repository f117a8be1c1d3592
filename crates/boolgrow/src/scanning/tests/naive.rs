//! A scan from the definitions: every tuple, a regression on its rows, and every rule.

use std::collections::{BTreeMap, BTreeSet};

use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::simulation::SimulatedStudy;
use crate::Bits;
use crate::glm::{Binary, Family, Linear, build_intercept_design, newton};
use crate::scanning::options::ScanTest;

#[derive(Debug)]
pub struct NaiveResult {
    pub rows: usize,
    pub statistic: f64,
    pub df: u32,
    /// With the Bonferroni factor, it can exceed 1.
    pub p: f64,
}

pub fn list_tuples(columns: usize, order: usize) -> Vec<Vec<usize>> {
    if order == 0 {
        return vec![Vec::new()];
    }
    let list_ending_in =
        |last| list_tuples(last, order - 1).into_iter().map(move |first| [first, vec![last]].concat());
    (0..columns).flat_map(list_ending_in).collect()
}

/// The rows in which a tuple's columns are all called.
struct CompleteCases<'a> {
    study: &'a SimulatedStudy,
    rows: Vec<usize>,
    /// The rows of each combination of values.
    cells: BTreeMap<Vec<u8>, Vec<usize>>,
    /// For each column, the cells of each value that it has, one cell per bit.
    levels: Vec<Vec<u32>>,
}

impl<'a> CompleteCases<'a> {
    fn new(study: &'a SimulatedStudy, tuple: &[usize]) -> Self {
        let is_complete = |&row: &usize| tuple.iter().all(|&column| !study.columns[column][row].is_nan());
        let rows: Vec<usize> = (0..study.response.len()).filter(is_complete).collect();
        let mut cells: BTreeMap<Vec<u8>, Vec<usize>> = BTreeMap::new();
        for &row in &rows {
            cells
                .entry(tuple.iter().map(|&column| study.columns[column][row] as u8).collect())
                .or_default()
                .push(row);
        }
        let level = |column: usize, value| {
            (0..).zip(cells.keys()).map(|(bit, key)| u32::from(key[column] == value) << bit).sum()
        };
        let levels = (0..tuple.len())
            .map(|column| (0..3).map(|value| level(column, value)).filter(|&set| set != 0).collect());
        Self { study, rows, levels: levels.collect(), cells }
    }

    /// Minus twice the log-likelihood of a regression on any covariate and on these sets of cells.
    fn compute_loss(&self, sets: impl IntoIterator<Item = u32>) -> f64 {
        let rows =
            || (0..).zip(self.cells.values()).flat_map(|(bit, rows)| rows.iter().map(move |&row| (bit, row)));
        let y: Vec<f64> = rows().map(|(_, row)| self.study.response[row]).collect();
        let family: Box<dyn Family> = match self.study.is_binary() {
            true => Box::new(Binary::new(&Bits::from_test(&y, |y| y > 0.0), None)),
            false => Box::new(Linear::new(&y, None)),
        };
        let mut design = build_intercept_design(&*family);
        self.study.covariate.iter().for_each(|z| design.push(rows().map(|(_, row)| z[row])));
        sets.into_iter().for_each(|set| design.push(rows().map(|(bit, _)| f64::from(set >> bit & 1))));
        family.compute_loss(newton(&*family, &design, &[], 0.0, 1e-9).deviance)
    }

    /// The rule whose two groups fit best.
    fn find_best_rule(&self, rules: &[u32]) -> u32 {
        let sums = self
            .cells
            .values()
            .map(|rows| [rows.len() as f64, rows.iter().map(|&row| self.study.response[row]).sum()]);
        let sums: Vec<[f64; 2]> = sums.collect();
        let fit = |set: u32| {
            let inside = sums.iter().enumerate().filter(|(bit, _)| set >> bit & 1 == 1);
            let [n, s] = inside.fold([0.0; 2], |[n, s], (_, cell)| [n + cell[0], s + cell[1]]);
            let term = |count: f64| if count > 0.0 { count * (count / n).ln() } else { 0.0 };
            if self.study.is_binary() { term(s) + term(n - s) } else { s * s / n.max(1.0) }
        };
        rules.iter().map(|&rule| (fit(rule) + fit(!rule), rule)).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1
    }

    /// The statistic and its degrees of freedom, given the `rule` of a logic test.
    fn compute_statistic(&self, rule: Option<u32>) -> (f64, usize) {
        let cells: usize = self.levels.iter().map(Vec::len).product();
        let (ratio, df, coefficients) = match rule {
            Some(rule) => {
                let singles = self.levels.iter().map(|levels| self.compute_loss(levels.clone()));
                (singles.fold(f64::MAX, f64::min) - self.compute_loss([rule]), 1, 2)
            }
            None => (
                self.compute_loss(self.levels.concat())
                    - self.compute_loss((0..self.cells.len()).map(|bit| 1 << bit)),
                cells - 1 - self.levels.iter().map(|levels| levels.len() - 1).sum::<usize>(),
                cells,
            ),
        };
        let rows = self.rows.len() as f64;
        let residual_df = rows - (coefficients + self.study.covariate.iter().len()) as f64;
        let bartlett = if residual_df < 1.0 { 0.0 } else { (residual_df + df as f64 / 2.0 - 1.0) / rows };
        (ratio.max(0.0) * if self.study.is_binary() { 1.0 } else { bartlett }, df)
    }
}

/// Every formula that uses each of `leaves` once, with its complement.
fn list_formulas(leaves: &[u32]) -> BTreeSet<u32> {
    if let [leaf] = *leaves {
        return [leaf, !leaf].into();
    }
    let mut formulas = BTreeSet::new();
    for (index, &leaf) in leaves.iter().enumerate() {
        for rest in list_formulas(&[&leaves[..index], &leaves[index + 1..]].concat()) {
            formulas
                .extend([leaf, !leaf].into_iter().flat_map(|leaf| [rest & leaf, rest | leaf, rest ^ leaf]));
        }
    }
    formulas
}

pub fn scan_all(study: &SimulatedStudy, order: usize, test: ScanTest) -> BTreeMap<Vec<usize>, NaiveResult> {
    let template_count = list_formulas(&[0xaaaa_aaaa, 0xcccc_cccc, 0xf0f0_f0f0][..order]).len() / 2;
    let test_tuple = |tuple: Vec<usize>| {
        let complete_cases = CompleteCases::new(study, &tuple);
        if complete_cases.levels.iter().any(|levels| levels.len() < 2) {
            return None;
        }
        let (mut rule, mut rule_count) = (None, 1);
        if test == ScanTest::Logic {
            let splits =
                complete_cases.levels.iter().map(|levels| &levels[..if levels.len() == 3 { 3 } else { 1 }]);
            let choices = splits.fold(vec![Vec::new()], |choices: Vec<Vec<u32>>, splits| {
                choices
                    .iter()
                    .flat_map(|first| splits.iter().map(|&next| [first, &[next][..]].concat()))
                    .collect()
            });
            let rules: Vec<u32> = choices
                .iter()
                .flat_map(|leaves| list_formulas(leaves))
                .filter(|rule| rule & 1 == 0)
                .collect();
            (rule, rule_count) =
                (Some(complete_cases.find_best_rule(&rules)), choices.len() * template_count);
        }
        let (statistic, df) = complete_cases.compute_statistic(rule);
        let p = rule_count as f64 * ChiSquared::new(df as f64).unwrap().sf(statistic);
        Some((tuple, NaiveResult { rows: complete_cases.rows.len(), statistic, df: df as u32, p }))
    };
    list_tuples(study.columns.len(), order).into_iter().filter_map(test_tuple).collect()
}

/// The statistic of one tuple with the study's covariate, given the `rule_mask` of a logic test.
pub fn compute_adjusted_statistic(
    study: &SimulatedStudy,
    tuple: &[usize],
    test: ScanTest,
    rule_mask: &Bits,
) -> f64 {
    let complete_cases = CompleteCases::new(study, tuple);
    let rule = (0..)
        .zip(complete_cases.cells.values())
        .map(|(bit, rows)| u32::from(rule_mask.get(rows[0])) << bit)
        .sum();
    complete_cases.compute_statistic((test == ScanTest::Logic).then_some(rule)).0
}
