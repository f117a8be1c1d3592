//! Bagging: an ensemble of searches, each on a subsample of the rows.

use std::ops::Range;

use boolgrow_messages::TrainingError;
use boolgrow_table::ColumnSchema;
use rand::Rng;

use super::bag::Bag;
use super::evaluation::{Metrics, Scorer, fit_and_score};
use super::importance::ImportanceEvaluator;
use super::parallel::map_with_progress;
use super::ranking::summarize_ensemble;
use super::single_fit::{SchemaSource, SingleFit, SingleFitLearner};
use super::splits::{Split, draw_split};
use super::test_rows::{create_evaluator, predict_rows, select_fit_columns};
use crate::Result;
use crate::execution::Observer;
use crate::metrics::Score;
use crate::model::{Ensemble, Fit, Model, to_averaging_scale};
use crate::numeric::{ln, random};
use crate::preprocessing::TrainingData;
use crate::search::Effort;
use crate::training::RuleSearch;

/// The fraction of the rows that a bootstrap sample would miss. A bag leaves out as many, but samples
/// without replacement, so that no duplicated row counts as further evidence.
const OUT_OF_BAG_FRACTION: f64 = 0.368;

/// A bag's penalty as a multiple of the default. Averaging cancels the noise rules that this admits.
const BAG_PENALTY_FACTOR: f64 = 0.7;

/// Between these column counts the penalty rises to the default. With more columns, a lower one would
/// fill every bag with noise leaves up to its limit.
const PENALTY_RAMP_COLUMN_COUNTS: [f64; 2] = [300.0, 10_000.0];

/// The number of bags that are trained at a time, which bounds the memory of their predictions.
const BAG_BATCH_SIZE: usize = 64;

/// The size of a model file, with its indentation and other fields, is at most this multiple of the
/// compact JSON of its bags.
const FILE_SIZE_FACTOR: usize = 3;

/// The lower bound on an averaged probability, which keeps its log odds finite.
const MIN_PROBABILITY: f64 = 1e-15;

/// The validated configuration of an ensemble.
#[derive(Clone, Debug)]
pub(crate) struct Bagging {
    pub bag_count: usize,
    pub search: RuleSearch,
    pub seed: u64,
}

impl Bagging {
    /// Trains the bags with the given `indices` on `data`.
    pub fn train_bags(
        &self,
        data: &TrainingData,
        indices: Range<usize>,
        observer: &dyn Observer,
    ) -> Result<Vec<Bag>> {
        let total_count = indices.end;
        map_with_progress("bags", indices, total_count, observer, |index, observer| {
            self.train_bag(data, index, observer)
        })
    }

    /// The ensemble whose first bags are `pretrained_bags`, and whose others are trained on `data`. The
    /// schemas of the columns that the bags read are added to `inputs`.
    pub fn train_ensemble(
        &self,
        data: &TrainingData,
        pretrained_bags: &[Bag],
        inputs: &mut Vec<ColumnSchema>,
        observer: &dyn Observer,
    ) -> Result<Ensemble> {
        let train_and_predict = |index: usize, observer: &dyn Observer| {
            let bag = match pretrained_bags.get(index) {
                Some(bag) => bag.clone(),
                None => self.train_bag(data, index, observer)?,
            };
            let (split, _) = self.draw_bag_split(data, index)?;
            Ok((predict_out_of_bag(data, &bag, &split.test_rows)?, split.test_rows, bag))
        };
        let mut accumulator = OutOfBagAccumulator::new(data);
        let (mut fits, mut importances) = (Vec::new(), Vec::new());
        for start in (0..self.bag_count).step_by(BAG_BATCH_SIZE) {
            let batch = start..self.bag_count.min(start + BAG_BATCH_SIZE);
            for (predictions, rows, bag) in
                map_with_progress("bags", batch, self.bag_count, observer, train_and_predict)?
            {
                accumulator.add_predictions(&rows, &predictions);
                ColumnSchema::merge(inputs, bag.inputs);
                fits.push(bag.fit);
                importances.push(bag.importance);
            }
            if start == 0 {
                self.validate_file_size(&fits)?;
            }
        }
        Ok(summarize_ensemble(accumulator.compute_score(), fits, importances))
    }

    fn train_bag(&self, data: &TrainingData, index: usize, observer: &dyn Observer) -> Result<Bag> {
        let (split, mut rng) = self.draw_bag_split(data, index)?;
        let learner = SingleFitLearner {
            data,
            search: &self.configure_bag_search(index),
            penalty_factor: compute_penalty_factor(data.frame.predictor_indices.len()),
            schema_source: SchemaSource::AllRows,
        };
        let scorer = Scorer::new(
            data.frame.outcome.select_rows(&split.test_rows),
            data.family_factory,
            Metrics::Deviance,
        );
        let scored = fit_and_score(&learner, &split, &scorer, observer)?;

        let baseline_deviance = scored.get_chosen_score().deviance;
        let (SingleFit { fit, inputs }, (_, eta)) = (scored.model, &scored.predictions.sizes[0]);
        let test_table = select_fit_columns(&data.frame.table, std::slice::from_ref(&fit), &split.test_rows)?;
        let evaluator = create_evaluator(&test_table, &inputs)?;
        let importance = ImportanceEvaluator::new(&fit, &evaluator, &*scorer.family, eta, baseline_deviance)?
            .compute_importance(&mut rng)?;
        Ok(Bag { fit, inputs, importance })
    }

    /// The search of bag `index`. It need not find the very best rules, since averaging relies on the
    /// differences between bags.
    fn configure_bag_search(&self, index: usize) -> RuleSearch {
        let mut search = self.search.clone();
        search.options.seed = self.seed.wrapping_add(index as u64);
        if search.options.effort == Effort::Normal {
            search.options.effort = Effort::Quick;
        }
        search
    }

    /// The in-bag and out-of-bag rows of bag `index`, and its random stream after that draw.
    fn draw_bag_split(&self, data: &TrainingData, index: usize) -> Result<(Split, impl Rng)> {
        let mut rng = random::create_rng(self.seed, "bag", index as u64);
        let split = draw_split(&data.frame.outcome, OUT_OF_BAG_FRACTION, &mut rng);
        Ok((split.ok_or(TrainingError::TooFewRowsForBags)?, rng))
    }

    /// Fails if all the bags, at the mean size of `first_fits`, would make a model file too large to read.
    fn validate_file_size(&self, first_fits: &[Fit]) -> Result<(), TrainingError> {
        let json_byte_count = serde_json::to_string(first_fits).map_or(0, |json| json.len());
        let bytes_per_bag = FILE_SIZE_FACTOR * json_byte_count / first_fits.len();
        let (bag_count, max_byte_count) = (self.bag_count, Model::MAX_FILE_BYTES);
        let max_bag_count = max_byte_count / bytes_per_bag.max(1);
        if bag_count > max_bag_count {
            return Err(TrainingError::EnsembleTooLarge { bag_count, max_bag_count, max_byte_count });
        }
        Ok(())
    }
}

/// A bag's penalty factor for `column_count` predictors, interpolated in the logarithm of that count.
fn compute_penalty_factor(column_count: usize) -> f64 {
    let [ramp_start, ramp_end] = PENALTY_RAMP_COLUMN_COUNTS.map(ln);
    let ramp_fraction = (ln(column_count.max(1) as f64) - ramp_start) / (ramp_end - ramp_start);
    BAG_PENALTY_FACTOR + (1.0 - BAG_PENALTY_FACTOR) * ramp_fraction.clamp(0.0, 1.0)
}

/// The predictions of `bag` for its out-of-bag `rows`, on the scale on which bags are averaged.
fn predict_out_of_bag(data: &TrainingData, bag: &Bag, rows: &[u32]) -> Result<Vec<f64>> {
    let mut predictions = predict_rows(&data.frame.table, std::slice::from_ref(&bag.fit), &bag.inputs, rows)?;
    let (_, mut eta) = predictions.sizes.swap_remove(0);
    if data.family.get_initial_intercepts().is_empty() {
        // With no intercept each bag has its own reference level, and each row averages different bags.
        let mean = eta.iter().sum::<f64>() / eta.len() as f64;
        eta.iter_mut().for_each(|value| *value -= mean);
    }
    Ok(to_averaging_scale(&data.frame.response, eta, rows.len()))
}

/// The running sums of each row's out-of-bag predictions.
struct OutOfBagAccumulator<'a> {
    data: &'a TrainingData<'a>,
    /// By linear predictor, and then by row.
    sums: Vec<f64>,
    /// The number of bags that left out each row.
    bag_counts: Vec<f64>,
}

impl<'a> OutOfBagAccumulator<'a> {
    fn new(data: &'a TrainingData<'a>) -> Self {
        let row_count = data.row_count();
        Self {
            data,
            sums: vec![0.0; row_count * data.family.predictor_count()],
            bag_counts: vec![0.0; row_count],
        }
    }

    /// Adds one bag's `predictions` of its out-of-bag `rows`.
    fn add_predictions(&mut self, rows: &[u32], predictions: &[f64]) {
        rows.iter().for_each(|&row| self.bag_counts[row as usize] += 1.0);
        for (sums, values) in self.sums.chunks_mut(self.bag_counts.len()).zip(predictions.chunks(rows.len()))
        {
            rows.iter().zip(values).for_each(|(&row, value)| sums[row as usize] += value);
        }
    }

    /// The mean out-of-bag prediction of `row`, as the linear predictor with index `predictor`.
    fn compute_linear_predictor(&self, predictor: usize, row: usize) -> f64 {
        let get_mean =
            |predictor: usize| self.sums[predictor * self.bag_counts.len() + row] / self.bag_counts[row];
        if !self.data.frame.response.has_probabilities() {
            return get_mean(predictor);
        }
        let reference_probability = 1.0 - (0..self.data.family.predictor_count()).map(get_mean).sum::<f64>();
        ln(get_mean(predictor).max(MIN_PROBABILITY) / reference_probability.max(MIN_PROBABILITY))
    }

    /// The score of the mean predictions, over the rows that some bag left out.
    fn compute_score(&self) -> Score {
        let rows: Vec<u32> =
            (0..).zip(&self.bag_counts).filter(|(_, count)| **count > 0.0).map(|(row, _)| row).collect();
        let mut eta = Vec::new();
        for predictor in 0..self.data.family.predictor_count() {
            eta.extend(rows.iter().map(|&row| self.compute_linear_predictor(predictor, row as usize)));
        }
        let outcome = self.data.frame.outcome.select_rows(&rows);
        let metrics = Metrics::from_reference(&outcome);
        Scorer::new(outcome, self.data.family_factory, metrics).compute_score(&eta)
    }
}
