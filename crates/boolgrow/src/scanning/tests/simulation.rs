//! Small simulated studies, as plain numbers.

use boolgrow_table::{Column, ColumnSchema, Table};
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::api::Options;
use crate::glm::FamilyKind;
use crate::numeric::random::create_rng;

/// The response's distribution where there is no effect.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trait {
    /// Binary, with this prevalence.
    Binary(f64),
    Normal,
    /// Log-normal.
    Skewed,
}

/// Genotypes `x0`, `x1`, ... with NaN for a missing call, a response `y`, and perhaps a covariate `z`.
pub struct SimulatedStudy {
    pub columns: Vec<Vec<f64>>,
    pub response: Vec<f64>,
    pub covariate: Option<Vec<f64>>,
    pub trait_type: Trait,
    seed: u64,
    effect: f64,
}

impl SimulatedStudy {
    /// The xor of carrying `x0` and carrying `x1` has this `effect`.
    pub fn new(
        seed: u64,
        row_count: usize,
        column_count: usize,
        missing_rate: f64,
        trait_type: Trait,
        effect: f64,
    ) -> Self {
        let rng = &mut create_rng(seed, "genotypes", 0);
        let mut draw_column = |index: usize| {
            let frequency = if index < 2 { 0.3 } else { rng.random_range(0.05..0.95) };
            let mut draw_call = |_| match rng.random_bool(missing_rate) {
                true => f64::NAN,
                false => f64::from(rng.random_bool(frequency)) + f64::from(rng.random_bool(frequency)),
            };
            (0..row_count).map(&mut draw_call).collect()
        };
        let columns = (0..column_count).map(&mut draw_column).collect();
        let mut study =
            Self { columns, response: vec![0.0; row_count], covariate: None, trait_type, seed, effect };
        study.draw_response(|study, row| effect * study.get_planted_effect(row));
        study
    }

    /// A genotype, with 0 for a missing call.
    pub fn get_genotype(&self, column: usize, row: usize) -> f64 {
        self.columns[column][row].max(0.0)
    }

    /// The planted rule, centred: 0.5 or -0.5.
    pub fn get_planted_effect(&self, row: usize) -> f64 {
        f64::from((self.get_genotype(0, row) > 0.0) != (self.get_genotype(1, row) > 0.0)) - 0.5
    }

    /// Draws a new response, with each row's mean or log odds moved by `shift`.
    pub fn draw_response(&mut self, shift: impl Fn(&Self, usize) -> f64) {
        let rng = &mut create_rng(self.seed, "response", 0);
        let draw = |row| match self.trait_type {
            Trait::Binary(prevalence) => f64::from(
                rng.random_bool(prevalence / (prevalence + (1.0 - prevalence) * (-shift(self, row)).exp())),
            ),
            Trait::Normal => 100.0 + shift(self, row) + rng.sample::<f64, _>(StandardNormal),
            Trait::Skewed => shift(self, row) + rng.sample::<f64, _>(StandardNormal).exp(),
        };
        self.response = (0..self.response.len()).map(draw).collect();
    }

    /// Adds a copy and an allele-flipped copy, which tie, a linked column, and one that is constant, one that
    /// varies only where another is missing, and one that is mostly missing.
    pub fn with_degenerate_columns(mut self) -> Self {
        let derive_column = |value: &dyn Fn(usize, f64) -> f64| {
            (0..).zip(&self.columns[1]).map(|(row, &x)| value(row, x)).collect()
        };
        let extra_columns: [Vec<f64>; 6] = [
            derive_column(&|_, x| x),
            derive_column(&|_, x| 2.0 - x),
            derive_column(&|row, x| if row % 17 == 0 { 1.0 } else { x }),
            derive_column(&|_, _| 1.0),
            derive_column(&|row, x| f64::from(x.is_nan() && row % 2 == 0)),
            derive_column(&|row, _| if row % 5 == 0 { (row % 3) as f64 } else { f64::NAN }),
        ];
        self.columns.extend(extra_columns);
        self
    }

    /// Adds a covariate that moves the response and is related to `x2`.
    pub fn with_covariate(mut self) -> Self {
        let rng = &mut create_rng(self.seed, "covariate", 0);
        let z: Vec<f64> = (0..self.response.len())
            .map(|row| self.get_genotype(2, row) / 2.0 + rng.random::<f64>())
            .collect();
        self.draw_response(|study, row| study.effect * study.get_planted_effect(row) + z[row] - 1.0);
        Self { covariate: Some(z), ..self }
    }

    pub fn to_table(&self) -> Table {
        let named = self.columns.iter().enumerate().map(|(index, values)| (format!("x{index}"), values));
        let others = self.covariate.iter().map(|z| ("z".into(), z)).chain([("y".into(), &self.response)]);
        Table::new(
            named.chain(others).map(|(name, values)| Column::from_numbers(name, values).unwrap()).collect(),
        )
        .unwrap()
    }

    pub fn get_schemas(&self) -> Vec<ColumnSchema> {
        self.to_table().columns().iter().map(|column| ColumnSchema::from_column(column, None)).collect()
    }

    pub fn is_binary(&self) -> bool {
        matches!(self.trait_type, Trait::Binary(_))
    }

    pub fn create_options(&self) -> Options {
        let family = Some(if self.is_binary() { FamilyKind::Binary } else { FamilyKind::Linear });
        Options { family, adjust: self.covariate.iter().map(|_| "z".into()).collect(), ..Options::new("y") }
    }
}
