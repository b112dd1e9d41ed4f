//! The sockets, timers and clock of an embedded database.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;
use std::{fs, thread};

use ruddle_server::{Config, Database, Error};

use crate::support::{Client, folder, wait_until};
use crate::{PATIENCE, call, connect_to, exchange, large_value, open, patient};

#[test]
fn its_unix_socket_is_private_and_goes_with_it() {
    let database = open();
    let path = database.socket_path().unwrap();
    assert_eq!(database.listen().unwrap(), format!("unix://{}", path.display()));
    let folder = path.parent().unwrap();
    assert_eq!(fs::metadata(folder).unwrap().permissions().mode() & 0o777, 0o700);

    let mut client = connect_to(&path);
    exchange(&mut client, "SET k v\r\n", "+OK\r\n");
    assert_eq!(call(&database, "GET k"), r#""v""#);
    drop(database);
    assert!(!folder.exists());
    assert_eq!(client.read(&mut [0]).unwrap(), 0);
}

#[test]
fn its_tcp_port_is_on_loopback_and_goes_with_it() {
    let database = open();
    let url = database.listen_tcp(0).unwrap();
    let password = database.port_password().unwrap().unwrap();
    let before_port = format!("redis://default:{password}@127.0.0.1:");
    let port: u16 = url.strip_prefix(&before_port).unwrap().parse().unwrap();
    assert_ne!(open().port_password().unwrap().unwrap(), password);
    assert_eq!([0, port].map(|port| database.listen_tcp(port).unwrap()), [&*url; 2]);
    assert!(open().listen_tcp(port).unwrap_err().to_string().contains("cannot listen on"));

    let mut client = TcpStream::connect(("127.0.0.1", port)).unwrap();
    client.set_read_timeout(PATIENCE).unwrap();
    exchange(&mut client, "PING\r\n", "-NOAUTH Authentication required.\r\n");
    exchange(&mut client, &format!("AUTH {password}\r\nPING\r\n"), "+OK\r\n+PONG\r\n");
    exchange(&mut connect_to(&database.socket_path().unwrap()), "PING\r\n", "+PONG\r\n");
    assert_eq!(call(&database, "PING"), "PONG");
    database.close().unwrap();
    assert_eq!(client.read(&mut [0]).unwrap(), 0);
    assert!(matches!(database.listen_tcp(0), Err(Error::Closed)));
}

#[test]
fn sockets_and_direct_callers_wake_each_other() {
    let database = open();
    let mut socket = patient(database.connect_socket().unwrap());
    exchange(&mut socket, "PING\r\nBLPOP there 0\r\n", "+PONG\r\n");
    let mut caller = database.connect().unwrap();
    assert!(caller.start(&["BLPOP", "back", "0"]).unwrap().is_none());
    call(&database, "RPUSH there a");
    exchange(&mut socket, "RPUSH back b\r\n", "*2\r\n$5\r\nthere\r\n$1\r\na\r\n:1\r\n");
    assert_eq!(caller.finish(Duration::MAX).unwrap().unwrap().to_string(), r#"["back", "b"]"#);

    let (set, value) = large_value();
    exchange(&mut socket, &(set + "GET k\r\n"), &format!("+OK\r\n{value}"));
    drop((socket, caller));
    wait_until("it has left", || {
        call(&database, "INFO clients").contains("connected_clients:1\\r")
    });
}

#[test]
fn an_element_stays_if_its_socket_has_just_hung_up() {
    let database = open();
    call(&database, "CONFIG SET protected-mode no");
    let address = database.listen_tcp(0).unwrap().replace("redis://", "");
    let mut pusher = database.connect().unwrap();
    // Each round races the hang-up against the thread that would notice it.
    for round in 0..40 {
        let mut socket: Box<dyn Write> = match round % 2 {
            0 => Box::new(TcpStream::connect(&address).unwrap()),
            _ => Box::new(database.connect_socket().unwrap()),
        };
        socket.write_all(b"BLPOP q 0\r\n").unwrap();
        wait_until("it waits", || call(&database, "INFO clients").contains("blocked_clients:1"));
        drop(socket);
        pusher.call(&["RPUSH", "q", "x"]).unwrap();
        assert_eq!(call(&database, "LPOP q"), r#""x""#, "round {round}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn an_element_comes_back_from_a_unix_socket_that_closes_without_reading_it() {
    let database = open();
    for (reads, left) in [(true, "0"), (false, "1")] {
        let mut socket = patient(database.connect_socket().unwrap());
        exchange(&mut socket, "PING\r\nBLPOP q 0\r\n", "+PONG\r\n");
        call(&database, "RPUSH q x");
        exchange(&mut socket, "", if reads { "*2\r\n$1\r\nq\r\n$1\r\nx\r\n" } else { "*2" });
        drop(socket);
        wait_until("it has left", || call(&database, "INFO").contains("connected_clients:1\\r"));
        assert_eq!(call(&database, "LLEN q"), left);
    }
}

#[test]
fn an_element_comes_back_from_a_direct_caller_that_does_not_collect_it() {
    let database = open();
    let served = || {
        let mut caller = database.connect().unwrap();
        assert!(caller.start(&["BLPOP", "q", "0"]).unwrap().is_none());
        call(&database, "RPUSH q x");
        caller
    };
    drop(served());
    assert_eq!(call(&database, "LPOP q"), r#""x""#);
    let mut caller = served();
    caller.give_back().unwrap();
    assert_eq!(call(&database, "LPOP q"), r#""x""#);
    assert_eq!(served().cancel().unwrap().to_string(), r#"["q", "x"]"#);
    assert_eq!(call(&database, "LLEN q"), "0");
}

#[test]
fn sockets_come_and_go_beside_callers_in_a_folder() {
    let folder = folder();
    let mut config = Config::default();
    config.set("appendfsync", "always").unwrap();
    let database = Database::open(&folder, config).unwrap();
    let visit = |_| {
        let mut socket = patient(database.connect_socket().unwrap());
        exchange(&mut socket, "APPEND log x\r\n", ":");
        call(&database, "APPEND log y");
    };
    thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(|| (0..10).for_each(visit))));
    assert_eq!(call(&database, "STRLEN log"), "80");
}

#[test]
fn keys_expire_while_the_program_is_elsewhere() {
    let database = open();
    call(&database, "CONFIG SET notify-keyspace-events Ex");
    let mut socket = patient(database.connect_socket().unwrap());
    let channel = "$22\r\n__keyevent@0__:expired\r\n";
    let subscribed = format!("*3\r\n$9\r\nsubscribe\r\n{channel}:1\r\n");
    exchange(&mut socket, "SUBSCRIBE __keyevent@0__:expired\r\n", &subscribed);
    // The first key outlasts the keeper's attention, so the second has to wake it.
    for ttl in [300, 1] {
        call(&database, &format!("SET k v PX {ttl}"));
        exchange(&mut socket, "", &format!("*3\r\n$7\r\nmessage\r\n{channel}$1\r\nk\r\n"));
    }
}

#[test]
fn advancing_the_clock_expires_keys_and_ends_waits() {
    let folder = folder();
    for database in [open(), Database::open(&folder, Config::default()).unwrap()] {
        call(&database, "SET soon v EX 600");
        call(&database, "SET later v EX 6000");
        let mut waiter = database.connect().unwrap();
        assert!(waiter.start(&["BLPOP", "q", "600"]).unwrap().is_none());
        database.advance(Duration::from_secs(600)).unwrap();
        assert_eq!(call(&database, "DBSIZE"), "1");
        assert_eq!(waiter.finish(Duration::ZERO).unwrap().unwrap().to_string(), "nil");

        assert!(database.advance(Duration::MAX).unwrap_err().to_string().contains("1000 years"));
        assert!((5300..=5400).contains(&call(&database, "TTL later").parse().unwrap()));
        call(&database, "SET otp 1 EX 60");
        database.close().unwrap();
    }
    let reopened = Database::open(&folder, Config::default()).unwrap();
    assert!((1..=60).contains(&call(&reopened, "TTL otp").parse().unwrap()));
}

#[test]
fn a_shutdown_over_tcp_closes_it() {
    let database = open();
    let mut socket = patient(database.connect_socket().unwrap());
    exchange(&mut socket, "SHUTDOWN\r\n", "-ERR an embedded database is closed by its program");
    call(&database, "CONFIG SET protected-mode no");
    let url = database.listen_tcp(0).unwrap();
    let mut remote = Client(TcpStream::connect(url.strip_prefix("redis://").unwrap()).unwrap());
    remote.send("SHUTDOWN\r\n").expect_end();
    assert!(matches!(database.connect(), Err(Error::Closed)));
}

#[test]
fn a_setting_that_it_cannot_honour_is_refused() {
    let folder = folder();
    let with = |name, value| {
        let mut config = Config::default();
        config.set(name, value).map(|()| config).unwrap()
    };
    let names = |outcome: Result<Database, Error>, name: &str| match outcome {
        Err(Error::Config(error)) => error.to_string().starts_with(&format!("'{name}': ")),
        _ => false,
    };
    let live = [("port", "6379"), ("tls-port", "auto"), ("bind", "::1"), ("loglevel", "debug")];
    let fixed = [("unixsocket", "s"), ("daemonize", "yes"), ("logfile", "f"), ("pidfile", "f")];
    for (name, value) in live.into_iter().chain(fixed) {
        assert!(names(Database::in_memory(with(name, value)), name), "{name}");
        assert!(names(Database::open(&folder, with(name, value)), name), "{name}");
        assert!(call(&open(), &format!("CONFIG SET {name} {value}")).starts_with("(error)"));
    }
    for (name, value) in [("appendonly", "yes"), ("save", "60 1")] {
        assert!(names(Database::in_memory(with(name, value)), name), "{name}");
    }
    for (name, value) in [("port", "0"), ("save", ""), ("appendonly", "no"), ("daemonize", "no")] {
        Database::in_memory(with(name, value)).unwrap();
    }
}
