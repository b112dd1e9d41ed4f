//! Operators: their precedence, and the instructions for each.

use super::Compiler;
use super::lexer::Token;
use super::operands::{Expression, Form, Operand};
use crate::code::Op;
use crate::vm::Arithmetic;
use crate::{Result, Value};

const UNARY_PRECEDENCE: u8 = 8;

#[derive(Clone, Copy)]
enum Binary {
    Arithmetic(Arithmetic),
    Concatenate,
    /// With the outcome that makes it true.
    Equality(bool),
    Order {
        allows_equal: bool,
        is_reversed: bool,
    },
    /// `and` or `or`, with the truth of a left operand that decides it.
    Logic(bool),
}

/// With how tightly it binds to its left and to its right.
fn binary(token: Token) -> Option<(Binary, u8, u8)> {
    let order = |allows_equal, is_reversed| (Binary::Order { allows_equal, is_reversed }, 3, 3);
    Some(match token {
        Token::Or => (Binary::Logic(true), 1, 1),
        Token::And => (Binary::Logic(false), 2, 2),
        Token::Equal => (Binary::Equality(true), 3, 3),
        Token::NotEqual => (Binary::Equality(false), 3, 3),
        Token::Byte(b'<') => order(false, false),
        Token::Byte(b'>') => order(false, true),
        Token::LessOrEqual => order(true, false),
        Token::GreaterOrEqual => order(true, true),
        Token::Concatenate => (Binary::Concatenate, 5, 4),
        Token::Byte(b'+') => (Binary::Arithmetic(Arithmetic::Add), 6, 6),
        Token::Byte(b'-') => (Binary::Arithmetic(Arithmetic::Subtract), 6, 6),
        Token::Byte(b'*') => (Binary::Arithmetic(Arithmetic::Multiply), 7, 7),
        Token::Byte(b'/') => (Binary::Arithmetic(Arithmetic::Divide), 7, 7),
        Token::Byte(b'%') => (Binary::Arithmetic(Arithmetic::Modulo), 7, 7),
        Token::Byte(b'^') => (Binary::Arithmetic(Arithmetic::Power), 10, 9),
        _ => return None,
    })
}

impl Compiler<'_> {
    /// Reads as far as operators bind more tightly than `floor`.
    pub(super) fn operation(&mut self, floor: u8) -> Result<Expression> {
        self.descend()?;
        let mut left = match self.lexer.token {
            operator @ (Token::Not | Token::Byte(b'-' | b'#')) => {
                self.advance()?;
                let mut operand = self.operation(UNARY_PRECEDENCE)?;
                self.unary(operator, &mut operand)?;
                operand
            }
            _ => self.simple_expression()?,
        };
        while let Some((operator, to_left, to_right)) = binary(self.lexer.token)
            && to_left > floor
        {
            self.advance()?;
            self.prepare_left(operator, &mut left)?;
            let mut right = self.operation(to_right)?;
            self.combine(operator, &mut left, &mut right)?;
        }
        self.depth -= 1;
        Ok(left)
    }

    #[inline(never)]
    fn unary(&mut self, operator: Token, operand: &mut Expression) -> Result {
        let op = match (operator, operand.as_number()) {
            (Token::Not, _) => return self.negate_truth(operand),
            (Token::Byte(b'-'), Some(number)) => {
                operand.form = Form::Constant((-number).into());
                return Ok(());
            }
            (Token::Byte(b'-'), None) => Op::Negate,
            _ => Op::Length,
        };
        let register = self.hold(operand)?;
        self.give_up(register);
        operand.form = Form::Pending(self.emit(op.with(0, register, 0)));
        Ok(())
    }

    fn negate_truth(&mut self, operand: &mut Expression) -> Result {
        self.read(operand);
        match operand.form {
            Form::Constant(constant) => {
                operand.form = Form::Constant((!constant.is_truthy()).into())
            }
            Form::Comparison(at) => self.instruction(at).c ^= 1,
            _ => {
                let register = self.hold_last_operand(operand)?;
                self.give_up(register);
                operand.form = Form::Pending(self.emit(Op::Not.with(0, register, 0)));
            }
        }
        operand.exits.reverse();
        operand.exits.iter().for_each(|jumps| self.drop_values(jumps));
        Ok(())
    }

    /// What must happen before the right operand is read.
    #[inline(never)]
    fn prepare_left(&mut self, operator: Binary, left: &mut Expression) -> Result {
        match operator {
            Binary::Logic(truth) => self.exit_if(left, truth),
            Binary::Concatenate => self.stack(left).map(drop),
            Binary::Arithmetic(_) if left.as_number().is_some() => Ok(()),
            _ => self.operand(left).map(drop),
        }
    }

    /// The result takes the place of `left`.
    #[inline(never)]
    fn combine(
        &mut self,
        operator: Binary,
        left: &mut Expression,
        right: &mut Expression,
    ) -> Result {
        left.form = match operator {
            Binary::Logic(_) => {
                self.read(right);
                left.exits
                    .iter_mut()
                    .zip(&mut right.exits)
                    .for_each(|(all, more)| all.append(more));
                right.form
            }
            Binary::Concatenate => Form::Pending(self.concatenation(left, right)?),
            Binary::Arithmetic(operator) => match fold(operator, left, right) {
                Some(result) => Form::Constant(result),
                None => {
                    let operands = self.operands(left, right)?;
                    Form::Pending(self.arithmetic(operator, operands))
                }
            },
            Binary::Equality(truth) => {
                let operands = self.operands(left, right)?;
                Form::Comparison(self.equality(truth, operands))
            }
            Binary::Order { allows_equal, is_reversed } => {
                let mut operands = self.operands(left, right)?;
                if is_reversed {
                    operands.reverse();
                }
                Form::Comparison(self.order(allows_equal, operands))
            }
        };
        Ok(())
    }

    fn operands(&mut self, left: &mut Expression, right: &mut Expression) -> Result<[Operand; 2]> {
        let right = self.operand(right)?;
        Ok([self.operand(left)?, right])
    }

    fn give_up_operands(&mut self, operands: [Operand; 2]) {
        operands.into_iter().for_each(|operand| self.give_up_operand(operand));
    }

    /// A chain becomes one instruction.
    fn concatenation(&mut self, left: &mut Expression, right: &mut Expression) -> Result<usize> {
        self.settle(right)?;
        let first = self.hold(left)?;
        let at = match right.form {
            Form::Pending(at) if self.instruction(at).op == Op::Concatenate => at,
            _ => {
                let last = self.stack(right)?;
                self.give_up(last);
                self.emit(Op::Concatenate.with(0, 0, last))
            }
        };
        self.instruction(at).b = first;
        self.give_up(first);
        Ok(at)
    }

    fn arithmetic(&mut self, operator: Arithmetic, operands: [Operand; 2]) -> usize {
        let (with_register, with_constant) = operator.instructions();
        let commutes = matches!(operator, Arithmetic::Add | Arithmetic::Multiply);
        let instruction = match (operands, with_constant) {
            ([left, Operand::Constant(right)], Some(op)) => {
                op.with(0, self.register_for(left, 0), 0).constant(right)
            }
            ([Operand::Constant(left), Operand::Register(right)], Some(op)) if commutes => {
                op.with(0, right, 1).constant(left)
            }
            ([left, right], _) => {
                with_register.with(0, self.register_for(left, 0), self.register_for(right, 1))
            }
        };
        self.give_up_operands(operands);
        self.emit(instruction)
    }

    fn equality(&mut self, truth: bool, operands: [Operand; 2]) -> usize {
        let instruction = match operands {
            [Operand::Register(left), Operand::Register(right)] => {
                Op::Equal.with(left, right, truth.into())
            }
            [other, Operand::Constant(constant)] | [Operand::Constant(constant), other] => {
                let op = match constant {
                    _ if constant.is_number() => Op::EqualNumber,
                    _ if constant.is_string() => Op::EqualString,
                    _ => Op::Is,
                };
                op.with(self.register_for(other, 0), 0, truth.into()).constant(constant)
            }
        };
        self.give_up_operands(operands);
        self.emit(instruction)
    }

    /// The lesser operand is the first.
    fn order(&mut self, allows_equal: bool, operands: [Operand; 2]) -> usize {
        let [between_registers, below_constant, above_constant] = match allows_equal {
            false => [Op::Less, Op::LessConstant, Op::GreaterConstant],
            true => [Op::LessOrEqual, Op::LessOrEqualConstant, Op::GreaterOrEqualConstant],
        };
        let instruction = match operands {
            [Operand::Register(low), Operand::Register(high)] => {
                between_registers.with(low, high, 1)
            }
            [low, Operand::Constant(high)] => {
                below_constant.with(self.register_for(low, 0), 0, 1).constant(high)
            }
            [Operand::Constant(low), Operand::Register(high)] => {
                above_constant.with(high, 0, 1).constant(low)
            }
        };
        self.give_up_operands(operands);
        self.emit(instruction)
    }
}

fn fold(operator: Arithmetic, left: &Expression, right: &Expression) -> Option<Value> {
    let (left, right) = (left.as_number()?, right.as_number()?);
    let divides_by_zero = right == 0.0 && operator == Arithmetic::Divide;
    let result = operator.apply(left, right);
    (!divides_by_zero && !result.is_nan()).then(|| result.into())
}
