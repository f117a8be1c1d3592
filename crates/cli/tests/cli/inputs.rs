//! The same data in different files gives the same models and predictions.

use serde_json::Value;

use crate::support::{
    TestDirectory, find_program, get_repository_path, parse_csv, parse_numeric_column, run_successfully,
};

#[test]
fn text_dialects_give_identical_results() {
    let directory = TestDirectory::new();
    directory
        .run("simulate --rule 'x1 & !x2' --family linear --effect 3 --columns 4 --rows 150 --out plain.csv");
    let plain = directory.read("plain.csv");
    let german =
        format!("Messung;;;;\r\n\r\n{}", plain.replace(',', ";").replace('.', ",").replace('\n', "\r\n"));
    directory.write("german.csv", german);
    let unicode = format!("\u{feff}{}", plain.replace(',', "\t"));
    directory.write("unicode.txt", unicode.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let from_r = |(row, cells): (usize, &Vec<String>)| match row {
        0 => format!("\"{}\"\n", cells.join("\" \"")),
        _ => format!(
            "\"{row}\" {} {}\n",
            cells[..4].join(" ").replace('0', "FALSE").replace('1', "TRUE"),
            cells[4]
        ),
    };
    directory.write("r.txt", parse_csv(&plain).iter().enumerate().map(from_r).collect::<String>());
    for command in ["fit", "poly"] {
        directory.run(&format!("{command} plain.csv --target y --out plain.json"));
        let predictions = parse_numeric_column(&directory.run("predict plain.json plain.csv"), "prediction");
        for file in ["german.csv", "unicode.txt", "r.txt"] {
            directory.run(&format!("{command} {file} --target y --out other.json"));
            assert_eq!(directory.read("other.json"), directory.read("plain.json"), "{command} {file}");
            assert_eq!(
                parse_numeric_column(&directory.run(&format!("predict plain.json {file}")), "prediction"),
                predictions
            );
        }
    }
}

#[test]
fn workbook_and_parquet_fits_match_csv() {
    let directory = TestDirectory::new();
    directory.write("patients.csv", "smoker,dose,rs1\nTRUE,0.1,0\nFALSE,,2\n,-3,1\nTRUE,12.25,\n");
    let fit = |file: &str| {
        directory.run_json(&format!("fit '{file}' --target dose --rule 'rs1 >= 1'"))["terms"].clone()
    };
    for name in ["patients.xlsx", "patients.parquet"] {
        assert_eq!(
            fit(get_repository_path("crates/io/tests/files").join(name).to_str().unwrap()),
            fit("patients.csv")
        );
    }
}

/// Writes a simulated study as `study.csv` and, through PLINK, as `study.bed`. Returns a function that runs
/// PLINK, if it is installed.
fn write_plink_study(directory: &TestDirectory) -> Option<impl Fn(&str)> {
    let find = || find_program(&["plink1.9"], directory);
    find()?;
    let plink = move |line: &str| {
        let line = format!("{line} --memory 256 --threads 1");
        run_successfully(find().unwrap().args(line.split(' ')));
    };
    directory.run("simulate --rule 'x3 >= 1 & x7 = 0' --genotypes --density 0.3 --columns 12 --rows 601 --flip 0.05 --out study.csv");
    let sample = |(index, row): (usize, &Vec<String>)| {
        let calls: Vec<&str> =
            row[..12].iter().map(|dosage| ["G G", "A G", "A A"][dosage.parse::<usize>().unwrap()]).collect();
        format!(
            "f s{index} 0 0 {} {} {}\n",
            1 + index % 2,
            if row[12] == "1" { 2 } else { 1 },
            calls.join(" ")
        )
    };
    directory.write(
        "study.ped",
        parse_csv(&directory.read("study.csv"))[1..].iter().enumerate().map(sample).collect::<String>(),
    );
    directory.write("study.map", (1..=12).map(|index| format!("1 x{index} 0 {index}\n")).collect::<String>());
    plink("--file study --make-bed --out study");
    plink("--bfile study --recode vcf bgz --out study");
    Some(plink)
}

#[test]
fn bed_vcf_and_csv_give_the_same_rules() {
    let directory = TestDirectory::new();
    let Some(_) = write_plink_study(&directory) else { return };
    let phenotype = |line: &str| {
        let fields: Vec<&str> = line.split(' ').collect();
        format!("{} {} {}\n", fields[0], fields[1], fields[5])
    };
    directory
        .write("pheno.txt", directory.read("study.fam").lines().rev().map(phenotype).collect::<String>());
    let [bed, vcf, csv] = ["study.bed", "study.vcf.gz --pheno pheno.txt", "study.csv --target y"]
        .map(|data| directory.run_json(&format!("fit {data}"))["terms"].clone());
    assert_eq!(bed, vcf);
    let rule = |terms: &Value| terms[0]["expression"].as_str().unwrap().to_owned();
    assert_eq!(rule(&bed), "x3[A] >= 1 & x7[A] = 0");
    assert_eq!((rule(&csv), &csv[0]["coefficient"]), (rule(&bed).replace("[A]", ""), &bed[0]["coefficient"]));
}

#[test]
fn predictions_follow_alleles_and_carry_sample_ids() {
    let directory = TestDirectory::new();
    let Some(plink) = write_plink_study(&directory) else { return };
    directory.write("g.txt", (1..=12).map(|index| format!("x{index} G\n")).collect::<String>());
    plink("--bfile study --a1-allele g.txt --make-bed --out swapped");
    assert_ne!(directory.read("swapped.bim"), directory.read("study.bim"));
    directory.write("ids.txt", (1..=12).map(|index| format!("x{index}\n")).collect::<String>());
    plink("--bfile study --flip ids.txt --make-bed --out flipped");
    for command in ["fit", "poly"] {
        directory.run(&format!("{command} study.bed --out model.json"));
        let expected = directory.run("predict model.json study.bed");
        assert!(expected.starts_with("FID,IID,prediction,p_control,p_case\nf,s0,"), "{expected:.80}");
        assert_eq!(directory.run("predict model.json swapped.bed"), expected);
        let from_vcf = directory.run("predict model.json study.vcf.gz");
        assert_eq!(
            (parse_numeric_column(&from_vcf, "p_case"), &*parse_csv(&from_vcf)[1][0]),
            (parse_numeric_column(&expected, "p_case"), "f_s0")
        );
        directory.assert_rejects("predict model.json flipped.bed", "has alleles T/C, but had A/G");
    }
}

#[test]
fn a_covariate_file_is_adjusted_for_and_enters_no_rule() {
    let directory = TestDirectory::new();
    let Some(_) = write_plink_study(&directory) else { return };
    // A covariate that nearly equals the response would be selected first, were it a predictor.
    let rows = parse_csv(&directory.read("study.csv"));
    let line = |(index, row): (usize, &Vec<String>)| {
        format!("f s{index} {} {}\n", if index % 5 == 0 { &row[0] } else { &row[12] }, index % 40)
    };
    directory.write(
        "covar.txt",
        "FID IID hint age\n".to_owned() + &rows[1..].iter().enumerate().map(line).collect::<String>(),
    );
    for (flags, expected) in
        [("--covar covar.txt", &["hint", "age"][..]), ("--covar covar.txt --adjust age", &["age"])]
    {
        let fit = directory.run_json(&format!("fit study.bed {flags}"));
        let names: Vec<_> =
            fit["covariates"].as_array().unwrap().iter().map(|covariate| &covariate["name"]).collect();
        assert_eq!(names, expected);
        assert!(!fit["terms"].to_string().contains("hint") && fit["terms"].to_string().contains("x3"));
    }
}
