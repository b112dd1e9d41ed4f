//! What a part stores in a snapshot that is no key: records as a module of Redis writes them, and
//! what it has derived from the keys at great cost.

use super::Engine;
use super::part::LoadedFields;
use crate::formats::rdb::read::{Cause, Summary};
use crate::formats::rdb::record::{ModuleRecord, describe_module_data};
use crate::formats::rdb::write::{Derived, Options, Snapshot};

/// Puts what has been read in place of all that the part keeps. It is given the snapshot's aux
/// fields, which have what was derived. That is no change, and is not logged.
pub type Install = Box<dyn FnOnce(&mut Engine, LoadedFields)>;
/// The words of a request.
pub type Order = Vec<Vec<u8>>;
/// What a thing that is kept is called, and its name.
pub type Holding = (&'static str, Vec<u8>);

/// Redis 8 can read its records, and no older server can.
pub struct Keeper {
    pub is_empty: fn(&Engine) -> bool,
    pub holdings: fn(&Engine) -> Vec<Holding>,
    pub records: fn(&Engine) -> Vec<ModuleRecord>,
    /// It must be quick, however much there is.
    pub freeze_derived: fn(&mut Engine) -> Derived,
    /// Refuses records that are not its own, as well as those that are damaged.
    pub read: fn(&[ModuleRecord]) -> Result<Install, Cause>,
    /// The requests that make it all again, in an engine whose database 0 has been flushed.
    pub orders: fn(&Engine) -> Vec<Order>,
    /// Those that give another shard what it lacks of it, and change nothing that it has.
    pub orders_for_shard: fn(&Engine) -> Vec<Order>,
}

impl Engine {
    fn keeper(&self) -> Option<&'static Keeper> {
        self.parts.all.iter().find_map(|part| part.keeper.as_ref())
    }

    /// Starts a snapshot of the keys and of all that the parts store. The caller must step it to its
    /// end.
    pub(crate) fn snapshot_with(&mut self, aux: &[(&str, &[u8])], options: Options) -> Snapshot {
        let keeper = self.keeper().filter(|_| !options.omits_redis_8);
        let records = keeper.map(|keeper| (keeper.records)(self)).unwrap_or_default();
        let derived = keeper.filter(|_| !options.omits_unportable);
        let derived = derived.map(|keeper| (keeper.freeze_derived)(self));
        let sources: Vec<Vec<u8>> = self.library_sources().map(Vec::from).collect();
        let libraries: Vec<&[u8]> = sources.iter().map(Vec::as_slice).collect();
        Snapshot::start(&mut self.keyspace, aux, &libraries, options).with(&records, derived)
    }

    /// See [`Keeper::holdings`].
    pub(crate) fn kept_holdings(&self) -> Vec<(&'static str, Vec<u8>)> {
        self.keeper().map(|keeper| (keeper.holdings)(self)).unwrap_or_default()
    }

    /// What it takes to load the records of a snapshot.
    #[cfg(feature = "links")]
    pub(crate) fn kept_needs(&self) -> crate::keyspace::Needs {
        use crate::keyspace::Needs;
        let is_empty = self.keeper().is_none_or(|keeper| (keeper.is_empty)(self));
        if is_empty { Needs::Nothing } else { Needs::Redis8 }
    }

    /// Checks the records of a snapshot, and changes nothing.
    pub(crate) fn read_records(&self, summary: &Summary) -> Result<Install, Cause> {
        match (self.keeper(), summary.records.first()) {
            (Some(keeper), _) => (keeper.read)(&summary.records),
            (None, Some(record)) => Err(Cause::Unsupported(describe_module_data(record.id))),
            (None, None) => Ok(Box::new(|_, _| {})),
        }
    }

    /// See [`Keeper::orders_for_shard`].
    #[cfg(feature = "links")]
    pub(crate) fn kept_orders_for_shard(&self) -> Vec<Order> {
        self.keeper().map(|keeper| (keeper.orders_for_shard)(self)).unwrap_or_default()
    }

    /// See [`Keeper::orders`].
    pub(crate) fn kept_orders(&self) -> Vec<Order> {
        self.keeper().map(|keeper| (keeper.orders)(self)).unwrap_or_default()
    }
}
