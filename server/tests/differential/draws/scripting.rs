//! Scripts from `tests/scripts`, alone or as functions, with the arguments that its README lists.

use super::{Dice, STRINGS};
use crate::nodes::{Request, request};
use crate::scripts::SCRIPTS;

/// Loaded often and called by their digests, which follow them.
const KNOWN: &[[&str; 2]] = &[
    ["return ARGV[3]", "1b81dfa21f5de2bb67775cc231fec4902b72ce8c"],
    ["return redis.call('APPEND', KEYS[1], ARGV[1])", "68014bf0cbd405594c3f62158602855af28788cb"],
    [
        "#!lua flags=no-writes\nreturn redis.call('GET', KEYS[1])",
        "d623bfea8e37744c1ffa709b62269c5db88a6bc0",
    ],
];

const LIBRARIES: &[&str] = &["one", "two"];

const JSON_SCALARS: &[&str] = &[
    "null",
    "true",
    "false",
    r#""""#,
    r#""a/b""#,
    r#""\n\u00e9\ud83d\ude00""#,
    "0x1f",
    "+1",
    "01",
    "-0",
    "1E-7",
    "inf",
];

const FORMAT_PARTS: &[&str] = &[
    "b", "B", "h", "H", "l", "L", "T", "i", "I", "i3", "I7", "i8", "I12", "f", "d", "x", "c", "c2",
    "Bc0", "s", "<", ">", "!", "!2", "!4", " ",
];

/// What follows the command's name, where its grammar alone would not lead to a script that runs.
pub fn arguments(dice: &mut Dice, command: &str) -> Option<Request> {
    let known = KNOWN[dice.rng.usize(..KNOWN.len())];
    let callee = match command {
        "eval" | "eval_ro" => script(dice).into(),
        "evalsha" | "evalsha_ro" => known[1].into(),
        "fcall" | "fcall_ro" => dice.pick(LIBRARIES),
        "script|load" => return Some(vec![known[0].into()]),
        "script|exists" => return Some(vec![known[1].into(), known[1].to_uppercase().into()]),
        "function|delete" => return Some(vec![dice.pick(LIBRARIES)]),
        "function|load" => {
            let options = if dice.rng.u8(..4) > 0 { request("REPLACE") } else { Vec::new() };
            return Some([options, vec![library(dice).into()]].concat());
        }
        _ => return None,
    };
    let keys = [dice.key_of("string"), dice.key_of("scripting")];
    let numbers = [number(dice), number(dice)];
    let mut json = json(dice, 3).into_bytes();
    if dice.rng.u8(..8) == 0 {
        let at = dice.rng.usize(..json.len());
        json[at] = dice.rng.u8(..128);
    }
    let packed = message_pack(dice, 3);
    let format = (0..dice.rng.u8(..6)).flat_map(|_| dice.pick(FORMAT_PARTS)).collect();
    let others = [bytes(dice), sometimes_cut(dice, json), sometimes_cut(dice, packed), format];
    Some([&[callee, b"2".into()][..], &keys, &numbers, &others].concat())
}

/// Mostly one whose reply depends on what is drawn.
fn script(dice: &mut Dice) -> &'static str {
    loop {
        let script = &SCRIPTS[dice.rng.usize(..SCRIPTS.len())];
        if script.contains("ARGV") || script.contains("KEYS") || dice.rng.u8(..16) == 0 {
            return script;
        }
    }
}

/// One function, named as its library is.
fn library(dice: &mut Dice) -> String {
    let name = LIBRARIES[dice.rng.usize(..LIBRARIES.len())];
    let flags = ["", "", "", "'no-writes'", "'allow-oom', 'allow-stale'", "'other'"];
    let flags = flags[dice.rng.usize(..flags.len())];
    format!(
        "#!lua name={name}\nredis.register_function{{function_name = '{name}', flags = {{{flags}}}, \
         callback = function(KEYS, ARGV)\n{}\nend}}",
        script(dice)
    )
}

/// Within 63 bits, beyond which C leaves the conversion to an integer to the processor.
fn number(dice: &mut Dice) -> Vec<u8> {
    let bound = 1 << dice.rng.u32(..62);
    match dice.rng.u8(..4) {
        0 => dice.number(-40..=40),
        1 => dice.number(-bound..=bound),
        2 => format!("{}", f64::from(dice.rng.i16(..)) / 8.0).into(),
        _ => format!("{:e}", (dice.rng.f64() - 0.5) * 10f64.powi(dice.rng.i32(-20..18))).into(),
    }
}

fn bytes(dice: &mut Dice) -> Vec<u8> {
    if dice.rng.bool() {
        return dice.pick(STRINGS);
    }
    (0..dice.rng.usize(1..40)).map(|_| dice.rng.u8(..)).collect()
}

fn json(dice: &mut Dice, depth: u8) -> String {
    let len = dice.rng.u8(..5);
    match dice.rng.u8(..if depth == 0 { 2 } else { 4 }) {
        0 => String::from_utf8(dice.pick(JSON_SCALARS)).unwrap(),
        1 => String::from_utf8(number(dice)).unwrap(),
        2 => format!("[{}]", (0..len).map(|_| json(dice, depth - 1)).collect::<Vec<_>>().join(",")),
        _ => {
            let member = |_| format!("\"{}\": {}", dice.rng.lowercase(), json(dice, depth - 1));
            format!("{{{}}}", (0..len).map(member).collect::<Vec<_>>().join(", "))
        }
    }
}

/// Keys are short strings, the only ones that `pairs` visits in the same order as in Redis.
fn message_pack(dice: &mut Dice, depth: u8) -> Vec<u8> {
    let len = dice.rng.u8(..5);
    let mut packed = Vec::new();
    match dice.rng.u8(..if depth == 0 { 3 } else { 5 }) {
        0 => packed.push([0xc0, 0xc2, 0xc3, 0x00, 0x7f, 0xe0][dice.rng.usize(..6)]),
        1 => {
            // The floats, then the unsigned and the signed integers.
            let marker = dice.rng.u8(..10);
            let size = [4, 8, 1, 2, 4, 8, 1, 2, 4, 8][usize::from(marker)];
            packed.push(0xca + marker);
            packed.extend((0..size).map(|_| dice.rng.u8(..)));
        }
        2 => {
            packed.push(0xa0 + len);
            packed.extend((0..len).map(|_| dice.rng.u8(..)));
        }
        3 => {
            packed.push(0x90 + len);
            packed.extend((0..len).flat_map(|_| message_pack(dice, depth - 1)));
        }
        _ => {
            packed.push(0x80 + len);
            for _ in 0..len {
                packed.extend([0xa1, dice.rng.lowercase() as u8]);
                packed.extend(message_pack(dice, depth - 1));
            }
        }
    }
    packed
}

fn sometimes_cut(dice: &mut Dice, mut bytes: Vec<u8>) -> Vec<u8> {
    if dice.rng.u8(..8) == 0 {
        bytes.truncate(dice.rng.usize(..bytes.len()));
    }
    bytes
}
