//! The patterns of C's `strftime` and `strptime`, in English and UTC.

use super::calendar::{DAY, Moment, days_to, weekday_of};

/// The most that a pattern makes.
const MAX_BYTES: usize = 1023;

const WEEKDAYS: [&str; 7] =
    ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
#[rustfmt::skip]
const MONTHS: [&str; 12] = [
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
];

/// What follows a `%`.
struct Directive<'a> {
    flags: &'a [u8],
    width: usize,
    letter: u8,
}

impl<'a> Directive<'a> {
    fn take(pattern: &mut &'a [u8]) -> Option<Self> {
        let flags = take_while(pattern, usize::MAX, |byte| b"_-0^#".contains(byte));
        let width = take_number(pattern, 9).unwrap_or(0) as usize;
        take_while(pattern, 1, |byte| b"EO".contains(byte));
        Some(Self { flags, width, letter: *pattern.split_off_first()? })
    }

    /// The pattern that it stands for, if it is short for one.
    fn expansion(&self) -> Option<&'static [u8]> {
        Some(match self.letter {
            b'c' => b"%a %b %e %T %Y",
            b'D' | b'x' => b"%m/%d/%y",
            b'F' => b"%Y-%m-%d",
            b'r' => b"%I:%M:%S %p",
            b'R' => b"%H:%M",
            b'T' | b'X' => b"%H:%M:%S",
            _ => return None,
        })
    }
}

fn take_while<'a>(text: &mut &'a [u8], most: usize, test: fn(&u8) -> bool) -> &'a [u8] {
    let len = text.iter().take(most).take_while(|byte| test(byte)).count();
    text.split_off(..len).unwrap_or_default()
}

fn take_number(text: &mut &[u8], most_digits: usize) -> Option<i64> {
    str::from_utf8(take_while(text, most_digits, u8::is_ascii_digit)).ok()?.parse().ok()
}

/// Gives nothing in place of a text that is empty or too long.
pub fn write(moment: &Moment, mut pattern: &[u8]) -> Option<Vec<u8>> {
    let mut text = Vec::new();
    while !pattern.is_empty() && text.len() <= MAX_BYTES {
        let before = pattern;
        let directive = match pattern.split_off_first() {
            Some(b'%') => Directive::take(&mut pattern).filter(|it| it.width <= MAX_BYTES),
            _ => None,
        };
        match directive.and_then(|directive| piece(moment, &directive)) {
            Some(piece) => text.extend(piece),
            None => text.extend(&before[..before.len() - pattern.len()]),
        }
    }
    (1..=MAX_BYTES).contains(&text.len()).then_some(text)
}

fn piece(moment: &Moment, directive: &Directive) -> Option<Vec<u8>> {
    let (second, weekday) = (moment.seconds.rem_euclid(DAY), moment.weekday());
    let (hour, since_monday) = (second / 3600, (weekday + 6) % 7);
    let (day_name, month_name) = (WEEKDAYS[weekday as usize], MONTHS[moment.month as usize - 1]);
    let number = |number: i64, width: usize, pad: u8| (number.to_string().into_bytes(), width, pad);
    let word = |word: &str| (word.as_bytes().to_vec(), 0, b' ');
    let (mut text, width, pad) = match directive.letter {
        b'a' => word(&day_name[..3]),
        b'A' => word(day_name),
        b'b' | b'h' => word(&month_name[..3]),
        b'B' => word(month_name),
        b'C' => number(moment.year.div_euclid(100), 2, b'0'),
        b'd' => number(moment.day, 2, b'0'),
        b'e' => number(moment.day, 2, b' '),
        b'g' => number(moment.thursday().year.rem_euclid(100), 2, b'0'),
        b'G' => number(moment.thursday().year, 1, b'0'),
        b'H' => number(hour, 2, b'0'),
        b'I' => number((hour + 11) % 12 + 1, 2, b'0'),
        b'j' => number(moment.day_of_year() + 1, 3, b'0'),
        b'k' => number(hour, 2, b' '),
        b'l' => number((hour + 11) % 12 + 1, 2, b' '),
        b'm' => number(moment.month, 2, b'0'),
        b'M' => number(second / 60 % 60, 2, b'0'),
        b'n' => word("\n"),
        b'p' => word(if hour < 12 { "AM" } else { "PM" }),
        b'P' => word(if hour < 12 { "am" } else { "pm" }),
        b's' => number(moment.seconds, 1, b' '),
        b'S' => number(second % 60, 2, b'0'),
        b't' => word("\t"),
        b'u' => number(since_monday + 1, 1, b'0'),
        b'U' => number((moment.day_of_year() + 7 - weekday) / 7, 2, b'0'),
        b'V' => number(moment.thursday().day_of_year() / 7 + 1, 2, b'0'),
        b'w' => number(weekday, 1, b'0'),
        b'W' => number((moment.day_of_year() + 7 - since_monday) / 7, 2, b'0'),
        b'y' => number(moment.year.rem_euclid(100), 2, b'0'),
        b'Y' => number(moment.year, 1, b'0'),
        b'z' => word("+0000"),
        b'Z' => word("GMT"),
        b'%' => word("%"),
        _ => (write(moment, directive.expansion()?)?, 0, b' '),
    };
    if directive.flags.contains(&b'^') {
        text.make_ascii_uppercase();
    }
    let (width, pad) = match directive.flags.iter().rfind(|flag| b"_-0".contains(flag)) {
        Some(b'-') => (0, b' '),
        Some(b'_') => (width, b' '),
        Some(_) => (width, b'0'),
        None => (width, pad),
    };
    Some([vec![pad; width.max(directive.width).saturating_sub(text.len())], text].concat())
}

/// What has been read of a time.
#[derive(Default)]
struct Parts {
    year: Option<i64>,
    century: Option<i64>,
    short_year: Option<i64>,
    month: Option<i64>,
    day: Option<i64>,
    day_of_year: Option<i64>,
    weekday: Option<i64>,
    /// With the weekday that starts a week.
    week: Option<(i64, i64)>,
    hour: i64,
    is_half_day: bool,
    is_afternoon: bool,
    minute: i64,
    second: i64,
}

/// The seconds since 1970. Whatever follows the pattern's end is passed over.
pub fn read(mut text: &[u8], pattern: &[u8]) -> Option<i64> {
    let mut parts = Parts::default();
    parts.read(&mut text, pattern)?;
    let hour = parts.hour + if parts.is_half_day && parts.is_afternoon { 12 } else { 0 };
    Some(parts.days() * DAY + hour * 3600 + parts.minute * 60 + parts.second)
}

fn skip_space(text: &mut &[u8]) {
    *text = text.trim_ascii_start();
}

/// The place of the name, or of its first three letters, that the text starts with.
fn take_name(text: &mut &[u8], names: &[&str]) -> Option<i64> {
    let starts = |name: &&str| {
        text.get(..name.len()).is_some_and(|it| it.eq_ignore_ascii_case(name.as_bytes()))
    };
    let (place, name) = (0..).zip(names).find_map(|(place, &name)| {
        Some((place, [name, name.get(..3).unwrap_or(name)].into_iter().find(starts)?))
    })?;
    *text = &text[name.len()..];
    Some(place)
}

impl Parts {
    fn read(&mut self, text: &mut &[u8], mut pattern: &[u8]) -> Option<()> {
        while let Some(&byte) = pattern.split_off_first() {
            match byte {
                b'%' => self.read_part(text, &Directive::take(&mut pattern)?)?,
                _ if byte.is_ascii_whitespace() => skip_space(text),
                _ => *text = text.strip_prefix(&[byte])?,
            }
        }
        Some(())
    }

    fn read_part(&mut self, text: &mut &[u8], directive: &Directive) -> Option<()> {
        let mut number = |least: i64, most: i64| {
            skip_space(text);
            take_number(text, most.ilog10() as usize + 1).filter(|it| (least..=most).contains(it))
        };
        match directive.letter {
            b'a' | b'A' => self.weekday = Some(take_name(text, &WEEKDAYS)?),
            b'b' | b'B' | b'h' => self.month = Some(take_name(text, &MONTHS)? + 1),
            b'C' => self.century = Some(number(0, 99)?),
            b'd' | b'e' => self.day = Some(number(1, 31)?),
            b'g' | b'V' => _ = number(0, 99)?,
            b'G' => _ = number(0, 9999)?,
            b'H' | b'k' => (self.hour, self.is_half_day) = (number(0, 23)?, false),
            b'I' | b'l' => (self.hour, self.is_half_day) = (number(1, 12)? % 12, true),
            b'j' => self.day_of_year = Some(number(1, 366)?),
            b'm' => self.month = Some(number(1, 12)?),
            b'M' => self.minute = number(0, 59)?,
            b'n' | b't' => skip_space(text),
            b'p' => self.is_afternoon = take_name(text, &["AM", "PM"])? == 1,
            b's' => {
                let second = take_number(text, 16)?;
                *self = Self { year: Some(1970), day: Some(1), second, ..Self::default() };
            }
            b'S' => self.second = number(0, 61)?,
            b'u' => self.weekday = Some(number(1, 7)? % 7),
            b'U' => self.week = Some((number(0, 53)?, 0)),
            b'w' => self.weekday = Some(number(0, 6)?),
            b'W' => self.week = Some((number(0, 53)?, 1)),
            b'y' => self.short_year = Some(number(0, 99)?),
            b'Y' => self.year = Some(number(0, 9999)?),
            // Redis reads a zone, and then takes the time as UTC all the same.
            b'z' => {
                skip_space(text);
                if take_name(text, &["Z", "+", "-"])? > 0 {
                    take_number(text, 2)?;
                    take_while(text, 1, |&byte| byte == b':');
                    take_number(text, 2);
                }
            }
            b'Z' => {
                skip_space(text);
                take_while(text, usize::MAX, |byte| !byte.is_ascii_whitespace());
            }
            b'%' => *text = text.strip_prefix(b"%")?,
            _ => self.read(text, directive.expansion()?)?,
        }
        Some(())
    }

    /// As in C, a date that is not given is day 0 of January 1900.
    fn days(&self) -> i64 {
        let year = match (self.century, self.short_year) {
            (Some(century), short) => century * 100 + short.unwrap_or(0),
            (None, Some(short)) => short + if short < 69 { 2000 } else { 1900 },
            (None, None) => self.year.unwrap_or(1900),
        };
        let new_year = days_to(year, 1, 1);
        match (self.day, self.day_of_year, self.week.zip(self.weekday)) {
            (None, Some(day), _) => new_year + day - 1,
            (None, None, Some(((week, first), weekday))) => {
                let first_week = new_year + (first - weekday_of(new_year)).rem_euclid(7);
                first_week + (week - 1) * 7 + (weekday - first).rem_euclid(7)
            }
            (day, ..) => days_to(year, self.month.unwrap_or(1), day.unwrap_or(0)),
        }
    }
}
