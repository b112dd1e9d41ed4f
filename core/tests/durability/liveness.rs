//! The rule against lost wake-ups: an engine that asks for no turn has nothing to do in one.

use std::time::Duration;

use ruddle_core::{ClientId, Engine};

/// For the end of a turn, once the host has taken every task and event.
#[track_caller]
pub fn assert_owes_nothing(
    engine: &mut Engine,
    tasks_out: usize,
    mut clients: impl Iterator<Item = ClientId>,
) {
    let timeout = engine.poll_timeout();
    if timeout == Some(Duration::ZERO) {
        return;
    }
    engine.handle_timeout();
    let task = engine.poll_storage();
    assert!(task.is_none(), "the host was not asked back for {:?}", task.unwrap().step());
    assert_eq!(engine.poll_event(), None, "the host was not asked back for an event");
    if timeout.is_none() && tasks_out == 0 {
        // Only a blocked client waits for what others may do.
        let owed = clients.find(|&id| engine.is_awaiting_storage(id) && !engine.is_blocked(id));
        assert_eq!(owed, None, "nothing will ever release this client's reply");
    }
}
