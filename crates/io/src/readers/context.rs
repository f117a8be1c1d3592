//! The input and output types that all readers share.

use boolgrow::data::{Column, TableMetadata, Typing};
use boolgrow::{Observer, Result};
use foldhash::HashSet;
use rayon::prelude::*;

use super::options::ReadOptions;

/// Row indices are 32-bit.
pub(crate) const MAX_ROW_COUNT: usize = 4_000_000_000;

/// The contents of a table, to which a join may still add columns.
pub(crate) struct TableParts {
    pub columns: Vec<Column>,
    pub row_count: usize,
    pub metadata: TableMetadata,
}

/// The options, observer and threads for reading one file.
#[derive(Clone)]
pub(crate) struct ReadContext<'a> {
    pub options: &'a ReadOptions,
    pub observer: &'a dyn Observer,
    pub typing: Typing,
    /// Set for a phenotype or covariate file, which starts with ID columns and may have no header. The
    /// columns of such a file are then named by this prefix and a number.
    pub default_name_prefix: Option<&'static str>,
    /// Whether the read runs inside a thread pool.
    is_parallel: bool,
    selected_names: Option<HashSet<&'a str>>,
}

impl<'a> ReadContext<'a> {
    pub fn new(options: &'a ReadOptions, observer: &'a dyn Observer, is_parallel: bool) -> Self {
        let mut typing = Typing { decimal_separator: options.decimal, ..Typing::default() };
        if let Some(tokens) = &options.na {
            typing.missing_tokens = Typing::resolve_missing_tokens(tokens);
        }
        let selected_names = options.only.as_ref().map(|names| names.iter().map(String::as_str).collect());
        Self { options, observer, typing, default_name_prefix: None, is_parallel, selected_names }
    }

    /// Whether the `only` option selects the column `name`.
    pub fn is_selected(&self, name: &str) -> bool {
        self.selected_names.as_ref().is_none_or(|names| names.contains(name))
    }

    /// Whether the file holds phenotypes or covariates.
    pub fn is_sample_file(&self) -> bool {
        self.default_name_prefix.is_some()
    }

    pub fn thread_count(&self) -> usize {
        if self.is_parallel { rayon::current_num_threads() } else { 1 }
    }

    /// Applies `function` to `items` on all threads. The error is that of the failed item with the lowest
    /// index, so it does not depend on the scheduling.
    pub fn try_map<T: Send, U: Send>(
        &self,
        items: Vec<T>,
        function: impl Fn(T) -> Result<U> + Sync + Send,
    ) -> Result<Vec<U>> {
        if self.is_parallel {
            items.into_par_iter().map(function).collect::<Vec<_>>().into_iter().collect()
        } else {
            items.into_iter().map(function).collect()
        }
    }

    /// Reports that `completed` of `total` units are read, and fails if the observer requests cancellation.
    pub fn report_progress(&self, completed: u64, total: u64) -> Result<()> {
        self.observer.on_progress("reading", completed, total);
        self.observer.check_cancelled()
    }
}
