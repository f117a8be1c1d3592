//! Step-by-step control of a scan, for time estimates and checkpoints.

use std::borrow::Cow;

use boolgrow_messages::{OptionName, ScanError, TaskName};
use boolgrow_table::Table;

use crate::api::options::{FRAME_OPTIONS, Options};
use crate::execution::{Observer, Shard, with_threads};
use crate::glm::{FamilyKind, create_built_in_family};
use crate::preprocessing::{ModelFrame, TrainingData};
use crate::scanning::{ScanOptions, Scanner};
use crate::{Error, Result};

/// Sets up one `shard` of a [`scan`](super::scan()), and passes it to `run` on the scan's threads.
pub fn with_scanner<'a, T: Send, E: From<Error> + Send>(
    table: impl Into<Cow<'a, Table>>,
    options: &Options,
    scan_options: &ScanOptions,
    shard: Shard,
    observer: &dyn Observer,
    run: impl FnOnce(Scanner) -> Result<T, E> + Send,
) -> Result<T, E> {
    options.reject_unused(TaskName::Scan, &[FRAME_OPTIONS, &[OptionName::Seed, OptionName::Device]])?;
    scan_options.validate()?;
    let table = table.into();
    with_threads(options.threads, || {
        let frame = ModelFrame::new_without_survival(table, &options.into())?;
        validate_response(&frame).map_err(Error::from)?;
        let data = TrainingData::new(frame, &create_built_in_family, true)?;
        run(Scanner::new(&data, scan_options, shard, options.device, observer)?)
    })
}

fn validate_response(ModelFrame { response, outcome, .. }: &ModelFrame) -> Result<(), ScanError> {
    if !matches!(response.family, FamilyKind::Binary | FamilyKind::Linear) {
        return Err(ScanError::UnsupportedFamily {
            target: response.target.clone(),
            family: response.family.to_string(),
        });
    }
    if outcome.strata.is_some() { Err(ScanError::UnsupportedStrata) } else { Ok(()) }
}
