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
        "config|set" | "sentinel|set" | "sentinel|config" => |word| names_secret(word).into(),
        _ => return args.to_vec(),
    };
    let mut shown = args.to_vec();
    for (at, word) in args.iter().enumerate() {
        shown[at + 1..].iter_mut().take(hidden_after(word)).for_each(|word| *word = REDACTED);
    }
    shown
}

/// A password is one even under a name that is refused, as `tls-key-file-pass` is.
fn names_secret(name: &[u8]) -> bool {
    let lowercase = name.to_ascii_lowercase();
    Setting::find(name).is_some_and(|found| found.is_sensitive)
        || lowercase.ends_with(b"pass")
        || lowercase.ends_with(b"auth")
}

fn hide_from<'a>(first: usize, args: Args<'a>) -> Vec<&'a [u8]> {
    let mut shown = args.to_vec();
    shown[first..].fill(REDACTED);
    shown
}
