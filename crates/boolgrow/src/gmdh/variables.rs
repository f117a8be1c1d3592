//! The encoding of predictor columns as the standardised variables that a network starts from.

use boolgrow_messages::{PolynomialError, PolynomialNotice};
use boolgrow_table::{ColumnType, Table, TextFormat, Values};
use rayon::prelude::*;

use super::formula::{Formula, Monomial};
use super::input_reader::InputReader;
use super::node::Node;
use super::value_range::ValueRange;
use crate::numeric::dot;
use crate::preprocessing::{is_identifier, is_identifier_name};
use crate::{Notice, Result};

/// The maximum number of levels of one column that get an indicator. The most frequent levels are kept.
const MAX_LEVEL_COUNT: usize = 256;

/// The maximum magnitude of a predictor. The difference of two larger values could overflow.
const MAX_MAGNITUDE: f64 = 1e307;

/// An input node that is not constant on the training rows.
pub(super) struct Variable {
    pub node: Node,
    /// Whether it has only two values, so that its powers are linear functions of it.
    pub is_two_valued: bool,
}

/// The candidate variables of the first `predictor_count` inputs of `reader`: numeric values, level
/// indicators and missingness indicators. `table` has the source columns.
pub(crate) fn create_predictor_formulas(
    reader: &InputReader,
    table: &Table,
    predictor_count: usize,
    notices: &mut Vec<Notice>,
) -> Vec<Formula> {
    let mut formulas = Vec::new();
    for input in 0..predictor_count {
        let (schema, values) = reader.get_column(input);
        let column = table.column(&schema.name).ok();
        if column.is_some_and(is_identifier) {
            // Distinct integers may also be years or doses, which a regression needs.
            if schema.column_type.get_numeric_fill().is_none() || is_identifier_name(&schema.name) {
                continue;
            }
            notices.push(PolynomialNotice::PossibleIdentifier { column: schema.name.clone() }.into());
        }
        if let (Values::Text { codes, .. }, ColumnType::Text { levels, .. }) = (values, &schema.column_type) {
            let level_codes = select_level_codes(&schema.name, codes, levels.len(), notices);
            formulas.extend(
                level_codes.into_iter().map(|code| Formula::Level { input, level: levels[code].clone() }),
            );
        } else {
            formulas.push(Formula::Column { input });
        }
        // Missing genotype calls reflect batch effects rather than biology.
        let is_genotype = matches!(schema.column_type, ColumnType::Dosage { .. })
            || column.is_some_and(|column| column.text_format == TextFormat::Genotypes);
        if !is_genotype && values.get_missing_mask().is_some_and(|missing| missing.count() > 1) {
            formulas.push(Formula::Missing { input });
        }
    }
    formulas
}

/// The codes of the levels that get an indicator, for a column with the given `codes` and `level_count`.
fn select_level_codes(
    column_name: &str,
    codes: &[u32],
    level_count: usize,
    notices: &mut Vec<Notice>,
) -> Vec<usize> {
    let mut counts = vec![0usize; level_count];
    for &code in codes {
        if let Some(count) = counts.get_mut(code as usize) {
            *count += 1;
        }
    }
    // The indicator of a level that occurs once could fit only that row.
    let mut selected_codes: Vec<usize> = (0..level_count).filter(|&code| counts[code] > 1).collect();
    if selected_codes.len() > MAX_LEVEL_COUNT {
        let column = column_name.into();
        notices.push(
            PolynomialNotice::LevelsTruncated { column, level_count, max_count: MAX_LEVEL_COUNT }.into(),
        );
        selected_codes.sort_by_key(|&code| std::cmp::Reverse(counts[code]));
        selected_codes.truncate(MAX_LEVEL_COUNT);
    } else if level_count == 2 && selected_codes.len() == 2 {
        // The two indicators are collinear.
        selected_codes.remove(0);
    }
    selected_codes
}

/// A standardised variable for each of `formulas` that is not constant on `rows`, which have `weights`.
pub(super) fn create_variables(
    reader: &InputReader,
    formulas: Vec<Formula>,
    rows: &[u32],
    weights: &[f64],
) -> Result<Vec<Variable>> {
    let create_variable = |values: &mut Vec<f64>, formula: Formula| {
        reader.read_values(&formula, rows, values);
        let range @ ValueRange { low, high } = ValueRange::from_values(values);
        if let Some(input_index) = formula.input() {
            check_magnitude(&reader.get_column(input_index).0.name, range)?;
        }
        let is_two_valued = values.iter().all(|&value| value == low || value == high);
        let (centre, scale) = compute_mean_and_deviation(values, range, weights);
        let node = Node { low, high, centre, scale, ..Node::new(formula) };
        Ok((scale > 0.0).then_some(Variable { node, is_two_valued }))
    };
    // Collecting in order makes the first error independent of the number of threads.
    let variables: Vec<Result<_>> =
        formulas.into_par_iter().map_init(|| vec![0.0; rows.len()], create_variable).collect();
    variables.into_iter().filter_map(Result::transpose).collect()
}

/// Fails if the `range` of column `column_name` exceeds [`MAX_MAGNITUDE`].
fn check_magnitude(column_name: &str, range: ValueRange) -> Result<()> {
    let value = if -range.low > range.high { range.low } else { range.high };
    if value.abs() > MAX_MAGNITUDE {
        let column = column_name.into();
        return Err(PolynomialError::ValueTooLarge { column, value, max_magnitude: MAX_MAGNITUDE }.into());
    }
    Ok(())
}

/// The weighted mean and standard deviation of `values`, which lie in `range` and are overwritten.
/// `weights` has mean 1. The values are first mapped to [0, 1], so that no square overflows or underflows.
pub(super) fn compute_mean_and_deviation(
    values: &mut [f64],
    range: ValueRange,
    weights: &[f64],
) -> (f64, f64) {
    let (width, total_weight) = (range.high - range.low, weights.len() as f64);
    if !width.is_normal() {
        return (range.low, 0.0);
    }
    values.iter_mut().for_each(|value| *value = (*value - range.low) * width.recip());
    let mean = dot(values, weights) / total_weight;
    values.iter_mut().for_each(|value| *value = (*value - mean).powi(2));
    (range.low + mean * width, (dot(values, weights) / total_weight).sqrt() * width)
}

/// The first `max_count` monomials in `variables` of degree 1 to `max_degree`, lowest degree first. Their
/// factors are indices into `variables`. A two-valued variable occurs at most once in a monomial.
pub(super) fn enumerate_monomials(
    variables: &[&Variable],
    max_degree: usize,
    max_count: usize,
) -> Vec<Monomial> {
    let mut monomials = vec![Monomial::new()];
    let mut parent_index = 0;
    while parent_index < monomials.len()
        && monomials[parent_index].len() < max_degree
        && monomials.len() <= max_count
    {
        let parent = monomials[parent_index].clone();
        let first_factor = parent.last().map_or(0, |&last| last + usize::from(variables[last].is_two_valued));
        monomials.extend((first_factor..variables.len()).map(|factor| [&parent[..], &[factor]].concat()));
        parent_index += 1;
    }
    monomials.into_iter().skip(1).take(max_count).collect()
}
