//! Putting a node right that does not follow the primary.
//!
//! It may be this sentinel that is wrong, for having missed a failover. So it first waits long enough
//! to hear of one, unless a majority has just told it that there has been none.

use log::Level::Info;

use super::Context;
use super::greeting::Epochs;
use super::group::{Group, Peer, Who};

impl Group {
    /// For a replica whose INFO has just come.
    pub fn repair(&mut self, cx: &mut Context, at: usize) {
        let (node, primary) = (&self.nodes[at], self.primary());
        // The primary itself may be listed under a second address.
        if node.follows(cx, primary) || node.run_id == primary.run_id || !self.has_sound_primary(cx)
        {
            return;
        }
        let (event, patience_ms) = match node.is_primary {
            true => ("+convert-to-slave", 4 * cx.me.timing.greeting_ms),
            // A leader may be on its way to it, a few replicas at a time.
            false => ("+fix-slave-config", self.rules.failover_timeout_ms),
        };
        let is_left_behind = node.left_behind_in == Some(cx.me.epoch) && self.is_confirmed(cx);
        if is_left_behind || cx.since(node.steady_ms) > patience_ms {
            self.nodes[at].left_behind_in = None;
            self.order(cx, at, Some(self.primary().member.address.clone()));
            self.emit(cx, Info, event, Who::Node(at), "");
        }
    }

    /// Whether a majority has this configuration, and knows of no later election.
    fn is_confirmed(&self, cx: &Context) -> bool {
        let own = Epochs { current: cx.me.epoch, config: self.config_epoch };
        let is_recent = |peer: &Peer| cx.since(peer.heard_ms) <= 2 * cx.me.timing.greeting_ms;
        let agreeing = self.peers.iter().filter(|peer| peer.epochs == Some(own) && is_recent(peer));
        1 + agreeing.count() >= self.majority()
    }
}
