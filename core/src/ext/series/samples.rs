//! The samples of one series: packed [`Block`]s, and then the newest as they are.
//!
//! Blocks are in order, do not overlap, and none is empty. The tail is empty only if the series is.
//! A clone shares the blocks, and the list of them until either side changes that.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::Arc;

use super::block::{Block, MAX_SAMPLES, Run};
use crate::types::allocation::footprint;

/// Takes some times and their values.
type Visit<'a> = dyn FnMut(&[i64], &[f64]) -> ControlFlow<()> + 'a;

/// The tail is packed when it has this many. A block has room for as many late ones again.
const TAIL_SAMPLES: usize = MAX_SAMPLES / 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    pub time_ms: i64,
    pub value: f64,
}

#[derive(Clone, Default)]
pub struct Samples {
    blocks: Arc<VecDeque<Block>>,
    tail: Run,
    packed_count: usize,
    packed_bytes: usize,
}

impl Samples {
    pub fn len(&self) -> usize {
        self.packed_count + self.tail.len()
    }

    #[inline]
    pub fn last(&self) -> Option<Sample> {
        Some(Sample { time_ms: *self.tail.times.last()?, value: *self.tail.values.last()? })
    }

    pub fn blocks(&self) -> &VecDeque<Block> {
        &self.blocks
    }

    pub fn tail(&self) -> &Run {
        &self.tail
    }

    pub fn tail_bytes(&self) -> usize {
        2 * footprint(self.tail.times.capacity() * size_of::<i64>())
    }

    #[inline]
    pub fn heap_bytes(&self) -> usize {
        let list = footprint(size_of::<VecDeque<Block>>() + 2 * size_of::<usize>());
        list + footprint(self.blocks.capacity() * size_of::<Block>())
            + self.packed_bytes
            + self.tail_bytes()
    }

    /// It is later than the last. Returns whether the tail was packed to make room.
    #[inline]
    pub fn push(&mut self, Sample { time_ms, value }: Sample) -> bool {
        let is_full = self.tail.len() >= TAIL_SAMPLES;
        if is_full {
            self.pack_tail();
        }
        self.tail.push(time_ms, value);
        is_full
    }

    #[cold]
    fn pack_tail(&mut self) {
        let tail = std::mem::take(&mut self.tail);
        self.replace_blocks(self.blocks.len()..self.blocks.len(), &tail);
    }

    /// Packs `run` in the place of some blocks.
    fn replace_blocks(&mut self, places: std::ops::Range<usize>, run: &Run) {
        let (blocks, mut at) = (Arc::make_mut(&mut self.blocks), places.start);
        for old in blocks.drain(places) {
            self.packed_count -= old.len();
            self.packed_bytes -= old.heap_bytes();
        }
        let each = run.len().div_ceil(run.len().div_ceil(MAX_SAMPLES).max(1)).max(1);
        for (times, values) in run.times.chunks(each).zip(run.values.chunks(each)) {
            let block = Block::new(times, values);
            self.packed_count += block.len();
            self.packed_bytes += block.heap_bytes();
            if blocks.len() == blocks.capacity() {
                // Doubling would cost more than the samples do.
                blocks.reserve_exact(blocks.len() / 8 + 1);
            }
            blocks.insert(at, block);
            at += 1;
        }
        if blocks.capacity() > 2 * blocks.len() + 4 {
            blocks.shrink_to_fit();
        }
    }

    /// The block that has, or would have, this time. `None` for the tail.
    fn place_of(&self, time_ms: i64) -> Option<usize> {
        Some(self.blocks.partition_point(|block| block.last_ms < time_ms))
            .filter(|&at| at < self.blocks.len())
    }

    pub fn get(&self, time_ms: i64) -> Option<f64> {
        self.first_within(time_ms, time_ms, false, |_| true).map(|sample| sample.value)
    }

    /// Adds a sample that may be earlier than others, or replaces the one at its time.
    pub fn set(&mut self, Sample { time_ms, value }: Sample) {
        let set = |run: &mut Run| match run.times.binary_search(&time_ms) {
            Ok(at) => run.values[at] = value,
            Err(at) => {
                run.times.insert(at, time_ms);
                run.values.insert(at, value);
            }
        };
        if let Some(at) = self.place_of(time_ms) {
            let mut run = self.blocks[at].unpack();
            set(&mut run);
            return self.replace_blocks(at..at + 1, &run);
        }
        set(&mut self.tail);
        if self.tail.len() > TAIL_SAMPLES {
            let last = self.last().expect("it is not empty");
            self.tail.remove(self.tail.len() - 1..self.tail.len());
            self.push(last);
        }
    }

    /// Returns how many there were from one time to the other, both included.
    pub fn remove(&mut self, from_ms: i64, to_ms: i64) -> usize {
        let (before, places) = (self.len(), self.blocks_within(from_ms, to_ms));
        self.tail.remove(self.tail.span(from_ms, to_ms));
        if !places.is_empty() {
            let mut kept = Run::default();
            for at in places.clone().filter(|at| *at == places.start || *at == places.end - 1) {
                let mut run = self.blocks[at].unpack();
                run.remove(run.span(from_ms, to_ms));
                kept.times.extend(run.times);
                kept.values.extend(run.values);
            }
            self.replace_blocks(places, &kept);
        }
        if self.tail.len() == 0 {
            self.tail = self.blocks.back().map(Block::unpack).unwrap_or_default();
            let count = self.blocks.len();
            self.replace_blocks(count.saturating_sub(1)..count, &Run::default());
        }
        before - self.len()
    }

    /// Drops the blocks that end before this time.
    pub fn trim(&mut self, before_ms: i64) {
        let count = self.blocks.partition_point(|block| block.last_ms < before_ms);
        if count > 0 {
            self.replace_blocks(0..count, &Run::default());
        }
    }

    fn blocks_within(&self, from_ms: i64, to_ms: i64) -> std::ops::Range<usize> {
        let start = self.blocks.partition_point(|block| block.last_ms < from_ms);
        let end = self.blocks.partition_point(|block| block.first_ms <= to_ms);
        if from_ms <= to_ms { start..end.max(start) } else { 0..0 }
    }

    pub fn count_before(&self, time_ms: i64) -> usize {
        let whole = self.blocks.iter().take_while(|block| block.last_ms < time_ms);
        let in_whole: usize = whole.map(Block::len).sum();
        let earlier = |run: &Run| run.times.partition_point(|&time| time < time_ms);
        let place = self.place_of(time_ms);
        in_whole
            + place.map_or_else(|| earlier(&self.tail), |at| earlier(&self.blocks[at].unpack()))
    }

    /// Gives `visit` the times and values from one time to the other, a piece at a time, and in the
    /// order that is asked for. No piece is empty.
    pub fn scan(
        &self,
        (from_ms, to_ms): (i64, i64),
        is_reverse: bool,
        visit: &mut Visit,
    ) -> ControlFlow<()> {
        let (places, mut run) = (self.blocks_within(from_ms, to_ms), Run::default());
        let mut pieces = places.map(|at| Some(&self.blocks[at])).chain([None]);
        while let Some(piece) = if is_reverse { pieces.next_back() } else { pieces.next() } {
            match piece {
                Some(block) => block.unpack_into(&mut run),
                None if is_reverse => run.clone_from(&self.tail),
                None => {}
            }
            let span = if piece.is_some() { &run } else { &self.tail }.span(from_ms, to_ms);
            if is_reverse {
                run.times[span.clone()].reverse();
                run.values[span.clone()].reverse();
            }
            let source = if piece.is_some() || is_reverse { &run } else { &self.tail };
            if !span.is_empty() {
                visit(&source.times[span.clone()], &source.values[span])?;
            }
        }
        ControlFlow::Continue(())
    }

    /// The first, or the last, from one time to the other whose value is wanted.
    pub fn first_within(
        &self,
        from_ms: i64,
        to_ms: i64,
        is_reverse: bool,
        is_wanted: fn(f64) -> bool,
    ) -> Option<Sample> {
        let mut found = None;
        _ = self.scan((from_ms, to_ms), is_reverse, &mut |times, values| {
            let at = values.iter().position(|&value| is_wanted(value));
            found = at.map(|at| Sample { time_ms: times[at], value: values[at] });
            if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        found
    }

    /// The blocks, unless a clone has them too.
    pub fn into_blocks(self) -> VecDeque<Block> {
        Arc::into_inner(self.blocks).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    fn list(samples: &Samples, span: (i64, i64), is_reverse: bool) -> Vec<(i64, f64)> {
        let mut all = Vec::new();
        _ = samples.scan(span, is_reverse, &mut |times, values| {
            all.extend(times.iter().copied().zip(values.iter().copied()));
            ControlFlow::Continue(())
        });
        all
    }

    #[test]
    fn it_agrees_with_a_map_and_leaves_its_clones_alone() {
        let mut rng = fastrand::Rng::with_seed(2);
        let (mut samples, mut model) = (Samples::default(), BTreeMap::new());
        let mut frozen = (samples.clone(), Vec::new());
        for step in 0..12_000 {
            let last = samples.last().map_or(0, |last| last.time_ms);
            let (time_ms, value) = (rng.i64(0..=last), f64::from(rng.i16(..)) / 10.0);
            let end_ms = time_ms + rng.i64(0..3000);
            match rng.u16(..1000) {
                0..700 => {
                    let time_ms = last + rng.i64(1..9);
                    samples.push(Sample { time_ms, value });
                    model.insert(time_ms, value);
                }
                700..980 => {
                    samples.set(Sample { time_ms, value });
                    model.insert(time_ms, value);
                }
                980..982 => {
                    let before = model.len();
                    model.retain(|time, _| !(time_ms..=end_ms).contains(time));
                    assert_eq!(samples.remove(time_ms, end_ms), before - model.len());
                }
                _ => {
                    let within =
                        || model.range(time_ms..=end_ms).map(|(time, value)| (*time, *value));
                    assert_eq!(list(&samples, (time_ms, end_ms), false), Vec::from_iter(within()));
                    assert_eq!(
                        list(&samples, (time_ms, end_ms), true),
                        Vec::from_iter(within().rev())
                    );
                    assert_eq!(samples.count_before(time_ms), model.range(..time_ms).count());
                    assert_eq!(samples.get(time_ms), model.get(&time_ms).copied());
                }
            }
            assert_eq!(samples.len(), model.len());
            if step % 1000 == 0 {
                assert_eq!(list(&frozen.0, (0, i64::MAX), false), frozen.1);
                frozen = (samples.clone(), model.clone().into_iter().collect());
            }
        }
    }
}
