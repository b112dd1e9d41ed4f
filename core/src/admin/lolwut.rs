//! LOLWUT: a flock on a hillside. Ruddle is the red ochre that shepherds mark their sheep with.

use fastrand::Rng;

use crate::commands::args::{int, is_keyword};
use crate::commands::spec::*;
use crate::commands::{Args, Outcome};
use crate::engine::{Builtin, ClientId, Engine, REDIS_VERSION};

pub const ROWS: &[Row<Builtin>] = &[command("lolwut", -1, READONLY | FAST)
    .syntax("[VERSION version:int] [columns:int [rows:int]]")
    .summary("Draws a flock of sheep, and gives the version.")
    .run(lolwut)];

/// Facing left and facing right. The mark goes in place of the `?`.
const SHEEP: [[&str; 3]; 2] =
    [["  .-~~-. ", "o(  ?   )", "  |'~~'| "], [" .-~~-.  ", "(   ?  )o", " |'~~'|  "]];
const PLOT_WIDTH: usize = 12;

fn lolwut(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let sizes = match args[1..] {
        [option, version, ..] if is_keyword(option, "VERSION") => {
            int(version).map(|_| &args[3..])?
        }
        _ => &args[1..],
    };
    let size = |at: usize, default| sizes.get(at).map_or(Ok(default), |size| int(size));
    let (columns, rows) =
        (size(0, 72)?.clamp(1, 1000) as usize, size(1, 12)?.clamp(1, 200) as usize);
    let picture =
        flock(columns.div_ceil(PLOT_WIDTH), rows.div_ceil(SHEEP[0].len()), &mut engine.rng);
    let caption = format!(
        "One of them is ruddled. Ruddle {}, as Redis ver. {REDIS_VERSION}",
        env!("CARGO_PKG_VERSION")
    );
    engine.clients[id].reply.verbatim(format!("{picture}\n{caption}\n"));
    Ok(())
}

fn flock(across: usize, down: usize, rng: &mut Rng) -> String {
    let (marked, mut picture) = (rng.usize(..across * down), String::new());
    for band in 0..down {
        let mut lines = [const { String::new() }; 3];
        for plot in band * across..(band + 1) * across {
            let (sheep, indent) =
                (SHEEP[rng.usize(..2)], rng.usize(..=PLOT_WIDTH - SHEEP[0][0].len()));
            let is_grazed = plot == marked || rng.u8(..3) > 0;
            let shape =
                if is_grazed { sheep } else { ["", "", ["\\|/", ",,", ""][rng.usize(..3)]] };
            for (line, part) in lines.iter_mut().zip(shape) {
                let part =
                    " ".repeat(indent) + &part.replace('?', if plot == marked { "#" } else { " " });
                *line += &format!("{part:PLOT_WIDTH$}");
            }
        }
        lines.iter().for_each(|line| picture.extend([line.trim_end(), "\n"]));
    }
    picture
}
