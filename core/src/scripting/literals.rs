//! Spells hexadecimal numbers in decimal. rilua leaves them to libc, which wasm lacks.

use memchr::memmem;

pub fn in_decimal(source: Vec<u8>) -> Vec<u8> {
    if [b"0x", b"0X"].iter().all(|prefix| memmem::find(&source, *prefix).is_none()) {
        return source;
    }
    let (mut respelled, mut rest) = (Vec::with_capacity(source.len()), &source[..]);
    while !rest.is_empty() {
        let piece;
        (piece, rest) = rest.split_at(piece_len(rest));
        match hexadecimal(piece) {
            Some(value) => respelled.extend(value.to_string().bytes()),
            None => respelled.extend_from_slice(piece),
        }
    }
    respelled
}

fn hexadecimal(word: &[u8]) -> Option<f64> {
    let [b'0', b'x' | b'X', digits @ ..] = word else { return None };
    let value = u128::from_str_radix(str::from_utf8(digits).ok()?, 16);
    value.ok().map(|value| value as f64)
}

/// The length of the comment, string or word that `source` starts with, or else 1.
fn piece_len(source: &[u8]) -> usize {
    let is_in_word = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
    match source {
        [b'-', b'-', text @ ..] => {
            let line_len = || memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len());
            2 + long_bracket_len(text).unwrap_or_else(line_len)
        }
        [b'[', ..] => long_bracket_len(source).unwrap_or(1),
        [quote @ (b'"' | b'\''), text @ ..] => {
            let mut is_escaped = false;
            let end = text.iter().position(|byte| {
                let ends = byte == quote && !is_escaped;
                is_escaped = *byte == b'\\' && !is_escaped;
                ends
            });
            end.map_or(source.len(), |end| end + 2)
        }
        _ => source.iter().take_while(is_in_word).count().max(1),
    }
}

/// Of `[[…]]`, `[=[…]=]` and so on.
fn long_bracket_len(source: &[u8]) -> Option<usize> {
    let level = source.strip_prefix(b"[")?.iter().take_while(|&&byte| byte == b'=').count();
    source.get(level + 1).filter(|&&byte| byte == b'[')?;
    let closer = [b"]", &source[1..][..level], b"]"].concat();
    Some(memmem::find(source, &closer).map_or(source.len(), |at| at + closer.len()))
}
