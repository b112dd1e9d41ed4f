//! What a series is like when the command that makes it does not say, under RedisTimeSeries's names.

use super::fold::Aggregator;
use super::rule::Grid;
use super::value::{POLICIES, Policy, Terms};
use crate::config::kinds::{ANY_SIZE, Custom, Integer, OneOf};
use crate::config::{Setting, SettingGroup, setting};
use crate::text::{parse_float, parse_int};

pub const CHUNK_SIZES: &str =
    "TSDB: CHUNK_SIZE value must be a multiple of 8 in the range [48 .. 1048576]";
const UNITS: [(char, i64); 5] =
    [('d', 86_400_000), ('h', 3_600_000), ('M', 60_000), ('s', 1000), ('m', 1)];

pub fn is_chunk_size(bytes: i64) -> bool {
    (48..=1 << 20).contains(&bytes) && bytes % 8 == 0
}

#[derive(Clone, Debug)]
pub struct SeriesConfig {
    pub compactions: Vec<Compaction>,
    pub policy: Policy,
    retention_ms: i64,
    chunk_bytes: i64,
    pub is_compressed: bool,
    ignored_ms: i64,
    ignored_change: f64,
}

/// A rule, with a target of its own, for each series that a sample makes.
#[derive(Clone, Debug)]
pub struct Compaction {
    pub aggregator: Aggregator,
    pub grid: Grid,
    pub retention_ms: i64,
}

impl Default for SeriesConfig {
    fn default() -> Self {
        Self {
            compactions: Vec::new(),
            policy: Policy::Block,
            retention_ms: 0,
            chunk_bytes: 4096,
            is_compressed: true,
            ignored_ms: 0,
            ignored_change: 0.0,
        }
    }
}

impl SeriesConfig {
    pub fn terms(&self) -> Terms {
        let &Self { retention_ms, chunk_bytes, is_compressed, ignored_ms, ignored_change, .. } =
            self;
        Terms {
            retention_ms,
            chunk_bytes,
            is_compressed,
            policy: Some(self.policy),
            ignored_ms,
            ignored_change,
        }
    }
}

fn parse_duration(text: &str) -> Option<i64> {
    let of_unit = |(unit, ms): &(char, i64)| {
        parse_int(text.strip_suffix(*unit)?.as_bytes())?.checked_mul(*ms)
    };
    UNITS.iter().find_map(of_unit).or((text == "0").then_some(0)).filter(|ms| *ms >= 0)
}

fn show_duration(ms: i64) -> String {
    let (unit, unit_ms) =
        UNITS.iter().find(|(_, unit_ms)| ms % unit_ms == 0).expect("the last divides any");
    format!("{}{unit}", ms / unit_ms)
}

fn parse_compaction(text: &str) -> Option<Compaction> {
    let (name, durations) = text.split_once(':')?;
    let (step_ms, retention_ms, origin_ms) =
        match durations.split(':').map(parse_duration).collect::<Option<Vec<_>>>()?[..] {
            [step_ms @ (1..), retention_ms] => (step_ms, retention_ms, 0),
            [step_ms @ (1..), retention_ms, origin_ms] => (step_ms, retention_ms, origin_ms),
            _ => return None,
        };
    let aggregator = Aggregator::parse(name.as_bytes())?;
    Some(Compaction { aggregator, grid: Grid { step_ms, origin_ms }, retention_ms })
}

fn show_compaction(Compaction { aggregator, grid, retention_ms }: &Compaction) -> String {
    let origin_ms = Some(grid.origin_ms).filter(|ms| *ms > 0);
    let durations = [grid.step_ms, *retention_ms].into_iter().chain(origin_ms).map(show_duration);
    durations.fold(aggregator.name().to_lowercase(), |text, duration| format!("{text}:{duration}"))
}

const COMPACTIONS: Custom<Vec<Compaction>> = Custom {
    takes: "rules such as `avg:1M:30d;max:1h:0`",
    parse: |text| {
        let rules = text.split(';').filter(|rule| !rule.is_empty()).map(parse_compaction);
        rules.collect::<Option<_>>().ok_or_else(|| format!("Invalid compaction policy: {text}"))
    },
    show: |rules| rules.iter().map(show_compaction).collect::<Vec<_>>().join(";"),
};

const CHUNK_SIZE: Custom<i64> = Custom {
    takes: "multiple of 8, from 48 to 1048576",
    parse: |text| {
        parse_int(text.as_bytes()).filter(|it| is_chunk_size(*it)).ok_or(CHUNK_SIZES.into())
    },
    show: i64::to_string,
};

const CHANGE: Custom<f64> = Custom {
    takes: "number from 0",
    parse: |text| {
        let change = parse_float(text.as_bytes()).filter(|it| (0.0..=f64::MAX).contains(it));
        change.ok_or("argument must be a number that is not negative".into())
    },
    show: |change| {
        Some(format!("{change:.6}"))
            .filter(|it| it.parse() == Ok(*change))
            .unwrap_or(change.to_string())
    },
};

pub static GROUP: SettingGroup = SettingGroup {
    title: super::FAMILY.title,
    settings: SETTINGS,
    defaults: || Box::new(SeriesConfig::default()),
};

static SETTINGS: &[Setting] = &[
    setting!(
        "ts-compaction-policy",
        SeriesConfig => compactions,
        COMPACTIONS,
        "Rules for each series that a sample makes: an aggregator, a bucket, a retention and perhaps an alignment."
    ),
    setting!(
        "ts-duplicate-policy",
        SeriesConfig => policy,
        OneOf(POLICIES),
        "What a new series does with a sample whose time is taken."
    ),
    setting!(
        "ts-retention-policy",
        SeriesConfig => retention_ms,
        Integer(ANY_SIZE),
        "For how many milliseconds before its last sample it keeps others, or 0 for ever."
    ),
    setting!(
        "ts-ignore-max-time-diff",
        SeriesConfig => ignored_ms,
        Integer(ANY_SIZE),
        "The first number of its IGNORE."
    ),
    setting!("ts-ignore-max-val-diff", SeriesConfig => ignored_change, CHANGE, "The second."),
    setting!(
        "ts-chunk-size-bytes",
        SeriesConfig => chunk_bytes,
        CHUNK_SIZE,
        "Its CHUNK_SIZE, which is kept for a Redis that loads it, and changes nothing here."
    ),
    setting!(
        "ts-encoding",
        SeriesConfig => is_compressed,
        OneOf(&[("compressed", true), ("uncompressed", false)]),
        "Its form in a snapshot. In memory it is always packed."
    ),
];
