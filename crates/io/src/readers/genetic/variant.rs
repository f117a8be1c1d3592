//! The identity of a variant, and the name of its column.

use boolgrow::Notice;
use boolgrow::data::{Alleles, Locus};
use boolgrow::messages::IoNotice;
use foldhash::{HashMap, HashMapExt};

use crate::readers::context::ReadContext;

/// An absent ID or allele in a .bim or VCF file.
pub(super) const MISSING_FIELD: &str = ".";

pub(super) struct Variant {
    /// [`MISSING_FIELD`] if the variant has none.
    pub id: String,
    pub locus: Locus,
    pub alleles: Alleles,
    /// The variant is one of several alternate alleles at its site.
    pub is_multiallelic: bool,
}

impl Variant {
    /// The ID, or else the locus, followed by both alleles. The alleles are sorted, so the name does not
    /// depend on which one a file counts.
    pub fn format_qualified_name(&self) -> String {
        let Alleles { counted, other } = &self.alleles;
        let (first, second) = (counted.min(other), counted.max(other));
        match &*self.id {
            MISSING_FIELD => format!("{}:{}:{first}:{second}", self.locus.chromosome, self.locus.position),
            id => format!("{id}:{first}:{second}"),
        }
    }
}

/// `allele`, with PLINK's `0` for a missing one.
pub(super) fn normalize_allele(allele: &str) -> String {
    if allele == MISSING_FIELD { "0" } else { allele }.to_owned()
}

/// The column name of each of `variants`: its ID if that identifies it, and otherwise its qualified name,
/// with a suffix such as `#2` if that is a duplicate too.
pub(super) fn assign_names<'a>(
    variants: impl ExactSizeIterator<Item = &'a Variant> + Clone,
    context: &ReadContext,
    notices: &mut Vec<Notice>,
) -> Vec<String> {
    let mut id_counts: HashMap<&str, usize> = HashMap::with_capacity(variants.len());
    variants.clone().for_each(|variant| *id_counts.entry(&variant.id).or_default() += 1);
    let mut qualified_name_counts = HashMap::<String, usize>::new();
    let (mut names, mut duplicate_id_count) = (Vec::with_capacity(variants.len()), 0);
    for variant in variants {
        let has_usable_id = variant.id != MISSING_FIELD && !variant.is_multiallelic;
        let is_duplicate = id_counts[&*variant.id] > 1;
        if has_usable_id && !is_duplicate && context.is_selected(&variant.id) {
            names.push(variant.id.clone());
            continue;
        }
        duplicate_id_count += usize::from(has_usable_id && is_duplicate);
        let name = variant.format_qualified_name();
        // Another variant may have this name as its ID.
        let count =
            qualified_name_counts.entry(name.clone()).or_insert(usize::from(id_counts.contains_key(&*name)));
        *count += 1;
        names.push(if *count == 1 { name } else { format!("{name}#{count}") });
    }
    if duplicate_id_count > 0 {
        notices.push(IoNotice::QualifiedDuplicateIds { variant_count: duplicate_id_count }.into());
    }
    names
}
