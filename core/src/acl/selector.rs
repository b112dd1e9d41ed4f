//! A selector: commands, keys and channels that are allowed together.

use super::command_rules::CommandRules;
use super::rules::{RuleError, Word, is_one_word};
use crate::commands::Args;
use crate::commands::spec::{ACCESS, DELETE, INSERT, NO_AUTH, UPDATE};
use crate::engine::{Command, CommandTable};
use crate::text::glob_matches;

pub const READ: u8 = 1;
pub const WRITE: u8 = 2;

/// Why a request is refused, with the index of the word at fault. Of several selectors' reasons,
/// the greatest is reported: that selector came closest to allowing it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Denial {
    Command,
    Key(usize),
    Channel(usize),
}

#[derive(Clone, PartialEq)]
pub struct Selector {
    pub commands: CommandRules,
    /// Patterns, each with its `READ` and `WRITE` bits. `None` allows every key.
    keys: Option<Vec<(Word, u8)>>,
    /// `None` allows every channel.
    channels: Option<Vec<Word>>,
}

impl Selector {
    pub fn new(has_all_channels: bool) -> Self {
        let channels = (!has_all_channels).then(Vec::new);
        Self { commands: CommandRules::new(false), keys: Some(Vec::new()), channels }
    }

    pub fn unlimited() -> Self {
        Self { commands: CommandRules::new(true), keys: None, channels: None }
    }

    pub fn is_unlimited(&self) -> bool {
        self.keys.is_none() && self.channels.is_none() && self.commands.allow_everything()
    }

    pub fn apply(&mut self, rule: &[u8], table: &CommandTable) -> Result<(), RuleError> {
        match &*rule.to_ascii_lowercase() {
            b"allkeys" | b"~*" => self.keys = None,
            b"resetkeys" => self.keys = Some(Vec::new()),
            b"allchannels" | b"&*" => self.channels = None,
            b"resetchannels" => self.channels = Some(Vec::new()),
            b"allcommands" => self.commands = CommandRules::new(true),
            b"nocommands" => self.commands = CommandRules::new(false),
            [sign @ (b'+' | b'-'), name @ ..] => self.commands.apply(table, *sign == b'+', name)?,
            [b'~' | b'%', ..] => self.add_keys(rule)?,
            [b'&', ..] => self.add_channels(&rule[1..])?,
            _ => return Err(RuleError::Syntax),
        }
        Ok(())
    }

    fn add_keys(&mut self, rule: &[u8]) -> Result<(), RuleError> {
        let keys = self.keys.as_mut().ok_or(RuleError::AfterAllKeys)?;
        let mut parts = rule.splitn(2, |&byte| byte == b'~');
        let (prefix, pattern) =
            (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        let rights = match &*prefix.to_ascii_uppercase() {
            _ if !is_one_word(pattern) => return Err(RuleError::Syntax),
            b"" | b"%RW" | b"%WR" => READ | WRITE,
            b"%R" => READ,
            b"%W" => WRITE,
            _ => return Err(RuleError::Syntax),
        };
        match keys.iter_mut().find(|(known, _)| known == pattern) {
            Some((_, known)) => *known |= rights,
            None => keys.push((pattern.into(), rights)),
        }
        Ok(())
    }

    fn add_channels(&mut self, pattern: &[u8]) -> Result<(), RuleError> {
        let channels = self.channels.as_mut().ok_or(RuleError::AfterAllChannels)?;
        if !is_one_word(pattern) {
            return Err(RuleError::Syntax);
        } else if !channels.iter().any(|known| known == pattern) {
            channels.push(pattern.into());
        }
        Ok(())
    }

    pub fn check(&self, command: &Command, args: Args) -> Result<(), Denial> {
        if command.spec.flags & NO_AUTH == 0 && !self.commands.allow(command, args) {
            return Err(Denial::Command);
        }
        if self.keys.is_some() {
            // A request whose keys cannot be found is malformed, and fails before it touches any.
            for (at, flags) in command.spec.find_keys(args).unwrap_or_default() {
                let reads = if flags & ACCESS != 0 { READ } else { 0 };
                let needed =
                    reads | if flags & (INSERT | UPDATE | DELETE) != 0 { WRITE } else { 0 };
                if !self.covers(args[at], needed) {
                    return Err(Denial::Key(at));
                }
            }
        }
        let (mut channels, are_patterns) = match command.name() {
            "publish" | "spublish" => (1..2, false),
            "subscribe" | "ssubscribe" => (1..args.len(), false),
            "psubscribe" => (1..args.len(), true),
            _ => return Ok(()),
        };
        let forbidden = channels.find(|&at| !self.allows_channel(args[at], are_patterns));
        forbidden.map_or(Ok(()), |at| Err(Denial::Channel(at)))
    }

    pub fn covers(&self, key: &[u8], needed: u8) -> bool {
        let covers = |(pattern, rights): &(Word, u8)| {
            rights & needed == needed && glob_matches(pattern, key)
        };
        self.keys.as_ref().is_none_or(|patterns| patterns.iter().any(covers))
    }

    /// It takes a pattern that matches the prefix and ends in a star, which then matches any rest.
    pub fn covers_prefix(&self, prefix: &[u8], needed: u8) -> bool {
        let covers = |(pattern, rights): &(Word, u8)| {
            let is_open = pattern.ends_with(b"*") && !pattern.ends_with(b"\\*");
            let matches = |rest: &[u8]| glob_matches(pattern, &[prefix, rest].concat());
            // A star within brackets that are never closed stands for one byte, so two lengths are tried.
            rights & needed == needed
                && is_open
                && (pattern == b"*" || matches(b"") && matches(b"-"))
        };
        self.keys.as_ref().is_none_or(|patterns| patterns.iter().any(covers))
    }

    /// A pattern to subscribe to must be one of the selector's own, letter for letter.
    pub fn allows_channel(&self, name: &[u8], is_pattern: bool) -> bool {
        let covers = |own: &Word| if is_pattern { own == name } else { glob_matches(own, name) };
        self.channels.as_ref().is_none_or(|patterns| patterns.iter().any(covers))
    }

    pub fn reads_every_key(&self) -> bool {
        let covers = |(pattern, rights): &(Word, u8)| pattern == b"*" && rights & READ != 0;
        self.keys.as_ref().is_none_or(|patterns| patterns.iter().any(covers))
    }

    pub fn key_words(&self) -> Vec<Word> {
        let Some(patterns) = &self.keys else { return vec![b"~*".into()] };
        let word = |(pattern, rights): &(Word, u8)| {
            let prefix: &[u8] = match *rights {
                READ => b"%R~",
                WRITE => b"%W~",
                // `~*` would be read back as `allkeys`, which no other pattern may follow.
                _ if pattern == b"*" && patterns.len() > 1 => b"%RW~",
                _ => b"~",
            };
            [prefix, pattern].concat()
        };
        patterns.iter().map(word).collect()
    }

    pub fn channel_words(&self) -> Vec<Word> {
        let Some(patterns) = &self.channels else { return vec![b"&*".into()] };
        patterns.iter().map(|pattern| [b"&", &pattern[..]].concat()).collect()
    }

    /// The rules that make a new selector into this one.
    pub fn words(&self) -> Vec<Word> {
        let mut words = self.key_words();
        words.extend(self.channels.is_some().then(|| b"resetchannels".into()));
        [&words, &self.channel_words(), self.commands.words()].concat()
    }
}
