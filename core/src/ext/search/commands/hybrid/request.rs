//! The arguments of FT.HYBRID.

use ruddle_search::pipeline::{Fusion, Limits, Method, Steps};
use ruddle_search::query::Reach;
use ruddle_search::{BadWord, Code, Error, Result, Words, parse_number};

use crate::commands::Args;
use crate::config::Config;
use crate::ext::search::commands::options::{Options, refusal};
use crate::ext::search::settings::SearchSettings;

const DEFAULT_NEAREST: u64 = 10;
const NO_DIALECT: &str = "DIALECT is not supported in FT.HYBRID or any of its subqueries. Please \
                          check the documentation on search-default-dialect configuration.";

pub struct Request<'a> {
    pub options: Options<'a>,
    pub text: &'a [u8],
    pub vector: VectorClause<'a>,
    pub fusion: Fusion,
    pub steps: Steps<'a>,
    pub max_rows: usize,
}

/// What follows VSIM.
pub struct VectorClause<'a> {
    pub field: &'a [u8],
    pub parameter: &'a [u8],
    pub reach: Reach,
    /// As a query's attributes have them.
    pub attributes: Vec<(Vec<u8>, Vec<u8>)>,
    pub filter: Option<&'a [u8]>,
}

fn syntax(message: impl Into<Vec<u8>>) -> Error {
    Error::new(Code::Syntax, message)
}

fn malformed(message: String) -> Error {
    Error::new(Code::ParseArgs, message)
}

/// The form of most errors in the options after VSIM.
fn fault(option: &[u8], cause: &str) -> Error {
    Error::quoting(Code::ParseArgs, "", option, &format!(": {cause}"))
}

fn unknown(word: &[u8], clause: &str) -> Error {
    Error::quoting(Code::UnknownArgument, "Unknown argument `", word, &format!("` in {clause}"))
}

impl<'a> Request<'a> {
    /// `args` start after the index.
    pub fn parse(args: Args<'a>, config: &Config) -> Result<Self> {
        let (words, mut options) = (&mut Words(args), Options::new(config));
        (options.dialect, options.scores_tags) = (options.dialect.max(2), false);
        match (words.count(), words.take("SEARCH")) {
            (Ok(2) | Err(_), true) => {}
            (Ok(2), false) => return Err(syntax("SEARCH keyword is required")),
            (Ok(1..), _) => return refusal("FT.HYBRID currently supports only two subqueries"),
            _ => return Err(syntax("Invalid subqueries count: expected an unsigned integer")),
        }
        let text = words.word().or(refusal("No query string provided for SEARCH"))?;
        // Of the text's score, the vector's, and the combined one.
        let mut score_names = [None; 3];
        while !words.take("VSIM") {
            let word = words.word().or(Err(syntax("VSIM argument is required")))?;
            let (option, place) = match &*word.to_ascii_uppercase() {
                b"SCORER" => ("SCORER", &mut options.scorer),
                b"YIELD_SCORE_AS" => ("YIELD_SCORE_AS", &mut score_names[0]),
                b"DIALECT" => return refusal(NO_DIALECT),
                _ => return Err(unknown(word, "SEARCH")),
            };
            *place = Some(words.word().map_err(|bad| bad.of(option))?);
        }
        let vector = VectorClause::read(words, &mut score_names[1])?;
        let max_rows = config.extension::<SearchSettings>().max_search_results;
        let (fusion, steps) = (Fusion::default(), Steps::strict());
        let mut request = Self { options, text, vector, fusion, steps, max_rows };
        request.read_options(words, &mut score_names[2])?;
        request.steps.provide_fused(score_names);
        Ok(request)
    }

    fn read_options(&mut self, words: &mut Words<'a>, score_name: &mut Option<&'a [u8]>) -> Result {
        let mut seen: Vec<Vec<u8>> = Vec::new();
        while let (mut whole, Ok(word)) = (*words, words.word()) {
            let option = word.to_ascii_uppercase();
            if seen.contains(&option) {
                return Err(fault(&option, "Argument specified multiple times"));
            }
            let missing = |bad: BadWord| fault(&option, bad.text());
            match &*option {
                b"COMBINE" => self.fusion = read_fusion(words, score_name)?,
                b"LIMIT" => self.read_limit(words)?,
                b"SORTBY" => self.steps.sort(counted(words, &option)?)?,
                b"NOSORT" => {}
                b"GROUPBY" => self.steps.group(counted(words, &option)?, words)?,
                b"APPLY" => self.steps.apply(words.word().map_err(missing)?, words)?,
                b"FILTER" => self.steps.filter(words.word().map_err(missing)?),
                b"LOAD" if words.is_empty() => return Err(missing(BadWord::Missing)),
                b"LOAD" => self.steps.take_load(words)?,
                b"TIMEOUT" => self.options.timeout_ms = words.count().map_err(missing)? as u64,
                b"PARAMS" => {
                    counted(words, &option)?;
                    self.options.take(&mut whole)?;
                }
                b"FORMAT" => {
                    words.word().map_err(missing)?;
                    self.options.take(&mut whole)?;
                }
                b"DIALECT" => return refusal(NO_DIALECT),
                b"EXPLAINSCORE" => {
                    return refusal("EXPLAINSCORE is not yet supported by FT.HYBRID");
                }
                b"WITHCURSOR" => return refusal("WITHCURSOR is not supported by FT.HYBRID"),
                _ => return Err(fault(word, "Unknown argument")),
            }
            if !matches!(&*option, b"APPLY" | b"LOAD" | b"FILTER" | b"GROUPBY") {
                seen.push(option);
            }
        }
        match [&b"NOSORT"[..], b"SORTBY"].map(|option| seen.iter().any(|it| it == option)) {
            [true, true] => return refusal("NOSORT is not allowed with SORTBY"),
            [true, false] => {}
            [false, _] => self.steps.rank(),
        }
        Ok(())
    }

    fn read_limit(&mut self, words: &mut Words) -> Result {
        if words.0.len() < 2 {
            return Err(fault(b"LIMIT", "Not enough arguments were provided"));
        }
        let offset = words.count().or(refusal("LIMIT offset must be a non-negative integer"))?;
        let count = words.count().or(refusal("LIMIT count must be a non-negative integer"))?;
        self.steps.limit(offset, count, Limits { offset: usize::MAX, count: self.max_rows })
    }
}

/// A count, which is not zero, and so many words.
fn counted<'a>(words: &mut Words<'a>, option: &[u8]) -> Result<Args<'a>> {
    let cause = match words.count().map(|count| words.0.split_off(..count)) {
        Ok(Some([])) => "Invalid argument count",
        Ok(Some(list)) => return Ok(list),
        Ok(None) => "Not enough arguments were provided based on argument count",
        Err(_) => "Failed to parse the argument count",
    };
    Err(fault(option, cause))
}

fn clause<'a>(words: &mut Words<'a>, name: &str, count: usize) -> Result<Words<'a>> {
    let left = words.0.len();
    words.0.split_off(..count).map(Words).ok_or_else(|| {
        syntax(format!(
            "Not enough arguments in {name}, specified {count} but provided only {left}"
        ))
    })
}

/// Reads options that each have one value, and may each come once.
fn read_named<'a, const N: usize>(
    mut words: Words<'a>,
    names: [&str; N],
) -> Result<[Option<&'a [u8]>; N]> {
    let mut values = [None; N];
    while let Some(word) = words.peek() {
        let at = names.iter().position(|name| words.take(name));
        let at = at.ok_or_else(|| fault(word, "Unknown argument"))?;
        let value = words.word().map_err(|bad| fault(names[at].as_bytes(), bad.text()))?;
        if values[at].replace(value).is_some() {
            return Err(fault(names[at].as_bytes(), "Argument specified multiple times"));
        }
    }
    Ok(values)
}

fn read_fusion<'a>(words: &mut Words<'a>, score_name: &mut Option<&'a [u8]>) -> Result<Fusion> {
    let cause =
        if words.is_empty() { BadWord::Missing.text() } else { "Invalid value for argument" };
    let method = ["RRF", "LINEAR"].into_iter().find(|method| words.take(method));
    let method = method.ok_or_else(|| fault(b"COMBINE", cause))?;
    let count = match words.count() {
        Ok(count) if count > 0 && count % 2 == 0 => Ok(count),
        Ok(0) => Err(format!(
            "Explicitly specifying {method} requires at least one argument, argument count must be positive"
        )),
        Ok(_) => Err(format!(
            "{method} expects pairs of key value arguments, argument count must be an even number"
        )),
        Err(BadWord::Missing) => Err(format!("Missing {method} argument count")),
        Err(bad) => Err(format!("Invalid {method} argument count, error: {}", bad.text())),
    };
    let (pairs, mut fusion) =
        (clause(words, method, count.map_err(malformed)?)?, Fusion::default());
    let number = |word, name: &str| {
        parse_number(word).ok_or_else(|| fault(name.as_bytes(), BadWord::Malformed.text()))
    };
    let window;
    if method == "RRF" {
        let constant;
        [constant, window, *score_name] =
            read_named(pairs, ["CONSTANT", "WINDOW", "YIELD_SCORE_AS"])?;
        if let Some(constant) = constant {
            fusion.method = Method::Ranks(number(constant, "CONSTANT")?);
        }
    } else {
        let (alpha, beta);
        [alpha, beta, window, *score_name] =
            read_named(pairs, ["ALPHA", "BETA", "WINDOW", "YIELD_SCORE_AS"])?;
        fusion.method = Method::Linear(match (alpha, beta) {
            (Some(alpha), Some(beta)) => [number(alpha, "ALPHA")?, number(beta, "BETA")?],
            (Some(_), None) => return Err(syntax("Missing value for BETA")),
            (None, Some(_)) => return Err(syntax("Missing value for ALPHA")),
            (None, None) => [0.3, 0.7],
        });
    }
    fusion.window = match window.map(|word| Words(&[word]).integer()) {
        None => fusion.window,
        Some(Ok(window @ 1..)) => window.try_into().unwrap_or(usize::MAX),
        Some(Ok(_)) => return Err(fault(b"WINDOW", "Value below minimum")),
        Some(Err(bad)) => return Err(fault(b"WINDOW", bad.text())),
    };
    Ok(fusion)
}

impl<'a> VectorClause<'a> {
    fn read(words: &mut Words<'a>, score_name: &mut Option<&'a [u8]>) -> Result<Self> {
        let field = words.word().or(Err(syntax("Missing vector field name")))?;
        let field =
            field.strip_prefix(b"@").ok_or(syntax("Missing @ prefix for vector field name"))?;
        let parameter = words.word().or(Err(syntax("Missing vector argument")))?;
        let parameter = parameter.strip_prefix(b"$").ok_or_else(|| {
            syntax("Invalid vector argument, expected a parameter name starting with $")
        })?;
        let reach = Reach::Nearest(DEFAULT_NEAREST);
        let mut clause = Self { field, parameter, reach, attributes: Vec::new(), filter: None };
        if words.take("KNN") {
            clause.read_reach(words, "KNN", &["K", "EF_RUNTIME", "SHARD_K_RATIO"])?;
        } else if words.take("RANGE") {
            clause.read_reach(words, "RANGE", &["RADIUS", "EPSILON"])?;
        }
        if words.take("FILTER") {
            clause.read_filter(words)?;
        }
        while words.take("YIELD_SCORE_AS") {
            if score_name.is_some() {
                return Err(Error::fixed(
                    Code::DuplicateParameter,
                    "Duplicate YIELD_SCORE_AS argument",
                ));
            }
            *score_name =
                Some(words.word().or(refusal("Missing argument value for YIELD_SCORE_AS"))?);
        }
        Ok(clause)
    }

    /// The first of its options is required.
    fn read_reach(&mut self, words: &mut Words, kind: &str, options: &[&str]) -> Result {
        let count = match words.count() {
            Ok(count) if count > 0 && count % 2 == 0 => count,
            Ok(count) => {
                let why = "must be a positive even number for key/value pairs";
                return Err(syntax(format!("Invalid argument count: {count} ({why})")));
            }
            Err(BadWord::Missing) => return refusal("Missing argument count"),
            Err(_) => return refusal("Invalid argument count: expected an unsigned integer"),
        };
        let mut seen = Vec::new();
        while 2 * seen.len() < count {
            let too_few = || {
                syntax(format!("Expected arguments {count}, but {} were provided", 2 * seen.len()))
            };
            let word = words.peek().ok_or_else(too_few)?;
            let option =
                *options.iter().find(|it| words.take(it)).ok_or_else(|| unknown(word, kind))?;
            if seen.contains(&option) {
                return Err(Error::new(
                    Code::DuplicateParameter,
                    format!("Duplicate {option} argument"),
                ));
            }
            let value = words
                .word()
                .map_err(|_| malformed(format!("Missing argument value for {option}")))?;
            self.set(option, value)?;
            seen.push(option);
        }
        let lacking = || malformed(format!("Missing required argument {}", options[0]));
        seen.contains(&options[0]).then_some(()).ok_or_else(lacking)
    }

    fn set(&mut self, option: &str, value: &[u8]) -> Result {
        match (option, Words(&[value]).count(), parse_number(value)) {
            ("K", Ok(count @ 1..), _) => self.reach = Reach::Nearest(count as u64),
            ("RADIUS", _, Some(radius @ 0.0..)) => self.reach = Reach::Within(radius),
            ("EF_RUNTIME", Ok(1..), _) | ("EPSILON", _, Some(f64::MIN_POSITIVE..)) => {
                self.attributes.push((option.into(), value.into()));
            }
            // Each shard gives all K, so that the result is whole.
            ("SHARD_K_RATIO", _, Some(f64::MIN_POSITIVE..=1.0)) => {}
            ("SHARD_K_RATIO", ..) => {
                return Err(Error::quoting(
                    Code::BadQuery,
                    "Invalid shard k ratio value '",
                    value,
                    "'",
                ));
            }
            _ => return Err(syntax(format!("Invalid {option} value"))),
        }
        Ok(())
    }

    /// It is one query, or a count and then the query with its options.
    fn read_filter(&mut self, words: &mut Words<'a>) -> Result {
        let Ok(count) = words.count() else {
            self.filter = Some(words.word().or(refusal("Missing argument count for FILTER"))?);
            return Ok(());
        };
        let mut list = clause(words, "FILTER", count)?;
        self.filter = Some(list.word().or(refusal("Missing filter-expression for FILTER"))?);
        let [policy, batch_size] = read_named(list, ["POLICY", "BATCH_SIZE"])?;
        let policy = match policy.map(<[u8]>::to_ascii_uppercase).as_deref() {
            Some(b"ADHOC") => Some(&b"ADHOC_BF"[..]),
            Some(b"BATCHES") | None => policy,
            Some(_) => return Err(fault(b"POLICY", "Invalid value for argument")),
        };
        let given = [("HYBRID_POLICY", policy), ("BATCH_SIZE", batch_size)].into_iter();
        self.attributes
            .extend(given.filter_map(|(name, value)| Some((name.into(), value?.into()))));
        Ok(())
    }
}
