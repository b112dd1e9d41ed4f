//! A filter's tables as SCANDUMP gives them and LOADCHUNK takes them: end to end, from position 1.
//! A chunk lies within one table, and goes with the position after its last byte.

use super::sketch::Tables;

const MAX_CHUNK_BYTES: usize = 16 << 20;

impl Tables {
    /// The table that has this position, and the offset in it.
    pub fn locate(&self, position: i64) -> Option<(usize, usize)> {
        let mut offset = usize::try_from(position).ok()?.checked_sub(1)?;
        for (at, table) in self.all.iter().enumerate() {
            match offset.checked_sub(table.len()) {
                Some(beyond) => offset = beyond,
                None => return Some((at, offset)),
            }
        }
        None
    }

    /// The chunk that starts at a position, and the position after it.
    pub fn chunk_at(&self, position: i64) -> Option<(i64, &[u8])> {
        let (table, offset) = self.locate(position)?;
        let chunk = self.all[table][offset..].chunks(MAX_CHUNK_BYTES).next()?;
        Some((position + chunk.len() as i64, chunk))
    }

    pub fn fits(&self, (table, offset): (usize, usize), chunk: &[u8]) -> bool {
        chunk.len() <= self.all[table].len() - offset
    }
}
