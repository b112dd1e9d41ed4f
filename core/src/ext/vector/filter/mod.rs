//! The expressions of VSIM's FILTER, which docs/vectors.md describes.
//!
//! One is compiled to steps in postfix order. Nothing here recurses, so any nesting is safe.

mod attributes;
mod operand;
mod tokens;

use std::collections::BTreeMap;

use crate::commands::{Error, Outcome};
use operand::{Choices, Operand, Operator};
use tokens::{Token, Tokens};

/// It is run for each element that a search looks at.
const MAX_BYTES: usize = 1 << 20;

enum Step<'a> {
    Constant(Operand<'a>),
    /// By its position in `fields`.
    Field(usize),
    Not,
    Apply(Operator),
    /// `in`, before a list that is written in the filter.
    Among(Box<Choices<'a>>),
}

pub struct Filter<'a> {
    steps: Vec<Step<'a>>,
    fields: BTreeMap<&'a [u8], usize>,
}

impl<'a> Filter<'a> {
    pub fn parse(text: &'a [u8]) -> Outcome<Self> {
        if text.len() > MAX_BYTES {
            return Err(Error::fixed("ERR a FILTER expression of more than 1 MB is not supported"));
        }
        Self::compile(text).map_err(|rest| {
            let near = if rest.is_empty() { text } else { rest };
            Error::quoting("ERR syntax error in FILTER expression near: ", near, "")
        })
    }

    /// An error is the text after the word that could not be read, or nothing if the words are in
    /// an order that makes no sense.
    fn compile(text: &'a [u8]) -> Result<Self, &'a [u8]> {
        let mut this = Self { steps: Vec::new(), fields: BTreeMap::new() };
        // Operators that wait for their right side. `None` is an open bracket.
        let mut waiting: Vec<Option<Step>> = Vec::new();
        let mut wants_operand = true;
        for token in Tokens::read(text)? {
            let is_complete = token.ends_operand();
            match (token, wants_operand) {
                (Token::Constant(constant), true) => this.steps.push(Step::Constant(constant)),
                (Token::Field(name), true) => {
                    let count = this.fields.len();
                    this.steps.push(Step::Field(*this.fields.entry(name).or_insert(count)));
                }
                (Token::Not, true) => waiting.push(Some(Step::Not)),
                (Token::Open, true) => waiting.push(None),
                (Token::Close, false) => {
                    this.flush(&mut waiting, None);
                    waiting.pop().ok_or(&[][..])?;
                }
                (Token::Operator(operator), false) => {
                    this.flush(&mut waiting, Some(operator));
                    waiting.push(Some(Step::Apply(operator)));
                }
                _ => return Err(&[]),
            }
            wants_operand = !is_complete;
        }
        this.flush(&mut waiting, None);
        if wants_operand || !waiting.is_empty() { Err(&[]) } else { Ok(this) }
    }

    /// Emits the operators, back to an open bracket, that act before `next`.
    fn flush(&mut self, waiting: &mut Vec<Option<Step<'a>>>, next: Option<Operator>) {
        let is_due = |step: &mut Option<Step>| match (step, next) {
            (Some(Step::Apply(operator)), Some(next)) => operator.acts_before(next),
            (step, _) => step.is_some(),
        };
        while let Some(step) = waiting.pop_if(is_due) {
            match (step, self.steps.last_mut()) {
                (Some(Step::Apply(Operator::In)), Some(last)) => match *last {
                    Step::Constant(Operand::List(list)) => {
                        *last = Step::Among(Box::new(Choices::new(list)));
                    }
                    _ => self.steps.push(Step::Apply(Operator::In)),
                },
                (step, _) => self.steps.extend(step),
            }
        }
    }

    pub fn matcher(&self) -> Matcher<'_> {
        Matcher { filter: self, fields: Vec::new(), stack: Vec::new() }
    }
}

/// Tests one element after another, with the same buffers.
pub struct Matcher<'a> {
    filter: &'a Filter<'a>,
    fields: Vec<Option<Operand<'a>>>,
    stack: Vec<Operand<'a>>,
}

impl<'a> Matcher<'a> {
    /// Attributes that lack any field that is named do not match, whatever else is true of them.
    pub fn test(&mut self, attributes: &'a [u8]) -> bool {
        self.read_fields(attributes).and_then(|()| self.evaluate()).is_some_and(Operand::is_true)
    }

    fn read_fields(&mut self, attributes: &'a [u8]) -> Option<()> {
        let mut missing = self.filter.fields.len();
        self.fields.clear();
        self.fields.resize(missing, None);
        let mut members = attributes::members(attributes);
        while missing > 0 {
            let (name, value) = members.next()?;
            if let Some(&at) = self.filter.fields.get(name)
                && self.fields[at].is_none()
            {
                self.fields[at] = Some(attributes::operand(value)?);
                missing -= 1;
            }
        }
        Some(())
    }

    fn evaluate(&mut self) -> Option<Operand<'a>> {
        for step in &self.filter.steps {
            let result = match *step {
                Step::Constant(constant) => constant,
                Step::Field(at) => self.fields[at]?,
                Step::Not => (!self.stack.pop()?.is_true()).into(),
                Step::Among(ref choices) => choices.has(self.stack.pop()?).into(),
                Step::Apply(operator) => {
                    let (right, left) = (self.stack.pop()?, self.stack.pop()?);
                    operator.apply(left, right)
                }
            };
            self.stack.push(result);
        }
        self.stack.pop()
    }
}
