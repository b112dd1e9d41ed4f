//! Lua's patterns, matched in steps so that a slow match can be interrupted.
//!
//! A pattern has no alternatives, so it compiles to a straight list of steps. Only a repeated class
//! leaves a choice, of how many bytes to take, and the choices still open are a stack on the heap.
//! Each capture has a fixed slot, which going over its steps again simply overwrites.

use std::ops::Range;

const MAX_CAPTURES: usize = 32;
/// In bytes looked at and steps tried.
const WORK_PER_PAUSE: usize = 10_000;
/// The most that a byte of a pattern takes once it is compiled and running.
pub const BYTES_PER_PATTERN_BYTE: usize = size_of::<Step>() + size_of::<Choice>();

#[derive(Clone, Copy, Default)]
struct Class([u64; 4]);

impl Class {
    const fn of(ranges: &[(u8, u8)]) -> Self {
        let (mut class, mut index) = (Self([0; 4]), 0);
        while index < ranges.len() {
            let mut byte = ranges[index].0 as usize;
            while byte <= ranges[index].1 as usize {
                class.0[byte / 64] |= 1 << (byte % 64);
                byte += 1;
            }
            index += 1;
        }
        class
    }

    /// What `%` and this byte stand for.
    fn escaped(byte: u8) -> Self {
        let class = match byte.to_ascii_lowercase() {
            b'a' => const { Self::of(&[(b'a', b'z'), (b'A', b'Z')]) },
            b'c' => const { Self::of(&[(0, 0x1f), (0x7f, 0x7f)]) },
            b'd' => const { Self::of(&[(b'0', b'9')]) },
            b'l' => const { Self::of(&[(b'a', b'z')]) },
            b'p' => const { Self::of(&[(b'!', b'/'), (b':', b'@'), (b'[', b'`'), (b'{', b'~')]) },
            b's' => const { Self::of(&[(b'\t', b'\r'), (b' ', b' ')]) },
            b'u' => const { Self::of(&[(b'A', b'Z')]) },
            b'w' => const { Self::of(&[(b'a', b'z'), (b'A', b'Z'), (b'0', b'9')]) },
            b'x' => const { Self::of(&[(b'a', b'f'), (b'A', b'F'), (b'0', b'9')]) },
            b'z' => const { Self::of(&[(0, 0)]) },
            _ => return Self::of(&[(byte, byte)]),
        };
        if byte.is_ascii_uppercase() { class.inverse() } else { class }
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.0.iter().zip(other.0).any(|(bits, others)| bits & others != 0)
    }

    fn inverse(self) -> Self {
        Self(self.0.map(|bits| !bits))
    }

    #[inline(always)]
    fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte / 64)] >> (byte % 64) & 1 != 0
    }

    /// Reads one class from a pattern that is not empty.
    fn parse(pattern: &[u8]) -> Result<(Self, &[u8]), &'static str> {
        Ok(match pattern {
            [b'.', rest @ ..] => (Self::default().inverse(), rest),
            [b'%', byte, rest @ ..] => (Self::escaped(*byte), rest),
            [b'%'] | [] => return Err("malformed pattern (ends with '%')"),
            [b'[', b'^', rest @ ..] => {
                Self::parse_set(rest).map(|(set, rest)| (set.inverse(), rest))?
            }
            [b'[', rest @ ..] => Self::parse_set(rest)?,
            [byte, rest @ ..] => (Self::of(&[(*byte, *byte)]), rest),
        })
    }

    /// The first member may be a `]`. The end is found before the members are read, and with no
    /// regard to ranges, so in `[a-%]]` the `%` both ends a range and hides a `]`.
    fn parse_set(pattern: &[u8]) -> Result<(Self, &[u8]), &'static str> {
        let mut end = 0;
        while end == 0 || pattern.get(end) != Some(&b']') {
            let byte = pattern.get(end).ok_or("malformed pattern (missing ']')")?;
            end += if *byte == b'%' { 2 } else { 1 };
        }
        let (mut members, after) = pattern.split_at(end + 1);
        let mut set = Self::default();
        loop {
            let member;
            (member, members) = match members {
                [] | [_] => return Ok((set, after)),
                [b'%', byte, rest @ ..] => (Self::escaped(*byte), rest),
                [low, b'-', high, rest @ ..] if *high != b']' => (Self::of(&[(*low, *high)]), rest),
                [byte, rest @ ..] => (Self::of(&[(*byte, *byte)]), rest),
            };
            set.0.iter_mut().zip(member.0).for_each(|(bits, more)| *bits |= more);
        }
    }
}

enum Step {
    One(Class),
    /// As many as it can, then fewer.
    Greedy {
        class: Class,
        min: usize,
        max: usize,
        /// False if taking fewer could never help what follows.
        may_give_back: bool,
    },
    /// None, then more.
    Lazy(Class),
    Open(usize),
    Close(usize),
    Repeat(usize),
    Balanced(u8, u8),
    Frontier(Class),
    End,
    /// As in Lua, a fault is an error only once a match gets that far.
    Fault(&'static str),
}

/// A step that could end somewhere other than `at`. A greedy one may go back to `floor`.
struct Choice {
    step: usize,
    at: usize,
    floor: usize,
}

#[derive(Clone)]
pub enum Capture {
    Text(Range<usize>),
    Position(usize),
    Unfinished(usize),
}

pub enum Progress {
    Found(Range<usize>),
    NotFound,
    Paused,
}

#[derive(Default)]
pub struct Matcher {
    steps: Vec<Step>,
    pub captures: Vec<Capture>,
    pub is_anchored: bool,
    /// The bytes that a match can start with, if it cannot be empty.
    openers: Option<Class>,
    is_one_run: bool,
    choices: Vec<Choice>,
    /// Where the present attempt began, and the step and the byte that it has reached.
    start: usize,
    step: usize,
    at: usize,
    /// What has been done since the caller last took this.
    pub work: usize,
}

impl Matcher {
    /// Unless it `may_anchor`, a `^` at the start is just that byte.
    pub fn new(pattern: &[u8], may_anchor: bool) -> Self {
        let pattern = crate::until_zero(pattern);
        let is_anchored = may_anchor && pattern.starts_with(b"^");
        let mut matcher = Self { is_anchored, ..Self::default() };
        let mut rest = &pattern[usize::from(is_anchored)..];
        while !rest.is_empty() {
            let step;
            (step, rest) = matcher.parse_step(rest).unwrap_or_else(|why| (Step::Fault(why), &[]));
            matcher.steps.push(step);
        }
        // From the last step back: the bytes that what follows must start with, if that is known.
        let (mut openers, mut is_last) = (None::<Class>, true);
        for step in matcher.steps.iter_mut().rev() {
            if let Step::Greedy { class, may_give_back, .. } = step {
                *may_give_back = !is_last && openers.is_none_or(|next| next.overlaps(class));
            }
            (openers, is_last) = match step {
                Step::Open(_) | Step::Close(_) => continue,
                Step::One(class) | Step::Greedy { class, min: 1, .. } => (Some(*class), false),
                _ => (None, false),
            };
        }
        let run = match &matcher.steps[..] {
            [Step::Open(_), run, Step::Close(_)] | [run] => Some(run),
            _ => None,
        };
        matcher.is_one_run = matches!(run, Some(Step::Greedy { min: 1, .. }));
        matcher.openers = openers.filter(|_| !is_anchored);
        matcher
    }

    fn parse_step<'a>(&mut self, pattern: &'a [u8]) -> Result<(Step, &'a [u8]), &'static str> {
        let is_open = |capture: &Capture| matches!(capture, Capture::Unfinished(_));
        let greedy = |class, min, max| Step::Greedy { class, min, max, may_give_back: true };
        let next_slot = self.captures.len();
        Ok(match pattern {
            [b'(', ..] if next_slot == MAX_CAPTURES => return Err("too many captures"),
            [b'(', rest @ ..] => {
                let after = rest.strip_prefix(b")");
                self.captures.push(after.map_or(Capture::Unfinished(0), |_| Capture::Position(0)));
                (Step::Open(next_slot), after.unwrap_or(rest))
            }
            [b')', rest @ ..] => {
                let slot = self.captures.iter().rposition(is_open);
                let slot = slot.ok_or("invalid pattern capture")?;
                self.captures[slot] = Capture::Text(0..0);
                (Step::Close(slot), rest)
            }
            [b'$'] => (Step::End, &[]),
            [b'%', b'b', open, close, rest @ ..] => (Step::Balanced(*open, *close), rest),
            [b'%', b'b', ..] => return Err("unbalanced pattern"),
            [b'%', b'f', b'[', ..] => {
                Class::parse(&pattern[2..]).map(|(class, rest)| (Step::Frontier(class), rest))?
            }
            [b'%', b'f', ..] => return Err("missing '[' after '%f' in pattern"),
            [b'%', digit @ b'0'..=b'9', rest @ ..] => {
                let slot = usize::from(digit.wrapping_sub(b'1'));
                self.captures.get(slot).filter(|it| !is_open(it)).ok_or("invalid capture index")?;
                (Step::Repeat(slot), rest)
            }
            _ => match Class::parse(pattern)? {
                (class, [b'*', rest @ ..]) => (greedy(class, 0, usize::MAX), rest),
                (class, [b'+', rest @ ..]) => (greedy(class, 1, usize::MAX), rest),
                (class, [b'?', rest @ ..]) => (greedy(class, 0, 1), rest),
                (class, [b'-', rest @ ..]) => (Step::Lazy(class), rest),
                (class, rest) => (Step::One(class), rest),
            },
        })
    }

    /// The whole search, if the pattern is like `[^,]+` or `(%d+)`, as most that split text are.
    #[inline(always)]
    pub fn find_run(&mut self, subject: &[u8], start: usize) -> Option<Option<Range<usize>>> {
        let class = self.openers.as_ref().filter(|_| self.is_one_run)?;
        let mut rest = subject.get(start..).unwrap_or_default().iter();
        let Some(skipped) = rest.position(|&byte| class.has(byte)) else { return Some(None) };
        let end = rest.position(|&byte| !class.has(byte)).map(|len| start + skipped + 1 + len);
        let span = start + skipped..end.unwrap_or(subject.len());
        if let Some(capture) = self.captures.first_mut() {
            *capture = Capture::Text(span.clone());
        }
        Some(Some(span))
    }

    /// Begins a search for the first match at or after `start`.
    #[inline]
    pub fn seek(&mut self, start: usize) {
        (self.start, self.at, self.step) = (start, start, 0);
        self.choices.clear();
    }

    /// Goes on with the search, in the same subject each time.
    #[inline]
    pub fn resume(&mut self, subject: &[u8]) -> Result<Progress, &'static str> {
        while self.start <= subject.len() {
            if self.step == 0
                && let Some(openers) = &self.openers
            {
                let rest = &subject[self.start..];
                let skipped = rest.iter().take_while(|&&byte| !openers.has(byte)).count();
                self.work += skipped;
                self.seek(self.start + skipped);
            }
            if let Some(progress) = self.advance(subject)? {
                return Ok(progress);
            }
            if !self.backtrack(subject) {
                if self.is_anchored {
                    break;
                }
                self.seek(self.start + 1);
            }
            if self.work > WORK_PER_PAUSE {
                return Ok(Progress::Paused);
            }
        }
        Ok(Progress::NotFound)
    }

    /// Takes steps until one does not fit, which gives `None`. The commonest are done here.
    #[inline(always)]
    fn advance(&mut self, subject: &[u8]) -> Result<Option<Progress>, &'static str> {
        let (mut step, mut at) = (self.step, self.at);
        while let Some(next) = self.steps.get(step) {
            let rest = &subject[at..];
            self.work += 1;
            let len = if let Step::Greedy { ref class, min, max, may_give_back } = *next {
                let rest = &rest[..rest.len().min(max)];
                let len = rest.iter().position(|&byte| !class.has(byte)).unwrap_or(rest.len());
                self.work += len;
                if len > min && may_give_back {
                    self.choices.push(Choice { step, at: at + len, floor: at + min });
                }
                (len >= min).then_some(len)
            } else if let Step::One(class) = next {
                rest.first().filter(|&&byte| class.has(byte)).map(|_| 1)
            } else {
                self.try_other_step(step, at, subject)?
            };
            let Some(len) = len else { return Ok(None) };
            (step, at) = (step + 1, at + len);
            if self.work > WORK_PER_PAUSE {
                (self.step, self.at) = (step, at);
                return Ok(Some(Progress::Paused));
            }
        }
        Ok(Some(Progress::Found(self.start..at)))
    }

    /// Returns how many bytes the step takes, if it fits.
    #[inline(always)]
    fn try_other_step(
        &mut self,
        step: usize,
        at: usize,
        subject: &[u8],
    ) -> Result<Option<usize>, &'static str> {
        let rest = &subject[at..];
        Ok(match self.steps[step] {
            Step::One(_) | Step::Greedy { .. } => None,
            Step::Lazy(_) => {
                self.choices.push(Choice { step, at, floor: at });
                Some(0)
            }
            Step::Open(slot) => {
                let (Capture::Text(Range { start, .. })
                | Capture::Position(start)
                | Capture::Unfinished(start)) = &mut self.captures[slot];
                *start = at;
                Some(0)
            }
            Step::Close(slot) => {
                if let Capture::Text(span) = &mut self.captures[slot] {
                    span.end = at;
                }
                Some(0)
            }
            Step::Repeat(slot) => {
                let Capture::Text(span) = &self.captures[slot] else { return Ok(None) };
                self.work += span.len();
                rest.starts_with(&subject[span.clone()]).then_some(span.len())
            }
            Step::Balanced(open, _) if rest.first() != Some(&open) => None,
            Step::Balanced(open, close) => {
                let mut depth = 1;
                let inside = rest[1..].iter().position(|&byte| {
                    depth += if byte == close { -1 } else { isize::from(byte == open) };
                    depth == 0
                });
                self.work += inside.unwrap_or(rest.len());
                inside.map(|len| len + 2)
            }
            Step::Frontier(ref class) => {
                let (before, after) =
                    (*subject[..at].last().unwrap_or(&0), *rest.first().unwrap_or(&0));
                (!class.has(before) && class.has(after)).then_some(0)
            }
            Step::End => rest.is_empty().then_some(0),
            Step::Fault(why) => return Err(why),
        })
    }

    /// Takes the next option of the latest choice that has one.
    #[inline(always)]
    fn backtrack(&mut self, subject: &[u8]) -> bool {
        while let Some(choice) = self.choices.last_mut() {
            let next = match &self.steps[choice.step] {
                Step::Lazy(class) => {
                    subject.get(choice.at).filter(|&&byte| class.has(byte)).map(|_| choice.at + 1)
                }
                _ => (choice.at > choice.floor).then(|| choice.at - 1),
            };
            if let Some(at) = next {
                (choice.at, self.at, self.step) = (at, at, choice.step + 1);
                return true;
            }
            self.choices.pop();
        }
        false
    }
}
