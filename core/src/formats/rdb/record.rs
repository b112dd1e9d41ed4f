//! What a module stores beside the keys, such as the definitions of its indexes.

use super::format::module;

/// The fields of an [`opcode::MODULE_AUX`](super::format::opcode::MODULE_AUX).
#[derive(Clone, Debug, PartialEq)]
pub struct ModuleRecord {
    /// See [`module::id`].
    pub id: u64,
    /// Whether its module takes it to follow the keys. Where it really lies does not matter.
    pub follows_keys: bool,
    pub cells: Vec<Cell>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    /// Redis stores a signed number as one of these too.
    Unsigned(u64),
    Double(f64),
    Text(Vec<u8>),
}

impl ModuleRecord {
    /// Whether it has nothing but counts of zero. Modules write those just for being loaded.
    pub fn is_empty(&self) -> bool {
        self.cells.iter().all(|cell| *cell == Cell::Unsigned(0))
    }
}

/// What a message calls the data that the module type with this ID has stored.
pub fn describe_module_data(id: u64) -> String {
    let letter = |place: u32| module::ALPHABET[(id >> (58 - 6 * place)) as usize % 64];
    let name: String = (0..9).map(letter).map(char::from).collect();
    let version = id % (1 << module::VERSION_BITS);
    format!("data of the module type '{name}', version {version}")
}
