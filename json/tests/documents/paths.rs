use ruddle_json::{Effort, MAX_DEPTH, Path, PathError, Refusal};

use crate::parse;

fn select(document: &str, path: &str) -> Result<String, Refusal> {
    let document = parse(document);
    let root = document.value();
    let found = Path::parse(path).unwrap().locate(root, &mut Effort::for_document(root))?;
    for (index, value) in found.values().iter().enumerate() {
        assert!(root.at(found.location(index)).unwrap().is_identical(*value));
    }
    Ok(found.values().iter().map(ToString::to_string).collect::<Vec<_>>().join(" "))
}

#[track_caller]
fn check(document: &str, table: &str) {
    for line in table.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (path, expected) = line.split_once(" =>").unwrap();
        assert_eq!(select(document, path).unwrap(), expected.trim(), "{path}");
    }
}

#[test]
fn steps_select_in_the_order_of_the_path_and_then_of_the_document() {
    check(
        r#"{"a": {"a": 1, "b": 2}, "l": [10, 11, 12, 13], "it's": 3, " x": 4, "$y": 5}"#,
        r#"
        $.a.b => 2
        .a.b => 2
        a.b => 2
        ["a"]['b'] => 2
        $y => 5
        $.a['b', "a", 'c', 'b'] => 2 1 2
        $['it\'s', "it's", ' x'] => 3 3 4
        $.a.* => 1 2
        $..a => {"a":1,"b":2} 1
        $..[1] => 11
        $.l[-1] => 13
        $.l[4] =>
        $.l[-9] => 10
        $.l[ 2 , 0 ] => 12 10
        $.l[1:3] => 11 12
        $.l[::2] => 10 12
        $.l[-2:] => 12 13
        $.l[3:1] =>
        $.l[:99999999999999999999:99999999999999999999] => 10
        $.a[0] =>
        $.a[:] =>
        $.l.a =>
        "#,
    );
}

#[test]
fn filters_compare_like_with_like() {
    check(
        r#"{"min": 2, "pair": {"y": 2, "x": 1.0}, "l": [
            {"id": 1, "n": 1, "s": "Émile", "t": ["a", "b"], "p": {"x": 1, "y": 2}},
            {"id": 2, "n": 2.0, "s": "bob7", "t": ["b"], "z": null},
            {"id": 3, "n": "3", "s": "b.b", "ok": true}]}"#,
        r#"
        $.l[?(@.n == 2)].id => 2
        $.l[?@.n >= $.min].id => 2
        $.l[?(@.n != 2)].id => 1 3
        $.l[?(@.n < 1.5 || @.n == "3")].id => 1 3
        $.l[?(@.id == 1 || @.id == 2 && @.n == 9)].id => 1
        $.l[?((@.id == 1 || @.id == 2) && @.n == 2)].id => 2
        $.l[?(@.z)].id => 2
        $.l[?(@.z == null)].id => 2
        $.l[?(@.ok > false)].id => 3
        $.l[?(@.missing != 1)].id => 1 2 3
        $.l[?(@.t[*] == "b")].id => 1 2
        $.l[?(@.t[*] != "a")].id => 2 3
        $.l[?(@.t[?(@ > "a")])].id => 1 2
        $.l[?(@.p == $.pair)].id => 1
        $.pair[?(@ == 2)] => 2
        $.min[?(@ == 2)] =>
        $.l[?(@.s =~ "^b.b")].id => 2 3
        $.l[?(@.s =~ "\\d$")].id => 2
        $.l[?(@.s =~ "(?i)^éMILE")].id => 1
        $.l[?(@.s =~ "^\\w{5}\\b")].id => 1
        $.l[?(@.s =~ @.t[0])].id => 2
        $.l[?(@.s =~ "(")].id =>
        "#,
    );
}

#[test]
fn an_error_says_where_and_what_was_expected() {
    for (path, position, expected) in [
        ("$.", 2, "<string>, '*'"),
        ("a b", 4, "EOI, '..'"),
        ("$[", 2, "'<string>[,<string>,...]', '<number>', ['start:end:steps'], '*'"),
        ("$[0,'a']", 4, "'<number>'"),
        ("$[::0]", 4, "pos_number"),
        ("$[?()]", 4, "single_filter"),
        ("$[?(@.a=2)]", 7, "ge, gt, le, lt, eq, ne, re, and, or, '..'"),
        ("$[?(@==[])]", 7, "decimal, from_current, from_root, boolean_true, boolean_false, null"),
    ] {
        let message = format!(
            "Error occurred at position {position}, Error at position {position}: expected one of \
             the following: {expected}"
        );
        assert_eq!(Path::parse(path).err().unwrap().to_string(), message);
    }
}

#[test]
fn a_path_that_would_run_for_ever_is_refused() {
    let deep = "[0,".repeat(MAX_DEPTH) + "0" + &"]".repeat(MAX_DEPTH);
    let long = format!(r#"["{}"]"#, "a".repeat(100_000));
    let groups = format!(r#"$[?(@ =~ "{}")]"#, "(a)".repeat(100_000));
    for (document, path) in [
        (&deep, "$..*..*..*..*..*..*"),
        (&deep, "$..[?($..[?($..[?($..[?($..[?(@ == 1)])])])])]"),
        (&deep, &format!("${}", "[1,1,1,1]".repeat(30))),
        (&long, r#"$[?(@ =~ "(a{100}){100}b")]"#),
        (&long, r#"$[?(@ =~ "((a{1000}){1000}){1000}")]"#),
        (&long, &groups),
    ] {
        assert_eq!(select(document, path), Err(Refusal::TooCostly), "{path}");
    }
    assert_eq!(select(&long, r#"$[?(@ =~ "^(a+)+b")]"#).unwrap(), "");
    assert_eq!(select(&long, r#"$[?(@ =~ "\\p{Greek}")]"#), Err(Refusal::UnsupportedPattern));
    assert_eq!(Path::parse(&format!("$[?{}", "(".repeat(100_000))).err(), Some(PathError::TooDeep));
}

/// WebAssembly's stack is 1 MB, and the engine needs some of it.
#[test]
fn the_deepest_document_and_path_fit_in_a_small_stack() {
    let work = || {
        let padding = format!(r#""{}","#, "x".repeat(2000)).repeat(40);
        let text = format!("[{padding}").repeat(MAX_DEPTH) + "0" + &"]".repeat(MAX_DEPTH);
        let mut document = parse(&text);
        document.merge(&[40; MAX_DEPTH], parse("1").value(), crate::SEED);
        assert_eq!(document.value().to_string(), text.replace(",0]", ",1]"));
        assert!(!document.value().is_identical(parse(&text).value()));

        let down = "[-1:]".repeat(MAX_DEPTH - 1);
        let path = format!("${down}[?").repeat(31) + "1" + &"]".repeat(31);
        assert_eq!(select(&text, &path), Err(Refusal::TooCostly));
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap().join().unwrap();
}
