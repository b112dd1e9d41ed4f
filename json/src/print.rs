//! Writing values as JSON text.

use std::fmt;

use crate::document::{Document, Owned};
use crate::number::{Number, Precision};
use crate::packed::{self, ARRAY, FALSE, HEAD_BYTES, NULL, OBJECT, TEXT_TO_ESCAPE, TRUE};
use crate::tree::Tree;
use crate::value::{Entries, Form, Kind, Value};

/// In an archive, each narrow float follows the white space that stands for its precision.
pub const PRECISION_MARKS: [(Precision, u8); 3] =
    [(Precision::Half, b'\t'), (Precision::Brain, b'\r'), (Precision::Single, b' ')];

fn brackets(kind: Kind) -> [u8; 2] {
    match kind {
        Kind::Array => *b"[]",
        Kind::Object => *b"{}",
        _ => *b"\"\"",
    }
}

fn escape(mut text: &[u8], out: &mut Vec<u8>) {
    loop {
        let (plain, rest) = text.split_at(packed::plain_len(text));
        out.extend_from_slice(plain);
        let [byte, rest @ ..] = rest else { return };
        let hex = |digit: u8| b"0123456789abcdef"[usize::from(digit)];
        match b"\"\\\x08\x0c\n\r\t".iter().position(|known| known == byte) {
            Some(at) => out.extend_from_slice(&[b'\\', b"\"\\bfnrt"[at]]),
            None => {
                out.extend_from_slice(&[b'\\', b'u', b'0', b'0', hex(byte >> 4), hex(byte & 15)])
            }
        }
        text = rest;
    }
}

/// What is between a packed string's quotes.
#[inline(always)]
fn print_characters(string: &[u8], out: &mut Vec<u8>) {
    match string[0] {
        TEXT_TO_ESCAPE => escape(packed::text(string), out),
        _ => out.extend_from_slice(packed::text(string)),
    }
}

#[inline(always)]
fn print_key(key: &[u8], out: &mut Vec<u8>) {
    out.push(b'"');
    print_characters(key, out);
    out.extend_from_slice(b"\":");
}

#[inline]
fn print_packed(bytes: &[u8], is_archive: bool, out: &mut Vec<u8>) {
    match bytes[0] {
        tag if packed::is_text(tag) => {
            out.push(b'"');
            print_characters(bytes, out);
            out.push(b'"');
        }
        ARRAY | OBJECT => print_packed_container(bytes, is_archive, out),
        _ => print_simple(bytes, is_archive, out),
    }
}

fn print_simple(bytes: &[u8], is_archive: bool, out: &mut Vec<u8>) {
    match (bytes[0], packed::number(bytes)) {
        (_, Some(number @ Number::Float(_, precision))) if is_archive => {
            out.extend(PRECISION_MARKS.iter().find(|mark| mark.0 == precision).map(|mark| mark.1));
            number.widened().print(out);
        }
        (_, Some(number)) => number.print(out),
        (NULL, _) => out.extend_from_slice(b"null"),
        (FALSE, _) => out.extend_from_slice(b"false"),
        (TRUE, _) => out.extend_from_slice(b"true"),
        _ => unreachable!("it is a packed scalar"),
    }
}

/// Takes a value off some packed ones.
#[inline(always)]
fn print_first(values: &mut &[u8], is_archive: bool, out: &mut Vec<u8>) {
    let Some(len) = packed::short_text_len(values[0]) else {
        let first;
        (first, *values) = packed::split(values);
        return print_packed(first, is_archive, out);
    };
    out.push(b'"');
    packed::push_start(out, &values[1..], len);
    out.push(b'"');
    *values = &values[1 + len..];
}

fn print_packed_container(bytes: &[u8], is_archive: bool, out: &mut Vec<u8>) {
    let has_names = bytes[0] == OBJECT;
    let [open, close] = brackets(if has_names { Kind::Object } else { Kind::Array });
    let mut rest = &bytes[HEAD_BYTES..];
    out.push(open);
    while !rest.is_empty() {
        if has_names {
            print_first(&mut rest, is_archive, out);
            out.push(b':');
        }
        print_first(&mut rest, is_archive, out);
        if !rest.is_empty() {
            out.push(b',');
        }
    }
    out.push(close);
}

impl Value<'_> {
    /// Appends it as JSON, with no white space.
    pub fn print(self, out: &mut Vec<u8>) {
        match (self.0, self.as_number()) {
            (_, Some(number)) => number.widened().print(out),
            (Form::Packed(bytes), _) => print_packed(bytes, false, out),
            (Form::Tree(tree), _) => _ = Walk::new(tree, out).advance(false, usize::MAX, out),
        }
    }

    /// Appends all that an [`Archiver`] would.
    pub fn archive(self, out: &mut Vec<u8>) {
        match self.0 {
            Form::Packed(bytes) => print_packed(bytes, true, out),
            Form::Tree(tree) => _ = Walk::new(tree, out).advance(true, usize::MAX, out),
        }
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut text = Vec::new();
        self.print(&mut text);
        out.write_str(&String::from_utf8_lossy(&text))
    }
}

/// The trees that have been opened and not closed, each with the position of its next entry.
struct Walk(Vec<(Tree, usize)>);

impl Walk {
    fn new(tree: &Tree, out: &mut Vec<u8>) -> Self {
        out.push(brackets(tree.kind())[0]);
        Self(vec![(tree.clone(), 0)])
    }

    /// Prints until `out` is `until` bytes long or a little more, and says whether that was all.
    fn advance(&mut self, is_archive: bool, until: usize, out: &mut Vec<u8>) -> bool {
        while let Some((tree, position)) = self.0.last_mut() {
            let (kind, mut inner) = (tree.kind(), None);
            for entry in Entries::of(tree.rope(), *position) {
                if out.len() >= until {
                    return false;
                }
                if *position > 0 && kind != Kind::String {
                    out.push(b',');
                }
                *position += 1;
                if kind == Kind::Object {
                    print_key(entry.key, out);
                }
                match entry.value.0 {
                    Form::Packed(piece) if kind == Kind::String => print_characters(piece, out),
                    Form::Packed(bytes) => print_packed(bytes, is_archive, out),
                    Form::Tree(tree) => {
                        out.push(brackets(tree.kind())[0]);
                        inner = Some((tree.clone(), 0));
                        break;
                    }
                }
            }
            match inner {
                Some(inner) => self.0.push(inner),
                None => {
                    out.push(brackets(kind)[1]);
                    self.0.pop();
                }
            }
        }
        true
    }
}

/// Writes a document in steps, as JSON from which [`Document::parse_archive`] gets it back exactly.
/// Any other parser gets the same values, without their precisions.
pub struct Archiver {
    /// There until the first step.
    document: Option<Document>,
    walk: Walk,
}

impl Archiver {
    pub fn new(document: Document) -> Self {
        Self { document: Some(document), walk: Walk(Vec::new()) }
    }

    /// Appends until `out` is `until` bytes long or a little more, and says whether that was all.
    pub fn advance(&mut self, until: usize, out: &mut Vec<u8>) -> bool {
        match self.document.take() {
            Some(Document(Owned::Packed(bytes))) => print_packed(&bytes, true, out),
            Some(Document(Owned::Tree(tree))) => self.walk = Walk::new(&tree, out),
            None => {}
        }
        self.walk.advance(true, until, out)
    }
}

/// What is put between the parts of a text. By default, nothing.
#[derive(Clone, Copy, Default)]
pub struct Layout<'a> {
    /// Before each entry, and before the end of a container that has any.
    pub newline: &'a [u8],
    /// After that, once for each level.
    pub indent: &'a [u8],
    /// After a name's colon.
    pub space: &'a [u8],
}

/// Gathers a text, in which values may lie within containers that the caller makes up. Each method
/// gives `None` once the text would be longer than its limit.
pub struct Printer<'a> {
    text: Vec<u8>,
    /// `None` if it puts nothing anywhere.
    layout: Option<Layout<'a>>,
    limit: usize,
    depth: usize,
    /// Whether the innermost open container has had an entry.
    has_entries: bool,
}

impl<'a> Printer<'a> {
    #[inline]
    pub fn new(layout: Layout<'a>, size_hint: usize, limit: usize) -> Self {
        let is_used = layout.newline.len() + layout.indent.len() + layout.space.len() > 0;
        let (text, layout) = (Vec::with_capacity(size_hint), is_used.then_some(layout));
        Self { text, layout, limit, depth: 0, has_entries: false }
    }

    #[inline]
    pub fn text(&self) -> &[u8] {
        &self.text
    }

    pub fn value(&mut self, value: Value) -> Option<()> {
        if self.layout.is_none() || !value.is_container() {
            value.print(&mut self.text);
            return (self.text.len() <= self.limit).then_some(());
        }
        self.open(value.kind());
        for entry in value.entries() {
            self.begin_entry(entry.name())?;
            match entry.value.as_number() {
                Some(number) => number.print(&mut self.text),
                None => self.value(entry.value)?,
            }
        }
        self.close(value.kind())
    }

    /// Begins an array or an object.
    #[inline]
    pub fn open(&mut self, kind: Kind) {
        self.text.push(brackets(kind)[0]);
        (self.depth, self.has_entries) = (self.depth + 1, false);
    }

    /// All that comes before an entry's value.
    #[inline]
    pub fn begin_entry(&mut self, name: Option<&[u8]>) -> Option<()> {
        if std::mem::replace(&mut self.has_entries, true) {
            self.text.push(b',');
        }
        self.break_line()?;
        if let Some(name) = name {
            print_key(&packed::string(name), &mut self.text);
            self.text.extend_from_slice(self.layout.unwrap_or_default().space);
        }
        Some(())
    }

    #[inline]
    pub fn close(&mut self, kind: Kind) -> Option<()> {
        self.depth -= 1;
        if std::mem::replace(&mut self.has_entries, true) {
            self.break_line()?;
        }
        self.text.push(brackets(kind)[1]);
        Some(())
    }

    #[inline]
    fn break_line(&mut self) -> Option<()> {
        let Some(Layout { newline, indent, .. }) = self.layout else { return Some(()) };
        let len = indent.len().checked_mul(self.depth)?.checked_add(newline.len())?;
        (self.text.len().checked_add(len)? <= self.limit).then(|| {
            self.text.extend_from_slice(newline);
            (0..self.depth).for_each(|_| self.text.extend_from_slice(indent));
        })
    }
}
