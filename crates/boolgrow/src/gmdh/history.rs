//! The record of a search that a model stores.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::options::{Criterion, PolyMethod};

/// The method, the error curve and the selected size of a search for a network.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct TrainingHistory {
    /// The search method.
    #[serde(rename = "method")]
    pub method: PolyMethod,
    /// The external criterion. The default method has none, because it cross-validates.
    #[serde(rename = "criterion")]
    pub criterion: Option<Criterion>,
    /// The number of rows that the candidates were fitted to.
    #[serde(rename = "training_rows")]
    pub training_row_count: usize,
    /// The number of rows that the candidates were scored on. It is 0 under leave-one-out.
    #[serde(rename = "checking_rows")]
    pub checking_row_count: usize,
    /// The error at each size: in the paper's method, the RMIN curve. It is empty if no column varies.
    #[serde(rename = "curve")]
    pub curve: Vec<CurvePoint>,
    /// The index in the curve of the selected size.
    #[serde(rename = "chosen")]
    pub selected_index: usize,
    /// Whether a combinatorial search scored every subset.
    #[serde(rename = "exhaustive")]
    pub is_exhaustive: bool,
    /// The kinds of network that the default method compared.
    #[serde(rename = "components")]
    pub components: Vec<EnsembleComponent>,
}

impl TrainingHistory {
    /// The selected size, or 0 if the curve is empty.
    pub fn get_selected_size(&self) -> usize {
        self.curve.get(self.selected_index).map_or(0, |point| point.size)
    }
}

/// A point on the error curve of a [`TrainingHistory`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct CurvePoint {
    /// The generation number, or the number of terms.
    #[serde(rename = "size")]
    pub size: usize,
    /// The criterion `r`. In the default method it is `√(1 - R²)` on the checking rows.
    #[serde(rename = "error")]
    pub error: f64,
    /// The number of pairs or subsets that were scored. The default method does not count them.
    #[serde(rename = "candidates")]
    pub candidate_count: u64,
}

/// One kind of network in the blend of the default method.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct EnsembleComponent {
    /// The kind of network.
    #[serde(rename = "kind")]
    pub kind: ComponentKind,
    /// Its R² on the checking rows. Those rows also selected its size, so the value is slightly optimistic.
    #[serde(rename = "r_squared")]
    pub r_squared: f64,
    /// Its weight in the output.
    #[serde(rename = "share")]
    pub weight: f64,
}

/// The kinds of [`EnsembleComponent`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum ComponentKind {
    /// A few products of the variables, fitted by least squares.
    #[serde(rename = "polynomial")]
    Polynomial,
    /// Ridge regression on the variables.
    #[serde(rename = "linear-ridge")]
    LinearRidge,
    /// Ridge regression on the variables, their squares and their pairwise products.
    #[serde(rename = "quadratic-ridge")]
    QuadraticRidge,
    /// The mean of several networks whose products may also contain hinges and earlier predictions.
    #[serde(rename = "hinged")]
    Hinged,
}
