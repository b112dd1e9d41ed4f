use fastrand::Rng;

use super::*;

fn near(rng: &mut Rng, middle: f64, spread: f64) -> f64 {
    middle + (rng.f64() * 2.0 - 1.0) * spread
}

fn anywhere(rng: &mut Rng) -> Point {
    Point::new(near(rng, 0.0, 180.0), near(rng, 0.0, 85.0)).unwrap()
}

#[test]
fn a_score_keeps_a_place_to_within_half_a_meter() {
    let mut rng = Rng::with_seed(1);
    for point in (0..5_000).map(|_| anywhere(&mut rng)) {
        let stored = Point::from_score(point.score());
        assert!(point.meters_to(stored) < 0.5, "{point:?}");
        assert_eq!(stored.score(), point.score());
    }
}

#[test]
fn the_ranges_of_a_region_hold_each_of_its_places_once() {
    let (mut rng, mut inside) = (Rng::with_seed(1), 0);
    for _ in 0..4_000 {
        let (center, meters) = (anywhere(&mut rng), 10f64.powf(rng.f64() * 7.4));
        let shape = match rng.bool() {
            true => Shape::Circle { radius: meters },
            false => {
                Shape::Box { width: 2.0 * meters * rng.f64(), height: 2.0 * meters * rng.f64() }
            }
        };
        let region = Region::new(center, shape);
        let ranges: Vec<_> = region.score_ranges().collect();
        let degrees = (meters / 100_000.0).min(180.0);
        for _ in 0..30 {
            let spread = (degrees / center.latitude.to_radians().cos() * 2.0).min(180.0);
            let longitude =
                (near(&mut rng, center.longitude, spread) + 180.0).rem_euclid(360.0) - 180.0;
            let Some(point) = Point::new(longitude, near(&mut rng, center.latitude, degrees))
            else {
                continue;
            };
            if region.meters_within(Point::from_score(point.score())).is_some() {
                let holders = ranges.iter().filter(|range| range.contains(&point.score()));
                assert_eq!(holders.count(), 1, "{point:?} in {shape:?} around {center:?}");
                inside += 1;
            }
        }
    }
    assert!(inside > 20_000);
}
