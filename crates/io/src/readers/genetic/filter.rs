//! Filters variants by ID, missing rate and minor allele frequency, identically for every genotype format.

use boolgrow::data::{Column, Values};
use boolgrow::messages::{FilterCount, GenotypeFileError, IoNotice, OptionName};
use boolgrow::{Bits, Notice, Result};
use foldhash::HashSet;

use super::variant::{Variant, assign_names};
use crate::readers::context::ReadContext;
use crate::readers::error::IntoError;
use crate::readers::text::for_each_line;

/// Lets a fraction that equals its threshold pass despite rounding.
const THRESHOLD_TOLERANCE: f64 = 1e-12;

/// The calls of a variant as the bit planes of [`Values::Dosage`], or the reason that it was removed.
pub(super) enum FilteredCalls {
    Kept { low: Bits, high: Bits },
    AboveMaxMissingRate,
    BelowMinFrequency,
}

/// The masks of samples that determine how calls are counted.
pub(super) struct Pedigree {
    pub founders: Bits,
    /// `None` for a VCF file, which does not record sex.
    pub males: Option<Bits>,
}

/// The ploidy of the samples on one chromosome.
#[derive(Clone, Copy)]
enum Ploidy<'a> {
    Diploid,
    /// Males are haploid, and other samples are diploid.
    XLinked {
        males: &'a Bits,
    },
    /// Males are haploid, and other samples are not counted.
    YLinked {
        males: &'a Bits,
    },
}

impl Pedigree {
    fn get_ploidy(&self, chromosome: &str) -> Ploidy<'_> {
        match (&self.males, chromosome.to_ascii_uppercase().trim_start_matches("CHR")) {
            (Some(males), "X" | "23") => Ploidy::XLinked { males },
            (Some(males), "Y" | "24") => Ploidy::YLinked { males },
            _ => Ploidy::Diploid,
        }
    }
}

/// The numerator and denominator of an allele frequency.
struct AlleleCounts {
    counted: usize,
    total: usize,
}

impl AlleleCounts {
    /// Counts the alleles of the `samples`, none of which has a missing call in the planes `low` and `high`.
    fn new(low: &Bits, high: &Bits, samples: &Bits, ploidy: Ploidy) -> Self {
        match ploidy {
            Ploidy::Diploid => Self {
                counted: low.count_and(samples) + 2 * high.count_and(samples),
                total: 2 * samples.count(),
            },
            Ploidy::YLinked { males } => Self::from_haploid_calls(low, high, &(samples & males)),
            Ploidy::XLinked { males } => {
                let diploid = Self::new(low, high, &(samples & &!males.clone()), Ploidy::Diploid);
                let haploid = Self::from_haploid_calls(low, high, &(samples & males));
                Self { counted: diploid.counted + haploid.counted, total: diploid.total + haploid.total }
            }
        }
    }

    /// A heterozygous haploid call is a genotyping error, and is not counted.
    fn from_haploid_calls(low: &Bits, high: &Bits, samples: &Bits) -> Self {
        Self { counted: high.count_and(samples), total: samples.count() - low.count_and(samples) }
    }
}

/// Applies the options `only`, `extract`, `geno` and `maf` to variants.
pub(super) struct VariantFilter<'a> {
    context: &'a ReadContext<'a>,
    extract_ids: Option<HashSet<String>>,
}

impl<'a> VariantFilter<'a> {
    /// Reads the `extract` file, if there is one.
    pub fn new(context: &'a ReadContext) -> Result<Self> {
        let mut extract_ids = None;
        if let Some(path) = &context.options.extract {
            let ids: &mut HashSet<String> = extract_ids.insert(HashSet::default());
            for_each_line(path, context, |_, fields| {
                ids.extend(fields.iter().map(|&id| id.to_owned()));
                Ok(())
            })?;
        }
        Ok(Self { context, extract_ids })
    }

    /// Whether `extract` and `only` select `variant`, by its ID or qualified name, so that its calls must be read.
    pub fn is_selected(&self, variant: &Variant) -> bool {
        let is_extracted = |ids: &HashSet<String>| {
            ids.contains(&variant.id) || ids.contains(&variant.format_qualified_name())
        };
        self.extract_ids.as_ref().is_none_or(is_extracted)
            && (self.context.is_selected(&variant.id)
                || self.context.is_selected(&variant.format_qualified_name()))
    }

    /// Applies `geno` and then `maf` to the bit planes `low` and `high`, counting as PLINK 1.9 does.
    pub fn filter_calls(
        &self,
        variant: &Variant,
        low: Bits,
        high: Bits,
        pedigree: &Pedigree,
    ) -> FilteredCalls {
        let (min_frequency, max_missing_rate) = (self.context.options.maf, self.context.options.geno);
        if min_frequency.is_none() && max_missing_rate.is_none() {
            return FilteredCalls::Kept { low, high };
        }
        let (ploidy, missing) = (pedigree.get_ploidy(&variant.locus.chromosome), &low & &high);
        let (missing_count, sample_count) = match ploidy {
            Ploidy::YLinked { males } => (missing.count_and(males), males.count()),
            _ => (missing.count(), missing.len()),
        };
        if max_missing_rate
            .is_some_and(|rate| missing_count as f64 > (rate + THRESHOLD_TOLERANCE) * sample_count as f64)
        {
            return FilteredCalls::AboveMaxMissingRate;
        }
        let AlleleCounts { counted, total } =
            AlleleCounts::new(&low, &high, &(&pedigree.founders & &!missing), ploidy);
        let minor_count = counted.min(total - counted) as f64;
        if min_frequency
            .is_some_and(|frequency| minor_count < (frequency - THRESHOLD_TOLERANCE) * total as f64)
        {
            return FilteredCalls::BelowMinFrequency;
        }
        FilteredCalls::Kept { low, high }
    }

    /// Builds a column for each kept variant among those `selected` from the file's `variant_count`, and
    /// adds the numbers removed to `notices`.
    pub fn build_columns(
        &self,
        selected: Vec<(Variant, FilteredCalls)>,
        variant_count: usize,
        notices: &mut Vec<Notice>,
    ) -> Result<Vec<Column>> {
        if variant_count == 0 {
            return Err(GenotypeFileError::NoVariants.into_error());
        }
        let filter_counts = self.count_removed_variants(&selected, variant_count);
        let names = assign_names(selected.iter().map(|(variant, _)| variant), self.context, notices);
        // The two spare slots are for the sex and phenotype of a .fam file.
        let mut columns = Vec::with_capacity(selected.len() + 2);
        for ((variant, calls), name) in selected.into_iter().zip(names) {
            if let FilteredCalls::Kept { low, high } = calls {
                let values = Values::Dosage { low, high, alleles: Some(variant.alleles) };
                columns.push(Column { locus: Some(variant.locus), ..Column::new(name, values) });
            }
        }
        if columns.is_empty() && self.context.options.only.is_none() {
            return Err(GenotypeFileError::AllVariantsFiltered { variant_count, filter_counts }.into_error());
        }
        if !filter_counts.is_empty() {
            notices.push(
                IoNotice::FilteredVariants { kept_count: columns.len(), variant_count, filter_counts }.into(),
            );
        }
        Ok(columns)
    }

    /// The number of variants that each active filter removed, in the order of application.
    fn count_removed_variants(
        &self,
        selected: &[(Variant, FilteredCalls)],
        variant_count: usize,
    ) -> Vec<FilterCount> {
        let options = self.context.options;
        let calls = selected.iter().map(|(_, calls)| calls);
        let mut filter_counts = Vec::new();
        // With `only`, the unselected variants were not all removed by `extract`.
        if self.extract_ids.is_some() && options.only.is_none() {
            filter_counts.push(FilterCount {
                option: OptionName::Extract,
                removed_count: variant_count - selected.len(),
            });
        }
        if options.geno.is_some() {
            let removed_count =
                calls.clone().filter(|calls| matches!(calls, FilteredCalls::AboveMaxMissingRate)).count();
            filter_counts.push(FilterCount { option: OptionName::Geno, removed_count });
        }
        if options.maf.is_some() {
            let removed_count =
                calls.filter(|calls| matches!(calls, FilteredCalls::BelowMinFrequency)).count();
            filter_counts.push(FilterCount { option: OptionName::Maf, removed_count });
        }
        filter_counts
    }
}
