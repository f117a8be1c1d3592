//! A named column and its attributes.

use boolgrow_bits::Bits;
use boolgrow_messages::{CellError, Result, TableError};
use serde::{Deserialize, Serialize};

use crate::dictionary::DictionaryColumn;
use crate::lines::Lines;
use crate::type_inference::{InferredColumn, TypeInference};
use crate::typing::Typing;
use crate::values::{TextFormat, Values, decode_dosages, is_dosage_value};

/// The role that a column has unless an option names it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Role {
    /// Rules may use the column.
    #[default]
    #[serde(rename = "predictor")]
    Predictor,
    /// The column came from a covariate file. Models adjust for it, unless `adjust` names others.
    #[serde(rename = "covariate")]
    Covariate,
    /// The column is unused: a phenotype, the sex in a .fam file, or dates.
    #[serde(rename = "aside")]
    Ignored,
}

/// The genomic position of a variant.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Locus {
    /// The chromosome, as the file names it.
    pub chromosome: String,
    /// The position in base pairs.
    pub position: u64,
}

/// A named column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    /// The name, which is unique in its table.
    pub name: String,
    /// The cells.
    pub values: Values,
    /// The default role.
    pub role: Role,
    /// The format of a text column's labels.
    #[serde(rename = "form")]
    pub text_format: TextFormat,
    /// The position of a variant, if its file gives one.
    pub locus: Option<Locus>,
    /// In a column of few distinct numbers, each whose literal is not its shortest form, such as `+1`.
    #[serde(rename = "spellings")]
    pub number_literals: Vec<(f64, String)>,
    /// In a text column, each label that was merged into a more frequent equivalent, and that equivalent.
    #[serde(rename = "respelled")]
    pub merged_labels: Vec<[String; 2]>,
}

impl Column {
    /// A predictor with the given `name` and `values`.
    pub fn new(name: impl Into<String>, values: Values) -> Self {
        Self::from_inferred(name.into(), values.into())
    }

    /// A 0/1 column that is 1 in the rows of `truth`, with no missing cells.
    pub fn boolean(name: impl Into<String>, truth: Bits) -> Self {
        Self::new(name, Values::from_truth_mask(truth, None))
    }

    /// A column of `numbers`, whose type is inferred as in a file: Boolean if all are 0 or 1, and dosage
    /// if all are 0, 1 or 2. NaN is missing, and an infinity is an error.
    ///
    /// ```
    /// use boolgrow::data::{Column, Values};
    ///
    /// let column = Column::from_numbers("rs1", &[0.0, 2.0, f64::NAN])?;
    /// assert!(matches!(column.values, Values::Dosage { .. }));
    /// # Ok::<(), boolgrow::Error>(())
    /// ```
    pub fn from_numbers(name: impl Into<String>, numbers: &[f64]) -> Result<Self> {
        let name = name.into();
        if let Some(values) = Values::pack_numbers(numbers) {
            return Ok(Self::new(name, values));
        }
        if let Some(row) = numbers.iter().position(|number| number.is_infinite()) {
            let location = Lines::default().locate_row(row);
            let cause = CellError::Infinite { value: numbers[row].to_string() };
            return Err(TableError::InvalidCell { column: name, location, cause }.into());
        }
        // Adding zero turns -0 into 0.
        Ok(Self::new(name, Values::Numeric(numbers.iter().map(|number| number + 0.0).collect())))
    }

    /// [`from_numbers`](Self::from_numbers) for 0, 1, 2 and NaN, given as the masks of the rows that are
    /// 1 or missing (`low`) and of those that are 2 or missing (`high`).
    pub fn from_bit_planes(name: impl Into<String>, low: Bits, high: Bits) -> Self {
        let missing = &low & &high;
        let (ones, twos) = (&low ^ &missing, &high ^ &missing);
        let [twos, missing] = [twos, missing].map(|mask| Some(mask).filter(Bits::any));
        Self::new(name, Values::from_indicators(ones, twos, missing))
    }

    /// [`from_numbers`](Self::from_numbers) for a sparse vector of length `row_count`. Each of `entries`
    /// is a row index and its number. A column of 0, 1, 2 and NaN is packed without a dense copy.
    ///
    /// ```
    /// use boolgrow::data::Column;
    ///
    /// let sparse = Column::from_sparse("x", 3, [(1, 2.0)].into_iter())?;
    /// assert_eq!(sparse, Column::from_numbers("x", &[0.0, 2.0, 0.0])?);
    /// # Ok::<(), boolgrow::Error>(())
    /// ```
    pub fn from_sparse(
        name: impl Into<String>,
        row_count: usize,
        entries: impl Iterator<Item = (usize, f64)> + Clone,
    ) -> Result<Self> {
        if !entries.clone().all(|(_, number)| is_dosage_value(number)) {
            let mut numbers = vec![0.0; row_count];
            entries.for_each(|(row, number)| numbers[row] = number);
            return Self::from_numbers(name, &numbers);
        }
        let [mut low, mut high] = [(); 2].map(|()| Bits::filled(row_count, false));
        for (row, number) in entries {
            low.set(row, number == 1.0 || number.is_nan());
            high.set(row, number == 2.0 || number.is_nan());
        }
        Ok(Self::from_bit_planes(name, low, high))
    }

    /// A column of labels, whose type is inferred as in a file. Each of `codes` is an index into `levels`,
    /// or [`Values::MISSING_CODE`]. With `as_text`, numeric and Boolean literals remain labels.
    pub fn from_labels(
        name: impl Into<String>,
        mut codes: Vec<u32>,
        levels: &[impl AsRef<str>],
        as_text: bool,
        typing: &Typing,
    ) -> Result<Self> {
        let name = name.into();
        // Missing rows get the code of an empty token, which is appended to the levels.
        let empty_code = levels.len() as u32;
        for code in &mut codes {
            if *code >= empty_code && *code != Values::MISSING_CODE {
                let level_count = levels.len();
                return Err(TableError::CodeOutOfRange { column: name, code: *code, level_count }.into());
            }
            *code = empty_code.min(*code);
        }
        let tokens = levels.iter().map(|level| level.as_ref().trim().to_owned()).chain([String::new()]);
        let inference = TypeInference { column_name: &name, as_text, typing, lines: &Lines::default() };
        let inferred = inference.infer_column(DictionaryColumn::from_codes(codes, tokens.collect()))?;
        Ok(Self::from_inferred(name, inferred))
    }

    /// The column `name` with the result of type inference. Dates get [`Role::Ignored`].
    pub(crate) fn from_inferred(name: String, inferred: InferredColumn) -> Self {
        let InferredColumn { values, text_format, number_literals, merged_labels } = inferred;
        let role = if text_format == TextFormat::Dates { Role::Ignored } else { Role::Predictor };
        Self { name, values, role, text_format, locus: None, number_literals, merged_labels }
    }

    /// Whether `number` is 0, 1, 2 or NaN. A column of such numbers is stored in bit planes.
    #[doc(hidden)]
    #[inline]
    pub fn is_dosage_value(number: f64) -> bool {
        is_dosage_value(number)
    }

    /// The dictionary encoding of any column: each row's index into the levels, or
    /// [`Values::MISSING_CODE`], and the levels that occur, as the source wrote them. False precedes true,
    /// numbers ascend, and text keeps the order of its levels, which readers sort.
    ///
    /// ```
    /// use boolgrow::data::{Column, Typing};
    ///
    /// let column = Column::from_labels("y", vec![0, 1, 0], &["+1", "-1"], false, &Typing::default())?;
    /// assert_eq!(column.labels(), (vec![1, 0, 1], vec!["-1".to_owned(), "+1".to_owned()]));
    /// # Ok::<(), boolgrow::Error>(())
    /// ```
    pub fn labels(&self) -> (Vec<u32>, Vec<String>) {
        match &self.values {
            Values::Text { codes, levels } => remove_unused_levels(codes.clone(), levels),
            Values::Boolean { truth, missing, labels } => {
                let mut codes: Vec<u32> = truth.iter().map(u32::from).collect();
                missing.iter().flat_map(Bits::ones).for_each(|row| codes[row] = Values::MISSING_CODE);
                remove_unused_levels(codes, labels)
            }
            Values::Dosage { low, high, .. } => {
                let levels = [0.0, 1.0, 2.0].map(|dosage| self.format_number(dosage));
                remove_unused_levels(decode_dosages(low, high, [0, 1, 2, Values::MISSING_CODE]), &levels)
            }
            Values::Numeric(numbers) => self.encode_numbers(numbers),
        }
    }

    /// The dictionary encoding of `numbers`, with ascending levels.
    fn encode_numbers(&self, numbers: &[f64]) -> (Vec<u32>, Vec<String>) {
        let mut distinct: Vec<f64> = numbers.iter().copied().filter(|number| !number.is_nan()).collect();
        distinct.sort_unstable_by(f64::total_cmp);
        distinct.dedup();
        let find_code = |&number: &f64| match number.is_nan() {
            true => Values::MISSING_CODE,
            false => distinct.partition_point(|&other| other < number) as u32,
        };
        let levels = distinct.iter().map(|&number| self.format_number(number)).collect();
        (numbers.iter().map(find_code).collect(), levels)
    }

    /// The source's literal for `number`, or else its shortest form.
    pub(crate) fn format_number(&self, number: f64) -> String {
        let entry = self.number_literals.iter().find(|(value, _)| *value == number);
        entry.map_or_else(|| number.to_string(), |(_, literal)| literal.clone())
    }

    /// This column with its values as unordered labels. Dates become a predictor.
    pub fn to_categorical(&self) -> Self {
        let (codes, levels) = self.labels();
        let mut column = self.with_values(Values::Text { codes, levels });
        if column.text_format == TextFormat::Dates {
            (column.text_format, column.role) = (TextFormat::Plain, Role::Predictor);
        }
        column
    }

    /// The rows at the indices `rows`, in that order. Indices may repeat.
    pub fn select_rows(&self, rows: &[u32]) -> Self {
        self.with_values(self.values.select_rows(rows))
    }

    /// A column with the attributes of this one and the given `values`.
    pub fn with_values(&self, values: Values) -> Self {
        Self {
            name: self.name.clone(),
            values,
            locus: self.locus.clone(),
            number_literals: self.number_literals.clone(),
            merged_labels: self.merged_labels.clone(),
            ..*self
        }
    }
}

/// Removes the `levels` that no row has, and renumbers `codes` to match.
fn remove_unused_levels(mut codes: Vec<u32>, levels: &[String]) -> (Vec<u32>, Vec<String>) {
    let mut is_used = vec![false; levels.len()];
    for &code in codes.iter().filter(|&&code| code != Values::MISSING_CODE) {
        is_used[code as usize] = true;
    }
    let mut new_codes = vec![Values::MISSING_CODE; levels.len()];
    let mut used_levels = Vec::new();
    for (code, level) in levels.iter().enumerate().filter(|&(code, _)| is_used[code]) {
        new_codes[code] = used_levels.len() as u32;
        used_levels.push(level.clone());
    }
    if used_levels.len() < levels.len() {
        for code in &mut codes {
            *code = *new_codes.get(*code as usize).unwrap_or(&Values::MISSING_CODE);
        }
    }
    (codes, used_levels)
}
