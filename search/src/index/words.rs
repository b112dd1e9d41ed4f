//! Turning the TEXT fields of one document into postings.

use super::dictionary::{Dictionary, TermId};
use super::postings::Occurrence;
use crate::DocId;
use crate::schema::{Field, Schema, TextOptions};
use crate::text::{Language, Synonyms, Token, Tokenizer, sound_term};

/// A stem counts for this share of its field's weight, and for no less than one.
const STEM_SHARE: f32 = 0.2;

/// The settings that decide which terms a text has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Analysis {
    pub min_stem_bytes: usize,
    pub min_sound_bytes: usize,
    /// How far apart the values of a JSON array stand, so that no phrase runs from one into the next.
    pub gap_between_values: u32,
}

impl Default for Analysis {
    fn default() -> Self {
        Self { min_stem_bytes: 4, min_sound_bytes: 3, gap_between_values: 100 }
    }
}

#[derive(Clone, Copy)]
struct Sighting {
    term: TermId,
    position: u32,
    weight: u32,
    bit: u8,
}

pub struct Words<'a> {
    schema: &'a Schema,
    synonyms: &'a Synonyms,
    analysis: Analysis,
    language: Language,
    terms: &'a mut Dictionary,
    sightings: Vec<Sighting>,
    /// The last that was taken.
    position: u32,
    length: u32,
}

impl<'a> Words<'a> {
    pub fn new(
        schema: &'a Schema,
        synonyms: &'a Synonyms,
        analysis: Analysis,
        language: Language,
        terms: &'a mut Dictionary,
    ) -> Self {
        let sightings = Vec::with_capacity(64);
        Self { schema, synonyms, analysis, language, terms, sightings, position: 0, length: 0 }
    }

    pub fn add(&mut self, field: &Field, options: &TextOptions, texts: &[impl AsRef<[u8]>]) {
        let Some(bit) = options.bit else { return };
        let mut tokenizer = Tokenizer::new(self.language, &self.schema.stop_words);
        tokenizer.position = self.position;
        for (at, text) in texts.iter().enumerate() {
            if at > 0 {
                let gap = self.analysis.gap_between_values.saturating_sub(1);
                tokenizer.position = tokenizer.position.saturating_add(gap);
            }
            tokenizer.tokenize(text.as_ref(), |token| {
                if !token.term.is_empty() || field.indexes_empty {
                    self.add_token(&token, options, bit);
                }
            });
        }
        self.position = tokenizer.position;
    }

    #[inline]
    fn add_token(
        &mut self,
        &Token { term: text, position, .. }: &Token,
        options: &TextOptions,
        bit: u8,
    ) {
        let weight = (options.weight as u32).max(1);
        let word = Sighting { term: self.terms.find_or_add(text), position, weight, bit };
        self.length = self.length.saturating_add(weight);
        self.sightings.push(word);
        if options.is_stemmed
            && text.len() >= self.analysis.min_stem_bytes
            && let Some(term) = self.stem(word.term, text)
        {
            let weight = ((options.weight as f32 * STEM_SHARE) as u32).max(1);
            self.sightings.push(Sighting { term, weight, ..word });
        }
        for group in self.synonyms.group_terms(text) {
            self.sightings.push(Sighting { term: self.terms.find_or_add(group), ..word });
        }
        if options.is_phonetic
            && text.len() >= self.analysis.min_sound_bytes
            && let Some(sound) = sound_term(text)
        {
            self.sightings.push(Sighting { term: self.terms.find_or_add(&sound), ..word });
        }
    }

    /// The dictionary remembers stems in the index's own language.
    #[inline]
    fn stem(&mut self, word: TermId, text: &[u8]) -> Option<TermId> {
        let is_usual = self.language == self.schema.language;
        let stem = self.terms.known_stem(word).filter(|_| is_usual).unwrap_or_else(|| {
            let stem = self.language.stem_term(text).map_or(word, |it| self.terms.find_or_add(&it));
            if is_usual {
                self.terms.note_stem(word, stem);
            }
            stem
        });
        (stem != word).then_some(stem)
    }

    /// Returns the document's length, and the frequency of its commonest term.
    pub fn post(mut self, doc: DocId) -> (u32, u32) {
        let (flags, mut positions, mut max_frequency) = (self.schema.flags, Vec::new(), 0);
        self.sightings.sort_unstable_by_key(|it| u64::from(it.term) << 32 | u64::from(it.position));
        for run in self.sightings.chunk_by(|one, next| one.term == next.term) {
            let frequency = run.iter().fold(0, |sum: u32, it| sum.saturating_add(it.weight));
            max_frequency = max_frequency.max(frequency);
            positions.clear();
            if !flags.no_offsets {
                positions.extend(run.iter().map(|it| it.position));
            }
            let occurrence = Occurrence {
                frequency: if flags.no_frequencies { 1 } else { frequency },
                fields: run.iter().fold(0, |mask, it| mask | 1 << it.bit),
                positions: &positions,
            };
            self.terms.push(run[0].term, doc, occurrence);
        }
        (self.length, max_frequency)
    }
}
