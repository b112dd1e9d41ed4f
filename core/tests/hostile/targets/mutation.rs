//! Changes to an input that know of words, lines and the numbers at which code tends to break.

use std::ops::Range;

use fastrand::Rng;

const MAX_INPUT_BYTES: usize = 8192;

const EDGE_WORDS: &str = r#"0 1 -1 2 -2 63 64 127 128 255 256 65535 65536 2147483647 2147483648
    -2147483648 4294967295 4294967296 70368744177663 9007199254740993 4611686018427387904
    9223372036854775 9223372036854775806 9223372036854775807 -9223372036854775807
    -9223372036854775808 18446744073709551615 18446744073709551616 1700000000001 0.5 -0 1e308 -1e308
    5e-324 1e19 inf -inf nan 0x1p1023 "" * + - $ > (1 [a 0-0 1-* "\r\n" "\xff"
    18446744073709551615-18446744073709551615 18446744073709551615-*"#;

const EDGE_BYTES: &[&[u8]] = &[
    b"\0",
    b"\x7f",
    b"\x80",
    b"\xff",
    b"\xff\xff",
    b"\xff\xff\xff\x7f",
    b"\xff\xff\xff\xff",
    b"\0\0\0\0\0\0\0\x80",
    b"\xff\xff\xff\xff\xff\xff\xff\x7f",
    // Lengths as RDB writes them.
    b"\x80\xff\xff\xff\xff",
    b"\x81\x7f\xff\xff\xff\xff\xff\xff\xff",
    b"\x81\xff\xff\xff\xff\xff\xff\xff\xff",
    b"\r\n",
    b"\xef\xbb\xbf",
];

/// Makes one change, which may borrow from any of `seeds`. The first byte stays.
pub fn mutate(input: &mut Vec<u8>, seeds: &[Vec<u8>], rng: &mut Rng) {
    let Some((_, own)) = input.split_first() else { return };
    let other = if rng.bool() { own } else { &seeds[rng.usize(..seeds.len())][1..] };
    let (word, line) = (around(own, b" \r\n,()", rng), around(own, b"\n", rng));
    let (at, edge) = (rng.usize(..=own.len()), EDGE_BYTES[rng.usize(..EDGE_BYTES.len())]);
    let bytes_from_at = |len: usize| at..own.len().min(at + len);
    let (place, new) = match rng.u8(..12) {
        0..=2 => {
            let edges: Vec<_> = EDGE_WORDS.split_whitespace().collect();
            (word, edges[rng.usize(..edges.len())].into())
        }
        3 => (word, other[around(other, b" \r\n,()", rng)].to_vec()),
        4 => (word.end..word.end, [b" ", &other[around(other, b" \r\n", rng)]].concat()),
        5 => (line.start..line.start, [&other[around(other, b"\n", rng)], b"\n"].concat()),
        6 => (if rng.bool() { word } else { line }, Vec::new()),
        7 => (at..at, own[bytes_from_at(rng.usize(1..8))].repeat(rng.usize(1..300))),
        8 => (bytes_from_at(rng.usize(..=edge.len())), edge.to_vec()),
        9 => (bytes_from_at(edge.len()), edge.to_vec()),
        10 => (bytes_from_at(1), vec![own.get(at).unwrap_or(&0) ^ (1 << rng.u8(..8))]),
        _ => (bytes_from_at(1), vec![rng.u8(..)]),
    };
    input.splice(1 + place.start..1 + place.end, new);
    input.truncate(MAX_INPUT_BYTES);
}

/// A random stretch between two of `separators`.
fn around(bytes: &[u8], separators: &[u8], rng: &mut Rng) -> Range<usize> {
    let (at, separates) = (rng.usize(..=bytes.len()), |byte| separators.contains(byte));
    let start = bytes[..at].iter().rposition(separates).map_or(0, |found| found + 1);
    start..bytes[at..].iter().position(separates).map_or(bytes.len(), |found| at + found)
}
