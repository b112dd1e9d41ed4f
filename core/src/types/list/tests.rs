use std::ops::ControlFlow;

use fastrand::Rng;

use super::chunk::Chunk;
use super::*;
use crate::types::allocation::footprint;

fn text_of(element: Element) -> Vec<u8> {
    element.with_text(<[u8]>::to_vec)
}

fn walked(list: &Chunked, range: Range<usize>, from: End) -> Vec<Vec<u8>> {
    let mut seen = Vec::new();
    _ = list.walk(range, from, |element| {
        seen.push(text_of(element));
        ControlFlow::Continue(())
    });
    seen
}

fn empty(setting: i32, depth: usize) -> Chunked {
    Chunked::new(inline::read(&[]), Limit::new(setting), depth)
}

#[test]
fn only_the_one_encoding_of_each_element_is_taken_as_it_is() {
    let mut bytes = Vec::new();
    let texts: [&[u8]; 6] = [b"", b"7", b"-300", b"70000", b"text", &[b'x'; 5_000]];
    texts.iter().for_each(|text| Encoded::new(text).append_to(&mut bytes));
    assert_eq!(Run::checked(&bytes).map(Run::len), Some(texts.len()));
    let whole_prefixes = (1..=bytes.len()).filter(|&len| Run::checked(&bytes[..len]).is_some());
    assert_eq!(whole_prefixes.count(), texts.len());
    // A number as a string, one that is too wide, a wrong tail, and heads that mean nothing.
    for bytes in
        [&b"\x817\x02"[..], b"\xc0\x07\x02", b"\x81a\x03", b"\xf5\x01", b"\xf0\xff\xff\xff\xff"]
    {
        assert!(Run::checked(bytes).is_none());
    }
}

#[test]
fn elements_are_listpack_entries() {
    let encoded = |text: &[u8]| Encoded::new(text).parts().concat();
    assert_eq!(encoded(b"7"), [7, 1]);
    assert_eq!(encoded(b"-1"), [0xdf, 0xff, 2]);
    assert_eq!(encoded(b"4096"), [0xf1, 0x00, 0x10, 3]);
    assert_eq!(encoded(b"07"), [0x82, b'0', b'7', 3]);
    assert_eq!(encoded(&[0; 300]), [&[0xe1, 0x2c][..], &[0; 300], &[0x02, 0xae]].concat());
}

#[test]
fn elements_read_back_from_both_ends_at_every_width() {
    let powers = (0..64).map(|bit| 1i64 << bit);
    let integers = powers.flat_map(|n| [n, n.wrapping_sub(1), n.wrapping_neg(), !n]);
    let strings =
        [0, 63, 64, 125, 126, 4095, 4096, 16378, 16379, 1 << 21].map(|len| vec![b'x'; len]);
    for text in integers.map(|n| n.to_string().into_bytes()).chain(strings) {
        let bytes = Encoded::new(&text).parts().concat();
        for split in [Element::split_first, Element::split_last] {
            let mut rest = &bytes[..];
            let element = split(&mut rest);
            assert!(rest.is_empty() && element.equals(&Encoded::new(&text)));
            assert_eq!((text_of(element), element.size()), (text.clone(), bytes.len()));
        }
    }
}

/// The two forms and a plain vector, changed alike.
struct Trio {
    model: Vec<Vec<u8>>,
    short: Vec<u8>,
    long: Chunked,
}

impl Trio {
    fn change(&mut self, rng: &mut Rng) {
        let Self { model, short, long } = self;
        let text = match rng.u8(..40) {
            0 => vec![b'h'; rng.usize(3000..9000)],
            1..15 => (rng.i64(..) >> rng.u32(..64)).to_string().into_bytes(),
            _ => vec![rng.u8(b'a'..b'c'); rng.usize(..3) * 150],
        };
        let (end, len) = (if rng.bool() { End::Front } else { End::Back }, model.len());
        let (index, element) = (rng.usize(..len.max(1)), Encoded::new(&text));
        match if len == 0 { 0 } else { rng.u8(..10) } {
            0..3 => {
                let texts = &[&text[..], b"second", b"3"][..rng.usize(1..=3)];
                inline::push(short, end, texts);
                for text in texts {
                    long.push(end, text);
                    model.insert(end.range(0, model.len()).start, text.to_vec());
                }
            }
            3..6 => {
                let at = index + usize::from(end == End::Back);
                inline::splice(short, at..at, Some(&element));
                long.insert(index, end, &text);
                model.insert(at, text.clone());
            }
            6 | 7 => {
                inline::splice(short, index..index + 1, Some(&element));
                long.set(index, &text);
                model[index] = text.clone();
            }
            8 => {
                let range = end.range(if rng.u8(..10) == 0 { index + 1 } else { 1 }, len);
                inline::splice(short, range.clone(), None);
                long.discard(end, range.len());
                model.drain(range);
            }
            _ => {
                let (text, limit) = (model[index].clone(), [1, 3, usize::MAX][rng.usize(..3)]);
                let positions = (0..len).map(|distance| end.position(distance, len));
                let found: Vec<_> = positions.filter(|&at| model[at] == text).take(limit).collect();
                let unwanted = Encoded::new(&text);
                assert_eq!(inline::remove_equal(short, &unwanted, end, limit), found.len());
                assert_eq!(long.remove_equal(&unwanted, end, limit, found[0]), found.len());
                let mut positions = 0..;
                model.retain(|_| !found.contains(&positions.next().unwrap()));
            }
        }
    }

    fn check_contents(&self, rng: &mut Rng) {
        let Self { model, short, long } = self;
        let run = inline::read(short);
        assert_eq!((run.len(), long.len()), (model.len(), model.len()));
        assert_eq!(short.is_empty(), model.is_empty());
        let joined = long.chunks().iter().map(|chunk| chunk.read(|run| run.bytes.to_vec()));
        assert!(joined.collect::<Vec<_>>().concat() == run.bytes);
        let start = rng.usize(..=model.len());
        let range = start..rng.usize(start..=model.len());
        assert!(walked(long, range.clone(), End::Front) == model[range.clone()]);
        assert!(walked(long, range.clone(), End::Back).iter().eq(model[range].iter().rev()));
    }
}

fn check_chunks(list: &Chunked, limit: Limit, depth: usize) {
    let chunks = list.chunks();
    for (at, chunk) in chunks.iter().enumerate() {
        assert!(chunk.len() == 1 || chunk.len() > 1 && limit.allows(chunk.size(), chunk.len()));
        let distance = at.min(chunks.len() - 1 - at);
        assert!(distance == 0 || chunk.heap_bytes() <= footprint(chunk.size() + chunk.size() / 32));
        if depth == 0 || distance < depth {
            assert!(!chunk.is_compressed());
        } else if !chunk.is_compressed() {
            let mut copy = chunk.clone();
            copy.compress();
            assert!(!copy.is_compressed());
        }
    }
    let allocated: usize = chunks.iter().map(Chunk::heap_bytes).sum();
    assert_eq!(list.heap_bytes(), allocated + chunks.capacity() * size_of::<Chunk>());
}

#[test]
fn both_forms_match_a_vector() {
    let mut rng = Rng::with_seed(1);
    for (setting, depth) in [(0, 1), (3, 0), (4, 3), (16, 2), (-1, 0), (-1, 1)] {
        let mut trio = Trio { model: Vec::new(), short: Vec::new(), long: empty(setting, depth) };
        for _ in 0..1500 {
            trio.change(&mut rng);
            trio.check_contents(&mut rng);
            check_chunks(&trio.long, Limit::new(setting), depth);
        }
    }
}

#[test]
fn changes_in_the_middle_leave_no_pile_of_small_chunks() {
    let (mut rng, mut list) = (Rng::with_seed(1), empty(20, 0));
    list.push(End::Back, b"drop");
    for count in 1..4000 {
        let text = if count % 20 == 0 { b"keep" } else { b"drop" };
        list.insert(rng.usize(1..=count) - 1, End::Back, text);
    }
    assert!(list.chunks().len() <= 2 * 4000 / 20);
    assert_eq!(list.remove_equal(&Encoded::new(b"drop"), End::Front, usize::MAX, 0), 3801);
    assert!(list.chunks().len() <= 2 * 200 / 20);
}

#[test]
fn memory_follows_the_contents() {
    let (mut plain, mut compressed) = (empty(-2, 0), empty(-2, 1));
    for list in [&mut plain, &mut compressed] {
        (0..50_000).for_each(|_| list.push(End::Front, &[b'v'; 32]));
    }
    assert!(plain.heap_bytes() < 50_000 * 35);
    assert!(compressed.heap_bytes() < 50_000);
    plain.discard(End::Back, 49_990);
    for _ in 0..10_000 {
        plain.push(End::Back, &[b'v'; 32]);
        plain.discard(End::Front, 1);
    }
    assert!(plain.heap_bytes() < 2048);
}
