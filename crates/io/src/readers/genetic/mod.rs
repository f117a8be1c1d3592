//! Genotype files. Each variant becomes a dosage column with its alleles and locus.

mod filter;
mod plink;
mod variant;
mod vcf;

pub(crate) use plink::{PLINK_EXTENSIONS, read_plink, resolve_bed_path};
pub(crate) use vcf::read_vcf;
