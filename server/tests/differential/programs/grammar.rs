//! Reads `grammar.txt`.
//!
//! A rule is a line `name:`, then a production on each indented line: a weight, perhaps a guard, and
//! a template. The first is the plainest, to which a failing program is shrunk. Where a rule has
//! weights marked `*`, only those productions are chosen once a program is deep. The templates of a
//! rule headed `name: text` are spelled exactly. In others a space may become any gap, and an operand
//! gets the parentheses that it needs.
//!
//! | in a template | stands for |
//! |---|---|
//! | `$rule`, `$rule<2-5>` | the rule, once or two to five times. `&` may end its name. |
//! | `$block`, `$loop`, `$body` | statements. Those of a loop may break, and those of a body return. |
//! | `$steps` | statements that run to their end |
//! | `@n` | a variable of that type. Without one in scope, the production is not chosen. |
//! | `@+n`, `@-n` | a new variable for the template's blocks. With `+`, it outlasts them. |
//! | `@1` | the template's first variable again |
//! | `¶`, `¬`, `·` | a line feed, a carriage return, a space |

use std::collections::HashMap;
use std::sync::LazyLock;

use super::tree::Binding;

pub static RULES: LazyLock<HashMap<&str, Rule>> = LazyLock::new(|| {
    let lines = include_str!("grammar.txt").lines();
    let lines: Vec<_> = lines.filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    lines.chunk_by(|_, next| next.starts_with(' ')).map(rule).collect()
});

pub struct Rule {
    pub productions: Vec<Production>,
    pub has_shallow: bool,
}

pub struct Production {
    pub weight: u32,
    pub is_shallow: bool,
    pub guard: Option<Guard>,
    pub pieces: Vec<Piece>,
    /// `None` for a template that is only another rule.
    pub binding: Option<Binding>,
    /// Whether variables that the template's parts declare end with it.
    pub is_scope: bool,
}

/// Where a production may stand.
#[derive(Clone, Copy)]
pub enum Guard {
    Loop,
    Returns,
    Spends,
    Varargs,
    Yields,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Block {
    Plain,
    Loop,
    Body,
    Steps,
}

pub enum Piece {
    Text(String),
    Gap,
    Rule {
        name: &'static str,
        needs: Binding,
    },
    Repeat {
        name: &'static str,
        least: usize,
        most: usize,
    },
    /// Its variables stay in scope unless it `is_closed` by `end` or `else`.
    Block {
        kind: Block,
        is_closed: bool,
    },
    Variable(char),
    NewVariable {
        kind: char,
        outlasts: bool,
    },
    SameVariable(usize),
    /// A function begins. It ends with its `$body`, or else with the template.
    Function {
        has_varargs: bool,
        spends: bool,
    },
}

fn rule(lines: &[&'static str]) -> (&'static str, Rule) {
    let (name, mode) = lines[0].split_once(':').expect("a rule's name");
    let productions: Vec<_> = lines[1..].iter().map(|it| production(it, mode == " text")).collect();
    (name, Rule { has_shallow: productions.iter().any(|it| it.is_shallow), productions })
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    text.split_once(' ').map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

fn production(line: &'static str, is_text: bool) -> Production {
    let (weight, rest) = first_word(line);
    let (guard, template) = match first_word(rest) {
        ("?loop", template) => (Some(Guard::Loop), template),
        ("?returns", template) => (Some(Guard::Returns), template),
        ("?spends", template) => (Some(Guard::Spends), template),
        ("?varargs", template) => (Some(Guard::Varargs), template),
        ("?yields", template) => (Some(Guard::Yields), template),
        _ => (None, rest),
    };
    let pieces = pieces(template, is_text);
    let binding = match pieces[..] {
        _ if is_text && !template.starts_with(char::is_alphabetic) => Some(Binding::Literal),
        [Piece::Rule { .. }] => None,
        _ => Some(binding(template)),
    };
    Production {
        weight: weight.trim_end_matches('*').parse().expect("a weight"),
        is_shallow: weight.ends_with('*'),
        guard,
        pieces,
        binding,
        is_scope: template.contains(" end") || template.contains(" until "),
    }
}

fn pieces(template: &'static str, is_text: bool) -> Vec<Piece> {
    let (mut pieces, mut rest, mut is_quoted) = (Vec::new(), template, false);
    while let Some(first) = rest.chars().next() {
        let is_code = !is_text && !is_quoted;
        let before = &template[..template.len() - rest.len()];
        if is_code && rest.starts_with("function") && !before.ends_with('_') {
            let has_varargs = rest.split(')').next().is_some_and(|head| head.ends_with("..."));
            pieces.push(Piece::Function { has_varargs, spends: rest.contains("spend()") });
        }
        rest = &rest[first.len_utf8()..];
        match first {
            '$' if rest.starts_with(char::is_lowercase) => {
                pieces.push(reference(is_code.then_some(before), &mut rest));
            }
            '@' if is_code => pieces.push(variable(&mut rest)),
            ' ' if is_code => pieces.push(Piece::Gap),
            _ => {
                is_quoted ^= first == '\'';
                let spelled = match first {
                    '¶' => '\n',
                    '¬' => '\r',
                    '·' => ' ',
                    other => other,
                };
                match pieces.last_mut() {
                    Some(Piece::Text(text)) => text.push(spelled),
                    _ => pieces.push(Piece::Text(spelled.into())),
                }
            }
        }
    }
    pieces
}

/// Takes what follows a `$`. `code_before` is the template up to there, unless this is within text.
fn reference(code_before: Option<&str>, rest: &mut &'static str) -> Piece {
    let end = rest.find(|it: char| !it.is_ascii_lowercase() && it != '_').unwrap_or(rest.len());
    let (name, after) = rest.split_at(end);
    *rest = after.strip_prefix('&').unwrap_or(after);
    if let Some((range, after)) = after.strip_prefix('<').and_then(|it| it.split_once('>')) {
        *rest = after;
        let (least, most) = range.split_once('-').expect("a range");
        return Piece::Repeat { name, least: least.parse().unwrap(), most: most.parse().unwrap() };
    }
    let block = |kind| Piece::Block { kind, is_closed: after.starts_with(" e") };
    match (name, code_before) {
        ("block", _) => block(Block::Plain),
        ("loop", _) => block(Block::Loop),
        ("body", _) => block(Block::Body),
        ("steps", _) => block(Block::Steps),
        (_, None) => Piece::Rule { name, needs: Binding::Or },
        _ if after.starts_with(['(', '[', '.', ':']) => {
            Piece::Rule { name, needs: Binding::Prefix }
        }
        (_, Some(before)) => {
            let neighbours = [before.split_whitespace().last(), after.split_whitespace().next()];
            let operators = neighbours.into_iter().flatten().filter_map(operator);
            // Comparisons do not chain.
            let of_operand = |it| if it == Binding::Comparison { Binding::Concat } else { it };
            Piece::Rule { name, needs: operators.map(of_operand).max().unwrap_or(Binding::Or) }
        }
    }
}

/// Takes what follows an `@`.
fn variable(rest: &mut &str) -> Piece {
    let (piece, len) = match rest.as_bytes() {
        [sign @ (b'+' | b'-'), kind, ..] => {
            (Piece::NewVariable { kind: char::from(*kind), outlasts: *sign == b'+' }, 2)
        }
        [digit @ b'1'..=b'9', ..] => (Piece::SameVariable(usize::from(digit - b'1')), 1),
        [kind, ..] => (Piece::Variable(char::from(*kind)), 1),
        [] => panic!("a template ends with @"),
    };
    *rest = &rest[len..];
    piece
}

fn operator(word: &str) -> Option<Binding> {
    match word {
        "or" => Some(Binding::Or),
        "and" => Some(Binding::And),
        "==" | "~=" | "$order" => Some(Binding::Comparison),
        ".." => Some(Binding::Concat),
        "+" | "-" | "*" | "/" | "%" | "^" | "$arithmetic" => Some(Binding::Arithmetic),
        "not" | "#" => Some(Binding::Unary),
        _ => None,
    }
}

/// That of the loosest operator outside all brackets.
fn binding(template: &str) -> Binding {
    let is_literal = ["nil", "true", "false", "..."].contains(&template)
        || template.starts_with("function")
        || template.starts_with(|first: char| first.is_ascii_digit() || "'{".contains(first));
    let mut depth = 0;
    let outside = template.split(' ').filter(|word| {
        depth += word.matches(['(', '[', '{']).count();
        depth -= word.matches([')', ']', '}']).count().min(depth);
        depth == 0
    });
    let plain = if is_literal { Binding::Literal } else { Binding::Prefix };
    outside.filter_map(operator).min().unwrap_or(plain)
}
