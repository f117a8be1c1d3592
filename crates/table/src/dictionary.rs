//! The dictionary encoding of a column whose type is not yet inferred.

use boolgrow_bits::Bits;

/// A column as its distinct tokens, and each row's index (code) into them.
pub(crate) struct DictionaryColumn {
    /// The distinct cell texts.
    pub tokens: Vec<String>,
    codes: Codes,
    /// The number of rows with each token.
    row_counts: Vec<usize>,
}

enum Codes {
    /// The mask of the rows with each token.
    RowMasks(Vec<Bits>),
    /// The code of each row.
    Dense(Vec<u32>),
}

impl DictionaryColumn {
    /// The column whose row `i` is `tokens[codes[i]]`.
    pub fn from_codes(codes: Vec<u32>, tokens: Vec<String>) -> Self {
        let mut row_counts = vec![0; tokens.len()];
        codes.iter().for_each(|&code| row_counts[code as usize] += 1);
        Self { tokens, codes: Codes::Dense(codes), row_counts }
    }

    /// The column in which `planes[k]` holds bit `k` of each row's index into `tokens`.
    pub fn from_bit_planes(planes: Vec<Bits>, tokens: Vec<String>) -> Self {
        let masks: Vec<Bits> = (0..tokens.len()).map(|code| compute_code_mask(&planes, code)).collect();
        Self { tokens, row_counts: masks.iter().map(Bits::count).collect(), codes: Codes::RowMasks(masks) }
    }

    /// The code of each row.
    pub fn into_codes(self) -> Vec<u32> {
        self.decode_rows(&(0..self.tokens.len() as u32).collect::<Vec<_>>())
    }

    /// The number of rows with one of the distinct `codes`.
    pub fn count_rows(&self, codes: impl IntoIterator<Item = usize>) -> usize {
        codes.into_iter().map(|code| self.row_counts[code]).sum()
    }

    /// The first row with `code`, or 0 if there is none.
    pub fn find_first_row(&self, code: usize) -> usize {
        match &self.codes {
            Codes::RowMasks(masks) => masks[code].ones().next(),
            Codes::Dense(codes) => codes.iter().position(|&other| other as usize == code),
        }
        .unwrap_or(0)
    }

    /// The mask of the rows whose code satisfies `predicate`.
    pub fn find_rows(&self, predicate: impl Fn(usize) -> bool) -> Bits {
        match &self.codes {
            Codes::RowMasks(masks) => {
                let mut rows = Bits::filled(masks[0].len(), false);
                for (_, mask) in masks.iter().enumerate().filter(|&(code, _)| predicate(code)) {
                    rows |= mask;
                }
                rows
            }
            Codes::Dense(codes) => Bits::from_test(codes, |code| predicate(code as usize)),
        }
    }

    /// The entry of `token_values` for each row's code.
    pub fn decode_rows<T: Copy>(&self, token_values: &[T]) -> Vec<T> {
        match &self.codes {
            Codes::RowMasks(masks) => {
                let mut row_values = vec![token_values[0]; masks[0].len()];
                for (mask, &value) in masks.iter().zip(token_values).skip(1) {
                    mask.ones().for_each(|row| row_values[row] = value);
                }
                row_values
            }
            Codes::Dense(codes) => codes.iter().map(|&code| token_values[code as usize]).collect(),
        }
    }
}

/// The mask of the rows whose bits in `planes` equal `code`.
fn compute_code_mask(planes: &[Bits], code: usize) -> Bits {
    let mut mask = Bits::filled(planes[0].len(), true);
    for (bit, plane) in planes.iter().enumerate() {
        let inversion = if code >> bit & 1 == 1 { 0 } else { u64::MAX };
        mask = mask.zip_with(plane, |mask_word, plane_word| mask_word & (plane_word ^ inversion));
    }
    mask
}
