//! A linear map to fewer dimensions.
//!
//! The weights are held by input, so that all outputs are summed side by side, each in the order
//! of the inputs. That is vectorised, and gives the same bits on every processor.

#[derive(Clone)]
pub struct Projection {
    weights: Vec<f32>,
    outputs: usize,
}

impl Projection {
    /// `weight` takes an output and an input. `None` if there is no memory for so many.
    pub fn new(
        inputs: usize,
        outputs: usize,
        weight: impl Fn(usize, usize) -> f32,
    ) -> Option<Self> {
        assert!(inputs > 0 && outputs > 0);
        let mut weights = Vec::new();
        weights.try_reserve_exact(inputs.checked_mul(outputs)?).ok()?;
        for input in 0..inputs {
            weights.extend((0..outputs).map(|output| weight(output, input)));
        }
        Some(Self { weights, outputs })
    }

    /// The first rows of Sylvester's Hadamard matrix, each of length one.
    pub fn hadamard(inputs: usize, outputs: usize) -> Option<Self> {
        let size = (1.0 / (inputs as f64).sqrt()) as f32;
        Self::new(inputs, outputs, |row, column| {
            if (row & column).count_ones().is_multiple_of(2) { size } else { -size }
        })
    }

    pub fn inputs(&self) -> usize {
        self.weights.len() / self.outputs
    }

    pub fn outputs(&self) -> usize {
        self.outputs
    }

    pub fn weight(&self, output: usize, input: usize) -> f32 {
        self.weights[input * self.outputs + output]
    }

    pub fn apply(&self, components: &[f32]) -> Vec<f32> {
        let mut sums = vec![0.0; self.outputs];
        for (component, weights) in components.iter().zip(self.weights.chunks_exact(self.outputs)) {
            sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += weight * component);
        }
        sums
    }
}
