//! Users, passwords and permissions.
//!
//! A [`User`] never changes: a new one takes its place, and every client's login is then
//! brought up to date. So a request looks no user up, and one from a client that may do anything
//! raises no gate.

mod checks;
mod command;
mod command_rules;
mod file;
mod internal;
mod log;
mod login;
mod password;
mod protection;
mod rules;
mod selector;
mod user;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use file::check_declaration;
use log::Log;
use password::Generator;
use user::User;

use crate::commands::spec::Family;
use crate::engine::{ClientId, Engine, Logins, Part, Setup, Slot};

pub static PART: Part = Part {
    commands: &[(Family::Server, command::ROWS)],
    state: Some(|setup| Box::new(Access::new(setup))),
    report: |engine, section, add| {
        if section == "Stats" {
            engine.parts[ACL].log.totals().for_each(|(name, count)| add(name, &count));
        }
    },
    logins: Some(Logins {
        reset: Engine::log_in_as_default,
        refusal: |engine, id| engine.protected_mode_refusal(&engine.clients[id].peer),
        authorize: Engine::authorize,
        permits: Engine::permits,
        may_read: |engine, id, key| {
            let user = login::user_of(&engine.clients[id].login);
            user.is_some_and(|user| {
                user.all_selectors().any(|selector| selector.covers(key, selector::READ))
            })
        },
        may_use_prefix: |engine, id, prefix, is_write| {
            let needed = if is_write { selector::WRITE } else { selector::READ };
            login::user_of(&engine.clients[id].login).is_some_and(|user| {
                user.all_selectors().any(|selector| selector.covers_prefix(prefix, needed))
            })
        },
    }),
    ..Part::NONE
};

const ACL: Slot<Access> = Slot::NEW;

pub const DEFAULT_USER: &[u8] = b"default";

/// By name. `default` is always among them.
type Users = BTreeMap<Box<[u8]>, Arc<User>>;

struct Access {
    users: Users,
    log: Log,
    generator: Generator,
    /// The `requirepass` that has taken effect.
    required_password: String,
    /// Made up by [`Engine::guard_port`]. It is no part of any user, so no file ever holds it.
    port_password: Option<String>,
}

impl Access {
    fn new(&Setup { config, table, seed }: &Setup) -> Self {
        let config = &config.access;
        // Until `load_users` has read the file, or reported what is wrong, nobody can log in.
        let declared = file::declared_users(config, table).ok().filter(|_| config.file.is_empty());
        let closed = || [(DEFAULT_USER.into(), Arc::new(User::closed_default()))].into();
        Self {
            users: declared.unwrap_or_else(closed),
            log: Log::default(),
            generator: Generator::new(seed),
            required_password: config.password.clone(),
            port_password: None,
        }
    }

    fn default_user(&self) -> &Arc<User> {
        &self.users[DEFAULT_USER]
    }

    fn default_user_has_password(&self) -> bool {
        !self.default_user().takes_any_password
    }
}

impl Engine {
    pub(crate) fn has_user(&self, name: &[u8]) -> bool {
        self.parts[ACL].users.contains_key(name)
    }

    /// Whether the user `default` takes only some passwords from this client.
    pub(crate) fn asks_password_of(&self, id: ClientId) -> bool {
        self.parts[ACL].asks_password_of(&self.clients[id].peer)
    }

    /// Puts a change of the settings into effect.
    pub(crate) fn apply_access_settings(&mut self, caller: ClientId) {
        let config = &self.config.access;
        self.parts[ACL].log.trim(config.max_log_entries);
        if config.password != self.parts[ACL].required_password {
            self.parts[ACL].required_password.clone_from(&config.password);
            let mut user = User::clone(self.parts[ACL].default_user());
            user.require_password(&config.password);
            self.put_user(user, caller);
        }
    }

    fn put_user(&mut self, user: User, caller: ClientId) {
        file::declare(&mut self.config.access, &user);
        self.parts[ACL].users.insert(user.name.clone(), Arc::new(user));
        self.refresh_logins(Some(caller));
    }
}
