//! What a typed line means and how a reply is printed, as in redis-cli.
//!
//! `ruddle-cli` and the npm package both use it, and add only a connection and a screen.
//!
//! ```
//! use ruddle_core::cli::{Style, Value};
//!
//! let reply = Value::parse(&mut &b"*2\r\n$3\r\ninf\r\n:7\r\n"[..]).unwrap();
//! let mut screen = Vec::new();
//! Style::Formatted.write(&mut screen, &reply).unwrap();
//! assert_eq!(screen, b"1) \"inf\"\n2) (integer) 7\n");
//! ```

mod help;
mod intent;
mod print;
mod value;

pub use help::help;
pub use intent::Intent;
pub use print::{Role, Screen, Style, write_harmless};
pub use value::Value;

pub use crate::text::{Line, QuoteError, split_lines};
