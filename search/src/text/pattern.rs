//! The ways in which one word of a query matches many terms or tags.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PatternKind {
    Prefix,
    Suffix,
    Infix,
    /// `*` stands for any characters, and `?` for one.
    Wildcard,
    /// Within so many insertions, deletions and replacements of a character.
    Fuzzy(u8),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    pub kind: PatternKind,
    /// Without escapes, and folded as the terms or tags are that it is meant for.
    pub text: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Match,
    Miss,
    /// Nothing matches that starts with so many of this term's first bytes.
    DeadEnd(usize),
}

impl Pattern {
    /// What every match starts with.
    pub fn start(&self) -> &[u8] {
        match self.kind {
            PatternKind::Prefix => &self.text,
            PatternKind::Wildcard => {
                self.text.split(|byte| b"*?".contains(byte)).next().unwrap_or_default()
            }
            _ => &[],
        }
    }

    /// Whether it is an affix of fewer bytes than `search-min-prefix`, which matches nothing.
    pub fn is_too_short(&self, min_prefix: usize) -> bool {
        use PatternKind::*;
        matches!(self.kind, Prefix | Suffix | Infix) && self.text.len() < min_prefix
    }

    pub fn matcher(&self) -> Matcher<'_> {
        Matcher(match self.kind {
            PatternKind::Prefix => Test::Prefix(&self.text),
            PatternKind::Suffix => Test::Suffix(&self.text),
            PatternKind::Infix => Test::Infix(Box::new(memchr::memmem::Finder::new(&self.text))),
            PatternKind::Wildcard => Test::Wildcard(&self.text),
            PatternKind::Fuzzy(edits) => Test::Fuzzy(Edits::new(&self.text, edits)),
        })
    }
}

/// Tests terms against a pattern. They may come in any order, but sorted ones take less work.
pub struct Matcher<'a>(Test<'a>);

enum Test<'a> {
    Prefix(&'a [u8]),
    Suffix(&'a [u8]),
    Infix(Box<memchr::memmem::Finder<'a>>),
    Wildcard(&'a [u8]),
    Fuzzy(Edits),
}

impl Matcher<'_> {
    pub fn matches(&mut self, term: &[u8]) -> bool {
        self.test(term) == Verdict::Match
    }

    pub fn test(&mut self, term: &[u8]) -> Verdict {
        let is_match = match &mut self.0 {
            Test::Prefix(prefix) => term.starts_with(prefix),
            Test::Suffix(suffix) => term.ends_with(suffix),
            Test::Infix(finder) => finder.find(term).is_some(),
            Test::Wildcard(pattern) => matches_wildcard(pattern, term),
            Test::Fuzzy(edits) => match edits.distance(term) {
                Ok(distance) => distance.is_some(),
                Err(length) => return Verdict::DeadEnd(length),
            },
        };
        if is_match { Verdict::Match } else { Verdict::Miss }
    }
}

/// The length of a text's first character: a byte, and those that continue it.
fn width(text: &[u8]) -> usize {
    1 + text[1..].iter().take(3).take_while(|&&byte| byte & 0xc0 == 0x80).count()
}

/// Each character's bytes as one number, with the offset of its end.
pub(crate) fn characters(text: &[u8]) -> impl Iterator<Item = (u32, usize)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let rest = text.get(end..).filter(|rest| !rest.is_empty())?;
        let bytes = &rest[..width(rest)];
        end += bytes.len();
        Some((bytes.iter().fold(0, |code, &byte| code << 8 | u32::from(byte)), end))
    })
}

fn matches_wildcard(mut pattern: &[u8], mut text: &[u8]) -> bool {
    // Only the latest star ever needs to take more.
    let mut retry: Option<(&[u8], &[u8])> = None;
    loop {
        (pattern, text) = match (pattern, text) {
            ([], []) | ([b'*'], _) => return true,
            ([b'*', rest @ ..], _) => *retry.insert((rest, text)),
            ([b'?', rest @ ..], [_, ..]) => (rest, &text[width(text)..]),
            ([wanted, rest @ ..], [byte, after @ ..]) if wanted == byte => (rest, after),
            _ => match retry {
                Some((rest, from @ [_, ..])) => *retry.insert((rest, &from[width(from)..])),
                _ => return false,
            },
        };
    }
}

/// Levenshtein distances from one word, up to a small limit.
///
/// Row `i` of the usual table is for a term's first `i` characters. Only the band around the diagonal
/// can be within the limit, so cell `k` of a row is for the word's first `i + k - MAX` characters.
/// The rows of the latest term are kept, for the next term that starts as it does.
pub(crate) struct Edits {
    word: Vec<u32>,
    limit: u8,
    /// Each row, with the character that led to it.
    rows: Vec<(u32, Band)>,
}

type Band = [u8; 2 * Edits::MAX + 1];

impl Edits {
    pub const MAX: usize = 4;
    const FAR: u8 = Self::MAX as u8 + 1;

    pub fn new(word: &[u8], limit: u8) -> Self {
        let word: Vec<u32> = characters(word).map(|(code, _)| code).collect();
        let first = std::array::from_fn(|cell| match cell.checked_sub(Self::MAX) {
            Some(column) if column <= word.len() => column as u8,
            _ => Self::FAR,
        });
        Self { word, limit: limit.min(Self::MAX as u8), rows: vec![(0, first)] }
    }

    /// The distance, if it is within the limit. An error is as [`Verdict::DeadEnd`].
    pub fn distance(&mut self, term: &[u8]) -> Result<Option<u8>, usize> {
        let mut row = 0;
        for (code, end) in characters(term) {
            row += 1;
            if !self.step(row, code) {
                return Err(end);
            }
        }
        Ok(self.distance_at(row))
    }

    /// Fills a row from the one before. False if no longer term can be within the limit.
    pub fn step(&mut self, row: usize, code: u32) -> bool {
        if self.rows.get(row).is_none_or(|&(known, _)| known != code) {
            self.rows.truncate(row);
            let above = self.rows[row - 1].1;
            let mut band: Band = [Self::FAR; _];
            let mut left = Self::FAR;
            for (cell, slot) in band.iter_mut().enumerate() {
                let Some(column) = (row + cell).checked_sub(Self::MAX) else { continue };
                if column > self.word.len() {
                    break;
                }
                let is_same = column > 0 && self.word[column - 1] == code;
                let up = above.get(cell + 1).copied().unwrap_or(Self::FAR);
                left = (above[cell] + u8::from(!is_same)).min(up.min(left) + 1).min(Self::FAR);
                *slot = left;
            }
            self.rows.push((code, band));
        }
        self.rows[row].1.iter().any(|&distance| distance <= self.limit)
    }

    /// The distance of the characters that led to a row, if it is within the limit.
    pub fn distance_at(&self, row: usize) -> Option<u8> {
        let cell = (self.word.len() + Self::MAX).checked_sub(row)?;
        self.rows[row].1.get(cell).copied().filter(|&distance| distance <= self.limit)
    }
}
