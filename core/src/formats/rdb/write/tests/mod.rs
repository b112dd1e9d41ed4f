mod store;
mod workload;

use fastrand::Rng;

use super::{Omitted, Options, Snapshot};
use crate::keyspace::values::frozen::MAX_COPIED_BYTES;
use store::{DATABASES, Store};

const PLAIN: Options = Options::WHOLE;

fn start(store: &mut Store, options: Options) -> Snapshot {
    Snapshot::start(&mut store.space, &[], &[], options)
}

fn finish(store: &mut Store, mut snapshot: Snapshot) -> Vec<u8> {
    let mut file = Vec::new();
    assert!(snapshot.step(&mut store.space, usize::MAX, &mut file));
    file
}

fn save(store: &mut Store, options: Options) -> Vec<u8> {
    let snapshot = start(store, options);
    finish(store, snapshot)
}

/// Gives the same writes to a store that takes snapshots and to one that does not.
struct Twins {
    saving: Store,
    undisturbed: Store,
    rng: Rng,
}

impl Twins {
    fn apply(&mut self, db: usize, command: &str) {
        let outcomes = [&mut self.saving, &mut self.undisturbed].map(|s| s.attempt(db, command));
        assert_eq!(outcomes[0].is_ok(), outcomes[1].is_ok(), "{command:.80}");
    }

    fn churn(&mut self, writes: usize) {
        for _ in 0..writes {
            let (db, command) = (self.rng.usize(..DATABASES), workload::write(&mut self.rng));
            self.apply(db, &command);
            let (elapsed_ms, sweeps) = (self.rng.u64(..2), self.rng.u8(..50) == 0);
            for Store { space, config, .. } in [&mut self.saving, &mut self.undisturbed] {
                space.now_ms += elapsed_ms;
                if sweeps {
                    space.sweep(config, usize::MAX);
                }
            }
        }
    }

    /// Takes a snapshot amid writes, and checks it unless it is abandoned after so many steps.
    fn snapshot(&mut self, abandons_at: Option<usize>) {
        let expected = self.saving.contents();
        let options = Options { compress: self.rng.bool(), ..PLAIN };
        let (mut snapshot, mut file) = (start(&mut self.saving, options), Vec::new());
        let (flushes_at, most_writes) = (self.rng.usize(..200), 1 << self.rng.u32(2..7));
        for step in 0.. {
            let writes = self.rng.usize(..most_writes);
            self.churn(writes);
            if step == flushes_at {
                self.apply(0, "flushall");
            }
            if Some(step) == abandons_at {
                snapshot.abandon(&mut self.saving.space);
                file.clear();
            }
            if snapshot.step(&mut self.saving.space, self.rng.usize(..20_000), &mut file) {
                match abandons_at {
                    Some(abandoned) if abandoned <= step => assert_eq!(file, b""),
                    _ => assert_same(&Store::load(&file).0.contents(), &expected),
                }
                break;
            }
        }
        assert_same(&self.saving.contents(), &self.undisturbed.contents());
    }
}

#[track_caller]
fn assert_same(actual: &store::Contents, expected: &store::Contents) {
    for key in actual.keys().chain(expected.keys()) {
        assert_eq!(actual.get(key), expected.get(key), "{key:?}");
    }
}

#[test]
fn holds_the_state_at_its_start_whatever_is_written_meanwhile() {
    for seed in 0..6 {
        let rng = Rng::with_seed(seed);
        let mut twins = Twins { saving: Store::new(), undisturbed: Store::new(), rng };
        for store in [&mut twins.saving, &mut twins.undisturbed] {
            store.config.list_compress_depth = seed as usize % 2;
            store.config.list_max_size = [-2, -2, -4, 20][seed as usize % 4];
        }
        let abandons_at = twins.rng.usize(..8);
        for abandons_at in [None, Some(abandons_at), None] {
            for (db, command) in workload::population(&mut twins.rng) {
                twins.apply(db, &command);
            }
            twins.churn(200);
            twins.snapshot(abandons_at);
        }
    }
}

#[test]
fn a_frozen_value_thaws_as_it_was_while_a_snapshot_holds_it_too() {
    let mut rng = Rng::with_seed(1);
    for key in ["t", "l", "h", "s", "z", "x", "b"] {
        let mut store = Store::new();
        workload::large(key, &mut rng).iter().for_each(|made| store.run(0, made));
        let (expected, mut file) = (store.contents(), Vec::new());
        let (mut snapshot, mut has_ended) = (start(&mut store, PLAIN), false);
        let mut waiting = Vec::new();
        for _ in 0..20 {
            waiting.extend(store.freeze(0, key));
            (0..15).for_each(|_| _ = store.attempt(0, &workload::edit(key, &mut rng)));
            has_ended = has_ended || snapshot.step(&mut store.space, 1, &mut file);
            if rng.bool()
                && let Some((frozen, was)) = waiting.pop()
            {
                store.run(0, &format!("del {key}"));
                let record = frozen.thaw();
                assert_eq!(store::held(&record), was, "{key}");
                store.space.db(0, &store.config).put(record);
            }
        }
        if !has_ended {
            file.extend(finish(&mut store, snapshot));
        }
        assert_same(&Store::load(&file).0.contents(), &expected);
        store.run(0, &format!("del {key}"));
        waiting.into_iter().for_each(|(frozen, was)| assert_eq!(store::held(&frozen.thaw()), was));
    }
}

#[test]
fn a_collection_that_only_a_frozen_copy_holds_is_freed_in_steps() {
    for key in ["l", "h", "s", "z", "x"] {
        let mut store = Store::new();
        (store.config.list_max_size, store.config.stream_node_max_entries) = (5, 5);
        workload::large(key, &mut Rng::with_seed(1)).iter().for_each(|made| store.run(0, made));
        let (frozen, _) = store.freeze(0, key).unwrap();
        store.run(0, &format!("del {key}"));
        store.space.free_garbage(usize::MAX);
        store.space.let_go(frozen);
        store.space.free_garbage(1);
        assert!(store.space.garbage.bytes() > MAX_COPIED_BYTES / 2, "{key}");
    }
}

#[test]
fn a_large_value_takes_many_steps_and_outlives_its_key() {
    for key in ["t", "l", "h", "s", "z", "x", "b"] {
        let mut store = Store::new();
        workload::large(key, &mut Rng::with_seed(1)).iter().for_each(|made| store.run(0, made));
        assert!(store.space.databases()[0].heap_bytes() > MAX_COPIED_BYTES, "{key}");
        let (expected, mut file, mut steps) = (store.contents(), Vec::new(), 0);
        let mut snapshot = start(&mut store, PLAIN);
        while !snapshot.step(&mut store.space, 1, &mut file) {
            store.run(0, &format!("del {key}"));
            steps += 1;
        }
        assert!(steps > 3, "{key} took {steps} steps");
        assert_same(&Store::load(&file).0.contents(), &expected);
    }
}

#[test]
fn long_lists_of_pending_entries_take_many_steps() {
    let mut store = Store::new();
    store.config.stream_node_max_entries = 0;
    store.config.stream_node_max_bytes = 0;
    (0..5_000).for_each(|_| store.run(0, "xadd x * f v"));
    for (group, readers) in [("a", "c:1500 d:1 e:3000"), ("b", ""), ("c", "c:5000")] {
        store.run(0, &format!("xgroup create x {group} 0"));
        for (name, count) in readers.split(' ').filter_map(|reader| reader.split_once(':')) {
            store.run(0, &format!("xreadgroup GROUP {group} {name} COUNT {count} STREAMS x >"));
        }
    }
    let (expected, mut file) = (store.contents(), Vec::new());
    let mut snapshot = start(&mut store, PLAIN);
    (0..2).for_each(|_| _ = snapshot.step(&mut store.space, 1, &mut file));
    for seq in 0.. {
        let written = file.len();
        store.run(0, &format!("xack x a 1700000000000-{seq}"));
        if snapshot.step(&mut store.space, 1, &mut file) {
            break;
        }
        assert!(file.len() - written < 20_000);
    }
    assert_same(&Store::load(&file).0.contents(), &expected);
}

#[test]
fn keeps_up_with_writers_on_no_budget() {
    let mut store = Store::new();
    (0..3_000).for_each(|n| store.run(0, &format!("set k{n} {n:032}")));
    let (expected, mut file) = (store.contents(), Vec::new());
    let mut snapshot = start(&mut store, PLAIN);
    for turn in 0..30 {
        (0..100).for_each(|n| store.run(0, &format!("set k{} new", turn * 100 + n)));
        assert!(store.space.surrendered_bytes() > 100 * 32);
        assert!(!snapshot.step(&mut store.space, 0, &mut file));
        assert_eq!(store.space.surrendered_bytes(), 0);
    }
    file.extend(finish(&mut store, snapshot));
    assert_same(&Store::load(&file).0.contents(), &expected);
}

#[test]
fn is_version_12_only_while_a_field_has_a_deadline() {
    for value in ["short".to_owned(), "long".repeat(50)] {
        let mut store = Store::new();
        store.run(1, &format!("hset h a {value} b 2"));
        for (command, header) in [
            ("exists h", b"REDIS0011"),
            ("hexpire h 9 FIELDS 1 a", b"REDIS0012"),
            ("hpersist h FIELDS 1 a", b"REDIS0011"),
            ("hexpire h 9 FIELDS 2 a b", b"REDIS0012"),
            ("hdel h a", b"REDIS0012"),
            ("hset h b 3", b"REDIS0011"),
            ("hexpire h 9 FIELDS 1 b", b"REDIS0012"),
            ("del h", b"REDIS0011"),
        ] {
            store.run(1, command);
            assert_eq!(&save(&mut store, PLAIN)[..9], header, "{command}");
        }
    }
}

#[test]
fn an_export_lists_what_it_leaves_out() {
    let (mut store, mut stripped) = (Store::new(), Store::new());
    for store in [&mut store, &mut stripped] {
        store.run(0, "hset small a 1 b 2");
        store.run(0, &workload::large("huge", &mut Rng::with_seed(1))[0]);
        store.run(0, "hset huge a 1");
    }
    store.run(0, "hexpire small 9 FIELDS 1 a");
    store.run(0, "hexpire huge 9 FIELDS 1 a");
    // These are the filters of 0.1.0.
    store.space.is_replaying_ruddle = true;
    store.run(1, "bf.add filter x");
    store.run(2, "bf.reserve wide 0.01 100000");

    let for_redis = Options { omits_unportable: true, ..PLAIN };
    let mut expected = store.contents();
    expected.retain(|&(db, _), _| db == 0);
    assert_same(&Store::load(&save(&mut store, for_redis)).0.contents(), &expected);

    let mut snapshot = start(&mut store, Options { omits_field_ttls: true, ..for_redis });
    let mut file = Vec::new();
    assert!(snapshot.step(&mut store.space, usize::MAX, &mut file));
    assert_eq!(&file[..9], b"REDIS0011");
    assert_same(&Store::load(&file).0.contents(), &stripped.contents());
    let mut listed = Vec::from_iter(snapshot.omissions().iter().map(|o| (o.db, &*o.key, o.what)));
    listed.sort_by_key(|&(db, key, _)| (db, key));
    let expected: [(_, &[u8], _); 4] = [
        (0, b"huge", Omitted::FieldTtls),
        (0, b"small", Omitted::FieldTtls),
        (1, b"filter", Omitted::Key("old Bloom filter")),
        (2, b"wide", Omitted::Key("old Bloom filter")),
    ];
    assert_eq!(listed, expected);
}

#[test]
fn values_that_have_moved_in_memory_are_saved_as_before() {
    let (mut store, rng) = (Store::new(), &mut Rng::with_seed(1));
    workload::population(rng).iter().for_each(|(db, command)| store.run(*db, command));
    for command in ["ts.add all 1 1", "ts.create sums", "ts.createrule all sums AGGREGATION sum 9"]
    {
        store.run(0, command);
    }
    let before = store.contents();
    assert!(store.space.compact(Default::default(), usize::MAX, |_| true).is_none());
    assert_same(&store.contents(), &before);
}

#[test]
fn begins_with_aux_fields_and_libraries() {
    let mut store = Store::new();
    let snapshot = Snapshot::start(&mut store.space, &[("bits", b"64")], &[b"source"], PLAIN);
    let (_, summary) = Store::load(&finish(&mut store, snapshot));
    assert_eq!(summary.aux, [(b"bits".to_vec(), b"64".to_vec())]);
    assert_eq!(summary.libraries, [b"source"]);
}

#[test]
fn compression_keeps_strings_of_any_length_and_texture() {
    let (mut rng, mut store) = (Rng::with_seed(1), Store::new());
    for n in 0..300 {
        let len = if n % 60 == 0 { 65_535 + n / 60 } else { rng.usize(1..600) };
        let (mut text, reach) = (String::from("a"), 1 << rng.u32(..15));
        while text.len() < len {
            let from = text.len() - rng.usize(1..=text.len().min(reach));
            text.extend_from_within(from..text.len().min(from + rng.usize(..400)));
            text.extend((0..rng.usize(..40)).map(|_| rng.alphanumeric()));
        }
        store.run(0, &format!("set {n} {}", &text[..len]));
    }
    let compressed = save(&mut store, Options { compress: true, ..PLAIN });
    assert!(compressed.len() < save(&mut store, PLAIN).len() * 3 / 4);
    assert_same(&Store::load(&compressed).0.contents(), &store.contents());
}
