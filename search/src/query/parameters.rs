//! The names and values that follow PARAMS.

use std::collections::BTreeMap;

use crate::{Code, Error, Result, Words};

#[derive(Clone, Debug, Default)]
pub struct Parameters(BTreeMap<Box<[u8]>, Box<[u8]>>);

impl Parameters {
    /// Reads what follows the word PARAMS.
    pub fn read(&mut self, words: &mut Words) -> Result {
        let refuse = |why| Err(Error::fixed(Code::AddArgs, why));
        let list = words.list().map_err(|bad| bad.of("PARAMS"))?;
        if !self.0.is_empty() {
            return refuse("Multiple PARAMS are not allowed. Parameters can be defined only once");
        }
        let (pairs @ [_, ..], []) = list.as_chunks() else {
            return refuse("Parameters must be specified in PARAM VALUE pairs");
        };
        for &[name, value] in pairs {
            if self.0.insert(name.into(), value.into()).is_some() {
                return Err(Error::quoting(Code::AddArgs, "Duplicate parameter `", name, "`"));
            }
        }
        Ok(())
    }

    pub fn get(&self, name: &[u8]) -> Result<&[u8]> {
        let missing = || Error::quoting(Code::NoParameter, "Parameter not found `", name, "`");
        self.0.get(name).map(|value| &**value).ok_or_else(missing)
    }
}
