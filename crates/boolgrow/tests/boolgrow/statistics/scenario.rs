//! Simulated data of every family. The `null_rates` example uses them too.

use boolgrow::data::{Column, Table};
use boolgrow::{FamilyKind, Options, Silent};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::{Exp1, Poisson, StandardNormal};

/// The kinds of response. Counts are overdispersed and have exposures, and matched sets have four rows.
pub const RESPONSE_KINDS: [&str; 7] =
    ["binary", "linear", "multiclass", "poisson", "cox", "exponential", "matched"];

/// The distribution of ten 0/1 predictors, `x1` to `x10`, and a response `y`.
#[derive(Clone, Copy)]
pub struct Scenario {
    pub kind: &'static str,
    pub row_count: usize,
    /// What `x2 & (x3 | x4)` adds to the linear predictor.
    pub effect: f64,
    /// Whether a covariate `z` affects both `x1` and the response, and is adjusted for.
    pub is_confounded: bool,
}

impl Scenario {
    /// One random table, and the options that assign the roles of its columns.
    pub fn simulate(self, seed: u64) -> (Table, Options) {
        let (row_count, rng) = (self.row_count, &mut ChaCha8Rng::seed_from_u64(seed));
        let z: Vec<f64> = (0..row_count).map(|_| rng.sample(StandardNormal)).collect();
        let get_loading = |column: usize| if self.is_confounded && column == 0 { 2.0 } else { 0.0 };
        let mut draw_probit = |mean: f64| f64::from(mean + rng.sample::<f64, _>(StandardNormal) > 0.0);
        let x: Vec<Vec<f64>> =
            (0..10).map(|column| z.iter().map(|z| draw_probit(get_loading(column) * z)).collect()).collect();
        let evaluate_rule = |row: usize| x[1][row] * x[2][row].max(x[3][row]);
        let eta: Vec<f64> = (0..row_count)
            .map(|row| self.effect * evaluate_rule(row) + f64::from(self.is_confounded) * z[row])
            .collect();

        let mut options = Options { seed, ..Options::new("y") };
        let mut columns: Vec<(String, Vec<f64>)> = (1..).map(|number| format!("x{number}")).zip(x).collect();
        let mut add_column = |name: &str, values: Vec<f64>| {
            columns.push((name.into(), values));
            Some(name.to_owned())
        };
        if self.is_confounded {
            options.adjust.extend(add_column("z", z));
        }
        let y = match self.kind {
            "binary" => eta.iter().map(|&eta| draw_category(rng, &[0.0, eta - 0.3]) as f64).collect(),
            "linear" => eta.iter().map(|eta| eta + rng.sample::<f64, _>(Exp1)).collect(),
            "multiclass" => {
                options.family = Some(FamilyKind::Multiclass);
                eta.iter().map(|&eta| draw_category(rng, &[0.0, eta, -eta / 2.0]) as f64).collect()
            }
            "poisson" => {
                let years: Vec<f64> = (0..row_count).map(|_| rng.random_range(0.5..3.0)).collect();
                let draw_count = |(eta, years): (&f64, &f64)| {
                    let frailty = (rng.sample::<f64, _>(Exp1) + rng.sample::<f64, _>(Exp1)) / 2.0;
                    rng.sample(Poisson::new(frailty * years * (eta / 2.0).exp()).unwrap())
                };
                let counts = eta.iter().zip(&years).map(draw_count).collect();
                (options.family, options.time) = (Some(FamilyKind::Poisson), add_column("years", years));
                counts
            }
            "matched" => {
                options.strata = add_column("set", (0..row_count).map(|row| (row / 4) as f64).collect());
                let case_indices: Vec<usize> = eta.chunks(4).map(|etas| draw_category(rng, etas)).collect();
                (0..row_count).map(|row| f64::from(case_indices[row / 4] == row % 4)).collect()
            }
            survival => {
                let shape = if survival == "cox" { 2.0 } else { 1.0 };
                let draw_follow_up = |eta: &f64| {
                    let event_time = (rng.sample::<f64, _>(Exp1) / eta.exp()).powf(shape);
                    let censoring_time = rng.random_range(0.2..3.0);
                    (event_time.min(censoring_time), f64::from(event_time <= censoring_time))
                };
                let (times, events) = eta.iter().map(draw_follow_up).unzip();
                options.time = add_column("time", times);
                options.family = (survival == "exponential").then_some(FamilyKind::Exponential);
                events
            }
        };
        add_column("y", y);
        let columns = columns.into_iter().map(|(name, values)| Column::from_numbers(name, &values).unwrap());
        (Table::new(columns.collect()).unwrap(), options)
    }

    /// The p-value of the permutation test, which with 19 permutations rejects exactly at 0.05.
    pub fn compute_permutation_p_value(self, seed: u64) -> f64 {
        let (table, options) = self.simulate(seed);
        let options = Options { permutations: Some(19), ..options };
        boolgrow::permutation_test(table, &options, &Silent).unwrap().null.p_value
    }

    /// The p-value, on a held-out half, of the best rule of the training half.
    pub fn compute_holdout_p_value(self, seed: u64) -> f64 {
        let (table, options) = self.simulate(seed);
        let options = Options { holdout: Some(0.5), force_rule: true, ..options };
        let model = boolgrow::fit(table, &options, &Silent).unwrap();
        model
            .fit
            .terms
            .first()
            .and_then(|term| term.inference.as_ref())
            .map_or(1.0, |inference| inference.p_value[0])
    }
}

/// An index with probability proportional to the exponential of its entry in `log_rates`: that of the
/// minimum of independent exponential times with those rates.
fn draw_category(rng: &mut ChaCha8Rng, log_rates: &[f64]) -> usize {
    let times = log_rates.iter().map(|log_rate| rng.sample::<f64, _>(Exp1) / log_rate.exp());
    times.enumerate().min_by(|left, right| left.1.total_cmp(&right.1)).map_or(0, |(index, _)| index)
}
