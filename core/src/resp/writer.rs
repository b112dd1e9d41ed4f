//! The reply writer. Commands say what a reply means, and this spells it in the client's protocol.

use std::collections::TryReserveError;
use std::mem;
use std::ops::Range;

use super::{MIN_SHARED_BYTES, Piece, Pieces, Span};
use crate::text::{FloatText, IntText};

/// A buffer that has grown past this is freed once it is empty, rather than kept for reuse.
const MAX_IDLE_CAPACITY: usize = 64 * 1024;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Protocol {
    #[default]
    Resp2,
    Resp3,
}

/// A buffer that has needed more room than this gives it back once it has been used.
pub const KEPT_CAPACITY: usize = 1 << 20;

/// A place in the output, to put a header at or to go back to.
#[derive(Clone, Copy)]
pub struct Mark(u64);

pub struct Writer {
    /// What comes before the buffer. While there is any, none of the buffer has been consumed.
    sealed: Pieces,
    /// The place of the buffer's first byte, as marks count.
    origin: u64,
    /// Whether its reader takes output in pieces, so that large strings need not be copied.
    pub gathers: bool,
    buffer: Vec<u8>,
    /// The host has taken the bytes before this.
    consumed: usize,
    pub protocol: Protocol,
    /// The buffer does not grow for a string that would bring the pending bytes to this many.
    pub limit: usize,
    has_overflowed: bool,
}

impl Default for Writer {
    fn default() -> Self {
        Self::new(Protocol::default())
    }
}

impl Writer {
    pub fn new(protocol: Protocol) -> Self {
        Self {
            sealed: Pieces::default(),
            origin: 0,
            gathers: false,
            buffer: Vec::new(),
            consumed: 0,
            protocol,
            limit: usize::MAX,
            has_overflowed: false,
        }
    }

    pub fn gathering(protocol: Protocol) -> Self {
        Self { gathers: true, ..Self::new(protocol) }
    }

    /// Whether a string was left out for the limit, so that the output must not be sent.
    #[inline]
    pub fn has_overflowed(&self) -> bool {
        self.has_overflowed
    }

    #[inline]
    pub fn is_resp3(&self) -> bool {
        self.protocol == Protocol::Resp3
    }

    /// All that has yet to be taken, of a writer that does not gather.
    #[inline]
    pub fn pending(&self) -> &[u8] {
        debug_assert!(self.sealed.is_empty());
        self.unsealed()
    }

    #[inline]
    fn unsealed(&self) -> &[u8] {
        &self.buffer[self.consumed..]
    }

    #[inline]
    pub fn pending_len(&self) -> usize {
        self.sealed.len() + self.buffer.len() - self.consumed
    }

    /// As much of the start of what is pending as lies in one place.
    #[inline]
    pub fn first_pending(&self) -> &[u8] {
        self.sealed.spans().next().map_or(self.unsealed(), |span| span.bytes)
    }

    /// This part of what is pending. No span is empty.
    #[inline]
    pub fn spans(&self, mut range: Range<usize>) -> impl Iterator<Item = Span<'_>> {
        let all = self.sealed.spans().chain([Span::of_buffer(self.unsealed())]);
        let wanted = all.map_while(move |span| (range.end > 0).then(|| span.cut_to(&mut range)));
        wanted.filter(|span| !span.bytes.is_empty())
    }

    /// For one that no engine looks after.
    pub fn release_if_large(&mut self) {
        if self.capacity() > KEPT_CAPACITY && self.pending_len() == 0 {
            *self = Self::new(self.protocol);
        }
    }

    /// What is shared counts in full, since this writer may be the last to hold it.
    pub fn capacity(&self) -> usize {
        self.sealed.len() + self.buffer.capacity()
    }

    /// Makes room for so many more bytes, unless the allocator refuses.
    pub fn try_reserve(&mut self, more: usize) -> Result<(), TryReserveError> {
        self.buffer.try_reserve(more)
    }

    /// Frees the room that is not in use, if that is most of it. Marks stay valid.
    pub fn release_spare(&mut self) {
        if self.buffer.len() <= self.buffer.capacity() / 4 {
            self.buffer = self.buffer.to_vec();
        }
    }

    #[inline]
    pub fn consume(&mut self, count: usize) {
        let count = if self.sealed.is_empty() { count } else { self.sealed.consume(count) };
        self.consumed += count.min(self.unsealed().len());
        // Moving the rest down only when it is the smaller half keeps a slow reader linear.
        if self.consumed >= self.unsealed().len() {
            self.buffer.drain(..self.consumed);
            self.consumed = 0;
            if self.buffer.is_empty() && self.buffer.capacity() > MAX_IDLE_CAPACITY {
                self.buffer = Vec::new();
            }
        }
    }

    #[inline]
    pub fn mark(&self) -> Mark {
        Mark(self.origin + self.buffer.len() as u64)
    }

    /// If a piece has been added since, only what follows the last one.
    pub fn since(&self, mark: Mark) -> &[u8] {
        &self.buffer[mark.0.saturating_sub(self.origin) as usize..]
    }

    /// Zero if the output has been discarded since.
    #[inline]
    pub fn len_since(&self, mark: Mark) -> usize {
        self.mark().0.saturating_sub(mark.0) as usize
    }

    pub fn rewind(&mut self, mark: Mark) {
        if mark.0 < self.origin {
            self.sealed.truncate(self.sealed.len().saturating_sub((self.origin - mark.0) as usize));
            self.origin = mark.0;
        }
        self.buffer.truncate((mark.0 - self.origin) as usize);
    }

    /// Keeps the first `len` pending bytes.
    pub fn truncate(&mut self, len: usize) {
        self.rewind(Mark(self.mark().0 - (self.pending_len() - len) as u64));
    }

    /// Puts a header in front of what followed `mark`, for a length that was not known then.
    /// No piece may have been added since.
    pub fn insert_at(&mut self, mark: Mark, header: impl FnOnce(&mut Self)) {
        let end = self.buffer.len();
        header(self);
        let header_len = self.buffer.len() - end;
        self.buffer[(mark.0 - self.origin) as usize..].rotate_right(header_len);
    }

    /// Adds bytes that are RESP already.
    #[inline]
    pub fn raw(&mut self, bytes: &[u8]) {
        self.buffer.extend_from_slice(bytes);
    }

    /// As [`Writer::raw`], with no copy. The writer must gather.
    pub(super) fn piece(&mut self, piece: Piece) {
        self.seal();
        self.origin += piece.len() as u64;
        self.sealed.push(piece);
    }

    /// As [`Writer::raw`], but a full buffer is sealed and not doubled. The writer must gather.
    pub(super) fn raw_in_blocks(&mut self, bytes: &[u8]) {
        if self.buffer.capacity() - self.buffer.len() < bytes.len() {
            self.seal();
            self.buffer.reserve_exact(MAX_IDLE_CAPACITY.max(bytes.len()));
        }
        self.raw(bytes);
    }

    /// Moves all of `other` here.
    pub fn append(&mut self, other: Self) {
        for span in other.spans(0..other.pending_len()) {
            match span.share().filter(|_| self.gathers) {
                Some(piece) => self.piece(piece),
                None => self.raw(span.bytes),
            }
        }
    }

    fn seal(&mut self) {
        self.origin += self.buffer.len() as u64;
        let pending = mem::take(&mut self.consumed)..self.buffer.len();
        if pending.len() > MIN_SHARED_BYTES.max(self.buffer.capacity() / 2) {
            self.sealed.push(Piece::new(mem::take(&mut self.buffer).into(), pending));
        } else if !pending.is_empty() {
            self.sealed.push(self.buffer[pending].to_vec().into());
        }
        self.buffer.clear();
    }

    #[inline]
    fn header(&mut self, kind: u8, len: usize) {
        match len {
            0..10 => self.raw(&[kind, b'0' + len as u8, b'\r', b'\n']),
            10..100 => {
                self.raw(&[kind, b'0' + len as u8 / 10, b'0' + len as u8 % 10, b'\r', b'\n'])
            }
            _ => self.line(kind, itoa::Buffer::new().format(len).as_bytes()),
        }
    }

    fn line(&mut self, kind: u8, text: &[u8]) {
        self.buffer.reserve(text.len() + 3);
        self.buffer.push(kind);
        self.raw(text);
        self.raw(b"\r\n");
    }

    #[inline]
    pub fn ok(&mut self) {
        self.raw(b"+OK\r\n");
    }

    pub fn status(&mut self, text: &str) {
        self.safe_line(b'+', text.as_bytes());
    }

    /// `text` starts with its code, such as `ERR`.
    pub fn error(&mut self, text: &[u8]) {
        self.safe_line(b'-', text);
    }

    /// A line may quote the client, whose line ends would forge a second reply.
    pub fn safe_line(&mut self, kind: u8, text: &[u8]) {
        self.buffer.push(kind);
        self.buffer.extend(text.iter().map(|&byte| match byte {
            b'\r' | b'\n' => b' ',
            other => other,
        }));
        self.raw(b"\r\n");
    }

    #[inline]
    pub fn int(&mut self, value: i64) {
        match value {
            0..100 => self.header(b':', value as usize),
            _ => self.line(b':', itoa::Buffer::new().format(value).as_bytes()),
        }
    }

    #[inline]
    pub fn count(&mut self, value: usize) {
        self.header(b':', value);
    }

    /// The integer 1 or 0 in both protocols, which is how most commands say yes and no.
    #[inline]
    pub fn flag(&mut self, value: bool) {
        self.count(value.into());
    }

    /// RESP3's true or false.
    pub fn boolean(&mut self, value: bool) {
        match self.protocol {
            Protocol::Resp2 => self.flag(value),
            Protocol::Resp3 => self.raw(if value { b"#t\r\n" } else { b"#f\r\n" }),
        }
    }

    #[inline]
    pub fn bulk(&mut self, bytes: impl AsRef<[u8]>) {
        let bytes = bytes.as_ref();
        // With room for the header and the end, a large value makes the buffer grow only once.
        if self.buffer.capacity() - self.buffer.len() < bytes.len() + 16 && !self.grow(bytes.len())
        {
            return;
        }
        self.header(b'$', bytes.len());
        self.raw(bytes);
        self.raw(b"\r\n");
    }

    /// As [`Writer::bulk`], but a writer that gathers keeps a long piece itself.
    pub fn bulk_piece(&mut self, piece: Piece) {
        if !self.gathers || piece.len() < MIN_SHARED_BYTES {
            return self.bulk(&*piece);
        }
        self.has_overflowed |= self.pending_len().saturating_add(piece.len()) >= self.limit;
        if !self.has_overflowed {
            self.header(b'$', piece.len());
            self.piece(piece);
            self.raw(b"\r\n");
        }
    }

    #[inline(never)]
    fn grow(&mut self, string_len: usize) -> bool {
        self.has_overflowed |= self.pending_len().saturating_add(string_len) >= self.limit;
        if !self.has_overflowed {
            // Each growth copies the replies before this one. A long stride saves one, and costs an
            // idle client nothing if it makes the buffer too large to keep.
            let len = self.buffer.len();
            let strides = len < MAX_IDLE_CAPACITY && 4 * len > MAX_IDLE_CAPACITY;
            let stride = if strides { 4 * self.buffer.capacity() - len } else { 0 };
            let more = stride.max(string_len + 16);
            if self.limit == usize::MAX {
                self.buffer.reserve(more);
            } else {
                // Output that may be given up for its limit is also given up for want of memory.
                self.has_overflowed = self.buffer.try_reserve(more).is_err();
            }
        }
        !self.has_overflowed
    }

    pub fn bulk_int(&mut self, value: impl itoa::Integer) {
        self.bulk(&*IntText::new(value));
    }

    #[inline]
    pub fn bulk_or_null(&mut self, bytes: Option<impl AsRef<[u8]>>) {
        match bytes {
            Some(bytes) => self.bulk(bytes),
            None => self.null(),
        }
    }

    pub fn double(&mut self, value: f64) {
        self.double_text(&FloatText::new(value));
    }

    /// A double that the command has printed in its own way.
    pub fn double_text(&mut self, text: &[u8]) {
        match self.protocol {
            Protocol::Resp2 => self.bulk(text),
            Protocol::Resp3 => self.line(b',', text),
        }
    }

    /// Text for people, which a terminal shows without quoting.
    pub fn verbatim(&mut self, text: impl AsRef<[u8]>) {
        self.verbatim_as(*b"txt", text.as_ref());
    }

    pub fn verbatim_as(&mut self, format: [u8; 3], text: &[u8]) {
        if !self.is_resp3() {
            return self.bulk(text);
        }
        self.header(b'=', text.len() + 4);
        self.raw(&format);
        self.raw(b":");
        self.raw(text);
        self.raw(b"\r\n");
    }

    /// No value, where there would have been a string or a number.
    #[inline]
    pub fn null(&mut self) {
        self.raw(if self.is_resp3() { b"_\r\n" } else { b"$-1\r\n" });
    }

    /// No value, where there would have been an array.
    pub fn null_array(&mut self) {
        self.raw(if self.is_resp3() { b"_\r\n" } else { b"*-1\r\n" });
    }

    #[inline]
    pub fn array(&mut self, len: usize) {
        self.header(b'*', len);
    }

    pub fn bulk_array<T: AsRef<[u8]>>(&mut self, items: impl ExactSizeIterator<Item = T>) {
        self.array(items.len());
        items.for_each(|item| self.bulk(item));
    }

    pub fn map(&mut self, pairs: usize) {
        match self.protocol {
            Protocol::Resp2 => self.array(pairs * 2),
            Protocol::Resp3 => self.header(b'%', pairs),
        }
    }

    pub fn set(&mut self, len: usize) {
        self.header(if self.is_resp3() { b'~' } else { b'*' }, len);
    }

    /// A message that no request asked for.
    pub fn push(&mut self, len: usize) {
        self.header(if self.is_resp3() { b'>' } else { b'*' }, len);
    }

    /// A list of pairs: flat in RESP2, nested in RESP3. Start each with [`Writer::pair`].
    pub fn pairs(&mut self, pairs: usize) {
        self.array(if self.is_resp3() { pairs } else { pairs * 2 });
    }

    #[inline]
    pub fn pair(&mut self) {
        if self.is_resp3() {
            self.array(2);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(protocol: Protocol) -> String {
        let mut writer = Writer::new(protocol);
        let start = writer.mark();
        writer.bulk("k");
        writer.double(1.5);
        writer.int(-120);
        writer.null();
        writer.insert_at(start, |writer| writer.map(2));
        writer.error(b"ERR 'a\r\n+OK'");
        String::from_utf8(writer.pending().to_vec()).unwrap().replace("\r\n", "|")
    }

    #[test]
    fn an_idle_buffer_is_at_most_twice_what_it_held() {
        for len in [10, 1_000, 5_000, 16_384, 30_000] {
            for count in 1..8 {
                let mut writer = Writer::default();
                (0..count).for_each(|_| writer.bulk(vec![0; len]));
                writer.consume(usize::MAX);
                assert!(writer.capacity() <= 2 * count * (len + 16), "{count} of {len} bytes");
            }
        }
    }

    #[test]
    fn spells_one_reply_in_both_protocols() {
        assert_eq!(written(Protocol::Resp2), "*4|$1|k|$3|1.5|:-120|$-1|-ERR 'a  +OK'|");
        assert_eq!(written(Protocol::Resp3), "%2|$1|k|,1.5|:-120|_|-ERR 'a  +OK'|");
    }
}
