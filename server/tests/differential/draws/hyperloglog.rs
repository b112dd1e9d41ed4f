//! HyperLogLogs: elements that crowd a few registers, so that sparse runs split and join.

use super::Dice;

/// An element of each rank from 1 to 3, for the first 12 registers and the last 4.
const NEIGHBOURS: &str = "\
    11332 45081 278330 15508 2219 45104 1706 95816 79718 19342 6882 342573 34752 11768 142125 \
    44664 22309 188175 37870 255237 111868 18343 38766 27537 25434 30449 56021 31514 23356 \
    102961 23614 25030 14615 3433 22341 32463 14899 1592 3838 26811 70779 273283 44044 18455 \
    137775 3398 58143 68942";

pub fn value(dice: &mut Dice, command: &str, name: &str) -> Option<Vec<u8>> {
    match (name, dice.rng.u8(..4)) {
        ("element", 0) => Some(dice.number(0..=1_000_000)),
        ("element", 1..=2) => Some(dice.pick(&NEIGHBOURS.split(' ').collect::<Vec<_>>())),
        // Half of PFDEBUG's forms make a sketch dense, which would leave few sparse ones.
        ("key", 1..) if command == "pfdebug" => Some(dice.key_of("string")),
        _ => None,
    }
}
