//! AROP: one value from a range of elements.

use super::{index, reading, write_unsigned};
use crate::commands::args::Keyword;
use crate::commands::spec::Row;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::ext::array::array::{Array, between};
use crate::ext::array::element::Element;
use crate::ext::array::numbers::Number;
use crate::resp::Writer;

pub const ROWS: &[Row<Handler>] = &[reading("arop", -5, 0)
    .syntax("key start:int end:int (SUM|MIN|MAX|AND|OR|XOR|MATCH value|USED)")
    .summary("Sums, compares, combines or counts the elements in a range of indices.")
    .run(arop)];

struct Range<'a> {
    array: &'a Array,
    start: u64,
    end: u64,
}

impl Range<'_> {
    /// Combines the elements that `read` accepts. `None` if there are none.
    #[inline]
    fn reduce<T: Copy>(
        &self,
        read: impl Fn(Element) -> Option<T>,
        combine: impl Fn(T, T) -> T,
    ) -> Option<T> {
        let mut total = None;
        self.array.for_each(self.start, self.end, |_, element| {
            if let Some(value) = read(element) {
                total = Some(total.map_or(value, |total| combine(total, value)));
            }
        });
        total
    }

    fn write_number(&self, out: &mut Writer, combine: impl Fn(Number, Number) -> Number) {
        let total = self.reduce(Number::of, combine);
        out.bulk_or_null(total.map(|total| total.long().to_17_digits()));
    }

    fn write_bits(&self, out: &mut Writer, combine: fn(i64, i64) -> i64) {
        match self.reduce(|element| Number::of(element)?.truncated(), combine) {
            Some(bits) => out.int(bits),
            None => out.null(),
        }
    }
}

fn arop(cx: &mut Context, args: Args) -> Outcome {
    let (start, end, operation) = (index(args[2])?, index(args[3])?, Keyword::new(args[4]));
    match (&*operation, args.len()) {
        ("MATCH", 6) | ("SUM" | "MIN" | "MAX" | "AND" | "OR" | "XOR" | "USED", 5) => {}
        ("MATCH", _) => return Err(Error::fixed("ERR MATCH requires a value argument")),
        ("SUM" | "MIN" | "MAX" | "AND" | "OR" | "XOR" | "USED", _) => {
            return Err(Error::arity("arop"));
        }
        _ => return Err(Error::fixed("ERR unknown operation")),
    }
    let (empty, out) = (Array::default(), &mut *cx.reply);
    let range = Range { array: cx.db.read(args[1])?.unwrap_or(&empty), start, end };
    match &*operation {
        "SUM" => range.write_number(out, Number::plus),
        "MIN" => range.write_number(out, |least, it| if it.is_below(least) { it } else { least }),
        "MAX" => range.write_number(out, |most, it| if most.is_below(it) { it } else { most }),
        "AND" => range.write_bits(out, |one, other| one & other),
        "OR" => range.write_bits(out, |one, other| one | other),
        "XOR" => range.write_bits(out, |one, other| one ^ other),
        "USED" => write_unsigned(out, range.array.count_in(&between(start, end))),
        _ => {
            let wanted = Element::new(args[5]);
            let count = range.reduce(|it| Some(u64::from(it == wanted)), |one, other| one + other);
            write_unsigned(out, count.unwrap_or(0));
        }
    }
    Ok(())
}
