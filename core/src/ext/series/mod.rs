//! Time series, with the commands and the stored form of RedisTimeSeries.

mod area;
mod block;
mod buckets;
mod column;
mod commands;
mod fold;
mod gorilla;
mod linking;
mod query;
mod rule;
mod samples;
mod settings;
mod stored;
mod value;

use crate::commands::spec::{ExtensionFamily, Family};
use crate::engine::{Module, Part};
use crate::keyspace::values::extension::{Kind, StoredAs};

pub static PART: Part = Part {
    data_commands: &[(Family::Extension(&FAMILY), commands::ROWS)],
    commands: &[(Family::Extension(&FAMILY), commands::ROWS_OVER_LABELS)],
    kinds: &[&KIND],
    module: Some(Module { name: "timeseries", version: 80800 }),
    settings: Some(&settings::GROUP),
    ..Part::NONE
};

static FAMILY: ExtensionFamily =
    ExtensionFamily { name: "timeseries", title: "Time series", acl_category: "@timeseries" };

static KIND: Kind = Kind {
    name: "TSDB-TYPE",
    noun: "time series",
    stored_as: StoredAs::Module(stored::id(stored::VERSION)),
    load: stored::begin::<{ stored::VERSION }>,
    other_forms: stored::OLDER_FORMS,
    malformed: "a time series is malformed",
    unportable: None,
    // Redis has no digest of a series to agree with.
    digest: |record, chain| chain(&record.extension::<value::Series>().digest()),
};
