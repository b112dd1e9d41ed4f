//! Compiling an expression, in one pass.

use std::collections::BTreeMap;

use super::functions::{self, Function};
use super::tokens::{Token, Tokens, unquoted};
use super::{Expression, Instruction, MATCHED_TERMS};
use crate::pipeline::Value;
use crate::{Code, Error, Result};

/// How many brackets, calls and operators may be open at once.
const MAX_DEPTH: usize = 128;

/// How tightly an operator holds its operands.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Grip {
    None,
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Power,
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    code: Vec<Instruction>,
    places: BTreeMap<&'a [u8], usize>,
    depth: usize,
}

pub fn parse(text: &[u8]) -> Result<Expression> {
    let mut parser =
        Parser { tokens: Tokens::new(text), code: Vec::new(), places: BTreeMap::new(), depth: 0 };
    parser.expression(Grip::None)?;
    parser.expect(Token::End)?;
    let mut names = vec![Box::default(); parser.places.len()];
    parser.places.into_iter().for_each(|(name, place)| names[place] = name.into());
    Ok(Expression { code: parser.code, names })
}

impl<'a> Parser<'a> {
    /// Reads as far as the first operator that holds no more tightly than `outer`.
    fn expression(&mut self, outer: Grip) -> Result {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            let message = format!("The expression is nested more than {MAX_DEPTH} deep");
            return Err(Error::new(Code::Expression, message));
        }
        self.operand()?;
        let mut last = Grip::None;
        loop {
            let (grip, instruction) = match self.tokens.current {
                Token::Or => (Grip::Or, Instruction::Truth(true)),
                Token::And => (Grip::And, Instruction::Truth(false)),
                Token::Compare(_) if last == Grip::Comparison => {
                    return Err(self.tokens.unexpected());
                }
                Token::Compare(how) => (Grip::Comparison, Instruction::Compare(how)),
                Token::Sign(sign @ (b'+' | b'-')) => (Grip::Sum, Instruction::Arithmetic(sign)),
                Token::Sign(sign @ (b'*' | b'/' | b'%')) => {
                    (Grip::Product, Instruction::Arithmetic(sign))
                }
                Token::Sign(b'^') => (Grip::Power, Instruction::Arithmetic(b'^')),
                _ => break,
            };
            if grip <= outer {
                break;
            }
            self.tokens.advance();
            if let Instruction::Truth(when) = instruction {
                let gap = self.leave_gap();
                self.expression(grip)?;
                self.code[gap] = Instruction::ShortCircuit { when, to: self.code.len() + 1 };
            } else {
                // Powers are taken from the right.
                self.expression(if grip == Grip::Power { Grip::Product } else { grip })?;
            }
            self.code.push(instruction);
            last = grip;
        }
        self.depth -= 1;
        Ok(())
    }

    fn operand(&mut self) -> Result {
        let (token, word) = (self.tokens.current, self.tokens.word);
        let instruction = match token {
            Token::Number(number) => Instruction::Literal(number.into()),
            Token::Quoted => Instruction::Literal(Value::text(unquoted(word))),
            Token::Property => self.property(word),
            Token::Symbol => return self.symbol(word),
            Token::Sign(b'(') => {
                self.tokens.advance();
                self.expression(Grip::None)?;
                return self.expect(Token::Sign(b')'));
            }
            Token::Sign(b'!') => {
                self.tokens.advance();
                self.expression(Grip::Not)?;
                // Two cancel out, and leave the value as it was.
                if self.code.pop_if(|last| matches!(last, Instruction::Not)).is_none() {
                    self.code.push(Instruction::Not);
                }
                return Ok(());
            }
            _ => return Err(self.tokens.unexpected()),
        };
        self.code.push(instruction);
        self.tokens.advance();
        Ok(())
    }

    fn property(&mut self, name: &'a [u8]) -> Instruction {
        let count = self.places.len();
        Instruction::Property(*self.places.entry(name).or_insert(count))
    }

    fn symbol(&mut self, name: &[u8]) -> Result {
        self.tokens.advance();
        if self.tokens.take(Token::Sign(b'(')) {
            self.call(name)
        } else if name == b"NULL" {
            self.code.push(Instruction::Literal(Value::Null));
            Ok(())
        } else {
            Err(Error::quoting(Code::Expression, "Unknown symbol '", name, "'"))
        }
    }

    fn call(&mut self, name: &[u8]) -> Result {
        let is = |other: &str| name.eq_ignore_ascii_case(other.as_bytes());
        let (mut count, mut gaps) = (0, Vec::new());
        while !self.tokens.take(Token::Sign(b')')) {
            if count > 0 {
                self.expect(Token::Sign(b','))?;
                gaps.extend(is("case").then(|| self.leave_gap()));
            }
            self.expression(Grip::None)?;
            count += 1;
        }
        let instruction = if is("case") {
            check_count(name, count, 3, 3)?;
            self.code[gaps[0]] = Instruction::JumpUnless(gaps[1] + 1);
            self.code[gaps[1]] = Instruction::Jump(self.code.len());
            Instruction::EndCase
        } else if is("exists") {
            check_count(name, count, 1, 1)?;
            Instruction::Exists
        } else {
            let unknown = || Error::quoting(Code::Expression, "Unknown function name '", name, "'");
            let function: &Function =
                functions::ALL.iter().find(|it| is(it.name)).ok_or_else(unknown)?;
            check_count(name, count, function.fewest.into(), function.most.into())?;
            if is("matched_terms") {
                let terms = self.property(MATCHED_TERMS);
                self.code.push(terms);
                count += 1;
            }
            Instruction::Call(function, count)
        };
        self.code.push(instruction);
        Ok(())
    }

    /// The place of a jump whose end is not known yet.
    fn leave_gap(&mut self) -> usize {
        self.code.push(Instruction::Jump(0));
        self.code.len() - 1
    }

    fn expect(&mut self, token: Token) -> Result {
        if self.tokens.take(token) { Ok(()) } else { Err(self.tokens.unexpected()) }
    }
}

fn check_count(name: &[u8], count: usize, fewest: usize, most: usize) -> Result {
    if (fewest..=most).contains(&count) {
        return Ok(());
    }
    let wanted =
        if fewest == most { most.to_string() } else { format!("between {fewest} and {most}") };
    let after = format!("' expects {wanted} arguments, but got {count}");
    Err(Error::quoting(Code::Expression, "Function '", name, &after))
}
