//! MULTI, EXEC and WATCH.

use std::collections::BTreeMap;

use super::gate::Origin;
use super::{Builtin, ClientId, Command, Engine};
use crate::commands::spec::*;
use crate::commands::{Args, Error, Outcome, OwnedArgs};

const CONTROL: u32 = NO_SCRIPT | LOADING | STALE;

pub const ROWS: &[Row<Builtin>] = &[
    command("multi", 1, CONTROL | FAST | ALLOW_BUSY | NOT_QUEUED)
        .summary("Starts a transaction: commands are queued until EXEC.")
        .run(Engine::multi),
    command("exec", 1, CONTROL | SKIP_SLOWLOG | NOT_QUEUED)
        .summary("Runs the queued commands as one, unless a watched key has changed.")
        .run(Engine::exec),
    command("discard", 1, CONTROL | FAST | ALLOW_BUSY | NOT_QUEUED)
        .summary("Abandons a transaction.")
        .run(Engine::discard),
    command("watch", -2, CONTROL | FAST | ALLOW_BUSY | NOT_QUEUED)
        .syntax("key...")
        .summary("Makes the next EXEC depend on these keys staying as they are.")
        .keys(1, -1, 1, RO)
        .run(Engine::watch),
    command("unwatch", 1, CONTROL | FAST | ALLOW_BUSY)
        .summary("Stops watching all keys.")
        .run(Engine::unwatch),
];

#[derive(Default)]
pub struct Transaction {
    pub queue: Vec<(&'static Command, OwnedArgs)>,
    pub queued_bytes: usize,
    /// A command was refused instead of queued, so EXEC must fail.
    pub is_doomed: bool,
}

/// The version that each watched key had, by database and key.
pub type Watches = BTreeMap<(usize, Box<[u8]>), u64>;

impl Engine {
    pub(crate) fn enqueue(&mut self, id: ClientId, command: &'static Command, args: Args) {
        let client = &mut self.clients[id];
        let transaction = client.transaction.get_or_insert_default();
        if !transaction.is_doomed {
            let bytes = args.iter().map(|argument| argument.len() + size_of::<Box<[u8]>>());
            transaction.queued_bytes += bytes.sum::<usize>();
            if transaction.queued_bytes > self.config.clients.query_buffer_limit {
                return self.overflow_input(id);
            }
            transaction.queue.push((command, OwnedArgs::new(args)));
        }
        client.reply.status("QUEUED");
    }

    /// Drops the queue and the watches.
    pub(crate) fn end_transaction(&mut self, id: ClientId) -> Option<Transaction> {
        self.clear_watches(id);
        self.take_transaction(id)
    }

    fn take_transaction(&mut self, id: ClientId) -> Option<Transaction> {
        let client = &mut self.clients[id];
        let transaction = client.transaction.take();
        client.refresh_gates();
        transaction
    }

    fn clear_watches(&mut self, id: ClientId) {
        for (db, key) in std::mem::take(&mut self.clients[id].watches).into_keys() {
            self.keyspace.interests.unwatch(db, &key);
        }
    }

    fn multi(&mut self, id: ClientId, _: Args) -> Outcome {
        let client = &mut self.clients[id];
        if client.transaction.is_some() {
            return Err(Error::fixed("ERR MULTI calls can not be nested"));
        }
        client.transaction = Some(Transaction::default());
        client.refresh_gates();
        client.reply.ok();
        Ok(())
    }

    fn exec(&mut self, id: ClientId, _: Args) -> Outcome {
        let transaction =
            self.take_transaction(id).ok_or(Error::fixed("ERR EXEC without MULTI"))?;
        let is_stale = self.clients[id].watches.iter().any(|((db, key), version)| {
            // Looking expires the key if it is due, which is a change like any other.
            self.keyspace.db(*db, &self.config).peek(key);
            self.keyspace.interests.version(*db, key) != *version
        });
        self.clear_watches(id);
        if transaction.is_doomed {
            return Err(Error::fixed(
                "EXECABORT Transaction discarded because of previous errors.",
            ));
        }
        if is_stale {
            self.clients[id].reply.null_array();
            return Ok(());
        }
        self.clients[id].reply.array(transaction.queue.len());
        self.collect_pushes();
        let mut queue = transaction.queue.into_iter().peekable();
        while let Some((command, args)) = queue.next() {
            let (args, next) = (args.slices(), queue.peek().map(|(next, _)| *next));
            self.foresee(Some(command), args.iter().map(|word| word.len()).sum(), next);
            match self.admit(Origin::Exec, id, Some(command), &args) {
                Ok(command) => _ = self.run(id, command, &args, false),
                Err(error) => self.reply_error(id, error.text()),
            }
            if self.script.is_paused() {
                // A shutdown has cut a script short, and with it the whole transaction.
                break;
            }
        }
        Ok(())
    }

    fn discard(&mut self, id: ClientId, _: Args) -> Outcome {
        if self.clients[id].transaction.is_none() {
            return Err(Error::fixed("ERR DISCARD without MULTI"));
        }
        self.end_transaction(id);
        self.clients[id].reply.ok();
        Ok(())
    }

    fn watch(&mut self, id: ClientId, args: Args) -> Outcome {
        let client = &mut self.clients[id];
        if client.transaction.is_some() {
            return Err(Error::fixed("ERR WATCH inside MULTI is not allowed"));
        }
        for &key in &args[1..] {
            client.watches.entry((client.db, key.into())).or_insert_with(|| {
                // A key that is already due must go now, or its expiry would count as a change.
                self.keyspace.db(client.db, &self.config).peek(key);
                self.keyspace.interests.watch(client.db, key)
            });
        }
        client.reply.ok();
        Ok(())
    }

    fn unwatch(&mut self, id: ClientId, _: Args) -> Outcome {
        self.clear_watches(id);
        self.clients[id].reply.ok();
        Ok(())
    }
}
