//! What a script cannot do to its host, or to the scripts after it.

use super::{check_scripts, eval, timed_session};
use crate::support::Session;

#[track_caller]
fn assert_all_fail(session: &mut Session, scripts: &[&str], complaint: &str) {
    for script in scripts {
        let (reply, start) = (eval(session, script), &script[..script.len().min(100)]);
        assert!(reply.contains("(error) ") && reply.contains(complaint), "{start}: {reply}");
        assert_eq!(eval(session, "return redis.call('PING')"), "PONG", "after {start}");
    }
}

#[test]
fn nothing_reaches_outside() {
    let mut session = Session::new();
    let names = ["io", "debug", "require", "dofile", "loadfile", "print", "setfenv", "newproxy"];
    for name in names {
        assert_all_fail(&mut session, &[&format!("return {name}")], "nonexistent global variable");
    }
    assert_all_fail(&mut session, &["\x1bLuaQ", "#x\n\x1bLuaQ"], "Error compiling script");
    check_scripts(
        &mut session,
        r#"
        local names = {} for name in pairs(os) do names[#names + 1] = name end return names => ["clock"]
        local code = string.dump(function() end) return {loadstring(code) == nil, loadstring('#\n' .. code) == nil} => [1, 1]
    "#,
    );
}

#[test]
fn globals_and_libraries_are_read_only() {
    let scripts = [
        "x = 1",
        "redis = 1",
        "_G.pairs = nil",
        "server.call = nil",
        "cjson.encode = nil",
        "rawset(_G, 'x', 1)",
        "setmetatable(math, nil)",
        "table.insert(string, 1)",
        "getmetatable(_G).__index = nil",
        "getmetatable('').__index.rep = nil",
        "select(2, pairs(math)).pi = 3",
        "for _, library in next, _G do if library == bit then library.band = 1 end end",
        "loadstring('x = 1')()",
    ];
    assert_all_fail(&mut Session::new(), &scripts, "Attempt to modify a readonly table");
}

#[test]
fn without_a_pump_time_runs_out() {
    let mut session = timed_session();
    session.run("CONFIG SET busy-reply-threshold 20 => OK");
    let scripts = [
        "while true do end",
        "local function f() return f() end f()",
        "while true do pcall(function() while true do end end) end",
        "local function f() while true do end end while true do xpcall(f, f) end",
        "return pcall(function() while true do end end)",
        "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
        "local function f(n) for i = 1, n > 0 and 9 or 0 do coroutine.wrap(f)(n - 1) end end f(30)",
        "load(function() return ' ' end)",
        "table.insert({}, -2e9, 1)",
        "local t = {} for i = 1, 30000 do t[i] = i end for i = 1, 30000 do t[i] = nil end
         for i = 1, 12 do t = {t, t, t} end return #cmsgpack.pack(t)",
        "return ('a'):rep(200):find(('a*'):rep(30) .. 'b')",
    ];
    assert_all_fail(&mut session, &scripts, "ran for longer than busy-reply-threshold");
}

#[test]
fn memory_runs_out() {
    let mut session = Session::new();
    session.run("CONFIG SET lua-memory-limit 2mb => OK");
    let big = |rest: &str| format!("local big = ('x'):rep(1e5) {rest}");
    let scripts = [
        "return ('x'):rep(1e9)",
        "local s = 'x' while true do s = s .. s end",
        "local t = {} while true do t = {t} end",
        "local t = {} while true do table.insert(t, 1) end",
        "local t = {} for i = 1, 1e9 do rawset(t, i, i) end",
        "local t = {} for i = 1, 1e9 do t[i] = ('x'):rep(1e4) .. i end",
        "local t = {} for i = 1, 1e9 do t[i] = coroutine.create(function() end) end",
        "local t = {} for i = 1, 1e9 do t[i] = loadstring(('f() '):rep(999)) end",
        "local t = {} for i = 1, 1e9 do pcall(function() t[i] = ('x'):rep(1e3) .. i end) t[-i] = i end",
        "redis.call('SETRANGE', 'k', 3e6, 'x') return redis.call('GET', 'k')",
        &big(&format!("return big{}", " .. big".repeat(150))),
        "return pcall(string.rep, 'x', 1e9)",
        "return coroutine.resume(coroutine.create(function() return ('x'):rep(1e9) end))",
        "local pattern = ('a?'):rep(2000) local function f() ('a'):gsub(pattern, f) end f()",
        &big("local t = {} for i = 1, 99 do t[i] = big end redis.call('RPUSH', 'k', unpack(t))"),
        &big("return big:gsub('.', big)"),
        &big("return big:gsub('.', function() return big end)"),
        &big("return table.concat({big:byte(1, 999)}, big)"),
        &big(
            "local t = {} for i = 1, 99 do t[i] = big end return ('%s'):rep(99):format(unpack(t))",
        ),
        &big("return load(function() return big end)"),
    ];
    assert_all_fail(&mut session, &scripts, "not enough memory");
    let bomb = "local t = {} t[1], t[2] = t, t return t";
    assert_all_fail(&mut session, &[bomb], "reply is larger than lua-memory-limit");
}

#[test]
fn garbage_does_not_count_and_what_is_live_survives_it() {
    let mut session = Session::new();
    session.run("CONFIG SET lua-memory-limit 2mb => OK");
    check_scripts(
        &mut session,
        r#"
        local s = ('x'):rep(3e5) for i = 1, 200 do s = s .. 'y' end return #s => 300200
        for i = 1, 3e4 do local word = 'w' .. i % 97 if redis.call('ECHO', word) ~= word or #{word, i} ~= 2 then return i end end => nil
        local function dive(n) if n > 0 then pcall(dive, n - 1) end collectgarbage() end pcall(dive, 300) return #('x'):rep(15e5) => 1500000
        collectgarbage() return collectgarbage('count') < 100 => 1
    "#,
    );
}

#[test]
fn depth_runs_out() {
    let mut session = Session::new();
    let recursions = [
        "local function f() return 1 + f() end f()",
        "local t = setmetatable({}, {__index = function(t) return t.x + 1 end}) return t.x",
        "local function f() return (('x'):gsub('x', f)) end f()",
        "local function f() table.sort({1, 2}, f) end f()",
        "local function f() coroutine.wrap(f)() end f()",
    ];
    assert_all_fail(&mut session, &recursions, "stack overflow");

    for nest in ["(", "{", "- ", "a .. ", "function() return "] {
        let source = format!("return {}", nest.repeat(999));
        assert_all_fail(&mut session, &[&source], "too many syntax levels");
    }
    let long_but_flat = format!("local a = 1 return a{}", " + a".repeat(20_000));
    assert_eq!(eval(&mut session, &long_but_flat), "20001");

    assert_all_fail(&mut session, &["local t = {} t[1] = t return t"], "reached lua stack limit");
    let unpacks = ["unpack({}, 1, 1e9)", "unpack({}, -2e9, 2e9)"];
    assert_all_fail(&mut session, &unpacks, "too many results to unpack");
}
