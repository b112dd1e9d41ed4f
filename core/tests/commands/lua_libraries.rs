//! What cjson, cmsgpack and struct do across scripts and under the memory limit. Their replies to
//! single scripts are in `tests/scripts`.

use crate::support::{Session, check};

#[test]
fn settings_of_cjson_outlive_a_script_until_a_flush() {
    check(
        r#"
        EVAL "return cjson.encode_number_precision(2)" 0 => 2
        EVAL "return {cjson.encode(1/3), cjson.new().encode(1/4096)}" 0 => ["0.33", "0.000244140625"]
        SCRIPT FLUSH => OK
        EVAL "return cjson.encode(1/3)" 0 => "0.33333333333333"
        "#,
    );
}

fn with_little_memory(script: &str) -> String {
    let mut session = Session::new();
    session.run("CONFIG SET lua-memory-limit 2mb => OK");
    session.call(&format!("EVAL \"{}\" 0", script.replace('\n', " "))).to_string()
}

#[test]
fn decoded_values_survive_the_collection_of_far_more_than_the_limit() {
    let script = "
        local json, kept = cjson.new(), {}
        json.encode_number_precision(3)
        local padding = ('.'):rep(5000)
        for i = 1, 1000 do
            local record = {id = {'n' .. i}, padding = padding .. i}
            record = cmsgpack.unpack(cmsgpack.pack(json.decode(json.encode(record))))
            kept[i] = {record.id, (struct.unpack('s', struct.pack('s', record.id[1] .. '!')))}
        end
        for i, pair in ipairs(kept) do
            assert(pair[1][1] == 'n' .. i and pair[2] == 'n' .. i .. '!')
        end
        return json.encode(1/3)";
    assert_eq!(with_little_memory(script), r#""0.333""#);
}

#[test]
fn a_small_input_cannot_expand_beyond_the_memory_limit() {
    for script in [
        "return #cjson.decode('[' .. ('{},'):rep(100000) .. '1]')",
        "return #cjson.decode('[' .. ('1,'):rep(300000) .. '1]')",
        "local c = cjson.new() c.encode_sparse_array(false, 0) return #c.encode({[2^30] = 1})",
        "local t = {} for i = 1, 9 do t[i] = t end return #cmsgpack.pack(t)",
        "return #cmsgpack.unpack(string.char(221, 0, 9, 0, 0) .. string.char(144):rep(300000))",
        "local s = ('a'):rep(500000) return #struct.pack('sssss', s, s, s, s, s)",
    ] {
        let reply = with_little_memory(script);
        assert!(reply.contains("not enough memory"), "{script} gave {reply}");
    }
}
