//! A value that changes in place, and whose earlier versions can still be read.
//!
//! A [`Version`] is no copy. It is a handle on the value itself, and an *undo*: what each change
//! since has replaced. So taking one costs the same whatever the value's size, a change saves only
//! what it touches, and the value's own layout knows nothing of any of it. Each kind of value has
//! its kind of undo: [`bytes`], [`chunks`] and [`named`].
//!
//! A value is owned outright while it has no version, and then costs one test to reach. Otherwise
//! it lies behind a lock, which a version takes to read and the owner to write. The owner reads
//! without it, since nobody else writes. A value that its owner drops stays for its versions.
//!
//! A value with no version can instead be *lent* whole, to a reply that has yet to be sent. While it
//! is still out, a change or a version first takes a copy.

#![allow(unsafe_code)]

pub mod bytes;
pub mod chunks;
pub mod named;

use std::cell::UnsafeCell;
use std::mem;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use slab::Slab;

const IS_THERE: &str = "a value is absent only while it moves";

/// A value whose changes can be taken back.
pub trait Rewind: Clone {
    type Undo;

    /// An undo that leads back to the value as it is now.
    fn start_undo(&self) -> Self::Undo;

    fn rewind(&mut self, undo: Self::Undo);

    /// A clone that takes as much memory.
    fn duplicate(&self) -> Self {
        self.clone()
    }
}

pub struct Versioned<T: Rewind>(Tenure<T>);

enum Tenure<T: Rewind> {
    Alone(T),
    /// `None` only while the value moves from one tenure to the other.
    Watched(Option<Arc<Watched<T>>>),
    Lent(Arc<T>),
}

struct Watched<T: Rewind> {
    value: UnsafeCell<T>,
    undos: Mutex<Slab<T::Undo>>,
}

// SAFETY: the value is written only under the lock, by an owner that is borrowed exclusively. It is
// read either under the lock or through that owner.
unsafe impl<T: Rewind<Undo: Send> + Send + Sync> Sync for Watched<T> {}

type Undos<'a, T> = MutexGuard<'a, Slab<<T as Rewind>::Undo>>;

impl<T: Rewind> Watched<T> {
    fn lock(&self) -> Undos<'_, T> {
        self.undos.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T: Rewind> Versioned<T> {
    /// The value as it is now, whatever becomes of it.
    pub fn version(&mut self) -> Version<T> {
        let watch = |value: T| Arc::new(Watched { value: value.into(), undos: Mutex::default() });
        let watched = match mem::replace(&mut self.0, Tenure::Watched(None)) {
            Tenure::Alone(value) => watch(value),
            Tenure::Lent(lent) => watch(recall(lent)),
            Tenure::Watched(watched) => watched.expect(IS_THERE),
        };
        self.0 = Tenure::Watched(Some(Arc::clone(&watched)));
        let key = watched.lock().insert(self.start_undo());
        Version { watched: Some(watched), key }
    }

    /// A share of the value as it is now, unless it has a version.
    pub fn lend(&mut self) -> Option<Arc<T>> {
        if let Tenure::Watched(_) = self.0 {
            self.take_back();
        }
        self.0 = match mem::replace(&mut self.0, Tenure::Watched(None)) {
            Tenure::Alone(value) => Tenure::Lent(value.into()),
            other => other,
        };
        if let Tenure::Lent(lent) = &self.0 { Some(Arc::clone(lent)) } else { None }
    }

    /// The value, if it has no version and is not out on loan.
    #[inline]
    pub fn alone(&mut self) -> Option<&mut T> {
        if !matches!(self.0, Tenure::Alone(_)) {
            self.take_back();
        }
        if let Tenure::Alone(value) = &mut self.0 { Some(value) } else { None }
    }

    #[cold]
    fn take_back(&mut self) {
        if matches!(&self.0, Tenure::Lent(lent) if Arc::strong_count(lent) == 1) {
            return self.end_loan();
        }
        let Tenure::Watched(place) = &mut self.0 else { return };
        let last = place.take_if(|watched| Arc::strong_count(watched) == 1);
        if let Some(watched) = last.and_then(Arc::into_inner) {
            self.0 = Tenure::Alone(watched.value.into_inner());
        }
    }

    fn end_loan(&mut self) {
        self.0 = match mem::replace(&mut self.0, Tenure::Watched(None)) {
            Tenure::Lent(lent) => Tenure::Alone(recall(lent)),
            other => other,
        };
    }

    /// For a change that no undo can follow. Any versions keep the value, and this gets a copy.
    #[inline]
    pub fn detach(&mut self) -> &mut T {
        if self.alone().is_none() {
            *self = self.clone();
        }
        self.alone().expect("a copy has no version")
    }

    /// The value, unless a version still needs it.
    pub fn into_alone(mut self) -> Option<T> {
        self.take_back();
        if let Tenure::Alone(value) = self.0 { Some(value) } else { None }
    }

    /// Opens the value for a change. First, `save` adds to each undo what the change will replace.
    #[inline(always)]
    pub(in crate::types) fn open(
        &mut self,
        save: impl FnMut(&mut T, &mut T::Undo),
    ) -> Opened<'_, T> {
        match self {
            Self(Tenure::Alone(value)) => Opened { value, _lock: None },
            watched => watched.open_watched(save),
        }
    }

    #[cold]
    #[inline(never)]
    fn open_watched(&mut self, mut save: impl FnMut(&mut T, &mut T::Undo)) -> Opened<'_, T> {
        self.end_loan();
        self.take_back();
        let watched = match &mut self.0 {
            Tenure::Lent(_) => unreachable!("the loan has ended"),
            Tenure::Alone(value) => return Opened { value, _lock: None },
            Tenure::Watched(watched) => watched.as_ref().expect(IS_THERE),
        };
        let mut undos = watched.lock();
        // SAFETY: the owner is borrowed exclusively and the lock is held, for as long as this is.
        let value = unsafe { &mut *watched.value.get() };
        undos.iter_mut().for_each(|(_, undo)| save(value, undo));
        Opened { value, _lock: Some(undos) }
    }
}

fn recall<T: Rewind>(lent: Arc<T>) -> T {
    Arc::try_unwrap(lent).unwrap_or_else(|lent| lent.duplicate())
}

impl<T: Rewind> From<T> for Versioned<T> {
    #[inline]
    fn from(value: T) -> Self {
        Self(Tenure::Alone(value))
    }
}

impl<T: Rewind + Default> Default for Versioned<T> {
    fn default() -> Self {
        T::default().into()
    }
}

/// A whole copy, which has no version.
impl<T: Rewind> Clone for Versioned<T> {
    fn clone(&self) -> Self {
        T::clone(self).into()
    }
}

impl<T: Rewind> Deref for Versioned<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        match &self.0 {
            Tenure::Alone(value) => value,
            Tenure::Lent(lent) => lent,
            // SAFETY: only the owner writes, and it is borrowed for as long as this is.
            Tenure::Watched(watched) => unsafe { &*watched.as_ref().expect(IS_THERE).value.get() },
        }
    }
}

/// A value that is being changed. Its versions cannot be used meanwhile.
pub struct Opened<'a, T: Rewind> {
    value: &'a mut T,
    _lock: Option<Undos<'a, T>>,
}

impl<T: Rewind> Deref for Opened<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.value
    }
}

impl<T: Rewind> DerefMut for Opened<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        self.value
    }
}

/// A value as it was at one moment.
pub struct Version<T: Rewind> {
    /// `None` only while the version ends.
    watched: Option<Arc<Watched<T>>>,
    /// Of its undo.
    key: usize,
}

impl<T: Rewind> Version<T> {
    /// Shows the value as it is now, and the way back.
    fn read<R>(&self, read: impl FnOnce(&T, &mut T::Undo) -> R) -> R {
        let watched = self.watched.as_ref().expect(IS_THERE);
        let mut undos = watched.lock();
        // SAFETY: the lock is held.
        read(unsafe { &*watched.value.get() }, &mut undos[self.key])
    }

    /// Whether the value is kept for this version alone.
    pub fn is_last(&self) -> bool {
        self.watched.as_ref().is_some_and(|watched| Arc::strong_count(watched) == 1)
    }

    /// The value as it was. Unless this [is the last](Version::is_last), that takes a copy.
    pub fn restore(mut self) -> T {
        let watched = self.watched.take().expect(IS_THERE);
        let undo = watched.lock().remove(self.key);
        let mut value = match Arc::try_unwrap(watched) {
            Ok(watched) => watched.value.into_inner(),
            Err(watched) => {
                let _lock = watched.lock();
                // SAFETY: the lock is held.
                unsafe { &*watched.value.get() }.clone()
            }
        };
        value.rewind(undo);
        value
    }

    /// Ends the version. If it was the last, gives the value as its owner left it.
    pub fn into_remains(self) -> Option<T> {
        let watched = self.watched.clone()?;
        drop(self);
        Arc::into_inner(watched).map(|watched| watched.value.into_inner())
    }
}

impl<T: Rewind> Drop for Version<T> {
    fn drop(&mut self) {
        if let Some(watched) = &self.watched {
            watched.lock().remove(self.key);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn set_first(bytes: &mut Versioned<Vec<u8>>, byte: u8) {
        bytes.open_ranges(std::iter::once(0..1))[0] = byte;
    }

    #[test]
    fn the_value_stays_in_place_and_outlives_its_owner() {
        let mut bytes = Versioned::from(vec![1, 2]);
        let address = bytes.as_ptr();
        let first = bytes.version();
        set_first(&mut bytes, 3);
        let second = bytes.version();
        set_first(&mut bytes, 4);
        assert_eq!((bytes.as_ptr(), &bytes[..]), (address, &[4, 2][..]));
        assert!(bytes.into_alone().is_none() && !first.is_last());
        assert_eq!(second.restore(), [3, 2]);
        let first = first.restore();
        assert_eq!((first.as_ptr(), &first[..]), (address, &[1, 2][..]));
    }

    #[test]
    fn is_copied_for_an_unrecorded_change_only_while_it_has_a_version() {
        let mut bytes = Versioned::from(vec![1]);
        let address = bytes.as_ptr();
        drop(bytes.version());
        assert_eq!(bytes.detach().as_ptr(), address);
        let version = bytes.version();
        bytes.detach()[0] = 2;
        assert_eq!((version.into_remains(), bytes.into_alone()), (Some(vec![1]), Some(vec![2])));
    }

    #[test]
    fn takes_no_more_room_than_the_value() {
        assert_eq!(size_of::<Versioned<Vec<u8>>>(), size_of::<Vec<u8>>());
    }
}
