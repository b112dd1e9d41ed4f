//! Errors, as the text of a reply.

use std::borrow::Cow;
use std::fmt;

pub type Result<T = ()> = std::result::Result<T, Error>;

macro_rules! codes {
    ($($code:ident $name:literal,)*) => {
        /// The kind of an error, which is the first word of its text.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Code {
            $($code,)*
            /// The message stands alone.
            None,
        }

        impl Code {
            fn prefix(self) -> &'static str {
                match self {
                    $(Self::$code => concat!("SEARCH_", $name, " "),)*
                    Self::None => "",
                }
            }
        }
    };
}

codes! {
    Generic "GENERIC",
    Syntax "SYNTAX",
    ParseArgs "PARSE_ARGS",
    AddArgs "ADD_ARGS",
    Expression "EXPR",
    BadAttribute "ATTR_BAD",
    BadQuery "QUERY_BAD",
    NoReducer "REDUCER_NOT_FOUND",
    Reducer "REDUCER_ERROR",
    NoProperty "PROP_NOT_FOUND",
    NoValue "VALUE_NOT_FOUND",
    NoOption "OPTION_INVALID",
    BadPath "PATH_BAD",
    IndexExists "INDEX_EXISTS",
    BadOption "OPTION_BAD",
    BadOrderOption "ORDER_OPTION_BAD",
    Limit "LIMIT_OVER",
    NoIndex "INDEX_NOT_FOUND",
    DuplicateField "FIELD_DUP",
    TimedOut "TIMEOUT",
    NoParameter "PARAM_NOT_FOUND",
    DuplicateParameter "PARAM_DUP",
    BadValue "VALUE_BAD",
    NotHybrid "HYBRID_ATTR_NON_HYBRID",
    BadHybridPolicy "HYBRID_POLICY_BAD",
    AdhocBatchSize "ADHOC_BATCH_SIZE_IRRELEVANT",
    AdhocEfRuntime "ADHOC_EF_RUNTIME_IRRELEVANT",
    NotRange "RANGE_ATTR_NON_RANGE",
    AliasConflict "ALIAS_CONFLICT",
    WeightNotAllowed "WEIGHT_NOT_ALLOWED",
    VectorNotAllowed "VECTOR_NOT_ALLOWED",
    OutOfMemory "OOM",
    BlobSize "VECTOR_BLOB_SIZE_MISMATCH",
    VectorLength "VECTOR_LEN_BAD",
    BadNumber "NUMERIC_VALUE_INVALID",
    UnknownArgument "ARG_UNRECOGNIZED",
    BadCoordinates "GEO_COORDINATES_INVALID",
    BadJsonType "JSON_TYPE_INVALID",
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub code: Code,
    pub message: Cow<'static, [u8]>,
}

impl Error {
    pub const fn fixed(code: Code, message: &'static str) -> Self {
        Self { code, message: Cow::Borrowed(message.as_bytes()) }
    }

    pub fn new(code: Code, message: impl Into<Vec<u8>>) -> Self {
        Self { code, message: Cow::Owned(message.into()) }
    }

    /// A message around something that the client sent, which need not be UTF-8.
    pub fn quoting(code: Code, before: &str, quoted: &[u8], after: &str) -> Self {
        Self::new(code, [before.as_bytes(), quoted, after.as_bytes()].concat())
    }

    /// The code and the message.
    pub fn text(&self) -> Vec<u8> {
        [self.code.prefix().as_bytes(), &self.message].concat()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&String::from_utf8_lossy(&self.text()))
    }
}

impl std::error::Error for Error {}
