//! Keeping passwords out of SLOWLOG and MONITOR.

use super::Command;
use crate::commands::Args;
use crate::commands::args::{Keyword, is_keyword};
use crate::config::Setting;

const REDACTED: &[u8] = b"(redacted)";

/// A request as others may see it. One that is malformed hides more rather than less.
pub fn redacted<'a>(command: &Command, args: Args<'a>) -> Vec<&'a [u8]> {
    let hidden_after: fn(&[u8]) -> usize = match command.name() {
        "auth" => return hide_from(1, args),
        "acl|setuser" | "acl|getuser" | "acl|deluser" => return hide_from(2, args),
        "hello" => |word| if is_keyword(word, "AUTH") { 2 } else { 0 },
        "migrate" => |word| match &*Keyword::new(word) {
            "AUTH" => 1,
            "AUTH2" => 2,
            _ => 0,
        },
        "config|set" => |word| Setting::find(word).is_some_and(|found| found.is_sensitive).into(),
        "sentinel|set" => |word| is_keyword(word, "AUTH-PASS").into(),
        "sentinel|config" => |word| is_keyword(word, "SENTINEL-PASS").into(),
        _ => return args.to_vec(),
    };
    let mut shown = args.to_vec();
    for (at, word) in args.iter().enumerate() {
        shown[at + 1..].iter_mut().take(hidden_after(word)).for_each(|word| *word = REDACTED);
    }
    shown
}

fn hide_from<'a>(first: usize, args: Args<'a>) -> Vec<&'a [u8]> {
    let mut shown = args.to_vec();
    shown[first..].fill(REDACTED);
    shown
}
