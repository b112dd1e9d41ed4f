//! The I/O threads, as the engine's thread sees them.
//!
//! A worker owns its clients' sockets and TLS sessions, and trades [`Order`]s and [`News`] with this
//! thread in one batch each turn. The engine behaves as it does without them, by three rules:
//!
//! - Output stays in the engine until a worker has written it. So it counts towards the limits, and
//!   what a blocking command took is put back if its reply is lost. A worker gets a copy of a
//!   window of it, or a share.
//! - This thread's own poll watches a blocked client for a hang-up, and is asked after input has
//!   been collected. So a push that came later never finds that client still waiting.
//! - News is taken from one queue, also by the turns inside a long script. What concerns the
//!   script's own client is set aside until it ends.

mod mailbox;
mod worker;

use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::{io, mem};

use mio::event::Event;
use mio::{Poll, Registry, Waker};
use ruddle_core::{ClientId, Engine};

use super::connection::{self, Connection, Loss};
use super::{PROMPT_WRITE_BYTES, WAKER};
use crate::system;
use mailbox::{Batch, Mailbox};
use worker::{MAX_WAITING_BYTES, News, Order, Report, Worker};

/// A worker has at most a window of one client's output at a time. The window widens by what is
/// sent while more waits, so a stalled reader's stays narrow, and a quick one's holds nothing back.
const FIRST_WINDOW_BYTES: usize = 256 << 10;
const MAX_WINDOW_BYTES: usize = 8 << 20;
/// This thread waits for a worker that has yet to take so much output. Otherwise a publisher could
/// outrun the workers, and subscribers that read promptly would be cut off for their limit.
const MAX_BACKLOG_BYTES: usize = 1 << 20;

pub struct Workers {
    threads: Vec<Thread>,
    /// By slot.
    seats: Vec<Option<Seat>>,
    reports: Arc<Mailbox<Report>>,
    inbox: Batch<Report>,
    /// The client whose script has had news set aside, and that news.
    aside: Option<(ClientId, Batch<Report>)>,
    /// How many seats are watched.
    watched: usize,
    /// How many clients have ever been seated, which says whose turn is next.
    seated: usize,
    registry: Registry,
}

struct Thread {
    mailbox: Arc<Mailbox<Order>>,
    orders: Batch<Order>,
    /// The output in `orders`.
    ordered_bytes: usize,
    /// The output that was in the mailbox after the last post.
    posted_bytes: usize,
    handle: JoinHandle<()>,
}

/// A client whose socket a worker has.
struct Seat {
    id: ClientId,
    thread: usize,
    /// It stays open until this thread orders the close.
    descriptor: i64,
    /// How much of its output the worker has been given, and has yet to report as sent.
    in_flight: usize,
    window: usize,
    is_handshaking: bool,
    is_watched: bool,
    has_hung_up: bool,
}

impl Workers {
    /// `registry` and `waker` are those of the engine's thread.
    pub fn start(count: usize, registry: Registry, waker: Arc<Waker>) -> io::Result<Self> {
        let mut workers = Self {
            threads: Vec::new(),
            seats: Vec::new(),
            reports: Arc::new(Mailbox::new(waker)),
            inbox: Batch::default(),
            aside: None,
            watched: 0,
            seated: 0,
            registry,
        };
        for number in 1..=count {
            let poll = Poll::new()?;
            let mailbox = Arc::new(Mailbox::new(Waker::new(poll.registry(), WAKER)?.into()));
            let worker = Worker::new(poll, Arc::clone(&mailbox), Arc::clone(&workers.reports));
            let thread = thread::Builder::new().name(format!("ruddle-io-{number}"));
            let handle = thread.spawn(|| worker.run())?;
            let (orders, ordered_bytes, posted_bytes) = (Batch::default(), 0, 0);
            workers.threads.push(Thread { mailbox, orders, ordered_bytes, posted_bytes, handle });
        }
        Ok(workers)
    }

    /// The number, from 1, of the thread that the next client goes to.
    pub fn next_thread(&self) -> usize {
        self.seated % self.threads.len() + 1
    }

    pub fn seat(&mut self, connection: Connection) {
        let (id, thread) = (connection.id, self.next_thread() - 1);
        if self.seats.len() <= id.slot() {
            self.seats.resize_with(id.slot() + 1, || None);
        }
        self.seats[id.slot()] = Some(Seat {
            id,
            thread,
            descriptor: connection.socket.descriptor(),
            in_flight: 0,
            window: FIRST_WINDOW_BYTES,
            is_handshaking: connection.is_handshaking(),
            is_watched: false,
            has_hung_up: false,
        });
        self.seated += 1;
        self.threads[thread].orders.push(Order::Adopt(connection.into()), &[]);
    }

    #[inline]
    pub fn has(&self, slot: usize) -> bool {
        matches!(self.seats.get(slot), Some(Some(_)))
    }

    /// To be called before each wait. False if there is news, so that it must not sleep.
    pub fn may_sleep(&self) -> bool {
        self.inbox.is_empty() && self.aside.is_none() && self.reports.may_sleep()
    }

    /// Takes in the news so far. True if the poll must be asked for hang-ups before any is acted on.
    pub fn collect(&mut self) -> bool {
        if self.reports.collect(&mut self.inbox) >= MAX_WAITING_BYTES {
            self.threads.iter().for_each(|thread| thread.mailbox.wake());
        }
        self.watched > 0 && !self.inbox.is_empty()
    }

    /// Acts on an event of this thread's poll, for a client that has a seat.
    pub fn note(&mut self, engine: &mut Engine, event: &Event, is_paused: bool) {
        let Some(seat) = &mut self.seats[event.token().0] else { return };
        seat.has_hung_up |= event.is_read_closed() || event.is_error();
        if seat.has_hung_up && !is_paused && engine.is_blocked(seat.id) {
            engine.handle_end_of_input(seat.id);
        }
    }

    /// Acts on news up to the next input. Returns whose that is, and how much of `buffer` it fills.
    #[inline]
    pub fn next_input(
        &mut self,
        engine: &mut Engine,
        buffer: &mut [u8],
        paused: Option<usize>,
    ) -> Option<(ClientId, usize)> {
        if let Some((id, mut news)) = self.aside.take_if(|(id, _)| paused != Some(id.slot())) {
            news.append(&mut self.inbox);
            self.inbox = news;
            self.listen_to(id, true);
        }
        loop {
            let (report, bytes) = self.inbox.pop()?;
            let (id, news) = report.expect("an I/O thread has failed");
            // The slot may be another's by now.
            let Some(seat) = self.seats[id.slot()].as_mut().filter(|seat| seat.id == id) else {
                continue;
            };
            if paused == Some(id.slot()) {
                let is_first = self.aside.is_none();
                self.aside
                    .get_or_insert_with(|| (id, Batch::default()))
                    .1
                    .push(Some((id, news)), bytes);
                if is_first {
                    self.listen_to(id, false);
                }
                continue;
            }
            match news {
                News::Input if bytes.is_empty() => engine.handle_end_of_input(id),
                News::Input => {
                    buffer[..bytes.len()].copy_from_slice(bytes);
                    return Some((id, bytes.len()));
                }
                News::Sent(count) => {
                    seat.in_flight -= count;
                    engine.consume_output(id, count);
                    seat.window = match engine.output_len(id) {
                        0 => FIRST_WINDOW_BYTES,
                        _ => (seat.window + count).min(MAX_WINDOW_BYTES),
                    };
                    self.write(engine, id.slot());
                }
                News::Introduced(name) => {
                    seat.is_handshaking = false;
                    connection::log_in(engine, id, name);
                    self.write(engine, id.slot());
                }
                News::Lost(loss) => self.close(engine, id.slot(), Some(loss)),
            }
        }
    }

    /// Input that only piles up here is better left in the socket.
    fn listen_to(&mut self, id: ClientId, is_on: bool) {
        if let Some(seat) = self.seats[id.slot()].as_ref().filter(|seat| seat.id == id) {
            self.threads[seat.thread].orders.push(Order::Listen { slot: id.slot(), is_on }, &[]);
        }
    }

    /// To be called after a client's input has run. It is watched for as long as it is blocked.
    #[inline]
    pub fn follow_blocking(&mut self, engine: &mut Engine, slot: usize) {
        let Some(seat) = &mut self.seats[slot] else { return };
        let is_blocked = engine.is_blocked(seat.id);
        if is_blocked != seat.is_watched {
            // If the poll has no room for it, its worker still reports the hang-up.
            if system::watch(&self.registry, seat.descriptor, slot, is_blocked).is_ok() {
                seat.is_watched = is_blocked;
                self.watched = if is_blocked { self.watched + 1 } else { self.watched - 1 };
            }
            seat.has_hung_up |= is_blocked && system::has_hung_up(seat.descriptor);
        }
        if is_blocked && seat.has_hung_up {
            engine.handle_end_of_input(seat.id);
        }
    }

    /// Gives the client's worker what fits of its output, or has it closed.
    #[inline]
    pub fn write(&mut self, engine: &mut Engine, slot: usize) {
        let Some(seat) = &mut self.seats[slot] else { return };
        let (len, is_closing) = (engine.output_len(seat.id), engine.is_closing(seat.id));
        // With less output than is in flight, the engine has dropped it. A handshake may never end.
        if is_closing && (len == 0 || len < seat.in_flight || seat.is_handshaking) {
            return self.close(engine, slot, None);
        }
        let unsent = seat.in_flight..len.min(seat.window);
        if unsent.is_empty() || seat.is_handshaking {
            return;
        }
        seat.in_flight = unsent.end;
        self.threads[seat.thread].ordered_bytes += unsent.len();
        let (orders, mut last) = (&mut self.threads[seat.thread].orders, &[][..]);
        for span in engine.output_spans(seat.id, unsent) {
            match span.share() {
                Some(piece) => orders.push(Order::Queue(slot, piece), &[]),
                None => last = span.bytes,
            }
        }
        orders
            .push(Order::Send { slot, is_awaited: is_closing || len >= PROMPT_WRITE_BYTES }, last);
        if !seat.is_watched && engine.is_blocked(seat.id) {
            // It has come to a blocking command that was held back, with no new input.
            self.follow_blocking(engine, slot);
        }
    }

    fn close(&mut self, engine: &mut Engine, slot: usize, loss: Option<Loss>) {
        let Some(seat) = self.seats[slot].take() else { return };
        if seat.is_watched {
            _ = system::watch(&self.registry, seat.descriptor, slot, false);
            self.watched -= 1;
        }
        self.threads[seat.thread].orders.push(Order::Close(slot), &[]);
        connection::end(engine, seat.id, loss);
    }

    /// Passes on the orders so far.
    pub fn post(&mut self) {
        for thread in self.threads.iter_mut().filter(|thread| !thread.orders.is_empty()) {
            if thread.posted_bytes >= MAX_BACKLOG_BYTES {
                thread.mailbox.await_collection();
            }
            let had_mail = thread.mailbox.leave(&mut thread.orders);
            let backlog = if had_mail { thread.posted_bytes } else { 0 };
            thread.posted_bytes = backlog + mem::take(&mut thread.ordered_bytes);
            thread.mailbox.ring();
        }
    }
}

/// Each worker first sends what it can of the output that it has been given.
impl Drop for Workers {
    fn drop(&mut self) {
        self.threads.iter_mut().for_each(|thread| thread.orders.push(Order::Stop, &[]));
        self.post();
        for thread in mem::take(&mut self.threads) {
            _ = thread.handle.join();
        }
    }
}
