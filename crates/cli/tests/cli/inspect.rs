//! `boolgrow inspect`.

use serde_json::json;

use crate::support::TestDirectory;

const DATA: &str = "Clinic export\nwho;smoker;dose;rs1;seen;y\np1;yes;1,5;AG;2024-01-30;1\np2;no;NA;GA;2024-02-02;2\np3;no;3;GG;;2\n";

#[test]
fn each_column_is_shown_with_its_type_and_values() {
    let directory = TestDirectory::new();
    directory.write("d.csv", DATA);
    let (text, notices) = directory.run_with_stderr("inspect d.csv --id who --target y");
    let expected = "\
Format: semicolon-separated text
3 rows and 5 columns (1 boolean, 1 numeric, 1 genotype, 1 date, 1 dosage), with 1 missing cell in the predictors
Sample IDs: who
Response: y

  Column  Type              Missing  Values
  smoker  boolean                 0  no (2), yes (1)
  dose    numeric                 1  1,5 (1), 3 (1)
  rs1     genotype                0  AG (2), GG (1)
  seen    date, ignored           1  2024-01-30 (1), 2024-02-02 (1)
  y       dosage, response        0  1 (1), 2 (2)
";
    assert_eq!(text, expected);
    assert_eq!(notices, "note: skipped 1 line above the header\nnote: ignored 1 column of dates: `seen`\n");
    let summary = directory.run_json("inspect d.csv --categorical y --na 3,NA");
    assert_eq!([&summary["rows"], &summary["columns"][2]["missing"]], [3, 2]);
    assert_eq!(summary["columns"][5]["type"], "text");
    assert_eq!(summary["columns"][5]["values"], json!([["1", 1], ["2", 2]]));
    directory.assert_rejects("inspect d.csv --exclude smokes", "did you mean `smoker`?");
    directory.assert_rejects("inspect d.csv --out d.csv", "it is an input");
    directory.assert_rejects("inspect absent.csv", "cannot open absent.csv");
}

#[test]
fn wide_table_summary_omits_middle_columns() {
    let directory = TestDirectory::new();
    directory.run("simulate --rule x1 --rows 20 --columns 300 --out d.csv");
    let (short, all) = (directory.run("inspect d.csv"), directory.run("inspect d.csv --all"));
    assert!(short.contains("201 more; --all") && short.contains("x300") && !short.contains("x150"));
    assert_eq!(all.lines().count(), short.lines().count() + 200);
}
