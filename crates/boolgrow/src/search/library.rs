//! The library of candidate terms, which the beam search fills and stepwise selection draws from.

use std::sync::Arc;

use super::parameters::PARAMETERS;
use super::term::Term;

/// Terms that may yet enter the model, oldest first.
#[derive(Default)]
pub(super) struct TermLibrary {
    terms: Vec<Arc<Term>>,
}

impl TermLibrary {
    pub fn terms(&self) -> &[Arc<Term>] {
        &self.terms
    }

    /// Appends all of `terms`, regardless of duplicates and of the capacity.
    pub fn add_initial_terms(&mut self, terms: Vec<Arc<Term>>) {
        self.terms.extend(terms);
    }

    /// Appends `terms`, each replacing any duplicate that is no cheaper, and then evicts the oldest terms
    /// that exceed the capacity.
    pub fn add_candidates(&mut self, terms: Vec<Arc<Term>>) {
        for term in terms {
            self.terms.retain(|existing| existing.hash != term.hash || existing.cost < term.cost);
            self.terms.push(term);
        }
        self.terms.drain(..self.terms.len().saturating_sub(PARAMETERS.beam.library_capacity));
    }
}
