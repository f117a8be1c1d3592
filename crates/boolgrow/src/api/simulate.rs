//! Simulated data with planted rules.

use boolgrow_messages::{Interval, OptionError, OptionName, Setting};
use boolgrow_table::{Column, Table, Values};
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::execution::with_threads;
use crate::glm::FamilyKind;
use crate::numeric::random;
use crate::rules::Rule;
use crate::{Bits, Result};

const RESPONSE_NAME: &str = "y";
const MAX_ROW_COUNT: usize = 100_000_000;
const MAX_COLUMN_COUNT: usize = 10_000_000;
const MAX_CELL_COUNT: u64 = 20_000_000_000;

/// The valid effects, intercepts and standard deviations, whose sums and squares stay finite.
const COEFFICIENT_INTERVAL: Interval = Interval::MagnitudeBelow(1e100);

/// The effect of each rule on a linear response if no effects are given.
const DEFAULT_EFFECT: f64 = 1.0;

/// What to simulate. Each field is the command's option of the same name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Simulation {
    /// The planted rules, over columns `x1`, `x2`, ... or any other names. With none, `y` is noise.
    pub rules: Vec<String>,
    /// What each rule adds to the mean or the log odds. Without them, a binary response is the value
    /// of the one rule, and each rule adds 1 to a linear one.
    pub effects: Vec<f64>,
    /// The mean or log odds where no rule is true. Default: 0, or log odds that average 0.
    pub intercept: Option<f64>,
    /// Binary or linear.
    pub family: FamilyKind,
    /// The number of rows.
    pub rows: usize,
    /// The number of predictors. Default: 20, or as many as the rules need.
    pub columns: Option<usize>,
    /// The fraction of ones in a column, or the frequency of the counted allele.
    pub density: f64,
    /// Make the predictors 0/1/2 genotypes in Hardy-Weinberg proportions, and not 0/1.
    pub genotypes: bool,
    /// The paper's q: the fraction of binary labels that follow the rule. The rest are uniformly random.
    pub q: Option<f64>,
    /// The fraction of binary labels that are flipped.
    pub flip: Option<f64>,
    /// The standard deviation of the normal noise in a linear response. Default: 1.
    pub sd: Option<f64>,
    /// The seed of every random choice.
    pub seed: u64,
    /// The number of threads. Default: one per core. The result does not depend on it.
    pub threads: Option<usize>,
}

impl Default for Simulation {
    fn default() -> Self {
        Self {
            rules: Vec::new(),
            effects: Vec::new(),
            intercept: None,
            family: FamilyKind::Binary,
            rows: 1000,
            columns: None,
            density: 0.5,
            genotypes: false,
            q: None,
            flip: None,
            sd: None,
            seed: 0,
            threads: None,
        }
    }
}

/// Draws independent predictors, and a response `y` that follows the planted rules.
///
/// ```
/// use boolgrow::{Simulation, simulate};
///
/// let simulation =
///     Simulation { rules: vec!["x1 & !x2".into()], q: Some(0.9), ..Simulation::default() };
/// let table = simulate(&simulation)?;
/// assert_eq!((table.rows(), table.columns().len()), (1000, 21));
/// # Ok::<(), boolgrow::Error>(())
/// ```
pub fn simulate(simulation: &Simulation) -> Result<Table> {
    simulation.validate()?;
    let rules = simulation.rules.iter().map(|rule| rule.parse()).collect::<Result<Vec<Rule>>>()?;
    let names = simulation.get_column_names(&rules)?;
    let predictors = with_threads(simulation.threads, || {
        let columns =
            names.into_par_iter().enumerate().map(|(index, name)| simulation.draw_predictor(name, index));
        Table::new(columns.collect())
    })?;
    let mut inputs = Vec::new();
    let evaluate_rule = |rule: &Rule| rule.bind(&predictors, None, &mut inputs)?.apply(&predictors, &inputs);
    let response = simulation.draw_response(&rules.iter().map(evaluate_rule).collect::<Result<Vec<_>>>()?)?;
    let (mut columns, _) = predictors.into_parts();
    columns.push(response);
    Table::new(columns)
}

impl Simulation {
    /// The number of predictors if `columns` is `None` and the rules need no more.
    pub const DEFAULT_COLUMN_COUNT: usize = 20;

    /// The standard deviation of the noise if `sd` is `None`.
    pub const DEFAULT_SD: f64 = 1.0;

    fn validate(&self) -> Result<(), OptionError> {
        self.validate_ranges()?;
        let (rule_count, effect_count) = (self.rules.len(), self.effects.len());
        let is_binary = self.family == FamilyKind::Binary;
        let requires_family = |option, family| {
            Err(OptionError::requires(option, [Setting::with_value(OptionName::Family, family)]))
        };
        match self.family {
            FamilyKind::Binary if self.sd.is_some() => requires_family(OptionName::Sd, "linear"),
            FamilyKind::Linear if self.q.is_some() => requires_family(OptionName::Q, "binary"),
            FamilyKind::Linear if self.flip.is_some() => requires_family(OptionName::Flip, "binary"),
            FamilyKind::Binary | FamilyKind::Linear => Ok(()),
            family => Err(OptionError::UnsupportedSimulationFamily { family: family.to_string() }),
        }?;
        if effect_count != rule_count && (effect_count > 0 || is_binary && rule_count > 1) {
            return Err(OptionError::EffectCountMismatch { effect_count, rule_count });
        }
        if self.q.is_some() && self.flip.is_some() {
            return Err(OptionError::DuplicateLabelNoise);
        }
        if is_binary && effect_count < rule_count && self.intercept.is_some() {
            return Err(OptionError::requires(OptionName::Intercept, [OptionName::Effects]));
        }
        Ok(())
    }

    fn validate_ranges(&self) -> Result<(), OptionError> {
        OptionError::check_interval(OptionName::Density, Some(self.density), Interval::ClosedUnit)?;
        OptionError::check_interval(OptionName::Q, self.q, Interval::ClosedUnit)?;
        OptionError::check_interval(OptionName::Flip, self.flip, Interval::ClosedUnit)?;
        OptionError::check_range(OptionName::Rows, Some(self.rows), 1..=MAX_ROW_COUNT)?;
        for &effect in &self.effects {
            OptionError::check_interval(OptionName::Effects, Some(effect), COEFFICIENT_INTERVAL)?;
        }
        OptionError::check_interval(OptionName::Intercept, self.intercept, COEFFICIENT_INTERVAL)?;
        OptionError::check_interval(OptionName::Sd, self.sd, COEFFICIENT_INTERVAL)?;
        OptionError::check_interval(OptionName::Sd, self.sd, Interval::NonNegative)
    }

    /// The names of the predictors: those in `rules` that are not of the form `x1`, then `x1`, `x2`, ...
    fn get_column_names(&self, rules: &[Rule]) -> Result<Vec<String>, OptionError> {
        let (mut names, mut max_number) = (Vec::new(), 0);
        for name in rules.iter().flat_map(Rule::leaves).map(|leaf| &leaf.column) {
            let digits = name.strip_prefix('x').filter(|digits| !digits.starts_with(['0', '+']));
            match digits.and_then(|digits| digits.parse::<u32>().ok()) {
                Some(number) => max_number = max_number.max(number as usize),
                None if name == RESPONSE_NAME => {
                    return Err(OptionError::PlantedRuleUsesResponse { column: name.clone() });
                }
                None if names.contains(name) => {}
                None => names.push(name.clone()),
            }
        }
        let min_count = (names.len() + max_number).max(1);
        let column_count = self.columns.unwrap_or(min_count.max(Self::DEFAULT_COLUMN_COUNT));
        if column_count < min_count {
            return Err(OptionError::TooFewSimulatedColumns { column_count, min_count });
        }
        if column_count > MAX_COLUMN_COUNT || column_count as u64 * self.rows as u64 > MAX_CELL_COUNT {
            return Err(OptionError::SimulationTooLarge {
                row_count: self.rows,
                column_count,
                max_column_count: MAX_COLUMN_COUNT,
                max_cell_count: MAX_CELL_COUNT,
            });
        }
        names.extend((1..=column_count - names.len()).map(|number| format!("x{number}")));
        Ok(names)
    }

    /// The predictor with the given `index`, which selects its random stream.
    fn draw_predictor(&self, name: String, index: usize) -> Column {
        let mut rng = random::create_rng(self.seed, "simulate", index as u64);
        let first = self.draw_bernoulli_bits(&mut rng);
        if !self.genotypes {
            return Column::boolean(name, first);
        }
        // The dosage is the sum of two haplotypes.
        let second = self.draw_bernoulli_bits(&mut rng);
        Column::new(name, Values::Dosage { low: &first ^ &second, high: &first & &second, alleles: None })
    }

    /// One bit for each row, which is set with probability `density`.
    fn draw_bernoulli_bits(&self, rng: &mut impl Rng) -> Bits {
        if self.density == 0.5 {
            Bits::from_words((0..self.rows.div_ceil(64)).map(|_| rng.next_u64()).collect(), self.rows)
        } else {
            Bits::from_fn(self.rows, |_| rng.random_bool(self.density))
        }
    }

    /// The response, where `masks` holds the rows in which each rule is true.
    fn draw_response(&self, masks: &[Bits]) -> Result<Column> {
        let mut rng = random::create_rng(self.seed, "response", 0);
        let mut eta = vec![0.0; self.rows];
        for (index, mask) in masks.iter().enumerate() {
            let effect = self.effects.get(index).unwrap_or(&DEFAULT_EFFECT);
            mask.ones().for_each(|row| eta[row] += effect);
        }
        if self.family == FamilyKind::Linear {
            let (intercept, sd) = (self.intercept.unwrap_or(0.0), self.sd.unwrap_or(Self::DEFAULT_SD));
            eta.iter_mut().for_each(|value| *value += intercept + sd * rng.sample::<f64, _>(StandardNormal));
            return Column::from_numbers(RESPONSE_NAME, &eta);
        }
        let intercept = self.intercept.unwrap_or(-eta.iter().sum::<f64>() / self.rows as f64);
        let flip_probability = self.flip.or(self.q.map(|q| (1.0 - q) / 2.0)).unwrap_or(0.0);
        let labels = Bits::from_fn(self.rows, |row| {
            let label = match masks {
                [mask] if self.effects.is_empty() => mask.get(row),
                _ => rng.random_bool(1.0 / (1.0 + (-intercept - eta[row]).exp())),
            };
            label ^ rng.random_bool(flip_probability)
        });
        Ok(Column::boolean(RESPONSE_NAME, labels))
    }
}
