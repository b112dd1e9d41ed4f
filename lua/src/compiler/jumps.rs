//! Jumps whose targets are not yet known, and conditions.

use super::Compiler;
use super::operands::{Expression, Form};
use crate::Result;
use crate::code::Op;

/// The places of instructions.
pub type Jumps = Vec<usize>;

impl Compiler<'_> {
    pub(super) fn jump(&mut self) -> usize {
        self.emit(Op::Jump.with(0, 0, 0))
    }

    /// Where the next instruction goes, which a jump will reach.
    pub(super) fn label(&mut self) -> u32 {
        self.draft.last_target = self.here();
        self.here() as u32
    }

    /// For jumps whose values nobody wants.
    pub(super) fn land_here(&mut self, jumps: Jumps) {
        self.drop_values(&jumps);
        for jump in jumps {
            self.instruction(jump).x = self.label();
        }
    }

    pub(super) fn drop_values(&mut self, jumps: &[usize]) {
        for &jump in jumps {
            if self.instruction(jump).op == Op::TestAndKeep {
                self.instruction(jump).op = Op::Test;
            }
        }
    }

    /// Has the code leave by one of the expression's exits if its truth is `truth`, and go on here
    /// if it is not.
    pub(super) fn exit_if(&mut self, expression: &mut Expression, truth: bool) -> Result {
        self.read(expression);
        let sense = u8::from(truth);
        let jump = match expression.form {
            Form::Constant(constant) if constant.is_truthy() != truth => None,
            Form::Comparison(at) => {
                self.instruction(at).c ^= 1 - sense;
                Some(at)
            }
            Form::Pending(at) if self.instruction(at).op == Op::Not => {
                let negation = self.instruction(at);
                *negation = Op::Test.with(0, negation.b, 1 - sense);
                Some(at)
            }
            _ => {
                let register = self.hold_last_operand(expression)?;
                self.give_up(register);
                Some(self.emit(Op::TestAndKeep.with(0, register, sense)))
            }
        };
        expression.exits[usize::from(truth)].extend(jump);
        self.land_here(std::mem::take(&mut expression.exits[usize::from(!truth)]));
        Ok(())
    }

    /// Brings every exit of an expression here, with its value in `register`. So far only the path
    /// that takes no exit has it there, unless that ends in a comparison.
    pub(super) fn join_exits(&mut self, expression: &mut Expression, register: u8) {
        let mut exits = std::mem::take(&mut expression.exits);
        let ends_in_comparison = matches!(expression.form, Form::Comparison(_));
        if let Form::Comparison(at) = expression.form {
            exits[1].push(at);
        }
        let mut booleans = 0;
        if exits.iter().flatten().any(|&at| self.instruction(at).op != Op::TestAndKeep) {
            let around = (!ends_in_comparison).then(|| self.jump());
            booleans = self.label();
            self.emit(Op::LoadFalseAndSkip.with(register, 0, 0));
            self.emit(Op::Load.with(register, 0, 0).constant(true.into()));
            self.land_here(around.into_iter().collect());
        }
        for (truth, jumps) in (0..).zip(exits) {
            for at in jumps {
                let end = self.label();
                let jump = self.instruction(at);
                if jump.op == Op::TestAndKeep {
                    (jump.a, jump.x) = (register, end);
                    jump.op = if jump.b == register { Op::Test } else { Op::TestAndKeep };
                } else {
                    jump.x = booleans + truth;
                }
            }
        }
    }
}
