//! Adding, changing and removing elements.

use std::sync::Arc;

use ruddle_vector::{Encoding, MAX_LEN, Metric, Projection, Space, Vector};

use super::arguments::{self, BAD_VECTOR, encode, project, wrong_size};
use crate::commands::args::{Options, count_from, is_keyword};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::ext::vector::KIND;
use crate::ext::vector::set::{DEFAULT_DEGREE, DEGREES, VectorSet};
use crate::ext::vector::value::VectorSetMut;

pub const ROWS: &[Row<Handler>] = &[
    command("vadd", -5, WRITE | DENY_OOM)
        .syntax(
            "key [REDUCE dimensions:int] (FP32 vector|VALUES dimensions:count component:float...) \
             element [CAS] [NOQUANT|Q8|BIN] [EF breadth:int] [SETATTR attributes] [M links:int]",
        )
        .summary(
            "Adds an element to a vector set or changes its vector, and says whether it is new.",
        )
        .key(1, RW | UPDATE)
        .run(add),
    command("vrem", 3, WRITE)
        .syntax("key element")
        .summary("Removes an element from a vector set, and says whether it was there.")
        .key(1, RW | DELETE)
        .run(|cx, args| change(cx, args, VectorSet::remove)),
    command("vsetattr", 4, WRITE | FAST)
        .syntax("key element attributes")
        .summary("Sets the JSON attributes of an element, or removes them if they are empty.")
        .key(1, RW | UPDATE)
        .run(|cx, args| change(cx, args, |set, slot| set.names.set_attributes(slot, args[3]))),
];

const DEFAULT_BREADTH: usize = 200;
/// A few kilobytes of command can ask for this many, at four bytes each.
const MAX_WEIGHTS: u64 = 1 << 26;

struct Addition<'a> {
    name: &'a [u8],
    components: Vec<f32>,
    reduced_to: Option<usize>,
    encoding: Encoding,
    degree: usize,
    breadth: usize,
    attributes: Option<&'a [u8]>,
}

impl<'a> Addition<'a> {
    fn parse(args: Args<'a>) -> Outcome<Self> {
        let is_reduced = is_keyword(args[2], "REDUCE");
        let reduced_to = is_reduced.then(|| count_from(args[3], 1, BAD_VECTOR)).transpose()?;
        let mut options = Options::new(&args[if is_reduced { 4 } else { 2 }..]);
        let components = arguments::components(&mut options)?;
        if reduced_to > Some(components.len()) {
            return Err(BAD_VECTOR);
        }
        let mut this = Self {
            name: options.value().map_err(|_| Error::arity("vadd"))?,
            components,
            reduced_to,
            encoding: Encoding::Byte,
            degree: DEFAULT_DEGREE,
            breadth: DEFAULT_BREADTH,
            attributes: None,
        };
        while let Some(option) = options.keyword() {
            match (&*option, options.rest) {
                // It asks Redis to search on another thread.
                ("CAS", _) => {}
                ("NOQUANT", _) => this.encoding = Encoding::Float,
                ("Q8", _) => this.encoding = Encoding::Byte,
                ("BIN", _) => this.encoding = Encoding::Bit,
                ("EF", [_, ..]) => this.breadth = arguments::breadth(options.value()?)?,
                ("M", [_, ..]) => this.degree = arguments::number("M", options.value()?, DEGREES)?,
                ("SETATTR", [_, ..]) => this.attributes = Some(options.value()?),
                _ => return Err(Error::fixed("ERR invalid option after element")),
            }
        }
        Ok(this)
    }

    /// An empty set that this element suits. Its projection may take `room` bytes.
    fn new_set(&self, room: impl FnOnce() -> usize) -> Outcome<VectorSet> {
        let inputs = self.components.len();
        let outputs = self.reduced_to.unwrap_or(inputs);
        let space = Space::new(outputs, self.encoding, Metric::Cosine).ok_or(BAD_VECTOR)?;
        if self.reduced_to.is_none() {
            return Ok(VectorSet::new(space, self.degree, None));
        } else if inputs as u64 * outputs as u64 > MAX_WEIGHTS {
            return Err(Error::new(format!(
                "ERR a REDUCE whose two dimensions multiply to more than {MAX_WEIGHTS} is not supported"
            )));
        } else if inputs * outputs * size_of::<f32>() > room() {
            return Err(Error::DOES_NOT_FIT);
        }
        let projection = Projection::hadamard(inputs, outputs).ok_or(Error::OUT_OF_MEMORY)?;
        Ok(VectorSet::new(space, self.degree, Some(Arc::new(projection))))
    }

    /// The vector as `set` would hold it, if the options are those that made the set.
    fn vector_for(&self, set: &VectorSet, is_replayed: bool) -> Outcome<Vector<'static>> {
        let (space, given) = (set.space(), self.components.len());
        if self.encoding != space.encoding() {
            return Err(Error::fixed("ERR asked quantization mismatch with existing vector set"));
        } else if self.degree != set.graph.degree() {
            return Err(Error::fixed("ERR asked M value mismatch with existing vector set"));
        }
        let held = |components: &[f32]| match encode(space, components) {
            // Redis takes a NaN or an infinity, and its stream or log must not stop here.
            Err(_) if is_replayed => encode(space, &vec![0.0; components.len()]),
            outcome => outcome,
        };
        match &set.projection {
            Some(projection) if self.reduced_to == Some(space.dimensions()) => {
                held(&project(projection, &self.components)?)
            }
            Some(_) => Err(wrong_size(given, space)),
            None if self.reduced_to.is_some() && given == space.dimensions() => {
                Err(Error::fixed("ERR cannot add projection to existing set without projection"))
            }
            None => held(&self.components),
        }
    }
}

fn add(cx: &mut Context, args: Args) -> Outcome {
    let (addition, is_replayed) = (Addition::parse(args)?, cx.db.is_replaying());
    let mut held = cx.db.edit_or_create::<VectorSetMut>(args[1])?;
    let made = held.entry.is_new().then(|| addition.new_set(|| held.entry.room())).transpose()?;
    let vector = addition.vector_for(made.as_ref().unwrap_or(held.get()), is_replayed)?;
    let len = held.get().len();
    if len == MAX_LEN {
        return Err(Error::new(format!("ERR a vector set holds at most {MAX_LEN} elements")));
    }
    let set = held.get_mut();
    if let Some(made) = made {
        *set = made;
    }
    set.put(addition.name, &vector, addition.attributes, addition.breadth);
    cx.reply.boolean(set.len() > len);
    drop(held);
    cx.db.note_effect_on(&KIND);
    Ok(())
}

/// Changes one element, and says whether there is one.
fn change(cx: &mut Context, args: Args, edit: impl FnOnce(&mut VectorSet, u32)) -> Outcome {
    let is_there = cx.db.edit::<VectorSetMut>(args[1])?.is_some_and(|mut held| {
        held.get().names.slot(args[2]).map(|slot| edit(held.get_mut(), slot)).is_some()
    });
    if is_there {
        cx.db.note_effect_on(&KIND);
    }
    cx.reply.boolean(is_there);
    Ok(())
}
