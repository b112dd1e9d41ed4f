//! The expressions of APPLY and FILTER, and of FT.CREATE's FILTER.
//!
//! One is compiled to instructions for a stack of values, which only ever jump forwards. So running
//! it needs no recursion, and takes a step for each instruction and for each few bytes that it reads.

mod calendar;
mod functions;
mod parse;
#[cfg(test)]
mod tests;
mod time_format;
mod tokens;

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::Value;
use crate::{Code, Effort, Error, Result};
use functions::Function;

/// The name under which `matched_terms()` reads a row's terms. No property can be spelled so.
pub(super) const MATCHED_TERMS: &[u8] = b"\0terms";

#[derive(Clone, Debug)]
pub struct Expression {
    code: Vec<Instruction>,
    names: Vec<Box<[u8]>>,
}

#[derive(Clone, Debug)]
enum Instruction {
    Literal(Value),
    /// With its place among the names.
    Property(usize),
    Arithmetic(u8),
    Compare(Comparison),
    Not,
    /// If the top value's truth is `when`, leaves that and jumps. Otherwise drops it.
    ShortCircuit {
        when: bool,
        to: usize,
    },
    /// Ends `&&`, or with `true` `||`.
    Truth(bool),
    JumpUnless(usize),
    Jump(usize),
    /// Where both branches of `case` end.
    EndCase,
    Exists,
    /// With the number of arguments.
    Call(&'static Function, usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

/// A value, or the place of a name that has none.
type Operand = std::result::Result<Value, usize>;

/// Gives the value of the name at this place in [`Expression::names`].
pub type Lookup<'a> = &'a mut dyn FnMut(usize) -> Option<Value>;

const NOT_A_NUMBER: Error = Error::fixed(Code::BadNumber, "Invalid numeric value");

impl Expression {
    pub fn parse(text: &[u8]) -> Result<Self> {
        parse::parse(text)
    }

    /// The properties that it reads, each once, without their `@`.
    pub fn names(&self) -> &[Box<[u8]>] {
        &self.names
    }

    /// It is an error to use a property that has no value, except in `exists`.
    pub fn evaluate(&self, lookup: Lookup, effort: &Effort) -> Result<Value> {
        self.run(lookup, effort, false)
    }

    /// Whether an index with this FILTER takes a document. A comparison with a missing field is
    /// false here, and an error leaves the document out.
    pub fn admits(&self, lookup: Lookup) -> bool {
        self.run(lookup, &Effort::for_ms(0), true).is_ok_and(|value| value.is_true())
    }

    pub fn heap_bytes(&self) -> usize {
        let literal =
            |it: &Instruction| if let Instruction::Literal(it) = it { it.bytes() } else { 0 };
        size_of_val(&*self.code)
            + self.code.iter().map(literal).sum::<usize>()
            + self.names.iter().map(|name| size_of_val(name) + name.len()).sum::<usize>()
    }

    /// What its outermost part is, for FT.PROFILE.
    pub(super) fn summary(&self) -> Vec<u8> {
        let (kind, detail): (&str, Vec<u8>) = match self.code.last() {
            Some(Instruction::Literal(value)) => ("Literal ", functions::to_text(value).into()),
            Some(Instruction::Property(at)) => ("Property ", self.names[*at].to_vec()),
            Some(Instruction::Arithmetic(operator)) => ("Operator ", vec![*operator]),
            Some(Instruction::Compare(how)) => ("Predicate ", how.sign().into()),
            Some(Instruction::Truth(is_or)) => {
                ("Predicate ", if *is_or { "||" } else { "&&" }.into())
            }
            Some(Instruction::Call(function, _)) => ("Function ", function.name.into()),
            Some(Instruction::Exists) => ("Function ", "exists".into()),
            Some(Instruction::Not) => ("Inverted", Vec::new()),
            _ => ("Function ", "case".into()),
        };
        [kind.as_bytes(), &detail].concat()
    }

    fn run(&self, lookup: Lookup, effort: &Effort, is_lenient: bool) -> Result<Value> {
        effort.spend(self.code.len())?;
        let mut stack = SmallVec::<[Operand; 8]>::new();
        let pop = |stack: &mut SmallVec<_>| stack.pop().unwrap_or(Ok(Value::Null));
        let present = |operand: Operand| operand.map_err(|at| self.missing(at));
        let truth = |operand: Operand| match operand {
            Err(_) if is_lenient => Ok(false),
            operand => present(operand).map(|value| value.is_true()),
        };
        let mut next = 0;
        while let Some(instruction) = self.code.get(next) {
            next += 1;
            let result = match instruction {
                Instruction::Literal(value) => value.clone(),
                Instruction::Property(at) => {
                    let value = lookup(*at);
                    effort.spend(value.as_ref().map_or(0, Value::bytes) / BYTES_PER_STEP)?;
                    stack.push(value.ok_or(*at));
                    continue;
                }
                Instruction::Arithmetic(operator) => {
                    let (right, left) = (pop(&mut stack), pop(&mut stack));
                    let both = present(left)?.to_number().zip(present(right)?.to_number());
                    let (left, right) = both.ok_or(NOT_A_NUMBER)?;
                    calculate(*operator, left, right).into()
                }
                Instruction::Compare(how) => match (pop(&mut stack), pop(&mut stack)) {
                    (Err(_), _) | (_, Err(_)) if is_lenient => false.into(),
                    (right, left) => how.holds(&present(left)?, &present(right)?)?.into(),
                },
                Instruction::Not => (!present(pop(&mut stack))?.is_true()).into(),
                Instruction::ShortCircuit { when, to } => {
                    if truth(pop(&mut stack))? != *when {
                        continue;
                    }
                    next = *to;
                    (*when).into()
                }
                Instruction::Truth(_) => truth(pop(&mut stack))?.into(),
                Instruction::JumpUnless(to) => {
                    if !present(pop(&mut stack))?.is_true() {
                        next = *to;
                    }
                    continue;
                }
                Instruction::Jump(to) => {
                    next = *to;
                    continue;
                }
                Instruction::EndCase => continue,
                Instruction::Exists => pop(&mut stack).is_ok().into(),
                Instruction::Call(function, count) => {
                    let arguments = stack.drain(stack.len() - count..).map(present);
                    function.call(&arguments.collect::<Result<SmallVec<[_; 4]>>>()?, effort)?
                }
            };
            stack.push(Ok(result));
        }
        present(pop(&mut stack))
    }

    fn missing(&self, at: usize) -> Error {
        let message = "Could not find the value for a parameter name, consider using EXISTS if applicable for ";
        Error::quoting(Code::NoValue, message, &self.names[at], "")
    }
}

/// How many bytes can be copied, compared or hashed in one step of an [`Effort`].
pub(super) const BYTES_PER_STEP: usize = Effort::BYTES_PER_STEP;

fn calculate(operator: u8, left: f64, right: f64) -> f64 {
    let result = match operator {
        b'+' => left + right,
        b'-' => left - right,
        b'*' => left * right,
        b'/' => left / right,
        b'%' => left % right,
        _ => libm::pow(left, right),
    };
    with_steady_nan(result, &[left, right])
}

/// A NaN's sign is printed, and depends on the processor. This is the one that x86 gives.
fn with_steady_nan(result: f64, operands: &[f64]) -> f64 {
    let passed_on = || operands.iter().copied().find(|operand| operand.is_nan());
    if result.is_nan() { passed_on().unwrap_or(f64::NAN.copysign(-1.0)) } else { result }
}

impl Comparison {
    const ALL: [Self; 6] =
        [Self::Equal, Self::Unequal, Self::AtMost, Self::AtLeast, Self::Less, Self::Greater];

    fn sign(self) -> &'static str {
        ["==", "!=", "<", "<=", ">", ">="][self as usize]
    }

    fn holds(self, left: &Value, right: &Value) -> Result<bool> {
        Ok(match (self, compare(left, right)) {
            (Self::Equal, order) => order == Some(Ordering::Equal),
            (Self::Unequal, order) => order != Some(Ordering::Equal),
            (_, None) => return Err(Error::fixed(Code::None, "Error converting string")),
            (Self::Less, Some(order)) => order.is_lt(),
            (Self::AtMost, Some(order)) => order.is_le(),
            (Self::Greater, Some(order)) => order.is_gt(),
            (Self::AtLeast, Some(order)) => order.is_ge(),
        })
    }
}

/// A text that meets a number is read as one, and there is no order if it is none.
fn compare(left: &Value, right: &Value) -> Option<Ordering> {
    match (left.plain(), right.plain()) {
        (Value::Number(_), Value::Number(_) | Value::Text(_))
        | (Value::Text(_), Value::Number(_)) => {
            Some(left.to_number()?.partial_cmp(&right.to_number()?).unwrap_or(Ordering::Equal))
        }
        (Value::Text(text), Value::List(_)) => Some(text.len().cmp(&0)),
        (Value::List(_), Value::Text(text)) => Some(0.cmp(&text.len())),
        _ => Some(left.cmp(right)),
    }
}
