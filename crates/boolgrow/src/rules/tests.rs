//! Tests of the rule language.

use std::hash::{DefaultHasher, Hash, Hasher};

use boolgrow_messages::{RuleError, RuleSyntaxError};
use boolgrow_table::{Alleles, Column, ColumnSchema, Table, Typing, Values};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::condition::Condition;
use super::expr::{Expr, Gate};
use super::predicate::Predicate;
use super::rule::Rule;
use crate::{Bits, Error};

fn parse_and_print(text: &str) -> String {
    text.parse::<Rule>().map_or_else(|error| error.to_string(), |rule| rule.to_string())
}

/// The rule's value on 256 rows in which distinct conditions are independent random bits.
fn compute_fingerprint(rule: &Rule) -> Bits {
    rule.evaluate(256, &mut |leaf| {
        let mut hasher = DefaultHasher::new();
        let get_word = |_| {
            format!("{leaf:?}").hash(&mut hasher);
            hasher.finish()
        };
        Bits::from_words((0..4).map(get_word).collect(), 256)
    })
}

fn generate_text() -> impl Strategy<Value = String> {
    let edge_cases =
        vec!["a", "a", "a", "b", "a=b", "1:23:A:G", "not", "True", "inf", "e5", "", "`", "\\", "\n\"", "é.1"];
    prop_oneof![5 => select(edge_cases).prop_map(String::from), 1 => prop::collection::vec(any::<char>(), 0..6).prop_map(String::from_iter)]
}

fn generate_rule() -> impl Strategy<Value = Rule> {
    let generate_number =
        || prop_oneof![(-3..3).prop_map(f64::from), prop::num::f64::NORMAL | prop::num::f64::SUBNORMAL];
    let predicate = prop_oneof![
        Just(Predicate::True),
        Just(Predicate::Missing),
        generate_text().prop_map(Predicate::Level),
        generate_number().prop_map(Predicate::Equals),
        generate_number().prop_map(Predicate::AtLeast),
        generate_number().prop_map(Predicate::Above),
    ];
    let leaf = (generate_text(), prop::option::weighted(0.1, generate_text()), predicate, any::<bool>())
        .prop_map(|(column, allele, predicate, is_negated)| {
            Expr::Leaf(Condition { column, allele, predicate }, is_negated)
        });
    leaf.prop_recursive(4, 40, 8, |child| {
        (select(vec![Gate::And, Gate::Or, Gate::Xor]), prop::collection::vec(child, 0..8))
            .prop_map(|(gate, children)| Expr::join(gate, children))
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn print_then_parse_preserves_function(rule in generate_rule()) {
        let text = rule.to_string();
        let parsed: Rule = text.parse().unwrap();
        prop_assert_eq!(compute_fingerprint(&parsed), compute_fingerprint(&rule));
        prop_assert_eq!(parsed.to_string(), text.clone());
        prop_assert!(!text.contains(char::is_control));
    }

    #[test]
    fn corrupted_rules_round_trip_or_fail_without_panic(
        rule in generate_rule(),
        edits in prop::collection::vec((any::<Index>(), 0..4_usize, r#"[-()!&|^<>={}\[\],`"'\\ue0-9. a-z\PC]{0,3}"#), 1..4),
    ) {
        let mut characters: Vec<char> = rule.to_string().chars().collect();
        for (index, removed_count, inserted) in edits {
            let start = index.index(characters.len() + 1);
            characters.splice(start..characters.len().min(start + removed_count), inserted.chars());
        }
        if let Ok(rule) = String::from_iter(characters).parse::<Rule>() {
            prop_assert_eq!(parse_and_print(&rule.to_string()), rule.to_string());
        }
    }
}

#[test]
fn prints_normalized_form() {
    for (text, expected) in [
        ("a | b ^ c & !d", "a | (b ^ (c & !d))"),
        ("!(a && (b || !c))", "!a | (!b & c)"),
        ("!(rs123 >= 1) & !(age > 50) & !(odor == 'none')", r#"rs123 < 1 & age <= 50 & odor != "none""#),
        ("age <= 50 & s & age > 20", "20 < age <= 50 & s"),
        ("5 > x >= -1.5e0 | t", "-1.5 <= x < 5 | t"),
        (r#"o = "a" | s | o = "b""#, r#"o in {"a", "b"} | s"#),
        ("!(n in {1, 3}) & !(x is missing)", "n not in {1, 3} & x is not missing"),
        ("`1:23:A:G`[G] = 2 & rs1['<DEL>'] >= 1", r#"`1:23:A:G`[G] = 2 & rs1["<DEL>"] >= 1"#),
        ("a & TRUE | false", "a"),
    ] {
        assert_eq!(parse_and_print(text), expected);
    }
}

#[test]
fn syntax_errors_report_location() {
    assert_eq!(
        parse_and_print("smoker & (odor = foul)"),
        "cannot read the rule: at character 18, expected a number, or a label in \"quotes\"\n  \
         smoker & (odor = foul)\n                   ^"
    );
    for (text, expected_message) in [
        ("", "character 1, expected a column"),
        ("a and b", "character 3, expected &, | or ^"),
        ("(a | b", "closing parenthesis"),
        ("`a", "closing quote"),
        ("x > inf", "expected a number"),
        ("x > 1e999", "expected a number"),
        (r#"x = "\u{d800}""#, "unknown escape"),
    ] {
        assert!(parse_and_print(text).contains(expected_message), "{text}: {}", parse_and_print(text));
    }
}

#[test]
fn syntax_error_carries_cause_and_location() {
    let text = format!("{} is absent", "é".repeat(60));
    let Err(Error::Rule(RuleError::Syntax { cause, location: Some(location) })) = text.parse::<Rule>() else {
        panic!("expected a syntax error with a location");
    };
    assert_eq!((cause, location.character_index), (RuleSyntaxError::ExpectedMissing, 64));
    assert_eq!(String::from_iter(location.excerpt.chars().skip(location.excerpt_index)), "absent");
}

#[test]
fn rejects_rules_beyond_size_limits() {
    assert!(parse_and_print(&"(".repeat(100_000)).contains("128 deep"));
    assert!(
        parse_and_print(&format!("{}a{}", "a | b ^ c & (".repeat(50), ")".repeat(50))).contains("128 deep")
    );
    assert!(parse_and_print(&"a | ".repeat(2_000_000)).contains("4 MB"));
    assert!(
        parse_and_print(&format!("{} in {{{}1}}", "a".repeat(100_000), "1,".repeat(100_000)))
            .contains("4 MB")
    );
    assert_eq!(parse_and_print(&format!("{}a", "!".repeat(100_001))), "!a");
}

fn create_table() -> Table {
    let nan = f64::NAN;
    let mut variant = Column::from_numbers("rs1", &[0.0, 1.0, 2.0, nan, 2.0]).unwrap();
    if let Values::Dosage { alleles, .. } = &mut variant.values {
        *alleles = Some(Alleles { counted: "A".into(), other: "G".into() });
    }
    let create_labels = |name, levels: &[&str]| {
        Column::from_labels(name, vec![0, 1, 1, 2, 1], levels, false, &Typing::default())
    };
    let age = Column::from_numbers("age", &[10.0, 30.0, 50.0, 70.0, nan]);
    let others =
        [age, create_labels("odor", &["foul", "none", ""]), create_labels("smoker", &["no", "yes", ""])];
    Table::new(others.into_iter().map(Result::unwrap).chain([variant]).collect()).unwrap()
}

/// The value of the rule `text` in each row of the test table, as a string of 0 and 1.
fn evaluate_rule(text: &str) -> crate::Result<String> {
    let (table, mut schemas) = (create_table(), Vec::new());
    let rule = text.parse::<Rule>()?.bind(&table, None, &mut schemas)?;
    rule.validate(&schemas)?;
    Ok(rule
        .apply(&table, &schemas)?
        .iter()
        .map(|is_satisfied| if is_satisfied { '1' } else { '0' })
        .collect())
}

#[test]
fn evaluates_rules_with_imputed_cells() {
    for (text, expected) in [
        ("smoker", "01111"),
        ("smoker = 'No'", "10000"),
        ("20 < age <= 50", "01101"),
        ("age is missing | odor = 'FOUL'", "10001"),
        ("odor = 'none'", "01111"),
        ("rs1 >= 1", "01111"),
        ("rs1[A] = 2", "00111"),
        ("rs1[G] >= 1", "11000"),
        ("rs1[g] > 1", "10000"),
        ("rs1[G] = 0", "00111"),
    ] {
        assert_eq!(evaluate_rule(text).unwrap(), expected, "{text}");
    }
    let complete_rows =
        "smoker & age is missing".parse::<Rule>().unwrap().find_complete_rows(&create_table()).unwrap();
    assert_eq!(complete_rows.ones().collect::<Vec<_>>(), [0, 1, 2, 4]);
}

#[test]
fn rejects_predicates_incompatible_with_columns() {
    for (text, expected_message) in [
        ("Age > 1", "did you mean `age`"),
        ("age", "not 0/1"),
        ("age = 'old'", "holds numbers"),
        ("odor > 1", "holds labels"),
        ("odor = 'sweet'", r#"it has "foul", "none""#),
        ("rs1[T] >= 1", "alleles A and G, not T"),
        ("age[T] >= 1", "omit [T]"),
    ] {
        assert!(evaluate_rule(text).unwrap_err().to_string().contains(expected_message), "{text}");
    }
}

#[test]
fn packed_predicates_equal_naive_evaluation() {
    for value_count in [2, 3, 7] {
        let get_cell =
            |row: usize| if row % 11 == 3 { f64::NAN } else { (row * row / 3 % value_count) as f64 };
        let column = Column::from_numbers("x", &(0..131).map(get_cell).collect::<Vec<_>>()).unwrap();
        let column_type = ColumnSchema::from_column(&column, None).column_type;
        let get_imputed = |row| {
            if get_cell(row).is_nan() { column_type.get_numeric_fill().unwrap() } else { get_cell(row) }
        };
        for threshold in [-1.0, 0.0, 0.5, 1.0, 2.0, 3.0] {
            let evaluate_packed = |predicate: Predicate| predicate.evaluate(&column.values, &column_type);
            assert_eq!(
                evaluate_packed(Predicate::Equals(threshold)),
                Bits::from_fn(131, |row| get_imputed(row) == threshold)
            );
            assert_eq!(
                evaluate_packed(Predicate::AtLeast(threshold)),
                Bits::from_fn(131, |row| get_imputed(row) >= threshold)
            );
            assert_eq!(
                evaluate_packed(Predicate::Above(threshold)),
                Bits::from_fn(131, |row| get_imputed(row) > threshold)
            );
            assert_eq!(evaluate_packed(Predicate::Missing), Bits::from_fn(131, |row| get_cell(row).is_nan()));
        }
    }
}
