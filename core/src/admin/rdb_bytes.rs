//! The whole data set as the bytes of an RDB, in one step, for hosts whose users have no files.

use std::collections::TryReserveError;

use crate::engine::{ClientId, Engine, Peer};
use crate::formats::rdb::read::{Expired, Loader};
use crate::formats::rdb::write::{Options, libraries_payload, payload};
use crate::keyspace::Database;

/// How much is loaded between two looks at the memory that it takes.
const PIECE_BYTES: usize = 512 << 10;

impl Engine {
    /// A snapshot of this moment, unless no allocation can hold it. `None` while storage is busy
    /// with another: try again later.
    pub fn export_rdb(&mut self) -> Option<Result<Vec<u8>, TryReserveError>> {
        if self.keyspace.is_snapshotting() {
            return None;
        }
        let options = Options { compress: self.config.storage.compresses, ..Options::WHOLE };
        let mut snapshot = self.snapshot_with(&[], options);
        let (mut rdb, mut piece, mut is_done) = (Ok(Vec::new()), Vec::new(), false);
        while !is_done {
            is_done = snapshot.step(&mut self.keyspace, PIECE_BYTES, &mut piece);
            rdb = rdb.and_then(|mut rdb| {
                // Doubling would pass the limit of a 32-bit host at half of what it can hold.
                if rdb.capacity() - rdb.len() < piece.len() {
                    rdb.try_reserve_exact(piece.len() + rdb.len() / 8)?;
                }
                rdb.extend_from_slice(&piece);
                Ok(rdb)
            });
            piece.clear();
        }
        Some(rdb)
    }

    /// Replaces every key, function and index with those of a snapshot that takes up to `max_bytes` of
    /// memory. It is one transaction, which the log keeps and WATCH sees. An error changes nothing.
    pub fn import_rdb(&mut self, rdb: &[u8], max_bytes: usize) -> Result<(), String> {
        let mut staged =
            Self::assemble(self.table, self.config.clone(), self.rng.u128(..), self.now);
        staged.load_rdb(rdb, max_bytes)?;
        let id = self.connect(Peer::embedded());
        let outcome = self.copy_from(&mut staged, id);
        self.disconnect(id);
        outcome
    }

    fn load_rdb(&mut self, rdb: &[u8], max_bytes: usize) -> Result<(), String> {
        let mut loader = Loader::new(Expired::Drop);
        for piece in rdb.chunks(PIECE_BYTES) {
            let fed = loader.feed(piece, &mut self.keyspace, &self.config);
            let has_ended = fed.map_err(|error| error.to_string())?.is_some();
            if self.keyspace.databases().iter().map(Database::heap_bytes).sum::<usize>() > max_bytes
            {
                return Err(format!("its data takes more than {max_bytes} bytes of memory"));
            } else if has_ended {
                break;
            }
        }
        let summary = loader.finish().map_err(|error| error.to_string())?;
        self.read_records(&summary).map_err(|cause| cause.to_string())?(self, &[]);
        summary.libraries.iter().try_for_each(|source| {
            self.load_libraries(&[source], false).map_err(|error| {
                format!("a function library fails: {}", error.text().escape_ascii())
            })
        })
    }

    fn copy_from(&mut self, staged: &mut Self, id: ClientId) -> Result<(), String> {
        let mut orders = staged.kept_orders();
        self.run_or_refuse(id, &[b"MULTI"])?;
        for index in 0..self.config.databases {
            let is_empty = |engine: &Self| engine.keyspace.databases()[index].is_empty();
            if index > 0 && is_empty(self) && is_empty(staged) {
                continue;
            }
            self.run_or_refuse(id, &[b"SELECT", index.to_string().as_bytes()])?;
            self.run_or_refuse(id, &[b"FLUSHDB"])?;
            for order in orders.drain(..) {
                self.run_or_refuse(id, &order.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
            }
            for record in staged.keyspace.db(index, &staged.config).records() {
                let (key, value) = (record.key(), payload(record, false));
                let deadline = record.deadline().unwrap_or(0).to_string();
                self.run_or_refuse(id, &[b"RESTORE", key, deadline.as_bytes(), &value, b"ABSTTL"])?;
            }
            staged.keyspace.db(index, &staged.config).flush();
        }
        let libraries = libraries_payload(staged.library_sources());
        if self.parts.scripts.is_some() {
            self.run_or_refuse(id, &[b"FUNCTION", b"RESTORE", &libraries, b"FLUSH"])?;
        }
        self.run_or_refuse(id, &[b"EXEC"])
    }

    /// Looks at the reply even while the log holds it back.
    fn run_or_refuse(&mut self, id: ClientId, args: &[&[u8]]) -> Result<(), String> {
        let start = self.clients[id].reply.mark();
        self.handle_command(id, args);
        match self.clients[id].reply.since(start).strip_prefix(b"-") {
            Some(error) => Err(String::from_utf8_lossy(error.trim_ascii_end()).into()),
            None => Ok(()),
        }
    }
}
