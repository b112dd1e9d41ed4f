//! The operands of expressions: variables, calls, tables and functions.

use super::Compiler;
use super::lexer::Token;
use super::operands::{Expression, Form, Operand};
use crate::code::{ALL, Op, Varargs};
use crate::{Result, Value};

/// A constructor stores this many items at a time, which shows if a field has the same key.
const ITEMS_PER_BATCH: u32 = 50;

/// A table constructor that is being read.
struct Constructor {
    table: u8,
    items: u32,
    stored_items: u32,
    fields: u32,
    /// It is not evaluated until it is known whether it is the last.
    latest_item: Option<Expression>,
}

impl Compiler<'_> {
    #[inline]
    pub(super) fn expression(&mut self) -> Result<Expression> {
        self.operation(0)
    }

    /// Stacks all but the last, and returns that and the count.
    pub(super) fn expression_list(&mut self) -> Result<(Expression, usize)> {
        let mut count = 1;
        loop {
            let mut last = self.expression()?;
            if !self.accept(Token::Byte(b','))? {
                return Ok((last, count));
            }
            self.stack(&mut last)?;
            count += 1;
        }
    }

    pub(super) fn simple_expression(&mut self) -> Result<Expression> {
        let form = match self.lexer.token {
            Token::Number => Form::Constant(self.lexer.value),
            Token::String => Form::Constant(self.use_constant(self.lexer.value)),
            Token::Nil => Form::Constant(Value::NIL),
            Token::True => Form::Constant(Value::TRUE),
            Token::False => Form::Constant(Value::FALSE),
            Token::Dots => self.varargs()?,
            Token::Byte(b'{') => return self.constructor().map(|it| Form::Register(it).into()),
            Token::Function => {
                self.advance()?;
                return self.function(false, self.lexer.line).map(|it| Form::Pending(it).into());
            }
            _ => return self.suffixed_expression(),
        };
        self.advance()?;
        Ok(form.into())
    }

    fn varargs(&mut self) -> Result<Form> {
        if self.draft.proto.varargs == Varargs::None {
            return Err(self.error("cannot use '...' outside a vararg function"));
        }
        self.draft.proto.varargs = Varargs::Dots;
        Ok(Form::Varargs(self.emit(Op::LoadVarargs.with(0, 0, 0).word(1))))
    }

    pub(super) fn variable(&mut self) -> Result<Expression> {
        let name = self.name()?;
        self.resolve(name).map(Into::into)
    }

    pub(super) fn suffixed_expression(&mut self) -> Result<Expression> {
        let mut expression = match self.lexer.token {
            Token::Name => self.variable()?,
            Token::Byte(b'(') => {
                let line = self.lexer.line;
                self.advance()?;
                let mut inner = self.expression()?;
                self.expect_closer(Token::Byte(b')'), Token::Byte(b'('), line)?;
                self.read(&mut inner);
                inner
            }
            _ => return Err(self.error("unexpected symbol")),
        };
        loop {
            match self.lexer.token {
                Token::Byte(b'.') => self.field(&mut expression)?,
                Token::Byte(b'[') => {
                    let table = self.hold(&mut expression)?;
                    expression.form = Form::Indexed { table, key: self.bracketed_key(None)? };
                }
                Token::Byte(b':') => {
                    let function = self.method(&mut expression)?;
                    expression.form = Form::Call(self.call(function)?);
                }
                Token::Byte(b'(' | b'{') | Token::String => {
                    let function = self.stack(&mut expression)?;
                    expression.form = Form::Call(self.call(function)?);
                }
                _ => return Ok(expression),
            }
        }
    }

    /// Reads a dot or a colon, and a name.
    #[inline(never)]
    pub(super) fn field(&mut self, expression: &mut Expression) -> Result {
        let table = self.hold(expression)?;
        self.advance()?;
        expression.form = Form::Indexed { table, key: self.named_key()? };
        Ok(())
    }

    fn named_key(&mut self) -> Result<Operand> {
        let name = self.name()?;
        Ok(Operand::Constant(self.use_constant(name.into())))
    }

    fn bracketed_key(&mut self, follower: Option<Token>) -> Result<Operand> {
        self.advance()?;
        let mut key = self.expression()?;
        self.settle(&mut key)?;
        self.expect(Token::Byte(b']'))?;
        follower.map_or(Ok(()), |token| self.expect(token))?;
        self.operand(&mut key)
    }

    /// Stacks the method and its object, and returns the register of the former.
    #[inline(never)]
    fn method(&mut self, object: &mut Expression) -> Result<u8> {
        self.advance()?;
        let name = self.name()?;
        let object = self.hold(object)?;
        self.give_up(object);
        let function = self.take_registers(2)?;
        let get = self.get_by_name(Op::GetMethod, function, object, name);
        self.emit(get);
        Ok(function)
    }

    /// Reads the arguments, and returns the place of the call.
    #[inline(never)]
    fn call(&mut self, function: u8) -> Result<usize> {
        let line = self.lexer.line;
        let mut last = None;
        if self.lexer.token == Token::Byte(b'(') {
            if line != self.lexer.last_line {
                return Err(self.error("ambiguous syntax (function call x new statement)"));
            }
            self.advance()?;
            if self.lexer.token != Token::Byte(b')') {
                self.expression_list().and_then(|(it, _)| self.spread(last.insert(it), ALL))?;
            }
            self.expect_closer(Token::Byte(b')'), Token::Byte(b'('), line)?;
        } else if matches!(self.lexer.token, Token::Byte(b'{') | Token::String) {
            last = Some(self.simple_expression()?);
        } else {
            return Err(self.error("function arguments expected"));
        }
        let len = match &mut last {
            Some(last) if last.has_many_values() => 0,
            Some(last) => self.stack(last)? + 1 - function,
            None => self.draft.free - function,
        };
        let at = self.emit(Op::Call.with(function, len, 0).word(1));
        self.move_to_line(line);
        self.draft.free = function + 1;
        Ok(at)
    }

    /// Returns the register of the table.
    #[inline(never)]
    fn constructor(&mut self) -> Result<u8> {
        let (line, table) = (self.lexer.line, self.take_registers(1)?);
        let at = self.emit(Op::NewTable.with(table, 0, 0));
        let mut so_far =
            Constructor { table, items: 0, stored_items: 0, fields: 0, latest_item: None };
        self.advance()?;
        while self.lexer.token != Token::Byte(b'}') {
            if let Some(item) = &mut so_far.latest_item.take() {
                self.stack(item)?;
                if so_far.items - so_far.stored_items == ITEMS_PER_BATCH {
                    self.store_items(&mut so_far, ITEMS_PER_BATCH);
                }
            }
            self.constructor_entry(&mut so_far)?;
            if !self.accept(Token::Byte(b','))? && !self.accept(Token::Byte(b';'))? {
                break;
            }
        }
        self.expect_closer(Token::Byte(b'}'), Token::Byte(b'{'), line)?;
        self.finish_constructor(&mut so_far, at).map(|()| table)
    }

    fn constructor_entry(&mut self, so_far: &mut Constructor) -> Result {
        const EQUALS: Token = Token::Byte(b'=');
        let (free, token) = (self.draft.free, self.lexer.token);
        let key = match token {
            Token::Byte(b'[') => self.bracketed_key(Some(EQUALS))?,
            Token::Name if self.lexer.peek(&mut self.lua.heap)? == EQUALS => {
                self.named_key().and_then(|key| self.advance().map(|()| key))?
            }
            _ => {
                so_far.latest_item = Some(self.expression()?);
                so_far.items += 1;
                return Ok(());
            }
        };
        let mut value = self.expression()?;
        self.assign(Form::Indexed { table: so_far.table, key }, &mut value)?;
        so_far.fields += 1;
        self.draft.free = free;
        Ok(())
    }

    #[inline(never)]
    fn finish_constructor(&mut self, whole: &mut Constructor, at: usize) -> Result {
        let waiting = whole.items - whole.stored_items;
        match &mut whole.latest_item.take() {
            Some(last) if last.has_many_values() => {
                self.spread(last, ALL)?;
                self.store_items(whole, 0);
                whole.items -= 1;
            }
            last if waiting > 0 => {
                last.as_mut().map(|last| self.stack(last)).transpose()?;
                self.store_items(whole, waiting);
            }
            _ => {}
        }
        let new = self.instruction(at);
        (new.x, new.k) = (rough_size(whole.items), f64::from(rough_size(whole.fields)).into());
        Ok(())
    }

    fn store_items(&mut self, so_far: &mut Constructor, count: u32) {
        self.emit(Op::SetItems.with(so_far.table, count as u8, 0).word(so_far.stored_items));
        so_far.stored_items += count;
        self.draft.free = so_far.table + 1;
    }

    /// Reads parameters and a body, and returns the place of the instruction for the closure.
    #[inline(never)]
    pub(super) fn function(&mut self, is_method: bool, line: u32) -> Result<usize> {
        self.start_function(line);
        self.parameters(is_method)?;
        self.statements()?;
        self.expect_closer(Token::End, Token::Function, line)?;
        let proto = self.finish_function();
        Ok(self.emit(Op::Closure.with(0, 0, 0).word(proto)))
    }

    #[inline(never)]
    fn parameters(&mut self, is_method: bool) -> Result {
        self.expect(Token::Byte(b'('))?;
        if is_method {
            self.declare_named("self")?;
        }
        let (mut count, mut has_more) =
            (u8::from(is_method), self.lexer.token != Token::Byte(b')'));
        while has_more {
            if self.accept(Token::Dots)? {
                self.declare_named("arg")?;
                self.draft.proto.varargs = Varargs::Table;
                break;
            } else if self.lexer.token != Token::Name {
                return Err(self.error("<name> or '...' expected"));
            }
            self.name().and_then(|name| self.declare(name))?;
            count += 1;
            has_more = self.accept(Token::Byte(b','))?;
        }
        self.draft.proto.parameters = count;
        let variables = usize::from(count) + usize::from(self.draft.proto.varargs != Varargs::None);
        self.activate(variables);
        self.take_registers(variables)?;
        self.expect(Token::Byte(b')'))
    }
}

/// Lua rounds the sizes of a constructor up to four significant bits, which `#` can show.
fn rough_size(size: u32) -> u32 {
    let dropped_bits = (u32::BITS - size.leading_zeros()).saturating_sub(4);
    size.div_ceil(1 << dropped_bits) << dropped_bits
}
