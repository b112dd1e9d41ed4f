//! Core's guests, for `js/node/sharing/link.ts`. They need no engine.
//!
//! A round trip on a socket costs far more than a copy, so bytes cross as plain arrays.

use ruddle_core::session::takes_when_served;
use ruddle_core::sharing::{Greeting, Outcome};
use wasm_bindgen::prelude::*;

use crate::sessions::with_words;

#[wasm_bindgen]
pub struct Guest {
    guest: ruddle_core::sharing::Guest,
    /// That of the outcome which was polled last.
    text: String,
}

#[wasm_bindgen]
impl Guest {
    /// `login` is empty, or has a user and a password.
    #[wasm_bindgen(constructor)]
    pub fn new(token: u32, is_read_only: bool, login: Vec<String>, is_standby: bool) -> Self {
        let login = <[String; 2]>::try_from(login).ok().map(Into::into);
        let guest = ruddle_core::sharing::Guest::new(Greeting { token, is_read_only, login });
        Self::of(if is_standby { guest.into_standby() } else { guest })
    }

    #[wasm_bindgen(js_name = standIn)]
    pub fn stand_in(&self) -> Option<Self> {
        self.guest.stand_in().map(Self::of)
    }

    #[wasm_bindgen(js_name = isLike)]
    pub fn is_like(&self, other: &Self) -> bool {
        self.guest.is_like(&other.guest)
    }

    /// `counts` says how many of the words each command has.
    #[wasm_bindgen(js_name = mayDelegate)]
    pub fn may_delegate(&self, request: &[u8], counts: &[u32]) -> bool {
        let mut may = false;
        with_words(request, |words| {
            may = commands(words, counts).all(|command| self.guest.may_delegate(command));
        });
        may
    }

    /// 2 for a command that waits to take something away, 1 for one that only waits, and else 0.
    pub fn patience(name: &str) -> u8 {
        let is = |known: &str| known.eq_ignore_ascii_case(name);
        let command = ruddle_core::commands().iter().find(|command| is(command.name()));
        if command.is_some_and(takes_when_served) {
            return 2;
        }
        ["xread", "wait", "waitaof"].into_iter().any(is).into()
    }

    #[wasm_bindgen(js_name = needsSocket)]
    pub fn needs_socket(&self) -> bool {
        self.guest.needs_socket()
    }

    #[wasm_bindgen(js_name = isReady)]
    pub fn is_ready(&self) -> bool {
        self.guest.is_ready()
    }

    #[wasm_bindgen(js_name = hasEnded)]
    pub fn has_ended(&self) -> bool {
        self.guest.ending().is_some()
    }

    pub fn listens(&self) -> bool {
        self.guest.listens()
    }

    /// The last holder's settings, if it has told them to this standby.
    pub fn legacy(&self) -> Option<String> {
        Some(self.guest.legacy()?.settings.as_ref()?.text().into())
    }

    #[wasm_bindgen(js_name = handleConnected)]
    pub fn handle_connected(&mut self) {
        self.guest.handle_connected();
    }

    #[wasm_bindgen(js_name = handleInput)]
    pub fn handle_input(&mut self, bytes: &[u8]) {
        self.guest.handle_input(bytes);
    }

    #[wasm_bindgen(js_name = handleLoss)]
    pub fn handle_loss(&mut self) {
        self.guest.handle_loss();
    }

    pub fn output(&self) -> Option<Vec<u8>> {
        Some(self.guest.output()).filter(|bytes| !bytes.is_empty()).map(Vec::from)
    }

    #[wasm_bindgen(js_name = consumeOutput)]
    pub fn consume_output(&mut self, count: usize) {
        self.guest.consume_output(count);
    }

    pub fn start(&mut self, request: &[u8]) {
        with_words(request, |words| self.guest.start(words));
    }

    #[wasm_bindgen(js_name = startTransaction)]
    pub fn start_transaction(&mut self, request: &[u8], counts: &[u32]) {
        with_words(request, |words| self.guest.start_transaction(commands(words, counts)));
    }

    pub fn cancel(&mut self) {
        self.guest.cancel();
    }

    #[wasm_bindgen(js_name = giveUp)]
    pub fn give_up(&mut self, cause: &str) {
        self.guest.give_up(cause);
    }

    #[wasm_bindgen(js_name = keepWatch)]
    pub fn keep_watch(&mut self, number: f64) {
        self.guest.keep_watch(number as u64);
    }

    #[wasm_bindgen(js_name = imposeWatch)]
    pub fn impose_watch(&mut self, number: f64) {
        self.guest.impose_watch(number as u64);
    }

    #[wasm_bindgen(js_name = endWatch)]
    pub fn end_watch(&mut self, number: f64) {
        self.guest.end_watch(number as u64);
    }

    /// One of the numbers that `link.ts` names.
    pub fn poll(&mut self) -> u8 {
        let (number, text) = match self.guest.poll() {
            Outcome::Pending => return 0,
            Outcome::Blocked => return 1,
            Outcome::Replied => return 2,
            Outcome::Interrupted(text) => (3, text),
            Outcome::Closed => (4, String::new()),
            Outcome::Refused(text) => (5, text),
        };
        self.text = text;
        number
    }

    pub fn text(&self) -> String {
        self.text.clone()
    }

    #[wasm_bindgen(js_name = takeReply)]
    pub fn take_reply(&mut self) -> Vec<u8> {
        let mut frame = Vec::new();
        self.guest.take_frame(&mut frame);
        frame
    }

    #[wasm_bindgen(js_name = takePush)]
    pub fn take_push(&mut self) -> Option<Vec<u8>> {
        self.guest.take_push().then(|| self.take_reply())
    }
}

impl Guest {
    fn of(guest: ruddle_core::sharing::Guest) -> Self {
        Self { guest, text: String::new() }
    }
}

fn commands<'a>(
    mut words: &'a [&'a [u8]],
    counts: &'a [u32],
) -> impl Iterator<Item = &'a [&'a [u8]]> {
    counts.iter().filter_map(move |&count| words.split_off(..count as usize))
}
