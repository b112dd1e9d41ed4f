//! Greetings, by which sentinels find each other and spread the newest configuration.
//!
//! One is `host,port,id,current epoch,group,primary's host,primary's port,config epoch`. It is
//! published on every node, and sent to every peer.

use log::Level::{Info, Warn};

use super::contact::Request;
use super::group::{Group, PRIMARY, THE_PRIMARY, Who};
use super::{Context, Groups};
use crate::config::replication::Address;
use crate::config::sentinel::{address, epoch, id};

pub const CHANNEL: &str = "__sentinel__:hello";

#[derive(Clone, Copy, PartialEq)]
pub struct Epochs {
    pub current: u64,
    pub config: u64,
}

struct Greeting<'a> {
    sender: Address,
    id: String,
    group: &'a str,
    primary: Address,
    epochs: Epochs,
}

impl<'a> Greeting<'a> {
    fn read(text: &'a [u8]) -> Option<Self> {
        let parts: Vec<_> = str::from_utf8(text).ok()?.splitn(9, ',').collect();
        let [host, port, sender, current, group, primary_host, primary_port, config] = parts[..]
        else {
            return None;
        };
        Some(Self {
            sender: address(host, port).ok()?,
            id: id(sender).ok()?,
            group,
            primary: address(primary_host, primary_port).ok()?,
            epochs: Epochs { current: epoch(current).ok()?, config: epoch(config).ok()? },
        })
    }
}

pub fn receive(groups: &mut Groups, cx: &mut Context, text: &[u8]) {
    let Some(greeting) = Greeting::read(text).filter(|it| it.id != cx.me.id) else { return };
    let Some(group) = groups.get_mut(greeting.group) else { return };
    if let Some(name) =
        [&greeting.sender, &greeting.primary].iter().find(|it| !cx.me.options.admits(it))
    {
        return log::warn!(
            "A greeting that names {} is ignored: 'resolve-hostnames' is off",
            name.host
        );
    }
    let Some(at) = group.recognise(cx, &greeting) else { return };
    let Greeting { primary, epochs, .. } = greeting;
    (group.peers[at].heard_ms, group.peers[at].epochs) = (cx.now_ms, Some(epochs));
    group.learn_epoch(cx, epochs.current.max(epochs.config));
    if epochs.config <= group.config_epoch {
        return;
    }
    if group.find_node(cx, &primary) != Some(PRIMARY) {
        group.emit(cx, Warn, "+config-update-from", Who::Peer(at), "");
        return group.switch_primary(cx, primary, epochs.config, "observer");
    }
    group.config_epoch = epochs.config;
    cx.note_change();
    if group.failover.is_some_and(|failover| failover.epoch <= epochs.config) {
        group.end_failover(cx, "-failover-abort-not-elected");
    }
}

impl Group {
    /// Finds the sender among the peers, or makes it one. No two have the same id or address.
    fn recognise(
        &mut self,
        cx: &mut Context,
        Greeting { sender, id, .. }: &Greeting,
    ) -> Option<usize> {
        let mut has_moved = false;
        for at in (0..self.peers.len()).rev() {
            let peer = &self.peers[at];
            match (peer.id == *id, cx.me.is_same(&peer.member.address, sender)) {
                (true, true) | (false, false) => continue,
                (true, false) => {
                    has_moved = true;
                    let change = format!(" ip {} port {} for {id}", sender.host, sender.port);
                    self.emit(cx, Info, "+sentinel-address-switch", THE_PRIMARY, &change);
                }
                (false, true) => self.emit(cx, Info, "+sentinel-invalid-addr", Who::Peer(at), ""),
            }
            cx.release(self.peers.remove(at).member.contact);
            cx.note_change();
        }
        self.peers.iter().position(|peer| peer.id == *id).or_else(|| {
            let at = self.add_peer(cx, sender.clone(), id.clone())?;
            if !has_moved {
                self.emit(cx, Info, "+sentinel", Who::Peer(at), "");
            }
            cx.note_change();
            Some(at)
        })
    }

    pub fn greet(&mut self, cx: &mut Context) {
        for who in self.everyone() {
            let member = self.member(who);
            if cx.is_due(member.greeted_ms, cx.me.timing.greeting_ms)
                && cx.me.contacts[member.contact].has_room()
                && let Some(text) = self.greeting_for(cx, who)
            {
                cx.send(member.contact, Request::Order, &["PUBLISH", CHANNEL, &text]);
                self.member_mut(who).greeted_ms = Some(cx.now_ms);
            }
        }
    }

    fn greeting_for(&self, cx: &Context, who: Who) -> Option<String> {
        let (me, primary) = (&*cx.me, &self.primary().member.address);
        let host = match &*me.options.announced_host {
            "" => cx.own_ip(self.member(who).contact)?,
            host => host.into(),
        };
        let port = match me.options.announced_port {
            0 => cx.engine.host.tcp_port?,
            port => port,
        };
        let own = format!("{host},{port},{},{}", me.id, me.epoch);
        Some(format!(
            "{own},{},{},{},{}",
            self.name,
            me.shown(primary),
            primary.port,
            self.config_epoch
        ))
    }
}
