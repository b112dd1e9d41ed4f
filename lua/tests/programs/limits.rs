//! Time and the native stack. Memory is in `tests/memory.rs`, which needs an allocator of its own.

use ruddle_lua::{Cutoff, Lua};

use super::{Patience, run, run_hosted};

/// A quarter of what WebAssembly has.
const STACK_BYTES: usize = 256 << 10;

#[test]
fn all_long_work_asks_the_host() {
    let long = "local a, b = ('x'):rep(1e6), ('x'):rep(1e6)";
    let wide = "local t = {} for i = 1, 2e4 do t[i] = i end";
    for (setup, work) in [
        ("", "while true do end"),
        ("", "repeat until false"),
        ("", "for i = 1, math.huge do end"),
        ("", "for _ in math.random, 1, 1 do end"),
        ("", "local function f() return f() end f()"),
        ("", "local function f(n) if n > 0 then f(n - 1) f(n - 1) end end f(99)"),
        ("", "while true do pcall(function() while true do end end) end"),
        ("", "local function f() while true do end end while true do xpcall(error, f) end"),
        ("", "coroutine.resume(coroutine.create(function() while true do end end))"),
        ("", "load(function() while true do end end)"),
        ("", "table.insert({}, -2e9, 1)"),
        ("", "('a'):rep(99):find(('a*'):rep(30) .. 'b')"),
        (long, &"local _ = a == b ".repeat(150)),
        (long, &"a:find('y', 1, true) ".repeat(150)),
        (wide, "table.sort(t)"),
    ] {
        let mut lua = Lua::new();
        assert_eq!(run_hosted(&mut lua, &mut Patience(100), setup), Ok("nil".into()));
        let outcome = run_hosted(&mut lua, &mut Patience(100), &format!("{setup} {work}"));
        assert_eq!(outcome, Err(Cutoff::Interrupted("out of patience")), "{work}");
        assert_eq!(run(&mut lua, "return pcall(type, 1)"), "true", "after {work}");
    }
}

#[test]
fn a_short_call_never_asks() {
    let source = "local n = 0 for i = 1, 100 do n = n + #tostring(i) end return n";
    assert_eq!(run_hosted(&mut Lua::new(), &mut Patience(0), source), Ok("192".into()));
}

#[test]
fn work_that_cannot_ask_is_bounded_by_the_memory_limit() {
    let mut lua = Lua::new();
    lua.set_memory_limit(1 << 20);
    let source = "local digits, t = ('0'):rep(2e5), {} for i = 1, 7000 do t[i] = digits end \
                  return math.max(unpack(t))";
    assert_eq!(run_hosted(&mut lua, &mut Patience(usize::MAX), source), Err(Cutoff::Memory));
}

fn on_a_small_stack(work: impl FnOnce(&mut Lua) + Send + 'static) {
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    thread.spawn(|| work(&mut Lua::new())).unwrap().join().unwrap();
}

#[test]
fn recursion_fits_a_small_stack() {
    on_a_small_stack(|lua| {
        for body in [
            "return 1 + f()",
            "error(select(2, pcall(f)), 0)",
            "xpcall(f, f) error('stack overflow')",
            "return coroutine.wrap(f)()",
            "return setmetatable({}, {__index = f}).x",
            "return setmetatable({}, {__concat = f}) .. 1",
            "return tostring(setmetatable({}, {__tostring = f}))",
            "for _ in f do end",
            "('a'):gsub('a', f)",
            "table.sort({1, 2}, f)",
            "error(select(2, load(f)), 0)",
        ] {
            let source = format!(
                "local n = 0 local function f() n = n + 1 if n > 3e4 then return end {body} end f()"
            );
            assert!(run(lua, &source).ends_with("stack overflow"), "{body}");
        }
    });
}

#[test]
fn nested_source_fits_a_small_stack() {
    on_a_small_stack(|lua| {
        let in_expressions = ["(", "{", "{a = ", "{[", "a[", "f(", "f{", "a:f(", "- ", "a ^ "];
        let in_statements = ["do ", "if a then ", "repeat ", "function a() ", "a = function() "];
        let nests = in_expressions.map(|nest| format!("return {}", nest.repeat(201)));
        for source in nests.into_iter().chain(in_statements.map(|nest| nest.repeat(201))) {
            let complaint = run(lua, &source);
            let is_refused = complaint.contains("syntax levels") || complaint.contains("complex");
            assert!(is_refused, "{}: {complaint}", &source[..20]);
        }
    });
}

#[test]
fn deep_data_fits_a_small_stack() {
    on_a_small_stack(|lua| {
        let source = "local v for i = 1, 1e5 do local inner = v v = {function() return inner end} end \
                      collectgarbage() return #v";
        assert_eq!(run(lua, source), "1");
    });
}
