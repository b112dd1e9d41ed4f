//! What arrives is what was there, with all that was written meanwhile.

use super::{A, B, IMPORT, await_state, status, three_shards};
use crate::trace::for_seeds;
use crate::world::World;

/// Makes a small and a large value of each type, some with deadlines.
const FILL: &str = r#"EVAL "
    local function call(name, key, ...) return redis.call(name, KEYS[1] .. key, ...) end
    for size, count in pairs{small = 3, large = 1500} do
        for n = 1, count do
            local text = string.rep('x', 70) .. n
            if size == 'small' then text = n end
            call('APPEND', size .. 'string', text)
            call('RPUSH', size .. 'list', text)
            call('HSET', size .. 'hash', text, n)
            call('SADD', size .. 'set', text)
            call('ZADD', size .. 'sorted', n == 2 and 'inf' or n / 7, text)
            call('XADD', size .. 'stream', n, 'f', text)
            if n % 3 == 0 then call('HEXPIREAT', size .. 'hash', 4e9 + n, 'FIELDS', 1, text) end
        end
        call('BF.ADD', size .. 'bloom', 'x')
    end" 1 {bar}"#;

/// With `#` for a digit. None depends on chance or on the clock.
const WRITES: &[&str] = &[
    "APPEND {bar}:### #",
    "APPEND {bar}:1### #",
    "DEL {bar}:### {bar}:2###",
    "RENAME {bar}:1### {bar}:###",
    "COPY {bar}:2### {bar}new#",
    "EXPIREAT {bar}:### 400000000#",
    "SETRANGE {bar}largestring ##### #",
    "LMOVE {bar}largelist {bar}smalllist LEFT RIGHT",
    "HINCRBY {bar}largehash # 1",
    "ZPOPMIN {bar}largesorted",
    "SUNIONSTORE {bar}union {bar}smallset {bar}union",
    "SADD {bar}smallset ##",
    "XREADGROUP GROUP g c# COUNT 2 STREAMS {bar}largestream >",
    "INCR {early}#",
    "EVAL \"redis.set_repl(0) redis.call('INCR', KEYS[1])\" 1 {bar}count",
];

fn fill(world: &mut World, node: usize) {
    world.call(node, FILL);
    world.call(node, "XGROUP CREATE {bar}largestream g 0");
    world.call(node, "EXPIREAT {bar}largelist 4000000000");
    world.call(node, "EXPIREAT {bar}largestream 4000000000");
    world.call(node, "SET {bar}timed 1 EXAT 4000000000");
}

#[test]
fn every_type_arrives_whole_with_the_functions() {
    let world = &mut three_shards(6, "");
    fill(world, A);
    let library = "#!lua name=l\\nredis.register_function('f', function() return 7 end)";
    world.call(A, &format!("FUNCTION LOAD \"{library}\""));
    world.call(A, "XREADGROUP GROUP g c COUNT 2 STREAMS {bar}largestream >");
    let questions = ["DEBUG DIGEST", "XPENDING {bar}largestream g", "FCALL f 0"];
    let before = questions.map(|question| world.call(A, question));
    world.call(B, IMPORT);
    await_state(world, A, "completed");
    assert_eq!(questions.map(|question| world.call(B, question)), before);
    assert_eq!(world.call(4, "DEBUG DIGEST"), before[0]);
}

#[test]
fn so_does_each_write_that_is_made_meanwhile_even_during_a_snapshot() {
    for_seeds(2, |seed| {
        let world = &mut three_shards(3, "");
        world.rng.seed(seed);
        let model = world.add("model", "");
        for node in [A, model] {
            fill(world, node);
            world.call(node, "DEBUG POPULATE 3000 {bar} 1000");
        }
        world.network.window_bytes = 16 << 10;
        world.call(B, "CLUSTER MIGRATION IMPORT 0 5460");
        let mut while_copying = 0;
        loop {
            match status(world, A, "state").as_deref() {
                Some("send-bulk-and-stream") => while_copying += 1,
                Some("handoff" | "stream-eof" | "completed") => break,
                _ => {}
            }
            if while_copying == 20 {
                world.try_call(A, "BGSAVE");
            }
            for _ in 0..4 {
                let pattern = world.rng.choice(WRITES).unwrap().chars();
                let write: String =
                    pattern.map(|it| if it == '#' { world.rng.digit(10) } else { it }).collect();
                assert_eq!(world.try_call(A, &write), world.try_call(model, &write), "{write}");
            }
            world.advance(1);
        }
        assert!(while_copying > 50, "the keys went in {while_copying} ms");
        await_state(world, A, "completed");
        for question in ["DEBUG DIGEST", "XPENDING {bar}largestream g"] {
            assert_eq!(world.call(B, question), world.call(model, question));
        }
    });
}
