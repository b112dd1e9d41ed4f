//! Work with nobody at the keyboard: a script on standard input, and `--scan`.

use std::io::{self, BufRead};

use ruddle_core::cli::Value;

use crate::cli::failure::Failure;
use crate::cli::session::Session;
use crate::cli::{line, output};

pub fn lines(session: &mut Session, stops_on_error: bool) -> Result<(), Failure> {
    for text in io::stdin().lock().split(b'\n') {
        if line::run(session, &text?, stops_on_error)?.is_break() {
            break;
        }
    }
    Ok(())
}

pub fn scan(session: &mut Session, pattern: &[u8], count: u32) -> Result<(), Failure> {
    let (style, count) = (session.style, count.to_string());
    let link = session.connect()?;
    let mut cursor = b"0".to_vec();
    loop {
        link.send(&[b"SCAN", &cursor, b"MATCH", pattern, b"COUNT", count.as_bytes()])?;
        let page = match link.receive()? {
            Value::Array(page) => page,
            Value::Error(text) => {
                let text = String::from_utf8_lossy(&text);
                return Err(Failure::new(format!("SCAN error: {text}")));
            }
            _ => Vec::new(),
        };
        let [Value::Bulk(next), Value::Array(keys)] = &page[..] else {
            return Err(Failure::new("SCAN error: the reply is not a cursor and keys"));
        };
        output::print(|out| keys.iter().try_for_each(|key| style.write(out, key)))?;
        if next == b"0" {
            return Ok(());
        }
        cursor.clone_from(next);
    }
}
