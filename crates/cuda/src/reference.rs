//! An accelerator that runs on the CPU and counts every cell directly.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use crate::accelerator::{Accelerator, Limits, Tile};
use crate::candidates::{Candidate, CandidateBuffer, Thresholds};
use crate::error::Result;
use crate::filter::Filter;
use crate::job::{ColumnSource, Job, Prefix};

/// Computes the bound and the threshold index of a tuple from its cells.
pub type ReferenceBound = fn(&[[u32; 2]]) -> (f32, usize);

/// A slow and plain implementation of [`Accelerator`]. It is the expected result of the self-check,
/// and lets the host logic be tested with no GPU.
pub struct ReferenceAccelerator {
    job: Job,
    limits: Limits,
    bound: ReferenceBound,
    /// Each loaded prefix, and the plane of each cell of its table.
    prefixes: Mutex<Vec<(Prefix, Vec<Vec<u64>>)>>,
}

impl ReferenceAccelerator {
    /// An accelerator with these `limits`, which applies `bound` in place of the job's filter.
    pub fn new(job: Job, limits: Limits, bound: ReferenceBound) -> Self {
        Self { job, limits, bound, prefixes: Mutex::default() }
    }

    /// The planes of the three levels of `column`, in run order.
    fn read_levels(&self, source: &dyn ColumnSource, column: usize, occupancy: &[u64]) -> [Vec<u64>; 3] {
        let Job { layout, encoding, .. } = &self.job;
        let mut levels = [occupancy.to_vec(), vec![0; occupancy.len()], vec![0; occupancy.len()]];
        let mut words = vec![0; layout.source_word_count()];
        for plane in 0..encoding.plane_count() {
            source.write_plane(column, plane, &mut words);
            let permuted = layout.permute(&words);
            levels[0].iter_mut().zip(&permuted).for_each(|(word, other)| *word &= !other);
            if plane < encoding.rare_level_count() {
                levels[plane + 1] = permuted;
            }
        }
        levels
    }

    fn sum_cells(&self, prefix_cells: &[Vec<u64>], levels: &[Vec<u64>; 3]) -> Vec<[u32; 2]> {
        let layout = &self.job.layout;
        match self.job.filter {
            Filter::Table(_) => levels
                .iter()
                .flat_map(|level| prefix_cells.iter().map(|cell| layout.sum_intersection(cell, level)))
                .collect(),
            Filter::Gate(_) | Filter::Accuracy(_) => {
                vec![layout.sum_intersection(&prefix_cells[1], &levels[1])]
            }
        }
    }
}

impl Accelerator for ReferenceAccelerator {
    type Block = Vec<[Vec<u64>; 3]>;

    fn job(&self) -> &Job {
        &self.job
    }

    fn limits(&self) -> Limits {
        self.limits
    }

    fn allocate_block(&self) -> Result<Self::Block> {
        Ok(Vec::new())
    }

    fn upload(&self, block: &mut Self::Block, source: &dyn ColumnSource, columns: &[u32]) -> Result<()> {
        assert!(columns.len() <= self.limits.block_column_count);
        let occupancy = self.job.layout.get_occupancy();
        *block =
            columns.par_iter().map(|&column| self.read_levels(source, column as usize, &occupancy)).collect();
        Ok(())
    }

    fn load_prefixes(&self, block: &Self::Block, prefixes: &[Prefix]) -> Result<()> {
        assert!(prefixes.len() <= self.limits.prefix_count);
        let build_cells = |prefix: &Prefix| {
            let [first, second] = prefix.columns.map(|index| &block[index as usize]);
            if !self.job.is_triple {
                return first.to_vec();
            }
            let intersect = |a: &[u64], b: &[u64]| a.iter().zip(b).map(|(a, b)| a & b).collect();
            (0..9).map(|cell| intersect(&first[cell % 3], &second[cell / 3])).collect()
        };
        let loaded = prefixes.iter().map(|prefix| (prefix.clone(), build_cells(prefix))).collect();
        *self.prefixes.lock().unwrap_or_else(PoisonError::into_inner) = loaded;
        Ok(())
    }

    fn screen(
        &self,
        block: &Self::Block,
        first_column: u32,
        tile: &Tile,
        thresholds: &Thresholds,
    ) -> Result<Option<CandidateBuffer>> {
        assert!(tile.partners.len() <= self.limits.partner_count);
        let prefixes = &*self.prefixes.lock().unwrap_or_else(PoisonError::into_inner);
        let tuples = tile.prefixes.clone().flat_map(|index| {
            let partners =
                tile.partners.clone().filter(move |partner| prefixes[index].0.partners.contains(partner));
            partners.map(move |partner| (index, partner))
        });
        let tuples = Vec::from_iter(tuples);
        let tables: Vec<_> = tuples
            .par_iter()
            .map(|&(index, partner)| {
                self.sum_cells(&prefixes[index].1, &block[(partner - first_column) as usize])
            })
            .collect();
        let mut buffer = CandidateBuffer::from_words(Vec::new(), self.job.cell_count());
        for (&(prefix_index, partner), cells) in tuples.iter().zip(&tables) {
            let (bound, threshold_index) = (self.bound)(cells);
            let candidate = Candidate { prefix_index, partner, bound, threshold_index, cells };
            if candidate.reaches(thresholds) {
                buffer.push(&candidate);
            }
        }
        Ok((buffer.count() <= self.limits.candidate_count).then_some(buffer))
    }
}
