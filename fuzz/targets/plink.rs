//! A PLINK study is read or rejected. The input is a byte of options, and then the .fam, .bim,
//! phenotype and .bed files with a `~` between them.

#![no_main]

use std::sync::LazyLock;

use boolgrow_io::ReadOptions;
use tempfile::TempDir;

static STUDY_DIRECTORY: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((flags, files)) = input.split_first() else { return };
    let path = |extension| STUDY_DIRECTORY.path().join("study").with_extension(extension);
    let mut files = files.splitn(4, |&byte| byte == b'~');
    for extension in ["fam", "bim", "txt", "bed"] {
        std::fs::write(path(extension), files.next().unwrap_or_default()).unwrap();
    }
    let has_flag = |bit: u8| flags >> bit & 1 == 1;
    let options = ReadOptions {
        pheno: has_flag(0).then(|| path("txt")),
        covar: has_flag(1).then(|| path("txt")),
        extract: has_flag(2).then(|| path("txt")),
        maf: has_flag(3).then_some(0.2),
        geno: has_flag(4).then_some(0.2),
        pheno_01: has_flag(5),
        only: has_flag(6).then(|| vec!["rs1".into(), "age".into()]),
        ..ReadOptions::default()
    };
    if let Ok(table) = boolgrow_io::read(path("bed"), &options, &boolgrow::Silent) {
        table.summary();
    }
});
