//! PLINK 1 filesets: packed calls in a .bed file, variants in a .bim and samples in a .fam.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use boolgrow::data::{Alleles, Column, ColumnBuilder, Lines, Locus, Role, SampleIds, TableMetadata};
use boolgrow::messages::{GenotypeFileError, IoNotice};
use boolgrow::{Bits, Error, Result};
use fearless_simd::{Level, dispatch};

use super::filter::{FilteredCalls, Pedigree, VariantFilter};
use super::variant::{Variant, normalize_allele};
use crate::readers::context::{ReadContext, TableParts};
use crate::readers::error::{IntoError, convert_read_error};
use crate::readers::phenotype::{PHENOTYPE_COLUMN, PLINK_MISSING_VALUE, set_default_target};
use crate::readers::source::Source;
use crate::readers::text::{BLOCK_BYTES, for_each_line};

pub(crate) const PLINK_EXTENSIONS: [&str; 3] = ["bed", "bim", "fam"];
/// The two magic bytes, and the mode byte for variant-major order.
const BED_MAGIC: [u8; 3] = [0x6c, 0x1b, 1];
const CALLS_PER_BYTE: usize = 4;
/// The number of .bed bytes that unpack to one 64-bit word of each bit plane.
const BYTES_PER_WORD: usize = 64 / CALLS_PER_BYTE;
/// One task reads about this much of the .bed file.
const BYTES_PER_TASK: usize = 4 << 20;

/// The .bed file of the fileset that `path` identifies, by one of its files or by their stem.
pub(crate) fn resolve_bed_path(path: &Path) -> Option<PathBuf> {
    if path.extension().is_some_and(|extension| PLINK_EXTENSIONS.iter().any(|known| extension == *known)) {
        return Some(path.with_extension("bed"));
    }
    (!path.exists()).then(|| path.with_added_extension("bed")).filter(|bed_path| bed_path.exists())
}

pub(crate) fn read_plink(source: &Source, context: &ReadContext) -> Result<TableParts> {
    let (Some(bed_path), Some(bed_bytes)) = (&source.path, source.size) else {
        return Err(GenotypeFileError::BedNotRegularFile.into_error());
    };
    validate_magic(bed_path)?;
    let FamFile { ids, pedigree, sex, mut phenotype } =
        FamFile::read(&bed_path.with_extension("fam"), context)?;
    let row_count = ids.samples.len();
    let mut metadata = TableMetadata { format: "PLINK 1".into(), ids: Some(ids), ..TableMetadata::default() };
    if context.is_selected(PHENOTYPE_COLUMN) {
        set_default_target(&mut phenotype, &mut metadata, context);
    }
    let filter = VariantFilter::new(context)?;
    let bim = BimFile::read(&bed_path.with_extension("bim"), &filter, context)?;
    validate_bed_size(bed_bytes, bim.line_count, row_count)?;
    if bim.negative_position_count > 0 {
        let variant_count = bim.negative_position_count;
        metadata.notices.push(IoNotice::SkippedNegativePositions { variant_count }.into());
    }

    let started_count = AtomicU64::new(0);
    let variants_per_task = BYTES_PER_TASK.div_ceil(row_count.div_ceil(CALLS_PER_BYTE));
    let calls = context.try_map(bim.selected.chunks(variants_per_task).collect(), |variants| {
        context.report_progress(
            started_count.fetch_add(variants.len() as u64, Relaxed),
            bim.selected.len() as u64,
        )?;
        read_calls(bed_path, variants, &filter, &pedigree).map_err(convert_read_error)
    })?;
    let variant_count = bim.line_count as usize - bim.negative_position_count;
    let selected =
        bim.selected.into_iter().map(|entry| entry.variant).zip(calls.into_iter().flatten()).collect();
    let mut columns = filter.build_columns(selected, variant_count, &mut metadata.notices)?;
    columns.extend([sex, phenotype].into_iter().filter(|column| context.is_selected(&column.name)));
    Ok(TableParts { columns, row_count, metadata })
}

fn validate_magic(bed_path: &Path) -> Result<()> {
    let mut magic = [0; BED_MAGIC.len()];
    File::open(bed_path).and_then(|mut file| file.read_exact(&mut magic)).map_err(convert_read_error)?;
    match magic {
        BED_MAGIC => Ok(()),
        [.., 0] => Err(GenotypeFileError::SampleMajorBed { stem: bed_path.with_extension("") }.into_error()),
        [.., mode] => Err(GenotypeFileError::UnknownBedMode { mode }.into_error()),
    }
}

fn validate_bed_size(actual_bytes: u64, variant_count: u64, sample_count: usize) -> Result<()> {
    let expected_bytes = get_variant_offset(variant_count, sample_count);
    if actual_bytes != expected_bytes {
        let error =
            GenotypeFileError::BedSizeMismatch { actual_bytes, expected_bytes, variant_count, sample_count };
        return Err(error.into_error());
    }
    Ok(())
}

/// The offset in a .bed file of the variant at `variant_index`.
fn get_variant_offset(variant_index: u64, sample_count: usize) -> u64 {
    BED_MAGIC.len() as u64 + variant_index * sample_count.div_ceil(CALLS_PER_BYTE) as u64
}

/// A variant with its index in the fileset.
struct IndexedVariant {
    index: u64,
    variant: Variant,
}

/// The contents of a .bim file.
#[derive(Default)]
struct BimFile {
    /// The variants whose calls must be read.
    selected: Vec<IndexedVariant>,
    line_count: u64,
    negative_position_count: usize,
}

impl BimFile {
    fn read(path: &Path, filter: &VariantFilter, context: &ReadContext) -> Result<Self> {
        let mut bim = Self::default();
        for_each_line(path, context, |line, fields| {
            match parse_variant(line, fields).map_err(IntoError::into_error)? {
                Some(variant) if filter.is_selected(&variant) => {
                    bim.selected.push(IndexedVariant { index: bim.line_count, variant });
                }
                Some(_) => {}
                None => bim.negative_position_count += 1,
            }
            bim.line_count += 1;
            Ok(())
        })?;
        Ok(bim)
    }
}

/// Parses the `fields` of a .bim line, in which the genetic distance is optional. Returns `None` for a
/// negative position, by which PLINK excludes a variant.
fn parse_variant(line: usize, fields: &[&str]) -> Result<Option<Variant>, GenotypeFileError> {
    let (&[chromosome, id, _, position, counted, other] | &[chromosome, id, position, counted, other]) =
        fields
    else {
        return Err(GenotypeFileError::InvalidPlinkFieldCount {
            line,
            extension: "bim",
            field_count: fields.len(),
        });
    };
    // R writes a round position in scientific notation, such as 1e+05.
    let Some(position) = position.parse::<f64>().ok().filter(|number| number.fract() == 0.0) else {
        return Err(GenotypeFileError::InvalidPosition { line, position: position.into() });
    };
    Ok((position >= 0.0).then(|| Variant {
        id: id.to_owned(),
        locus: Locus { chromosome: chromosome.to_owned(), position: position as u64 },
        alleles: Alleles { counted: normalize_allele(counted), other: normalize_allele(other) },
        is_multiallelic: false,
    }))
}

/// The contents of a .fam file.
struct FamFile {
    ids: SampleIds,
    pedigree: Pedigree,
    sex: Column,
    phenotype: Column,
}

impl FamFile {
    fn read(path: &Path, context: &ReadContext) -> Result<Self> {
        let (mut families, mut samples) = (Vec::new(), Vec::new());
        let (mut founders, mut males) = (Bits::default(), Bits::default());
        let [mut sexes, mut phenotypes] = [true, false].map(|is_text| ColumnBuilder::new(is_text, 0));
        let mut typing = context.typing.clone();
        typing.missing_tokens.push(PLINK_MISSING_VALUE.to_string());
        for_each_line(path, context, |line, fields| {
            let &[family, sample, father, mother, sex, phenotype, ..] = fields else {
                let field_count = fields.len();
                return Err(GenotypeFileError::InvalidPlinkFieldCount {
                    line,
                    extension: "fam",
                    field_count,
                }
                .into_error());
            };
            families.push(family.to_owned());
            samples.push(sample.to_owned());
            founders.push(father == "0" && mother == "0");
            let sex = get_sex_label(sex);
            males.push(sex == "male");
            sexes.push(sex.as_bytes(), &typing);
            phenotypes.push(phenotype.as_bytes(), &typing);
            Ok(())
        })?;
        if samples.is_empty() {
            return Err(GenotypeFileError::EmptyFam { path: path.into() }.into_error());
        }
        let finish_column =
            |builder: ColumnBuilder, name| match builder.finish(name, &typing, &Lines::for_text_file()) {
                Ok(column) => Ok::<_, Error>(Column { role: Role::Ignored, ..column }),
                Err(error) => Err(error.in_file(&path.display().to_string())),
            };
        Ok(Self {
            ids: SampleIds { name: "IID".into(), samples, families: Some(families) },
            pedigree: Pedigree { founders, males: Some(males) },
            sex: finish_column(sexes, "SEX")?,
            phenotype: finish_column(phenotypes, PHENOTYPE_COLUMN)?,
        })
    }
}

/// The label for the sex `code` of a .fam file, which is empty if the sex is unknown.
fn get_sex_label(code: &str) -> &'static str {
    match code {
        "1" | "M" | "m" => "male",
        "2" | "F" | "f" => "female",
        _ => "",
    }
}

/// Reads and filters the calls of `variants`, which are in file order.
fn read_calls(
    bed_path: &Path,
    variants: &[IndexedVariant],
    filter: &VariantFilter,
    pedigree: &Pedigree,
) -> io::Result<Vec<FilteredCalls>> {
    let sample_count = pedigree.founders.len();
    let variant_bytes = sample_count.div_ceil(CALLS_PER_BYTE);
    let mut file = BufReader::with_capacity(BLOCK_BYTES, File::open(bed_path)?);
    let mut packed = vec![0; variant_bytes.next_multiple_of(BYTES_PER_WORD)];
    let (mut calls, mut file_offset) = (Vec::with_capacity(variants.len()), 0);
    for IndexedVariant { index, variant } in variants {
        let variant_offset = get_variant_offset(*index, sample_count);
        file.seek_relative((variant_offset - file_offset) as i64)?;
        file.read_exact(&mut packed[..variant_bytes])?;
        file_offset = variant_offset + variant_bytes as u64;
        let [low, high] = unpack_calls(&packed).map(|words| Bits::from_words(words, sample_count));
        calls.push(filter.filter_calls(variant, low, high, pedigree));
    }
    Ok(calls)
}

/// Converts `packed` calls to the low and high bit planes of a dosage.
///
/// A call is 00 for two copies of the first allele, 10 for one, 11 for none and 01 for missing. Its bits
/// therefore differ for one copy or missing (the low plane), and its upper bit is clear for two copies or
/// missing (the high plane).
fn unpack_calls(packed: &[u8]) -> [Vec<u64>; 2] {
    let [mut low, mut high] = [(); 2].map(|()| vec![0; packed.len() / BYTES_PER_WORD]);
    dispatch!(Level::new(), _ => {
        let word_pairs = packed.as_chunks::<8>().0.as_chunks::<2>().0;
        for ((low, high), pair) in low.iter_mut().zip(&mut high).zip(word_pairs) {
            let (first, second) = (u64::from_le_bytes(pair[0]), u64::from_le_bytes(pair[1]));
            let lower_bits = extract_even_bits(first) | extract_even_bits(second) << 32;
            let upper_bits = extract_even_bits(first >> 1) | extract_even_bits(second >> 1) << 32;
            (*low, *high) = (lower_bits ^ upper_bits, !upper_bits);
        }
    });
    [low, high]
}

/// Compresses the even-numbered bits of `word` into its low half.
#[inline(always)]
fn extract_even_bits(word: u64) -> u64 {
    let mut bits = word & 0x5555_5555_5555_5555;
    bits = (bits | bits >> 1) & 0x3333_3333_3333_3333;
    bits = (bits | bits >> 2) & 0x0f0f_0f0f_0f0f_0f0f;
    bits = (bits | bits >> 4) & 0x00ff_00ff_00ff_00ff;
    bits = (bits | bits >> 8) & 0x0000_ffff_0000_ffff;
    (bits | bits >> 16) & 0xffff_ffff
}
