//! Finding the words of Chinese text, which has no spaces between them.
//!
//! A run of ideographs is cut by ICU's dictionary, which is read where it lies in the program.
//! WebAssembly goes without it: there each ideograph is a word, and a query looks for them in a row.

use std::ops::Range;

pub const HAS_DICTIONARY: bool = cfg!(not(target_family = "wasm"));

fn is_ideograph(letter: char) -> bool {
    matches!(letter, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}

/// Calls `each` with the place of every word. Other scripts are split at what is no letter or digit.
pub fn split(text: &[u8], by_dictionary: bool, each: &mut dyn FnMut(Range<usize>)) {
    let mut offset = 0;
    for chunk in text.utf8_chunks() {
        let mut rest = chunk.valid();
        while let Some(first) = rest.chars().next() {
            let length = if !is_ideograph(first) {
                let length = other_word_length(rest);
                if length > 0 {
                    each(offset..offset + length);
                }
                length.max(first.len_utf8())
            } else if by_dictionary {
                let length = rest.find(|it| !is_ideograph(it)).unwrap_or(rest.len());
                #[cfg(not(target_family = "wasm"))]
                cut(&rest[..length], offset, each);
                length
            } else {
                each(offset..offset + first.len_utf8());
                first.len_utf8()
            };
            offset += length;
            rest = &rest[length..];
        }
        offset += chunk.invalid().len();
    }
}

fn other_word_length(text: &str) -> usize {
    let mut is_escaped = false;
    let ends_word = |letter: char| {
        let was_escaped = is_escaped;
        is_escaped = letter == '\\' && !was_escaped;
        let is_letter = letter == '_' || letter.is_alphanumeric() && !is_ideograph(letter);
        !(is_letter || is_escaped || was_escaped && letter.is_ascii())
    };
    text.find(ends_word).unwrap_or(text.len())
}

#[cfg(not(target_family = "wasm"))]
fn cut(mut run: &str, mut offset: usize, each: &mut dyn FnMut(Range<usize>)) {
    /// In characters. ICU takes quadratic time over a run, so it gets a long one in pieces.
    const PIECE: usize = 128;
    let segmenter = icu_segmenter::WordSegmenter::new_dictionary(Default::default());
    while !run.is_empty() {
        let length = run.char_indices().nth(PIECE).map_or(run.len(), |(at, _)| at);
        let mut start = 0;
        for end in segmenter.segment_str(&run[..length]).skip(1) {
            // The last words of a piece may reach into the next.
            if start > length / 2 && length < run.len() {
                break;
            }
            each(offset + start..offset + end);
            start = end;
        }
        (run, offset) = (&run[start..], offset + start);
    }
}
