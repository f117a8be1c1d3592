//! A fixed subsample of the rows, on which a fit or a search gets a cheap warm start.

use rand::RngExt;

use super::dense::newton;
use super::design::Design;
use super::family::Family;
use super::newton::NewtonSettings;
use crate::numeric::StratifiedOrder;
use crate::numeric::random::create_rng;

/// A subsample has one in this many rows, on average.
pub(super) const SUBSAMPLING_INTERVAL: usize = 8;

/// With fewer rows, the first Newton steps cost less than selecting a subsample.
const MIN_WARM_START_ROW_COUNT: usize = 200_000;

/// The settings of a fit to a subsample. The ridge bounds the coefficient of a rule that separates it.
pub(super) const WARM_START_SETTINGS: NewtonSettings = NewtonSettings { ridge: 0.1, tolerance: 1.0 };

/// A Bernoulli sample of about an eighth of the rows of `family`, in ascending order, that no seed affects.
///
/// It samples whole groups of dependent rows, such as matched sets. If that misses the expected size by
/// more than a factor of 2, as with a few large strata, it samples single rows.
pub(crate) fn draw_subsample(family: &dyn Family) -> Vec<u32> {
    let row_count = family.rows();
    let mut rng = create_rng(0, "pilot", row_count as u64);
    let mut sample_units = |order: StratifiedOrder| {
        order
            .select_rows((0..order.unit_count()).filter(|_| rng.random_ratio(1, SUBSAMPLING_INTERVAL as u32)))
    };
    let rows = sample_units(StratifiedOrder::from_groups(&family.get_dependent_groups().unwrap_or_default()));
    let accepted_sizes = row_count / (2 * SUBSAMPLING_INTERVAL)..2 * row_count / SUBSAMPLING_INTERVAL;
    if accepted_sizes.contains(&rows.len()) {
        return rows;
    }
    sample_units(StratifiedOrder::from_rows(Vec::from_iter(0..row_count as u32)))
}

/// The coefficients of a fit from `start` to a subsample, or `start` itself if `design` has few rows.
pub(super) fn compute_warm_start(family: &dyn Family, design: &Design, start: &[f64]) -> Vec<f64> {
    if design.row_count() < MIN_WARM_START_ROW_COUNT || family.is_quadratic() {
        return start.to_vec();
    }
    let rows = draw_subsample(family);
    let NewtonSettings { ridge, tolerance } = WARM_START_SETTINGS;
    newton(&*family.select(&rows), &design.select_rows(&rows), start, ridge, tolerance).coefficients
}
