//! `help`, from the engine's own command table.

use crate::engine::Command;
use crate::types::sorting::Sorting;

const OVERVIEW: &str = "\
help COMMAND    how to use a command
help @GROUP     the commands of a group
N COMMAND       run a command N times
clear           clear the screen";

/// With no topic it is an overview, in which `controls` has the lines that only this console knows.
pub fn help(commands: &[Command], topic: &[Vec<u8>], controls: &str) -> String {
    let all = || commands.iter().flat_map(Command::runnable);
    if topic.is_empty() {
        let mut groups: Vec<_> = all().map(|command| command.family().name()).collect();
        groups.sort_seldom_by(Ord::cmp);
        groups.dedup();
        return format!("{OVERVIEW}\n{controls}\n\nGroups: @{}", groups.join(" @"));
    }
    let topic = String::from_utf8_lossy(&topic.join(&b'|')).to_ascii_lowercase();
    let is_meant = |command: &&Command| match topic.strip_prefix('@') {
        Some(group) => command.family().name() == group,
        None => command.name() == topic || command.name().split('|').next() == Some(&topic),
    };
    let entry = |command: &Command| {
        let (usage, summary, group) = (command.usage(), command.summary(), command.family().name());
        format!("\n  {usage}\n  summary: {summary}\n  group: {group}\n")
    };
    let entries: String = all().filter(is_meant).map(entry).collect();
    if entries.is_empty() { "No such command or group. Try `help`.".into() } else { entries }
}
