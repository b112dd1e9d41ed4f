//! How a word sounds: the primary code of Lawrence Philips's Double Metaphone.

use super::SOUND_MARK;

const CODE_LENGTH: usize = 4;

/// The marked term for a word's sound, unless it has none.
pub fn sound_term(term: &[u8]) -> Option<Vec<u8>> {
    let mut word = Word::new(term);
    let mut code = vec![SOUND_MARK];
    if word.starts("GN KN PN WR PS") {
        word.at = 1;
    }
    while code.len() <= CODE_LENGTH && word.at < word.letters.len() {
        let (sound, letters) = word.sound();
        code.extend_from_slice(sound.as_bytes());
        word.at += letters;
    }
    code.truncate(1 + CODE_LENGTH);
    (code.len() > 1).then_some(code)
}

/// A sound, and how many letters make it.
type Sound = (&'static str, usize);

struct Word {
    letters: Vec<u8>,
    at: usize,
    is_slavic_or_germanic: bool,
}

impl Word {
    fn new(term: &[u8]) -> Self {
        let letters = term.to_ascii_uppercase();
        let is_slavic_or_germanic = letters.iter().any(|letter| b"WK".contains(letter))
            || letters.windows(2).any(|pair| pair == b"CZ");
        Self { letters, at: 0, is_slavic_or_germanic }
    }

    /// Whether one of some spellings stands at an index. In them, `_` is a space or the word's end.
    fn has_at(&self, index: usize, spellings: &str) -> bool {
        let letter = |offset| self.letters.get(index + offset).copied().unwrap_or(b' ');
        let fits = |(offset, wanted)| letter(offset) == if wanted == b'_' { b' ' } else { wanted };
        spellings.split(' ').any(|spelling| spelling.bytes().enumerate().all(fits))
    }

    /// The same, at a distance from the current letter.
    fn has(&self, distance: isize, spellings: &str) -> bool {
        self.at.checked_add_signed(distance).is_some_and(|index| self.has_at(index, spellings))
    }

    fn starts(&self, spellings: &str) -> bool {
        self.has_at(0, spellings)
    }

    fn is_vowel(&self, distance: isize) -> bool {
        self.has(distance, "A E I O U Y")
    }

    /// How many letters follow the current one.
    fn rest(&self) -> usize {
        self.letters.len() - self.at - 1
    }

    fn starts_germanic(&self) -> bool {
        self.starts("VAN_ VON_ SCH")
    }

    /// A sound that also takes the next letter, if that is one of some.
    fn taking(&self, sound: &'static str, next: &str) -> Sound {
        (sound, 1 + usize::from(self.has(1, next)))
    }

    fn sound(&self) -> Sound {
        let is_first = self.at == 0;
        match self.letters[self.at] {
            b'A' | b'E' | b'I' | b'O' | b'U' | b'Y' if is_first => ("A", 1),
            b'B' => self.taking("P", "B"),
            b'C' => self.c(),
            b'D' if self.has(1, "GI GE GY") => ("J", 3),
            b'D' if self.has(1, "G") => ("TK", 2),
            b'D' => self.taking("T", "T D"),
            b'F' => self.taking("F", "F"),
            b'G' => self.g(),
            b'H' if (is_first || self.is_vowel(-1)) && self.is_vowel(1) => ("H", 2),
            b'J' if self.starts("SAN_") || is_first && self.has(0, "JOSE_") => ("H", 1),
            b'J' => self.j(),
            b'K' => self.taking("K", "K"),
            b'L' => self.taking("L", "L"),
            b'M' if self.has(-1, "UMB") && (self.rest() == 1 || self.has(2, "ER")) => ("M", 2),
            b'M' => self.taking("M", "M"),
            b'N' => self.taking("N", "N"),
            b'P' if self.has(1, "H") => ("F", 2),
            b'P' => self.taking("P", "P B"),
            b'Q' => self.taking("K", "Q"),
            b'R' if self.is_french_r() => ("", 1),
            b'R' => self.taking("R", "R"),
            b'S' => self.s(),
            b'T' => self.t(),
            b'V' => self.taking("F", "V"),
            b'W' => self.w(),
            b'X' if is_first => ("S", 1),
            b'X' if self.rest() == 0 && self.has(-2, "AU OU") => ("", 1),
            b'X' => self.taking("KS", "C X"),
            b'Z' if self.has(1, "H") => ("J", 2),
            b'Z' => self.taking("S", "Z"),
            _ => ("", 1),
        }
    }

    fn c(&self) -> Sound {
        let is_german_ach = self.at > 1
            && !self.is_vowel(-2)
            && self.has(-1, "ACH")
            && (!self.has(2, "I E") || self.has(-2, "BACHER MACHER"));
        let is_double = self.has(1, "C") && !(self.at == 1 && self.starts("M"));
        match () {
            () if is_german_ach || self.has(0, "CHIA") => ("K", 2),
            () if self.at == 0 && self.has(0, "CAESAR") => ("S", 2),
            () if self.has(1, "H") => (if self.is_hard_ch() { "K" } else { "X" }, 2),
            () if self.has(1, "Z") && !self.has(-2, "WICZ") => ("S", 2),
            () if self.has(1, "CIA") => ("X", 3),
            () if is_double && (!self.has(2, "I E H") || self.has(2, "HU")) => ("K", 2),
            () if is_double
                && (self.at == 1 && self.starts("A") || self.has(-1, "UCCEE UCCES")) =>
            {
                ("KS", 3)
            }
            () if is_double => ("X", 3),
            () if self.has(1, "K G Q") => ("K", 2),
            () if self.has(1, "I E Y") => ("S", 2),
            () if self.has(1, "_C _Q _G") => ("K", 3),
            () if self.has(1, "CE CI") => ("K", 1),
            () => self.taking("K", "C"),
        }
    }

    fn is_hard_ch(&self) -> bool {
        let is_greek = self.has(1, "HARAC HARIS HOR HYM HIA HEM") && !self.starts("CHORE");
        let is_first = self.at == 0;
        (if is_first { is_greek } else { self.has(0, "CHAE") || self.starts("MC") })
            || self.starts_germanic()
            || self.has(-2, "ORCHES ARCHIT ORCHID")
            || self.has(2, "T S")
            || (is_first || self.has(-1, "A O U E")) && self.has(2, "L R N M B H F V W _")
    }

    fn g(&self) -> Sound {
        let is_first = self.at == 0;
        let is_hard_start = is_first && self.has(1, "Y ES EP EB EL EY IB IL IN IE EI ER");
        let is_hard_ger = self.has(1, "ER Y")
            && !self.starts("DANGER RANGER MANGER")
            && !self.has(-1, "E I RGY OGY");
        let is_plain = !self.is_slavic_or_germanic;
        match () {
            () if self.has(1, "H") => (self.gh(), 2),
            () if self.has(1, "N") => {
                let is_sounded = self.at == 1 && self.is_vowel(-1) || self.has(2, "EY");
                (if is_plain && !is_sounded { "N" } else { "KN" }, 2)
            }
            () if self.has(1, "LI") && is_plain => ("KL", 2),
            () if is_hard_start || is_hard_ger => ("K", 2),
            () if self.has(1, "E I Y") || self.has(-1, "AGGI OGGI") => {
                (if self.starts_germanic() || self.has(1, "ET") { "K" } else { "J" }, 2)
            }
            () => self.taking("K", "G"),
        }
    }

    fn gh(&self) -> &'static str {
        match () {
            () if self.at == 0 && self.has(2, "I") => "J",
            () if !self.is_vowel(-1) => "K",
            () if self.has(-2, "B H D") || self.has(-3, "B H D") || self.has(-4, "B H") => "",
            () if self.has(-1, "U") && self.has(-3, "C G L R T") => "F",
            () if self.has(-1, "I") => "",
            () => "K",
        }
    }

    fn j(&self) -> Sound {
        if self.has(0, "JOSE") {
            return ("J", 1);
        }
        let is_silent = self.at > 0
            && self.rest() > 0
            && (self.has(1, "L T K S N M B Z") || self.has(-1, "S K L"));
        self.taking(if is_silent { "" } else { "J" }, "J")
    }

    fn is_french_r(&self) -> bool {
        self.rest() == 0
            && !self.is_slavic_or_germanic
            && self.has(-2, "IE")
            && !self.has(-4, "ME MA")
    }

    fn s(&self) -> Sound {
        match () {
            () if self.has(-1, "ISL YSL") => ("", 1),
            () if self.at == 0 && self.has(0, "SUGAR") => ("X", 1),
            () if self.has(1, "HEIM HOEK HOLM HOLZ") => ("S", 2),
            () if self.has(1, "H") => ("X", 2),
            () if self.has(1, "IO IA") => ("S", 3),
            () if self.has(1, "CHOO CHUY CHED CHEM") => ("SK", 3),
            () if self.has(1, "CH") => ("X", 3),
            () if self.has(1, "CI CE CY") => ("S", 3),
            () if self.has(1, "C") => ("SK", 3),
            () if self.rest() == 0 && self.has(-2, "AI OI") => ("", 1),
            () => self.taking("S", "S Z"),
        }
    }

    fn t(&self) -> Sound {
        match () {
            () if self.has(1, "ION IA CH") => ("X", 3),
            () if self.has(1, "H TH") => {
                (if self.has(2, "OM AM") || self.starts_germanic() { "T" } else { "0" }, 2)
            }
            () => self.taking("T", "T D"),
        }
    }

    fn w(&self) -> Sound {
        let is_before_vowel = self.at == 0 && (self.is_vowel(1) || self.has(1, "H"));
        match () {
            () if self.has(1, "R") => ("R", 2),
            () if self.has(0, "WICZ WITZ") && !self.starts("SCH") => {
                (if is_before_vowel { "ATS" } else { "TS" }, 4)
            }
            () if is_before_vowel => ("A", 1),
            () => ("", 1),
        }
    }
}
