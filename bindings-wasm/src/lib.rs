//! The engine as the TypeScript in `js/` sees it. None of this is the package's public interface.
//!
//! Requests and replies cross through one buffer in the module's memory, which is several times
//! faster than converting arrays. A request is words, each after its length as a little-endian
//! `u32`. A reply is RESP3.

use std::collections::BTreeMap;
use std::iter;

use js_sys::RangeError;
use ruddle_core::{ClientId, Config, Engine, Event, Now, Peer, Protocol};
use wasm_bindgen::prelude::*;

/// A buffer that has grown past this is freed before the next small request.
const MAX_IDLE_BUFFER_BYTES: usize = 1 << 20;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn monotonic_now_ms() -> f64;
}

#[wasm_bindgen]
pub struct Host {
    engine: Engine,
    /// Runs every command, and never stays blocked.
    caller: ClientId,
    buffer: Vec<u8>,
    reply_length: usize,
}

#[wasm_bindgen]
impl Host {
    /// `settings` is a `Map` from Redis's names to values as text.
    #[wasm_bindgen(constructor)]
    pub fn new(
        settings: JsValue,
        seed: u128,
        unix_ms: f64,
        monotonic_ms: f64,
    ) -> Result<Self, JsValue> {
        let mut config = Config::default();
        for (name, value) in serde_wasm_bindgen::from_value::<BTreeMap<String, String>>(settings)? {
            config
                .set(&name, &value)
                .map_err(|error| RangeError::new(&format!("setting {error}")))?;
        }
        let mut engine = Engine::new(config, seed, now(unix_ms, monotonic_ms));
        engine.set_script_clock(|| (monotonic_now_ms() * 1e6) as u64);
        let caller = connect(&mut engine);
        Ok(Self { engine, caller, buffer: Vec::new(), reply_length: 0 })
    }

    /// Makes room for a request and returns the buffer's address, or null if memory is short.
    pub fn reserve(&mut self, length: usize) -> *mut u8 {
        if self.buffer.len() > MAX_IDLE_BUFFER_BYTES.max(length) {
            self.buffer = Vec::new();
        }
        if let Some(missing) = length.checked_sub(self.buffer.len()) {
            if self.buffer.try_reserve(missing).is_err() {
                return std::ptr::null_mut();
            }
            self.buffer.resize(length, 0);
        }
        self.buffer.as_mut_ptr()
    }

    #[wasm_bindgen(js_name = replyAddress)]
    pub fn reply_address(&self) -> *const u8 {
        self.buffer.as_ptr()
    }

    #[wasm_bindgen(js_name = replyLength)]
    pub fn reply_length(&self) -> usize {
        self.reply_length
    }

    /// Sets the time, and does whatever is due.
    pub fn tick(&mut self, unix_ms: f64, monotonic_ms: f64) {
        self.engine.set_time(now(unix_ms, monotonic_ms));
        self.engine.handle_timeout();
    }

    /// How long until `tick` has work to do: infinity if never.
    #[wasm_bindgen(js_name = timeoutMs)]
    pub fn timeout_ms(&self) -> f64 {
        self.engine.poll_timeout().map_or(f64::INFINITY, |timeout| timeout.as_secs_f64() * 1e3)
    }

    /// Replaces the caller's connection if QUIT or CLIENT KILL has ended it, and says so.
    #[wasm_bindgen(js_name = reconnectIfEnded)]
    pub fn reconnect_if_ended(&mut self) -> bool {
        let has_ended = self.engine.is_closing(self.caller);
        if has_ended {
            self.engine.disconnect(self.caller);
            self.caller = connect(&mut self.engine);
        }
        has_ended
    }

    /// Runs the request in the buffer. Returns 0 and leaves the reply there, or, if the command
    /// blocks, a ticket that `nextAnswered` will return.
    pub fn call(&mut self, length: usize) -> usize {
        let words = split_words(&self.buffer[..length]);
        self.engine.handle_command(self.caller, &words);
        if !self.engine.is_blocked(self.caller) {
            self.take_output(self.caller);
            return 0;
        }
        // A command that blocks has changed nothing yet, so it can start again on another client.
        self.engine.unblock(self.caller);
        self.engine.consume_output(self.caller, self.engine.output(self.caller).len());
        let waiter = self.engine.connect_like(self.caller).expect("the caller is connected");
        self.engine.handle_command(waiter, &words);
        ticket(waiter)
    }

    /// The ticket of a blocked command that has ended, or 0. Its reply is left in the buffer, and
    /// is empty if its client was killed.
    #[wasm_bindgen(js_name = nextAnswered)]
    pub fn next_answered(&mut self) -> usize {
        while let Some(event) = self.engine.poll_event() {
            if let Event::Output(client) = event
                && client != self.caller
                && !self.engine.is_blocked(client)
            {
                self.take_output(client);
                self.engine.disconnect(client);
                return ticket(client);
            }
        }
        0
    }

    fn take_output(&mut self, client: ClientId) {
        let output = self.engine.output(client);
        self.reply_length = output.len();
        if self.buffer.len() < output.len() {
            self.buffer.resize(output.len(), 0);
        }
        self.buffer[..output.len()].copy_from_slice(output);
        self.engine.consume_output(client, self.reply_length);
    }
}

fn connect(engine: &mut Engine) -> ClientId {
    engine.connect(Peer::embedded().speaking(Protocol::Resp3))
}

fn ticket(client: ClientId) -> usize {
    client.slot() + 1
}

fn now(unix_ms: f64, monotonic_ms: f64) -> Now {
    Now::new((unix_ms * 1e3) as u64, (monotonic_ms * 1e3) as u64)
}

fn split_words(mut request: &[u8]) -> Vec<&[u8]> {
    iter::from_fn(|| {
        let (length, rest) = request.split_first_chunk()?;
        let (word, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        request = rest;
        Some(word)
    })
    .collect()
}
