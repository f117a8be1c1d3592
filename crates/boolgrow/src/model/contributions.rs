//! The linear predictor of each row, divided among the terms of a model.

use foldhash::HashMap;

use super::logic::LogicModel;
use super::logic_fit::{add_covariate_effect, add_masked_coefficients};
use crate::Result;
use crate::rules::RuleEvaluator;

/// The sums of the terms that have the same name, in order of first appearance.
struct ContributionSums {
    sums: Vec<(String, Vec<f64>)>,
    indices_by_name: HashMap<String, usize>,
    /// The number of rows times the number of linear predictors.
    length: usize,
}

impl ContributionSums {
    fn get_sum(&mut self, name: &str) -> &mut [f64] {
        let index = *self.indices_by_name.entry(name.into()).or_insert_with(|| {
            self.sums.push((name.into(), vec![0.0; self.length]));
            self.sums.len() - 1
        });
        &mut self.sums[index].1
    }
}

/// The column `contribution_<term>` of the intercept and of each rule, main effect and covariate of `model`,
/// as a mean over its member fits. A multiclass model has `contribution_<class>_<term>` for each class but
/// the first.
pub(super) fn compute_contributions(
    model: &LogicModel,
    evaluator: &RuleEvaluator,
) -> Result<Vec<(String, Vec<f64>)>> {
    let (fits, row_count) = (model.get_member_fits(), evaluator.row_count());
    let predictor_count = model.fit.intercept.len();
    let mut sums = ContributionSums {
        sums: Vec::new(),
        indices_by_name: HashMap::default(),
        length: row_count * predictor_count,
    };
    let all_rows = crate::Bits::filled(row_count, true);
    for fit in fits {
        add_masked_coefficients(sums.get_sum("(intercept)"), &all_rows, &fit.intercept);
        for term in &fit.terms {
            let mask = evaluator.evaluate(&term.expression)?;
            add_masked_coefficients(sums.get_sum(&term.expression.to_string()), &mask, &term.coefficient);
        }
        for effect in fit.iter_column_effects() {
            effect.add_to_predictors(evaluator, sums.get_sum(&effect.column))?;
        }
        for covariate in &fit.covariates {
            add_covariate_effect(sums.get_sum(&covariate.column), covariate, evaluator)?;
        }
    }
    let mut columns = Vec::new();
    for predictor in 0..predictor_count {
        let prefix = match predictor_count {
            1 => "contribution_".into(),
            _ => format!("contribution_{}_", model.response.labels[predictor + 1]),
        };
        for (name, values) in &sums.sums {
            let means =
                values[predictor * row_count..][..row_count].iter().map(|sum| sum / fits.len() as f64);
            columns.push((format!("{prefix}{name}"), means.collect()));
        }
    }
    Ok(columns)
}
