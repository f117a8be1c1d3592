//! Proportional hazards regression: Cox's partial likelihood, with Efron's approximation for ties.

use fearless_simd::{Level, dispatch};
use nalgebra::DMatrix;
use rayon::prelude::*;

use super::design::Design;
use super::event_order::{EventOrder, SurvivalData};
use super::family::{Family, GlmFit, has_fractional_weights};
use crate::Bits;
use crate::numeric::{dot, exp, find_max, gather_rows, ln};

/// A linear predictor is clamped to this distance below the largest, so that squared reciprocals stay finite.
const MAX_LOG_HAZARD_RANGE: f64 = 150.0;

/// The partial likelihood of right-censored times, with a baseline hazard for each stratum.
#[derive(Clone, Debug)]
pub struct Cox {
    data: SurvivalData,
    order: EventOrder,
}

/// The risk sets at given linear predictors, which are shifted so that the largest is 0.
struct RiskSetSums {
    /// For each position, its weight times its relative hazard.
    risks: Vec<f64>,
    /// For each step, the reciprocal of the total risk.
    inverse_totals: Vec<f64>,
    /// For each step, the increment of the cumulative baseline hazard.
    hazards: Vec<f64>,
    deviance: f64,
}

impl Cox {
    /// The family of follow-up `times`, which end in an event in the rows set in `events`.
    ///
    /// Integer `weights` count as repeated rows, and therefore as tied events.
    pub fn new(times: &[f64], events: &Bits, strata: Option<&[u32]>, weights: Option<&[f64]>) -> Self {
        Self::from_data(SurvivalData {
            times: times.to_vec(),
            events: events.clone(),
            strata: strata.map(<[u32]>::to_vec),
            weights: weights.map(<[f64]>::to_vec),
            has_frequency_weights: !has_fractional_weights(weights),
        })
    }

    fn from_data(data: SurvivalData) -> Self {
        Self { order: EventOrder::new(&data), data }
    }

    /// The cumulative baseline hazard of each row at its time, with `eta` shifted so that its maximum is 0.
    pub(crate) fn compute_baseline_hazards(&self, eta: &[f64]) -> Vec<f64> {
        let hazards = self.order.accumulate_over_steps::<1>(&self.compute_risk_sums(eta).hazards);
        gather_rows(&hazards, &self.order.positions)
    }

    /// Each event time in ascending order, with the cumulative hazard at that time for a linear predictor of
    /// 0, given the fitted `eta`. There must be only one stratum.
    pub(crate) fn compute_hazard_curve(&self, eta: &[f64]) -> Vec<(f64, f64)> {
        let hazards = self.compute_risk_sums(eta).hazards;
        let scale = exp(-find_max(eta.iter().copied()));
        let (mut curve, mut cumulative_hazard) = (Vec::with_capacity(self.order.ties.len()), 0.0);
        for tie in self.order.ties.iter().rev() {
            cumulative_hazard += hazards[tie.steps.clone()].iter().sum::<f64>();
            curve.push((
                self.data.times[self.order.rows[tie.events.start] as usize],
                scale * cumulative_hazard,
            ));
        }
        curve
    }

    fn compute_risk_sums(&self, eta: &[f64]) -> RiskSetSums {
        let order = &self.order;
        let max_eta = find_max(eta.iter().copied());
        // Each buffer is transformed in place: log risks to risks, totals to reciprocals, log totals to hazards.
        let mut risks: Vec<f64> =
            order.rows.iter().map(|&row| (eta[row as usize] - max_eta).max(-MAX_LOG_HAZARD_RANGE)).collect();
        let event_eta_sum = dot(&risks, &order.event_weights);
        dispatch!(Level::new(), _ => {
            for (risk, weight) in risks.iter_mut().zip(&order.weights) {
                *risk = weight * exp(*risk);
            }
        });
        let mut inverse_totals = order.sum_over_risk_sets(&risks);
        let mut hazards = vec![0.0; inverse_totals.len()];
        dispatch!(Level::new(), _ => {
            for (total, log_total) in inverse_totals.iter_mut().zip(&mut hazards) {
                (*log_total, *total) = (ln(*total), 1.0 / *total);
            }
        });
        let deviance = 2.0 * (dot(&hazards, &order.step_weights) - event_eta_sum);
        for (hazard, (inverse_total, weight)) in
            hazards.iter_mut().zip(inverse_totals.iter().zip(&order.step_weights))
        {
            *hazard = inverse_total * weight;
        }
        RiskSetSums { risks, inverse_totals, hazards, deviance }
    }

    /// `design` by position, and its mean over the risk set of each step. Each row is relative to the first
    /// of its stratum, so that a column which is constant within strata is exactly zero.
    fn compute_risk_set_means(&self, design: &Design, sums: &RiskSetSums) -> (Design, Design) {
        let order = &self.order;
        let mut sorted = Design::with_capacity(self.rows(), design.column_count());
        let mut means = Design::with_capacity(order.step_count(), design.column_count());
        for (index, column) in design.columns().enumerate() {
            let rows = order.rows.iter().zip(&order.reference_rows);
            sorted.push(rows.map(|(&row, &reference)| column[row as usize] - column[reference as usize]));
            let weighted =
                Vec::from_iter(sorted.column(index).iter().zip(&sums.risks).map(|(x, risk)| x * risk));
            let totals = order.sum_over_risk_sets(&weighted);
            means.push(totals.iter().zip(&sums.inverse_totals).map(|(total, inverse)| total * inverse));
        }
        (sorted, means)
    }

    /// Whether `a` and `b` are rows with events at the same time.
    fn are_tied_events(&self, a: u32, b: u32) -> bool {
        let (a, b) = (a as usize, b as usize);
        self.data.events.get(a) && self.data.events.get(b) && self.data.times[a] == self.data.times[b]
    }

    /// The family of `rows` as one stratum, preceded by a placeholder row that is always at risk.
    fn create_slice(&self, rows: &[u32]) -> Box<dyn Family> {
        let SurvivalData { times, events, weights, has_frequency_weights, .. } = &self.data;
        Box::new(Self::from_data(SurvivalData {
            times: [&[f64::INFINITY], &gather_rows(times, rows)[..]].concat(),
            events: Bits::from_fn(rows.len() + 1, |index| index > 0 && events.get(rows[index - 1] as usize)),
            strata: None,
            weights: weights.as_ref().map(|weights| [&[1.0], &gather_rows(weights, rows)[..]].concat()),
            has_frequency_weights: *has_frequency_weights,
        }))
    }
}

impl Family for Cox {
    fn rows(&self) -> usize {
        self.order.rows.len()
    }

    fn evaluate(&self, eta: &[f64], residual: &mut [f64], variance: &mut [f64]) -> f64 {
        let order = &self.order;
        let RiskSetSums { risks, inverse_totals: mut hazards_per_total, hazards, deviance } =
            self.compute_risk_sums(eta);
        hazards_per_total
            .iter_mut()
            .zip(&hazards)
            .for_each(|(inverse_total, hazard)| *inverse_total *= hazard);
        let cumulative_hazards = order.accumulate_over_steps::<1>(&hazards);
        let variance_corrections = order.accumulate_over_steps::<2>(&hazards_per_total);
        let compute_derivatives = |(position, risk): (usize, f64)| {
            let (hazard, correction) = (cumulative_hazards[position], variance_corrections[position]);
            [order.event_weights[position] - risk * hazard, (risk * (hazard - risk * correction)).max(0.0)]
        };
        // The results are gathered into row order, which is far faster than scattering them.
        let derivatives: Vec<[f64; 2]> = risks.into_iter().enumerate().map(compute_derivatives).collect();
        for (&position, (residual, variance)) in order.positions.iter().zip(residual.iter_mut().zip(variance))
        {
            [*residual, *variance] = derivatives[position as usize];
        }
        deviance
    }

    fn select(&self, rows: &[u32]) -> Box<dyn Family> {
        let SurvivalData { times, events, strata, weights, has_frequency_weights } = &self.data;
        Box::new(Self::from_data(SurvivalData {
            times: gather_rows(times, rows),
            events: events.select(rows),
            strata: strata.as_ref().map(|strata| gather_rows(strata, rows)),
            weights: weights.as_ref().map(|weights| gather_rows(weights, rows)),
            has_frequency_weights: *has_frequency_weights,
        }))
    }

    fn get_initial_intercepts(&self) -> Vec<f64> {
        Vec::new()
    }

    fn weights(&self) -> Option<&[f64]> {
        self.data.weights.as_deref()
    }

    fn get_dependent_groups(&self) -> Option<Vec<&[u32]>> {
        let get_stratum = |row: u32| self.data.strata.as_ref().map(|strata| strata[row as usize]);
        Some(self.order.rows.chunk_by(|&a, &b| get_stratum(a) == get_stratum(b)).collect())
    }

    fn split_into_slices(&self, mut rows: &[u32], slice_length: usize) -> Option<Vec<Box<dyn Family>>> {
        let mut slice_rows = Vec::new();
        while !rows.is_empty() {
            // A slice extends to the end of a tie.
            let min_length = slice_length.min(rows.len());
            let pairs = rows[min_length - 1..].windows(2);
            let tied_count = pairs.take_while(|pair| self.are_tied_events(pair[0], pair[1])).count();
            slice_rows.push(rows.split_off(..min_length + tied_count)?);
        }
        Some(slice_rows.into_par_iter().map(|rows| self.create_slice(rows)).collect())
    }

    fn may_have_heavy_tails(&self) -> bool {
        has_fractional_weights(self.weights())
    }

    fn compute_information(&self, design: &Design, eta: &[f64], _variance: &[f64]) -> DMatrix<f64> {
        let sums = self.compute_risk_sums(eta);
        let (sorted, means) = self.compute_risk_set_means(design, &sums);
        let mut expected_events = self.order.accumulate_over_steps::<1>(&sums.hazards);
        expected_events.iter_mut().zip(&sums.risks).for_each(|(expected, risk)| *expected *= risk);
        sorted.compute_centered_gram(&expected_events, &means, &self.order.step_weights)
    }

    fn can_separate(&self) -> bool {
        true
    }

    /// The score residuals, by position.
    fn compute_unit_scores(&self, design: &Design, fit: &GlmFit) -> Design {
        let (order, sums) = (&self.order, self.compute_risk_sums(&fit.eta));
        let (sorted, means) = self.compute_risk_set_means(design, &sums);
        let cumulative_hazards = order.accumulate_over_steps::<1>(&sums.hazards);
        let mut scores = Design::new(self.rows());
        for (x, means) in sorted.columns().zip(means.columns()) {
            let weighted_means =
                Vec::from_iter(means.iter().zip(&sums.hazards).map(|(mean, hazard)| mean * hazard));
            let mut column = order.accumulate_over_steps::<1>(&weighted_means);
            for (position, score) in column.iter_mut().enumerate() {
                *score = sums.risks[position] * (*score - x[position] * cumulative_hazards[position]);
            }
            for tie in &order.ties {
                let mean = means[tie.steps.clone()].iter().sum::<f64>() / tie.steps.len() as f64;
                for position in tie.events.clone() {
                    column[position] += order.event_weights[position] * (x[position] - mean);
                }
            }
            scores.push(column);
        }
        scores
    }
}
