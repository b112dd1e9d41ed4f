//! The `string` functions that could make a result of any size, and those that scripts call once
//! for each byte, which must not copy the whole string each time.

use std::ops::Range;

use rilua::stdlib::string;
use rilua::{LuaResult, RustFn, Val, runtime_error};

use super::MAX_RESULTS;
use crate::scripting::memory;
use crate::scripting::values::{self, Returned, State, argument, give, text_argument};

/// Of a width or a precision, as in Lua.
const MAX_FORMAT_DIGITS: usize = 2;
/// `%q` writes a zero byte as four.
const MAX_QUOTED_BYTES_PER_BYTE: usize = 4;

pub const FUNCTIONS: &[(&str, RustFn)] = &[
    ("byte", byte),
    ("format", format),
    ("gsub", gsub),
    ("len", |state| give(state, Val::Num(text_argument(state, 1)?.len() as f64))),
    ("lower", |state| give_string(state, &text_argument(state, 1)?.to_ascii_lowercase())),
    ("upper", |state| give_string(state, &text_argument(state, 1)?.to_ascii_uppercase())),
    ("rep", rep),
    ("reverse", reverse),
    ("sub", sub),
];

pub fn give_string(state: &mut State, bytes: &[u8]) -> Returned {
    memory::reserve(state, bytes.len())?;
    let string = values::string(state, bytes);
    give(state, string)
}

/// Lua's positions count from one, or back from the end, and include the last.
fn slice(len: usize, first: i64, last: i64) -> Range<usize> {
    let len = len as i64;
    let absolute = |position: i64| if position < 0 { position + len + 1 } else { position };
    let end = absolute(last).clamp(0, len);
    (absolute(first).max(1) - 1).min(end) as usize..end as usize
}

fn sub(state: &mut State) -> Returned {
    let text = text_argument(state, 1)?;
    let range = slice(text.len(), state.check_integer(2)?, state.opt_integer(3, -1)?);
    let part = text[range].to_vec();
    give_string(state, &part)
}

fn byte(state: &mut State) -> Returned {
    let (text, first) = (text_argument(state, 1)?, state.opt_integer(2, 1)?);
    let part = &text[slice(text.len(), first, state.opt_integer(3, first)?)];
    if let [only] = *part {
        return give(state, Val::Num(only.into()));
    }
    if part.len() as i64 >= MAX_RESULTS {
        return Err(runtime_error("stack overflow (string slice too long)"));
    }
    let part = part.to_vec();
    part.iter().for_each(|&byte| state.push(Val::Num(byte.into())));
    Ok(part.len() as u32)
}

fn reverse(state: &mut State) -> Returned {
    let mut text = state.check_string(1)?;
    text.reverse();
    give_string(state, &text)
}

fn rep(state: &mut State) -> Returned {
    let text = state.check_string(1)?;
    let count = usize::try_from(state.check_integer(2)?.max(0)).unwrap_or(usize::MAX);
    memory::reserve(state, text.len().saturating_mul(count))?;
    let repeated = values::string(state, text.repeat(count));
    give(state, repeated)
}

fn format(state: &mut State) -> Returned {
    let template = text_argument(state, 1)?;
    let (mut rest, mut position, mut bytes) = (&*template, 1, template.len());
    while let Some(percent) = memchr::memchr(b'%', rest) {
        let is_modifier = |byte: &&u8| b"-+ #.0123456789".contains(byte);
        rest = &rest[percent + 1..];
        let modifiers;
        (modifiers, rest) = rest.split_at(rest.iter().take_while(is_modifier).count());
        let numbers =
            &modifiers[modifiers.iter().take_while(|&&byte| byte < b'.' || byte == b'0').count()..];
        if numbers.split(|&byte| byte == b'.').any(|digits| digits.len() > MAX_FORMAT_DIGITS) {
            return Err(runtime_error("invalid format (width or precision too long)"));
        }
        let Some((&conversion, after)) = rest.split_first() else { break };
        rest = after;
        position += usize::from(conversion != b'%');
        let growth = match conversion {
            b'%' => 0,
            b's' => text_argument(state, position)?.len(),
            b'q' => text_argument(state, position)?.len().saturating_mul(MAX_QUOTED_BYTES_PER_BYTE),
            other if b"cdiouxXeEfgG".contains(&other) => state.check_number(position).map(|_| 0)?,
            other => {
                let option = other.escape_ascii();
                return Err(runtime_error(format!("invalid option '%{option}' to 'format'")));
            }
        };
        bytes = bytes.saturating_add(growth);
    }
    memory::reserve(state, bytes)?;
    string::str_format(state)
}

fn gsub(state: &mut State) -> Returned {
    let subject_len = text_argument(state, 1)?.len();
    let replacement = match argument(state, 3) {
        source @ (Val::Function(_) | Val::Table(_)) => {
            let tally = values::new_table(state, 2, 0);
            values::set(state, tally, Val::Num(SOURCE as f64), source);
            values::closure(state, metered_replacement, &[Val::Table(tally)])
        }
        Val::Str(_) | Val::Num(_) => {
            reserve_for_template(state, subject_len)?;
            let template = state.check_string(3)?;
            values::string(state, template)
        }
        _ => return Err(state.arg_error(3, "string/function/table expected")),
    };
    state.stack_set(state.base + 2, replacement);
    string::str_gsub(state)
}

/// Matches do not overlap, so each `%1` of a template adds at most the subject once over.
fn reserve_for_template(state: &mut State, subject_len: usize) -> LuaResult<()> {
    let template = text_argument(state, 3)?;
    let (template_len, captures) = (template.len(), memchr::memchr_iter(b'%', &template).count());
    let bound = |matches: usize| {
        matches
            .saturating_mul(template_len)
            .saturating_add(subject_len.saturating_mul(captures + 1))
    };
    if memory::used(state).saturating_add(bound(subject_len + 1)) <= memory::limit(state) {
        return memory::reserve(state, subject_len);
    }
    // It would not fit if everything matched, so a dry run counts the matches.
    let (top, template, nothing) = (state.top, argument(state, 3), values::string(state, ""));
    state.stack_set(state.base + 2, nothing);
    string::str_gsub(state)?;
    let matches = state.pop().as_number().unwrap_or_default() as usize;
    state.stack_set(state.base + 2, template);
    state.top = top;
    memory::reserve(state, bound(matches))
}

/// The items of a tally: the script's function or table, and how much it has given so far.
const SOURCE: i64 = 1;
const TOTAL_BYTES: i64 = 2;

fn metered_replacement(state: &mut State) -> Returned {
    let Val::Table(tally) = values::upvalue(state) else { return Ok(0) };
    let replacement = match values::item(state, tally, SOURCE) {
        table @ Val::Table(_) => state.gettable(table, argument(state, 1))?,
        function => values::call(state, function, &values::arguments(state).to_owned())?,
    };
    let len = match values::text(state, replacement) {
        Some(text) => text.len(),
        None if !replacement.is_truthy() => 0,
        None => {
            let kind = replacement.type_name();
            return Err(runtime_error(format!("invalid replacement value (a {kind})")));
        }
    };
    let total = values::item(state, tally, TOTAL_BYTES).as_number().unwrap_or(0.0) + len as f64;
    values::set(state, tally, Val::Num(TOTAL_BYTES as f64), Val::Num(total));
    if total > memory::limit(state) as f64 {
        return Err(rilua::LuaError::Memory);
    }
    give(state, replacement)
}
