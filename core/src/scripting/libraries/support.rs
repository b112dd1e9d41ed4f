//! What the libraries share.

use ruddle_lua::{Lua, Native, StrRef, TableRef, Value};

/// A table of `functions`, each of which closes over `captures`.
pub fn library(lua: &mut Lua, functions: &[(&str, Native)], captures: &[Value]) -> TableRef {
    let library = lua.table(0, 0);
    lua.define_all(library, functions, captures);
    library
}

pub fn set_name(lua: &mut Lua, library: TableRef, name: &str, version: &str) {
    for (field, text) in [("_NAME", name), ("_VERSION", version)] {
        let text = lua.string(text);
        lua.define_named(library, field, text);
    }
}

/// How many entries a table has and its highest key, if every key is a positive 32-bit integer.
pub fn count_and_highest_index(lua: &mut Lua, table: TableRef) -> Option<(u32, u32)> {
    let (mut position, mut count, mut highest) = (0, 0, 0);
    while let Some((key, _)) = lua.next_entry(table, &mut position) {
        let index = key.as_number().filter(|&key| key >= 1.0 && f64::from(key as i32) == key)?;
        (count, highest) = (count + 1, highest.max(index as u32));
    }
    Some((count, highest))
}

/// A string argument, read in place: a script may take a long one apart in many calls.
pub struct Input {
    pub string: StrRef,
    pub offset: usize,
}

impl Input {
    /// `None` if the offset is beyond the end.
    #[inline]
    pub fn rest<'a>(&self, lua: &'a Lua) -> Option<&'a [u8]> {
        lua.bytes(self.string).get(self.offset..)
    }

    #[inline]
    pub fn take<'a>(&mut self, lua: &'a Lua, len: usize) -> Option<&'a [u8]> {
        let taken = self.rest(lua)?.get(..len)?;
        self.offset += len;
        Some(taken)
    }

    /// `None` if there are not so many bytes.
    #[inline]
    pub fn take_string(&mut self, lua: &mut Lua, len: usize) -> Option<ruddle_lua::Result<Value>> {
        self.take(lua, len)?;
        Some(lua.substring(self.string, self.offset - len..self.offset))
    }
}
