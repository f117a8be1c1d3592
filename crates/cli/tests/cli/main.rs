//! Tests of the command, as a user runs it.

mod diagnostics;
mod escaping_fixture;
mod export;
mod fit;
mod inputs;
mod inspect;
mod large_tables;
mod main_effects;
mod model_file;
mod notices;
mod output;
mod poly;
mod report;
mod scan;
mod simulate;
mod statistics;
mod support;
