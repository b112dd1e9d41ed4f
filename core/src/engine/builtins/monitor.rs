//! MONITOR: a line for each command that runs.

use std::io::Write;

use super::Builtin;
use crate::commands::spec::*;
use crate::commands::{Args, Error, Outcome};
use crate::engine::redaction::redacted;
use crate::engine::{ClientId, Command, Engine};
use crate::resp::Writer;

pub const ROWS: &[Row<Builtin>] = &[command("monitor", 1, ADMIN | NO_SCRIPT | LOADING | STALE)
    .summary("Streams every command that the server runs, apart from administrative ones.")
    .run(monitor)];

fn monitor(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    let client = &mut engine.clients[id];
    if client.is_in_exec() {
        return Err(Error::fixed("ERR MONITOR isn't allowed for DENY BLOCKING client"));
    }
    client.is_monitor = true;
    client.reply.ok();
    engine.observers.monitors.insert(id);
    engine.recount_observers();
    Ok(())
}

impl Engine {
    pub(in crate::engine) fn feed_monitors(&mut self, id: ClientId, command: &Command, args: Args) {
        if self.observers.monitors.is_empty() || self.durability.is_loading() {
            return;
        }
        let (client, now_us) = (&self.clients[id], self.now.unix_us());
        let source = match client.peer.socket_path() {
            _ if client.runs_scripts() => "lua".to_owned(),
            Some(path) => format!("unix:{path}"),
            None => client.peer.address.clone(),
        };
        let (seconds, micros) = (now_us / 1_000_000, now_us % 1_000_000);
        let mut line = format!("{seconds}.{micros:06} [{} {source}]", client.db).into_bytes();
        for word in redacted(command, args) {
            line.push(b' ');
            quote(word, &mut line);
        }
        let mut message = Writer::default();
        message.safe_line(b'+', &line);
        for monitor in self.observers.monitors.iter().copied().collect::<Vec<_>>() {
            self.send_unasked(Some(id), monitor, &message);
        }
    }
}

fn quote(word: &[u8], line: &mut Vec<u8>) {
    line.push(b'"');
    for &byte in word {
        match byte {
            b'\'' => line.push(byte),
            0x07 => line.extend(br"\a"),
            0x08 => line.extend(br"\b"),
            _ => write!(line, "{}", byte.escape_ascii()).expect("a vector takes any text"),
        }
    }
    line.push(b'"');
}
