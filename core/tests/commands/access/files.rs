//! Users in a config file, and in an ACL file.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex};

use ruddle_core::{ConfigError, ConfigReader, Engine, Files, Now, Peer};

use super::strangers::exchange;
use super::{ABC, is_closing};
use crate::support::{START_MS, Session};

#[derive(Clone, Default)]
struct Folder(Arc<Mutex<BTreeMap<String, Vec<u8>>>>);

impl Files for Folder {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.0.lock().unwrap().get(path).cloned().ok_or(io::ErrorKind::NotFound.into())
    }

    fn replace(&self, path: &str, text: &[u8]) -> io::Result<()> {
        self.0.lock().unwrap().insert(path.into(), text.into());
        Ok(())
    }

    fn expand(&self, pattern: &str, _: &str) -> io::Result<Vec<String>> {
        Ok(vec![pattern.into()])
    }
}

impl Folder {
    fn new(config: &str, users: &[u8]) -> Self {
        let files = [("conf".into(), config.into()), ("users".into(), users.into())];
        Self(Arc::new(Mutex::new(files.into())))
    }

    fn text(&self, path: &str) -> String {
        String::from_utf8(self.read(path).unwrap()).unwrap()
    }

    fn open(&self) -> Result<Session, ConfigError> {
        let (mut reader, mut session) = (ConfigReader::new(self), Session::new());
        reader.read_file("conf")?;
        session.engine = Engine::new(reader.finish(), 1, Now::new(START_MS * 1000, 0));
        session.engine.set_files(self.clone());
        Ok(session)
    }

    fn start(&self) -> Result<Session, ConfigError> {
        let mut session = self.open()?;
        session.engine.load_users().map(|()| session)
    }
}

#[test]
fn an_acl_file_reads_the_same_however_it_was_saved() {
    for text in [
        &b"user ann on >abc (+get ~k)\n"[..],
        b"\xef\xbb\xbf# caf\xe9\r\n\r\n  USER\tann  ON >abc ( +GET\t~k ) \r\n",
        b"# users\ruser ann on >abc (+get ~k)",
    ] {
        let folder = Folder::new("aclfile users", text);
        folder.start().unwrap().run("ACL SAVE => OK");
        let expected = format!(
            "user ann on sanitize-payload #{ABC} resetchannels -@all (~k resetchannels -@all +get)\n\
             user default on nopass sanitize-payload ~* &* +@all\n"
        );
        assert_eq!(folder.text("users"), expected);
    }
}

#[test]
fn acl_load_takes_the_whole_file_or_none_of_it() {
    let folder = Folder::new("aclfile users", b"user ann on nopass +ping\nuser bob on nopass");
    let mut session = folder.start().unwrap();
    folder
        .replace(
            "users",
            b"user ann\nuser ann\nuser bob >my secret\nuser cy +gett\nuser\xc2\xa0bob",
        )
        .unwrap();
    session.run(
        "
        @ann AUTH ann any => OK
        @bob AUTH bob any => OK
        ACL LOAD => (error) ERR users:2: Duplicate user 'ann' found. users:3: Syntax error in rule 2 (a password or a pattern cannot hold a space). users:4: Error in applying operation '+gett': Unknown command or category name in ACL. users:5: a line should start with user keyword followed by the username (this one has a no-break space). WARNING: ACL errors detected, no change to the previously active ACL rules was performed
        @ann PING => PONG
        ",
    );
    folder.replace("users", b"user ann on nopass").unwrap();
    session.run(
        "
        ACL LOAD => OK
        @ann PING => (error) NOPERM User ann has no permissions to run the 'ping' command
        ",
    );
    assert!(is_closing(&mut session, "bob"));
}

#[test]
fn an_acl_file_never_leaves_the_server_open_by_omission() {
    let unread = Folder::new("aclfile users", b"").open();
    let silent_on_default = Folder::new("aclfile users\nrequirepass abc", b"user ann").start();
    for mut session in [unread.unwrap(), silent_on_default.unwrap()] {
        let id = session.engine.connect(Peer::remote("127.0.0.1:2", "127.0.0.1:1"));
        assert!(exchange(&mut session, id, "PING\n").starts_with("-NOAUTH"));
    }
}

#[test]
fn faulty_users_stop_the_start() {
    for (config, message) in [
        ("\nuser ann +gett", "conf, line 2: 'user': Error in applying operation '+gett'"),
        ("user ann\nuser ann", "conf, line 2: 'user': Duplicate user found"),
        ("user ann &c\nacl-pubsub-default allchannels", "'user': ann: Adding a pattern after"),
        ("user ann\naclfile users", "'aclfile': users are declared either"),
        ("aclfile missing", "'aclfile': Error loading ACLs, opening file 'missing'"),
    ] {
        let error = Folder::new(config, b"").start().err().unwrap().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn config_rewrite_keeps_users_and_hashes_their_passwords() {
    let folder = Folder::new("user ann on >secret +get\nuser gone", b"");
    let mut session = folder.start().unwrap();
    session.run(
        r#"
        ACL SETUSER bob on "~a\"b" (+get ~k) => OK
        ACL DELUSER gone => 1
        CONFIG SET requirepass abc => OK
        CONFIG REWRITE => OK
        "#,
    );
    let text = folder.text("conf");
    assert!(!text.contains("secret") && !text.contains("user default"), "{text}");
    assert_eq!(folder.start().unwrap().strings("ACL LIST"), session.strings("ACL LIST"));
}

#[test]
fn a_binary_pattern_is_saved_exactly_or_not_at_all() {
    const BINARY: &str = r#"ACL SETUSER ann "~\xff*" => OK"#;
    let folder = Folder::new("user ann", b"");
    folder.start().unwrap().run(&format!(
        "{BINARY}\nCONFIG REWRITE => (error) ERR Rewriting config file: user 'ann' has text that \
         is not UTF-8, which only an aclfile can hold"
    ));
    assert_eq!(folder.text("conf"), "user ann");

    let folder = Folder::new("aclfile users", b"user ann +get");
    folder.start().unwrap().run(&format!("{BINARY}\nCONFIG REWRITE => OK\nACL SAVE => OK"));
    folder.start().unwrap().run(r#"ACL DRYRUN ann GET "\xffk" => OK"#);
}
