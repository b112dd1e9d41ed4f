//! Finding a server down: alone (`sdown`), and for a primary with a quorum (`odown`).

use log::Level::Warn;

use super::Context;
use super::contact::{Pulse, Request};
use super::group::{Group, PRIMARY, THE_PRIMARY, Who};

impl Group {
    pub fn judge_health(&mut self, cx: &mut Context) {
        self.merge_aliases(cx);
        for who in self.everyone() {
            let is_down = self.seems_down(cx, who);
            if is_down != self.member(who).down_ms.is_some() {
                self.member_mut(who).down_ms = is_down.then_some(cx.now_ms);
                self.emit(cx, Warn, if is_down { "+sdown" } else { "-sdown" }, who, "");
                if who == THE_PRIMARY && self.failover.is_none() {
                    self.forget_opinions();
                }
            }
        }
        for node in &mut self.nodes {
            let pulse = cx.me.contacts[node.member.contact].pulse;
            node.rebooted_ms.take_if(|_| pulse == Pulse::Ready);
            if node.member.down_ms.is_none() {
                node.was_told_to_kill = false;
                continue;
            }
            node.steady_ms = cx.now_ms;
            if pulse == Pulse::InScript && !std::mem::replace(&mut node.was_told_to_kill, true) {
                cx.send(node.member.contact, Request::Order, &["SCRIPT", "KILL"]);
            }
        }
        self.count_agreement(cx);
    }

    fn seems_down(&self, cx: &Context, who: Who) -> bool {
        let (rules, contact) = (&self.rules, &cx.me.contacts[self.member(who).contact]);
        let has_lasted = |start: Option<u64>, ms| start.is_some_and(|start| cx.since(start) > ms);
        if has_lasted(contact.silent_since_ms, rules.down_after_ms) {
            return true;
        } else if who != THE_PRIMARY {
            return false;
        }
        let primary = self.primary();
        let demoted_ms = (!primary.is_primary).then_some(primary.role_ms);
        has_lasted(demoted_ms, rules.down_after_ms + 2 * cx.me.timing.info_ms)
            || rules.reboot_down_after_ms > 0
                && has_lasted(primary.rebooted_ms, rules.reboot_down_after_ms)
    }

    fn count_agreement(&mut self, cx: &mut Context) {
        for peer in &mut self.peers {
            peer.opinion.take_if(|opinion| cx.since(opinion.given_ms) > 5 * cx.me.timing.ask_ms);
        }
        let opinions = self.peers.iter().filter_map(|peer| peer.opinion.as_ref());
        let count = 1 + opinions.filter(|opinion| opinion.is_down).count();
        let is_agreed = self.primary().member.down_ms.is_some() && count >= self.rules.quorum;
        if is_agreed && self.agreed_down_ms.is_none() {
            self.agreed_down_ms = Some(cx.now_ms);
            self.hesitate(cx, 0);
            let quorum = format!(" #quorum {count}/{}", self.rules.quorum);
            self.emit(cx, Warn, "+odown", THE_PRIMARY, &quorum);
        } else if !is_agreed && self.agreed_down_ms.take().is_some() {
            self.emit(cx, Warn, "-odown", THE_PRIMARY, "");
        }
    }

    /// A server can come to be listed twice, under its address and under a name that had not been
    /// looked up yet.
    fn merge_aliases(&mut self, cx: &mut Context) {
        if !cx.me.options.resolves_names {
            return;
        }
        for at in self.replicas().rev() {
            if self.find_node(cx, &self.nodes[at].member.address) < Some(at) {
                cx.release(self.nodes.remove(at).member.contact);
                cx.note_change();
            }
        }
    }

    /// Whether replicas can be told to follow the primary.
    pub fn has_sound_primary(&self, cx: &Context) -> bool {
        let primary = &self.nodes[PRIMARY];
        primary.is_primary
            && primary.is_reachable(cx)
            && primary.has_reported_within(cx, 2 * cx.me.timing.info_ms)
    }
}
