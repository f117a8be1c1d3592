//! The pages of permutation tests and of cross-validation.

use boolgrow::messages::NeutralInterface;
use boolgrow::resampling::{CrossValidation, PermutationTest};

use super::document::Document;
use crate::figure::resampling::{draw_cross_validation, draw_null_distribution};
use crate::format::format_quantity;
use crate::text::{format_cross_validation, format_permutation_test};

pub(super) fn build_permutation_test_page(result: &PermutationTest) -> Document {
    let mut page = Document::new(&format!("Permutation test for {}", result.response.target));
    page.add_figures([draw_null_distribution("null", "Any rule against the null model", &result.null)]);
    let title = "Any interaction beyond main effects";
    page.add_figures(
        result.main_effects_only.iter().map(|test| draw_null_distribution("main-effects", title, test)),
    );
    for (test_number, test) in (1..).zip(&result.conditional) {
        let leaf_count: usize = test.given_rules.iter().map(|rule| rule.leaf_count()).sum();
        let title = format!("Any rule beyond the model of {}", format_quantity(leaf_count, "leaf", "leaves"));
        page.add_figures([draw_null_distribution(&format!("conditional-{test_number}"), &title, test)]);
    }
    page.add_preformatted(&format_permutation_test(result, &NeutralInterface));
    page
}

pub(super) fn build_cross_validation_page(result: &CrossValidation, size_unit: &str) -> Document {
    let mut page = Document::new(&format!("Cross-validation for {}", result.response.target));
    page.add_figures([draw_cross_validation(result, size_unit)]);
    page.add_preformatted(&format_cross_validation(result, size_unit, &NeutralInterface));
    page
}
