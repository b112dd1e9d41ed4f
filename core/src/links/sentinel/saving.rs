//! Keeping the config file current.
//!
//! It is replaced whole and synced before the call returns. A sentinel has no data to serve
//! meanwhile, and so a vote is on the disk before the host can send anything.
//!
//! Each `sentinel` line stays where it was, under its comment, and as it was typed unless its value
//! has changed. A value that the defaults or an included file give needs no line.

use std::collections::{BTreeMap, BTreeSet};

use super::{Context, Groups};
use crate::admin::ConfigReader;
use crate::config::file;
use crate::config::sentinel::{SentinelConfig, option_name};

const RETRY_MS: u64 = 1000;

#[derive(Default)]
pub struct Saving {
    is_behind: bool,
    failed_ms: Option<u64>,
}

impl Context<'_> {
    pub fn note_change(&mut self) {
        self.me.saving.is_behind = true;
        self.hurry();
    }
}

pub fn save_if_due(groups: &mut Groups, cx: &mut Context) {
    if cx.me.saving.is_behind && cx.is_due(cx.me.saving.failed_ms, RETRY_MS) {
        _ = save(groups, cx);
    }
}

pub fn save(groups: &mut Groups, cx: &mut Context) -> Result<(), String> {
    let outcome = write(groups, cx);
    match (&outcome, cx.me.saving.failed_ms) {
        (Err(cause), None) => log::error!("This sentinel cannot vote until it can save. {cause}"),
        (Ok(()), Some(_)) => log::warn!("The config file is saved again"),
        _ => {}
    }
    let has_failed = outcome.is_err();
    cx.me.saving = Saving { is_behind: has_failed, failed_ms: has_failed.then_some(cx.now_ms) };
    groups.values_mut().for_each(|group| group.vote.is_saved |= !has_failed);
    outcome
}

pub fn write(groups: &Groups, cx: &Context) -> Result<(), String> {
    let mut wanted = SentinelConfig::default();
    (wanted.id, wanted.epoch) = (cx.me.id.clone(), cx.me.epoch);
    wanted.options = cx.me.options.clone();
    wanted.groups = groups.iter().map(|(name, group)| (name.clone(), group.to_config())).collect();
    cx.engine.rewrite_config_with(|files, text| {
        let given =
            given_otherwise(ConfigReader::with_table(files, cx.engine.table), &text, &wanted)?;
        Ok(edited(&text, wanted.lines(), &given.lines().into_iter().collect()))
    })
}

/// The words after `sentinel`, with the option in its usual spelling.
fn sentinel_words(line: &[u8]) -> Option<Vec<String>> {
    let mut words = file::words(line).ok()?.into_iter();
    words.next().filter(|name| name.eq_ignore_ascii_case("sentinel"))?;
    Some([option_name(&words.next()?)].into_iter().chain(words).collect())
}

/// What the sentinel would start with if the file had none of its lines.
fn given_otherwise(
    mut reader: ConfigReader,
    text: &[u8],
    wanted: &SentinelConfig,
) -> Result<SentinelConfig, String> {
    let others = file::lines(text).filter(|line| sentinel_words(line).is_none());
    reader
        .read_text("", &others.collect::<Vec<_>>().concat())
        .map_err(|error| error.to_string())?;
    let mut given = reader.finish().sentinel;
    for (name, group) in &given.groups {
        if group.primary.is_some() {
            return Err(format!(
                "'sentinel monitor {name}' will change, so it can't be in an included file"
            ));
        } else if !wanted.groups.contains_key(name) {
            return Err(format!(
                "an included file has a line for '{name}', which is not monitored"
            ));
        }
    }
    wanted.groups.keys().for_each(|name| _ = given.groups.entry(name.clone()).or_default());
    Ok(given)
}

/// The words that say what a line is about, as opposed to its value.
fn subject(words: &[String]) -> Vec<String> {
    match words {
        [option, ..] if option.starts_with("known-") => words.into(),
        [option, group, real, _] if option == "rename-command" => {
            vec![option.clone(), group.clone(), real.to_ascii_uppercase()]
        }
        [option, group, _, ..] => vec![option.clone(), group.clone()],
        _ => words[..1].into(),
    }
}

fn edited(old: &[u8], wanted: Vec<Vec<String>>, given: &BTreeSet<Vec<String>>) -> Vec<u8> {
    let is_crlf = file::lines(old).next().is_some_and(|line| line.ends_with(b"\r\n"));
    let line_end = if is_crlf { "\r\n" } else { "\n" };
    let render = |words: &[String]| file::write_line("sentinel", words) + line_end;
    let mut unplaced: BTreeMap<_, _> = wanted.iter().map(|words| (subject(words), words)).collect();
    let mut text = Vec::new();
    for line in file::lines(old) {
        match sentinel_words(line).map(|typed| (unplaced.remove(&subject(&typed)), typed)) {
            None => text.extend(line),
            Some((Some(words), typed)) if *words == typed => text.extend(line),
            Some((Some(words), _)) if !given.contains(words) => text.extend(render(words).bytes()),
            Some(_) => {}
        }
    }
    if text.last().is_some_and(|last| !b"\r\n".contains(last)) {
        text.extend(line_end.bytes());
    }
    let is_missing =
        |words: &&Vec<String>| unplaced.contains_key(&subject(words)) && !given.contains(*words);
    wanted.iter().filter(is_missing).for_each(|words| text.extend(render(words).bytes()));
    text
}
