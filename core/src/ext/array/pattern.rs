//! ARGREP's regular expressions: POSIX's extended syntax, with the escapes and the errors of TRE,
//! which is Redis's library. They match bytes, in time linear in the text.
//!
//! The syntax is read here, since that of `regex_syntax` gives other meanings to brackets and
//! escapes. `regex_automata` does the matching.

use regex_automata::Input;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_syntax::hir::{Class, ClassBytes, ClassBytesRange, Dot, Hir, Look, Repetition};

use crate::commands::{Error, Outcome};

/// For all the patterns of one command. The time for each byte of text grows with it.
pub const MAX_COMPILED_BYTES: usize = 1 << 20;
/// Of groups and repetitions. Compiling recurses on them.
const MAX_DEPTH: usize = 32;
const MAX_REPEATS: u32 = 255;
/// For the states that one pattern remembers.
const CACHE_BYTES: usize = 256 << 10;

const INVALID: &str = "Invalid regexp";
const BAD_RANGE: &str = "Invalid character range";
const UNKNOWN_CLASS: &str = "Unknown character class name";
const UNCLOSED_BRACE: &str = "Missing '}'";

pub struct Pattern {
    automaton: DFA,
    cache: Cache,
}

impl Pattern {
    /// Takes its size out of `room`.
    pub fn new(source: &[u8], ignores_case: bool, room: &mut usize) -> Outcome<Self> {
        if source.is_empty() {
            return Err(Error::fixed("ERR regular expression is empty"));
        }
        let mut parser = Parser { rest: source, ..Parser::default() };
        let invalid = |why| Error::new(format!("ERR invalid regular expression: {why}"));
        let (tree, _) = parser.choice(Mode { ignores_case, ..Mode::default() }).map_err(invalid)?;
        match parser.highest_reference {
            Some(group) if group > parser.groups => return Err(invalid("Invalid back reference")),
            Some(_) => {
                return Err(Error::fixed(
                    "ERR regular expression backreferences are not supported",
                ));
            }
            None => {}
        }
        let too_large = || invalid("Too large");
        let plain = thompson::Config::new().utf8(false).which_captures(WhichCaptures::None);
        let states = thompson::Compiler::new()
            .configure(plain.nfa_size_limit(Some(*room)))
            .build_from_hir(&tree)
            .map_err(|_| too_large())?;
        *room = room.saturating_sub(states.memory_usage());
        let cached = DFA::config().cache_capacity(CACHE_BYTES).skip_cache_capacity_check(true);
        let automaton =
            DFA::builder().configure(cached).build_from_nfa(states).map_err(|_| too_large())?;
        Ok(Self { cache: automaton.create_cache(), automaton })
    }

    #[inline]
    pub fn is_in(&mut self, text: &[u8]) -> bool {
        let found =
            self.automaton.try_search_fwd(&mut self.cache, &Input::new(text).earliest(true));
        found.expect("the automaton has no byte to quit at, and never gives up").is_some()
    }
}

type Parsed<T> = Result<T, &'static str>;
/// A part of a pattern, and how deeply its groups and repetitions nest.
type Nested = (Hir, usize);

/// What holds up to the end of the group.
#[derive(Clone, Copy, Default)]
struct Mode {
    ignores_case: bool,
    /// `^` and `$` match at each line, and `.` and `[^…]` stay within one.
    is_by_line: bool,
    open_groups: usize,
}

#[derive(Default)]
struct Parser<'a> {
    rest: &'a [u8],
    groups: usize,
    highest_reference: Option<usize>,
    /// Between `\Q` and `\E`.
    is_quoting: bool,
}

fn deeper(depth: usize) -> Parsed<usize> {
    if depth < MAX_DEPTH { Ok(depth + 1) } else { Err("Nested too deeply") }
}

impl Parser<'_> {
    fn next(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn skip(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start.as_bytes()).map(|rest| self.rest = rest).is_some()
    }

    /// Up to `most` digits, if there is one. It saturates.
    fn number(&mut self, radix: u32, most: usize) -> Option<u32> {
        let digits = self.rest.iter().take(most).map_while(|&it| char::from(it).to_digit(radix));
        self.rest = &self.rest[digits.clone().count()..];
        digits.reduce(|number, digit| number.saturating_mul(radix).saturating_add(digit))
    }

    /// Reads up to the end of the group or of the pattern. Outside a group, `)` stands for itself.
    fn choice(&mut self, mut mode: Mode) -> Parsed<Nested> {
        let (mut choices, mut sequence, mut depth) = (Vec::new(), Vec::new(), 0);
        while let Some(&byte) = self.rest.first() {
            match byte {
                _ if self.is_quoting && self.skip(r"\E") => self.is_quoting = false,
                _ if self.is_quoting => sequence.extend(self.next().map(|it| mode.byte(it))),
                b')' if mode.open_groups > 0 => break,
                _ if self.skip("|") => choices.push(Hir::concat(std::mem::take(&mut sequence))),
                _ if self.skip(r"\Q") => self.is_quoting = true,
                _ => {
                    let atom = self.atom(&mut mode)?;
                    let (part, part_depth) = self.repeated(atom)?;
                    sequence.push(part);
                    depth = depth.max(part_depth);
                }
            }
        }
        choices.push(Hir::concat(sequence));
        Ok((Hir::alternation(choices), depth))
    }

    fn atom(&mut self, mode: &mut Mode) -> Parsed<Nested> {
        if let [b'*' | b'+' | b'?' | b'{', ..] = self.rest {
            return Ok((Hir::empty(), 0));
        }
        let atom = match self.next().ok_or(INVALID)? {
            b'(' => return self.group(mode),
            b'[' => self.bracket(*mode)?,
            b'\\' => self.escape(*mode)?,
            b'.' => Hir::dot(if mode.is_by_line { Dot::AnyByteExceptLF } else { Dot::AnyByte }),
            b'^' => Hir::look(if mode.is_by_line { Look::StartLF } else { Look::Start }),
            b'$' => Hir::look(if mode.is_by_line { Look::EndLF } else { Look::End }),
            byte => mode.byte(byte),
        };
        Ok((atom, 0))
    }

    /// `(…)`, `(?flags:…)`, `(?flags)` or `(?#comment)`, after its first byte.
    fn group(&mut self, outer: &mut Mode) -> Parsed<Nested> {
        let mut mode = *outer;
        if self.skip("?") {
            let mut turns_on = true;
            loop {
                match self.next().ok_or(INVALID)? {
                    b'i' => mode.ignores_case = turns_on,
                    b'n' => mode.is_by_line = turns_on,
                    // They choose among matches, and only whether there is one counts here.
                    b'r' | b'U' => {}
                    b'-' => turns_on = false,
                    b':' => break,
                    last @ (b'#' | b')') => {
                        while last == b'#' && self.next().ok_or(INVALID)? != b')' {}
                        *outer = mode;
                        return Ok((Hir::empty(), 0));
                    }
                    _ => return Err(INVALID),
                }
            }
        } else {
            self.groups += 1;
        }
        let (inner, depth) =
            self.choice(Mode { open_groups: deeper(mode.open_groups)?, ..mode })?;
        if self.skip(")") { Ok((inner, deeper(depth)?)) } else { Err("Missing ')'") }
    }

    fn repeated(&mut self, (mut part, mut depth): Nested) -> Parsed<Nested> {
        loop {
            let (min, max) = match () {
                () if self.skip("*") => (0, None),
                () if self.skip("+") => (1, None),
                () if self.skip("?") => (0, Some(1)),
                () if self.skip("{") => self.bounds()?,
                () => return Ok((part, depth)),
            };
            if !self.skip("?") && matches!(self.rest, [b'*' | b'+', ..]) {
                return Err("Invalid use of repetition operators");
            }
            part = Hir::repetition(Repetition { min, max, greedy: true, sub: part.into() });
            depth = deeper(depth)?;
        }
    }

    /// What follows `{`.
    fn bounds(&mut self) -> Parsed<(u32, Option<u32>)> {
        let min = self.number(10, usize::MAX);
        let has_comma = self.skip(",");
        let max = if has_comma { self.number(10, usize::MAX) } else { min };
        let is_reversed = max.is_some() && min > max;
        if !is_reversed && min.max(max) > Some(MAX_REPEATS) {
            return Err("Maximum repetition in {} larger than 255");
        }
        match self.next() {
            None if !is_reversed => Err(UNCLOSED_BRACE),
            Some(b'}') if !is_reversed && (has_comma || min.is_some()) => {
                Ok((min.unwrap_or(0), max))
            }
            Some(b'+' | b'-' | b'#' | b'~') => Err("approximate matching is not supported"),
            _ => Err("Invalid contents of {}"),
        }
    }

    /// What follows `\`.
    fn escape(&mut self, mode: Mode) -> Parsed<Hir> {
        Ok(match self.next().ok_or("Trailing backslash")? {
            letter @ (b'd' | b's' | b'w' | b'D' | b'S' | b'W') => {
                let members = members(match letter.to_ascii_lowercase() {
                    b'd' => u8::is_ascii_digit,
                    b's' => is_space,
                    _ => |&byte| byte.is_ascii_alphanumeric() || byte == b'_',
                });
                mode.class(members, letter.is_ascii_uppercase())
            }
            b'b' => Hir::look(Look::WordAscii),
            b'B' => Hir::look(Look::WordAsciiNegate),
            b'<' => Hir::look(Look::WordStartAscii),
            b'>' => Hir::look(Look::WordEndAscii),
            b'x' => {
                let is_braced = self.skip("{");
                let code = self.number(16, if is_braced { usize::MAX } else { 2 }).unwrap_or(0);
                if is_braced && !self.skip("}") {
                    return Err(UNCLOSED_BRACE);
                }
                u8::try_from(code).map_or_else(|_| Hir::fail(), |byte| mode.byte(byte))
            }
            digit @ b'0'..=b'9' => {
                self.highest_reference = self.highest_reference.max(Some((digit - b'0').into()));
                Hir::empty()
            }
            letter => {
                let control = b"aefnrt".iter().position(|&name| name == letter);
                mode.byte(control.map_or(letter, |at| b"\x07\x1b\x0c\n\r\t"[at]))
            }
        })
    }

    /// What follows `[`. A backslash stands for itself here, and so does a `]` that comes first.
    fn bracket(&mut self, mode: Mode) -> Parsed<Hir> {
        let (is_negated, mut class, mut is_first) = (self.skip("^"), ClassBytes::empty(), true);
        while is_first || !self.skip("]") {
            let (low, high, width) = match *self.rest {
                [] => return Err("Missing ']'"),
                [low, b'-', high, ..] if high != b']' => (low, high, 3),
                [b'[', b'.' | b'=', ..] => return Err("Unknown collating element"),
                [b'[', b':', ..] => {
                    class.union(&self.named_class()?);
                    is_first = false;
                    continue;
                }
                [b'-', next, ..] if next != b']' && !is_first => return Err(BAD_RANGE),
                [byte, ..] => (byte, byte, 1),
            };
            if low > high {
                return Err(BAD_RANGE);
            }
            class.push(ClassBytesRange::new(low, high));
            (self.rest, is_first) = (&self.rest[width..], false);
        }
        Ok(mode.class(class, is_negated))
    }

    /// `[:name:]`
    fn named_class(&mut self) -> Parsed<ClassBytes> {
        let (_, has) =
            NAMED_CLASSES.iter().find(|(name, _)| self.skip(name)).ok_or(UNKNOWN_CLASS)?;
        Ok(members(*has))
    }
}

type HasByte = fn(&u8) -> bool;

const NAMED_CLASSES: &[(&str, HasByte)] = &[
    ("[:alnum:]", u8::is_ascii_alphanumeric),
    ("[:alpha:]", u8::is_ascii_alphabetic),
    ("[:blank:]", |byte| b" \t".contains(byte)),
    ("[:cntrl:]", u8::is_ascii_control),
    ("[:digit:]", u8::is_ascii_digit),
    ("[:graph:]", u8::is_ascii_graphic),
    ("[:lower:]", u8::is_ascii_lowercase),
    ("[:print:]", |&byte| byte == b' ' || byte.is_ascii_graphic()),
    ("[:punct:]", u8::is_ascii_punctuation),
    ("[:space:]", is_space),
    ("[:upper:]", u8::is_ascii_uppercase),
    ("[:xdigit:]", u8::is_ascii_hexdigit),
];

fn is_space(byte: &u8) -> bool {
    crate::text::is_space(*byte)
}

fn members(has: HasByte) -> ClassBytes {
    ClassBytes::new((0..0x80).filter(has).map(|byte| ClassBytesRange::new(byte, byte)))
}

impl Mode {
    fn byte(self, byte: u8) -> Hir {
        self.class(ClassBytes::new([ClassBytesRange::new(byte, byte)]), false)
    }

    fn class(self, mut class: ClassBytes, is_negated: bool) -> Hir {
        if self.ignores_case {
            class.case_fold_simple();
        }
        if is_negated {
            if self.is_by_line {
                class.push(ClassBytesRange::new(b'\n', b'\n'));
            }
            class.negate();
        }
        Hir::class(Class::Bytes(class))
    }
}
