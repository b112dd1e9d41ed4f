//! Lua source, and what the libraries parse: JSON, MessagePack, formats, patterns and numbers.

use ruddle_core::Reply;

use super::host::{Host, is_success, split_line};
use super::{Parser, Seeds, samples};

/// Runs a script with an input's first line and its rest as `a` and `b`, and with all of it as `s`.
macro_rules! library {
    ($script:literal, $($seed:expr),*) => {
        Parser { run: |input| run($script, input), seeds: || vec![$($seed.to_vec()),*] }
    };
}

pub const PARSERS: &[Parser] = &[
    Parser { run: source, seeds: scripts },
    Parser { run: source, seeds: || samples::of(EXCESSES) },
    Parser { run: repeated_source, seeds: || samples::of(REPETITIONS) },
    Parser { run: source_in_pieces, seeds: || scripts().into_iter().step_by(16).collect() },
    Parser { run: function_library, seeds: || samples::of(&[LIBRARY]) },
    library!(
        "local value = cjson.decode(s) return {cmsgpack.pack(value), cjson.encode(value), value}",
        br#"{"a":[1,-2.5e3,0x1f,null,true],"\u00e9\ud83d\ude00\n":{"":[[]]}}"#,
        br#"{"map":{"double":1.5,"set":{"a":1}},"err":"x","big_number":"1"}"#
    ),
    library!(
        "pcall(cmsgpack.unpack_limit, s, 2, 1) return cmsgpack.pack(cmsgpack.unpack(s))",
        b"\x82\xa1a\x93\x01\xff\xc0\xcb\x3f\xb9\0\0\0\0\0\0\xdc\0\x01\xc3",
        b"\xdd\0\0\0\x02\xd9\x01a\xdf\0\0\0\x01\xd3\x80\0\0\0\0\0\0\0\xca\x3f\xc0\0\0"
    ),
    library!(
        "pcall(struct.size, a) pcall(struct.pack, a, 1, -2^63, b, 0/0, '7') \
         return struct.pack(a, struct.unpack(a, b))",
        b">bH<i3!4dfxT\n0123456789012345678901234567890123456789",
        b"Bc0sc2 I8\n\x02abcd\0ef01234567"
    ),
    library!(
        "for _ in b:gmatch(a) do end return {b:find(a), b:match(a, -3), b:gsub(a, b), b:gsub(a, {})}",
        b"^(%a+)%s-([^%d%]a-f]?)()%1$\nab xab",
        b"%b()%f[%w].-%z*\n(a(b))c %0 %%"
    ),
    library!(
        "return a:format(tonumber(b) or b, b, -1e308, 2^63, 0/0)",
        b"%5.2f %q %-+#012.99g %x %%\n1.5",
        b"%c%10.3s%e%d%o\n65"
    ),
    library!(
        "return {tostring(tonumber(a, tonumber(b))), bit.tohex(a, b), a:sub(b), a:byte(b), a + 0}",
        b" -0x1.8p3 \n10",
        b"777\n8"
    ),
];

const LIBRARY: &str = "#!lua name=lib\nredis.register_function{function_name='f', description='d', \
    flags={'no-writes'}, callback=function(keys, args) return args end}";

/// Scripts that recurse, grow or collect in the middle of the library's work.
const EXCESSES: &[&str] = &[
    "local m = {} for _, e in ipairs{'index', 'newindex', 'add', 'concat', 'lt', 'eq', 'unm'} do \
     m['__' .. e] = function(a) return (a .. a.x) + -a end end \
     return pcall(function() return setmetatable({}, m).x end)",
    "local function f(s) return (s:gsub('.', f)) end return pcall(f, 'ab')",
    "local function f() table.sort({3, 2, 1}, f) end return xpcall(f, f)",
    "local function f() return coroutine.wrap(f)() end return pcall(f)",
    "local function f() return load(f) end return pcall(f)",
    "local function f(...) return 1 + f(1, ...) end return pcall(f)",
    "local t = {} for i = 1, 40 do t[i] = i .. '' end \
     table.sort(t, function(a, b) t[#t] = {} collectgarbage() return #a < #b end) return t",
    "local weak, c = setmetatable({}, {__mode = 'kv'}), coroutine.wrap(function(a) \
     local b = {a} coroutine.yield(function() return b end) end) weak[{}] = c {} \
     local f = select(2, next(weak)) c = nil collectgarbage() return f and f()",
    "local t = {a = 1, b = 2, 3} for k in pairs(t) do t[k] = nil collectgarbage() end return #t",
    "local s = 'x' return pcall(function() while true do s = s .. s end end)",
    "local t return pcall(function() while true do t = {t, function() return t end} end end)",
    "return ('a'):rep(20):find(('a*'):rep(3) .. 'b')",
];

/// For [`repeated_source`].
const REPETITIONS: &[&str] = &[
    "190\nreturn \n(\n1\n)",
    "190\nreturn \n{\n\n}",
    "190\nlocal a = 1 return \n- \na\n + a",
    "90\nlocal a = 'x' return \na .. \na\n or a",
    "60\nlocal a = 1 return \n(function() local b@ = a return \nb0\n end)()",
    "60\n\nfor i = 1, 1 do if i then \nbreak\n end end",
    "190\n\nlocal a@ = @ \nreturn a0\n",
    "240\nreturn select(2\n, @\n)\n",
    "3000\nlocal t = {} t.t = t return #t\n.t\n\n",
    "3000\nlocal a = 0 if a then \nelseif a == @ and a or a then \nend\n",
    "20000\nlocal t = {\n@.5, 'k@', \n} return #t + 0.25, t.last\n",
    "3000\nlocal n = 0 repeat \nn = n + @ \nuntil n\n",
    "3000\nreturn 0.\n0\n1e3\n0",
    "3000\nreturn [\n=\n[text]\n=\n]",
];

macro_rules! cases_of {
    ($($name:literal)*) => {
        [$(include_str!(concat!("../../../../tests/scripts/", $name, ".txt"))),*]
    };
}

fn scripts() -> Seeds {
    let files = cases_of!("bit" "cjson" "cmsgpack" "conversions" "lua" "redis" "struct");
    let cases = files.into_iter().flat_map(|file| file.split("\n--> "));
    let scripts = cases.filter_map(|case| Some(case.split_once('\n')?.1));
    scripts.chain(["#!lua flags=no-writes,allow-stale\nreturn 1"]).map(Vec::from).collect()
}

fn source(script: &[u8]) -> bool {
    evaluate(Host::new(""), script)
}

/// Whatever becomes of a script, the next one runs, and the collector finds all in order.
fn evaluate(mut host: Host, script: &[u8]) -> bool {
    let inputs: [&[u8]; _] = [b"2", b"k", b"l", b"2.5", b"-3", b"text", b"[1]", b"abc", b">hd"];
    let reply = host.call_words(&[&[b"EVAL", script], &inputs[..]].concat());
    host.call("CONFIG SET busy-reply-threshold 0");
    let next = b"local t = {ARGV[1]:upper()} collectgarbage() return t[1] .. #t";
    assert_eq!(host.call_words(&[b"EVAL", next, b"0", b"a"]), Reply::Bulk(b"A1".into()));
    is_success(&reply)
}

/// Source far deeper or longer than its input, whose lines are a count, a head, an opening, a middle,
/// a closing and a tail. The opening and the closing are repeated, with each `@` as their number.
fn repeated_source(input: &[u8]) -> bool {
    const MOST_BYTES: usize = 1 << 20;
    let mut lines = input.splitn(6, |&byte| byte == b'\n');
    let [count, head, opening, middle, closing, tail] =
        [(); _].map(|()| lines.next().unwrap_or(&[]));
    let Ok(count) = String::from_utf8_lossy(count).parse::<usize>() else { return false };
    let repeated = |line: &[u8]| {
        let parts: Vec<_> = line.split(|&byte| byte == b'@').collect();
        let copies =
            (0..count.min(MOST_BYTES)).map(|number| parts.join(number.to_string().as_bytes()));
        copies.flatten().take(MOST_BYTES).collect::<Vec<_>>()
    };
    let script = [head, &repeated(opening), middle, &repeated(closing), tail].concat();
    evaluate(Host::new("lua-memory-limit=80mb"), &script)
}

/// Any bytes compile, or fail to, in the same way when a reader gives them one at a time.
fn source_in_pieces(input: &[u8]) -> bool {
    let script = b"local text, at = ARGV[1], 0 \
        local function read() at = at + 1 return text:sub(at, at) end \
        local whole, fault = loadstring(text, 'name') \
        return {fault or 'none', select(2, load(read, 'name')) or 'none'}";
    let reply = Host::new("busy-reply-threshold=0").call_words(&[b"EVAL", script, b"0", input]);
    let Reply::Array(faults) = reply else { panic!("{reply}") };
    assert_eq!(faults[0], faults[1]);
    faults[0] == Reply::Bulk(b"none".into())
}

fn function_library(code: &[u8]) -> bool {
    let mut host = Host::new("");
    host.call_words(&[b"FUNCTION", b"LOAD", code]);
    is_success(&host.call("FUNCTION LIST;FCALL f 1 k a"))
}

fn run(script: &str, input: &[u8]) -> bool {
    let (script, (a, b)) = (format!("local s, a, b = unpack(ARGV) {script}"), split_line(input));
    is_success(&Host::new("").call_words(&[b"EVAL", script.as_bytes(), b"0", input, a, b]))
}
