//! A reply as it is shown. Unlike the library's, it keeps a double in the server's own digits.

use crate::resp::{ReadError, Token, read_token};

/// The deepest nesting that is followed.
const MAX_DEPTH: usize = 1024;
/// The same for [`Value::parse`], which WebAssembly's small stack must hold. Ruddle nests less.
const MAX_PARSED_DEPTH: usize = 300;
const ATTRIBUTES: u8 = b'|';

#[derive(Debug, PartialEq, Eq)]
pub enum Value {
    Null,
    Status(Vec<u8>),
    Error(Vec<u8>),
    Integer(i64),
    Double(Vec<u8>),
    Boolean(bool),
    Bulk(Vec<u8>),
    Verbatim(Vec<u8>),
    Array(Vec<Value>),
    Set(Vec<Value>),
    Push(Vec<Value>),
    Map(Vec<(Value, Value)>),
}

impl Value {
    /// Reads a reply as it arrives. Each call of `next_frame` gives the bytes of one token: its
    /// line, and its data if it has any.
    pub fn read<E: From<ReadError>>(
        mut next_frame: impl FnMut() -> Result<Vec<u8>, E>,
    ) -> Result<Self, E> {
        Self::read_nested(&mut next_frame, MAX_DEPTH)
    }

    /// Reads a reply that is all there, and moves `input` past it.
    pub fn parse(input: &mut &[u8]) -> Result<Self, ReadError> {
        let mut next_frame = || {
            let whole = *input;
            if whole.first() == Some(&ATTRIBUTES) {
                let end = whole.iter().position(|&byte| byte == b'\n');
                *input = &whole[end.ok_or(ReadError::Incomplete)? + 1..];
            } else {
                read_token(input)?;
            }
            Ok(whole[..whole.len() - input.len()].to_vec())
        };
        Self::read_nested(&mut next_frame, MAX_PARSED_DEPTH)
    }

    fn read_nested<E: From<ReadError>>(
        next_frame: &mut dyn FnMut() -> Result<Vec<u8>, E>,
        depth_left: usize,
    ) -> Result<Self, E> {
        let depth_left = depth_left.checked_sub(1).ok_or(ReadError::Malformed)?;
        let mut frame = next_frame()?;
        // Attributes are a map that comes before a value, and are not shown.
        let is_attributes = frame.first() == Some(&ATTRIBUTES);
        if is_attributes {
            frame[0] = b'%';
        }
        let mut next = || Self::read_nested(next_frame, depth_left);
        let value = match read_token(&mut &frame[..])? {
            Token::Null => Self::Null,
            Token::Status(text) => Self::Status(text.into()),
            Token::Error(text) => Self::Error(text.into()),
            Token::Integer(value) => Self::Integer(value),
            Token::Double(_) => Self::Double(frame[1..].trim_ascii_end().into()),
            Token::Boolean(value) => Self::Boolean(value),
            Token::Bulk(bytes) => Self::Bulk(bytes.into()),
            Token::Verbatim(text) => Self::Verbatim(text.into()),
            Token::Array(len) => Self::Array(gather(len, &mut next)?),
            Token::Set(len) => Self::Set(gather(len, &mut next)?),
            Token::Push(len) => Self::Push(gather(len, &mut next)?),
            Token::Map(len) => Self::Map(gather(len, || Ok::<_, E>((next()?, next()?)))?),
        };
        if is_attributes { next() } else { Ok(value) }
    }

    /// Whether this confirms a change of subscriptions, in either protocol.
    pub fn is_confirmation(&self) -> bool {
        let (Self::Array(items) | Self::Push(items)) = self else { return false };
        matches!(items.first(), Some(Self::Bulk(kind)) if kind.ends_with(b"subscribe"))
    }
}

/// Memory follows what has arrived, rather than what a header claims.
fn gather<T, E>(len: usize, read: impl FnMut() -> Result<T, E>) -> Result<Vec<T>, E> {
    std::iter::repeat_with(read).take(len).collect()
}
