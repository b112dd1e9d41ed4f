//! The Redis serialization protocol, RESP2 and RESP3.

mod frames;
mod pieces;
mod reader;
mod request;
mod writer;

pub use frames::FrameReader;
pub use pieces::{Broadcast, MIN_SHARED_BYTES, Piece, Pieces, Span};
pub use reader::{ReadError, Reply, Token, read_token};
pub use request::{Frame, Progress, ProtocolError, parse_request};
pub use writer::{KEPT_CAPACITY, Mark, Protocol, Writer};
