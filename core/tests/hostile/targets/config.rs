//! Files of settings, and the commands that rewrite them.

use ruddle_core::{Config, ConfigReader, Peer, Reply};

use super::host::{Host, TextFiles, is_success, split_line};
use super::{Parser, Seeds, cluster, samples, sentinel};

pub const PARSERS: &[Parser] = &[
    Parser { run: config_file, seeds: config_files },
    Parser { run: rewritten_setting, seeds: settings },
    Parser { run: user_file, seeds: || samples::of(&[USERS]) },
    cluster::NODES_FILE,
    sentinel::FILE,
    sentinel::COMMANDS,
];

const PATH: &str = "ruddle.conf";
const USERS: &str = "user ann on >secret ~a* %R~b &news +@read -get +client|id (~c +set)\r\n\
    # note\nuser default on nopass sanitize-payload allkeys allchannels allcommands\n\
    USER bob off #5e884898da28047151d0e56f8dc6292773603d0d6aabbdd62a11ef721d1542d8 +select|0 reset";

/// Every setting at its default, as a name, a line end and a value.
fn settings() -> Seeds {
    let Reply::Array(words) = Host::with(Config::default()).call("CONFIG GET *") else { panic!() };
    let line = |pair: &[Reply]| match pair {
        [Reply::Bulk(name), Reply::Bulk(value)] => [&name[..], b"\n", value].concat(),
        _ => panic!("{pair:?}"),
    };
    words.chunks(2).map(line).collect()
}

fn config_files() -> Seeds {
    let line = |setting: Vec<u8>| {
        let (name, value) = split_line(&setting);
        [name, b" ", if value.is_empty() { b"\"a\"" } else { value }].concat()
    };
    let whole = samples::of(&[
        include_str!("../../../../examples/server/ruddle.conf"),
        "\u{feff}INCLUDE other.conf\r\nsave 60 1\r\nsave ''\r\n\trename-command get \"g\\x41\"",
        "replicaof primary 7000\nloadmodule a.so b\nactivedefrag no\nio-threads 4\n",
        USERS,
    ]);
    settings().into_iter().map(line).chain(whole).collect()
}

fn start(files: &TextFiles) -> Result<Host, String> {
    let mut reader = ConfigReader::new(files);
    reader.read_file(PATH).map_err(|error| error.to_string())?;
    let mut host = Host::with(reader.finish());
    // No rule and no rename applies to it.
    host.caller = Peer::replay();
    host.engine.set_files(files.clone());
    host.engine.load_users().map_err(|error| error.to_string())?;
    host.settle();
    Ok(host)
}

/// An error is one line, whatever the file holds.
fn try_start(files: &TextFiles) -> Option<Host> {
    start(files).inspect_err(|error| assert!(!error.contains(['\r', '\n']), "{error:?}")).ok()
}

fn config_file(text: &[u8]) -> bool {
    let files = TextFiles::with(&[(PATH, text), ("other.conf", b"save 1 1\nmaxclients 9")]);
    try_start(&files)
        .is_some_and(|mut host| check_saved(&mut host, &files, "CONFIG REWRITE", "CONFIG GET *"))
}

fn rewritten_setting(input: &[u8]) -> bool {
    let (files, (name, value)) = (TextFiles::with(&[(PATH, b"")]), split_line(input));
    let mut host = start(&files).unwrap();
    is_success(&host.call_words(&[b"CONFIG", b"SET", name, value]))
        && check_saved(&mut host, &files, "CONFIG REWRITE", "CONFIG GET *")
}

fn user_file(text: &[u8]) -> bool {
    let files = TextFiles::with(&[(PATH, b"aclfile users.acl"), ("users.acl", text)]);
    try_start(&files).is_some_and(|mut host| check_saved(&mut host, &files, "ACL SAVE", "ACL LIST"))
}

/// A server that starts from the files that another has written gives the same answer.
fn check_saved(host: &mut Host, files: &TextFiles, save: &str, question: &str) -> bool {
    let is_saved = is_success(&host.call(save));
    if is_saved {
        let mut next = start(files).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(next.call(question).to_string(), host.call(question).to_string());
    }
    is_saved
}
