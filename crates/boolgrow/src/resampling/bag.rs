//! One member of a bagged ensemble.

use boolgrow_table::ColumnSchema;
use serde::{Deserialize, Serialize};

use super::importance::BagImportance;
use crate::model::Fit;

/// The result of one search on a subsample of the rows. It serialises, so that bags can be trained in
/// other processes by [`train_bag_shard`](crate::train_bag_shard).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bag {
    pub(super) fit: Fit,
    pub(super) inputs: Vec<ColumnSchema>,
    pub(super) importance: BagImportance,
}
