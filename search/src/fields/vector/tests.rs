use fastrand::Rng;

use super::*;
use crate::{Effort, Words};

fn options(text: &str) -> VectorOptions {
    let words: Vec<_> = text.split(' ').map(str::as_bytes).collect();
    VectorOptions::parse(&mut Words(&words)).unwrap()
}

fn random(options: &VectorOptions, rng: &mut Rng) -> Embedding {
    let numbers: Vec<_> = (0..options.dimensions).map(|_| rng.f64() - 0.5).collect();
    options.embed_numbers(&numbers).unwrap()
}

fn nearest(field: &VectorField, query: &Embedding, among: Option<&[DocId]>) -> Vec<Neighbor> {
    field.nearest(query, 10, among, Tuning::default(), &Effort::for_ms(0)).unwrap()
}

fn by_distance(field: &VectorField, query: &Embedding, docs: &[DocId]) -> Vec<Neighbor> {
    let neighbor = |&doc| Some(Neighbor { doc, distance: field.distance(query, doc)? });
    let mut all: Vec<_> = docs.iter().filter_map(neighbor).collect();
    all.sort_by(|one, other| one.distance.total_cmp(&other.distance));
    all
}

fn filled(count: usize) -> (VectorField, Vec<Embedding>) {
    let options = options("HNSW 8 TYPE FLOAT32 DIM 12 DISTANCE_METRIC L2 EF_CONSTRUCTION 40");
    let (mut field, mut rng) = (VectorField::new(&options), Rng::with_seed(1));
    let vectors: Vec<_> = (0..count).map(|_| random(&options, &mut rng)).collect();
    (0..).zip(vectors.chunks(1)).for_each(|(doc, vector)| field.insert(doc, vector));
    (field, vectors)
}

fn recall(field: &VectorField, among: &[DocId]) -> f64 {
    let mut rng = Rng::with_seed(2);
    let mut found = |_| {
        let query = random(&field.options, &mut rng);
        let truth = by_distance(field, &query, among);
        nearest(field, &query, Some(among)).iter().filter(|it| truth[..10].contains(it)).count()
    };
    (0..10).map(&mut found).sum::<usize>() as f64 / 100.0
}

fn stored(field: &VectorField) -> Vec<u8> {
    let mut frozen = field.freeze_graph().unwrap();
    let pieces = iter::from_fn(|| Some(frozen.next_piece(4096)).filter(|it| !it.is_empty()));
    pieces.flatten().collect()
}

#[test]
fn every_type_and_metric_gives_the_textbook_distance() {
    let mut rng = Rng::with_seed(3);
    let [one, other] = [(); 2].map(|()| (0..70).map(|_| rng.i8(..).into()).collect::<Vec<f64>>());
    for element in Element::ALL {
        let shift = if element == Element::Uint8 { 128.0 } else { 0.0 };
        let [one, other] =
            [&one, &other].map(|it| it.iter().map(|it| it + shift).collect::<Vec<_>>());
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let (squares, product) = ([dot(&one, &one), dot(&other, &other)], dot(&one, &other));
        let rounding = if element.bytes() == 2 { 5e-3 } else { 1e-6 };
        for (metric, expected, tolerance) in [
            ("L2", squares[0] + squares[1] - 2.0 * product, 0.0),
            ("IP", 1.0 - product, 0.0),
            ("COSINE", 1.0 - product / (squares[0] * squares[1]).sqrt(), rounding),
        ] {
            let text = format!("FLAT 6 TYPE {} DIM 70 DISTANCE_METRIC {metric}", element.name());
            let options = options(&text);
            assert_eq!(options.words().join(" "), text);
            let mut field = VectorField::new(&options);
            field.insert(5, &[options.embed_numbers(&one).unwrap()]);
            let found = nearest(&field, &options.embed_numbers(&other).unwrap(), None);
            assert!((found[0].distance - expected).abs() <= tolerance, "{text}: {found:?}");
        }
    }
}

#[test]
fn a_vector_must_fit_its_type() {
    for (element, numbers) in [
        ("FLOAT32", [1e39, 0.0]),
        ("FLOAT64", [f64::NAN, 0.0]),
        ("FLOAT16", [70_000.0, 0.0]),
        ("INT8", [128.0, 0.0]),
        ("UINT8", [0.5, 0.0]),
    ] {
        let options = options(&format!("FLAT 6 TYPE {element} DIM 2 DISTANCE_METRIC COSINE"));
        assert!(options.embed_numbers(&numbers).is_err(), "{element}");
        assert!(options.embed_numbers(&[0.0, 0.0]).is_ok());
        assert!(options.embed_blob(b"abc").is_err() && options.query(b"abc").is_err());
    }
}

#[test]
fn documents_of_several_vectors_match_a_model() {
    for algorithm in ["FLAT", "HNSW"] {
        let options = options(&format!("{algorithm} 6 TYPE FLOAT64 DIM 3 DISTANCE_METRIC L2"));
        let (mut field, mut rng) = (VectorField::new(&options), Rng::with_seed(4));
        let mut model: Vec<(DocId, Vec<Embedding>)> = Vec::new();
        for doc in (0..600).map(|it| 2 * it) {
            let mut vectors: Vec<_> =
                (0..rng.u8(..4)).map(|_| random(&options, &mut rng)).collect();
            if model.len() < 40 {
                field.insert(doc, &vectors);
            } else {
                let (old, kept) = model.swap_remove(rng.usize(..40));
                vectors.extend(kept.into_iter().filter(|_| rng.bool()));
                field.replace(old, doc, &vectors);
                field.remove(model.swap_remove(rng.usize(..39)).0);
            }
            model.push((doc, vectors));
        }
        field.renumber(&|doc| doc / 2);
        assert_eq!(field.count(), model.iter().map(|it| it.1.len()).sum());
        for (doc, vectors) in &model {
            assert!(vectors.iter().all(|it| field.distance(it, doc / 2) == Some(0.0)));
        }
        let query = random(&options, &mut rng);
        let truth = by_distance(&field, &query, &Vec::from_iter(0..600));
        assert_eq!(nearest(&field, &query, None), truth[..10]);
    }
}

#[test]
fn filters_and_ranges_keep_their_recall() {
    let (field, vectors) = filled(6000);
    for step in [1, 2, 10, 100] {
        assert!(recall(&field, &Vec::from_iter((0..6000).step_by(step))) > 0.95, "{step}");
    }
    // A filter that leaves out all that is near.
    let truth = by_distance(&field, &vectors[0], &Vec::from_iter(0..6000));
    let mut far: Vec<_> = truth[3000..].iter().map(|it| it.doc).collect();
    far.sort_unstable();
    assert_eq!(nearest(&field, &vectors[0], Some(&far)), truth[3000..3010]);
    for count in [1, 100, 4000] {
        let (radius, effort) = (truth[count - 1].distance, Effort::for_ms(0));
        let found = field.within(&vectors[0], radius, Tuning::default(), &effort).unwrap();
        assert!(found.len() as f64 > 0.95 * count as f64 && found.len() <= count);
    }
}

#[test]
fn an_unchanged_vector_is_not_linked_again() {
    let (mut field, vectors) = filled(20);
    field.replace(3, 20, &vectors[3..4]);
    assert_eq!((field.take_insertions(), field.distance(&vectors[3], 3)), (20, None));
    assert_eq!(nearest(&field, &vectors[3], None)[0], Neighbor { doc: 20, distance: 0.0 });
}

#[test]
fn a_stored_graph_fits_whatever_documents_there_are() {
    let (field, vectors) = filled(2000);
    let restored = |bytes: &[u8], vectors: &[Embedding]| {
        let mut new = VectorField::new(&field.options);
        new.expect_graph(Outline::new(bytes.to_vec()));
        (0..).zip(vectors.chunks(1)).for_each(|(doc, vector)| new.insert(doc, vector));
        assert_eq!(stored(&new), bytes);
        new.restore_graph();
        assert_eq!(new.count(), vectors.len());
        assert!(recall(&new, &Vec::from_iter(0..vectors.len() as u32)) > 0.95);
        new
    };
    let bytes = stored(&field);
    let mut same = restored(&bytes, &vectors);
    assert_eq!((same.take_insertions(), stored(&same)), (0, bytes.clone()));

    let mut changed: Vec<_> = vectors.iter().rev().skip(500).cloned().collect();
    changed.extend_from_slice(&vectors[..30]);
    assert_eq!(restored(&bytes, &changed).take_insertions(), 30);

    assert_eq!(restored(&bytes, &vectors[..100]).take_insertions(), 100);
    let mut damaged = bytes.clone();
    damaged[11] ^= 1;
    assert_eq!(restored(&damaged, &vectors).take_insertions(), 2000);
}
