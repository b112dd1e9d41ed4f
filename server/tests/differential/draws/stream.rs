//! Streams: IDs at or beside those that XADD has returned, and few names, so that commands meet.

use super::Dice;

const ODD_IDS: &[&str] = &[
    "0",
    "0-0",
    "0-1",
    "1-",
    "1-*",
    "-",
    "+",
    "$",
    ">",
    "(0-0",
    "(-",
    "007-01",
    "3-18446744073709551615",
    "18446744073709551615-7",
    "18446744073709551616",
];

pub fn value(dice: &mut Dice, command: &str, name: &str) -> Option<Vec<u8>> {
    let is_usual = dice.rng.u8(..4) > 0;
    Some(match (command, name) {
        // With most commands on one key, its groups have time to get somewhere.
        (_, "key") if dice.rng.u8(..8) > 0 => b"key:stream:0".into(),
        ("xgroup|destroy", "group") => dice.pick(&["h", "other"]),
        ("xgroup|delconsumer", "consumer") => dice.pick(&["", "other"]),
        (_, "group") => dice.pick(&["g", "g", "g", "h"]),
        (_, "consumer") => dice.pick(&["ann", "bob", ""]),
        (_, "pid" | "iid") if dice.rng.u8(..16) > 0 => dice.pick(&["p", "q", "r"]),
        (_, "idmp-duration") if is_usual => dice.pick(&["100", "1000", "86400", "86401"]),
        (_, "field") if is_usual => b"name".into(),
        ("xadd", "value") if dice.rng.u8(..16) == 0 => vec![b'v'; dice.rng.usize(..3000)],
        (_, "length") if is_usual => dice.number(2..=12),
        (_, "entries-added" | "entries-read") => dice.number(-2..=40),
        // Idle times are nothing or hours, so that both sides agree on which have been reached.
        (_, "min-idle-time") => dice.pick(&["0", "0", "-1", "10000000"]),
        (_, "ms") => dice.pick(&["0", "-100000", "20000000"]),
        ("xreadgroup", "id") if is_usual => dice.pick(&[">", ">", "0"]),
        ("xread", "id") if !is_usual => dice.pick(&["$", "+"]),
        ("xgroup|create" | "xgroup|setid", "id") if dice.rng.bool() => b"0".into(),
        (_, "start") if dice.rng.bool() => b"-".into(),
        (_, "end") if dice.rng.bool() => b"+".into(),
        (_, "start" | "end") if !is_usual => [b"(", &id(dice, 20)[..]].concat(),
        ("xadd", "id") | ("xsetid", "last-id") if is_usual => later_id(dice),
        (_, "min-id") => id(dice, 30),
        (_, "id" | "start" | "end" | "stream-id" | "last-id" | "max-deleted-id") => id(dice, 6),
        _ => return None,
    })
}

/// Mostly one of the `latest` IDs that were added.
fn id(dice: &mut Dice, latest: usize) -> Vec<u8> {
    let added = dice.stream_ids.iter().rev().nth(dice.rng.usize(..latest)).cloned();
    match (added, dice.rng.u8(..16)) {
        (_, 0) => dice.pick(ODD_IDS),
        (Some(id), 1) => millis(&id).to_string().into(),
        (Some(id), _) => id,
        (None, _) => dice.number(0..=5),
    }
}

fn later_id(dice: &mut Dice) -> Vec<u8> {
    let last = dice.stream_ids.last().map_or(0, |id| millis(id));
    let ms = last.saturating_add(dice.rng.u64(..3)).to_string();
    [ms.into(), dice.pick(&["", "-*", "-*", "-2", "-200"])].concat()
}

fn millis(id: &[u8]) -> u64 {
    String::from_utf8_lossy(id).split('-').next().unwrap().parse().unwrap()
}
