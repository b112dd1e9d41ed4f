//! `rename-command`. A request gets its real name back as it comes in, so handlers, the log and
//! replicas never see another.

use std::borrow::Cow;

use crate::commands::Args;
use crate::config::Config;
use crate::engine::client::PeerKind;
use crate::engine::table::CommandTable;
use crate::engine::{ClientId, Command, Engine};

/// Undoes the renames, from the last to the first. `None` if no command is called `name` now.
fn real_name<'a>(renames: &'a [[String; 2]], name: &'a [u8]) -> Option<&'a [u8]> {
    let mut name = name;
    for [old, new] in renames.iter().rev() {
        if !new.is_empty() && name.eq_ignore_ascii_case(new.as_bytes()) {
            name = old.as_bytes();
        } else if name.eq_ignore_ascii_case(old.as_bytes()) {
            return None;
        }
    }
    Some(name)
}

/// Whether the newest rename makes sense after those before it.
pub fn check_last_rename(config: &Config, table: &CommandTable) -> Result<(), &'static str> {
    let Some(([old, new], earlier)) = config.process.renames.split_last() else { return Ok(()) };
    let exists = |name: &str| {
        let real = real_name(earlier, name.as_bytes()).filter(|real| !real.contains(&b'|'));
        table.all_known().any(|command| Some(command.name().as_bytes()) == real)
    };
    if !exists(old) {
        Err("there is no such command")
    } else if old != new && exists(new) {
        Err("a command has the new name already")
    } else {
        Ok(())
    }
}

impl Engine {
    /// The command that clients know as `name`.
    pub(crate) fn find_as_named(&self, name: &[u8]) -> Option<&'static Command> {
        self.table.find(real_name(&self.config.process.renames, name)?)
    }

    /// The command that a client or a script means, and the request with its real name. If there is
    /// none, the request is as it came.
    #[inline]
    pub(crate) fn resolve_as_named<'a>(
        &self,
        args: &'a [&'a [u8]],
    ) -> (Option<&'static Command>, Cow<'a, [&'a [u8]]>) {
        if self.config.process.renames.is_empty() {
            return (self.table.resolve(args), args.into());
        }
        let Some(parent) = args.first().and_then(|name| self.find_as_named(name)) else {
            return (None, args.into());
        };
        let mut real = Cow::from(args);
        if !args[0].eq_ignore_ascii_case(parent.name().as_bytes()) {
            real.to_mut()[0] = parent.name().as_bytes();
        }
        self.table.resolve(&real).map_or((None, args.into()), |command| (Some(command), real))
    }

    #[inline(never)]
    pub(crate) fn execute_renamed(
        &mut self,
        id: ClientId,
        by_real_name: Option<&'static Command>,
        args: Args,
    ) {
        let (command, args) = match self.clients[id].peer.kind {
            PeerKind::Replay if by_real_name.is_some() => (by_real_name, args.into()),
            _ => self.resolve_as_named(args),
        };
        self.execute_resolved(id, command, &args);
    }
}
