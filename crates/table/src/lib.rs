//! Typed columns, tables, type inference and column schemas.

mod alignment;
mod bit_planes;
mod builder;
mod column;
mod column_type;
mod dates;
mod dictionary;
mod level_matcher;
mod lines;
mod literals;
mod metadata;
mod number_parsing;
mod schema;
mod separator_tracker;
mod summary;
mod table;
mod type_inference;
mod typing;
mod values;

#[doc(hidden)]
pub use alignment::AlignedColumn;
#[doc(hidden)]
pub use builder::ColumnBuilder;
pub use column::{Column, Locus, Role};
pub use column_type::ColumnType;
#[doc(hidden)]
pub use level_matcher::{LabelEquivalence, LevelMatcher};
#[doc(hidden)]
pub use lines::Lines;
#[doc(hidden)]
pub use literals::{genotype_of, is_unknown_allele, truth_of};
pub use metadata::{SampleIds, TableMetadata};
pub use schema::ColumnSchema;
pub use summary::{ColumnSummary, TableSummary};
pub use table::Table;
#[doc(hidden)]
pub use table::make_unknown_column_error;
pub use typing::{DecimalSeparator, Typing};
#[doc(hidden)]
pub use values::sum_level_weights;
pub use values::{Alleles, TextFormat, Values};
