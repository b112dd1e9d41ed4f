//! The two sides: connections to a Redis process, and clients of an engine in this one.

use std::fmt;
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant, SystemTime};

use ruddle_core::{ClientId, Config, Engine, Now, Peer, Protocol, ReadError, Reply};

/// Stands for a reply that never came. It ends [`RedisClient::drain`] too.
const SILENCE: &str = "no answer before end-of-output\r\n";

pub type Request = Vec<Vec<u8>>;

pub fn request(line: &str) -> Request {
    line.split_whitespace().map(Into::into).collect()
}

/// A request with a key, which may be any bytes, between two runs of words.
pub fn about(before: &str, key: &[u8], after: &str) -> Request {
    [request(before), vec![key.to_vec()], request(after)].concat()
}

fn encode(request: &Request) -> Vec<u8> {
    let mut bytes = format!("*{}\r\n", request.len()).into_bytes();
    for word in request {
        bytes.extend([format!("${}\r\n", word.len()).as_bytes(), word, b"\r\n"].concat());
    }
    bytes
}

/// One reply, with the bytes that it came as.
#[derive(Clone)]
pub struct Frame {
    pub reply: Reply,
    pub bytes: Vec<u8>,
}

impl fmt::Display for Frame {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}    ({})", self.reply, self.bytes[..self.bytes.len().min(40)].escape_ascii())
    }
}

fn take_frame(input: &mut Vec<u8>) -> Option<Frame> {
    let mut rest = &input[..];
    match Reply::read(&mut rest) {
        Ok(reply) => {
            Some(Frame { reply, bytes: input.drain(..input.len() - rest.len()).collect() })
        }
        Err(ReadError::Incomplete) => None,
        Err(ReadError::Malformed) => panic!("not RESP: {}", input.escape_ascii()),
    }
}

pub fn unix_ms() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as i64
}

pub struct RedisServer {
    process: Child,
    pub address: SocketAddr,
    _folder: tempfile::TempDir,
}

impl RedisServer {
    pub fn start() -> Self {
        let program = std::env::var("RUDDLE_REDIS_SERVER").expect("RUDDLE_REDIS_SERVER is set");
        Self::start_program(&program, &["--enable-debug-command", "local"])
    }

    /// For any server that takes Redis's flags.
    pub fn start_program(program: &str, flags: &[&str]) -> Self {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let process = Command::new(program)
            .args(["--bind", "127.0.0.1", "--port", &address.port().to_string(), "--save", ""])
            .args(["--locale-collate", "C"])
            .args(["--io-threads", &std::env::var("RUDDLE_IO_THREADS").unwrap_or("1".into())])
            .args(flags)
            .current_dir(&folder)
            .stdout(Stdio::null())
            .spawn()
            .expect("redis-server starts");
        let (server, started) = (Self { process, address, _folder: folder }, Instant::now());
        while TcpStream::connect(address).is_err() {
            assert!(started.elapsed() < Duration::from_secs(30), "redis-server does not listen");
            std::thread::sleep(Duration::from_millis(10));
        }
        server
    }

    pub fn connect(&self, protocol: Protocol) -> RedisClient {
        let socket = TcpStream::connect(self.address).unwrap();
        socket.set_nodelay(true).unwrap();
        socket.set_read_timeout(Some(Duration::from_secs(5))).unwrap();
        let mut client = RedisClient { socket, input: Vec::new() };
        if protocol == Protocol::Resp3 {
            client.call(&request("HELLO 3"));
        }
        client
    }
}

impl Drop for RedisServer {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

pub struct RedisClient {
    socket: TcpStream,
    input: Vec<u8>,
}

impl RedisClient {
    pub fn send(&mut self, request: &Request) {
        self.socket.write_all(&encode(request)).unwrap();
    }

    /// In one write.
    pub fn send_all(&mut self, requests: &[Request]) {
        self.socket.write_all(&requests.iter().map(encode).collect::<Vec<_>>().concat()).unwrap();
    }

    fn receive(&mut self) -> Frame {
        self.try_receive().unwrap_or_else(|| Frame { reply: Reply::Null, bytes: SILENCE.into() })
    }

    /// `None` if the server hangs up, or is silent for some seconds.
    pub fn try_receive(&mut self) -> Option<Frame> {
        let mut chunk = [0; 16 * 1024];
        loop {
            if let Some(frame) = take_frame(&mut self.input) {
                return Some(frame);
            }
            let count = self.socket.read(&mut chunk).unwrap_or(0);
            if count == 0 {
                return None;
            }
            self.input.extend_from_slice(&chunk[..count]);
        }
    }

    pub fn call(&mut self, request: &Request) -> Frame {
        self.send(request);
        self.receive()
    }

    /// Everything that has been sent to this client so far, found by a PING that comes after it.
    pub fn drain(&mut self) -> Vec<Reply> {
        self.send(&request("PING end-of-output"));
        let frames = std::iter::repeat_with(|| self.receive());
        let before = frames.take_while(|frame| !frame.bytes.ends_with(b"end-of-output\r\n"));
        before.map(|frame| frame.reply).collect()
    }
}

pub struct Ruddle {
    pub engine: Engine,
    /// Sends the commands.
    pub client: ClientId,
    /// The time of the last command. The monotonic clock moves only when it is told to.
    unix_us: u64,
    monotonic_us: u64,
}

impl Ruddle {
    pub fn new(protocol: Protocol, seed: u64) -> Self {
        let unix_us = unix_ms() as u64 * 1000;
        let mut engine = Engine::new(Config::default(), seed.into(), Now::new(unix_us, 0));
        let client = engine.connect(Peer::embedded().speaking(protocol));
        Self { engine, client, unix_us, monotonic_us: 0 }
    }

    /// Runs short timers, such as the one that takes back buffers, while no key comes nearer its end.
    pub fn run_short_timers(&mut self) {
        for _ in 0..8 {
            let wait_us = self.engine.poll_timeout().map_or(0, |wait| wait.as_micros() as u64);
            if (1..1_000_000).contains(&wait_us) {
                self.monotonic_us += wait_us;
                self.engine.set_time(Now::new(self.unix_us, self.monotonic_us));
                self.engine.handle_timeout();
            }
        }
    }

    pub fn send(&mut self, client: ClientId, request: &Request) {
        self.unix_us = unix_ms() as u64 * 1000;
        self.engine.set_time(Now::new(self.unix_us, self.monotonic_us));
        self.engine.handle_input(client, &encode(request));
    }

    pub fn drain(&mut self, client: ClientId) -> Vec<Frame> {
        let mut output = self.engine.output(client).to_vec();
        self.engine.consume_output(client, output.len());
        let frames = std::iter::from_fn(|| take_frame(&mut output)).collect();
        assert!(output.is_empty(), "an unfinished reply: {}", output.escape_ascii());
        frames
    }

    /// `None` if the command blocks.
    pub fn try_call(&mut self, request: &Request) -> Option<Frame> {
        self.send(self.client, request);
        let mut frames = self.drain(self.client);
        let expected = usize::from(!self.engine.is_blocked(self.client));
        assert_eq!(frames.len(), expected, "replies to {}", show(request));
        frames.pop()
    }

    pub fn call(&mut self, request: &Request) -> Frame {
        self.try_call(request).expect("the command does not block")
    }
}

/// As it could be typed into redis-cli.
pub fn show(request: &Request) -> String {
    let word = |word: &Vec<u8>| match !word.is_empty() && word.iter().all(u8::is_ascii_graphic) {
        true => word.escape_ascii().to_string(),
        false => format!("\"{}\"", word.escape_ascii()),
    };
    request.iter().map(word).collect::<Vec<_>>().join(" ")
}
