//! What a query may not ask of its index, though its grammar is right.

use super::{Context, Kind, Node, TagChoice};
use crate::schema::{ALL_FIELDS, FieldKind, Schema};
use crate::{Code, Error, Result};

const NO_EMPTY: Error = Error::fixed(
    Code::Syntax,
    "Use `INDEXEMPTY` in field creation in order to index and query for empty strings",
);

pub fn check(root: &Node, context: &Context) -> Result {
    visit(root, context, &mut false)
}

/// As in RediSearch, an empty tag is allowed in any field once the query has named one that has them.
fn visit(node: &Node, context: &Context, allows_empty_tag: &mut bool) -> Result {
    let schema = context.schema;
    match &node.kind {
        Kind::Intersection { .. }
            if context.has_slop_or_order || node.slop.is_some() || node.in_order.is_some() =>
        {
            if let Some((field, _)) = schema.text_fields(node.fields).find(|it| it.1.is_unordered) {
                let before = "slop/inorder are not supported for field with undefined ordering `";
                return Err(Error::quoting(Code::BadOrderOption, before, &field.name, "`"));
            }
        }
        Kind::Term { term, .. } if term.is_empty() && node.fields != ALL_FIELDS => {
            let mut fields = schema.text_fields(node.fields).peekable();
            if fields.peek().is_some() && fields.all(|(field, _)| !field.indexes_empty) {
                return Err(NO_EMPTY);
            }
        }
        Kind::Tag { field, .. } if schema.fields[*field].indexes_empty => *allows_empty_tag = true,
        Kind::Tag { choices, .. }
            if !*allows_empty_tag
                && choices
                    .iter()
                    .any(|it| matches!(it, TagChoice::Exact { tag, .. } if tag.is_empty())) =>
        {
            return Err(NO_EMPTY);
        }
        Kind::Numeric { field, range } if range.min > range.max && refuses_reversal(schema) => {
            let before = "Invalid numeric range (min > max): @";
            let after = format!(":[{:.6} {:.6}]", range.min, range.max);
            return Err(Error::quoting(Code::Syntax, before, &schema.fields[*field].name, &after));
        }
        _ => {}
    }
    node.children().iter().try_for_each(|child| visit(child, context, allows_empty_tag))
}

/// In any other index, RediSearch skips its checks, and a reversed range just matches nothing.
fn refuses_reversal(schema: &Schema) -> bool {
    schema.fields.iter().any(|field| match &field.kind {
        FieldKind::Text(options) => !field.indexes_empty || options.is_unordered,
        FieldKind::Tag(_) => !field.indexes_empty,
        _ => false,
    })
}
