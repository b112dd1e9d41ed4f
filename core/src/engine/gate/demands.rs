//! What a request needs of the server. This is the one definition of "a write".

use crate::commands::Args;
use crate::commands::args::is_keyword;
use crate::commands::spec::{DENY_OOM, LOADING, MAY_REPLICATE, READONLY, STALE, Spec, WRITE};
use crate::engine::{ClientId, Command, Engine};

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq)]
    pub struct Demands: u8 {
        /// It may change data.
        const WRITES = 1 << 0;
        /// It may send something to replicas, as every write does.
        const REPLICATES = 1 << 1;
        /// It may need more memory.
        const GROWS = 1 << 2;
        /// It cannot run while the data is being loaded.
        const DATA = 1 << 3;
        /// It cannot run on a replica that refuses stale reads.
        const FRESH_DATA = 1 << 4;
        /// Only in a command's own demands: the rest depends on the request.
        const VARIES = 1 << 5;
    }
}

impl Demands {
    pub const OF_ANY_WRITE: Self = Self::WRITES.union(Self::REPLICATES);

    pub(crate) fn of_row(spec: &Spec) -> Self {
        let has = |flags: u32| spec.flags & flags != 0;
        let runs_lua = spec.name.starts_with("eval") || spec.name.starts_with("fcall");
        let mut demands = Self::empty();
        demands.set(Self::WRITES, has(WRITE));
        demands.set(Self::REPLICATES, has(WRITE | MAY_REPLICATE) || runs_lua && !has(READONLY));
        demands.set(Self::GROWS, has(DENY_OOM));
        // WATCH would expire a key whose life the rest of the log may extend.
        demands.set(Self::DATA, !has(LOADING) || spec.name == "watch");
        demands.set(Self::FRESH_DATA, !has(STALE) || spec.name.starts_with("eval"));
        demands.set(Self::VARIES, runs_lua || matches!(spec.name, "exec" | "debug"));
        demands
    }
}

impl Engine {
    /// EXEC demands all that its queue does.
    #[inline]
    pub(crate) fn demands(&self, id: ClientId, command: &Command, args: Args) -> Demands {
        match command.demands.contains(Demands::VARIES) {
            false => command.demands,
            true => self.varying_demands(id, command, args),
        }
    }

    #[inline(never)]
    fn varying_demands(&self, id: ClientId, command: &Command, args: Args) -> Demands {
        let own = command.demands - Demands::VARIES;
        match command.name() {
            "exec" => {
                let queue = self.clients[id].transaction.iter().flat_map(|open| &open.queue);
                queue.fold(own, |all, (command, args)| {
                    // Most need no look at their words, whose listing allocates.
                    all | match command.demands.contains(Demands::VARIES) {
                        false => command.demands,
                        true => self.varying_demands(id, command, &args.slices()),
                    }
                })
            }
            "debug" if is_keyword(args[1], "POPULATE") => {
                own | Demands::OF_ANY_WRITE | Demands::GROWS | Demands::DATA
            }
            _ => self
                .parts
                .scripts
                .and_then(|it| (it.declared_demands)(self, command, args))
                .unwrap_or(own),
        }
    }
}
