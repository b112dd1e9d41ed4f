//! Which keyspace notifications are on: the letters of `notify-keyspace-events`.

use std::fmt;

/// In the order of [`LETTERS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventClass {
    Generic,
    String,
    List,
    Set,
    Hash,
    SortedSet,
    Expired,
    Evicted,
    Stream,
    /// Whatever a type raises that is a module's in Redis.
    Module,
    Array,
    NewKey,
    Overwritten,
    TypeChanged,
    /// Not a kind of event, but publishing on `__keyspace@…`.
    KeyspaceChannel,
    /// Not a kind of event, but publishing on `__keyevent@…`.
    KeyeventChannel,
    KeyMiss,
    // Publishing the events on a hash's fields, with their names, in each of Redis 8.8's four ways.
    SubkeyspaceChannel,
    SubkeyeventChannel,
    SubkeyItemChannel,
    SubkeyspaceEventChannel,
}

const LETTERS: &str = "g$lshzxetdanocKEmSTIV";
/// The classes that `A` stands for.
const ALL: u32 = (1 << EventClass::NewKey as u32) - 1;

#[derive(Clone, Copy, Debug, Default)]
pub struct EventFilter(u32);

impl EventFilter {
    pub fn parse(letters: &str) -> Result<Self, String> {
        let bits =
            |letter| if letter == 'A' { Some(ALL) } else { Some(1 << LETTERS.find(letter)?) };
        let filter = letters.chars().try_fold(0, |filter, letter| Some(filter | bits(letter)?));
        filter
            .map(Self)
            .ok_or("Invalid event class character. Use 'Ag$lshzxeKEtmdnocaSTIV'.".into())
    }

    /// Whether the fields of a hash that an event is about are wanted.
    #[inline]
    pub fn names_fields(self) -> bool {
        self.has(EventClass::Hash) && self.0 >> EventClass::SubkeyspaceChannel as u32 != 0
    }

    #[inline]
    pub fn has(self, class: EventClass) -> bool {
        self.0 & 1 << class as u32 != 0
    }
}

impl fmt::Display for EventFilter {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (all, rest) = if self.0 & ALL == ALL { ("A", self.0 & !ALL) } else { ("", self.0) };
        out.write_str(all)?;
        let mut letters = LETTERS.char_indices().filter(|(bit, _)| rest & 1 << bit != 0);
        letters.try_for_each(|(_, letter)| write!(out, "{letter}"))
    }
}
