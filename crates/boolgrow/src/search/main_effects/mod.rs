//! The competition between rules and main effects.
//!
//! The search for rules alone runs first. If its residuals show evidence of main effects, an additive part is
//! fitted together with its rules. [Pruning](pruning) then removes every rule and gate that does not improve
//! on that additive part, and the search runs again with the additive part as an offset. The
//! [result](competition) is the model with the higher marginal likelihood.

mod additive_only;
mod columns;
mod competition;
mod joint_path;
mod pruning;
mod rule_pool;

pub(super) use additive_only::fit_main_effects_only;
pub(super) use competition::add_main_effects;
