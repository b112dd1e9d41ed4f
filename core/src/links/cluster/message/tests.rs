use fastrand::Rng;

use super::*;
use crate::links::cluster::damage;

fn samples(rng: &mut Rng) -> Vec<Message<'static>> {
    let mut id = || NodeId::random(rng);
    let address = |ip: &str| Address { ip: ip.into(), port: 7000, tls_port: 7443, bus_port: 17000 };
    let rumour = |id, ip, role, health| {
        let address = address(ip);
        Rumour { id, address, role, health, asked: 1, answered: 1_700_000_000 }
    };
    let heartbeat = Heartbeat {
        rumours: vec![
            rumour(id(), "10.0.0.2", Role::Primary, Health::Suspected),
            rumour(id(), "fe80::1", Role::Replica(None), Health::Sound),
            rumour(id(), "", Role::Primary, Health::Failed),
        ],
        hostname: "eight.ch".into(),
        name: "left".into(),
        shard: Some(id()),
        secret: Some(id()),
        forgotten: vec![(id(), 60)],
    };
    let bodies = [
        (Kind::Ping, Body::Heartbeat(heartbeat)),
        (Kind::Meet, Body::Heartbeat(Heartbeat::default())),
        (Kind::Fail, Body::Failed(id())),
        (Kind::Publish, Body::Published { channel: b"news", payload: b"\0\r\n" }),
        (Kind::ShardPublish, Body::Published { channel: b"", payload: b"" }),
        (Kind::Update, Body::Claim { owner: id(), epoch: 9, slots: (5..900).collect() }),
        (Kind::VoteRequest, Body::Empty),
    ];
    let message = |(kind, body)| {
        let header = Header {
            sender: id(),
            primary: (kind == Kind::VoteRequest).then(&mut id),
            address: address(if kind == Kind::Meet { "" } else { "10.0.0.1" }),
            current_epoch: 12,
            config_epoch: 7,
            slots: (0..5461).collect(),
            offset: 1 << 40,
            never_stands: kind == Kind::Fail,
            is_cluster_down: kind == Kind::Update,
            is_paused: kind == Kind::Ping,
            is_forced: kind == Kind::VoteRequest,
            knows_extensions: true,
            takes_secret: kind != Kind::Meet,
            is_in_doubt: kind == Kind::Publish,
        };
        Message { kind, header, body }
    };
    bodies.into_iter().map(message).collect()
}

#[test]
fn each_message_reads_back_as_it_was_written() {
    for message in samples(&mut Rng::with_seed(1)) {
        for uses_tls in [false, true] {
            let bytes = message.encode(uses_tls);
            assert_eq!(frame_len(&bytes, 0), Ok(Some(bytes.len())));
            assert_eq!(Message::decode(&bytes, uses_tls).unwrap().as_ref(), Some(&message));
            assert_eq!(bytes[10..12], if uses_tls { 7443u16 } else { 7000 }.to_be_bytes());
        }
    }
}

#[test]
fn a_frame_is_refused_as_soon_as_its_start_shows_that_it_is_wrong() {
    let start = |len: u32, version: u8, kind: Kind| {
        [&SIGNATURE[..], &len.to_be_bytes(), &[0, version, 0, 0, 0, kind as u8]].concat()
    };
    let cause = |input: &[u8]| frame_len(input, 8 << 20).unwrap_err().0;
    assert_eq!(frame_len(b"RC", 0), Ok(None));
    assert_eq!(cause(b"*1"), "it does not begin with the bus's signature");
    assert_eq!(cause(&start(2255, 1, Kind::Ping)), "it is shorter than a header");
    assert_eq!(cause(&start(2256, 2, Kind::Ping)), "its version is not 1");
    assert_eq!(cause(&start(5 << 20, 1, Kind::Ping)), "it is too long");
    assert_eq!(cause(&start(13 << 20, 1, Kind::Publish)), "it is too long");
    assert_eq!(frame_len(&start(5 << 20, 1, Kind::Publish), 8 << 20), Ok(Some(5 << 20)));
}

#[test]
fn what_a_later_version_adds_is_skipped() {
    let mut bytes = samples(&mut Rng::with_seed(1))[0].encode(false);
    let (shard_kind, secret_start) = (bytes.len() - 43 - 48, bytes.len() - 40);
    bytes[shard_kind] = 5;
    // What Valkey has under the secret's number.
    bytes[secret_start..][..9].copy_from_slice(b"10.0.0.1\0");
    let Body::Heartbeat(heartbeat) = Message::decode(&bytes, false).unwrap().unwrap().body else {
        panic!("a ping has a heartbeat");
    };
    assert_eq!((heartbeat.shard, heartbeat.secret, &*heartbeat.name), (None, None, "left"));
    bytes[13] = 11;
    assert_eq!(Message::decode(&bytes, false), Ok(None));
}

#[test]
fn a_damaged_message_is_refused_or_reads_as_a_sound_one() {
    let mut rng = Rng::with_seed(2);
    let samples: Vec<_> = samples(&mut rng).iter().map(|message| message.encode(false)).collect();
    let (mut refused, mut accepted) = (0, 0);
    for _ in 0..20_000 {
        let sample = &samples[rng.usize(..samples.len())];
        // Any bitmap is a sound one, so the damage goes around it.
        let (mut head, mut tail) = (sample[..80].to_vec(), sample[2128..].to_vec());
        let part = if rng.u8(..4) == 0 { &mut head } else { &mut tail };
        damage(part, &mut rng);
        let mut bytes = [&head, &sample[80..2128], &tail].concat();
        if rng.bool() {
            let len = bytes.len() as u32;
            bytes[4..8].copy_from_slice(&len.to_be_bytes());
        }
        let frame = frame_len(&bytes, 1 << 20).ok().flatten().and_then(|len| bytes.get(..len));
        match frame.and_then(|frame| Message::decode(frame, false).ok()?) {
            Some(message) => {
                let again = message.encode(false);
                assert_eq!(Message::decode(&again, false), Ok(Some(message)));
                accepted += 1;
            }
            None => refused += 1,
        }
    }
    assert!(refused > 5_000 && accepted > 1_000, "{refused} refused, {accepted} accepted");
}
