//! `FORMAT BSON`, in which a value is the first field of a BSON document.
//!
//! A document is its size in four bytes, its fields, and a zero. A field is a type, a name that ends
//! in a zero, and a value. Only the types that JSON has too are read.

use ruddle_json::{Builder, Document, Number, Precision, Seed};

pub fn first_field(mut bytes: &[u8], seed: Seed) -> Option<Document> {
    let (mut builder, mut fields) = (Builder::new(bytes.len(), seed), fields(&mut bytes)?);
    match fields {
        [] => builder.null(),
        _ => value(head(&mut fields)?.0, &mut fields, &mut builder)?,
    }
    Some(builder.finish())
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}

/// What lies between a size, of which `counted` bytes are its own, and the zero at the end.
fn sized<'a>(bytes: &mut &'a [u8], counted: usize) -> Option<&'a [u8]> {
    let len = usize::try_from(i32::from_le_bytes(take(bytes)?)).ok()?.checked_sub(counted)?;
    bytes.split_off(..len)?.strip_suffix(b"\0")
}

fn fields<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    sized(bytes, size_of::<i32>())
}

fn head<'a>(fields: &mut &'a [u8]) -> Option<(u8, &'a str)> {
    let [kind] = take(fields)?;
    let name = fields.split_off(..memchr::memchr(0, fields)?)?;
    fields.split_off_first();
    Some((kind, str::from_utf8(name).ok()?))
}

fn value(kind: u8, bytes: &mut &[u8], builder: &mut Builder) -> Option<()> {
    match kind {
        0x01 => {
            builder.number(Number::rounded(f64::from_le_bytes(take(bytes)?), Precision::Double)?)
        }
        0x02 => builder.string(str::from_utf8(sized(bytes, 0)?).ok()?),
        0x03 | 0x04 => {
            let is_object = kind == 0x03;
            let (mut container, mut fields) = (builder.open(is_object)?, fields(bytes)?);
            while !fields.is_empty() {
                let (kind, name) = head(&mut fields)?;
                if is_object {
                    builder.name(&mut container, name);
                }
                value(kind, &mut fields, builder)?;
                builder.end_entry(&mut container);
            }
            builder.close(container);
        }
        0x08 => builder.bool(take(bytes)? != [0]),
        0x0a => builder.null(),
        0x10 => builder.number(Number::Int(i32::from_le_bytes(take(bytes)?).into())),
        0x12 => builder.number(Number::Int(i64::from_le_bytes(take(bytes)?))),
        _ => return None,
    }
    Some(())
}
