//! ARGREP: the elements whose text passes some tests.

use std::borrow::Cow;

use memchr::memmem::Finder;

use super::reads::list;
use super::{index, limit, reading, write_pair, write_unsigned};
use crate::commands::args::{Keyword, Options};
use crate::commands::spec::Row;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::ext::array::array::Array;
use crate::ext::array::pattern::{self, Pattern};
use crate::text::glob_matches;

pub const ROWS: &[Row<Handler>] = &[reading("argrep", -6, 0)
    .syntax(
        "key start end (EXACT string|MATCH string|GLOB glob:pattern|RE regex)... [AND|OR] \
         [LIMIT limit:int] [WITHVALUES] [NOCASE]",
    )
    .summary("Returns the indices of the elements that equal, contain or match some text.")
    .run(argrep)];

const MAX_TESTS: usize = 250;
const MAX_REGEX_BYTES: usize = 2048;

enum Test<'a> {
    Exact(Cow<'a, [u8]>),
    Contains(Box<Finder<'static>>),
    Glob(Cow<'a, [u8]>),
    Regex(Box<Pattern>),
}

#[derive(Default)]
struct Query<'a> {
    tests: Vec<Test<'a>>,
    needs_all: bool,
    ignores_case: bool,
    with_values: bool,
    limit: Option<u64>,
    /// The element in lower case.
    folded: Vec<u8>,
}

impl<'a> Query<'a> {
    fn parse(args: Args<'a>) -> Outcome<Self> {
        let (mut query, mut options, mut tests) = (Self::default(), Options::new(args), Vec::new());
        while let Some(option) = options.keyword() {
            match &*option {
                "AND" | "OR" => query.needs_all = &*option == "AND",
                "LIMIT" => query.limit = Some(limit(options.value()?)?),
                "WITHVALUES" => query.with_values = true,
                "NOCASE" => query.ignores_case = true,
                "EXACT" | "MATCH" | "GLOB" | "RE" => {
                    let text = options.value()?;
                    if tests.len() == MAX_TESTS {
                        let refusal = format!("ERR too many predicates, maximum is {MAX_TESTS}");
                        return Err(Error::new(refusal));
                    } else if &*option == "RE" && text.len() > MAX_REGEX_BYTES {
                        return Err(Error::new(format!(
                            "ERR regular expression is too long, maximum is {MAX_REGEX_BYTES} bytes"
                        )));
                    }
                    tests.push((option, text));
                }
                _ => return Err(Error::SYNTAX),
            }
        }
        let mut room = pattern::MAX_COMPILED_BYTES;
        for (kind, text) in tests {
            query.add_test(&kind, text, &mut room)?;
        }
        if query.tests.is_empty() { Err(Error::SYNTAX) } else { Ok(query) }
    }

    fn add_test(&mut self, kind: &Keyword, text: &'a [u8], room: &mut usize) -> Outcome {
        let folded =
            if self.ignores_case { text.to_ascii_lowercase().into() } else { Cow::from(text) };
        self.tests.push(match &**kind {
            "EXACT" => Test::Exact(folded),
            "MATCH" => Test::Contains(Finder::new(&folded).into_owned().into()),
            "GLOB" => Test::Glob(folded),
            _ => Test::Regex(Pattern::new(text, self.ignores_case, room)?.into()),
        });
        Ok(())
    }

    #[inline]
    fn accepts(&mut self, text: &[u8]) -> bool {
        let mut folded = text;
        if self.ignores_case {
            self.folded.clear();
            self.folded.extend(text.iter().map(u8::to_ascii_lowercase));
            folded = &self.folded;
        }
        let mut results = self.tests.iter_mut().map(|test| match test {
            Test::Exact(wanted) => **wanted == *folded,
            Test::Contains(finder) => finder.find(folded).is_some(),
            Test::Glob(glob) => glob_matches(glob, folded),
            Test::Regex(pattern) => pattern.is_in(text),
        });
        if self.needs_all { results.all(|passes| passes) } else { results.any(|passes| passes) }
    }
}

/// `None` is the highest index that the array has.
fn bound(argument: &[u8]) -> Outcome<Option<u64>> {
    match argument {
        b"-" => Ok(Some(0)),
        b"+" => Ok(None),
        _ => index(argument).map(Some),
    }
}

fn argrep(cx: &mut Context, args: Args) -> Outcome {
    let (ends, mut query) = ([bound(args[2])?, bound(args[3])?], Query::parse(&args[4..])?);
    let array = cx.db.read::<&Array>(args[1])?;
    let ends = ends.map(|end| end.unwrap_or_else(|| array.map_or(0, |array| array.len() - 1)));
    list(cx.reply, array, ends, query.limit.unwrap_or(u64::MAX), |out, index, element| {
        let is_accepted = element.with_text(|text| query.accepts(text));
        match (is_accepted, query.with_values) {
            (true, true) => write_pair(out, index, element),
            (true, false) => write_unsigned(out, index),
            (false, _) => {}
        }
        is_accepted
    });
    Ok(())
}
