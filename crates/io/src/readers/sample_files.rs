//! Left joins of phenotype and covariate files to a table, on sample ID.

use std::path::Path;

use boolgrow::data::{Column, Role, SampleIds, Values};
use boolgrow::messages::{IoNotice, OptionName, SampleFileError};
use boolgrow::{Bits, Notice, Result};
use foldhash::{HashMap, HashMapExt};

use super::context::{ReadContext, TableParts};
use super::dispatch::read_table_parts;
use super::error::IntoError;
use super::options::ReadOptions;
use super::phenotype::{CASE_STATUS, PLINK_MISSING_VALUE, STATUS_CODES, recode_phenotype};
use super::source::Source;

/// The number of IDs that an error shows from each side of a failed join.
const EXAMPLE_ID_COUNT: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
enum SampleFileType {
    Phenotypes,
    Covariates,
}

impl SampleFileType {
    fn to_option_name(self) -> OptionName {
        match self {
            Self::Phenotypes => OptionName::Pheno,
            Self::Covariates => OptionName::Covar,
        }
    }

    /// The role of a column that would otherwise be a predictor.
    fn to_role(self) -> Role {
        match self {
            Self::Phenotypes => Role::Ignored,
            Self::Covariates => Role::Covariate,
        }
    }
}

/// Adds the columns of the phenotype and covariate files to `data`.
pub(crate) fn join_sample_files(data: &mut TableParts, context: &ReadContext) -> Result<()> {
    if let Some(path) = &context.options.pheno {
        join_sample_file(data, path, SampleFileType::Phenotypes, context)?;
    }
    let mut covariate_paths = context.options.iter_covariate_paths();
    covariate_paths.try_for_each(|path| join_sample_file(data, path, SampleFileType::Covariates, context))
}

fn join_sample_file(
    data: &mut TableParts,
    path: &Path,
    file_type: SampleFileType,
    context: &ReadContext,
) -> Result<()> {
    let Some(data_ids) = &data.metadata.ids else {
        return Err(SampleFileError::DataHasNoIds { option: file_type.to_option_name() }.into_error());
    };
    let source = Source::open(path)?;
    let file_name = source.name.clone();
    let mut file = read_sample_file(source, file_type, context).map_err(|error| error.in_file(&file_name))?;
    let file_rows =
        match_sample_rows(data_ids, &file).map_err(|error| error.into_error().in_file(&file_name))?;

    let matched_count = file_rows.iter().flatten().count();
    let unmatched_row_count = file.row_count.saturating_sub(matched_count);
    let summary =
        IoNotice::MatchedSamples { matched_count, sample_count: data.row_count, unmatched_row_count };
    for notice in std::iter::once(summary.into()).chain(file.metadata.notices.drain(..)) {
        data.metadata.notices.push(Notice::InFile { file_name: file_name.clone(), source: Box::new(notice) });
    }
    merge_columns(data, file, &file_rows, file_type, context.options)
        .map_err(|error| error.into_error().in_file(&file_name))
}

fn read_sample_file(
    source: Source,
    file_type: SampleFileType,
    data_context: &ReadContext,
) -> Result<TableParts> {
    let options =
        ReadOptions { sheet: None, extract: None, maf: None, geno: None, ..data_context.options.clone() };
    let mut context = ReadContext::new(&options, data_context.observer, false);
    context.default_name_prefix = Some(match file_type {
        SampleFileType::Phenotypes => "PHENO",
        SampleFileType::Covariates if source.name.ends_with(".eigenvec") => "PC",
        SampleFileType::Covariates => "COVAR",
    });
    context.typing.missing_tokens.push(PLINK_MISSING_VALUE.to_string());
    let file = read_table_parts(source, &context)?;
    if file.columns.is_empty() && options.only.is_none() {
        return Err(SampleFileError::NoValueColumns.into_error());
    }
    Ok(file)
}

/// Adds the columns of `file` to `data`, whose row `i` takes the file's row `file_rows[i]`.
fn merge_columns(
    data: &mut TableParts,
    file: TableParts,
    file_rows: &[Option<u32>],
    file_type: SampleFileType,
    options: &ReadOptions,
) -> Result<(), SampleFileError> {
    let has_plink_ids = file.metadata.ids.as_ref().is_some_and(|ids| ids.name == "IID");
    if file_type == SampleFileType::Phenotypes && options.only.is_none() {
        data.metadata.target = file.columns.first().map(|column| column.name.clone());
    }
    let target = options.target.clone().or(data.metadata.target.clone());
    let mut indices_by_name: HashMap<String, usize> =
        data.columns.iter().enumerate().map(|(index, column)| (column.name.clone(), index)).collect();
    for mut column in file.columns {
        let is_target = target.as_ref() == Some(&column.name);
        // Only the target is recoded: the other phenotypes may serve as covariates, in which 0 is a value.
        if is_target && file_type == SampleFileType::Phenotypes {
            let allows_case_control =
                !options.pheno_01 && (has_plink_ids || infer_case_control_coding(&column)?);
            data.metadata.notices.extend(recode_phenotype(&mut column, allows_case_control));
        }
        column.values = gather_rows(&column.values, file_rows);
        if column.role == Role::Predictor {
            column.role = file_type.to_role();
        }
        match indices_by_name.remove(&column.name).map(|index| &mut data.columns[index]) {
            // One file often supplies both phenotypes and covariates, and the target must stay recoded.
            Some(_) if is_target && file_type == SampleFileType::Covariates => {}
            Some(existing) if existing.role == Role::Ignored => *existing = column,
            Some(_) => return Err(SampleFileError::ColumnNameConflict { column: column.name }),
            None => data.columns.push(column),
        }
    }
    Ok(())
}

/// Whether `column`, from a file without PLINK's ID header, may be in PLINK's case-control coding. There,
/// 0 and 1 alone are plain values, and 0, 1 and 2 together are ambiguous.
fn infer_case_control_coding(column: &Column) -> Result<bool, SampleFileError> {
    let numbers = column.values.numbers().unwrap_or_default();
    if matches!(column.values, Values::Dosage { .. })
        && STATUS_CODES.iter().all(|code| numbers.contains(code))
    {
        return Err(SampleFileError::AmbiguousPhenotypeCoding { column: column.name.clone() });
    }
    Ok(numbers.contains(&CASE_STATUS))
}

/// For each of `data_ids`, the row of `file` that has the same ID, if any.
fn match_sample_rows(data_ids: &SampleIds, file: &TableParts) -> Result<Vec<Option<u32>>, SampleFileError> {
    let file_ids = file.metadata.ids.as_ref().ok_or(SampleFileError::FileHasNoIds)?;
    let separators: &[_] = match (&data_ids.families, &file_ids.families) {
        (Some(_), Some(_)) => &[Some(" ")],
        // PLINK names a sample FID_IID in a VCF file.
        _ => &[None, Some("_")],
    };
    for &separator in separators {
        let (data_keys, file_keys) = (build_keys(data_ids, separator), build_keys(file_ids, separator));
        // A table may have several rows for a sample, but a PLINK fileset has one.
        let requires_unique_keys = data_ids.families.is_some();
        let file_rows = match_keys(&data_keys, &file_keys, requires_unique_keys, file)?;
        if file_rows.iter().any(Option::is_some) {
            return Ok(file_rows);
        }
    }
    let [file_ids, data_ids] = [file_ids, data_ids]
        .map(|ids| build_keys(ids, Some(" ")).into_iter().take(EXAMPLE_ID_COUNT).collect());
    Err(SampleFileError::NoMatchingSamples { file_ids, data_ids })
}

/// The join key of each row: its sample ID, after any family ID if there is a `separator`.
fn build_keys(ids: &SampleIds, separator: Option<&str>) -> Vec<String> {
    match ids.families.as_ref().zip(separator) {
        Some((families, separator)) => families
            .iter()
            .zip(&ids.samples)
            .map(|(family, sample)| format!("{family}{separator}{sample}"))
            .collect(),
        None => ids.samples.clone(),
    }
}

/// The rows of a sample file that have one key.
struct KeyRows {
    first: u32,
    last: u32,
    is_matched: bool,
}

/// For each of `data_keys`, its index in `file_keys`, the keys of `file`. A duplicate key is an error only
/// if it is matched, and in `data_keys` only if `requires_unique_keys`.
fn match_keys(
    data_keys: &[String],
    file_keys: &[String],
    requires_unique_keys: bool,
    file: &TableParts,
) -> Result<Vec<Option<u32>>, SampleFileError> {
    let mut rows_by_key: HashMap<&String, KeyRows> = HashMap::with_capacity(file_keys.len());
    for (row, key) in (0..).zip(file_keys) {
        rows_by_key.entry(key).or_insert(KeyRows { first: row, last: row, is_matched: false }).last = row;
    }
    let mut file_rows = Vec::with_capacity(data_keys.len());
    for key in data_keys {
        let Some(rows) = rows_by_key.get_mut(key) else {
            file_rows.push(None);
            continue;
        };
        if rows.first != rows.last {
            let [first, second] =
                [rows.first, rows.last].map(|row| file.metadata.lines.locate_row(row as usize));
            return Err(SampleFileError::DuplicateSampleInFile { id: key.clone(), first, second });
        }
        if rows.is_matched && requires_unique_keys {
            return Err(SampleFileError::DuplicateSampleInData { id: key.clone() });
        }
        rows.is_matched = true;
        file_rows.push(Some(rows.first));
    }
    Ok(file_rows)
}

/// The given `rows` of `values`, with a missing cell for each `None`.
fn gather_rows(values: &Values, rows: &[Option<u32>]) -> Values {
    let unmatched = Bits::from_test(rows, |row| row.is_none());
    let mut values = values.select_rows(&rows.iter().map(|row| row.unwrap_or(0)).collect::<Vec<_>>());
    match &mut values {
        Values::Boolean { truth, missing, .. } => {
            *truth &= &!unmatched.clone();
            let combined = missing.as_ref().map_or(unmatched.clone(), |missing| missing | &unmatched);
            *missing = Some(combined).filter(Bits::any);
        }
        Values::Dosage { low, high, .. } => [low, high].into_iter().for_each(|plane| *plane |= &unmatched),
        Values::Numeric(numbers) => unmatched.ones().for_each(|row| numbers[row] = f64::NAN),
        Values::Text { codes, .. } => unmatched.ones().for_each(|row| codes[row] = Values::MISSING_CODE),
    }
    values
}
