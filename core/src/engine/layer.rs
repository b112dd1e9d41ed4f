//! Where the layers above the engine plug into it. The crate's `layers` module lists them.

use std::fmt::Display;

use super::builtins::Builtin;
use super::{Engine, Request};
use crate::commands::Outcome;
use crate::commands::spec::{Family, Row};
use crate::layers::LAYERS;

/// Adds a field to a section of INFO.
pub type AddField<'a> = &'a mut dyn FnMut(&str, &dyn Display);

/// An aux field of a snapshot: its name and its value.
pub type Field = (&'static str, String);
/// The same, as they were read.
pub type LoadedFields<'a> = &'a [(Vec<u8>, Vec<u8>)];

pub struct Layer {
    pub commands: &'static [(Family, &'static [Row<Builtin>])],
    /// Whether `admit` has to be asked. Call [`Engine::refresh_gates`] when that changes.
    pub restricts: fn(&Engine) -> bool,
    /// May refuse a client's request, its retry, or a command that a script calls. With
    /// [`Error::LATER`](crate::commands::Error::LATER) a request waits for [`Engine::wake_postponed`].
    pub admit: fn(&Engine, &Request) -> Outcome,
    /// The monotonic millisecond at which `work` is due. Zero is now.
    pub deadline_ms: fn(&Engine) -> Option<u64>,
    /// Does what is due, in a short step. It is called in every turn of the host's loop.
    pub work: fn(&mut Engine),
    /// Acts on the settings: at the start, and after CONFIG SET.
    pub follow_settings: fn(&mut Engine),
    /// What a saved snapshot should hold for it.
    pub fields_to_save: fn(&mut Engine) -> Vec<Field>,
    /// Hears that storage has been opened, with the fields that were saved with the data.
    pub open: fn(&mut Engine, LoadedFields),
    /// The name of a small file that it keeps beside the data: see [`Engine::replace_file`].
    pub file: fn(&Engine) -> Option<String>,
    /// Takes what is in that file, before the data is loaded. An error stops the start.
    pub load_file: fn(&mut Engine, &[u8]) -> Result<(), String>,
    /// Passes on the channel and message that a cluster's client has published, for a shard or not.
    pub spread: fn(&mut Engine, bool, &[u8], &[u8]),
    /// Adds its fields to the section of INFO that has this title.
    pub report: fn(&Engine, &str, AddField),
}

impl Layer {
    /// A layer that does nothing, to take the hooks that another has no use for.
    pub const IDLE: Self = Self {
        commands: &[],
        restricts: |_| false,
        admit: |_, _| Ok(()),
        deadline_ms: |_| None,
        work: |_| {},
        follow_settings: |_| {},
        fields_to_save: |_| Vec::new(),
        open: |_, _| {},
        file: |_| None,
        load_file: |_, _| Ok(()),
        spread: |_, _, _, _| {},
        report: |_, _, _| {},
    };
}

impl Engine {
    pub(super) fn is_restricted_by_layers(&self) -> bool {
        LAYERS.iter().any(|layer| (layer.restricts)(self))
    }

    pub(super) fn admit_to_layers(&self, request: &Request) -> Outcome {
        LAYERS.iter().try_for_each(|layer| (layer.admit)(self, request))
    }

    pub(super) fn fields_of_layers(&mut self) -> Vec<Field> {
        LAYERS.iter().flat_map(|layer| (layer.fields_to_save)(self)).collect()
    }

    pub(super) fn tell_layers_of_opening(&mut self, fields: LoadedFields) {
        LAYERS.iter().for_each(|layer| (layer.open)(self, fields));
    }

    pub(super) fn spread_by_layers(&mut self, is_for_shard: bool, channel: &[u8], payload: &[u8]) {
        LAYERS.iter().for_each(|layer| (layer.spread)(self, is_for_shard, channel, payload));
    }

    pub(super) fn layers_deadline_ms(&self) -> Option<u64> {
        LAYERS.iter().filter_map(|layer| (layer.deadline_ms)(self)).min()
    }

    pub(super) fn work_on_layers(&mut self) {
        LAYERS.iter().for_each(|layer| (layer.work)(self));
    }

    pub(super) fn tell_layers_of_settings(&mut self) {
        LAYERS.iter().for_each(|layer| (layer.follow_settings)(self));
        self.refresh_gates();
    }

    pub(super) fn report_layers(&self, section: &str, add: AddField) {
        LAYERS.iter().for_each(|layer| (layer.report)(self, section, add));
    }
}
