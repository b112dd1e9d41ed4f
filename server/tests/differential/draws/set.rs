//! Members are mostly integers, so that sets of them arise, overlap, widen and then meet a string.

use super::Dice;

const EDGES: &[&str] = &["127", "128", "-129", "32768", "-2147483649", "-9223372036854775808"];

pub fn value(dice: &mut Dice, command: &str, name: &str) -> Option<Vec<u8>> {
    match (name, dice.rng.u8(..10)) {
        ("member", ..6) => Some(dice.number(-2..=9)),
        ("member", 6) => Some(dice.pick(EDGES)),
        ("count", ..4) if command == "srandmember" => Some(dice.number(-12..=-1)),
        _ => None,
    }
}
