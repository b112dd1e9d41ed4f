//! What a row's property holds.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::io::Write;
use std::sync::Arc;

/// A clone shares its text and its items.
///
/// `Ord` is the order of SORTBY: null, then numbers, texts, lists and maps. `Eq` is what makes two
/// rows one group. An expression's comparisons convert between types, and are neither.
#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    Null,
    Number(f64),
    Text(Arc<[u8]>),
    List(Arc<[Value]>),
    /// Names and values in turn.
    Map(Arc<[Value]>),
    /// What a JSON path selects from dialect 3 on: the first value, which is sorted and calculated
    /// with, and all of them as a reply shows them.
    Selection(Arc<[Value; 2]>),
}

impl Value {
    pub fn text(bytes: impl AsRef<[u8]>) -> Self {
        Self::Text(bytes.as_ref().into())
    }

    pub fn selection(first: Self, shown: Self) -> Self {
        Self::Selection(Arc::new([first, shown]))
    }

    /// What is calculated with. It is never a selection.
    pub fn plain(&self) -> &Self {
        match self {
            Self::Selection(both) => both[0].plain(),
            plain => plain,
        }
    }

    /// What a reply has. It is never a selection.
    pub fn shown(&self) -> &Self {
        match self {
            Self::Selection(both) => both[1].shown(),
            plain => plain,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.plain(), Self::Null)
    }

    pub fn as_text(&self) -> Option<&[u8]> {
        if let Self::Text(text) = self.plain() { Some(text) } else { None }
    }

    /// A number, or a text that spells one.
    pub fn to_number(&self) -> Option<f64> {
        match self.plain() {
            Self::Number(number) => Some(*number),
            Self::Text(text) => str::from_utf8(text).ok()?.parse().ok(),
            _ => None,
        }
    }

    pub fn to_count(&self) -> Option<usize> {
        self.to_number().and_then(|number| (number as u64).try_into().ok())
    }

    pub fn is_true(&self) -> bool {
        match self.plain() {
            Self::Number(number) => *number != 0.0,
            Self::Text(text) => !text.is_empty(),
            Self::List(items) => !items.is_empty(),
            _ => false,
        }
    }

    /// A list's items. Any other value is its only one.
    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { std::slice::from_ref(self) }
    }

    /// The memory that it takes, if it shares none.
    pub fn bytes(&self) -> usize {
        const COUNTERS: usize = 2 * size_of::<usize>();
        let of_all = |items: &[Self]| COUNTERS + items.iter().map(Self::bytes).sum::<usize>();
        size_of::<Self>()
            + match self {
                Self::Null | Self::Number(_) => 0,
                Self::Text(text) => COUNTERS + text.len(),
                Self::List(items) | Self::Map(items) => of_all(items),
                Self::Selection(both) => of_all(&**both),
            }
    }

    fn rank(&self) -> u8 {
        match self.plain() {
            Self::Null => 0,
            Self::Number(_) => 1,
            Self::Text(_) => 2,
            Self::List(_) => 3,
            Self::Map(_) | Self::Selection(_) => 4,
        }
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::Number(count as f64)
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Number(truth.into())
    }
}

impl FromIterator<Self> for Value {
    fn from_iter<I: IntoIterator<Item = Self>>(items: I) -> Self {
        Self::List(items.into_iter().collect::<Vec<_>>().into())
    }
}

/// One zero, and one NaN that is above all else.
fn canonical(number: f64) -> f64 {
    if number.is_nan() { f64::NAN.abs() } else { number + 0.0 }
}

impl Ord for Value {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self.plain(), other.plain()) {
            (Self::Number(one), Self::Number(other)) => {
                canonical(*one).total_cmp(&canonical(*other))
            }
            (Self::Text(one), Self::Text(other)) => one.cmp(other),
            (Self::List(one), Self::List(other)) | (Self::Map(one), Self::Map(other)) => {
                one.cmp(other)
            }
            (one, other) => one.rank().cmp(&other.rank()),
        }
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        match self.plain() {
            Self::Number(number) => canonical(*number).to_bits().hash(hasher),
            Self::Text(text) => text.hash(hasher),
            Self::List(items) | Self::Map(items) => items.hash(hasher),
            Self::Null | Self::Selection(_) => hasher.write_u8(0),
        }
    }
}

/// A number as a row shows it: a whole one in full, and any other to twelve digits.
pub fn number_text(number: f64) -> Vec<u8> {
    if number.fract() == 0.0 && (i64::MIN as f64..i64::MAX as f64).contains(&number) {
        (number as i64).to_string().into_bytes()
    } else {
        significant_digits(number, 12)
    }
}

/// What C prints for `%.*g`.
pub fn significant_digits(number: f64, digits: usize) -> Vec<u8> {
    if !number.is_finite() {
        let sign = if number.is_sign_negative() { "-" } else { "" };
        return [sign, if number.is_nan() { "nan" } else { "inf" }].concat().into_bytes();
    }
    let scientific = format!("{number:.*e}", digits - 1);
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or_default();
    let exponent: i32 = exponent.parse().unwrap_or_default();
    let trimmed = |text: &str| match text.contains('.') {
        true => text.trim_end_matches('0').trim_end_matches('.').as_bytes().to_vec(),
        false => text.as_bytes().to_vec(),
    };
    if (-4..digits as i32).contains(&exponent) {
        return trimmed(&format!("{number:.*}", (digits as i32 - 1 - exponent) as usize));
    }
    let mut text = trimmed(mantissa);
    _ = write!(text, "e{exponent:+03}");
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_printed_as_c_does() {
        for (number, text) in [
            (-0.0, "0"),
            (1613935649000123.0, "1613935649000123"),
            (0.1 + 0.2, "0.3"),
            (-2.0 / 3.0, "-0.666666666667"),
            (0.0001, "0.0001"),
            (0.00001234, "1.234e-05"),
            (999999999999.5, "1e+12"),
            (1e21, "1e+21"),
            (f64::NEG_INFINITY, "-inf"),
        ] {
            assert_eq!(number_text(number), text.as_bytes());
        }
        assert_eq!(significant_digits(0.1, 17), b"0.10000000000000001");
        assert_eq!(significant_digits(100.0, 17), b"100");
    }

    #[test]
    fn the_order_is_total_across_types() {
        let ordered = [
            Value::Null,
            f64::NEG_INFINITY.into(),
            Value::selection(2.0.into(), Value::text("[2,1]")),
            10.0.into(),
            (-f64::NAN).into(),
            Value::text("1"),
            Value::from_iter([]),
        ];
        for (at, one) in ordered.iter().enumerate() {
            for (other_at, other) in ordered.iter().enumerate() {
                assert_eq!(one.cmp(other), at.cmp(&other_at), "{one:?} and {other:?}");
            }
        }
        assert_eq!(Value::from(0.0), Value::from(-0.0));
    }
}
