//! Lua source, and what the libraries parse: JSON, MessagePack, formats, patterns and numbers.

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
    let inputs: [&[u8]; _] = [b"2", b"k", b"l", b"2.5", b"-3", b"text", b"[1]", b"abc", b">hd"];
    is_success(&Host::new("").call_words(&[&[b"EVAL", script], &inputs[..]].concat()))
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
