//! The beam search's scan of all pairs of features in isolation, so that a benchmark can time it.

use boolgrow_bits::{PairSet, Panel, ScoredPair, TopPairs};
use fearless_simd::Level;

use super::pair_scan::scan_pairs;
use super::score_test::{GateScorer, GateSet, MarginalScores, ScoreTest, SkewCorrection};
use super::sorted_features::SortedFeatures;
use crate::execution::Silent;
use crate::{Bits, Result};

/// Boolean columns, sorted by the residuals of a binary response under the null model.
pub struct PairScanBenchmark {
    sorted_features: SortedFeatures,
    test: ScoreTest,
    marginals: MarginalScores,
}

impl PairScanBenchmark {
    /// Prepares the scan of `columns` against `response`, as the first iteration of a search does.
    pub fn new(columns: &[Bits], response: &Bits) -> Self {
        let row_count = response.len();
        let prevalence = response.count() as f64 / row_count as f64;
        let residuals: Vec<f64> = response.iter().map(|is_case| f64::from(is_case) - prevalence).collect();
        let variances = vec![prevalence * (1.0 - prevalence); row_count];
        let mut sorted_features = SortedFeatures::new(Panel::from_columns(row_count, columns), row_count);
        sorted_features.sort_by_values(&residuals, &variances);
        let SortedFeatures { panel, runs, .. } = &sorted_features;
        let test = ScoreTest::new(runs, SkewCorrection::from_residuals(&residuals, &variances, None));
        Self { marginals: MarginalScores::new(panel, runs, &test), sorted_features, test }
    }

    /// Counts every pair with the instruction set `level`, scores its five gates, and returns the best
    /// `top_count` pairs.
    pub fn scan_all_pairs(&self, level: Level, top_count: usize) -> Result<Vec<ScoredPair>> {
        let (marginals, SortedFeatures { panel, runs, .. }) = (&self.marginals, &self.sorted_features);
        let scorer =
            GateScorer { test: self.test, left: marginals, right: marginals, gate_set: GateSet::All };
        let pairs = PairSet { level, ..PairSet::within(runs, panel) };
        scan_pairs(pairs, &scorer, TopPairs::new(top_count, 0.0), &Silent)
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::numeric::random::create_rng;
    use crate::search::parameters::PARAMETERS;

    /// With as many cases as controls there is no skew, and the score is Pearson's chi-squared.
    #[test]
    fn top_pairs_match_a_naive_chi_squared_test() {
        let (row_count, rng) = (334, &mut create_rng(0, "test", 0));
        let columns: Vec<Bits> =
            (0..40).map(|_| Bits::from_fn(row_count, |_| rng.random_bool(0.4))).collect();
        let response = Bits::from_fn(row_count, |row| row % 2 == 0);
        let compute_chi_squared = |is_inside: &dyn Fn(usize) -> bool| {
            let inside_count = (0..row_count).filter(|&row| is_inside(row)).count() as f64;
            let case_count = (0..row_count).filter(|&row| is_inside(row) && response.get(row)).count() as f64;
            (case_count - inside_count / 2.0).powi(2)
                / (inside_count / 4.0 * (1.0 - inside_count / row_count as f64))
        };
        let mut expected_scores = Vec::new();
        for (left, right) in (0..40).flat_map(|right| (0..right).map(move |left| (left, right))) {
            let get_cell = |row| 2 * u8::from(columns[left].get(row)) + u8::from(columns[right].get(row));
            let xor_score = compute_chi_squared(&|row| get_cell(row) % 3 != 0) - PARAMETERS.penalty.xor_cost;
            let score = (0..4)
                .map(|cell| compute_chi_squared(&|row| get_cell(row) == cell))
                .fold(xor_score, f64::max);
            if [left, right]
                .iter()
                .all(|&parent| score > compute_chi_squared(&|row| columns[parent].get(row)) + 0.02)
            {
                expected_scores.push(score);
            }
        }
        expected_scores.sort_by(|a, b| b.total_cmp(a));
        for level in boolgrow_bits::get_simd_levels() {
            let pairs = PairScanBenchmark::new(&columns, &response).scan_all_pairs(level, 20).unwrap();
            assert_eq!(pairs.len(), 20);
            for (pair, expected) in pairs.iter().zip(&expected_scores) {
                assert!((f64::from(pair.score) - expected).abs() < 0.01);
            }
        }
    }
}
