//! Arrays: indices that meet, in runs and far apart, and text for each kind of search.

use super::Dice;

/// An array that reaches one of these is too long for Redis to digest, but not to scan.
const FAR: &[&str] = &[
    "4095",
    "4096",
    "70000",
    "8388608",
    "9223372036854775807",
    "9223372036854775808",
    "18446744073709551613",
    "18446744073709551614",
    "18446744073709551615",
];

/// Not `\b` or `\B`, which TRE gets wrong at either end of a text, nor a letter as `\x62`, whose
/// case it never ignores.
const REGEX_PARTS: &[&str] = &[
    "a",
    "b",
    "c",
    "B",
    "1",
    "0",
    ".",
    r"\.",
    r"\d",
    r"\w",
    r"\W",
    r"\s",
    "[a-c]",
    "[^ab]",
    "[]-]",
    "[[:digit:]]",
    "[[:upper:]e]",
    "(ab|1)",
    "(b|)",
    "(?i:A)",
    r"\x31",
];

pub fn value(dice: &mut Dice, command: &str, name: &str) -> Option<Vec<u8>> {
    let is_usual = dice.rng.u8(..8) > 0;
    Some(match (command, name) {
        ("argrep", "start" | "end") if dice.rng.bool() => dice.pick(&["-", "+"]),
        // A long range of nils only takes time.
        (_, "index" | "start" | "end") if is_usual || command == "argetrange" => {
            dice.number(0..=40)
        }
        (_, "index" | "start" | "end") => dice.pick(FAR),
        (_, "size") if is_usual => dice.pick(&["3", "5", "5", "5", "20", "41"]),
        (_, "count") if is_usual => dice.number(1..=30),
        (_, "value") if !is_usual => vec![b'v'; dice.rng.usize(..300)],
        (_, "value") if dice.rng.u8(..3) == 0 => {
            let decimals = dice.rng.usize(..8);
            format!("{:.decimals$}", (dice.rng.f64() - 0.3) * 10f64.powi(dice.rng.i32(-4..14)))
                .into()
        }
        (_, "regex") if is_usual => regex(dice),
        (_, "regex") => {
            dice.pick(&["", "(", "a{2", "a{3,2}", "[b-a]", "[a", "a**", r"\", r"(a)\1"])
        }
        _ => return None,
    })
}

fn regex(dice: &mut Dice) -> Vec<u8> {
    let mut regex = dice.pick(&["", "", "^"]);
    for _ in 0..dice.rng.usize(1..4) {
        regex.extend(dice.pick(REGEX_PARTS));
        regex.extend(dice.pick(&["", "", "", "*", "+", "?", "{2}", "{1,2}", "+?", "|c"]));
    }
    [regex, dice.pick(&["", "", "$"])].concat()
}
