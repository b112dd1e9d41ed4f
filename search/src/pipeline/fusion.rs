//! Making one ranking of two: FT.HYBRID's COMBINE.

use std::collections::BTreeMap;

#[derive(Clone, Copy)]
pub struct Fusion {
    pub method: Method,
    /// How many documents count from the top of each ranking.
    pub window: usize,
}

#[derive(Clone, Copy)]
pub enum Method {
    /// Reciprocal rank fusion, with its constant.
    Ranks(f64),
    /// A sum of the scores, with these weights.
    Linear([f64; 2]),
}

pub struct Fused {
    pub document: usize,
    pub score: f64,
    /// Its score in each ranking that it is in.
    pub scores: [Option<f64>; 2],
}

impl Default for Fusion {
    fn default() -> Self {
        Self { method: Method::Ranks(60.0), window: 20 }
    }
}

impl Fusion {
    /// Each ranking has documents and their scores, with the best first. The result is in the order of
    /// the documents' numbers.
    pub fn fuse(&self, rankings: [&[(usize, f64)]; 2]) -> Vec<Fused> {
        let mut all = BTreeMap::new();
        for (side, ranking) in rankings.into_iter().enumerate() {
            for (above, &(document, score)) in ranking.iter().take(self.window).enumerate() {
                let fused = all.entry(document).or_insert(Fused {
                    document,
                    score: 0.0,
                    scores: [None; 2],
                });
                fused.scores[side] = Some(score);
                fused.score += match self.method {
                    Method::Ranks(constant) => 1.0 / (constant + (above + 1) as f64),
                    Method::Linear(weights) => weights[side] * score,
                };
            }
        }
        all.into_values().collect()
    }
}
