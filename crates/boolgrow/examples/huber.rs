//! Logic regression under a custom family: the pseudo-Huber loss, which is robust to outliers.

use boolgrow::data::{Column, Outcome, Table};
use boolgrow::family::Family;
use boolgrow::{Bits, Options, Silent};

/// Twice `√(1 + error²) − 1` for each row: quadratic for small errors, and linear for large ones. The field
/// holds the response.
struct Huber(Vec<f64>);

impl Family for Huber {
    fn rows(&self) -> usize {
        self.0.len()
    }

    fn evaluate(&self, eta: &[f64], residual: &mut [f64], variance: &mut [f64]) -> f64 {
        let mut deviance = 0.0;
        for (row, y) in self.0.iter().enumerate() {
            let error = y - eta[row];
            let root = error.hypot(1.0);
            (residual[row], variance[row]) = (error / root, root.powi(-3));
            deviance += 2.0 * (root - 1.0);
        }
        deviance
    }

    fn select(&self, rows: &[u32]) -> Box<dyn Family> {
        Box::new(Self(rows.iter().map(|&row| self.0[row as usize]).collect()))
    }
}

fn main() -> boolgrow::Result<()> {
    let row_count = 600;
    let mark_multiples = |divisor: usize| {
        Column::boolean(format!("x{divisor}"), Bits::from_fn(row_count, |row| row % divisor == 0))
    };
    let get_noise = |row: usize| if row % 97 == 1 { 500.0 } else { (row as f64).sin() };
    let y: Vec<f64> = (0..row_count).map(|row| 2.0 * f64::from(row % 6 == 0) + get_noise(row)).collect();
    let table = Table::new(vec![
        mark_multiples(2),
        mark_multiples(3),
        mark_multiples(5),
        Column::from_numbers("y", &y)?,
    ])?;

    let create_huber = |outcome: &Outcome| Box::new(Huber(outcome.values.clone())) as Box<dyn Family>;
    let least_squares = boolgrow::fit(&table, &Options::new("y"), &Silent)?;
    let robust = boolgrow::fit_with(&table, &Options::new("y"), &create_huber, &Silent)?;
    println!("least squares finds {} rules", least_squares.fit.terms.len());
    for term in &robust.fit.terms {
        println!("the Huber loss finds {}, with an effect of {:.2}", term.expression, term.coefficient[0]);
    }
    assert!(robust.fit.rules().map(ToString::to_string).eq(["x2 & x3"]));

    let scores = boolgrow::cross_validate_with(&table, &Options::new("y"), &create_huber, &Silent)?;
    let (null_loss, chosen_loss) = (scores.sizes[0].score.deviance, scores.chosen.deviance);
    println!("the held-out Huber loss is {null_loss:.2} with no rule, and {chosen_loss:.2} with the search");
    assert!(chosen_loss < null_loss);

    let options = Options { permutations: Some(19), ..Options::new("y") };
    let p_value = boolgrow::permutation_test_with(&table, &options, &create_huber, &Silent)?.null.p_value;
    println!("the permutation test gives p = {p_value}");
    assert!(p_value <= 0.05);
    Ok(())
}

#[test]
fn recovers_rule_despite_outliers() -> boolgrow::Result<()> {
    main()
}
