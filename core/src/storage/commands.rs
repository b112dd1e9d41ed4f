//! The commands that save, rewrite, wait for the log or replicas, and shut down.

use super::job::Goal;
use super::step::FinalSave;
use super::{IN_MEMORY, Phase, STORAGE};
use crate::commands::args::{Keyword, count_from, int_within, is_keyword, timeout_millis};
use crate::commands::spec::*;
use crate::commands::{Args, Error, Outcome};
use crate::engine::holds::{NO_LOG, Wait};
use crate::engine::{Builtin, ClientId, Engine};

const SAVING: u32 = ADMIN | NO_SCRIPT | NO_ASYNC_LOADING;
const ALREADY_SAVING: Error = Error::fixed("ERR Background save already in progress");

pub const ROWS: &[Row<Builtin>] = &[
    command("save", 1, SAVING | NO_MULTI)
        .summary("Takes a snapshot, and replies once it is safe. Other clients go on meanwhile.")
        .run(save),
    command("bgsave", -1, SAVING)
        .syntax("[SCHEDULE]")
        .summary("Takes a snapshot in the background.")
        .run(bgsave),
    command("lastsave", 1, LOADING | STALE | FAST)
        .summary("Returns the Unix time of the last save that succeeded.")
        .categories(acl::ADMIN | acl::DANGEROUS)
        .run(lastsave),
    command("bgrewriteaof", 1, SAVING)
        .summary("Replaces the log with a snapshot and what follows it, in the background.")
        .run(bgrewriteaof),
    command("shutdown", -1, ADMIN | NO_SCRIPT | LOADING | STALE | NO_MULTI | ALLOW_BUSY)
        .syntax("[NOSAVE|SAVE] [NOW] [FORCE] [ABORT]")
        .summary("Syncs the log, saves if there are save rules, and stops the server.")
        .run(shutdown),
];

pub const WAIT_ROWS: &[Row<Builtin>] = &[
    command("wait", 3, BLOCKING)
        .syntax("numreplicas:int timeout:int")
        .summary("Waits until replicas have the writes so far, and returns how many do.")
        .categories(acl::CONNECTION)
        .run(super::waiting::wait),
    command("waitaof", 4, BLOCKING)
        .syntax("numlocal:int numreplicas:int timeout:int")
        .summary("Waits until the writes so far are synced to the log, here and on replicas.")
        .categories(acl::CONNECTION)
        .run(waitaof),
];

fn require_storage(engine: &Engine) -> Outcome {
    match engine.parts[STORAGE].phase {
        Phase::InMemory => Err(Error::new(format!("ERR {IN_MEMORY}"))),
        Phase::Loading => Err(super::LOADING_ERROR),
        Phase::Serving if engine.parts[STORAGE].closing.is_none() => Ok(()),
        _ => Err(super::CLOSING_ERROR),
    }
}

/// Whether the running command came by itself, and not within a transaction or a script.
pub(super) fn is_outermost(engine: &Engine, id: ClientId, name: &str) -> bool {
    engine.clients[id].last_command.is_some_and(|command| command.name() == name)
}

/// Without storage there is nothing to write, so a save is over at once, as a checkpoint is in
/// SQLite's `:memory:`. That lets a program's tests run the code that saves.
fn save_nowhere(engine: &mut Engine, id: ClientId, status: &str) -> bool {
    let storage = &mut engine.parts[STORAGE];
    let is_in_memory = storage.phase == Phase::InMemory;
    if is_in_memory {
        if storage.last_save.replace((engine.now, engine.keyspace.changes)).is_none() {
            storage.warn(format!("A save has written nothing, since {IN_MEMORY}"));
        }
        engine.clients[id].reply.status(status);
    }
    is_in_memory
}

fn save(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    if save_nowhere(engine, id, "OK") {
        return Ok(());
    }
    require_storage(engine)?;
    if engine.is_pursuing(&Goal::BackgroundSave) {
        return Err(ALREADY_SAVING);
    }
    let number = engine.request_save();
    engine.wait(id, Wait::Save { number });
    Ok(())
}

fn bgsave(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let may_wait = match args[1..] {
        [] => !is_outermost(engine, id, "bgsave"),
        [option] if is_keyword(option, "SCHEDULE") => true,
        _ => return Err(Error::SYNTAX),
    };
    if save_nowhere(engine, id, "Background saving started") {
        return Ok(());
    }
    require_storage(engine)?;
    if engine.is_pursuing(&Goal::BackgroundSave) {
        return Err(ALREADY_SAVING);
    } else if engine.is_pursuing(&Goal::Rewrite) && !may_wait {
        return Err(Error::fixed(
            "ERR Another child process is active (AOF?): can't BGSAVE right now. Use BGSAVE \
             SCHEDULE in order to schedule a BGSAVE whenever possible.",
        ));
    }
    start(engine, id, "bgsave", Goal::BackgroundSave, "saving");
    Ok(())
}

fn bgrewriteaof(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    if save_nowhere(engine, id, "Background append only file rewriting started") {
        return Ok(());
    }
    require_storage(engine)?;
    if engine.is_pursuing(&Goal::Rewrite) {
        return Err(Error::fixed("ERR Background append only file rewriting already in progress"));
    }
    start(engine, id, "bgrewriteaof", Goal::Rewrite, "append only file rewriting");
    Ok(())
}

/// Begins a job now, or else as soon as it can be.
fn start(engine: &mut Engine, id: ClientId, command: &str, goal: Goal, what: &str) {
    let is_idle = engine.is_storage_idle();
    let state = if is_idle && is_outermost(engine, id, command) {
        engine.begin(goal);
        "started"
    } else {
        engine.schedule(goal);
        "scheduled"
    };
    engine.clients[id].reply.status(&format!("Background {what} {state}"));
}

fn lastsave(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    let second = engine.since_last_save().0.unix_ms() / 1000;
    engine.clients[id].reply.int(second as i64);
    Ok(())
}

fn waitaof(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let needs_log = int_within(args[1], 0..=1)? == 1;
    let replicas = count_from(args[2], 0, Error::NOT_POSITIVE)?;
    let timeout_ms = timeout_millis(args[3], engine.now.unix_ms())?;
    let has_log = engine.config.storage.logs == Some(true);
    if engine.is_replica() {
        return Err(Error::fixed(
            "ERR WAITAOF cannot be used with replica instances. Please also note that writes to \
             replicas are just local and are not propagated.",
        ));
    } else if needs_log && (!has_log || engine.parts[STORAGE].phase == Phase::InMemory) {
        return Err(NO_LOG);
    }
    if needs_log && is_outermost(engine, id, "waitaof") {
        engine.demand_audit();
    }
    engine.wait_for_sync(id, "waitaof", engine.sync_of(Some(needs_log), replicas, timeout_ms));
    Ok(())
}

fn shutdown(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let has = |option| args[1..].iter().any(|argument| is_keyword(argument, option));
    let is_known = |argument: &&[u8]| {
        matches!(&*Keyword::new(argument), "NOSAVE" | "SAVE" | "NOW" | "FORCE" | "ABORT")
    };
    if !args[1..].iter().all(is_known)
        || has("SAVE") && has("NOSAVE")
        || has("ABORT") && args.len() > 2
    {
        return Err(Error::SYNTAX);
    }
    if has("ABORT") {
        if !engine.abort_closing() {
            return Err(Error::fixed("ERR No shutdown in progress."));
        }
        engine.clients[id].reply.ok();
        return Ok(());
    }
    if has("SAVE") && !has("FORCE") && engine.parts[STORAGE].phase == Phase::InMemory {
        return require_storage(engine);
    }
    if !engine.clients[id].peer.is_remote() {
        return Err(Error::fixed("ERR an embedded database is closed by its program"));
    }
    let save = match (has("SAVE"), has("NOSAVE")) {
        (true, _) => FinalSave::Always,
        (_, true) => FinalSave::Never,
        _ => FinalSave::AsConfigured,
    };
    engine.abandon_script(id);
    engine.wait(id, Wait::Shutdown);
    engine.begin_closing(save, has("FORCE"), !has("NOW"));
    Ok(())
}

impl Engine {
    /// DEBUG RELOAD.
    pub(crate) fn reload(&mut self, id: ClientId) -> Outcome {
        if !is_outermost(self, id, "debug") {
            return Err(Error::fixed("ERR Command not allowed inside a transaction"));
        }
        require_storage(self)?;
        self.schedule(Goal::Reload(id));
        self.wait(id, Wait::Reload);
        Ok(())
    }
}
