//! `boolgrow test`.

use anyhow::Result;
use boolgrow::Options;
use boolgrow_report::{Report, text};
use clap::Args;

use crate::console::Console;
use crate::flags::{DataFlags, ResponseFlags, SearchFlags};
use crate::interface::CommandInterface;
use crate::output::ResultOutputFlags;

/// Test the significance of the rules that a search finds, by permutation
#[derive(Args)]
#[command(after_help = "\
Examples:
  boolgrow test study.csv --target disease --adjust age,sex
  boolgrow test study.csv --target disease --rule 'smoker & carrier'")]
#[command(mut_arg("rules", |rules| rules.help("A rule of the null model, to test for rules beyond it").hide_short_help(false)))]
#[command(mut_args(|flag| match flag.get_id().as_str() {
    "method" | "select" | "keep" | "train_rows" | "folds" => flag.hide(true),
    _ => flag,
}))]
pub(crate) struct TestCommand {
    #[command(flatten)]
    response: ResponseFlags,
    #[arg(help = format!(
        "The number of permutations, each of which repeats the whole search [default: {}]",
        Options::DEFAULT_PERMUTATION_COUNT
    ))]
    #[arg(long, value_name = "N", help_heading = "Validation")]
    permutations: Option<usize>,
    /// Also test, for each size up to the selected one, whether a larger model fits better
    #[arg(long, help_heading = "Validation")]
    conditional: bool,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    output: ResultOutputFlags,
    #[command(flatten)]
    data: DataFlags,
}

impl TestCommand {
    pub fn run(self, console: &Console) -> Result<()> {
        let output = self.output.validate(&self.search.list_input_files(&self.data))?;
        let Self { permutations, conditional, .. } = self;
        let mut options = Options { permutations, conditional, ..Options::default() };
        self.response.apply_to(&mut options);
        self.search.apply_to(&mut options)?;
        let result = boolgrow::permutation_test(self.data.read_table(&options, console)?, &options, console)?;
        output.write_result(&result, &text::format_permutation_test(&result, &CommandInterface), || {
            Report::from_permutation_test(&result)
        })
    }
}
