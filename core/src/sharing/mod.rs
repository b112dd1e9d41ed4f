//! One folder, many processes: the holder has the engine, and the others are its guests.
//!
//! A guest is an ordinary client on the holder's socket, which also exchanges the few words of
//! `protocol.rs` with it. Both ends are here, with no I/O, so that every host follows the same rules.
//! docs/contributing/sharing.md says what a host adds.

mod guest;
mod holder;
mod memento;
mod protocol;
mod requests;
mod settings;

pub use guest::{Greeting, Guest, Holder, Legacy, Outcome, PortClient};
pub(crate) use holder::PART;
pub use memento::Bearing;
pub use requests::Requests;
pub use settings::Settings;
