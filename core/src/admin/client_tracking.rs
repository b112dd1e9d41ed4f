//! CLIENT TRACKING and its companions.

use std::collections::BTreeSet;
use std::ops::Bound::{Included, Unbounded};

use super::client::{FLAGS, on_or_off};
use crate::commands::args::{Keyword, Options, int};
use crate::commands::spec::*;
use crate::commands::{Args, Error, Outcome};
use crate::engine::description::redirect_number;
use crate::engine::tracking::{Mode, Tracker};
use crate::engine::{Builtin, ClientId, Engine};

pub const ROWS: &[Row<Builtin>] = &[
    command("client|tracking", -3, FLAGS)
        .syntax("(ON|OFF) [REDIRECT client-id:int] [PREFIX prefix]... [BCAST] [OPTIN] [OPTOUT] [NOLOOP]")
        .summary("Has the connection told when keys that it may have cached change.")
        .run(tracking),
    command("client|caching", 3, FLAGS)
        .syntax("(YES|NO)")
        .summary("Says whether to track the keys of the next command, under OPTIN or OPTOUT.")
        .run(caching),
    command("client|getredir", 2, FLAGS)
        .summary("Returns the connection that gets this one's invalidations.")
        .run(getredir),
    command("client|trackinginfo", 2, FLAGS)
        .summary("Describes how the connection tracks keys.")
        .run(trackinginfo),
];

type Prefixes = BTreeSet<Box<[u8]>>;

fn tracking(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let (mut tracker, mut prefixes) = (Tracker::default(), Vec::new());
    let (mut is_broadcast, mut opts_in, mut opts_out) = (false, false, false);
    let mut options = Options::new(&args[3..]);
    while let Some(option) = options.keyword() {
        match &*option {
            "REDIRECT" => {
                let number = options.value()?;
                if tracker.redirect.is_some() {
                    return Err(Error::fixed(
                        "ERR A client can only redirect to a single other client",
                    ));
                }
                let missing = Error::fixed("ERR The client ID you want redirect to does not exist");
                tracker.redirect =
                    Some(super::client::numbered(engine, int(number)?).ok_or(missing)?);
            }
            "PREFIX" => prefixes.push(options.value()?),
            "BCAST" => is_broadcast = true,
            "OPTIN" => opts_in = true,
            "OPTOUT" => opts_out = true,
            "NOLOOP" => tracker.skips_own = true,
            _ => return Err(Error::SYNTAX),
        }
    }
    if !on_or_off(args[2])? {
        engine.stop_tracking(id);
        engine.clients[id].reply.ok();
        return Ok(());
    }

    let earlier = engine.tracking.trackers.get(&id);
    let cannot_switch = |what: &str| {
        Error::new(format!(
            "ERR You can't switch {what} before disabling tracking for this client, and then \
             re-enabling it with a different mode."
        ))
    };
    if !is_broadcast && !prefixes.is_empty() {
        return Err(Error::fixed("ERR PREFIX option requires BCAST mode to be enabled"));
    } else if earlier.is_some_and(|earlier| (earlier.mode == Mode::Broadcast) != is_broadcast) {
        return Err(cannot_switch("BCAST mode on/off"));
    }
    tracker.mode = match (is_broadcast, opts_in, opts_out) {
        (false, false, false) => Mode::EveryRead,
        (false, true, false) => Mode::OptIn,
        (false, false, true) => Mode::OptOut,
        (true, false, false) => Mode::Broadcast,
        (true, ..) => {
            return Err(Error::fixed("ERR OPTIN and OPTOUT are not compatible with BCAST"));
        }
        _ => return Err(Error::fixed("ERR You can't specify both OPTIN mode and OPTOUT mode")),
    };
    if let (Some(Mode::OptIn), Mode::OptOut) | (Some(Mode::OptOut), Mode::OptIn) =
        (earlier.map(|earlier| earlier.mode), tracker.mode)
    {
        return Err(cannot_switch("OPTIN/OPTOUT mode"));
    }
    for prefix in prefixes {
        if let Some(existing) = earlier.and_then(|earlier| overlapping(&earlier.prefixes, prefix)) {
            return Err(overlap(prefix, "an existing", existing));
        } else if let Some(provided) = overlapping(&tracker.prefixes, prefix) {
            return Err(overlap(provided, "another provided", prefix));
        }
        tracker.prefixes.insert(prefix.into());
    }
    if is_broadcast && tracker.prefixes.is_empty() {
        tracker.prefixes.insert(Box::default());
    }
    engine.start_tracking(id, tracker);
    engine.clients[id].reply.ok();
    Ok(())
}

/// Among prefixes that do not overlap each other, only a neighbour can overlap a new one.
fn overlapping<'a>(known: &'a Prefixes, new: &[u8]) -> Option<&'a [u8]> {
    let before = known.range::<[u8], _>((Unbounded, Included(new))).next_back();
    let after = known.range::<[u8], _>((Included(new), Unbounded)).next();
    let mut neighbours = before.into_iter().chain(after).map(|prefix| &**prefix);
    neighbours.find(|prefix| new.starts_with(prefix) || prefix.starts_with(new))
}

fn overlap(prefix: &[u8], kind: &str, other: &[u8]) -> Error {
    let start = Error::quoting("ERR Prefix '", prefix, &format!("' overlaps with {kind} prefix "));
    let end = Error::quoting("'", other, "'. Prefixes for a single client must not overlap.");
    Error::new([start.text(), end.text()].concat())
}

fn caching(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let tracker = engine.tracking.trackers.get_mut(&id).ok_or(Error::fixed(
        "ERR CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or \
         OPTOUT mode enabled",
    ))?;
    let answer = Keyword::new(args[2]);
    let (mode, name) = match &*answer {
        "YES" => (Mode::OptIn, "OPTIN"),
        "NO" => (Mode::OptOut, "OPTOUT"),
        _ => return Err(Error::SYNTAX),
    };
    if tracker.mode != mode {
        return Err(Error::new(format!(
            "ERR CLIENT CACHING {} is only valid when tracking is enabled in {name} mode.",
            &*answer
        )));
    }
    tracker.has_exception = true;
    engine.clients[id].reply.ok();
    Ok(())
}

fn getredir(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    let number = redirect_number(engine, id);
    engine.clients[id].reply.int(number);
    Ok(())
}

fn trackinginfo(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    let (redirect, off) = (redirect_number(engine, id), Tracker::default());
    let found = engine.tracking.trackers.get(&id);
    let tracker = found.unwrap_or(&off);
    let mut flags = vec![if found.is_some() { "on" } else { "off" }];
    flags.extend(match (tracker.mode, tracker.has_exception) {
        (Mode::EveryRead, _) => &[][..],
        (Mode::Broadcast, _) => &["bcast"],
        (Mode::OptIn, false) => &["optin"],
        (Mode::OptIn, true) => &["optin", "caching-yes"],
        (Mode::OptOut, false) => &["optout"],
        (Mode::OptOut, true) => &["optout", "caching-no"],
    });
    flags.extend(tracker.skips_own.then_some("noloop"));
    flags.extend(tracker.is_redirect_broken.then_some("broken_redirect"));

    let reply = &mut engine.clients[id].reply;
    reply.map(3);
    reply.bulk("flags");
    reply.set(flags.len());
    flags.iter().for_each(|flag| reply.bulk(flag));
    reply.bulk("redirect");
    reply.int(redirect);
    reply.bulk("prefixes");
    reply.bulk_array(tracker.prefixes.iter());
    Ok(())
}
