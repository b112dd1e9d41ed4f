//! From a message to its bytes.

use super::*;
use crate::links::cluster::node::ID_BYTES;

impl Message<'_> {
    /// `uses_tls` is `tls-cluster`, which decides the order of each node's two ports.
    pub fn encode(&self, uses_tls: bool) -> Vec<u8> {
        let (header, mut out) = (&self.header, Vec::with_capacity(2 * HEADER_BYTES));
        let (rumours, extensions) = match &self.body {
            Body::Heartbeat(heartbeat) => (&heartbeat.rumours[..], heartbeat.extensions()),
            _ => (&[][..], Vec::new()),
        };
        let address = &header.address;
        out.extend_from_slice(SIGNATURE);
        out.extend_from_slice(&[0; 4]);
        let port = address.client_port(uses_tls);
        shorts(&mut out, &[VERSION, port, self.kind as u16, rumours.len() as u16]);
        for number in [header.current_epoch, header.config_epoch, header.offset] {
            out.extend_from_slice(&number.to_be_bytes());
        }
        out.extend_from_slice(header.sender.as_ref());
        header.slots.write_bitmap(&mut out);
        out.extend_from_slice(header.primary.as_ref().map_or(&[0; ID_BYTES], NodeId::as_ref));
        ip(&mut out, &address.ip);
        shorts(&mut out, &[extensions.len() as u16]);
        out.extend_from_slice(&[0; SPARE_BYTES]);
        shorts(&mut out, &[address.client_port(!uses_tls), address.bus_port, header.node_flags()]);
        out.extend([header.is_cluster_down.into(), header.message_flags(), 0, header.own_flags()]);

        match &self.body {
            Body::Empty => {}
            Body::Heartbeat(_) => {
                rumours.iter().for_each(|rumour| rumour.encode(&mut out, uses_tls));
                extensions.iter().for_each(|extension| out.extend_from_slice(extension));
            }
            Body::Failed(id) => out.extend_from_slice(id.as_ref()),
            Body::Published { channel, payload } => {
                out.extend_from_slice(&(channel.len() as u32).to_be_bytes());
                out.extend_from_slice(&(payload.len() as u32).to_be_bytes());
                out.extend_from_slice(channel);
                out.extend_from_slice(payload);
            }
            Body::Claim { owner, epoch, slots } => {
                out.extend_from_slice(&epoch.to_be_bytes());
                out.extend_from_slice(owner.as_ref());
                slots.write_bitmap(&mut out);
            }
        }
        let len = out.len() as u32;
        out[4..8].copy_from_slice(&len.to_be_bytes());
        out
    }
}

impl Header {
    fn node_flags(&self) -> u16 {
        let role = if self.primary.is_some() { node_flag::REPLICA } else { node_flag::PRIMARY };
        node_flag::MYSELF | role | (u16::from(self.never_stands) * node_flag::NEVER_STANDS)
    }

    fn own_flags(&self) -> u8 {
        (u8::from(self.takes_secret) * own_flag::TAKES_SECRET)
            | (u8::from(self.is_in_doubt) * own_flag::IN_DOUBT)
    }

    fn message_flags(&self) -> u8 {
        (u8::from(self.is_paused) * message_flag::PAUSED)
            | (u8::from(self.is_forced) * message_flag::FORCED)
            | (u8::from(self.knows_extensions) * message_flag::KNOWS_EXTENSIONS)
    }
}

impl Heartbeat {
    fn extensions(&self) -> Vec<Vec<u8>> {
        let texts = [(extension::HOSTNAME, &self.hostname), (extension::NAME, &self.name)];
        let texts = texts.into_iter().filter(|(_, text)| !text.is_empty());
        let forgotten = self.forgotten.iter().map(|(id, seconds)| {
            padded(extension::FORGOTTEN, &[id.as_ref(), &seconds.to_be_bytes()])
        });
        let shard = self.shard.map(|shard| padded(extension::SHARD, &[shard.as_ref()]));
        let secret = self.secret.map(|secret| padded(extension::SECRET, &[secret.as_ref()]));
        let texts = texts.map(|(kind, text)| padded(kind, &[text.as_bytes(), b"\0"]));
        texts.chain(forgotten).chain(shard).chain(secret).collect()
    }
}

/// An extension, whose length is a multiple of eight.
fn padded(kind: u16, parts: &[&[u8]]) -> Vec<u8> {
    let data = parts.concat();
    let len = EXTENSION_HEADER_BYTES + data.len().next_multiple_of(8);
    let mut out = (len as u32).to_be_bytes().to_vec();
    shorts(&mut out, &[kind, 0]);
    out.extend_from_slice(&data);
    out.resize(len, 0);
    out
}

impl Rumour {
    fn encode(&self, out: &mut Vec<u8>, uses_tls: bool) {
        let role = if self.role == Role::Primary { node_flag::PRIMARY } else { node_flag::REPLICA };
        let health = match self.health {
            Health::Sound => 0,
            Health::Suspected => node_flag::SUSPECTED,
            Health::Failed => node_flag::FAILED,
        };
        let address = &self.address;
        let flags = role | health | (u16::from(!address.is_known()) * node_flag::NO_ADDRESS);
        out.extend_from_slice(self.id.as_ref());
        out.extend_from_slice(&self.asked.to_be_bytes());
        out.extend_from_slice(&self.answered.to_be_bytes());
        ip(out, &address.ip);
        let (port, other_port) = (address.client_port(uses_tls), address.client_port(!uses_tls));
        shorts(out, &[port, address.bus_port, flags, other_port, 0]);
    }
}

fn shorts(out: &mut Vec<u8>, numbers: &[u16]) {
    for number in numbers {
        out.extend_from_slice(&number.to_be_bytes());
    }
}

/// Every source of an address has checked that it leaves room for a zero after it.
fn ip(out: &mut Vec<u8>, text: &str) {
    out.extend_from_slice(text.as_bytes());
    out.extend_from_slice(&[0; IP_BYTES][text.len()..]);
}
