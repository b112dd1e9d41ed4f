//! Suggestions in a snapshot or a DUMP, as RediSearch stores them.
//!
//! ```text
//! UNSIGNED  count, and then for each:
//!     STRING    its text, and a zero byte
//!     DOUBLE    its score
//!     STRING    its payload, and one more byte (from version 1)
//!     UNSIGNED  unused (from version 2)
//! ```

use ruddle_search::suggest::{Suggestion, Suggestions};

use crate::keyspace::values::extension::{Loading, ModuleIn, ModuleOut, Value};

pub fn save(suggestion: &Suggestion, out: &mut dyn ModuleOut) {
    save_text(&suggestion.text, out);
    out.double(suggestion.score.into());
    save_text(&suggestion.payload, out);
    out.unsigned(0);
}

fn save_text(text: &[u8], out: &mut dyn ModuleOut) {
    let ended = [text, b"\0"].concat();
    while !out.string(&&ended[..]) {}
}

struct LoadingSuggestions {
    version: u8,
    left: u64,
    suggestions: Suggestions,
}

pub fn begin(input: &mut dyn ModuleIn, version: u8) -> Option<Box<dyn Loading>> {
    let (left, suggestions) = (input.unsigned()?, Suggestions::default());
    Some(Box::new(LoadingSuggestions { version, left, suggestions }))
}

impl Loading for LoadingSuggestions {
    fn is_whole(&self) -> bool {
        self.left == 0
    }

    fn step(&mut self, input: &mut dyn ModuleIn) -> Option<()> {
        let (text, score) = (input.string()?, input.double()? as f32);
        let payload = if self.version >= 1 { input.string()? } else { b"\0".into() };
        if self.version >= 2 {
            input.unsigned()?;
        }
        // RediSearch leaves the byte after a payload as it found it in memory.
        let (text, payload) = (text.split_last()?.1, payload.split_last()?.1);
        Suggestions::check_length(text).ok().filter(|()| !score.is_nan())?;
        self.suggestions.insert(Suggestion::new(text, score, payload));
        self.left -= 1;
        Some(())
    }

    fn finish(self: Box<Self>) -> Option<Box<dyn Value>> {
        Some(Box::new(self.suggestions))
    }
}
