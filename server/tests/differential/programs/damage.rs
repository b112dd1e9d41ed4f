//! Source that is most likely no longer Lua.

use fastrand::Rng;

use super::tree::Node;

const TOKENS: &str = "and break do else elseif end false for function if in local nil not or repeat \
    return then true until while goto ( ) { } [ ] [[ ]] [= [==[ --[[ = == ~= ~ ! < . .. ... , ; : :: \
    # - ^ ' \" \\ '\\300' '\\ 1 1e 0x 1..2 3x .5. name \n \r \0 \u{1b} \u{7f} \u{ff}";

/// The words of `source`, with a few lost, added, moved or cut.
pub fn damaged(source: &str, rng: &mut Rng) -> Node {
    let tokens: Vec<_> = TOKENS.split(' ').collect();
    let is_boundary = |character: char| " \n(,".contains(character);
    let mut words: Vec<_> = source.split_inclusive(is_boundary).map(String::from).collect();
    for _ in 0..rng.u8(1..=2) {
        let [at, other] = [(); 2].map(|()| rng.usize(..words.len()));
        let token = tokens[rng.usize(..tokens.len())];
        match rng.u8(..8) {
            0 => words[at].clear(),
            1 => words.swap(at, other),
            2 => words.truncate(at + 1),
            3 => words[at] = format!("{token} "),
            4 | 5 => words.insert(at, format!("{token} ")),
            _ => {
                let mut characters: Vec<_> = words[at].chars().collect();
                let cut = rng.usize(..=characters.len());
                let added =
                    if rng.bool() { token.into() } else { char::from(rng.u8(..)).to_string() };
                characters.splice(cut..cut, added.chars());
                words[at] = characters.into_iter().collect();
            }
        }
    }
    halves(&words)
}

/// Any half, quarter and so on may be left out.
fn halves(words: &[String]) -> Node {
    let (left, right) = words.split_at(words.len() / 2);
    match words {
        [word] => Node::text(word).optional(),
        _ => Node::of(vec![halves(left), halves(right)]).optional(),
    }
}
