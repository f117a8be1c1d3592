//! The parsing of Boolean and genotype literals, and the normalisation of labels.

use unicode_normalization::UnicodeNormalization;

use crate::number_parsing::parse_plain_number;

/// The value of `label` if it is `yes`, `no`, `true` or `false` in any case, or a number equal to 0 or 1.
pub fn truth_of(label: &str) -> Option<bool> {
    let is_one_of = |literals: [&str; 2]| literals.iter().any(|literal| literal.eq_ignore_ascii_case(label));
    match parse_plain_number(label.as_bytes()) {
        Some(number) => (number == 0.0 || number == 1.0).then_some(number == 1.0),
        None if is_one_of(["yes", "true"]) => Some(true),
        None => is_one_of(["no", "false"]).then_some(false),
    }
}

/// The two alleles of `label` in alphabetical order, if it is a genotype such as `GA` or `A/G`.
pub fn genotype_of(label: &str) -> Option<[u8; 2]> {
    let (&[first, second] | &[first, b'/' | b'|' | b' ' | b':' | b'_', second]) = label.as_bytes() else {
        return None;
    };
    // Genotyping arrays report insertions and deletions as I and D, and unnamed alleles as A and B.
    let is_in_alphabet = |alphabet: &[u8]| alphabet.contains(&first) && alphabet.contains(&second);
    (is_in_alphabet(b"ACGT") || is_in_alphabet(b"ID") || is_in_alphabet(b"AB"))
        .then_some([first.min(second), first.max(second)])
}

/// Whether `allele` is the placeholder of PLINK or VCF for the absent allele of a monomorphic variant.
pub fn is_unknown_allele(allele: &str) -> bool {
    matches!(allele, "" | "0" | ".")
}

/// The canonical form of `label`: in Unicode NFKC, without final full stops, and in lower case. Codes
/// such as `Aa` and `AaBB` keep their case, which distinguishes alleles.
pub(crate) fn normalize_level(label: &str) -> String {
    let composed: String = label.trim_end_matches('.').nfkc().collect();
    let lowercase = composed.to_lowercase();
    let is_allele_code =
        lowercase.len() <= 2 || lowercase.as_bytes().chunks(2).all(|pair| pair[0] == pair[pair.len() - 1]);
    if is_allele_code { composed } else { lowercase }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parses_boolean_literals() {
        assert_eq!(["Yes", "0.0", "2"].map(truth_of), [Some(true), Some(false), None]);
    }

    #[test]
    fn parses_genotypes_in_either_allele_order() {
        assert_eq!(["GA", "A/G", "NY"].map(genotype_of), [Some(*b"AG"), Some(*b"AG"), None]);
    }
}
