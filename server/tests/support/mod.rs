//! A server program on a free loopback port, and a client of it.

#![allow(dead_code, reason = "each test program uses a part of this")]

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{env, thread};

use ruddle_core::{ReadError, Reply, split_words};
use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_ruddle-server");
const PATIENCE: Duration = Duration::from_secs(60);

pub fn folder() -> TempDir {
    TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap()
}

#[track_caller]
pub fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_so() {
        assert!(started.elapsed() < PATIENCE, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(5));
    }
}

pub struct Server {
    pub process: Child,
    pub address: SocketAddr,
    /// What it has printed so far, on both streams.
    log: Arc<Mutex<String>>,
    log_reader: Option<thread::JoinHandle<()>>,
}

impl Server {
    /// Ruddle, with nothing on disk.
    pub fn start(flags: &[&str]) -> Self {
        let nowhere = Path::new(env!("CARGO_TARGET_TMPDIR"));
        Self::open(nowhere, &[&["--save", ""], flags].concat())
    }

    /// Ruddle, once it has loaded `folder`.
    #[track_caller]
    pub fn open(folder: &Path, flags: &[&str]) -> Self {
        Self::spawn(Command::new(PROGRAM), folder, flags).once_ready()
    }

    /// Redis or Valkey, neither of which can pick a port for itself.
    #[track_caller]
    pub fn open_reference(program: &Path, folder: &Path, flags: &[&str]) -> Self {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let port = address.port().to_string();
        let mut server = Self::spawn_on(&port, Command::new(program), folder, flags);
        server.address = address;
        server.once_ready()
    }

    /// What Ruddle says as it refuses to start.
    #[track_caller]
    pub fn refusal(folder: &Path, flags: &[&str]) -> String {
        let mut server = Self::spawn(Command::new(PROGRAM), folder, flags);
        assert_eq!(server.wait().code(), Some(1), "{}", server.log());
        server.log()
    }

    /// `RUDDLE_IO_THREADS` gives it that many threads, unless `flags` say otherwise.
    pub fn spawn(command: Command, folder: &Path, flags: &[&str]) -> Self {
        let threads = env::var("RUDDLE_IO_THREADS").ok();
        let threads = threads.iter().flat_map(|count| ["--io-threads", count]);
        Self::spawn_on(
            "auto",
            command,
            folder,
            &threads.chain(flags.iter().copied()).collect::<Vec<_>>(),
        )
    }

    fn spawn_on(port: &str, mut command: Command, folder: &Path, flags: &[&str]) -> Self {
        let (output, input) = io::pipe().unwrap();
        command.args(["--port", port, "--bind", "127.0.0.1", "--dir"]).arg(folder).args(flags);
        command.stdin(Stdio::null()).stdout(input.try_clone().unwrap()).stderr(input);
        let log = Arc::<Mutex<String>>::default();
        let copy = Arc::clone(&log);
        let lines = BufReader::new(output).lines().map_while(Result::ok);
        let read = move || lines.for_each(|line| copy.lock().unwrap().extend([&line, "\n"]));
        Self {
            process: command.spawn().unwrap(),
            address: ([127, 0, 0, 1], 0).into(),
            log,
            log_reader: Some(thread::spawn(read)),
        }
    }

    #[track_caller]
    pub fn once_ready(mut self) -> Self {
        let line = self.wait_for_line("Ready to accept connections");
        if self.address.port() == 0 {
            self.address = line.split(' ').find_map(|word| word.parse().ok()).unwrap();
        }
        self
    }

    #[track_caller]
    pub fn wait_for_line(&self, part: &str) -> String {
        let find = || self.log().lines().find(|line| line.contains(part)).map(String::from);
        let has_ended = || self.log_reader.as_ref().is_none_or(|reader| reader.is_finished());
        wait_until(part, || has_ended() || find().is_some());
        find().unwrap_or_else(|| panic!("no {part:?} in:\n{}", self.log()))
    }

    pub fn log(&self) -> String {
        self.log.lock().unwrap().clone()
    }

    pub fn connect(&self) -> Client {
        let socket = TcpStream::connect(self.address).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        Client(socket)
    }

    #[track_caller]
    pub fn call(&self, line: &str) -> String {
        self.connect().call(line)
    }

    pub fn signal(&self, name: &str) {
        let kill = format!("kill -s {name} {}", self.process.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    #[track_caller]
    pub fn wait(&mut self) -> ExitStatus {
        wait_until("the server ends", || self.process.try_wait().unwrap().is_some());
        self.log_reader.take().into_iter().for_each(|reader| reader.join().unwrap());
        self.process.wait().unwrap()
    }

    #[track_caller]
    pub fn shut_down(mut self) {
        self.connect().send("SHUTDOWN\r\n").expect_end();
        assert!(self.wait().success(), "{}", self.log());
    }

    /// As `kill -9` does.
    pub fn kill(self) {}
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
        if thread::panicking() {
            eprintln!("{}", self.log());
        }
    }
}

pub struct Client(pub TcpStream);

impl Client {
    pub fn send(&mut self, request: &str) -> &mut Self {
        self.0.write_all(request.as_bytes()).unwrap();
        self
    }

    #[track_caller]
    pub fn expect(&mut self, reply: &str) -> &mut Self {
        let mut received = vec![0; reply.len()];
        self.0.read_exact(&mut received).unwrap();
        assert!(received == reply.as_bytes(), "got {:.200}", String::from_utf8_lossy(&received));
        self
    }

    #[track_caller]
    pub fn expect_end(&mut self) {
        assert_eq!(self.0.read(&mut [0]).unwrap(), 0);
    }

    /// Runs a command as it would be typed into redis-cli, and shows its reply.
    #[track_caller]
    pub fn call(&mut self, line: &str) -> String {
        self.try_call(line).unwrap().to_string()
    }

    /// Runs a command that must not fail.
    #[track_caller]
    pub fn run(&mut self, line: &str) -> Reply {
        let reply = self.try_call(line).unwrap();
        assert!(!matches!(reply, Reply::Error(_)), "{line:.100}: {reply}");
        reply
    }

    pub fn try_call(&mut self, line: &str) -> io::Result<Reply> {
        let words = split_words(line.as_bytes()).unwrap();
        let mut request = format!("*{}\r\n", words.len()).into_bytes();
        for word in words {
            request.extend([format!("${}\r\n", word.len()).as_bytes(), &word, b"\r\n"].concat());
        }
        self.0.write_all(&request)?;
        let (mut input, mut chunk) = (Vec::new(), [0; 64 * 1024]);
        loop {
            match self.0.read(&mut chunk)? {
                0 => return Err(ErrorKind::UnexpectedEof.into()),
                count => input.extend_from_slice(&chunk[..count]),
            }
            match Reply::read(&mut &input[..]) {
                Err(ReadError::Incomplete) => {}
                read => return Ok(read.unwrap()),
            }
        }
    }

    #[track_caller]
    pub fn wait_for_info(&mut self, field: &str) {
        wait_until(field, || self.call("INFO persistence").contains(field));
    }
}
