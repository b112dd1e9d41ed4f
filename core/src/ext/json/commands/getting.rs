//! Reading values.

use ruddle_json::{Kind, Layout, Path, Printer};

use super::arguments::{PathText, text, wrong_arity};
use super::finding::{Finder, REPLY_TOO_LONG};
use super::replies::{Format, ONLY_RESP3, print_list, size_hint, write_bracketed};
use super::{NO_PATH, read, reader};
use crate::commands::args::Keyword;
use crate::commands::spec::*;
use crate::commands::{Args, Context, Handler, Outcome};
use crate::resp::Writer;

pub const ROWS: &[Row<Handler>] = &[
    reader("json.get", -2)
        .syntax(
            "key [INDENT indent] [NEWLINE newline] [SPACE space] [FORMAT (STRING|EXPAND1|EXPAND)] \
             [path...]",
        )
        .summary("Returns the values at some paths of a document, as JSON.")
        .run(get),
    command("json.mget", -3, READONLY)
        .syntax("key... path")
        .summary("Returns the values at one path of several documents, as JSON.")
        .keys(1, -2, 1, RO | ACCESS)
        .run(mget),
    reader("json.resp", -2)
        .syntax("key [path]")
        .summary("Returns the values at a path as nested replies.")
        .run(resp),
];

struct Request<'a> {
    /// Apart from the rest, so that the usual request allocates nothing.
    first_path: Option<PathText<'a>>,
    more_paths: Vec<PathText<'a>>,
    layout: Layout<'a>,
    format: Format,
}

impl<'a> Request<'a> {
    #[inline]
    fn parse(args: Args<'a>, is_resp3: bool) -> Outcome<Self> {
        let (first_path, more_paths, layout) = Default::default();
        let mut request = Self { first_path, more_paths, layout, format: Format::Text };
        let mut words = args[2..].iter().copied();
        while let Some(word) = words.next() {
            let mut value =
                || text(words.next().ok_or_else(|| wrong_arity(args))?).map(str::as_bytes);
            let keyword =
                word.first().is_some_and(u8::is_ascii_alphabetic).then(|| Keyword::new(word));
            match keyword.as_deref().unwrap_or_default() {
                "INDENT" => request.layout.indent = value()?,
                "NEWLINE" => request.layout.newline = value()?,
                "SPACE" => request.layout.space = value()?,
                "NOESCAPE" => {}
                "FORMAT" if !is_resp3 && request.first_path.is_none() => return Err(ONLY_RESP3),
                "FORMAT" => {
                    let format = Format::parse(value()?, b"STRING")?;
                    request.format = if is_resp3 { format } else { Format::Text };
                }
                _ if request.first_path.is_none() => {
                    request.first_path = Some(PathText::new(word)?)
                }
                _ => request.more_paths.push(PathText::new(word)?),
            }
        }
        Ok(request)
    }
}

fn get(cx: &mut Context, args: Args) -> Outcome {
    let Request { first_path, more_paths: mut paths, layout, format } =
        Request::parse(args, cx.reply.is_resp3())?;
    let path = first_path.unwrap_or(PathText::DEFAULT);
    let is_plain = paths.is_empty() && format == Format::Text;
    if !is_plain {
        paths.insert(0, path);
    }
    if !is_plain && format == Format::Text {
        let mut seen = cx.db.new_hasher().set();
        paths.retain(|path| seen.insert(path.0.as_bytes()));
    }
    let Some(root) = read(&mut cx.db, args[1])? else {
        cx.reply.null();
        return Ok(());
    };
    let mut finder = Finder::new(root);
    if is_plain {
        let is_found = write_text(cx.reply, &mut finder, &path.parse()?, path.is_legacy(), layout)?;
        return is_found.then_some(()).ok_or(NO_PATH);
    } else if format == Format::Text {
        return write_text_by_path(cx.reply, &mut finder, &paths, layout);
    }
    let (start, limit) = (cx.reply.mark(), finder.max_reply_bytes());
    cx.reply.array(paths.len());
    for path in paths {
        let found = path.parse().map_or(Ok(Default::default()), |path| finder.select(&path))?;
        cx.reply.array(found.values().len());
        for &value in found.values() {
            format.write(
                cx.reply,
                value,
                layout,
                limit.saturating_sub(cx.reply.len_since(start)),
            )?;
        }
    }
    Ok(())
}

/// Writes nothing, and says so, if a legacy path finds nothing.
#[inline]
fn write_text(
    reply: &mut Writer,
    finder: &mut Finder,
    path: &Path,
    is_legacy: bool,
    layout: Layout,
) -> Outcome<bool> {
    let limit = finder.max_reply_bytes();
    if is_legacy {
        let Some(value) = finder.first(path)? else { return Ok(false) };
        Format::Text.write(reply, value, layout, limit)?;
    } else {
        let found = finder.select(path)?;
        let mut printer = Printer::new(layout, size_hint(found.values()), limit);
        print_list(&mut printer, found.values()).ok_or(REPLY_TOO_LONG)?;
        reply.bulk(printer.text());
    }
    Ok(true)
}

/// An object with a member for each path that can be read. One JSONPath makes them all JSONPaths.
fn write_text_by_path(
    reply: &mut Writer,
    finder: &mut Finder,
    paths: &[PathText],
    layout: Layout,
) -> Outcome {
    let is_legacy = paths.iter().all(|path| path.is_legacy());
    let mut printer = Printer::new(layout, 256, finder.max_reply_bytes());
    printer.open(Kind::Object);
    for text in paths {
        let Ok(path) = text.parse() else { continue };
        let found = finder.select(&path)?;
        printer.begin_entry(Some(text.0.as_bytes())).ok_or(REPLY_TOO_LONG)?;
        let printed = match is_legacy {
            true => printer.value(*found.values().first().ok_or(NO_PATH)?),
            false => print_list(&mut printer, found.values()),
        };
        printed.ok_or(REPLY_TOO_LONG)?;
    }
    printer.close(Kind::Object).ok_or(REPLY_TOO_LONG)?;
    reply.bulk(printer.text());
    Ok(())
}

/// A key of another type is as good as missing, and a bad path finds nothing.
fn mget(cx: &mut Context, args: Args) -> Outcome {
    let (keys, text) = (&args[1..args.len() - 1], PathText::new(args[args.len() - 1])?);
    let path = text.parse();
    cx.reply.array(keys.len());
    for key in keys {
        let is_found = match (read(&mut cx.db, key), &path) {
            (Ok(Some(root)), Ok(path)) => write_text(
                cx.reply,
                &mut Finder::new(root),
                path,
                text.is_legacy(),
                Layout::default(),
            )?,
            _ => false,
        };
        if !is_found {
            cx.reply.null();
        }
    }
    Ok(())
}

fn resp(cx: &mut Context, args: Args) -> Outcome {
    let path = PathText::optional(args.get(2))?;
    match read(&mut cx.db, args[1])?.map(Finder::new) {
        None => cx.reply.null(),
        Some(mut finder) if path.is_legacy() => {
            write_bracketed(cx.reply, finder.first(&path.parse()?)?.ok_or(NO_PATH)?);
        }
        Some(mut finder) => {
            let found = finder.select(&path.parse()?)?;
            cx.reply.array(found.values().len());
            found.values().iter().for_each(|&value| write_bracketed(cx.reply, value));
        }
    }
    Ok(())
}
