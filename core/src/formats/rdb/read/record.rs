//! Reading a module's record, a field in each step.

use super::input::{Input, Parsed, require};
use super::value::module_data;
use crate::formats::rdb::format::module;
use crate::formats::rdb::record::{Cell, ModuleRecord};

pub fn begin(input: &mut Input) -> Parsed<ModuleRecord> {
    let id = input.length()?;
    require(input.length()? == module::UNSIGNED, "a module's record is malformed")?;
    Ok(ModuleRecord { id, follows_keys: input.length()? == module::AFTER_KEYS, cells: Vec::new() })
}

/// Says whether the record has ended.
pub fn step(record: &mut ModuleRecord, input: &mut Input) -> Parsed<bool> {
    record.cells.push(match input.length()? {
        module::END => return Ok(true),
        module::SIGNED | module::UNSIGNED => Cell::Unsigned(input.length()?),
        module::DOUBLE => Cell::Double(f64::from_le_bytes(input.array()?)),
        module::STRING => Cell::Text(input.string()?.to_vec()),
        _ => return Err(module_data(record.id)),
    });
    Ok(false)
}

/// Fields with nothing around them, as a module puts them in a command.
pub fn bare_cells(bytes: &[u8]) -> Option<Vec<Cell>> {
    let mut record = ModuleRecord { id: 0, follows_keys: false, cells: Vec::new() };
    let input = &mut Input::new(bytes);
    while input.consumed().len() < bytes.len() && !step(&mut record, input).ok()? {}
    Some(record.cells)
}
