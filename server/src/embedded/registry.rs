//! The folders that this process has open, so that a second `open` shares the first one's engine.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock, Mutex, Weak};

use super::opening::Request;
use super::site::Site;
use super::{Error, enter};
use crate::process::{self, PerProcess};

/// It is locked while its folder is being opened, which holds up no other folder.
type Slot = Arc<Mutex<Weak<Site>>>;
/// By the locked file, and the login. Valgrind would report a hash table as possibly lost.
type Slots = Mutex<BTreeMap<(PathBuf, Option<(String, String)>), Slot>>;

static SLOTS: LazyLock<PerProcess<Slots>> = LazyLock::new(|| {
    process::at_exit(see_guests_off);
    PerProcess::new(Slots::default())
});

fn slots() -> &'static Slots {
    SLOTS.get(|_| Slots::default())
}

/// The site for a request, with one more handle counted. See [`Site::open`] for `is_lazy`.
pub fn find(request: &Arc<Request>, is_lazy: bool) -> Result<Arc<Site>, Error> {
    if request.options.exclusive || request.options.read_only {
        return Site::open(Arc::clone(request), is_lazy);
    }
    let slot = {
        let mut slots = enter(slots());
        slots.retain(|_, slot| Arc::strong_count(slot) > 1 || enter(slot).strong_count() > 0);
        Arc::clone(slots.entry((request.snapshot(), request.options.login.clone())).or_default())
    };
    let mut known = enter(&slot);
    // A fork's handles were checked in its parent.
    let unasked = is_lazy.then(Default::default);
    if let Some(site) = known.upgrade()
        && site.join(unasked.as_ref().unwrap_or(&request.config))?
    {
        return Ok(site);
    }
    let site = Site::open(Arc::clone(request), is_lazy)?;
    *known = Arc::downgrade(&site);
    Ok(site)
}

/// It waits for no lock, which the very thread that is exiting may have.
extern "C" fn see_guests_off() {
    let Ok(slots) = slots().try_lock() else { return };
    let sites = slots.values().filter_map(|slot| slot.try_lock().ok()?.upgrade());
    sites.for_each(|site| site.see_guests_off());
}
