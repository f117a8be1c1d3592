//! The result of a search for a network.

use super::history::TrainingHistory;
use super::network::Network;

/// The sizes for which a search returns a network.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum PathScope {
    /// Only the selected size.
    SelectedSize,
    /// Other sizes as well, for cross-validation to report.
    AllSizes,
}

impl PathScope {
    /// Whether the path includes curve point `index`, given that point `selected_index` is selected.
    pub(super) fn includes_index(self, index: usize, selected_index: usize) -> bool {
        self == Self::AllSizes || index == selected_index
    }
}

/// The networks that a search found, and its record.
pub(crate) struct NetworkSearchResult {
    /// The networks in the requested [`PathScope`], in ascending order of size.
    pub path: Vec<SizedNetwork>,
    pub history: TrainingHistory,
    /// The cross-validated predictions at the selected size, if the method computes them.
    pub held_out: Option<HeldOutPredictions>,
}

/// A network whose output is in the units of the response.
pub(crate) struct SizedNetwork {
    /// The generation number, or the number of terms.
    pub size: usize,
    pub network: Network,
}

/// Standardised predictions of `rows`, each from a fit that excluded that row.
pub(crate) struct HeldOutPredictions {
    pub rows: Vec<u32>,
    pub predictions: Vec<f64>,
}
