//! All that the `ruddle-server` program does, for any executable that wants to be it.

mod logging;
#[cfg(unix)]
mod service;

use std::error::Error;
use std::ffi::OsString;
use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::{env, fs, process};

use crate::files::DiskFiles;
use crate::{
    Allocator, Config, ConfigError, ExportFor, Server, VERSION, config_from_flags, storage,
};

const USAGE: &str = "\
Usage: ruddle-server [FILE] [-] [--SETTING VALUE]...
       ruddle-server FILE --sentinel [--SETTING VALUE]...
       ruddle-server --check PATH [--fix] [FILE] [--SETTING VALUE]...
       ruddle-server --export PATH --for redis|redis7|valkey [FILE] [--SETTING VALUE]...
       ruddle-server --help | --version

A Redis-compatible server. Settings have the names that redis.conf gives them.
They come from FILE, then from standard input if - is given, then from flags.

  --sentinel  hold no data, but watch the primaries that FILE names, and replace one that fails
  --check     verify a snapshot, a log file, a manifest with its files, or a folder
  --fix       cut a damaged log off before the damage, after keeping a copy
  --export    write the data in --dir to a snapshot that another server can load

Examples:
  ruddle-server                                 listen on port 6379, loopback only
  ruddle-server --port 6380 --bind 127.0.0.1
  ruddle-server redis.conf --loglevel verbose
  ruddle-server --dir data                      keep the data in that folder, and log every write
  ruddle-server --save ''                       save nothing unless asked to";

const TOOL_FLAGS: [&str; 4] = ["--check", "--fix", "--export", "--for"];

/// Descriptors for listeners, the poll, data files and the standard streams.
const RESERVED_DESCRIPTORS: u64 = 32;

type Outcome = Result<(), Box<dyn Error>>;

/// Runs the program with the arguments after its name, and returns its exit status. It takes over
/// the process: its log, signals and working directory. With `daemonize` it forks.
pub fn run_program(args: Vec<OsString>) -> u8 {
    run_program_with(args, None)
}

/// As [`run_program`], in a process whose global allocator can report and give memory back.
pub fn run_program_with(args: Vec<OsString>, allocator: Option<Allocator>) -> u8 {
    let Err(error) = run(args, allocator) else { return 0 };
    // The terminal may be gone, which `eprintln` would not survive.
    _ = writeln!(io::stderr(), "ruddle-server: {error}");
    1
}

fn run(args: Vec<OsString>, allocator: Option<Allocator>) -> Outcome {
    let words = args.into_iter().map(OsString::into_string);
    let words = words.collect::<Result<Vec<_>, _>>();
    let words = words.map_err(|word| format!("{word:?} is not UTF-8"))?;
    // With its signal ignored, a write past `ulimit -f` fails as one to a full disk does.
    #[cfg(unix)]
    ignore(signal_hook::consts::SIGXFSZ)?;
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
        flags => serve(flags, allocator)?,
    }
    Ok(())
}

fn check(path: &str, fix: bool, flags: &[&str]) -> Outcome {
    logging::start_plainly();
    crate::check(path.as_ref(), fix, config_from_flags(flags)?)?;
    log::info!("{path:?} can be loaded");
    Ok(())
}

fn export(path: &str, reader: &str, flags: &[&str]) -> Outcome {
    logging::start_plainly();
    let reader = match &*reader.to_ascii_lowercase() {
        "redis" => ExportFor::Redis,
        "redis7" => ExportFor::Redis7,
        "valkey" => ExportFor::Valkey,
        _ => return Err(format!("--for takes redis, redis7 or valkey, not {reader:?}").into()),
    };
    for left_out in crate::export(path.as_ref(), reader, config_from_flags(flags)?)? {
        log::warn!("Left out {left_out}");
    }
    log::info!("Wrote {path:?}");
    Ok(())
}

fn setting(config: &Config, name: &str) -> String {
    config.get(name).expect("it is in the table of settings")
}

fn serve(flags: &[&str], allocator: Option<Allocator>) -> Outcome {
    let files = DiskFiles::here();
    let mut config = config_from_flags(flags)?;
    // As Redis does, a server outlives its terminal. What it logs there is lost, and harms nothing.
    #[cfg(unix)]
    ignore(signal_hook::consts::SIGHUP)?;
    let dir = PathBuf::from(config.dir());
    storage::make_folder(&dir)?;
    // As in Redis, every relative path in the settings starts from there.
    env::set_current_dir(storage::settle_in(&dir, &mut config)?)?;
    logging::start(&config)?;
    let has_log_file = !setting(&config, "logfile").is_empty();
    serve_with(config, files, allocator).inspect_err(|error| {
        if has_log_file {
            log::error!("{error}");
        }
    })
}

fn serve_with(mut config: Config, files: DiskFiles, allocator: Option<Allocator>) -> Outcome {
    #[cfg(unix)]
    let service = service::Service::start(&config)?;
    logging::report_ignored(&Config::default(), &config);
    for module in config.modules() {
        log::warn!("The module {module:?} is not loaded: Ruddle's types are built in");
    }
    fit_descriptor_limit(&mut config)?;
    crate::system::keep_watch_on_memory();
    let pid_path = setting(&config, "pidfile");
    // The system frees the data faster than dropping it key by key would.
    let mut server = ManuallyDrop::new(Server::bind(config)?);
    server.engine().set_files(files);
    server.engine().host_info_mut().allocator = allocator;
    server.engine().on_reconfigure(|old, new| {
        if new.max_clients() > old.max_clients() {
            require_descriptors(new)?;
        }
        logging::follow_level(new);
        logging::report_ignored(old, new);
        Ok(())
    });
    #[cfg(unix)]
    stop_on_signals(server.stopper())?;
    let _pid_file = PidFile::write(&pid_path);
    let place = server.addresses().first().map(|address| format!(" on {address}"));
    log::info!("Ruddle {VERSION} (pid {}) is starting{}", process::id(), place.unwrap_or_default());
    server.run_then(|| {
        #[cfg(unix)]
        service.announce_ready();
    })?;
    #[cfg(unix)]
    service.announce_end();
    log::info!("Shut down");
    Ok(())
}

/// Is removed when it is dropped.
struct PidFile(PathBuf);

impl PidFile {
    /// A failure stops nothing: stock config files name a folder that only root may write to.
    fn write(path: &str) -> Option<Self> {
        let path = std::path::absolute(path).ok()?;
        let written = fs::write(&path, format!("{}\n", process::id()));
        written
            .inspect_err(|error| log::warn!("Cannot write the pidfile {path:?}: {error}"))
            .ok()?;
        Some(Self(path))
    }
}

impl Drop for PidFile {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.0);
    }
}

/// Raises the limit on open files towards what `maxclients` needs. Returns how many clients fit.
fn make_room_for_clients(config: &Config) -> io::Result<u64> {
    // Each further thread has a poll and a waker.
    let reserved = RESERVED_DESCRIPTORS + 2 * (config.io_threads() as u64 - 1);
    let limit = rlimit::increase_nofile_limit(config.max_clients() as u64 + reserved)?;
    Ok(limit.saturating_sub(reserved).max(1))
}

fn fit_descriptor_limit(config: &mut Config) -> Outcome {
    let room = make_room_for_clients(config)?;
    if room < config.max_clients() as u64 {
        log::warn!("maxclients is lowered to {room}, to suit the limit on open files");
        config.set("maxclients", &room.to_string())?;
    }
    Ok(())
}

fn require_descriptors(config: &Config) -> Result<(), ConfigError> {
    let cause = match make_room_for_clients(config) {
        Ok(room) if room >= config.max_clients() as u64 => return Ok(()),
        Ok(room) => format!(
            "The operating system is not able to handle the specified number of clients, try with \
             {room}"
        ),
        Err(error) => error.to_string(),
    };
    Err(ConfigError::new("maxclients", cause))
}

#[cfg(unix)]
fn stop_on_signals(stopper: crate::Stopper) -> io::Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM};
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    std::thread::spawn(move || signals.forever().try_for_each(|_| stopper.stop()));
    Ok(())
}

/// By a handler, which the programs that a sentinel starts do not inherit.
#[cfg(unix)]
fn ignore(signal: std::ffi::c_int) -> io::Result<()> {
    let unread = std::sync::Arc::new(false.into());
    signal_hook::flag::register(signal, unread).map(drop)
}
