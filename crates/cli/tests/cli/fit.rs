//! `boolgrow fit`, `predict` and `show`, on logic models.

use crate::escaping_fixture;
use crate::support::{
    TestDirectory, get_repository_path, parse_csv, parse_numeric_column, report_skip, run_successfully,
};

const TWO_RULES: &str =
    "simulate --rule 'x1 & !x2 | x7' --rule 'x3 ^ x4' --effect 3,-2 --rows 1500 --out data.csv";

/// Evaluates a printed rule over 0/1 columns. It has no precedence, so mixed gates need parentheses.
fn evaluate_printed_rule(tokens: &mut dyn Iterator<Item = &str>, cell: &dyn Fn(&str) -> bool) -> bool {
    let (mut value, mut gate) = (false, None);
    loop {
        let operand = match tokens.next().unwrap() {
            "(" => evaluate_printed_rule(tokens, cell),
            name => name.strip_prefix('!').map_or_else(|| cell(name), |name| !cell(name)),
        };
        value = match gate {
            Some("&") => value & operand,
            Some("|") => value | operand,
            _ => value ^ operand,
        };
        match tokens.next() {
            None | Some(")") => return value,
            next => assert!(gate.replace(next.unwrap()).is_none_or(|earlier| Some(earlier) == next)),
        }
    }
}

#[test]
fn the_printed_rules_agree_with_predict() {
    let directory = TestDirectory::new();
    directory.run(TWO_RULES);
    let model = directory.run_json("fit data.csv --target y --out model.json");
    let (data, text) = (parse_csv(&directory.read("data.csv")), directory.run("show model.json"));
    let terms = model["terms"].as_array().unwrap();
    assert_eq!((&model["family"], &model["rows"], terms.len()), (&"binary".into(), &1500.into(), 2));
    assert!(model["covariates"].is_array() && model["path"].is_array());

    let mut log_odds = vec![model["intercept"].as_f64().unwrap(); 1500];
    for term in terms {
        let rule = term["expression"].as_str().unwrap();
        let spaced = rule.replace('(', "( ").replace(')', " )");
        let mut support = 0;
        for (log_odds, row) in log_odds.iter_mut().zip(&data[1..]) {
            let cell = |name: &str| row[data[0].iter().position(|heading| heading == name).unwrap()] == "1";
            if evaluate_printed_rule(&mut spaced.split(' '), &cell) {
                *log_odds += term["coefficient"].as_f64().unwrap();
                support += 1;
            }
        }
        assert!(
            text.contains(rule) && term["support"] == support && term["leaves"] == rule.matches('x').count()
        );
    }
    let predictions = directory.run("predict model.json data.csv");
    assert_eq!(parse_csv(&predictions)[0], ["prediction", "p_0", "p_1"]);
    for ((log_odds, probability), class) in log_odds
        .iter()
        .zip(parse_numeric_column(&predictions, "p_1"))
        .zip(parse_numeric_column(&predictions, "prediction"))
    {
        assert!(
            (1.0 / (1.0 + (-log_odds).exp()) - probability).abs() < 1e-12
                && class == f64::from(*log_odds > 0.0)
        );
    }
}

#[test]
fn one_and_two_threads_write_the_same_bytes() {
    let directory = TestDirectory::new();
    directory.run(&format!("{TWO_RULES} --columns 300"));
    for flags in ["", "--method farlow", "--select cv --folds 2 --effort quick --max-leaves 6"] {
        let file = |threads: usize| {
            directory.run(&format!("fit data.csv --target y {flags} --threads {threads} --out -"))
        };
        assert_eq!(file(1), file(2), "{flags}");
    }
}

#[test]
fn text_output_describes_the_selected_model() {
    let directory = TestDirectory::new();
    let fit = |simulate_flags: &str, flags: &str| {
        directory.run(&format!("simulate {simulate_flags} --out data.csv"));
        let data = std::fs::File::open(directory.path("data.csv")).unwrap();
        run_successfully(
            directory.build_command(&format!("fit - --target y --out model.json {flags}")).stdin(data),
        )
        .0
    };
    let noise = fit("", "");
    assert!(noise.contains("No rule found") && noise.contains("(binary; positive class: 1)"), "{noise}");
    assert_eq!(directory.run_json("show model.json")["terms"], serde_json::json!([]));

    let farlow_output = fit("--rule '!x15 | x3' --q 0.9", "--method farlow --train-rows 600");
    assert!(
        farlow_output.contains("RMAX")
            && farlow_output.contains("600 training and 400 checking rows")
            && farlow_output.contains("x3 | !x15"),
        "{farlow_output}"
    );

    let perfect = fit("--rule 'x1 & x2 & x3'", "--positive 0");
    assert!(perfect.contains("The rule is perfect") && perfect.contains("positive class: 0"), "{perfect}");
    assert_eq!(directory.run("show model.json"), perfect);
    let smaller = directory.run("show model.json --size 2");
    assert!(smaller.lines().any(|line| line.split_whitespace().take(2).eq(["chosen", "2"])), "{smaller}");
    assert!(directory.run("show model.json --size 0").contains("No rule at this size"));

    directory.write("model.json", directory.read("model.json").replace("\"paired\": 20", "\"paired\": 5"));
    assert!(directory.run("show model.json").contains("not every pair: only the strongest 5"));
}

#[test]
fn predict_needs_only_the_columns_in_use() {
    let directory = TestDirectory::new();
    directory.write(
        "train.csv",
        format!("colour,noise,y\n{}", "red,1,=bad\nblue,1,-\ngreen,0,-\nred,0,=bad\nblue,0,-\n".repeat(20)),
    );
    directory.run("fit train.csv --target y --positive =bad --out model.json");
    directory.write("new.csv", "who,colour\n@a,RED\nb,mauve\n-3,NA\n");
    let (csv, notices) = directory.run_with_stderr("predict model.json new.csv --id who");
    let starts: Vec<_> = parse_csv(&csv).iter().map(|row| row[..2].join(" ")).collect();
    assert_eq!(starts, ["who prediction", "'@a '=bad", "b -", "-3 -"]);
    assert!(notices.contains("\"mauve\"") && notices.contains("1 missing cell"), "{notices}");
    let exact = directory.run_json("predict model.json new.csv --id who --quiet");
    assert!(
        exact["who"][0] == "@a"
            && exact["prediction"][0] == "=bad"
            && exact["p_=bad"][0].as_f64() > Some(0.9)
    );

    directory.write("other.csv", "color,noise\nred,1\n");
    directory.assert_rejects(
        "predict model.json other.csv --out out.csv",
        "other.csv: there is no column `colour`",
    );
    directory.assert_rejects("predict model.json new.csv --out ./new.csv", "is an input");
    directory.assert_rejects("predict model.json new.csv --out model.json", "is an input");
    directory.assert_rejects("predict new.csv model.json", "not a boolgrow model");
}

#[test]
fn escapes_control_characters_in_terminal_output() {
    let directory = TestDirectory::new();
    let rows = "1,k,\u{1b}[31mill\n0,k,well\u{202e}\n".repeat(30);
    directory.write("data.csv", format!("\"a\u{1b}[2J\rb\",sa\u{7}me,y\n{rows}"));
    let text = directory.run("fit data.csv --target y --out model.json");
    assert!(text.contains(r"`a\u{1b}[2J\rb`") && text.contains(r"sa\u{7}me"), "{text}");
    let expected_error =
        String::from_utf8(directory.build_command("fit data.csv --target zzz").output().unwrap().stderr)
            .unwrap();
    for text in [
        text,
        expected_error,
        directory.run("show model.json --as python"),
        directory.run("show model.json --as dot"),
    ] {
        assert!(!text.contains(['\u{1b}', '\r', '\u{7}', '\u{202e}']), "{text:?}");
    }
    directory.assert_rejects("show model.json --as sql", "control character");
}

#[test]
fn invalid_input_error_names_its_cause_and_writes_no_file() {
    let directory = TestDirectory::new();
    for (contents, expected_error) in [
        ("a,b\n0,1\n1,0\n", "no column `y`"),
        ("a,y\n0,1\n1,1\n", "only one value"),
        ("a,y\n", "no rows"),
        ("a,y\n0,1\n1,0\n1\n", "line 4"),
        ("a,a,y\n0,1,1\n1,0,0\n", "both named `a`"),
        ("a,y\n0.5,1\ninf,0\n", "infinite"),
    ] {
        directory.write("data.csv", contents);
        directory.assert_rejects("fit data.csv --target y --out model.json", expected_error);
    }
    escaping_fixture::write_table(&directory, "train.csv", 50, 2);
    directory.assert_rejects("fit absent.csv --target y", "absent.csv");
    directory.assert_rejects("fit train.csv --target binary --out train.csv", "is an input");
    directory.assert_rejects("fit train.csv --target binary --out same --report ./same", "a file of its own");
    directory.assert_rejects("fit train.csv --target binary --rule 'amount >'", "expected a number");
    directory.assert_rejects("fit train.csv --target binary --threads 0", "--threads");
}

#[test]
fn backticks_quote_a_column_name_with_a_comma() {
    let directory = TestDirectory::new();
    directory
        .write("data.csv", format!("\"a, b\",c,d,y\n{}", "1,1,0,1\n0,0,0,0\n1,1,1,1\n0,0,1,0\n".repeat(20)));
    assert!(directory.run("fit data.csv --target y --exclude '`a, b`, c'").contains("No rule found"));
}

#[test]
fn public_data_sets_give_their_known_rules() {
    let data = get_repository_path("../shared/data");
    if !data.is_dir() {
        return report_skip("there is no ../shared/data");
    }
    let (directory, path) = (TestDirectory::new(), |name: &str| {
        shlex::try_quote(data.join(name).to_str().unwrap()).unwrap().into_owned()
    });
    let fit = |name: &str, target: &str| {
        directory.run_json(&format!("fit {} --target {target} --out model.json", path(name)))
    };
    let model = fit("genetics/logreg_testdat.csv", "Y");
    let mut rules: Vec<_> =
        model["terms"].as_array().unwrap().iter().map(|term| term["expression"].as_str().unwrap()).collect();
    rules.sort_unstable();
    assert_eq!(rules, ["X1 | X2", "X3 | X4"]);
    let model = fit("classification/mushroom.csv.gz", "class");
    assert!(model["misclassified"] == 0 && model["leaves"].as_u64() <= Some(10));
    assert_eq!(fit("genetics/logicfs.csv", "cl.logicfs")["misclassified"], 0);
    fit("classification/monk1_train.csv", "class");
    let test_data = std::fs::read_to_string(data.join("classification/monk1_test.csv")).unwrap();
    let predictions = directory.run(&format!("predict model.json {}", path("classification/monk1_test.csv")));
    assert_eq!(parse_numeric_column(&predictions, "prediction"), parse_numeric_column(&test_data, "class"));
}
