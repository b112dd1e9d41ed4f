//! The longest common subsequence of two strings.

use crate::commands::args::{Options, int, to_usize};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::keyspace::values::string::Str;
use crate::resp::Writer;

pub const ROWS: &[Row<Handler>] = &[command("lcs", -3, READONLY)
    .syntax("key1:key key2:key [LEN] [IDX] [MINMATCHLEN length:int] [WITHMATCHLEN]")
    .summary("Finds the longest common subsequence of two strings.")
    .keys(1, 1, 1, RO | ACCESS)
    .run(lcs)];

/// `len` bytes that both strings have in a row.
struct Run {
    starts: [usize; 2],
    len: usize,
}

fn lcs(cx: &mut Context, args: Args) -> Outcome {
    let max_bytes = cx.db.config.max_bulk_bytes();
    let strings = cx
        .db
        .read_many::<Str>(&args[1..3])
        .map_err(|_| Error::fixed("ERR The specified keys must contain string values"))?;
    let [left, right] = [0, 1].map(|side| strings[side].map_or(&[][..], |value| value.0));

    let (mut wants_len, mut wants_runs, mut with_run_len, mut min_run_len) =
        (false, false, false, 0);
    let mut options = Options::new(&args[3..]);
    while let Some(option) = options.keyword() {
        match &*option {
            "LEN" => wants_len = true,
            "IDX" => wants_runs = true,
            "WITHMATCHLEN" => with_run_len = true,
            "MINMATCHLEN" => min_run_len = to_usize(int(options.value()?)?),
            _ => return Err(Error::SYNTAX),
        }
    }
    if wants_len && wants_runs {
        return Err(Error::fixed(
            "ERR If you want both the length and indexes, please just use IDX.",
        ));
    }
    // Redis's table has four bytes a cell. Ours is smaller, but the same limit bounds the time.
    if (left.len() as u64 + 1) * (right.len() as u64 + 1) > max_bytes as u64 / 4 {
        return Err(Error::fixed(
            "ERR Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len",
        ));
    }

    let mut runs = common_runs(left, right)?;
    let len = runs.iter().map(|run| run.len).sum();
    if wants_runs {
        runs.retain(|run| run.len >= min_run_len);
        reply_runs(cx.reply, &runs, len, with_run_len);
    } else if wants_len {
        cx.reply.count(len);
    } else {
        let parts = runs.iter().rev().map(|run| &left[run.starts[0]..][..run.len]);
        cx.reply.bulk(parts.collect::<Vec<_>>().concat());
    }
    Ok(())
}

/// The runs of a longest common subsequence, last first. Keeps one row of lengths, and one bit a
/// cell for the way back. Ties drop a byte of `right`, which gives the same answer as Redis.
fn common_runs(left: &[u8], right: &[u8]) -> Outcome<Vec<Run>> {
    let mut drops_left = zeros::<u64>(left.len() * right.len() / 64 + 2)?;
    let (mut row, mut cell) = (zeros::<u32>(right.len())?, 0);
    for left_byte in left {
        let (mut diagonal, mut before) = (0, 0);
        for (bytes, lengths) in right.chunks(64).zip(row.chunks_mut(64)) {
            let mut bits = 0;
            for (j, (right_byte, length)) in bytes.iter().zip(lengths).enumerate() {
                let above = *length;
                bits |= u64::from(above > before) << j;
                // A match gives no less than either neighbour, so it needs no branch.
                before = before.max(above.max(diagonal + u32::from(left_byte == right_byte)));
                (diagonal, *length) = (above, before);
            }
            let shifted = u128::from(bits) << (cell % 64);
            drops_left[cell / 64] |= shifted as u64;
            drops_left[cell / 64 + 1] |= (shifted >> 64) as u64;
            cell += bytes.len();
        }
    }

    let mut runs = Vec::<Run>::new();
    let (mut i, mut j) = (left.len(), right.len());
    while i > 0 && j > 0 {
        let cell = (i - 1) * right.len() + j - 1;
        if left[i - 1] == right[j - 1] {
            let earlier = runs.pop_if(|run| run.starts == [i, j]).map_or(0, |run| run.len);
            (i, j) = (i - 1, j - 1);
            runs.push(Run { starts: [i, j], len: earlier + 1 });
        } else if drops_left[cell / 64] >> (cell % 64) & 1 == 1 {
            i -= 1;
        } else {
            j -= 1;
        }
    }
    Ok(runs)
}

fn zeros<T: Clone + Default>(len: usize) -> Outcome<Vec<T>> {
    let mut zeros = Vec::new();
    zeros.try_reserve_exact(len).map_err(|_| Error::OUT_OF_MEMORY)?;
    zeros.resize(len, T::default());
    Ok(zeros)
}

fn reply_runs(reply: &mut Writer, runs: &[Run], len: usize, with_run_len: bool) {
    reply.map(2);
    reply.bulk("matches");
    reply.array(runs.len());
    for run in runs {
        reply.array(2 + usize::from(with_run_len));
        for start in run.starts {
            reply.array(2);
            reply.count(start);
            reply.count(start + run.len - 1);
        }
        if with_run_len {
            reply.count(run.len);
        }
    }
    reply.bulk("len");
    reply.count(len);
}
