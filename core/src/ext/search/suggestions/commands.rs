//! FT.SUGADD and its family. As in Redis, no keyspace event is raised.

use ruddle_search::suggest::{Suggestion, Suggestions};
use ruddle_search::{BadWord, Code, Words};

use super::SuggestionsMut;
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::text::parse_float;

pub const ROWS: &[Row<Handler>] = &[
    command("ft.sugadd", -4, WRITE | DENY_OOM)
        .syntax("key string score:float [INCR] [PAYLOAD payload]")
        .summary("Adds a suggestion or changes its score, and gives how many there are.")
        .key(1, RW | ACCESS | UPDATE)
        .run(add),
    command("ft.sugget", -3, READONLY)
        .syntax("key prefix [FUZZY] [WITHSCORES] [WITHPAYLOADS] [TRIM] [MAX max:int]")
        .summary("Gives the best suggestions that start with a prefix.")
        .key(1, RO | ACCESS)
        .run(get),
    command("ft.sugdel", 3, WRITE)
        .syntax("key string")
        .summary("Removes a suggestion, and says whether it was there.")
        .key(1, RW | ACCESS | DELETE)
        .run(delete),
    command("ft.suglen", 2, READONLY)
        .syntax("key")
        .summary("Gives the number of suggestions.")
        .key(1, RO | ACCESS)
        .run(|cx, args| {
            cx.reply.count(cx.db.read::<&Suggestions>(args[1])?.map_or(0, Suggestions::len));
            Ok(())
        }),
];

const BAD_SCORE: Error = Error::fixed("ERR invalid score");
/// TRIM leaves out those that score so many times less than the best.
const TRIM_FACTOR: f32 = 10.0;
const MAX_PREFIX_BYTES: usize = 199;

fn add(cx: &mut Context, args: Args) -> Outcome {
    let (text, mut words) = (args[2], Words(&args[4..]));
    let (mut is_increment, mut payload) = (false, &b""[..]);
    while let Some(word) = words.peek() {
        if words.take("INCR") {
            is_increment = true;
        } else if words.take("PAYLOAD") {
            let missing = |bad: BadWord| Error::quoting("Invalid payload: ", b"", bad.text());
            payload = words.word().map_err(missing)?;
        } else {
            return Err(Error::quoting("Unknown argument `", word, "`"));
        }
    }
    let mut suggestions = cx.db.edit_or_create::<SuggestionsMut>(args[1])?;
    let given = parse_float(args[3]).ok_or(BAD_SCORE)? as f32;
    Suggestions::check_length(text)?;
    if given != 0.0 && !text.is_empty() {
        let mut new = Suggestion::new(text, given, payload);
        if let Some(former) = suggestions.get().get(text) {
            new.score += if is_increment { former.score } else { 0.0 };
            new.payload = if payload.is_empty() { former.payload.clone() } else { new.payload };
        }
        if new.score.is_nan() {
            return Err(BAD_SCORE);
        }
        suggestions.change().insert(new);
    }
    cx.reply.count(suggestions.get().len());
    Ok(())
}

fn delete(cx: &mut Context, args: Args) -> Outcome {
    let holder =
        cx.db.edit::<SuggestionsMut>(args[1])?.filter(|it| it.get().get(args[2]).is_some());
    cx.reply.flag(holder.map(|mut it| it.change().remove(args[2])).is_some());
    Ok(())
}

fn get(cx: &mut Context, args: Args) -> Outcome {
    if args[2].len() > MAX_PREFIX_BYTES {
        return Err(Error::fixed("Invalid query length"));
    }
    let refusal = |before, text| ruddle_search::Error::quoting(Code::ParseArgs, before, text, "");
    let (mut words, mut most) = (Words(&args[3..]), 5);
    let [mut is_fuzzy, mut has_scores, mut has_payloads, mut trims] = [false; 4];
    while let Ok(word) = words.word() {
        match &word.to_ascii_uppercase()[..] {
            b"FUZZY" => is_fuzzy = true,
            b"WITHSCORES" => has_scores = true,
            b"WITHPAYLOADS" => has_payloads = true,
            b"TRIM" => trims = true,
            b"OPTIMIZE" => {}
            b"MAX" => {
                let number = words.number().and_then(|it| match it as u32 {
                    0 => Err(BadWord::OutOfBounds),
                    count => Ok(count as usize),
                });
                most = number.map_err(|bad| refusal("MAX: ", bad.text().as_bytes()))?;
            }
            _ => return Err(refusal("Unrecognized argument: ", word).into()),
        }
    }
    let mut found = Vec::new();
    if let Some(suggestions) = cx.db.read::<&Suggestions>(args[1])? {
        found.extend(suggestions.complete(args[2], is_fuzzy)?.take(most));
    }
    if let Some(&(_, best)) = found.first().filter(|&&(_, best)| trims && best > 0.0) {
        found.retain(|&(_, score)| score >= best / TRIM_FACTOR);
    }
    cx.reply.array(found.len() * (1 + usize::from(has_scores) + usize::from(has_payloads)));
    for (suggestion, score) in found {
        cx.reply.bulk(&suggestion.text);
        if has_scores {
            cx.reply.double(score.into());
        }
        if has_payloads {
            cx.reply.bulk_or_null(Some(&suggestion.payload).filter(|it| !it.is_empty()));
        }
    }
    Ok(())
}
