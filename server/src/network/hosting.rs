//! Opening a folder's door to other processes, and seeing them off.

use std::io;
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use ruddle_core::Engine;

use super::Sockets;
use super::listeners::Listener;
use crate::door;

/// A guest that has not taken its last output by then will think that the holder was killed.
pub const FAREWELL_PATIENCE: Duration = Duration::from_secs(2);

impl Sockets {
    /// For an engine that has just got the lock on `snapshot`, and has its data.
    pub fn open_door(
        &mut self,
        engine: &mut Engine,
        snapshot: &Path,
        is_trusted: bool,
    ) -> io::Result<()> {
        if self.close_door() {
            // Those are the guests of a folder that this one has replaced.
            engine.bid_farewell();
        }
        let (folder, config) = (snapshot.parent().unwrap_or(snapshot), engine.config());
        let mut files = config.data_files().into_iter().map(|name| folder.join(name));
        let model = files.find(|file| file.is_file()).unwrap_or_else(|| folder.into());
        self.listen(Listener::door(
            &door::door_of(snapshot),
            &model,
            config.tcp_backlog(),
            is_trusted,
        )?)
    }

    /// It must come before the lock is given up. False if there was none.
    pub fn close_door(&mut self) -> bool {
        self.listeners.extract_if(.., |listener| listener.is_door()).count() > 0
    }

    /// Tells the guests that the holder is going, and waits for them to take that.
    pub fn see_guests_off(&mut self, engine: &mut Engine) {
        engine.bid_farewell();
        let started = Instant::now();
        loop {
            for slot in 0..self.connections.len() {
                self.connections[slot].iter_mut().for_each(|connection| connection.is_full = false);
                self.write(engine, slot);
            }
            if !engine.owes_guests() || started.elapsed() > FAREWELL_PATIENCE {
                return;
            }
            thread::sleep(Duration::from_millis(1));
        }
    }
}
