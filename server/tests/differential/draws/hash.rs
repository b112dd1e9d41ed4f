//! A few names recur, so that commands meet fields that exist, hold numbers or have deadlines.

use super::Dice;

/// Equal and neighbouring deadlines, the latest that a field may have, and the one after it.
const UNIX_MS: &[&str] =
    &["7000000000000", "7000000000001", "7000000001000", "70368744177663", "70368744177664"];

pub fn value(dice: &mut Dice, command: &str, name: &str) -> Option<Vec<u8>> {
    match (name, dice.rng.u8(..10)) {
        ("field", ..8) => Some(dice.pick(&["a", "b", "c", "d", "e", "7", "fields"])),
        ("value", ..4) => Some(dice.number(-20..=20)),
        ("increment", 0) => Some(dice.pick(&["9223372036854775807", "-9223372036854775808"])),
        ("unix-ms", ..5) => Some(dice.pick(UNIX_MS)),
        ("count", ..4) if command == "hrandfield" => Some(dice.number(-12..=-1)),
        _ => None,
    }
}
