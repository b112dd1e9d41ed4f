//! What documents and their edits allocate. It is one test, since the allocator counts for all threads.

use std::alloc::System;

use cap::Cap;
use ruddle_json::{Change, Document, Seed};

#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, usize::MAX);

const SEED: Seed = Seed(1);

fn parse(text: &str) -> Document {
    Document::parse(text, SEED).unwrap()
}

/// An array of objects, an object of numbers and a string, each of about `count` times 30 bytes.
fn large(count: usize) -> String {
    let join = |entry: fn(usize) -> String| (0..count).map(entry).collect::<Vec<_>>().join(",");
    let rows = join(|n| format!(r#"{{"id":{n},"name":"user{n}"}}"#));
    let members = join(|n| format!(r#""a rather long name {n}":{n}"#));
    format!(r#"[[{rows}],{{{members}}},"{}"]"#, "text ".repeat(6 * count))
}

#[test]
fn a_document_knows_its_size_and_an_edit_copies_little_of_it() {
    for count in [20_000, 200_000] {
        let text = large(count);
        let start = ALLOCATOR.allocated();
        let mut document = parse(&text);
        let (held, counted) = (ALLOCATOR.allocated() - start, document.heap_bytes());
        assert!(held <= counted && counted < held + held / 5, "{counted} counted for {held}");
        assert!(counted < text.len() * 3 / 2);

        let (new, middle) = ([parse("[1]")], count / 2);
        let changes: [(&[usize], Change); 7] = [
            (&[0, middle, 1], Change::replace(new[0].clone())),
            (&[0], Change::Insert(middle, &new)),
            (&[0], Change::RemoveElements(0..1)),
            (&[0], Change::KeepElements(1..count - 1)),
            (&[1], Change::AddMember(b"new", new[0].value())),
            (&[1], Change::RemoveMember(middle)),
            (&[2], Change::AppendText(b"more")),
        ];
        for (location, change) in changes {
            let before = ALLOCATOR.total_allocated();
            let frozen = document.clone();
            document.apply(location, &change, SEED);
            let allocated = ALLOCATOR.total_allocated() - before;
            assert!(allocated < 32 << 10, "{allocated} bytes for a change at {location:?}");
            assert!(!frozen.is_slow_to_drop());
        }

        assert!(document.is_slow_to_drop());
        let mut remains = document.into_remains();
        let mut before = ALLOCATOR.allocated();
        while remains.next().is_some() {
            let after = ALLOCATOR.allocated();
            assert!(before.saturating_sub(after) < 8 << 10);
            before = after;
        }
        drop((remains, new));
        assert_eq!(ALLOCATOR.allocated(), start);
    }
}
