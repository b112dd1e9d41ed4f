//! Graphs against exact search and a plain model, on seeded random vectors.

use fastrand::Rng;
use ruddle_vector::{Encoding, Graph, Hit, Loader, Metric, Search, Space, Vector, Vectors};

const ENCODINGS: [Encoding; 3] = [Encoding::Float, Encoding::Byte, Encoding::Bit];
const TEN: Search = Search { count: 10, breadth: 50 };

/// Near one of twenty centres.
fn point(rng: &mut Rng, dimensions: usize) -> Vec<f32> {
    let mut centre = Rng::with_seed(rng.u64(..20));
    (0..dimensions).map(|_| 2.0 * (centre.f32() - 0.5) + rng.f32() - 0.5).collect()
}

fn vector(rng: &mut Rng, space: Space) -> Vector<'static> {
    space.encode(&point(rng, space.dimensions())).unwrap()
}

fn cosine(dimensions: usize, encoding: Encoding) -> Space {
    Space::new(dimensions, encoding, Metric::Cosine).unwrap()
}

fn slots(graph: &Graph) -> std::ops::Range<u32> {
    0..graph.vectors().len() as u32
}

fn grow(graph: &mut Graph, rng: &mut Rng, count: usize) {
    for _ in 0..count {
        graph.insert(&vector(rng, graph.vectors().space()), rng.u64(..), 64);
    }
}

fn grown(space: Space, degree: usize, rng: &mut Rng, count: usize) -> Graph {
    let mut graph = Graph::new(space, degree);
    grow(&mut graph, rng, count);
    graph
}

fn churn(graph: &mut Graph, rng: &mut Rng, count: usize) {
    for _ in 0..count {
        graph.swap_remove(rng.u32(slots(graph)));
        grow(graph, rng, 1);
    }
}

fn recall(graph: &Graph, rng: &mut Rng) -> f64 {
    let found = (0..100).map(|_| {
        let query = vector(rng, graph.vectors().space());
        let tenth = graph.vectors().scan(&query, 10, &mut |_| true)[9].distance();
        graph.search(&query, TEN).iter().filter(|hit| hit.distance() <= tenth).count()
    });
    found.sum::<usize>() as f64 / 1000.0
}

/// Each node's links in each layer, by IDs that count from one.
fn links(graph: &Graph) -> Vec<Vec<Vec<u64>>> {
    let ids = |slot, layer| graph.links(slot, layer).iter().map(|&it| u64::from(it) + 1).collect();
    let layers = |slot| (0..=graph.level(slot)).map(|layer| ids(slot, layer)).collect();
    slots(graph).map(layers).collect()
}

fn load(graph: &Graph, links: &[Vec<Vec<u64>>], id: impl Fn(u64) -> u64) -> Option<Graph> {
    let mut loader = Loader::new(graph.vectors().space(), graph.degree());
    for (slot, layers) in (0..).zip(links) {
        let renamed = |ids: &Vec<u64>| ids.iter().map(|&it| id(it)).collect();
        let layers: Vec<_> = layers.iter().map(renamed).collect();
        loader.push(id(u64::from(slot) + 1), &graph.vectors().get(slot), &layers)?;
    }
    loader.finish()
}

#[track_caller]
fn assert_sound_and_connected(graph: &Graph) {
    assert!(load(graph, &links(graph), |id| id).is_some());
    let (mut is_reached, mut open) = (vec![false; graph.vectors().len()], vec![0]);
    while let Some(slot) = open.pop() {
        if !std::mem::replace(&mut is_reached[slot as usize], true) {
            open.extend(graph.links(slot, 0));
        }
    }
    assert_eq!(is_reached.iter().filter(|it| !**it).count(), 0);
}

#[test]
fn each_metric_is_what_it_says() {
    let mut rng = Rng::with_seed(1);
    for metric in [Metric::Cosine, Metric::InnerProduct, Metric::Euclidean] {
        for (encoding, tolerance) in [(Encoding::Float, 1e-5), (Encoding::Byte, 1e-2)] {
            for dimensions in [3, 32, 33, 200] {
                let space = Space::new(dimensions, encoding, metric).unwrap();
                let [a, b] = [(); 2].map(|()| point(&mut rng, dimensions));
                let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
                let (ab, lengths) = (dot(&a, &b), (dot(&a, &a) * dot(&b, &b)).sqrt());
                let (expected, scale) = match metric {
                    Metric::Cosine => (1.0 - ab / lengths, 1.0),
                    Metric::InnerProduct => (1.0 - ab, lengths),
                    Metric::Euclidean => (dot(&a, &a) + dot(&b, &b) - 2.0 * ab, 2.0 * lengths),
                };
                let mut vectors = Vectors::new(space);
                let slot = vectors.push(&space.encode(&a).unwrap());
                let found = vectors.distance(&space.encode(&b).unwrap(), slot);
                assert!((found - expected).abs() <= tolerance * scale, "{space:?}: {found}");
            }
        }
    }
}

/// The narrower the spread, the less an estimate can tell vectors apart.
#[test]
fn a_scan_of_floats_is_exact() {
    let mut rng = Rng::with_seed(2);
    for (dimensions, spread) in [(2, 1.0), (3, 0.3), (40, 1.0), (40, 0.1), (40, 0.001)] {
        let space = cosine(dimensions, Encoding::Float);
        let mut draw = || {
            let components: Vec<_> = (0..dimensions).map(|_| 0.7 + spread * rng.f32()).collect();
            space.encode(&components).unwrap()
        };
        let mut vectors = Vectors::new(space);
        (0..1_500).for_each(|_| _ = vectors.push(&draw()));
        for count in [1, 10, 400] {
            let query = draw();
            let mut all: Vec<_> = (0..1_500).map(|it| (vectors.distance(&query, it), it)).collect();
            all.sort_by(|one, other| one.partial_cmp(other).unwrap());
            let found = vectors.scan(&query, count, &mut |_| true);
            assert!(found.iter().map(|hit| (hit.distance(), hit.slot())).eq(all.drain(..count)));
        }
    }
}

#[test]
fn every_kind_of_graph_finds_the_nearest() {
    let mut rng = Rng::with_seed(3);
    for metric in [Metric::Cosine, Metric::InnerProduct, Metric::Euclidean] {
        for encoding in ENCODINGS {
            let space = Space::new(48, encoding, metric).unwrap();
            let graph = grown(space, 16, &mut rng, 1_500);
            assert_sound_and_connected(&graph);
            let recall = recall(&graph, &mut rng);
            assert!(recall > 0.97, "{space:?}: {recall}");
        }
    }
}

#[test]
fn recall_holds_through_churn_and_removal_frees() {
    let mut rng = Rng::with_seed(4);
    for (degree, least) in [(4, 0.9), (16, 0.99)] {
        let mut graph = grown(cosine(32, Encoding::Byte), degree, &mut rng, 2_000);
        let bytes = graph.heap_bytes(|bytes| bytes);
        // Memory comes in pages, which are not small beside so few vectors.
        churn(&mut graph, &mut rng, 8_000);
        assert_sound_and_connected(&graph);
        assert!(recall(&graph, &mut rng) > least);
        assert!(graph.heap_bytes(|bytes| bytes) < bytes * 12 / 10);

        (0..1_600).for_each(|_| graph.swap_remove(rng.u32(slots(&graph))));
        assert_sound_and_connected(&graph);
        assert!(recall(&graph, &mut rng) > least);
        assert!(graph.heap_bytes(|bytes| bytes) < bytes * 4 / 10);

        (0..400).for_each(|_| graph.swap_remove(0));
        assert_eq!(graph.heap_bytes(|bytes| bytes), 0);
        assert_eq!(graph.search(&vector(&mut rng, graph.vectors().space()), TEN), []);
    }
}

#[test]
fn a_crowd_of_equal_vectors_cuts_nothing_off() {
    let mut rng = Rng::with_seed(5);
    for encoding in ENCODINGS {
        let mut graph = Graph::new(cosine(48, encoding), 16);
        let twin = vector(&mut rng, graph.vectors().space());
        for _ in 0..1_000 {
            graph.insert(&twin, rng.u64(..), 64);
            grow(&mut graph, &mut rng, 1);
        }
        assert_sound_and_connected(&graph);
        let recall = recall(&graph, &mut rng);
        // Near the crowd, which one query in twenty is, it can fill a search's whole breadth.
        assert!(recall > 0.9, "{encoding:?}: {recall}");
        churn(&mut graph, &mut rng, 1_000);
        assert_sound_and_connected(&graph);
    }
}

#[test]
fn a_filter_is_searched_through_until_patience_ends() {
    let mut rng = Rng::with_seed(6);
    let graph = grown(cosine(32, Encoding::Float), 16, &mut rng, 3_000);
    let query = vector(&mut rng, graph.vectors().space());
    for one_in in [1, 3, 200] {
        let accepts = &mut |slot: u32| slot.is_multiple_of(one_in);
        let exact = graph.vectors().scan(&query, 10, accepts);
        assert_eq!(graph.search_among(&query, TEN, usize::MAX, accepts), exact);
    }
    let mut asked = 0;
    let refuse = &mut |_| {
        asked += 1;
        false
    };
    assert_eq!(graph.search_among(&query, TEN, 100, refuse), []);
    assert!((100..200).contains(&asked));
}

#[test]
fn a_loaded_graph_and_a_clone_go_on_as_the_original_does() {
    let mut rng = Rng::with_seed(7);
    // The widest has nodes whose links do not fit in their rows.
    for (encoding, degree) in ENCODINGS.into_iter().zip([4, 100, 8]) {
        let mut graph = grown(cosine(24, encoding), degree, &mut rng, 600);
        churn(&mut graph, &mut rng, 200);
        let stored = links(&graph);
        let loaded = [|id| id, |id| 9_000 - id].map(|id: fn(_) -> _| load(&graph, &stored, id));
        let (clone, seed) = (graph.clone(), rng.u64(..));
        let go_on = |mut graph: Graph| {
            assert_eq!(links(&graph), stored);
            let rng = &mut Rng::with_seed(seed);
            churn(&mut graph, rng, 200);
            (links(&graph), graph.search(&vector(rng, graph.vectors().space()), TEN))
        };
        let expected = go_on(graph);
        for copy in loaded.map(Option::unwrap).into_iter().chain([clone]) {
            assert!(go_on(copy) == expected);
        }
    }
}

#[test]
fn links_that_make_no_graph_are_refused() {
    let graph = grown(cosine(2, Encoding::Bit), 4, &mut Rng::with_seed(8), 2);
    let loads = |first: &[&[u64]], second: &[&[u64]]| {
        let links = [first, second].map(|layers| layers.iter().map(|it| it.to_vec()).collect());
        load(&graph, &links, |id| id).is_some()
    };
    assert!(loads(&[&[2], &[]], &[&[1]]));
    assert!(!loads(&[&[2]], &[&[]]) && !loads(&[&[]], &[&[1]]), "one way");
    assert!(!loads(&[&[1]], &[&[]]) && !loads(&[&[3]], &[&[]]), "to itself or to nothing");
    assert!(!loads(&[&[2, 2]], &[&[1, 1]]), "twice");
    assert!(!loads(&[&[2]], &[&[], &[1]]) && !loads(&[], &[&[]]), "in a layer that it lacks");
    assert!(load(&graph, &[vec![vec![]], vec![vec![]]], |_| 5).is_none(), "one ID twice");
}

/// Replicas on other processors depend on this. It changes when the way of linking does.
#[test]
fn answers_are_the_same_on_every_processor() {
    let sums = ENCODINGS.map(|encoding| {
        let mut rng = Rng::with_seed(9);
        let mut graph = grown(cosine(100, encoding), 8, &mut rng, 500);
        churn(&mut graph, &mut rng, 100);
        let hits = graph.search(&vector(&mut rng, graph.vectors().space()), TEN);
        let bits = |hit: &Hit| u64::from(hit.distance().to_bits());
        let numbers = links(&graph).into_iter().flatten().flatten().chain(hits.iter().map(bits));
        numbers.fold(0_u32, |sum, number| sum.wrapping_mul(31).wrapping_add(number as u32))
    });
    assert_eq!(sums, [2_712_550_637, 3_781_700_689, 2_597_856_051]);
}
