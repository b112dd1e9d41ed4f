//! Function libraries. A function's name is unique among all of them, whatever its case.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Flags;
use super::interpreter::Callable;
use crate::commands::{Error, Outcome};

#[derive(Clone)]
pub struct Function {
    pub name: Arc<str>,
    pub description: Option<Arc<[u8]>>,
    pub flags: Flags,
    pub code: Callable,
}

impl Function {
    fn key(&self) -> Vec<u8> {
        self.name.as_bytes().to_ascii_lowercase()
    }
}

pub struct Library {
    pub name: String,
    /// With its header.
    pub source: Box<[u8]>,
    pub functions: Vec<Function>,
}

/// Which of the present libraries make way for new ones.
#[derive(Clone, Copy, PartialEq)]
pub enum Conflict {
    Refuse,
    ReplaceNamesakes,
    ReplaceAll,
}

#[derive(Default)]
pub struct Catalog {
    libraries: BTreeMap<String, Library>,
    /// By name in lower case.
    functions: BTreeMap<Vec<u8>, Function>,
}

impl Catalog {
    pub fn libraries(&self) -> impl ExactSizeIterator<Item = &Library> {
        self.libraries.values()
    }

    pub fn has_library(&self, name: &str) -> bool {
        self.libraries.contains_key(name)
    }

    pub fn function_count(&self) -> usize {
        self.functions.len()
    }

    pub fn function(&self, name: &[u8]) -> Option<&Function> {
        self.functions.get(name).or_else(|| self.functions.get(&name.to_ascii_lowercase()))
    }

    /// Checks that [`Catalog::add`] would leave every name unique.
    pub fn admits(&self, new: &[Library], conflict: Conflict) -> Outcome {
        let (mut freed, mut taken) = (BTreeSet::new(), BTreeSet::new());
        for old in new.iter().filter_map(|library| self.libraries.get(&library.name)) {
            if conflict == Conflict::Refuse {
                return Err(Error::new(format!("ERR Library {} already exists", old.name)));
            }
            freed.extend(old.functions.iter().map(Function::key));
        }
        let stays = |key: &Vec<u8>| {
            conflict != Conflict::ReplaceAll
                && self.functions.contains_key(key)
                && !freed.contains(key)
        };
        let mut functions = new.iter().flat_map(|library| &library.functions);
        match functions.find(|function| stays(&function.key()) || !taken.insert(function.key())) {
            Some(twin) => Err(Error::new(format!("ERR Function {} already exists", twin.name))),
            None => Ok(()),
        }
    }

    /// Returns the libraries that made way.
    pub fn add(&mut self, new: Vec<Library>, conflict: Conflict) -> Vec<Library> {
        let old = match conflict {
            Conflict::ReplaceAll => std::mem::take(self).libraries.into_values().collect(),
            _ => new.iter().filter_map(|library| self.remove(&library.name)).collect(),
        };
        for library in new {
            let functions = library.functions.iter();
            self.functions.extend(functions.map(|function| (function.key(), function.clone())));
            self.libraries.insert(library.name.clone(), library);
        }
        old
    }

    pub fn remove(&mut self, name: &str) -> Option<Library> {
        let library = self.libraries.remove(name)?;
        for function in &library.functions {
            self.functions.remove(&function.key());
        }
        Some(library)
    }
}
