//! The commands of vector sets. As in Redis, they raise no keyspace events of their own.

mod arguments;
mod reads;
mod similar;
mod writes;

use crate::commands::Rows;

pub const ROWS: Rows = &[writes::ROWS, similar::ROWS, reads::ROWS];
