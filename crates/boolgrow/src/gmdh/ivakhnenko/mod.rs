//! Ivakhnenko's multilayer GMDH, as in section 2 of Farlow (2010), computed from cross-moments.

mod cross_moments;
mod population;
mod search;

pub(super) use search::run_ivakhnenko_search;
