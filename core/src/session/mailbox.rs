//! Telling a reply from the pushes around it.

use std::collections::VecDeque;

use super::{NULL, Progress, Session};
use crate::engine::{ClientId, Engine};
use crate::resp::{KEPT_CAPACITY, read_token};

pub const PUSH: u8 = b'>';

/// Whole frames that have been copied out of the engine, for a caller that keeps its pushes, or
/// that reads while others use the engine.
#[derive(Default)]
pub struct Mailbox {
    /// The frame that the caller was given last.
    current: Vec<u8>,
    /// Those that have not been asked for, oldest first.
    pushes: VecDeque<Vec<u8>>,
}

impl Mailbox {
    /// The reply or the push that was taken last.
    #[inline]
    pub fn frame(&self) -> &[u8] {
        &self.current
    }

    /// Frees that frame, if it is large.
    #[inline]
    pub fn release_frame(&mut self) {
        if self.current.capacity() > KEPT_CAPACITY {
            self.current = Vec::new();
        }
    }

    #[inline]
    pub fn has_pushes(&self) -> bool {
        !self.pushes.is_empty()
    }

    /// As [`Session::poll`], and then takes the reply if there is one.
    #[inline]
    pub fn take_reply(&mut self, engine: &mut Engine, session: &mut Session) -> Progress {
        self.release_frame();
        self.current.clear();
        let mut keep = |push: &[u8]| self.pushes.push_back(push.to_vec());
        let progress = session.poll(engine, &mut keep);
        if progress == Progress::Replied {
            take_output(engine, session.id, |reply| self.current.extend_from_slice(reply), keep);
        }
        progress
    }

    /// Between calls, takes the oldest push. False if there is none.
    pub fn take_push(&mut self, engine: &mut Engine, session: &Session) -> bool {
        self.pushes.extend(frames(engine.output(session.id)).map(<[u8]>::to_vec));
        engine.consume_output(session.id, usize::MAX);
        self.pushes.pop_front().map(|push| self.current = push).is_some()
    }
}

pub(super) fn take_leading_pushes(
    engine: &mut Engine,
    id: ClientId,
    on_push: &mut dyn FnMut(&[u8]),
) {
    let (mut rest, mut len) = (engine.output(id), 0);
    while rest.first() == Some(&PUSH)
        && let Some(push) = split_frame(&mut rest)
    {
        on_push(push);
        len += push.len();
    }
    if len > 0 {
        engine.consume_output(id, len);
    }
}

/// Takes output that begins with a reply. Whatever follows that was not asked for, even where it
/// does not look like a push: under RESP2, or from MONITOR.
#[inline]
pub(super) fn take_output(
    engine: &mut Engine,
    id: ClientId,
    on_reply: impl FnOnce(&[u8]),
    on_push: impl FnMut(&[u8]),
) {
    let mut rest = engine.output(id);
    on_reply(split_frame(&mut rest).unwrap_or(NULL));
    frames(rest).for_each(on_push);
    engine.consume_output(id, usize::MAX);
}

#[inline]
fn frames(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || split_frame(&mut bytes))
}

#[inline]
pub fn split_frame<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (mut rest, mut tokens_left) = (*bytes, 1_usize);
    while tokens_left > 0 {
        rest.first()?;
        tokens_left += read_token(&mut rest).ok()?.inner_count();
        tokens_left -= 1;
    }
    bytes.split_off(..bytes.len() - rest.len())
}
