//! The subcommands of DEBUG that tests and tools use. As in Redis, they are not rows of the table.

use core::net::SocketAddr;
use std::time::Duration;

use crate::commands::args::{count_from, float, int, is_keyword};
use crate::commands::spec::*;
use crate::commands::{Args, Error, Outcome};
use crate::config::storage::DebugAccess;
use crate::engine::{Builtin, ClientId, Engine};
use crate::formats::rdb::write::payload;
use crate::keyspace::Ttl;
use crate::resp::Writer;
use crate::text::glob_matches;
use crate::types::digest::Digest;

/// A payload has a type before its value, and a version and a checksum after it.
const PAYLOAD_FRAME_BYTES: usize = 1 + 2 + 8;
const GLOB_TRIALS: usize = 100_000;

pub const ROWS: &[Row<Builtin>] = &[command("debug", -2, ADMIN | NO_SCRIPT | LOADING | STALE)
    .syntax("subcommand [argument...]")
    .summary("Has the tools for tests that DEBUG HELP lists. It needs enable-debug-command.")
    .run(debug)];

/// The usage, the fewest and most arguments, a summary, and the handler.
type Subcommand = (&'static str, [usize; 2], &'static str, Builtin);

const SUBCOMMANDS: &[Subcommand] = &[
    ("DIGEST", [0, 0], "Returns Redis's digest of all the data.", digest),
    (
        "DIGEST-VALUE [key...]",
        [0, usize::MAX],
        "Returns Redis's digest of each value.",
        digest_value,
    ),
    ("ERROR text", [1, 1], "Returns the text as an error.", |_, _, args| Err(Error::new(args[2]))),
    ("HELP", [0, 0], "Lists the subcommands.", help),
    ("LOG text", [1, 1], "Writes the text to the log.", log),
    ("OBJECT key", [1, 1], "Describes how a value is kept.", object),
    ("PANIC", [0, 0], "Fails as a bug in the engine would.", |_, _, _| panic!("DEBUG PANIC")),
    ("POPULATE count [prefix [size]]", [1, 3], "Creates the keys prefix:0 and so on.", populate),
    ("PROTOCOL type", [1, 1], "Returns a sample of a type of reply.", protocol),
    ("RELOAD", [0, 0], "Saves a snapshot and loads it back.", |engine, id, _| engine.reload(id)),
    ("SET-ACTIVE-EXPIRE (0|1)", [1, 1], "With 0, keys expire only on access.", set_active_expire),
    ("SLEEP seconds", [1, 1], "Stops the whole server for a time.", sleep),
    ("STRINGMATCH-LEN", [0, 0], "Matches random patterns against random texts.", match_at_random),
];

fn debug(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let peer = &engine.clients[id].peer;
    let is_loopback = |address: SocketAddr| address.ip().to_canonical().is_loopback();
    let is_allowed = match engine.config.storage.debug_access {
        DebugAccess::Nobody => false,
        DebugAccess::Local => !peer.is_remote() || peer.address.parse().is_ok_and(is_loopback),
        DebugAccess::Everybody => true,
    };
    if !is_allowed {
        return Err(Error::fixed(
            "ERR DEBUG command not allowed. If the enable-debug-command option is set to \
             \"local\", you can run it from a local connection, otherwise you need to set this \
             option in the configuration file, and then restart the server.",
        ));
    }
    let fits = |(usage, [fewest, most], ..): &&Subcommand| {
        usage.split(' ').next().is_some_and(|name| is_keyword(args[1], name))
            && (*fewest..=*most).contains(&(args.len() - 2))
    };
    let (.., handler) =
        SUBCOMMANDS.iter().find(fits).ok_or_else(|| Error::subcommand_syntax(args))?;
    handler(engine, id, args)
}

fn help(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    let reply = &mut engine.clients[id].reply;
    reply.array(1 + 2 * SUBCOMMANDS.len());
    reply.status("DEBUG <subcommand> [<arg> [value] [opt] ...]. Subcommands are:");
    for (usage, _, summary, _) in SUBCOMMANDS {
        reply.status(usage);
        reply.status(&format!("    {summary}"));
    }
    Ok(())
}

fn digest(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    let mut digest = Digest::default();
    for index in 0..engine.config.databases {
        digest.add_database(index, engine.keyspace.db(index, &engine.config).records());
    }
    engine.clients[id].reply.status(&digest.to_string());
    Ok(())
}

fn digest_value(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let client = &mut engine.clients[id];
    let mut db = engine.keyspace.db(client.db, &engine.config);
    client.reply.array(args.len() - 2);
    for key in &args[2..] {
        let digest = db.peek(key).map(|record| Digest::default().with_value(record));
        client.reply.status(&digest.unwrap_or_default().to_string());
    }
    Ok(())
}

fn log(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    log::warn!("DEBUG LOG: {}", args[2].escape_ascii());
    engine.clients[id].reply.ok();
    Ok(())
}

fn object(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let client = &mut engine.clients[id];
    let mut db = engine.keyspace.db(client.db, &engine.config);
    let record = db.peek(args[2]).ok_or(Error::NO_SUCH_KEY)?;
    let (encoding, access) = (record.encoding(), record.access());
    let len = payload(record, true).len() - PAYLOAD_FRAME_BYTES;
    let idle = db.idle_seconds(access);
    // An address would help an attacker, and tell nobody else anything.
    client.reply.status(&format!(
        "Value refcount:1 encoding:{encoding} serializedlength:{len} lru:{access} \
         lru_seconds_idle:{idle}"
    ));
    Ok(())
}

fn populate(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let count = count_from(args[2], 0, Error::NOT_POSITIVE)?;
    let size = args.get(4).map_or(Ok(0), |size| count_from(size, 0, Error::NOT_POSITIVE))?;
    if size > engine.config.max_bulk_bytes() {
        return Err(Error::STRING_TOO_LONG);
    }
    let client = &mut engine.clients[id];
    let mut db = engine.keyspace.db(client.db, &engine.config);
    // About what a key and a short value take.
    if count.saturating_mul(size + 32) > db.room() {
        return Err(Error::DOES_NOT_FIT);
    }
    for number in 0..count {
        let key =
            [args.get(3).copied().unwrap_or(b"key"), format!(":{number}").as_bytes()].concat();
        if db.peek(&key).is_none() {
            let mut value = format!("value:{number}").into_bytes();
            value.resize(if size == 0 { value.len() } else { size }, 0);
            db.put_string(&key, &value, Ttl::Clear);
            db.log(&[b"SET", &key, &value]);
        }
    }
    client.reply.ok();
    Ok(())
}

fn protocol(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    const BIG_NUMBER: &str = "1234567999999999999999999999999999999";
    let reply = &mut engine.clients[id].reply;
    let three = |reply: &mut Writer, header: fn(&mut Writer, usize)| {
        header(reply, 3);
        (0..3).for_each(|number| reply.int(number));
    };
    match &*args[2].to_ascii_lowercase() {
        b"string" => reply.bulk("Hello World"),
        b"integer" => reply.int(12345),
        b"double" => reply.double_text(b"3.141"),
        b"bignum" if reply.is_resp3() => reply.safe_line(b'(', BIG_NUMBER.as_bytes()),
        b"bignum" => reply.bulk(BIG_NUMBER),
        b"null" => reply.null(),
        b"array" => three(reply, Writer::array),
        b"set" => three(reply, Writer::set),
        b"map" => {
            reply.map(3);
            for number in 0..3 {
                reply.int(number);
                reply.boolean(number == 1);
            }
        }
        b"attrib" => {
            if reply.is_resp3() {
                reply.raw(b"|1\r\n$14\r\nkey-popularity\r\n*2\r\n$7\r\nkey:123\r\n:90\r\n");
            }
            reply.bulk("Some real reply following the attribute");
        }
        b"push" if reply.is_resp3() => {
            reply.bulk("Some real reply following the push reply");
            engine.pubsub.defer(b">2\r\n$16\r\nserver-cpu-usage\r\n:42\r\n");
        }
        b"push" => return Err(Error::fixed("ERR RESP2 is not supported by this command")),
        b"verbatim" => reply.verbatim("This is a verbatim\nstring"),
        b"true" => reply.boolean(true),
        b"false" => reply.boolean(false),
        _ => {
            return Err(Error::fixed(
                "ERR Wrong protocol type name. Please use one of the following: \
                 string|integer|double|bignum|null|array|set|map|attrib|push|verbatim|true|false",
            ));
        }
    }
    Ok(())
}

fn set_active_expire(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    engine.sweeps = int(args[2])? != 0;
    engine.clients[id].reply.ok();
    Ok(())
}

fn sleep(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let duration = Duration::try_from_secs_f64(float(args[2])?).map_err(|_| Error::NOT_POSITIVE)?;
    engine.host.sleep.ok_or(Error::fixed("ERR an embedded database cannot sleep"))?(duration);
    engine.clients[id].reply.ok();
    Ok(())
}

fn match_at_random(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    const LETTERS: &[u8] = br"ab*?[]^-\";
    let rng = &mut engine.rng;
    let mut text = || (0..rng.usize(..32)).map(|_| LETTERS[rng.usize(..LETTERS.len())]).collect();
    for _ in 0..GLOB_TRIALS {
        let (pattern, subject): (Vec<_>, Vec<_>) = (text(), text());
        std::hint::black_box(glob_matches(&pattern, &subject));
    }
    engine.clients[id].reply.status("Apparently Redis did not crash: test passed");
    Ok(())
}
