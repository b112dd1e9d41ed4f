//! The command line, whose flags are redis-cli's.

use std::env;
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use ruddle_core::cli::Style;

use crate::cli::cluster::{Address, Job};
use crate::cli::failure::Failure;
use crate::cli::session::Login;
use crate::cli::target::Target;
use crate::cli::tls::{Tls, Trust};
use crate::cli::url::Url;

pub struct Options {
    pub target: Target,
    pub login: Login,
    pub style: Style,
    pub stops_on_error: bool,
    pub follows_redirects: bool,
    pub task: Task,
}

pub enum Task {
    Command(Vec<Vec<u8>>),
    /// Commands from standard input, typed or not.
    Lines,
    Scan {
        pattern: Vec<u8>,
        count: u32,
    },
    Pipe,
    Cluster(Job),
}

fn flags() -> Command {
    let valued = |id, name, help| Arg::new(id).value_name(name).help(help);
    let bytes = |id, name, help| {
        valued(id, name, help).value_parser(value_parser!(OsString)).allow_hyphen_values(true)
    };
    let path = |id, name, help| valued(id, name, help).value_parser(value_parser!(PathBuf));
    let switch = |id, help| Arg::new(id).action(ArgAction::SetTrue).help(help);
    let long = |id, help| switch(id, help).long(id);
    Command::new("ruddle-cli")
        .version(crate::VERSION)
        .about("A client for Ruddle and Redis. With no command, it reads them from standard input.")
        .disable_help_flag(true)
        .disable_version_flag(true)
        .args_override_self(true)
        .args([
            valued("host", "HOST", "The server's host [default: 127.0.0.1]").short('h'),
            valued("port", "PORT", "The server's port [default: 6379]")
                .short('p')
                .value_parser(value_parser!(u16)),
            path("socket", "PATH", "A unix socket, in place of host and port").short('s'),
            valued("url", "URL", "redis://user:password@host:port/database").short('u'),
            path("open", "DIR", "Open a data folder, with no server")
                .long("open")
                .conflicts_with_all(["host", "port", "socket", "url", "password", "user", "tls"]),
            bytes("password", "PASSWORD", "The password; REDISCLI_AUTH is a safer place for it")
                .short('a')
                .long("pass"),
            bytes("user", "USER", "The user whose password it is").long("user"),
            valued("database", "NUMBER", "The database to select")
                .short('n')
                .value_parser(value_parser!(u32)),
            switch("resp2", "Speak RESP2 (the default)").short('2').conflicts_with("resp3"),
            switch("resp3", "Speak RESP3").short('3'),
            switch("stop", "Stop with status 1 at an error reply").short('e'),
            long("raw", "Print bare values (the default, but on a terminal)"),
            long("no-raw", "Print types and quotes").overrides_with("raw"),
            long("scan", "List the keys, by SCAN").conflicts_with_all(["pipe", "command"]),
            bytes("pattern", "PATTERN", "Only keys that match").long("pattern").requires("scan"),
            valued("count", "COUNT", "Keys to look at in each SCAN [default: 10]")
                .long("count")
                .value_parser(value_parser!(u32).range(1..))
                .requires("scan"),
            long("pipe", "Send standard input as it is, and count replies")
                .conflicts_with("command"),
            switch("follow", "Follow a cluster's redirects").short('c'),
            valued("cluster", "JOB", "create HOST:PORT…, or check HOST:PORT")
                .long("cluster")
                .num_args(1..)
                .conflicts_with_all(["scan", "pipe", "open", "socket"]),
            valued("cluster-replicas", "COUNT", "Replicas for each primary [default: 0]")
                .long("cluster-replicas")
                .value_parser(value_parser!(usize))
                .requires("cluster"),
            long("cluster-yes", "Create without asking").requires("cluster"),
            long("cluster-search-multiple-owners", "Check for keys on the wrong node")
                .requires("cluster"),
            long("tls", "Connect by TLS").conflicts_with("socket"),
            path("cacert", "FILE", "The authorities to trust, in place of the system's")
                .long("cacert"),
            path("cert", "FILE", "A client certificate").long("cert").requires("key"),
            path("key", "FILE", "Its private key").long("key").requires("cert"),
            valued("sni", "NAME", "The name to expect of the server [default: HOST]").long("sni"),
            long("insecure", "Accept any certificate"),
            // Scripts pass this to redis-cli. There is no warning here to turn off.
            long("no-auth-warning", "").hide(true),
            long("help", "Print this help").action(ArgAction::Help),
            long("version", "Print the version").short('v').action(ArgAction::Version),
            valued("command", "COMMAND", "A command and its arguments")
                .value_parser(value_parser!(OsString))
                .num_args(1..)
                .trailing_var_arg(true),
        ])
}

impl Options {
    pub fn from_command_line(args: Vec<OsString>) -> Result<Self, Failure> {
        let words = [OsString::from("ruddle-cli")].into_iter().chain(args);
        let mut given =
            flags().try_get_matches_from(words).map_err(|error| match error.use_stderr() {
                true => Failure::new(error.to_string().trim_end()),
                false => error.exit(),
            })?;
        let url = given.get_one::<String>("url").map(|text| Url::parse(text));
        let url = url.transpose().map_err(Failure::new)?.unwrap_or_default();

        let inherited = env::var_os("REDISCLI_AUTH")
            .filter(|password| !password.is_empty() && !given.contains_id("open"))
            .map(OsString::into_encoded_bytes);
        let user = take_bytes(&mut given, "user").or(url.user);
        let password = take_bytes(&mut given, "password").or(url.password).or(inherited);
        if user.is_some() && password.is_none() {
            return Err(Failure::new("A user needs a password: give -a, or set REDISCLI_AUTH"));
        }
        let login = Login {
            credentials: user.into_iter().chain(password).collect(),
            database: given.remove_one("database").or(url.database).unwrap_or(0),
            is_resp3: given.get_flag("resp3"),
        };
        let is_formatted =
            given.get_flag("no-raw") || (io::stdout().is_terminal() && !given.get_flag("raw"));
        let style = if is_formatted { Style::Formatted } else { Style::Raw };
        let target = match (given.remove_one("open"), given.remove_one("socket")) {
            (Some(folder), _) => Target::open_folder(folder)?,
            (_, Some(path)) => Target::Unix(path),
            _ => Target::Tcp {
                host: given.remove_one("host").or(url.host).unwrap_or("127.0.0.1".into()),
                port: given.remove_one("port").or(url.port).unwrap_or(6379),
                tls: tls(&mut given, url.is_tls)?,
            },
        };
        let (stops_on_error, follows_redirects) =
            (given.get_flag("stop"), given.get_flag("follow"));
        Ok(Self { target, login, style, stops_on_error, follows_redirects, task: task(given)? })
    }
}

fn tls(given: &mut ArgMatches, is_in_url: bool) -> Result<Option<Tls>, Failure> {
    if !is_in_url && !given.get_flag("tls") {
        // Going on would send the password in the clear, against the user's plain intent.
        let stray = ["cacert", "cert", "sni"].into_iter().find(|id| given.contains_id(id));
        return stray.map_or(Ok(None), |id| Err(Failure::new(format!("--{id} needs --tls"))));
    }
    let trust = match given.remove_one("cacert") {
        _ if given.get_flag("insecure") => Trust::Anybody,
        Some(path) => Trust::Authorities(path),
        None => Trust::System,
    };
    let identity = given.remove_one("cert").zip(given.remove_one("key"));
    Tls::new(trust, identity, given.remove_one("sni")).map(Some)
}

fn task(mut given: ArgMatches) -> Result<Task, Failure> {
    Ok(if given.contains_id("cluster") {
        Task::Cluster(cluster_job(given)?)
    } else if let Some(words) = given.remove_many("command") {
        Task::Command(words.map(OsString::into_encoded_bytes).collect())
    } else if given.get_flag("scan") {
        let pattern = take_bytes(&mut given, "pattern").unwrap_or(b"*".into());
        Task::Scan { pattern, count: given.remove_one("count").unwrap_or(10) }
    } else if given.get_flag("pipe") {
        Task::Pipe
    } else {
        Task::Lines
    })
}

fn cluster_job(mut given: ArgMatches) -> Result<Job, Failure> {
    let mut words: Vec<String> = given.remove_many("cluster").into_iter().flatten().collect();
    // Addresses that come after another flag.
    let later = given.remove_many::<OsString>("command").into_iter().flatten();
    words.extend(later.map(|word| word.to_string_lossy().into_owned()));
    let address = |text: &String| {
        let address = Address::parse(text).filter(|address| !address.host.is_empty());
        address.ok_or_else(|| Failure::new(format!("{text:?} is not HOST:PORT")))
    };
    let seeks_second_owners = given.get_flag("cluster-search-multiple-owners");
    let check = |text| Ok(Job::Check { address: address(&text)?, seeks_second_owners });
    match (words[0].to_ascii_lowercase().as_str(), &words[1..]) {
        ("create", addresses) => Ok(Job::Create {
            addresses: addresses.iter().map(address).collect::<Result<_, _>>()?,
            replicas: given.remove_one("cluster-replicas").unwrap_or(0),
            is_confirmed: given.get_flag("cluster-yes"),
        }),
        ("check", [text]) => check(text.clone()),
        ("check", [host, port]) => check(format!("{host}:{port}")),
        _ => Err(Failure::new(
            "--cluster takes `create HOST:PORT…` or `check HOST:PORT`. For other jobs, use redis-cli.",
        )),
    }
}

fn take_bytes(given: &mut ArgMatches, id: &str) -> Option<Vec<u8>> {
    given.remove_one(id).map(OsString::into_encoded_bytes)
}
