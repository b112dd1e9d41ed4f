//! The watches of JavaScript's tasks, which share a client. Each is known by a number.

use wasm_bindgen::prelude::*;

use crate::Host;

/// Past this the oldest is ended, and so counts as changed.
const MAX_WATCHES: usize = 100_000;

#[wasm_bindgen]
impl Host {
    /// Takes what the client has just watched. Numbers must rise.
    #[wasm_bindgen(js_name = keepWatch)]
    pub fn keep_watch(&mut self, client: usize, number: f64) {
        let watch = self.engine.keep_watch(self.id(client));
        self.watches.insert(number as u64, watch);
        if self.watches.len() > MAX_WATCHES
            && let Some((_, oldest)) = self.watches.pop_first()
        {
            self.engine.end_watch(oldest);
        }
    }

    #[wasm_bindgen(js_name = imposeWatch)]
    pub fn impose_watch(&mut self, client: usize, number: f64) {
        self.engine.impose_watch(self.id(client), self.watches.get(&(number as u64)));
    }

    /// True if the watch has ended, since it has nothing more to tell.
    #[wasm_bindgen(js_name = endWatchIfChanged)]
    pub fn end_watch_if_changed(&mut self, number: f64) -> bool {
        let watch = self.watches.get(&(number as u64));
        let has_changed = watch.is_none_or(|watch| self.engine.has_changed(watch));
        if has_changed {
            self.end_watch(number);
        }
        has_changed
    }

    #[wasm_bindgen(js_name = endWatch)]
    pub fn end_watch(&mut self, number: f64) {
        if let Some(watch) = self.watches.remove(&(number as u64)) {
            self.engine.end_watch(watch);
        }
    }
}
