//! The CBOR (RFC 8949) that Redis 8.8 stores a document as. Every length is given beforehand.
//!
//! An array of like numbers is a tag before a string of bytes, as in RFC 8746, or with a tag of
//! RedisJSON's own for bfloat16.

use ruddle_json::{Builder, Document, Number, Precision, Seed};

const UNSIGNED: u8 = 0;
const NEGATIVE: u8 = 1;
const BYTES: u8 = 2;
const TEXT: u8 = 3;
const ARRAY: u8 = 4;
const MAP: u8 = 5;
const TAG: u8 = 6;
const SIMPLE: u8 = 7;

pub fn read(bytes: &[u8], seed: Seed) -> Option<Document> {
    let mut reader = Reader { rest: bytes, builder: Builder::new(bytes.len(), seed) };
    reader.item()?;
    reader.rest.is_empty().then(|| reader.builder.finish())
}

struct Reader<'a> {
    rest: &'a [u8],
    builder: Builder,
}

#[derive(Clone, Copy)]
enum Element {
    Unsigned,
    Signed,
    Float(Precision),
}

/// With its width in bytes. Only little-endian arrays are written.
fn element_of(tag: u64) -> Option<(Element, usize)> {
    let float = |precision: Precision| (Element::Float(precision), precision.width());
    Some(match tag {
        64 | 69..=71 => (Element::Unsigned, 1 << (tag & 3)),
        72 | 77..=79 => (Element::Signed, 1 << (tag & 3)),
        84 => float(Precision::Half),
        85 => float(Precision::Single),
        86 => float(Precision::Double),
        0x1_0000 => float(Precision::Brain),
        _ => return None,
    })
}

fn float(bits: u64, precision: Precision) -> Option<Number> {
    Number::rounded(precision.decode(bits), precision)
}

impl<'a> Reader<'a> {
    fn take(&mut self, len: u64) -> Option<&'a [u8]> {
        self.rest.split_off(..usize::try_from(len).ok()?)
    }

    /// An item's major type, the five bits after that, and the number that they lead to.
    fn head(&mut self) -> Option<(u8, u8, u64)> {
        let first = *self.rest.split_off_first()?;
        let argument = match first & 31 {
            small @ ..24 => small.into(),
            size @ 24..28 => {
                self.take(1 << (size - 24))?.iter().fold(0, |high, &low| high << 8 | u64::from(low))
            }
            _ => return None,
        };
        Some((first >> 5, first & 31, argument))
    }

    fn string(&mut self, major: u8) -> Option<&'a [u8]> {
        let (_, _, len) = self.head().filter(|head| head.0 == major)?;
        self.take(len)
    }

    fn item(&mut self) -> Option<()> {
        match self.head()? {
            (UNSIGNED, _, value) => self.builder.number(Number::from_u64(value)),
            (NEGATIVE, _, value) => self.builder.number(Number::Int(!i64::try_from(value).ok()?)),
            (TEXT, _, len) => {
                let text = str::from_utf8(self.take(len)?).ok()?;
                self.builder.string(text);
            }
            (major @ (ARRAY | MAP), _, count) => self.container(major == MAP, count)?,
            (TAG, _, tag) => self.typed_array(element_of(tag)?)?,
            (SIMPLE, value @ (20 | 21), _) => self.builder.bool(value == 21),
            (SIMPLE, 22, _) => self.builder.null(),
            (SIMPLE, size @ 25..28, bits) => {
                let precisions = [Precision::Half, Precision::Single, Precision::Double];
                self.builder.number(float(bits, precisions[usize::from(size - 25)])?.widened());
            }
            _ => return None,
        }
        Some(())
    }

    fn container(&mut self, is_map: bool, count: u64) -> Option<()> {
        let mut container = self.builder.open(is_map)?;
        for _ in 0..count {
            if is_map {
                let name = str::from_utf8(self.string(TEXT)?).ok()?;
                self.builder.name(&mut container, name);
            }
            self.item()?;
            self.builder.end_entry(&mut container);
        }
        self.builder.close(container);
        Some(())
    }

    fn typed_array(&mut self, (element, width): (Element, usize)) -> Option<()> {
        let bytes = self.string(BYTES).filter(|bytes| bytes.len().is_multiple_of(width))?;
        let (mut array, unused_bits) = (self.builder.open(false)?, 64 - 8 * width);
        for bytes in bytes.chunks(width) {
            let bits = bytes.iter().rfold(0, |high, &low| high << 8 | u64::from(low));
            self.builder.number(match element {
                Element::Unsigned => Number::from_u64(bits),
                Element::Signed => Number::Int((bits << unused_bits) as i64 >> unused_bits),
                Element::Float(precision) => float(bits, precision)?,
            });
            self.builder.end_entry(&mut array);
        }
        self.builder.close(array);
        Some(())
    }
}
