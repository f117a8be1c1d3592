//! The steps common to the two algorithms of Farlow (2010): the split into a training set and a checking set,
//! and the loop over generations.

use boolgrow_messages::PolynomialError;

use crate::execution::Observer;
use crate::numeric::{StratifiedOrder, random};
use crate::{Bits, Result};

/// On real data the criterion reaches its minimum within a few generations. This limit ends a run in which
/// it keeps decreasing by negligible amounts.
const MAX_GENERATION_COUNT: usize = 32;

/// Step 1: returns the mask of the training set among `row_count` rows. The other rows are the checking set.
///
/// The training set is the first `training_row_count` rows, as in the paper. By default it is a random half,
/// stratified by the binary `classes`, because real files often list all controls first.
pub(crate) fn create_training_mask(
    row_count: usize,
    classes: Option<&Bits>,
    training_row_count: Option<usize>,
    seed: u64,
) -> Result<Bits> {
    match training_row_count {
        Some(count) if (1..row_count).contains(&count) => Ok(Bits::from_fn(row_count, |row| row < count)),
        Some(training_row_count) => {
            Err(PolynomialError::InvalidTrainingRowCount { training_row_count, row_count }.into())
        }
        None if row_count < 2 => Err(PolynomialError::TooFewRowsToSplit { row_count }.into()),
        None => {
            let get_class = |row: u32| classes.is_some_and(|classes| classes.get(row as usize));
            let strata = vec![Vec::from_iter(0..row_count as u32)];
            let order = StratifiedOrder::shuffle_strata(
                strata,
                get_class,
                &mut random::create_rng(seed, "divide", 0),
            );
            let (training_rows, _) = order.partition_rows(|position| position % 2 == 0);
            let mut training_mask = Bits::filled(row_count, false);
            training_rows.into_iter().for_each(|row| training_mask.set(row as usize, true));
            Ok(training_mask)
        }
    }
}

/// Calls `create_generation` until it returns `None`, or the checking error `get_error` stops decreasing.
///
/// Returns all generations, including the last one that did not improve, and the index of the best.
pub(crate) fn run_generations<G>(
    observer: &dyn Observer,
    get_error: impl Fn(&G) -> f64,
    mut create_generation: impl FnMut() -> Result<Option<G>>,
) -> Result<(Vec<G>, usize)> {
    let (mut generations, mut best_index) = (Vec::new(), 0);
    while generations.len() <= best_index + 1 && generations.len() < MAX_GENERATION_COUNT {
        observer.check_cancelled()?;
        observer.on_progress("generations", generations.len() as u64, 0);
        let Some(generation) = create_generation()? else { break };
        if generations.get(best_index).is_some_and(|best| get_error(&generation) < get_error(best)) {
            best_index = generations.len();
        }
        generations.push(generation);
    }
    Ok((generations, best_index))
}
