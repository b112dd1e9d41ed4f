//! What FT.CREATE says of a vector field, and the vectors that fit it.

use ruddle_vector::{Encoding, MAX_DIMENSIONS, MAX_LINKS, Metric, Space, Vector};

use super::Element;
use crate::{BadWord, Code, Error, Result, Words};

const MAX_DEGREE: usize = MAX_LINKS / 4;

#[derive(Clone, Debug, PartialEq)]
pub struct VectorOptions {
    pub element: Element,
    pub dimensions: usize,
    pub metric: Metric,
    /// `None` for FLAT.
    pub graph: Option<GraphOptions>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GraphOptions {
    /// M.
    pub degree: usize,
    /// EF_CONSTRUCTION.
    pub building_breadth: usize,
    /// EF_RUNTIME.
    pub breadth: usize,
    /// How far past its radius a range query looks, as a share of that.
    pub epsilon: f64,
}

impl Default for GraphOptions {
    fn default() -> Self {
        Self { degree: 16, building_breadth: 200, breadth: 10, epsilon: 0.01 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InfoValue {
    Word(&'static str),
    Count(usize),
}

/// A vector that has been checked against a field's options, and is for that field only.
#[derive(Clone, PartialEq)]
pub struct Embedding(pub(super) Vector<'static>);

impl VectorOptions {
    /// In the order of their numbers in Redis's snapshots.
    pub const METRICS: [Metric; 3] = [Metric::Euclidean, Metric::InnerProduct, Metric::Cosine];

    /// Reads what follows VECTOR: the algorithm, a count, and so many words.
    pub fn parse(words: &mut Words) -> Result<Self> {
        const ALGORITHM: &str = "vector similarity algorithm";
        if words.take("SVS-VAMANA") {
            let message = "The SVS-VAMANA algorithm is not supported: use HNSW or FLAT";
            return Err(Error::fixed(Code::BadOption, message));
        }
        let algorithm = choose(words, ["FLAT", "HNSW"], |it| it, ALGORITHM)?;
        let count = words.count().map_err(|it| it.of("vector similarity number of parameters"))?;
        let graph = (algorithm == "HNSW").then(GraphOptions::default);
        if graph.is_some() && count > words.0.len() {
            return Err(bad_words("Bad arguments for vector similarity: not enough arguments"));
        } else if graph.is_none() && count % 2 == 1 {
            return Err(bad_words(format!(
                "Bad number of arguments for vector similarity index: got {count} but expected \
                 even number as algorithm parameters (should be submitted as named arguments)"
            )));
        }
        let own = words.0.split_off(..count.min(words.0.len())).unwrap_or_default();
        let mut given = Given { algorithm, element: None, dimensions: None, metric: None, graph };
        let mut left = Words(own);
        while let Ok(name) = left.word() {
            given.read(name, &mut left)?;
        }
        if own.len() < count {
            return Err(bad_words(format!("Expected {count} parameters but got {}", own.len())));
        }
        given.finish()
    }

    /// The words that [`Self::parse`] reads.
    pub fn words(&self) -> Vec<String> {
        let mut text = format!(
            "TYPE {} DIM {} DISTANCE_METRIC {}",
            self.element.name(),
            self.dimensions,
            metric_name(self.metric)
        );
        if let Some(GraphOptions { degree, building_breadth, breadth, epsilon }) = self.graph {
            text += &format!(
                " M {degree} EF_CONSTRUCTION {building_breadth} EF_RUNTIME {breadth} \
                 EPSILON {epsilon}"
            );
        }
        let text = format!("{} {} {text}", self.algorithm(), text.split(' ').count());
        text.split(' ').map(String::from).collect()
    }

    pub fn algorithm(&self) -> &'static str {
        if self.graph.is_some() { "HNSW" } else { "FLAT" }
    }

    /// What FT.INFO shows after the field's type.
    pub fn info(&self) -> Vec<(&'static str, InfoValue)> {
        let mut rows = vec![
            ("algorithm", InfoValue::Word(self.algorithm())),
            ("data_type", InfoValue::Word(self.element.name())),
            ("dim", InfoValue::Count(self.dimensions)),
            ("distance_metric", InfoValue::Word(metric_name(self.metric))),
        ];
        if let Some(graph) = self.graph {
            rows.push(("M", InfoValue::Count(graph.degree)));
            rows.push(("ef_construction", InfoValue::Count(graph.building_breadth)));
        }
        rows
    }

    pub fn blob_len(&self) -> usize {
        self.dimensions * self.element.bytes()
    }

    /// The vector in a hash's field.
    pub fn embed_blob(&self, blob: &[u8]) -> Result<Embedding> {
        let (given, expected) = (blob.len(), self.blob_len());
        if given != expected {
            let message =
                format!("Could not add vector with blob size {given} (expected size {expected})");
            return Err(Error::new(Code::BlobSize, message));
        }
        const NOT_FINITE: &str = "Could not add vector with a NaN or an infinite component";
        self.embed(blob).ok_or(Error::fixed(Code::BadValue, NOT_FINITE))
    }

    /// The vector in a JSON array.
    pub fn embed_numbers(&self, numbers: &[f64]) -> Result<Embedding> {
        let (given, expected) = (numbers.len(), self.dimensions);
        if given != expected {
            let message = format!("Invalid vector length. Expected {expected}, got {given}");
            return Err(Error::new(Code::VectorLength, message));
        }
        let blob = self.element.write(numbers);
        if self.element.is_integer() {
            let kept = self.element.read(&blob);
            if let Some(at) = kept.iter().zip(numbers).position(|(kept, given)| kept != given) {
                let message = format!("Invalid vector element at index {at}");
                return Err(Error::new(Code::Generic, message));
            }
        }
        self.embed_blob(&blob)
    }

    /// The vector of a query.
    pub fn query(&self, blob: &[u8]) -> Result<Embedding> {
        let (given, expected) = (blob.len(), self.blob_len());
        let problem = if given != expected {
            format!("blob size ({given}) does not match index's expected size ({expected}).")
        } else if let Some(embedding) = self.embed(blob) {
            return Ok(embedding);
        } else {
            "has a NaN or an infinite component".into()
        };
        let message = format!("Error parsing vector similarity query: query vector {problem}");
        Err(Error::new(Code::BadQuery, message))
    }

    /// For the cosine, floats are scaled to a length of one and rounded to their type again, which
    /// is what gives Redis's distances. A vector of zeros is at a right angle to every other.
    fn embed(&self, blob: &[u8]) -> Option<Embedding> {
        let mut numbers = self.element.read(blob);
        if !numbers.iter().fold(true, |are_finite, it| are_finite & it.is_finite()) {
            return None;
        }
        let length = if self.metric == Metric::Cosine { length(&numbers) } else { 0.0 };
        let vector = if length == 0.0 {
            self.space().unpack(blob, 1.0, 0.0)
        } else if self.element.is_integer() {
            self.space().unpack(blob, length as f32, 0.0)
        } else {
            let is_single = self.element != Element::Float64 && (length as f32).is_normal();
            let length = if is_single { (length as f32).into() } else { length };
            numbers.iter_mut().for_each(|number| *number /= length);
            self.space().unpack(&self.element.write(&numbers), 1.0, 0.0)
        };
        vector.map(Embedding)
    }

    pub(super) fn space(&self) -> Space {
        let space = match self.element.plain() {
            Some(plain) => Space::plain(self.dimensions, plain, self.metric),
            None => Space::new(self.dimensions, Encoding::Float, self.metric),
        };
        space.expect("the dimensions were checked")
    }
}

fn length(numbers: &[f64]) -> f64 {
    let squares: f64 = numbers.iter().map(|it| it * it).sum();
    if squares.is_normal() {
        squares.sqrt()
    } else {
        numbers.iter().copied().fold(0.0, libm::hypot)
    }
}

fn metric_name(metric: Metric) -> &'static str {
    match metric {
        Metric::Euclidean => "L2",
        Metric::InnerProduct => "IP",
        Metric::Cosine => "COSINE",
    }
}

fn bad_words(message: impl Into<Vec<u8>>) -> Error {
    Error::new(Code::ParseArgs, message)
}

fn choose<T: Copy, const N: usize>(
    words: &mut Words,
    choices: [T; N],
    name: fn(T) -> &'static str,
    option: &str,
) -> Result<T> {
    let word = words.word().map_err(|it| it.of(option))?;
    let chosen = choices.into_iter().find(|&it| word.eq_ignore_ascii_case(name(it).as_bytes()));
    chosen.ok_or_else(|| bad_words(format!("Bad arguments for {option}: Unknown argument")))
}

/// The options that have been read so far.
struct Given {
    algorithm: &'static str,
    element: Option<Element>,
    dimensions: Option<usize>,
    metric: Option<Metric>,
    graph: Option<GraphOptions>,
}

impl Given {
    fn read(&mut self, word: &[u8], words: &mut Words) -> Result {
        let name = String::from_utf8_lossy(word).to_ascii_uppercase();
        let option = format!("vector similarity {} index `{name}`", self.algorithm);
        let mut count = |least: usize, most: usize| {
            let check = |it| (least..=most).contains(&it).then_some(it).ok_or(BadWord::OutOfBounds);
            words.count().and_then(check).map_err(|it| it.of(&option))
        };
        match (&*name, &mut self.graph) {
            ("TYPE", _) => {
                self.element = Some(choose(words, Element::ALL, Element::name, &option)?)
            }
            ("DIM", _) => self.dimensions = Some(count(1, MAX_DIMENSIONS)?),
            ("DISTANCE_METRIC", _) => {
                self.metric = Some(choose(words, VectorOptions::METRICS, metric_name, &option)?);
            }
            // Memory grows a page at a time, whatever these two say.
            ("INITIAL_CAP", _) => _ = count(0, usize::MAX)?,
            ("BLOCK_SIZE", None) => _ = count(1, usize::MAX)?,
            ("M", Some(graph)) => graph.degree = count(1, MAX_DEGREE)?,
            ("EF_CONSTRUCTION", Some(graph)) => graph.building_breadth = count(1, usize::MAX)?,
            ("EF_RUNTIME", Some(graph)) => graph.breadth = count(1, usize::MAX)?,
            ("EPSILON", Some(graph)) => {
                let check = |it| if it >= 0.0 { Ok(it) } else { Err(BadWord::OutOfBounds) };
                graph.epsilon = words.number().and_then(check).map_err(|it| it.of(&option))?;
            }
            // Results always have their exact distances.
            ("RERANK", Some(_)) if words.take("TRUE") => {}
            _ => {
                let before = format!("Bad arguments for algorithm {}: ", self.algorithm);
                return Err(Error::quoting(Code::ParseArgs, &before, word, ""));
            }
        }
        Ok(())
    }

    fn finish(self) -> Result<VectorOptions> {
        let missing = |name| {
            bad_words(format!(
                "Missing mandatory parameter: cannot create {} index without specifying {name} \
                 argument",
                self.algorithm
            ))
        };
        Ok(VectorOptions {
            element: self.element.ok_or_else(|| missing("TYPE"))?,
            dimensions: self.dimensions.ok_or_else(|| missing("DIM"))?,
            metric: self.metric.ok_or_else(|| missing("DISTANCE_METRIC"))?,
            graph: self.graph,
        })
    }
}
