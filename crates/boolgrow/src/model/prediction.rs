//! The predictions of any kind of model.

use serde::Serialize;

use crate::Notice;

/// A model's prediction for each row of a table.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Prediction {
    /// The predicted class or number of each row.
    pub predicted: PredictedValues,
    /// Further named numeric columns: `p_<label>` for each class, in the order of the labels,
    /// and then any that the kind of model adds.
    pub columns: Vec<(String, Vec<f64>)>,
    /// How the rows were matched to the model, such as levels that it has not seen.
    pub notices: Vec<Notice>,
}

/// The main column of a [`Prediction`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PredictedValues {
    /// The expected response, or for survival, the hazard.
    #[serde(rename = "numbers")]
    Numeric(Vec<f64>),
    /// The most probable class.
    Classes {
        /// The classes, as the training data spelled them. Of two, the second is the positive class.
        labels: Vec<String>,
        /// Each row's index into `labels`.
        codes: Vec<u32>,
    },
}

impl Prediction {
    /// The prediction of one of `values` for each row.
    pub(crate) fn from_values(values: Vec<f64>, notices: Vec<Notice>) -> Self {
        Self { predicted: PredictedValues::Numeric(values), columns: Vec::new(), notices }
    }

    /// The prediction with the `probabilities` of `labels`, indexed by class and then by row. A tie goes
    /// to the first class.
    pub(crate) fn from_probabilities(
        labels: &[String],
        probabilities: Vec<Vec<f64>>,
        notices: Vec<Notice>,
    ) -> Self {
        let row_count = probabilities.first().map_or(0, Vec::len);
        let codes = (0..row_count).map(|row| find_most_probable_class(&probabilities, row)).collect();
        Self {
            predicted: PredictedValues::Classes { labels: labels.to_vec(), codes },
            columns: labels.iter().map(|label| format!("p_{label}")).zip(probabilities).collect(),
            notices,
        }
    }

    /// The number of rows.
    pub fn row_count(&self) -> usize {
        match &self.predicted {
            PredictedValues::Numeric(values) => values.len(),
            PredictedValues::Classes { codes, .. } => codes.len(),
        }
    }
}

/// The first class with the largest of `probabilities` in `row`.
fn find_most_probable_class(probabilities: &[Vec<f64>], row: usize) -> u32 {
    let keep_larger = |best: usize, class: usize| {
        if probabilities[class][row] > probabilities[best][row] { class } else { best }
    };
    (1..probabilities.len()).fold(0, keep_larger) as u32
}
