//! The arguments of MIGRATE.

use crate::commands::args::{Keyword, Options, int};
use crate::commands::spec::{ACCESS, DELETE, RW};
use crate::commands::{Args, Error, Outcome};
use crate::config::replication::{Address, parse_host};

const DEFAULT_TIMEOUT_MS: u64 = 1000;
const FIRST_OPTION: usize = 6;

pub struct Request {
    /// `None` if it is not one that could be dialled.
    pub target: Option<Address>,
    pub target_db: i64,
    pub timeout_ms: u64,
    pub keeps_keys: bool,
    pub replaces: bool,
    /// The arguments of AUTH, if it is to be sent.
    pub credentials: Vec<Box<[u8]>>,
    /// In order, and each once.
    pub keys: Vec<Box<[u8]>>,
}

impl Request {
    pub fn parse(args: Args) -> Outcome<Self> {
        let (mut keeps_keys, mut replaces, mut credentials) = (false, false, Vec::new());
        let (mut keys, mut options) = (&args[3..4], Options::new(&args[FIRST_OPTION..]));
        while let Some(option) = options.keyword() {
            match &*option {
                "COPY" => keeps_keys = true,
                "REPLACE" => replaces = true,
                "AUTH" => credentials = vec![options.value()?.into()],
                "AUTH2" => credentials = vec![options.value()?.into(), options.value()?.into()],
                "KEYS" if args[3].is_empty() => keys = std::mem::take(&mut options.rest),
                "KEYS" => {
                    return Err(Error::fixed(
                        "ERR When using MIGRATE KEYS option, the key argument must be set to the \
                         empty string",
                    ));
                }
                _ => return Err(Error::SYNTAX),
            }
        }
        let timeout_ms = u64::try_from(int(args[5])?).ok().filter(|&ms| ms > 0);
        let (timeout_ms, target_db) = (timeout_ms.unwrap_or(DEFAULT_TIMEOUT_MS), int(args[4])?);
        let port = int(args[2]).ok().and_then(|port| port.try_into().ok());
        let target =
            parse_host(args[1]).zip(port).map(|(host, port)| Address { host: host.into(), port });
        let mut keys: Vec<Box<[u8]>> = keys.iter().map(|&key| key.into()).collect();
        keys.sort_unstable();
        keys.dedup();
        Ok(Self { target, target_db, timeout_ms, keeps_keys, replaces, credentials, keys })
    }
}

pub fn find_keys(args: Args) -> Vec<(usize, u32)> {
    let (mut at, mut keys) = (FIRST_OPTION, 3..4);
    while let Some(option) = args.get(at) {
        at += match &*Keyword::new(option) {
            "AUTH" => 2,
            "AUTH2" => 3,
            "KEYS" => {
                keys = if args[3].is_empty() { at + 1..args.len() } else { 0..0 };
                break;
            }
            _ => 1,
        };
    }
    keys.map(|at| (at, RW | ACCESS | DELETE)).collect()
}
