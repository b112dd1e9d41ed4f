//! Config files, on a disk that is a map.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::sync::{Arc, Mutex};

use ruddle_core::{Config, ConfigError, ConfigReader, Engine, Files, Now, Peer};

use crate::support::{START_MS, Session, check};

#[derive(Clone, Default)]
struct Disk(Arc<Mutex<BTreeMap<String, Vec<u8>>>>);

impl Files for Disk {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.0.lock().unwrap().get(path).cloned().ok_or(ErrorKind::NotFound.into())
    }

    fn replace(&self, path: &str, text: &[u8]) -> io::Result<()> {
        self.0.lock().unwrap().insert(path.into(), text.into());
        Ok(())
    }

    fn expand(&self, pattern: &str, _: &str) -> io::Result<Vec<String>> {
        Ok(vec![pattern.into()])
    }
}

impl Disk {
    fn new(main: impl AsRef<[u8]>) -> Self {
        Self::default().with("main", main)
    }

    fn with(self, path: &str, text: impl AsRef<[u8]>) -> Self {
        self.replace(path, text.as_ref()).unwrap();
        self
    }

    fn config(&self) -> Result<Config, ConfigError> {
        let mut reader = ConfigReader::new(self);
        reader.read_file("main").map(|()| reader.finish())
    }

    fn error(&self) -> String {
        self.config().unwrap_err().to_string()
    }

    fn start(&self) -> Session {
        let mut session = Session::new();
        session.engine = Engine::new(self.config().unwrap(), 1, Now::new(START_MS * 1000, 0));
        session.engine.record_effects(true);
        session.engine.set_files(self.clone());
        session
    }

    fn text(&self) -> String {
        String::from_utf8(self.read("main").unwrap()).unwrap()
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let files: [&[u8]; 7] = [
        b"databases 3\ndbfilename 'a b'\nsave 1 1\nsave\nsave 9 1 8 2\n",
        b"databases 3\ndbfilename \"a b\"\nsave 9 1\nsave 8 2\n",
        b"\xef\xbb\xbfdatabases 3\r\n\r\ndbfilename 'a b'\r\nsave 9 1 8 2",
        b"\xef\xbb\xbf# it's old\rdatabases 3\rdbfilename \"a\\x20b\"\rsave \"9 1 8 2\"\r",
        b"\tDATABASES\t\"3\" \n  # caf\xe9 \"\n DbFileName  'a b'\t\nSAVE 9 1\nSave 8 2",
        b"databases 1\ndatabases 3\ndbfilename 'a b'\nsave 1 1\nsave ''\nsave 9 1 8 2\n",
        b"databases 1\nsave 9 1\nINCLUDE other\ndbfilename 'a b'\n",
    ];
    for file in files {
        let disk = Disk::new(file).with("other", "databases 3\nsave 8 2\ndbfilename c");
        let config = disk.config().unwrap();
        let values = ["databases", "dbfilename", "save"].map(|name| config.get(name).unwrap());
        assert_eq!(values, ["3", "a b", "9 1 8 2"], "{}", file.escape_ascii());
    }
}

#[test]
fn an_error_names_the_file_the_line_and_the_cause() {
    let cases: [(&[u8], &str); 13] = [
        (b"prot 1", "'prot': unknown or unsupported setting"),
        (b"databases", "'databases': wrong number of arguments"),
        (
            b"databases 1 # one",
            "'databases': wrong number of arguments (a comment needs a line of its own)",
        ),
        (b"hz fast", "'hz': argument couldn't be parsed into an integer"),
        (b"dir \"open", "its quotes are unbalanced"),
        (b"dir caf\xe9", "it is not UTF-8 text"),
        (b"\xff\xfe#\0", "it has zero bytes, as UTF-16 does: save the file as UTF-8"),
        (b"include absent", "'include': cannot read \"absent\": entity not found"),
        (
            b"include main",
            "'include': files are nested more than 16 deep. Does one include itself?",
        ),
        (
            b"aof-timestamp-enabled yes",
            "'aof-timestamp-enabled': the log has no timestamps to restore to, so it must be 'no'",
        ),
        (
            b"shutdown-on-sigterm now SAVE",
            "'shutdown-on-sigterm': a signal saves only if there are save rules, so it can't be 'save'",
        ),
        (b"rename-command gte x", "'rename-command': there is no such command"),
        (b"rename-command get set", "'rename-command': a command has the new name already"),
    ];
    for (line, cause) in cases {
        let disk = Disk::new([b"# a comment\r\n\n", line].concat());
        assert_eq!(disk.error(), format!("main, line 3: {cause}"));
    }
    let nested = Disk::new("include other").with("other", "\nsave 1");
    assert_eq!(nested.error(), "other, line 2: 'save': Invalid save parameters");
    let many = Disk::new("include a\n".repeat(101)).with("a", "include b\n".repeat(101));
    assert!(many.with("b", "").error().ends_with("more than 10000 files are included"));
}

#[test]
fn an_ignored_directive_is_kept_but_not_listed() {
    check(
        r#"
        CONFIG GET dynamic-hz => {"dynamic-hz": "yes"}
        CONFIG SET dynamic-hz NO active-defrag-ignore-bytes 1kb => OK
        CONFIG GET DYNAMIC-HZ dynamic-hz active-defrag-ignore-bytes => {"active-defrag-ignore-bytes": "1024", "DYNAMIC-HZ": "no"}
        CONFIG GET *auth => {"masterauth": ""}
        CONFIG GET primaryauth => {"primaryauth": ""}
        CONFIG GET dynamic-* rename-command => {}
        CONFIG GET aof-load-tr* => {"aof-load-truncated": "yes"}
        CONFIG SET rename-command "get x" => (error) ERR Unknown option or number of arguments for CONFIG SET - 'rename-command'
        CONFIG SET dir elsewhere => (error) ERR CONFIG SET failed (possibly related to argument 'dir') - can't set protected config
        CONFIG REWRITE => (error) ERR The server is running without a config file
        "#,
    );
    Disk::new("enable-protected-configs local").start().run(
        "CONFIG SET dir x => (error) ERR CONFIG SET failed (possibly related to argument 'dir') - an embedded database stays where it was opened",
    );
}

#[test]
fn local_means_loopback_or_a_unix_socket() {
    let mut engine = Disk::new("enable-protected-configs local\nprotected-mode no").start().engine;
    for (address, local_address, is_local) in [
        ("127.0.0.1:5", "127.0.0.1:6", true),
        ("[::1]:5", "[::1]:6", true),
        ("/run/ruddle.sock:0", "/run/ruddle.sock:0", true),
        ("192.0.2.1:5", "192.0.2.2:6", false),
    ] {
        let id = engine.connect(Peer::remote(address, local_address));
        engine.handle_input(id, b"CONFIG SET dir .\r\n");
        assert_eq!(engine.output(id) == b"+OK\r\n", is_local, "{address}");
    }
}

#[test]
fn a_host_that_fails_to_apply_a_setting_undoes_the_others() {
    let (mut session, applied) = (Session::new(), Arc::new(Mutex::new(Vec::new())));
    let levels = applied.clone();
    session.engine.on_reconfigure(move |_, new| {
        levels.lock().unwrap().push(new.get("loglevel").unwrap());
        Ok(())
    });
    session.engine.on_reconfigure(|_, _| Err(ConfigError::new("maxclients", "too many")));
    session.run(
        r#"
        CONFIG SET loglevel debug maxclients 5 => (error) ERR CONFIG SET failed (possibly related to argument 'maxclients') - too many
        CONFIG GET loglevel => {"loglevel": "notice"}
        "#,
    );
    assert_eq!(*applied.lock().unwrap(), ["debug", "notice"]);
}

#[test]
fn a_rewrite_changes_only_what_differs() {
    let disk = Disk::new(
        "# mine\r\nmaxclients 1\r\nLUA-memory-limit  2mb\r\nsave 9 1\r\n# more\r\nmaxclients 2\r\n\
         lua-time-limit 7\r\n\r\ndatabases 16",
    );
    let before = disk.text();
    let mut session = disk.start();
    session.run("CONFIG REWRITE => OK");
    assert_eq!(disk.text(), before);
    session.run(
        r#"
        MULTI => OK
        CONFIG SET maxclients 3 save "" lua-time-limit 5000 loglevel warning => QUEUED
        CONFIG SET proc-title-template "a\"\nport 1" => QUEUED
        CONFIG REWRITE => QUEUED
        EXEC => [OK, OK, OK]
        "#,
    );
    let after = "# mine\r\nLUA-memory-limit  2mb\r\nsave \"\"\r\n# more\r\nmaxclients 3\r\n\
         busy-reply-threshold 5000\r\n\r\ndatabases 16\r\n# Generated by CONFIG REWRITE\r\n\
         loglevel warning\r\nproc-title-template \"a\\\"\\nport 1\"\r\n";
    assert_eq!(disk.text(), after);
    disk.start().run("CONFIG REWRITE => OK");
    assert_eq!(disk.text(), after);
}

#[test]
fn a_rewrite_overrides_an_included_file() {
    let disk = Disk::new("maxclients 1\ninclude other\n").with("other", "maxclients 2\nsave 9 1");
    for _ in 0..2 {
        disk.start().run("CONFIG SET maxclients 10000 save '' => OK \n CONFIG REWRITE => OK");
        let tail = "# Generated by CONFIG REWRITE\nmaxclients 10000\nsave \"\"\n";
        assert_eq!(disk.text(), format!("include other\n{tail}"));
    }
}

#[test]
fn a_rewrite_leaves_a_file_with_an_error_alone() {
    let disk = Disk::new("");
    let mut session = disk.start();
    let disk = disk.with("main", "typo 1");
    session.run("CONFIG REWRITE => (error) ERR Rewriting config file: main, line 1: 'typo': unknown or unsupported setting");
    assert_eq!(disk.text(), "typo 1");
}

#[test]
fn a_renamed_command_is_logged_and_replayed_by_its_real_name() {
    let disk = Disk::new(
        "rename-command KEYS ''\nrename-command set Put\nrename-command config x\n\
         rename-command x conf\nrename-command get set",
    );
    let mut session = disk.start();
    session.run(
        r#"
        PUT k v => OK
        SET k => "v"
        EVAL "return redis.call('put', 'k', 'w')" 0 => OK
        effects => set k v; set k w
        GET => (error) ERR unknown command 'GET'
        KEYS => (error) ERR unknown command 'KEYS'
        "" => (error) ERR unknown command ''
        CONFIG => (error) ERR unknown command 'CONFIG'
        X => (error) ERR unknown command 'X'
        CONF GET databases => {"databases": "16"}
        CONF HELP x => (error) ERR wrong number of arguments for 'config|help' command
        CONF NOPE => (error) ERR unknown subcommand 'NOPE'. Try CONFIG HELP.
        "#,
    );
    assert!(
        session
            .call("EVAL \"return redis.call('keys', '*')\" 0")
            .to_string()
            .contains("Unknown Redis command")
    );
    assert_eq!(session.strings("CONF HELP")[1], "GET parameter...");
    let replay = session.engine.connect(Peer::replay());
    session.engine.handle_input(replay, b"SET k replayed\r\n");
    session.run("SET k => \"replayed\"");
}

#[test]
fn a_rewritten_file_keeps_the_cluster_bus_confined() {
    let disk = Disk::new("cluster-enabled yes\nrequirepass secret\n");
    let (mut session, mut config) = (disk.start(), disk.config().unwrap());
    config.fix_addresses();
    session.engine = Engine::new(config, 1, Now::new(START_MS * 1000, 0));
    session.engine.set_files(disk.clone());
    session.run("CONFIG GET bind => {\"bind\": \"* -::*\"}\nCONFIG REWRITE => OK");
    assert!(disk.config().unwrap().confines_bus(), "{}", disk.text());
    session.run("CONFIG SET cluster-bus-port-protected-mode no => OK\nCONFIG REWRITE => OK");
    assert!(!disk.config().unwrap().confines_bus(), "{}", disk.text());
}

#[test]
fn a_protected_cluster_bus_cannot_be_left_without_tls() {
    let mut node = Disk::new("cluster-enabled yes").start();
    let mut set = |pairs: &str| node.call(&format!("CONFIG SET {pairs}")).to_string();
    assert!(set("cluster-bus-port-protected-mode yes").contains("while tls-cluster is disabled"));
    assert_eq!(set("cluster-bus-port-protected-mode yes tls-cluster yes"), "OK");
    assert!(set("tls-cluster no").contains("can't disable tls-cluster"));
    assert_eq!(set("tls-cluster no cluster-bus-port-protected-mode no"), "OK");
    check("CONFIG SET cluster-bus-port-protected-mode yes => OK");
}
