//! `string.find`, `match`, `gmatch` and `gsub`.

use std::ops::Range;

use memchr::memmem;
use rilua::{LuaResult, RustFn, Val, runtime_error};

use super::matcher::{BYTES_PER_PATTERN_BYTE, Capture, Matcher, Progress};
use super::strings::{Buffer, string_argument};
use super::watchdog;
use crate::scripting::memory;
use crate::scripting::values::{self, Returned, State, argument, give};

pub const FUNCTIONS: &[(&str, RustFn)] =
    &[("find", find), ("match", match_once), ("gmatch", gmatch), ("gfind", gmatch), ("gsub", gsub)];

/// The subject stays where it is in Lua's heap, so the caller must keep it on the stack.
struct Search {
    subject: Val,
    matcher: Matcher,
}

fn bytes(state: &State, string: Val) -> &[u8] {
    values::bytes(state, string).unwrap_or_default()
}

impl Search {
    fn new(state: &mut State, [subject, pattern]: [Val; 2], may_anchor: bool) -> LuaResult<Self> {
        memory::reserve(state, bytes(state, pattern).len().saturating_mul(BYTES_PER_PATTERN_BYTE))?;
        Ok(Self { subject, matcher: Matcher::new(bytes(state, pattern), may_anchor) })
    }

    fn next_from(&mut self, state: &mut State, start: usize) -> LuaResult<Option<Range<usize>>> {
        self.matcher.seek(start);
        loop {
            match self.matcher.resume(bytes(state, self.subject)).map_err(runtime_error)? {
                Progress::Found(span) => return Ok(Some(span)),
                Progress::NotFound => return Ok(None),
                Progress::Paused => watchdog::check_time(state)?,
            }
        }
    }

    /// Without any captures, the first is the whole match.
    fn capture(&self, state: &mut State, slot: usize, whole: &Range<usize>) -> LuaResult<Val> {
        let span = match self.matcher.captures.get(slot) {
            Some(Capture::Text(span)) => span,
            Some(Capture::Position(at)) => return Ok(Val::Num((at + 1) as f64)),
            Some(Capture::Unfinished(_)) => return Err(runtime_error("unfinished capture")),
            None if slot == 0 => whole,
            None => return Err(runtime_error("invalid capture index")),
        };
        memory::reserve(state, span.len())?;
        let text = bytes(state, self.subject)[span.clone()].to_vec();
        Ok(values::string(state, text))
    }

    fn push_captures(&self, state: &mut State, whole: &Range<usize>, at_least: usize) -> Returned {
        let count = self.matcher.captures.len().max(at_least);
        for slot in 0..count {
            let capture = self.capture(state, slot, whole)?;
            state.push(capture);
        }
        Ok(count as u32)
    }
}

/// Where the next search starts, so that an empty match is not found again.
fn after(span: &Range<usize>) -> usize {
    span.end + usize::from(span.is_empty())
}

fn subject_and_pattern(state: &mut State) -> LuaResult<[Val; 2]> {
    Ok([string_argument(state, 1)?, string_argument(state, 2)?])
}

fn start_argument(state: &State, subject: Val) -> LuaResult<usize> {
    let (position, len) = (state.opt_integer(3, 1)?, bytes(state, subject).len() as i64);
    Ok(if position < 0 { position + len } else { position - 1 }.clamp(0, len) as usize)
}

fn push_bounds(state: &mut State, span: &Range<usize>) -> u32 {
    [span.start + 1, span.end].into_iter().for_each(|at| state.push(Val::Num(at as f64)));
    2
}

fn find(state: &mut State) -> Returned {
    let strings @ [subject, pattern] = subject_and_pattern(state)?;
    let (start, needle) = (start_argument(state, subject)?, bytes(state, pattern));
    if argument(state, 4).is_truthy() || !needle.iter().any(|byte| b"^$*+?.([%-".contains(byte)) {
        let found = memmem::find(&bytes(state, subject)[start..], needle);
        return match found.map(|offset| start + offset..start + offset + needle.len()) {
            Some(span) => Ok(push_bounds(state, &span)),
            None => give(state, Val::Nil),
        };
    }
    let mut search = Search::new(state, strings, true)?;
    match search.next_from(state, start)? {
        Some(span) => Ok(push_bounds(state, &span) + search.push_captures(state, &span, 0)?),
        None => give(state, Val::Nil),
    }
}

fn match_once(state: &mut State) -> Returned {
    let strings = subject_and_pattern(state)?;
    let mut search = Search::new(state, strings, true)?;
    match search.next_from(state, start_argument(state, search.subject)?)? {
        Some(span) => search.push_captures(state, &span, 1),
        None => give(state, Val::Nil),
    }
}

/// The iterator keeps `{subject, pattern, offset}`.
fn gmatch(state: &mut State) -> Returned {
    let [subject, pattern] = subject_and_pattern(state)?;
    let cursor = values::new_table(state, 3, 0);
    for (index, value) in (1..).zip([subject, pattern, Val::Num(0.0)]) {
        values::set(state, cursor, Val::Num(index.into()), value);
    }
    let iterator = values::closure(state, next_match, &[Val::Table(cursor)]);
    give(state, iterator)
}

fn next_match(state: &mut State) -> Returned {
    let Val::Table(cursor) = values::upvalue(state) else { return Ok(0) };
    let [subject, pattern, offset] = [1, 2, 3].map(|index| values::item(state, cursor, index));
    let mut search = Search::new(state, [subject, pattern], false)?;
    let start = offset.as_number().unwrap_or_default() as usize;
    let Some(span) = search.next_from(state, start)? else { return Ok(0) };
    values::set(state, cursor, Val::Num(3.0), Val::Num(after(&span) as f64));
    search.push_captures(state, &span, 1)
}

fn gsub(state: &mut State) -> Returned {
    let strings @ [subject, _] = subject_and_pattern(state)?;
    let max_count = state.opt_integer(4, i64::MAX)?;
    let replacement = match argument(state, 3) {
        Val::Str(_) | Val::Num(_) => string_argument(state, 3)?,
        source @ (Val::Function(_) | Val::Table(_)) => source,
        _ => return Err(state.arg_error(3, "string/function/table expected")),
    };
    let (mut search, mut result) = (Search::new(state, strings, true)?, Buffer::new(state));
    let (mut count, mut start, mut copied) = (0, 0, 0);
    while count < max_count
        && let Some(span) = search.next_from(state, start)?
    {
        result.add(&bytes(state, subject)[copied..span.start])?;
        match replacement {
            Val::Str(_) => expand(state, &search, &span, replacement, &mut result)?,
            _ => look_up(state, &search, &span, replacement, &mut result)?,
        }
        (count, start, copied) = (count + 1, after(&span), span.end);
        if search.matcher.is_anchored {
            break;
        }
    }
    result.add(&bytes(state, subject)[copied..])?;
    result.give(state)?;
    state.push(Val::Num(count as f64));
    Ok(2)
}

fn expand(
    state: &mut State,
    search: &Search,
    span: &Range<usize>,
    template: Val,
    result: &mut Buffer,
) -> LuaResult<()> {
    let mut at = 0;
    loop {
        let rest = bytes(state, template).get(at..).unwrap_or_default();
        let Some(percent) = memchr::memchr(b'%', rest) else { return result.add(rest) };
        result.add(&rest[..percent])?;
        at += percent + 2;
        match rest.get(percent + 1).copied().unwrap_or(0) {
            b'0' => result.add(&bytes(state, search.subject)[span.clone()])?,
            digit @ b'1'..=b'9' => {
                let capture = search.capture(state, usize::from(digit - b'1'), span)?;
                result.add(&values::text(state, capture).unwrap_or_default())?;
            }
            other => result.add(&[other])?,
        }
    }
}

fn look_up(
    state: &mut State,
    search: &Search,
    span: &Range<usize>,
    source: Val,
    result: &mut Buffer,
) -> LuaResult<()> {
    // The script may start another replacement, and so on, while this one waits.
    let value = memory::holding(state, result.len(), |state| {
        if let Val::Table(_) = source {
            let key = search.capture(state, 0, span)?;
            return state.gettable(source, key);
        }
        let at = state.top;
        state.push(source);
        search.push_captures(state, span, 1)?;
        state.call_function(at, 1).map(|()| state.pop())
    })?;
    match values::text(state, value) {
        Some(text) => result.add(&text),
        None if !value.is_truthy() => result.add(&bytes(state, search.subject)[span.clone()]),
        None => Err(runtime_error(format!("invalid replacement value (a {})", value.type_name()))),
    }
}
