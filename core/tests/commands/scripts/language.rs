//! Lua's own library as scripts meet it. The replies are Redis's.

use super::{check_scripts, eval};
use crate::support::Session;

#[test]
fn patterns() {
    check_scripts(
        &mut Session::new(),
        r#"
        return {('a.b'):find('.', 1, true), ('key:12'):find('(%a+):()', -6)} => [2, 1, 4, "key", 5]
        return {('a]'):match('[]]'), ('x-1'):match('[%a-]+'), ('f(a(b))'):match('%b()')} => ["]", "x-", "(a(b))"]
        return {(' ab '):match('^%s*(.-)%s*$'), ('abab'):match('(ab?)%1'), ('a bc'):match('%f[%w]%w%w')} => ["ab", "ab", "bc"]
        local t = {} for part in ('a,,b'):gmatch('[^,]*') do t[#t + 1] = part end return t => ["a", "", "", "b", ""]
        return {('abc'):gsub('', '-')} => ["-a-b-c-", 4]
        return {('abc'):gsub('(%w)()', '%2%0%-', 2)} => ["2a-3b-c", 2]
        return {('abc'):gsub('%w', {a = 1, b = false}), (('abc'):gsub('^%w', string.upper))} => ["1bc", "Abc"]
        return ('a'):match('[a') => (error) ERR user_script:1: malformed pattern (missing ']') @1
        return ('a'):match('(a') => (error) ERR user_script:1: unfinished capture @1
        return ('a'):gsub('a', '%2') => (error) ERR user_script:1: invalid capture index @1
    "#,
    );
}

#[test]
fn formats() {
    check_scripts(
        &mut Session::new(),
        r#"
        return ('%5.3d|%-3d|%+04d|%#x|%x|%c|%%'):format(7, 7, 7, 255, -1, 65) => "  007|7  |+007|0xff|ffffffffffffffff|A|%"
        return ('%.0f %g %g %.17g %#g %8.2E'):format(2.5, 999999.5, 1e-4, 0.1, 1, 1234) => "2 1e+06 0.0001 0.10000000000000001 1.00000 1.23E+03"
        return ('%3s|%.2s|%q'):format('a', 'abc', 'a\0') => "  a|ab|\"a\\000\""
        return ('%100d'):format(1) => (error) ERR user_script:1: invalid format (width or precision too long) @1
    "#,
    );
}

#[test]
fn numbers_strings_and_tables() {
    check_scripts(
        &mut Session::new(),
        r#"
        return {tonumber('12'), tonumber(' 0x1F '), tonumber('1e2'), tonumber(10, '16'), tonumber('x') == nil} => [12, 31, 100, 16, 1]
        return {tostring(-12), tostring(1e14), tostring(0.5), tostring(cjson.null)} => ["-12", "1e+14", "0.5", "userdata: (nil)"]
        return {('abc'):sub(-2), ('abc'):sub(2, -5), ('ab'):rep(2), ('aB'):reverse():upper(), ('abc'):byte(2, 9)} => ["bc", "", "abab", "BA", 98, 99]
        local t = {1, 2, 3} table.insert(t, 1, 0) table.remove(t, 9) return {table.remove(t, 2), table.concat(t, ',')} => [1, "0,2,3"]
        return {select('#', 1, nil), select(-1, 'a', 'b'), select('2', 'a', 'b')} => [2, "b", "b"]
        local next = coroutine.wrap(function(a) return redis.call('ECHO', coroutine.yield(a + 1)) end) return {next(1), next('z')} => [2, "z"]
        local i = 0 return load(function() i = i + 1 return ({'return ', '7'})[i] end)() => 7
    "#,
    );
}

#[test]
fn hexadecimal_is_read_only_where_it_is_a_number() {
    let script = "local a0x1 = 0XfF --[=[ ' ]] ]=] return {a0x1, 0x100000000, 'a' .. 0x10, -- '\n\
                  '0x1\\'0x2', \"'0x3\", [[0x4]], [=[]]0x5]=], 1e-0 + 0x1}";
    let expected = r#"[255, 4294967296, "a16", "0x1\'0x2", "\'0x3", "0x4", "]]0x5", 2]"#;
    assert_eq!(eval(&mut Session::new(), script), expected);
}

#[test]
fn a_long_concatenation_keeps_its_order_its_jumps_and_its_names() {
    check_scripts(
        &mut Session::new(),
        r#"
        local t = {} for i = 1, 3 do if i ~= 2 then t[#t + 1] = i .. 'a' .. 'b' .. (i == 1 and 'x' or 'y') .. 'c' .. 'd' .. 'e' .. 'f' .. i end end return t => ["1abxcdef1", "3abycdef3"]
        local a = 'a' a = a .. a .. a .. a .. a .. a local z return z .. a => (error) ERR user_script:1: attempt to concatenate local 'z' (a nil value) @1
    "#,
    );
}

#[test]
fn random_numbers_follow_the_seed() {
    let [first, second] = [(); 2].map(|()| {
        let mut session = Session::new();
        [(); 2].map(|()| eval(&mut session, "return math.random(1e9)"))
    });
    assert_eq!(first, second);
    assert_ne!(first[0], first[1]);
    check_scripts(
        &mut Session::new(),
        "math.randomseed(7) return {math.random(100), math.random(5, 9)} => [27, 8]",
    );
}
