//! `boolgrow report`, and the `--report` and `--figures` of other commands.

use crate::escaping_fixture;
use crate::support::{TestDirectory, find_program, run_successfully};

fn list_figures(directory: &TestDirectory, line: &str) -> String {
    directory.run(&format!("{line} --figures figures"));
    let entries = std::fs::read_dir(directory.path("figures")).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap().replace(".svg", "")).collect();
    std::fs::remove_dir_all(directory.path("figures")).unwrap();
    names.retain(|name| !name.ends_with(|letter: char| letter.is_ascii_digit() && letter != '1'));
    names.sort();
    names.join(" ")
}

#[test]
fn each_kind_of_model_gets_its_figures() {
    let directory = TestDirectory::new();
    escaping_fixture::fit_models(&directory);
    for (model, expected) in [
        ("binary", "calibration effects main-effect-1 path roc rule-1"),
        ("farlow", "calibration effects rmax roc rule-1"),
        ("conditional", "effects roc rule-1"),
        ("linear", "effects importance-columns importance-conjunctions main-effect-1 path predicted rule-1"),
        ("cox", "effects rule-1 survival-1"),
        ("network", "network path predicted"),
        ("ivakhnenko", "calibration network rmin roc"),
    ] {
        assert_eq!(list_figures(&directory, &format!("report {model}.json --data new.csv")), expected);
    }
    assert_eq!(list_figures(&directory, "report binary.json"), "effects main-effect-1 path rule-1");
    let data_arguments = escaping_fixture::format_arguments("binary", "");
    assert_eq!(list_figures(&directory, &format!("scan {data_arguments}")), "columns hits");
    assert_eq!(
        list_figures(&directory, &format!("test {data_arguments} --permutations 9 --max-leaves 2")),
        "main-effects null"
    );
    assert!(directory.run("report given.json --out -").contains("Effects, with 95% intervals"));
    assert!(!directory.run("report binary.json --out -").contains("95%"));
}

#[test]
fn report_states_whether_data_is_the_training_data() {
    let directory = TestDirectory::new();
    escaping_fixture::write_table(&directory, "as-many.csv", 600, 4);
    for model in escaping_fixture::fit_models(&directory) {
        let page = |data: &str| directory.run(&format!("report {model}.json --data {data} --out -"));
        let expected_text = if model == "multiclass" {
            "taken to be the training rows"
        } else {
            "600 rows are the training rows"
        };
        assert!(page("train.csv").contains(expected_text), "{model}");
        assert!(page("new.csv").contains("These 200 rows are not"), "{model}");
        if ["binary", "poisson", "network"].contains(&model) {
            assert!(page("as-many.csv").contains("These 600 rows are not"), "{model}");
        }
    }
    directory.run(&format!("fit {} --report page.html", escaping_fixture::format_arguments("binary", "")));
    assert_eq!(directory.read("page.html"), directory.run("report binary.json --data train.csv --out -"));
    directory.write("no-response.csv", directory.read("new.csv").replacen("binary", "other", 1));
    directory
        .assert_rejects("report binary.json --data no-response.csv --out bad.html", "no column `binary`");
    directory.assert_rejects("report binary.json --data new.csv --out new.csv", "is an input");
}

/// Writes reports on a rule of 16 leaves, and on a network, whose columns have names of 60 characters.
fn write_long_name_reports(directory: &TestDirectory) {
    let name = |number: usize| {
        format!("W{number:02}_{}", if number.is_multiple_of(5) { "測定" } else { "WM" }.repeat(28))
    };
    let group = |first: usize| {
        format!("(({} | !{}) & ({} ^ {}))", name(first), name(first + 1), name(first + 2), name(first + 3))
    };
    let rule = format!("({} | {}) ^ ({} | {})", group(0), group(4), group(8), group(12));
    directory.run(&format!("simulate --rule '{rule}' --family linear --effect 3 --out wide.csv"));
    directory.write("wide.csv", directory.read("wide.csv").replacen(",y\n", &format!(",{}\n", name(99)), 1));
    let data_arguments = format!("wide.csv --target {}", name(99));
    directory.run(&format!(
        "fit {data_arguments} --rule '{rule}' --adjust x1 --prespecified --report crowded.html"
    ));
    directory.run(&format!("fit {data_arguments} --bags 3 --max-leaves 8 --report crowded-bags.html"));
    directory.run(&format!("poly {data_arguments} --method ivakhnenko --report crowded-network.html"));
}

/// Set `KEEP_REPORTS` to a directory to look at the pages afterwards.
#[test]
fn pages_open_cleanly_in_a_browser() {
    let directory = TestDirectory::new();
    let Some(mut browser) = find_program(&["chromium", "chromium-browser", "google-chrome"], &directory)
    else {
        return;
    };
    for model in escaping_fixture::fit_models(&directory) {
        directory.run(&format!("report {model}.json --data new.csv --out {model}.html"));
    }
    write_long_name_reports(&directory);
    let data_arguments = escaping_fixture::format_arguments("binary", "");
    directory.run(&format!(
        "test {data_arguments} --permutations 19 --conditional --max-leaves 2 --report test.html"
    ));
    directory.run(&format!("cv {data_arguments} --folds 2 --report cv.html"));
    directory.run(&format!("scan {data_arguments} --report scan.html"));
    let pages: Vec<_> = directory.list_files().into_iter().filter(|name| name.ends_with(".html")).collect();

    // One browser opens all the pages, each in a frame and with a script that inspects it.
    let mut frames = String::new();
    for name in &pages {
        let page = directory.read(name);
        assert!(!page.contains("<script") && !page.contains("<img"), "{name}");
        if let Some(output_directory) = std::env::var_os("KEEP_REPORTS") {
            std::fs::write(std::path::Path::new(&output_directory).join(name), &page).unwrap();
        }
        let script = format!(
            "<script>{}console.log(`result for {name}: ${{document.title}}`);</script></body>",
            include_str!("layout.js")
        );
        let page = page.replacen("default-src 'none';", "default-src 'none'; script-src 'unsafe-inline';", 1);
        directory.write(name, page.replacen("</body>", &script, 1));
        frames += &format!("<iframe src=\"{name}\" width=\"960\" height=\"600\"></iframe>");
    }
    directory.write("frames.html", format!("<!DOCTYPE html><link rel=\"icon\" href=\"data:,\">{frames}"));
    browser.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
    ]);
    browser.args(["--disable-component-update", "--disable-sync", "--enable-logging=stderr", "--dump-dom"]);
    // Chromium refuses to start as root with its sandbox. The directory's owner is whoever runs the test.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&directory.path("").metadata().unwrap()) == 0 {
        browser.arg("--no-sandbox");
    }
    browser.arg(format!("--user-data-dir={}", directory.path("profile").display()));
    let (_, log) = run_successfully(browser.arg(directory.path("frames.html")));

    // A request that the page's policy blocks is an error on the console too.
    let console: Vec<_> = log.lines().filter(|line| line.contains(":CONSOLE")).collect();
    let layout_errors: Vec<_> = console.iter().filter(|line| !line.contains(".html: ok\"")).collect();
    assert!(layout_errors.is_empty(), "{layout_errors:#?}");
    assert_eq!(console.len(), pages.len(), "{log}");
}
