//! The `redis` table.

use log::Level;
use ruddle_lua::Native::Leaf;
use ruddle_lua::{Error, Lua, Result, Returned, TableRef, Value};

use super::run::{self, Run};
use super::{Digest, REDIS_VERSION, REDIS_VERSION_NUMBER, replies};
use crate::resp::Protocol;
use crate::text::{FloatText, IntText};

/// Most commands have no more words than the first. Past the second, their list is on the heap.
const FEW_WORDS: usize = 6;
const MANY_WORDS: usize = 32;
/// What a command counts as towards the next look at the time, in Lua's instructions.
const STEPS_PER_COMMAND: usize = 32;
/// Whole numbers up to this are arguments without an exponent.
const MAX_PLAIN_INTEGER: f64 = (1u64 << 62) as f64;

const MAX_LOG_BYTES: usize = 16 * 1024;
const LOG_LEVELS: [(&str, Level); 4] = [
    ("LOG_DEBUG", Level::Trace),
    ("LOG_VERBOSE", Level::Debug),
    ("LOG_NOTICE", Level::Info),
    ("LOG_WARNING", Level::Warn),
];

pub(super) const TO_LOG: u8 = 1;
pub(super) const TO_REPLICAS: u8 = 2;
const DESTINATIONS: [(&str, u8); 5] = [
    ("REPL_NONE", 0),
    ("REPL_AOF", TO_LOG),
    ("REPL_REPLICA", TO_REPLICAS),
    ("REPL_SLAVE", TO_REPLICAS),
    ("REPL_ALL", TO_LOG | TO_REPLICAS),
];

fn common(lua: &mut Lua, functions: &[&str]) -> TableRef {
    let table = lua.table(0, 0);
    run::define(lua, table, functions);
    for (number, (name, _)) in LOG_LEVELS.iter().enumerate() {
        lua.define_named(table, name, number.into());
    }
    let version = lua.string(REDIS_VERSION);
    lua.define_named(table, "REDIS_VERSION", version);
    lua.define_named(table, "REDIS_VERSION_NUM", f64::from(REDIS_VERSION_NUMBER).into());
    table
}

/// As a library sees it while it is loaded.
pub fn for_loading(lua: &mut Lua) -> TableRef {
    common(lua, &["register_function", "log"])
}

pub fn for_functions(lua: &mut Lua) -> TableRef {
    let commands = ["call", "pcall", "setresp", "set_repl", "acl_check_cmd"];
    let table = common(lua, &["error_reply", "status_reply", "sha1hex", "log"]);
    run::define(lua, table, &commands);
    for (name, bits) in DESTINATIONS {
        lua.define_named(table, name, i32::from(bits).into());
    }
    table
}

/// The extra functions answer as Redis does outside a debugging session.
pub fn for_scripts(lua: &mut Lua) -> TableRef {
    let table = for_functions(lua);
    let extras = [
        ("replicate_commands", Leaf(|lua| lua.give(true))),
        ("breakpoint", Leaf(|lua| lua.give(false))),
        ("debug", Leaf(|_| Ok(0))),
    ];
    lua.define_all(table, &extras, &[]);
    table
}

/// Raises an error reply, whose `text` starts with its code.
pub fn throw(lua: &mut Lua, run: &Run, text: &str) -> Error {
    Error::thrown(replies::error_table(lua, run.tags, text.as_bytes()))
}

fn give_error(lua: &mut Lua, run: &Run, text: &[u8]) -> Returned {
    let error = replies::error_table(lua, run.tags, text);
    lua.give(error)
}

/// Presents the arguments as a command. Strings are used where they lie.
#[inline]
fn with_words<T>(
    lua: &Lua,
    digits: &mut Vec<u8>,
    work: impl FnOnce(&[&[u8]]) -> T,
) -> std::result::Result<T, &'static str> {
    let (mut few, mut many, mut spilled);
    let words: &mut [&[u8]] = match lua.argument_count() {
        0 => return Err("ERR Please specify at least one argument for this redis lib call"),
        count @ ..=FEW_WORDS => {
            few = [&[][..]; FEW_WORDS];
            &mut few[..count]
        }
        count @ ..=MANY_WORDS => {
            many = [&[][..]; MANY_WORDS];
            &mut many[..count]
        }
        count => {
            spilled = vec![&[][..]; count];
            &mut spilled
        }
    };
    digits.clear();
    for (word, &argument) in words.iter_mut().zip(lua.arguments()) {
        match (lua.bytes_of(argument), argument.as_number()) {
            (Some(bytes), _) => *word = bytes,
            (_, Some(number)) => spell(number, digits),
            _ => return Err("ERR Lua redis lib command arguments must be strings or integers"),
        }
    }
    let mut rest = &digits[..];
    for (word, argument) in words.iter_mut().zip(lua.arguments()) {
        let Some((&len, after)) = rest.split_first() else { break };
        if argument.is_number() {
            (*word, rest) = after.split_at(len.into());
        }
    }
    Ok(work(words))
}

/// Adds a number's length and its text.
fn spell(number: f64, digits: &mut Vec<u8>) {
    let is_plain = number.abs() <= MAX_PLAIN_INTEGER && number as i64 as f64 == number;
    let text: &[u8] = match number {
        _ if is_plain => &IntText::new(number as i64),
        _ if number.is_nan() && number.is_sign_negative() => b"-nan",
        _ => &FloatText::new(number),
    };
    digits.push(text.len() as u8);
    digits.extend_from_slice(text);
}

pub fn call(lua: &mut Lua, run: &mut Run, raises_errors: bool) -> Returned {
    let (host, protocol, readers) = (&mut *run.host, run.protocol, run.readers);
    let (mut bytes, max_bytes) = (0, lua.memory_limit());
    // Thousands of words may all be one long string.
    let send = |words: &[&[u8]]| {
        bytes = words.iter().fold(0, |sum: usize, word| sum.saturating_add(word.len()));
        (bytes <= max_bytes).then(move || { host }.call(words, protocol, readers))
    };
    let mut reply = match with_words(lua, run.digits, send) {
        Ok(reply) => reply.ok_or_else(Error::memory)?,
        Err(text) if raises_errors => return Err(throw(lua, run, text)),
        Err(text) => return give_error(lua, run, text.as_bytes()),
    };
    lua.spend(STEPS_PER_COMMAND + bytes / 16);
    let is_error = reply.starts_with(b"-");
    replies::push(lua, run.tags, &mut reply, protocol)?;
    if is_error && raises_errors { Err(Error::thrown(lua.pop())) } else { Ok(1) }
}

const NOT_ONE_STRING: &[u8] = b"ERR wrong number or type of arguments";

fn only_string(lua: &Lua) -> Option<Value> {
    Some(lua.argument(1)).filter(|text| text.is_string() && lua.argument_count() == 1)
}

pub fn error_reply(lua: &mut Lua, run: &mut Run) -> Returned {
    let Some(text) = only_string(lua).and_then(|text| lua.bytes_of(text)) else {
        return give_error(lua, run, NOT_ONE_STRING);
    };
    let text = text.strip_prefix(b"-").unwrap_or(text);
    let (code, message) = match memchr::memchr(b' ', text) {
        Some(space) => (&text[..space], &text[space + 1..]),
        None => (&b"ERR"[..], text),
    };
    let text = [code, b" ", replies::trim_line_ends(message)].concat();
    lua.reserve(text.len())?;
    give_error(lua, run, &text)
}

pub fn status_reply(lua: &mut Lua, run: &mut Run) -> Returned {
    let Some(text) = only_string(lua) else { return give_error(lua, run, NOT_ONE_STRING) };
    let status = replies::tagged(lua, run.tags.ok, text);
    lua.give(status)
}

pub fn sha1hex(lua: &mut Lua, run: &mut Run) -> Returned {
    let [value] = *lua.arguments() else {
        return Err(throw(lua, run, "ERR wrong number of arguments"));
    };
    let text = lua.text_of(value).unwrap_or_default();
    let (digest, len) = (Digest::of(&text), text.len());
    lua.spend(len);
    lua.give_string(&digest.0)
}

/// What is not a number counts as zero.
fn only_integer(lua: &mut Lua, run: &Run, function: &str) -> Result<i64> {
    match lua.argument_count() {
        1 => Ok(lua.integer_argument(1).unwrap_or(0)),
        _ => Err(throw(lua, run, &format!("ERR redis.{function}() requires one argument."))),
    }
}

pub fn setresp(lua: &mut Lua, run: &mut Run) -> Returned {
    run.protocol = match only_integer(lua, run, "setresp")? {
        2 => Protocol::Resp2,
        3 => Protocol::Resp3,
        _ => return Err(throw(lua, run, "ERR RESP version must be 2 or 3.")),
    };
    Ok(0)
}

pub fn set_repl(lua: &mut Lua, run: &mut Run) -> Returned {
    let Ok(destinations @ ..=3) = u8::try_from(only_integer(lua, run, "set_repl")?) else {
        let text = "ERR Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or \
                    REPL_NONE.";
        return Err(throw(lua, run, text));
    };
    run.readers = destinations;
    Ok(0)
}

pub fn acl_check_cmd(lua: &mut Lua, run: &mut Run) -> Returned {
    let verdict = with_words(lua, run.digits, |words| {
        run.host.accepts(words).map(|fits| fits.then(|| run.host.permits(words)))
    });
    lua.spend(STEPS_PER_COMMAND * lua.argument_count());
    let refusal = match verdict {
        Ok(Some(Some(is_permitted))) => return lua.give(is_permitted),
        Ok(Some(None)) => "ERR Wrong number of args for redis.acl_check_cmd()",
        Ok(None) => "ERR Invalid command passed to redis.acl_check_cmd()",
        Err(text) => text,
    };
    Err(throw(lua, run, refusal))
}

pub fn log(lua: &mut Lua, run: &mut Run) -> Returned {
    if lua.argument_count() < 2 {
        return Err(throw(lua, run, "ERR redis.log() requires two arguments or more."));
    }
    let Ok(number) = lua.integer_argument(1) else {
        return Err(throw(lua, run, "ERR First argument must be a number (log level)."));
    };
    let Some(&(_, level)) = usize::try_from(number).ok().and_then(|at| LOG_LEVELS.get(at)) else {
        return Err(throw(lua, run, "ERR Invalid log level."));
    };
    if log::log_enabled!(level) {
        let parts: Vec<_> = lua.arguments()[1..].iter().filter_map(|&it| lua.text_of(it)).collect();
        let spaced = parts.iter().flat_map(|part| b" ".iter().chain(&**part)).skip(1);
        let line: Vec<u8> = spaced.copied().take(MAX_LOG_BYTES).collect();
        // A line end would forge a second entry.
        log::log!(level, "{}", String::from_utf8_lossy(&line).replace(char::is_control, " "));
        lua.spend(STEPS_PER_COMMAND + line.len());
    }
    Ok(0)
}
