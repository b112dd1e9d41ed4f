use super::*;
use crate::schema::TagOptions;

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into()
}

fn terms(language: Language, input: &str) -> Vec<String> {
    let mut terms = Vec::new();
    Tokenizer::new(language, &StopWords::default()).tokenize(input.as_bytes(), |token| {
        assert_eq!(token.position as usize, terms.len() + 1);
        terms.push(text(token.term));
    });
    terms
}

#[test]
fn punctuation_parts_words_unless_it_is_escaped() {
    let english = |input| terms(Language::English, input);
    assert_eq!(
        english("The Quick-brown fox_2, it's 3.5"),
        ["quick", "brown", "fox_2", "s", "3", "5"]
    );
    assert_eq!(
        english(r"users\.u\-1 a\ b c\\d e\\-f \Z\"),
        ["users.u-1", "a b", r"c\d", r"e\", "f", "z"]
    );
    assert_eq!(english("one\ntwo\tthree\0four"), ["onetwo", "three", "four"]);
    assert_eq!(english("ÜBER ΟΔΟΣ İ"), ["über", "οδοσ", "i̇"]);
    assert_eq!(english(""), [""]);
    assert!(english(" the, \n").is_empty());
}

#[test]
fn a_token_knows_where_it_was_written() {
    let mut found = Vec::new();
    let stop_words = StopWords::new([&b"ONE"[..]]);
    Tokenizer::new(Language::English, &stop_words).tokenize(b"one the T\\-\xffo", |token| {
        found.push((token.term.to_vec(), token.span));
    });
    assert_eq!(found, [(b"the".to_vec(), 4..7), (b"t-\xffo".to_vec(), 8..13)]);
}

#[test]
fn chinese_is_cut_into_the_fewest_words() {
    let words = terms(Language::Chinese, "学生的朋友，用Redis8和a\\-b。");
    assert_eq!(words, ["学生", "的", "朋友", "用", "redis8", "和", "a-b"]);
    assert_eq!(terms(Language::Chinese, "北京和音乐"), ["北京", "和", "音乐"]);
    assert_eq!(terms(Language::Chinese, "朋友和"), ["朋友", "和"]);
    assert_eq!(terms(Language::Chinese, "研究生命"), ["研究", "生命"]);
}

#[test]
fn without_a_dictionary_each_ideograph_is_a_word() {
    let (input, mut words) = ("朋友。ok好", Vec::new());
    chinese::split(input.as_bytes(), false, &mut |span| words.push(&input[span]));
    assert_eq!(words, ["朋", "友", "ok", "好"]);
}

/// Later versions of Snowball stem the first five otherwise, and earlier ones the rest.
#[test]
fn stems_are_those_of_snowball_2_1() {
    for (language, word, stem) in [
        ("english", "added", "ad"),
        ("dutch", "aaltjes", "aaltjes"),
        ("german", "abgebürstet", "abgeburstet"),
        ("swedish", "anbudet", "anbudet"),
        ("spanish", "evaluacion", "evaluacion"),
        ("RUSSIAN", "варёный", "варен"),
        ("french", "aïe", "aï"),
        ("finnish", "00", "00"),
    ] {
        let language = Language::from_name(language.as_bytes()).unwrap();
        assert_eq!(text(&language.stem(word.as_bytes()).unwrap()), stem);
    }
    assert_eq!(Language::English.stem_term(b"running").unwrap(), b"+run");
    assert_eq!(Language::English.stem_term(b"run"), None);
}

#[test]
fn tagalog_words_lose_their_affixes() {
    for (words, root) in [
        ("kain kumain kumakain kinain kainin", "kain"),
        ("magluto nagluluto", "luto"),
        ("basa basahin bumabasa", "basa"),
        ("alis umalis aalis", "alis"),
        ("mata", "mata"),
    ] {
        words.split(' ').for_each(|word| assert_eq!(tagalog::stem(word), root));
    }
}

#[test]
fn words_that_sound_alike_share_a_term() {
    for (words, code) in [
        ("john jon jean", "<JN"),
        ("smith smyth", "<SM0"),
        ("schmidt", "<XMT"),
        ("knight night", "<NT"),
        ("philip filip", "<FLP"),
        ("laugh", "<LF"),
        ("character", "<KRKT"),
        ("xavier", "<SF"),
    ] {
        for word in words.split(' ') {
            assert_eq!(text(&sound_term(word.as_bytes()).unwrap()), code, "{word}");
        }
    }
    assert_eq!(sound_term(b"123"), None);
}

#[test]
fn tags_are_trimmed_and_folded() {
    let tags = |value: &str, separator, is_case_sensitive, indexes_empty| {
        let (options, mut tags) = (TagOptions { separator, is_case_sensitive }, Vec::new());
        split_tags(value.as_bytes(), &options, indexes_empty, &mut Vec::new(), |tag| {
            tags.push(text(tag));
        });
        tags
    };
    assert_eq!(tags(" New York ,,É ", Some(b','), false, false), ["new york", "é"]);
    assert_eq!(tags("A; ;", Some(b';'), true, true), ["A", "", ""]);
    assert_eq!(tags(" a,B ", None, false, false), [" a,b "]);
}

#[test]
fn sort_keys_ignore_every_difference_of_case() {
    assert_eq!(text(&fold_for_sorting("Straße ẞ ΟΔΟς".as_bytes())), "strasse ss οδοσ");
}

fn distance(a: &[char], b: &[char]) -> usize {
    let ([x, a_rest @ ..], [y, b_rest @ ..]) = (a, b) else { return a.len() + b.len() };
    let replaced = distance(a_rest, b_rest) + usize::from(x != y);
    replaced.min(distance(a_rest, b).min(distance(a, b_rest)) + 1)
}

fn fits(pattern: &[char], text: &[char]) -> bool {
    match (pattern, text) {
        (['*', rest @ ..], _) => (0..=text.len()).any(|skipped| fits(rest, &text[skipped..])),
        ([wanted, rest @ ..], [got, after @ ..]) => {
            ['?', *got].contains(wanted) && fits(rest, after)
        }
        _ => pattern.is_empty() && text.is_empty(),
    }
}

#[test]
fn matchers_agree_with_their_definitions() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut word = |letters: &[char]| -> (Vec<char>, Vec<u8>) {
        let word: Vec<char> =
            (0..random.usize(..6)).map(|_| letters[random.usize(..letters.len())]).collect();
        (word.clone(), String::from_iter(word).into())
    };
    for round in 0..200 {
        let ((wanted, text), limit) = (word(&['a', 'é', 'è', '*', '?']), round % 4 + 1);
        let wildcard = Pattern { kind: PatternKind::Wildcard, text: text.clone() };
        let fuzzy = Pattern { kind: PatternKind::Fuzzy(limit), text };
        let mut fuzzy = fuzzy.matcher();
        for _ in 0..30 {
            let (letters, term) = word(&['a', 'é', 'è']);
            assert_eq!(fuzzy.matches(&term), distance(&wanted, &letters) <= limit.into());
            assert_eq!(wildcard.matcher().matches(&term), fits(&wanted, &letters));
            assert!(!fits(&wanted, &letters) || term.starts_with(wildcard.start()));
        }
    }
}
