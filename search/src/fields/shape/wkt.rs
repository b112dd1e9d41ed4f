//! Reading the well-known text of a point or a polygon.

use super::Form;
use super::ring::Ring;
use super::surface::{Surface, Vertex};
use crate::parse_number;

type Parsed<T> = Result<T, &'static str>;

pub fn parse(text: &[u8], surface: Surface) -> Parsed<Form> {
    let mut reader = Reader { text, surface };
    let form = match &reader.word().to_ascii_uppercase()[..] {
        b"POINT" => match reader.list(Reader::vertex)?[..] {
            [vertex] => Form::Point(vertex),
            _ => return Err("Expected ')'"),
        },
        b"POLYGON" => {
            let ring = |reader: &mut Reader| Ring::new(reader.list(Reader::vertex)?, surface);
            Form::Polygon(reader.list(ring)?.into())
        }
        _ => return Err("unknown geometry type"),
    };
    if reader.text.trim_ascii().is_empty() { Ok(form) } else { Err("Too many tokens") }
}

struct Reader<'a> {
    text: &'a [u8],
    surface: Surface,
}

impl<'a> Reader<'a> {
    fn word(&mut self) -> &'a [u8] {
        let text = self.text.trim_ascii_start();
        let end = text.iter().position(|byte| b"(),".contains(byte) || byte.is_ascii_whitespace());
        let (word, rest) = text.split_at(end.unwrap_or(text.len()));
        self.text = rest;
        word
    }

    fn take(&mut self, mark: u8) -> bool {
        let rest = self.text.trim_ascii_start().strip_prefix(&[mark]);
        self.text = rest.unwrap_or(self.text);
        rest.is_some()
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        if !self.take(b'(') {
            return Err("Expected '('");
        }
        let mut items = vec![item(self)?];
        while self.take(b',') {
            items.push(item(self)?);
        }
        if self.take(b')') { Ok(items) } else { Err("Expected ')'") }
    }

    fn vertex(&mut self) -> Parsed<Vertex> {
        let mut number = || parse_number(self.word()).ok_or("Expected a number");
        let (x, y) = (number()?, number()?);
        let vertex = self.surface.vertex(x, y);
        vertex.ok_or("invalid geometry: Geometry has point(s) with invalid coordinate(s)")
    }
}
