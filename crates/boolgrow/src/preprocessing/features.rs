//! The deduplicated binary features of a table's predictors, and expressions over them.

use std::sync::OnceLock;

use boolgrow_bits::{Bits, Panel};
use boolgrow_messages::Result;
use boolgrow_table::{Column, ColumnSchema, ColumnType, Table};
use foldhash::{HashMap, HashMapExt};
use rayon::prelude::*;

use super::binarization::{BinarizationContext, BinarizedColumn, EvaluatedPredicate};
use super::search_summary::SearchSummary;
use super::thresholds::compute_precision_cost;
use crate::execution::Observer;
use crate::rules::{Condition, Expr, Predicate, Rule};

/// The number of cells that are binarized in one batch, which bounds the temporary memory.
const BATCH_CELL_COUNT: usize = 1 << 24;

/// The minimum number of cells in one parallel task.
const MIN_TASK_CELL_COUNT: usize = 100_000;

/// A Boolean expression whose leaves are indices into a [`FeatureSet`].
pub(crate) type FeatureExpr = Expr<u32>;

/// One predicate on one predictor.
#[derive(Clone)]
pub(crate) struct Feature {
    /// The index of the column among the predictors.
    pub predictor_index: usize,
    pub predicate: Predicate,
    /// The precision cost of the threshold, less that of the column's shortest threshold.
    pub precision_cost: usize,
    /// The mask of the true rows, computed at first use.
    cached_bits: OnceLock<Bits>,
}

impl Feature {
    fn new(predictor_index: usize, predicate: Predicate, precision_cost: usize) -> Self {
        Self { predictor_index, predicate, precision_cost, cached_bits: OnceLock::new() }
    }

    fn clone_without_cache(&self) -> Self {
        Self::new(self.predictor_index, self.predicate.clone(), self.precision_cost)
    }
}

/// A predicate on another predictor that equals a feature, or its complement, on every row.
#[derive(Clone)]
struct DuplicateFeature {
    predictor_index: usize,
    predicate: Predicate,
    is_complement: bool,
}

/// The features of a table's predictors.
#[derive(Clone)]
pub(crate) struct FeatureSet<'a> {
    predictors: Vec<(&'a Column, ColumnSchema)>,
    /// The mask of each predictor's missing rows, computed at first use.
    cached_missing_masks: Vec<OnceLock<Option<Bits>>>,
    /// The `summary.feature_count` initial features in predictor order, then those interned later.
    features: Vec<Feature>,
    row_count: usize,
    /// The duplicates of each feature that has any.
    duplicates: HashMap<u32, Vec<DuplicateFeature>>,
    summary: SearchSummary,
}

impl<'a> FeatureSet<'a> {
    /// Binarizes the columns of `table` at `column_indices`. The panel holds each feature's values, with
    /// the rows in the table's order.
    pub fn binarize_columns(
        table: &'a Table,
        column_indices: &[usize],
        weights: Option<&[f64]>,
        observer: &dyn Observer,
    ) -> Result<(Self, Panel)> {
        let row_count = table.rows();
        let columns: Vec<&Column> = column_indices.iter().map(|&index| &table.columns()[index]).collect();
        let context = BinarizationContext::new(&columns, row_count, weights);
        let mut feature_set = Self {
            predictors: Vec::new(),
            cached_missing_masks: vec![OnceLock::new(); columns.len()],
            features: Vec::new(),
            row_count,
            duplicates: HashMap::new(),
            summary: SearchSummary::default(),
        };
        let mut panel = Panel::new(row_count);
        let mut features_by_hash = HashMap::with_capacity(columns.len());
        let batch_length = (BATCH_CELL_COUNT / row_count.max(1)).max(rayon::current_num_threads());
        for batch in columns.chunks(batch_length) {
            observer.check_cancelled()?;
            observer.on_progress(
                "encoding columns",
                feature_set.predictors.len() as u64,
                columns.len() as u64,
            );
            let binarized_columns: Vec<BinarizedColumn> = batch
                .par_iter()
                .with_min_len(1 + MIN_TASK_CELL_COUNT / row_count.max(1))
                .map(|column| BinarizedColumn::new(column, context))
                .collect();
            for (column, binarized) in batch.iter().zip(binarized_columns) {
                feature_set.add_column(column, binarized, &mut panel, &mut features_by_hash);
            }
        }
        feature_set.summary.feature_count = panel.column_count();
        feature_set.summary.paired_feature_count = panel.column_count();
        Ok((feature_set, panel))
    }

    /// Adds `column` as a predictor, and appends to `panel` those of its predicates whose hash is not yet
    /// in `features_by_hash`.
    fn add_column(
        &mut self,
        column: &'a Column,
        binarized: BinarizedColumn,
        panel: &mut Panel,
        features_by_hash: &mut HashMap<u64, u32>,
    ) {
        let BinarizedColumn { schema, predicates, missing_count, is_identifier } = binarized;
        let predictor_index = self.predictors.len();
        self.predictors.push((column, schema));
        if is_identifier {
            return self.summary.identifier_columns.push(column.name.clone());
        } else if predicates.is_empty() {
            return self.summary.constant_columns.push(column.name.clone());
        }
        self.summary.column_count += 1;
        self.summary.imputed_cell_count += missing_count as u64;
        let costs =
            predicates.iter().filter_map(|evaluated| get_threshold_precision_cost(&evaluated.predicate));
        let min_cost = costs.min().unwrap_or(0);
        for EvaluatedPredicate { predicate, bits, hash } in predicates {
            let feature = *features_by_hash.entry(hash).or_insert(self.features.len() as u32);
            if feature as usize == self.features.len() {
                panel.push(&bits);
                let precision_cost =
                    get_threshold_precision_cost(&predicate).map_or(0, |cost| cost - min_cost);
                self.features.push(Feature::new(predictor_index, predicate, precision_cost));
            } else if self.get(feature).predictor_index != predictor_index {
                let is_complement = self.evaluate_feature(feature).get(0) != bits.get(0);
                let duplicate = DuplicateFeature { predictor_index, predicate, is_complement };
                self.duplicates.entry(feature).or_default().push(duplicate);
                self.summary.duplicate_feature_count += 1;
            }
        }
    }

    /// The predictors, restricted to the rows at the indices `rows`.
    pub fn select_predictor_rows(&self, rows: &[u32]) -> Vec<Column> {
        self.predictors.par_iter().map(|(column, _)| column.select_rows(rows)).collect()
    }

    /// The same features with the same indices, on `columns` of `row_count` rows from
    /// [`select_predictor_rows`](Self::select_predictor_rows).
    pub fn rebuild_on_columns<'b>(&self, columns: &'b [Column], row_count: usize) -> (FeatureSet<'b>, Panel) {
        let feature_set = FeatureSet {
            predictors: columns
                .iter()
                .zip(self.predictors.iter().map(|(_, schema)| schema.clone()))
                .collect(),
            cached_missing_masks: vec![OnceLock::new(); columns.len()],
            features: self.features.iter().map(Feature::clone_without_cache).collect(),
            row_count,
            duplicates: HashMap::new(),
            summary: self.summary.clone(),
        };
        let mut panel = Panel::new(row_count);
        for feature in 0..self.summary.feature_count as u32 {
            panel.push(&feature_set.evaluate_feature(feature));
        }
        (feature_set, panel)
    }

    /// Appends the features that `rebuilt` has interned since
    /// [`rebuild_on_columns`](Self::rebuild_on_columns) created it.
    pub fn copy_new_features(&mut self, rebuilt: &FeatureSet) {
        self.features
            .extend(rebuilt.features[self.features.len()..].iter().map(Feature::clone_without_cache));
    }

    /// The number of rows.
    pub fn row_count(&self) -> usize {
        self.row_count
    }

    /// The feature at the index `feature`.
    pub fn get(&self, feature: u32) -> &Feature {
        &self.features[feature as usize]
    }

    /// The column of `feature`, and its schema.
    pub fn get_column(&self, feature: u32) -> (&'a Column, &ColumnSchema) {
        let (column, schema) = &self.predictors[self.get(feature).predictor_index];
        (column, schema)
    }

    /// The mask of the missing rows in the column of `feature`, if there are any.
    pub fn get_missing_mask(&self, feature: u32) -> Option<&Bits> {
        self.cached_missing_masks[self.get(feature).predictor_index]
            .get_or_init(|| self.get_column(feature).0.values.get_missing_mask())
            .as_ref()
    }

    fn evaluate_feature(&self, feature: u32) -> Bits {
        let (column, schema) = self.get_column(feature);
        self.get(feature).predicate.evaluate(&column.values, &schema.column_type)
    }

    fn get_cached_bits(&self, feature: u32) -> &Bits {
        self.get(feature).cached_bits.get_or_init(|| self.evaluate_feature(feature))
    }

    /// The mask of the rows where `expression` is true.
    pub fn evaluate_expression(&self, expression: &FeatureExpr) -> Bits {
        expression.evaluate(self.row_count, &mut |&feature| self.get_cached_bits(feature).clone())
    }

    /// The index of the feature `x > threshold`, which is added if it is new. `x` is the column of
    /// `reference_feature`, which must also be a threshold.
    pub fn intern_threshold(&mut self, reference_feature: u32, threshold: f64) -> u32 {
        let predictor_index = self.get(reference_feature).predictor_index;
        let precision_cost = self.compute_relative_precision_cost(reference_feature, threshold);
        self.intern_feature(Feature::new(predictor_index, Predicate::Above(threshold), precision_cost))
    }

    /// The [`Feature::precision_cost`] that `threshold` has on the column of `reference_feature`.
    pub fn compute_relative_precision_cost(&self, reference_feature: u32, threshold: f64) -> usize {
        let reference = self.get(reference_feature);
        (compute_precision_cost(threshold) + reference.precision_cost)
            .saturating_sub(get_threshold_precision_cost(&reference.predicate).unwrap_or(0))
    }

    /// The index of the feature with the predictor and predicate of `candidate`, which is added if it is new.
    fn intern_feature(&mut self, candidate: Feature) -> u32 {
        let initial_count = self.summary.feature_count;
        let start = self.features[..initial_count]
            .partition_point(|feature| feature.predictor_index < candidate.predictor_index);
        let has_same_predictor =
            |&index: &usize| self.features[index].predictor_index == candidate.predictor_index;
        let existing_index = (start..initial_count)
            .take_while(has_same_predictor)
            .chain((initial_count..self.features.len()).filter(has_same_predictor))
            .find(|&index| self.features[index].predicate == candidate.predicate);
        existing_index.unwrap_or_else(|| {
            self.features.push(candidate);
            self.features.len() - 1
        }) as u32
    }

    /// `rule` as an expression over features, or `None` if it uses a column of `table` that is not among
    /// the predictors at `column_indices`.
    pub fn import_rule(
        &mut self,
        rule: &Rule,
        table: &Table,
        column_indices: &[usize],
    ) -> Result<Option<FeatureExpr>> {
        let mut leaves = Vec::new();
        for condition in rule.leaves() {
            let column_index = table.get_column_index(&condition.column)?;
            let Some(predictor_index) = column_indices.iter().position(|&index| index == column_index) else {
                return Ok(None);
            };
            let schema = &self.predictors[predictor_index].1;
            let (predicate, is_negated) = condition.resolve(schema)?.to_counted_allele(&schema.column_type);
            leaves.push(Expr::Leaf(
                self.intern_feature(Feature::new(predictor_index, predicate, 0)),
                is_negated,
            ));
        }
        let mut leaves = leaves.into_iter();
        Ok(Some(rule.substitute(&mut |_| leaves.next().unwrap_or(Expr::Constant(false)))))
    }

    /// `expression` as a rule over named columns.
    pub fn to_rule(&self, expression: &FeatureExpr) -> Rule {
        match expression {
            Expr::Constant(value) => Expr::Constant(*value),
            Expr::Leaf(feature, is_negated) => {
                let Feature { predictor_index, predicate, .. } = self.get(*feature);
                self.build_leaf_rule(*predictor_index, predicate, *is_negated)
            }
            Expr::Node(gate, children) => Expr::join(*gate, children.iter().map(|child| self.to_rule(child))),
        }
    }

    /// The rule of one `predicate`. A negation becomes the complementary predicate, if there is one.
    fn build_leaf_rule(&self, predictor_index: usize, predicate: &Predicate, is_negated: bool) -> Rule {
        let schema = &self.predictors[predictor_index].1;
        match is_negated.then(|| find_complement(predicate, &schema.column_type)).flatten() {
            Some(complement) => Expr::Leaf(Condition::new(schema, complement), false),
            None => Expr::Leaf(Condition::new(schema, predicate.clone()), is_negated),
        }
    }

    /// The schemas of the columns that `expressions` use, in the table's order, and the summary of the
    /// binarization with the duplicates of their features.
    pub fn summarize_usage<'e>(
        &self,
        expressions: impl IntoIterator<Item = &'e FeatureExpr>,
    ) -> (Vec<ColumnSchema>, SearchSummary) {
        let mut features: Vec<u32> = expressions.into_iter().flat_map(FeatureExpr::leaves).copied().collect();
        features.sort_unstable_by_key(|&feature| (self.get(feature).predictor_index, feature));
        features.dedup();
        let mut summary = self.summary.clone();
        summary
            .equivalent_conditions
            .extend(features.iter().filter_map(|&feature| self.format_equivalents(feature)));
        features.dedup_by_key(|feature| self.get(*feature).predictor_index);
        (features.into_iter().map(|feature| self.get_column(feature).1.clone()).collect(), summary)
    }

    /// The text of `feature` followed by that of its duplicates, if it has any.
    fn format_equivalents(&self, feature: u32) -> Option<Vec<String>> {
        let duplicate_rules = self.duplicates.get(&feature)?.iter().map(|duplicate| {
            self.build_leaf_rule(duplicate.predictor_index, &duplicate.predicate, duplicate.is_complement)
        });
        let rules = std::iter::once(self.to_rule(&Expr::leaf(feature))).chain(duplicate_rules);
        Some(rules.map(|rule| rule.to_string()).collect())
    }
}

/// The predicate that is true exactly where `predicate` is false on a column of `column_type`, if any.
fn find_complement(predicate: &Predicate, column_type: &ColumnType) -> Option<Predicate> {
    match (predicate, column_type) {
        (Predicate::AtLeast(1.0), ColumnType::Dosage { .. }) => Some(Predicate::Equals(0.0)),
        (Predicate::Level(label), ColumnType::Text { levels, .. }) if levels.len() == 2 => {
            levels.iter().find(|level| *level != label).cloned().map(Predicate::Level)
        }
        _ => None,
    }
}

fn get_threshold_precision_cost(predicate: &Predicate) -> Option<usize> {
    if let Predicate::Above(threshold) = predicate { Some(compute_precision_cost(*threshold)) } else { None }
}
