//! Small items in order, in chunks that are never empty.
//!
//! The order is the caller's. Each method takes `is_before`, which says whether an item lies before
//! the place in question, so an item may be a mere handle on what it is sorted by.

const MAX_CHUNK: usize = 256;

pub struct Ordered<T> {
    chunks: Vec<Vec<T>>,
    capacity: usize,
}

impl<T> Default for Ordered<T> {
    fn default() -> Self {
        Self { chunks: Vec::new(), capacity: 0 }
    }
}

impl<T: Copy> Ordered<T> {
    /// The chunk and the place in it of the first item that is not before, or else of the end.
    fn locate(&self, is_before: impl Fn(&T) -> bool) -> (usize, usize) {
        let Some((_, earlier)) = self.chunks.split_last() else { return (0, 0) };
        let chunk = earlier.partition_point(|chunk| is_before(&chunk[chunk.len() - 1]));
        (chunk, self.chunks[chunk].partition_point(is_before))
    }

    pub fn insert(&mut self, item: T, is_before: impl Fn(&T) -> bool) {
        let (at, place) = self.locate(is_before);
        // Items that come in order leave full chunks behind them.
        if self.chunks.is_empty() || place == MAX_CHUNK {
            self.chunks.push(vec![item]);
            self.capacity += 1;
            return;
        }
        let chunk = &mut self.chunks[at];
        self.capacity -= chunk.capacity();
        let mut upper = (chunk.len() == MAX_CHUNK).then(|| chunk.split_off(MAX_CHUNK / 2));
        match &mut upper {
            Some(upper) if place > chunk.len() => upper.insert(place - chunk.len(), item),
            _ => chunk.insert(place, item),
        }
        self.capacity += chunk.capacity() + upper.as_ref().map_or(0, Vec::capacity);
        if let Some(upper) = upper {
            self.chunks.insert(at + 1, upper);
        }
    }

    /// Removes the first item that is not before. There must be one.
    pub fn remove(&mut self, is_before: impl Fn(&T) -> bool) {
        let (at, place) = self.locate(is_before);
        let chunk = &mut self.chunks[at];
        chunk.remove(place);
        if chunk.len() <= chunk.capacity() / 4 {
            self.capacity -= chunk.capacity();
            chunk.shrink_to_fit();
            self.capacity += chunk.capacity();
        }
        if chunk.is_empty() {
            self.chunks.remove(at);
        }
    }

    /// Replaces that item by one that belongs in the same place.
    pub fn replace(&mut self, item: T, is_before: impl Fn(&T) -> bool) {
        let (at, place) = self.locate(is_before);
        self.chunks[at][place] = item;
    }

    pub fn first(&self) -> Option<T> {
        self.chunks.first().map(|chunk| chunk[0])
    }

    /// The items that are not before, in order.
    pub fn from<'a>(
        &'a self,
        is_before: &dyn Fn(&T) -> bool,
    ) -> impl Iterator<Item = T> + use<'a, T> {
        let (at, place) = self.locate(is_before);
        self.chunks[at..].iter().flatten().skip(place).copied()
    }

    /// Changes or drops each item, which must not change their order.
    pub fn rewrite(&mut self, change: impl Fn(T) -> Option<T>) {
        let mut kept = std::mem::take(self).chunks.into_iter().flatten().filter_map(change);
        loop {
            let mut chunk: Vec<T> = kept.by_ref().take(MAX_CHUNK).collect();
            if chunk.is_empty() {
                return;
            }
            chunk.shrink_to_fit();
            self.capacity += chunk.capacity();
            self.chunks.push(chunk);
        }
    }

    pub fn heap_bytes(&self) -> usize {
        self.capacity * size_of::<T>() + self.chunks.capacity() * size_of::<Vec<T>>()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn it_agrees_with_a_set() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut ordered, mut model) = (Ordered::default(), BTreeSet::new());
        for round in 0..30_000 {
            let item = if round < 600 { round } else { rng.u32(..4000) };
            if round < 15_000 && model.insert(item) {
                ordered.insert(item, |other| *other < item);
            } else if model.remove(&item) {
                ordered.remove(|other| *other < item);
            }
            if round == 9000 {
                ordered.rewrite(|item| (item % 3 > 0).then_some(item));
                model.retain(|item| item % 3 > 0);
            }
            let following = ordered.from(&|other| *other < item).take(3);
            assert!(following.eq(model.range(item..).copied().take(3)));
            assert_eq!(ordered.capacity, ordered.chunks.iter().map(Vec::capacity).sum());
        }
        assert!(ordered.from(&|_| false).eq(model));
    }
}
