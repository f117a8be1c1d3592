//! A stored value that a multiclass model has for each class.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A number, or in a multiclass model, one for each class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum ScalarOrVector {
    /// The value in every family but multiclass.
    Scalar(f64),
    /// A coefficient for each class but the first, or a proportion for every class.
    Vector(Vec<f64>),
}

impl std::ops::Deref for ScalarOrVector {
    type Target = [f64];

    fn deref(&self) -> &[f64] {
        match self {
            Self::Scalar(value) => std::slice::from_ref(value),
            Self::Vector(values) => values,
        }
    }
}

impl FromIterator<f64> for ScalarOrVector {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let values: Vec<f64> = values.into_iter().collect();
        if let [value] = values[..] { Self::Scalar(value) } else { Self::Vector(values) }
    }
}
