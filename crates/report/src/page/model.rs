//! The page of a logic model or a polynomial network.

use boolgrow::Result;
use boolgrow::data::{Response, Table};
use boolgrow::messages::NeutralInterface;
use boolgrow::model::{LogicModel, Model};
use boolgrow::poly::PolyModel;

use super::document::Document;
use crate::figure::main_effects::draw_main_effects;
use crate::figure::model::{
    draw_criterion_curve, draw_effects, draw_importances, draw_penalty_selection, draw_search_history,
};
use crate::figure::network::draw_network;
use crate::figure::prediction::PredictionFigures;
use crate::figure::rule_tree::draw_rule_tree;
use crate::format::{format_count, format_percent, format_quantity};
use crate::observed::{TrainingMatch, match_training_rows, read_observed_rows};
use crate::prose::{format_outline, in_words};
use crate::text::effects::{TermLabel, build_effects_table};
use crate::text::ensemble::build_ensemble_tables;
use crate::text::farlow::build_generation_table;
use crate::text::fit_summary::{describe_fit, explain_empty_model};
use crate::text::format_poly_summary;
use crate::text::main_effects::build_main_effects_table;
use crate::text::notes::format_notice;
use crate::text::resampling::build_penalty_table;
use crate::text::response::describe_response;
use crate::text::search_summary::{build_path_table, format_search_notes};

/// The maximum number of characters of the rules in one row of the path table.
const MAX_PATH_RULES_LENGTH: usize = 160;

/// The maximum number of leaves of a rule that is described in a sentence. A larger one gets an outline.
const MAX_SENTENCE_LEAF_COUNT: usize = 6;

/// The page of `model`, with a section on its predictions of `data` if that is given.
pub(super) fn build_model_page(model: &Model, data: Option<&Table>) -> Result<Document> {
    let mut page = match model {
        Model::Logic(model) => start_logic_page(model),
        Model::Polynomial(model) => start_network_page(model),
    };
    if let Some(table) = data {
        add_prediction_section(&mut page, model, table)?;
    }
    page.add_heading("The search");
    match model {
        Model::Logic(model) => {
            add_search_history(&mut page, model);
            add_resampling_section(&mut page, model);
        }
        Model::Polynomial(model) => {
            page.add_figures(draw_criterion_curve(&model.history));
            page.add_preformatted(&format_poly_summary(model, &NeutralInterface));
        }
    }
    Ok(page)
}

/// A page with the summary, rules and effects of `model`.
fn start_logic_page(model: &LogicModel) -> Document {
    let mut page = Document::new(&format!("Logic model for {}", model.response.target));
    page.add_paragraph(&format_response_sentence(&model.response, model.row_count));
    page.add_paragraphs(explain_empty_model(model, &NeutralInterface));
    page.add_paragraphs(describe_fit(model, &NeutralInterface));
    add_rule_sections(&mut page, model);
    page.add_heading("Effects");
    // A terminal table has the terms last because expressions can be long. Rule numbers are short.
    page.add_table(build_effects_table(model, TermLabel::Number).with_last_column_first());
    page.add_figures(draw_effects(model));
    if let Some(table) = build_main_effects_table(model) {
        page.add_heading("Main effects");
        page.add_captioned_table(table);
        page.add_figures(draw_main_effects(model));
    }
    page
}

/// A page with the response and the diagram of `model`.
fn start_network_page(model: &PolyModel) -> Document {
    let mut page = Document::new(&format!("Polynomial network for {}", model.response.target));
    page.add_paragraph(&format_response_sentence(&model.response, model.row_count));
    page.add_figures([draw_network(model)]);
    page
}

fn format_response_sentence(response: &Response, row_count: usize) -> String {
    format!(
        "The response is {}, in {}.",
        describe_response(response),
        format_quantity(row_count, "row", "rows")
    )
}

/// Adds each rule of `model` as an expression, in English, and as a tree.
fn add_rule_sections(page: &mut Document, model: &LogicModel) {
    for (rule_number, term) in (1..).zip(&model.fit.terms) {
        page.add_heading(&format!("Rule {rule_number}"));
        page.add_preformatted(&term.expression.to_string());
        if term.leaf_count <= MAX_SENTENCE_LEAF_COUNT {
            page.add_paragraph(&format!("It holds when {}.", in_words(&term.expression)));
        } else {
            page.add_paragraph("It holds when:");
            page.add_preformatted(&format_outline(&term.expression));
        }
        let title = format!(
            "Rule {rule_number} holds in {} rows ({})",
            format_count(term.support),
            format_percent(term.support as f64 / model.fit.observation_count as f64)
        );
        page.add_figures([draw_rule_tree(&format!("rule-{rule_number}"), &title, &term.expression)]);
    }
}

fn add_prediction_section(page: &mut Document, model: &Model, table: &Table) -> Result<()> {
    let prediction = model.predict(table)?;
    let observed_rows = read_observed_rows(model, table)?;
    let training_match = match_training_rows(model, table, &observed_rows)?;
    let mut caveat = describe_training_match(training_match, observed_rows.len());
    if matches!(model, Model::Logic(model) if model.ensemble.is_some()) {
        caveat += " The predictions are averaged over the bags.";
    }
    page.add_heading("Predictions");
    page.add_paragraph(&caveat);
    page.add_paragraphs(prediction.notices.iter().map(|notice| format_notice(notice, &NeutralInterface)));

    // The first rows of a time series lack the lagged values that a prediction requires.
    let skipped_row_count = match model {
        Model::Polynomial(PolyModel { series: Some(series), .. }) => {
            (series.lag_count + 1).min(observed_rows.len() - 1)
        }
        _ => 0,
    };
    let figures = PredictionFigures {
        rows: &observed_rows[skipped_row_count..],
        rows_label: if training_match == TrainingMatch::Different {
            "other rows"
        } else {
            "the training rows"
        },
    };
    page.add_figures(figures.draw_all(model, table, &prediction)?);
    Ok(())
}

fn describe_training_match(training_match: TrainingMatch, row_count: usize) -> String {
    let statement = match training_match {
        TrainingMatch::Confirmed => {
            "are the training rows, so the figures overestimate the model's performance."
        }
        TrainingMatch::Assumed => {
            "are as many as the model was fitted to, and are taken to be the training rows. If they are, the \
             figures overestimate the model's performance."
        }
        TrainingMatch::Different => {
            "are not the set of training rows. If none of them was in it, the figures estimate the performance on \
             new data."
        }
    };
    format!("These {} {statement}", format_quantity(row_count, "row", "rows"))
}

fn add_search_history(page: &mut Document, model: &LogicModel) {
    page.add_paragraphs(format_search_notes(model, &NeutralInterface));
    page.add_figures(draw_search_history(model));
    match (&model.generations, &model.search_summary) {
        (Some(history), _) => page.add_captioned_table(build_generation_table(history)),
        (None, Some(_)) => page.add_table(build_path_table(model, MAX_PATH_RULES_LENGTH)),
        (None, None) => page.add_paragraph("There was none: the rules were given."),
    }
}

/// Adds the penalty selection and the bagging results of `model`, if it has either.
fn add_resampling_section(page: &mut Document, model: &LogicModel) {
    let (selection, ensemble) = (model.penalty_selection.as_ref(), model.ensemble.as_ref());
    if selection.is_none() && ensemble.is_none() {
        return;
    }
    page.add_heading("Resampling");
    page.add_figures(selection.map(draw_penalty_selection));
    page.add_figures(ensemble.into_iter().flat_map(draw_importances));
    let ensemble_tables =
        ensemble.into_iter().flat_map(|ensemble| build_ensemble_tables(ensemble, &NeutralInterface));
    for table in selection.map(build_penalty_table).into_iter().chain(ensemble_tables) {
        page.add_captioned_table(table);
    }
}
