//! The validated options of a polynomial fit, and the model frame that they define.

use boolgrow_messages::PolynomialError;
use boolgrow_table::Table;

use crate::Result;
use crate::glm::FamilyKind;
use crate::gmdh::NetworkOptions;
use crate::preprocessing::{FrameOptions, ModelFrame};

/// The roles of the columns, and the options of the search.
#[derive(Clone, Debug)]
pub(crate) struct PolynomialTask {
    pub frame_options: FrameOptions,
    pub network_options: NetworkOptions,
}

impl PolynomialTask {
    /// Whether the rows are a time series.
    pub fn is_time_series(&self) -> bool {
        self.network_options.series.is_some()
    }

    /// The model frame of `table`. Fails unless the response is numeric, or is binary and not a time series.
    pub fn build_model_frame<'a>(&self, table: &'a Table) -> Result<ModelFrame<'a>> {
        let frame = ModelFrame::new_without_survival(table, &self.frame_options)?;
        let (column, class_count) = (frame.response.target.clone(), frame.response.labels.len());
        match frame.response.family {
            FamilyKind::Binary if self.is_time_series() => {
                Err(PolynomialError::BinarySeries { column }.into())
            }
            FamilyKind::Linear | FamilyKind::Binary => Ok(frame),
            _ => Err(PolynomialError::MulticlassResponse { column, class_count }.into()),
        }
    }
}
