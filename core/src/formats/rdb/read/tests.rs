use fastrand::Rng;

use super::*;
use crate::formats::rdb::format::{module, opcode};
use crate::formats::rdb::record::Cell;
use crate::formats::rdb::write;
use crate::types::hasher::Hasher;

/// When a key and a field of the sample file expire.
const DEADLINE_MS: u64 = 4_102_444_800_000;

fn samples() -> impl Iterator<Item = (&'static str, Vec<u8>)> {
    let text = include_str!("../../../../tests/commands/payloads.txt");
    let bytes = |hex: &str| {
        let pairs = hex.as_bytes().chunks(2).map(|pair| str::from_utf8(pair).unwrap());
        pairs.map(|pair| u8::from_str_radix(pair, 16).unwrap()).collect()
    };
    let rows = text.lines().filter_map(|line| line.split_once(' ')).filter(|row| row.0 != "#");
    rows.map(move |(name, hex)| (name, bytes(hex)))
}

fn saved_by_redis() -> Vec<u8> {
    samples().find_map(|(name, bytes)| (name == "file-8.8").then_some(bytes)).unwrap()
}

/// A file with no checksum.
fn file_of(records: &[u8]) -> Vec<u8> {
    [b"REDIS0015", records, &[opcode::END], &[0; 8]].concat()
}

/// A file with a key of every layout that Redis has.
fn file_of_samples() -> Vec<u8> {
    let others = ["file", "valkey", "array", "vectors"];
    let chosen = samples().filter(|(name, _)| !others.iter().any(|other| name.contains(other)));
    let key = |(name, payload): (&str, Vec<u8>)| {
        [&[payload[0], name.len() as u8], name.as_bytes(), &payload[1..payload.len() - 10]].concat()
    };
    file_of(&chosen.flat_map(key).collect::<Vec<_>>())
}

struct Loaded {
    space: Keyspace,
    summary: Summary,
    rest: Vec<u8>,
}

impl Loaded {
    /// Each key as `database key deadline`, in order, with its value.
    fn contents(&mut self) -> Vec<(String, Vec<u8>)> {
        let (config, mut all) = (Config::default(), Vec::new());
        for index in 0..config.databases {
            for record in self.space.db(index, &config).records() {
                let (key, deadline) = (record.key().escape_ascii(), record.deadline());
                all.push((format!("{index} {key} {deadline:?}"), write::payload(record, false)));
            }
        }
        all.sort();
        all
    }
}

fn load_at(now_ms: u64, expired: Expired, file: &[u8], piece: usize) -> Result<Loaded, LoadError> {
    let (config, mut loader, mut rest) = (Config::default(), Loader::new(expired), Vec::new());
    let mut space =
        Keyspace::new(config.databases, Hasher::new([1, 2, 3, 4]), crate::table().kinds());
    space.now_ms = now_ms;
    for piece in file.chunks(piece) {
        rest.extend(loader.feed(piece, &mut space, &config)?.unwrap_or_default());
    }
    Ok(Loaded { space, summary: loader.finish()?, rest })
}

fn load(file: &[u8], piece: usize) -> Result<Loaded, LoadError> {
    load_at(0, Expired::Drop, file, piece)
}

#[track_caller]
fn refusal(file: &[u8]) -> String {
    load(file, usize::MAX).err().expect("the file is refused").to_string()
}

#[test]
fn loads_what_redis_saved() {
    let mut loaded = load(&saved_by_redis(), usize::MAX).unwrap();
    let keys: Vec<_> = loaded.contents().into_iter().map(|(key, _)| key).collect();
    assert_eq!(keys, ["0 h None", "0 s None", "0 t Some(4102444800000)", "0 z None", "3 l None"]);
    let Loaded { space, summary, .. } = loaded;
    assert_eq!(summary.aux[1], (b"redis-bits".to_vec(), b"64".to_vec()));
    assert!(matches!(&summary.libraries[..], [source] if source.starts_with(b"#!lua name=lib")));
    assert_eq!((summary.keys_loaded, space.changes), (5, 0));
    assert_eq!(space.deadline_hint(), Some(DEADLINE_MS));
}

#[test]
fn keeps_or_drops_what_has_expired() {
    for (now_ms, expired, counts, hint) in [
        (DEADLINE_MS, Expired::Drop, (5, 0), Some(DEADLINE_MS)),
        (DEADLINE_MS + 1, Expired::Keep, (5, 0), Some(DEADLINE_MS)),
        (DEADLINE_MS + 1, Expired::Drop, (4, 1), None),
    ] {
        let Loaded { space, summary, .. } = load_at(now_ms, expired, &saved_by_redis(), 9).unwrap();
        assert_eq!((summary.keys_loaded, summary.keys_expired), counts);
        assert_eq!(space.deadline_hint(), hint);
    }
}

#[test]
fn the_size_of_the_pieces_makes_no_difference() {
    for file in [saved_by_redis(), file_of_samples(), b"REDIS0003\0\x01k\x01v\xff".to_vec()] {
        let expected = load(&file, usize::MAX).unwrap().contents();
        let with_commands = [&file[..], b"*1\r\n$4\r\nPING\r\n"].concat();
        for piece in (1..40).chain([file.len()]) {
            let mut loaded = load(&with_commands, piece).unwrap();
            assert_eq!(loaded.contents(), expected);
            assert_eq!(loaded.rest, b"*1\r\n$4\r\nPING\r\n");
        }
    }
}

#[test]
fn holds_no_more_than_an_element() {
    let file = file_of(&[&b"\x01\x01k\x43\xe8"[..], &b"\x05hello".repeat(1000)].concat());
    let (config, mut loader) = (Config::default(), Loader::new(Expired::Drop));
    let mut space =
        Keyspace::new(config.databases, Hasher::new([1, 2, 3, 4]), crate::table().kinds());
    for piece in file.chunks(100) {
        loader.feed(piece, &mut space, &config).unwrap();
        assert!(loader.carry.capacity() <= 16);
    }
    assert_eq!(loader.finish().unwrap().keys_loaded, 1);
}

#[test]
fn any_cut_and_any_changed_bit_is_refused() {
    let file = saved_by_redis();
    for at in 0..file.len() {
        assert_eq!(load(&file[..at], 7).err().map(|error| error.cause), Some(Cause::CutShort));
        for bit in 0..8 {
            let mut changed = file.clone();
            changed[at] ^= 1 << bit;
            assert!(load(&changed, 64).is_err(), "bit {bit} of byte {at}");
        }
    }
}

#[test]
fn a_mutated_file_meets_the_same_fate_in_any_pieces() {
    let (original, mut rng) = (file_of_samples(), Rng::with_seed(1));
    for _ in 0..500 {
        let mut file = original.clone();
        let at = rng.usize(..file.len());
        file[at] = rng.u8(..);
        let fate = |piece| load(&file, piece).ok().map(|mut loaded| loaded.contents());
        assert_eq!(fate(rng.usize(1..50)), fate(usize::MAX));
    }
}

#[test]
fn a_refusal_has_a_cause_and_an_offset() {
    let id = module::id(b"ruddle-bf", 2).to_be_bytes();
    let later_filter = "Ruddle cannot read data of the module type 'ruddle-bf', version 2";
    for (file, cause, offset) in [
        (b"*1\r\n$4\r\nPING\r\n".to_vec(), "it is not an RDB file", 0),
        (b"REDIS0016".to_vec(), "Ruddle cannot read RDB version 16", 0),
        (b"VALKEY081".to_vec(), "Ruddle cannot read Valkey's RDB version 81", 0),
        (b"VALKEY080\xf3".to_vec(), "Ruddle cannot read a slot migration that was under way", 9),
        (b"REDIS0011\xff12345678".to_vec(), "its checksum does not match", 10),
        (file_of(&[&b"\x07\x01k\x81"[..], &id].concat()), later_filter, 9),
        (file_of(b"\x21\x01k"), "Ruddle cannot read Redis's GCRA rate limiters", 9),
        (file_of(b"\xfe\x10"), "it uses database 16, so `databases` must be above that", 9),
        (file_of(b"\0\x01k\0\0\x01k\0"), "it is damaged: a key appears twice", 13),
        (file_of(b"\0\x01k\0\0\x01j\x80\x70\0\0\0"), "it is cut short", 13),
    ] {
        assert_eq!(refusal(&file), format!("{cause} (at offset {offset})"));
    }
}

#[test]
fn an_empty_collection_is_no_key() {
    let mut loaded = load(&file_of(b"\xfd\x01\0\0\0\x02\x01e\0\0\x01k\x01v"), 1).unwrap();
    assert!(matches!(&loaded.contents()[..], [(key, _)] if key == "0 k None"));
}

#[test]
fn a_listpack_may_pad_the_size_after_a_cell() {
    for size_backwards in [&[0x7f, 0xff][..], &[0, 0xff, 0xff]] {
        let cell =
            [&[0xf0][..], &16_378_u32.to_le_bytes(), &[b'x'; 16_378], size_backwards].concat();
        let size = cell.len() as u32 + 9;
        let listpack = [&size.to_le_bytes()[..], &[2, 0], &cell, &[5, 1, 0xff]].concat();
        let file = file_of(&[&b"\x14\x01k\x80"[..], &size.to_be_bytes(), &listpack].concat());
        assert_eq!(load(&file, 1000).unwrap().summary.keys_loaded, 1);
    }
}

#[test]
fn an_idle_time_is_for_one_key_and_other_hints_are_passed_over() {
    let records = b"\xf4\x43\xe8\x02\0\xf8\x3c\0\x01a\0\xf9\xff\0\x01b\0";
    let mut loaded = load_at(DEADLINE_MS, Expired::Drop, &file_of(records), 1).unwrap();
    let config = Config::default();
    let mut db = loaded.space.db(0, &config);
    let stamps = [b"a", b"b"].map(|key| db.peek(key).unwrap().access());
    assert_eq!(stamps.map(|stamp| db.idle_seconds(stamp)), [60, 0]);
}

/// A string that holds a listpack of a small number, if there is one, and short strings.
fn listpack(number: Option<u8>, texts: &[&str]) -> Vec<u8> {
    let mut cells = number.map_or(Vec::new(), |number| vec![number, 1]);
    for text in texts {
        let len = text.len() as u8;
        cells.extend([&[0x80 | len], text.as_bytes(), &[len + 1]].concat());
    }
    let (size, count) = (cells.len() as u8 + 7, (texts.len() + number.iter().len()) as u8);
    [&[size, size, 0, 0, 0, count, 0], &cells[..], &[0xff]].concat()
}

const TEMPLATES: &[u8] = b"\xf2\x03\x01\x05other\xf2\x09\x02\x02id\x04name";

#[test]
fn hashes_with_templates_become_plain_hashes() {
    let plain = file_of(b"\x04\x01k\x02\x02id\x0217\x04name\x03Ada");
    let expected = load(&plain, usize::MAX).unwrap().contents();
    let (packed_names, loose_names) = (listpack(None, &["id", "name"]), b"\x02\x02id\x04name");
    let (packed, loose) = (listpack(Some(9), &["17", "Ada"]), b"\xc0\x11\x03Ada");
    for records in [
        [TEMPLATES, b"\x1e\x01k", &packed].concat(),
        [TEMPLATES, b"\x20\x01k\x09", loose].concat(),
        [&b"\x1d\x01k\0"[..], &packed_names, &packed].concat(),
        [&b"\x1d\x01k\x01"[..], loose_names, &packed].concat(),
        [&b"\x1f\x01k\0"[..], &packed_names, loose].concat(),
        [&b"\x1f\x01k\x01"[..], loose_names, loose].concat(),
    ] {
        for piece in [1, 5, usize::MAX] {
            assert_eq!(load(&file_of(&records), piece).unwrap().contents(), expected);
        }
    }
}

#[test]
fn a_hash_must_fit_its_template() {
    for (records, cause) in [
        (b"\x20\x01k\x04\x01v".to_vec(), "not defined"),
        (b"\xf2\x09\x01\x01f".to_vec(), "defined twice"),
        ([&b"\x1e\x01k"[..], &listpack(Some(9), &["17"])].concat(), "a value for each name"),
        ([&b"\x1e\x01k"[..], &listpack(Some(3), &["a", "b"])].concat(), "a value for each name"),
        (b"\x1f\x01k\x01\x02\x01f\x01f\x01a\x01b".to_vec(), "twice"),
        (b"\x1f\x01k\x02".to_vec(), "no known form"),
    ] {
        let refusal = refusal(&file_of(&[TEMPLATES, &records].concat()));
        assert!(refusal.contains(cause), "{refusal}");
    }
}

fn module_record(name: &str, fields: &[u8]) -> Vec<u8> {
    let digit = |letter| module::ALPHABET.iter().position(|&known| known == letter).unwrap() as u64;
    let id = name.bytes().fold(0, |high, letter| high << 6 | digit(letter)) << module::VERSION_BITS;
    [&b"\xf7\x81"[..], &(id + 1).to_be_bytes(), fields, b"\0"].concat()
}

#[test]
fn only_a_module_record_with_nothing_in_it_is_passed_over() {
    let records = [
        module_record("scdtype00", b"\x02\x01"),
        module_record("ft_index0", b"\x02\x01\x02\0"),
        b"\0\x01k\x01v".to_vec(),
        module_record("scdtype00", b"\x02\x02\x02\0"),
    ];
    for piece in [1, usize::MAX] {
        let summary = load(&file_of(&records.concat()), piece).unwrap().summary;
        assert_eq!((summary.keys_loaded, summary.records), (1, Vec::new()));
    }
    let file = file_of(&module_record("scdtype00", b"\x02\x02\x02\0\x05\x01x"));
    for piece in [1, usize::MAX] {
        let records = load(&file, piece).unwrap().summary.records;
        assert_eq!(records[0].cells, [Cell::Unsigned(0), Cell::Text(b"x".into())]);
    }
}
