//! The entry points of the default search, and the order of its phases.

use boolgrow_bits::Panel;

use super::budget::Budget;
use super::context::{SearchContext, SearchPlan};
use super::iterated_search::{CandidateSource, IteratedSearch};
use super::main_effects::{add_main_effects, fit_main_effects_only};
use super::model::ModelFitter;
use super::options::{MainEffects, SearchOptions};
use super::parameters::PARAMETERS;
use super::pilot::PilotResult;
use super::problem::{SearchProblem, SearchResult};
use super::restarts::run_restarts;
use crate::Result;
use crate::execution::{GpuSelector, Observer, with_threads};
use crate::glm::{Design, Family, draw_subsample};
use crate::preprocessing::FeatureSet;
use crate::rules::Rule;

/// Searches for the rules, and any main effects, that minimise the loss plus `penalty_factor` times the
/// penalty. A factor of 1 targets the true rule, and a smaller one targets prediction.
///
/// If there is any feature, the path has a model with a term even when the null model is selected.
pub(crate) fn search_rules(
    problem: SearchProblem,
    penalty_factor: f64,
    options: &SearchOptions,
    observer: &dyn Observer,
) -> Result<SearchResult> {
    let search_rules_only = |problem: SearchProblem, penalty_factor: f64, options: &SearchOptions| {
        let SearchProblem { table, predictor_indices, family, .. } = problem;
        let encoded = FeatureSet::binarize_columns(table, predictor_indices, family.weights(), observer)?;
        search_encoded_features(problem, encoded, penalty_factor, options, observer)
    };
    with_threads(options.threads, || {
        if options.excludes_rules {
            return Ok(fit_main_effects_only(problem));
        }
        let rules_only = search_rules_only(problem, penalty_factor, options)?;
        match options.main_effects {
            MainEffects::Auto => {
                add_main_effects(problem, rules_only, penalty_factor, options, &search_rules_only, observer)
            }
            MainEffects::None => Ok(rules_only),
        }
    })
}

/// [`search_rules`], given the result `encoded` of [`FeatureSet::binarize_columns`] for `problem`.
pub(crate) fn search_encoded_features(
    problem: SearchProblem,
    encoded: (FeatureSet, Panel),
    penalty_factor: f64,
    options: &SearchOptions,
    observer: &dyn Observer,
) -> Result<SearchResult> {
    let gpu = &GpuSelector::new(options.device);
    gpu.check_available()?;
    let (mut features, panel) = encoded;
    let mut initial_expressions = Vec::new();
    for text in &options.start_from {
        initial_expressions.extend(features.import_rule(
            &text.parse::<Rule>()?,
            problem.table,
            problem.predictor_indices,
        )?);
    }
    let plan = SearchPlan {
        budget: Budget::new(options),
        penalty_factor,
        initial_expressions: &initial_expressions,
        gpu,
        observer,
    };
    Ok(run_search(features, panel, problem.family, problem.covariates, plan)?.into_result())
}

/// Runs every phase: the pilot search, the search of all rows, and the completion of the path.
fn run_search<'a>(
    mut features: FeatureSet<'a>,
    panel: Panel,
    family: &'a dyn Family,
    covariates: &'a Design,
    plan: SearchPlan<'a>,
) -> Result<IteratedSearch<'a>> {
    let pilot = run_pilot_search(&mut features, family, covariates, plan)?;
    let (context, null_model) =
        SearchContext::new(features, panel, ModelFitter::new(family, covariates), plan);
    let initial_terms = context.create_terms(plan.initial_expressions);
    let mut search = IteratedSearch::new(context, null_model);
    search.stepwise.library.add_initial_terms(initial_terms);

    // The path needs no backward elimination below a pilot's model, or below one leaf.
    let (first_max_leaf_count, known_path_leaf_count) = match pilot {
        Some(pilot) => {
            pilot.initialize_search(&mut search);
            (plan.budget.max_leaf_count, search.current.model.leaf_count())
        }
        None => (plan.budget.max_leaf_count.min(PARAMETERS.restart.first_start_max_leaf_count), 1),
    };
    iterate_until_converged(&mut search, plan, first_max_leaf_count)?;
    search.complete_path(known_path_leaf_count)?;
    Ok(search)
}

/// Searches a subsample of a tall table, and adds the new thresholds to `features`. Returns `None` if the
/// table is not tall, or if the pilot selects the null model.
fn run_pilot_search(
    features: &mut FeatureSet,
    family: &dyn Family,
    covariates: &Design,
    plan: SearchPlan,
) -> Result<Option<PilotResult>> {
    if family.rows() < PARAMETERS.large_data.min_pilot_row_count {
        return Ok(None);
    }
    let row_indices = draw_subsample(family);
    let columns = features.select_predictor_rows(&row_indices);
    let (family, covariates) = (family.select(&row_indices), covariates.select_rows(&row_indices));
    let (pilot_features, panel) = features.rebuild_on_columns(&columns, row_indices.len());
    let pilot = run_search(pilot_features, panel, &*family, &covariates, plan)?;
    features.copy_new_features(&pilot.stepwise.context.features);
    Ok(PilotResult::from_search(&pilot))
}

/// Improves the current model until no step or restart succeeds. The first stage is limited to
/// `first_max_leaf_count` leaves.
///
/// If a scan of all pairs is long, the stages use screening scans, and full scans only check the result.
fn iterate_until_converged(
    search: &mut IteratedSearch,
    plan: SearchPlan,
    first_max_leaf_count: usize,
) -> Result<()> {
    let SearchPlan { budget, penalty_factor, .. } = plan;
    let context = &search.stepwise.context;
    let screening_budget = budget.get_screening_budget(context.feature_count(), context.features.row_count());
    let is_screening = screening_budget.effort.pair_work != budget.effort.pair_work;
    search.run_stage(penalty_factor, Budget { max_leaf_count: first_max_leaf_count, ..screening_budget })?;
    loop {
        run_restarts(search, penalty_factor, screening_budget)?;
        search.stepwise.begin_stage(penalty_factor, budget);
        search.mark_restarts_done();
        let has_improved = is_screening
            && (search.try_new_candidates(CandidateSource::Beam)? || search.try_forced_addition()?);
        if !has_improved {
            return Ok(());
        }
        search.run_stage(penalty_factor, screening_budget)?;
    }
}
