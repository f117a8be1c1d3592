//! A rule that parses must print as text that parses to the same function.

#![no_main]

use boolgrow::Bits;
use boolgrow::logic::{Expr, Rule};

/// The rule's value on 256 rows in which each distinct leaf is a different arbitrary column.
fn evaluate_on_hashed_columns(rule: &Expr<String>) -> Bits {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    let mut column = |leaf: &String| {
        let word = |word_index| BuildHasherDefault::<DefaultHasher>::new().hash_one((leaf, word_index));
        Bits::from_words((0..4).map(word).collect(), 256)
    };
    rule.evaluate(256, &mut column)
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(rule) = text.parse::<Rule>() else { return };
    let printed: Rule = rule.to_string().parse().expect("a printed rule parses");
    let [rule, printed] = [rule, printed].map(|rule| rule.map(ToString::to_string));
    assert_eq!(evaluate_on_hashed_columns(&printed), evaluate_on_hashed_columns(&rule));
    assert_eq!(evaluate_on_hashed_columns(&rule.simplified()), evaluate_on_hashed_columns(&rule));
});
