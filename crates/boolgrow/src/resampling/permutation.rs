//! Permutation tests that repeat the whole search on each permuted response.

use std::ops::Range;

use boolgrow_messages::TrainingError;
use boolgrow_table::ColumnSchema;

use super::null_sampler::NullSampler;
use super::parallel::map_with_progress;
use super::permutation_result::{ConditionalTestResult, PermutationTest};
use super::permutation_statistic::{Alternative, find_best_rules};
use crate::Result;
use crate::execution::{Observer, Shard};
use crate::glm::{Design, build_design, estimate_coefficients, find_aliased_columns};
use crate::model::MainEffect;
use crate::numeric::random;
use crate::preprocessing::{FeatureSet, TrainingData, scale_to_effective_sample_size};
use crate::rules::{Rule, RuleEvaluator};
use crate::search::{SearchProblem, arrange_in_table_order, search_encoded_features, sort_by_column_name};
use crate::training::{DEFAULT_PENALTY_FACTOR, GivenRules, RuleSearch, create_search_problem};

/// The validated configuration of a permutation test.
#[derive(Clone, Debug)]
pub(crate) struct PermutationPlan {
    /// The rules of the null model, which may be none.
    pub null_rules: GivenRules,
    pub search: RuleSearch,
    pub permutation_count: usize,
    /// Whether each model on the search's path, up to the chosen one, is also tested as a null model.
    pub tests_each_size: bool,
    pub seed: u64,
}

/// What the permutations of one test preserve besides the covariates, and what the test looks for.
#[derive(Clone, Copy)]
struct NullModel<'a> {
    rules: &'a [Rule],
    main_effects: &'a [MainEffect],
    /// The columns of `rules` and `main_effects`.
    inputs: &'a [ColumnSchema],
    alternative: Alternative,
}

impl PermutationPlan {
    /// Runs the tests on `data`, with the permutations of `shard` alone.
    pub fn run_shard(
        &self,
        data: &TrainingData,
        shard: Shard,
        observer: &dyn Observer,
    ) -> Result<PermutationTest> {
        if data.frame.outcome.weights.is_some() && !data.has_sampling_weights {
            let observation_count = data.family.observation_count();
            return Err(TrainingError::TooManyObservationsToPermute { observation_count }.into());
        }
        let indices = shard.get_work_range(self.permutation_count);
        let given = self.null_rules.bind(&data.frame)?;
        let run_test =
            |null_model: NullModel| self.test_null_model(data, null_model, indices.clone(), observer);
        let given_model = NullModel {
            rules: given.get_chosen_rules(),
            main_effects: &[],
            inputs: &given.inputs,
            alternative: Alternative::AnyRule,
        };
        let null = run_test(given_model)?;

        let mut main_effects_only = None;
        if let Some(search) = self.search.to_main_effects_only() {
            let mut path = search.find_path(data, DEFAULT_PENALTY_FACTOR, observer)?;
            ColumnSchema::merge(&mut path.inputs, given.inputs.iter().cloned());
            let (main_effects, inputs) = (&path.get_chosen_set().main_effects[..], &path.inputs[..]);
            let null_model =
                NullModel { main_effects, inputs, alternative: Alternative::Interaction, ..given_model };
            main_effects_only = (!main_effects.is_empty()).then(|| run_test(null_model)).transpose()?;
        }
        let mut conditional = Vec::new();
        if self.tests_each_size {
            let path = self.search.find_path(data, DEFAULT_PENALTY_FACTOR, observer)?;
            for rule_set in &path.rule_sets[1..=path.chosen_index] {
                let (rules, main_effects) = (&rule_set.rules[..], &rule_set.main_effects[..]);
                conditional.push(run_test(NullModel {
                    rules,
                    main_effects,
                    inputs: &path.inputs,
                    ..given_model
                })?);
            }
        }
        Ok(PermutationTest {
            response: data.frame.response.clone(),
            row_count: data.original_row_count,
            dropped: data.frame.dropped_rows,
            covariates: data.covariates.schemas.iter().map(|schema| schema.name.clone()).collect(),
            permutation_count: indices.len(),
            null,
            main_effects_only,
            conditional,
            notices: data.collect_notices(),
        })
    }

    /// Tests whether a rule adds to `null_model`, by the permutations with the given `indices`.
    fn test_null_model(
        &self,
        data: &TrainingData,
        null_model: NullModel,
        indices: Range<usize>,
        observer: &dyn Observer,
    ) -> Result<ConditionalTestResult> {
        let family = &*data.family;
        let covariates = null_model.build_covariates(data)?;
        let predictor_indices = sort_by_column_name(&data.frame.table, &data.frame.predictor_indices);
        let problem =
            SearchProblem { covariates: &covariates, ..create_search_problem(data, &predictor_indices) };
        let features = FeatureSet::binarize_columns(
            problem.table,
            problem.predictor_indices,
            family.weights(),
            observer,
        )?;
        let search = |problem: SearchProblem, observer: &dyn Observer| {
            let options = &self.search.options;
            let result = search_encoded_features(
                problem,
                features.clone(),
                DEFAULT_PENALTY_FACTOR,
                options,
                observer,
            )?;
            find_best_rules(problem, &result, null_model.alternative)
        };
        let mut observed = search(problem, observer)?;
        arrange_in_table_order(problem.table, &mut observed.rules);

        let null_eta = estimate_coefficients(family, &build_design(family, &covariates)).fit.eta;
        let sampler = NullSampler::new(&data.frame.outcome, &null_eta, covariates.column_count() > 0);
        let compute_null_statistic = |index: usize, observer: &dyn Observer| {
            let mut outcome =
                sampler.draw_outcome(&mut random::create_rng(self.seed, "permutation", index as u64));
            if data.has_sampling_weights {
                scale_to_effective_sample_size(&mut outcome, data.family_factory);
            }
            Ok(search(SearchProblem { family: &*(data.family_factory)(&outcome), ..problem }, observer)?
                .penalized_gain)
        };
        let total_count = indices.end;
        let null_statistics =
            map_with_progress("permutations", indices, total_count, observer, compute_null_statistic)?;

        let mut result =
            ConditionalTestResult::new(null_model.rules.to_vec(), observed.rules, observed.penalized_gain);
        result.add_null_statistics(null_statistics);
        Ok(result)
    }
}

impl NullModel<'_> {
    /// The covariates of `data`, with the sum of the main effects and the indicator of each rule, unless aliased.
    fn build_covariates(&self, data: &TrainingData) -> Result<Design> {
        let (family, table) = (&*data.family, &*data.frame.table);
        let mut covariates = data.covariates.design.clone();
        let mut append_column = |push: &dyn Fn(&mut Design)| {
            let mut extended = covariates.clone();
            push(&mut extended);
            if find_aliased_columns(family, &build_design(family, &extended)).last() == Some(&false) {
                covariates = extended;
            }
        };
        if !self.main_effects.is_empty() {
            let evaluator = RuleEvaluator::new(table, self.inputs)?;
            let mut sums = vec![0.0; family.rows() * family.predictor_count()];
            self.main_effects
                .iter()
                .try_for_each(|effect| effect.add_to_predictors(&evaluator, &mut sums))?;
            for sum in sums.chunks(family.rows()) {
                append_column(&|design| design.push(sum.iter().copied()));
            }
        }
        for rule in self.rules {
            let mask = rule.apply(table, self.inputs)?;
            append_column(&|design| design.push_indicator(&mask));
        }
        Ok(covariates)
    }
}
