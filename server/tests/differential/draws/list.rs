//! Few distinct elements, so that pivots and searches find something, in every encoding.

use super::Dice;

pub fn value(dice: &mut Dice, _command: &str, name: &str) -> Option<Vec<u8>> {
    match (name, dice.rng.u8(..32)) {
        ("element" | "pivot", 0..20) => Some(dice.number(0..=2)),
        ("element", 20) => Some((dice.rng.i64(..) >> dice.rng.u32(..64)).to_string().into()),
        // A few of these fill a chunk of the default size, and the longest need one each.
        ("element", 21 | 22) => Some(vec![b'x'; dice.rng.usize(1..=18) * 500]),
        ("index" | "start" | "rank", 0..24) => Some(dice.number(-3..=3)),
        ("stop", 0..24) => Some(dice.number(-3..=-1)),
        ("count", 0..24) => Some(dice.number(-1..=2)),
        _ => None,
    }
}
