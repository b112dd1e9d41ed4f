//! The language at its corners. The results are those of the reference implementation.

use super::check;

#[test]
fn variables_and_closures() {
    check(
        r#"
        local v = tostring('text') if v == '' then v = nil end local result return result => nil
        local f while not f do local j = 7 f = function() return j end end local k = 99 return f() => 7
        local function f(y) y = nil return y end return f(5) => nil
        local t = {} for i = 1, 3 do local n = i t[i] = function() n = n + 10 return n end end return t[1]() .. t[1]() .. t[3]() => 112113
        local t, i = {}, 0 repeat local n = i t[#t + 1] = function() return n end n, i = n + 5, i + 1 until n > 6 return t[1]() .. t[3]() => 57
        local f for i = 1, 9 do local n = i f = function() return n end if i == 2 then break end n = 0 end local a, b, c, d, e = 5, 5, 5, 5, 5 return f() => 2
        local n = 1 local function get() return function() return n end end local early = get() n = 2 return early() => 2
        local function f(n) return n == 0 and 'done' or f(n - 1) end local g = f f = function() return 'new' end return g(1) => new
        local get pcall(function() local n = 1 get = function() return n end n = 2 error() end) local a, b, c = 7, 8, 9 return get() => 2
    "#,
    );
}

#[test]
fn order_of_evaluation() {
    check(
        r#"
        local a = 1 local function f() a = 10 return 1 end return a + f() => 11
        local a = 1 local function f() a = 10 return 1 end return a .. f() => 11
        local t, i = {}, 1 t[i], i = 'x', 2 i, t[i] = 3, 'y' return table.concat(t) => xy
        local s = '' local t = setmetatable({}, {__newindex = function(_, key) s = s .. key end}) t.a, t.b, t.c = 1, 2, 3 return s => cba
        local y = false return y and 1 or true or 3 => true
        local a, b = nil, 0 return tostring(a == nil and not b or not (a or b == 0) or a) => nil
        return ({[1] = 'key', 'item', [1] = 'later key'})[1] => item
        local zero = -0 return 1 / 0 .. ' ' .. 0 => -inf -0
        return 2 ^ -1 ^ 2 .. ' ' .. -2 ^ 2 .. ' ' .. -7 % 3 .. ' ' .. '10' + 1 => 0.5 -4 2 11
    "#,
    );
}

#[test]
fn lists_of_values() {
    check(
        r#"
        local function f(...) local a, b a, b = ... return a .. b end return f(1, 2) => 12
        local function f(...) return select('#', ...) end return f() .. f(nil, nil) .. f(f(), (unpack({}))) .. f(1, unpack({1, 2})) => 0223
        local function f(a, ...) return arg.n .. arg[2] end return f(1, 2, 3) => 23
        local function f(n, ...) if n == 0 then return select('#', ...) end return f(n - 1, n, ...) end return f(3000) => 3000
        local function count(n) if n == 0 then return 'flat' end return count(n - 1) end return count(1e5) => flat
        local s = '' for i, v in ipairs({}), {'a', 'b'}, 0.5 do s = s .. i .. v end return s => 1a2b
    "#,
    );
}

#[test]
fn metamethods() {
    check(
        r#"
        local t = setmetatable({}, {__add = function(a, b) return type(a) .. type(b) end}) return (1 + t) .. (t + 1) => numbertabletablenumber
        local t = setmetatable({}, {__concat = function(a, b) return '<' .. type(a) .. '>' end}) return 'a' .. 'b' .. t .. 'c' .. 1 => ab<table>
        local m = {__lt = function(a, b) return a.n < b.n end} local a, b = setmetatable({n = 1}, m), setmetatable({n = 2}, m) return tostring(a <= b) .. tostring(a >= b) => truefalse
        local function yes() return 1 end local a, b = setmetatable({}, {__eq = yes}), setmetatable({}, {__eq = yes}) return tostring(a == b) .. tostring(a == {}) => truefalse
        return setmetatable({}, {__call = function(self, a, b) return a + b end})(1, 2) => 3
        local t = {} setmetatable(t, {__index = t}) return t.x => user_script:1: loop in gettable
        local t = setmetatable({}, {__mode = 'v'}) t[1], t.a, t.b = {}, 'text', t collectgarbage() return tostring(t[1]) .. t.a .. type(t.b) => niltexttable
    "#,
    );
}

#[test]
fn coroutines() {
    check(
        r#"
        local f = coroutine.wrap(function(a) return coroutine.yield(coroutine.yield(a + 1) * 2) end) return f(1) .. f(5) .. f('end') => 210end
        local n = 0 local f = coroutine.wrap(function() local m = 1 coroutine.yield(function() m, n = m + 1, n + 1 end) return m end) f()() return f() .. n => 21
        local outer outer = coroutine.create(function() return coroutine.wrap(function() return coroutine.status(outer) end)() end) return select(2, coroutine.resume(outer)) .. coroutine.status(outer) => normaldead
        local f = coroutine.wrap(function() end) f() f() => user_script:1: cannot resume dead coroutine
        return select(2, coroutine.wrap(function() return pcall(coroutine.yield) end)()) => attempt to yield across metamethod/C-call boundary
        coroutine.wrap(function()¶error('inner') end)() => user_script:2: user_script:2: inner
    "#,
    );
}

#[test]
fn errors_at_run_time() {
    check(
        r#"
        table.sort({1, 'a'}) => attempt to compare string with number
        local t = {} t[nil] = 1 => user_script:1: table index is nil
        local t = {} return t.a.b => user_script:1: attempt to index field 'a' (a nil value)
        local up return (function() return #up end)() => user_script:1: attempt to get length of upvalue 'up' (a nil value)
        local t = {} return (t.a and t.b or t.c).d => user_script:1: attempt to index field 'c' (a nil value)
        local t = {} return t[1] .. 'x' => user_script:1: attempt to concatenate field '?' (a nil value)
        local s = 'x' return s:rep() => user_script:1: bad argument #1 to 'rep' (number expected, got no value)
        local t = {rep = string.rep} t:rep(1) => user_script:1: calling 'rep' on bad self (string expected, got table)
        return 1 < 'x' => user_script:1: attempt to compare number with string
        local t = {}¶return 1 +¶t¶+ 2 => user_script:3: attempt to perform arithmetic on local 't' (a table value)
        local f¶f(1,¶2) => user_script:2: attempt to call local 'f' (a nil value)
        for i = 1,¶{}¶do end => user_script:3: 'for' limit must be a number
        local function f() error('blame', 2) end¶f() => user_script:2: blame
        local function f() error('blame', 2) end local function g() return f() end g() => blame
        return select(2, xpcall(error, error)) => error in error handling
        return select(2, xpcall(function() local function f() return 1 + f() end f() end, string.upper)) => USER_SCRIPT:1: STACK OVERFLOW
    "#,
    );
}

#[test]
fn errors_of_syntax() {
    check(
        r#"
        return [[a[[b]] => a[[b
        x = = 1 => user_script:1: unexpected symbol near '='
        if x then¶¶else => user_script:3: 'end' expected (to close 'if' at line 1) near '<eof>'
        return 'abc¶' => user_script:1: unfinished string near ''abc'
        return "\300" => user_script:1: escape sequence too large near '"'
        return 1..2 => user_script:1: malformed number near '1..2'
        f¶(1) => user_script:2: ambiguous syntax (function call x new statement) near '('
        break => user_script:1: no loop to break near '<eof>'
        function f() return ... end => user_script:1: cannot use '...' outside a vararg function near '...'
        return [=x => user_script:1: invalid long string delimiter near '[='
        x = 1 --[[¶ => user_script:2: unfinished long comment near '<eof>'
        (x) = 1 => user_script:1: syntax error near '='
        return select(2, loadstring('return \1')) => [string "return "]:1: unexpected symbol near 'char(1)'
    "#,
    );
}

#[test]
fn placement_of_keys() {
    check(
        r#"
        local s = '' for key in pairs({one = 1, two = 2, three = 3, four = 4, five = 5, [('long'):rep(20)] = 6}) do s = s .. key:sub(1, 5) .. ' ' end return s .. '.' => longl two one four five three .
        local t, s = {}, '' for i = 20, -20, -3 do t[i / 2] = i end for key in pairs(t) do s = s .. key .. ' ' end return s .. '.' => 1 7 -9.5 4 -5 8.5 2.5 -3.5 10 5.5 -2 -6.5 -8 -0.5 .
        local t, s = {a = 1, b = 2, c = 3}, '' t.b, t.x, t[true], t.y = nil, nil, 1, 2 for key in pairs(t) do s = s .. tostring(key) end return s => ytrueca
        return #{1, nil, 3} .. #{1, nil, 3, nil} .. #{nil, nil, 3, nil} .. #{[1] = 1, [2] = 2, [4] = 4} => 3104
        return #{1, 2, 3, 4, 5, 6, 7, 8, nil, 10, 11, 12, 13, 14, 15, 16, 17} => 8
        local t, s = {}, '' for i = 1, 12 do t[i] = {key = i % 3, i} end table.sort(t, function(a, b) return a.key < b.key end) for i = 1, 12 do s = s .. t[i][1] .. ' ' end return s .. '.' => 12 9 3 6 1 4 7 10 2 8 11 5 .
    "#,
    );
}

#[test]
fn a_set_ends_at_its_first_bracket_that_no_percent_hides() {
    check(
        r#"
        return ('b]'):match('^[a-%]]*') == '' => true
        return (']$%b'):match('[#-%]]*') => ]$%
        return ('#]'):match('[#-%%]+') => #]
        return ('a-]'):match('[a-]+') => a-
    "#,
    );
}
