//! GROUPBY. Groups come out in the order in which they were first met.

use std::collections::HashMap;
use std::sync::Arc;

use ahash::RandomState;

use super::Value;
use super::reducers::{Reducer, State};
use super::run::{Allowance, Row};
use super::wire::MALFORMED;
use crate::Result;

pub struct Grouping {
    pub keys: Vec<usize>,
    pub reducers: Vec<Reducer>,
}

pub struct Grouper<'a> {
    grouping: &'a Grouping,
    places: HashMap<Arc<[Value]>, usize, RandomState>,
    keys: Vec<Arc<[Value]>>,
    /// For each group in turn, the state of each reducer.
    states: Vec<State>,
    /// How many rows have been added. Its hash is a row's luck in a random sample.
    count: u64,
    /// Room for the key that is being looked up.
    key: Vec<Value>,
}

impl<'a> Grouper<'a> {
    pub fn new(grouping: &'a Grouping, seed: u64) -> Self {
        let hasher = RandomState::with_seeds(seed, seed.rotate_left(21), !seed, seed.swap_bytes());
        let places = HashMap::with_hasher(hasher);
        Self { grouping, places, keys: Vec::new(), states: Vec::new(), count: 0, key: Vec::new() }
    }

    /// A row with lists in its keys joins a group for each choice of their items.
    pub fn add(&mut self, row: &Row, allowance: &mut Allowance) -> Result {
        let Grouping { keys, reducers } = self.grouping;
        let choices = |&column: &usize| {
            let items = row.values[column].as_ref().map(Value::items);
            items.filter(|items| !items.is_empty()).unwrap_or(&[Value::Null])
        };
        let count =
            keys.iter().fold(1, |count: usize, key| count.saturating_mul(choices(key).len()));
        allowance.effort.spend(count.saturating_mul(4 + 2 * keys.len() + reducers.len()))?;
        self.count += 1;
        let luck = self.places.hasher().hash_one(self.count) as u32;
        for mut choice in 0..count {
            self.key.clear();
            for items in keys.iter().map(choices) {
                self.key.push(items[choice % items.len()].clone());
                choice /= items.len();
            }
            for (reducer, state) in reducers.iter().zip(self.states_of_key(allowance)?) {
                allowance.hold(reducer.add(state, &row.values, luck, allowance.effort)?)?;
            }
        }
        Ok(())
    }

    fn states_of_key(&mut self, allowance: &mut Allowance) -> Result<&mut [State]> {
        const ENTRY_BYTES: usize = 80;
        let reducers = &self.grouping.reducers;
        let key_bytes: usize = self.key.iter().map(Value::bytes).sum();
        allowance.pass(key_bytes)?;
        let place = match self.places.get(&*self.key) {
            Some(&place) => place,
            None => {
                allowance.hold(ENTRY_BYTES + key_bytes + reducers.len() * size_of::<State>())?;
                let key: Arc<[Value]> = self.key.as_slice().into();
                self.places.insert(key.clone(), self.keys.len());
                self.keys.push(key);
                self.states.extend(reducers.iter().map(Reducer::start));
                self.keys.len() - 1
            }
        };
        Ok(&mut self.states[place * reducers.len()..][..reducers.len()])
    }

    /// Takes in a group that another shard has [begun](Self::unfinished).
    pub fn merge(&mut self, group: &Value, allowance: &mut Allowance) -> Result {
        let Grouping { keys, reducers } = self.grouping;
        let (key, parts) = group.items().split_at_checked(keys.len()).ok_or(MALFORMED)?;
        self.key = key.to_vec();
        let states = self.states_of_key(allowance)?;
        for ((reducer, state), part) in reducers.iter().zip(states).zip(parts) {
            allowance.hold(reducer.merge(state, part).ok_or(MALFORMED)?)?;
        }
        Ok(())
    }

    /// For each group, a list of its keys and its states.
    pub fn unfinished(self) -> Value {
        self.into_groups(|_, state| state.into_value()).map(Value::from_iter).collect()
    }

    pub fn finish(self) -> Vec<Row> {
        let row = |(place, values): (_, Vec<_>)| Row {
            place,
            values: values.into_iter().map(Some).collect(),
        };
        self.into_groups(Reducer::finish).enumerate().map(row).collect()
    }

    fn into_groups(self, end: fn(&Reducer, State) -> Value) -> impl Iterator<Item = Vec<Value>> {
        let mut states = self.states.into_iter();
        self.keys.into_iter().map(move |key| {
            let ends =
                self.grouping.reducers.iter().zip(&mut states).map(|(it, state)| end(it, state));
            key.iter().cloned().chain(ends).collect()
        })
    }
}
