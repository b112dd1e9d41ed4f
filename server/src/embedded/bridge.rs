//! Serving a stock client's socket in a process that does not have the engine.
//!
//! A thread makes each of the client's requests a call of its own, so the client sees no handover.

use std::io;
use std::sync::Arc;
use std::thread;

use ruddle_core::sharing::{Outcome, PortClient, Requests};
use socket2::Socket;

use super::link::{Line, Link};
use super::site::Site;
use crate::door::Stream;
use crate::system;

const READ_BYTES: usize = 32 * 1024;
/// Past this much that its client has not read, no more is fetched for it.
const MAX_UNSENT_BYTES: usize = 16 << 20;
/// As `client-query-buffer-limit` is by default.
const MAX_WAITING_BYTES: usize = 1 << 30;

struct Bridge {
    link: Arc<Link>,
    client: Stream,
    requests: Requests,
    replies: Vec<u8>,
    sent_bytes: usize,
    has_input_ended: bool,
    is_ending: bool,
}

pub fn serve(site: &Arc<Site>, client: Socket, port_client: Option<PortClient>) -> io::Result<()> {
    let mut bridge = Bridge {
        link: Link::new(Arc::clone(site), site.new_guest().into_bridge(port_client)),
        client: Stream::new(client)?,
        requests: Requests::default(),
        replies: Vec::new(),
        sent_bytes: 0,
        has_input_ended: false,
        is_ending: false,
    };
    let builder = thread::Builder::new().name("ruddle-bridge".into());
    builder.spawn(move || while bridge.take_turn().is_some() {}).map(drop)
}

impl Bridge {
    fn take_turn(&mut self) -> Option<()> {
        self.read_requests()?;
        let link = Arc::clone(&self.link);
        let mut line = link.line();
        let has_room = self.replies.len() - self.sent_bytes < MAX_UNSENT_BYTES;
        if has_room && !self.is_ending {
            line.advance(&link.site);
            self.make_calls(&mut line);
        }
        let is_owed = self.write_replies()?;
        if line.is_closed || self.is_ending && !is_owed {
            return None;
        }
        let pause = line.pause();
        drop(line);
        let holder = pause.socket.as_ref().filter(|_| has_room);
        let holder = holder.map(|socket| (socket.descriptor(), pause.has_output));
        // One whose input has ended is always readable, so it is looked at only now and then.
        let client = (!self.has_input_ended).then(|| (self.client.descriptor(), is_owed));
        let limit = if is_owed && client.is_none() { pause.at_most / 500 } else { pause.at_most };
        system::wait_for_sockets(&Vec::from_iter(holder.into_iter().chain(client)), limit);
        Some(())
    }

    fn read_requests(&mut self) -> Option<()> {
        let buffer = &mut [0; READ_BYTES];
        match self.client.read(buffer) {
            Some(count) => self.requests.extend(&buffer[..count]),
            None => self.has_input_ended = true,
        }
        (self.requests.waiting_bytes() <= MAX_WAITING_BYTES).then_some(())
    }

    fn make_calls(&mut self, line: &mut Line) {
        let guest = &mut line.guest;
        let was_in_call = guest.is_in_call();
        match guest.poll() {
            Outcome::Replied if was_in_call => self.replies.extend_from_slice(guest.frame()),
            Outcome::Interrupted(text) => {
                let text =
                    self.link.site.interruption(&text).to_string().replace(['\r', '\n'], " ");
                self.replies.extend(format!("-ERR {text}\r\n").bytes());
            }
            // It must be handed no element.
            Outcome::Blocked if self.has_input_ended => self.is_ending = true,
            Outcome::Closed | Outcome::Refused(_) => self.is_ending = true,
            _ => {}
        }
        while !guest.is_in_call() && guest.take_push() {
            self.replies.extend_from_slice(guest.frame());
        }
        if !guest.is_in_call() && !self.is_ending {
            match self.requests.start_next(guest) {
                Ok(true) => line.send(&self.link.site),
                Ok(false) => self.is_ending = self.has_input_ended || guest.ending().is_some(),
                Err(reply) => {
                    self.replies.extend(reply);
                    self.is_ending = true;
                }
            }
        }
    }

    /// Says whether some are left.
    fn write_replies(&mut self) -> Option<bool> {
        if !self.replies.is_empty() {
            self.sent_bytes += self.client.write(&self.replies[self.sent_bytes..])?;
        }
        if self.sent_bytes > self.replies.len() / 2 {
            self.replies = self.replies.split_off(std::mem::take(&mut self.sent_bytes));
        }
        Some(!self.replies.is_empty())
    }
}
