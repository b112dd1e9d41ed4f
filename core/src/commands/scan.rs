//! What SCAN, HSCAN, SSCAN and ZSCAN share.

use super::args::{Options, int, to_usize};
use super::{Args, Error, Outcome};
use crate::resp::Writer;
use crate::text::{glob_matches, parse_unsigned_lenient};

pub fn parse_cursor(argument: &[u8]) -> Outcome<u64> {
    parse_unsigned_lenient(argument).ok_or(Error::fixed("ERR invalid cursor"))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scanned {
    Keys,
    Fields,
    Members,
}

pub struct ScanOptions<'a> {
    pub count: usize,
    pattern: Option<&'a [u8]>,
    pub type_name: Option<&'a [u8]>,
    pub omits_values: bool,
}

impl<'a> ScanOptions<'a> {
    pub fn parse(args: Args<'a>, scanned: Scanned) -> Outcome<Self> {
        let mut scan = Self { count: 10, pattern: None, type_name: None, omits_values: false };
        let mut options = Options::new(args);
        while let Some(option) = options.keyword() {
            match &*option {
                "COUNT" => match int(options.value()?)? {
                    ..1 => return Err(Error::SYNTAX),
                    count => scan.count = to_usize(count),
                },
                "MATCH" => scan.pattern = Some(options.value()?),
                "TYPE" if scanned == Scanned::Keys => scan.type_name = Some(options.value()?),
                "NOVALUES" if scanned == Scanned::Fields => scan.omits_values = true,
                "NOVALUES" => {
                    return Err(Error::fixed("ERR NOVALUES option can only be used in HSCAN"));
                }
                _ => return Err(Error::SYNTAX),
            }
        }
        Ok(scan)
    }

    pub fn matches(&self, name: &[u8]) -> bool {
        self.pattern.is_none_or(|pattern| glob_matches(pattern, name))
    }
}

/// Replies with one page. `scan` passes each string of it to its argument, and returns the cursor.
pub fn reply_page(reply: &mut Writer, scan: impl FnOnce(&mut dyn FnMut(&[u8])) -> u64) {
    let (start, mut len) = (reply.mark(), 0);
    let cursor = scan(&mut |item| {
        reply.bulk(item);
        len += 1;
    });
    reply.insert_at(start, |reply| {
        reply.array(2);
        reply.bulk_int(cursor);
        reply.array(len);
    });
}
