//! Input that would give a wrong answer is rejected, and the remedy that the error names then works.

use crate::support::{assert_contains, parse_numeric_column, write_data};

/// A number from 0 to 99 that looks random, for each `row` and `stream`.
fn draw_noise(row: usize, stream: usize) -> usize {
    ((row as u64 + 1000 * stream as u64 + 1).pow(2).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize % 100
}

#[test]
fn model_stores_its_missing_value_markers() {
    let directory = write_data("dose,y", |row| match row % 10 {
        0 => "-99,0".into(),
        1 => "NA,1".into(),
        _ => format!("{},{}", draw_noise(row, 0), u8::from(draw_noise(row, 0) > 30)),
    });
    let model = directory.run_json("fit d.csv -t y --na=-99 --rule 'dose > 30' --out m.json");
    assert_eq!(model["version"], 2);
    directory.write("new.csv", "dose,other\n-99,1\n,1\nNA,1\n0,1\n");
    let probabilities = parse_numeric_column(&directory.run("predict m.json new.csv"), "p_1");
    assert!(
        probabilities[0] == probabilities[1]
            && probabilities[1] == probabilities[2]
            && probabilities[2] > probabilities[3]
    );
    assert_contains(&directory.run("show m.json --as sql"), "\"-99\"] for missing");
    directory.assert_rejects("fit d.csv -t y --na ,-99", "`NA` is not a number");
}

#[test]
fn rejects_survey_or_class_weights_as_frequencies() {
    let directory = write_data("a,b,y,survey,class", |row| {
        let [a, b, y] = [0, 1, 2].map(|stream| draw_noise(row, stream) % 2);
        format!("{a},{b},{y},{},{}", 500 + 20 * draw_noise(row, 3), 1 + 4 * y)
    });
    for (weights, other) in [("survey", "class"), ("class", "survey")] {
        let fit = format!("fit d.csv -t y --weights {weights} --exclude {other}");
        directory.assert_rejects(&fit, "--sampling-weights if they are survey or class weights");
        assert_contains(&directory.run(&format!("{fit} --sampling-weights")), "No rule found");
        assert!(directory.run_json(&format!("{fit} --count-weights"))["observations"].as_u64() > Some(400));
    }
    directory.write("counts.csv", "a,y,n\n0,0,900\n0,1,100\n1,0,300\n1,1,700\n");
    assert_eq!(directory.run_json("fit counts.csv -t y --weights n")["observations"], 2000);
}

#[test]
fn rejects_missing_value_code_in_covariate() {
    let age = |row| if row % 40 == 7 { 999 } else { 20 + draw_noise(row, 0) / 2 };
    let directory =
        write_data("age,x,y", |row| format!("{},{},{}", age(row), row % 2, draw_noise(row, 1) % 2));
    directory.assert_rejects("fit d.csv -t y --adjust age", "`age` has 999 in line 9");
    assert_eq!(directory.run_json("fit d.csv -t y --adjust age --na 999")["dropped"]["no_covariate"], 5);
    assert_eq!(directory.run_json("fit d.csv -t y")["rows"], 200);
}

#[test]
fn rejects_predictor_that_leaks_survival_response() {
    let directory = write_data("months,in_years,cause,status,alive,x", |row| {
        let (months, status) =
            (1 + draw_noise(row, 0) / 2, ["Dead", "Alive", "Lost", "Dead"][draw_noise(row, 1) % 4]);
        let (cause, alive) = if status == "Dead" { ("heart", "no") } else { ("", "yes") };
        format!("{months},{:.1},{cause},{status},{alive},{}", months as f64 / 12.0, row % 2)
    });
    let fit = "fit d.csv --time months -t";
    directory.assert_rejects(&format!("{fit} status"), "specify the event with --positive");
    directory.assert_rejects(&format!("{fit} alive"), "marks the rows with no event");
    let dead = format!("{fit} status --positive Dead --exclude alive");
    directory.assert_rejects(&dead, "`in_years` is the follow-up time in other units");
    directory.assert_rejects(&format!("{dead},in_years"), "`cause` is missing in exactly the censored rows");
    let three = directory.run_json(&format!("{dead} --rule x --report r.html"));
    let two = directory.run_json(&format!("{fit} alive --positive no --rule x"));
    assert_eq!((&three["terms"], &three["labels"][2]), (&two["terms"], &"Dead".into()));
}

#[test]
fn rejects_summary_row() {
    let directory = write_data("name,x,y", |row| match row {
        199 => format!("Total,99,{}", (0..199).map(|row| draw_noise(row, 0)).sum::<usize>()),
        _ => format!("p{row},{},{}", row % 2, draw_noise(row, 0)),
    });
    directory.assert_rejects("fit d.csv -t y", "line 201 starts with `Total`");
    directory.write("d.csv", directory.read("d.csv").replace("Total,99,", "Total,1,0."));
    assert_eq!(directory.run_json("fit d.csv -t y")["rows"], 200);
}

#[test]
fn rejects_recoded_prediction_data() {
    let directory = write_data("sex,smoker,y", |row| {
        format!("{},{},{}", ["male", "female"][row % 2], row % 3 % 2, draw_noise(row, 0))
    });
    directory.run("fit d.csv -t y --rule 'sex = \"male\" & smoker' --out m.json");
    directory.write("letters.csv", "sex,smoker\nM,0\nF,1\n");
    directory.assert_rejects("predict m.json letters.csv", "has \"M\", \"F\", but had \"female\", \"male\"");
    directory.write("others.csv", "sex,smoker\nunknown,0\nother,1\n");
    assert_contains(&directory.run_with_stderr("predict m.json others.csv").1, "training did not see");
    directory.write("codes.csv", "sex,smoker\nmale,0\nmale,9\n");
    directory.assert_rejects("predict m.json codes.csv", "line 3, column `smoker`: 9 does not fit");
}

#[test]
fn palindromic_variant_strand_is_checked_by_frequency() {
    let directory = write_data("id,y", |row| format!("s{row},{}", draw_noise(row, 0)));
    let vcf = |calls: [&str; 4]| {
        let each = |cell: &dyn Fn(usize) -> String| (0..200).map(cell).collect::<Vec<_>>().join("\t");
        let (ids, calls) = (each(&|row| format!("s{row}")), each(&|row| calls[row % 4].into()));
        format!(
            "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t{ids}\n1\t5\trs1\tA\tT\t.\t.\t.\tGT\t{calls}\n"
        )
    };
    directory.write("a.vcf", vcf(["0/0", "0/0", "0/0", "0/1"]));
    directory.write("b.vcf", vcf(["1/1", "1/1", "1/1", "0/1"]));
    directory.run("fit a.vcf --pheno d.csv --rule 'rs1 >= 1' --out m.json");
    directory.run("predict m.json a.vcf");
    directory.assert_rejects("predict m.json b.vcf", "as it would be on the other strand");
}

#[test]
fn rejects_ambiguous_files() {
    let directory =
        write_data("level", |row| if row == 50 { String::new() } else { draw_noise(row, 0).to_string() });
    directory.assert_rejects("poly d.csv -t level --lags 2", "a blank before line 53");
    directory.write("german.csv", "income;y\n3.500;1\n1.200;0\n");
    directory.assert_rejects("inspect german.csv", "`1.200` may separate thousands");
    directory.write("shares.csv", "dose,y\n45%,1\n0.3,0\n");
    directory.assert_rejects("inspect shares.csv", "also has the fraction 0.3");
    directory.write("unnamed.csv", "arm,out,,\nA,yes,late,moved\nB,no,,\nA,yes,,\n");
    directory.assert_rejects("inspect unnamed.csv", "give every column a name");
    directory.write("ids.csv", "id,x\na,0\nb,1\nc,1\n");
    directory.write("grades.csv", "id,grade\na,0\nb,1\nc,2\n");
    directory.assert_rejects("inspect ids.csv --id id --pheno grades.csv", "--pheno-01 to keep the numbers");
}

#[test]
fn years_and_gene_names_are_predictors() {
    let gene = |row| ["SEPT2", "MARCH1", "DEC1", "TP53"][draw_noise(row, 0) % 4];
    let directory = write_data("year,gene,y", |row| {
        format!("{},{},{}", 1820 + row, gene(row), u8::from(row > 80 && gene(row) != "DEC1"))
    });
    assert_contains(&directory.run("fit d.csv -t y"), "year > 1900 & gene != \"DEC1\"");
}

#[test]
fn covariate_limit_is_divided_among_classes() {
    let directory =
        write_data("site,x,y", |row| format!("s{},{},c{}", row % 17, row % 2, draw_noise(row, 0) % 40));
    directory.assert_rejects("fit d.csv -t y --adjust site", "more than the limit of 12 columns");
}

#[test]
fn plink_flag_error_suggests_plink_command() {
    let directory = write_data("x,y", |row| format!("{},{}", row % 2, row % 3));
    directory.assert_rejects("fit d.csv --hwe 1e-6", "plink --bfile STUDY --hwe");
}

#[test]
fn covariates_come_from_several_files() {
    let directory = write_data("FID,IID,x,y", |row| format!("f,s{row},{},{}", row % 2, draw_noise(row, 0)));
    let lines =
        |stream| (0..200).map(|row| format!("f s{row} {}.5\n", draw_noise(row, stream))).collect::<String>();
    directory.write("d.cov", format!("FID IID age\n{}", lines(1)));
    directory.write("d.eigenvec", lines(2));
    let model = directory.run_json("fit d.csv -t y --covar d.cov --covar d.eigenvec");
    assert_eq!([0, 1].map(|index| &model["covariates"][index]["name"]), ["age", "PC1"]);
}
