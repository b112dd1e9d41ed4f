//! Few members and few scores, so that commands meet the same members and scores tie.

use super::Dice;

const MEMBERS: &[&str] = &["a", "b", "c", "d", "ab", "abc", "", "0", "1", "2", "10"];
const EDGES: &[&str] =
    &["inf", "-inf", "+inf", "-0", "1e308", "5e-324", "4503599627370497", "1e17"];

pub fn value(dice: &mut Dice, command: &str, name: &str) -> Option<Vec<u8>> {
    let is_usual = dice.rng.u8(..8) > 0;
    Some(match (command, name) {
        (_, "member") if is_usual => dice.pick(MEMBERS),
        (_, "score") if dice.rng.u8(..3) == 0 => b"1".into(),
        (_, "score" | "increment" | "weight") if !is_usual => dice.pick(EDGES),
        ("zrange" | "zrangestore", "start" | "stop") => match dice.rng.u8(..6) {
            0 => name_bound(dice),
            1 => score_bound(dice),
            _ => dice.number(-4..=4),
        },
        (_, "start" | "stop") => dice.number(-6..=6),
        (_, "min" | "max") if command.contains("lex") => name_bound(dice),
        (_, "min" | "max") => score_bound(dice),
        (_, "offset") => dice.number(-1..=2),
        (_, "count") if !is_usual => dice.number(-3..=-1),
        _ => return None,
    })
}

fn score_bound(dice: &mut Dice) -> Vec<u8> {
    [dice.pick(&["", "("]), dice.pick(&["-inf", "+inf", "-1", "0", "1", "1.5", "2", "3"])].concat()
}

fn name_bound(dice: &mut Dice) -> Vec<u8> {
    match dice.rng.u8(..3) {
        0 => dice.pick(&["-", "+"]),
        _ => [dice.pick(&["[", "("]), dice.pick(MEMBERS)].concat(),
    }
}
