//! An HTML page as a sequence of blocks.

use askama::Template;

use crate::figure::Figure;
use crate::format::escape_unprintable;
use crate::text::Grid;
use crate::text::grid::CaptionedGrid;

/// The content of a page. It displays as HTML, which escapes all text but the figures' SVG.
#[derive(Clone, Debug, Template)]
#[template(path = "report.html")]
pub(super) struct Document {
    title: String,
    blocks: Vec<Block>,
}

#[derive(Clone, Debug)]
enum Block {
    Heading(String),
    Paragraph(String),
    Preformatted(String),
    Table(Grid),
    Figure(Figure),
}

impl Document {
    pub fn new(title: &str) -> Self {
        Self { title: escape_unprintable(title).into(), blocks: Vec::new() }
    }

    pub fn figures(&self) -> impl Iterator<Item = &Figure> {
        self.blocks.iter().filter_map(|block| match block {
            Block::Figure(figure) => Some(figure),
            _ => None,
        })
    }

    pub fn add_heading(&mut self, text: &str) {
        self.blocks.push(Block::Heading(text.into()));
    }

    pub fn add_paragraph(&mut self, text: &str) {
        self.blocks.push(Block::Paragraph(escape_unprintable(text).into()));
    }

    pub fn add_paragraphs(&mut self, paragraphs: impl IntoIterator<Item = String>) {
        paragraphs.into_iter().for_each(|text| self.add_paragraph(&text));
    }

    /// Adds `text` that was formatted for a terminal, so that its control characters are already escaped.
    pub fn add_preformatted(&mut self, text: &str) {
        self.blocks.push(Block::Preformatted(text.trim_end().into()));
    }

    /// Adds `grid`, unless it has no rows.
    pub fn add_table(&mut self, mut grid: Grid) {
        if grid.rows.is_empty() {
            return;
        }
        let titles = grid.columns.iter_mut().map(|column| &mut column.title);
        for cell in grid.rows.iter_mut().flatten().chain(titles) {
            *cell = escape_unprintable(cell).into();
        }
        self.blocks.push(Block::Table(grid));
    }

    pub fn add_captioned_table(&mut self, table: CaptionedGrid) {
        self.add_paragraph(&table.caption);
        self.add_table(table.grid);
    }

    pub fn add_figures(&mut self, figures: impl IntoIterator<Item = Figure>) {
        self.blocks.extend(figures.into_iter().map(Block::Figure));
    }
}
