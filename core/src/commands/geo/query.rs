//! The arguments of GEOSEARCH and of the older GEORADIUS commands.

use super::{parse_point, parse_unit};
use crate::commands::args::{Options, int, to_usize};
use crate::commands::{Args, Error, Outcome};
use crate::keyspace::values::sorted_set::{Order, SortedSet};
use crate::text::parse_float;
use crate::types::geohash::{Point, Shape};

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Radius { may_store: bool },
    RadiusByMember { may_store: bool },
    Search,
    SearchStore,
}

impl Dialect {
    pub fn is_search(self) -> bool {
        matches!(self, Self::Search | Self::SearchStore)
    }

    pub fn source_index(self) -> usize {
        if self == Self::SearchStore { 2 } else { 1 }
    }

    fn has_store_options(self) -> bool {
        matches!(self, Self::Radius { may_store: true } | Self::RadiusByMember { may_store: true })
    }
}

#[derive(Clone, Copy)]
pub enum Center {
    Given(Point),
    OfMember(Point),
}

#[derive(Default)]
pub struct Query<'a> {
    /// This and `shape` are `Some` unless the set is empty.
    pub center: Option<Center>,
    pub shape: Option<Shape>,
    pub unit_meters: f64,
    pub order: Option<Order>,
    pub count: Option<usize>,
    /// Any `count` places will do, not only the nearest or farthest.
    pub takes_any: bool,
    pub with_distance: bool,
    pub with_hash: bool,
    pub with_point: bool,
    pub destination: Option<&'a [u8]>,
    pub stores_distances: bool,
}

impl<'a> Query<'a> {
    /// A member at the center is looked up in `set` as it is met, for the order of errors.
    pub fn parse(args: Args<'a>, dialect: Dialect, set: SortedSet) -> Outcome<Self> {
        let mut query = Self::default();
        let options_at = match dialect {
            Dialect::Radius { .. } => {
                query.center = Some(Center::Given(parse_point(args[2], args[3])?));
                query.parse_circle(args[4], args[5])?;
                6
            }
            Dialect::RadiusByMember { .. } => {
                if set.len() > 0 {
                    query.center_on(args[2], set)?;
                    query.parse_circle(args[3], args[4])?;
                }
                5
            }
            Dialect::Search => 2,
            Dialect::SearchStore => {
                query.destination = Some(args[1]);
                3
            }
        };
        query.parse_options(Options::new(&args[options_at..]), dialect, set)?;
        query.check(args[0], dialect)?;
        Ok(query)
    }

    /// How many things a reply says of a place besides its name.
    pub fn detail_count(&self) -> usize {
        [self.with_distance, self.with_hash, self.with_point].into_iter().map(usize::from).sum()
    }

    fn parse_options(
        &mut self,
        mut options: Options<'a>,
        dialect: Dialect,
        set: SortedSet,
    ) -> Outcome {
        while let Some(option) = options.keyword() {
            match &*option {
                "WITHDIST" => self.with_distance = true,
                "WITHHASH" => self.with_hash = true,
                "WITHCOORD" => self.with_point = true,
                "ANY" => self.takes_any = true,
                "ASC" => self.order = Some(Order::Ascending),
                "DESC" => self.order = Some(Order::Descending),
                "COUNT" => match int(options.value()?)? {
                    ..1 => return Err(Error::fixed("ERR COUNT must be > 0")),
                    count => self.count = Some(to_usize(count)),
                },
                name @ ("STORE" | "STOREDIST") if dialect.has_store_options() => {
                    self.destination = Some(options.value()?);
                    self.stores_distances = name == "STOREDIST";
                }
                "STOREDIST" if dialect == Dialect::SearchStore => self.stores_distances = true,
                name if dialect.is_search() => self.parse_region(name, &mut options, set)?,
                _ => return Err(Error::SYNTAX),
            }
        }
        Ok(())
    }

    /// An option may be repeated, but not follow its alternative.
    fn parse_region(&mut self, option: &str, options: &mut Options, set: SortedSet) -> Outcome {
        match (option, self.center, self.shape) {
            ("FROMMEMBER", None | Some(Center::OfMember(_)), _) => {
                self.center_on(options.value()?, set)
            }
            ("FROMLONLAT", None | Some(Center::Given(_)), _) => {
                self.center = Some(Center::Given(parse_point(options.value()?, options.value()?)?));
                Ok(())
            }
            ("BYRADIUS", _, None | Some(Shape::Circle { .. })) => {
                self.parse_circle(options.value()?, options.value()?)
            }
            ("BYBOX", _, None | Some(Shape::Box { .. })) => {
                self.parse_box(options.value()?, options.value()?, options.value()?)
            }
            _ => Err(Error::SYNTAX),
        }
    }

    /// A missing key has no places around any center, so there the member need not exist.
    fn center_on(&mut self, member: &[u8], set: SortedSet) -> Outcome {
        let score = set.score(member).or((set.len() == 0).then_some(0.0));
        let score = score.ok_or(Error::fixed("ERR could not decode requested zset member"))?;
        self.center = Some(Center::OfMember(Point::from_score(score)));
        Ok(())
    }

    fn parse_circle(&mut self, radius: &[u8], unit: &[u8]) -> Outcome {
        let radius = parse_float(radius).ok_or(Error::fixed("ERR need numeric radius"))?;
        if radius < 0.0 {
            return Err(Error::fixed("ERR radius cannot be negative"));
        }
        self.unit_meters = parse_unit(unit)?;
        self.shape = Some(Shape::Circle { radius: radius * self.unit_meters });
        Ok(())
    }

    fn parse_box(&mut self, width: &[u8], height: &[u8], unit: &[u8]) -> Outcome {
        let width = parse_float(width).ok_or(Error::fixed("ERR need numeric width"))?;
        let height = parse_float(height).ok_or(Error::fixed("ERR need numeric height"))?;
        if width < 0.0 || height < 0.0 {
            return Err(Error::fixed("ERR height or width cannot be negative"));
        }
        self.unit_meters = parse_unit(unit)?;
        let (width, height) = (width * self.unit_meters, height * self.unit_meters);
        self.shape = Some(Shape::Box { width, height });
        Ok(())
    }

    fn check(&self, command: &[u8], dialect: Dialect) -> Outcome {
        if self.destination.is_some() && self.detail_count() > 0 {
            let storer =
                if dialect.is_search() { "GEOSEARCHSTORE" } else { "STORE option in GEORADIUS" };
            return Err(Error::new(format!(
                "ERR {storer} is not compatible with WITHDIST, WITHHASH and WITHCOORD options"
            )));
        }
        if dialect.is_search() && self.center.is_none() {
            let text = "ERR exactly one of FROMMEMBER or FROMLONLAT can be specified for ";
            return Err(Error::quoting(text, command, ""));
        }
        if dialect.is_search() && self.shape.is_none() {
            let text = "ERR exactly one of BYRADIUS and BYBOX can be specified for ";
            return Err(Error::quoting(text, command, ""));
        }
        if self.takes_any && self.count.is_none() {
            return Err(Error::fixed("ERR the ANY argument requires COUNT argument"));
        }
        Ok(())
    }
}
