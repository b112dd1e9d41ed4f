//! A chunk of a large value, which an earlier version of the value can hold without copying it.
//!
//! A chunk is owned outright until [`Shared::share`], so that reading and writing it take no atomic
//! operation. From then on a clone is another reference to it. The next write takes it back, and
//! copies it only if such a reference is left.

use std::mem;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

#[derive(Clone)]
pub struct Shared<T>(Tenure<T>);

#[derive(Clone)]
enum Tenure<T> {
    Own(T),
    Lent(Arc<T>),
}

impl<T: Clone + Default> Shared<T> {
    /// Makes clones cheap until the next write.
    pub fn share(&mut self) {
        if let Tenure::Own(chunk) = &mut self.0 {
            self.0 = Tenure::Lent(Arc::new(mem::take(chunk)));
        }
    }

    /// The chunk, if it can be written without a copy.
    pub fn as_own(&mut self) -> Option<&mut T> {
        match &mut self.0 {
            Tenure::Own(chunk) => Some(chunk),
            Tenure::Lent(chunk) => Arc::get_mut(chunk),
        }
    }

    #[cold]
    fn take_back(&mut self) {
        self.0 = Tenure::Own(match mem::take(self).0 {
            Tenure::Own(chunk) => chunk,
            Tenure::Lent(chunk) => Arc::unwrap_or_clone(chunk),
        });
    }
}

impl<T> From<T> for Shared<T> {
    #[inline]
    fn from(chunk: T) -> Self {
        Self(Tenure::Own(chunk))
    }
}

impl<T: Default> Default for Shared<T> {
    fn default() -> Self {
        T::default().into()
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        match &self.0 {
            Tenure::Own(chunk) => chunk,
            Tenure::Lent(chunk) => chunk,
        }
    }
}

impl<T: Clone + Default> DerefMut for Shared<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        if let Tenure::Lent(_) = self.0 {
            self.take_back();
        }
        let Tenure::Own(chunk) = &mut self.0 else { unreachable!("it has been taken back") };
        chunk
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_copies_only_while_a_clone_holds_the_chunk() {
        let mut chunk = Shared::from(vec![1, 2]);
        let address = chunk.as_ptr();
        chunk.share();
        drop(chunk.clone());
        chunk[0] = 3;
        assert_eq!(chunk.as_ptr(), address);

        chunk.share();
        let held = chunk.clone();
        chunk[0] = 4;
        assert_eq!((held.as_ptr(), &held[..], &chunk[..]), (address, &[3, 2][..], &[4, 2][..]));
    }

    #[test]
    fn takes_no_more_room_than_the_chunk() {
        assert_eq!(size_of::<Shared<Box<[u8]>>>(), size_of::<Box<[u8]>>());
        assert_eq!(size_of::<Shared<Vec<u8>>>(), size_of::<Vec<u8>>());
    }
}
