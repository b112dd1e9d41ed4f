//! Bitmaps: offsets that overlap, and values at the limits of each width.

use super::Dice;

pub fn value(dice: &mut Dice, command: &str, name: &str) -> Option<Vec<u8>> {
    let is_usual = dice.rng.u8(..8) > 0;
    Some(match name {
        "bit" => dice.number(0..=1),
        "offset" if command.starts_with("bitfield") && dice.rng.u8(..4) == 0 => {
            [b"#".to_vec(), dice.number(0..=5)].concat()
        }
        "offset" if is_usual => dice.number(0..=90),
        // Far enough for a boxed string, and for several of BITOP's blocks.
        "offset" => dice.number(-1..=70_000),
        "start" | "end" if is_usual => dice.number(-20..=20),
        "start" | "end" => dice.number(-10_000..=10_000),
        "encoding" if is_usual => {
            [dice.pick(&["i", "u"]), dice.pick(&["1", "2", "7", "8", "9", "31", "63"])].concat()
        }
        "encoding" => dice.pick(&["i64", "i64", "i64", "i64", "u64", "i65", "u0", "I8", "i"]),
        // Redis's range check overflows on a value below -2^62, and saturates it upwards.
        "value" => near_a_power_of_two(dice).max(-1 << 62).to_string().into(),
        "increment" => near_a_power_of_two(dice).to_string().into(),
        _ => return None,
    })
}

fn near_a_power_of_two(dice: &mut Dice) -> i64 {
    let power = [0, 1, 6, 7, 8, 30, 31, 62, 63][dice.rng.usize(..9)];
    let value = (1_i64 << power).wrapping_add(dice.rng.i64(-1..=1));
    if dice.rng.bool() { value } else { value.wrapping_neg() }
}
