//! Choosing series by their labels.
//!
//! | filter | chooses those that |
//! |---|---|
//! | `a=x`, `a=(x,y)` | have the label with such a value |
//! | `a!=x`, `a!=(x,y)` | do not |
//! | `a=`, `a!=` | lack the label, or have it |

use std::sync::Arc;

use super::refusal;
use crate::commands::{Args, Outcome};
use crate::keyspace::catalog::{Catalog, Label};
use crate::types::sorting::Sorting;

pub struct Filters<'a>(Vec<Filter<'a>>);

struct Filter<'a> {
    name: &'a [u8],
    /// `None` stands for any.
    values: Option<Vec<&'a [u8]>>,
    /// Whether a series must have such a label, or must not.
    is_required: bool,
}

impl<'a> Filter<'a> {
    fn parse(word: &'a [u8]) -> Option<Self> {
        let at = word.iter().position(|&byte| byte == b'=')?;
        let signs = word[at..].iter().take_while(|&&byte| byte == b'=').count();
        let (name, rest) = (&word[..at], &word[at + signs..]);
        let (name, is_equal) = name.strip_suffix(b"!").map_or((name, true), |name| (name, false));
        let values: Option<Vec<_>> = match rest {
            [] => None,
            b"()" => Some(Vec::new()),
            [b'(', list @ .., b')'] => Some(list.split(|&byte| byte == b',').collect()),
            [b'(', ..] => return None,
            value => Some(vec![value]),
        };
        let is_sound = !name.is_empty() && values.iter().flatten().all(|value| !value.is_empty());
        is_sound.then_some(Self { name, is_required: is_equal == values.is_some(), values })
    }

    fn accepts(&self, labels: &[Label]) -> bool {
        let matches = |[name, value]: &Label| {
            **name == *self.name
                && self.values.as_ref().is_none_or(|values| values.contains(&&**value))
        };
        labels.iter().any(matches) == self.is_required
    }

    /// The values of which a series must have one, if it is such a filter.
    fn required_values(&self) -> Option<&[&'a [u8]]> {
        self.values.as_deref().filter(|_| self.is_required)
    }
}

impl<'a> Filters<'a> {
    pub fn parse(words: Args<'a>) -> Outcome<Self> {
        let filters = words.iter().map(|word| Filter::parse(word)).collect::<Option<Vec<_>>>();
        let filters = filters.ok_or_else(|| refusal("failed parsing labels"))?;
        match filters.iter().any(|filter| filter.required_values().is_some()) {
            true => Ok(Self(filters)),
            false => Err(refusal("please provide at least one matcher")),
        }
    }

    /// In order. Only those that the narrowest filter names are looked at.
    pub fn keys(&self, catalog: &Catalog) -> Vec<Arc<[u8]>> {
        let lists = self.0.iter().filter_map(|filter| {
            let values = filter.required_values()?.iter();
            Some(
                values
                    .filter_map(|value| catalog.with_label(filter.name, value))
                    .collect::<Vec<_>>(),
            )
        });
        let narrowest =
            lists.min_by_key(|lists| lists.iter().map(|list| list.len()).sum::<usize>());
        let candidates = narrowest.into_iter().flatten().flatten();
        let chosen = candidates.filter(|(_, labels)| self.0.iter().all(|it| it.accepts(labels)));
        let mut keys: Vec<_> = chosen.map(|(key, _)| Arc::clone(key)).collect();
        keys.sort_seldom_by(Ord::cmp);
        keys.dedup();
        keys
    }
}
