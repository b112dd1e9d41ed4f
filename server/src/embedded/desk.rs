//! A connection that threads share, in such a way that one which waits holds up no other.
//!
//! The connection lies on a desk, and a command that is answered at once runs under the desk's lock.
//! A caller that has to wait takes the connection away with it. Meanwhile the others run their
//! commands on stand-ins, which have the same database and user. Those that need the connection
//! itself, such as SELECT or MULTI, queue for it in order of arrival.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use ruddle_core::session::Session;
use ruddle_core::sharing::{Bearing, Guest};
use ruddle_core::{ClientId, Reply};

use super::connection::{Route, parse};
use super::shared::Shared;
use super::{Connection, Database, Error, enter};
use crate::process::PerProcess;

/// Another thread's call may take a push off the socket that a listener waits on.
const LISTENERS_LOOK_IN: Duration = Duration::from_millis(10);
const MAX_SPARES: usize = 16;

/// A [`Connection`] that any number of threads may use at once. They share its SELECT, MULTI, WATCH
/// and subscriptions, and a blocking command blocks only its caller.
pub struct SharedConnection {
    database: Database,
    office: PerProcess<Office>,
}

struct Office {
    desk: Mutex<Desk>,
    /// Signalled when the first in the queue may have its turn.
    turn_ended: Condvar,
    /// The connection's engine and client, once they are in this process.
    home: OnceLock<(Arc<Shared>, ClientId)>,
}

#[derive(Default)]
struct Desk {
    connection: Option<Connection>,
    /// In a fork whose parent had the connection away from the desk.
    is_missing: bool,
    queue: VecDeque<ThreadId>,
    /// Threads that wait for a push.
    listeners: usize,
    /// While a connection to another process is away, what its stand-ins must be like.
    model: Option<Guest>,
    /// Each of those has a socket, so they are used again.
    spares: Vec<Connection>,
}

type Turn<'a> = MutexGuard<'a, Desk>;

/// Puts the connection back, even after a panic.
struct Loan<'a>(&'a Office, Option<Connection>);

impl From<Connection> for SharedConnection {
    fn from(connection: Connection) -> Self {
        let database = connection.database.clone();
        Self { database, office: PerProcess::new(Office::with(Some(connection))) }
    }
}

impl SharedConnection {
    /// As [`Connection::call`].
    pub fn call(&self, args: &[impl AsRef<[u8]>]) -> Result<Reply, Error> {
        self.call_raw(&args.iter().map(AsRef::as_ref).collect::<Vec<_>>(), parse)
    }

    /// Lends `read` the reply as one frame of RESP3, and allocates nothing. `read` must not use this
    /// connection.
    #[inline]
    pub fn call_raw<T>(&self, args: &[&[u8]], read: impl FnOnce(&[u8]) -> T) -> Result<T, Error> {
        let (office, mut desk) = self.desk()?;
        if !desk.is_free() {
            if let Some(stand_in) = self.stand_in(office, &mut desk, args)? {
                drop(desk);
                return office.delegate(stand_in, args, read);
            }
            desk = office.queue(desk, Duration::MAX).expect("it has no time limit");
        }
        let Desk { connection, model, .. } = &mut *desk;
        let connection = connection.as_mut().expect("it is this thread's turn");
        match connection.route_for_call()? {
            Route::Local(local) => {
                _ = office.home.get_or_init(|| (local.shared.clone(), local.session.id()))
            }
            Route::Remote(remote) => *model = remote.link.line().guest.stand_in(),
        }
        let Some(frame) = connection.start_raw(args)? else {
            let mut loan = Loan(office, desk.connection.take());
            drop(desk);
            return finish(loan.1.as_mut().expect("it was on the desk"), read);
        };
        let outcome = read(frame);
        connection.release_frame();
        office.rouse_listeners(&desk);
        Ok(outcome)
    }

    /// As [`Connection::lend_string`]. It needs no turn, since it leaves the connection as it was.
    #[inline]
    pub fn lend_string<T>(&self, key: &[u8], read: impl FnOnce(Option<&[u8]>) -> T) -> Option<T> {
        let (shared, id) = self.office().home.get()?;
        shared.lend_string(*id, key, read)
    }

    /// As [`Connection::next_push`]. Other threads may subscribe meanwhile.
    pub fn next_push(&self, timeout: Duration) -> Result<Option<Reply>, Error> {
        self.next_push_raw(timeout, parse)
    }

    /// As [`SharedConnection::next_push`], with the push as [`SharedConnection::call_raw`] lends a
    /// reply.
    pub fn next_push_raw<T>(
        &self,
        timeout: Duration,
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<Option<T>, Error> {
        let started = Instant::now();
        let left = || timeout.saturating_sub(started.elapsed());
        let (office, mut desk) = self.desk()?;
        loop {
            let Some(mut turn) = office.queue(desk, left()) else { return Ok(None) };
            let connection = turn.connection.as_mut().expect("it is this thread's turn");
            if let Some(frame) = connection.next_push_raw(Duration::ZERO)? {
                let outcome = read(frame);
                connection.release_frame();
                return Ok(Some(outcome));
            } else if left().is_zero() {
                return Ok(None);
            }
            match connection.route()? {
                Route::Local(local) => {
                    let (shared, id) = (Arc::clone(&local.shared), local.session.id());
                    office.nap(turn, &shared, id, left())?;
                }
                Route::Remote(remote) => {
                    let pause = remote.link.line().pause();
                    drop(turn);
                    pause.wait(left().min(LISTENERS_LOOK_IN));
                }
            }
            desk = enter(&office.desk);
        }
    }

    #[inline]
    fn office(&self) -> &Office {
        // A thread that a fork has left behind may hold the lock.
        self.office.get(|old| {
            Office::with(old.desk.try_lock().ok().and_then(|mut it| it.connection.take()))
        })
    }

    #[inline]
    fn desk(&self) -> Result<(&Office, Turn<'_>), Error> {
        let office = self.office();
        let mut desk = enter(&office.desk);
        if desk.is_missing {
            (desk.connection, desk.is_missing) = (Some(self.database.connect()?), false);
        }
        Ok((office, desk))
    }

    #[cold]
    fn stand_in(
        &self,
        office: &Office,
        desk: &mut Desk,
        args: &[&[u8]],
    ) -> Result<Option<Connection>, Error> {
        let database = &self.database;
        let route = if let Some((shared, id)) = office.home.get() {
            let session = Session::stand_in(&mut shared.lock()?.engine, *id, args);
            session.map(|session| Route::local(database, shared, session, Bearing::default()))
        } else if let Some(model) = &desk.model
            && desk.connection.is_none()
            && model.may_delegate(args)
        {
            while let Some(mut spare) = desk.spares.pop() {
                if matches!(spare.route()?, Route::Remote(it) if it.link.line().guest.is_like(model))
                {
                    return Ok(Some(spare));
                }
            }
            let site = database.0.site()?;
            model.stand_in().map(|guest| Route::remote(database, &site, guest))
        } else {
            None
        };
        Ok(route.map(|route| Connection::on(database.clone(), route)))
    }
}

impl Office {
    fn with(connection: Option<Connection>) -> Self {
        let desk = Desk { is_missing: connection.is_none(), connection, ..Desk::default() };
        Self { desk: desk.into(), turn_ended: Condvar::new(), home: OnceLock::new() }
    }

    #[cold]
    fn delegate<T>(
        &self,
        mut stand_in: Connection,
        args: &[&[u8]],
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T, Error> {
        let outcome = match stand_in.start_raw(args)? {
            Some(frame) => read(frame),
            None => finish(&mut stand_in, read)?,
        };
        if let Ok(Route::Remote(_)) = stand_in.route() {
            let spares = &mut enter(&self.desk).spares;
            spares.extend((spares.len() < MAX_SPARES).then_some(stand_in));
        }
        Ok(outcome)
    }

    /// Waits up to `limit` until the connection is on the desk, and earlier threads have had it.
    fn queue<'a>(&self, mut desk: Turn<'a>, limit: Duration) -> Option<Turn<'a>> {
        if desk.is_free() {
            return Some(desk);
        }
        let me = thread::current().id();
        let must_wait = |desk: &mut Desk| desk.connection.is_none() || desk.queue[0] != me;
        desk.queue.push_back(me);
        let waited = self.turn_ended.wait_timeout_while(desk, limit, must_wait);
        let (mut desk, wait) = waited.unwrap_or_else(PoisonError::into_inner);
        desk.queue.retain(|&thread| thread != me);
        self.turn_ended.notify_all();
        (!wait.timed_out()).then_some(desk)
    }

    /// The desk is given up only under the engine's lock, so that no push slips between.
    fn nap(
        &self,
        mut turn: Turn,
        shared: &Shared,
        id: ClientId,
        limit: Duration,
    ) -> Result<(), Error> {
        let state = shared.lock()?;
        turn.listeners += 1;
        drop(turn);
        let napped = match state.engine.output(id).is_empty() {
            true => shared.nap(state, limit),
            false => Ok(state),
        };
        let napped = napped.map(drop);
        enter(&self.desk).listeners -= 1;
        napped
    }

    /// A call collects the pushes that it causes itself, and the engine wakes nobody for those.
    #[inline]
    fn rouse_listeners(&self, desk: &Desk) {
        if desk.listeners > 0
            && desk.connection.as_ref().is_some_and(Connection::has_pushes_at_home)
            && let Some((shared, _)) = self.home.get()
        {
            shared.output_ready.notify_all();
        }
    }
}

fn finish<T>(connection: &mut Connection, read: impl FnOnce(&[u8]) -> T) -> Result<T, Error> {
    let outcome = read(connection.finish_raw(Duration::MAX)?.expect("it has no time limit"));
    connection.release_frame();
    Ok(outcome)
}

impl Desk {
    #[inline]
    fn is_free(&self) -> bool {
        self.connection.is_some() && self.queue.is_empty()
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        let mut desk = enter(&self.0.desk);
        desk.connection = self.1.take();
        self.0.rouse_listeners(&desk);
        if !desk.queue.is_empty() {
            self.0.turn_ended.notify_all();
        }
    }
}

#[cfg(test)]
mod tests {
    use ruddle_core::Config;

    use super::*;

    const PATIENCE: Duration = Duration::from_secs(60);

    fn open() -> SharedConnection {
        Database::in_memory(Config::default()).unwrap().connect().unwrap().into()
    }

    fn call(connection: &SharedConnection, line: &str) -> String {
        connection.call(&line.split(' ').collect::<Vec<_>>()).unwrap().to_string()
    }

    fn wait_until(connection: &SharedConnection, is_so: impl Fn(&Desk) -> bool) {
        let started = Instant::now();
        while !is_so(&connection.desk().unwrap().1) {
            assert!(started.elapsed() < PATIENCE);
            thread::sleep(Duration::from_millis(1));
        }
    }

    #[test]
    fn while_one_thread_is_blocked_others_run_and_select_waits() {
        let shared = open();
        call(&shared, "SELECT 3");
        thread::scope(|scope| {
            let popped = scope.spawn(|| call(&shared, "BLPOP jobs 60"));
            wait_until(&shared, |desk| desk.connection.is_none());
            let selected = scope.spawn(|| call(&shared, "SELECT 4"));
            wait_until(&shared, |desk| desk.queue.len() == 1);
            assert_eq!(shared.next_push(Duration::from_millis(1)).unwrap(), None);
            assert_eq!(call(&shared, "BLPOP other 0.001"), "nil");
            assert_eq!(call(&shared, "RPUSH jobs a b"), "2");
            assert_eq!(popped.join().unwrap(), r#"["jobs", "a"]"#);
            assert_eq!(selected.join().unwrap(), "OK");
        });
        assert_eq!(call(&shared, "DBSIZE"), "0");
        assert!(call(&shared, "INFO clients").contains("connected_clients:1\\r"));
    }

    #[test]
    fn reads_that_are_tracked_get_no_stand_in() {
        let shared = open();
        let has_stand_in = || {
            let (office, mut desk) = shared.desk().unwrap();
            shared.stand_in(office, &mut desk, &[b"GET", b"k"]).unwrap().is_some()
        };
        call(&shared, "PING");
        assert!(has_stand_in());
        for (begin, end) in [("CLIENT TRACKING ON", "CLIENT TRACKING OFF"), ("MULTI", "DISCARD")] {
            call(&shared, begin);
            assert!(!has_stand_in(), "{begin}");
            call(&shared, end);
        }
    }

    #[test]
    fn a_thread_subscribes_and_publishes_while_another_listens() {
        let shared = open();
        let next = || shared.next_push(PATIENCE).unwrap().unwrap().to_string();
        thread::scope(|scope| {
            let heard = scope.spawn(|| [next(), next()]);
            wait_until(&shared, |desk| desk.listeners == 1);
            call(&shared, "SUBSCRIBE news");
            assert_eq!(call(&shared, "PUBLISH news hi"), "1");
            let expected = [r#">["subscribe", "news", 1]"#, r#">["message", "news", "hi"]"#];
            assert_eq!(heard.join().unwrap(), expected);
        });
    }

    #[test]
    fn a_panic_in_the_engine_is_an_error_for_every_thread() {
        let shared = open();
        let site = shared.database.0.site().unwrap();
        site.held.get().unwrap().lock().unwrap().engine.on_reconfigure(|_, _| panic!("a bug"));
        thread::scope(|scope| {
            let popped = scope.spawn(|| shared.call(&["BLPOP", "jobs", "60"]));
            wait_until(&shared, |desk| desk.connection.is_none());
            let outcome = shared.call(&["CONFIG", "SET", "timeout", "1"]);
            assert!(matches!(outcome, Err(Error::Panicked)));
            assert!(matches!(popped.join().unwrap(), Err(Error::Panicked)));
        });
        assert!(matches!(shared.call(&["PING"]), Err(Error::Panicked)));
    }
}
