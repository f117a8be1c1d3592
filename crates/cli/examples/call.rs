//! Makes one call of the library on a table in memory, and prints its minimum time in seconds.
//! `bench/everything/run.py` runs it.

use std::hint::black_box;
use std::time::Instant;

use anyhow::{Result, bail};
use boolgrow::poly::PolyOptions;
use boolgrow::{Options, Silent};
use boolgrow_report::{Report, text};
use serde_json::from_str;

/// The call is repeated this many times, or until the total time reaches [`TIME_BUDGET_SECONDS`].
const MAX_REPETITION_COUNT: usize = 20;
const TIME_BUDGET_SECONDS: f64 = 1.0;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, data_path, model_path, command, options, task_options] = &arguments[..] else {
        bail!("the arguments are DATA MODEL COMMAND OPTIONS TASK_OPTIONS");
    };
    let read_table = || boolgrow_io::read(data_path, &Default::default(), &Silent);
    let (table, options): (_, Options) = (read_table()?, from_str(options)?);
    let model = if model_path == "-" { None } else { Some(boolgrow_io::read_model(model_path)?) };
    let run_command = || -> Result<()> {
        match (command.as_str(), &model) {
            ("inspect", _) => consume_result(read_table()?.summary()),
            ("simulate", _) => consume_result(boolgrow::simulate(&from_str(task_options)?)?),
            ("fit", _) => consume_result(boolgrow::fit(&table, &options, &Silent)?),
            ("cv", _) => consume_result(boolgrow::cross_validate(&table, &options, &Silent)?),
            ("test", _) => consume_result(boolgrow::permutation_test(&table, &options, &Silent)?),
            ("scan", _) => {
                consume_result(boolgrow::scan::scan(&table, &options, &from_str(task_options)?, &Silent)?)
            }
            ("poly", _) => {
                let options = PolyOptions { common: options.clone(), ..from_str(task_options)? };
                consume_result(boolgrow::poly(&table, &options, &Silent)?);
            }
            ("predict", Some(model)) => consume_result(model.predict(&table)?),
            ("show", Some(model)) => consume_result(text::model(model)),
            ("report", Some(model)) => consume_result(Report::of_model(model, Some(&table))?.html()),
            _ => bail!("there is no call for `{command}`"),
        }
        Ok(())
    };
    let mut times = Vec::new();
    while times.len() < MAX_REPETITION_COUNT && times.iter().sum::<f64>() < TIME_BUDGET_SECONDS {
        let start = Instant::now();
        run_command()?;
        times.push(start.elapsed().as_secs_f64());
    }
    println!("{}", times.into_iter().fold(f64::MAX, f64::min));
    Ok(())
}

/// Prevents the compiler from eliminating the computation of `result`.
fn consume_result<T>(result: T) {
    black_box(result);
}
