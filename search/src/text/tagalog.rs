//! The roots of Tagalog words, for which Snowball has no algorithm.
//!
//! A word loses at most one prefix, one infix, one repeated syllable and one suffix, in that order.
//! No step leaves less than a root of two syllables.

const PREFIXES: &str = "nakikipag makikipag nakipag makipag pinaka ipinag pakiki nakaka makaka \
    nagpa magpa pagka ipag pinag naka maka paki mang nang pang mag nag pag ipa ma na";
const SUFFIXES: &str = "han hin an in";

fn is_vowel(byte: &u8) -> bool {
    b"aeiou".contains(byte)
}

fn is_root(word: &str) -> bool {
    word.len() >= 4 && word.bytes().filter(is_vowel).count() >= 2
}

pub fn stem(word: &str) -> String {
    if !word.is_ascii() {
        return word.into();
    }
    let mut unprefixed = PREFIXES.split(' ').filter_map(|prefix| word.strip_prefix(prefix));
    let mut word = unprefixed.find(|rest| is_root(rest)).unwrap_or(word).to_owned();

    let onset = word.bytes().take(1).filter(|byte| !is_vowel(byte)).count();
    if let [b'u', b'm', next, ..] | [b'i', b'n', next, ..] = &word.as_bytes()[onset..]
        && is_vowel(next)
    {
        let rest = [&word[..onset], &word[onset + 2..]].concat();
        word = if is_root(&rest) { rest } else { word };
    }

    let (first, rest) =
        word.split_at(word.bytes().position(|it| is_vowel(&it)).map_or(0, |at| at + 1));
    let word = if rest.starts_with(first) && is_root(rest) { rest } else { &word };

    let mut unsuffixed = SUFFIXES.split(' ').filter_map(|suffix| word.strip_suffix(suffix));
    unsuffixed.find(|rest| is_root(rest)).unwrap_or(word).into()
}
