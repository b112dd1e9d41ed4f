//! Random queries on an index that keeps changing, against a reading of every document.

use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;
use ruddle_search::document::{Document, Hash};
use ruddle_search::index::{Definition, Index};
use ruddle_search::matching::{Matches, Settings};
use ruddle_search::query::{self, Context};
use ruddle_search::schema::Schema;
use ruddle_search::{Code, Effort, Result, Words};

#[derive(Clone)]
struct Fields(BTreeMap<&'static str, String>);

impl Hash for Fields {
    fn get(&self, name: &[u8]) -> Option<&[u8]> {
        self.0.get(str::from_utf8(name).ok()?).map(String::as_bytes)
    }
}

impl Fields {
    fn words(&self, name: &str) -> Vec<&str> {
        self.0.get(name).map_or(Vec::new(), |text| text.split([' ', ',']).collect())
    }
}

fn index() -> Index {
    let words = "SCHEMA title TEXT body TEXT tags TAG INDEXMISSING n NUMERIC SORTABLE".split(' ');
    let schema = Schema::parse(Words(&words.map(str::as_bytes).collect::<Vec<_>>())).unwrap();
    Index::new(Definition { schema: Arc::new(schema), synonyms: Arc::default() }, [1, 2, 3, 4])
}

/// A few are in most documents, and many are in none or one.
fn word(rng: &mut Rng) -> String {
    let bound = 1 << rng.u8(1..11);
    format!("wo{}", rng.u32(..bound))
}

fn document(rng: &mut Rng) -> Fields {
    let mut words = |most, between: &str| {
        (0..rng.u8(1..most)).map(|_| word(rng)).collect::<Vec<_>>().join(between)
    };
    let mut fields =
        vec![("title", words(4, " ")), ("body", words(12, " ")), ("tags", words(4, ","))];
    fields.push(("n", rng.i8(-20..20).to_string()));
    fields.retain(|_| rng.u8(..8) > 0);
    Fields(fields.into_iter().collect())
}

type Test = Box<dyn Fn(&Fields) -> bool>;

fn random_query(rng: &mut Rng, depth: u8) -> (String, Test) {
    let (one, other) = (word(rng), word(rng));
    let all = |it: &Fields| [it.words("title"), it.words("body")].concat().join(" ");
    let position = move |it: &Fields, word: &str| -> Vec<usize> {
        all(it).split(' ').enumerate().filter(|it| it.1 == word).map(|it| it.0).collect()
    };
    match rng.u8(..if depth == 0 { 8 } else { 14 }) {
        0 => (one.clone(), Box::new(move |it| !position(it, &one).is_empty())),
        1 => (format!("@body:{one}"), Box::new(move |it| it.words("body").contains(&&*one))),
        2 => (
            format!("{one}*"),
            Box::new(move |it| format!(" {}", all(it)).contains(&format!(" {one}"))),
        ),
        3 => {
            let text = format!("@tags:{{{one}|{other}}}");
            (
                text,
                Box::new(move |it| it.words("tags").iter().any(|&tag| tag == one || tag == other)),
            )
        }
        4 => {
            let (min, max) = (rng.i8(-20..0), rng.i8(0..20));
            let is_within = move |n: &String| (min + 1..=max).contains(&n.parse().unwrap());
            (format!("@n:[({min} {max}]"), Box::new(move |it| it.0.get("n").is_some_and(is_within)))
        }
        5 => ("ismissing(@tags)".into(), Box::new(|it| !it.0.contains_key("tags"))),
        6 => {
            let text = format!("\"{one} {other}\"");
            (
                text,
                Box::new(move |it| format!(" {} ", all(it)).contains(&format!(" {one} {other} "))),
            )
        }
        7 => {
            let slop = rng.usize(..4);
            let text = format!("({one} {other})=>{{$slop:{slop}}}");
            let is_near = move |a: &usize, b: &usize| (1..=slop + 1).contains(&a.abs_diff(*b));
            let test = move |it: &Fields| {
                position(it, &one)
                    .iter()
                    .any(|a| position(it, &other).iter().any(|b| is_near(a, b)))
            };
            (text, Box::new(test))
        }
        kind => {
            let ((left, first), (right, second)) =
                (random_query(rng, depth - 1), random_query(rng, depth - 1));
            match kind {
                8 | 9 => {
                    (format!("({left}) ({right})"), Box::new(move |it| first(it) && second(it)))
                }
                10 | 11 => {
                    (format!("({left})|({right})"), Box::new(move |it| first(it) || second(it)))
                }
                12 => (format!("-({left})"), Box::new(move |it| !first(it))),
                _ => (format!("({left}) ~({right})"), first),
            }
        }
    }
}

fn find(index: &Index, text: &str, effort: &Effort) -> Result<Vec<String>> {
    let context = Context {
        schema: index.schema(),
        stop_words: None,
        synonyms: &index.definition().synonyms,
        language: Default::default(),
        dialect: 2,
        parameters: &Default::default(),
        is_verbatim: false,
        expander: Default::default(),
        has_slop_or_order: false,
    };
    let mut root = query::parse(text.as_bytes(), &context)?;
    query::prepare(&mut root, &context)?;
    let mut hits = Matches::new(index, &root, Settings::default(), effort)?.all(true)?;
    let keys = hits.iter().map(|hit| String::from_utf8_lossy(index.key(hit.doc)).into_owned());
    let mut keys: Vec<_> = keys.collect();
    keys.sort();

    let best = Matches::new(index, &root, Settings::default(), effort)?.best(5)?;
    hits.sort_by(|one, other| other.score.total_cmp(&one.score));
    assert_eq!(best, (hits.len(), hits[..hits.len().min(5)].into()), "{text}");
    Ok(keys)
}

#[test]
fn queries_find_what_a_scan_does_while_documents_come_and_go() {
    let (mut rng, mut index, mut model) = (Rng::with_seed(7), index(), BTreeMap::new());
    let (mut during_sweeps, mut found) = (0, 0);
    for round in 0..6000 {
        let key = format!("k{}", rng.u16(..400));
        if rng.u8(..10) < if round / 1500 == 2 { 8 } else { 2 } {
            index.remove(key.as_bytes());
            model.remove(&key);
        } else {
            let fields = document(&mut rng);
            index.put(key.as_bytes(), Document::Hash(&fields), None);
            model.insert(key, fields);
        }
        if round % 30 == 0 || index.is_sweeping() && round % 3 == 0 {
            let (text, test) = random_query(&mut rng, 2);
            let expected: Vec<_> =
                model.iter().filter(|it| test(it.1)).map(|it| it.0.clone()).collect();
            assert_eq!(find(&index, &text, &Effort::for_ms(0)).unwrap(), expected, "{text}");
            during_sweeps += usize::from(index.is_sweeping());
            found += expected.len();
        }
    }
    assert!(during_sweeps > 50 && found > 10_000, "{during_sweeps} {found}");
}

#[test]
fn memory_follows_the_documents() {
    let (mut rng, mut index) = (Rng::with_seed(8), index());
    let empty = index.heap_bytes();
    let mut write = |index: &mut Index, count: u32| {
        for number in 0..count {
            let mut fields = document(&mut rng);
            fields.0.insert("title", format!("once{}", rng.u64(..)));
            index.put(&number.to_le_bytes(), Document::Hash(&fields), Some(number.into()));
        }
    };
    write(&mut index, 3000);
    let full = index.heap_bytes();
    (0..4).for_each(|_| write(&mut index, 3000));
    assert!(index.heap_bytes() < 2 * full, "{} after {full}", index.heap_bytes());

    for (kept, most) in [(300, full / 3), (0, empty + full / 200)] {
        (kept..3000_u32).for_each(|number| index.remove(&number.to_le_bytes()));
        while index.is_sweeping() {
            index.sweep(1000);
        }
        assert!(index.heap_bytes() <= most, "{} with {kept}, of {full}", index.heap_bytes());
    }
    let figures = index.figures();
    assert_eq!((figures.terms, figures.postings, figures.positions), (0, 0, 0));
}

#[test]
fn rewriting_one_large_document_does_not_pile_up() {
    let (mut rng, mut index) = (Rng::with_seed(10), index());
    for number in 0..2000_u32 {
        index.put(&number.to_le_bytes(), Document::Hash(&document(&mut rng)), None);
    }
    let body: Vec<_> = (0..2000).map(|number| format!("w{number}")).collect();
    let sizes = (0..200).map(|round| {
        let fields = Fields([("body", body.join(" ")), ("n", format!("{round}"))].into());
        index.put(b"large", Document::Hash(&fields), None);
        index.heap_bytes()
    });
    let sizes: Vec<_> = sizes.collect();
    assert!(sizes.iter().all(|&size| size < sizes[0] * 3 / 2), "{sizes:?}");
}

#[test]
fn a_query_that_runs_out_of_effort_fails_and_is_never_cut_short() {
    let (mut rng, mut index) = (Rng::with_seed(9), index());
    for number in 0..200_u8 {
        index.put(&[number], Document::Hash(&document(&mut rng)), None);
    }
    let mut failures = 0;
    for _ in 0..300 {
        let (text, steps) = (random_query(&mut rng, 2).0, rng.u64(1..2000));
        match find(&index, &text, &Effort::new(steps)) {
            Ok(keys) => {
                assert_eq!(keys, find(&index, &text, &Effort::for_ms(0)).unwrap(), "{text}")
            }
            Err(error) => {
                assert_eq!(error.code, Code::TimedOut, "{text}");
                failures += 1;
            }
        }
    }
    assert!((30..270).contains(&failures), "{failures}");
}
