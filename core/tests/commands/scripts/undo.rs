//! A script that one of Ruddle's own limits ends leaves nothing behind.

use fastrand::Rng;
use ruddle_core::{Engine, Reply};

use super::{eval, timed_session};
use crate::support::Session;

const TYPES: [&str; 15] = [
    "series", "json", "array", "str", "list", "hash", "set", "zset", "stream", "bloom", "vset",
    "cf", "cms", "topk", "digest",
];

/// Key 0 of each type is large, key 1 is small, and key 2 is missing.
const FILL: &str = "
    for number = 0, 1 do
        redis.call('CMS.INITBYDIM', 'cms' .. number, 300, 2)
        redis.call('TOPK.RESERVE', 'topk' .. number, 4)
        redis.call('TDIGEST.CREATE', 'digest' .. number)
    end
    for number, count in pairs({[0] = 700, 3}) do for i = 1, count do
        redis.call('APPEND', 'str' .. number, 'text' .. i)
        redis.call('RPUSH', 'list' .. number, string.rep('e', 20) .. i)
        redis.call('ARINSERT', 'array' .. number, 'text' .. i)
        redis.call('HSET', 'hash' .. number, i, i)
        redis.call('SADD', 'set' .. number, i)
        redis.call('ZADD', 'zset' .. number, i, i)
        redis.call('XADD', 'stream' .. number, i .. '-0', 'f', i)
        redis.call('TS.ADD', 'series' .. number, i, i, 'LABELS', 'n', number)
        redis.call('BF.ADD', 'bloom' .. number, i)
        redis.call('CF.ADD', 'cf' .. number, i)
        redis.call('TOPK.ADD', 'topk' .. number, i)
        redis.call('TDIGEST.ADD', 'digest' .. number, i)
        redis.call('JSON.SET', 'json' .. number, '$', '[]', 'NX')
        redis.call('JSON.ARRAPPEND', 'json' .. number, '$', i)
        redis.call('VADD', 'vset' .. number, 'VALUES', 2, i % 37, i, i, 'EF', 9)
    end
        redis.call('XGROUP', 'CREATE', 'stream' .. number, 'g', 0)
        redis.call('XREADGROUP', 'GROUP', 'g', 'c', 'COUNT', count - 1, 'STREAMS', 'stream' .. number, '>')
    end
    redis.call('PEXPIRE', 'zset0', 90000)
    redis.call('HPEXPIRE', 'hash0', 90000, 'FIELDS', 1, 2)";

/// `#` stands for 0, 1 or 2, and `@` for a type.
const WRITES: &str = "SET str# v PX 50; APPEND str# more; SETRANGE str# 10# x; SETBIT str# 9000# 1; \
    ARSET array# #99 a b; ARRING array# #5 r; ARDELRANGE array# # #00; ARSEEK array# #; INCREX n# EX 9; \
    XADD stream# IDMP p# m# * f v; XCFGSET stream# IDMP-MAXSIZE 1#; XNACK stream# g FAIL IDS 1 #-0; \
    XREADGROUP GROUP g c# CLAIM 0 COUNT 2 STREAMS stream# >; \
    INCR n#; LPUSH list# a b; RPOP list# #00; LTRIM list# # 1#; LSET list# # z; LREM list# 0 a; \
    LMOVE list# list# LEFT RIGHT; HSET hash# # new x# y; HDEL hash# 1 2 3; \
    HPEXPIRE hash# 50 FIELDS 1 #; HPERSIST hash# FIELDS 1 2; SADD set# m#; SPOP set# #00; \
    SMOVE set# set# 2; SUNIONSTORE set# set# set#; ZADD zset# 5#.5 # 7 new#; ZPOPMIN zset# #00; \
    ZREMRANGEBYRANK zset# # -2; XADD stream# MAXLEN #50 * f v; XDEL stream# 2-0; XACK stream# g 1-0; \
    XREADGROUP GROUP g c# STREAMS stream# >; XGROUP DESTROY stream# g; XAUTOCLAIM stream# g d 0 0; \
    JSON.SET json# $ [#]; JSON.NUMINCRBY json# $[#:] 1; JSON.ARRTRIM json# $ # #00; JSON.DEL json# $[#]; \
    TS.ADD series# #0#0 # ON_DUPLICATE SUM; TS.DEL series# # #00; TS.ALTER series# LABELS n #; \
    TS.CREATERULE series# series# AGGREGATION avg 1#; \
    VADD vset# VALUES 2 # 1 #; VREM vset# #; VSETATTR vset# 3 #; \
    CF.INSERT cf# ITEMS # # # # # # #; CF.DEL cf# #; CMS.INCRBY cms# # 1#; CMS.MERGE cms# 2 cms# cms#; \
    TOPK.INCRBY topk# n# #0; TDIGEST.ADD digest# #; TDIGEST.CDF digest# 1; TDIGEST.MERGE digest# 1 digest#; \
    BF.ADD bloom# new#; DEL @#; UNLINK @#; SET @# over; RENAME @# @#; COPY @# @# REPLACE; MOVE @# #; \
    PEXPIRE @# #000; PERSIST @#; SELECT #; SWAPDB # #; FLUSHDB; FLUSHALL; PUBLISH news m";

fn random_calls(rng: &mut Rng) -> String {
    let writes: Vec<_> = WRITES.split("; ").collect();
    let count = rng.usize(1..60);
    let mut call = |_| {
        let spelled = writes[rng.usize(..writes.len())].chars().map(|character| match character {
            '#' => rng.u8(..3).to_string(),
            '@' => TYPES[rng.usize(..TYPES.len())].into(),
            ' ' => "', '".into(),
            other => other.into(),
        });
        format!("redis.pcall('{}')\n", spelled.collect::<String>())
    };
    (0..count).map(&mut call).collect()
}

/// All that can be seen of the data.
fn picture(session: &mut Session) -> Vec<Reply> {
    let mut picture = vec![session.call("DEBUG DIGEST")];
    for key in TYPES.iter().flat_map(|name| (0..3).map(move |number| format!("{name}{number}"))) {
        for question in
            ["PEXPIRETIME ?", "OBJECT ENCODING ?", "ARNEXT ?", "XINFO STREAM ? FULL COUNT 0"]
        {
            picture.push(session.call(&question.replace('?', &key)));
        }
    }
    picture.push(session.call("HPEXPIRETIME hash0 FIELDS 3 0 1 2"));
    picture
}

fn effects(engine: &Engine) -> String {
    engine.effects().escape_ascii().to_string()
}

fn filled() -> Session {
    let mut session = timed_session();
    session.run("CONFIG SET busy-reply-threshold 0 notify-keyspace-events KA => OK");
    assert_eq!(eval(&mut session, FILL), "nil");
    session.run("CONFIG SET busy-reply-threshold 50 => OK");
    session.run(r#"@ear PSUBSCRIBE * => >["psubscribe", "*", 1]"#);
    session
}

#[test]
fn any_writes_are_undone() {
    let mut session = filled();
    let (before, logged) = (picture(&mut session), effects(&session.engine));
    for seed in 0..150 {
        let calls = random_calls(&mut Rng::with_seed(seed));
        let reply = eval(&mut session, &format!("{calls} while true do end"));
        assert!(reply.contains("busy-reply-threshold"), "{reply}");
        assert!(picture(&mut session) == before, "seed {seed}:\n{calls}");
        assert!(effects(&session.engine) == logged, "seed {seed}");
        session.run("@ear =>");
    }
}

#[test]
fn a_script_that_ends_by_itself_keeps_its_writes() {
    let mut session = filled();
    assert!(eval(&mut session, "redis.call('DEL', 'hash0') error('stop')").contains("stop"));
    session.run("EXISTS hash0 => 0");
}

#[test]
fn the_rest_of_a_transaction_stays() {
    let mut session = timed_session();
    session.run(
        r#"
        CONFIG SET busy-reply-threshold 50 notify-keyspace-events KA => OK
        @ear SUBSCRIBE __keyspace@0__:a => >["subscribe", "__keyspace@0__:a", 1]
        MULTI => OK
        SET a 100 => QUEUED
        EVAL "redis.call('DECRBY', 'a', 100) redis.call('SELECT', 1) redis.call('SET', 'b', 1) while true do end" 0 => QUEUED
        INCR a => QUEUED
        "#,
    );
    assert!(session.call("EXEC").to_string().ends_with(", 101]"));
    session.run(
        r#"
        effects => MULTI; SET a 100; INCR a; EXEC
        @ear => >["message", "__keyspace@0__:a", "set"]; >["message", "__keyspace@0__:a", "incrby"]
        "#,
    );
}

#[test]
fn others_see_no_element_and_keep_no_stale_copy() {
    let mut session = timed_session();
    session.run("CONFIG SET busy-reply-threshold 50 => OK \n SET k v => OK \n @ann BLPOP q 0 =>");
    session.run("@bob CLIENT TRACKING ON => OK \n @bob GET k => \"v\"");
    eval(&mut session, "redis.call('RPUSH', 'q', 'x') redis.call('DEL', 'k') while true do end");
    session.run("@ann => \n @bob => >[\"invalidate\", nil] \n GET k => \"v\"");
}

#[test]
fn a_key_that_expired_within_it_is_still_logged_as_gone() {
    let mut session = timed_session();
    session.run("CONFIG SET busy-reply-threshold 50 => OK \n SET k v PX 10 => OK");
    session.engine.consume_effects(usize::MAX);
    session.skip(20);
    eval(&mut session, "redis.call('APPEND', 'k', 'x') while true do end");
    session.run("APPEND k y => 1 \n effects => MULTI; DEL k; APPEND k y; EXEC");
}

#[test]
fn a_size_that_cannot_fit_undoes_it_too() {
    let mut session = Session::new();
    session.run("CONFIG SET maxmemory 10mb => OK \n SET a 100 => OK");
    let script = "redis.call('DECRBY', 'a', 100) redis.call('SETRANGE', 'b', 20000000, 'x')";
    assert!(eval(&mut session, script).contains("OOM"));
    session.run("GET a => \"100\" \n effects => SET a 100");
}

#[test]
fn the_limits_on_memory_and_on_the_reply_undo_too() {
    let mut session = Session::new();
    session.run("CONFIG SET lua-memory-limit 2mb => OK \n SET k v => OK");
    for end in ["pcall(string.rep, 'x', 1e9)", "local t = {} t[1], t[2] = t, t return t"] {
        let reply = eval(&mut session, &format!("redis.call('DEL', 'k') {end}"));
        assert!(reply.starts_with("(error) ERR ") && reply.contains("memory"), "{reply}");
        session.run("GET k => \"v\"");
    }
}
