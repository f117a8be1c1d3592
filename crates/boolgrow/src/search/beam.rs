//! Beam search over expressions by leaf count, and exhaustive scans of parities.
//!
//! Layer `s` has the expressions of `s` leaves with the highest score statistics on the residuals. Each
//! is a gate over two expressions from earlier layers. Layer 1 is every feature.

use std::borrow::Cow;

use boolgrow_bits::{PairSet, Panel, TopPairs};
use foldhash::HashSet;
use rayon::prelude::*;

use super::budget::Budget;
use super::context::SearchContext;
use super::gpu_pair_scan::scan_all_pairs;
use super::pair_scan::scan_pairs;
use super::parameters::PARAMETERS;
use super::score_test::{
    BINARY_GATES, BinaryGate, GateScorer, GateSet, MarginalScores, ScoreTest, SkewCorrection,
};
use super::sorted_features::SortedFeatures;
use crate::execution::{GpuSelector, Observer};
use crate::preprocessing::{FeatureExpr, hash_up_to_complement};
use crate::rules::{Expr, Gate};
use crate::{Bits, Result};

/// An expression that the search returns.
pub(super) struct Candidate {
    pub expression: FeatureExpr,
    /// The score statistic, less the cost of the leaves.
    pub penalized_score: f64,
}

/// The expressions of one leaf count that the beam keeps, with their values in sorted row order.
struct Layer {
    expressions: Vec<FeatureExpr>,
    bits: Vec<Bits>,
    panel: Panel,
    marginals: MarginalScores,
}

/// An operand of a gate.
#[derive(Clone, Copy)]
struct Parent<'a> {
    /// `None` is the layer of all features.
    layer: Option<&'a Layer>,
    index: usize,
}

/// A scored gate over two parents, not yet evaluated on the rows.
struct Child<'a> {
    score: f32,
    gate: BinaryGate,
    parents: [Parent<'a>; 2],
}

/// A search of one vector of residuals.
pub(super) struct BeamSearch<'a> {
    sorted_features: &'a SortedFeatures,
    row_count: usize,
    test: ScoreTest,
    budget: &'a Budget,
    leaf_cost: f64,
    gpu: &'a GpuSelector,
    observer: &'a dyn Observer,
    feature_marginals: MarginalScores,
}

impl<'a> BeamSearch<'a> {
    /// The features of `context` must be sorted by the residuals and variances that `skew` describes.
    pub fn new(context: &'a SearchContext, skew: SkewCorrection, budget: &'a Budget) -> Self {
        let sorted_features = &context.sorted_features;
        let test = ScoreTest::new(&sorted_features.runs, skew);
        Self {
            feature_marginals: MarginalScores::new(&sorted_features.panel, &sorted_features.runs, &test),
            row_count: context.features.row_count(),
            leaf_cost: context.get_scaled_leaf_cost(),
            gpu: context.gpu,
            observer: context.observer,
            sorted_features,
            test,
            budget,
        }
    }

    /// Builds the layers, and returns the best `count_per_layer` expressions of each, or twice as many of
    /// the first two, in order of layer and then of score.
    pub fn find_candidates(&self, count_per_layer: usize) -> Result<Vec<Candidate>> {
        let feature_count = self.sorted_features.panel.column_count();
        let paired_count = self.budget.count_paired_features(feature_count, self.row_count);
        let is_screened = paired_count < feature_count;
        let top_features =
            self.find_top_features(if is_screened { paired_count } else { 0 }.max(2 * count_per_layer));
        let mut candidates = Vec::from_iter(top_features.iter().take(2 * count_per_layer).map(|&feature| {
            self.create_candidate(Expr::leaf(feature as u32), self.feature_marginals.get_score(feature))
        }));
        let mut best_score = candidates.first().map_or(0.0, |candidate| candidate.penalized_score);
        let mut best_leaf_count = 1;

        let screened_layer = is_screened.then(|| self.create_feature_layer(&top_features));
        let (mut layers, mut seen_hashes) = (Vec::new(), HashSet::default());
        for leaf_count in 2..=PARAMETERS.beam.max_leaf_count.min(self.budget.max_leaf_count) {
            if leaf_count > best_leaf_count + PARAMETERS.beam.lookahead_layer_count {
                break;
            }
            let children = self.generate_children(leaf_count, &layers, screened_layer.as_ref())?;
            let (layer, scores) = self.select_survivors(children, &mut seen_hashes);
            let returned_count = if leaf_count == 2 { 2 * count_per_layer } else { count_per_layer };
            for (expression, score) in layer.expressions.iter().zip(scores).take(returned_count) {
                let candidate = self.create_candidate(expression.clone(), score);
                if candidate.penalized_score > best_score {
                    (best_score, best_leaf_count) = (candidate.penalized_score, leaf_count);
                }
                candidates.push(candidate);
            }
            layers.push(layer);
        }
        Ok(candidates)
    }

    /// The best xors of `order` features, by exhaustive scan. The beam cannot find a parity, because no
    /// proper subset of its features need have an effect.
    pub fn find_parities(&self, order: usize) -> Result<Vec<Candidate>> {
        let prefixes = list_combinations(self.sorted_features.panel.column_count(), order - 2);
        let batches: Vec<Vec<Candidate>> = prefixes
            .par_iter()
            .map(|prefix| self.find_parities_with_prefix(prefix))
            .collect::<Result<_>>()?;
        let mut candidates: Vec<Candidate> = batches.into_iter().flatten().collect();
        candidates.sort_by(|a, b| b.penalized_score.total_cmp(&a.penalized_score));
        candidates.truncate(2 * PARAMETERS.beam.candidates_per_layer);
        Ok(candidates)
    }

    /// The best xors of the features `prefix`, which are in increasing order, and two later features.
    fn find_parities_with_prefix(&self, prefix: &[usize]) -> Result<Vec<Candidate>> {
        let SortedFeatures { runs, panel, .. } = self.sorted_features;
        let mut left_panel = panel.clone();
        prefix.iter().for_each(|&feature| left_panel.xor_all(&panel.get_column(feature)));
        let scorer = GateScorer {
            test: self.test,
            left: &MarginalScores::new(&left_panel, runs, &self.test),
            right: &self.feature_marginals,
            gate_set: GateSet::Xor,
        };
        let triangle_start = prefix.last().map(|last| last + 1);
        let pairs = PairSet { triangle_start, ..PairSet::across(runs, &left_panel, panel) };
        let min_score =
            PARAMETERS.parity.min_cost_fraction * ((prefix.len() + 2) as f64 * self.leaf_cost) as f32;
        let top_pairs = TopPairs::new(PARAMETERS.beam.candidates_per_layer, min_score);
        let mut candidates = Vec::new();
        for pair in scan_pairs(pairs, &scorer, top_pairs, self.observer)? {
            let leaves =
                prefix.iter().chain([&pair.left, &pair.right]).map(|&feature| Expr::leaf(feature as u32));
            candidates.push(self.create_candidate(Expr::join(Gate::Xor, leaves), pair.score));
        }
        Ok(candidates)
    }

    fn create_candidate(&self, expression: FeatureExpr, score: f32) -> Candidate {
        Candidate {
            penalized_score: f64::from(score) - self.leaf_cost * expression.leaf_count() as f64,
            expression,
        }
    }

    /// The `count` features with the highest marginal scores, best first.
    fn find_top_features(&self, count: usize) -> Vec<usize> {
        let marginals = &self.feature_marginals;
        let compare =
            |a: &usize, b: &usize| marginals.get_score(*b).total_cmp(&marginals.get_score(*a)).then(a.cmp(b));
        let mut features: Vec<usize> = (0..self.sorted_features.panel.column_count()).collect();
        if count < features.len() {
            features.select_nth_unstable_by(count, compare);
            features.truncate(count);
        }
        features.sort_unstable_by(compare);
        features
    }

    /// The best gates with `leaf_count` leaves, best first. `layers` starts at two leaves. If the budget
    /// does not allow all pairs of features, the left operand of a pair comes from `screened_layer`.
    fn generate_children<'l>(
        &self,
        leaf_count: usize,
        layers: &'l [Layer],
        screened_layer: Option<&'l Layer>,
    ) -> Result<Vec<Child<'l>>> {
        let (gate_set, max_right_leaf_count) = if self.budget.max_height == 1 && leaf_count > 2 {
            (GateSet::LeftSpecializations, 1)
        } else if self.budget.allows_xor {
            (GateSet::All, leaf_count / 2)
        } else {
            (GateSet::Conjunctions, leaf_count / 2)
        };
        let get_layer = |leaf_count: usize| leaf_count.checked_sub(2).map(|index| &layers[index]);
        let mut children = Vec::new();
        for right_leaf_count in 1..=max_right_leaf_count {
            let left_layer = get_layer(leaf_count - right_leaf_count).or(screened_layer);
            self.add_children(left_layer, get_layer(right_leaf_count), gate_set, &mut children)?;
        }
        Ok(children)
    }

    /// Merges the best gates over one expression from each of two layers into the sorted `children`.
    fn add_children<'l>(
        &self,
        left_layer: Option<&'l Layer>,
        right_layer: Option<&'l Layer>,
        gate_set: GateSet,
        children: &mut Vec<Child<'l>>,
    ) -> Result<()> {
        let [(left_panel, left), (right_panel, right)] = [left_layer, right_layer].map(|layer| match layer {
            Some(layer) => (&layer.panel, &layer.marginals),
            None => (&self.sorted_features.panel, &self.feature_marginals),
        });
        let scorer = GateScorer { test: self.test, left, right, gate_set };
        let triangle_start = std::ptr::eq(left_panel, right_panel).then_some(0);
        let pairs = PairSet {
            triangle_start,
            ..PairSet::across(&self.sorted_features.runs, left_panel, right_panel)
        };

        let max_count = PARAMETERS.beam.children_per_survivor * self.budget.effort.beam_width;
        let min_score = children.get(max_count - 1).map_or(0.0, |child| child.score);
        let top_pairs = TopPairs::new(max_count, min_score);
        // A layer has too few expressions to repay the transfer of the features to a GPU.
        let best_pairs = if left_layer.is_none() && right_layer.is_none() {
            scan_all_pairs(pairs.runs, left_panel, &scorer, top_pairs, self.gpu, self.observer)?
        } else {
            scan_pairs(pairs, &scorer, top_pairs, self.observer)?
        };
        for pair in best_pairs {
            let parents = [
                Parent { layer: left_layer, index: pair.left },
                Parent { layer: right_layer, index: pair.right },
            ];
            for (gate, score) in BINARY_GATES.into_iter().zip(scorer.score_each_gate(&pair)) {
                if score > min_score {
                    children.push(Child { score, gate, parents });
                }
            }
        }
        children.sort_by(|a, b| b.score.total_cmp(&a.score));
        children.truncate(max_count);
        Ok(())
    }

    /// The layer of the first `children` whose values, up to complement, are not in `seen_hashes`, and
    /// their scores.
    fn select_survivors(&self, children: Vec<Child>, seen_hashes: &mut HashSet<u64>) -> (Layer, Vec<f32>) {
        let (mut expressions, mut columns, mut scores) = (Vec::new(), Vec::new(), Vec::new());
        for child in children {
            let bits = child.evaluate(self.sorted_features);
            // The complement is taken within the occupied positions, so that padding stays false.
            let hash = if bits.get(0) {
                hash_up_to_complement(&(&bits ^ &self.sorted_features.occupancy_mask))
            } else {
                hash_up_to_complement(&bits)
            };
            if seen_hashes.insert(hash) {
                expressions.push(child.to_expression());
                columns.push(bits);
                scores.push(child.score);
                if scores.len() == self.budget.effort.beam_width {
                    break;
                }
            }
        }
        (self.create_layer(expressions, columns), scores)
    }

    fn create_feature_layer(&self, features: &[usize]) -> Layer {
        self.create_layer(
            features.iter().map(|&feature| Expr::leaf(feature as u32)).collect(),
            features.iter().map(|&feature| self.sorted_features.panel.get_column(feature)).collect(),
        )
    }

    fn create_layer(&self, expressions: Vec<FeatureExpr>, bits: Vec<Bits>) -> Layer {
        let runs = &self.sorted_features.runs;
        let panel = Panel::from_columns(runs.position_count(), &bits);
        Layer { marginals: MarginalScores::new(&panel, runs, &self.test), expressions, bits, panel }
    }
}

impl Child<'_> {
    /// The gate's value at each position. Padding is false.
    fn evaluate(&self, sorted_features: &SortedFeatures) -> Bits {
        let [left, right] = self.parents.map(|Parent { layer, index }| match layer {
            Some(layer) => Cow::Borrowed(&layer.bits[index]),
            None => Cow::Owned(sorted_features.panel.get_column(index)),
        });
        let [left_flip, right_flip] = [self.gate.negates_left, self.gate.negates_right]
            .map(|negates| u64::from(negates).wrapping_neg());
        let mut bits = if self.gate.gate == Gate::Xor {
            &*left ^ &*right
        } else {
            left.zip_with(&right, |left, right| (left ^ left_flip) & (right ^ right_flip))
        };
        bits &= &sorted_features.occupancy_mask;
        bits
    }

    fn to_expression(&self) -> FeatureExpr {
        let [left, right] = self.parents.map(|Parent { layer, index }| match layer {
            Some(layer) => layer.expressions[index].clone(),
            None => Expr::leaf(index as u32),
        });
        let BinaryGate { gate, negates_left, negates_right } = self.gate;
        Expr::join(gate, [left.negated_if(negates_left), right.negated_if(negates_right)])
    }
}

/// Every increasing sequence of `length` indices below `index_count`, in lexicographic order.
fn list_combinations(index_count: usize, length: usize) -> Vec<Vec<usize>> {
    let mut combinations: Vec<Vec<usize>> = vec![Vec::new()];
    for _ in 0..length {
        let mut extended = Vec::new();
        for prefix in &combinations {
            let first_index = prefix.last().map_or(0, |last| last + 1);
            extended.extend((first_index..index_count).map(|index| [&prefix[..], &[index]].concat()));
        }
        combinations = extended;
    }
    combinations
}
