//! Turning each word of a query into a union with its synonyms, its sound and its stem.

use super::{Context, Kind, MAX_TOKENS, Node};
use crate::schema::{ALL_FIELDS, FieldMask};
use crate::text::{
    HAS_CHINESE_DICTIONARY, Language, PatternKind, STEM_MARK, StopWords, Tokenizer, sound_term,
};
use crate::{Code, Error, Result};

/// What EXPANDER names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Expander {
    #[default]
    All,
    Stems,
    Sounds,
    Synonyms,
    /// An unknown name is no error.
    None,
}

impl Expander {
    pub fn from_name(name: &[u8]) -> Self {
        match name {
            b"DEFAULT" => Self::All,
            b"SBSTEM" => Self::Stems,
            b"PHONETIC" => Self::Sounds,
            b"SYNONYM" => Self::Synonyms,
            _ => Self::None,
        }
    }
}

pub fn expand(root: &mut Node, context: &Context) -> Result {
    let mut expansion = Expansion { context, stemmed: 0, phonetic: 0, terms: 0 };
    for (field, options) in context.schema.text_fields(ALL_FIELDS) {
        expansion.stemmed |= if options.is_stemmed { field.mask() } else { 0 };
        expansion.phonetic |= if options.is_phonetic { field.mask() } else { 0 };
    }
    if context.language == Language::Chinese && !HAS_CHINESE_DICTIONARY {
        expansion.spell_out(root)?;
    }
    if context.is_verbatim { Ok(()) } else { expansion.visit(root) }
}

struct Expansion<'a> {
    context: &'a Context<'a>,
    stemmed: FieldMask,
    phonetic: FieldMask,
    /// How many have been added.
    terms: usize,
}

impl Expansion<'_> {
    fn visit(&mut self, node: &mut Node) -> Result {
        if node.is_verbatim || node.fields != ALL_FIELDS && node.fields & self.stemmed == 0 {
            return Ok(());
        }
        let mut choices = match &node.kind {
            Kind::Term { term, .. } if !term.is_empty() => self.choices(term, node)?,
            _ => return node.children_mut().iter_mut().try_for_each(|child| self.visit(child)),
        };
        if !choices.is_empty() {
            let fields = node.fields;
            choices.insert(0, node.take());
            *node = Node { fields, ..Kind::Union(choices).into() };
        }
        Ok(())
    }

    /// What else a word's node should match.
    fn choices(&mut self, term: &[u8], node: &Node) -> Result<Vec<Node>> {
        let Context { expander, language, synonyms, .. } = *self.context;
        let is_on = |part| expander == Expander::All || expander == part;
        let mut choices = Vec::new();
        if is_on(Expander::Synonyms) {
            for group in synonyms.group_terms(term) {
                choices.push(self.added(group.to_vec(), node.fields)?);
            }
        }
        let has_sounds = node.fields & self.phonetic != 0;
        if expander == Expander::All && node.phonetic.is_some() && !has_sounds {
            return Err(Error::fixed(Code::BadQuery, "field does not support phonetics"));
        }
        let is_sounded = expander == Expander::Sounds
            || expander == Expander::All && node.phonetic.unwrap_or(has_sounds);
        if is_sounded && let Some(sound) = sound_term(term) {
            choices.push(self.added(sound, node.fields)?);
        }
        if !is_on(Expander::Stems) {
            return Ok(choices);
        }
        if language == Language::Chinese {
            let words = self.chinese_words(term, node.fields)?;
            choices.push(Node { fields: node.fields, ..Node::all_of(words) });
        } else if let Some(stem) = language.stem(term) {
            let fields =
                if node.fields == ALL_FIELDS { ALL_FIELDS } else { node.fields & self.stemmed };
            choices.push(self.added([&[STEM_MARK], &stem[..]].concat(), fields)?);
            if stem != term {
                choices.push(self.added(stem, fields)?);
            }
        }
        Ok(choices)
    }

    fn added(&mut self, term: Vec<u8>, fields: FieldMask) -> Result<Node> {
        self.terms += 1;
        if self.terms > MAX_TOKENS {
            let message = format!("Query expands to over {MAX_TOKENS} terms");
            return Err(Error::new(Code::Limit, message));
        }
        Ok(Node { fields, ..Kind::Term { term, is_expansion: true }.into() })
    }

    fn chinese_words(&mut self, text: &[u8], fields: FieldMask) -> Result<Vec<Node>> {
        let mut words = Vec::new();
        Tokenizer::new(Language::Chinese, &StopWords::new([])).tokenize(text, |token| {
            if words.len() <= MAX_TOKENS {
                words.push(token.term.to_vec());
            }
        });
        words.into_iter().map(|word| self.added(word, fields)).collect()
    }

    /// Where each ideograph is indexed by itself, a word or a part of one is a phrase of them.
    fn spell_out(&mut self, node: &mut Node) -> Result {
        use PatternKind::{Infix, Prefix, Suffix};
        let text = match &node.kind {
            Kind::Term { term, .. } => term,
            Kind::Pattern(pattern) if matches!(pattern.kind, Prefix | Suffix | Infix) => {
                &pattern.text
            }
            _ => return node.children_mut().iter_mut().try_for_each(|child| self.spell_out(child)),
        };
        let children = self.chinese_words(text, node.fields)?;
        if !text.is_ascii() && children.len() > 1 {
            node.kind = Kind::Intersection { children, is_exact: true };
            node.is_verbatim = true;
        }
        Ok(())
    }
}
