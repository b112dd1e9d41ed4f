//! From bytes to a message. Nothing in them is trusted.

use super::*;
use crate::config::cluster::{parse_ip, parse_name};
use crate::links::cluster::node::ID_BYTES;

/// Says what is wrong with a message, after which its link cannot be read any further.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Malformed(pub &'static str);

type Parsed<T> = Result<T, Malformed>;

const SHORT: Malformed = Malformed("it is shorter than its contents");
/// Room for a rumour and a ban for each node that there can be.
const MAX_CONTROL_BYTES: usize = 4 << 20;

/// The length of the message that `input` begins with, as soon as that can be told. A message that
/// is published may be longer than the others by `max_published_bytes`.
pub fn frame_len(input: &[u8], max_published_bytes: usize) -> Parsed<Option<usize>> {
    if !SIGNATURE.starts_with(&input[..input.len().min(SIGNATURE.len())]) {
        return Err(Malformed("it does not begin with the bus's signature"));
    }
    let Some(mut fields) = input.get(SIGNATURE.len()..14).map(Fields) else { return Ok(None) };
    let (len, version) = (fields.u32()? as usize, fields.u16()?);
    let (_port, kind) = (fields.u16()?, Kind::from_number(fields.u16()?));
    let allowance = match kind {
        Some(Kind::Publish | Kind::ShardPublish | Kind::Module) => max_published_bytes,
        _ => 0,
    };
    if version != VERSION {
        Err(Malformed("its version is not 1"))
    } else if len < HEADER_BYTES {
        Err(Malformed("it is shorter than a header"))
    } else if len > MAX_CONTROL_BYTES.saturating_add(allowance) {
        Err(Malformed("it is too long"))
    } else {
        Ok(Some(len))
    }
}

impl<'a> Message<'a> {
    /// Reads a frame that [`frame_len`] has measured. `None` is a kind of some later Redis.
    pub fn decode(frame: &'a [u8], uses_tls: bool) -> Parsed<Option<Self>> {
        let mut fields = Fields(frame);
        fields.take(10)?;
        let port = fields.u16()?;
        let Some(kind) = Kind::from_number(fields.u16()?) else { return Ok(None) };
        let rumour_count = fields.u16()?;
        let (current_epoch, config_epoch, offset) = (fields.u64()?, fields.u64()?, fields.u64()?);
        let (sender, slots) = (fields.id()?, fields.slots()?);
        let primary = match fields.take(ID_BYTES)? {
            [0, ..] => None,
            id => Some(Fields(id).id()?),
        };
        let (ip, extension_count) = (fields.ip()?, fields.u16()?);
        fields.take(SPARE_BYTES)?;
        let (other_port, bus_port, node_flags) = (fields.u16()?, fields.u16()?, fields.u16()?);
        let &[state, flags, _, own_flags] = fields.array()?;
        if primary == Some(sender) {
            return Err(Malformed("its sender is a replica of itself"));
        }
        let header = Header {
            sender,
            primary,
            address: Address::from_ports(ip, [port, other_port], bus_port, uses_tls),
            current_epoch,
            config_epoch,
            slots,
            offset,
            never_stands: node_flags & node_flag::NEVER_STANDS != 0,
            is_cluster_down: state != 0,
            is_paused: flags & message_flag::PAUSED != 0,
            is_forced: flags & message_flag::FORCED != 0,
            knows_extensions: flags & message_flag::KNOWS_EXTENSIONS != 0,
            takes_secret: own_flags & own_flag::TAKES_SECRET != 0,
            is_in_doubt: own_flags & own_flag::IN_DOUBT != 0,
        };
        let body = match kind {
            Kind::Ping | Kind::Pong | Kind::Meet => {
                let extension_count = if header.knows_extensions { extension_count } else { 0 };
                Body::Heartbeat(fields.heartbeat(rumour_count, extension_count, uses_tls)?)
            }
            Kind::Fail => Body::Failed(fields.id()?),
            Kind::Publish | Kind::ShardPublish => {
                let (channel_len, payload_len) = (fields.u32()? as usize, fields.u32()? as usize);
                let (channel, payload) = (fields.take(channel_len)?, fields.take(payload_len)?);
                Body::Published { channel, payload }
            }
            Kind::Update => {
                Body::Claim { epoch: fields.u64()?, owner: fields.id()?, slots: fields.slots()? }
            }
            Kind::VoteRequest | Kind::Vote | Kind::PauseRequest => Body::Empty,
            Kind::Module => return Ok(Some(Self { kind, header, body: Body::Empty })),
        };
        match fields.0 {
            [] => Ok(Some(Self { kind, header, body })),
            _ => Err(Malformed("it is longer than its contents")),
        }
    }
}

/// What is left of a message.
struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    fn take(&mut self, len: usize) -> Parsed<&'a [u8]> {
        self.0.split_off(..len).ok_or(SHORT)
    }

    fn array<const LEN: usize>(&mut self) -> Parsed<&'a [u8; LEN]> {
        let (array, rest) = self.0.split_first_chunk().ok_or(SHORT)?;
        self.0 = rest;
        Ok(array)
    }

    fn u16(&mut self) -> Parsed<u16> {
        Ok(u16::from_be_bytes(*self.array()?))
    }

    fn u32(&mut self) -> Parsed<u32> {
        Ok(u32::from_be_bytes(*self.array()?))
    }

    fn u64(&mut self) -> Parsed<u64> {
        Ok(u64::from_be_bytes(*self.array()?))
    }

    fn id(&mut self) -> Parsed<NodeId> {
        NodeId::parse(self.take(ID_BYTES)?).ok_or(Malformed("it has an invalid node id"))
    }

    fn slots(&mut self) -> Parsed<SlotSet> {
        self.array().map(SlotSet::from_bitmap)
    }

    fn ip(&mut self) -> Parsed<String> {
        let ip = parse_ip(before_zero(self.take(IP_BYTES)?));
        ip.map(String::from).ok_or(Malformed("it has an invalid address"))
    }

    fn heartbeat(&mut self, rumours: u16, extensions: u16, uses_tls: bool) -> Parsed<Heartbeat> {
        let mut heartbeat = Heartbeat::default();
        for _ in 0..rumours {
            heartbeat.rumours.push(self.rumour(uses_tls)?);
        }
        // Redis allows names that would break a line of nodes.conf. Such a node goes without.
        let name = |data: Self| parse_name(before_zero(data.0)).unwrap_or_default().to_owned();
        for _ in 0..extensions {
            let (len, kind, _) = (self.u32()? as usize, self.u16()?, self.u16()?);
            let len = len.checked_sub(EXTENSION_HEADER_BYTES).filter(|len| len % 8 == 0);
            let len = len.ok_or(Malformed("it has an extension of an invalid length"))?;
            let mut data = Fields(self.take(len)?);
            match kind {
                extension::HOSTNAME => heartbeat.hostname = name(data),
                extension::NAME => heartbeat.name = name(data),
                extension::FORGOTTEN => heartbeat.forgotten.push((data.id()?, data.u64()?)),
                extension::SHARD => heartbeat.shard = Some(data.id()?),
                extension::SECRET => heartbeat.secret = data.id().ok(),
                _ => {}
            }
        }
        Ok(heartbeat)
    }

    fn rumour(&mut self, uses_tls: bool) -> Parsed<Rumour> {
        let (id, asked, answered, mut ip) = (self.id()?, self.u32()?, self.u32()?, self.ip()?);
        let (port, bus_port, flags) = (self.u16()?, self.u16()?, self.u16()?);
        let (other_port, _) = (self.u16()?, self.u16()?);
        let has = |flag: u16| flags & flag != 0;
        if has(node_flag::NO_ADDRESS) {
            ip.clear();
        }
        let health = match (has(node_flag::FAILED), has(node_flag::SUSPECTED)) {
            (true, _) => Health::Failed,
            (_, true) => Health::Suspected,
            _ => Health::Sound,
        };
        let role = if has(node_flag::REPLICA) { Role::Replica(None) } else { Role::Primary };
        let address = Address::from_ports(ip, [port, other_port], bus_port, uses_tls);
        Ok(Rumour { id, address, role, health, asked, answered })
    }
}

fn before_zero(text: &[u8]) -> &[u8] {
    &text[..memchr::memchr(0, text).unwrap_or(text.len())]
}
