//! The leaves of a rule: predicates on named columns.

use boolgrow_messages::RuleError;
use boolgrow_table::{Alleles, ColumnSchema, ColumnType, LevelMatcher, Values, is_unknown_allele};

use super::predicate::Predicate;
use crate::{Bits, Result};

/// The number of copies of both alleles of a variant together.
const PLOIDY: f64 = 2.0;

/// A predicate on one named column.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    /// The name of the column.
    pub column: String,
    /// The allele whose copies are tested, if the column is a variant with known alleles.
    pub allele: Option<String>,
    /// The predicate on the cells of the column.
    pub predicate: Predicate,
}

impl Condition {
    /// `predicate` on the column that `schema` describes. It names the counted allele, if that is known.
    pub fn new(schema: &ColumnSchema, predicate: Predicate) -> Self {
        let counted_allele = schema.column_type.alleles().map(|alleles| &alleles.counted);
        let allele =
            counted_allele.filter(|allele| predicate != Predicate::Missing && !is_unknown_allele(allele));
        Self { column: schema.name.clone(), allele: allele.cloned(), predicate }
    }

    /// The equivalent predicate on the stored values of a column of `column_type`, and whether it is negated.
    ///
    /// It differs from `self.predicate` only if the condition names the allele that the column does not count.
    pub fn to_counted_allele(&self, column_type: &ColumnType) -> (Predicate, bool) {
        let names_other_allele = column_type
            .alleles()
            .zip(self.allele.as_ref())
            .is_some_and(|(alleles, allele)| *allele == alleles.other && *allele != alleles.counted);
        if !names_other_allele {
            return (self.predicate.clone(), false);
        }
        match self.predicate {
            Predicate::True => (Predicate::AtLeast(PLOIDY), true),
            Predicate::Equals(copy_count) => (Predicate::Equals(PLOIDY - copy_count), false),
            Predicate::AtLeast(copy_count) => (Predicate::Above(PLOIDY - copy_count), true),
            Predicate::Above(copy_count) => (Predicate::AtLeast(PLOIDY - copy_count), true),
            Predicate::Level(_) | Predicate::Missing => (self.predicate.clone(), false),
        }
    }

    /// The rows of `values`, a column of `column_type`, that satisfy the condition.
    pub fn evaluate(&self, values: &Values, column_type: &ColumnType) -> Bits {
        let (predicate, is_negated) = self.to_counted_allele(column_type);
        let rows = predicate.evaluate(values, column_type);
        if is_negated { !rows } else { rows }
    }

    /// This condition with its label and allele spelled as in `schema`.
    ///
    /// Fails if the predicate does not apply to the column's type, or names an unknown label or allele.
    pub(crate) fn resolve(&self, schema: &ColumnSchema) -> Result<Self> {
        let mut resolved = Self::new(schema, self.resolve_predicate(&schema.column_type)?);
        if let Some(allele) = &self.allele {
            resolved.allele = Some(self.resolve_allele(allele, schema.column_type.alleles())?);
        }
        Ok(resolved)
    }

    fn resolve_predicate(&self, column_type: &ColumnType) -> Result<Predicate, RuleError> {
        let column = self.column.clone();
        match (&self.predicate, column_type) {
            (Predicate::Missing, _) | (Predicate::True, ColumnType::Boolean { .. }) => {
                Ok(self.predicate.clone())
            }
            (Predicate::Level(label), ColumnType::Text { levels, .. }) => self.resolve_level(label, levels),
            (Predicate::Equals(number), ColumnType::Text { levels, .. }) => {
                self.resolve_level(&number.to_string(), levels)
            }
            (_, ColumnType::Text { fill, .. }) => {
                Err(RuleError::NumericPredicateOnLabels { column, example_level: fill.clone() })
            }
            (Predicate::True, _) => Err(RuleError::NotBoolean { column }),
            (Predicate::Level(label), _) => {
                Err(RuleError::LabelPredicateOnNumbers { column, label: label.clone() })
            }
            _ => Ok(self.predicate.clone()),
        }
    }

    fn resolve_level(&self, label: &str, levels: &[String]) -> Result<Predicate, RuleError> {
        match LevelMatcher::new(levels).find_level(label) {
            Some(level) => Ok(Predicate::Level(level.clone())),
            None => Err(RuleError::UnknownLevel {
                column: self.column.clone(),
                label: label.into(),
                levels: levels.to_vec(),
            }),
        }
    }

    /// The one of `alleles` that equals `allele`, or else the one that equals it in another letter case.
    fn resolve_allele(&self, allele: &str, alleles: Option<&Alleles>) -> Result<String, RuleError> {
        let column = self.column.clone();
        let Some(Alleles { counted, other }) = alleles else {
            return Err(RuleError::UnnamedAlleles { column, allele: allele.into() });
        };
        let names = [counted.clone(), other.clone()];
        let exact_match = names.iter().find(|name| *name == allele);
        match exact_match.or_else(|| names.iter().find(|name| name.eq_ignore_ascii_case(allele))) {
            Some(name) => Ok(name.clone()),
            None => Err(RuleError::UnknownAllele { column, allele: allele.into(), alleles: Box::new(names) }),
        }
    }
}
