//! A reply as it is shown. Unlike the library's, it keeps a double in the server's own digits.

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
    /// Whether this confirms a change of subscriptions, in either protocol.
    pub fn is_confirmation(&self) -> bool {
        let (Self::Array(items) | Self::Push(items)) = self else { return false };
        matches!(items.first(), Some(Self::Bulk(kind)) if kind.ends_with(b"subscribe"))
    }
}
