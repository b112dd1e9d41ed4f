//! A query, once it is parsed.
//!
//! Its shape is RediSearch's, since scores and FT.EXPLAIN depend on that. Parameters have their
//! values. A `field` is a position in the schema, and that field is of the kind that the node needs.

pub use crate::fields::Relation;
use crate::schema::{ALL_FIELDS, FieldMask, Name};
use crate::text::Pattern;

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub kind: Kind,
    /// The TEXT fields to look in. It is never wider than that of the node above.
    pub fields: FieldMask,
    /// `$weight`, if it was given.
    pub given_weight: Option<f64>,
    /// `$slop`. Without it, the request's SLOP holds.
    pub slop: Option<u32>,
    /// `$inorder`. The request's INORDER holds even where it is false.
    pub in_order: Option<bool>,
    /// `$phonetic`.
    pub phonetic: Option<bool>,
    /// It is not expanded.
    pub is_verbatim: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Nothing,
    /// `*`
    Everything,
    /// One term of the index, exactly.
    Term {
        term: Vec<u8>,
        is_expansion: bool,
    },
    /// Every term that matches.
    Pattern(Pattern),
    /// If it is exact, it has no slop and is in order. With no children, it matches nothing.
    Intersection {
        children: Vec<Node>,
        is_exact: bool,
    },
    Union(Vec<Node>),
    Not(Box<Node>),
    Optional(Box<Node>),
    /// Any of the choices, of which there is at least one.
    Tag {
        field: usize,
        choices: Vec<TagChoice>,
    },
    Numeric {
        field: usize,
        range: NumberRange,
    },
    Geo {
        field: usize,
        circle: Circle,
    },
    Shape {
        field: usize,
        relation: Relation,
        wkt: Vec<u8>,
    },
    Vector(Box<VectorQuery>),
    Missing {
        field: usize,
    },
    /// INKEYS.
    Keys(Vec<Name>),
}

/// It is folded as the field's tags are.
#[derive(Clone, Debug, PartialEq)]
pub enum TagChoice {
    /// `is_spaced` if it was written as several words, with no escape between them.
    Exact {
        tag: Vec<u8>,
        is_spaced: bool,
    },
    Pattern(Pattern),
}

/// Neither end is NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NumberRange {
    pub min: f64,
    pub max: f64,
    pub includes_min: bool,
    pub includes_max: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Circle {
    pub longitude: f64,
    pub latitude: f64,
    pub radius: f64,
    /// The radius's unit, and how many meters it has.
    pub unit: (&'static str, f64),
}

#[derive(Clone, Debug, PartialEq)]
pub struct VectorQuery {
    pub field: usize,
    pub reach: Reach,
    pub blob: Vec<u8>,
    /// The parameter that held the blob.
    pub blob_name: Vec<u8>,
    /// What results call the distance. KNN always has one.
    pub distance_name: Option<Vec<u8>>,
    /// EF_RUNTIME and the like, as names and values. They are not checked yet.
    pub attributes: Vec<(Vec<u8>, Vec<u8>)>,
    /// What stands before KNN's arrow, unless that is `*`.
    pub filter: Option<Node>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    /// KNN, which is only ever the root.
    Nearest(u64),
    /// VECTOR_RANGE.
    Within(f64),
}

impl From<Kind> for Node {
    fn from(kind: Kind) -> Self {
        Self {
            kind,
            fields: ALL_FIELDS,
            given_weight: None,
            slop: None,
            in_order: None,
            phonetic: None,
            is_verbatim: false,
        }
    }
}

impl Node {
    pub fn weight(&self) -> f64 {
        self.given_weight.unwrap_or(1.0)
    }

    pub fn children(&self) -> &[Node] {
        match &self.kind {
            Kind::Intersection { children, .. } | Kind::Union(children) => children,
            Kind::Not(child) | Kind::Optional(child) => std::slice::from_ref(child),
            Kind::Vector(query) => query.filter.as_slice(),
            _ => &[],
        }
    }

    pub fn children_mut(&mut self) -> &mut [Node] {
        match &mut self.kind {
            Kind::Intersection { children, .. } | Kind::Union(children) => children,
            Kind::Not(child) | Kind::Optional(child) => std::slice::from_mut(child),
            Kind::Vector(query) => query.filter.as_mut_slice(),
            _ => &mut [],
        }
    }

    /// Whether this node, or any below it, passes a test.
    pub fn any(&self, test: &dyn Fn(&Node) -> bool) -> bool {
        test(self) || self.children().iter().any(|child| child.any(test))
    }

    /// Keeps this node and all below it to some fields.
    pub fn restrict(&mut self, fields: FieldMask) {
        self.fields &= fields;
        self.children_mut().iter_mut().for_each(|child| child.restrict(fields));
    }

    /// Adds a condition from outside the query's text to its root: FILTER, GEOFILTER or INKEYS.
    pub fn add_filter(&mut self, filter: Kind) {
        match &mut self.kind {
            Kind::Intersection { children, .. } if !children.is_empty() => {
                children.insert(0, filter.into());
            }
            Kind::Vector(query) if matches!(query.reach, Reach::Nearest(_)) => {
                query.filter = Some(match query.filter.take() {
                    Some(former) => Self::all_of(vec![filter.into(), former]),
                    None => filter.into(),
                });
            }
            _ => *self = Self::all_of(vec![filter.into(), self.take()]),
        }
    }

    pub(super) fn all_of(children: Vec<Node>) -> Self {
        Kind::Intersection { children, is_exact: false }.into()
    }

    pub(super) fn term(term: Vec<u8>) -> Self {
        Kind::Term { term, is_expansion: false }.into()
    }

    pub(super) fn take(&mut self) -> Self {
        std::mem::replace(self, Kind::Nothing.into())
    }
}

impl Circle {
    pub fn new(longitude: f64, latitude: f64, radius: f64, unit: &[u8]) -> crate::Result<Self> {
        const UNITS: [(&str, f64); 4] =
            [("m", 1.0), ("km", 1000.0), ("mi", 1609.34), ("ft", 0.3048)];
        let invalid = |what| Err(crate::Error::fixed(crate::Code::Syntax, what));
        let Some(&unit) = UNITS.iter().find(|it| unit.eq_ignore_ascii_case(it.0.as_bytes())) else {
            return invalid("Invalid GeoFilter unit");
        };
        if latitude.abs() > 90.0 || longitude.abs() > 180.0 {
            return invalid("Invalid GeoFilter lat/lon");
        }
        if radius <= 0.0 {
            return invalid("Invalid GeoFilter radius");
        }
        Ok(Self { longitude, latitude, radius, unit })
    }

    pub fn meters(&self) -> f64 {
        self.radius * self.unit.1
    }
}
