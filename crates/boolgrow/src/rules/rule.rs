//! Rules, and their resolution against the columns of a table.

use boolgrow_messages::RuleError;
use boolgrow_table::{ColumnSchema, LabelEquivalence, LevelMatcher, Table, Values};

use super::condition::Condition;
use super::expr::Expr;
use super::predicate::Predicate;
use crate::{Bits, Result};

/// A Boolean expression over the columns of a table.
pub type Rule = Expr<Condition>;

impl Rule {
    /// The rows of `table` in which no leaf reads an imputed cell. An `is missing` leaf never does.
    pub fn find_complete_rows(&self, table: &Table) -> Result<Bits> {
        let mut incomplete_rows = Bits::filled(table.rows(), false);
        for leaf in self.leaves().into_iter().filter(|leaf| leaf.predicate != Predicate::Missing) {
            if let Some(missing) = table.column(&leaf.column)?.values.get_missing_mask() {
                incomplete_rows |= &missing;
            }
        }
        Ok(!incomplete_rows)
    }

    /// Resolves a user's rule against `table`, and appends to `schemas` each used column that it lacks. The
    /// row `weights` determine the fill values of those columns.
    ///
    /// Labels and alleles take the table's spelling, and each leaf on a variant names an allele. Fails if a
    /// column, level or allele does not exist, or if a predicate does not apply to its column's type.
    pub fn bind(
        &self,
        table: &Table,
        weights: Option<&[f64]>,
        schemas: &mut Vec<ColumnSchema>,
    ) -> Result<Self> {
        let bound_leaves = self.leaves().into_iter().map(|leaf| bind_leaf(leaf, table, weights, schemas));
        let mut bound_leaves = bound_leaves.collect::<Result<Vec<_>>>()?.into_iter();
        Ok(self.substitute(&mut |leaf| bound_leaves.next().unwrap_or_else(|| Self::leaf(leaf.clone()))))
    }

    /// Fails unless every leaf is already resolved against one of `schemas`, as in a valid model file.
    pub fn validate(&self, schemas: &[ColumnSchema]) -> Result<()> {
        for leaf in self.leaves() {
            let resolved = leaf.resolve(ColumnSchema::find_by_name(schemas, &leaf.column)?)?;
            if resolved.predicate != leaf.predicate || leaf.allele.is_some() && resolved.allele != leaf.allele
            {
                return Err(RuleError::SchemaMismatch { column: leaf.column.clone() }.into());
            }
        }
        Ok(())
    }
}

/// [`Rule::bind`] for one `leaf`. A Boolean column's equality with one of its two labels becomes the column
/// itself or its negation.
fn bind_leaf(
    leaf: &Condition,
    table: &Table,
    weights: Option<&[f64]>,
    schemas: &mut Vec<ColumnSchema>,
) -> Result<Rule> {
    let column = table.column(&leaf.column)?;
    if ColumnSchema::find_by_name(schemas, &leaf.column).is_err() {
        schemas.push(ColumnSchema::from_column(column, weights));
    }
    let schema = ColumnSchema::find_by_name(schemas, &leaf.column)?;
    if let (Predicate::Level(label), Values::Boolean { labels, .. }) = (&leaf.predicate, &column.values)
        && let Some(index) =
            LevelMatcher::with_equivalence(labels, LabelEquivalence::IgnoreCase).find_index(label)
    {
        return Ok(Expr::Leaf(Condition::new(schema, Predicate::True), index == 0));
    }
    Ok(Expr::leaf(leaf.resolve(schema)?))
}
