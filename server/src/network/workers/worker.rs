//! One I/O thread: its own poll, sockets and TLS sessions, and no word of the engine.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, IoSlice};
use std::mem;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use mio::{Events, Poll};
use ruddle_core::{ClientId, Piece, Pieces};

use super::mailbox::{Batch, Mailbox};
use crate::network::connection::{Connection, Loss};
use crate::network::{MAX_EVENTS, READ_BYTES};

/// The workers stop reading while this much input waits for the engine.
pub const MAX_WAITING_BYTES: usize = 256 << 10;
/// News that nobody awaits goes with the next that somebody does, or after this long.
const LAZY_NEWS: Duration = Duration::from_millis(1);

/// What the engine's thread tells a worker. Each but the last names a client's slot.
pub enum Order {
    Adopt(Box<Connection>),
    /// Output that a `Send` will follow.
    Queue(usize, Piece),
    /// Brings output. If it `is_awaited`, the engine is woken to hear that it has gone.
    Send {
        slot: usize,
        is_awaited: bool,
    },
    Listen {
        slot: usize,
        is_on: bool,
    },
    /// Whatever is unsent is dropped.
    Close(usize),
    Stop,
}

/// What a worker tells the engine's thread of one client.
pub enum News {
    /// Its handshake has ended. This is the common name on its certificate.
    Introduced(Option<String>),
    /// Brings input, or none at the end of it.
    Input,
    /// So many more bytes of its output have gone.
    Sent(usize),
    /// Nothing follows. The socket stays open until the engine's thread has it closed.
    Lost(Loss),
}

/// `None` says that the worker itself has failed.
pub type Report = Option<(ClientId, News)>;

struct Served {
    connection: Connection,
    unsent: Pieces,
    /// Bytes that have left `unsent`, and that the engine has not been told of.
    untold: usize,
    is_awaited: bool,
    is_heard: bool,
    is_lost: bool,
}

pub struct Worker {
    poll: Poll,
    orders: Arc<Mailbox<Order>>,
    reports: Arc<Mailbox<Report>>,
    /// By slot.
    clients: Vec<Option<Served>>,
    readers: VecDeque<usize>,
    news: Batch<Report>,
    is_news_awaited: bool,
    /// News has been left without a ring.
    owes_ring: bool,
}

impl Worker {
    pub fn new(poll: Poll, orders: Arc<Mailbox<Order>>, reports: Arc<Mailbox<Report>>) -> Self {
        Self {
            poll,
            orders,
            reports,
            clients: Vec::new(),
            readers: VecDeque::new(),
            news: Batch::default(),
            is_news_awaited: false,
            owes_ring: false,
        }
    }

    /// Serves until it is told to stop.
    pub fn run(mut self) {
        let (mut events, mut buffer) = (Events::with_capacity(MAX_EVENTS), vec![0; READ_BYTES]);
        let mut orders = Batch::default();
        loop {
            self.wait(&mut events);
            self.note_readiness(&events);
            self.orders.collect(&mut orders);
            while let Some((order, bytes)) = orders.pop() {
                if self.obey(order, bytes).is_break() {
                    return;
                }
            }
            self.read(&mut buffer);
            self.report();
        }
    }

    fn wait(&mut self, events: &mut Events) {
        // The engine's thread wakes every worker when it has made room for input.
        let can_read = !self.readers.is_empty() && self.reports.byte_count() < MAX_WAITING_BYTES;
        let timeout = match can_read || !self.orders.may_sleep() {
            true => Some(Duration::ZERO),
            false => self.owes_ring.then_some(LAZY_NEWS),
        };
        if let Err(error) = self.poll.poll(events, timeout) {
            assert!(error.kind() == ErrorKind::Interrupted, "an I/O thread cannot wait: {error}");
        }
    }

    fn note_readiness(&mut self, events: &Events) {
        for event in events {
            let slot = event.token().0;
            let Some(Some(Served { connection, .. })) = self.clients.get_mut(slot) else {
                continue;
            };
            let (is_new_reader, can_write) = connection.note(event);
            self.readers.extend(is_new_reader.then_some(slot));
            if can_write {
                self.send(slot, &[]);
            }
        }
    }

    fn obey(&mut self, order: Order, bytes: &[u8]) -> ControlFlow<()> {
        match order {
            Order::Adopt(connection) => self.adopt(*connection),
            Order::Queue(slot, piece) => self.served(slot).unsent.push(piece),
            Order::Send { slot, is_awaited } => {
                self.served(slot).is_awaited |= is_awaited;
                self.send(slot, bytes);
            }
            Order::Listen { slot, is_on } => {
                self.served(slot).is_heard = is_on;
                self.readers.push_back(slot);
            }
            Order::Close(slot) => {
                self.served(slot).connection.take_leave();
                self.clients[slot] = None;
            }
            Order::Stop => {
                self.clients.drain(..).flatten().for_each(|it| it.connection.socket.hang_up());
                return ControlFlow::Break(());
            }
        }
        ControlFlow::Continue(())
    }

    fn served(&mut self, slot: usize) -> &mut Served {
        self.clients[slot].as_mut().expect("a client stays until it is closed by order")
    }

    fn adopt(&mut self, mut connection: Connection) {
        let (slot, registered) = (connection.id.slot(), connection.register(self.poll.registry()));
        if self.clients.len() <= slot {
            self.clients.resize_with(slot + 1, || None);
        }
        self.clients[slot] = Some(Served {
            connection,
            unsent: Pieces::default(),
            untold: 0,
            is_awaited: false,
            is_heard: true,
            is_lost: false,
        });
        registered.unwrap_or_else(|error| self.lose(slot, error));
    }

    /// Sends what fits of the client's unsent output and then of `bytes`, and keeps the rest.
    fn send(&mut self, slot: usize, mut bytes: &[u8]) {
        let Some(served) = self.clients[slot].as_mut().filter(|it| !it.is_lost) else { return };
        let Served { connection, unsent, untold, .. } = served;
        let mut outcome = Ok(());
        while outcome.is_ok()
            && !connection.is_full
            && (unsent.len() + bytes.len() > 0 || connection.has_unsent())
        {
            let registry = self.poll.registry();
            let written = match unsent.is_empty() {
                true => connection.write_some(&[IoSlice::new(bytes)], registry),
                false => {
                    let spans = unsent.spans().map(|span| span.bytes).chain([bytes]);
                    connection.write_gathered(spans, registry)
                }
            };
            outcome = written.map(|count| {
                bytes = &bytes[unsent.consume(count)..];
                *untold += count;
            });
        }
        if !bytes.is_empty() {
            unsent.push(bytes.to_vec().into());
        }
        // What TLS still holds has not gone, and a close would lose it.
        if *untold > 0 && !connection.has_unsent() {
            self.news.push(Some((connection.id, News::Sent(mem::take(untold)))), &[]);
            self.is_news_awaited |= served.is_awaited;
            served.is_awaited &= !served.unsent.is_empty();
        }
        outcome.unwrap_or_else(|error| self.lose(slot, error));
    }

    /// Reads once from each socket that has input, as far as the engine has room for it.
    fn read(&mut self, buffer: &mut [u8]) {
        if self.readers.is_empty() {
            return;
        }
        let room = MAX_WAITING_BYTES.saturating_sub(self.reports.byte_count());
        for _ in 0..self.readers.len() {
            if self.news.byte_count() >= room {
                return;
            }
            let Some(slot) = self.readers.pop_front() else { return };
            let served = self.clients[slot].as_mut().filter(|it| it.is_heard && !it.is_lost);
            let Some(Served { connection, .. }) = served else { continue };
            let read = match connection.read(buffer) {
                Ok(read) => read,
                Err(error) => {
                    self.lose(slot, error);
                    continue;
                }
            };
            let id = connection.id;
            self.readers.extend(connection.is_readable.then_some(slot));
            if connection.has_just_begun() {
                self.news.push(Some((id, News::Introduced(connection.common_name()))), &[]);
                self.is_news_awaited = true;
            }
            if let Some(count) = read {
                self.news.push(Some((id, News::Input)), &buffer[..count]);
                self.is_news_awaited = true;
            }
            if connection.has_unsent() {
                self.send(slot, &[]);
            }
        }
    }

    fn lose(&mut self, slot: usize, error: io::Error) {
        let served = self.served(slot);
        served.is_lost = true;
        let report = Some((served.connection.id, News::Lost(served.connection.loss(error))));
        self.news.push(report, &[]);
        self.is_news_awaited = true;
    }

    fn report(&mut self) {
        let has_news = !self.news.is_empty();
        if has_news {
            self.reports.leave(&mut self.news);
        }
        let rings = mem::take(&mut self.is_news_awaited) || self.owes_ring && !has_news;
        if rings {
            self.reports.ring();
        }
        self.owes_ring = has_news && !rings;
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.news.push(None, &[]);
            self.reports.leave(&mut self.news);
            self.reports.wake();
        }
    }
}
