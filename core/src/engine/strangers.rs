//! Guards against connections that have not logged in: small limits, and HTTP.

use crate::commands::Args;
use crate::commands::args::is_keyword;
use crate::engine::{ClientId, Engine};
use crate::resp::{Frame, ProtocolError, parse_request};
use crate::text::parse_int;

const MAX_WORDS: i64 = 10;
const MAX_WORD_BYTES: usize = 16 * 1024;
const MAX_UNREAD_BYTES: usize = 1 << 20;
const SECONDS_BETWEEN_WARNINGS: u64 = 60;
impl Engine {
    /// A web page can make a browser send a request whose body is commands. One of these two
    /// unknown commands comes before that body.
    #[cold]
    pub(crate) fn speaks_http(&self, id: ClientId, args: Args) -> bool {
        self.clients[id].peer.is_remote()
            && (is_keyword(args[0], "POST") || is_keyword(args[0], "HOST:"))
    }

    #[cold]
    pub(crate) fn drop_http_client(&mut self, id: ClientId) {
        let is_due = |last| self.now.seconds_since(last) >= SECONDS_BETWEEN_WARNINGS;
        if self.http_warning.is_none_or(is_due) {
            self.http_warning = Some(self.now);
            log::warn!(
                "Possible SECURITY ATTACK: dropped {}, which sent POST or Host:. A web page may be \
                 trying to reach this server through a browser",
                self.clients[id].peer.address
            );
        }
        self.kill_client(id, None);
    }

    /// Runs the first request of a client that has yet to log in, and returns its length. `None` if
    /// it is unfinished, or the client has been dropped. One at a time, as it may lift the limits.
    #[cold]
    pub(crate) fn run_before_login(&mut self, id: ClientId, input: &[u8]) -> Option<usize> {
        if self.clients[id].reply.pending_len() > MAX_UNREAD_BYTES {
            self.kill_client(id, None);
            return None;
        }
        let mut words = Vec::new();
        match parse_within_limits(input, self.config.max_bulk_bytes(), &mut words) {
            Ok(Frame::Incomplete(_)) => None,
            Ok(Frame::Array { len }) => {
                self.execute(id, self.table.resolve(&words), &words);
                Some(len)
            }
            Ok(Frame::Inline { len, words }) => {
                let words: Vec<_> = words.iter().map(Vec::as_slice).collect();
                self.execute(id, self.table.resolve(&words), &words);
                Some(len)
            }
            Err(message) => {
                self.reply_error(id, &message);
                self.close(id);
                None
            }
        }
    }
}

fn parse_within_limits<'a>(
    input: &'a [u8],
    usual_max_bytes: usize,
    words: &mut Vec<&'a [u8]>,
) -> Result<Frame, Vec<u8>> {
    let count_line =
        input.strip_prefix(b"*").and_then(|rest| rest.get(..memchr::memchr(b'\r', rest)?));
    if count_line.and_then(parse_int).is_some_and(|count| count > MAX_WORDS) {
        return Err(b"ERR Protocol error: unauthenticated multibulk length".into());
    }
    parse_request(input, MAX_WORD_BYTES, words).map_err(|error| {
        let is_only_too_long = error == ProtocolError::InvalidLength
            && parse_request(input, usual_max_bytes, words) != Err(error);
        match is_only_too_long {
            true => b"ERR Protocol error: unauthenticated bulk length".into(),
            false => error.message(),
        }
    })
}
