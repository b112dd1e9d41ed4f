//! What a folder's holder needs of its engine, for `js/node/sharing/`.

use ruddle_core::sharing::Settings;
use ruddle_core::{Config, ConfigError};
use wasm_bindgen::prelude::*;

use crate::settings::{self, refusal};
use crate::{Host, edition};

#[wasm_bindgen]
impl Host {
    /// Throws if another opener's settings conflict with this engine's.
    #[wasm_bindgen(js_name = checkSettings)]
    pub fn check_settings(&self, asked: Vec<String>) -> Result<(), JsValue> {
        check(Some(Settings::of(self.engine.config(), true)), &asked).map_err(refusal)
    }
}

#[cfg(feature = "full")]
#[wasm_bindgen]
impl Host {
    #[wasm_bindgen(js_name = expectGuests)]
    pub fn expect_guests(&mut self, pid: u32) {
        self.engine.host_info_mut().process_id = Some(pid);
        self.engine.expect_guests();
    }

    #[wasm_bindgen(js_name = dataFiles)]
    pub fn data_files(&self) -> Vec<String> {
        self.engine.config().data_files()
    }

    /// For a client of the folder's own socket, who is trusted. The limits on output apply to one
    /// that has a descriptor.
    #[wasm_bindgen(js_name = connectAtDoor)]
    pub fn connect_at_door(&mut self, descriptor: i32) -> usize {
        let peer = ruddle_core::Peer::embedded().on_folder_socket();
        let id = self.engine.connect(peer.with_descriptor(descriptor.into()));
        self.enroll(id)
    }

    #[wasm_bindgen(js_name = bidFarewell)]
    pub fn bid_farewell(&mut self) {
        self.engine.bid_farewell();
    }

    #[wasm_bindgen(js_name = makeReadOnly)]
    pub fn make_read_only(&mut self) {
        self.engine.make_read_only();
    }
}

/// Throws if an opener's settings are not fit for a folder.
#[cfg(feature = "full")]
#[wasm_bindgen(js_name = vetSettings)]
pub fn vet_settings(asked: Vec<String>) -> Result<(), JsValue> {
    settings::configure(&asked, true).map(drop).map_err(refusal)
}

/// Throws if they conflict with those that the holder has told, or has not told.
#[cfg(feature = "full")]
#[wasm_bindgen(js_name = checkSettings)]
pub fn check_settings(held: Option<String>, asked: Vec<String>) -> Result<(), JsValue> {
    check(held.map(Settings::from_text), &asked).map_err(refusal)
}

/// The last holder's settings, as far as this host can honour them.
pub fn inherit(legacy: Option<String>, own: Config) -> Result<Config, ConfigError> {
    let Some(legacy) = legacy.filter(|_| cfg!(feature = "full")) else { return Ok(own) };
    let mut config = Settings::from_text(legacy).inherit(&own);
    if settings::admit(&mut config).is_err() {
        if settings::max_memory(&config) > settings::LARGEST_MAX_MEMORY {
            config.set("maxmemory", "0")?;
        }
        config.set("aclfile", "")?;
        settings::admit(&mut config)?;
    }
    config.default_to_log();
    Ok(config)
}

fn check(held: Option<Settings>, asked: &[String]) -> Result<(), ConfigError> {
    // This host's own default for `maxmemory` is not something that the opener has asked for.
    let mut config = edition::default_config();
    asked.as_chunks().0.iter().try_for_each(|[name, value]| config.set(name, value))?;
    let Some(held) = held else { return Settings::check_unknown(&config) };
    held.check(&config).or_else(|conflict| {
        // A holder on this host has put its largest limit in the place of none.
        settings::admit(&mut config)?;
        held.check(&config).map_err(|_| conflict)
    })
}
