//! The storage of a column with few distinct tokens while it is read, in one to four bits per row.

use boolgrow_bits::Bits;

use crate::dictionary::DictionaryColumn;

/// The tokens with codes 0, 1 and 2 in every column, so that a reader can supply them as bit masks.
pub(crate) const DIGITS: [&str; 3] = ["0", "1", "2"];

/// The number of bits in a code.
const PLANE_COUNT: usize = 4;

/// The size of the hash table of tokens. A collision falls back to a linear search.
const HASH_SLOT_COUNT: usize = 256;

/// The multiplier of Fibonacci hashing: 2^64 divided by the golden ratio.
const HASH_MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

/// Dictionary codes in bit planes: plane `k` holds bit `k` of each row's code.
#[derive(Clone, Debug, Default)]
pub(crate) struct BitPlanes {
    /// Each plane's word for the current block of 64 rows.
    current_words: [u64; PLANE_COUNT],
    /// The tokens other than [`DIGITS`], allocated at the first one.
    dictionary: Option<Box<TokenDictionary>>,
    /// Each plane's words for the earlier blocks, without trailing zero words.
    completed_words: [Vec<u64>; PLANE_COUNT],
}

#[derive(Clone, Debug)]
struct TokenDictionary {
    /// The key and text of each token, in the order of their codes.
    entries: Vec<(u64, Box<[u8]>)>,
    /// An index into `entries` for each hash of a key.
    slots: [u8; HASH_SLOT_COUNT],
}

impl BitPlanes {
    /// Starts word `word_index` of the planes, with code 1 in the bits of `ones` and 2 in those of `twos`.
    /// `expected_row_count` is a capacity hint.
    #[inline]
    pub fn start_word(&mut self, word_index: usize, ones: u64, twos: u64, expected_row_count: usize) {
        let previous_words = std::mem::replace(&mut self.current_words, [ones, twos, 0, 0]);
        for (plane, word) in
            self.completed_words.iter_mut().zip(previous_words).filter(|&(_, word)| word != 0)
        {
            if plane.len() + 1 != word_index || plane.is_empty() {
                plane.reserve_exact(if plane.is_empty() { expected_row_count.div_ceil(64) } else { 0 });
                plane.resize(word_index - 1, 0);
            }
            plane.push(word);
        }
    }

    /// Stores `cell` at `row`, which is in the current word. Returns false if the dictionary is full.
    #[inline(always)]
    pub fn try_set_cell(&mut self, row: usize, cell: &[u8]) -> bool {
        let Some(code) = self.intern_token(cell) else { return false };
        for (bit, word) in self.current_words.iter_mut().enumerate() {
            *word |= (code as u64 >> bit & 1) << (row % 64);
        }
        true
    }

    /// The code of `cell`, which is added to the dictionary if it is new and the dictionary is not full.
    #[inline(always)]
    fn intern_token(&mut self, cell: &[u8]) -> Option<usize> {
        if let &[digit @ b'0'..=b'2'] = cell {
            return Some(usize::from(digit - b'0'));
        }
        let key = compute_token_key(cell);
        let slot = (key.wrapping_mul(HASH_MULTIPLIER) >> (64 - HASH_SLOT_COUNT.ilog2())) as usize;
        if let Some(dictionary) = &self.dictionary
            && let index = usize::from(dictionary.slots[slot])
            && let Some((token_key, token)) = dictionary.entries.get(index)
            && *token_key == key
            && token.len() == cell.len()
            && (cell.len() <= 8 || **token == *cell)
        {
            return Some(DIGITS.len() + index);
        }
        self.intern_token_by_scan(cell, key, slot)
    }

    /// The slow path of [`intern_token`](Self::intern_token), which also points `slot` at the token.
    #[cold]
    fn intern_token_by_scan(&mut self, cell: &[u8], key: u64, slot: usize) -> Option<usize> {
        let TokenDictionary { entries, slots } = &mut **self.dictionary.get_or_insert_with(|| {
            Box::new(TokenDictionary { entries: Vec::new(), slots: [0; HASH_SLOT_COUNT] })
        });
        let index = entries.iter().position(|(_, token)| **token == *cell).unwrap_or(entries.len());
        if DIGITS.len() + index == 1 << PLANE_COUNT {
            return None;
        }
        entries.extend((index == entries.len()).then(|| (key, cell.into())));
        slots[slot] = index as u8;
        Some(DIGITS.len() + index)
    }

    /// The tokens other than [`DIGITS`], in the order of their codes.
    pub fn iter_tokens(&self) -> impl Iterator<Item = &[u8]> {
        self.dictionary.iter().flat_map(|dictionary| &dictionary.entries).map(|(_, token)| &**token)
    }

    /// The masks of the rows that are `1` and, if any are, `2`, in a column of only [`DIGITS`].
    pub fn into_digit_masks(mut self, row_count: usize) -> (Bits, Option<Bits>) {
        self.start_word(row_count.div_ceil(64), 0, 0, row_count);
        let [ones, twos, ..] = self.completed_words;
        (Bits::from_words(ones, row_count), (!twos.is_empty()).then(|| Bits::from_words(twos, row_count)))
    }

    /// The dictionary encoding of the `row_count` rows.
    pub fn into_dictionary_column(mut self, row_count: usize) -> DictionaryColumn {
        self.start_word(row_count.div_ceil(64), 0, 0, row_count);
        let tokens: Vec<String> =
            DIGITS.map(str::to_owned).into_iter().chain(self.iter_tokens().map(decode_token)).collect();
        let used_plane_count = (tokens.len() - 1).ilog2() as usize + 1;
        let planes = self.completed_words.into_iter().take(used_plane_count);
        DictionaryColumn::from_bit_planes(
            planes.map(|words| Bits::from_words(words, row_count)).collect(),
            tokens,
        )
    }
}

/// A key that, together with the length, uniquely identifies a `token` of up to eight bytes.
#[inline(always)]
fn compute_token_key(token: &[u8]) -> u64 {
    match (token.first_chunk(), token.last_chunk(), token) {
        (Some(&head), Some(&tail), _) => {
            u64::from(u32::from_le_bytes(head)) << 32 | u64::from(u32::from_le_bytes(tail))
        }
        (.., []) => 0,
        _ => u32::from_le_bytes([token[0], token[token.len() / 2], token[token.len() - 1], 0]).into(),
    }
}

/// Decodes `token` as UTF-8 and trims Unicode whitespace, of which readers trim only the ASCII subset.
pub(crate) fn decode_token(token: &[u8]) -> String {
    String::from_utf8_lossy(token).trim().to_owned()
}
