//! The limit on memory, against what the allocator sees.

use std::alloc::System;

use cap::Cap;
use ruddle_lua::{Cutoff, Host, Lua, Returned, Unattended};

#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, usize::MAX);

const LIMIT: usize = 8 << 20;

/// Notes the most that is allocated at any checkpoint.
struct Gauge(usize);

impl Host for Gauge {
    fn keep_running(&mut self) -> Result<(), &'static str> {
        self.0 = self.0.max(ALLOCATOR.allocated());
        Ok(())
    }

    fn call(&mut self, number: usize, lua: &mut Lua) -> Returned {
        Unattended.call(number, lua)
    }
}

/// How it ends, and the most that it has allocated.
fn run(lua: &mut Lua, source: &str) -> (Option<Cutoff>, usize) {
    let (before, mut gauge) = (ALLOCATOR.allocated(), Gauge(0));
    let chunk = lua.compile(source.as_bytes(), b"=test").unwrap();
    let outcome = lua.hosted_by(&mut gauge).call(chunk, &[]);
    let cutoff = outcome.err().map(|error| error.cutoff().expect(source));
    let peak = gauge.0.max(ALLOCATOR.allocated()) - before;
    lua.end_call();
    (cutoff, peak)
}

/// One test, since all threads share the allocator.
#[test]
fn the_limit_holds_for_every_kind_of_object_and_garbage_is_free() {
    let mut lua = Lua::new();
    lua.set_memory_limit(LIMIT);
    let idle = ALLOCATOR.allocated();
    for value in [
        "i",
        "'k' .. i",
        "('x'):rep(999)",
        "{}",
        "{['k' .. i] = i}",
        "function() i = i + 1 end",
        "loadstring(('f() '):rep(99))",
        "coroutine.wrap(function() coroutine.yield() end)",
        "select(2, coroutine.wrap(function() coroutine.yield(1, coroutine.running()) end)())",
        "select(2, pcall(error, 'text'))",
    ] {
        let hoard =
            format!("local t = {{}} pcall(function() for i = 1, 1e9 do t[i] = {value} end end)");
        let before = ALLOCATOR.allocated();
        let (cutoff, peak) = run(&mut lua, &hoard);
        assert_eq!(cutoff, Some(Cutoff::Memory), "{value}");
        assert!((LIMIT / 2..LIMIT * 3 / 2).contains(&peak), "{value} took {peak}");
        assert!(ALLOCATOR.allocated() < before + LIMIT / 8, "{value} was not given back");
        // Each kind of object keeps some spare slots for the next call.
        assert!(ALLOCATOR.allocated() < idle + LIMIT / 3, "too much is spare after {value}");

        let churn = format!("local big = ('x'):rep(7e6) for i = 1, 3e4 do local v = {value} end");
        assert_eq!(run(&mut lua, &churn).0, None, "{value}");
    }
    for source in [
        "local function f(...) return 1 + f(1, ...) end f()",
        "local s = 'x' while true do s = s .. s end",
        "local pattern = ('a?'):rep(9999) local function f() ('a'):gsub(pattern, f) end f()",
        "local s = ('x'):rep(1e5) .. 'y' local function f() s:gsub('y', f) end f()",
    ] {
        let (cutoff, peak) = run(&mut lua, source);
        assert_eq!(cutoff, Some(Cutoff::Memory), "{source}");
        assert!(peak < LIMIT * 3 / 2, "{source} took {peak}");
    }
}
