//! The steps of a pipeline, as a command spells them.

use super::{Name, Origin};
use crate::{BadWord, Code, Error, Result, Words};

const MAX_SORT_KEYS: usize = 8;
/// Each can put lists inside lists, so this bounds the depth of a value.
const MAX_GROUPINGS: usize = 64;

/// The settings that bound LIMIT.
#[derive(Clone, Copy)]
pub struct Limits {
    pub offset: usize,
    pub count: usize,
}

#[derive(Default)]
pub struct Steps<'a> {
    pub(super) all: Vec<Step<'a>>,
    /// Whether a name needs its `@`, as in FT.HYBRID.
    pub(super) is_strict: bool,
    /// The place of the SORTBY or LIMIT since the last GROUPBY. They are one step, wherever they are.
    arrangement: Option<usize>,
    groupings: usize,
}

pub(super) enum Step<'a> {
    /// A property that the query itself gives.
    Provide(Name, Origin),
    Load {
        path: &'a [u8],
        name: &'a [u8],
    },
    LoadAll,
    Apply {
        expression: &'a [u8],
        name: &'a [u8],
    },
    Filter(&'a [u8]),
    Group {
        names: Vec<&'a [u8]>,
        reductions: Vec<Reduction<'a>>,
    },
    Arrange(Arrangement<'a>),
}

pub(super) struct Reduction<'a> {
    pub reducer: &'a [u8],
    pub arguments: &'a [&'a [u8]],
    pub name: Name,
}

#[derive(Default)]
pub(super) struct Arrangement<'a> {
    /// Each name, and whether it is descending.
    pub keys: Vec<(&'a [u8], bool)>,
    /// Without keys, the best score comes first.
    pub is_ranked: bool,
    pub offset: usize,
    pub count: Option<usize>,
}

fn refusal(message: &'static str) -> Error {
    Error::fixed(Code::ParseArgs, message)
}

/// A property's name, or a JSON path.
pub(super) fn unprefixed<'a>(word: &'a [u8], is_strict: bool, step: &str) -> Result<&'a [u8]> {
    if is_strict && !matches!(word, [b'@' | b'$', ..]) {
        let before =
            "Missing prefix: name requires '@' prefix, JSON path require '$' prefix, got: ";
        return Err(Error::quoting(Code::ParseArgs, before, word, &format!(" in {step}")));
    }
    Ok(word.strip_prefix(b"@").unwrap_or(word))
}

impl<'a> Steps<'a> {
    pub fn strict() -> Self {
        Self { is_strict: true, ..Self::default() }
    }

    /// Reads a step of FT.AGGREGATE, if one is next.
    pub fn take(&mut self, words: &mut Words<'a>, limits: Limits) -> Result<bool> {
        if words.take("LIMIT") {
            if words.0.len() < 2 {
                return Err(refusal("LIMIT requires two arguments"));
            }
            let mut number = || words.count().or(Err(refusal("LIMIT needs two numeric arguments")));
            self.limit(number()?, number()?, limits)?;
        } else if words.take("SORTBY") {
            self.take_sorting(words)?;
        } else if words.take("GROUPBY") {
            self.group(words.list().map_err(|bad| bad.of("GROUPBY"))?, words)?;
        } else if words.take("APPLY") {
            self.apply(words.word().map_err(|bad| bad.of("APPLY/FILTER"))?, words)?;
        } else if words.take("FILTER") {
            self.filter(words.word().map_err(|bad| bad.of("APPLY/FILTER"))?);
        } else if words.take("LOAD") {
            self.take_load(words)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    pub fn take_load(&mut self, words: &mut Words<'a>) -> Result {
        if words.take("*") {
            self.all.push(Step::LoadAll);
            return Ok(());
        }
        let mut paths = Words(words.list().map_err(|bad| match bad {
            BadWord::Missing if self.is_strict => refusal("Not enough arguments for LOAD"),
            BadWord::Malformed => {
                refusal("Bad arguments for LOAD: Expected number of fields or `*`")
            }
            bad => bad.of("LOAD"),
        })?);
        while let Ok(path) = paths.word() {
            let path = unprefixed(path, self.is_strict, "LOAD")?;
            let name = match paths.take("AS") {
                true if paths.take("AS") => return Err(refusal("Alias for LOAD cannot be `AS`")),
                true => paths
                    .word()
                    .or(Err(refusal("LOAD path AS name - must be accompanied with NAME")))?,
                false => path,
            };
            self.all.push(Step::Load { path, name });
        }
        Ok(())
    }

    /// `words` may go on with its name.
    pub fn apply(&mut self, expression: &'a [u8], words: &mut Words<'a>) -> Result {
        let name = if words.take("AS") { words.word() } else { Ok(expression) };
        self.all
            .push(Step::Apply { expression, name: name.or(Err(refusal("AS needs argument")))? });
        Ok(())
    }

    pub fn filter(&mut self, expression: &'a [u8]) {
        self.all.push(Step::Filter(expression));
    }

    /// `words` may go on with its reducers.
    pub fn group(&mut self, properties: &[&'a [u8]], words: &mut Words<'a>) -> Result {
        let name = |&word: &&'a [u8]| {
            word.strip_prefix(b"@").ok_or_else(|| {
                let before = b"Bad arguments for GROUPBY: Unknown property `";
                Error::new(
                    Code::ParseArgs,
                    [before, word, b"`. Did you mean `@", word, b"`?"].concat(),
                )
            })
        };
        let names = properties.iter().map(name).collect::<Result<_>>()?;
        let mut reductions = Vec::new();
        while words.take("REDUCE") {
            let reducer = words.word().map_err(|bad| bad.of("REDUCE"))?;
            let arguments =
                words.list().map_err(|bad| bad.of(&String::from_utf8_lossy(reducer)))?;
            let name = match words.take("AS") {
                true => words.word().map_err(|bad| bad.of("AS"))?.into(),
                false => generated_name(reducer, arguments),
            };
            reductions.push(Reduction { reducer, arguments, name });
        }
        self.groupings += 1;
        if self.groupings > MAX_GROUPINGS {
            let message = format!("A pipeline has at most {MAX_GROUPINGS} GROUPBY steps");
            return Err(Error::new(Code::Limit, message));
        }
        self.all.push(Step::Group { names, reductions });
        self.arrangement = None;
        Ok(())
    }

    pub fn limit(&mut self, offset: usize, count: usize, limits: Limits) -> Result {
        let excess = match (offset, count) {
            (1.., 0) => "The `offset` of the LIMIT must be 0 when `num` is 0".into(),
            _ if count > limits.count => format!("LIMIT exceeds maximum of {}", limits.count),
            _ if offset > limits.offset => format!("OFFSET exceeds maximum of {}", limits.offset),
            _ => {
                let arrangement = self.arrangement();
                (arrangement.offset, arrangement.count) = (offset, Some(count));
                return Ok(());
            }
        };
        Err(Error::new(Code::Limit, excess))
    }

    fn take_sorting(&mut self, words: &mut Words<'a>) -> Result {
        self.sort(words.list().map_err(|bad| bad.of("SORTBY"))?)?;
        if words.take("MAX") {
            let count = words.count().map_err(|_| BadWord::Malformed.of("MAX"))?;
            self.arrangement().count = (count > 0).then_some(count);
        }
        Ok(())
    }

    pub fn sort(&mut self, words: &[&'a [u8]]) -> Result {
        let mut keys = Vec::new();
        for &word in words {
            let direction = ["ASC", "DESC"].map(|it| word.eq_ignore_ascii_case(it.as_bytes()));
            match (keys.last_mut(), direction) {
                (Some((_, is_descending)), [true, is] | [_, is @ true]) => *is_descending = is,
                _ if self.is_strict || word.starts_with(b"@") => {
                    keys.push((unprefixed(word, self.is_strict, "SORTBY")?, false));
                }
                _ => {
                    let before = "MISSING ASC or DESC after sort field (";
                    return Err(Error::quoting(Code::ParseArgs, before, word, ")"));
                }
            }
        }
        if keys.len() > MAX_SORT_KEYS {
            let message = format!("Cannot sort by more than {MAX_SORT_KEYS} fields");
            return Err(Error::new(Code::Limit, message));
        }
        if !keys.is_empty() && !std::mem::replace(&mut self.arrangement().keys, keys).is_empty() {
            return Err(refusal(
                "Multiple SORTBY steps are not allowed. Sort multiple fields in a single step",
            ));
        }
        Ok(())
    }

    /// Puts the best scores first, unless SORTBY says otherwise.
    pub fn rank(&mut self) {
        self.arrangement().is_ranked = true;
    }

    /// Starts the rows with properties that the query gives.
    pub fn provide(&mut self, properties: Vec<(Name, Origin)>) {
        self.all.splice(..0, properties.into_iter().map(|(name, it)| Step::Provide(name, it)));
        self.arrangement = None;
    }

    /// Lays a row out as FT.HYBRID does: the text's score, all that is loaded, the vector's score and
    /// the combined one. Each score is there only if it has a name.
    pub fn provide_fused(&mut self, [text, vector, combined]: [Option<&[u8]>; 3]) {
        let is_load = |step: &mut Step| matches!(step, Step::Load { .. } | Step::LoadAll);
        let mut loads: Vec<_> = self.all.extract_if(.., is_load).collect();
        if loads.is_empty() {
            loads.extend([&b"__key"[..], b"__score"].map(|path| Step::Load { path, name: path }));
        }
        let mut score = combined.is_none().then_some(Origin::Score);
        let loads = loads.into_iter().map(|load| match (&load, &mut score) {
            (Step::Load { path: b"__score", name }, score @ Some(_)) => {
                *score = None;
                Step::Provide((*name).into(), Origin::Score)
            }
            _ => load,
        });
        let named = |name: Option<&[u8]>, origin| name.map(|it| Step::Provide(it.into(), origin));
        let last = [named(vector, Origin::Yield(1)), named(combined, Origin::Score)];
        let first = named(text, Origin::Yield(0)).into_iter().chain(loads);
        self.all.splice(..0, first.chain(last.into_iter().flatten()));
        self.arrangement = None;
    }

    fn arrangement(&mut self) -> &mut Arrangement<'a> {
        let place = *self.arrangement.get_or_insert(self.all.len());
        if place == self.all.len() {
            self.all.push(Step::Arrange(Arrangement::default()));
        }
        let Step::Arrange(arrangement) = &mut self.all[place] else { unreachable!() };
        arrangement
    }
}

fn generated_name(reducer: &[u8], arguments: &[&[u8]]) -> Name {
    let arguments: Vec<_> =
        arguments.iter().map(|it| it.strip_prefix(b"@").unwrap_or(it)).collect();
    [b"__generated_alias", reducer, &arguments.join(&b',')].concat().to_ascii_lowercase().into()
}
