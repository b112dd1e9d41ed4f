//! From text to the terms that an index holds.
//!
//! A word's stem, its sound and its groups of synonyms are terms too. Each kind starts with a
//! punctuation mark, which a word holds only if it was escaped.

mod chinese;
mod folding;
mod language;
mod pattern;
mod sound;
mod stop_words;
mod synonyms;
mod tagalog;
mod tags;
#[cfg(test)]
mod tests;
mod tokenizer;

pub(crate) use chinese::HAS_DICTIONARY as HAS_CHINESE_DICTIONARY;
pub(crate) use folding::{fold_character, is_space, unescape};
pub use folding::{fold_for_sorting, lowercase, push_lowercase};
pub use language::Language;
pub(crate) use pattern::{Edits, characters};
pub use pattern::{Matcher, Pattern, PatternKind, Verdict};
pub use sound::sound_term;
pub use stop_words::StopWords;
pub use synonyms::Synonyms;
pub use tags::split_tags;
pub(crate) use tokenizer::is_separator;
pub use tokenizer::{Token, Tokenizer};

pub const STEM_MARK: u8 = b'+';
pub const SOUND_MARK: u8 = b'<';
pub const SYNONYM_MARK: u8 = b'~';

/// Whether a term stands for a stem, a sound or a group of synonyms.
pub fn is_derived(term: &[u8]) -> bool {
    matches!(term.first(), Some(&(STEM_MARK | SOUND_MARK | SYNONYM_MARK)))
}
