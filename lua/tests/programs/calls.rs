//! What one call leaves to the next.

use ruddle_lua::{Lua, Unattended, Value};

use super::{finish, run};

/// Overwrites whatever slots are free.
const CHURN: &str =
    "local t = {} for i = 1, 99 do t[i] = {'junk' .. i, function() i = i + 1 end} end ";

/// Runs `source` for the function that it returns.
fn kept_function(lua: &mut Lua, source: &str) -> Value {
    let chunk = lua.compile(source.as_bytes(), b"=kept").unwrap();
    let function = lua.hosted_by(&mut Unattended).call(chunk, &[]).unwrap();
    lua.anchor(function);
    lua.end_call();
    function
}

fn call(lua: &mut Lua, function: Value, argument: &str) -> String {
    let argument = lua.string(argument);
    let outcome = lua.hosted_by(&mut Unattended).call(function, &[argument]);
    finish(lua, outcome).unwrap()
}

#[test]
fn a_call_that_stores_nothing_leaves_nothing() {
    let mut lua = Lua::new();
    let source = format!("return function(word) {CHURN} t[word] = 1 return word:rep(2) end");
    let function = kept_function(&mut lua, &source);
    call(&mut lua, function, "warm");
    let before = lua.memory_used();
    for word in ["a", "bb", &"c".repeat(99)] {
        assert_eq!(call(&mut lua, function, word), word.repeat(2));
        assert_eq!(lua.memory_used(), before);
    }
}

#[test]
fn what_a_call_stores_in_anything_older_survives_it() {
    for (state, store, load) in [
        ("local v", "v = word", "v"),
        ("local t = {x = 1}", "t.x = word", "t.x"),
        ("local t = {1}", "t[1] = {word}", "t[1][1]"),
        ("local t = {}", "t[word] = true", "next(t)"),
        ("local t = {}", "rawset(t, 1, word)", "t[1]"),
        ("local t = {1, 2}", "table.insert(t, 1, word)", "t[1]"),
        ("local t = {}", "setmetatable(t, {__index = {x = word}})", "t.x"),
        ("", "global = word", "global"),
        ("local f", "f = loadstring('return \"' .. word .. '\"')", "f()"),
        ("local f = coroutine.wrap(function(v) coroutine.yield() return v end)", "f(word)", "f()"),
        (
            "local set, get = coroutine.wrap(function() local v \
             coroutine.yield(function(new) v = new end, function() return v end) end)()",
            "set(word)",
            "get()",
        ),
    ] {
        let mut lua = Lua::new();
        let source = format!(
            "{state} return function(word) if word == '' then return {load} end {store} end"
        );
        let function = kept_function(&mut lua, &source);
        call(&mut lua, function, "stored");
        run(&mut lua, CHURN);
        lua.collect_garbage();
        run(&mut lua, CHURN);
        assert_eq!(call(&mut lua, function, ""), "stored", "{store}");
    }
}

#[test]
fn released_code_is_freed() {
    let mut lua = Lua::new();
    let before = lua.memory_used();
    let function = kept_function(&mut lua, &format!("return function() {} end", CHURN.repeat(99)));
    assert!(lua.memory_used() > before + 20_000);
    lua.release(function);
    lua.collect_garbage();
    assert!(lua.memory_used() < before + 5_000);
}

#[test]
fn fixed_globals_behave_as_any_others() {
    let mut lua = Lua::new();
    lua.freeze(lua.globals());
    lua.fix_globals();
    let input = lua.add_input("input");
    let function = kept_function(&mut lua, "return function() return input .. _G.input end");
    for word in ["a", "b"] {
        let value = lua.string(word);
        lua.set_input(input, value);
        assert_eq!(call(&mut lua, function, ""), word.repeat(2));
    }
    for (source, expected) in [
        ("local other = {pi = 3} return (other or math).pi", "3"),
        ("local m = math m = {pi = 3} return m.pi", "3"),
        ("math.pi = 3", "user_script:1: Attempt to modify a readonly table"),
        ("return math.pi.x", "user_script:1: attempt to index field 'pi' (a number value)"),
        ("math()", "user_script:1: attempt to call global 'math' (a table value)"),
    ] {
        assert_eq!(run(&mut lua, source), expected);
    }
}
