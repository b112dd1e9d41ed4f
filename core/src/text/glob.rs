//! Redis's glob patterns: `*`, `?`, `[a-z]`, `[^abc]` and `\` to escape.

/// As in Redis, a pattern that needs more runs of stars than this matches nothing.
const MAX_STARS: usize = 1000;

/// Takes time in proportion to the product of the two lengths at worst. Only the latest `*` is
/// ever retried: whatever an earlier one could swallow, that one can too.
pub fn glob_matches(pattern: &[u8], text: &[u8]) -> bool {
    let (mut pattern, mut text) = (pattern, text);
    let (mut retry, mut stars) = (None, 0);
    while let [byte, rest @ ..] = text {
        if let [b'*', after_star @ ..] = pattern {
            stars += usize::from(!after_star.starts_with(b"*"));
            if after_star.is_empty() || stars > MAX_STARS {
                return after_star.is_empty();
            }
            pattern = after_star;
            retry = Some((after_star, rest));
        } else if let Some(remaining) = match_one(pattern, *byte) {
            (pattern, text) = (remaining, rest);
        } else if let Some((after_star, next)) = retry {
            (pattern, text) = (after_star, next);
            retry = next.get(1..).map(|later| (after_star, later));
        } else {
            return false;
        }
    }
    pattern.iter().all(|&byte| byte == b'*')
}

/// The rest of the pattern, if its first element matches `byte`.
fn match_one(pattern: &[u8], byte: u8) -> Option<&[u8]> {
    match pattern {
        [] => None,
        [b'?', rest @ ..] => Some(rest),
        [b'[', b'^', class @ ..] => match_class(class, byte, false),
        [b'[', class @ ..] => match_class(class, byte, true),
        [b'\\', literal, rest @ ..] | [literal, rest @ ..] => (*literal == byte).then_some(rest),
    }
}

fn match_class(mut class: &[u8], byte: u8, wanted: bool) -> Option<&[u8]> {
    let mut found = false;
    loop {
        let (from, to, rest) = match class {
            [b'\\', literal, rest @ ..] => (literal, literal, rest),
            // A class that is never closed ends with the pattern.
            [b']', rest @ ..] | rest @ [] => return (found == wanted).then_some(rest),
            [from, b'-', to, rest @ ..] => (from, to, rest),
            [literal, rest @ ..] => (literal, literal, rest),
        };
        found |= (from.min(to)..=from.max(to)).contains(&&byte);
        class = rest;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_as_documented() {
        for (pattern, text, expected) in [
            ("h?llo", "hello", true),
            ("h*llo", "hllo", true),
            ("h*llo", "hellollo", true),
            ("h*llo", "hellox", false),
            ("h[ae]llo", "hillo", false),
            ("h[^e]llo", "hallo", true),
            ("h[b-a]llo", "hallo", true),
            ("h\\*", "h*", true),
            ("h\\*", "hi", false),
            ("h[\\]]", "h]", true),
            ("h[ai", "hi", true),
            ("a\\", "a\\", true),
            ("*", "", true),
            ("", "a", false),
        ] {
            assert_eq!(glob_matches(pattern.as_bytes(), text.as_bytes()), expected, "{pattern}");
        }
    }

    #[test]
    fn stars_have_a_limit() {
        assert!(glob_matches("*?".repeat(1_000).as_bytes(), &[b'a'; 2_000]));
        assert!(!glob_matches("*?".repeat(1_001).as_bytes(), &[b'a'; 2_000]));
    }

    #[test]
    fn many_stars_do_not_backtrack_exponentially() {
        let pattern = "a*".repeat(200) + "b";
        assert!(!glob_matches(pattern.as_bytes(), &[b'a'; 5_000]));
    }
}
