//! The native module of the Python package. Options come in as JSON, and results go out as JSON.
#![cfg(feature = "extension")]

mod builder;
mod dense;
mod execution;
mod family;
mod json;
mod messages;
mod model;
mod sources;
mod table;
mod tasks;

/// The compiled part of boolgrow. It is not a public interface.
#[pyo3::pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        builder::TableBuilder,
        family::select_family,
        messages::get_library_option_names,
        model::Model,
        sources::{read, read_model, simulate},
        table::Table,
        tasks::{
            compute_concordance, cross_validate, cross_validate_polynomial, fit, fit_polynomial,
            merge_permutation_shards, merge_scan_shards, run_command, run_permutation_shard, run_scan_shard,
            train_bag_shard,
        },
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }
}
