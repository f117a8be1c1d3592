//! The entry point that fits a polynomial network.

use boolgrow_messages::TaskName;
use boolgrow_table::Table;

use super::options::PolyOptions;
use crate::Result;
use crate::execution::{Observer, with_threads};
use crate::gmdh::PathScope;
use crate::model::polynomial::PolyModel;
use crate::training::polynomial::fit_model_path;

/// Fits a polynomial network to `table`, by the method that `options` select.
///
/// ```
/// use boolgrow::data::{Column, Table};
/// use boolgrow::poly::PolyOptions;
///
/// let a: Vec<f64> = (0..100).map(|row| f64::from(row % 10)).collect();
/// let b: Vec<f64> = (0..100).map(|row| f64::from(row / 10)).collect();
/// let y: Vec<f64> = a.iter().zip(&b).map(|(a, b)| 5.0 + 3.0 * a * b).collect();
/// let columns = [("a", a), ("b", b), ("y", y)].map(|(name, values)| Column::from_numbers(name, &values));
/// let table = Table::new(columns.into_iter().collect::<Result<_, _>>()?)?;
///
/// let model = boolgrow::poly(&table, &PolyOptions::new("y"), &boolgrow::Silent)?;
/// let polynomial = model.expanded(10).unwrap();
/// assert_eq!(polynomial.terms.len(), 1);
/// assert!((polynomial.terms[0].coefficient - 3.0).abs() < 1e-9);
/// # Ok::<(), boolgrow::Error>(())
/// ```
pub fn poly(table: &Table, options: &PolyOptions, observer: &dyn Observer) -> Result<PolyModel> {
    let task = options.to_task(TaskName::Poly)?;
    with_threads(options.common.threads, || {
        let frame = task.build_model_frame(table)?;
        let mut path = fit_model_path(table, &frame, &task, PathScope::SelectedSize, observer)?;
        let (_, model) = path.models.swap_remove(path.selected_index);
        Ok(model)
    })
}
