//! The `redis` table.

use log::Level;
use rilua::{LuaError, LuaResult, Val};

use super::values::{self, Returned, State, TableRef, arguments, give};
use super::{Digest, REDIS_VERSION, REDIS_VERSION_NUMBER};
use super::{loan, memory, registration, replies};
use crate::resp::Protocol;
use crate::text::{FloatText, IntText};

/// A command with more words than this has its list of them on the heap.
const INLINE_WORDS: usize = 12;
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

fn common(state: &mut State) -> TableRef {
    let table = values::new_table(state, 0, 0);
    values::define(state, table, &[("log", log)]);
    for (number, (name, _)) in LOG_LEVELS.iter().enumerate() {
        values::set_field(state, table, name, Val::Num(number as f64));
    }
    let version = values::string(state, REDIS_VERSION);
    values::set_field(state, table, "REDIS_VERSION", version);
    values::set_field(state, table, "REDIS_VERSION_NUM", Val::Num(REDIS_VERSION_NUMBER.into()));
    table
}

/// As a library sees it while it is loaded.
pub fn for_loading(state: &mut State) -> TableRef {
    let table = common(state);
    values::define(state, table, &[("register_function", registration::register_function)]);
    table
}

pub fn for_functions(state: &mut State) -> TableRef {
    let table = common(state);
    values::define(
        state,
        table,
        &[
            ("call", |state| call(state, true)),
            ("pcall", |state| call(state, false)),
            ("error_reply", error_reply),
            ("status_reply", status_reply),
            ("sha1hex", sha1hex),
            ("setresp", setresp),
            ("set_repl", set_repl),
            ("acl_check_cmd", acl_check_cmd),
        ],
    );
    for (name, bits) in DESTINATIONS {
        values::set_field(state, table, name, Val::Num(bits.into()));
    }
    table
}

/// The extra functions answer as Redis does outside a debugging session.
pub fn for_scripts(state: &mut State) -> TableRef {
    let table = for_functions(state);
    values::define(
        state,
        table,
        &[
            ("replicate_commands", |state| give(state, Val::Bool(true))),
            ("breakpoint", |state| give(state, Val::Bool(false))),
            ("debug", |_| Ok(0)),
        ],
    );
    table
}

/// Raises an error reply, whose `text` starts with its code.
pub fn throw(state: &mut State, text: &str) -> LuaError {
    let error = replies::error_table(state, text.as_bytes());
    values::throw(state, Val::Table(error))
}

fn give_error(state: &mut State, text: &[u8]) -> Returned {
    let error = replies::error_table(state, text);
    give(state, Val::Table(error))
}

/// Presents the arguments as a command. Strings are used where they lie.
#[inline]
fn with_words<T>(
    state: &State,
    digits: &mut Vec<u8>,
    work: impl FnOnce(&[&[u8]]) -> T,
) -> Result<T, &'static str> {
    let arguments = arguments(state);
    if arguments.is_empty() {
        return Err("ERR Please specify at least one argument for this redis lib call");
    }
    digits.clear();
    for number in arguments.iter().filter_map(|argument| argument.as_number()) {
        if number.abs() <= MAX_PLAIN_INTEGER && number as i64 as f64 == number {
            digits.extend_from_slice(&IntText::new(number as i64));
        } else {
            digits.extend_from_slice(&FloatText::new(number));
        }
        digits.push(b' ');
    }
    let mut numbers = digits.split(|&byte| byte == b' ');
    let (mut inline, mut spilled) = ([&[][..]; INLINE_WORDS], Vec::new());
    let words = inline.get_mut(..arguments.len()).unwrap_or_else(|| {
        spilled.resize(arguments.len(), &[][..]);
        &mut spilled
    });
    for (word, &argument) in words.iter_mut().zip(arguments) {
        *word = match argument {
            Val::Num(_) => numbers.next(),
            _ => values::bytes(state, argument),
        }
        .ok_or("ERR Lua redis lib command arguments must be strings or integers")?;
    }
    Ok(work(words))
}

fn call(state: &mut State, raises_errors: bool) -> Returned {
    let (value, is_error) = loan::borrow(state, |state, run| {
        let (host, protocol, readers) = (&mut *run.host, run.protocol, run.readers);
        let send = move |words: &[&[u8]]| { host }.call(words, protocol, readers);
        match with_words(state, &mut run.digits, send) {
            Ok(mut reply) => {
                memory::reserve(state, reply.len())?;
                let is_error = reply.starts_with(b"-");
                Ok((replies::read(state, &mut reply, protocol)?, is_error))
            }
            Err(text) => Ok((Val::Table(replies::error_table(state, text.as_bytes())), true)),
        }
    })?;
    if is_error && raises_errors { Err(values::throw(state, value)) } else { give(state, value) }
}

const NOT_ONE_STRING: &[u8] = b"ERR wrong number or type of arguments";

fn error_reply(state: &mut State) -> Returned {
    let [text @ Val::Str(_)] = *arguments(state) else { return give_error(state, NOT_ONE_STRING) };
    let text = values::bytes(state, text).unwrap_or_default();
    let text = text.strip_prefix(b"-").unwrap_or(text);
    let (code, message) = match memchr::memchr(b' ', text) {
        Some(space) => (&text[..space], &text[space + 1..]),
        None => (&b"ERR"[..], text),
    };
    let text = [code, b" ", replies::trim_line_ends(message)].concat();
    give_error(state, &text)
}

fn status_reply(state: &mut State) -> Returned {
    let [text @ Val::Str(_)] = *arguments(state) else { return give_error(state, NOT_ONE_STRING) };
    let status = values::tagged(state, "ok", text);
    give(state, Val::Table(status))
}

fn sha1hex(state: &mut State) -> Returned {
    let [value] = *arguments(state) else {
        return Err(throw(state, "ERR wrong number of arguments"));
    };
    let digest = Digest::of(&values::text(state, value).unwrap_or_default());
    let hex = values::string(state, digest.0);
    give(state, hex)
}

/// What is not a number counts as zero.
fn only_integer(state: &mut State, function: &str) -> LuaResult<i64> {
    match arguments(state).len() {
        1 => Ok(state.check_integer(1).unwrap_or(0)),
        _ => Err(throw(state, &format!("ERR redis.{function}() requires one argument."))),
    }
}

fn setresp(state: &mut State) -> Returned {
    let protocol = match only_integer(state, "setresp")? {
        2 => Protocol::Resp2,
        3 => Protocol::Resp3,
        _ => return Err(throw(state, "ERR RESP version must be 2 or 3.")),
    };
    loan::borrow(state, |_, run| {
        run.protocol = protocol;
        Ok(0)
    })
}

fn set_repl(state: &mut State) -> Returned {
    let Ok(destinations @ ..=3) = u8::try_from(only_integer(state, "set_repl")?) else {
        let text = "ERR Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or \
                    REPL_NONE.";
        return Err(throw(state, text));
    };
    loan::borrow(state, |_, run| {
        run.readers = destinations;
        Ok(0)
    })
}

fn acl_check_cmd(state: &mut State) -> Returned {
    let verdict = loan::borrow(state, |state, run| {
        Ok(with_words(state, &mut run.digits, |words| {
            run.host.accepts(words).map(|fits| fits.then(|| run.host.permits(words)))
        }))
    })?;
    let refusal = match verdict {
        Ok(Some(Some(is_permitted))) => return give(state, Val::Bool(is_permitted)),
        Ok(Some(None)) => "ERR Wrong number of args for redis.acl_check_cmd()",
        Ok(None) => "ERR Invalid command passed to redis.acl_check_cmd()",
        Err(text) => text,
    };
    Err(throw(state, refusal))
}

fn log(state: &mut State) -> Returned {
    if arguments(state).len() < 2 {
        return Err(throw(state, "ERR redis.log() requires two arguments or more."));
    }
    let Ok(number) = state.check_integer(1) else {
        return Err(throw(state, "ERR First argument must be a number (log level)."));
    };
    let Some(&(_, level)) = usize::try_from(number).ok().and_then(|at| LOG_LEVELS.get(at)) else {
        return Err(throw(state, "ERR Invalid log level."));
    };
    if log::log_enabled!(level) {
        let parts = arguments(state)[1..].iter().filter_map(|&part| values::text(state, part));
        let parts: Vec<_> = parts.collect();
        let spaced = parts.iter().flat_map(|part| b" ".iter().chain(&**part)).skip(1);
        let line: Vec<u8> = spaced.copied().take(MAX_LOG_BYTES).collect();
        // A line end would forge a second entry.
        log::log!(level, "{}", String::from_utf8_lossy(&line).replace(char::is_control, " "));
    }
    Ok(0)
}
