//! The feature matrix with its rows sorted into runs of equal weight, as the counting kernel requires.

use boolgrow_bits::{Panel, Runs};

use super::parameters::PARAMETERS;
use crate::Bits;
use crate::numeric::dot;
use crate::preprocessing::{FeatureExpr, FeatureSet};

/// Weights are first assigned to this many bins, one for each bit of [`BinCluster::bin_mask`].
const BIN_COUNT: usize = 64;

/// The only copy of the feature matrix. Every scan re-sorts it in place.
pub(super) struct SortedFeatures {
    pub panel: Panel,
    pub runs: Runs,
    /// The positions that hold a row, as opposed to padding.
    pub occupancy_mask: Bits,
}

impl SortedFeatures {
    /// `panel` must be in table order.
    pub fn new(panel: Panel, row_count: usize) -> Self {
        let runs = Runs::unsorted(row_count);
        Self { panel, occupancy_mask: runs.get_occupancy_mask(), runs }
    }

    /// Moves each row to its entry of `run_indices`. Every row of a run has that run's `run_weights`.
    pub fn sort_into_runs(&mut self, run_indices: &[u8], run_weights: &[[f32; 2]]) {
        self.panel.sort_rows(&mut self.runs, run_indices, run_weights);
        self.occupancy_mask = self.runs.get_occupancy_mask();
    }

    /// Quantises the rows by `values` into runs, whose weights are their rows' mean `values` and mean
    /// `variances`. Values with few levels, such as the residuals of a binary null model, stay exact.
    pub fn sort_by_values(&mut self, values: &[f64], variances: &[f64]) {
        let parameters = PARAMETERS.quantization;
        let mut indices = assign_bins(values);
        let mut bins = [BinCluster::default(); BIN_COUNT];
        for ((&bin_index, &value_sum), &variance_sum) in indices.iter().zip(values).zip(variances) {
            let row = BinCluster { row_count: 1.0, value_sum, variance_sum, bin_mask: 0 };
            bins[usize::from(bin_index) % BIN_COUNT].merge(row);
        }
        bins.iter_mut().enumerate().for_each(|(bin_index, bin)| bin.bin_mask = 1 << bin_index);

        let run_count = (values.len() / parameters.rows_per_run)
            .clamp(parameters.min_run_count, parameters.max_run_count);
        let clusters =
            merge_adjacent_clusters(bins.into_iter().filter(|bin| bin.row_count > 0.0).collect(), run_count);
        let run_by_bin: [u8; BIN_COUNT] = std::array::from_fn(|bin_index| {
            clusters.iter().position(|cluster| cluster.bin_mask >> bin_index & 1 == 1).unwrap_or(0) as u8
        });
        indices.iter_mut().for_each(|index| *index = run_by_bin[usize::from(*index) % BIN_COUNT]);
        let run_weights = clusters.iter().map(|cluster| cluster.compute_means().map(|mean| mean as f32));
        self.sort_into_runs(&indices, &Vec::from_iter(run_weights));
    }

    /// The value of `feature` at each position. Thresholds added during the search are not in the panel.
    fn evaluate_feature(&self, features: &FeatureSet, feature: u32) -> Bits {
        if (feature as usize) < self.panel.column_count() {
            self.panel.get_column(feature as usize)
        } else {
            self.runs.permute_column(&features.evaluate_expression(&FeatureExpr::leaf(feature)))
        }
    }

    /// The value of `expression` at each position. Padding is false.
    pub fn evaluate_expression(&self, features: &FeatureSet, expression: &FeatureExpr) -> Bits {
        let mut bits = expression
            .evaluate(self.runs.position_count(), &mut |&leaf| self.evaluate_feature(features, leaf));
        bits &= &self.occupancy_mask;
        bits
    }
}

/// The bin index of each of `values`. Bins widen away from zero, so that outliers do not force all other
/// rows into one bin.
fn assign_bins(values: &[f64]) -> Vec<u8> {
    let root_mean_square = (dot(values, values) / values.len() as f64).sqrt();
    let scale = (PARAMETERS.quantization.bin_scale * root_mean_square).max(f64::MIN_POSITIVE);
    let get_bin_index = |value: &f64| {
        ((value / (value.abs() + scale) + 1.0) as f32 * (BIN_COUNT / 2) as f32).min(BIN_COUNT as f32 - 1.0)
            as u8
    };
    values.iter().map(get_bin_index).collect()
}

/// Adjacent bins that will form one run.
#[derive(Clone, Copy, Default)]
struct BinCluster {
    row_count: f64,
    value_sum: f64,
    variance_sum: f64,
    /// One bit for each member bin.
    bin_mask: u64,
}

impl BinCluster {
    fn merge(&mut self, other: Self) {
        self.row_count += other.row_count;
        self.value_sum += other.value_sum;
        self.variance_sum += other.variance_sum;
        self.bin_mask |= other.bin_mask;
    }

    /// The mean value and the mean variance.
    fn compute_means(&self) -> [f64; 2] {
        [self.value_sum / self.row_count, self.variance_sum / self.row_count]
    }

    /// The squared error that a merge with `other` adds. Variances are compared by their square roots.
    fn compute_merge_cost(&self, other: &Self) -> f64 {
        let ([value, variance], [other_value, other_variance]) =
            (self.compute_means(), other.compute_means());
        let squared_distance =
            (value - other_value).powi(2) + (variance.sqrt() - other_variance.sqrt()).powi(2);
        squared_distance * self.row_count * other.row_count / (self.row_count + other.row_count)
    }
}

/// Merges adjacent clusters by Ward's method until at most `max_count` remain.
fn merge_adjacent_clusters(mut clusters: Vec<BinCluster>, max_count: usize) -> Vec<BinCluster> {
    let mut costs: Vec<f64> = clusters.windows(2).map(|pair| pair[0].compute_merge_cost(&pair[1])).collect();
    while clusters.len() > max_count {
        let cheapest =
            (1..costs.len()).fold(0, |best, index| if costs[index] < costs[best] { index } else { best });
        let right = clusters.remove(cheapest + 1);
        clusters[cheapest].merge(right);
        costs.remove(cheapest);
        for index in cheapest.saturating_sub(1)..costs.len().min(cheapest + 1) {
            costs[index] = clusters[index].compute_merge_cost(&clusters[index + 1]);
        }
    }
    clusters
}
