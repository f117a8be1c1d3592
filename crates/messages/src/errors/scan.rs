//! [`ScanError`] and its messages.

use crate::interface::{Categorized, ErrorKind, Interface, Message};
use crate::names::OptionName;

/// The most shard indices that a message lists.
const MAX_LISTED_SHARD_COUNT: usize = 50;

/// A scan cannot run, resume or merge. Shard indices count from 1.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ScanError {
    /// The order is neither 2 nor 3.
    InvalidOrder { order: usize },
    /// The response is neither binary nor linear.
    UnsupportedFamily { target: String, family: String },
    /// The options name strata.
    UnsupportedStrata,
    /// The weights are sampling weights, or too large to be expanded into rows.
    UnsupportedWeights,
    /// Counts would not be exact in single precision.
    TooManyRows { row_count: usize, max_row_count: usize },
    /// Fewer predictors vary than a tuple has columns.
    TooFewColumns { order: usize, column_count: usize },
    /// The number of tuples exceeds the maximum.
    TooManyTuples { order: usize, column_count: usize },
    /// A minimum distance is set, but no column has a position.
    MissingPositions,
    /// The minimum distance excludes every tuple.
    NoDistantTuples { order: usize, min_distance: u64 },
    /// The covariates fit the response exactly.
    NoResidualVariance { target: String },
    /// A checkpoint belongs to another scan or shard.
    CheckpointMismatch,
    /// A checkpoint has an impossible task count or tuple.
    CorruptCheckpoint,
    /// The list of shards to merge is empty.
    NoShards,
    /// Two shards come from different scans. Each is given by its index and its shard count.
    ShardMismatch { shards: [[u64; 2]; 2], difference: ShardDifference },
    /// A shard is given more than once.
    DuplicateShard { index: u64, shard_count: u64 },
    /// Some shards are not given.
    MissingShards { indices: Vec<u64>, shard_count: u64 },
}

/// What differs between the scans of two shards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ShardDifference {
    /// The number of shards.
    ShardCount,
    /// The scan's options.
    Options,
    /// The hash of the data and of the program's version.
    Fingerprint,
}

fn get_tuple_noun(order: usize) -> &'static str {
    if order == 2 { "pairs" } else { "triples" }
}

impl Message for ScanError {
    fn render(&self, interface: &dyn Interface) -> String {
        let format_option = |option| interface.format_option(option);
        match self {
            Self::InvalidOrder { order } => {
                format!("{} must be 2 or 3, not {order}", format_option(OptionName::Order))
            }
            Self::UnsupportedFamily { target, family } => {
                format!("a scan needs a binary or linear response, but `{target}` is {family}")
            }
            Self::UnsupportedStrata => format!(
                "a scan takes no {}; give the column to {}",
                format_option(OptionName::Strata),
                format_option(OptionName::Adjust)
            ),
            Self::UnsupportedWeights => format!(
                "a scan counts rows, so it takes no sampling weights, and integer {} only if the repeated \
                 rows fit in 1 GB",
                format_option(OptionName::Weights)
            ),
            Self::TooManyRows { row_count, max_row_count } => {
                format!("a scan takes at most {max_row_count} rows, not {row_count}")
            }
            Self::TooFewColumns { order, column_count } => format!(
                "a scan of {} needs {order} predictors that vary, but there are {column_count}",
                get_tuple_noun(*order)
            ),
            Self::TooManyTuples { order, column_count } => format!(
                "{column_count} columns make too many {}; select a subset with {}",
                get_tuple_noun(*order),
                format_option(OptionName::Extract)
            ),
            Self::MissingPositions => format!(
                "{} needs the variants' positions, which a .bim or VCF file gives; these data have none",
                format_option(OptionName::MinDistance)
            ),
            Self::NoDistantTuples { order, min_distance } => format!(
                "{} leaves no {}; lower it",
                interface.format_setting(OptionName::MinDistance, &min_distance.to_string()),
                get_tuple_noun(*order)
            ),
            Self::NoResidualVariance { target } => {
                format!("the covariates fit `{target}` exactly; adjust for fewer")
            }
            Self::CheckpointMismatch => {
                "the checkpoint comes from other data, other options, another shard or another version".into()
            }
            Self::CorruptCheckpoint => "the checkpoint is corrupt".into(),
            Self::NoShards => "there are no shards to merge".into(),
            Self::ShardMismatch { shards, difference } => {
                let [first, second] = shards.map(|[index, count]| format!("{index}/{count}"));
                format!("shards {first} and {second} come from scans {}", difference.render(interface))
            }
            Self::DuplicateShard { index, shard_count } => {
                format!("shard {index}/{shard_count} is given twice")
            }
            Self::MissingShards { indices, shard_count } => render_missing_shards(indices, *shard_count),
        }
    }
}

impl Message for ShardDifference {
    fn render(&self, interface: &dyn Interface) -> String {
        match self {
            Self::ShardCount => "with different numbers of shards".into(),
            Self::Options => {
                let options = [OptionName::Order, OptionName::Test, OptionName::Top, OptionName::MinDistance];
                let [order, test, top, min_distance] = options.map(|option| interface.format_option(option));
                format!("with different {order}, {test}, {top} or {min_distance}")
            }
            Self::Fingerprint => {
                "of different data, responses or covariates, or by different versions".into()
            }
        }
    }
}

fn render_missing_shards(indices: &[u64], shard_count: u64) -> String {
    if let [index] = indices {
        return format!("shard {index}/{shard_count} is missing; run it, and merge again");
    }
    let listed = Vec::from_iter(indices.iter().take(MAX_LISTED_SHARD_COUNT).map(u64::to_string)).join(",");
    let ellipsis = if indices.len() > MAX_LISTED_SHARD_COUNT { ",..." } else { "" };
    format!(
        "{} of {shard_count} shards are missing ({listed}{ellipsis}); run them, and merge again",
        indices.len()
    )
}

impl Categorized for ScanError {
    fn kind(&self) -> ErrorKind {
        match self {
            Self::InvalidOrder { .. }
            | Self::UnsupportedFamily { .. }
            | Self::UnsupportedStrata
            | Self::UnsupportedWeights
            | Self::MissingPositions
            | Self::NoDistantTuples { .. } => ErrorKind::Options,
            _ => ErrorKind::Data,
        }
    }
}
