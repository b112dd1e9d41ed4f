//! Requests and replies, as bytes.

use ruddle_core::{ReadError, Reply};

use super::host::{Host, replies};
use super::{Parser, samples};

pub const PARSERS: &[Parser] = &[
    Parser { run: |bytes| requests(bytes, ""), seeds: sample_requests },
    Parser { run: |bytes| requests(bytes, "requirepass=a"), seeds: sample_requests },
    Parser {
        run: reply,
        seeds: || {
            samples::of(&[
                "*4\r\n+OK\r\n-ERR no\r\n:-7\r\n$2\r\nab\r\n$-1\r\n",
                "%2\r\n_\r\n,1.5\r\n#t\r\n~1\r\n>2\r\n(123\r\n=6\r\ntxt:ab\r\n",
            ])
        },
    },
];

fn sample_requests() -> super::Seeds {
    let lines = "AUTH a\nECHO 'it\\'s'\r\n\nMSET \"a\\x00\\n\" b  c \"\"\nMGET a c\nnope\n";
    let arrays = samples::as_resp(lines.as_bytes());
    let mixed = [b"*0\r\n*-1\r\nPING\r\n", &arrays[..], b"POST / HTTP/1.1\r\n"].concat();
    vec![lines.into(), arrays.repeat(5), arrays, mixed]
}

/// How the bytes are cut into reads makes no difference.
fn requests(bytes: &[u8], settings: &str) -> bool {
    let [whole, singly, in_pieces] = [usize::MAX, 1, 2 + bytes.len() % 29].map(|piece_len| {
        let mut host = Host::new(settings);
        host.call("ACL SETUSER default -@all +ping +echo +mset +mget");
        let id = host.stranger();
        bytes.chunks(piece_len).for_each(|piece| host.engine.handle_input(id, piece));
        let mut replies = replies(host.engine.output(id));
        replies.push(Reply::Boolean(host.engine.is_closing(id)));
        replies
    });
    assert_eq!(whole, singly);
    assert_eq!(whole, in_pieces);
    whole.iter().any(|reply| matches!(reply, Reply::Array(_)))
}

/// A reply that has been read was incomplete a byte sooner.
fn reply(bytes: &[u8]) -> bool {
    let mut rest = bytes;
    if let Ok(reply) = Reply::read(&mut rest) {
        std::hint::black_box(reply.to_string());
        let len = bytes.len() - rest.len();
        assert_eq!(Reply::read(&mut &bytes[..len - 1]), Err(ReadError::Incomplete));
    }
    rest.len() < bytes.len()
}
