//! A user: how to log in as it, and the selectors that say what it may do.

use super::DEFAULT_USER;
use super::password::PasswordHash;
use super::rules::{self, BadRule, RuleError, Word};
use super::selector::{Denial, Selector};
use crate::commands::Args;
use crate::config::access::AccessConfig;
use crate::engine::{Command, CommandTable};

#[derive(Clone, PartialEq)]
pub struct User {
    pub name: Box<[u8]>,
    pub is_on: bool,
    pub takes_any_password: bool,
    pub passwords: Vec<PasswordHash>,
    /// Kept only to be listed: every RESTORE payload is checked in full.
    skips_sanitizing: bool,
    /// What rules outside parentheses apply to.
    pub root: Selector,
    pub selectors: Vec<Selector>,
}

impl User {
    /// One that is off, and may do nothing.
    pub fn new(name: &[u8], config: &AccessConfig) -> Self {
        Self {
            name: name.into(),
            is_on: false,
            takes_any_password: false,
            passwords: Vec::new(),
            skips_sanitizing: false,
            root: Selector::new(config.new_users_have_all_channels),
            selectors: Vec::new(),
        }
    }

    /// `default`, as it is when no rule names it.
    pub fn implied_default(config: &AccessConfig) -> Self {
        let mut user = Self { is_on: true, ..Self::closed_default() };
        user.require_password(&config.password);
        user
    }

    /// A `default` that only callers in the host's process can be.
    pub fn closed_default() -> Self {
        Self { root: Selector::unlimited(), ..Self::new(DEFAULT_USER, &AccessConfig::default()) }
    }

    /// What `requirepass` does.
    pub fn require_password(&mut self, password: &str) {
        self.takes_any_password = password.is_empty();
        let hash = (!password.is_empty()).then(|| PasswordHash::of(password.as_bytes()));
        self.passwords = hash.into_iter().collect();
    }

    pub fn with_rules(
        mut self,
        words: Args,
        config: &AccessConfig,
        table: &CommandTable,
    ) -> Result<Self, BadRule> {
        for (rule, number) in rules::group(words)?.iter().zip(1..) {
            self.apply(rule, config, table).map_err(|cause| BadRule::new(rule, number, cause))?;
        }
        Ok(self)
    }

    fn apply(
        &mut self,
        rule: &[u8],
        config: &AccessConfig,
        table: &CommandTable,
    ) -> Result<(), RuleError> {
        let hash = || match rule[0] {
            b'>' | b'<' => Ok(PasswordHash::of(&rule[1..])),
            _ => PasswordHash::parse(&rule[1..]).ok_or(RuleError::BadHash),
        };
        match &*rule.to_ascii_lowercase() {
            b"" => {}
            b"on" => self.is_on = true,
            b"off" => self.is_on = false,
            b"sanitize-payload" => self.skips_sanitizing = false,
            b"skip-sanitize-payload" => self.skips_sanitizing = true,
            b"nopass" => (self.takes_any_password, self.passwords) = (true, Vec::new()),
            b"resetpass" => (self.takes_any_password, self.passwords) = (false, Vec::new()),
            b"clearselectors" => self.selectors.clear(),
            b"reset" => *self = Self::new(&self.name, config),
            [b'>' | b'#', ..] => {
                let hash = hash()?;
                self.takes_any_password = false;
                if !self.passwords.contains(&hash) {
                    self.passwords.push(hash);
                }
            }
            [b'<' | b'!', ..] => {
                let hash = hash()?;
                let at = self.passwords.iter().position(|known| *known == hash);
                self.passwords.remove(at.ok_or(RuleError::NoSuchPassword)?);
            }
            [b'(', .., b')'] => {
                let mut selector = Selector::new(config.new_users_have_all_channels);
                for rule in rules::split(&rule[1..rule.len() - 1]) {
                    // Once saved, such a rule would end its selector early.
                    if rule.ends_with(b")") {
                        return Err(RuleError::Syntax);
                    }
                    selector.apply(rule, table)?;
                }
                self.selectors.push(selector);
            }
            _ => self.root.apply(rule, table)?,
        }
        Ok(())
    }

    pub fn accepts(&self, password: PasswordHash) -> bool {
        self.is_on && (self.takes_any_password || self.passwords.contains(&password))
    }

    pub fn all_selectors(&self) -> impl Iterator<Item = &Selector> {
        std::iter::once(&self.root).chain(&self.selectors)
    }

    /// One selector must allow the whole request.
    pub fn check(&self, command: &Command, args: Args) -> Result<(), Denial> {
        let mut closest = Denial::Command;
        for selector in self.all_selectors() {
            let Err(denial) = selector.check(command, args) else { return Ok(()) };
            closest = closest.max(denial);
        }
        Err(closest)
    }

    pub fn flags(&self) -> Vec<&'static str> {
        let mut flags = vec![if self.is_on { "on" } else { "off" }];
        flags.extend(self.takes_any_password.then_some("nopass"));
        flags.push(if self.skips_sanitizing {
            "skip-sanitize-payload"
        } else {
            "sanitize-payload"
        });
        flags
    }

    /// The rules that make a new user into this one.
    pub fn words(&self) -> Vec<Word> {
        let mut words: Vec<Word> = self.flags().into_iter().map(Word::from).collect();
        words.extend(self.passwords.iter().map(|hash| [b"#", &hash.0[..]].concat()));
        words.extend(self.root.words());
        for selector in &self.selectors {
            let text = [b"(", &*selector.words().join(&b' '), b")"].concat();
            words.extend(rules::split(&text).map(Word::from));
        }
        words
    }

    /// As ACL LIST and an ACL file have it.
    pub fn line(&self) -> Vec<u8> {
        [b"user ", &*self.name, b" ", &self.words().join(&b' ')].concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_listed_rules_give_back_the_same_user() {
        let choices: Vec<_> = rules::split(
            b"on off nopass resetpass >a >b <a reset allkeys resetkeys ~k* %R~* %W~* %W~k* ~a) ~\"q \
              &c &* resetchannels +@all -@all +@read -@slow +@connection -@connection +get -get \
              +client -client +client|id -client|id +select|0 +select|1) +select -select ( ) (+set \
              ~s) clearselectors skip-sanitize-payload",
        )
        .collect();
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let mut config = AccessConfig::default();
            let mut user = User::new(b"ann", &config);
            for _ in 0..20 {
                let words: Vec<_> =
                    (0..rng.usize(1..4)).map(|_| *rng.choice(&choices).unwrap()).collect();
                user = user.clone().with_rules(&words, &config, crate::table()).unwrap_or(user);
            }
            config.new_users_have_all_channels = rng.bool();
            let line = user.line();
            let words: Vec<_> = rules::split(&line).skip(2).collect();
            let read = User::new(b"ann", &config)
                .with_rules(&words, &config, crate::table())
                .ok()
                .unwrap();
            // A lone `%RW~*` comes back as `allkeys`, which allows the same.
            assert_eq!(read.line(), line, "{}", line.escape_ascii());
            let mut pairs = read.all_selectors().zip(user.all_selectors());
            assert!(
                pairs.all(|(read, given)| read.commands == given.commands),
                "{}",
                line.escape_ascii()
            );
        }
    }
}
