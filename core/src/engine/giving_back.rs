//! An element that no caller has received stays where it was.
//!
//! A blocked client that has hung up is never served. If its reply is lost later, with its
//! connection or by its own word, what the [`Receipt`] lists is put back, as a write of its own.

use std::mem;

use super::gate::{Gates, Origin, Request};
use super::{Builtin, ClientId, Command, Engine};
use crate::commands::spec::{NO_MULTI, NO_SCRIPT, Row, WRITE, command};
use crate::commands::{Args, Outcome, Receipt, Taken};
use crate::types::list::End;
use crate::types::sorting::Sorting;

pub const ROWS: &[Row<Builtin>] = &[command("client|giveback", 2, NO_SCRIPT | NO_MULTI)
    .summary(
        "Says that the previous reply was never read, and puts back what a blocking command took \
         for it. It is Ruddle's own, and is not for clients on TCP.",
    )
    .run(give_back)];

/// To keep their order, elements that were put back earlier are lifted off and pushed again. Past
/// this many they are not, or the work would grow with the square of their number.
const MAX_ORDERED_ELEMENTS: usize = 64;

#[derive(Default)]
pub struct Returns {
    /// They wait while nothing may be written.
    waiting: Vec<Receipt>,
    latest: Option<ListEnd>,
    has_hung_up: Option<fn(i64) -> bool>,
}

/// The end of a list at which elements have just been put back, which may be in any order.
struct ListEnd {
    place: (usize, Box<[u8]>, End),
    /// The serial and the number of elements of each receipt.
    runs: Vec<(u64, usize)>,
    /// The keyspace's count afterwards. Any further change may have moved them.
    changes: u64,
}

fn give_back(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    let was_taken = engine.return_last_reply(id);
    engine.clients[id].reply.flag(was_taken);
    Ok(())
}

impl Engine {
    /// Before a blocked client with a [descriptor](super::Peer::with_descriptor) is handed anything,
    /// `has_hung_up` is asked whether that socket's peer has stopped sending.
    pub fn set_hang_up_probe(&mut self, has_hung_up: fn(i64) -> bool) {
        self.returns.has_hung_up = Some(has_hung_up);
    }

    /// Says that the last reply that the host has taken for a client will never be read. If it is a
    /// blocking command's, what that took is put back. The host must be certain, and the client must
    /// not be on TCP.
    pub fn give_back(&mut self, id: ClientId) {
        let receipt = self.clients.get_mut(id).and_then(|client| client.receipts.take_sent());
        self.return_soon(id, receipt);
        self.make_due_returns();
    }

    /// At a client's own word, soon puts back what its last reply has taken. False if that is nothing.
    pub(crate) fn return_last_reply(&mut self, id: ClientId) -> bool {
        let client = &mut self.clients[id];
        let receipt = client.receipts.take_last(client.reply.pending_len());
        let receipt = receipt.filter(|_| !client.peer.is_on_port());
        let was_taken = receipt.is_some();
        self.return_soon(id, receipt);
        was_taken
    }

    /// Whether a blocked client would take something that it is no longer there to receive.
    pub(crate) fn has_left_unnoticed(&self, id: ClientId, command: &Command) -> bool {
        let descriptor = self.clients[id].peer.descriptor;
        command.spec.flags & WRITE != 0
            && descriptor >= 0
            && self.returns.has_hung_up.is_some_and(|has_hung_up| has_hung_up(descriptor))
    }

    /// To be called once a client's output may have been thrown away.
    pub(crate) fn return_discarded(&mut self, id: ClientId) {
        let receipts = self.clients[id].receipts.take_discarded();
        self.return_soon(id, receipts);
    }

    fn return_soon(&mut self, id: ClientId, receipts: impl IntoIterator<Item = Receipt>) {
        for receipt in receipts {
            if !self.is_served_elsewhere(id, receipt.taken.key()) {
                self.returns.waiting.push(receipt);
                // So that it happens as soon as the running command has ended, and so that the host
                // takes another turn, in which it is logged.
                self.blocked.woken.push_back(id);
            }
        }
    }

    /// Whether the key's place is on another node by now. Here, nobody would find what is put back,
    /// and it would stand in the way of a migration.
    fn is_served_elsewhere(&self, id: ClientId, key: &[u8]) -> bool {
        let args: Args = &[b"LPOP", key];
        let command = self.table.resolve(args).filter(|_| self.config.is_cluster_node());
        command.is_some_and(|command| {
            let (origin, demands) = (Origin::Client, command.demands);
            let admitted = self.admit_to_parts(&Request { origin, id, command, args, demands });
            let is_redirect =
                |text: &[u8]| text.starts_with(b"MOVED ") || text.starts_with(b"ASK ");
            admitted.is_err_and(|error| is_redirect(error.text()))
        })
    }

    /// What was taken from a database goes with the rest of it. `None` stands for every database.
    pub(super) fn forget_receipts(&mut self, flushed: Option<usize>) {
        let is_kept = |receipt: &Receipt| flushed.is_some_and(|db| db != receipt.db);
        self.returns.waiting.retain(is_kept);
        let holders = self.clients.iter().filter(|client| !client.receipts.is_empty());
        for id in holders.map(|client| client.id).collect::<Vec<_>>() {
            self.clients[id].receipts.retain(is_kept);
        }
    }

    #[inline]
    pub(crate) fn has_returns_due(&self) -> bool {
        !self.returns.waiting.is_empty()
            && !self.gates.intersects(Gates::BUSY | Gates::PAUSE)
            && !self.stored.suspends_expiry()
    }

    /// Must not be called in the middle of a command.
    #[inline]
    pub(crate) fn make_due_returns(&mut self) {
        if self.has_returns_due() {
            self.make_returns();
        }
    }

    #[cold]
    fn make_returns(&mut self) {
        let mut receipts = mem::take(&mut self.returns.waiting);
        if self.is_replica() {
            // The data has become another server's.
            return;
        }
        receipts.sort_seldom_by_key(|receipt| receipt.serial);
        for receipt in receipts.iter().rev() {
            // A key that has another type by now has been replaced, with all that it held.
            _ = self.put_back(receipt);
            self.keyspace.changes += u64::from(mem::take(&mut self.keyspace.has_quiet_change));
            self.keyspace.effects.end_unit();
        }
        self.publish_notifications(None);
        self.serve_ready_keys();
    }

    fn put_back(&mut self, &Receipt { db: index, serial, ref taken, .. }: &Receipt) -> Outcome {
        let changes = self.keyspace.changes;
        let db = &mut self.keyspace.db(index, &self.config);
        let taken = match taken {
            Taken::Members(members) => return members.put_back(db),
            Taken::Entries(streams) => return streams.iter().try_for_each(|it| it.put_back(db)),
            Taken::Elements(elements) => elements,
        };
        let place = (index, taken.key.clone(), taken.end);
        let latest = self.returns.latest.take();
        let latest = latest.filter(|latest| latest.changes == changes && latest.place == place);
        let mut runs = latest.map_or(Vec::new(), |latest| latest.runs);
        if runs.iter().map(|run| run.1).sum::<usize>() > MAX_ORDERED_ELEMENTS {
            runs.clear();
        }
        taken.put_back(db, runs.iter().filter(|run| run.0 < serial).map(|run| run.1).sum())?;
        if self.keyspace.changes != changes {
            runs.push((serial, taken.elements.len()));
        }
        self.returns.latest = Some(ListEnd { place, runs, changes: self.keyspace.changes });
        Ok(())
    }
}
