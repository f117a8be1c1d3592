//! What to screen: the columns, their encoding, the response and the filter.

use std::ops::Range;

use crate::filter::Filter;
use crate::layout::RunLayout;

/// The constants of one column that a [`Filter`] reads. Those of a prefix are the sums over its columns.
pub type Annotation = [f32; 4];

/// The columns of a job, on the host.
pub trait ColumnSource: Sync {
    /// Writes one `plane` of `column` to all of `words`. Row `i` is bit `i % 64` of word `i / 64`.
    fn write_plane(&self, column: usize, plane: usize, words: &mut [u64]);

    /// The annotation of `column`.
    fn get_annotation(&self, column: usize) -> Annotation;
}

/// How columns are stored as disjoint bit planes.
///
/// Level 0 has no plane. Plane `i` holds level `i + 1`, and a last plane holds any missing calls.
#[derive(Clone, Copy, Debug)]
pub struct Encoding {
    /// Whether some column has a level 2.
    pub has_third_level: bool,
    /// Whether some column has missing calls.
    pub has_missing: bool,
}

impl Encoding {
    /// Boolean columns with no missing values: one plane each.
    pub const BOOLEAN: Self = Self { has_third_level: false, has_missing: false };

    /// The number of levels that have a plane.
    pub fn rare_level_count(self) -> usize {
        1 + usize::from(self.has_third_level)
    }

    /// The number of planes of each column.
    pub fn plane_count(self) -> usize {
        self.rare_level_count() + usize::from(self.has_missing)
    }
}

/// The columns that a set of tuples share, and the columns that complete them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prefix {
    /// The shared columns. A prefix of one column repeats it.
    pub columns: [u32; 2],
    /// The last column of each tuple.
    pub partners: Range<u32>,
}

/// Everything about a screen but its columns' bits and its prefixes.
#[derive(Clone, Debug)]
pub struct Job {
    /// The number of columns in the [`ColumnSource`].
    pub column_count: usize,
    /// How they are stored.
    pub encoding: Encoding,
    /// Whether tuples are triples. Otherwise they are pairs.
    pub is_triple: bool,
    /// The response.
    pub layout: RunLayout,
    /// The filter. Scores need Boolean pairs and float weights, and table bounds need integer weights.
    pub filter: Filter,
}

impl Job {
    /// The number of columns in a prefix.
    pub(crate) fn prefix_length(&self) -> usize {
        1 + usize::from(self.is_triple)
    }

    /// The number of planes of a prefix: one for each cell of its table. Without missing calls, the
    /// first cell follows from the margins.
    pub(crate) fn prefix_plane_count(&self) -> usize {
        let cell_count = (self.encoding.rare_level_count() + 1).pow(self.prefix_length() as u32);
        cell_count - usize::from(!self.encoding.has_missing)
    }

    /// The number of cells of a candidate.
    pub(crate) fn cell_count(&self) -> usize {
        match self.filter {
            Filter::Table(_) => 3 * 3usize.pow(self.prefix_length() as u32),
            Filter::Gate(_) | Filter::Accuracy(_) => 1,
        }
    }
}
