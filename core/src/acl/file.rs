//! Users as text: the `user` lines of a config file, and the file that `aclfile` names.

use std::sync::Arc;

use super::rules::{self, BadRule, RuleError};
use super::user::User;
use super::{ACL, DEFAULT_USER, Users};
use crate::commands::args::is_keyword;
use crate::commands::{Args, Error, Outcome};
use crate::config::access::AccessConfig;
use crate::config::{Config, ConfigError, file};
use crate::engine::{ClientId, CommandTable, Engine};

/// A message names no more of a file's faulty lines.
const MAX_REPORTED_LINES: usize = 20;
const NO_FILE: Error = Error::fixed(
    "ERR This Redis instance is not configured to use an ACL file. You may want to specify users via \
     the ACL SETUSER command and then issue a CONFIG REWRITE (assuming you have a Redis configuration \
     file set) in order to store users in the Redis configuration.",
);
const NO_FILES: &str = "this host does not read or write files of settings";

pub fn check_name(name: &[u8]) -> Result<(), &'static str> {
    match name {
        [] => Err("Usernames can't be empty"),
        _ if !rules::is_one_word(name) => Err("Usernames can't contain spaces or null characters"),
        _ => Ok(()),
    }
}

/// The error is for a log, so it quotes only what cannot be a password or a stray part of one.
fn read_user(
    name: &[u8],
    words: Args,
    config: &AccessConfig,
    table: &CommandTable,
) -> Result<User, String> {
    check_name(name)?;
    let user = User::new(name, config).with_rules(words, config, table);
    user.map_err(|BadRule { rule, number, cause }| match cause {
        RuleError::Syntax => {
            format!("Syntax error in rule {number} (a password or a pattern cannot hold a space)")
        }
        RuleError::UnknownName => {
            format!("Error in applying operation '{}': {}", rule.escape_ascii(), cause.text())
        }
        RuleError::BadHash => format!("{} (a comment needs a line of its own)", cause.text()),
        _ => cause.text().into(),
    })
}

fn read_declaration(
    name: &str,
    words: &[String],
    config: &AccessConfig,
    table: &CommandTable,
) -> Result<User, String> {
    let words: Vec<_> = words.iter().map(String::as_bytes).collect();
    read_user(name.as_bytes(), &words, config, table)
}

/// Checks the rules of the `user` line that has just been read, which settings cannot do as they
/// know no commands. `first_word` starts with its name.
pub fn check_declaration(
    config: &Config,
    table: &CommandTable,
    first_word: &str,
) -> Result<(), String> {
    let name = first_word.split(' ').next().unwrap_or_default();
    let Some(words) = config.access.users.get(name) else { return Ok(()) };
    // A later line may change `acl-pubsub-default`.
    read_declaration(name, words, &AccessConfig::default(), table).map(drop)
}

pub fn declared_users(config: &AccessConfig, table: &CommandTable) -> Result<Users, String> {
    let mut users = Users::new();
    for (name, words) in &config.users {
        let user = read_declaration(name, words, config, table);
        let user = user.map_err(|cause| format!("{}: {cause}", name.escape_debug()))?;
        users.insert(user.name.clone(), Arc::new(user));
    }
    Ok(with_default(users, config))
}

fn with_default(mut users: Users, config: &AccessConfig) -> Users {
    users.entry(DEFAULT_USER.into()).or_insert_with(|| Arc::new(User::implied_default(config)));
    users
}

/// Keeps a user's line current for CONFIG REWRITE.
pub fn declare(config: &mut AccessConfig, user: &User) {
    let text = |word: &[u8]| String::from_utf8_lossy(word).into_owned();
    // A needless line for `default` would override whatever `requirepass` is later edited to.
    if !config.file.is_empty() || *user == User::implied_default(config) {
        undeclare(config, &user.name);
    } else {
        config.users.insert(text(&user.name), user.words().iter().map(|word| text(word)).collect());
    }
}

pub fn undeclare(config: &mut AccessConfig, name: &[u8]) {
    config.users.remove(&*String::from_utf8_lossy(name));
}

impl Engine {
    /// A config file is UTF-8, and a name or a pattern that is not would come back as another.
    pub(crate) fn check_declarations(&self) -> Result<(), String> {
        let config = &self.config.access;
        let unfit =
            self.parts[ACL].users.values().find(|user| str::from_utf8(&user.line()).is_err());
        unfit.filter(|_| config.file.is_empty()).map_or(Ok(()), |user| {
            let name = user.name.escape_ascii();
            Err(format!("user '{name}' has text that is not UTF-8, which only an aclfile can hold"))
        })
    }
}

fn read_line(
    line: &[u8],
    users: &mut Users,
    config: &AccessConfig,
    table: &CommandTable,
) -> Result<(), String> {
    let words: Vec<_> = rules::split(file::content(line)?).collect();
    match words[..] {
        [] => Ok(()),
        [keyword, name, ..] if is_keyword(keyword, "USER") => {
            let user = read_user(name, &words[2..], config, table)?;
            match users.insert(name.into(), Arc::new(user)) {
                None => Ok(()),
                Some(_) => Err(format!("Duplicate user '{}' found", name.escape_ascii())),
            }
        }
        _ => Err("a line should start with user keyword followed by the username".into()),
    }
}

fn read_file(text: &[u8], config: &AccessConfig, table: &CommandTable) -> Result<Users, String> {
    let mut users = Users::new();
    let faults = file::lines(text).zip(1..).filter_map(|(line, number): (_, usize)| {
        let mut cause = read_line(line, &mut users, config, table).err()?;
        if memchr::memmem::find(line, "\u{a0}".as_bytes()).is_some() {
            cause += " (this one has a no-break space)";
        }
        Some(format!("{}:{number}: {cause}.", config.file.escape_debug()))
    });
    let faults: Vec<_> = faults.take(MAX_REPORTED_LINES).collect();
    if faults.is_empty() { Ok(with_default(users, config)) } else { Err(faults.join(" ")) }
}

impl Engine {
    /// Reads `aclfile`, if there is one, and reports any fault in it or in the `user` lines. A host
    /// calls it once, after [`set_files`](Self::set_files). With such a file or such a fault, no
    /// remote client can log in until it has succeeded.
    pub fn load_users(&mut self) -> Result<(), ConfigError> {
        let config = &self.config.access;
        self.parts[ACL].users = match (config.file.is_empty(), config.users.is_empty()) {
            (true, _) => declared_users(config, self.table)
                .map_err(|cause| ConfigError::new("user", cause))?,
            (false, true) => {
                self.read_user_file().map_err(|cause| ConfigError::new("aclfile", cause))?
            }
            (false, false) => {
                let cause = "users are declared either in that file or by `user` lines, not both";
                return Err(ConfigError::new("aclfile", cause));
            }
        };
        // From here on the settings hold hashes in place of passwords.
        self.parts[ACL].users.values().for_each(|user| declare(&mut self.config.access, user));
        self.refresh_logins(None);
        Ok(())
    }

    fn read_user_file(&self) -> Result<Users, String> {
        let config = &self.config.access;
        let text = self.files().ok_or(NO_FILES)?.read(&config.file).map_err(|error| {
            format!("Error loading ACLs, opening file '{}': {error}.", config.file.escape_debug())
        })?;
        read_file(&text, config, self.table)
    }

    pub(super) fn acl_load(&mut self, id: ClientId, _: Args) -> Outcome {
        if self.config.access.file.is_empty() {
            return Err(NO_FILE);
        }
        self.parts[ACL].users = self.read_user_file().map_err(|cause| {
            Error::new(format!(
                "ERR {cause} WARNING: ACL errors detected, no change to the previously active ACL \
                 rules was performed"
            ))
        })?;
        self.clients[id].reply.ok();
        self.refresh_logins(Some(id));
        Ok(())
    }

    pub(super) fn acl_save(&mut self, id: ClientId, _: Args) -> Outcome {
        let path = Some(&self.config.access.file).filter(|path| !path.is_empty()).ok_or(NO_FILE)?;
        let lines =
            self.parts[ACL].users.values().flat_map(|user| user.line().into_iter().chain([b'\n']));
        let files = self.files().ok_or_else(|| Error::new(format!("ERR {NO_FILES}")))?;
        files.replace(path, &lines.collect::<Vec<_>>()).map_err(|error| {
            log::warn!("Could not save the users to {path:?}: {error}");
            Error::new(format!("ERR There was an error trying to save the ACLs: {error}"))
        })?;
        self.clients[id].reply.ok();
        Ok(())
    }
}
