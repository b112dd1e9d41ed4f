//! Tables and interned strings against a plain model, across collections and calls.

use std::collections::BTreeMap;

use fastrand::Rng;
use ruddle_lua::{Lua, Value};

/// Each number stands for a key of its own. A string is made afresh every time.
fn key(lua: &mut Lua, number: u32) -> Value {
    match number % 4 {
        0 | 1 => f64::from(number / 4 * 2 + number % 4).into(),
        2 => (-0.5 * f64::from(number)).into(),
        _ => lua.string(format!("{number:0width$}", width = number as usize % 60)),
    }
}

#[test]
fn a_table_holds_what_was_set() {
    for seed in 0..20 {
        let (mut random, mut lua, mut model) = (Rng::with_seed(seed), Lua::new(), BTreeMap::new());
        let (table, keys) = (lua.table(0, 0), 4 << random.u32(..10));
        lua.anchor(table.into());
        for step in 0..5_000_usize {
            let (number, is_filling) = (random.u32(..keys), step / 1_000 % 2 == 0);
            let key = key(&mut lua, number);
            assert_eq!(lua.get(table, key), model.get(&number).copied().unwrap_or(Value::NIL));
            if random.u8(..10) < if is_filling { 8 } else { 1 } {
                lua.set(table, key, step.into()).unwrap();
                model.insert(number, Value::from(step));
            } else if random.bool() {
                lua.set(table, key, Value::NIL).unwrap();
                model.remove(&number);
            }
            match random.u8(..100) {
                0 => lua.collect_garbage(),
                1..30 => lua.end_call(),
                _ => {}
            }
            let len = lua.length(table) as i64;
            assert!(len == 0 || !lua.item(table, len).is_nil(), "seed {seed}");
            assert!(lua.item(table, len + 1).is_nil(), "seed {seed}");
        }
        let mut position = 0;
        let entries = std::iter::from_fn(|| lua.next_entry(table, &mut position));
        assert_eq!(entries.count(), model.len(), "seed {seed}");
    }
}

#[test]
fn a_traversal_goes_on_after_its_key_is_cleared_or_another_starts() {
    super::check(
        "local t, n = {}, 0 for i = 1, 99 do t[{}], t['k' .. i] = i, i end \
         for key, value in pairs(t) do t[key], n = nil, n + value next(t) collectgarbage() end \
         return n .. tostring(next(t)) => 9900nil",
    );
}
