//! Facts about values. Each command has its own answers for a key or a legacy path that is missing.

use ruddle_json::{Kind, Number, Seed, Value};

use super::arguments::{PathText, integer, operand, text, wrong_arity};
use super::finding::Finder;
use super::{NO_ARRAY, NO_KEY, NO_PATH, NO_STRING, read, reader};
use crate::commands::args::Keyword;
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::resp::Writer;

pub const ROWS: &[Row<Handler>] = &[
    inquiry("json.type").summary("Returns the type of each value at a path.").run(type_of),
    inquiry("json.strlen")
        .summary("Returns the length in bytes of each string at a path.")
        .run(|cx, args| ask(cx, args, &STRING_LENGTH)),
    inquiry("json.arrlen")
        .summary("Returns the length of each array at a path.")
        .run(|cx, args| ask(cx, args, &ARRAY_LENGTH)),
    inquiry("json.objlen")
        .summary("Counts the members of each object at a path.")
        .run(|cx, args| ask(cx, args, &OBJECT_LENGTH)),
    inquiry("json.objkeys")
        .summary("Returns the names of the members of each object at a path.")
        .run(|cx, args| ask(cx, args, &OBJECT_NAMES)),
    reader("json.arrindex", -4)
        .syntax("key path value [start:int [stop:int]]")
        .summary("Finds the first place of a value in each array at a path.")
        .run(arrindex),
    command("json.debug", -2, READONLY)
        .syntax("(MEMORY key [path]|HELP)")
        .summary("Returns the bytes that each value at a path takes.")
        .key_spec(KeyStart::After("MEMORY", 1), KeySpec::ONE, RO)
        .run(debug),
];

const NO_OBJECT: Error = Error::fixed("ERR Path does not exist or not an object");

const fn inquiry(name: &'static str) -> Spec {
    reader(name, -2).syntax("key [path]")
}

struct Question<'a> {
    /// The kind that it is about, and the error if a legacy path finds another.
    about: Option<(Kind, Error)>,
    /// For a JSONPath, if the key is missing. With a legacy path that gives a null.
    without_key: Option<Error>,
    /// Whether a legacy path that is malformed or finds nothing gives a null.
    forgives_path: bool,
    answer: &'a dyn Fn(&mut Writer, Value),
}

const STRING_LENGTH: Question = Question {
    about: Some((Kind::String, NO_STRING)),
    without_key: Some(NO_KEY),
    forgives_path: false,
    answer: &write_len,
};

const ARRAY_LENGTH: Question = Question {
    about: Some((Kind::Array, NO_ARRAY)),
    without_key: Some(NO_KEY),
    forgives_path: false,
    answer: &write_len,
};

const OBJECT_LENGTH: Question = Question {
    about: Some((
        Kind::Object,
        Error::fixed("WRONGTYPE wrong type of path value - expected object"),
    )),
    without_key: Some(NO_OBJECT),
    forgives_path: true,
    answer: &write_len,
};

const OBJECT_NAMES: Question = Question {
    about: Some((Kind::Object, NO_OBJECT)),
    without_key: Some(NO_KEY),
    forgives_path: true,
    answer: &|reply, object| {
        reply.array(object.len());
        object.entries().for_each(|member| reply.bulk_or_null(member.name()));
    },
};

fn write_len(reply: &mut Writer, value: Value) {
    reply.count(value.len());
}

fn ask(cx: &mut Context, args: Args, question: &Question) -> Outcome {
    let path = PathText::optional(args.get(2))?;
    match (read(&mut cx.db, args[1])?, &question.without_key) {
        (Some(root), _) => return answer(cx.reply, root, path, question),
        (None, Some(error)) if !path.is_legacy() => return Err(error.clone()),
        (None, _) => cx.reply.null(),
    }
    Ok(())
}

fn answer(reply: &mut Writer, root: Value, path: PathText, question: &Question) -> Outcome {
    let objection =
        |value: Value| question.about.as_ref().filter(|(kind, _)| value.kind() != *kind);
    let mut finder = Finder::new(root);
    if !path.is_legacy() {
        let found = finder.select(&path.parse()?)?;
        reply.array(found.values().len());
        for &value in found.values() {
            if objection(value).is_some() { reply.null() } else { (question.answer)(reply, value) }
        }
        return Ok(());
    }
    let found = match path.parse() {
        Ok(path) => finder.first(&path)?.ok_or(NO_PATH),
        Err(malformed) => Err(malformed),
    };
    match found {
        Ok(value) => match objection(value) {
            Some((_, error)) => return Err(error.clone()),
            None => (question.answer)(reply, value),
        },
        Err(_) if question.forgives_path => reply.null(),
        Err(error) => return Err(error),
    }
    Ok(())
}

fn type_of(cx: &mut Context, args: Args) -> Outcome {
    let answer = &|reply: &mut Writer, value: Value| {
        reply.bulk(match (value.kind(), value.as_number()) {
            (Kind::Null, _) => "null",
            (Kind::Bool, _) => "boolean",
            (Kind::Number, Some(Number::Float(..))) => "number",
            (Kind::Number, _) => "integer",
            (Kind::String, _) => "string",
            (Kind::Array, _) => "array",
            (Kind::Object, _) => "object",
        });
    };
    if cx.reply.is_resp3() {
        cx.reply.array(1);
    }
    ask(cx, args, &Question { about: None, without_key: None, forgives_path: true, answer })
}

/// A start past the end means the last element, and a stop of zero means the end.
fn arrindex(cx: &mut Context, args: Args) -> Outcome {
    let (path, wanted) = (PathText::new(args[2])?, text(args[3])?);
    let [start, stop] = [4, 5].map(|at| args.get(at).map_or(Ok(0), |bound| integer(bound)));
    let (start, stop) = (start?, stop?);
    if args.len() > 6 {
        return Err(wrong_arity(args));
    }
    let wanted = operand(wanted, Seed(cx.db.seed()))?;
    let find = &|reply: &mut Writer, array: Value| {
        let start = super::arrays::clamp_to_element(start, array.len());
        let stop = if stop > 0 { stop } else { array.len() as i64 + stop };
        let mut searched = (start as i64..stop).zip(array.entries_from(start));
        let found = searched.find(|(_, element)| element.value.is_identical(wanted.value()));
        reply.int(found.map_or(-1, |(index, _)| index));
    };
    let other_kind = Error::fixed("WRONGTYPE wrong type of path value - expected array");
    let about = Some((Kind::Array, other_kind));
    let question = Question { about, without_key: None, forgives_path: false, answer: find };
    answer(cx.reply, read(&mut cx.db, args[1])?.ok_or(NO_PATH)?, path, &question)
}

fn debug(cx: &mut Context, args: Args) -> Outcome {
    match &*Keyword::new(args[1]) {
        "MEMORY" => {
            let key = args.get(2).ok_or_else(|| wrong_arity(args))?;
            let path = PathText::optional(args.get(3))?;
            let measure = &|reply: &mut Writer, value: Value| reply.count(value.bytes());
            let question =
                Question { about: None, without_key: None, forgives_path: false, answer: measure };
            match read(&mut cx.db, key)? {
                Some(root) => answer(cx.reply, root, path, &question)?,
                None if path.is_legacy() => cx.reply.count(0),
                None => cx.reply.array(0),
            }
        }
        "HELP" => {
            let lines = [
                "MEMORY <key> [path] - reports memory usage",
                "HELP                - this message",
            ];
            cx.reply.bulk_array(lines.iter());
        }
        "DEFRAG_INFO" => return Err(Error::fixed("ERR JSON.DEBUG DEFRAG_INFO is not supported")),
        _ => return Err(Error::fixed("ERR unknown subcommand - try `JSON.DEBUG HELP`")),
    }
    Ok(())
}
