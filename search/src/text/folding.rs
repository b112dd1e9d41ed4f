//! Letter case and escapes. Bytes that are not UTF-8 pass through as they are.

use smallvec::SmallVec;

pub fn lowercase(text: &[u8]) -> Vec<u8> {
    let mut lowered = Vec::with_capacity(text.len());
    push_lowercase(text, &mut lowered);
    lowered
}

/// Each character is lowered by itself, so a final sigma is no special case.
pub fn push_lowercase(text: &[u8], out: &mut Vec<u8>) {
    push_mapped(text, out, |letter, out| letter.to_lowercase().for_each(|it| push_char(it, out)));
}

/// The sort key of a text, in which "Straße" and "STRASSE" are equal.
pub fn fold_for_sorting(text: &[u8]) -> Vec<u8> {
    let mut key = Vec::with_capacity(text.len());
    push_mapped(text, &mut key, |letter, out| folded(letter).for_each(|it| push_char(it, out)));
    key
}

fn folded(letter: char) -> impl Iterator<Item = char> {
    let by_capitals =
        letter.to_lowercase().flat_map(char::to_uppercase).flat_map(char::to_lowercase);
    // The dotless i shares its capital with the dotted one, and is another letter.
    by_capitals.map(move |it| if letter == 'ı' { letter } else { it })
}

/// One character's bytes, folded to one character's.
pub(crate) fn fold_character(bytes: &[u8]) -> SmallVec<[u8; 4]> {
    if let [byte] = bytes {
        return SmallVec::from_slice(&[byte.to_ascii_lowercase()]);
    }
    let letter = str::from_utf8(bytes).ok().and_then(|text| text.chars().next());
    match letter.and_then(|letter| folded(letter).next()) {
        Some(first) => first.encode_utf8(&mut [0; 4]).as_bytes().into(),
        None => bytes.into(),
    }
}

fn push_mapped(text: &[u8], out: &mut Vec<u8>, map: fn(char, &mut Vec<u8>)) {
    if text.is_ascii() {
        return out.extend(text.iter().map(u8::to_ascii_lowercase));
    }
    for chunk in text.utf8_chunks() {
        chunk.valid().chars().for_each(|letter| map(letter, out));
        out.extend_from_slice(chunk.invalid());
    }
}

fn push_char(letter: char, out: &mut Vec<u8>) {
    out.extend_from_slice(letter.encode_utf8(&mut [0; 4]).as_bytes());
}

/// As in C, which counts the vertical tab.
pub(crate) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// Drops each backslash that escapes a punctuation mark or a space.
pub(crate) fn unescape(mut text: &[u8]) -> Vec<u8> {
    let mut plain = Vec::with_capacity(text.len());
    loop {
        let (byte, rest) = match *text {
            [b'\\', byte, ref rest @ ..] if byte.is_ascii_punctuation() || is_space(byte) => {
                (byte, rest)
            }
            [byte, ref rest @ ..] => (byte, rest),
            [] => return plain,
        };
        plain.push(byte);
        text = rest;
    }
}
