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

/// Cuts a run into few words, leaving alone only the characters that often stand alone. ICU by itself
/// takes the longest word from the left, which may steal the first character of the next. Of two cuts
/// that are as good, this takes the one whose later word is longer.
#[cfg(not(target_family = "wasm"))]
fn cut(run: &str, offset: usize, each: &mut dyn FnMut(Range<usize>)) {
    /// In characters.
    const LONGEST_WORD: usize = 8;
    const PARTICLES: &str =
        "的地得了着过和与及或而在是有不也就都很把被从对为向给到我你他她它这那个";
    const PARTICLE_COST: usize = 3;
    const WORD_COST: usize = 4;
    const STRAY_COST: usize = 5;
    let segmenter = icu_segmenter::WordSegmenter::new_dictionary(Default::default());
    let places: Vec<usize> = run.char_indices().map(|(at, _)| at).chain([run.len()]).collect();
    // For each place, the cost of the best cut up to it, and the place where its last word starts.
    let mut best = vec![(usize::MAX, 0); places.len()];
    best[0].0 = 0;
    for start in 0..places.len() - 1 {
        let (from, cost) = (places[start], best[start].0);
        let is_particle = PARTICLES.contains(&run[from..places[start + 1]]);
        let alone = if is_particle { PARTICLE_COST } else { STRAY_COST };
        best[start + 1] = best[start + 1].min((cost + alone, start));
        let mut end = (start + LONGEST_WORD).min(places.len() - 1);
        while end > start + 1 {
            let length = segmenter.segment_str(&run[from..places[end]]).nth(1).unwrap_or(0);
            end = start + places[start..=end].partition_point(|&at| at < from + length).max(1);
            best[end] =
                best[end].min((cost + if end > start + 1 { WORD_COST } else { alone }, start));
            end -= 1;
        }
    }
    let backward =
        std::iter::successors(Some(best.len() - 1), |&end| (end > 0).then(|| best[end].1));
    let cuts: Vec<usize> = backward.map(|at| offset + places[at]).collect();
    cuts.windows(2).rev().for_each(|pair| each(pair[1]..pair[0]));
}
