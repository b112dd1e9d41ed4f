//! What is published in a new holder's first seconds, kept for subscribers that come from the last.

use super::pubsub::Topic;
use super::{ClientId, Engine};
use crate::resp::Writer;
use crate::text::glob_matches;

const KEPT_FOR_MS: u64 = 5000;
const MAX_BYTES: usize = 8 << 20;

/// Oldest first. Those past the limit are not kept.
pub struct RecentMessages {
    messages: Vec<Message>,
    bytes: usize,
    until_ms: u64,
}

struct Message {
    topic: Topic,
    channel: Box<[u8]>,
    payload: Box<[u8]>,
}

impl Engine {
    /// For an engine that has loaded a folder, whose last holder may have had guests.
    pub fn expect_guests(&mut self) {
        let until_ms = self.now.monotonic_ms() + KEPT_FOR_MS;
        self.pubsub.recent = Some(RecentMessages { messages: Vec::new(), bytes: 0, until_ms });
    }

    #[cold]
    pub(super) fn keep_message(&mut self, topic: Topic, channel: &[u8], payload: &[u8]) {
        self.forget_old_messages();
        let Some(recent) = &mut self.pubsub.recent else { return };
        recent.bytes =
            recent.bytes.saturating_add(size_of::<Message>() + channel.len() + payload.len());
        if recent.bytes <= MAX_BYTES {
            recent.messages.push(Message {
                topic,
                channel: channel.into(),
                payload: payload.into(),
            });
        }
    }

    pub(crate) fn recent_messages_deadline_ms(&self) -> Option<u64> {
        self.pubsub.recent.as_ref().filter(|recent| recent.bytes > 0).map(|recent| recent.until_ms)
    }

    pub(crate) fn forget_old_messages(&mut self) {
        self.pubsub.recent.take_if(|recent| recent.until_ms <= self.now.monotonic_ms());
    }

    /// Sends a client those that it would have had, if it had been subscribed all along.
    pub(crate) fn send_recent_messages(&mut self, id: ClientId) {
        let client = &self.clients[id];
        let mut out = Writer::new(client.reply.protocol);
        let mut write = |parts: &[&[u8]]| {
            out.push(parts.len());
            parts.iter().for_each(|part| out.bulk(part));
        };
        let messages = self.pubsub.recent.iter().flat_map(|recent| &recent.messages);
        for Message { topic, channel, payload } in messages {
            if client.subscriptions.of(*topic).contains(channel) {
                write(&[topic.message_kind(), channel, payload]);
            }
            for pattern in client.subscriptions.of(Topic::Pattern) {
                if *topic == Topic::Channel && glob_matches(pattern, channel) {
                    write(&[b"pmessage", pattern, channel, payload]);
                }
            }
        }
        if !out.pending().is_empty() {
            self.push(id, out.pending());
        }
    }
}
