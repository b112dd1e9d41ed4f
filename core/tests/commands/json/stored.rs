//! Documents in DUMP payloads, in each of RedisJSON's forms.

use ruddle_core::Reply;

use crate::support::Session;

/// A module's value, and all of the ID of `ReJSON-RL` but its version.
const HEAD: &[u8] = b"\x07\x81\x45\xe2\x52\x38\xdf\x91\x2c";

/// What JSON.GET gives after a restore of these fields.
fn restore(version: u8, fields: &[u8]) -> Result<String, String> {
    // The end of the fields, an RDB version, and a checksum that stands for none.
    let payload = [HEAD, &[version], fields, b"\0\x0b\0", &[0; 8]].concat();
    let mut session = Session::new();
    let escaped: String = payload.iter().map(|byte| format!("\\x{byte:02x}")).collect();
    match session.call(&format!("RESTORE k 0 \"{escaped}\"")) {
        Reply::Error(text) => Err(String::from_utf8(text).unwrap()),
        _ => Ok(session.strings("JSON.GET k").concat()),
    }
}

fn string(bytes: &[u8]) -> Vec<u8> {
    [&[0x05, 0x40 | (bytes.len() >> 8) as u8, bytes.len() as u8], bytes].concat()
}

fn from_hex(digits: &str) -> Vec<u8> {
    let digits: Vec<_> = digits.chars().filter_map(|digit| digit.to_digit(16)).collect();
    digits.chunks(2).map(|pair| (pair[0] << 4 | pair[1]) as u8).collect()
}

#[test]
fn writes_version_3_with_a_mark_before_each_narrow_float() {
    let mut session = Session::new();
    session.call(r#"JSON.SET k $ '{"v": [1.5, 2]}' FPHA FP16"#);
    let Reply::Bulk(dump) = session.call("DUMP k") else { panic!() };
    assert_eq!(dump[..dump.len() - 10], [HEAD, b"\x03\x05\x11{\"v\":[\t1.5,\t2.0]}\0"].concat());
    assert_eq!(restore(3, &string(b"[\t0.0999755859375]")).unwrap(), "[0.1]");
    assert_eq!(restore(3, &string(b"[0.0999755859375]")).unwrap(), "[0.0999755859375]");
}

#[test]
fn reads_what_redis_8_8_writes() {
    let document = r#"{"s":"é\n","t":true,"z":null,"i":[-1,300,70000],"u":[200,255],"big":18446744073709551615,"f":[0.1,1e300],"h":1.5,"n":-70000,"e":[],"o":{"m":[1,"x",{}]}}"#;
    let cbor = "ab 6173 63c3a90a 6174 f5 617a f6 6169 d84e4cffffffff2c01000070110100 6175 d84042c8ff \
        63626967 1bffffffffffffffff 6166 d856509a9999999999b93f9c7500883ce4377e 6168 f93e00 \
        616e 3a0001116f 6165 80 616f a1616d83016178a0";
    assert_eq!(restore(4, &string(&from_hex(cbor))).unwrap(), document);
    for narrow in ["d854 44 662e00c1", "da00010000 44 cd3d20c0", "d855 48 cdcccc3d000020c0"] {
        assert_eq!(restore(4, &string(&from_hex(narrow))).unwrap(), "[0.1,-2.5]");
    }
}

#[test]
fn reads_what_older_versions_wrote() {
    let text = string(b"[1]");
    assert_eq!(restore(2, &[&text, &b"\x02\x00"[..]].concat()).unwrap(), "[1]");
    assert_eq!(restore(2, &[&text, &b"\x02\x01\x05\x01i\x05\x01p"[..]].concat()).unwrap(), "[1]");
    // An object, an array with an integer, a float, a boolean and a null, and a string.
    let nodes = "0220 0202  024080 050161 024040 0204 \
        0208 0281ffffffffffffffff  0204 04000000000000f83f  0210 050131  0201 \
        024080 050162 0202 050178";
    assert_eq!(restore(0, &from_hex(nodes)).unwrap(), r#"{"a":[-1,1.5,true,null],"b":"x"}"#);
}

#[test]
fn refuses_what_is_malformed_or_too_deep() {
    let cbor = |digits: &str| (4, string(&from_hex(digits)));
    for (version, fields) in [
        (3, string(b"[1")),
        (3, string(b"\"\xff\"")),
        cbor("9bffffffffffffffff 01"),
        cbor("01 01"),
        cbor("a1 01 01"),
        cbor("f97c00"),
        cbor("d856 41 00"),
        cbor(&("81".repeat(9000) + "01")),
        (0, from_hex(&("024040 0201".repeat(200) + "0201"))),
        (0, from_hex("0220 0201 0201")),
    ] {
        assert_eq!(restore(version, &fields).unwrap_err(), "ERR Bad data format");
    }
    assert!(restore(5, &string(b"1")).unwrap_err().ends_with("'ReJSON-RL', version 5"));
}
