//! What a digest that is not empty says of its distribution.
//!
//! Half of a centroid's weight lies on each side of its mean, spread evenly up to the next mean. A
//! centroid of one value is not spread at all.

use super::centroids::{Centroid, Centroids};

impl Centroid {
    /// The weight on each side that lies at the mean itself.
    fn unspread(self) -> f64 {
        if self.weight == 1.0 { 0.5 } else { 0.0 }
    }
}

fn weight_of(centroids: &[Centroid]) -> f64 {
    centroids.iter().fold(0.0, |sum, centroid| sum + centroid.weight)
}

impl Centroids {
    /// The value that has this share of the weight below it.
    pub fn quantile(&self, share: f64) -> f64 {
        let (list, rank) = (self.read(), share * self.weight);
        let mut middle = list[0].weight / 2.0;
        for (&left, &right) in list.iter().zip(&list[1..]) {
            let next = middle + (left.weight + right.weight) / 2.0;
            if next > rank {
                let (past, short) =
                    (rank - middle - left.unspread(), next - rank - right.unspread());
                return match (past < 0.0, short <= 0.0) {
                    (true, _) => left.mean,
                    (_, true) => right.mean,
                    _ => ((left.mean * short + right.mean * past) / (short + past))
                        .min(right.mean)
                        .max(left.mean),
                };
            }
            middle = next;
        }
        self.max
    }

    /// The share of the weight that is below a value, with half of what is equal to it.
    pub fn share_below(&self, value: f64) -> f64 {
        let list = self.read();
        let (lower, rest) = list.split_at(list.partition_point(|it| it.mean < value));
        let equal = &rest[..rest.partition_point(|it| it.mean == value)];
        match (lower.last(), rest) {
            (_, []) => 1.0,
            (None, [_]) if !equal.is_empty() => 0.5,
            (_, [_]) if !equal.is_empty() => 1.0 - 0.5 / self.weight,
            _ if !equal.is_empty() => (weight_of(lower) + weight_of(equal) / 2.0) / self.weight,
            (None, _) => 0.0,
            (Some(left), [right, ..]) => {
                let start = weight_of(lower) - left.weight / 2.0 + left.unspread();
                let spread =
                    (left.weight + right.weight) / 2.0 - left.unspread() - right.unspread();
                (start + (spread * (value - left.mean) / (right.mean - left.mean)).min(spread))
                    / self.weight
            }
        }
    }

    /// The mean of the values between two shares of the weight.
    pub fn trimmed_mean(&self, low: f64, high: f64) -> f64 {
        let (start, end) = (libm::floor(self.weight * low), libm::ceil(self.weight * high));
        let (mut before, mut sum, mut taken) = (0.0, 0.0, 0.0);
        for centroid in self.read() {
            let after = before + centroid.weight;
            let within = (after - before.max(start)).min(end - before).max(0.0);
            (before, sum, taken) = (after, sum + centroid.mean * within, taken + within);
        }
        sum / taken
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agree_with_the_sorted_values_most_closely_at_the_ends() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut values: Vec<_> = (0..50_000).map(|_| -libm::log(rng.f64())).collect();
        let mut digest = Centroids::empty(100);
        values.iter().for_each(|&mean| digest.add(Centroid { mean, weight: 1.0 }));
        values.sort_by(f64::total_cmp);
        assert!(digest.read().len() <= 100 && digest.list.capacity() <= digest.capacity());
        for share in [0.001, 0.01, 0.1, 0.5, 0.9, 0.99, 0.999] {
            let allowed = 0.1 * f64::min(share, 1.0 - share);
            let below = values.partition_point(|&value| value < digest.quantile(share));
            assert!((below as f64 / 50_000.0 - share).abs() < allowed, "{share}");
            let value = values[(share * 50_000.0) as usize];
            assert!((digest.share_below(value) - share).abs() < allowed, "{share}");
        }
        assert_eq!([0.0, 1.0].map(|end| digest.quantile(end)), [values[0], values[49_999]]);
        let middle = values[5_000..45_000].iter().sum::<f64>() / 40_000.0;
        assert!((digest.trimmed_mean(0.1, 0.9) - middle).abs() < 0.01);
    }
}
