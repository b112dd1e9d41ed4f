//! What `ruddle` and `ruddle/lite` do differently.

#[cfg(feature = "full")]
pub use full::*;
#[cfg(not(feature = "full"))]
pub use lite::*;

#[cfg(feature = "full")]
mod full {
    use ruddle_core::{Config, Engine, Now};
    use wasm_bindgen::prelude::*;

    #[wasm_bindgen]
    extern "C" {
        #[wasm_bindgen(js_namespace = performance, js_name = now)]
        fn monotonic_now_ms() -> f64;
    }

    pub fn default_config() -> Config {
        Config::default()
    }

    pub fn new_engine(config: Config, seed: u128, now: Now) -> Engine {
        let mut engine = Engine::new(config, seed, now);
        engine.set_script_clock(|| (monotonic_now_ms() * 1e6) as u64);
        engine
    }

    pub fn explain(refusal: String) -> String {
        refusal
    }
}

#[cfg(not(feature = "full"))]
mod lite {
    use ruddle_core::{Config, Engine, Now};

    const ADVICE: &str = " (this is ruddle/lite: for all of Ruddle, import \"ruddle\")";
    /// How the core says that it lacks a setting, a type, a command or Lua.
    const LACKS: [&str; 3] = ["unknown", "Ruddle cannot", "no Lua"];

    pub fn default_config() -> Config {
        Config::lite()
    }

    pub fn new_engine(config: Config, seed: u128, now: Now) -> Engine {
        let mut engine = Engine::lite(config, seed, now);
        engine.host_info_mut().advice_on_unknown = ADVICE;
        engine
    }

    /// Names the full build, if that might have taken what was refused.
    pub fn explain(refusal: String) -> String {
        let is_lacking = LACKS.iter().any(|words| refusal.contains(words));
        if is_lacking && !refusal.contains(ADVICE) { refusal + ADVICE } else { refusal }
    }
}
