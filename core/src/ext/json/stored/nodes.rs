//! The form that RedisJSON 1 stored: each node is the number of its type, and then these fields.
//!
//! ```text
//! 0x01 null                            0x10 boolean   STRING "1" or "0"
//! 0x02 string    STRING                0x20 object    UNSIGNED count, members
//! 0x04 float     DOUBLE                0x40 array     UNSIGNED count, nodes
//! 0x08 integer   UNSIGNED              0x80 member    STRING name, node
//! ```

use std::borrow::Cow;

use ruddle_json::{Builder, Container, Number, Precision, Seed};

use crate::keyspace::values::extension::{Loading, ModuleIn, Value};

const MEMBER: u64 = 0x80;

enum Node<'a> {
    Null,
    String(Cow<'a, [u8]>),
    Number(Number),
    Bool(bool),
    Container { is_object: bool, count: u64 },
}

struct Open {
    container: Container,
    is_object: bool,
    entries_left: u64,
}

/// Reads a node in each step.
struct LoadingNodes {
    builder: Builder,
    open: Vec<Open>,
}

pub fn begin(input: &mut dyn ModuleIn) -> Option<Box<dyn Loading>> {
    let builder = Builder::new(0, Seed(input.seed()));
    let mut loading = LoadingNodes { builder, open: Vec::new() };
    loading.step(input)?;
    Some(Box::new(loading))
}

fn node<'a>(input: &mut dyn ModuleIn<'a>) -> Option<Node<'a>> {
    Some(match input.unsigned()? {
        0x01 => Node::Null,
        0x02 => Node::String(input.string()?),
        0x04 => Node::Number(Number::rounded(input.double()?, Precision::Double)?),
        0x08 => Node::Number(Number::Int(input.unsigned()? as i64)),
        0x10 => Node::Bool(*input.string()?.first()? == b'1'),
        kind @ (0x20 | 0x40) => {
            Node::Container { is_object: kind == 0x20, count: input.unsigned()? }
        }
        _ => return None,
    })
}

impl Loading for LoadingNodes {
    fn is_whole(&self) -> bool {
        self.open.is_empty()
    }

    fn step(&mut self, input: &mut dyn ModuleIn) -> Option<()> {
        let Self { builder, open } = self;
        let object = open.last_mut().filter(|outer| outer.is_object);
        let name = match object {
            Some(_) => {
                Some(input.unsigned().filter(|&it| it == MEMBER).and_then(|_| input.string())?)
            }
            None => None,
        };
        let node = node(input)?;

        if let Some((object, name)) = object.zip(name) {
            builder.name(&mut object.container, str::from_utf8(&name).ok()?);
        }
        match node {
            Node::Null => builder.null(),
            Node::String(text) => builder.string(str::from_utf8(&text).ok()?),
            Node::Number(number) => builder.number(number),
            Node::Bool(value) => builder.bool(value),
            Node::Container { is_object, count } => {
                let container = builder.open(is_object)?;
                if count > 0 {
                    open.push(Open { container, is_object, entries_left: count });
                    return Some(());
                }
                builder.close(container);
            }
        }
        // A value has ended, and may be the last of several containers.
        while let Some(outer) = open.last_mut() {
            builder.end_entry(&mut outer.container);
            outer.entries_left -= 1;
            let Some(ended) = open.pop_if(|outer| outer.entries_left == 0) else { break };
            builder.close(ended.container);
        }
        Some(())
    }

    fn finish(self: Box<Self>) -> Option<Box<dyn Value>> {
        Some(Box::new(self.builder.finish()))
    }
}
