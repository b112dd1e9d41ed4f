//! Patterns that lead from the elements 0, 1 and 2 to the keys of the other families.

use super::Dice;

const PATTERNS: &[&str] = &[
    "key:string:*",
    "key:string:*",
    "key:hash:*->a",
    "key:hash:*->b",
    "key:hash:*->",
    "key:list:*",
    "key:string:0",
    "#",
];

pub fn value(dice: &mut Dice, _command: &str, name: &str) -> Option<Vec<u8>> {
    match name {
        "key" if dice.rng.u8(..16) > 0 => {
            let family = ["list", "list", "set", "sorted-set"][dice.rng.usize(..4)];
            Some(dice.key_of(family))
        }
        "by-pattern" | "get-pattern" => Some(dice.pick(PATTERNS)),
        _ => None,
    }
}
