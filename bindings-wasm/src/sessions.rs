//! Core's sessions, for `js/session.ts`. Each is known by the slot of its client, and drops its pushes.
//!
//! A call's words are the first `length` bytes of the buffer.

use std::iter;

use ruddle_core::Engine;
use ruddle_core::session::{Progress, Session, takes_when_served};
use wasm_bindgen::prelude::*;

use crate::Host;

/// A request with up to this many words needs no allocation.
const FEW_WORDS: usize = 8;

#[wasm_bindgen]
impl Host {
    #[wasm_bindgen(js_name = openSession)]
    pub fn open_session(&mut self) -> usize {
        let session = Session::open(&mut self.engine);
        self.seat(session)
    }

    /// Returns the session's new slot.
    pub fn reconnect(&mut self, client: usize) -> usize {
        let mut session = self.unseat(client);
        session.reconnect(&mut self.engine);
        self.seat(session)
    }

    pub fn start(&mut self, client: usize, length: usize) {
        let (session, engine, buffer) = self.session(client);
        with_words(&buffer[..length], |words| session.start(engine, words));
    }

    /// As `start`, and then moves the reply to the buffer and returns twice its length, plus one if
    /// there is nothing more to do. Returns -1, and leaves the call to `poll`, if the reply is too long
    /// or not there.
    pub fn exchange(&mut self, client: usize, length: usize) -> isize {
        let (session, engine, buffer) = self.session(client);
        with_words(&buffer[..length], |words| session.start(engine, words));
        if session.poll(engine, |_| ()) != Progress::Replied {
            return -1;
        }
        let reply = session.reply(engine);
        let Some(room) = buffer.get_mut(..reply.len()).filter(|room| room.len() < 1 << 30) else {
            return -1;
        };
        room.copy_from_slice(reply);
        session.consume_output(engine);
        let length = room.len();
        (2 * length + usize::from(self.is_settled())) as isize
    }

    /// As `start`, on a new session like that of `model`, which it returns.
    #[wasm_bindgen(js_name = startAside)]
    pub fn start_aside(&mut self, model: usize, length: usize) -> Option<usize> {
        let model = self.id(model);
        let session = Session::open_like(&mut self.engine, model)?;
        let client = self.seat(session);
        self.start(client, length);
        Some(client)
    }

    #[wasm_bindgen(js_name = startWatch)]
    pub fn start_watch(&mut self, client: usize, length: usize, number: f64) {
        let (session, engine, buffer) = self.session(client);
        with_words(&buffer[..length], |words| session.start_watch(engine, words, number as u64));
    }

    #[wasm_bindgen(js_name = endWatch)]
    pub fn end_watch(&mut self, client: usize, number: f64) {
        let (session, engine, _) = self.session(client);
        session.end_watch(engine, number as u64);
    }

    #[wasm_bindgen(js_name = startExec)]
    pub fn start_exec(&mut self, client: usize, length: usize, watches: &[f64]) {
        let (session, engine, buffer) = self.session(client);
        with_words(&buffer[..length], |words| session.start_exec(engine, words, &whole(watches)));
    }

    /// `counts` says how many of the words each command has.
    #[wasm_bindgen(js_name = startTransaction)]
    pub fn start_transaction(
        &mut self,
        client: usize,
        length: usize,
        counts: &[u32],
        watches: &[f64],
    ) {
        let (session, engine, buffer) = self.session(client);
        with_words(&buffer[..length], |mut words| {
            let commands = counts.iter().filter_map(|&count| words.split_off(..count as usize));
            session.start_transaction(engine, commands, &whole(watches));
        });
    }

    /// One of the numbers that `js/engine.ts` names.
    pub fn poll(&mut self, client: usize) -> u8 {
        let (session, engine, _) = self.session(client);
        match session.poll(engine, |_| ()) {
            Progress::Replied => 0,
            Progress::Blocked => 1,
            Progress::Storing => 2,
            Progress::Closed => 3,
        }
    }

    #[wasm_bindgen(js_name = replyAddress)]
    pub fn reply_address(&mut self, client: usize) -> *const u8 {
        let (session, engine, _) = self.session(client);
        session.reply(engine).as_ptr()
    }

    #[wasm_bindgen(js_name = replyLength)]
    pub fn reply_length(&mut self, client: usize) -> usize {
        let (session, engine, _) = self.session(client);
        session.reply(engine).len()
    }

    /// Returns the session's slot, which may be new, and that of the one which now has its call.
    /// Returns neither if the call stays.
    #[wasm_bindgen(js_name = stepAside)]
    pub fn step_aside(&mut self, client: usize) -> Vec<usize> {
        let mut session = self.unseat(client);
        let other = session.step_aside(&mut self.engine);
        let client = self.seat(session);
        other.map_or(Vec::new(), |other| vec![client, self.seat(other)])
    }

    pub fn cancel(&mut self, client: usize) -> bool {
        let (session, engine, _) = self.session(client);
        session.cancel(engine)
    }

    #[wasm_bindgen(js_name = giveBack)]
    pub fn give_back(&mut self, client: usize) {
        let (session, engine, _) = self.session(client);
        session.give_back(engine);
    }

    /// The names of those that `giveBack` is for, with spaces between.
    #[wasm_bindgen(js_name = takingCommands)]
    pub fn taking_commands(&self) -> String {
        let commands = self.engine.commands().iter().filter(|command| takes_when_served(command));
        commands.map(|command| command.name()).collect::<Vec<_>>().join(" ")
    }
}

impl Host {
    fn seat(&mut self, session: Session) -> usize {
        let slot = self.enroll(session.id());
        self.sessions.resize_with(self.clients.len(), || None);
        self.sessions[slot] = Some(session);
        slot
    }

    fn unseat(&mut self, slot: usize) -> Session {
        self.sessions[slot].take().expect("JavaScript was given the slot")
    }

    #[inline]
    fn session(&mut self, slot: usize) -> (&mut Session, &mut Engine, &mut [u8]) {
        let session = self.sessions[slot].as_mut().expect("JavaScript was given the slot");
        (session, &mut self.engine, &mut self.buffer)
    }
}

fn whole(numbers: &[f64]) -> Vec<u64> {
    numbers.iter().map(|&number| number as u64).collect()
}

#[inline]
pub fn with_words(request: &[u8], work: impl FnOnce(&[&[u8]])) {
    let (mut words, mut few) = (split_words(request), [&[][..]; FEW_WORDS]);
    let count = few.iter_mut().zip(&mut words).map(|(place, word)| *place = word).count();
    match words.next() {
        None => work(&few[..count]),
        Some(next) => work(&few.into_iter().chain([next]).chain(words).collect::<Vec<_>>()),
    }
}

fn split_words(mut request: &[u8]) -> impl Iterator<Item = &[u8]> {
    iter::from_fn(move || {
        let (length, rest) = request.split_first_chunk()?;
        let (word, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        request = rest;
        Some(word)
    })
}
