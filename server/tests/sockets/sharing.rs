//! Several openers of one folder. Those whose logins differ stand for different processes.

use std::fs::{self, Permissions};
use std::io::{ErrorKind, Read};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::task::{Wake, Waker};
use std::thread;
use std::time::Duration;

use ruddle_server::{
    Config, Connection, Database, Error, OpenOptions, SharedConnection, StorageErrorKind,
};

use crate::processes::in_child;
use crate::support::{Server, folder, wait_until};
use crate::{call, connect_to, exchange, large_value, patient};

const LONG: Duration = Duration::from_secs(60);

fn config(settings: &[(&str, &str)]) -> Config {
    let mut config = Config::default();
    settings.iter().for_each(|(name, value)| config.set(name, value).unwrap());
    config
}

fn open(folder: &Path) -> Database {
    Database::open(folder, Config::default()).unwrap()
}

fn try_open_apart(folder: &Path, settings: &[(&str, &str)]) -> Result<Database, Error> {
    static OPENERS: AtomicU32 = AtomicU32::new(0);
    let login = Some(("nobody".into(), OPENERS.fetch_add(1, Ordering::Relaxed).to_string()));
    Database::open_with(folder, config(settings), OpenOptions { login, ..OpenOptions::default() })
}

fn open_apart(folder: &Path) -> Database {
    try_open_apart(folder, &[]).unwrap()
}

fn read_only(path: &Path) -> Database {
    let options = OpenOptions { read_only: true, ..OpenOptions::default() };
    Database::open_with(path, Config::default(), options).unwrap()
}

fn run(connection: &mut Connection, line: &str) -> String {
    connection.call(&line.split(' ').collect::<Vec<_>>()).unwrap().to_string()
}

fn is_locked(opened: Result<Database, Error>) -> bool {
    matches!(opened, Err(Error::Storage(error)) if error.kind() == StorageErrorKind::Locked)
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> =
        entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn a_second_open_is_another_handle_that_closes_alone() {
    let folder = folder();
    let (first, second) = (open(folder.path()), open(folder.path()));
    let (mut ended, mut kept) = (first.connect().unwrap(), second.connect().unwrap());
    assert!(kept.start(&["INCR", "n"]).unwrap().is_some(), "it runs in this process");
    assert_eq!(ended.start(&["BLPOP", "jobs", "0"]).unwrap(), None);
    first.close().unwrap();
    first.close().unwrap();
    assert!(matches!(ended.finish(LONG), Err(Error::Closed)));
    assert!(matches!(first.connect(), Err(Error::Closed)));
    assert_eq!(run(&mut kept, "RPUSH jobs a"), "1");
    assert_eq!(run(&mut kept, "LLEN jobs"), "1");
    second.close().unwrap();
    assert_eq!(names_in(folder.path()), ["appendonlydir"]);
}

#[test]
fn a_handover_is_seen_by_nobody() {
    let folder = folder();
    let holder = try_open_apart(folder.path(), &[("maxmemory", "100mb")]).unwrap();
    let (heir, other) = (open_apart(folder.path()), open_apart(folder.path()));
    let digest = call(&holder, "SCRIPT LOAD return(7)").replace('"', "");
    let [mut blocked, mut listener, mut plain] =
        [&heir, &other, &heir].map(|it| it.connect().unwrap());
    run(&mut plain, "SELECT 2");
    run(&mut plain, "WATCH k");
    run(&mut listener, "SUBSCRIBE news");
    assert!(listener.next_push(LONG).unwrap().is_some());
    blocked.start(&["BLPOP", "jobs", "0"]).unwrap();
    wait_until("it waits", || {
        assert_eq!(blocked.finish(Duration::ZERO).unwrap(), None);
        call(&holder, "INFO clients").contains("blocked_clients:1")
    });
    holder.close().unwrap();

    for database in [&heir, &other] {
        assert_eq!(call(database, &format!("EVALSHA {digest} 0")), "7");
        assert_eq!(call(database, "CONFIG GET maxmemory"), r#"{"maxmemory": "104857600"}"#);
    }
    call(&heir, "PUBLISH news early");
    // Nobody has touched the listener.
    wait_until("it is back", || call(&heir, "PUBSUB NUMSUB news").contains('1'));
    assert!(listener.next_push(LONG).unwrap().unwrap().to_string().contains("early"));
    call(&other, "RPUSH jobs a");
    assert_eq!(blocked.finish(LONG).unwrap().unwrap().to_string(), r#"["jobs", "a"]"#);
    assert_eq!(["MULTI", "SET k v", "EXEC"].map(|it| run(&mut plain, it)), ["OK", "QUEUED", "nil"]);
    assert!(run(&mut plain, "CLIENT INFO").contains("db=2"));
}

#[test]
fn the_heir_goes_on_without_a_socket() {
    let folder = folder();
    let (holder, heir) = (open_apart(folder.path()), open_apart(folder.path()));
    let mut connection = heir.connect().unwrap();
    run(&mut connection, "SELECT 5");
    drop(holder);
    assert_eq!(run(&mut connection, "SET k v"), "OK");
    assert_eq!(connection.start(&["GET", "k"]).unwrap().unwrap().to_string(), r#""v""#);
}

#[test]
fn each_write_runs_once_while_holders_come_and_go() {
    let folder = folder();
    let write = || {
        for _ in 0..6 {
            let database = open_apart(folder.path());
            let shared = SharedConnection::from(database.connect().unwrap());
            thread::scope(|scope| {
                for _ in 0..2 {
                    scope.spawn(|| (0..50).for_each(|_| _ = shared.call(&["INCR", "n"]).unwrap()));
                }
            });
        }
    };
    thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(write)));
    assert_eq!(call(&open(folder.path()), "GET n"), r#""2400""#);
}

#[test]
fn a_watch_and_a_cancelled_pop_work_as_they_do_in_the_holder() {
    let folder = folder();
    let (holder, guest) = (open_apart(folder.path()), open_apart(folder.path()));
    let mut connection = guest.connect().unwrap();
    for (change, expected) in [("PING", "*1\r\n+PONG\r\n"), ("SET k v", "_\r\n")] {
        run(&mut connection, "WATCH k");
        let watch = connection.keep_watch().unwrap();
        call(&holder, change);
        assert!(connection.impose_watch(&watch).unwrap());
        connection.start_transaction_raw([&[&b"PING"[..]][..]]).unwrap();
        assert_eq!(connection.finish_raw(LONG).unwrap().unwrap(), expected.as_bytes());
    }
    call(&holder, "RPUSH jobs a");
    assert_eq!(run(&mut connection, "BLPOP jobs 0"), r#"["jobs", "a"]"#);
    connection.give_back().unwrap();
    wait_until("it is back", || call(&holder, "LLEN jobs") == "1");
    connection.start(&["BLPOP", "jobs", "0"]).unwrap();
    wait_until("it is taken", || call(&holder, "LLEN jobs") == "0");
    drop(connection);
    wait_until("it is back", || call(&holder, "LLEN jobs") == "1");

    call(&holder, "SET brief v EX 100");
    guest.advance(Duration::from_secs(100)).unwrap();
    assert_eq!(call(&holder, "GET brief"), "nil");
}

#[test]
fn an_event_loop_is_told_when_to_look_again() {
    struct Flag(AtomicBool);
    impl Wake for Flag {
        fn wake(self: Arc<Self>) {
            self.0.store(true, Ordering::SeqCst);
        }
    }
    let folder = folder();
    let (holder, flag) = (open_apart(folder.path()), Arc::new(Flag(false.into())));
    let waker = Waker::from(Arc::clone(&flag));
    let mut near = holder.connect().unwrap();
    near.start(&["BLPOP", "jobs", "0"]).unwrap();
    assert_eq!(near.register(&waker).socket, None);
    assert!(!flag.0.load(Ordering::SeqCst));
    call(&holder, "RPUSH jobs a");
    assert!(flag.0.load(Ordering::SeqCst));
    assert_eq!(near.register(&waker).at_most, Duration::ZERO);

    let mut far = open_apart(folder.path()).connect().unwrap();
    far.start(&["BLPOP", "jobs", "0"]).unwrap();
    assert!(far.register(&waker).socket.is_some());
    assert_eq!(far.cancel().unwrap().to_string(), "nil");
}

#[test]
fn a_stock_client_of_a_guest_sees_no_handover() {
    let folder = folder();
    let (holder, guest) = (open_apart(folder.path()), open_apart(folder.path()));
    let (mut pair, url) = (patient(guest.connect_socket().unwrap()), guest.listen_tcp(0).unwrap());
    let (password, address) = url["redis://default:".len()..].split_once('@').unwrap();
    let mut port = TcpStream::connect(address).unwrap();
    exchange(&mut port, "DBSIZE\r\n", "-NOAUTH Authentication required.\r\n");
    exchange(&mut port, &format!("AUTH {password}\r\nSELECT 1\r\n"), "+OK\r\n+OK\r\n");
    let (set, value) = large_value();
    exchange(&mut pair, &format!("SELECT 1\r\n{set}"), "+OK\r\n+OK\r\n");
    drop(holder);
    exchange(&mut port, "GET k\r\nGET none\r\n", &format!("{value}$-1\r\n"));
    exchange(&mut pair, "DBSIZE\r\n\r\nQUIT\r\n", ":1\r\n+OK\r\n");
    assert_eq!(pair.read(&mut [0]).unwrap(), 0);
    guest.close().unwrap();
    assert_eq!(port.read(&mut [0]).unwrap(), 0);
    assert!(TcpStream::connect(address).is_err());
}

#[test]
fn the_sockets_path_is_the_same_every_time_however_long_the_folders() {
    let outer = folder();
    for path in [outer.path().join("short"), outer.path().join("long".repeat(40))] {
        let (holder, guest) = (open_apart(&path), open_apart(&path));
        let socket = holder.socket_path().unwrap();
        assert_eq!(guest.socket_path().unwrap(), socket);
        drop(holder);
        call(&guest, "SET k v");
        exchange(&mut connect_to(&socket), "GET k\r\n", "$1\r\nv\r\n");
        drop(guest);
        assert_eq!(open(&path).socket_path().unwrap(), socket);
        socket.parent().filter(|link| link.is_symlink()).map(fs::remove_file);
    }
}

#[test]
fn the_door_is_open_to_those_who_may_write_the_files() {
    let folder = folder();
    let door_mode = || {
        let socket = open(folder.path());
        socket.socket_path().unwrap().metadata().unwrap().permissions().mode() & 0o777
    };
    assert_eq!(door_mode(), 0o600);
    let manifest = folder.path().join("appendonlydir/appendonly.aof.manifest");
    fs::set_permissions(manifest, Permissions::from_mode(0o664)).unwrap();
    assert_eq!(door_mode(), 0o660);
}

#[test]
fn a_setting_that_conflicts_is_refused_by_name() {
    let folder = folder();
    let _holder = Database::open(&folder, config(&[("appendfsync", "always")])).unwrap();
    let other = [("appendfsync", "everysec")];
    for refusal in [Database::open(&folder, config(&other)), try_open_apart(folder.path(), &other)]
    {
        assert!(
            matches!(refusal, Err(Error::Config(it)) if it.to_string().contains("'appendfsync'"))
        );
    }
    try_open_apart(folder.path(), &[("appendfsync", "always"), ("appendonly", "yes")]).unwrap();
}

#[test]
fn a_program_can_have_a_folder_to_itself() {
    let (folder, options) = (folder(), OpenOptions { exclusive: true, ..OpenOptions::default() });
    let alone = || Database::open_with(&folder, Config::default(), options.clone());
    let first = alone().unwrap();
    assert!(is_locked(Database::open(&folder, Config::default())));
    drop(first);
    let _shared = open(folder.path());
    assert!(is_locked(alone()));
}

#[test]
fn a_reader_follows_the_folder_and_writes_nothing() {
    let folder = folder();
    call(&open(folder.path()), "SET k 1");
    let reader = read_only(folder.path());
    let mut connection = reader.connect().unwrap();
    assert_eq!(run(&mut connection, "GET k"), r#""1""#);
    assert!(run(&mut connection, "SET k 0").contains("READONLY"));
    assert_eq!(names_in(folder.path()), ["appendonlydir"]);

    let writer = open(folder.path());
    call(&writer, "SET k 2");
    assert_eq!(call(&read_only(folder.path()), "GET k"), r#""2""#);
    wait_until("it has followed", || run(&mut connection, "GET k") == r#""2""#);
    assert!(run(&mut connection, "SAVE").contains("READONLY"));
    assert!(reader.listen().is_err());
    call(&writer, "SAVE");
    call(&writer, "SET k 3");
    drop(writer);
    assert_eq!(run(&mut connection, "GET k"), r#""3""#);

    let lone = read_only(&folder.path().join("dump.rdb"));
    assert_eq!(call(&lone, "GET k"), r#""2""#);
    assert!(call(&lone, "FLUSHALL").contains("READONLY"));
    drop((lone, reader, connection));
    assert_eq!(names_in(folder.path()), ["appendonlydir", "dump.rdb"]);
    let options = OpenOptions { read_only: true, ..OpenOptions::default() };
    assert!(Database::open_with(folder.path().join("none"), Config::default(), options).is_err());
}

#[test]
fn a_servers_guests_log_in_and_outlive_it() {
    let folder = folder();
    let server = Server::open(folder.path(), &["--requirepass", "secret"]);
    let as_default = |password: &str| {
        let login = Some(("default".into(), password.into()));
        Database::open_with(&folder, Config::default(), OpenOptions { login, ..Default::default() })
    };
    assert!(
        matches!(as_default("guess"), Err(Error::Io(it)) if it.kind() == ErrorKind::PermissionDenied)
    );
    assert!(call(&open(folder.path()), "DBSIZE").contains("NOAUTH"));
    let guest = as_default("secret").unwrap();
    let mut connection = guest.connect().unwrap();
    server.signal("TERM");
    (1..=300).for_each(|n| assert_eq!(run(&mut connection, "INCR n"), n.to_string()));
    wait_until("it has taken over", || {
        call(&guest, "INFO server").contains(&format!("process_id:{}", std::process::id()))
    });
    assert!(Server::refusal(folder.path(), &[]).contains("another writer"));
}

#[test]
fn a_holder_that_is_suspended_or_killed_is_named() {
    let folder = folder();
    let server = Server::open(folder.path(), &[]);
    let guest = open(folder.path());
    let pid = call(&guest, "INFO server")
        .split("process_id:")
        .nth(1)
        .unwrap()
        .split('\\')
        .next()
        .unwrap()
        .to_owned();
    let [mut first, mut reader, mut writer] = [(); 3].map(|()| guest.connect().unwrap());
    for connection in [&mut first, &mut reader, &mut writer] {
        run(connection, "INCR n");
    }
    server.signal("STOP");
    let text = first.call(&["GET", "n"]).unwrap_err().to_string();
    assert!(text.contains(&format!("process {pid}, does not answer")), "{text}");
    assert!(text.contains(folder.path().file_name().unwrap().to_str().unwrap()), "{text}");

    reader.start(&["GET", "n"]).unwrap();
    writer.start(&["INCR", "n"]).unwrap();
    server.kill();
    assert_eq!(reader.finish(LONG).unwrap().unwrap().to_string(), r#""3""#);
    let text = writer.finish(LONG).unwrap_err().to_string();
    assert!(text.ends_with("has ended, and this call may or may not have run"), "{text}");
    assert_eq!([run(&mut writer, "INCR n"), run(&mut first, "INCR n")], ["4", "5"]);
}

#[test]
fn a_fork_attaches_in_the_database_that_it_had() {
    let folder = folder();
    let database = open(folder.path());
    let (mut connection, shared) = (database.connect().unwrap(), database.connect().unwrap());
    let shared = SharedConnection::from(shared);
    run(&mut connection, "SELECT 4");
    shared.call(&["SELECT", "4"]).unwrap();
    in_child(|| {
        assert_eq!(run(&mut connection, "INCR n"), "1");
        assert_eq!(shared.call(&["INCR", "n"]).unwrap().to_string(), "2");
        assert_eq!(call(&open(folder.path()), "DBSIZE"), "0");
        database.close().unwrap();
    });
    assert_eq!(run(&mut connection, "INCR n"), "3");
}
