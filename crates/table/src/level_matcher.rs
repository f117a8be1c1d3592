//! The lookup of a label among the levels of a categorical variable.

use std::cell::OnceCell;

use foldhash::HashMap;

use crate::literals::{genotype_of, normalize_level, truth_of};

/// The relation by which a label matches a level that it does not equal exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LabelEquivalence {
    /// Equality apart from ASCII case. The first equivalent level matches.
    IgnoreCase,
    /// `IgnoreCase`, or equality as numbers or Booleans: `1`, `1.0` and `yes` are equivalent. The first
    /// equivalent level matches.
    SameValue,
    /// `SameValue`, or equality apart from Unicode case and composition, surrounding whitespace, a final
    /// full stop and, if all levels are genotypes, allele order. A label that is equivalent to several
    /// levels matches none.
    Normalized,
}

/// Finds the index of a label among `levels`: by exact comparison, and then by a [`LabelEquivalence`].
#[derive(Clone, Debug)]
pub struct LevelMatcher<'a> {
    levels: &'a [String],
    equivalence: LabelEquivalence,
    is_sorted: bool,
    are_genotypes: bool,
    /// The level index of each key, or `None` for an ambiguous key. Built at the first inexact lookup.
    indices_by_key: OnceCell<HashMap<String, Option<usize>>>,
}

impl<'a> LevelMatcher<'a> {
    /// A matcher of distinct `levels`, in any order, under [`LabelEquivalence::Normalized`].
    pub fn new(levels: &'a [String]) -> Self {
        Self::with_equivalence(levels, LabelEquivalence::Normalized)
    }

    /// A matcher of distinct `levels`, in any order, under `equivalence`.
    pub fn with_equivalence(levels: &'a [String], equivalence: LabelEquivalence) -> Self {
        Self {
            levels,
            equivalence,
            is_sorted: levels.is_sorted(),
            are_genotypes: levels.iter().all(|level| parse_genotype_ignoring_case(level).is_some()),
            indices_by_key: OnceCell::new(),
        }
    }

    /// The index of the level that matches `label`.
    pub fn find_index(&self, label: &str) -> Option<usize> {
        self.find_exact_index(label).or_else(|| {
            *self.indices_by_key.get_or_init(|| self.build_key_index()).get(&self.compute_key(label))?
        })
    }

    /// The level that matches `label`.
    pub fn find_level(&self, label: &str) -> Option<&'a String> {
        self.find_index(label).map(|index| &self.levels[index])
    }

    fn find_exact_index(&self, label: &str) -> Option<usize> {
        if self.is_sorted {
            self.levels.binary_search_by(|level| level.as_str().cmp(label)).ok()
        } else {
            self.levels.iter().position(|level| level == label)
        }
    }

    fn build_key_index(&self) -> HashMap<String, Option<usize>> {
        let mut indices_by_key = HashMap::default();
        for (index, level) in self.levels.iter().enumerate() {
            let entry = indices_by_key.entry(self.compute_key(level)).or_insert(Some(index));
            if *entry != Some(index) && self.equivalence == LabelEquivalence::Normalized {
                *entry = None;
            }
        }
        indices_by_key
    }

    /// The canonical form of `label`, which is equal for equivalent labels.
    fn compute_key(&self, label: &str) -> String {
        // Adding zero turns -0 into 0.
        let format_number = |number: f64| (number + 0.0).to_string();
        match self.equivalence {
            LabelEquivalence::IgnoreCase => label.to_ascii_lowercase(),
            LabelEquivalence::SameValue => {
                let number = truth_of(label).map(f64::from).or_else(|| label.parse().ok());
                number.map_or_else(|| label.to_ascii_lowercase(), format_number)
            }
            LabelEquivalence::Normalized => {
                let label = label.trim();
                match (parse_numeric_label(label), parse_genotype_ignoring_case(label)) {
                    (Some(number), _) => format_number(number),
                    (_, Some(alleles)) if self.are_genotypes => String::from_iter(alleles.map(char::from)),
                    _ => normalize_level(label).to_lowercase(),
                }
            }
        }
    }
}

/// The value of `label` if it is a finite number or a Boolean literal.
pub(crate) fn parse_numeric_label(label: &str) -> Option<f64> {
    let label = label.trim();
    truth_of(label).map(f64::from).or_else(|| label.parse().ok().filter(|number: &f64| number.is_finite()))
}

fn parse_genotype_ignoring_case(label: &str) -> Option<[u8; 2]> {
    genotype_of(&label.to_ascii_uppercase())
}

#[cfg(test)]
mod tests {
    use super::LabelEquivalence::*;
    use super::*;

    /// The index of `label` among `levels` under `IgnoreCase`, `SameValue` and `Normalized`.
    fn find_indices(levels: &[&str], label: &str) -> [Option<usize>; 3] {
        let levels: Vec<String> = levels.iter().map(|&level| level.into()).collect();
        [IgnoreCase, SameValue, Normalized]
            .map(|equivalence| LevelMatcher::with_equivalence(&levels, equivalence).find_index(label))
    }

    #[test]
    fn prefers_exact_match_in_any_level_order() {
        assert_eq!(find_indices(&["AA", "Aa", "aa"], "aa"), [Some(2); 3]);
        assert_eq!(find_indices(&["Aa", "aa", "AA"], "AA"), [Some(2); 3]);
    }

    #[test]
    fn applies_selected_equivalence() {
        assert_eq!(find_indices(&["no", "yes"], "YES"), [Some(1); 3]);
        assert_eq!(find_indices(&["no", "yes"], "1.0"), [None, Some(1), Some(1)]);
        assert_eq!(find_indices(&["0", "2"], "-0"), [None, Some(0), Some(0)]);
        assert_eq!(find_indices(&["case", "control"], " Case."), [None, None, Some(0)]);
        assert_eq!(find_indices(&["AA", "AG"], "g/a"), [None, None, Some(1)]);
        assert_eq!(find_indices(&["CA", "NY"], "AC"), [None; 3]);
    }

    #[test]
    fn rejects_ambiguous_label_only_when_normalized() {
        assert_eq!(find_indices(&["Aa", "aA", "aa"], "AA"), [Some(0), Some(0), None]);
    }
}
