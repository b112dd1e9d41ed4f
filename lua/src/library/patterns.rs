//! `string.find`, `match`, `gmatch` and `gsub`.

use std::ops::Range;

use memchr::memmem;

use super::matcher::{BYTES_PER_PATTERN_BYTE, Capture, Matcher, Progress};
use super::string::absolute;
use crate::heap::are_equal;
use crate::{Error, Lua, Native, Result, Returned, StrRef, Value, Vm, until_zero};

const CACHED_PATTERNS: usize = 16;
const MAX_CACHED_PATTERN_LEN: usize = 128;
/// Under this, preparing a fast search takes longer than a plain one.
const MIN_FAST_SEARCH_LEN: usize = 256;

/// Compiled patterns that are not in use, each in the place that its string's handle picks.
pub type Cache = [Option<Box<Search>>; CACHED_PATTERNS];

/// The subject stays where it is in the heap, so the caller must keep it on the stack.
pub struct Search {
    subject: StrRef,
    matcher: Matcher,
    /// What it counts as while it is in use. One that fits the cache is too small to matter.
    held_bytes: usize,
    /// What it was made from, and its place in the cache, unless it is too long for that.
    origin: Option<(Box<[u8]>, bool, usize)>,
}

impl Search {
    #[inline(always)]
    fn new(lua: &mut Lua, [subject, pattern]: [StrRef; 2], may_anchor: bool) -> Result<Box<Self>> {
        let (place, text) = (pattern.0 as usize % CACHED_PATTERNS, lua.heap.strings.bytes(pattern));
        let is_same = |it: &mut Box<Self>| {
            it.origin
                .as_ref()
                .is_some_and(|origin| are_equal(&origin.0, text) && origin.1 == may_anchor)
        };
        if let Some(mut search) = lua.shared.matchers[place].take_if(is_same) {
            search.subject = subject;
            return Ok(search);
        }
        Self::compile(lua, [subject, pattern], may_anchor, place)
    }

    #[cold]
    fn compile(
        lua: &mut Lua,
        [subject, pattern]: [StrRef; 2],
        may_anchor: bool,
        place: usize,
    ) -> Result<Box<Self>> {
        let text = lua.bytes(pattern);
        let (len, is_short) = (text.len(), text.len() <= MAX_CACHED_PATTERN_LEN);
        let origin = is_short.then(|| (text.into(), may_anchor, place));
        let held_bytes = if is_short { 0 } else { len.saturating_mul(BYTES_PER_PATTERN_BYTE) };
        lua.hold(held_bytes)?;
        lua.spend(len);
        Ok(Box::new(Self {
            subject,
            matcher: Matcher::new(lua.bytes(pattern), may_anchor),
            held_bytes,
            origin,
        }))
    }

    #[inline]
    fn with(
        vm: &mut Vm,
        strings: [StrRef; 2],
        may_anchor: bool,
        work: impl FnOnce(&mut Vm, &mut Self) -> Returned,
    ) -> Returned {
        let mut search = Self::new(vm.lua, strings, may_anchor)?;
        let returned = work(vm, &mut search);
        match search.origin {
            Some((_, _, place)) => vm.lua.shared.matchers[place] = Some(search),
            None => vm.lua.let_go(search.held_bytes),
        }
        returned
    }

    #[inline(always)]
    fn next_from(&mut self, vm: &mut Vm, start: usize) -> Result<Option<Range<usize>>> {
        let subject = vm.lua.bytes(self.subject);
        let Some(found) = self.matcher.find_run(subject, start) else {
            return self.search_from(vm, start);
        };
        let end = found.as_ref().map_or(subject.len(), |span| span.end);
        vm.spend(end.saturating_sub(start)).map(|()| found)
    }

    fn search_from(&mut self, vm: &mut Vm, start: usize) -> Result<Option<Range<usize>>> {
        self.matcher.seek(start);
        loop {
            let progress = self.matcher.resume(vm.lua.bytes(self.subject)).map_err(Error::new)?;
            vm.spend(std::mem::take(&mut self.matcher.work))?;
            match progress {
                Progress::Found(span) => return Ok(Some(span)),
                Progress::NotFound => return Ok(None),
                Progress::Paused => {}
            }
        }
    }

    /// Without any captures, the first is the whole match.
    #[inline]
    fn capture(&self, slot: usize, whole: &Range<usize>) -> Result<Capture> {
        match self.matcher.captures.get(slot) {
            Some(Capture::Unfinished(_)) => Err(Error::new("unfinished capture")),
            Some(capture) => Ok(capture.clone()),
            None if slot == 0 => Ok(Capture::Text(whole.clone())),
            None => Err(Error::new("invalid capture index")),
        }
    }

    #[inline]
    fn push_captures(&self, lua: &mut Lua, whole: &Range<usize>, count: usize) -> Returned {
        for slot in 0..count {
            let value = match self.capture(slot, whole)? {
                Capture::Text(span) => lua.substring(self.subject, span)?,
                Capture::Position(at) | Capture::Unfinished(at) => (at + 1).into(),
            };
            lua.push(value);
        }
        Ok(count)
    }

    #[inline(always)]
    fn push_match(&self, lua: &mut Lua, whole: &Range<usize>) -> Returned {
        match self.matcher.captures.len() {
            0 => lua.substring(self.subject, whole.clone()).and_then(|text| lua.give(text)),
            count => self.push_captures(lua, whole, count),
        }
    }
}

/// Where the next search starts, so that an empty match is not found again.
fn after(span: &Range<usize>) -> usize {
    span.end + usize::from(span.is_empty())
}

#[inline]
fn subject_and_pattern(lua: &mut Lua) -> Result<[StrRef; 2]> {
    Ok([lua.string_argument(1)?, lua.string_argument(2)?])
}

fn start_argument(lua: &mut Lua, subject: StrRef) -> Result<usize> {
    let (position, len) = (lua.integer_argument_or(3, 1)?, lua.bytes(subject).len());
    Ok((absolute(position, len) - 1).clamp(0, len as i64) as usize)
}

fn push_bounds(lua: &mut Lua, span: &Range<usize>) -> usize {
    lua.push(span.start + 1);
    lua.push(span.end);
    2
}

fn find_plain(text: &[u8], needle: &[u8]) -> Option<usize> {
    match needle.first() {
        Some(&first) if text.len() < MIN_FAST_SEARCH_LEN => {
            memchr::memchr_iter(first, text).find(|&at| text[at..].starts_with(needle))
        }
        _ => memmem::find(text, needle),
    }
}

pub fn find(vm: &mut Vm) -> Returned {
    let strings @ [subject, pattern] = subject_and_pattern(vm.lua)?;
    let (start, needle) = (start_argument(vm.lua, subject)?, vm.lua.bytes(pattern));
    let is_special = |byte: &u8| {
        matches!(byte, b'^' | b'$' | b'*' | b'+' | b'?' | b'.' | b'(' | b'[' | b'%' | b'-')
    };
    if vm.lua.argument(4).is_truthy() || !until_zero(needle).iter().any(is_special) {
        let (text, len) = (&vm.lua.bytes(subject)[start..], needle.len());
        let found = find_plain(text, needle);
        vm.lua.heap.meter.spend_on_bytes(found.unwrap_or(text.len()) + len);
        return match found {
            Some(offset) => Ok(push_bounds(vm.lua, &(start + offset..start + offset + len))),
            None => vm.lua.give(Value::NIL),
        };
    }
    Search::with(vm, strings, true, |vm, search| match search.next_from(vm, start)? {
        Some(span) => {
            let captures = search.matcher.captures.len();
            Ok(push_bounds(vm.lua, &span) + search.push_captures(vm.lua, &span, captures)?)
        }
        None => vm.lua.give(Value::NIL),
    })
}

pub fn match_once(vm: &mut Vm) -> Returned {
    let strings = subject_and_pattern(vm.lua)?;
    let start = start_argument(vm.lua, strings[0])?;
    Search::with(vm, strings, true, |vm, search| match search.next_from(vm, start)? {
        Some(span) => search.push_match(vm.lua, &span),
        None => vm.lua.give(Value::NIL),
    })
}

/// The iterator captures the subject, the pattern and an offset.
pub fn gmatch(lua: &mut Lua) -> Returned {
    let [subject, pattern] = subject_and_pattern(lua)?;
    let captures = [subject.into(), pattern.into(), 0.into()];
    let iterator = lua.function(Native::Reentrant(next_match), &captures);
    lua.give(iterator)
}

fn next_match(vm: &mut Vm) -> Returned {
    let &[subject, pattern, offset] = vm.lua.captured() else { return Ok(0) };
    Search::with(vm, [StrRef(subject.handle()), StrRef(pattern.handle())], false, |vm, search| {
        let Some(span) = search.next_from(vm, offset.float() as i64 as usize)? else {
            return Ok(0);
        };
        vm.lua.set_captured(2, after(&span));
        search.push_match(vm.lua, &span)
    })
}

pub fn gsub(vm: &mut Vm) -> Returned {
    let strings @ [subject, _] = subject_and_pattern(vm.lua)?;
    let (len, replacement) = (vm.lua.bytes(subject).len(), vm.lua.argument(3));
    let max_count = vm.lua.integer_argument_or(4, i32::MAX.into())? as i32;
    let template = replacement.is_text().then(|| vm.lua.string_argument(3)).transpose()?;
    if template.is_none() && !replacement.is_function() && replacement.as_table().is_none() {
        return Err(Error::argument(3, "string/function/table expected"));
    }
    Search::with(vm, strings, true, |vm, search| {
        let result = vm.lua.start_text();
        let (mut count, mut start, mut copied) = (0, 0, 0);
        while count < max_count
            && let Some(span) = search.next_from(vm, start)?
        {
            vm.lua.write_part(subject, copied..span.start)?;
            match template {
                Some(template) => expand(vm.lua, search, &span, template)?,
                None => look_up(vm, search, &span, replacement)?,
            }
            (count, start, copied) = (count + 1, after(&span), span.end);
            if search.matcher.is_anchored {
                break;
            }
        }
        vm.lua.write_part(subject, copied..len)?;
        vm.lua.give_text(result)?;
        vm.lua.push(count);
        Ok(2)
    })
}

fn expand(lua: &mut Lua, search: &Search, span: &Range<usize>, template: StrRef) -> Result {
    let (mut at, len) = (0, lua.bytes(template).len());
    lua.spend(len + 1);
    while at < len {
        let rest = &lua.bytes(template)[at..];
        let plain_len = rest.iter().take_while(|&&byte| byte != b'%').count();
        let escaped = rest.get(plain_len).map(|_| rest.get(plain_len + 1).copied().unwrap_or(0));
        lua.write_part(template, at..at + plain_len)?;
        at += plain_len + 2;
        match escaped {
            None => {}
            Some(b'0') => lua.write_part(search.subject, span.clone())?,
            Some(digit @ b'1'..=b'9') => match search.capture(usize::from(digit - b'1'), span)? {
                Capture::Text(span) => lua.write_part(search.subject, span)?,
                Capture::Position(at) | Capture::Unfinished(at) => {
                    lua.write_value((at + 1).into())?
                }
            },
            Some(other) => lua.write(&[other])?,
        }
    }
    Ok(())
}

/// The replacement waits on the stack while it is written.
fn look_up(vm: &mut Vm, search: &Search, span: &Range<usize>, source: Value) -> Result {
    let slot = vm.lua.thread.top;
    if source.is_function() {
        vm.lua.push(source);
        search.push_match(vm.lua, span)?;
        vm.call_at(slot, 1)?;
    } else {
        search.push_captures(vm.lua, span, 1)?;
        vm.lua.thread.stack[slot] = vm.get(source, vm.lua.thread.stack[slot])?;
    }
    match vm.lua.thread.stack[slot] {
        value if value.is_text() => vm.lua.write_value(value)?,
        value if !value.is_truthy() => vm.lua.write_part(search.subject, span.clone())?,
        value => {
            return Err(Error::new(format!("invalid replacement value (a {})", value.type_name())));
        }
    }
    vm.lua.pop();
    Ok(())
}
