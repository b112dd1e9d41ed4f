//! Not written yet.

use super::Dice;

pub fn value(_dice: &mut Dice, _command: &str, _name: &str) -> Option<Vec<u8>> {
    None
}
