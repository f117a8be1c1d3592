//! PLINK's coding of phenotypes.

use boolgrow::data::{Column, TableMetadata, Values};
use boolgrow::messages::IoNotice;
use boolgrow::{Bits, Notice};

use super::context::ReadContext;

/// The name of the phenotype in a .fam or .raw file.
pub(crate) const PHENOTYPE_COLUMN: &str = "PHENOTYPE";
/// The missing value in every coding.
pub(crate) const PLINK_MISSING_VALUE: f64 = -9.0;

const MISSING_STATUS: f64 = 0.0;
const CONTROL_STATUS: f64 = 1.0;
pub(crate) const CASE_STATUS: f64 = 2.0;
/// The values of PLINK's case-control coding.
pub(crate) const STATUS_CODES: [f64; 3] = [MISSING_STATUS, CONTROL_STATUS, CASE_STATUS];

/// Recodes the phenotype `column` of a genotype file, and makes it the default target, unless every value
/// is missing or there is a phenotype file.
pub(crate) fn set_default_target(column: &mut Column, metadata: &mut TableMetadata, context: &ReadContext) {
    let notice = recode_phenotype(column, !context.options.pheno_01);
    let has_values = column.values.get_missing_mask().is_none_or(|missing| missing.count() < missing.len());
    if has_values && context.options.pheno.is_none() {
        metadata.target = Some(column.name.clone());
        metadata.notices.extend(notice);
    }
}

/// Makes -9 missing. If `allows_case_control` and every other value is one of [`STATUS_CODES`], converts
/// `column` to controls and cases, and returns a notice if it appears to be coded 0/1 instead.
pub(crate) fn recode_phenotype(column: &mut Column, allows_case_control: bool) -> Option<Notice> {
    let mut numbers = column.values.numbers()?;
    let has_missing_value = numbers.contains(&PLINK_MISSING_VALUE);
    numbers.iter_mut().filter(|number| **number == PLINK_MISSING_VALUE).for_each(|number| *number = f64::NAN);
    if !allows_case_control || numbers.iter().any(|number| !number.is_nan() && !STATUS_CODES.contains(number))
    {
        if has_missing_value {
            column.values = Column::from_numbers("", &numbers).ok()?.values;
        }
        return None;
    }
    let missing = Bits::from_test(&numbers, |number| number.is_nan() || number == MISSING_STATUS);
    let cases = Bits::from_test(&numbers, |number| number == CASE_STATUS);
    let is_zero_one = !cases.any() && numbers.contains(&MISSING_STATUS) && numbers.contains(&CONTROL_STATUS);
    column.values = Values::Boolean {
        truth: cases,
        missing: Some(missing).filter(Bits::any),
        labels: ["control".into(), "case".into()],
    };
    column.number_literals = Vec::new();
    is_zero_one.then(|| IoNotice::PhenotypeHasNoCases { column: column.name.clone() }.into())
}
