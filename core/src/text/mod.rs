//! Numbers, patterns and quoted words, read and written as Redis does.

mod float;
mod glob;
mod grisu;
mod integer;
mod long_double;
mod words;

pub use float::{FloatText, parse_float, parse_float_lenient};
pub use glob::glob_matches;
pub use integer::{IntText, parse_int, parse_unsigned_lenient};
pub use long_double::LongDouble;
pub use words::{Line, QuoteError, split_lines, split_words};

/// White space to C's `isspace`, which counts a vertical tab where Rust does not.
pub fn is_space(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == 0x0b
}

fn skip_spaces(text: &[u8]) -> &[u8] {
    &text[text.iter().take_while(|&&byte| is_space(byte)).count()..]
}
