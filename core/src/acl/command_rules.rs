//! Which commands a selector allows.
//!
//! The rules are kept twice: as words, in order, to be listed; and as their result for each
//! command, to be checked. Applying the words to a new selector always gives the same result.

use super::rules::{RuleError, Word, is_one_word};
use crate::commands::Args;
use crate::commands::spec::acl;
use crate::engine::{Command, CommandTable};

#[derive(Clone, PartialEq)]
pub struct CommandRules {
    /// From `+@all` or `-@all` on, in lower case.
    words: Vec<Word>,
    allows_all: bool,
    /// By command id. It is empty until a rule follows the first.
    allowed: Vec<bool>,
    /// A command's id, and a first argument with which it is allowed anyway.
    first_arguments: Vec<(usize, Word)>,
}

pub fn category_names(table: &CommandTable) -> impl Iterator<Item = &'static str> {
    let mut names = acl::names(u32::MAX);
    table.extension_categories().for_each(|category| acl::insert_extension(&mut names, category));
    names.into_iter().map(|name| &name[1..])
}

pub fn commands_in_category<'a>(
    table: &'a CommandTable,
    name: &[u8],
) -> Option<impl Iterator<Item = &'a Command> + use<'a>> {
    let is_named = |known: &&str| known.as_bytes()[1..].eq_ignore_ascii_case(name);
    let mut bits = (0..u32::BITS).map(|shift| 1 << shift);
    let bit = bits.find(|bit| acl::names(*bit).iter().any(is_named));
    let extension = table.extension_categories().find(is_named);
    let is_in_it = move |command: &&Command| match bit {
        Some(bit) => command.spec.acl_categories(command.family()) & bit != 0,
        None => command.family().extension_category() == extension,
    };
    (bit.is_some() || extension.is_some()).then(|| table.all_known().filter(is_in_it))
}

/// Rules know a command by its own name, whatever `rename-command` has made of it.
fn find<'a>(table: &'a CommandTable, name: &[u8]) -> Result<&'a Command, RuleError> {
    let mut all = table.all_known();
    all.find(|command| command.name().as_bytes() == name).ok_or(RuleError::UnknownName)
}

impl CommandRules {
    pub fn new(allows_all: bool) -> Self {
        Self {
            words: vec![if allows_all { b"+@all" } else { b"-@all" }.into()],
            allows_all,
            allowed: Vec::new(),
            first_arguments: Vec::new(),
        }
    }

    /// `name` is what follows the `+` or `-`.
    pub fn apply(
        &mut self,
        table: &CommandTable,
        allows: bool,
        name: &[u8],
    ) -> Result<(), RuleError> {
        let name = name.to_ascii_lowercase();
        self.allowed.resize(table.id_count, self.allows_all);
        if name == b"@all" {
            *self = Self::new(allows);
            return Ok(());
        } else if let Some(category) = name.strip_prefix(b"@") {
            let commands = commands_in_category(table, category).ok_or(RuleError::UnknownName)?;
            commands.for_each(|command| self.set(command, allows));
        } else {
            match find(table, &name) {
                Ok(command) => self.set(command, allows),
                Err(_) if allows => self.allow_first_argument(table, &name)?,
                Err(error) => return Err(error),
            }
        }
        let is_overruled =
            |word: &Word| matches!(word[1..].strip_prefix(&*name), Some([] | [b'|', ..]));
        self.words.retain(|word| !is_overruled(word));
        self.words.push([if allows { b"+" } else { b"-" }, &*name].concat());
        Ok(())
    }

    fn set(&mut self, command: &Command, allows: bool) {
        self.allowed[command.id] = allows;
        command.subcommands().iter().for_each(|child| self.allowed[child.id] = allows);
        self.first_arguments.retain(|(id, _)| *id != command.id);
    }

    /// `name` is such as `select|0`.
    fn allow_first_argument(&mut self, table: &CommandTable, name: &[u8]) -> Result<(), RuleError> {
        let bar = memchr::memrchr(b'|', name).ok_or(RuleError::UnknownName)?;
        let (command, argument) = (find(table, &name[..bar])?, &name[bar + 1..]);
        if command.name().contains('|') {
            return Err(RuleError::ArgumentOfSubcommand);
        } else if argument.is_empty() || !is_one_word(argument) {
            return Err(RuleError::Syntax);
        } else if !command.subcommands().is_empty() {
            return Err(RuleError::UnknownName);
        }
        let exception = (command.id, argument.into());
        self.first_arguments.retain(|known| *known != exception);
        self.first_arguments.push(exception);
        Ok(())
    }

    pub fn allow(&self, command: &Command, args: Args) -> bool {
        let is_excepted = |(id, first): &(usize, Word)| {
            *id == command.id && args.get(1).is_some_and(|given| given.eq_ignore_ascii_case(first))
        };
        self.allowed.get(command.id).copied().unwrap_or(self.allows_all)
            || self.first_arguments.iter().any(is_excepted)
    }

    pub fn allow_everything(&self) -> bool {
        if self.allowed.is_empty() { self.allows_all } else { !self.allowed.contains(&false) }
    }

    pub fn words(&self) -> &[Word] {
        &self.words
    }
}
