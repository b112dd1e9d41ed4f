//! What lasts for one run of a script, and the functions that need it.

use ruddle_lua::{Lua, Native, Returned, TableRef};

use super::api::{self, TO_LOG, TO_REPLICAS};
use super::catalog::Function;
use super::replies::Tags;
use super::{Host, registration};
use crate::resp::Protocol;

pub struct Run<'a> {
    pub host: &'a mut dyn Host,
    pub tags: &'a Tags,
    /// The text of a command's numeric arguments.
    pub digits: &'a mut Vec<u8>,
    /// What `redis.setresp` chose.
    pub protocol: Protocol,
    /// What `redis.set_repl` chose.
    pub readers: u8,
    /// The functions of the library that is being loaded, if one is.
    pub registered: Option<Vec<Function>>,
}

type Hosted = fn(&mut Lua, &mut Run) -> Returned;

/// Lua knows each by its place here.
const HOSTED: [(&str, Hosted); 11] = [
    ("call", |lua, run| api::call(lua, run, true)),
    ("pcall", |lua, run| api::call(lua, run, false)),
    ("error_reply", api::error_reply),
    ("status_reply", api::status_reply),
    ("sha1hex", api::sha1hex),
    ("setresp", api::setresp),
    ("set_repl", api::set_repl),
    ("acl_check_cmd", api::acl_check_cmd),
    ("log", api::log),
    ("register_function", registration::register_function),
    ("clock", |lua, run| lua.give(run.host.seconds())),
];

/// Adds the functions that have these names to a table.
pub fn define(lua: &mut Lua, table: TableRef, names: &[&str]) {
    for (number, (name, _)) in HOSTED.iter().enumerate().filter(|(_, it)| names.contains(&it.0)) {
        lua.define_all(table, &[(name, Native::Hosted(number))], &[]);
    }
}

impl<'a> Run<'a> {
    pub fn new(host: &'a mut dyn Host, tags: &'a Tags, digits: &'a mut Vec<u8>) -> Self {
        let (protocol, readers) = (Protocol::Resp2, TO_LOG | TO_REPLICAS);
        Self { host, tags, digits, protocol, readers, registered: None }
    }
}

impl ruddle_lua::Host for Run<'_> {
    fn keep_running(&mut self) -> Result<(), &'static str> {
        self.host.keep_running()
    }

    fn call(&mut self, number: usize, lua: &mut Lua) -> Returned {
        HOSTED[number].1(lua, self)
    }
}
