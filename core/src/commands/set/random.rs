//! Members chosen by chance.

use fastrand::Rng;

use super::reply_whole;
use crate::commands::args::{count_from, int_within};
use crate::commands::sampling::{Population, reply_sample};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::config::EventClass;
use crate::keyspace::values::set::{Member, Set, SetMut};
use crate::resp::Writer;

pub const ROWS: &[Row<Handler>] = &[
    command("srandmember", -2, READONLY)
        .syntax("key [count:int]")
        .summary("Returns random members of a set, which may repeat if the count is negative.")
        .key(1, RO | ACCESS)
        .run(srandmember),
    command("spop", -2, WRITE | FAST)
        .syntax("key [count:int]")
        .summary("Removes random members from a set and returns them.")
        .key(1, RW | ACCESS | DELETE)
        .run(spop),
];

/// SPOP logs what it took in commands of at most this many members.
const MEMBERS_PER_EFFECT: usize = 1024;

impl<'a> Population for Set<'a> {
    type Element = Member<'a>;

    fn size(&self) -> usize {
        self.len()
    }

    fn elements(&self) -> impl Iterator<Item = Member<'a>> {
        self.iter()
    }

    fn pick(&self, rng: &mut Rng) -> Option<(usize, Member<'a>)> {
        match *self {
            Set::Ints(ints) => {
                let index = rng.usize(..ints.len());
                Some((index, ints.get(index).into()))
            }
            Set::Packed(_) => None,
            Set::Large(set) => set.random(rng).map(|(id, member)| (id, Member::Stored(member))),
        }
    }
}

fn optional_count<'a>(args: Args<'a>) -> Outcome<Option<&'a [u8]>> {
    if args.len() > 3 { Err(Error::SYNTAX) } else { Ok(args.get(2).copied()) }
}

fn srandmember(cx: &mut Context, args: Args) -> Outcome {
    let count = optional_count(args)?.map(|count| int_within(count, -i64::MAX..=i64::MAX));
    match (count.transpose()?, cx.db.read::<Set>(args[1])?) {
        (None, None) => cx.reply.null(),
        (None, Some(set)) => match set.pick(cx.rng) {
            Some((_, member)) => cx.reply.bulk(&*member),
            None => cx.reply.bulk_or_null(set.iter().nth(cx.rng.usize(..set.len())).as_deref()),
        },
        (Some(_), None) => cx.reply.array(0),
        (Some(count), Some(set)) => {
            let write = |reply: &mut Writer, member: Member| reply.bulk(&*member);
            reply_sample(&set, count, cx.rng, cx.reply, Writer::array, write)?;
        }
    }
    Ok(())
}

fn spop(cx: &mut Context, args: Args) -> Outcome {
    let count = optional_count(args)?.map(|count| count_from(count, 0, Error::NOT_POSITIVE));
    let (key, count) = (args[1], count.transpose()?);
    let Some(mut set) = cx.db.edit::<SetMut>(key)?.filter(|_| count != Some(0)) else {
        match count {
            Some(_) => cx.reply.set(0),
            None => cx.reply.null(),
        }
        return Ok(());
    };
    match count {
        None => pop(&mut set, key, 1, cx.rng, cx.reply),
        Some(count) if count < set.view().len() => {
            cx.reply.set(count);
            for done in (0..count).step_by(MEMBERS_PER_EFFECT) {
                pop(&mut set, key, (count - done).min(MEMBERS_PER_EFFECT), cx.rng, cx.reply);
            }
        }
        Some(_) => {
            reply_whole(cx.reply, set.view());
            set.clear();
            set.entry.log(&[set.entry.config().replication.deletion(), key]);
        }
    }
    set.entry.announce((EventClass::Set, "spop"));
    Ok(())
}

/// Moves `count` members to the reply, and logs them as one SREM.
fn pop(set: &mut SetMut, key: &[u8], count: usize, rng: &mut Rng, reply: &mut Writer) {
    let mut popped = set.entry.is_logging().then(Vec::new);
    for _ in 0..count {
        set.pop(rng, |member| {
            reply.bulk(member);
            if let Some(popped) = &mut popped {
                popped.push(member.to_vec());
            }
        });
    }
    if let Some(popped) = popped {
        let members = popped.iter().map(Vec::as_slice);
        set.entry.log(&[b"SREM", key].into_iter().chain(members).collect::<Vec<_>>());
    }
}
