//! The engine as the TypeScript in `js/` sees it. None of this is the package's public interface.
//!
//! Requests cross through one buffer in the module's memory, and replies are read where the engine
//! wrote them, which is several times faster than converting arrays. A request is RESP, or words
//! that each follow their length as a little-endian `u32`. A client is known by its slot.

#[cfg(feature = "full")]
mod cli;
mod edition;
mod growth;
#[cfg(feature = "full")]
mod guests;
mod holding;
mod room;
mod sessions;
mod settings;
mod storage;

use std::time::Duration;

use js_sys::RangeError;
use ruddle_core::session::Session;
use ruddle_core::storage::{Notice, Task};
use ruddle_core::{AdvanceError, ClientId, Engine, Event, Now, Peer};
use wasm_bindgen::prelude::*;

use crate::settings::DEFAULT_MAX_MEMORY;

#[wasm_bindgen]
pub struct Host {
    engine: Engine,
    /// By slot. The engine ignores one that has been disconnected.
    clients: Vec<Option<ClientId>>,
    buffer: Vec<u8>,
    /// Those that JavaScript is performing, by lane.
    tasks: [Option<Task>; 3],
    /// By their clients' slots. One that has been closed stays until another takes its place.
    sessions: Vec<Option<Session>>,
    /// How much memory must be free, or else `maxmemory` is lowered.
    headroom: usize,
    /// What `timeout_ms` last said, by which JavaScript has set its timer.
    timeout: Option<Duration>,
    /// A client that `is_settled` has found, and that `next_client` is yet to give.
    next_client: Option<usize>,
    /// Likewise for `next_notice`.
    next_notice: Option<Notice>,
}

#[wasm_bindgen]
impl Host {
    /// `settings` has each of Redis's names, and then its value as text. The `legacy` of a shared
    /// folder's last holder takes their place.
    #[wasm_bindgen(constructor)]
    pub fn new(
        settings: Vec<String>,
        legacy: Option<String>,
        has_storage: bool,
        seed: u128,
        unix_ms: f64,
        monotonic_ms: f64,
    ) -> Result<Self, JsValue> {
        let own = settings::configure(&settings, has_storage);
        let config =
            own.and_then(|own| holding::inherit(legacy, own)).map_err(settings::refusal)?;
        let mut engine = edition::new_engine(config, seed, now(unix_ms, monotonic_ms));
        engine.on_reconfigure(|_, new| settings::admit(new));
        engine.host_info_mut().has_room = Some(room::for_script);
        if has_storage {
            engine.open_storage();
        }
        Ok(Self {
            engine,
            clients: Vec::new(),
            buffer: Vec::new(),
            tasks: Default::default(),
            sessions: Vec::new(),
            headroom: room::HEADROOM,
            timeout: None,
            next_client: None,
            next_notice: None,
        })
    }

    pub fn setting(&self, name: &str) -> Option<String> {
        self.engine.config().get(name)
    }

    /// Replaces the buffer, and returns its address, or null if memory is short.
    pub fn reserve(&mut self, length: usize) -> *mut u8 {
        self.buffer = Vec::new();
        if self.buffer.try_reserve_exact(length).is_err() {
            return std::ptr::null_mut();
        }
        self.buffer.resize(length, 0);
        self.buffer.as_mut_ptr()
    }

    /// Sets the time, and does whatever is due.
    pub fn tick(&mut self, unix_ms: f64, monotonic_ms: f64) {
        self.engine.set_time(now(unix_ms, monotonic_ms));
        self.engine.handle_timeout();
    }

    /// Skips time. Returns the cause if it cannot, and throws if that is too far.
    pub fn advance(&mut self, seconds: f64) -> Result<Option<String>, JsValue> {
        match self.engine.advance(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)) {
            Err(error @ AdvanceError::TooFar) => Err(RangeError::new(&error.to_string()).into()),
            outcome => Ok(outcome.err().map(|error| error.to_string())),
        }
    }

    #[wasm_bindgen(js_name = probeLog)]
    pub fn probe_log(&mut self) {
        self.engine.probe_log();
    }

    #[wasm_bindgen(js_name = allowFlushWhenFull)]
    pub fn allow_flush_when_full(&mut self) {
        self.engine.host_info_mut().flushes_when_full = true;
    }

    #[wasm_bindgen(js_name = holdsNoKey)]
    pub fn holds_no_key(&self) -> bool {
        self.engine.holds_no_key()
    }

    /// The password that has been made up for TCP clients, if they need one.
    #[wasm_bindgen(js_name = guardPort)]
    pub fn guard_port(&mut self) -> Option<String> {
        self.engine.guard_port().map(String::from)
    }

    /// How long until `tick` has work to do: infinity if never.
    #[wasm_bindgen(js_name = timeoutMs)]
    pub fn timeout_ms(&mut self) -> f64 {
        self.timeout = self.engine.poll_timeout();
        self.timeout.map_or(f64::INFINITY, |timeout| timeout.as_secs_f64() * 1e3)
    }

    #[wasm_bindgen(js_name = connectEmbedded)]
    pub fn connect_embedded(&mut self) -> usize {
        let id = self.engine.connect(Peer::embedded());
        self.enroll(id)
    }

    #[wasm_bindgen(js_name = connectRemote)]
    pub fn connect_remote(&mut self, address: String, local_address: String) -> usize {
        let id = self.engine.connect(Peer::remote(address, local_address));
        self.enroll(id)
    }

    pub fn disconnect(&mut self, client: usize) {
        if let Some(Some(session)) = self.sessions.get_mut(client) {
            session.close(&mut self.engine);
        }
        self.engine.disconnect(self.id(client));
    }

    /// A shortcut for GET of the key in the buffer. Returns the length of the value, and puts its
    /// address in the buffer. Returns -1 for a missing key, and -2 if the command must be run.
    #[wasm_bindgen(js_name = lendString)]
    pub fn lend_string(&mut self, client: usize, length: usize) -> isize {
        match self.engine.lend_string(self.id(client), &self.buffer[..length], 0) {
            Some(Some(value)) => {
                self.buffer[..4].copy_from_slice(&(value.as_ptr() as u32).to_le_bytes());
                value.len() as isize
            }
            Some(None) => -1,
            None => -2,
        }
    }

    /// Passes on the RESP in the buffer.
    pub fn input(&mut self, client: usize, length: usize) {
        self.engine.handle_input(self.id(client), &self.buffer[..length]);
    }

    #[wasm_bindgen(js_name = endInput)]
    pub fn end_input(&mut self, client: usize) {
        self.engine.handle_end_of_input(self.id(client));
    }

    /// The next client that has output or is closing, or -1.
    #[wasm_bindgen(js_name = nextClient)]
    pub fn next_client(&mut self) -> isize {
        self.next_client.take().or_else(|| self.find_client()).map_or(-1, |slot| slot as isize)
    }

    #[wasm_bindgen(js_name = outputAddress)]
    pub fn output_address(&self, client: usize) -> *const u8 {
        self.engine.output(self.id(client)).as_ptr()
    }

    #[wasm_bindgen(js_name = outputLength)]
    pub fn output_length(&self, client: usize) -> usize {
        self.engine.output(self.id(client)).len()
    }

    #[wasm_bindgen(js_name = consumeOutput)]
    pub fn consume_output(&mut self, client: usize, length: usize) {
        self.engine.consume_output(self.id(client), length);
    }

    /// A union of the bits that `js/engine.ts` names.
    pub fn state(&self, client: usize) -> u8 {
        let (engine, id) = (&self.engine, self.id(client));
        u8::from(engine.is_blocked(id))
            | u8::from(engine.is_awaiting_storage(id)) << 1
            | u8::from(engine.is_closing(id)) << 2
    }

    #[wasm_bindgen(js_name = exportRdb)]
    pub fn export_rdb(&mut self) -> Result<Option<Vec<u8>>, JsValue> {
        let refusal = |_| RangeError::new("the snapshot does not fit in memory").into();
        self.engine.export_rdb().transpose().map_err(refusal)
    }

    /// Imports the snapshot in the buffer. Returns the cause if it cannot.
    #[wasm_bindgen(js_name = importRdb)]
    pub fn import_rdb(&mut self, length: usize) -> Option<String> {
        // The old data, the new and a transaction that holds it are all in memory at once.
        let limit = self.setting("maxmemory").and_then(|bytes| bytes.parse().ok());
        let limit = limit.unwrap_or(usize::MAX).min(DEFAULT_MAX_MEMORY);
        self.engine
            .import_rdb(&self.buffer[..length], room::for_data(limit))
            .err()
            .map(edition::explain)
    }
}

impl Host {
    #[inline]
    fn find_client(&mut self) -> Option<usize> {
        // A shutdown comes as a notice too.
        while let Some(event) = self.engine.poll_event() {
            if let Event::Output(id) = event
                && (!self.engine.output(id).is_empty() || self.engine.is_closing(id))
            {
                return Some(id.slot());
            }
        }
        None
    }

    /// Whether there is no client to wake, no notice to take, and no timer to move.
    #[inline]
    fn is_settled(&mut self) -> bool {
        self.next_client = self.next_client.or_else(|| self.find_client());
        if self.next_notice.is_none() {
            self.next_notice = self.engine.poll_notice();
        }
        self.next_client.is_none()
            && self.next_notice.is_none()
            && self.engine.poll_timeout() == self.timeout
    }

    fn enroll(&mut self, id: ClientId) -> usize {
        self.clients.resize(self.clients.len().max(id.slot() + 1), None);
        self.clients[id.slot()] = Some(id);
        id.slot()
    }

    fn id(&self, slot: usize) -> ClientId {
        self.clients[slot].expect("JavaScript was given the slot")
    }
}

fn now(unix_ms: f64, monotonic_ms: f64) -> Now {
    Now::new((unix_ms * 1e3) as u64, (monotonic_ms * 1e3) as u64)
}
