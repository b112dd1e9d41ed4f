//! A chunk of samples as RedisTimeSeries compresses it, which is only for snapshots.
//!
//! Bits fill each byte from its lowest. The first sample is kept apart, and each later one has:
//!
//! | for | bits | meaning |
//! |---|---|---|
//! | its time | `0` | the same step as before |
//! | | *n* ones, a zero unless *n* is 6, and `STEP_WIDTHS[n - 1]` bits | the change in the step |
//! | its value | `0` | the same as before |
//! | | `1 0`, and the window's bits | its XOR with that, within the last window |
//! | | `1 1`, 5 bits of leading zeros, 6 of width less one, and those bits | the same in a new window |

use super::block::Run;

const STEP_WIDTHS: [u32; 6] = [5, 8, 11, 15, 32, 64];

/// What the next sample is coded against, which a snapshot has too.
#[derive(Clone, Copy)]
pub struct State {
    pub time_ms: i64,
    pub step_ms: i64,
    pub value_bits: u64,
    /// The zeros on each side of the window.
    pub leading: u32,
    pub trailing: u32,
}

pub struct Chunk {
    /// In whole words of eight, and never none.
    pub bytes: Vec<u8>,
    pub bit_count: u64,
    pub end: State,
}

impl State {
    pub fn at(time_ms: i64, value_bits: u64) -> Self {
        Self { time_ms, step_ms: 0, value_bits, leading: 32, trailing: 32 }
    }

    fn width(&self) -> u32 {
        u64::BITS - self.leading - self.trailing
    }
}

pub fn encode(run: &Run) -> Chunk {
    let first = run.times.first().zip(run.values.first());
    let end =
        first.map_or(State::at(0, 0), |(time_ms, value)| State::at(*time_ms, value.to_bits()));
    let mut chunk = Chunk { bytes: vec![0; 8], bit_count: 0, end };
    for (&time_ms, value) in run.times.iter().zip(&run.values).skip(1) {
        chunk.put_time(time_ms);
        chunk.put_value(value.to_bits());
    }
    chunk.bytes.truncate((chunk.bit_count as usize / 64 + 1) * 8);
    chunk
}

impl Chunk {
    fn put(&mut self, bits: u64, width: u32) {
        let at = self.bit_count as usize / 8;
        self.bytes.resize(self.bytes.len().max(at + 16), 0);
        let bits = u128::from(bits & u64::MAX >> (u64::BITS - width)) << (self.bit_count % 8);
        let word = (bits | u128::from(self.bytes[at])).to_le_bytes();
        self.bytes[at..at + 16].copy_from_slice(&word);
        self.bit_count += u64::from(width);
    }

    fn put_time(&mut self, time_ms: i64) {
        let step_ms = time_ms - self.end.time_ms;
        let change = step_ms - self.end.step_ms;
        (self.end.time_ms, self.end.step_ms) = (time_ms, step_ms);
        if change == 0 {
            return self.put(0, 1);
        }
        let fits = |width: &u32| matches!(change >> (width - 1), 0 | -1);
        let at = STEP_WIDTHS.iter().position(fits).expect("the last takes any");
        self.put((2 << at) - 1, (at as u32 + 2).min(6));
        self.put(change as u64, STEP_WIDTHS[at]);
    }

    fn put_value(&mut self, bits: u64) {
        let change = bits ^ std::mem::replace(&mut self.end.value_bits, bits);
        if change == 0 {
            return self.put(0, 1);
        }
        let (leading, trailing) = (change.leading_zeros().min(31), change.trailing_zeros());
        let fits = leading >= self.end.leading && trailing >= self.end.trailing;
        let width = u64::BITS - leading - trailing;
        if fits && self.end.width() < width + 11 {
            self.put(0b01, 2);
        } else {
            (self.end.leading, self.end.trailing) = (leading, trailing);
            self.put(u64::from(0b11 | leading << 2 | (width - 1) << 7), 13);
        }
        self.put(change >> self.end.trailing, self.end.width());
    }
}

struct Bits<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl Bits<'_> {
    fn take(&mut self, width: u32) -> Option<u64> {
        let (start, end) = (self.at, self.at + width as usize);
        let bytes = self.bytes.get(start / 8..end.div_ceil(8))?;
        let word = bytes.iter().rfold(0, |high, &byte| high << 8 | u128::from(byte));
        self.at = end;
        Some((word >> (start % 8)) as u64 & u64::MAX.checked_shr(u64::BITS - width)?)
    }
}

/// Gives `take` the `count` samples that begin with that of `state`, until it refuses one.
pub fn decode(
    bytes: &[u8],
    count: u64,
    mut state: State,
    mut take: impl FnMut(i64, f64) -> Option<()>,
) -> Option<()> {
    let mut bits = Bits { bytes, at: 0 };
    for place in 0..count {
        if place > 0 {
            read_next(&mut bits, &mut state)?;
        }
        take(state.time_ms, f64::from_bits(state.value_bits))?;
    }
    Some(())
}

fn read_next(bits: &mut Bits, state: &mut State) -> Option<()> {
    let mut ones = 0;
    while ones < STEP_WIDTHS.len() && bits.take(1)? == 1 {
        ones += 1;
    }
    if let Some(width) = ones.checked_sub(1).map(|at| STEP_WIDTHS[at]) {
        let change = ((bits.take(width)? << (u64::BITS - width)) as i64) >> (u64::BITS - width);
        state.step_ms = state.step_ms.wrapping_add(change);
    }
    state.time_ms = state.time_ms.wrapping_add(state.step_ms);
    if bits.take(1)? == 1 {
        if bits.take(1)? == 1 {
            let (leading, width) = (bits.take(5)? as u32, bits.take(6)? as u32 + 1);
            (state.leading, state.trailing) = (leading, u64::BITS.checked_sub(leading + width)?);
        }
        state.value_bits ^= bits.take(state.width())? << state.trailing;
    }
    Some(())
}
