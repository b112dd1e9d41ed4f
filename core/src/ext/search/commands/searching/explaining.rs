//! FT.EXPLAIN and FT.EXPLAINCLI, which take the arguments of FT.SEARCH.

use ruddle_search::query;

use super::request::Request;
use crate::commands::spec::{NO_CATEGORY, READONLY, Row, command};
use crate::commands::{Args, Outcome};
use crate::engine::{Builtin, ClientId, Engine};
use crate::ext::search::commands::finding::Finder;
use crate::ext::search::commands::resolve;

pub const ROWS: &[Row<Builtin>] = &[
    command("ft.explain", -3, READONLY | NO_CATEGORY)
        .syntax("index query [option...]")
        .summary("Shows how a query is read and expanded.")
        .run(|engine, client, args| {
            let text = outline(engine, client, args)?;
            engine.clients[client].reply.bulk(text);
            Ok(())
        }),
    command("ft.explaincli", -3, READONLY | NO_CATEGORY)
        .syntax("index query [option...]")
        .summary("Shows how a query is read and expanded, as a list of lines.")
        .run(|engine, client, args| {
            let (text, reply) = (outline(engine, client, args)?, &mut engine.clients[client].reply);
            let lines = text.split(|&byte| byte == b'\n');
            reply.array(lines.clone().count());
            lines.for_each(|line| reply.safe_line(b'+', line));
            Ok(())
        }),
];

fn outline(engine: &mut Engine, client: ClientId, args: Args) -> Outcome<Vec<u8>> {
    let id = resolve(engine, client, args[1])?;
    let request = Request::parse(&args[2..], &engine.config)?;
    let finder = Finder::new(engine, client, id, &request.options)?;
    let root = finder.parse(request.query, request.filters(finder.index.schema())?)?;
    // Vectors and shapes are checked only when a query is planned.
    finder.find(&root, &request.options.effort(), |_| Ok(()))?;
    Ok(query::explain(&root, finder.index.schema())?)
}
