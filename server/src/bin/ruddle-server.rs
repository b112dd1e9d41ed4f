//! The `ruddle-server` program.

use std::error::Error;
use std::process::ExitCode;

use ruddle_server::{Config, Server, VERSION, config_from_flags};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const USAGE: &str = "\
Usage: ruddle-server [--SETTING VALUE]...
       ruddle-server --help | --version

A Redis-compatible server. Settings have the names that redis.conf gives them.

Examples:
  ruddle-server                                 listen on port 6379, loopback only
  ruddle-server --port 6380 --bind 127.0.0.1";

/// Descriptors for listeners, the poll and the standard streams.
const RESERVED_DESCRIPTORS: u64 = 32;

fn main() -> ExitCode {
    let words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let words: Vec<String> = words.collect();
    match words.first().map(String::as_str) {
        Some("-h" | "--help") => println!("{USAGE}"),
        Some("-v" | "--version") => println!("Ruddle server v={VERSION}"),
        _ => {
            if let Err(error) = serve(&words) {
                eprintln!("ruddle-server: {error}");
                return ExitCode::FAILURE;
            }
        }
    }
    ExitCode::SUCCESS
}

fn serve(flags: &[String]) -> Result<(), Box<dyn Error>> {
    env_logger::Builder::new()
        .filter_level(log::LevelFilter::Info)
        .target(env_logger::Target::Stdout)
        .format_target(false)
        .init();
    let mut config = config_from_flags(flags)?;
    fit_descriptor_limit(&mut config)?;
    let mut server = Server::bind(config)?;
    #[cfg(unix)]
    stop_on_signals(server.stopper())?;
    let addresses: Vec<_> = server.addresses().iter().map(ToString::to_string).collect();
    log::info!("Ruddle {VERSION} keeps its data in memory only");
    log::info!("Ready to accept connections on {}", addresses.join(" and "));
    server.run()?;
    log::info!("Shutting down");
    // The system frees the data faster than dropping it key by key would.
    std::mem::forget(server);
    Ok(())
}

/// Raises the limit on open files to suit `maxclients`, or else lowers `maxclients` to suit it.
fn fit_descriptor_limit(config: &mut Config) -> Result<(), Box<dyn Error>> {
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
