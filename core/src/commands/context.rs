//! All that a data command may touch.

use fastrand::Rng;

use super::{Args, Receipts, Taken};
use crate::keyspace::Db;
use crate::keyspace::values::ValueType;
use crate::resp::Writer;

pub struct Context<'a> {
    pub db: Db<'a>,
    pub reply: &'a mut Writer,
    pub rng: &'a mut Rng,
    /// False inside a transaction, where a blocking command answers at once.
    pub may_block: bool,
    pub is_in_script: bool,
    /// A handler sets this, instead of replying, to block its client.
    pub wait: Option<Box<Wait>>,
    pub receipts: &'a mut Receipts,
    /// Higher for a command that follows a change.
    pub serial: u64,
}

impl Context<'_> {
    /// For a command that might have blocked, once it has replied with what it took. That is put
    /// back if the reply never arrives.
    pub fn keep_receipt(&mut self, taken: Option<Taken>) {
        if let Some(taken) = taken {
            self.receipts.add(self.db.index(), self.serial, taken, self.reply.pending_len());
        }
    }
}

/// What a blocked command waits for. It is run again each time one of its keys changes and has
/// its type. Asking to wait again keeps its place and its deadline. On a timeout the reply is a
/// null array.
pub struct Wait {
    pub keys: OwnedArgs,
    pub value_type: ValueType,
    /// `None` waits for ever.
    pub timeout_ms: Option<u64>,
    /// Run it again also when a key is deleted or changes type.
    pub wakes_on_any_change: bool,
    /// Run it again after so long, even if nothing changes.
    pub retry_in_ms: Option<u64>,
    /// What to run, which may differ from the request: XREAD's `$` must keep its meaning.
    pub command: OwnedArgs,
}

impl Wait {
    pub fn new(
        command: Args,
        keys: &[&[u8]],
        value_type: ValueType,
        timeout_ms: Option<u64>,
    ) -> Box<Self> {
        let (keys, command) = (OwnedArgs::new(keys), OwnedArgs::new(command));
        let (wakes_on_any_change, retry_in_ms) = (false, None);
        Box::new(Self { keys, value_type, timeout_ms, wakes_on_any_change, retry_in_ms, command })
    }
}

/// A copy of a request, to run later.
#[derive(Clone, PartialEq)]
pub struct OwnedArgs(Vec<Box<[u8]>>);

impl OwnedArgs {
    pub fn new(args: Args) -> Self {
        Self(args.iter().map(|&argument| argument.into()).collect())
    }

    pub fn slices(&self) -> Vec<&[u8]> {
        self.0.iter().map(|argument| &**argument).collect()
    }
}
