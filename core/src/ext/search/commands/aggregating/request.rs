//! The arguments of FT.AGGREGATE.

use ruddle_search::index::Index;
use ruddle_search::pipeline::{Extra, Limits, Origin, Plan, Setting, Steps};
use ruddle_search::query::Node;
use ruddle_search::{BadWord, Code, Error, Result, Words};

use crate::commands::Args;
use crate::config::Config;
use crate::ext::search::commands::finding::{distance_names, nearest_count};
use crate::ext::search::commands::options::{Options, refusal};
use crate::ext::search::settings::SearchSettings;

/// How many rows a cursor gives at once if it is not told.
const DEFAULT_READ_COUNT: usize = 1000;

pub struct Request<'a> {
    pub query: &'a [u8],
    pub options: Options<'a>,
    pub layout: Layout,
    pub paging: Option<Paging>,
    pub max_rows: usize,
    steps: Steps<'a>,
    adds_scores: bool,
    counts_all: bool,
}

/// What a reply has for each row.
#[derive(Clone)]
pub struct Layout {
    /// In order, and each once.
    pub extras: Vec<Extra>,
    pub has_content: bool,
    pub is_expanded: bool,
}

/// WITHCURSOR.
#[derive(Clone, Copy)]
pub struct Paging {
    pub count: usize,
    pub max_idle_ms: u64,
}

impl<'a> Request<'a> {
    /// `args` start with the query.
    pub fn parse(args: Args<'a>, config: &Config) -> Result<Self> {
        let settings: &SearchSettings = config.extension();
        let max_rows = settings.max_aggregate_results;
        let mut request = Self {
            query: args[0],
            options: Options::new(config),
            layout: Layout { extras: Vec::new(), has_content: true, is_expanded: false },
            paging: None,
            max_rows,
            steps: Steps::default(),
            adds_scores: false,
            counts_all: false,
        };
        let limits = Limits { offset: settings.max_search_results, count: max_rows };
        let words = &mut Words(&args[1..]);
        while !words.is_empty() {
            if !request.steps.take(words, limits)? && !request.options.take(words)? {
                request.take(words, args.len() - words.0.len(), settings)?;
            }
        }
        if request.counts_all && request.paging.is_some() {
            return refusal(
                "FT.AGGREGATE does not support using WITHCOUNT and WITHCURSOR together",
            );
        }
        request.layout.extras.sort_unstable();
        request.layout.extras.dedup();
        request.layout.is_expanded = request.options.is_expanded;
        Ok(request)
    }

    fn take(&mut self, words: &mut Words, position: usize, settings: &SearchSettings) -> Result {
        let word = words.word().unwrap_or_default();
        match &*word.to_ascii_uppercase() {
            b"ADDSCORES" => self.adds_scores = true,
            b"WITHCOUNT" => self.counts_all = true,
            b"WITHOUTCOUNT" => self.counts_all = false,
            b"NOCONTENT" => self.layout.has_content = false,
            b"WITHSCORES" => self.layout.extras.push(Extra::Score),
            b"WITHPAYLOADS" => self.layout.extras.push(Extra::Payload),
            b"WITHSORTKEYS" => self.layout.extras.push(Extra::SortKey),
            b"WITHCURSOR" => self.paging = Some(Paging::read(words, settings.cursor_max_idle)?),
            option @ (b"RETURN" | b"SUMMARIZE" | b"HIGHLIGHT" | b"EXPLAINSCORE") => {
                let after = " is not supported on FT.AGGREGATE";
                return Err(Error::quoting(Code::ParseArgs, "", option, after));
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

    /// `is_shared` if every shard is to find its own nearest vectors.
    pub fn plan(&mut self, index: &Index, root: &Node, is_shared: bool) -> Result<Plan> {
        let distances = distance_names(root).into_iter().enumerate();
        let distances = distances.map(|(at, name)| (name.into(), Origin::Yield(at)));
        let score = self.adds_scores.then(|| (b"__score"[..].into(), Origin::Score));
        self.steps.provide(distances.chain(score).collect());
        let setting = Setting {
            schema: index.schema(),
            dialect: self.options.dialect,
            max_rows: self.max_rows,
            counts_all: self.counts_all,
            is_cursor: self.paging.is_some(),
            nearest: nearest_count(root).filter(|_| is_shared),
            extras: &self.layout.extras,
        };
        Plan::new(&self.steps, setting)
    }
}

impl Paging {
    fn read(words: &mut Words, max_idle_ms: u64) -> Result<Self> {
        let mut paging = Self { count: DEFAULT_READ_COUNT, max_idle_ms };
        while let Some(option) = ["COUNT", "MAXIDLE"].into_iter().find(|it| words.take(it)) {
            match words.count().map_err(|bad| bad.of(option))? {
                0 => return Err(BadWord::OutOfBounds.of(option)),
                count if option == "COUNT" => paging.count = count,
                ms => paging.max_idle_ms = max_idle_ms.min(ms as u64),
            }
        }
        Ok(paging)
    }
}
