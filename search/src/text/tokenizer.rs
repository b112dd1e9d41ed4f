//! Splitting text into words.
//!
//! Spaces, tabs and punctuation part words, unless a backslash escapes them. An underscore is a
//! letter. Control characters are dropped from a word and do not end it, so neither does a line break.

use std::ops::Range;

use super::{Language, StopWords, chinese, push_lowercase};

const SEPARATOR: u8 = 1;
const CAPITAL_OR_WIDE: u8 = 2;
const CONTROL: u8 = 4;
const ESCAPE: u8 = 8;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut index = 0;
    while index < classes.len() {
        classes[index] = match index as u8 {
            b'_' => 0,
            b'\\' => ESCAPE,
            0 | b' ' | b'\t' => SEPARATOR,
            b'A'..=b'Z' | 0x80.. => CAPITAL_OR_WIDE,
            byte if byte.is_ascii_punctuation() => SEPARATOR,
            byte if byte.is_ascii_control() => CONTROL,
            _ => 0,
        };
        index += 1;
    }
    classes
};

pub(crate) fn is_separator(byte: u8) -> bool {
    CLASSES[usize::from(byte)] == SEPARATOR
}

#[derive(Debug)]
pub struct Token<'a> {
    /// In lower case, without its escapes. It is empty only if the whole text is.
    pub term: &'a [u8],
    /// The first is 1. Stop words take no position.
    pub position: u32,
    /// Where it was written in the text.
    pub span: Range<usize>,
}

/// Reads the texts of one document, numbering their words as it goes.
pub struct Tokenizer<'a> {
    language: Language,
    stop_words: &'a StopWords,
    /// That of the latest token. Add to it to leave a gap between two texts.
    pub position: u32,
    plain: Vec<u8>,
    lowered: Vec<u8>,
}

impl<'a> Tokenizer<'a> {
    pub fn new(language: Language, stop_words: &'a StopWords) -> Self {
        Self { language, stop_words, position: 0, plain: Vec::new(), lowered: Vec::new() }
    }

    /// An empty text gives one empty token, which only a field with INDEXEMPTY keeps.
    #[inline]
    pub fn tokenize(&mut self, text: &[u8], mut each: impl FnMut(Token)) {
        if text.is_empty() {
            self.position = self.position.saturating_add(1);
            return each(Token { term: b"", position: self.position, span: 0..0 });
        }
        if self.language == Language::Chinese {
            return self.tokenize_chinese(text, &mut each);
        }
        let mut start = 0;
        while start < text.len() {
            let (end, classes) = scan_word(text, start);
            if end > start {
                self.emit(text, start..end, classes, &mut each);
            }
            start = end + 1;
        }
    }

    fn tokenize_chinese(&mut self, text: &[u8], mut each: &mut dyn FnMut(Token)) {
        chinese::split(text, chinese::HAS_DICTIONARY, &mut |span| {
            self.emit(text, span, CAPITAL_OR_WIDE | ESCAPE, &mut each);
        });
    }

    #[inline]
    fn emit(&mut self, text: &[u8], span: Range<usize>, classes: u8, each: &mut impl FnMut(Token)) {
        let mut term = &text[span.clone()];
        if classes & (CONTROL | ESCAPE) != 0 {
            strip(term, &mut self.plain);
            term = &self.plain;
        }
        if classes & CAPITAL_OR_WIDE != 0 {
            self.lowered.clear();
            push_lowercase(term, &mut self.lowered);
            term = &self.lowered;
        }
        // Chinese documents keep their stop words, as they do in RediSearch.
        let is_stop_word = self.stop_words.contains(term) && self.language != Language::Chinese;
        if !term.is_empty() && !is_stop_word {
            self.position = self.position.saturating_add(1);
            each(Token { term, position: self.position, span });
        }
    }
}

/// Where the word at `at` ends, and the classes of its bytes.
#[inline]
fn scan_word(text: &[u8], mut at: usize) -> (usize, u8) {
    let mut seen = 0;
    while let Some(&byte) = text.get(at) {
        let class = CLASSES[usize::from(byte)];
        if class & (SEPARATOR | ESCAPE) != 0 {
            if class == SEPARATOR {
                break;
            }
            seen |= CAPITAL_OR_WIDE;
            at += 1;
        }
        seen |= class;
        at += 1;
    }
    (at.min(text.len()), seen)
}

/// Copies a word without its escapes and control characters.
fn strip(word: &[u8], out: &mut Vec<u8>) {
    out.clear();
    let mut is_escaped = false;
    for &byte in word {
        is_escaped = byte == b'\\' && !is_escaped;
        if !is_escaped && !byte.is_ascii_control() {
            out.push(byte);
        }
    }
}
