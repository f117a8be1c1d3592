//! A model file that opens must predict without a panic, and be written back as it was read.

#![no_main]

use boolgrow::data::{Column, ColumnType, Table, Typing};
use boolgrow::model::Model;

libfuzzer_sys::fuzz_target!(|json: &[u8]| {
    let Ok(model) = Model::from_json(json) else { return };
    assert_eq!(Model::from_json(model.to_json()).expect("a written model opens"), model);
    let mut inputs = model.get_required_columns();
    inputs.sort_by_key(|input| &input.name);
    inputs.dedup_by_key(|input| &input.name);
    let columns = inputs.iter().map(|input| match &input.column_type {
        ColumnType::Text { fill, .. } => {
            let (codes, levels) = ([0, 1, u32::MAX].repeat(4), [fill, "unseen"]);
            Column::from_labels(&input.name, codes, &levels, true, &Typing::default())
        }
        _ => Column::from_numbers(&input.name, &[0.0, 1.0, f64::NAN].repeat(4)),
    });
    let table = Table::new(columns.map(Result::unwrap).collect()).unwrap();
    model.predict(&table).ok();
});
