use super::calendar::{DAY, Moment, days_to};
use super::*;
use crate::pipeline::number_text;

fn lookup(expression: &Expression) -> impl FnMut(usize) -> Option<Value> {
    |at| match &*expression.names()[at] {
        b"n" => Some(7.0.into()),
        b"digits" => Some(Value::text("12")),
        b"name" => Some(Value::text("Ada Lovelace")),
        b"several" => Some(Value::selection(3.0.into(), Value::text("[3,4]"))),
        MATCHED_TERMS => Some(["ada", "love"].map(Value::text).into_iter().collect()),
        _ => None,
    }
}

fn show(value: &Value) -> String {
    match value {
        Value::Number(number) => String::from_utf8(number_text(*number)).unwrap(),
        Value::Text(text) => format!("'{}'", String::from_utf8_lossy(text)),
        Value::List(items) => items.iter().map(show).collect::<Vec<_>>().join(" "),
        other => format!("{other:?}"),
    }
}

fn result(text: &str) -> String {
    let parsed = Expression::parse(text.as_bytes());
    let value = parsed.and_then(|it| it.evaluate(&mut lookup(&it), &Effort::for_ms(500)));
    value.map_or_else(|error| error.to_string(), |value| show(&value))
}

fn check(cases: &[(&str, &str)]) {
    for (text, wanted) in cases {
        assert_eq!(result(text), *wanted, "{text}");
    }
}

#[test]
fn operators_hold_their_operands_in_order() {
    check(&[
        ("1 + 2 * 3 - 4 / 8", "6.5"),
        ("10 - 3 - 2", "5"),
        ("2^3^2", "512"),
        ("-2^2", "4"),
        ("(1 + 2) * @n % 4", "1"),
        ("@digits * @several", "36"),
        ("1 / 0", "inf"),
        ("0 / 0", "-nan"),
        ("-inf < inf", "1"),
        ("!@n == 8", "1"),
        ("!!@n", "7"),
        ("!(0 || !@n)", "1"),
        ("1 || 0 && 0", "1"),
        ("@n && 'a'", "1"),
        ("0 && @absent", "0"),
        ("@digits > 9", "1"),
        ("@digits > '9'", "0"),
        ("@name == 1", "0"),
        ("NULL < 0", "1"),
        ("case(@n > 5, 'big', @absent)", "'big'"),
        ("case(0, @absent, case(1, 2, 3)) + 1", "3"),
        ("exists(@n) + EXISTS(@absent)", "1"),
        (r#"'it\'s \d'"#, r"'it's \d'"),
    ]);
}

#[test]
fn mistakes_are_named() {
    check(&[
        ("", "SEARCH_EXPR Syntax error at offset 0 near ''"),
        ("1+2", "SEARCH_EXPR Syntax error at offset 1 near '+2'"),
        ("@n >", "SEARCH_EXPR Syntax error at offset 3 near 'n'"),
        ("1 < 2 < 3", "SEARCH_EXPR Syntax error at offset 6 near '2'"),
        ("'open", "SEARCH_EXPR Syntax error at offset 0 near ''"),
        ("info", "SEARCH_EXPR Unknown symbol 'info'"),
        ("none(1)", "SEARCH_EXPR Unknown function name 'none'"),
        ("case(1, 2)", "SEARCH_EXPR Function 'case' expects 3 arguments, but got 2"),
        ("split()", "SEARCH_EXPR Function 'split' expects between 1 and 3 arguments, but got 0"),
        ("@name * 2", "SEARCH_NUMERIC_VALUE_INVALID Invalid numeric value"),
        ("@name < 2", "Error converting string"),
        ("format('%s')", "SEARCH_PARSE_ARGS Not enough arguments for format"),
        ("to_number('x')", "SEARCH_PARSE_ARGS to_number: cannot convert string 'x'"),
    ]);
    assert!(result("@absent > 1").ends_with("consider using EXISTS if applicable for absent"));
}

#[test]
fn nesting_is_limited_and_length_is_not() {
    for opening in ["(", "!", "abs(", "2^"] {
        assert!(result(&opening.repeat(100_000)).ends_with("nested more than 128 deep"));
    }
    assert_eq!(result(&["@n"; 100_000].join(" + ")), "700000");
    assert_eq!(result(&["0"; 100_000].join(" || ")), "0");
}

#[test]
fn an_index_takes_a_comparison_with_a_missing_field_as_false() {
    for (text, is_admitted) in [
        ("@absent != 1", false),
        ("!(@absent == 1)", true),
        ("@absent > 1 || @n > 1", true),
        ("@absent + 1 > 0 || @n > 1", false),
        ("!exists(@absent)", true),
    ] {
        let expression = Expression::parse(text.as_bytes()).unwrap();
        assert_eq!(expression.admits(&mut lookup(&expression)), is_admitted, "{text}");
    }
}

#[test]
fn functions_of_numbers_and_text() {
    check(&[
        ("floor(-1.5) + ceil(0.2) + abs(-3) + sqrt(16) + log2(8) + log(exp(2))", "11"),
        ("sqrt(@name)", "nan"),
        ("upper(@name)", "'ADA LOVELACE'"),
        ("lower(1)", "Null"),
        ("substr(@name, 4, -4)", "'Love'"),
        ("substr(@name, -4, 100)", "'lace'"),
        ("substr(@name, -40, 100)", "''"),
        ("contains('aaaa', 'aa') + startswith(@name, 'Ada') + strlen(@name)", "16"),
        ("format('%s: %s%% %s', @name, 1 / 4, NULL)", "'Ada Lovelace: 0.25% (null)'"),
        ("split(' a, b ,,c')", "'a' 'b' 'c'"),
        ("split('-a-;b', ';', '-')", "'a' 'b'"),
        ("to_str(@n)", "'7'"),
        ("matched_terms()", "'ada' 'love'"),
        ("matched_terms(1)", "'ada'"),
        ("geodistance('13.361389,38.115556', 15.087269, 37.502669)", "166274.26"),
        ("geodistance(3479099956230698, 15.087269, 37.502669)", "166274.25"),
        ("geodistance('0,90', '0,-90') > 2e7", "1"),
        ("geodistance(NULL, '1 2')", "nan"),
    ]);
}

#[test]
fn functions_of_time() {
    check(&[
        ("timefmt(1709210096)", "'2024-02-29T12:34:56Z'"),
        ("timefmt(-1, '%c')", "'Wed Dec 31 23:59:59 1969'"),
        (
            "timefmt(1609459200, '%G-W%V-%u %U %j %-d %^B %r %q')",
            "'2020-W53-5 00 001 1 JANUARY 12:00:00 AM %q'",
        ),
        ("timefmt(inf)", "Null"),
        ("timefmt(month(1709210096))", "'2024-02-01T00:00:00Z'"),
        ("timefmt(day(1709210096) + hour(7300) + minute(61.5))", "'2024-02-29T02:01:00Z'"),
        ("format('%s %s', dayofweek(1709210096), dayofyear(1709210096))", "'4 59'"),
        ("year(-1)", "Null"),
        ("parsetime('2024-02-29T12:34:56Z', '%FT%T%z')", "1709210096"),
        ("parsetime('thursday, 29 FEB 24 12:34:56 pm', '%a, %d %b %y %r')", "1709210096"),
        ("parsetime('2024 60', '%Y %j') == parsetime('2024 09 4', '%Y %W %u')", "1"),
        ("parsetime('2024-13-01', '%F')", "Null"),
    ]);
}

#[test]
fn each_day_follows_the_last() {
    let mut last = Moment::new(days_to(1599, 12, 31) * DAY);
    for days in days_to(1600, 1, 1)..days_to(2401, 1, 1) {
        let next = Moment::new(days * DAY);
        let is_leap = last.year % 4 == 0 && (last.year % 100 != 0 || last.year % 400 == 0);
        let lengths = [31, 28 + i64::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
        let wanted = match (last.month, last.day == lengths[last.month as usize - 1]) {
            (12, true) => (last.year + 1, 1, 1),
            (month, true) => (last.year, month + 1, 1),
            (month, false) => (last.year, month, last.day + 1),
        };
        assert_eq!((next.year, next.month, next.day), wanted);
        last = next;
    }
}
