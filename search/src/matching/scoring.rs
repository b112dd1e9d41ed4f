//! The scorers, and the account that EXPLAINSCORE gives of a score.

use std::fmt::Arguments;

use super::cursor::{Cursor, Kind};
use super::proximity::spread;
use crate::DocId;
use crate::index::documents::Documents;

/// BM25's saturation of frequency. It has the precision that gives RediSearch's last digits.
const K1: f64 = 1.2_f32 as f64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scorer {
    #[default]
    Bm25Std,
    /// Divided by the best score of the query.
    Bm25StdNorm,
    Bm25StdTanh,
    Bm25,
    TfIdf,
    TfIdfDocNorm,
    DisMax,
    DocScore,
    Hamming,
}

impl Scorer {
    pub const NAMES: [(&str, Self); 9] = [
        ("BM25STD", Self::Bm25Std),
        ("BM25STD.NORM", Self::Bm25StdNorm),
        ("BM25STD.TANH", Self::Bm25StdTanh),
        ("BM25", Self::Bm25),
        ("TFIDF", Self::TfIdf),
        ("TFIDF.DOCNORM", Self::TfIdfDocNorm),
        ("DISMAX", Self::DisMax),
        ("DOCSCORE", Self::DocScore),
        ("HAMMING", Self::Hamming),
    ];

    pub fn named(name: &[u8]) -> Option<Self> {
        Self::NAMES.iter().find(|(known, _)| known.as_bytes() == name).map(|(_, scorer)| *scorer)
    }

    fn is_standard(self) -> bool {
        matches!(self, Self::Bm25Std | Self::Bm25StdNorm | Self::Bm25StdTanh)
    }

    /// The inverse document frequency of a term that `having` of `all` documents have.
    pub(super) fn rarity(self, all: usize, having: usize) -> f64 {
        if self.is_standard() {
            let (others, having) = (all.saturating_sub(having) as f64, having as f64);
            libm::log(1.0 + (others + 0.5) / (having + 0.5))
        } else {
            (1 + (all + 1) / having.max(1)).ilog2().into()
        }
    }
}

/// A line, and the lines that it rests on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Explanation {
    pub text: String,
    pub reasons: Vec<Explanation>,
}

/// Where the lines go, if anybody has asked for them.
pub trait Notes: Default {
    /// Makes all that has been noted the reasons of a new line.
    fn conclude(&mut self, line: Arguments);
    fn append(&mut self, other: Self);
}

impl Notes for () {
    #[inline(always)]
    fn conclude(&mut self, _: Arguments) {}

    #[inline(always)]
    fn append(&mut self, (): Self) {}
}

impl Notes for Vec<Explanation> {
    fn conclude(&mut self, line: Arguments) {
        let reasons = std::mem::take(self);
        self.push(Explanation { text: line.to_string(), reasons });
    }

    fn append(&mut self, other: Self) {
        self.extend(other);
    }
}

pub struct Scoring<'a> {
    pub scorer: Scorer,
    pub documents: &'a Documents,
    pub mean_length: f64,
    pub tanh_factor: u64,
    /// What HAMMING compares each document's payload with.
    pub payload: &'a [u8],
}

/// A match that has no children.
#[derive(Clone, Copy)]
struct Leaf<'a> {
    weight: f64,
    frequency: u32,
    source: Source<'a>,
}

#[derive(Clone, Copy)]
enum Source<'a> {
    Term { text: &'a [u8], rarity: f64 },
    Wildcard,
    Filter,
}

impl Scoring<'_> {
    /// The score of the document that the root is at.
    #[inline]
    pub fn score(&self, root: &Cursor, notes: &mut impl Notes) -> f64 {
        let (doc, norms) = (root.doc, self.documents.norms(root.doc));
        let own = f64::from(norms.score);
        match self.scorer {
            Scorer::Bm25Std | Scorer::Bm25StdNorm | Scorer::Bm25StdTanh => {
                let words = self.weigh(root, root.weight, norms.length, notes);
                let score = own * words;
                notes.conclude(format_args!(
                    "Final BM25 : words BM25 {words:.2} * document score {own:.2}"
                ));
                if self.scorer != Scorer::Bm25StdTanh {
                    return score;
                }
                let factor = self.tanh_factor;
                notes.conclude(format_args!(
                    "Final Normalized BM25 : tanh(stretch factor 1/{factor} * Final BM25 {score:.2})"
                ));
                libm::tanh(1.0 / factor as f64 * score)
            }
            Scorer::Bm25 => {
                let (words, slop) = (self.weigh(root, root.weight, 0, notes), spread(root));
                notes.conclude(format_args!(
                    "Final BM25 : words BM25 {words:.2} * document score {own:.2} / slop {slop}"
                ));
                own * words / f64::from(slop)
            }
            Scorer::TfIdf => {
                let norm = self.documents.details(doc).max_frequency;
                self.tf_idf(root, own, (norm, "max frequency"), notes)
            }
            Scorer::TfIdfDocNorm => self.tf_idf(root, own, (norms.length, "length"), notes),
            Scorer::DisMax => self.weigh(root, root.weight, 0, notes),
            Scorer::DocScore => {
                notes.conclude(format_args!("Document's score is {own:.2}"));
                own
            }
            Scorer::Hamming => self.hamming(doc, notes),
        }
    }

    fn tf_idf(&self, root: &Cursor, own: f64, norm: (u32, &str), notes: &mut impl Notes) -> f64 {
        let (norm, norm_name) = norm;
        if own == 0.0 || norm == 0 {
            let zero = if own == 0.0 { "score" } else { norm_name };
            notes.conclude(format_args!("Document {zero} is 0"));
            return 0.0;
        }
        let (words, slop) = (self.weigh(root, root.weight, 0, notes), spread(root));
        notes.conclude(format_args!(
            "Final TFIDF : words TFIDF {words:.2} * document score {own:.2} / norm {norm} / slop {slop}"
        ));
        own * words / f64::from(norm) / f64::from(slop)
    }

    fn hamming(&self, doc: DocId, notes: &mut impl Notes) -> f64 {
        let (own, len) = (self.documents.details(doc).payload(), self.payload.len());
        if own.is_empty() || own.len() != len {
            notes.conclude(format_args!("Payloads provided to scorer vary in length"));
            return 0.0;
        }
        let differing = own.iter().zip(self.payload).map(|(a, b)| u64::from((a ^ b).count_ones()));
        let bits: u64 = differing.sum();
        let score = 1.0 / (bits + 1) as f64;
        notes.conclude(format_args!(
            "String length is {len}. Bit count is {bits}. Result is (1 / count + 1) = {score:.2}"
        ));
        score
    }

    /// What a cursor adds to the score of a document of some length.
    #[inline(always)]
    fn weigh(&self, cursor: &Cursor, weight: f64, length: u32, notes: &mut impl Notes) -> f64 {
        let Kind::Term(term) = &cursor.kind else {
            return self.weigh_other(cursor, weight, length, notes);
        };
        let source = Source::Term { text: term.reader.list().text(), rarity: term.rarity };
        self.weigh_leaf(Leaf { weight, frequency: term.reader.frequency, source }, length, notes)
    }

    fn weigh_other<N: Notes>(
        &self,
        cursor: &Cursor,
        weight: f64,
        length: u32,
        notes: &mut N,
    ) -> f64 {
        let leaf = |weight, frequency, source| Leaf { weight, frequency, source };
        let leaf = match &cursor.kind {
            // An optional term has the weight of its `~`, in place of its own.
            Kind::Optional(child) if child.doc == cursor.doc => {
                return self.weigh(child, weight, length, notes);
            }
            Kind::Nearest(_, filter) if self.scorer == Scorer::DisMax => {
                return self.weigh(filter, filter.weight, length, notes);
            }
            Kind::All(_) | Kind::Any(_) | Kind::Nearest(..) => {
                return self.weigh_children(cursor, weight, length, notes);
            }
            Kind::Optional(_) => leaf(0.0, 1, Source::Wildcard),
            Kind::Everything { frequency } => leaf(weight, *frequency, Source::Wildcard),
            Kind::List(list) => leaf(weight, list.frequency, Source::Filter),
            Kind::Not(_) | Kind::Nothing | Kind::Term(_) => leaf(weight, 0, Source::Filter),
        };
        self.weigh_leaf(leaf, length, notes)
    }

    #[inline(always)]
    fn weigh_children<N: Notes>(
        &self,
        parent: &Cursor,
        weight: f64,
        length: u32,
        notes: &mut N,
    ) -> f64 {
        let takes_best = self.scorer == Scorer::DisMax && matches!(parent.kind, Kind::Any(_));
        let mut total = 0.0;
        parent.each_reason(true, |child| {
            let mut own_notes = N::default();
            let part = self.weigh(child, child.weight, length, &mut own_notes);
            total = if takes_best { part.max(total) } else { total + part };
            notes.append(own_notes);
        });
        let score = weight * total;
        match self.scorer {
            Scorer::DisMax => notes.conclude(format_args!(
                "{score:.2} = Weight {weight:.2} * children DISMAX {total:.2}"
            )),
            Scorer::TfIdf | Scorer::TfIdfDocNorm => notes
                .conclude(format_args!("(Weight {weight:.2} * total children TFIDF {total:.2})")),
            _ => notes.conclude(format_args!("(Weight {weight:.2} * children BM25 {total:.2})")),
        }
        score
    }

    #[inline(always)]
    fn weigh_leaf(&self, leaf: Leaf, length: u32, notes: &mut impl Notes) -> f64 {
        if !self.scorer.is_standard() {
            return self.weigh_leaf_otherwise(leaf, notes);
        }
        let (weight, count, mean) = (leaf.weight, f64::from(leaf.frequency), self.mean_length);
        // An index with no text has nothing to rank by, and its results stay in their order.
        let (text, rarity) = match leaf.source {
            Source::Term { text, rarity } if mean > 0.0 => (text, rarity),
            Source::Wildcard if mean > 0.0 && count != 0.0 && weight != 0.0 => (&b"*"[..], 1.0),
            _ => {
                notes.conclude(format_args!("Irrelevant token -> score is 0"));
                return 0.0;
            }
        };
        let relative = f64::from(0.75 * length as f32) / mean;
        let score =
            weight * rarity * count * f64::from(1.2_f32 + 1.0) / (count + K1 * (0.25 + relative));
        notes.conclude(format_args!(
            "{}: ({score:.2} = Weight {weight:.2} * IDF {rarity:.2} * (F {count:.2} * (k1 1.2 + 1)) / \
             (F {count:.2} + k1 1.2 * (1 - b 0.75 + b 0.75 * Doc Len {length} / Average Doc Len {mean:.2})))",
            Lossy(text)
        ));
        score
    }

    fn weigh_leaf_otherwise(&self, leaf: Leaf, notes: &mut impl Notes) -> f64 {
        let Leaf { weight, frequency, source } = leaf;
        let (count, mean) = (f64::from(frequency), self.mean_length);
        let rarity = if let Source::Term { rarity, .. } = source { Some(rarity) } else { None };
        let score = match self.scorer {
            Scorer::DisMax => weight * count,
            Scorer::Bm25 => {
                weight * rarity.unwrap_or(1.0) * count / (count + K1 * (0.5 + 0.5 * mean))
            }
            _ => weight * count * rarity.unwrap_or(1.0),
        };
        let saturated = format_args!(
            "F {frequency} / (F {frequency} + k1 1.2 * (1 - b 0.5 + b 0.5 * Average Len {mean:.2}))"
        );
        match (self.scorer, rarity) {
            (Scorer::DisMax, _) => notes.conclude(format_args!(
                "DISMAX {score:.2} = Weight {weight:.2} * Frequency {frequency}"
            )),
            (Scorer::Bm25, Some(rarity)) => notes.conclude(format_args!(
                "({score:.2} = Weight {weight:.2} * IDF {rarity:.2} * {saturated})"
            )),
            (Scorer::Bm25, None) if frequency == 0 => {
                notes.conclude(format_args!("Frequency 0 -> value 0"));
            }
            (Scorer::Bm25, None) => {
                notes.conclude(format_args!("({score:.2} = Weight {weight:.2} * {saturated})"));
            }
            (_, Some(rarity)) => notes.conclude(format_args!(
                "(TFIDF {score:.2} = Weight {weight:.2} * TF {frequency} * IDF {rarity:.2})"
            )),
            (_, None) => notes.conclude(format_args!(
                "(TFIDF {score:.2} = Weight {weight:.2} * Frequency {frequency})"
            )),
        }
        score
    }
}

/// Bytes that become text only if they are printed.
struct Lossy<'a>(&'a [u8]);

impl std::fmt::Display for Lossy<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&String::from_utf8_lossy(self.0))
    }
}
