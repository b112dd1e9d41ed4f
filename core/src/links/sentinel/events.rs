//! Events. Each is logged, and published on the channel that has its name. A warning about a group
//! also goes to its notification-script.

use log::Level;

use super::group::{Group, THE_PRIMARY, Who};
use super::{Context, Myself};

impl Context<'_> {
    pub fn publish(&mut self, level: Level, kind: &str, text: &str) {
        log::log!(level, "{kind} {text}");
        self.engine.deliver(false, kind.as_bytes(), text.as_bytes());
    }
}

impl Group {
    pub fn announce(&self, cx: &mut Context, level: Level, kind: &str, text: &str) {
        cx.publish(level, kind, text);
        if level == Level::Warn {
            cx.schedule_script(&self.rules.notification_script, vec![kind.into(), text.into()]);
        }
    }

    /// An event whose text describes a member, and then has `more`.
    pub fn emit(&self, cx: &mut Context, level: Level, kind: &str, who: Who, more: &str) {
        let (role, name) = self.title(cx.me, who);
        let mut text = format!("{role} {name} {}", cx.me.place(&self.member(who).address));
        if who != THE_PRIMARY {
            text += &format!(" @ {} {}", self.name, cx.me.place(&self.primary().member.address));
        }
        self.announce(cx, level, kind, &(text + more));
    }

    /// A member's role and name.
    pub fn title(&self, me: &Myself, who: Who) -> (&'static str, String) {
        match who {
            THE_PRIMARY => ("master", self.name.clone()),
            Who::Node(at) => ("slave", me.endpoint(&self.nodes[at].member.address)),
            Who::Peer(at) => ("sentinel", self.peers[at].id.clone()),
        }
    }
}
