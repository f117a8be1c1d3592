//! The binarization of one column: the predicates on it that become features.

use std::hash::BuildHasher;

use boolgrow_bits::Bits;
use boolgrow_table::{Column, ColumnSchema, TextFormat, Values, sum_level_weights};

use super::identifiers::is_identifier;
use super::thresholds::EmpiricalDistribution;
use crate::rules::Predicate;

/// A numeric column with at most this many distinct values gets predicates at each of them.
const MAX_DISCRETE_VALUE_COUNT: usize = 10;

/// The maximum number of a text column's levels that become features. The most frequent are kept.
const MAX_LEVEL_COUNT: usize = 1000;

/// In a table with more genotype calls, heterozygosity is not a feature. That saves a third of the
/// memory and over half of the pairs, and a conjunction of two leaves still expresses it.
const GENOME_WIDE_CALL_COUNT: usize = 500_000_000;

/// The properties of a table on which the binarization of each column depends.
#[derive(Clone, Copy)]
pub(crate) struct BinarizationContext<'a> {
    weights: Option<&'a [f64]>,
    /// Whether most predictors can be genotypes.
    is_genetic: bool,
    /// Whether there are more than [`GENOME_WIDE_CALL_COUNT`] genotype calls.
    is_genome_wide: bool,
}

impl<'a> BinarizationContext<'a> {
    /// The context of the predictor `columns`, which have `row_count` rows with the given `weights`.
    pub fn new(columns: &[&Column], row_count: usize, weights: Option<&'a [f64]>) -> Self {
        let variant_count = columns.iter().filter(|column| is_genotype(column)).count();
        Self {
            weights,
            is_genetic: 2 * variant_count > columns.len(),
            is_genome_wide: variant_count * row_count > GENOME_WIDE_CALL_COUNT,
        }
    }

    /// Whether `column` is a genetic variant. Among genotypes, a 0/1 column is one with no minor homozygote.
    pub fn is_variant(&self, column: &Column) -> bool {
        match (&column.values, column.text_format) {
            (Values::Dosage { .. }, _) | (_, TextFormat::Genotypes) => true,
            (Values::Boolean { .. }, _) => self.is_genetic,
            _ => self.is_genetic && is_genotype(column),
        }
    }

    /// The candidate predicates on `values`, other than that for missingness.
    fn generate_predicates(&self, values: &Values) -> Vec<Predicate> {
        match values {
            Values::Boolean { .. } => vec![Predicate::True],
            Values::Dosage { .. } if self.is_genome_wide => {
                vec![Predicate::AtLeast(1.0), Predicate::Equals(2.0)]
            }
            Values::Dosage { .. } => {
                vec![Predicate::AtLeast(1.0), Predicate::Equals(2.0), Predicate::Equals(1.0)]
            }
            Values::Numeric(numbers) => generate_numeric_predicates(numbers, self.weights),
            Values::Text { codes, levels } => generate_level_predicates(codes, levels, self.weights),
        }
    }
}

/// A predicate with its value on each row of a column.
pub(super) struct EvaluatedPredicate {
    pub predicate: Predicate,
    pub bits: Bits,
    /// The [`hash_up_to_complement`] of `bits`.
    pub hash: u64,
}

/// The candidate features of one column.
pub(super) struct BinarizedColumn {
    pub schema: ColumnSchema,
    /// The predicates that are not constant. An identifier has none.
    pub predicates: Vec<EvaluatedPredicate>,
    pub missing_count: usize,
    pub is_identifier: bool,
}

impl BinarizedColumn {
    pub fn new(column: &Column, context: BinarizationContext) -> Self {
        let schema = ColumnSchema::from_column(column, context.weights);
        let is_identifier = is_identifier(column);
        let missing_count = column.values.count_missing();
        let mut candidates = Vec::new();
        if !is_identifier {
            candidates = context.generate_predicates(&column.values);
            // Missing genotype calls reflect batch effects, so they are not a feature.
            if missing_count > 0 && !context.is_variant(column) {
                candidates.push(Predicate::Missing);
            }
        }
        let evaluate_predicate = |predicate: Predicate| {
            let bits = predicate.evaluate(&column.values, &schema.column_type);
            let is_constant = !(1..bits.len()).contains(&bits.count());
            (!is_constant).then(|| EvaluatedPredicate { predicate, hash: hash_up_to_complement(&bits), bits })
        };
        let predicates = candidates.into_iter().filter_map(evaluate_predicate).collect();
        Self { schema, predicates, missing_count, is_identifier }
    }
}

/// Thresholds near the quantiles of `numbers` or, if they have few distinct values, `>=` at each value
/// but the minimum and `=` at each interior value.
fn generate_numeric_predicates(numbers: &[f64], weights: Option<&[f64]>) -> Vec<Predicate> {
    let distribution = EmpiricalDistribution::new(numbers, weights);
    let values = distribution.iter_distinct_values();
    if values.len() > MAX_DISCRETE_VALUE_COUNT {
        return distribution.compute_thresholds().into_iter().map(Predicate::Above).collect();
    }
    let interior_values = values.clone().skip(1).take(values.len().saturating_sub(2));
    values.skip(1).map(Predicate::AtLeast).chain(interior_values.map(Predicate::Equals)).collect()
}

/// An indicator for each of the [`MAX_LEVEL_COUNT`] most frequent `levels` that occur, in sorted order.
fn generate_level_predicates(codes: &[u32], levels: &[String], weights: Option<&[f64]>) -> Vec<Predicate> {
    let mut observed: Vec<(f64, &String)> =
        sum_level_weights(codes, levels.len(), weights).into_iter().zip(levels).collect();
    observed.retain(|&(weight, _)| weight > 0.0);
    if observed.len() > MAX_LEVEL_COUNT {
        observed.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
        observed.truncate(MAX_LEVEL_COUNT);
    }
    observed.sort_by_key(|&(_, level)| level);
    observed.into_iter().map(|(_, level)| Predicate::Level(level.clone())).collect()
}

/// Whether `column` has a coding of genotypes: 0/1/2, letter pairs, or the 1/2/3 of logicFS.
fn is_genotype(column: &Column) -> bool {
    match &column.values {
        Values::Dosage { .. } => true,
        Values::Numeric(numbers) => {
            numbers.iter().all(|number| number.is_nan() || [1.0, 2.0, 3.0].contains(number))
        }
        _ => column.text_format == TextFormat::Genotypes,
    }
}

/// A 64-bit hash that is equal for `bits` and their complement.
pub(crate) fn hash_up_to_complement(bits: &Bits) -> u64 {
    let hash_bits = |bits: &Bits| foldhash::quality::FixedState::default().hash_one(bits.words());
    if bits.is_empty() || !bits.get(0) { hash_bits(bits) } else { hash_bits(&!bits.clone()) }
}
