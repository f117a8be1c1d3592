//! Tables that are tall enough for a pilot search, or wide enough for short passes.

use crate::support::TestDirectory;

fn get_rules(model: &serde_json::Value) -> Vec<&str> {
    model["terms"].as_array().unwrap().iter().map(|term| term["expression"].as_str().unwrap()).collect()
}

#[test]
fn full_search_finds_rule_that_pilot_misses() {
    let directory = TestDirectory::new();
    directory
        .run("simulate --rows 50000 --rule 'x1 & (x2 | x3)' --rule 'x4 & x5' --effect 2,0.25 --out d.csv");
    let [one, three] =
        [1, 3].map(|threads| directory.run_json(&format!("fit d.csv -t y --threads {threads}")));
    assert_eq!(get_rules(&one), ["x1 & (x2 | x3)", "x4 & x5"]);
    assert_eq!(one, three);
}

#[test]
fn full_pass_finds_pair_that_screening_misses() {
    let directory = TestDirectory::new();
    directory.run("simulate --rows 1200 --columns 9000 --rule 'x17 ^ x8000' --flip 0.2 --out d.csv");
    assert_eq!(get_rules(&directory.run_json("fit d.csv -t y")), ["x17 ^ x8000"]);
}

#[test]
fn proxy_for_missing_values_is_not_selected() {
    let directory = TestDirectory::new();
    let data = directory.run("simulate --rows 6000 --columns 9 --rule x1 --effect 3");
    let mut text = String::from("cause,echo,y\n");
    for line in data.lines().skip(1) {
        let x: Vec<bool> = line.split(',').map(|cell| cell == "1").collect();
        let cause = if x[1] && x[2] && x[3] { String::new() } else { u8::from(x[0]).to_string() };
        text += &format!("{cause},{},{}\n", u8::from(x[0] ^ (x[4] && x[5] && x[6])), u8::from(x[9]));
    }
    directory.write("d.csv", text);
    let model = directory.run_json("fit d.csv -t y");
    assert!(get_rules(&model).iter().any(|rule| rule.contains("cause")));
    assert!(!get_rules(&model).contains(&"echo"), "{:?}", get_rules(&model));
}

#[test]
fn pilot_subsample_without_events_selects_no_rule() {
    let directory = TestDirectory::new();
    let line = |row: usize| {
        format!("{},{},{},{}\n", row % 2, row % 3 % 2, 1 + row % 97, u8::from(row == 5 || row == 7))
    };
    directory.write("d.csv", String::from("a,b,t,y\n") + &(0..41_000).map(line).collect::<String>());
    for family in ["binary --exclude t", "linear", "poisson", "cox --time t", "binary --strata t"] {
        assert_eq!(
            get_rules(&directory.run_json(&format!("fit d.csv -t y --family {family} --max-leaves 1"))),
            [""; 0]
        );
    }
}
