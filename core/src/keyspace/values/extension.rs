//! What the keyspace asks of a type that is not one of the classic six.
//!
//! A [`Kind`] describes the type, and its values implement [`Value`]. Unless packed they are boxed, and
//! share one variant of [`Large`], which has the kind beside the value: telling a key's type takes
//! no call. They are stored as Redis stores them, through [`ModuleOut`] and [`ModuleIn`].

use std::any::Any;
use std::borrow::Cow;
use std::{fmt, ptr};

use super::packing::Packing;
use super::{Large, LargeValue, Record};
use crate::keyspace::Db;
use crate::keyspace::catalog::Card;
use crate::types::allocation::{Pieces, footprint};
use crate::types::paged::Paged;

/// It is known by its address, so it must be a `static`.
pub struct Kind {
    /// As TYPE reports it.
    pub name: &'static str,
    /// What a message calls one value.
    pub noun: &'static str,
    pub stored_as: StoredAs,
    /// Reads the first fields of a stored value, under the rules of [`Loading::step`].
    pub load: Load,
    /// The IDs of a module's other stored forms, which are read and never written.
    pub other_forms: &'static [(u64, Load)],
    /// What is said of a stored value that it refuses.
    pub malformed: &'static str,
    /// If Redis cannot read it, why a replica that is not Ruddle is refused. An export then leaves
    /// it out, and its writes must call [`Db::note_effect_on`](crate::keyspace::Db::note_effect_on).
    pub unportable: Option<&'static str>,
    /// Gives DEBUG DIGEST the strings that it chains for a value, or one string for a module's.
    pub digest: fn(&Record, Chain),
}

pub type Load = fn(&mut dyn ModuleIn) -> Option<Box<dyn Loading>>;
/// It is given the old key and the new.
pub type AfterRename = fn(&mut Db, &[u8], &[u8]);
pub type Chain<'a> = &'a mut dyn FnMut(&[u8]);

/// What the type is to Redis.
#[derive(Clone, Copy, PartialEq)]
pub enum StoredAs {
    /// A module's, with this name and version. Its fields have tags.
    Module(u64),
    /// One of its own, whose fields have none.
    Native {
        /// The byte before the key in a snapshot.
        rdb_kind: u8,
        /// As OBJECT ENCODING reports it.
        encoding: &'static str,
        /// The number of the type in a digest.
        type_number: u32,
    },
}

impl Kind {
    /// What reads the module's stored form that has this ID, if it is one of this type's.
    pub fn load_for(&self, id: u64) -> Option<Load> {
        let other = self.other_forms.iter().find(|(known, _)| *known == id).map(|form| form.1);
        if self.stored_as == StoredAs::Module(id) { Some(self.load) } else { other }
    }
}

impl PartialEq for Kind {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self, other)
    }
}

impl Eq for Kind {}

impl fmt::Debug for Kind {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name)
    }
}

pub trait Value: LargeValue + Any + Send {
    /// The bytes to keep in a new record instead of the value, if it is small enough for that.
    fn packed(&self) -> Option<(&'static Packing, &[u8])> {
        None
    }

    /// False where Redis refuses COPY, and so could not follow a log that has one.
    fn allows_copy(&self) -> bool {
        true
    }

    /// True where Redis refuses COPY and Ruddle does not. The copy is then logged whole.
    fn logs_copy_whole(&self) -> bool {
        false
    }

    /// For COPY, and to move the value in memory. So nothing of it may be left out.
    fn duplicate(&self) -> Box<dyn Value>;

    /// Drops what COPY does not take along.
    fn after_copy(&mut self) {}

    /// For a snapshot, or to undo a script. It changes neither the value nor its size, and must be
    /// quick however large that is: see [`frozen`](super::frozen).
    fn freeze(&mut self) -> Box<dyn Still>;

    /// Writes all of its fields.
    fn save(&self, out: &mut dyn ModuleOut);

    /// Whether it is made of more than a few dozen allocations.
    fn is_slow_to_free(&self) -> bool;

    /// What is to be freed in steps, of a value that is slow to free.
    fn into_pieces(self: Box<Self>) -> Box<dyn Pieces>;

    /// For a value that is to be found by its labels.
    fn card(&mut self) -> Option<&mut Card> {
        None
    }

    /// For a value that other keys name.
    fn after_rename(&self) -> Option<AfterRename> {
        None
    }

    /// Starts to load the part that a command's word after the key names. It changes nothing.
    fn prefetch(&self, _word: &[u8]) {}
}

/// A [`Value`] as it was when it was frozen. It is either saved or thawed.
pub trait Still: Send {
    /// Writes a little more of what [`Value::save`] would have, and says whether that was the last.
    fn save_more(&mut self, out: &mut dyn ModuleOut) -> bool;

    fn thaw(self: Box<Self>) -> Box<dyn Value>;

    /// A value to free in steps, if this was the last to hold one that is slow to free.
    fn into_remains(self: Box<Self>) -> Option<Box<dyn Value>>;
}

/// A [`Value`] that is being read, from fields that cannot be trusted. `None` refuses them.
pub trait Loading: Send {
    fn is_whole(&self) -> bool;

    /// Reads a few more fields. It must have them all before it changes anything, since a step that
    /// runs out of input is taken again.
    fn step(&mut self, input: &mut dyn ModuleIn) -> Option<()>;

    fn finish(self: Box<Self>) -> Option<Box<dyn Value>>;
}

/// Takes the fields of a stored value.
pub trait ModuleOut {
    fn unsigned(&mut self, number: u64);

    fn double(&mut self, number: f64);

    /// Writes a page of a string. It takes the same `text`, and no other field, until it says true.
    #[must_use]
    fn string(&mut self, text: &dyn Paged) -> bool;

    /// Whether the last call of [`ModuleOut::string`] said false.
    fn is_within_string(&self) -> bool;

    /// Counts work that writes nothing, as so many bytes, towards the end of a slice of time.
    fn note_work(&mut self, bytes: usize);
}

/// Gives the fields of a stored value. `None` is one that is missing or of another type, and is to
/// be passed on.
pub trait ModuleIn<'a> {
    fn unsigned(&mut self) -> Option<u64>;

    fn double(&mut self) -> Option<f64>;

    fn string(&mut self) -> Option<Cow<'a, [u8]>>;

    /// See [`Db::seed`](crate::keyspace::Db::seed).
    fn seed(&self) -> u64;
}

/// A [`Value`] or a [`Still`], with its type.
pub struct Extension<V: ?Sized = dyn Value> {
    pub kind: &'static Kind,
    pub value: Box<V>,
}

impl Clone for Extension {
    fn clone(&self) -> Self {
        Self { kind: self.kind, value: self.value.duplicate() }
    }
}

/// Neither is inlined, so that the writes of other types stay short.
impl LargeValue for Extension {
    #[inline(never)]
    fn heap_bytes(&self) -> usize {
        footprint(size_of_val(&*self.value)) + self.value.heap_bytes()
    }

    #[inline(never)]
    fn is_spent(&self) -> bool {
        self.value.is_spent()
    }
}

const CHECKED: &str = "the record's type has been checked";

impl Record {
    pub fn of_extension(key: &[u8], kind: &'static Kind, value: Box<dyn Value>) -> Self {
        match value.packed() {
            Some((packing, bytes)) => Self::inline(key, packing.tag(), bytes, None),
            None => Self::boxed(key, Large::Extension(Extension { kind, value }), None),
        }
    }

    /// Replaces the value with a boxed one. The deadline stays.
    pub fn set_extension(&mut self, kind: &'static Kind, value: Box<dyn Value>) {
        self.set_boxed(Large::Extension(Extension { kind, value }));
    }

    /// The value of a record that is known to hold some extension's, in a box.
    #[inline]
    pub fn any_extension(&self) -> &Extension {
        let Some(Large::Extension(held)) = self.as_boxed() else { unreachable!("{CHECKED}") };
        held
    }

    /// The value of a record that is known to hold a `T`.
    #[inline]
    pub fn extension<T: Value>(&self) -> &T {
        <dyn Any>::downcast_ref(&*self.any_extension().value).expect(CHECKED)
    }

    #[inline]
    pub fn extension_mut<T: Value>(&mut self) -> &mut T {
        let Some(Large::Extension(held)) = self.as_boxed_mut() else { unreachable!("{CHECKED}") };
        <dyn Any>::downcast_mut(&mut *held.value).expect(CHECKED)
    }
}
