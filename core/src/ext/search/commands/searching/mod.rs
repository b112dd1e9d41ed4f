//! FT.SEARCH.

pub mod explaining;
mod page;
mod request;

use ruddle_search::matching::Explanation;
use ruddle_search::pipeline::{Value, significant_digits};

use super::finding::Finder;
use super::resolve_whole;
use super::values::{write_value, write_word};
use crate::commands::spec::{READONLY, Row, command};
use crate::commands::{Args, Outcome};
use crate::engine::{Builtin, ClientId, Engine};
use crate::resp::Writer;
use page::Page;
use request::Request;

pub const ROWS: &[Row<Builtin>] = &[command("ft.search", -3, READONLY)
    .syntax("index query [option...]")
    .summary("Gives the documents that match a query, the best first.")
    .run(search)];

fn search(engine: &mut Engine, client: ClientId, args: Args) -> Outcome {
    let id = resolve_whole(engine, client, args[1])?;
    let request = Request::parse(&args[2..], &engine.config)?;
    let finder = Finder::new(engine, client, id, &request.options)?;
    let root = finder.parse(request.query, request.filters(finder.index.schema())?)?;
    let page = Page::find(finder, &request, &root, request.offset)?;
    write_page(&mut engine.clients[client].reply, &request, &page);
    Ok(())
}

fn write_page(reply: &mut Writer, request: &Request, page: &Page) {
    let parts =
        [request.has_scores, request.has_payloads, request.has_sort_keys, request.has_content];
    let width = 1 + parts.into_iter().filter(|&is_shown| is_shown).count();
    if !reply.is_resp3() {
        reply.array(1 + width * page.rows.len());
        reply.count(page.total);
        return page.rows.iter().for_each(|row| write_row(reply, request, row));
    }
    reply.map(5);
    reply.status("attributes");
    reply.array(0);
    reply.status("format");
    reply.status(if request.options.is_expanded { "EXPAND" } else { "STRING" });
    reply.status("results");
    reply.array(page.rows.len());
    for row in &page.rows {
        reply.map(width + 1);
        write_row(reply, request, row);
        reply.status("values");
        reply.array(0);
    }
    reply.status("total_results");
    reply.count(page.total);
    reply.status("warning");
    reply.array(0);
}

fn write_row(reply: &mut Writer, request: &Request, row: &page::Row) {
    let begin = |reply: &mut Writer, label, is_shown| {
        if is_shown && reply.is_resp3() {
            reply.status(label);
        }
        is_shown
    };
    begin(reply, "id", true);
    reply.bulk(&row.key);
    if begin(reply, "score", request.has_scores) {
        row.explanation.iter().for_each(|_| reply.array(2));
        reply.double(row.score);
        row.explanation.iter().for_each(|explanation| write_explanation(reply, explanation));
    }
    if begin(reply, "payload", request.has_payloads) {
        reply.bulk_or_null(row.payload.as_ref());
    }
    if begin(reply, "sortkey", request.has_sort_keys) {
        reply.bulk_or_null(match row.sort_key.as_ref().map(Value::plain) {
            Some(Value::Number(number)) => {
                Some([b"#", &significant_digits(*number, 17)[..]].concat())
            }
            Some(Value::Text(text)) => Some([b"$", &text[..]].concat()),
            _ => None,
        });
    }
    if begin(reply, "extra_attributes", request.has_content) {
        reply.map(row.fields.len());
        for (name, value) in &row.fields {
            reply.bulk(name);
            write_value(reply, value, request.options.is_expanded);
        }
    }
}

fn write_explanation(reply: &mut Writer, Explanation { text, reasons }: &Explanation) {
    if reasons.is_empty() {
        return write_word(reply, text.as_bytes());
    }
    reply.array(2);
    write_word(reply, text.as_bytes());
    reply.array(reasons.len());
    reasons.iter().for_each(|reason| write_explanation(reply, reason));
}
