use std::collections::BTreeSet;

use super::*;

fn relations(one: &str, other: &str, is_flat: bool) -> [bool; 3] {
    let shape = |text: &str| Shape::parse(text.as_bytes(), is_flat).unwrap();
    let mut field = ShapeField::default();
    field.insert(1, shape("POINT(0 0)"));
    field.insert(4, shape(one));
    field.remove(1);
    field.renumber(&|doc| doc / 2);
    let holds = |relation| field.find(relation, &shape(other), &Effort::for_ms(0)).unwrap() == [2];
    assert_ne!(holds(Relation::Intersects), holds(Relation::Disjoint));
    [Relation::Within, Relation::Contains, Relation::Intersects].map(holds)
}

type Squares = BTreeSet<[i32; 2]>;

/// A rectangle, less a corner or a hole or nothing, with the unit squares that it covers.
fn tiled(rng: &mut fastrand::Rng) -> (String, Squares) {
    let [[west, east], [south, north]] = [(); 2].map(|()| {
        let start = rng.i32(0..5);
        [start, rng.i32(start + 1..9)]
    });
    let (x, y) = (rng.i32(west..east), rng.i32(south..north));
    let mut rings = vec![vec![[west, south], [east, south], [east, north], [west, north]]];
    let mut gap = [0..0, 0..0];
    if x > west && y > south && x + 1 < east && y + 1 < north && rng.bool() {
        gap = [x..rng.i32(x + 1..east), y..rng.i32(y + 1..north)];
        rings.push(vec![[x, y], [gap[0].end, y], [gap[0].end, gap[1].end], [x, gap[1].end]]);
    } else if x > west && y > south {
        gap = [x..east, y..north];
        rings[0].splice(2..3, [[east, y], [x, y], [x, north]]);
    }
    let mut text = |mut ring: Vec<[i32; 2]>| {
        if rng.bool() {
            ring.reverse();
        }
        // A shear keeps every relation, and makes the edges slant.
        let points: Vec<_> = ring.iter().map(|[x, y]| format!("{} {y}", 3 * x + y)).collect();
        format!("({})", points.join(", "))
    };
    let rings: Vec<_> = rings.into_iter().map(&mut text).collect();
    let squares = (west..east).flat_map(|x| (south..north).map(move |y| [x, y]));
    let squares = squares.filter(|[x, y]| !(gap[0].contains(x) && gap[1].contains(y)));
    (format!("POLYGON({})", rings.join(",")), squares.collect())
}

#[test]
fn polygons_relate_as_their_tiles_do() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let ((one, ones), (other, others)) = (tiled(&mut rng), tiled(&mut rng));
        let is_beside = |[x, y]: &[i32; 2], [u, v]: &[i32; 2]| (x - u).abs().max((y - v).abs()) < 2;
        let touch = ones.iter().any(|one| others.iter().any(|other| is_beside(one, other)));
        let expected = [ones.is_subset(&others), others.is_subset(&ones), touch];
        assert_eq!(relations(&one, &other, true), expected, "{one} {other}");

        let [x, y] = [(); 2].map(|()| rng.i32(0..9));
        let around = [[x, y], [x - 1, y], [x, y - 1], [x - 1, y - 1]].map(|it| ones.contains(&it));
        let expected = [false, around == [true; 4], around != [false; 4]];
        assert_eq!(relations(&one, &format!("POINT({} {y})", 3 * x + y), true), expected);
    }
}

#[test]
fn edges_on_the_sphere_are_great_circles() {
    let (within, touching, apart) = ([true, false, true], [false, false, true], [false; 3]);
    let (wide, cap) = ("POLYGON((0 40, 80 40, 80 60, 0 60))", "POLYGON((0 70, -120 70, 120 70))");
    let pacific = "POLYGON((170 -10, -170 -10, -170 10, 170 10))";
    for (one, other, expected) in [
        ("POINT(40 63)", wide, within),
        ("POINT(40 43)", wide, apart),
        ("POINT(80 51.3)", wide, touching),
        ("POLYGON((80 45, 80 55, 70 53))", wide, within),
        ("POLYGON((80 45, 80 55, 90 53))", wide, touching),
        (wide, wide, [true; 3]),
        ("POINT(180 0)", pacific, within),
        ("POINT(-175 5)", pacific, within),
        ("POINT(0 0)", pacific, apart),
        ("POINT(33 90)", cap, within),
        ("POINT(-179 85)", cap, within),
        ("POINT(60 75)", cap, apart),
        ("POINT(10 -90)", cap, apart),
        ("POINT(10 -89)", "POLYGON((0 -70, -120 -70, 120 -70))", within),
        ("POINT(45 80)", "POLYGON((0 0, 90 0, 0 90))", within),
        ("POINT(2.000001 48.000001)", "POLYGON((2 48, 2.00001 48, 2 48.00001))", within),
    ] {
        assert_eq!(relations(one, other, false), expected, "{one} {other}");
    }
}

#[test]
fn what_is_no_shape_is_refused() {
    for (text, reason) in [
        ("LINESTRING(0 0, 1 1)", "unknown geometry type"),
        ("POINT(1)", "Expected a number"),
        ("POINT(1 2) 3", "Too many tokens"),
        ("POINT(1 inf)", "invalid coordinate"),
        ("POLYGON((0 0, 1 1, 0 0))", "too few points"),
        ("POLYGON((0 0, 1 0, 2 0))", "spikes"),
        ("POLYGON((0 0, 2 2, 2 0, 0 2))", "self-intersections"),
        ("POLYGON((0 0, 9 0, 0 9), (8 8, 9 8, 8 9))", "outside the outer"),
        ("POLYGON((0 0, 30 0, 0 30), (1 1, 9 1, 1 9), (2 2, 3 2, 2 3))", "nested"),
    ] {
        for is_flat in [true, false] {
            let error = Shape::parse(text.as_bytes(), is_flat).err().unwrap();
            assert!(error.to_string().contains(reason), "{text}: {error}");
        }
    }
}
