//! The damped Newton method, as a state machine that is independent of how the rows are evaluated.
//!
//! The caller evaluates the likelihood at [`NewtonIteration::coefficients`] and passes the result to
//! [`NewtonIteration::advance`], until that returns `None`. One pass over the rows can therefore serve
//! the iterations of many models.

use nalgebra::DMatrix;

use crate::numeric::{Cholesky, dot};

/// Under separation the log odds grow by about 1 in each step, so this many steps reach any tolerance.
const MAX_STEP_COUNT: usize = 60;

/// The maximum number of times that the line search halves one step.
const MAX_HALVING_COUNT: usize = 20;

/// The maximum change of a linear predictor in one step. The quadratic model is unreliable beyond it.
pub(super) const MAX_PREDICTOR_CHANGE: f64 = 8.0;

/// One step towards separation reduces the information by up to about this factor.
const MAX_INFORMATION_DECAY: f64 = 4.0;

/// Changes of the objective below this fraction of it are rounding error.
const RELATIVE_ROUNDING_ERROR: f64 = 1e-12;

/// The objective and the stopping rule of a fit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NewtonSettings {
    /// The objective is `deviance + ridge · |coefficients|²`.
    pub ridge: f64,
    /// The fit has converged when the next step would reduce the loss by at most this much.
    pub tolerance: f64,
}

/// The unpenalised likelihood at the current coefficients of a [`NewtonIteration`].
pub(super) trait Evaluation {
    /// Whether [`take_information`](Self::take_information) needs another pass over the rows. If so, the
    /// iteration first tests for convergence with the information of the previous step.
    const HAS_LAZY_INFORMATION: bool;

    /// The deviance.
    fn get_deviance(&self) -> f64;

    /// The deviance that corresponds to one unit of [`NewtonSettings::tolerance`].
    fn get_dispersion(&self) -> f64;

    /// Whether the deviance is quadratic in the coefficients, so that one step minimises it.
    fn is_quadratic(&self) -> bool;

    /// The gradient of the log-likelihood.
    fn take_gradient(&mut self) -> Vec<f64>;

    /// The observed information, or `None` to reuse that of the previous step.
    fn take_information(&mut self) -> Option<DMatrix<f64>>;

    /// Prepares for the Newton step `step`, and returns the fraction of it to try first.
    fn prepare_step(&mut self, step: &[f64]) -> f64;
}

/// What the next evaluation is for.
#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// The starting coefficients.
    Start,
    /// The fraction `length` of the step, after `halving_count` rejections.
    LineSearch { length: f64, halving_count: usize },
    /// The coefficients before a step on which the line search failed.
    Rollback,
    /// There is no next evaluation.
    Finished { converged: bool },
}

/// The state of Newton's method with a backtracking line search, for one model.
pub(super) struct NewtonIteration {
    settings: NewtonSettings,
    phase: Phase,
    coefficients: Vec<f64>,
    /// The deviance of the latest evaluation.
    deviance: f64,
    /// The objective before `step`.
    objective: f64,
    /// The factor of the penalised information that gave `step`.
    factor: Option<Cholesky>,
    step: Vec<f64>,
    /// The squared Newton decrement: the reduction of the objective that the quadratic model predicts.
    decrement: f64,
    step_count: usize,
}

impl NewtonIteration {
    /// An iteration from the coefficients `start`.
    pub fn new(start: Vec<f64>, settings: NewtonSettings) -> Self {
        Self {
            settings,
            phase: Phase::Start,
            coefficients: start,
            deviance: f64::INFINITY,
            objective: f64::INFINITY,
            factor: None,
            step: Vec::new(),
            decrement: 0.0,
            step_count: 0,
        }
    }

    /// The coefficients to evaluate next, or the result once the iteration has finished.
    pub fn coefficients(&self) -> &[f64] {
        &self.coefficients
    }

    /// The result of a finished iteration.
    pub fn into_coefficients(self) -> Vec<f64> {
        self.coefficients
    }

    /// The current Newton step, or `None` before the first evaluation.
    pub fn step(&self) -> Option<&[f64]> {
        (self.phase != Phase::Start).then_some(&self.step)
    }

    /// Whether the iteration needs no further evaluation.
    pub fn is_finished(&self) -> bool {
        matches!(self.phase, Phase::Finished { .. })
    }

    /// Whether the iteration has finished by meeting its tolerance.
    pub fn has_converged(&self) -> bool {
        self.phase == Phase::Finished { converged: true }
    }

    /// The final deviance, less the predicted reduction from the step that convergence made unnecessary.
    pub fn extrapolate_deviance(&self) -> f64 {
        if self.has_converged() { self.deviance - self.decrement } else { self.deviance }
    }

    /// Consumes the `evaluation` at the current coefficients, and moves to those to evaluate next.
    ///
    /// Returns the multiple of the step by which the coefficients moved, or `None` if the iteration has
    /// finished at the coefficients of `evaluation`.
    pub fn advance(&mut self, evaluation: &mut impl Evaluation) -> Option<f64> {
        self.deviance = evaluation.get_deviance();
        let objective = self.deviance + self.settings.ridge * dot(&self.coefficients, &self.coefficients);
        let (length, halving_count) = match self.phase {
            Phase::Start => return self.start_step(objective, evaluation),
            Phase::LineSearch { length, halving_count } => (length, halving_count),
            Phase::Rollback => return self.finish(false),
            Phase::Finished { .. } => return None,
        };
        let rounding_error = RELATIVE_ROUNDING_ERROR * self.objective.abs();
        let is_accepted = objective <= self.objective + rounding_error;
        // Near the minimum the reduction is below the rounding error of the deviance, but the step is valid.
        let is_last_step = is_accepted && halving_count == 0 && self.decrement <= rounding_error;
        if is_last_step || evaluation.is_quadratic() {
            self.decrement = 0.0;
            self.finish(true)
        } else if is_accepted {
            self.start_step(objective, evaluation)
        } else if halving_count < MAX_HALVING_COUNT {
            let phase = Phase::LineSearch { length: length / 2.0, halving_count: halving_count + 1 };
            self.move_along_step(-length / 2.0, phase)
        } else {
            self.move_along_step(-length, Phase::Rollback)
        }
    }

    /// Accepts the current coefficients, which have `objective`, and takes a step unless they are final.
    fn start_step<E: Evaluation>(&mut self, objective: f64, evaluation: &mut E) -> Option<f64> {
        if self.step_count == MAX_STEP_COUNT {
            return self.finish(false);
        }
        self.objective = objective;
        let NewtonSettings { ridge, tolerance } = self.settings;
        let max_decrement = tolerance * evaluation.get_dispersion();
        let mut gradient = evaluation.take_gradient();
        for (derivative, coefficient) in gradient.iter_mut().zip(&self.coefficients) {
            *derivative -= ridge * coefficient;
        }
        if E::HAS_LAZY_INFORMATION && self.factor.is_some() {
            self.solve_for_step(&gradient);
            if MAX_INFORMATION_DECAY * self.decrement <= max_decrement {
                return self.finish(true);
            }
        }
        if let Some(mut information) = evaluation.take_information() {
            (0..gradient.len()).for_each(|index| information[(index, index)] += ridge);
            self.factor = Some(Cholesky::new(information));
        }
        self.solve_for_step(&gradient);
        let converged = self.decrement <= max_decrement;
        if converged || !(self.decrement + objective).is_finite() {
            return self.finish(converged);
        }
        self.step_count += 1;
        let length = evaluation.prepare_step(&self.step);
        self.move_along_step(length, Phase::LineSearch { length, halving_count: 0 })
    }

    /// Sets the step and its decrement from the penalised `gradient` and the latest factor.
    fn solve_for_step(&mut self, gradient: &[f64]) {
        gradient.clone_into(&mut self.step);
        self.factor.as_ref().expect("the first evaluation provides the information").solve(&mut self.step);
        self.decrement = dot(gradient, &self.step);
    }

    fn move_along_step(&mut self, multiple: f64, next_phase: Phase) -> Option<f64> {
        for (coefficient, change) in self.coefficients.iter_mut().zip(&self.step) {
            *coefficient += multiple * change;
        }
        self.phase = next_phase;
        Some(multiple)
    }

    fn finish(&mut self, converged: bool) -> Option<f64> {
        self.phase = Phase::Finished { converged };
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The deviance `2 √(1 + x²)`, on which undamped Newton steps diverge from any `|x| > 1`.
    struct PseudoHuber {
        x: f64,
        /// -1 gives a gradient of the wrong sign, along which no step is accepted.
        gradient_sign: f64,
    }

    impl Evaluation for PseudoHuber {
        const HAS_LAZY_INFORMATION: bool = false;

        fn get_deviance(&self) -> f64 {
            2.0 * self.x.hypot(1.0)
        }

        fn get_dispersion(&self) -> f64 {
            1.0
        }

        fn is_quadratic(&self) -> bool {
            false
        }

        fn take_gradient(&mut self) -> Vec<f64> {
            vec![-self.gradient_sign * self.x / self.x.hypot(1.0)]
        }

        fn take_information(&mut self) -> Option<DMatrix<f64>> {
            Some(DMatrix::from_element(1, 1, self.x.hypot(1.0).powi(-3)))
        }

        fn prepare_step(&mut self, _step: &[f64]) -> f64 {
            1.0
        }
    }

    fn minimize(start: f64, gradient_sign: f64) -> NewtonIteration {
        let mut iteration = NewtonIteration::new(vec![start], NewtonSettings { ridge: 0.0, tolerance: 1e-3 });
        while !iteration.is_finished() {
            iteration.advance(&mut PseudoHuber { x: iteration.coefficients()[0], gradient_sign });
        }
        iteration
    }

    #[test]
    fn line_search_converges_where_full_steps_diverge() {
        let iteration = minimize(5.0, 1.0);
        assert!(iteration.has_converged());
        assert!((iteration.extrapolate_deviance() - 2.0).abs() < 1e-6);
    }

    #[test]
    fn failed_line_search_restores_the_coefficients() {
        let iteration = minimize(5.0, -1.0);
        assert!(!iteration.has_converged());
        assert!((iteration.coefficients()[0] - 5.0).abs() < 1e-12);
        assert!((iteration.extrapolate_deviance() - 2.0 * 26f64.sqrt()).abs() < 1e-12);
    }
}
