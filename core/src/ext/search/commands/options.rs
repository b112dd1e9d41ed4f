//! The options that every kind of query takes.

use ruddle_search::document::Format;
use ruddle_search::matching::Scorer;
use ruddle_search::query::Parameters;
use ruddle_search::{Code, Effort, Error, Result, Words};

use crate::config::Config;
use crate::ext::search::settings::SearchSettings;

/// From this dialect on, a JSON path gives all that it finds.
const MULTI_VALUE_DIALECT: u8 = 3;

#[derive(Clone)]
pub struct Options<'a> {
    pub dialect: u8,
    has_dialect: bool,
    pub parameters: Parameters,
    pub timeout_ms: u64,
    /// FORMAT EXPAND.
    pub is_expanded: bool,
    pub is_verbatim: bool,
    pub keeps_stop_words: bool,
    pub language: Option<&'a [u8]>,
    pub expander: Option<&'a [u8]>,
    /// A name that was given, or else the setting.
    pub scorer: Option<&'a [u8]>,
    pub default_scorer: Scorer,
    pub tanh_factor: u64,
    pub min_prefix: usize,
    pub slop: Option<u32>,
    pub in_order: bool,
    pub in_fields: &'a [&'a [u8]],
    pub in_keys: Option<&'a [&'a [u8]]>,
    pub payload: &'a [u8],
    /// False where tags only filter.
    pub scores_tags: bool,
}

pub fn refusal<T>(message: &'static str) -> Result<T> {
    Err(Error::fixed(Code::ParseArgs, message))
}

impl<'a> Options<'a> {
    pub fn new(config: &Config) -> Self {
        let settings: &SearchSettings = config.extension();
        Self {
            dialect: settings.default_dialect,
            has_dialect: false,
            parameters: Parameters::default(),
            timeout_ms: settings.timeout,
            is_expanded: false,
            is_verbatim: false,
            keeps_stop_words: false,
            language: None,
            expander: None,
            scorer: None,
            default_scorer: Scorer::named(settings.default_scorer.as_bytes()).unwrap_or_default(),
            tanh_factor: settings.bm25_tanh_factor,
            min_prefix: settings.min_prefix,
            slop: None,
            in_order: false,
            in_fields: &[],
            in_keys: None,
            payload: b"",
            scores_tags: true,
        }
    }

    /// Reads the next option, if it is one of these.
    pub fn take(&mut self, words: &mut Words<'a>) -> Result<bool> {
        let mut rest = *words;
        let Ok(option) = rest.word() else { return Ok(false) };
        let option = &*String::from_utf8_lossy(option).to_ascii_uppercase();
        let bad = |cause: ruddle_search::BadWord| cause.of(option);
        match option {
            "VERBATIM" => self.is_verbatim = true,
            "NOSTOPWORDS" => self.keeps_stop_words = true,
            "INORDER" => self.in_order = true,
            "LANGUAGE" => self.language = Some(rest.word().map_err(bad)?),
            "EXPANDER" => self.expander = Some(rest.word().map_err(bad)?),
            "SCORER" => self.scorer = Some(rest.word().map_err(bad)?),
            "PAYLOAD" => self.payload = rest.word().map_err(bad)?,
            "INFIELDS" => self.in_fields = rest.list().map_err(bad)?,
            "INKEYS" => self.in_keys = Some(rest.list().map_err(bad)?),
            "SLOP" => {
                self.slop =
                    Some(rest.number().map_err(bad)?).filter(|&it| it > -1.0).map(|it| it as u32)
            }
            "PARAMS" => self.parameters.read(&mut rest)?,
            "DIALECT" if rest.is_empty() => return refusal("Need an argument for DIALECT"),
            "DIALECT" => match rest.count() {
                Ok(dialect @ 1..=4) => (self.dialect, self.has_dialect) = (dialect as u8, true),
                _ => return refusal("DIALECT requires a non negative integer >=1 and <= 4"),
            },
            "TIMEOUT" if rest.is_empty() => return refusal("Need argument for TIMEOUT"),
            "TIMEOUT" => match rest.count() {
                Ok(ms) => self.timeout_ms = ms as u64,
                Err(_) => return refusal("TIMEOUT requires a non negative integer"),
            },
            "BM25STD_TANH_FACTOR" if rest.is_empty() => {
                return refusal("Need an argument for BM25STD_TANH_FACTOR");
            }
            "BM25STD_TANH_FACTOR" => match rest.count() {
                Ok(factor @ 1..=10_000) => self.tanh_factor = factor as u64,
                _ => return refusal("BM25STD_TANH_FACTOR must be between 1 and 10000 inclusive"),
            },
            "FORMAT" => {
                let missing = Error::fixed(Code::BadValue, "Need an argument for FORMAT");
                let name = rest.peek().ok_or(missing)?;
                self.is_expanded = rest.take("EXPAND");
                if !self.is_expanded && !rest.take("STRING") {
                    return Err(Error::quoting(
                        Code::ParseArgs,
                        "FORMAT ",
                        name,
                        " is not supported",
                    ));
                }
            }
            _ => return Ok(false),
        }
        if self.is_expanded && self.has_dialect && self.dialect < MULTI_VALUE_DIALECT {
            return Err(Error::fixed(Code::Limit, "EXPAND format requires dialect 3 or greater"));
        }
        *words = rest;
        Ok(true)
    }

    pub fn effort(&self) -> Effort {
        Effort::for_ms(self.timeout_ms)
    }

    pub fn format(&self) -> Format {
        match self.dialect {
            _ if self.is_expanded => Format::Expanded,
            MULTI_VALUE_DIALECT.. => Format::All,
            _ => Format::First,
        }
    }
}
