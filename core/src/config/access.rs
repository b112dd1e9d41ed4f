//! The settings of passwords and users.

use std::collections::BTreeMap;
use std::fmt;

use super::kinds::*;
use super::{Config, Setting, setting};

#[derive(Clone)]
pub struct AccessConfig {
    /// Empty for none.
    pub password: String,
    pub is_protected: bool,
    /// Empty for none.
    pub file: String,
    pub new_users_have_all_channels: bool,
    pub max_log_entries: usize,
    /// The rules of each `user` line, by name. The engine keeps them current for CONFIG REWRITE.
    pub users: BTreeMap<String, Vec<String>>,
}

impl Default for AccessConfig {
    fn default() -> Self {
        Self {
            password: String::new(),
            is_protected: true,
            file: String::new(),
            new_users_have_all_channels: false,
            max_log_entries: 128,
            users: BTreeMap::new(),
        }
    }
}

/// Leaves out whatever may hold a password.
impl fmt::Debug for AccessConfig {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("AccessConfig")
            .field("is_protected", &self.is_protected)
            .field("file", &self.file)
            .finish_non_exhaustive()
    }
}

pub static SETTINGS: &[Setting] = &[
    setting!("requirepass", access.password, Text, "The password of the user `default`.")
        .sensitive(),
    setting!(
        "protected-mode",
        access.is_protected,
        YES_NO,
        "Refuses clients on other machines while the user `default` has no password."
    ),
    Setting::directive(
        "user",
        "Declares a user, with the rules of ACL SETUSER.",
        |_| "a name and rules".into(),
        add_user,
        list_users,
    )
    .sensitive(),
    setting!("aclfile", access.file, Text, "A file of users, for ACL LOAD and ACL SAVE.")
        .at_start_only(),
    setting!(
        "acl-pubsub-default",
        access.new_users_have_all_channels,
        OneOf(&[("allchannels", true), ("resetchannels", false)]),
        "Whether a new user may use every channel, or none."
    ),
    setting!(
        "acllog-max-len",
        access.max_log_entries,
        Integer(0..=i64::MAX),
        "How many entries ACL LOG keeps."
    ),
];

fn add_user(config: &mut Config, words: &[&str]) -> Result<(), String> {
    let (name, rules) = words.split_first().ok_or("wrong number of arguments")?;
    let rules = rules.iter().map(|&rule| rule.into()).collect();
    match config.access.users.insert((*name).into(), rules) {
        None => Ok(()),
        Some(_) => {
            Err("Duplicate user found. A user can only be defined once in config files".into())
        }
    }
}

fn list_users(config: &Config) -> Vec<Vec<String>> {
    let line =
        |(name, rules): (&String, &Vec<String>)| [std::slice::from_ref(name), rules].concat();
    config.access.users.iter().map(line).collect()
}
