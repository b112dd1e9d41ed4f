//! The languages, and the stems of their words.
//!
//! RediSearch stems as Snowball 2.1 does, which no one crate has. Each language takes the crate
//! whose algorithm gives 2.1's published stems. French takes the nearer of the two.

use std::borrow::Cow;

use rust_stemmers::{Algorithm, Stemmer};
use waken_snowball::{SnowballEnv, algorithms};

use super::STEM_MARK;

/// No language has longer words, and some algorithms take quadratic time.
const MAX_STEMMED_BYTES: usize = 4096;

macro_rules! stemmer {
    ($word:ident, none) => {
        return None
    };
    ($word:ident, own $name:ident) => {
        super::$name::stem($word).into()
    };
    ($word:ident, older $name:ident) => {
        Stemmer::create(Algorithm::$name).stem($word)
    };
    ($word:ident, newer $name:ident) => {
        run($word, algorithms::$name::stem)
    };
}

macro_rules! languages {
    ($($(#[$mark:meta])* $language:ident $name:literal ($($stemmer:tt)*),)*) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub enum Language {
            $($(#[$mark])* $language,)*
        }

        impl Language {
            const ALL: &[Self] = &[$(Self::$language,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$language => $name,)*
                }
            }

            fn stem_text(self, word: &str) -> Option<Cow<'_, str>> {
                Some(match self {
                    $(Self::$language => stemmer!(word, $($stemmer)*),)*
                })
            }
        }
    };
}

languages! {
    Arabic "arabic" (newer arabic_stemmer),
    Armenian "armenian" (newer armenian_stemmer),
    Basque "basque" (newer basque_stemmer),
    Catalan "catalan" (newer catalan_stemmer),
    Chinese "chinese" (none),
    Danish "danish" (newer danish_stemmer),
    Dutch "dutch" (older Dutch),
    #[default]
    English "english" (older English),
    Finnish "finnish" (newer finnish_stemmer),
    French "french" (newer french_stemmer),
    German "german" (older German),
    Greek "greek" (newer greek_stemmer),
    Hindi "hindi" (newer hindi_stemmer),
    Hungarian "hungarian" (newer hungarian_stemmer),
    Indonesian "indonesian" (newer indonesian_stemmer),
    Irish "irish" (newer irish_stemmer),
    Italian "italian" (older Italian),
    Lithuanian "lithuanian" (newer lithuanian_stemmer),
    Nepali "nepali" (newer nepali_stemmer),
    Norwegian "norwegian" (older Norwegian),
    Portuguese "portuguese" (newer portuguese_stemmer),
    Romanian "romanian" (older Romanian),
    Russian "russian" (newer russian_stemmer),
    Serbian "serbian" (newer serbian_stemmer),
    Spanish "spanish" (older Spanish),
    Swedish "swedish" (older Swedish),
    Tagalog "tagalog" (own tagalog),
    Tamil "tamil" (newer tamil_stemmer),
    Turkish "turkish" (older Turkish),
    Yiddish "yiddish" (newer yiddish_stemmer),
}

fn run(word: &str, algorithm: fn(&mut SnowballEnv) -> bool) -> Cow<'_, str> {
    let mut state = SnowballEnv::create(word);
    algorithm(&mut state);
    state.get_current()
}

impl Language {
    pub fn from_name(name: &[u8]) -> Option<Self> {
        Self::ALL.iter().copied().find(|it| name.eq_ignore_ascii_case(it.name().as_bytes()))
    }

    /// A term's stem, which may be the term itself. `None` if it cannot be stemmed.
    pub fn stem(self, term: &[u8]) -> Option<Vec<u8>> {
        let word = str::from_utf8(term).ok().filter(|word| word.len() <= MAX_STEMMED_BYTES)?;
        Some(self.stem_text(word)?.into_owned().into_bytes())
    }

    /// The marked term that a word is also indexed under. A word that is its own stem has none.
    pub fn stem_term(self, term: &[u8]) -> Option<Vec<u8>> {
        let mut stem = self.stem(term).filter(|stem| stem != term)?;
        stem.insert(0, STEM_MARK);
        Some(stem)
    }
}
