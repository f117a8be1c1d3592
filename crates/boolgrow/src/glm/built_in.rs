//! The construction of a built-in family from an outcome.

use super::binary::Binary;
use super::conditional::Conditional;
use super::cox::Cox;
use super::family::Family;
use super::family_kind::FamilyKind;
use super::linear::Linear;
use super::multiclass::Multiclass;
use super::outcome::Outcome;
use super::poisson::Poisson;
use crate::Bits;

/// Creates the family of an outcome. It is called again for each fold, permutation and bootstrap sample.
pub type FamilyFactory<'a> = &'a (dyn Fn(&Outcome) -> Box<dyn Family> + Sync);

/// The built-in family that `outcome.family` names, for the rows of `outcome`.
pub fn create_built_in_family(outcome: &Outcome) -> Box<dyn Family> {
    let (values, weights) = (&outcome.values, outcome.weights.as_deref());
    let (times, strata) = (outcome.times.as_deref(), outcome.strata.as_deref());
    let find_cases = || Bits::from_test(values, |value| value > 0.0);
    match (outcome.family, times, strata) {
        (FamilyKind::Binary, _, None) => Box::new(Binary::new(&find_cases(), weights)),
        (FamilyKind::Binary, _, Some(strata)) => Box::new(Conditional::new(&find_cases(), strata, weights)),
        (FamilyKind::Linear, ..) => Box::new(Linear::new(values, weights)),
        (FamilyKind::Multiclass, ..) => {
            let classes: Vec<u32> = values.iter().map(|&class| class as u32).collect();
            Box::new(Multiclass::new(&classes, outcome.class_count, weights))
        }
        (FamilyKind::Cox, Some(times), _) => Box::new(Cox::new(times, &find_cases(), strata, weights)),
        (FamilyKind::Exponential, Some(times), _) => Box::new(Poisson::exponential(times, values, weights)),
        _ => Box::new(Poisson::new(values, times, weights)),
    }
}
