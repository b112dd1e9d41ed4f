//! The command table: the rows of every family, joined and indexed by name.

use super::gate::Demands;
use super::{Builtin, Part, help};
use crate::commands::spec::{self, Family, KeyExtent, KeyStart, Spec};
use crate::commands::syntax::{self, Argument};
use crate::commands::{self, Args};
use crate::types::sorting::Sorting;

/// More than three times the number of commands, so that a lookup seldom probes twice.
const INDEX_SLOTS: usize = 2048;

#[derive(Clone, Copy)]
pub(crate) enum Handler {
    Data(commands::Handler),
    Builtin(Builtin),
}

/// A command or a subcommand.
pub struct Command {
    pub(crate) spec: Spec,
    pub(crate) handler: Handler,
    /// What any request for it demands: see [`Engine::demands`](super::Engine::demands).
    pub(crate) demands: Demands,
    /// Numbers the commands and subcommands from zero.
    pub(crate) id: usize,
    pub(crate) key_range: KeyRange,
    /// Where it says how many keys follow, as a script does. Zero if it does not.
    pub(crate) key_count_at: usize,
    /// Whether it may be timed together with its neighbours.
    pub(crate) is_brief: bool,
    /// Whether it only reads, and depends on the time only for what has expired.
    pub(crate) is_plain_read: bool,
    /// Whether it probably looks up a member of the collection that its first argument names.
    pub(crate) names_member: bool,
    spelling: Spelling,
    family: Family,
    subcommands: Vec<Command>,
}

/// The keys that are in fixed places, as COMMAND INFO gives them. `first` is zero without any.
#[derive(Clone, Copy, Default)]
pub(crate) struct KeyRange {
    pub first: usize,
    /// Negative counts from the end.
    pub last: isize,
    pub step: usize,
}

impl Command {
    /// In lower case. A subcommand is `parent|name`.
    pub fn name(&self) -> &'static str {
        self.spec.name
    }

    pub fn family(&self) -> Family {
        self.family
    }

    pub fn summary(&self) -> &'static str {
        self.spec.summary
    }

    /// The command as a manual writes it: `OBJECT ENCODING key`.
    pub fn usage(&self) -> String {
        let name = self.name().replace('|', " ").to_ascii_uppercase();
        format!("{name} {}", syntax::usage(self.spec.syntax)).trim_end().to_owned()
    }

    pub fn arguments(&self) -> Vec<Argument> {
        syntax::parse(self.spec.syntax)
    }

    pub fn subcommands(&self) -> &[Command] {
        &self.subcommands
    }

    /// The command itself, unless it is only a name for its subcommands, and then those.
    pub fn runnable(&self) -> impl Iterator<Item = &Command> {
        let runs_alone = self.subcommands.is_empty() || self.spec.accepts(1);
        runs_alone.then_some(self).into_iter().chain(&self.subcommands)
    }

    pub(crate) fn subcommand(&self, name: &[u8]) -> Option<&Command> {
        let own_name = |command: &Command| &command.spec.name.as_bytes()[self.name().len() + 1..];
        self.subcommands.iter().find(|command| own_name(command).eq_ignore_ascii_case(name))
    }

    fn new(spec: Spec, family: Family, handler: Handler) -> Self {
        let mut key_range = KeyRange::default();
        for keys in spec.key_specs() {
            if let (KeyStart::Index(first), KeyExtent::Range { last, step, .. }) =
                (keys.start, keys.extent)
            {
                let last = if last < 0 { last } else { first as isize + last };
                let first = if key_range.first == 0 { first } else { key_range.first };
                key_range = KeyRange { first, last, step };
            }
        }
        let key_count_at = spec.key_specs().find_map(|keys| match (keys.start, keys.extent) {
            (KeyStart::Index(at), KeyExtent::Counted { .. }) => Some(at),
            _ => None,
        });
        let is_brief = super::timing::is_brief(&spec);
        let names_member = match family {
            Family::Hash | Family::Set | Family::SortedSet => {
                key_range.first == 1
                    && (spec.syntax.contains("field") || spec.syntax.contains("member"))
            }
            Family::Extension(_) => {
                spec.syntax.starts_with("key index:") || spec.syntax == "key item"
            }
            _ => false,
        };
        let is_plain_read = spec.flags & spec::READONLY != 0
            && matches!(
                family,
                Family::String | Family::Hash | Family::List | Family::Set | Family::SortedSet
            )
            && !matches!(spec.name, "httl" | "hpttl");
        let (spelling, subcommands) = (Spelling::new(spec.name), Vec::new());
        Self {
            demands: Demands::of_row(&spec),
            spec,
            handler,
            id: 0,
            key_range,
            key_count_at: key_count_at.unwrap_or(0),
            is_brief,
            is_plain_read,
            names_member,
            spelling,
            family,
            subcommands,
        }
    }

    /// A command that only holds subcommands. Its arity keeps its handler from running.
    fn container(name: &'static str, family: Family) -> Self {
        let spec = spec::command(name, -2, 0).categories(0).summary("A group of subcommands.");
        Self::new(spec, family, Handler::Builtin(help::help))
    }
}

pub(crate) struct CommandTable {
    /// Whose rows it has.
    pub parts: &'static [&'static Part],
    commands: Vec<Command>,
    /// Those that only the other kind of server offers. A command has one id in every table.
    withheld: Vec<Command>,
    /// Open addressing by [`slot_of`]. An entry is an index into `commands`, or past its end.
    index: [u16; INDEX_SLOTS],
    pub id_count: usize,
}

/// The first four bytes and the last four. With its length, they are all of a short name.
#[inline(always)]
fn ends_of(name: &[u8]) -> u64 {
    match (name.first_chunk(), name.last_chunk(), name) {
        (Some(&head), Some(&tail), _) => {
            u64::from(u32::from_le_bytes(head)) | u64::from(u32::from_le_bytes(tail)) << 32
        }
        (.., []) => 0,
        _ => u32::from_le_bytes([name[0], name[name.len() / 2], name[name.len() - 1], 0]).into(),
    }
}

/// The bit by which a letter's cases differ.
const CASE_BIT: u8 = 0x20;

/// A name as a number, so that it is compared in either case without a loop.
struct Spelling {
    ends: u64,
    /// [`CASE_BIT`] for each letter in `ends`.
    letters: u64,
}

impl Spelling {
    fn new(name: &str) -> Self {
        let bit = |byte: u8| if byte.is_ascii_alphabetic() { CASE_BIT } else { 0 };
        let letters: Vec<_> = name.bytes().map(bit).collect();
        Self { ends: ends_of(name.as_bytes()), letters: ends_of(&letters) }
    }
}

/// The same in either case.
#[inline(always)]
fn slot_of(name: &[u8]) -> usize {
    let word = (ends_of(name) | u64::from_le_bytes([CASE_BIT; 8])) ^ name.len() as u64;
    (word.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - INDEX_SLOTS.ilog2())) as usize
}

impl CommandTable {
    /// The commands that are named in `own` get those handlers.
    pub fn build(
        parts: &'static [&'static Part],
        is_offered: impl Fn(&Command) -> bool,
        own: &[(&str, Builtin)],
    ) -> Self {
        let mut all = Vec::new();
        for (family, files) in parts.iter().flat_map(|part| part.data_commands) {
            let rows = files.iter().copied().flatten();
            all.extend(rows.map(|row| Command::new(row.spec, *family, Handler::Data(row.handler))));
        }
        for (family, rows) in parts.iter().flat_map(|part| part.commands) {
            let rows = rows.iter();
            all.extend(
                rows.map(|row| Command::new(row.spec, *family, Handler::Builtin(row.handler))),
            );
        }
        // A parent sorts just before its subcommands.
        let letters = |it: &Command| it.name().bytes().map(|byte| byte * u8::from(byte != b'|'));
        all.sort_seldom_by(|left, right| letters(left).cmp(letters(right)));

        let mut commands = Vec::<Command>::new();
        for command in all {
            let Some((parent, _)) = command.name().split_once('|') else {
                commands.push(command);
                continue;
            };
            let found = commands.pop_if(|last| last.name() == parent);
            let mut parent = found.unwrap_or_else(|| Command::container(parent, command.family));
            parent.subcommands.push(command);
            commands.push(parent);
        }

        let (mut index, mut ids) = ([u16::MAX; INDEX_SLOTS], 0..);
        for command in &mut commands {
            command.id = ids.next().unwrap_or_default();
            command.subcommands.iter_mut().zip(&mut ids).for_each(|(child, id)| child.id = id);
            if let Some((_, handler)) = own.iter().find(|(name, _)| *name == command.name()) {
                command.handler = Handler::Builtin(*handler);
            }
        }
        let withheld = commands.extract_if(.., |command| !is_offered(command)).collect();
        for (position, command) in commands.iter().enumerate() {
            let mut slot = slot_of(command.name().as_bytes());
            while index[slot] != u16::MAX {
                slot = (slot + 1) % INDEX_SLOTS;
            }
            index[slot] = position as u16;
        }
        Self { parts, commands, withheld, index, id_count: ids.start }
    }

    pub fn commands(&self) -> &[Command] {
        &self.commands
    }

    #[inline(always)]
    pub fn find(&self, name: &[u8]) -> Option<&Command> {
        let (mut slot, ends) = (slot_of(name), ends_of(name));
        loop {
            let command = self.commands.get(usize::from(self.index[slot]))?;
            let known = command.name().as_bytes();
            if known.len() == name.len()
                && ends | command.spelling.letters == command.spelling.ends
                && (name.len() <= size_of_val(&ends) || known.eq_ignore_ascii_case(name))
            {
                return Some(command);
            }
            slot = (slot + 1) % INDEX_SLOTS;
        }
    }

    /// The command or subcommand that a request names.
    #[inline]
    pub fn resolve(&self, args: Args) -> Option<&Command> {
        let command = self.find(args.first()?)?;
        match args.get(1) {
            Some(name) if !command.subcommands.is_empty() => command.subcommand(name),
            _ => Some(command),
        }
    }

    /// Commands and subcommands alike.
    pub fn all(&self) -> impl Iterator<Item = &Command> {
        with_subcommands(&self.commands)
    }

    /// With those that are withheld. A config file may name them before it is known which kind of
    /// server it is for.
    pub fn all_known(&self) -> impl Iterator<Item = &Command> {
        self.all().chain(with_subcommands(&self.withheld))
    }
}

fn with_subcommands(commands: &[Command]) -> impl Iterator<Item = &Command> {
    commands.iter().flat_map(|parent| std::iter::once(parent).chain(&parent.subcommands))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::commands::syntax::Shape;

    fn fewest_words(arguments: &[Argument]) -> usize {
        let words = |argument: &Argument| match &argument.shape {
            _ if argument.is_optional => 0,
            Shape::Keyword(_) | Shape::Value { .. } => 1,
            Shape::Sequence(parts) => fewest_words(parts),
            Shape::OneOf(choices) => choices.chunks(1).map(fewest_words).min().unwrap(),
        };
        arguments.iter().map(words).sum()
    }

    #[test]
    fn a_name_is_not_found_with_a_byte_changed_but_for_its_case() {
        let table = crate::table();
        assert!(table.find(b"").is_none());
        for command in &table.commands {
            for (at, bit) in (0..command.name().len()).flat_map(|at| [(at, 1), (at, CASE_BIT)]) {
                let mut name = command.name().as_bytes().to_vec();
                name[at] ^= bit;
                let is_found = table.find(&name).is_some_and(|found| found.id == command.id);
                assert_eq!(is_found, name.eq_ignore_ascii_case(command.name().as_bytes()));
            }
        }
    }

    #[test]
    fn every_row_is_complete_and_can_be_found() {
        let table = CommandTable::build(crate::PARTS, |_| true, &[]);
        assert!(3 * table.commands.len() < INDEX_SLOTS);
        for command in table.all() {
            let name = command.name().to_ascii_uppercase();
            let words: Vec<_> = name.split('|').map(str::as_bytes).collect();
            assert_eq!(table.resolve(&words).map(|found| found.id), Some(command.id), "{name}");
            assert!(command.summary().ends_with('.'), "{name} needs a summary");
            let shortest = words.len() + fewest_words(&command.arguments());
            let is_container = !command.subcommands.is_empty();
            assert!(is_container || command.spec.accepts(shortest), "{name}: syntax against arity");
        }
    }
}
