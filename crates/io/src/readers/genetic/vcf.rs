//! The genotypes (`GT`) of a VCF file. Each alternate allele of a site becomes a column.

use boolgrow::data::{Alleles, Locus, SampleIds, TableMetadata};
use boolgrow::messages::format::format_quantity;
use boolgrow::messages::{GenotypeFileError, IoNotice};
use boolgrow::{Bits, Result};

use super::filter::{FilteredCalls, Pedigree, VariantFilter};
use super::variant::{MISSING_FIELD, Variant, normalize_allele};
use crate::readers::context::{ReadContext, TableParts};
use crate::readers::error::IntoError;
use crate::readers::source::Source;
use crate::readers::text::{Line, TextBuffer};

/// The number of fields before the samples, including FORMAT.
const FIXED_FIELD_COUNT: usize = 9;
const BYTES_PER_THREAD: usize = 256 << 10;
const MAX_ALTERNATE_ALLELE_COUNT: usize = 1000;

/// The indices of a sample's two alleles, with 0 for the reference.
type Call = [u16; 2];
const MISSING_ALLELE: u16 = u16::MAX;

pub(crate) fn read_vcf(source: Source, context: &ReadContext) -> Result<TableParts> {
    let filter = VariantFilter::new(context)?;
    let (mut parser, mut variants, mut counts) = (None::<RecordParser>, Vec::new(), VcfCounts::default());
    let batch_bytes = BYTES_PER_THREAD * context.thread_count();
    TextBuffer::new(source).for_each_line_batch(batch_bytes, context, |mut lines| {
        if parser.is_none()
            && let Some(header_index) = lines.iter().position(|line| !line.text.starts_with("##"))
        {
            parser = Some(RecordParser::from_header(lines[header_index]).map_err(IntoError::into_error)?);
            lines.drain(..=header_index);
        }
        let Some(parser) = &parser else { return Ok(()) };
        for site in
            context.try_map(lines, |line| parser.parse_site(line, &filter).map_err(IntoError::into_error))?
        {
            variants.extend(site.variants);
            counts.add(site.counts);
        }
        Ok(())
    })?;
    let samples = parser.ok_or_else(|| GenotypeFileError::MissingVcfHeader.into_error())?.samples;
    let mut metadata = TableMetadata { format: counts.describe_format(), ..TableMetadata::default() };
    if counts.half_call_count > 0 {
        metadata.notices.push(IoNotice::HalfCallsReadAsMissing { call_count: counts.half_call_count }.into());
    }
    let columns = filter.build_columns(variants, counts.variant_count, &mut metadata.notices)?;
    let row_count = samples.len();
    metadata.ids = Some(SampleIds { name: "IID".into(), samples, families: None });
    Ok(TableParts { columns, row_count, metadata })
}

/// Summary counts. Calls are counted only at the selected sites.
#[derive(Clone, Copy, Default)]
struct VcfCounts {
    site_count: usize,
    variant_count: usize,
    multiallelic_site_count: usize,
    phased_call_count: usize,
    missing_call_count: usize,
    half_call_count: usize,
}

impl VcfCounts {
    fn add(&mut self, other: Self) {
        self.site_count += other.site_count;
        self.variant_count += other.variant_count;
        self.multiallelic_site_count += other.multiallelic_site_count;
        self.phased_call_count += other.phased_call_count;
        self.missing_call_count += other.missing_call_count;
        self.half_call_count += other.half_call_count;
    }

    /// The table's [`format`](TableMetadata::format).
    fn describe_format(&self) -> String {
        format!(
            "VCF: {} ({} multi-allelic), {} phased and {} missing calls",
            format_quantity(self.site_count, "site", "sites"),
            self.multiallelic_site_count,
            self.phased_call_count,
            self.missing_call_count
        )
    }
}

/// One parsed VCF record.
struct Site {
    /// The selected variants.
    variants: Vec<(Variant, FilteredCalls)>,
    counts: VcfCounts,
}

/// Parses the records of a file with the given samples.
struct RecordParser {
    samples: Vec<String>,
    pedigree: Pedigree,
}

impl RecordParser {
    fn from_header(header: Line) -> Result<Self, GenotypeFileError> {
        if !header.text.starts_with("#CHROM\t") {
            return Err(GenotypeFileError::InvalidVcfHeader { line: header.number });
        }
        let samples: Vec<String> =
            header.text.split('\t').skip(FIXED_FIELD_COUNT).map(str::to_owned).collect();
        if samples.is_empty() {
            return Err(GenotypeFileError::VcfHasNoSamples);
        }
        Ok(Self { pedigree: Pedigree { founders: Bits::filled(samples.len(), true), males: None }, samples })
    }

    fn parse_site(&self, record: Line, filter: &VariantFilter) -> Result<Site, GenotypeFileError> {
        let line = record.number;
        let fields: Vec<&str> = record.text.splitn(FIXED_FIELD_COUNT + 1, '\t').collect();
        let [chromosome, position, id, reference, alternates, _, _, _, format, sample_fields] = fields[..]
        else {
            return Err(self.create_field_count_error(line, fields.len()));
        };
        let position = position
            .parse()
            .map_err(|_| GenotypeFileError::InvalidPosition { line, position: position.into() })?;
        let variant_count = alternates.split(',').count();
        if variant_count > MAX_ALTERNATE_ALLELE_COUNT {
            return Err(GenotypeFileError::TooManyAlleles {
                line,
                max_allele_count: MAX_ALTERNATE_ALLELE_COUNT,
            });
        }
        let is_multiallelic = variant_count > 1;
        let variants = alternates.split(',').map(|allele| Variant {
            id: id.to_owned(),
            locus: Locus { chromosome: chromosome.to_owned(), position },
            alleles: Alleles { counted: normalize_allele(allele), other: reference.to_owned() },
            is_multiallelic,
        });
        let selected: Vec<(u16, Variant)> =
            (1..).zip(variants).filter(|(_, variant)| filter.is_selected(variant)).collect();
        let multiallelic_site_count = usize::from(is_multiallelic);
        let mut counts =
            VcfCounts { site_count: 1, variant_count, multiallelic_site_count, ..VcfCounts::default() };
        if selected.is_empty() {
            return Ok(Site { variants: Vec::new(), counts });
        }
        if format.split(':').next() != Some("GT") {
            return Err(GenotypeFileError::MissingGenotypeField { line, format: format.into() });
        }
        let max_allele_index = if alternates == MISSING_FIELD { 0 } else { variant_count as u16 };
        let calls = self.parse_calls(sample_fields.as_bytes(), line, max_allele_index, &mut counts)?;
        let variants = selected.into_iter().map(|(allele_index, variant)| {
            let [low, high] = pack_dosages(&calls, allele_index);
            let filtered_calls = filter.filter_calls(&variant, low, high, &self.pedigree);
            (variant, filtered_calls)
        });
        Ok(Site { variants: variants.collect(), counts })
    }

    /// Parses the genotype in each of the tab-separated `sample_fields` of line number `line`.
    fn parse_calls(
        &self,
        sample_fields: &[u8],
        line: usize,
        max_allele_index: u16,
        counts: &mut VcfCounts,
    ) -> Result<Vec<Call>, GenotypeFileError> {
        let (mut calls, mut remaining) = (Vec::with_capacity(self.samples.len()), sample_fields);
        let max_digit = b'0' + max_allele_index.min(9) as u8;
        loop {
            // The fast path: nearly every field is two digits and a separator.
            while let &[
                first @ b'0'..=b'9',
                separator @ (b'/' | b'|'),
                second @ b'0'..=b'9',
                b'\t',
                ref rest @ ..,
            ] = remaining
                && first.max(second) <= max_digit
            {
                calls.push([first, second].map(|digit| u16::from(digit - b'0')));
                counts.phased_call_count += usize::from(separator == b'|');
                remaining = rest;
            }
            let end =
                remaining.iter().position(|&byte| byte == b'\t' || byte == b':').unwrap_or(remaining.len());
            let Some(call) = parse_call(&remaining[..end], max_allele_index, counts) else {
                let sample = self.samples.get(calls.len()).cloned().unwrap_or_default();
                let genotype = String::from_utf8_lossy(&remaining[..end]).into_owned();
                return Err(GenotypeFileError::InvalidGenotype { line, sample, genotype, max_allele_index });
            };
            calls.push(call);
            let Some(tab_distance) = memchr::memchr(b'\t', &remaining[end..]) else { break };
            remaining = &remaining[end + tab_distance + 1..];
        }
        if calls.len() != self.samples.len() {
            return Err(self.create_field_count_error(line, FIXED_FIELD_COUNT + calls.len()));
        }
        Ok(calls)
    }

    fn create_field_count_error(&self, line: usize, field_count: usize) -> GenotypeFileError {
        let expected_count = FIXED_FIELD_COUNT + self.samples.len();
        GenotypeFileError::InvalidVcfFieldCount { line, field_count, expected_count }
    }
}

/// The low and high bit planes of the number of copies of the allele with index `allele` in `calls`.
fn pack_dosages(calls: &[Call], allele: u16) -> [Bits; 2] {
    [
        Bits::from_test(calls, |[first, second]| {
            ((first == allele) != (second == allele)) | (first == MISSING_ALLELE)
        }),
        Bits::from_test(calls, |[first, second]| {
            (first == allele) & (second == allele) | (first == MISSING_ALLELE)
        }),
    ]
}

/// Parses one `genotype`. A haploid call is doubled, as in PLINK, and a half call is wholly missing.
fn parse_call(genotype: &[u8], max_allele_index: u16, counts: &mut VcfCounts) -> Option<Call> {
    let is_separator = |byte: &u8| matches!(byte, b'/' | b'|');
    let parse_allele = |digits: &[u8]| match digits {
        b"." => Some(MISSING_ALLELE),
        &[digit @ b'0'..=b'9'] => Some(u16::from(digit - b'0')).filter(|&index| index <= max_allele_index),
        _ => str::from_utf8(digits).ok()?.parse().ok().filter(|&index| index <= max_allele_index),
    };
    // Since VCF 4.4, the first allele may also have a phasing indicator.
    let genotype = if genotype.first().is_some_and(is_separator) { &genotype[1..] } else { genotype };
    let (call, is_phased) = match genotype.iter().position(is_separator) {
        Some(offset) => (
            [parse_allele(&genotype[..offset])?, parse_allele(&genotype[offset + 1..])?],
            genotype[offset] == b'|',
        ),
        None => ([parse_allele(genotype)?; 2], false),
    };
    if call.contains(&MISSING_ALLELE) {
        counts.missing_call_count += 1;
        counts.half_call_count += usize::from(call[0] != call[1]);
        return Some([MISSING_ALLELE; 2]);
    }
    counts.phased_call_count += usize::from(is_phased);
    Some(call)
}
