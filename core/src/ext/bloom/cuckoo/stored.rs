//! A cuckoo filter as RedisBloom stores it. Versions before 4 lack what is marked, and have the
//! default settings.
//!
//! ```text
//! UNSIGNED  tables; buckets of the first; items; 4: deletions, bucket size, iterations, expansion
//! for each table, oldest first: 4: UNSIGNED buckets; STRING the slots
//! ```
//!
//! The header that CF.SCANDUMP gives has the same numbers, in a packed little-endian C struct.

use super::nests::{Cuckoo, MAX_TABLES, Nests};
use crate::ext::bloom::settings::{BUCKET_SIZES, BloomConfig, EXPANSIONS, ITERATIONS};
use crate::ext::bloom::stored::Field::{self, Table, Unsigned};
use crate::ext::bloom::stored::{in_parts, put_numbers, read_table, take_number};
use crate::keyspace::values::extension::{Loading, ModuleIn};

pub const HEADER_BYTES: usize = 38;

pub fn fields(head: &Nests) -> Vec<Field> {
    let Nests { tables, buckets, items, deletions, bucket_size, iterations, expansion } = *head;
    let numbers = [tables, buckets, items, deletions, bucket_size, iterations, expansion];
    let mut fields = Vec::from(numbers.map(Unsigned));
    for at in 0..tables as usize {
        fields.extend([Unsigned(head.buckets_at(at)), Table(at)]);
    }
    fields
}

fn is_sound(head: &Nests) -> bool {
    (1..=MAX_TABLES).contains(&head.tables)
        && head.buckets.is_power_of_two()
        && BUCKET_SIZES.contains(&(head.bucket_size as i64))
        && ITERATIONS.contains(&(head.iterations as i64))
        && EXPANSIONS.contains(&(head.expansion as i64))
        && (head.expansion.is_power_of_two() || head.expansion == 0 && head.tables == 1)
}

/// What every version starts with.
fn read_start(input: &mut dyn ModuleIn) -> Option<Nests> {
    let defaults = BloomConfig::default();
    Some(Nests {
        tables: input.unsigned()?,
        buckets: input.unsigned()?,
        items: input.unsigned()?,
        deletions: 0,
        bucket_size: defaults.cuckoo_bucket_size,
        iterations: defaults.cuckoo_iterations,
        expansion: defaults.cuckoo_expansion,
    })
}

fn without_tables(head: Nests) -> Option<Cuckoo> {
    is_sound(&head).then(|| Cuckoo { head, tables: Default::default() })
}

pub fn begin_early(input: &mut dyn ModuleIn) -> Option<Box<dyn Loading>> {
    let head = read_start(input)?;
    in_parts(without_tables(head)?, head.tables, read_slots)
}

pub fn begin(input: &mut dyn ModuleIn) -> Option<Box<dyn Loading>> {
    let mut head = read_start(input)?;
    (head.deletions, head.bucket_size) = (input.unsigned()?, input.unsigned()?);
    (head.iterations, head.expansion) = (input.unsigned()?, input.unsigned()?);
    in_parts(without_tables(head)?, head.tables, |filter, at, input| {
        input.unsigned().filter(|&buckets| buckets == filter.head.buckets_at(at))?;
        read_slots(filter, at, input)
    })
}

fn read_slots(filter: &mut Cuckoo, at: usize, input: &mut dyn ModuleIn) -> Option<()> {
    read_table(filter, filter.head.bytes_at(at), input)
}

pub fn header(head: &Nests) -> Vec<u8> {
    let mut header = Vec::new();
    put_numbers(
        &mut header,
        &[head.items, head.buckets, head.deletions, head.tables].map(|it| (it, 8)),
    );
    put_numbers(
        &mut header,
        &[head.bucket_size, head.iterations, head.expansion].map(|it| (it, 2)),
    );
    header
}

pub fn parse_header(mut header: &[u8]) -> Option<Nests> {
    let mut take = |len| take_number(&mut header, len);
    let (items, buckets, deletions, tables) = (take(8)?, take(8)?, take(8)?, take(8)?);
    let (bucket_size, iterations, expansion) = (take(2)?, take(2)?, take(2)?);
    Some(Nests { buckets, bucket_size, iterations, expansion, tables, items, deletions })
        .filter(is_sound)
}
