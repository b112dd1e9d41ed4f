//! A keyspace that takes commands, and tells all that it holds.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::commands::{Context, Outcome};
use crate::config::Config;
use crate::formats::rdb::read::{Expired, Loader, Summary};
use crate::keyspace::Keyspace;
use crate::keyspace::values::frozen::Frozen;
use crate::keyspace::values::hash::Hash;
use crate::keyspace::values::list::List;
use crate::keyspace::values::set::Set;
use crate::keyspace::values::sorted_set::SortedSet;
use crate::keyspace::values::string::Str;
use crate::keyspace::values::{Record, ValueType, View};
use crate::resp::{Protocol, Writer};
use crate::types::hasher::Hasher;
use crate::types::list::End;
use crate::types::stream::{Stream, StreamId};

pub const DATABASES: usize = 3;

/// A key's type, its deadline and a digest of its value.
pub type Held = (ValueType, Option<u64>, u64);
/// By database and key.
pub type Contents = BTreeMap<(usize, String), Held>;

pub struct Store {
    pub space: Keyspace,
    pub config: Config,
    rng: Rng,
}

impl Store {
    pub fn new() -> Self {
        let mut space = Keyspace::new(DATABASES, Hasher::new([1, 2, 3, 4]), crate::table().kinds());
        space.now_ms = 1_700_000_000_000;
        let config = Config { databases: DATABASES, ..Config::default() };
        Self { space, config, rng: Rng::with_seed(1) }
    }

    /// The loader refuses a key that appears twice.
    #[track_caller]
    pub fn load(file: &[u8]) -> (Self, Summary) {
        let (mut store, mut loader) = (Self::new(), Loader::new(Expired::Keep));
        assert_eq!(loader.feed(file, &mut store.space, &store.config).unwrap(), Some(&[][..]));
        (store, loader.finish().unwrap())
    }

    #[track_caller]
    pub fn run(&mut self, db: usize, command: &str) {
        assert!(self.attempt(db, command).is_ok(), "{command:.80}");
    }

    pub fn attempt(&mut self, db: usize, command: &str) -> Outcome {
        let args: Vec<_> = command.split(' ').map(str::as_bytes).collect();
        let families = crate::PARTS.iter().flat_map(|part| part.data_commands);
        let mut rows = families.flat_map(|(_, rows)| rows.iter().copied().flatten());
        let is_named = |name: &str| name.split('|').zip(&args).all(|(a, b)| a.as_bytes() == *b);
        let row = rows.rfind(|row| is_named(row.spec.name)).expect("the command exists");
        let (db, reply) = (self.space.db(db, &self.config), &mut Writer::new(Protocol::Resp3));
        let mut cx = Context {
            db,
            reply,
            rng: &mut self.rng,
            may_block: false,
            is_in_script: false,
            wait: None,
            receipts: &mut Default::default(),
            serial: 0,
        };
        (row.handler)(&mut cx, &args)
    }

    /// With the keys and fields that are past their deadline but still there.
    pub fn contents(&mut self) -> Contents {
        let now_ms = std::mem::take(&mut self.space.now_ms);
        let mut contents = Contents::new();
        for db in 0..DATABASES {
            for record in self.space.db(db, &self.config).records() {
                let key = String::from_utf8_lossy(record.key()).into_owned();
                contents.insert((db, key), held(record));
            }
        }
        self.space.now_ms = now_ms;
        contents
    }

    /// Freezes a key, if it is there, and says what it holds.
    pub fn freeze(&mut self, db: usize, key: &str) -> Option<(Frozen, Held)> {
        let mut db = self.space.db(db, &self.config);
        Some(db.entry(key.as_bytes())?.housekeep(|record| (Frozen::of(record), held(record))))
    }
}

pub fn held(record: &Record) -> Held {
    (record.value_type(), record.deadline(), digest(record))
}

fn digest_of(value: impl std::hash::Hash) -> u64 {
    ahash::RandomState::with_seeds(1, 2, 3, 4).hash_one(value)
}

fn digest_in_any_order(digests: impl Iterator<Item = u64>) -> u64 {
    digests.fold(0, u64::wrapping_add)
}

fn digest(record: &Record) -> u64 {
    match record.value_type() {
        ValueType::String => digest_of(Str::new(record).0),
        ValueType::List => {
            let (list, mut digest) = (List::new(record), 0);
            list.for_each(0..list.len(), End::Front, |text| digest = digest_of((digest, text)));
            digest
        }
        ValueType::Hash => {
            let fields = Hash::new(record).iter();
            digest_in_any_order(fields.map(|f| digest_of((f.name, f.value, f.deadline))))
        }
        ValueType::Set => digest_in_any_order(Set::new(record).iter().map(digest_of)),
        ValueType::SortedSet => {
            let members = SortedSet::new(record).iter();
            digest_of(Vec::from_iter(members.map(|(member, score)| (member, score.to_bits()))))
        }
        ValueType::Stream => stream_digest(View::new(record)),
        ValueType::Extension(kind) => {
            let mut parts = Vec::new();
            (kind.digest)(record, &mut |part| parts.push(part.to_vec()));
            digest_of(parts)
        }
    }
}

fn stream_digest(Stream { log, groups, producers }: &Stream) -> u64 {
    let mut digest =
        digest_of(format!("{:?}", (log.last_id, log.max_deleted_id, log.entries_added)));
    for entry in log.ascending(StreamId::ZERO) {
        digest = digest_of((digest, entry.id.ms, entry.id.seq, Vec::from_iter(entry.fields())));
    }
    for (name, group) in groups.iter() {
        let progress = (group.progress.last_delivered, group.progress.entries_read);
        let pending = group.pending().iter().map(|(id, sent)| (id, sent.time_ms, sent.count));
        let consumers = group
            .consumers()
            .map(|c| (&c.name, c.seen_ms, c.active_ms, Vec::from_iter(c.pending().iter())));
        let state = (name, progress, Vec::from_iter(pending), Vec::from_iter(consumers));
        digest = digest_of((digest, format!("{state:?} {:?}", Vec::from_iter(group.released()))));
    }
    for (name, producer) in producers.after(None) {
        let state = (name, producers.retention(), Vec::from_iter(producer.messages()));
        digest = digest_of((digest, format!("{state:?}")));
    }
    digest
}
