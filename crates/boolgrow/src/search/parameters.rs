//! The tuning parameters of the default search. Every one of them can change which model is found.
//!
//! Costs, gains and tolerances are on the scale of the loss, which is that of a chi-squared statistic.
//! Work is the number of pairs (or triples) of features times the number of rows.

/// The tuning parameters, grouped by the method that reads them.
pub(super) struct SearchParameters {
    pub effort: EffortLevels,
    pub penalty: PenaltyParameters,
    pub term: TermParameters,
    pub fit: FitParameters,
    pub quantization: QuantizationParameters,
    pub beam: BeamParameters,
    pub parity: ParityParameters,
    pub stepwise: StepwiseParameters,
    pub local_search: LocalSearchParameters,
    pub robustness: RobustnessParameters,
    pub restart: RestartParameters,
    pub covering: CoveringParameters,
    pub large_data: LargeDataParameters,
    pub main_effects: MainEffectParameters,
}

/// The values of the parameters. They are a constant, so reading one in a loop costs nothing.
pub(super) const PARAMETERS: SearchParameters = SearchParameters {
    main_effects: MainEffectParameters {
        min_additive_part_cost: 1.0,
        max_additive_part_cost: 8.0,
        free_column_count: 16.0,
        cost_per_doubling: 2.5,
        max_perfect_loss: 2.0,
        threshold_cost: 2.0,
        screening_margin: 3.0,
        min_smooth_leaf_count: 16,
        smooth_penalty_factor: 0.8,
        min_staircase_length: 3,
        max_pruned_leaf_count: 12,
        min_improvement: 0.2,
        min_round_improvement: 5.0,
        max_pruning_round_count: 16,
        max_search_round_count: 3,
        max_regated_leaf_count: 4,
        max_predictor_count: 15,
    },
    effort: EffortLevels {
        quick: EffortParameters {
            beam_width: 12,
            pair_work: 2e11,
            triple_work: 5e8,
            max_stalled_steps: 2,
            max_refit_count: 4,
        },
        normal: EffortParameters {
            beam_width: 32,
            pair_work: 2e12,
            triple_work: 8e9,
            max_stalled_steps: 10,
            max_refit_count: 8,
        },
        exhaustive: EffortParameters {
            beam_width: 128,
            pair_work: f64::INFINITY,
            triple_work: 2e12,
            max_stalled_steps: 60,
            max_refit_count: 24,
        },
    },
    penalty: PenaltyParameters {
        leaf_margin: 2.0,
        xor_cost: 5.0,
        nesting_cost: 2.0,
        half_digit_cost: 0.7,
        discounted_half_digit_count: 3,
        discount_factor_range: 0.15,
        single_leaf_discount: 0.4,
    },
    term: TermParameters { max_leaf_count: 32, max_height: 6, max_tabulated_leaf_count: 8 },
    fit: FitParameters { ridge: 2e-3, tolerance: 0.01, variance_floor: 0.02, separation_row_ratio: 20 },
    quantization: QuantizationParameters {
        bin_scale: 1.5,
        rows_per_run: 256,
        min_run_count: 8,
        max_run_count: 24,
    },
    beam: BeamParameters {
        max_leaf_count: 16,
        lookahead_layer_count: 3,
        candidates_per_layer: 4,
        children_per_survivor: 2,
        min_parent_ratio: 1.0001,
        min_parent_margin: 0.01,
        library_capacity: 96,
    },
    parity: ParityParameters {
        null_model_work_multiplier: 5.0,
        quadruple_work_fraction: 0.05,
        scoring_overhead_rows: 300,
        min_cost_fraction: 0.6,
    },
    stepwise: StepwiseParameters {
        objective_margin: 0.05,
        min_relative_gain_at_same_size: 1e-4,
        min_relative_gain_at_limit: 2e-4,
        min_binding_limit: 20,
        top_move_count: 3,
        base_slack: 1.0,
        gain_slack_fraction: 0.6,
        loss_slack_fraction: 0.4,
        separated_loss_slack_fraction: 0.95,
        max_merged_effect_ratio: 3.0,
        max_merged_leaf_count: 48,
        max_cached_simplification_count: 4000,
    },
    local_search: LocalSearchParameters {
        min_edit_gain: 0.05,
        min_improvement: 0.1,
        max_deficit_in_leaves: 1.5,
        lookahead_cost_in_leaves: 1.5,
        contrast_shrinkage_rows: 2.0,
        min_variance_to_mean_ratio: 4.0,
        max_subset_child_count: 4,
        max_candidate_count: 4,
        top_candidate_count: 2,
        max_refit_deficit_in_leaves: 0.5,
    },
    robustness: RobustnessParameters {
        min_complete_fraction: 0.5,
        min_model_gain_fraction: 0.5,
        min_screened_row_count: 4000,
        screening_cost_multiplier: 5.0,
        max_normal_skew: 0.36,
        outlier_margin: 6.0,
        winsorizing_limit: 1.5,
        winsorizing_cost: 2.0,
    },
    restart: RestartParameters {
        first_start_max_leaf_count: 26,
        redundant_gain_fraction: 0.98,
        cooling_ratio: 3.0,
        max_flat_leaf_fraction: 0.75,
        max_simple_height: 4,
        max_simple_leaf_count: 14,
        max_simple_leaf_count_among_terms: 4,
    },
    covering: CoveringParameters {
        min_log_odds: 1.8,
        max_log_odds: 4.6,
        beam_width_multiplier: 2,
        min_cost_fraction: 0.7,
        min_gain_fraction: 0.6,
    },
    large_data: LargeDataParameters {
        min_pilot_row_count: 40_000,
        screening_pair_work: 1e10,
        max_unscreened_paired_count: 500,
        min_screening_speedup: 4,
    },
};

/// The parameters of each variant of `Effort`.
pub(super) struct EffortLevels {
    pub quick: EffortParameters,
    pub normal: EffortParameters,
    pub exhaustive: EffortParameters,
}

/// The parameters that depend on the `effort` option.
#[derive(Clone, Copy, Debug)]
pub(super) struct EffortParameters {
    /// The number of expressions that each layer of the beam search keeps.
    pub beam_width: usize,
    /// The work of one scan of pairs.
    pub pair_work: f64,
    /// The work of one scan of triples, once the model has a term.
    pub triple_work: f64,
    /// The number of neighbours that a local search visits without an improvement before it stops.
    pub max_stalled_steps: usize,
    /// The number of moves that are refitted under the exact likelihood in one step.
    pub max_refit_count: usize,
}

/// The complexity penalty.
pub(super) struct PenaltyParameters {
    /// The cost of a leaf beyond `2 ln(feature count)`, the typical maximum statistic of null features.
    pub leaf_margin: f64,
    /// The cost of an xor gate, doubled in a nested expression. Between rare operands, xor and or differ
    /// in few rows, so sampling noise alone would often select xor.
    pub xor_cost: f64,
    /// The cost of each level of gates beyond two. Deep subtrees affect few rows, and overfit most easily.
    pub nesting_cost: f64,
    /// The cost of each of the first extra half digits of a threshold.
    pub half_digit_cost: f64,
    /// The number of half digits at that cost. Each further one costs `ln 10`, the full cost of having
    /// ten times as many thresholds to select from in each digit.
    pub discounted_half_digit_count: usize,
    /// The discount on terms rises from none to full as the penalty factor falls this far below 1.
    pub discount_factor_range: f64,
    /// At the full discount, a one-leaf term is this fraction cheaper than a leaf under a gate.
    pub single_leaf_discount: f64,
}

/// The limits on one term.
pub(super) struct TermParameters {
    /// Larger expressions are not readable.
    pub max_leaf_count: usize,
    /// The maximum number of gates above a leaf.
    pub max_height: usize,
    /// Candidates are simplified by truth tables of up to this many leaves. Accepted terms get larger ones.
    pub max_tabulated_leaf_count: usize,
}

/// The exact fits and their quadratic approximation.
pub(super) struct FitParameters {
    /// Keeps coefficients finite under separation, and changes no other deviance by more than 0.1.
    pub ridge: f64,
    /// The convergence tolerance. Models are compared by whole units of loss, so it can be coarse.
    pub tolerance: f64,
    /// The minimum variance of a row, as a fraction of the mean variance under the null model. Separated
    /// rows have no curvature, so without a floor the approximation assigns no loss to misclassifying them.
    pub variance_floor: f64,
    /// A model counts as separated if more than one in this many rows is at the variance floor.
    pub separation_row_ratio: usize,
}

/// The quantisation of row weights into runs of equal weight.
pub(super) struct QuantizationParameters {
    /// Half of the bins are within this many root mean squares of zero.
    pub bin_scale: f64,
    /// Each run costs about two words of counting, so there is one run for this many rows.
    pub rows_per_run: usize,
    /// Eight runs keep 96% of the variance of normally distributed weights.
    pub min_run_count: usize,
    pub max_run_count: usize,
}

/// The beam search.
pub(super) struct BeamParameters {
    /// The leaf count of the last layer. Local search and merge moves build larger expressions.
    pub max_leaf_count: usize,
    /// The search stops this many layers after the one with the best penalised score.
    pub lookahead_layer_count: usize,
    /// The number of expressions that a layer adds to the library. The first two layers add twice as many.
    pub candidates_per_layer: usize,
    /// The number of children generated for each survivor, since some children are duplicates.
    pub children_per_survivor: usize,
    /// A child's score must exceed its better parent's times `min_parent_ratio` plus `min_parent_margin`.
    pub min_parent_ratio: f32,
    pub min_parent_margin: f32,
    /// The number of terms in the library. The oldest were selected on obsolete residuals.
    pub library_capacity: usize,
}

/// The exhaustive scans of xors of three or four features.
pub(super) struct ParityParameters {
    /// Multiplies `triple_work` while the model has no term, as only such an effect can then remain.
    pub null_model_work_multiplier: f64,
    /// The fraction of that work which the scan of sets of four may use.
    pub quadruple_work_fraction: f64,
    /// Scoring a set costs as much as counting this many rows.
    pub scoring_overhead_rows: usize,
    /// The minimum score of a candidate, as a fraction of the cost of its leaves.
    pub min_cost_fraction: f32,
}

/// The stepwise selection of terms.
pub(super) struct StepwiseParameters {
    /// The minimum decrease of the objective that counts, so that convergence error cannot cause one.
    pub objective_margin: f64,
    /// The minimum improvement, as a fraction of the explained loss, of an edit that keeps the leaf count
    /// and does not lower the cost. On many rows, thresholds could otherwise drift by negligible gains.
    pub min_relative_gain_at_same_size: f64,
    /// The same minimum for every move from a model at its size limit.
    pub min_relative_gain_at_limit: f64,
    /// Size limits below this do not trigger that minimum: such small models converge quickly.
    pub min_binding_limit: usize,
    /// Once a move has succeeded, only this many top-ranked moves are refitted.
    pub top_move_count: usize,
    /// The assumed error of the quadratic approximation: a constant, plus a fraction of the predicted gain
    /// or loss unless the likelihood is quadratic. Losses are greatly overestimated under separation.
    pub base_slack: f64,
    pub gain_slack_fraction: f64,
    pub loss_slack_fraction: f64,
    pub separated_loss_slack_fraction: f64,
    /// Terms with no common column are merged only if their absolute effects are within this ratio.
    pub max_merged_effect_ratio: f64,
    /// The maximum leaf count of two merged terms, before simplification.
    pub max_merged_leaf_count: usize,
    /// The cache of simplified expressions is cleared above this size, which is a few megabytes.
    pub max_cached_simplification_count: usize,
}

/// The local search within one expression.
pub(super) struct LocalSearchParameters {
    /// An edit's gain below this is rounding error.
    pub min_edit_gain: f32,
    /// The increase of the best score that resets the count of stalled steps.
    pub min_improvement: f64,
    /// A neighbour is visited only if its predicted score is within this many leaf costs of the best.
    pub max_deficit_in_leaves: f64,
    /// The cost of a lookahead insertion, which needs a second insertion to improve the score.
    pub lookahead_cost_in_leaves: f64,
    /// The pseudo-count that shrinks the contrast of a feature with few rows.
    pub contrast_shrinkage_rows: f32,
    /// The floor on the variance of the row gains, as a multiple of their absolute mean.
    pub min_variance_to_mean_ratio: f64,
    /// Subsets of a gate's children are edit sites only if it has at most this many children.
    pub max_subset_child_count: usize,
    /// The number of results of a local search that are considered for a refit.
    pub max_candidate_count: usize,
    /// Once a result has succeeded, only this many top-ranked results are refitted.
    pub top_candidate_count: usize,
    /// A result is not refitted if it is worse by this many leaf costs at the current coefficients: a
    /// refit seldom recovers that much.
    pub max_refit_deficit_in_leaves: f64,
}

/// The checks against imputed values and outliers.
pub(super) struct RobustnessParameters {
    /// Missing values in other terms' columns count against a subtree only if more than this fraction of
    /// its rows is complete. A rule can legitimately describe the rows where another column does not apply.
    pub min_complete_fraction: f64,
    /// The fraction of its prorated cost that a subtree must gain on the model's complete cases.
    pub min_model_gain_fraction: f64,
    /// Above this many complete cases, subtrees are screened by score tests before any refit.
    pub min_screened_row_count: usize,
    /// A subtree passes that screening if its score test gives this many times its cost.
    pub screening_cost_multiplier: f64,
    /// The maximum skew correction of light-tailed residuals. Normal ones have 0.27 in each tail.
    pub max_normal_skew: f64,
    /// The largest of `n` squared standard normal values seldom exceeds `2 ln n` plus this margin.
    pub outlier_margin: f64,
    /// Residuals are winsorised at this multiple of their mean absolute value.
    pub winsorizing_limit: f64,
    /// The extra evidence required of the second test, on winsorised residuals.
    pub winsorizing_cost: f64,
}

/// The restarts from other initial models.
pub(super) struct RestartParameters {
    /// The leaf limit of the first, greedy start. The restarts build larger models better.
    pub first_start_max_leaf_count: usize,
    /// Restarts are not repeated if the gain at the last ones exceeds this fraction of the current gain.
    pub redundant_gain_fraction: f64,
    /// Each stage of the penalty schedule divides the penalty factor by this ratio.
    pub cooling_ratio: f64,
    /// The flat stages end when the model has more than this fraction of its maximum leaf count.
    pub max_flat_leaf_fraction: f64,
    /// A nested term triggers restarts above this height or this leaf count.
    pub max_simple_height: usize,
    pub max_simple_leaf_count: usize,
    /// The same limit on the leaf count, in a model of several terms.
    pub max_simple_leaf_count_among_terms: usize,
}

/// The restart by sequential covering.
pub(super) struct CoveringParameters {
    /// A class is covered only if the rows predicted to be in it have at least these mean log odds.
    pub min_log_odds: f64,
    /// Each row's log odds are capped at this value in that mean.
    pub max_log_odds: f64,
    /// Multiplies the beam width in the search for a conjunction.
    pub beam_width_multiplier: usize,
    /// The fraction of its cost that a conjunction must gain. It is below 1 because later conjunctions
    /// lower the odds outside the cover, which raises the gain of earlier ones.
    pub min_cost_fraction: f64,
    /// A cover is optimised further only if it has this fraction of the current model's gain.
    pub min_gain_fraction: f64,
}

/// The shortcuts for tall or wide tables.
pub(super) struct LargeDataParameters {
    /// The minimum row count for a pilot search on a subsample.
    pub min_pilot_row_count: usize,
    /// The work of a screening scan, which pairs only the best single features with all others.
    pub screening_pair_work: f64,
    /// Pairing this many features with all others costs no more than the other steps of an iteration.
    pub max_unscreened_paired_count: usize,
    /// Screening scans are used only if the full scan is more than this many times longer.
    pub min_screening_speedup: usize,
}

/// The competition between rules and main effects.
#[derive(Clone, Copy)]
pub(super) struct MainEffectParameters {
    /// The limits on the cost of having an additive part.
    pub min_additive_part_cost: f64,
    pub max_additive_part_cost: f64,
    /// That cost rises by `cost_per_doubling` each time that the columns double from this count.
    pub free_column_count: f64,
    pub cost_per_doubling: f64,
    /// What an optimised threshold adds to the cost of its leaf, in place of the cost of its digits.
    pub threshold_cost: f64,
    /// Rules whose loss is within this of its minimum leave nothing for main effects to explain.
    pub max_perfect_loss: f64,
    /// How far a quick test may fall short of that cost, where it understates the evidence.
    pub screening_margin: f64,
    /// The number of leaves from which a staircase beside main effects approximates a smooth interaction.
    pub min_smooth_leaf_count: usize,
    /// The penalty factor of such a model.
    pub smooth_penalty_factor: f64,
    /// The number of thresholds on one column that make a staircase.
    pub min_staircase_length: usize,
    /// Rules with more leaves are dropped without pruning if main effects alone are better.
    pub max_pruned_leaf_count: usize,
    /// The gain in objective that a simplification of a rule needs.
    pub min_improvement: f64,
    /// The gain in objective after which the search runs once more.
    pub min_round_improvement: f64,
    pub max_pruning_round_count: usize,
    /// The maximum number of searches with an additive part.
    pub max_search_round_count: usize,
    /// The size of the largest rule in which other gates are tried.
    pub max_regated_leaf_count: usize,
    /// With more linear predictors there is no additive part, since its cost grows with their square.
    pub max_predictor_count: usize,
}
