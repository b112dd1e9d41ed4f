//! The settings that extensions bring. A [`Config`] holds their values without knowing their types.

use std::any::Any;
use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};

use super::{Config, Setting};

pub struct SettingGroup {
    /// Its heading in the manual.
    pub title: &'static str,
    pub settings: &'static [Setting],
    /// Makes the struct whose fields they are.
    pub defaults: fn() -> Box<dyn Values>,
}

/// Any plain struct.
pub trait Values: Any + Debug + Send + Sync + UnwindSafe + RefUnwindSafe {
    fn duplicate(&self) -> Box<dyn Values>;
}

impl<T: Any + Clone + Debug + Send + Sync + UnwindSafe + RefUnwindSafe> Values for T {
    fn duplicate(&self) -> Box<dyn Values> {
        Box::new(self.clone())
    }
}

pub(crate) struct GroupValues {
    pub group: &'static SettingGroup,
    values: Box<dyn Values>,
}

impl GroupValues {
    pub fn new(group: &'static SettingGroup) -> Self {
        Self { group, values: (group.defaults)() }
    }
}

impl Clone for GroupValues {
    fn clone(&self) -> Self {
        Self { group: self.group, values: (*self.values).duplicate() }
    }
}

impl Debug for GroupValues {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.values.fmt(out)
    }
}

const LISTED: &str = "an extension's part lists its settings";

impl Config {
    /// The same settings, each at its default.
    pub(crate) fn defaults(&self) -> Self {
        Self::with_groups(self.extensions.iter().map(|held| held.group))
    }

    #[inline]
    pub(crate) fn extension<T: Values>(&self) -> &T {
        let mut all = self.extensions.iter();
        all.find_map(|held| <dyn Any>::downcast_ref(&*held.values)).expect(LISTED)
    }

    pub(crate) fn extension_mut<T: Values>(&mut self) -> &mut T {
        let mut all = self.extensions.iter_mut();
        all.find_map(|held| <dyn Any>::downcast_mut(&mut *held.values)).expect(LISTED)
    }
}
