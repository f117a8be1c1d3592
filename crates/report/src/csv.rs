//! CSV output, with formulas escaped so that it is safe to open in a spreadsheet.

use std::borrow::Cow;
use std::io::{self, Write};

use boolgrow::data::{SampleIds, Table, Values};
use boolgrow::model::{PredictedValues, Prediction};
use boolgrow::scan::Scan;

use crate::format::format_trimmed;

const BUFFER_BYTES: usize = 1 << 16;

/// The number of rows that [`write_table`] formats together. Traversing a block column by column is more
/// cache-friendly than traversing all columns for each row.
const BLOCK_ROW_COUNT: usize = 64;

/// The code of a missing cell in the two bit planes of a dosage column.
const MISSING_DOSAGE_CODE: usize = 3;

/// The name and cells of each column that identifies the rows: `FID` if `ids` has families, then the sample ID.
pub fn get_id_columns(ids: Option<&SampleIds>) -> Vec<(&str, &[String])> {
    let Some(ids) = ids else { return Vec::new() };
    let families = ids.families.as_deref().map(|families| ("FID", families));
    families.into_iter().chain([(ids.name.as_str(), ids.samples.as_slice())]).collect()
}

/// Writes one record for each row of `prediction`: its `ids`, `prediction`, and the additional columns.
pub fn write_prediction(
    output: impl Write,
    prediction: &Prediction,
    ids: Option<&SampleIds>,
) -> io::Result<()> {
    let id_columns = get_id_columns(ids);
    let additional_names = prediction.columns.iter().map(|(name, _)| name.as_str());
    let header = id_columns.iter().map(|&(name, _)| name).chain(["prediction"]).chain(additional_names);
    let mut writer = RecordWriter::new(output, header)?;
    for row in 0..prediction.row_count() {
        id_columns.iter().try_for_each(|(_, cells)| writer.write_text(&cells[row]))?;
        match &prediction.predicted {
            PredictedValues::Numeric(values) => writer.write_number(values[row])?,
            PredictedValues::Classes { labels, codes } => writer.write_text(&labels[codes[row] as usize])?,
        }
        prediction.columns.iter().try_for_each(|(_, values)| writer.write_number(values[row]))?;
        writer.end_record()?;
    }
    writer.finish()
}

/// Writes one record for each hit of `scan`, best first: its columns, `statistic`, `df`, `p` and `rule`.
pub fn write_hits(output: impl Write, scan: &Scan) -> io::Result<()> {
    let column_titles = ["a", "b", "c"].into_iter().take(scan.scope.options.order);
    let mut writer = RecordWriter::new(output, column_titles.chain(["statistic", "df", "p", "rule"]))?;
    for hit in &scan.hits {
        hit.columns.iter().try_for_each(|name| writer.write_text(name))?;
        writer.write_number(hit.statistic)?;
        writer.write_number(hit.df.into())?;
        writer.write_text(&format_power_of_ten(hit.log10_p))?;
        writer.write_text(&hit.rule.to_string())?;
        writer.end_record()?;
    }
    writer.finish()
}

/// Writes the columns of `table`, with an empty field for each missing cell.
pub fn write_table(mut output: impl Write, table: &Table) -> io::Result<()> {
    RecordWriter::new(&mut output, table.columns().iter().map(|column| &column.name))?.finish()?;
    let label_fields: Vec<_> =
        table.columns().iter().map(|column| encode_labels(&column.values)).collect::<io::Result<_>>()?;
    let mut records = vec![Vec::new(); BLOCK_ROW_COUNT];
    for first_row in (0..table.rows()).step_by(BLOCK_ROW_COUNT) {
        for (column, label_fields) in table.columns().iter().zip(&label_fields) {
            for (row, record) in (first_row..table.rows()).zip(&mut records) {
                append_field(record, &column.values, row, label_fields);
            }
        }
        for record in records.iter_mut().filter(|record| !record.is_empty()) {
            record.pop();
            // Readers skip a blank line, so a single empty field is quoted.
            record.extend(if record.is_empty() { &b"\"\"\n"[..] } else { b"\n" });
            output.write_all(record)?;
            record.clear();
        }
    }
    Ok(())
}

/// The field of each label of `values`, with its comma, so that no row has to quote it again.
///
/// It is empty for a column whose cells are written as numbers.
fn encode_labels(values: &Values) -> io::Result<Vec<Vec<u8>>> {
    let labels: &[String] = match values {
        Values::Boolean { labels, .. } if *labels != ["0", "1"] => labels,
        Values::Text { levels, .. } => levels,
        _ => &[],
    };
    labels.iter().map(|label| encode_field(label)).collect()
}

/// `text` as a field, followed by a comma.
fn encode_field(text: &str) -> io::Result<Vec<u8>> {
    let mut field = Vec::new();
    RecordWriter::new(&mut field, [text, ""])?.finish()?;
    field.pop();
    Ok(field)
}

/// Appends the cell of `values` at `row`, and a comma, to `record`. `label_fields` is from [`encode_labels`].
#[inline]
fn append_field(record: &mut Vec<u8>, values: &Values, row: usize, label_fields: &[Vec<u8>]) {
    let code = match values {
        Values::Boolean { missing: Some(missing), .. } if missing.get(row) => None,
        Values::Boolean { truth, .. } => Some(usize::from(truth.get(row))),
        Values::Dosage { low, high, .. } => Some(usize::from(low.get(row)) + 2 * usize::from(high.get(row)))
            .filter(|&code| code != MISSING_DOSAGE_CODE),
        Values::Text { codes, .. } => Some(codes[row] as usize).filter(|&code| code < label_fields.len()),
        Values::Numeric(numbers) => {
            record.extend(format_round_trip(numbers[row], &mut zmij::Buffer::new()).as_bytes());
            None
        }
    };
    match code {
        None => record.push(b','),
        Some(code) if label_fields.is_empty() => record.extend([b'0' + code as u8, b',']),
        Some(code) => record.extend(&label_fields[code]),
    }
}

/// Writes CSV records field by field.
struct RecordWriter<W: Write>(csv::Writer<W>);

impl<W: Write> RecordWriter<W> {
    /// A writer to `output` that has written the record `header`.
    fn new(output: W, header: impl IntoIterator<Item = impl AsRef<str>>) -> io::Result<Self> {
        let mut writer = Self(csv::WriterBuilder::new().buffer_capacity(BUFFER_BYTES).from_writer(output));
        header.into_iter().try_for_each(|title| writer.write_text(title.as_ref()))?;
        writer.end_record()?;
        Ok(writer)
    }

    fn write_text(&mut self, text: &str) -> io::Result<()> {
        Ok(self.0.write_field(escape_formula(text).as_bytes())?)
    }

    fn write_number(&mut self, number: f64) -> io::Result<()> {
        Ok(self.0.write_field(format_round_trip(number, &mut zmij::Buffer::new()))?)
    }

    fn end_record(&mut self) -> io::Result<()> {
        Ok(self.0.write_record(None::<&[u8]>)?)
    }

    /// Flushes the buffer.
    fn finish(mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// `text`, prefixed by `'` if a spreadsheet would evaluate it as a formula. Numbers and lone signs are safe.
fn escape_formula(text: &str) -> Cow<'_, str> {
    let has_formula_prefix =
        text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if has_formula_prefix && !matches!(text, "+" | "-") && !text.parse().is_ok_and(f64::is_finite) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

/// Ten to the power `exponent` with six significant digits, even where that underflows an `f64`.
fn format_power_of_ten(exponent: f64) -> String {
    if exponent >= -3.0 {
        return format_trimmed(10f64.powf(exponent), 6);
    }
    let mantissa = format!("{:.5}", 10f64.powf(exponent - exponent.floor()));
    match mantissa.as_str() {
        "10.00000" => format!("1.00000e{}", exponent.floor() + 1.0),
        _ => format!("{mantissa}e{}", exponent.floor() + 0.0),
    }
}

/// The shortest text that parses to `number`. It is empty for NaN.
fn format_round_trip(number: f64, buffer: &mut zmij::Buffer) -> &str {
    let text = if number.is_nan() { "" } else { buffer.format(number) };
    text.strip_suffix(".0").unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::{escape_formula, format_power_of_ten};

    #[test]
    fn only_small_p_values_have_an_exponent() {
        assert_eq!(
            [0.0, -1.0, -2.5, -400.5].map(format_power_of_ten),
            ["1", "0.1", "0.00316228", "3.16228e-401"]
        );
    }

    #[test]
    fn only_formulas_are_escaped() {
        for formula in ["=1+1", "+a", "-2+3", "@SUM(A1)", "\tx", " =1", "-inf", "--"] {
            assert_eq!(escape_formula(formula), format!("'{formula}"));
        }
        for text in ["+", "-", "-1", "+1.5e3", "a=b", "", "<50"] {
            assert_eq!(escape_formula(text), text);
        }
    }
}
