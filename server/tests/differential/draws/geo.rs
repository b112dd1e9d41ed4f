//! Places that cluster, so that searches of any size find some, also by the edges of the map.

use super::Dice;

pub fn value(dice: &mut Dice, _command: &str, name: &str) -> Option<Vec<u8>> {
    let is_usual = dice.rng.u8(..8) > 0;
    Some(match name {
        "longitude" => degrees(dice, 180.0),
        "latitude" => degrees(dice, 85.051_128_78),
        "radius" | "width" | "height" if is_usual => {
            format!("{:.3}", 10f64.powf(dice.rng.f64() * 7.0)).into()
        }
        "member" | "member1" | "member2" if is_usual => dice.number(0..=12),
        _ => return None,
    })
}

fn degrees(dice: &mut Dice, limit: f64) -> Vec<u8> {
    let (middle, spread) = match dice.rng.u8(..16) {
        0 => (limit - 0.5, 0.51),
        1 => (0.5 - limit, 0.51),
        2..5 => (0.0, limit),
        _ => (45.0, 10f64.powi(dice.rng.i32(-2..=0))),
    };
    (middle + (dice.rng.f64() * 2.0 - 1.0) * spread).to_string().into()
}
