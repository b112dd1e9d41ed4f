//! FT.SEARCH.

pub mod explaining;
mod page;
mod request;
mod sharing;

use ruddle_search::matching::Explanation;
use ruddle_search::query::Node;

use super::finding::Finder;
use super::profile::Profile;
use super::resolve_whole;
use super::shards::{self, Inquiry};
use super::values::{write_properties, write_results, write_sort_key, write_word};
use crate::commands::spec::{READONLY, Row, command};
use crate::commands::{Args, Outcome};
use crate::engine::{Builtin, ClientId, Engine};
use crate::ext::search::catalog::IndexId;
use crate::resp::Writer;
use page::Page;
use request::Request;

pub const ROWS: &[Row<Builtin>] = &[command("ft.search", -3, READONLY)
    .syntax("index query [option...]")
    .summary("Gives the documents that match a query, the best first.")
    .run(|engine, client, args| shards::run(&INQUIRY, engine, client, args))];

pub const INQUIRY: Inquiry =
    Inquiry { alone: search, own_part: sharing::own_part, merge: sharing::merge };

fn parse<'a>(
    engine: &mut Engine,
    client: ClientId,
    args: Args<'a>,
    profile: &mut Profile,
) -> Outcome<(IndexId, Request<'a>, Node)> {
    let id = resolve_whole(engine, client, args[1])?;
    let request = Request::parse(&args[2..], &engine.config)?;
    let finder = Finder::new(engine, client, id, &request.options)?;
    let root = finder.parse(request.query, request.filters(finder.index.schema())?)?;
    profile.end_parsing();
    Ok((id, request, root))
}

fn search(engine: &mut Engine, client: ClientId, args: Args, profile: &mut Profile) -> Outcome {
    let (id, request, root) = parse(engine, client, args, profile)?;
    let finder = Finder::of(engine, id, &request.options);
    let page = Page::find(finder, &request, &root, request.offset, profile)?;
    write_page(&mut engine.clients[client].reply, &request, &page);
    Ok(())
}

fn write_page(reply: &mut Writer, request: &Request, page: &Page) {
    let parts =
        [request.has_scores, request.has_payloads, request.has_sort_keys, request.has_content];
    let width = 1 + parts.into_iter().filter(|&is_shown| is_shown).count();
    let (Page { total, rows }, is_expanded) = (page, request.options.is_expanded);
    write_results(reply, *total, rows, width, is_expanded, |reply, row| {
        write_row(reply, request, row)
    });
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
        write_sort_key(reply, row.sort_key.as_ref());
    }
    if begin(reply, "extra_attributes", request.has_content) {
        write_properties(reply, &row.fields, request.options.is_expanded);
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
