//! The `ruddle-server` program.

use std::error::Error;
use std::ffi::OsString;
use std::io::Write;
use std::mem::ManuallyDrop;
use std::process::ExitCode;

use ruddle_server::{Config, ExportFor, Server, VERSION, config_from_flags};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const USAGE: &str = "\
Usage: ruddle-server [--SETTING VALUE]...
       ruddle-server --check PATH [--fix] [--SETTING VALUE]...
       ruddle-server --export PATH --for redis|valkey [--SETTING VALUE]...
       ruddle-server --help | --version

A Redis-compatible server. Settings have the names that redis.conf gives them.

  --check   verify a snapshot, a log file, a manifest with its files, or a folder
  --fix     cut a damaged log off before the damage, after keeping a copy
  --export  write the data in --dir to a snapshot that another server can load

Examples:
  ruddle-server                                 listen on port 6379, loopback only
  ruddle-server --port 6380 --bind 127.0.0.1
  ruddle-server --dir data --appendonly yes     log every write, in the folder data
  ruddle-server --save ''                       save nothing unless asked to";

const TOOL_FLAGS: [&str; 4] = ["--check", "--fix", "--export", "--for"];

/// Descriptors for listeners, the poll, data files and the standard streams.
const RESERVED_DESCRIPTORS: u64 = 32;

type Outcome = Result<(), Box<dyn Error>>;

fn main() -> ExitCode {
    let Err(error) = run() else { return ExitCode::SUCCESS };
    eprintln!("ruddle-server: {error}");
    ExitCode::FAILURE
}

fn run() -> Outcome {
    let words = std::env::args_os().skip(1).map(OsString::into_string);
    let words = words.collect::<Result<Vec<_>, _>>();
    let words = words.map_err(|word| format!("{word:?} is not UTF-8"))?;
    #[cfg(unix)]
    survive_file_size_limit()?;
    match &words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["-h" | "--help", ..] => println!("{USAGE}"),
        ["-v" | "--version", ..] => println!("Ruddle server v={VERSION}"),
        ["--check", path, "--fix", flags @ ..]
        | ["--check", "--fix", path, flags @ ..]
        | ["--fix", "--check", path, flags @ ..] => check(path, true, flags)?,
        ["--check", path, flags @ ..] if !path.starts_with("--") => check(path, false, flags)?,
        ["--export", path, "--for", reader, flags @ ..] => export(path, reader, flags)?,
        words if words.iter().any(|word| TOOL_FLAGS.contains(word)) => {
            return Err(
                format!("--check and --export come first, with their path\n\n{USAGE}").into()
            );
        }
        flags => serve(flags)?,
    }
    Ok(())
}

fn logger() -> env_logger::Builder {
    let mut logger = env_logger::Builder::new();
    logger.filter_level(log::LevelFilter::Info).target(env_logger::Target::Stdout);
    logger
}

fn log_plainly() {
    logger().format(|out, record| writeln!(out, "{}", record.args())).init();
}

fn check(path: &str, fix: bool, flags: &[&str]) -> Outcome {
    log_plainly();
    ruddle_server::check(path.as_ref(), fix, config_from_flags(flags)?)?;
    log::info!("{path:?} can be loaded");
    Ok(())
}

fn export(path: &str, reader: &str, flags: &[&str]) -> Outcome {
    log_plainly();
    let reader = match &*reader.to_ascii_lowercase() {
        "redis" => ExportFor::Redis,
        "valkey" => ExportFor::Valkey,
        _ => return Err(format!("--for takes redis or valkey, not {reader:?}").into()),
    };
    for left_out in ruddle_server::export(path.as_ref(), reader, config_from_flags(flags)?)? {
        log::warn!("Left out {left_out}");
    }
    log::info!("Wrote {path:?}");
    Ok(())
}

fn serve(flags: &[&str]) -> Outcome {
    logger().format_target(false).init();
    let mut config = config_from_flags(flags)?;
    fit_descriptor_limit(&mut config)?;
    // The system frees the data faster than dropping it key by key would.
    let mut server = ManuallyDrop::new(Server::bind(config)?);
    #[cfg(unix)]
    stop_on_signals(server.stopper())?;
    log::info!("Ruddle {VERSION} is starting on {}", server.addresses()[0]);
    server.run()?;
    log::info!("Shut down");
    Ok(())
}

/// Raises the limit on open files to suit `maxclients`, or else lowers `maxclients` to suit it.
fn fit_descriptor_limit(config: &mut Config) -> Outcome {
    let limit = rlimit::increase_nofile_limit(config.max_clients() as u64 + RESERVED_DESCRIPTORS)?;
    let room = limit.saturating_sub(RESERVED_DESCRIPTORS).max(1);
    if room < config.max_clients() as u64 {
        log::warn!("maxclients is lowered to {room}, because only {limit} files may be open");
        config.set("maxclients", &room.to_string())?;
    }
    Ok(())
}

#[cfg(unix)]
fn stop_on_signals(stopper: ruddle_server::Stopper) -> std::io::Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM};
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    std::thread::spawn(move || signals.forever().try_for_each(|_| stopper.stop()));
    Ok(())
}

/// With its signal handled, a write past `ulimit -f` fails as one to a full disk does.
#[cfg(unix)]
fn survive_file_size_limit() -> std::io::Result<()> {
    let unread = std::sync::Arc::new(false.into());
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, unread).map(drop)
}
