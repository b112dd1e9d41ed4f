//! Holding back the requests of a client that is far behind with its replies.
//!
//! By default an ordinary client's output has no limit, and a few kilobytes of GET can ask for
//! gigabytes. So past a point its requests wait, as the bytes that they came in, until it has read
//! some. Its input is still taken, so a client that sends a whole pipeline before it reads does not
//! deadlock.

use std::collections::BTreeMap;

use super::{ClientId, Engine};
use crate::config::clients::{CONGESTED_BYTES, OutputLimit};

const RELIEVED_BYTES: usize = CONGESTED_BYTES / 2;

/// The clients that are held back, each with whether its input has ended.
#[derive(Default)]
pub struct Congestion(BTreeMap<ClientId, bool>);

impl Engine {
    pub(crate) fn hold_back_if_congested(&mut self, id: ClientId) {
        let client = &mut self.clients[id];
        let is_unlimited = *client.output_limit(&self.config) == OutputLimit::NONE;
        if client.reply.pending_len() >= CONGESTED_BYTES
            && client.has_limits()
            && is_unlimited
            && !client.is_closing
        {
            client.is_congested = true;
            self.limits.congestion.0.entry(id).or_default();
        }
    }

    /// Says that a client's input has ended. True if it must stay open to run what is held back.
    pub(crate) fn closes_after_congestion(&mut self, id: ClientId) -> bool {
        let is_open = !self.is_blocked(id) && !self.is_closing(id);
        let has_ended = self.limits.congestion.0.get_mut(&id).filter(|_| is_open);
        has_ended.map(|has_ended| *has_ended = true).is_some()
    }

    /// The first client that has caught up, or has left.
    pub(crate) fn next_relieved(&self) -> Option<ClientId> {
        self.limits.congestion.0.keys().copied().find(|&id| {
            self.clients.get(id).is_none_or(|client| client.reply.pending_len() < RELIEVED_BYTES)
        })
    }

    pub(crate) fn resume_relieved_clients(&mut self) {
        while let Some(id) = self.next_relieved() {
            let has_ended = self.limits.congestion.0.remove(&id) == Some(true);
            let Some(client) = self.clients.get_mut(id) else { continue };
            client.is_congested = false;
            self.blocked.woken.push_back(id);
            self.resume_woken_clients();
            if has_ended {
                self.handle_end_of_input(id);
            }
        }
    }
}
