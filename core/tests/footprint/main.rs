//! What the engine really allocates, as the allocator counts it. That count is of the whole
//! process, so these tests have one of their own, and take turns.

mod asking;
mod clients;
#[allow(dead_code, reason = "no power is cut here")]
#[path = "../durability/disk.rs"]
mod disk;
mod freezing;
#[allow(dead_code, reason = "nothing is restarted here")]
#[path = "../durability/host.rs"]
mod host;
mod lending;
#[path = "../durability/liveness.rs"]
mod liveness;

use std::alloc::System;
use std::sync::{Mutex, MutexGuard, PoisonError};

use cap::Cap;
use host::Host;
use ruddle_core::Reply;

#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, usize::MAX);

const KB: usize = 1 << 10;
const MB: usize = 1 << 20;

fn take_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Host {
    /// Runs one command, and no timer or storage step.
    fn reply_to(&mut self, command: &str) -> Reply {
        let id = self.client("");
        self.engine.handle_command(id, &Vec::from_iter(command.split(' ').map(str::as_bytes)));
        self.take_replies("").pop().expect("a reply")
    }

    /// Also says how many bytes the command has allocated, whether or not it has freed them.
    fn measure(&mut self, command: &str) -> (Reply, usize) {
        let before = ALLOCATOR.total_allocated();
        let reply = self.reply_to(command);
        (reply, ALLOCATOR.total_allocated() - before)
    }
}
