//! R's vectors as a table, typed as the cells of a file are.

use boolgrow::Result;
use boolgrow::data::{Column, Table, TableMetadata, Typing, Values};
use rayon::prelude::*;
use savvy::{IntegerSexp, RealSexp, Sexp, StringSexp, TypedSexp, savvy_err};

const NA_INTEGER: i32 = i32::MIN;

/// A named vector that R owns.
pub(crate) struct RVector {
    name: &'static str,
    storage: Storage,
    levels: Option<Vec<&'static str>>,
    as_text: bool,
}

enum Storage {
    Doubles(RealSexp),
    Integers(IntegerSexp),
}

/// The memory of a [`RVector`], which any thread may read.
pub(crate) enum ColumnView<'a> {
    Doubles(&'a str, &'a [f64]),
    Integers(&'a str, &'a [i32]),
    Labels { name: &'a str, codes: &'a [i32], levels: &'a [&'a str], as_text: bool },
}

impl RVector {
    /// Takes numbers, or a factor. The labels of a factor with the attribute `as_text` stay labels.
    pub fn new((name, vector): (&'static str, Sexp)) -> savvy::Result<Self> {
        let levels = vector.get_attrib("levels")?.map(StringSexp::try_from).transpose()?;
        let as_text = vector.get_attrib("as_text")?.is_some();
        let storage = match vector.into_typed() {
            TypedSexp::Real(numbers) => Storage::Doubles(numbers),
            TypedSexp::Integer(numbers) => Storage::Integers(numbers),
            _ => return Err(savvy_err!("column `{name}` holds neither numbers nor labels")),
        };
        Ok(Self { name, storage, levels: levels.map(|levels| levels.to_vec()), as_text })
    }

    pub fn as_view(&self) -> ColumnView<'_> {
        let Self { name, as_text, .. } = *self;
        match (&self.storage, &self.levels) {
            (Storage::Doubles(numbers), _) => ColumnView::Doubles(name, numbers.as_slice()),
            (Storage::Integers(numbers), None) => ColumnView::Integers(name, numbers.as_slice()),
            (Storage::Integers(codes), Some(levels)) => {
                ColumnView::Labels { name, codes: codes.as_slice(), levels, as_text }
            }
        }
    }
}

impl ColumnView<'_> {
    /// `scratch` saves a large allocation for each column of integers.
    fn to_column(&self, scratch: &mut Vec<f64>) -> Result<Column> {
        match *self {
            Self::Doubles(name, numbers) => Column::from_numbers(name, numbers),
            Self::Integers(name, numbers) => {
                scratch.clear();
                scratch.extend(numbers.iter().map(|&x| if x == NA_INTEGER { f64::NAN } else { x.into() }));
                Column::from_numbers(name, scratch)
            }
            Self::Labels { name, codes, levels, as_text } => {
                let codes =
                    codes.iter().map(|&code| if code > 0 { code as u32 - 1 } else { Values::MISSING_CODE });
                Column::from_labels(name, codes.collect(), levels, as_text, &Typing::default())
            }
        }
    }
}

/// The table of `row_count` rows. The error is that of the first invalid column, on any number of threads.
pub(crate) fn build_table(views: &[ColumnView], row_count: usize) -> Result<Table> {
    let columns: Vec<_> =
        views.par_iter().map_init(Vec::new, |scratch, view| view.to_column(scratch)).collect();
    Table::with_metadata(columns.into_iter().collect::<Result<_>>()?, row_count, TableMetadata::default())
}
