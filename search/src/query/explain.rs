//! A tree as the text of FT.EXPLAIN.

use super::{Kind, Node, Reach, TagChoice, VectorQuery};
use crate::schema::{ALL_FIELDS, FieldMask, Schema};
use crate::text::{Pattern, PatternKind};
use crate::{Code, Error, Result};

/// Every line repeats its indentation and its fields, so the text can far outgrow the query.
const MAX_BYTES: usize = 64 << 20;

pub fn explain(root: &Node, schema: &Schema) -> Result<Vec<u8>> {
    let mut outline = Outline { schema, text: Vec::new(), depth: 0 };
    outline.node(root);
    if outline.is_full() {
        return Err(Error::fixed(Code::Limit, "Query is too large to explain"));
    }
    Ok(outline.text)
}

/// A number as C's `%g` writes it.
pub(super) fn short(number: f64) -> String {
    let scientific = format!("{number:.5e}");
    let Some((digits, exponent)) = scientific.split_once('e') else { return scientific };
    let trim = |text: &str| text.trim_end_matches('0').trim_end_matches('.').to_owned();
    match exponent.parse::<i32>().unwrap_or(0) {
        5 => format!("{number:.0}"),
        exponent @ -4..5 => trim(&format!("{number:.*}", (5 - exponent) as usize)),
        exponent => format!("{}e{exponent:+03}", trim(digits)),
    }
}

struct Outline<'a> {
    schema: &'a Schema,
    text: Vec<u8>,
    depth: usize,
}

impl Outline<'_> {
    fn is_full(&self) -> bool {
        self.text.len() > MAX_BYTES
    }

    fn put(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        if !self.is_full() {
            self.text.extend_from_slice(text.as_ref());
        }
        self
    }

    fn name(&mut self, field: usize) -> &mut Self {
        self.put(&self.schema.fields[field].name)
    }

    fn indent(&mut self) -> &mut Self {
        self.put("  ".repeat(self.depth))
    }

    fn scope(&mut self, fields: FieldMask) -> &mut Self {
        if fields == ALL_FIELDS || self.is_full() {
            return self;
        }
        let names: Vec<&[u8]> = self.schema.text_fields(fields).map(|it| &*it.0.name).collect();
        self.put("@").put(if fields == 0 { b"NULL".to_vec() } else { names.join(&b'|') }).put(":")
    }

    fn block(&mut self, title: &str, inside: &dyn Fn(&mut Self)) -> &mut Self {
        self.put(title).put("{\n").depth += 1;
        inside(self);
        self.depth -= 1;
        self.indent().put("}")
    }

    fn children(&mut self, title: &str, node: &Node) -> &mut Self {
        self.block(title, &|it| node.children().iter().for_each(|child| it.node(child)))
    }

    fn node(&mut self, node: &Node) {
        let has_no_text = matches!(node.kind, Kind::Numeric { .. } | Kind::Geo { .. });
        self.indent().scope(if has_no_text && node.fields != 0 { ALL_FIELDS } else { node.fields });
        match &node.kind {
            Kind::Intersection { is_exact: true, .. } => self.children("EXACT ", node),
            Kind::Intersection { .. } => self.children("INTERSECT ", node),
            Kind::Union(_) => self.children("UNION ", node),
            Kind::Not(_) => self.children("NOT", node),
            Kind::Optional(_) => self.children("OPTIONAL", node),
            Kind::Vector(query) if query.filter.is_some() => {
                self.children("VECTOR ", node).put(" => ").vector(query)
            }
            _ => self.leaf(node),
        };
        self.attributes(node).put("\n");
    }

    fn leaf(&mut self, node: &Node) -> &mut Self {
        match &node.kind {
            Kind::Everything => self.put("<WILDCARD>"),
            Kind::Term { term, is_expansion } => {
                self.term(term).put(if *is_expansion { "(expanded)" } else { "" })
            }
            Kind::Pattern(pattern) => self.pattern(pattern),
            Kind::Tag { field, choices } => self.put("TAG:@").name(*field).block(" ", &|it| {
                choices.iter().for_each(|choice| it.tag(choice, node.fields));
            }),
            Kind::Numeric { field, range } => {
                let sign = |is_included| if is_included { "<=" } else { "<" };
                self.put(format!("NUMERIC {{{:.6} {} @", range.min, sign(range.includes_min)));
                self.name(*field).put(format!(" {} {:.6}}}", sign(range.includes_max), range.max))
            }
            Kind::Geo { field, circle } => self.put("GEO ").name(*field).put(format!(
                ":{{{:.6},{:.6} --> {:.6} {}}}",
                circle.longitude, circle.latitude, circle.radius, circle.unit.0
            )),
            Kind::Shape { relation, wkt, .. } => {
                self.put(format!("GEOSHAPE{{{} ", *relation as u8)).put(wkt).put("}")
            }
            Kind::Vector(query) => self.put("VECTOR ").vector(query),
            Kind::Missing { field } => self.put("ISMISSING{").name(*field).put("}"),
            Kind::Keys(keys) => {
                keys.iter().fold(self.put("IDS {"), |it, key| it.put(key).put(",")).put("}")
            }
            _ => self.put("<empty>"),
        }
    }

    fn term(&mut self, term: &[u8]) -> &mut Self {
        self.put(if term.is_empty() { b"\"\"" } else { term })
    }

    fn pattern(&mut self, pattern: &Pattern) -> &mut Self {
        let (before, after) = match pattern.kind {
            PatternKind::Prefix => ("PREFIX{", "*}"),
            PatternKind::Suffix => ("SUFFIX{*", "}"),
            PatternKind::Infix => ("INFIX{*", "*}"),
            PatternKind::Wildcard => ("WILDCARD{", "}"),
            PatternKind::Fuzzy(_) => ("FUZZY{", "}"),
        };
        self.put(before).put(&pattern.text).put(after)
    }

    fn tag(&mut self, choice: &TagChoice, fields: FieldMask) {
        self.indent().scope(fields);
        match choice {
            TagChoice::Pattern(pattern) => self.pattern(pattern),
            TagChoice::Exact { tag, is_spaced: false } => self.term(tag),
            TagChoice::Exact { tag, is_spaced: true } => self.block("INTERSECT ", &|it| {
                for word in tag.split(|&byte| byte == b' ') {
                    it.indent().scope(fields).term(word).put("\n");
                }
            }),
        }
        .put("\n");
    }

    fn vector(&mut self, query: &VectorQuery) -> &mut Self {
        self.put(match query.reach {
            Reach::Nearest(count) => format!("{{K={count} nearest vectors to `$"),
            Reach::Within(radius) => {
                format!("{{Vectors that are within {} distance radius from `$", short(radius))
            }
        });
        self.put(&query.blob_name)
            .put("` in vector index associated with field @")
            .name(query.field);
        for (name, value) in &query.attributes {
            self.put(", ").put(name).put(" = ").put(value);
        }
        if let Some(name) = &query.distance_name {
            self.put(", yields distance as `").put(name).put("`");
        }
        self.put("}")
    }

    fn attributes(&mut self, node: &Node) -> &mut Self {
        let weight = Some(node.weight()).filter(|&it| it != 1.0);
        let weight = weight.map(|it| format!("$weight: {};", short(it)));
        if let Kind::Term { .. } = node.kind {
            return self.put(weight.map(|it| format!(" => {{{it}}}")).unwrap_or_default());
        }
        let in_order = node.in_order == Some(true);
        let slop = node.slop.map(|slop| format!("$slop: {slop};"));
        let order = (in_order || slop.is_some()).then(|| format!("$inorder: {in_order};"));
        let shown: Vec<String> = [weight, slop, order].into_iter().flatten().collect();
        if shown.is_empty() { self } else { self.put(format!(" => {{ {} }}", shown.join(" "))) }
    }
}
