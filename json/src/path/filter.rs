//! Whether a value passes a filter.
//!
//! An operand is a list of values. A comparison holds if it does of any pair, and `!=` holds if `==`
//! does not, so it holds of a value that is missing.

use std::cmp::Ordering;
use std::mem;

use super::select::{Matches, Search};
use super::{Comparison, Filter, Operand, Refusal, Test};
use crate::value::{Kind, Value};

impl Operand {
    fn literal(&self) -> Option<Value<'_>> {
        if let Self::Literal(literal) = self { Some(literal.value()) } else { None }
    }
}

impl<'a> Search<'a, '_> {
    #[inline(never)]
    pub(super) fn passes(&mut self, filter: &Filter, value: Value<'a>) -> Result<bool, Refusal> {
        'alternatives: for tests in &filter.0 {
            for test in tests {
                if !self.holds(test, value)? {
                    continue 'alternatives;
                }
            }
            return Ok(true);
        }
        Ok(false)
    }

    fn holds(&mut self, test: &Test, value: Value<'a>) -> Result<bool, Refusal> {
        self.effort.spend(1)?;
        match test {
            Test::Group(filter) => self.passes(filter, value),
            Test::Exists(Operand::Literal(_)) => Ok(true),
            Test::Exists(path) => Ok(!self.find(path, value)?.values().is_empty()),
            Test::Compare(Operand::Literal(_), Comparison::Matches, _) => Ok(false),
            Test::Compare(left, comparison, right) => {
                let (found_left, found_right) = (self.find(left, value)?, self.find(right, value)?);
                for left in found_left.values().iter().copied().chain(left.literal()) {
                    for right in found_right.values().iter().copied().chain(right.literal()) {
                        if self.compare(left, *comparison, right)? {
                            return Ok(*comparison != Comparison::Unequal);
                        }
                    }
                }
                Ok(*comparison == Comparison::Unequal)
            }
        }
    }

    /// Finds nothing for a literal.
    #[inline]
    fn find(&mut self, operand: &Operand, current: Value<'a>) -> Result<Matches<'a>, Refusal> {
        let mut found = Matches::default();
        match operand {
            Operand::Literal(_) => {}
            Operand::Absolute(steps) => self.follow(steps, self.root, &mut found)?,
            Operand::Relative(steps) => {
                // To a filter within these steps, `$` is where they began.
                let root = mem::replace(&mut self.root, current);
                self.follow(steps, current, &mut found)?;
                self.root = root;
            }
        }
        Ok(found)
    }

    /// Takes `!=` as `==`.
    fn compare(&mut self, left: Value, how: Comparison, right: Value) -> Result<bool, Refusal> {
        let is_wanted = match how {
            _ if left.kind() != right.kind() => return self.effort.spend(1).map(|()| false),
            Comparison::Matches => {
                self.effort.spend(1 + right.len() / 64)?;
                let Some((text, pattern)) = left.as_text().zip(right.as_text()) else {
                    return Ok(false);
                };
                return self.patterns.is_match(&pattern, &text, self.effort);
            }
            Comparison::Equal | Comparison::Unequal => {
                let bytes_per_step = if left.is_container() { 4 } else { 64 };
                self.effort.spend(1 + left.bytes().min(right.bytes()) / bytes_per_step)?;
                return Ok(left.equals(right, |a, b| a.compare(b) == Some(Ordering::Equal)));
            }
            Comparison::AtLeast => Ordering::is_ge,
            Comparison::Above => Ordering::is_gt,
            Comparison::AtMost => Ordering::is_le,
            Comparison::Below => Ordering::is_lt,
        };
        self.effort.spend(1)?;
        let order = match left.kind() {
            Kind::Null | Kind::Bool => Some(left.as_bool().cmp(&right.as_bool())),
            Kind::Number => left.as_number().zip(right.as_number()).and_then(|(a, b)| a.compare(b)),
            Kind::String => {
                self.effort.spend((left.len() + right.len()) / 64)?;
                Some(left.as_text().cmp(&right.as_text()))
            }
            Kind::Array | Kind::Object => None,
        };
        Ok(order.is_some_and(is_wanted))
    }
}
