//! Publishing keyspace notifications, on the channels that `notify-keyspace-events` asks for.

use super::pubsub::Topic;
use super::{ClientId, Engine};
use crate::config::EventClass;
use crate::keyspace::Notification;
use crate::text::IntText;

/// `length:name`, with commas between several.
fn counted<'a>(names: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    let names: Vec<_> = names.map(|it| [&IntText::new(it.len()), &b":"[..], it].concat()).collect();
    names.join(&b',')
}

impl Engine {
    /// `sender` is the client whose command has raised them, if one has.
    pub(crate) fn publish_notifications(&mut self, sender: Option<ClientId>) {
        while let Some(notification) = self.keyspace.notifications.pop_front() {
            self.publish_notification(sender, &notification);
        }
    }

    fn publish_notification(&mut self, sender: Option<ClientId>, notification: &Notification) {
        let Notification { db, key, event, fields } = notification;
        let (wanted, key, event) = (self.config.events, &**key, event.as_bytes());
        let mut publish = |class, prefix: &str, subject: &[&[u8]], payload: &[u8]| {
            if wanted.has(class) {
                let channel =
                    [format!("__{prefix}@{db}__:").into_bytes(), subject.concat()].concat();
                self.publish(sender, Topic::Channel, &channel, payload);
            }
        };
        publish(EventClass::KeyspaceChannel, "keyspace", &[key], event);
        publish(EventClass::KeyeventChannel, "keyevent", &[event], key);
        if fields.is_empty() {
            return;
        }
        let (list, counted_key) =
            (counted(fields.iter().map(|it| &**it)), counted([key].into_iter()));
        let after = |first: &[u8]| [first, b"|", &list].concat();
        publish(EventClass::SubkeyspaceChannel, "subkeyspace", &[key], &after(event));
        publish(EventClass::SubkeyeventChannel, "subkeyevent", &[event], &after(&counted_key));
        // A line break in the key would make it impossible to tell where the field begins.
        for field in fields.iter().filter(|_| !key.contains(&b'\n')) {
            publish(EventClass::SubkeyItemChannel, "subkeyspaceitem", &[key, b"\n", field], event);
        }
        publish(
            EventClass::SubkeyspaceEventChannel,
            "subkeyspaceevent",
            &[event, b"|", key],
            &list,
        );
    }
}
