//! Who listens to which channel, and delivering to them.

use std::collections::BTreeSet;

use super::recent_messages::RecentMessages;
use super::{ClientId, Engine};
use crate::resp::{Broadcast, Mark, Protocol, Writer};
use crate::text::glob_matches;
use crate::types::hasher::{Hasher, SeededMap};

/// The three namespaces of subscriptions.
#[derive(Clone, Copy, PartialEq)]
pub enum Topic {
    Channel,
    Pattern,
    Shard,
}

impl Topic {
    /// The first word of a message that is published under it.
    pub fn message_kind(self) -> &'static [u8] {
        if self == Self::Shard { b"smessage" } else { b"message" }
    }
}

/// One client's subscriptions.
#[derive(Default)]
pub struct Subscriptions {
    by_topic: [BTreeSet<Box<[u8]>>; 3],
    total: usize,
}

impl Subscriptions {
    #[inline]
    pub fn is_active(&self) -> bool {
        self.total > 0
    }

    pub fn of(&self, topic: Topic) -> &BTreeSet<Box<[u8]>> {
        &self.by_topic[topic as usize]
    }
}

type Listeners = SeededMap<Box<[u8]>, BTreeSet<ClientId>>;

pub struct PubSub {
    by_topic: [Listeners; 3],
    /// A message is encoded once, here, and given to each listener.
    message: Writer,
    in_resp2: Writer,
    /// Messages for the client whose command is running, which must not land inside its reply.
    deferred: Writer,
    pub(super) recent: Option<RecentMessages>,
}

impl PubSub {
    pub fn new(hasher: &Hasher) -> Self {
        let by_topic = [(); 3].map(|()| hasher.map());
        let (message, deferred) = (Writer::new(Protocol::Resp3), Writer::default());
        Self { by_topic, message, in_resp2: Writer::default(), deferred, recent: None }
    }

    pub fn listeners(&self, topic: Topic) -> &Listeners {
        &self.by_topic[topic as usize]
    }

    /// Sends RESP to the running client, once its reply is whole.
    pub fn defer(&mut self, message: &[u8]) {
        self.deferred.raw(message);
    }

    pub fn deferred_end(&self) -> Mark {
        self.deferred.mark()
    }

    pub fn withdraw_deferred(&mut self, start: Mark) {
        self.deferred.rewind(start);
    }
}

impl Engine {
    #[inline]
    pub(crate) fn deliver_deferred(&mut self, id: ClientId) {
        if !self.pubsub.deferred.pending().is_empty() {
            self.hand_over_deferred(id);
        }
    }

    #[cold]
    fn hand_over_deferred(&mut self, id: ClientId) {
        let mut deferred = std::mem::take(&mut self.pubsub.deferred);
        self.push(id, deferred.pending());
        deferred.consume(usize::MAX);
        self.pubsub.deferred = deferred;
    }

    pub(crate) fn subscribe(&mut self, id: ClientId, topic: Topic, name: &[u8]) {
        let subscriptions = &mut self.clients[id].subscriptions;
        if subscriptions.by_topic[topic as usize].insert(name.into()) {
            subscriptions.total += 1;
            self.pubsub.by_topic[topic as usize].entry(name.into()).or_default().insert(id);
            self.clients[id].refresh_gates();
        }
    }

    pub(crate) fn unsubscribe(&mut self, id: ClientId, topic: Topic, name: &[u8]) {
        let subscriptions = &mut self.clients[id].subscriptions;
        let listeners = &mut self.pubsub.by_topic[topic as usize];
        if subscriptions.by_topic[topic as usize].remove(name)
            && let Some(ids) = listeners.get_mut(name)
        {
            subscriptions.total -= 1;
            ids.remove(&id);
            if ids.is_empty() {
                listeners.remove(name);
            }
            self.clients[id].refresh_gates();
        }
    }

    pub(crate) fn unsubscribe_all(&mut self, id: ClientId) {
        for topic in [Topic::Channel, Topic::Pattern, Topic::Shard] {
            for name in self.clients[id].subscriptions.of(topic).clone() {
                self.unsubscribe(id, topic, &name);
            }
        }
    }

    /// Returns how many deliveries it made. `sender` is the client whose command is running.
    pub(crate) fn publish(
        &mut self,
        sender: Option<ClientId>,
        topic: Topic,
        channel: &[u8],
        payload: &[u8],
    ) -> usize {
        if self.pubsub.recent.is_some() {
            self.keep_message(topic, channel, payload);
        }
        let sender = self.script.caller.or(sender);
        let notes_pushes = self.notes_pushes();
        let Self {
            pubsub: PubSub { by_topic, message, in_resp2, deferred, .. },
            clients,
            events,
            pushes,
            ..
        } = self;
        let (config, mut deliveries, mut behind) = (&self.config, 0, Vec::new());
        let mut send = |listeners: &BTreeSet<ClientId>, parts: &[&[u8]]| {
            message.push(parts.len());
            parts.iter().for_each(|part| message.bulk(part));
            // RESP2 differs only in the first byte.
            in_resp2.raw(b"*");
            in_resp2.raw(&message.pending()[1..]);
            let mut broadcasts =
                [&*in_resp2, &*message].map(|it| Broadcast::new(it.pending(), listeners.len()));
            for &id in listeners {
                let deferred = (sender == Some(id)).then_some(&mut *deferred);
                if notes_pushes && deferred.is_none() {
                    pushes.note(&mut clients[id]);
                }
                let reply = &mut clients[id].reply;
                broadcasts[usize::from(reply.is_resp3())].give_to(deferred.unwrap_or(reply));
                clients[id].announce_output(events);
                if clients[id].may_be_over_limit(config) && sender != Some(id) {
                    behind.push(id);
                }
            }
            message.consume(usize::MAX);
            in_resp2.consume(usize::MAX);
            deliveries += listeners.len();
        };
        if let Some(listeners) = by_topic[topic as usize].get(channel) {
            send(listeners, &[topic.message_kind(), channel, payload]);
        }
        if topic == Topic::Channel {
            let patterns = by_topic[Topic::Pattern as usize].iter();
            for (pattern, listeners) in
                patterns.filter(|(pattern, _)| glob_matches(pattern, channel))
            {
                send(listeners, &[b"pmessage", pattern, channel, payload]);
            }
        }
        self.settle_pushes();
        behind.into_iter().for_each(|id| self.limit_output(id));
        deliveries
    }
}
