//! The program with config files, and as a service.

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::UnixDatagram;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::support::{PROGRAM, Server, folder, wait_until};

fn program_with(file: &Path) -> Command {
    let mut command = Command::new(PROGRAM);
    command.arg(file);
    command
}

fn start(file: &Path, folder: &Path, flags: &[&str]) -> Server {
    Server::spawn(program_with(file), folder, flags).once_ready()
}

fn text(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap_or_default()
}

#[test]
fn includes_are_read_in_order_and_flags_come_last() {
    let folder = folder();
    let path = |name: &str| folder.path().join(name);
    fs::create_dir(path("conf.d")).unwrap();
    for (name, line) in [("2.conf", "save 2 2"), ("1.conf", "save 1 1"), (".1.conf", "typo")] {
        fs::write(path("conf.d").join(name), line).unwrap();
    }
    let main = "include conf.d/*.conf\ninclude none/*\nmaxclients 7\nhz 20\nloadmodule x.so a b\n\
                bf-error-rate 0.001\nsearch-workers 4\nts-compaction-policy ''\nx.size 1";
    fs::write(path("main.conf"), main).unwrap();
    let mut command = program_with("main.conf".as_ref());
    command.current_dir(folder.path());
    let flags = ["--maxclients", "8", "--save", "3", "3"];
    let server = Server::spawn(command, &path("conf.d"), &flags).once_ready();
    let expected = r#"["maxclients", "8", "save", "1 1 2 2 3 3"]"#;
    assert_eq!(server.call("CONFIG GET maxclients save"), expected);
    server.wait_for_line("no meaning in Ruddle: hz, search-workers, x.size");
    server.wait_for_line("\"x.so\" is not loaded");

    // The server is in another folder by now, and must still find what is included.
    assert_eq!(server.call("CONFIG REWRITE"), "OK");
    assert!(text(path("main.conf")).contains("save \"\"\nsave 1 1\nsave 2 2\nsave 3 3\n"));
}

#[test]
fn standard_input_is_read_like_a_file() {
    let mut command = Command::new(PROGRAM);
    command
        .args(["-", "--port", "0", "--bind", "127.0.0.1"])
        .stdin(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"hz 1\nprot 1\n").unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    let message = "ruddle-server: standard input, line 2: 'prot': unknown or unsupported setting\n";
    assert_eq!(String::from_utf8_lossy(&output.stderr), message);
}

#[test]
fn a_rewritten_file_keeps_its_mode_and_link_and_gives_the_same_settings() {
    let folder = folder();
    let (file, link) = (folder.path().join("real.conf"), folder.path().join("link.conf"));
    fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/server/ruddle.conf"), &file)
        .unwrap();
    fs::set_permissions(&file, Permissions::from_mode(0o640)).unwrap();
    symlink(&file, &link).unwrap();
    let server = start(&link, folder.path(), &[]);
    server.connect().run("CONFIG SET appendonly no save '7 7' notify-keyspace-events KEA");
    assert_eq!(server.call("CONFIG REWRITE"), "OK");
    let settings = server.call("CONFIG GET [^p]*");
    server.shut_down();
    assert!(link.is_symlink() && text(&file).starts_with("# A server"));
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(start(&link, folder.path(), &[]).call("CONFIG GET [^p]*"), settings);
}

#[test]
fn the_data_moves_with_its_lock() {
    let [first, second, taken] = [(); 3].map(|()| folder());
    let server = Server::open(first.path(), &["--enable-protected-configs", "local"]);
    let _rival = Server::open(taken.path(), &[]);
    let move_to = |folder: &Path| server.call(&format!("CONFIG SET dir {folder:?}"));
    assert!(move_to(taken.path()).contains("another writer is using it"));
    assert!(move_to("absent".as_ref()).contains("cannot use the folder"));
    assert_eq!(move_to(".".as_ref()), "OK");

    server.call("SET k v");
    assert_eq!(move_to(second.path()), "OK");
    assert!(Server::refusal(second.path(), &[]).contains("another writer"));
    assert_eq!(Server::open(first.path(), &[]).call("GET k"), r#""v""#);
    assert_eq!(server.call("CONFIG SET dbfilename new.rdb"), "OK");
    assert_eq!([server.call("SET k newer"), server.call("SAVE")], ["OK", "OK"]);
    assert!(second.path().join("new.rdb").exists());

    // What is there is not this server's any more, and is kept.
    assert_eq!(move_to(first.path()), "OK");
    assert_eq!([server.call("SET k last"), server.call("WAITAOF 1 0 0")], ["OK", "[1, 0]"]);
    assert!(first.path().join("appendonlydir.aside-1").exists());
    assert_eq!(server.call("CONFIG SET dbfilename last.rdb"), "OK");
    let manifest = first.path().join("appendonlydir/appendonly.aof.manifest");
    wait_until("the log knows", || fs::read_to_string(&manifest).unwrap().contains("last.rdb"));
    server.kill();
    assert_eq!(
        Server::open(first.path(), &["--dbfilename", "last.rdb"]).call("GET k"),
        r#""last""#
    );
    assert_eq!(
        Server::open(second.path(), &["--dbfilename", "new.rdb"]).call("GET k"),
        r#""newer""#
    );
}

#[test]
fn the_log_follows_its_level_and_takes_no_forged_line() {
    let server = Server::start(&[]);
    let log = |message: &str| {
        server.call(&format!("EVAL 'redis.log(redis.LOG_WARNING, ARGV[1])' 0 {message}"))
    };
    server.call("CONFIG SET loglevel nothing");
    log("unheard");
    server.call("CONFIG SET loglevel notice");
    log(r#""heard\n[forged\x1b""#);
    assert!(server.wait_for_line("heard").contains("forged"));
    assert!(!server.log().contains("unheard") && !server.log().contains('\x1b'));
}

#[test]
fn systemd_hears_when_the_server_is_ready() {
    // The path of a socket has to be short.
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("notify");
    let systemd = UnixDatagram::bind(&path).unwrap();
    systemd.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    let mut command = Command::new(PROGRAM);
    command.env("NOTIFY_SOCKET", &path);
    let flags = ["--supervised", "systemd", "--daemonize", "yes"];
    let server = Server::spawn(command, folder.path(), &flags).once_ready();
    let mut message = [0; 100];
    let len = systemd.recv(&mut message).unwrap();
    assert!(message[..len].ends_with(b"\nREADY=1\n"));
    assert!(server.call("INFO server").contains(&format!("process_id:{}", server.process.id())));
}

/// Ends a daemon, even if its test fails.
struct Daemon(String);

impl Drop for Daemon {
    fn drop(&mut self) {
        _ = Command::new("sh").args(["-c", &format!("kill {}", self.0)]).status();
    }
}

#[test]
fn a_daemon_has_a_pidfile_and_a_log_that_can_be_rotated() {
    let folder = folder();
    let path = |name: &str| folder.path().join(name);
    let flags = ["--daemonize", "yes", "--pidfile", "pid", "--logfile", "log"];
    let mut starter = Server::spawn(Command::new(PROGRAM), folder.path(), &flags);
    assert!(starter.wait().success());
    let daemon = Daemon(text(path("pid")));
    assert_ne!(daemon.0.trim().parse::<u32>().unwrap(), starter.process.id());
    wait_until("it is ready", || text(path("log")).contains("Ready to accept"));
    assert!(Server::refusal(folder.path(), &flags[..2]).contains("another writer"));

    fs::rename(path("log"), path("log.1")).unwrap();
    drop(daemon);
    wait_until("it has ended", || !path("pid").exists());
    assert!(text(path("log")).contains("Shut down"));
}

#[test]
#[ignore = "needs Redis: make test SUITES=interop"]
fn the_stock_files_of_redis_start_the_server() {
    for variable in ["RUDDLE_REDIS_62", "RUDDLE_REDIS_74", "RUDDLE_REDIS_SERVER"] {
        let (program, folder) = (std::env::var(variable).unwrap(), folder());
        let file = folder.path().join("redis.conf");
        fs::copy(Path::new(&program).with_file_name("../etc/redis.conf"), &file).unwrap();
        let comments = || text(&file).lines().filter(|line| line.starts_with('#')).count();
        let (server, count) = (start(&file, folder.path(), &["--pidfile", "pid"]), comments());
        assert_eq!(server.log().matches("Ignoring").count(), 1);
        server.connect().run("CONFIG SET maxclients 77 hz 11");
        assert_eq!(server.call("CONFIG REWRITE"), "OK");
        assert_eq!(comments(), count + 1);
        server.shut_down();
        assert_eq!(
            start(&file, folder.path(), &[]).call("CONFIG GET maxclients"),
            r#"["maxclients", "77"]"#
        );
    }
}
