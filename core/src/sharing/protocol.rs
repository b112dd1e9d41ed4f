//! What a guest and its holder say to each other, besides commands and their replies.
//!
//! A guest's *direction* is a request whose name is no command's. The holder takes it whatever state
//! the client is in, and it is not counted, queued or monitored. A holder's *notice* is `@` and an
//! array of strings, which no reply can be mistaken for. Each begins with one of the words below.

use crate::resp::Writer;
use crate::text::parse_int;

/// The processes may run different releases. Those that differ in this do not attach.
pub const VERSION: &[u8] = b"1";
/// The name of each direction's request.
pub const DIRECTION: &[u8] = b"@";
pub const NOTICE: u8 = b'@';

/// `attach VERSION TOKEN is_read_only is_standby speaks_resp2` makes a guest of a client. It may go
/// on with `ADDRESS LOCAL_ADDRESS [PASSWORD]`, for a client of a TCP port that the guest has opened.
/// The notice is `attach HOLDER PID is_trusted`: a trusted guest needs no login.
pub const ATTACH: &[u8] = b"attach";
/// Follows each call, and comes back as a notice when all before it has been answered.
pub const END: &[u8] = b"end";
/// As `end`, and then the guest is sent the messages that it has missed between two holders.
pub const CATCH_UP: &[u8] = b"catch-up";
/// `within MS`, sent behind a call, is the longest that it may stay blocked. Zero cancels it.
pub const WITHIN: &[u8] = b"within";
/// The notice `blocked COMMAND...` has the call as it must be repeated, such as an XREAD without `$`.
pub const BLOCKED: &[u8] = b"blocked";
/// Puts back what the last call has taken.
pub const GIVE_BACK: &[u8] = b"give-back";
/// Ends the open transaction and its watches.
pub const ABORT: &[u8] = b"abort";
/// Each has the number of a watch, which all guests with the same token may use.
pub const KEEP: &[u8] = b"keep";
pub const IMPOSE: &[u8] = b"impose";
pub const FORGET: &[u8] = b"forget";
/// `advance MICROSECONDS` moves the clock, and is answered as a command is.
pub const ADVANCE: &[u8] = b"advance";
/// The notice is `settings TEXT makes_up_password`, and is not given to one that has yet to log in.
pub const SETTINGS: &[u8] = b"settings";
/// The notice `scripts SOURCE...` has those that have been loaded, for the next holder.
pub const SCRIPTS: &[u8] = b"scripts";
/// The notice `farewell [MS]` is the holder's last: what it has not answered has not run. It has the
/// time that a blocked call had left.
pub const FAREWELL: &[u8] = b"farewell";

pub fn write_direction(out: &mut Writer, words: &[&[u8]]) {
    out.array(words.len() + 1);
    out.bulk(DIRECTION);
    words.iter().for_each(|word| out.bulk(word));
}

pub fn write_notice(out: &mut Writer, words: &[&[u8]]) {
    out.raw(&[NOTICE]);
    out.bulk_array(words.iter());
}

pub fn flag(is_so: bool) -> &'static [u8] {
    if is_so { b"1" } else { b"0" }
}

pub fn number(word: &[u8]) -> Option<u64> {
    parse_int(word)?.try_into().ok()
}
