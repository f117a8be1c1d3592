//! [`Report`], the public interface to a page.

use boolgrow::Result;
use boolgrow::data::Table;
use boolgrow::model::Model;
use boolgrow::resampling::{CrossValidation, PermutationTest};
use boolgrow::scan::Scan;

use super::document::Document;
use super::model::build_model_page;
use super::resampling::{build_cross_validation_page, build_permutation_test_page};
use super::scan::build_scan_page;
use crate::figure::Figure;

/// The text, tables and figures that present one result.
///
/// It is the same from every interface: it names options and tasks as the Rust library does.
///
/// ```
/// use boolgrow::model::Model;
/// use boolgrow::{Options, Silent, Simulation};
/// use boolgrow_report::Report;
///
/// let data = boolgrow::simulate(&Simulation { rules: vec!["x1 & !x2".into()], q: Some(0.8), ..Default::default() })?;
/// let model = Model::from(boolgrow::fit(&data, &Options::new("y"), &Silent)?);
/// let report = Report::of_model(&model, Some(&data))?;
/// let names: Vec<_> = report.figures().map(|figure| figure.name.as_str()).collect();
/// assert_eq!(names, ["rule-1", "effects", "roc", "calibration", "path"]);
/// assert!(report.html().contains("x1 is true and x2 is false"));
/// # Ok::<(), boolgrow::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Report(Document);

impl Report {
    /// The report on `model`.
    ///
    /// With `data`, which must include the response, it also shows the model's performance on those rows,
    /// and states whether they are the training rows.
    pub fn of_model(model: &Model, data: Option<&Table>) -> Result<Self> {
        build_model_page(model, data).map(Self)
    }

    /// The report on `result`: each observed statistic against its null distribution.
    pub fn from_permutation_test(result: &PermutationTest) -> Self {
        Self(build_permutation_test_page(result))
    }

    /// The report on `result`, whose model sizes are in `size_unit`, such as `Leaves`.
    pub fn from_cross_validation(result: &CrossValidation, size_unit: &str) -> Self {
        Self(build_cross_validation_page(result, size_unit))
    }

    /// The report on `scan`: its hits against the significance threshold, and their columns.
    pub fn from_scan(scan: &Scan) -> Self {
        Self(build_scan_page(scan))
    }

    /// The HTML page. It has no script, and loads no resource.
    pub fn html(&self) -> String {
        self.0.to_string() + "\n"
    }

    /// The figures, in page order.
    pub fn figures(&self) -> impl Iterator<Item = &Figure> {
        self.0.figures()
    }
}
