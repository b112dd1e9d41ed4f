use fastrand::Rng;

use super::*;

#[derive(Default)]
struct Model(Vec<(Vec<u8>, f64)>);

impl Model {
    fn range(&self, ranks: Range<usize>) -> impl Iterator<Item = Scored<'_>> {
        self.0[ranks].iter().map(|(member, score)| (&member[..], *score))
    }

    fn rank(&self, member: &[u8]) -> Option<(usize, f64)> {
        self.0.iter().position(|(other, _)| other == member).map(|rank| (rank, self.0[rank].1))
    }

    fn remove(&mut self, member: &[u8]) {
        self.0.retain(|(other, _)| other != member);
    }

    fn put(&mut self, member: &[u8], score: f64) {
        self.remove(member);
        let rank = self.0.partition_point(|other| (other.1, &other.0[..]) < (score, member));
        self.0.insert(rank, (member.to_vec(), score));
    }

    fn some_ranks(&self, rng: &mut Rng, most: usize) -> Range<usize> {
        let start = rng.usize(..=self.0.len());
        start..(start + rng.usize(..=most)).min(self.0.len())
    }
}

fn new_set() -> Versioned<Indexed> {
    Indexed::new(Hasher::new([1, 2, 3, 4])).into()
}

fn put(set: &mut Versioned<Indexed>, member: &[u8], score: f64) {
    set.put(set.look_up(member), member, score);
}

/// Lengths lie on both sides of the one at which the arena boxes a member.
fn member(number: usize) -> Vec<u8> {
    format!("{number:0width$}", width = [0, 16, 16, 127, 128, 300][number % 6]).into_bytes()
}

fn score(rng: &mut Rng) -> f64 {
    match rng.u8(..8) {
        0 => [f64::INFINITY, f64::NEG_INFINITY, -0.0, f64::MAX, i64::MIN as f64][rng.usize(..5)],
        1..4 => rng.i8(-3..3).into(),
        4..6 => (rng.i64(..) >> rng.u8(..64)) as f64,
        _ => rng.f64() - 0.5,
    }
}

#[test]
fn the_small_form_matches_a_sorted_vector() {
    let (mut rng, mut bytes, mut model) = (Rng::with_seed(1), Vec::new(), Model::default());
    for _ in 0..4_000 {
        let (member, score) = (member(rng.usize(..60)), score(&mut rng));
        assert_eq!(Small(&bytes).rank(&member), model.rank(&member));
        match (rng.u8(..16), Small(&bytes).find(&member).map(|(row, _)| row)) {
            (0, _) => {
                let ranks = model.some_ranks(&mut rng, 5);
                Small::remove_range(&mut bytes, ranks.clone());
                model.0.drain(ranks);
            }
            (1..4, Some(row)) => {
                Small::remove(&mut bytes, row);
                model.remove(&member);
            }
            (_, row) => {
                Small::put(&mut bytes, row, &member, score);
                model.put(&member, score);
            }
        }
        let all = 0..model.0.len();
        assert!(Small(&bytes).range(all.clone()).eq(model.range(all.clone())));
        assert_eq!(bytes, Small::pack(model.range(all)));
    }
}

#[test]
fn the_indexed_form_matches_a_sorted_vector_as_it_grows_and_shrinks() {
    let (mut rng, mut set, mut model) = (Rng::with_seed(1), new_set(), Model::default());
    let mut heights = Vec::new();
    for step in 0..10_000 {
        let (member, score) = (member(rng.usize(..20_000)), score(&mut rng));
        match (step < 7_000, rng.u8(..32)) {
            (true, 0) | (false, 0..24) => {
                let ranks = model.some_ranks(&mut rng, 8);
                set.remove_range(ranks.clone());
                model.0.drain(ranks);
            }
            (_, 24) => {
                set.remove(set.look_up(&member));
                model.remove(&member);
            }
            _ => {
                put(&mut set, &member, score);
                model.put(&member, score);
            }
        }
        let below = model.0.partition_point(|other| other.1 < score);
        assert_eq!(set.count_by_score(|other| other < score), below);
        if step % 250 == 0 {
            heights.push(set.tree.verify());
            assert!(set.range(0..set.len()).eq(model.range(0..model.0.len())));
            for (rank, (member, score)) in model.0.iter().enumerate() {
                assert_eq!(set.rank(member), Some((rank, *score)));
            }
        }
    }
    heights.dedup();
    assert_eq!(heights, [1, 2, 3, 2, 1]);
}

#[test]
fn long_ranges_go_at_once_whether_or_not_there_is_a_version() {
    let mut rng = Rng::with_seed(2);
    for round in 0..6 {
        let (mut set, mut model) = (new_set(), Model::default());
        model.0.extend((0..6_000).map(|number| (member(number), score(&mut rng))));
        model.0.iter().for_each(|(member, score)| put(&mut set, member, *score));
        model.0.sort_by(|left, right| (left.1, &left.0).partial_cmp(&(right.1, &right.0)).unwrap());
        let version = (round == 0).then(|| (set.version(), model.0.clone()));
        while model.0.len() > 8 {
            let ranks = model.some_ranks(&mut rng, model.0.len() / 2);
            let ranks = if rng.bool() { ranks } else { 0..ranks.len() };
            set.remove_range(ranks.clone());
            model.0.drain(ranks);
            set.tree.verify();
            assert!(set.range(0..set.len()).eq(model.range(0..model.0.len())));
            for (rank, (member, score)) in model.0.iter().enumerate() {
                assert_eq!(set.rank(member), Some((rank, *score)));
            }
        }
        if let Some((version, before)) = version {
            assert!(version.restore().range(0..6_000).eq(Model(before).range(0..6_000)));
        }
    }
}

#[test]
fn memory_follows_the_number_of_members() {
    const COUNT: usize = 30_000;
    let member = |number: usize| format!("member:{number:09}").into_bytes();
    for are_scores_rising in [false, true] {
        let (mut rng, mut set) = (Rng::with_seed(1), new_set());
        for number in 0..COUNT {
            let score = if are_scores_rising { number as f64 } else { rng.f64() };
            put(&mut set, &member(number), score);
        }
        assert!(set.heap_bytes() <= 48 * COUNT, "{}", set.heap_bytes());
        for number in (0..COUNT).filter(|number| number % 100 != 0) {
            set.remove(set.look_up(&member(number)));
        }
        assert!(set.heap_bytes() <= 90 * set.len(), "{}", set.heap_bytes());
    }
}
