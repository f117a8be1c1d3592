//! Delimited text or a VCF file is read or rejected. The first byte selects the options.

#![no_main]

use boolgrow::data::DecimalSeparator;
use boolgrow_io::ReadOptions;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((flags, file)) = input.split_first() else { return };
    // Workbooks, Parquet and compressed files are parsed by libraries that have their own fuzzers.
    if matches!(file, [0x1f | 0x28 | 0xd0 | b'P', ..]) {
        return;
    }
    let has_flag = |bit: u8| flags >> bit & 1 == 1;
    let options = ReadOptions {
        id: has_flag(0).then(|| "a".into()),
        text: has_flag(1).then(|| "b".into()).into_iter().collect(),
        only: has_flag(2).then(|| vec!["b".into(), "rs1".into()]),
        na: has_flag(3).then(|| vec!["0".into(), "-9".into()]),
        decimal: has_flag(4).then_some(if has_flag(5) { DecimalSeparator::Comma } else { DecimalSeparator::Point }),
        threads: Some(1),
        ..ReadOptions::default()
    };
    if let Ok(table) = boolgrow_io::read_from(file, "input", &options, &boolgrow::Silent) {
        table.summary();
        table.columns().iter().for_each(|column| drop(column.labels()));
    }
});
