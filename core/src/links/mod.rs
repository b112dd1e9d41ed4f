//! The parts that talk to other servers. A host without sockets leaves them out.

pub mod cluster;
pub mod replication;
pub mod sentinel;

/// Text from another server, made safe for a line of the log or of INFO.
fn quote(text: &[u8]) -> String {
    text[..text.len().min(200)].escape_ascii().to_string().replace("\\'", "'")
}
