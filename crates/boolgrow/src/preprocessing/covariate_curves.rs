//! Curves for numeric covariates, so that a covariate's curvature cannot pass to a predictor.

use boolgrow_messages::{PreprocessingError, Result};
use boolgrow_table::Values;

use super::model_frame::ModelFrame;
use crate::glm::{
    Design, Family, GlmFit, Nodes, SmoothBasis, build_design, estimate_coefficients, find_aliased_columns,
};

/// The cost of each coefficient of a curve, as in Akaike's criterion.
const COEFFICIENT_COST: f64 = 2.0;

/// The score statistic, net of that cost, above which a curve is detected. A linear covariate reaches it
/// in about 1% of data sets.
const MIN_CURVE_EVIDENCE: f64 = 7.0;

/// A curve has this many more functions than the criterion selects, because whatever curvature remains
/// confounds the predictors.
const EXTRA_FUNCTION_COUNT: usize = 3;

/// Which numeric covariates get a curve.
#[derive(Clone, Debug, Default)]
pub(crate) struct CurveOptions {
    /// The covariates that get one in any case.
    pub spline_columns: Vec<String>,
    /// Whether the others get one where the data show it.
    pub detects_curves: bool,
}

impl CurveOptions {
    /// Fails unless each of `spline_columns` is a numeric covariate of `frame`.
    pub fn validate(&self, frame: &ModelFrame) -> Result<()> {
        for name in &self.spline_columns {
            let is_text = matches!(frame.table.column(name)?.values, Values::Text { .. });
            if is_text || frame.iter_covariates().all(|column| column.name != *name) {
                return Err(PreprocessingError::InvalidSplineColumn { column: name.clone() }.into());
            }
        }
        Ok(())
    }
}

/// The deviation of a covariate's effect from its slope: a linear spline.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct CovariateCurve {
    pub column: String,
    pub nodes: Nodes,
    /// The index of each function's column in the covariates' design, with its values at the nodes.
    pub functions: Vec<(usize, Vec<f64>)>,
}

/// Appends to `design`, which holds the covariates of `frame`, the functions of the curves that `options`
/// select among the covariates called `column_names`.
pub(super) fn append_curves(
    design: &mut Design,
    column_names: impl Iterator<Item = impl AsRef<str>>,
    frame: &ModelFrame,
    family: &dyn Family,
    options: &CurveOptions,
) -> Result<Vec<CovariateCurve>> {
    let (mut curves, mut linear_fit) = (Vec::new(), None::<GlmFit>);
    for name in column_names {
        let column = frame.table.column(name.as_ref())?;
        let is_required = options.spline_columns.contains(&column.name);
        let basis = (is_required || options.detects_curves).then(|| SmoothBasis::new(&column.values, family));
        let Some(basis) = basis.flatten().filter(|basis| !basis.curve_functions.is_empty()) else { continue };
        let fit = linear_fit
            .get_or_insert_with(|| estimate_coefficients(family, &build_design(family, design)).fit);
        let (function_count, evidence) =
            select_function_count(&basis.test_curves(family, fit), family.predictor_count());
        if is_required || evidence > MIN_CURVE_EVIDENCE {
            let functions = append_functions(design, &basis, function_count + EXTRA_FUNCTION_COUNT, family);
            let curve =
                CovariateCurve { column: column.name.clone(), nodes: basis.nodes().clone(), functions };
            curves.extend((!curve.functions.is_empty()).then_some(curve));
        }
    }
    Ok(curves)
}

/// The number of leading `statistics` with the largest sum net of their cost, and that sum.
fn select_function_count(statistics: &[f64], predictor_count: usize) -> (usize, f64) {
    let (mut best, mut evidence) = ((0, 0.0), 0.0);
    for (count, statistic) in (1..).zip(statistics) {
        evidence += statistic - COEFFICIENT_COST * predictor_count as f64;
        if evidence > best.1 {
            best = (count, evidence);
        }
    }
    best
}

/// Appends to `design` those of the first `max_count` curve functions of `basis` that are not aliased.
fn append_functions(
    design: &mut Design,
    basis: &SmoothBasis,
    max_count: usize,
    family: &dyn Family,
) -> Vec<(usize, Vec<f64>)> {
    let functions = &basis.curve_functions[..max_count.min(basis.curve_functions.len())];
    let mut extended = build_design(family, design);
    let first_index = extended.column_count();
    functions.iter().for_each(|function| extended.push(basis.evaluate_function(function)));
    let is_aliased = find_aliased_columns(family, &extended);
    let mut appended = Vec::new();
    for (index, function) in (first_index..).zip(functions).filter(|&(index, _)| !is_aliased[index]) {
        appended.push((design.column_count(), function.clone()));
        design.push(extended.column(index).iter().copied());
    }
    appended
}
