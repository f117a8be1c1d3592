//! A table of every kind of column, with missing cells, and names that need escaping in every output format.

use crate::support::TestDirectory;

/// The predictors: yes/no, numbers, labels, letter genotypes, codes and dosages.
pub const NAMES: [&str; 6] =
    ["<script>alert(1)</script>", "a\"b", "'); DROP TABLE data;--", "rs 1\\", "=1+1", "é\nb"];
const RESPONSES: [&str; 7] = ["binary", "class", "amount", "count", "time", "event", "set"];

/// Rules with every kind of leaf and gate.
const RULES: [&str; 4] = [
    r#"`<script>alert(1)</script>` & (20 < `a"b` <= 50.5 | `'); DROP TABLE data;--` in {"=1+1", "it's \"x\"\\"})"#,
    r#"`rs 1\\` = "AG" ^ `=1+1` != 3 ^ `é\nb` >= 1"#,
    r#"`a"b` is missing | `'); DROP TABLE data;--` is missing"#,
    r#"`é\nb` = 2 & `=1+1` not in {1, 2} & !`<script>alert(1)</script>`"#,
];

/// Writes `rows` rows that are drawn from `seed`.
pub fn write_table(directory: &TestDirectory, name: &str, rows: usize, seed: u64) {
    let mut state = seed;
    let mut draw = |bound: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % bound
    };
    let mut writer = csv::Writer::from_path(directory.path(name)).unwrap();
    writer.write_record(NAMES.iter().chain(&RESPONSES)).unwrap();
    for row in 0..rows {
        let (flag, age, label, genotype, code, dosage) =
            (draw(2), draw(800), draw(4), draw(4), draw(4), draw(3));
        // The last level is in the files of odd seeds only.
        let labels = ["=1+1", "it's \"x\"\\", "<b>&amp;", if seed % 2 == 1 { "unseen" } else { "<b>&amp;" }];
        let predictors = [
            ["no", "Yes"][flag].into(),
            (age as f64 / 10.0).to_string(),
            labels[label].into(),
            ["AA", "AG", "GA", "GG"][genotype].into(),
            (code + 1).to_string(),
            dosage.to_string(),
        ];
        let missing_markers = ["", "NA", "?", "NN", "NA", ""];
        let predictors: Vec<String> = predictors
            .into_iter()
            .zip(missing_markers)
            .map(|(cell, marker)| if draw(12) == 0 { marker.into() } else { cell })
            .collect();
        let risk = usize::from(flag == 1 && age > 300) * 4 + usize::from(label == 0 || genotype % 3 > 0) * 3;
        let responses = [
            ["</title><img src=x>", "@risk"][usize::from(risk + draw(5) > 5)].into(),
            ["-", "=A1", "c\"'"][(risk + draw(4)) / 4].into(),
            (risk as f64 + (age * age) as f64 / 2e5 + draw(100) as f64 / 50.0).to_string(),
            draw(2 + 2 * risk).to_string(),
            (1 + draw(400) / (1 + risk)).to_string(),
            u8::from(draw(4) > 0).to_string(),
            (row / 6).to_string(),
        ];
        writer.write_record(predictors.iter().chain(&responses)).unwrap();
    }
}

/// The arguments that read train.csv for `target`, using the columns that `flags` name.
pub fn format_arguments(target: &str, flags: &str) -> String {
    let unused: Vec<_> = RESPONSES
        .into_iter()
        .filter(|&name| name != target && !flags.split(' ').any(|word| word == name))
        .collect();
    format!("train.csv --target {target} --exclude {} --categorical =1+1 {flags}", unused.join(","))
}

/// Writes train.csv and new.csv, and a model of each kind, whose names it returns.
pub fn fit_models(directory: &TestDirectory) -> Vec<&'static str> {
    write_table(directory, "train.csv", 600, 2);
    write_table(directory, "new.csv", 200, 3);
    let rules = shlex::try_join(RULES.iter().flat_map(|rule| ["--rule", rule])).unwrap();
    let adjust = shlex::try_join(["--adjust", NAMES[1], "--adjust", NAMES[2]]).unwrap();
    let spline = shlex::try_join(["--spline", NAMES[1]]).unwrap();
    let models = [
        ("binary", "fit", "binary", String::new()),
        ("given", "fit", "binary", format!("{rules} --prespecified")),
        ("farlow", "fit", "binary", "--method farlow".into()),
        ("empty", "fit", "event", String::new()),
        ("conditional", "fit", "binary", format!("--strata set {rules}")),
        ("multiclass", "fit", "class", "--holdout 0.4 --select cv --folds 2 --max-leaves 6".into()),
        ("bagged", "fit", "class", "--bags 4 --max-leaves 6".into()),
        ("linear", "fit", "amount", format!("{adjust} --bags 3 --max-leaves 6")),
        ("additive", "fit", "class", "--max-leaves 1".into()),
        ("curved", "fit", "amount", format!("{adjust} {spline} --max-leaves 1")),
        ("poisson", "fit", "count", format!("--family poisson --time time {rules}")),
        ("cox", "fit", "event", format!("--time time {adjust} {rules} --prespecified")),
        ("network", "poly", "amount", String::new()),
        ("ivakhnenko", "poly", "binary", "--method ivakhnenko".into()),
    ];
    let fit = |(name, subcommand, target, flags): &(&'static str, &str, &str, String)| {
        directory.run(&format!("{subcommand} {} --out {name}.json", format_arguments(target, flags)));
        *name
    };
    models.iter().map(fit).collect()
}
