//! Vectors that suit their key's set, and filters that read the attributes that are drawn.

use super::Dice;
use crate::nodes::{Request, request};

/// A set takes only vectors of the shape that made it, which the grammar alone would seldom repeat.
pub fn arguments(dice: &mut Dice, command: &str) -> Option<Request> {
    if !matches!(command, "vadd" | "vsim") || dice.rng.u8(..6) == 0 {
        return None;
    }
    let key = dice.key_of("vectorset");
    let (dimensions, before, after) = match key.last() {
        Some(b'0') => (5, "", "Q8"),
        Some(b'1') => (70, "", "BIN"),
        _ => (9, "REDUCE 4", "NOQUANT M 20"),
    };
    let words = |text: &str| if text.is_empty() { Vec::new() } else { request(text) };
    let vector = match dice.rng.u8(..3) {
        0 if command == "vsim" => vec![b"ELE".into(), element(dice)],
        1 => vec![b"FP32".into(), packed(dice, dimensions)],
        _ => {
            let values = (0..dimensions).map(|_| component(dice).to_string().into());
            request(&format!("VALUES {dimensions}")).into_iter().chain(values).collect()
        }
    };
    let (start, options) = match command {
        "vadd" => ([words(before), vector, vec![element(dice)], words(after)].concat(), ADDING),
        _ => (vector, SEARCHING),
    };
    let mut drawn = [vec![key], start].concat();
    for (option, name) in options {
        if dice.rng.bool() {
            drawn.push(option.as_bytes().into());
            drawn.extend(value(dice, command, name));
        }
    }
    Some(drawn)
}

const ADDING: &[(&str, &str)] = &[("CAS", ""), ("EF", "breadth"), ("SETATTR", "attributes")];
const SEARCHING: &[(&str, &str)] = &[
    ("WITHSCORES", ""),
    ("WITHATTRIBS", ""),
    ("COUNT", "count"),
    ("EPSILON", "distance"),
    ("FILTER", "expression"),
    ("TRUTH", ""),
];

const FIELDS: &[&str] = &[".a", ".b", ".a", ".b", ".c-d"];
const CONSTANTS: &[&str] = &["0", "2", "-1.5", "3e0", r#""x""#, r#""xy""#, r#""2""#, r#""""#];
const OTHERS: &[&str] = &["null", r#"[2, "x"]"#, "[]"];
const OPERATORS: &[&str] = &[
    "+", "-", "*", "/", "%", "**", ">", ">=", "<", "<=", "==", "!=", "in", "and", "&&", "or", "||",
];

pub fn value(dice: &mut Dice, _command: &str, name: &str) -> Option<Vec<u8>> {
    Some(match name {
        "element" if dice.rng.u8(..8) > 0 => element(dice),
        "vector" => packed(dice, 5),
        "component" => component(dice).to_string().into(),
        "breadth" | "effort" => dice.number(100..=300),
        "count" => dice.number(-3..=12),
        "links" => dice.pick(&["16", "20", "3"]),
        "distance" => dice.pick(&["0.123", "0.456", "1.1", "0"]),
        "start" | "end" => dice.pick(&["-", "+", "-", "+", "[e2", "(e2", "[e6", "(f", "[", "e"]),
        "attributes" if dice.rng.u8(..8) == 0 => dice.pick(&["", "{}", "[1]", r#"{"a":1,"b"#]),
        "attributes" => {
            let kinds = [CONSTANTS, CONSTANTS, OTHERS, &["true", "false", r#"{"a":1}"#]];
            let [a, b] = [(); 2].map(|()| one_of(dice, &kinds));
            [br#"{"a":"#, &a[..], br#", "b" : "#, &b, b"}"].concat()
        }
        "expression" if dice.rng.u8(..8) == 0 => dice.pick(&["1 +", "(1", "1 $ 2", "a b", "[1 2]"]),
        "expression" => expression(dice, 2),
        _ => return None,
    })
}

fn element(dice: &mut Dice) -> Vec<u8> {
    [b"e".into(), dice.number(0..=9)].concat()
}

fn component(dice: &mut Dice) -> f32 {
    dice.rng.f32() * 8.0 - 4.0
}

fn packed(dice: &mut Dice, dimensions: usize) -> Vec<u8> {
    (0..dimensions).flat_map(|_| component(dice).to_le_bytes()).collect()
}

fn one_of(dice: &mut Dice, kinds: &[&[&str]]) -> Vec<u8> {
    let kind = dice.rng.usize(..kinds.len());
    dice.pick(kinds[kind])
}

fn expression(dice: &mut Dice, depth: u8) -> Vec<u8> {
    if depth == 0 || dice.rng.u8(..5) == 0 {
        return one_of(dice, &[FIELDS, FIELDS, CONSTANTS, CONSTANTS, OTHERS]);
    }
    let [left, right] = [(); 2].map(|()| expression(dice, depth - 1));
    let both = [left, dice.pick(OPERATORS), right].join(&b' ');
    if dice.rng.bool() { both } else { [dice.pick(&["( ", "not ( "]), both, b" )".into()].concat() }
}
