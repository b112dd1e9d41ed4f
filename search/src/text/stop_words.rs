//! The words that are too common to index.
//!
//! Every token is looked up here. Most are turned away by `lengths`, without a search.

use super::lowercase;

const DEFAULT: &str = "a an and are as at be but by for if in into is it no not of on or such that \
    the their then there these they this to was will with";

#[derive(Clone, Debug)]
pub struct StopWords {
    /// In lower case and in order, with no repeats.
    words: Vec<Box<[u8]>>,
    /// For each [`slot`], a bit for each length that a word in it has.
    lengths: [u16; 64],
}

fn slot(word: &[u8]) -> (usize, u16) {
    let end = |byte: Option<&u8>| usize::from(byte.copied().unwrap_or(0));
    ((end(word.first()) * 5 + end(word.last())) % 64, 1 << word.len().min(15))
}

impl StopWords {
    /// Any that are listed after so many are left out.
    pub const MAX: usize = 1024;

    pub fn new<'a>(words: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let mut words: Vec<Box<[u8]>> =
            words.into_iter().take(Self::MAX).map(|word| lowercase(word).into()).collect();
        words.sort_unstable();
        words.dedup();
        let mut lengths = [0; 64];
        for (index, bit) in words.iter().map(|word| slot(word)) {
            lengths[index] |= bit;
        }
        Self { words, lengths }
    }

    /// `term` is in lower case.
    #[inline]
    pub fn contains(&self, term: &[u8]) -> bool {
        let (index, bit) = slot(term);
        // The words are too short to be worth a call of `memcmp`.
        self.lengths[index] & bit != 0
            && self.words.binary_search_by(|word| word.iter().cmp(term)).is_ok()
    }

    /// In the order of their bytes.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.words.iter().map(|word| &**word)
    }
}

impl Default for StopWords {
    fn default() -> Self {
        Self::new(DEFAULT.split(' ').map(str::as_bytes))
    }
}
