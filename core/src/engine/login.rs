//! Who a client is. The part that has [`Logins`](super::Logins) decides that.

use std::any::Any;
use std::sync::Arc;

/// Whom a cluster's nodes log in to each other as. No other user can have a space in its name.
pub const INTERNAL_USER: &[u8] = b"internal connection";

pub trait Identity: Any + Send + Sync {
    fn name(&self) -> &[u8];
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Clearance {
    #[default]
    Full,
    /// Each request is checked against the user's rules.
    Checked,
    /// The client has yet to log in.
    Locked,
}

/// The default is for the engine's own clients, such as a replayed log: no user, and no limits.
#[derive(Clone, Default)]
pub struct Login {
    pub user: Option<Arc<dyn Identity>>,
    pub is_authenticated: bool,
    /// Follows from the other two, and from the user `default`.
    pub clearance: Clearance,
}

impl Login {
    #[inline]
    pub fn is_limited(&self) -> bool {
        self.clearance != Clearance::Full
    }

    #[inline]
    pub fn is_locked(&self) -> bool {
        self.clearance == Clearance::Locked
    }

    pub fn user_name(&self) -> &[u8] {
        self.user.as_ref().map_or(b"(superuser)", |user| user.name())
    }
}
