//! Statements.
//!
//! Those that nest are kept out of line, so that a level of nesting takes only its own share of
//! the native stack.

use super::Compiler;
use super::jumps::Jumps;
use super::lexer::Token;
use super::operands::{Expression, Form, Operand};
use super::scopes::MAX_REGISTERS;
use crate::code::{ALL, Op};
use crate::{Result, StrRef, Value};

const COMMA: Token = Token::Byte(b',');
const EQUALS: Token = Token::Byte(b'=');

impl Compiler<'_> {
    fn is_at_block_end(&self) -> bool {
        use Token::{Else, Elseif, End, Eof, Until};
        matches!(self.lexer.token, Else | Elseif | End | Until | Eof)
    }

    pub(super) fn statements(&mut self) -> Result {
        self.descend()?;
        let mut may_go_on = true;
        while may_go_on && !self.is_at_block_end() {
            may_go_on = !matches!(self.lexer.token, Token::Return | Token::Break);
            self.statement()?;
            self.accept(Token::Byte(b';'))?;
            self.draft.free = self.draft.active;
        }
        self.depth -= 1;
        Ok(())
    }

    fn block(&mut self) -> Result {
        let level = self.draft.active;
        self.statements()?;
        self.leave_scope(level);
        Ok(())
    }

    fn statement(&mut self) -> Result {
        let (keyword, line) = (self.lexer.token, self.lexer.line);
        let rest: fn(&mut Self, u32) -> Result = match keyword {
            Token::If => Self::if_statement,
            Token::While => Self::while_statement,
            Token::Repeat => Self::repeat_statement,
            Token::For => Self::for_statement,
            Token::Function => Self::function_statement,
            Token::Local => |compiler, _| compiler.local_statement(),
            Token::Return => |compiler, _| compiler.return_statement(),
            Token::Break => |compiler, _| compiler.break_loop(),
            Token::Do => |compiler, line| {
                compiler.block()?;
                compiler.expect_closer(Token::End, Token::Do, line)
            },
            _ => return self.call_or_assignment(),
        };
        self.advance()?;
        rest(self, line)
    }

    /// Returns the jumps that are taken if its truth is `truth`.
    #[inline(never)]
    fn condition(&mut self, truth: bool) -> Result<Jumps> {
        let mut condition = self.expression()?;
        self.exit_if(&mut condition, truth)?;
        Ok(std::mem::take(&mut condition.exits[usize::from(truth)]))
    }

    fn if_statement(&mut self, line: u32) -> Result {
        let mut to_end = Jumps::new();
        loop {
            let to_next = self.condition(false)?;
            self.expect(Token::Then)?;
            self.block()?;
            if matches!(self.lexer.token, Token::Else | Token::Elseif) {
                to_end.push(self.jump());
            }
            self.land_here(to_next);
            if !self.accept(Token::Elseif)? {
                break;
            }
        }
        if self.accept(Token::Else)? {
            self.block()?;
        }
        self.land_here(to_end);
        self.expect_closer(Token::End, Token::If, line)
    }

    fn while_statement(&mut self, line: u32) -> Result {
        let start = self.label();
        let to_end = self.condition(false)?;
        self.enter_loop();
        self.expect(Token::Do)?;
        self.block()?;
        self.emit(Op::Loop.with(0, 0, 0).word(start));
        self.expect_closer(Token::End, Token::While, line)?;
        self.leave_loop();
        self.land_here(to_end);
        Ok(())
    }

    /// The condition is in the scope of the body.
    fn repeat_statement(&mut self, line: u32) -> Result {
        let (start, level) = (self.label(), self.draft.active);
        self.enter_loop();
        self.statements()?;
        self.expect_closer(Token::Until, Token::Repeat, line)?;
        let to_end = self.condition(true)?;
        self.close_variables(level);
        self.emit(Op::Loop.with(0, 0, 0).word(start));
        self.land_here(to_end);
        self.leave_scope(level);
        self.leave_loop();
        Ok(())
    }

    fn for_statement(&mut self, line: u32) -> Result {
        self.enter_loop();
        let (base, name) = (self.draft.free, self.name()?);
        let (entry, step, variables, step_line) = match self.lexer.token {
            EQUALS => {
                self.numeric_header(name).map(|()| (Op::ForPrepare, Op::ForNumber, 1, line))?
            }
            COMMA | Token::In => {
                self.generic_header(name).map(|(count, line)| (Op::Jump, Op::ForIn, count, line))?
            }
            _ => return Err(self.error("'=' or 'in' expected")),
        };
        self.activate(3);
        self.expect(Token::Do)?;
        let entry = self.emit(entry.with(base, 0, 0));
        let (start, level) = (self.label(), self.draft.active);
        self.activate(variables);
        self.take_registers(variables)?;
        self.statements()?;
        self.leave_scope(level);
        self.land_here(vec![entry]);
        self.emit(step.with(base, 0, variables as u8).word(start));
        self.move_to_line(step_line);
        self.expect_closer(Token::End, Token::For, line)?;
        self.leave_loop();
        Ok(())
    }

    fn declare_loop(&mut self, hidden: [&str; 3], first: StrRef) -> Result {
        hidden.into_iter().try_for_each(|name| self.declare_named(name))?;
        self.declare(first)
    }

    #[inline(never)]
    fn numeric_header(&mut self, name: StrRef) -> Result {
        self.declare_loop(["(for index)", "(for limit)", "(for step)"], name)?;
        for separator in [EQUALS, COMMA] {
            self.expect(separator)?;
            self.expression().and_then(|mut bound| self.stack(&mut bound))?;
        }
        let mut step =
            if self.accept(COMMA)? { self.expression()? } else { Form::Constant(1.into()).into() };
        self.stack(&mut step).map(drop)
    }

    /// Returns the number of variables, and the line of the iterator.
    #[inline(never)]
    fn generic_header(&mut self, first: StrRef) -> Result<(usize, u32)> {
        self.declare_loop(["(for generator)", "(for state)", "(for control)"], first)?;
        let count = 1 + self.more_names()?;
        self.expect(Token::In)?;
        let (line, end) = (self.lexer.line, self.draft.free + 3);
        let (mut last, given) = self.expression_list()?;
        self.stack_exactly(3, &mut last, given)?;
        self.draft.free = end;
        self.need_registers(3).map(|()| (count, line))
    }

    /// Declares each name that follows a comma, and returns how many.
    fn more_names(&mut self) -> Result<usize> {
        let mut count = 0;
        while self.accept(COMMA)? {
            self.name().and_then(|name| self.declare(name))?;
            count += 1;
        }
        Ok(count)
    }

    /// Ends a list of `given` expressions so that it has at least `wanted` values.
    fn stack_exactly(&mut self, wanted: usize, last: &mut Expression, given: usize) -> Result {
        let missing = wanted.saturating_sub(given);
        if last.has_many_values() {
            self.spread(last, (wanted + 1).saturating_sub(given) as u32)?;
            return self.take_registers(missing).map(drop);
        }
        self.stack(last)?;
        self.stack_nils(missing)
    }

    fn stack_nils(&mut self, count: usize) -> Result {
        let first = self.take_registers(count)?;
        match count {
            0 => {}
            1 => _ = self.emit(Op::Load.with(first, 0, 0).constant(Value::NIL)),
            _ => _ = self.emit(Op::LoadNils.with(first, count as u8, 0)),
        }
        Ok(())
    }

    fn function_statement(&mut self, line: u32) -> Result {
        let mut target = self.variable()?;
        while self.lexer.token == Token::Byte(b'.') {
            self.field(&mut target)?;
        }
        let is_method = self.lexer.token == Token::Byte(b':');
        if is_method {
            self.field(&mut target)?;
        }
        let closure = self.function(is_method, line)?;
        self.assign(target.form, &mut Form::Pending(closure).into())?;
        self.move_to_line(line);
        Ok(())
    }

    fn local_statement(&mut self) -> Result {
        let is_function = self.accept(Token::Function)?;
        self.name().and_then(|name| self.declare(name))?;
        if is_function {
            let register = self.take_registers(1)?;
            self.activate(1);
            let closure = self.function(false, self.lexer.line)?;
            self.instruction(closure).a = register;
            return Ok(());
        }
        let count = 1 + self.more_names()?;
        if self.accept(EQUALS)? {
            let (mut last, given) = self.expression_list()?;
            self.stack_exactly(count, &mut last, given)?;
        } else {
            self.stack_nils(count)?;
        }
        self.activate(count);
        Ok(())
    }

    fn return_statement(&mut self) -> Result {
        let (mut first, mut count) = (self.draft.active, 0);
        if !self.is_at_block_end() && self.lexer.token != Token::Byte(b';') {
            let (mut last, given) = self.expression_list()?;
            count = if last.has_many_values() { ALL } else { given as u32 };
            self.spread(&last, ALL)?;
            match last.form {
                Form::Call(at) if given == 1 => self.instruction(at).op = Op::TailCall,
                _ if count == ALL => {}
                _ if count == 1 => first = self.hold(&mut last)?,
                _ => _ = self.stack(&mut last)?,
            }
        }
        self.emit(Op::Return.with(first, 0, 0).word(count));
        Ok(())
    }

    #[inline(never)]
    fn call_or_assignment(&mut self) -> Result {
        match self.suffixed_expression()?.form {
            Form::Call(at) => self.instruction(at).x = 0,
            target => self.assignment(target)?,
        }
        Ok(())
    }

    /// The targets are assigned from the last to the first.
    fn assignment(&mut self, mut last_target: Form) -> Result {
        let mut targets = Vec::new();
        loop {
            use Form::{Capture, Global, Indexed, Local};
            if !matches!(last_target, Local(_) | Capture(_) | Global(_) | Indexed { .. }) {
                return Err(self.error("syntax error"));
            }
            targets.push(last_target);
            if !self.accept(COMMA)? {
                break;
            }
            last_target = self.suffixed_expression()?.form;
            if let Local(register) = last_target {
                self.preserve(register, &mut targets)?;
            }
            if targets.len() == MAX_REGISTERS {
                return Err(self.too_many(&self.draft, MAX_REGISTERS, "variables in assignment"));
            }
        }
        self.expect(EQUALS)?;
        let mut end = usize::from(self.draft.free) + targets.len();
        let (mut last, given) = self.expression_list()?;
        if given == targets.len() {
            self.assign(last_target, &mut last)?;
            targets.pop();
            end -= 1;
        } else {
            self.stack_exactly(targets.len(), &mut last, given)?;
        }
        self.draft.free = end as u8;
        for &target in targets.iter().rev() {
            self.assign(target, &mut Form::Register(self.draft.free - 1).into())?;
        }
        Ok(())
    }

    /// Has earlier targets use a copy of a variable, which will change before they are assigned.
    fn preserve(&mut self, variable: u8, targets: &mut [Form]) -> Result {
        let (copy, mut is_needed) = (self.draft.free, false);
        for target in targets {
            let Form::Indexed { table, key } = target else { continue };
            let key = if let Operand::Register(key) = key { Some(key) } else { None };
            for register in key.into_iter().chain([table]).filter(|it| **it == variable) {
                (*register, is_needed) = (copy, true);
            }
        }
        if is_needed {
            self.take_registers(1)?;
            self.emit(Op::Move.with(copy, variable, 0));
        }
        Ok(())
    }
}
