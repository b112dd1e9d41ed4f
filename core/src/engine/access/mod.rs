//! Users, passwords and permissions.
//!
//! A [`User`] never changes: a new one takes its place, and every client's [`Login`] is then
//! brought up to date. So a request looks no user up, and one from a client that may do anything
//! costs a single test of [`Login::is_limited`].

mod checks;
mod command;
mod command_rules;
mod file;
mod log;
mod login;
mod password;
mod rules;
mod selector;
mod strangers;
mod user;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use command::ROWS;
pub use file::check_declaration;
use log::Log;
pub use login::Login;
use password::Generator;
use user::User;

use super::{ClientId, Engine};
use crate::config::access::AccessConfig;

pub const DEFAULT_USER: &[u8] = b"default";

/// By name. `default` is always among them.
type Users = BTreeMap<Box<[u8]>, Arc<User>>;

pub struct Access {
    users: Users,
    log: Log,
    generator: Generator,
    /// The `requirepass` that has taken effect.
    required_password: String,
    /// Made up by [`Engine::guard_port`]. It is no part of any user, so no file ever holds it.
    port_password: Option<String>,
    /// When a client last spoke HTTP and was warned of.
    http_warning: Option<super::Now>,
}

impl Access {
    pub fn new(config: &AccessConfig, seed: u128) -> Self {
        // Until `load_users` has read the file, or reported what is wrong, nobody can log in.
        let declared = file::declared_users(config).ok().filter(|_| config.file.is_empty());
        let closed = || [(DEFAULT_USER.into(), Arc::new(User::closed_default()))].into();
        Self {
            users: declared.unwrap_or_else(closed),
            log: Log::default(),
            generator: Generator::new(seed),
            required_password: config.password.clone(),
            port_password: None,
            http_warning: None,
        }
    }

    fn default_user(&self) -> &Arc<User> {
        &self.users[DEFAULT_USER]
    }

    pub fn has_user(&self, name: &[u8]) -> bool {
        self.users.contains_key(name)
    }

    fn default_user_has_password(&self) -> bool {
        !self.default_user().takes_any_password
    }

    /// The fields of INFO.
    pub fn denials(&self) -> impl Iterator<Item = (&'static str, u64)> {
        self.log.totals()
    }
}

impl Engine {
    /// Puts a change of the settings into effect.
    pub(super) fn apply_access_settings(&mut self, caller: ClientId) {
        let config = &self.config.access;
        self.access.log.trim(config.max_log_entries);
        if config.password != self.access.required_password {
            self.access.required_password.clone_from(&config.password);
            let mut user = User::clone(self.access.default_user());
            user.require_password(&config.password);
            self.put_user(user, caller);
        }
    }

    fn put_user(&mut self, user: User, caller: ClientId) {
        file::declare(&mut self.config.access, &user);
        self.access.users.insert(user.name.clone(), Arc::new(user));
        self.refresh_logins(Some(caller));
    }
}
