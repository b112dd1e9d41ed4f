//! A transaction as one call: it runs whole, or its first refusal is its reply.

use std::vec;

use super::{Sequel, Session, mailbox};
use crate::commands::OwnedArgs;
use crate::engine::Engine;

pub(super) struct Transaction {
    /// The last is EXEC. Each is sent once the one before it has been accepted.
    unsent: vec::IntoIter<OwnedArgs>,
    /// The numbers of the watches that it depends on.
    watches: Vec<u64>,
    /// False once it has been cancelled.
    pub may_block: bool,
}

impl Session {
    /// Begins a call that runs `commands` between MULTI and EXEC, unless one of the `watches` has
    /// changed. Its reply is EXEC's. If a command is refused, none runs, and the reply is that
    /// refusal, which says more than EXECABORT would.
    pub fn start_transaction<'a>(
        &mut self,
        engine: &mut Engine,
        commands: impl IntoIterator<Item = &'a [&'a [u8]]>,
        watches: &[u64],
    ) {
        if engine.clients.get(self.id).is_some_and(|client| client.transaction.is_some()) {
            // That is refused, and leaves the caller's own transaction as it is.
            return self.start(engine, &[b"MULTI"]);
        }
        let unsent = commands.into_iter().map(OwnedArgs::new).chain([OwnedArgs::new(&[b"EXEC"])]);
        self.begin_transaction(engine, &[b"MULTI"], unsent.collect(), watches);
    }

    /// As [`Session::start`], for the caller's own EXEC, which is to depend on `watches` too.
    pub fn start_exec(&mut self, engine: &mut Engine, args: &[&[u8]], watches: &[u64]) {
        self.begin_transaction(engine, args, Vec::new(), watches);
    }

    /// False while a transaction has commands that [`Session::poll`] is yet to run.
    pub fn is_sent(&self) -> bool {
        !matches!(&self.sequel, Some(Sequel::Transaction(it)) if it.unsent.len() > 0)
    }

    fn begin_transaction(
        &mut self,
        engine: &mut Engine,
        first: &[&[u8]],
        unsent: Vec<OwnedArgs>,
        watches: &[u64],
    ) {
        self.impose_watches(engine, watches);
        let (unsent, watches) = (unsent.into_iter(), watches.to_vec());
        self.sequel = Some(Sequel::Transaction(Transaction { unsent, watches, may_block: true }));
        self.start(engine, first);
    }

    /// Follows the reply to a transaction's latest command.
    pub(super) fn go_on(
        &mut self,
        engine: &mut Engine,
        mut transaction: Transaction,
        is_refused: bool,
        on_push: &mut dyn FnMut(&[u8]),
    ) {
        let Some(next) = transaction.unsent.next().filter(|_| !is_refused) else {
            // Not by DISCARD, which a pause could hold back, or the user's rules refuse.
            engine.end_transaction(self.id);
            return self.end_changed_watches(engine, &transaction.watches);
        };
        mailbox::take_output(engine, self.id, |_| (), on_push);
        self.start(engine, &next.slices());
        if !transaction.may_block {
            engine.unblock(self.id);
        }
        self.sequel = Some(Sequel::Transaction(transaction));
    }
}
