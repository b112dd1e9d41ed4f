//! The arguments of FT.SEARCH.

use ruddle_search::highlight::Highlighting;
use ruddle_search::query::{Circle, Kind, NumberRange};
use ruddle_search::schema::{FieldKind, Schema};
use ruddle_search::{BadWord, Code, Error, Result, Words, parse_number};

use crate::commands::Args;
use crate::config::Config;
use crate::ext::search::commands::options::{Options, refusal};
use crate::ext::search::settings::SearchSettings;

pub struct Request<'a> {
    pub query: &'a [u8],
    pub options: Options<'a>,
    pub offset: usize,
    pub count: usize,
    pub order: Option<Order<'a>>,
    /// RETURN, with no name twice.
    pub returned: Option<Vec<Returned<'a>>>,
    pub highlighting: Highlighting,
    pub has_content: bool,
    pub has_scores: bool,
    pub has_explanations: bool,
    pub has_payloads: bool,
    pub has_sort_keys: bool,
    /// FILTER and GEOFILTER, each with the name of its field.
    filters: Vec<(&'a [u8], Filter)>,
}

#[derive(Clone, Copy)]
pub struct Order<'a> {
    pub name: &'a [u8],
    pub is_descending: bool,
}

pub struct Returned<'a> {
    pub path: &'a [u8],
    pub name: &'a [u8],
}

enum Filter {
    Numbers(NumberRange),
    Places(Circle),
}

impl<'a> Request<'a> {
    /// `args` start with the query.
    pub fn parse(args: Args<'a>, config: &Config) -> Result<Self> {
        let mut request = Self {
            query: args[0],
            options: Options::new(config),
            offset: 0,
            count: 10,
            order: None,
            returned: None,
            highlighting: Highlighting::default(),
            has_content: true,
            has_scores: false,
            has_explanations: false,
            has_payloads: false,
            has_sort_keys: false,
            filters: Vec::new(),
        };
        let (mut words, settings) = (Words(&args[1..]), config.extension::<SearchSettings>());
        while !words.is_empty() {
            if !request.options.take(&mut words)? {
                let position = args.len() - words.0.len();
                request.take(&mut words, position, settings.max_search_results)?;
            }
        }
        if request.has_explanations && !request.has_scores {
            return refusal("EXPLAINSCORE must be accompanied with WITHSCORES");
        }
        request.has_content &= request.returned.as_ref().is_none_or(|list| !list.is_empty());
        Ok(request)
    }

    fn take(&mut self, words: &mut Words<'a>, position: usize, max_results: usize) -> Result {
        let word = words.word().unwrap_or_default();
        let option = &*String::from_utf8_lossy(word).to_ascii_uppercase();
        match option {
            "NOCONTENT" => self.has_content = false,
            "WITHSCORES" => self.has_scores = true,
            "EXPLAINSCORE" => self.has_explanations = true,
            "WITHPAYLOADS" => self.has_payloads = true,
            "WITHSORTKEYS" => self.has_sort_keys = true,
            // The total is always exact.
            "WITHCOUNT" | "WITHOUTCOUNT" => {}
            "LIMIT" => (self.offset, self.count) = read_limit(words, max_results)?,
            "RETURN" => {
                self.returned = Some(read_returned(words.list().map_err(|it| it.of(option))?)?)
            }
            "SORTBY" if self.order.is_some() => {
                return refusal("Multiple SORTBY steps are not allowed");
            }
            "SORTBY" => {
                let Ok(name) = words.word() else { return refusal("Bad SORTBY arguments") };
                self.order =
                    Some(Order { name, is_descending: !words.take("ASC") && words.take("DESC") });
                if words.take("MAX") {
                    return refusal("SORTBY MAX is not supported by FT.SEARCH");
                }
            }
            "HIGHLIGHT" => self.highlighting.read_highlight(words)?,
            "SUMMARIZE" => self.highlighting.read_summarize(words)?,
            "FILTER" => self.filters.push(read_range(words)?),
            "GEOFILTER" => self.filters.push(read_circle(words)?),
            "ADDSCORES" => return refusal("ADDSCORES is not supported on FT.SEARCH"),
            "GROUPBY" | "APPLY" | "LOAD" => {
                let after = "` is mutually exclusive with simple (i.e. search) options";
                return Err(Error::quoting(Code::BadQuery, "option `", option.as_bytes(), after));
            }
            _ => {
                let after = format!("` at position {position} for <main>");
                return Err(Error::quoting(
                    Code::UnknownArgument,
                    "Unknown argument `",
                    word,
                    &after,
                ));
            }
        }
        Ok(())
    }

    /// In dialect 1, one on a field that is not of its kind matches nothing.
    pub fn filters(&self, schema: &Schema) -> Result<Vec<Kind>> {
        let node = |(name, filter): &(&[u8], Filter)| {
            let found = schema.field(name).map(|(at, field)| (at, &field.kind));
            let (before, after) = match (found, filter) {
                (Some((field, FieldKind::Numeric)), &Filter::Numbers(range)) => {
                    return Ok(Kind::Numeric { field, range });
                }
                (Some((field, FieldKind::Geo)), &Filter::Places(circle)) => {
                    return Ok(Kind::Geo { field, circle });
                }
                _ if self.options.dialect == 1 => return Ok(Kind::Nothing),
                (Some(_), Filter::Numbers(_)) => ("Field is not a numeric field, field: ", ""),
                (None, Filter::Numbers(_)) => ("Unknown Field '", "'"),
                (Some(_), Filter::Places(_)) => ("Field is not a geo field, field: ", ""),
                (None, Filter::Places(_)) => ("Unknown Field, field: ", ""),
            };
            Err(Error::quoting(Code::BadQuery, before, name, after))
        };
        self.filters.iter().map(node).collect()
    }
}

/// The offset and the count.
fn read_limit(words: &mut Words, max_results: usize) -> Result<(usize, usize)> {
    if words.0.len() < 2 {
        return refusal("LIMIT requires two arguments");
    }
    let (Ok(offset), Ok(count)) = (words.count(), words.count()) else {
        return refusal("LIMIT needs two numeric arguments");
    };
    if count == 0 && offset > 0 {
        return Err(Error::fixed(
            Code::Limit,
            "The `offset` of the LIMIT must be 0 when `num` is 0",
        ));
    }
    match [("LIMIT", count), ("OFFSET", offset)].into_iter().find(|(_, it)| *it > max_results) {
        Some((what, _)) => {
            Err(Error::new(Code::Limit, format!("{what} exceeds maximum of {max_results}")))
        }
        None => Ok((offset, count)),
    }
}

fn read_returned<'a>(list: Args<'a>) -> Result<Vec<Returned<'a>>> {
    let (mut words, mut returned) = (Words(list), Vec::new());
    let mut names = std::collections::BTreeSet::new();
    while let Ok(path) = words.word() {
        let name = match words.take("AS").then(|| words.word()) {
            None => path,
            Some(Ok(name)) if !name.eq_ignore_ascii_case(b"AS") => name,
            Some(Ok(_)) => return refusal("Alias for RETURN cannot be `AS`"),
            Some(Err(_)) => return refusal("RETURN path AS name - must be accompanied with NAME"),
        };
        if names.insert(name) {
            returned.push(Returned { path, name });
        }
    }
    Ok(returned)
}

fn read_range<'a>(words: &mut Words<'a>) -> Result<(&'a [u8], Filter)> {
    let Some(&[name, min, max]) = words.0.split_off(..3) else {
        return refusal("FILTER requires 3 arguments");
    };
    let bound = |word: &[u8], before| {
        let number = parse_number(word.strip_prefix(b"(").unwrap_or(word));
        let number = number.ok_or_else(|| Error::quoting(Code::ParseArgs, before, word, ""))?;
        Ok((number, !word.starts_with(b"(")))
    };
    let (min, includes_min) = bound(min, "Bad lower range: ")?;
    let (max, includes_max) = bound(max, "Bad upper range: ")?;
    Ok((name, Filter::Numbers(NumberRange { min, max, includes_min, includes_max })))
}

fn read_circle<'a>(words: &mut Words<'a>) -> Result<(&'a [u8], Filter)> {
    let Some(&[name, longitude, latitude, radius, unit]) = words.0.split_off(..5) else {
        return refusal("GEOFILTER requires 5 arguments");
    };
    let number = |word, what| parse_number(word).ok_or_else(|| BadWord::Malformed.of(what));
    let (longitude, latitude) = (number(longitude, "<lon>")?, number(latitude, "<lat>")?);
    let radius = number(radius, "<radius>")?;
    if Circle::new(0.0, 0.0, 1.0, unit).is_err() {
        return Err(Error::quoting(Code::ParseArgs, "Unknown distance unit ", unit, ""));
    }
    Ok((name, Filter::Places(Circle::new(longitude, latitude, radius, unit)?)))
}
