//! The place of one connection, which the GIL guards: a mutex would add a tenth to a GET.

use std::cell::{RefCell, RefMut};

use pyo3::Python;
use ruddle_server::Connection;

#[derive(Default)]
pub struct Slot(RefCell<Option<Connection>>);

#[allow(unsafe_code)]
// SAFETY: the cell's flag is only touched under the GIL, which the module declares that it needs.
// `take` asks for its token, and a `RefMut` is not `Send`, so it cannot be dropped in `detach`.
unsafe impl Sync for Slot {}

impl Slot {
    /// `None` while another caller has it, as one does that waits without the GIL.
    #[inline]
    pub fn take<'a>(&'a self, _: Python<'a>) -> Option<RefMut<'a, Option<Connection>>> {
        self.0.try_borrow_mut().ok()
    }
}
