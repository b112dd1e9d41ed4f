//! The loop that runs instructions.
//!
//! It holds the code and the registers of one frame borrowed, and does the common case of each
//! instruction: what cannot fail, collect or call. For anything else it breaks out to
//! [`steps`](super::steps), which does the whole instruction, and then it borrows them afresh.

use super::calls::Scope;
use super::{Event, Vm};
use crate::code::{ALL, Instruction, Op, Varargs};
use crate::heap::{Body, Cell, Frame, Key, Shape, WINDOW};
use crate::number::modulo;
use crate::{Result, StrRef, Value};

pub const STEPS_PER_CALL: usize = 16;
/// A larger constructor checks the memory limit first.
const MAX_UNCHECKED_BYTES: usize = 4096;

/// What a call or a return counts for the instructions before it. They may all have just run, but
/// seldom have.
#[inline(always)]
pub fn steps_before(pc: usize) -> usize {
    pc / 16
}

#[inline(always)]
fn window(stack: &mut [Value], base: usize) -> &mut [Value; WINDOW] {
    stack[base..base + WINDOW].first_chunk_mut().expect("the slice has that length")
}

impl Instruction {
    #[inline(always)]
    fn name(&self) -> Key {
        Key { value: self.k, hash: self.x }
    }

    #[inline(always)]
    pub(super) fn shape(&self) -> Shape {
        Shape::new(self.x as usize, self.k.float() as u32 as usize)
    }
}

impl Vm<'_> {
    /// Runs the innermost frame, and goes on until only `floor` frames are left.
    pub(super) fn execute(&mut self, floor: usize) -> Result {
        'frames: loop {
            let lua = &mut *self.lua;
            let (thread, heap) = (&mut lua.thread, &mut lua.heap);
            let Some(mut frame) = thread.frames.last_mut() else { return Ok(()) };
            let (mut base, mut pc) = (frame.base as usize, frame.pc as usize);
            let mut code = &*lua.protos[frame.proto].code;
            let mut registers = window(&mut thread.stack, base);

            let instruction = loop {
                let i = &code[pc];
                pc += 1;

                macro_rules! register {
                    ($field:ident $(+ $offset:literal)?) => {
                        registers[usize::from(i.$field) $(+ $offset)?]
                    };
                }
                macro_rules! or_break {
                    ($option:expr) => {
                        match $option {
                            Some(value) => value,
                            None => break i,
                        }
                    };
                }
                /// An operand that is no number makes the result NaN.
                macro_rules! compute {
                    ($result:expr) => {{
                        let result: f64 = $result;
                        if result.is_nan() {
                            break i;
                        }
                        register!(a) = Value::real(result);
                    }};
                }
                macro_rules! jump_if {
                    ($truth:expr) => {
                        if ($truth) == (i.c != 0) {
                            // Without this the jump may become a conditional move, which is slower.
                            std::hint::black_box(());
                            pc = i.x as usize;
                        }
                    };
                }
                macro_rules! compare {
                    ($left:expr, $operator:tt, $right:expr) => {{
                        let (left, right) = ($left.float(), $right.float());
                        if left.is_nan() || right.is_nan() {
                            break i;
                        }
                        jump_if!(left $operator right)
                    }};
                }
                macro_rules! check_fuel {
                    () => {
                        if heap.meter.fuel < 0 {
                            frame.pc = pc as u32;
                            self.checkpoint_in_frame()?;
                            continue 'frames;
                        }
                    };
                }
                macro_rules! go_back {
                    () => {{
                        let (start, end) = (i.x as usize, pc);
                        heap.meter.spend(end - start);
                        if heap.meter.fuel < 0 {
                            frame.pc = end as u32;
                            self.checkpoint_and_jump(start)?;
                            continue 'frames;
                        }
                        pc = i.x as usize;
                    }};
                }
                /// A metatable matters only to what is absent.
                macro_rules! load_entry {
                    ($table:expr, $value:expr) => {{
                        let value = $value;
                        if value.is_nil() && $table.metatable().is_some() {
                            break i;
                        }
                        register!(a) = value;
                    }};
                }

                match i.op {
                    Op::Move => register!(a) = register!(b),
                    Op::Load | Op::LoadKnown => register!(a) = i.k,
                    Op::LoadFalseAndSkip => {
                        register!(a) = Value::FALSE;
                        pc += 1;
                    }
                    Op::LoadNils => registers[i.a.into()..][..i.b.into()].fill(Value::NIL),
                    Op::GetCapture => {
                        let mut value = heap.functions[frame.function].captures[usize::from(i.b)];
                        if let Some(cell) = value.as_cell() {
                            match heap.cells[cell] {
                                Cell::Closed { value: held, .. } => value = held,
                                Cell::Open { thread: owner, slot, .. } if owner == lua.running => {
                                    value = thread.stack[slot as usize];
                                    registers = window(&mut thread.stack, base);
                                }
                                Cell::Open { thread: owner, slot, .. } => {
                                    value = heap.threads[owner].stack[slot as usize];
                                }
                            }
                        }
                        register!(a) = value;
                    }
                    Op::SetCapture => {
                        let cell = heap.functions[frame.function].captures[usize::from(i.b)];
                        let (new, cell) = (register!(a), &mut heap.cells[cell.handle()]);
                        let (Cell::Open { is_old, .. } | Cell::Closed { is_old, .. }) = *cell;
                        heap.has_escapes |= is_old && new.is_object();
                        match *cell {
                            Cell::Closed { ref mut value, .. } => *value = new,
                            Cell::Open { thread: owner, slot, .. } if owner == lua.running => {
                                thread.stack[slot as usize] = new;
                                registers = window(&mut thread.stack, base);
                            }
                            Cell::Open { thread: owner, slot, .. } => {
                                heap.threads[owner].stack[slot as usize] = new;
                            }
                        }
                    }
                    Op::GetGlobal => {
                        let table = &heap.tables[lua.globals.0];
                        load_entry!(table, table.field(i.name()));
                    }
                    Op::GetField => {
                        let table = &heap.tables[or_break!(register!(b).as_table()).0];
                        load_entry!(table, table.field(i.name()));
                    }
                    Op::GetMethod => {
                        let object = register!(b);
                        let methods = object.is_string().then_some(lua.shared.string_methods);
                        let table = &heap.tables[or_break!(object.as_table().or(methods)).0];
                        let method = heap.inherited_field(
                            table,
                            i.name(),
                            lua.events[Event::Index as usize],
                        );
                        (register!(a), register!(a + 1)) = (or_break!(method), object);
                    }
                    Op::GetItem => {
                        let table = &heap.tables[or_break!(register!(b).as_table()).0];
                        let item = table.array.get(i.x as usize).copied();
                        load_entry!(table, item.unwrap_or_else(|| table.get(Key::plain(i.k))));
                    }
                    Op::GetIndex => {
                        let (table, key) = (or_break!(register!(b).as_table()).0, register!(c));
                        let value = match heap.tables[table].array.get(key.array_offset()) {
                            Some(&item) => item,
                            None if heap.meter.fuel < 0 => break i,
                            None => heap.get_among_nodes(table, &mut register!(c)),
                        };
                        load_entry!(heap.tables[table], value);
                    }
                    Op::SetField => {
                        let table = or_break!(heap.writable(or_break!(register!(a).as_table())));
                        let (is_plain, value) = (table.metatable().is_none(), register!(b));
                        match table.find_field(i.name()).map(|at| &mut table.nodes[at].value) {
                            Some(old) if is_plain || !old.is_nil() => *old = value,
                            Some(_) => break i,
                            None => or_break!(
                                (is_plain && table.try_add(i.name(), value)).then_some(())
                            ),
                        }
                    }
                    Op::SetIndex => {
                        let (handle, value) = (or_break!(register!(a).as_table()), register!(b));
                        let table = or_break!(heap.writable(handle));
                        let is_plain = table.metatable().is_none();
                        match table.array.get_mut(register!(c).array_offset()) {
                            Some(old) if is_plain || !old.is_nil() => *old = value,
                            Some(_) => break i,
                            None => or_break!(
                                (is_plain && heap.try_set(handle.0, register!(c), value))
                                    .then_some(())
                            ),
                        }
                    }
                    Op::NewTable => {
                        let shape = Some(i.shape()).filter(|it| it.bytes() <= MAX_UNCHECKED_BYTES);
                        register!(a) = heap.new_table(or_break!(shape)).into();
                        check_fuel!();
                    }
                    Op::SetItems if i.b > 0 => {
                        let table = &mut heap.tables[or_break!(register!(a).as_table()).0];
                        let room = table.array.get_mut(i.x as usize..).unwrap_or_default();
                        let room = or_break!(room.get_mut(..i.b.into()));
                        for (item, value) in room.iter_mut().zip(&registers[usize::from(i.a) + 1..])
                        {
                            *item = *value;
                        }
                    }
                    Op::Add => compute!(register!(b).float() + register!(c).float()),
                    Op::Subtract => compute!(register!(b).float() - register!(c).float()),
                    Op::Multiply => compute!(register!(b).float() * register!(c).float()),
                    Op::Divide => compute!(register!(b).float() / register!(c).float()),
                    Op::Modulo => compute!(modulo(register!(b).float(), register!(c).float())),
                    Op::AddConstant => compute!(register!(b).float() + i.k.float()),
                    Op::SubtractConstant => compute!(register!(b).float() - i.k.float()),
                    Op::MultiplyConstant => compute!(register!(b).float() * i.k.float()),
                    Op::DivideConstant => compute!(register!(b).float() / i.k.float()),
                    Op::ModuloConstant => compute!(modulo(register!(b).float(), i.k.float())),
                    Op::Power => {
                        let number = or_break!(register!(b).as_number());
                        compute!(number.powf(or_break!(register!(c).as_number())));
                    }
                    Op::Negate => compute!(-register!(b).float()),
                    Op::Not => register!(a) = (!register!(b).is_truthy()).into(),
                    Op::Length => {
                        let length = match register!(b).as_table() {
                            Some(_) if heap.meter.fuel < 0 => break i,
                            Some(table) => heap.length(table),
                            None => heap.strings.bytes(or_break!(register!(b).as_string())).len(),
                        };
                        register!(a) = length.into();
                    }
                    Op::Jump => pc = i.x as usize,
                    Op::Test => jump_if!(register!(b).is_truthy()),
                    Op::TestAndKeep => {
                        if register!(b).is_truthy() == (i.c != 0) {
                            register!(a) = register!(b);
                            pc = i.x as usize;
                        }
                    }
                    Op::Equal => {
                        let is_equal = heap.raw_equal(register!(a), register!(b));
                        let left = register!(a).as_table().filter(|_| !is_equal);
                        if left.is_some_and(|table| heap.tables[table.0].metatable().is_some()) {
                            break i;
                        }
                        jump_if!(is_equal);
                        check_fuel!();
                    }
                    Op::Is => jump_if!(register!(a) == i.k),
                    Op::EqualNumber => jump_if!(register!(a).float() == i.k.float()),
                    Op::EqualString => {
                        let equals = |string| heap.strings_equal(string, StrRef(i.k.handle()));
                        jump_if!(
                            register!(a) == i.k || register!(a).as_string().is_some_and(equals)
                        );
                        check_fuel!();
                    }
                    Op::Less => compare!(register!(a), <, register!(b)),
                    Op::LessOrEqual => compare!(register!(a), <=, register!(b)),
                    Op::LessConstant => compare!(register!(a), <, i.k),
                    Op::LessOrEqualConstant => compare!(register!(a), <=, i.k),
                    Op::GreaterConstant => compare!(register!(a), >, i.k),
                    Op::GreaterOrEqualConstant => compare!(register!(a), >=, i.k),
                    Op::Loop => go_back!(),
                    Op::ForPrepare => {
                        or_break!(register!(a + 1).as_number());
                        compute!(register!(a).float() - register!(a + 2).float());
                        pc = i.x as usize;
                    }
                    Op::ForNumber => {
                        let (limit, step) = (register!(a + 1).float(), register!(a + 2).float());
                        let next = register!(a).float() + step;
                        if if step > 0.0 { next <= limit } else { limit <= next } {
                            (register!(a), register!(a + 3)) =
                                (Value::real(next), Value::real(next));
                            go_back!();
                        }
                    }
                    Op::ForIn if i.c <= 2 => {
                        let table = &mut heap.tables[or_break!(register!(a + 1).as_table()).0];
                        let (iterator, key) = (register!(a), register!(a + 2));
                        let entry = if iterator == lua.shared.next_item {
                            let next = Value::real(key.float() + 1.0);
                            let item =
                                *or_break!(table.array.get(next.array_offset()).or_else(|| {
                                    (table.nodes.is_empty() && next.array_offset() < 1 << 30)
                                        .then_some(&Value::NIL)
                                }));
                            (!item.is_nil()).then_some((next, item))
                        } else if lua.shared.next_entry.contains(&iterator) {
                            let start = or_break!(table.quick_position_after(key));
                            let mut position = start;
                            let entry = table.next_entry(&mut position);
                            heap.meter.spend(position - start);
                            entry
                        } else {
                            break i;
                        };
                        if let Some((key, value)) = entry {
                            (register!(a + 2), register!(a + 3), register!(a + 4)) =
                                (key, key, value);
                            go_back!();
                        }
                    }
                    Op::Concatenate => {
                        frame.pc = pc as u32;
                        let slot = |register: u8| base + usize::from(register);
                        let (to, first, last) = (slot(i.a), slot(i.b), slot(i.c));
                        self.concatenate_into(to, first, last)?;
                        continue 'frames;
                    }
                    Op::Closure => {
                        let (open_cells, running) = (&mut thread.open_cells, lua.running);
                        let Frame { base, function, .. } = *frame;
                        let scope =
                            Scope { registers, open_cells, thread: running, base, function };
                        scope.make_closure(heap, i.a, i.x, &lua.protos[i.x].captures);
                        check_fuel!();
                    }
                    Op::Call | Op::TailCall => {
                        let function = or_break!(register!(a).as_function());
                        let slot = base + usize::from(i.a);
                        let top = if i.b == 0 { thread.top } else { slot + usize::from(i.b) };
                        frame.pc = pc as u32;
                        let proto = match heap.functions[function].body {
                            Body::Lua(proto) => proto,
                            Body::Native(native) => {
                                thread.top = top;
                                let wanted = i.x;
                                self.call_native(native, slot, wanted)?;
                                continue 'frames;
                            }
                        };
                        let callee = &lua.protos[proto];
                        heap.meter.spend(STEPS_PER_CALL + steps_before(pc));
                        if callee.varargs != Varargs::None
                            || i.op == Op::TailCall
                            || heap.meter.fuel < 0
                            || thread.frames.len() >= thread.frame_room
                            || thread.stack.len() < slot + 1 + WINDOW
                        {
                            let instruction = *i;
                            self.step(instruction, base)?;
                            continue 'frames;
                        }
                        for missing in top..slot + 1 + usize::from(callee.parameters) {
                            thread.stack[missing] = Value::NIL;
                        }
                        let new = Frame {
                            function,
                            proto,
                            slot: slot as u32,
                            base: slot as u32 + 1,
                            pc: 0,
                            wanted: i.x,
                            tail_calls: 0,
                        };
                        thread.frames.push(new);
                        let Some(callee_frame) = thread.frames.last_mut() else { return Ok(()) };
                        (frame, code, base, pc) = (callee_frame, &callee.code, slot + 1, 0);

                        registers = window(&mut thread.stack, base);
                    }
                    Op::Return if heap.meter.fuel >= 0 => {
                        heap.meter.spend(steps_before(pc));
                        let (first, slot) = (base + usize::from(i.a), frame.slot as usize);
                        let wanted = frame.wanted;
                        let count = if i.x == ALL { thread.top - first } else { i.x as usize };
                        thread.close_cells(&mut heap.cells, base);
                        thread.deliver(first, count, slot, wanted);
                        thread.frames.pop();
                        let Some([.., caller]) = thread.frames.get_mut(floor..) else {
                            return Ok(());
                        };
                        (code, base) = (&lua.protos[caller.proto].code, caller.base as usize);
                        (pc, frame) = (caller.pc as usize, caller);
                        registers = window(&mut thread.stack, base);
                    }
                    Op::LoadVarargs
                    | Op::SetGlobal
                    | Op::SetItems
                    | Op::ForIn
                    | Op::Return
                    | Op::Close => break i,
                }
            };
            frame.pc = pc as u32;
            let instruction = *instruction;
            match instruction.op {
                Op::ForIn => self.iterate(instruction, base + usize::from(instruction.a))?,
                _ => self.step(instruction, base)?,
            }
        }
    }
}
