//! The HyperLogLog of COUNT_DISTINCTISH. Its hash has no seed, so shards can merge theirs.

use super::Value;

const REGISTERS: usize = 256;
/// Four bytes of flags, and the number of bits that choose a register.
const HEADER: [u8; 5] = [0, 0, 0, 0, 8];

/// Its registers, or none until a value has come.
#[derive(Default)]
pub struct Sketch(Vec<u8>);

/// FNV-1a.
fn hash(state: u64, value: &Value) -> u64 {
    let of_bytes = |bytes: &[u8]| {
        bytes
            .iter()
            .fold(state, |state, &byte| (state ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
    };
    match value.plain() {
        Value::Number(number) => of_bytes(&number.to_le_bytes()),
        Value::Text(text) => of_bytes(text),
        Value::List(items) | Value::Map(items) => items.iter().fold(state, hash),
        Value::Null | Value::Selection(_) => state.wrapping_add(1),
    }
}

impl Sketch {
    /// Gives the bytes by which it has grown, as `add` and `merge` do.
    fn allocate(&mut self) -> usize {
        let growth = REGISTERS - self.0.len();
        self.0.resize(REGISTERS, 0);
        growth
    }

    pub fn add(&mut self, value: &Value) -> usize {
        let (growth, hash) = (self.allocate(), hash(0x5f61_767a, value));
        // FNV alone would give values that differ only at their ends the same register.
        let mixed = u128::from(hash ^ (hash >> 32)) * 0x9e37_79b9_7f4a_7c15;
        let folded = (((mixed >> 64) ^ mixed) >> 32) as u32;
        let register = &mut self.0[(folded >> 24) as usize];
        *register = (*register).max(folded.trailing_zeros().min(24) as u8 + 1);
        growth
    }

    /// What is no sketch is passed over.
    pub fn merge(&mut self, other: &Value) -> usize {
        let registers = other.as_text().and_then(|text| text.strip_prefix(&HEADER));
        let Some(registers) = registers.filter(|it| it.len() == REGISTERS) else { return 0 };
        let growth = self.allocate();
        self.0.iter_mut().zip(registers).for_each(|(own, other)| *own = *other.max(own));
        growth
    }

    pub fn to_value(&self) -> Value {
        Value::text([&HEADER[..], &self.0, &[0; REGISTERS][self.0.len()..]].concat())
    }

    pub fn estimate(&self) -> usize {
        if self.0.is_empty() {
            return 0;
        }
        let size = REGISTERS as f64;
        let sum: f64 = self.0.iter().map(|&rank| libm::ldexp(1.0, -i32::from(rank))).sum();
        let raw = 0.7213 / (1.0 + 1.079 / size) * size * size / sum;
        // While registers are still empty, their number tells more.
        match self.0.iter().filter(|&&rank| rank == 0).count() {
            empty @ 1.. if raw <= 2.5 * size => (size * libm::log(size / empty as f64)) as usize,
            _ => raw as usize,
        }
    }
}
