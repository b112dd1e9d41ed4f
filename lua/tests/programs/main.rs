//! Whole programs, through the crate's interface.

mod calls;
mod language;
mod limits;
mod tables;

use ruddle_lua::{Cutoff, Host, Lua, Returned, Unattended, Value};

/// Lets a call pass so many checkpoints.
struct Patience(usize);

impl Host for Patience {
    fn keep_running(&mut self) -> Result<(), &'static str> {
        self.0 = self.0.checked_sub(1).ok_or("out of patience")?;
        Ok(())
    }

    fn call(&mut self, number: usize, lua: &mut Lua) -> Returned {
        Unattended.call(number, lua)
    }
}

/// The first result, or the error, as `tostring` gives it.
fn finish(lua: &mut Lua, outcome: ruddle_lua::Result<Value>) -> Result<String, Cutoff> {
    let value = outcome.or_else(|error| lua.error_value(error));
    let text = value.map_err(|error| error.cutoff().unwrap()).map(|value| {
        let text = lua.plain_string(value);
        String::from_utf8_lossy(lua.bytes_of(text).unwrap()).into()
    });
    lua.end_call();
    text
}

fn run_hosted(lua: &mut Lua, host: &mut dyn Host, source: &str) -> Result<String, Cutoff> {
    let chunk = lua.compile(source.as_bytes(), b"@user_script");
    let outcome = chunk.and_then(|chunk| lua.hosted_by(host).call(chunk, &[]));
    finish(lua, outcome)
}

#[track_caller]
fn run(lua: &mut Lua, source: &str) -> String {
    run_hosted(lua, &mut Unattended, source).unwrap()
}

/// Each line is a program, in which `¶` ends a line, then an arrow and what it gives.
#[track_caller]
fn check(lines: &str) {
    let mut lua = Lua::new();
    for line in lines.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (source, expected) = line.split_once(" => ").expect("a line has an arrow");
        assert_eq!(run(&mut lua, &source.replace('¶', "\n")), expected, "\n  at: {line}");
    }
}
