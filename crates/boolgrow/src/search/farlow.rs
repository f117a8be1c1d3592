//! Logic GMDH, exactly as in section 3 of Farlow (2010).

use boolgrow_bits::{PairScore, Panel, Runs, ScoredPair, TopPairs, WeightedSums, compute_column_sums};
use boolgrow_cuda::{AccuracyScore, Annotation, Filter};
use boolgrow_messages::SearchError;
use boolgrow_table::{ColumnSchema, Table};
use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::gpu_pair_scan::{GpuPairScore, scan_all_pairs};
use super::history::{Generation, GenerationHistory, Survivor};
use super::options::SearchOptions;
use super::sorted_features::SortedFeatures;
use crate::execution::{GpuSelector, Observer, with_threads};
use crate::gmdh::{create_training_mask, run_generations};
use crate::preprocessing::{FeatureExpr, FeatureSet, SearchSummary};
use crate::rules::{Expr, Gate, Rule};
use crate::{Bits, Result};

/// The number of survivors of each generation that the history records.
const RECORDED_SURVIVOR_COUNT: usize = 5;

/// Counts are `f32` values, which are exact up to this number.
const MAX_TRAINING_ROW_COUNT: usize = 1 << 24;

/// The memory limit of one generation, and a survivor's size apart from its one bit per row.
const MAX_GENERATION_BITS: usize = 1 << 35;
const SURVIVOR_OVERHEAD_BITS: usize = 4096;

/// A rule can double in each generation. The search ends before one with a rule of more leaves than this.
const MAX_LEAF_COUNT: usize = 512;

/// The result of [`run_farlow_search`].
#[derive(Clone, Debug)]
pub(crate) struct FarlowResult {
    /// The first survivor of the best generation. It predicts the positive class, and may be constant.
    pub rule: Rule,
    pub history: GenerationHistory,
    /// The columns that `rule` uses.
    pub inputs: Vec<ColumnSchema>,
    /// The encoding of the predictors.
    pub summary: SearchSummary,
}

/// Searches the columns of `table` at `predictor_indices` for a rule that predicts `response`.
pub(crate) fn run_farlow_search(
    table: &Table,
    predictor_indices: &[usize],
    response: &Bits,
    options: &SearchOptions,
    observer: &dyn Observer,
) -> Result<FarlowResult> {
    with_threads(options.threads, || {
        let training_rows =
            create_training_mask(table.rows(), Some(response), options.train_rows, options.seed)?;
        let (features, panel) = FeatureSet::binarize_columns(table, predictor_indices, None, observer)?;
        let feature_count = panel.column_count();
        let survivor_count = options.keep.unwrap_or(feature_count).min(feature_count * feature_count);
        check_problem_size(feature_count, survivor_count, &training_rows)?;

        let mut search = FarlowSearch {
            population: Population::new(panel, response, &training_rows),
            checking_rows: !training_rows.clone(),
            features: &features,
            training_rows,
            response,
            survivor_count,
            gpu: GpuSelector::new(options.device),
        };
        let get_error = |outcome: &GenerationOutcome| -(outcome.generation.rmax as f64);
        let (outcomes, selected_index) =
            run_generations(observer, get_error, || search.run_generation(observer))?;

        let expression = &outcomes[selected_index].best_expression;
        let (rule, (inputs, summary)) =
            (features.to_rule(expression), features.summarize_usage([expression]));
        let history = GenerationHistory {
            training_row_count: search.training_rows.count(),
            checking_row_count: search.checking_rows.count(),
            generations: outcomes.into_iter().map(|outcome| outcome.generation).collect(),
            selected_index,
        };
        Ok(FarlowResult { rule, history, inputs, summary })
    })
}

fn check_problem_size(
    feature_count: usize,
    survivor_count: usize,
    training_rows: &Bits,
) -> Result<(), SearchError> {
    let row_count = training_rows.count();
    if feature_count < 2 {
        Err(SearchError::TooFewFeatures { feature_count })
    } else if row_count > MAX_TRAINING_ROW_COUNT {
        Err(SearchError::TooManyTrainingRows { row_count, max_row_count: MAX_TRAINING_ROW_COUNT })
    } else if survivor_count.saturating_mul(training_rows.len() + SURVIVOR_OVERHEAD_BITS)
        > MAX_GENERATION_BITS
    {
        Err(SearchError::GenerationTooLarge { survivor_count, max_bytes: (MAX_GENERATION_BITS / 8) as u64 })
    } else {
        Ok(())
    }
}

/// The state of the search between generations.
struct FarlowSearch<'a> {
    features: &'a FeatureSet<'a>,
    response: &'a Bits,
    training_rows: Bits,
    checking_rows: Bits,
    survivor_count: usize,
    population: Population,
    gpu: GpuSelector,
}

/// The record of a generation, with its simplified first survivor.
struct GenerationOutcome {
    generation: Generation,
    best_expression: FeatureExpr,
}

impl FarlowSearch<'_> {
    /// Replaces the population by its best offspring. Returns `None` if there is none, or one is too large.
    fn run_generation(&mut self, observer: &dyn Observer) -> Result<Option<GenerationOutcome>> {
        let offspring = self.population.select_offspring(self.survivor_count, &self.gpu, observer)?;
        if offspring.iter().any(|child| child.expression.leaf_count() > MAX_LEAF_COUNT) {
            return Ok(None);
        }
        self.population
            .replace_columns(self.features, offspring.iter().map(|child| child.expression.clone()).collect());
        let survivors = Vec::from_iter(
            offspring.iter().take(RECORDED_SURVIVOR_COUNT).map(|child| self.create_survivor(child)),
        );
        Ok(offspring.first().map(|best| GenerationOutcome {
            generation: Generation { rmax: survivors[0].checking_correct_count, survivors },
            best_expression: best.expression.simplified(),
        }))
    }

    fn create_survivor(&self, child: &Offspring) -> Survivor {
        let correct_rows = !(&self.features.evaluate_expression(&child.expression) ^ self.response);
        Survivor {
            expression: self.features.to_rule(&child.expression.simplified()).to_string(),
            function: child.function,
            training_correct_count: correct_rows.count_and(&self.training_rows),
            checking_correct_count: correct_rows.count_and(&self.checking_rows),
        }
    }
}

/// The best of the 16 Boolean functions of one pair of columns.
#[derive(Debug, PartialEq)]
struct Offspring {
    function: u8,
    expression: FeatureExpr,
}

/// The columns of the current generation, on the training rows.
struct Population {
    /// The controls, then the cases. The two weighted sums of a column are its counts in each class.
    columns: SortedFeatures,
    expressions: Vec<FeatureExpr>,
    leaf_counts: Vec<usize>,
    column_counts: Vec<WeightedSums>,
    class_counts: [f32; 2],
}

impl Population {
    /// The first generation, whose columns are the features in `panel`.
    fn new(panel: Panel, response: &Bits, training_rows: &Bits) -> Self {
        let feature_count = panel.column_count();
        let get_run_index =
            |row| if training_rows.get(row) { u8::from(response.get(row)) } else { Runs::EXCLUDED };
        let mut columns = SortedFeatures::new(panel, response.len());
        columns.sort_into_runs(
            &Vec::from_iter((0..response.len()).map(get_run_index)),
            &[[1.0, 0.0], [0.0, 1.0]],
        );
        Self {
            expressions: (0..feature_count as u32).map(Expr::leaf).collect(),
            leaf_counts: vec![1; feature_count],
            column_counts: compute_column_sums(&columns.panel, &columns.runs),
            class_counts: columns.runs.sum_weights(),
            columns,
        }
    }

    /// The `count` pairs whose best function predicts the most training rows correctly.
    fn find_top_pairs(
        &self,
        count: usize,
        gpu: &GpuSelector,
        observer: &dyn Observer,
    ) -> Result<Vec<ScoredPair>> {
        scan_all_pairs(
            &self.columns.runs,
            &self.columns.panel,
            self,
            TopPairs::new(count, 0.0),
            gpu,
            observer,
        )
    }

    /// The paper's step 1: the best function of each of the best `count` pairs.
    fn select_offspring(
        &self,
        count: usize,
        gpu: &GpuSelector,
        observer: &dyn Observer,
    ) -> Result<Vec<Offspring>> {
        let create_offspring = |pair: ScoredPair| {
            let function = self.find_best_function(pair.left, pair.right, pair.joint_sums);
            let expression =
                apply_function(function, &self.expressions[pair.left], &self.expressions[pair.right]);
            Offspring { function, expression }
        };
        Ok(self.find_top_pairs(count, gpu, observer)?.into_iter().map(create_offspring).collect())
    }

    /// The paper's step 2: the values of `expressions` replace the columns.
    fn replace_columns(&mut self, features: &FeatureSet, expressions: Vec<FeatureExpr>) {
        let SortedFeatures { panel, runs, .. } = &mut self.columns;
        *panel = Panel::new(runs.position_count());
        for expression in &expressions {
            panel.push(&runs.permute_column(&features.evaluate_expression(expression)));
        }
        self.column_counts = compute_column_sums(panel, runs);
        self.leaf_counts = expressions.iter().map(FeatureExpr::leaf_count).collect();
        self.expressions = expressions;
    }

    /// The number of rows that each function of columns `left` and `right` predicts correctly: the paper's
    /// Table 3. `joint_counts` has the number of rows of each class in which both are true.
    fn count_correct_rows(&self, left: usize, right: usize, joint_counts: [f32; 2]) -> [f32; 16] {
        let [left_counts, right_counts] =
            [left, right].map(|column| WeightedSums::get_column(&self.column_counts, column));
        let cell_counts = [0, 1].map(|class| {
            count_cells(
                self.class_counts[class],
                left_counts[class],
                right_counts[class],
                joint_counts[class],
            )
        });
        std::array::from_fn(|function| (0..4).map(|cell| cell_counts[function >> cell & 1][cell]).sum())
    }

    /// The paper does not specify ties. They go to fewer leaves, then to the lower function number.
    fn find_best_function(&self, left: usize, right: usize, joint_counts: [f32; 2]) -> u8 {
        let correct_counts = self.count_correct_rows(left, right, joint_counts);
        let get_rank = |&function: &u8| {
            (-(correct_counts[usize::from(function)] as i64), self.count_leaves(function, left, right))
        };
        (0..16).min_by_key(get_rank).unwrap_or(0)
    }

    /// The total leaf count of those of columns `left` and `right` that `function` depends on.
    fn count_leaves(&self, function: u8, left: usize, right: usize) -> usize {
        let uses_left = function >> 2 != function & 0b0011;
        let uses_right = function >> 1 & 0b0101 != function & 0b0101;
        usize::from(uses_left) * self.leaf_counts[left] + usize::from(uses_right) * self.leaf_counts[right]
    }
}

/// The best function of a pair predicts the majority class in each of its four cells.
impl PairScore for Population {
    #[inline(always)]
    fn score_pairs<S: Simd>(
        &self,
        simd: S,
        left: usize,
        right_group: usize,
        joint_counts: [f32x16<S>; 2],
    ) -> f32x16<S> {
        let left_counts = WeightedSums::get_column(&self.column_counts, left);
        let right_counts = self.column_counts[right_group].load(simd);
        let controls = count_cells(
            f32x16::splat(simd, self.class_counts[0]),
            f32x16::splat(simd, left_counts[0]),
            right_counts[0],
            joint_counts[0],
        );
        let cases = count_cells(
            f32x16::splat(simd, self.class_counts[1]),
            f32x16::splat(simd, left_counts[1]),
            right_counts[1],
            joint_counts[1],
        );
        controls[0].max(cases[0])
            + controls[1].max(cases[1])
            + controls[2].max(cases[2])
            + controls[3].max(cases[3])
    }

    fn get_tie_breaker(&self, left: usize, right: usize, joint_counts: [f32; 2]) -> u32 {
        self.count_leaves(self.find_best_function(left, right, joint_counts), left, right) as u32
    }
}

impl GpuPairScore for Population {
    fn create_filter(&self) -> Filter {
        Filter::Accuracy(AccuracyScore { class_totals: self.class_counts })
    }

    fn get_annotation(&self, column: usize) -> Annotation {
        let [control_count, case_count] = WeightedSums::get_column(&self.column_counts, column);
        [control_count, case_count, 0.0, 0.0]
    }
}

/// The 2 x 2 table with the given margins and joint count. The cell for inputs `a, b` has index `2a + b`.
#[inline(always)]
fn count_cells<T: Copy + std::ops::Sub<Output = T>>(total: T, left: T, right: T, joint: T) -> [T; 4] {
    [(total - left) - (right - joint), right - joint, left - joint, joint]
}

/// The gate over `left` and `right` whose value at inputs `a, b` is bit `2a + b` of `function`.
fn apply_function(function: u8, left: &FeatureExpr, right: &FeatureExpr) -> FeatureExpr {
    match function {
        0 => Expr::Constant(false),
        1 | 2 | 4 | 8 => {
            let cell = function.ilog2();
            Expr::join(
                Gate::And,
                [left.clone().negated_if(cell & 2 == 0), right.clone().negated_if(cell & 1 == 0)],
            )
        }
        6 => Expr::join(Gate::Xor, [left.clone(), right.clone()]),
        10 => right.clone(),
        12 => left.clone(),
        _ => !apply_function(15 - function, left, right),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::execution::Silent;
    use crate::search::test_support::CPU_ONLY;

    /// The paper's Table 2, by columns: Y, then X1 to X4. The first four rows are the training set.
    const TABLE_2: [&str; 5] = ["1001100", "0101010", "0011100", "1010001", "0111111"];

    fn create_table_2_population() -> Population {
        let [response, predictors @ ..] =
            TABLE_2.map(|column| column.bytes().map(|digit| digit == b'1').collect::<Bits>());
        Population::new(Panel::from_columns(7, &predictors), &response, &Bits::from_fn(7, |row| row < 4))
    }

    /// All six pairs, in lexicographic order.
    fn score_all_pairs(population: &Population) -> Vec<ScoredPair> {
        let mut pairs = population.find_top_pairs(6, &CPU_ONLY, &Silent).unwrap();
        pairs.sort_by_key(|pair| (pair.left, pair.right));
        pairs
    }

    #[test]
    fn reproduces_table_3() {
        let population = create_table_2_population();
        let correct_counts = population.count_correct_rows(0, 1, score_all_pairs(&population)[0].joint_sums);
        assert_eq!(correct_counts.map(|count| count as u8), [2, 3, 1, 2, 1, 2, 0, 1, 3, 4, 2, 3, 2, 3, 1, 2]);
    }

    #[test]
    fn reproduces_the_corrected_table_4() {
        let population = create_table_2_population();
        let scores = Vec::from_iter(score_all_pairs(&population).iter().map(|pair| pair.score as u8));
        assert_eq!(scores, [4, 2, 3, 4, 3, 3]);
        let expected = [
            Offspring {
                function: 9,
                expression: Expr::join(Gate::Xor, [Expr::Leaf(0, true), Expr::leaf(1)]),
            },
            Offspring { function: 6, expression: Expr::join(Gate::Xor, [Expr::leaf(1), Expr::leaf(2)]) },
        ];
        assert_eq!(population.select_offspring(2, &CPU_ONLY, &Silent).unwrap(), expected);
    }

    #[test]
    fn functions_are_numbered_as_in_table_1() {
        let inputs = [0b1100, 0b1010].map(|column| Bits::from_words(vec![column], 4));
        for function in 0..16 {
            let expression = apply_function(function, &Expr::leaf(0), &Expr::leaf(1));
            let values = expression.evaluate(4, &mut |&leaf| inputs[leaf as usize].clone());
            assert_eq!(values.words(), [u64::from(function)]);
        }
    }

    #[test]
    fn rejects_problems_beyond_the_size_limits() {
        let (few_rows, many_rows) =
            (Bits::filled(4096, true), Bits::filled(MAX_TRAINING_ROW_COUNT + 1, true));
        assert_eq!(check_problem_size(2, 1 << 22, &few_rows), Ok(()));
        assert_eq!(
            check_problem_size(1, 1, &few_rows),
            Err(SearchError::TooFewFeatures { feature_count: 1 })
        );
        assert!(matches!(check_problem_size(2, 2, &many_rows), Err(SearchError::TooManyTrainingRows { .. })));
        assert!(matches!(
            check_problem_size(2, (1 << 22) + 1, &few_rows),
            Err(SearchError::GenerationTooLarge { .. })
        ));
    }
}
