//! CLIENT KILL and its filters.

use crate::commands::args::{Keyword, Options, count_from};
use crate::commands::spec::*;
use crate::commands::{Args, Error, Outcome};
use crate::engine::client::Client;
use crate::engine::link::LinkRole;
use crate::engine::{Builtin, ClientId, Engine, Now};
use crate::text::parse_int;

pub const ROWS: &[Row<Builtin>] = &[command("client|kill", -3, super::client::FLAGS | ADMIN)
    .syntax(
        "(address|(ID client-id:int|TYPE (NORMAL|MASTER|REPLICA|PUBSUB)|USER username|\
         ADDR address|LADDR address|SKIPME (YES|NO)|MAXAGE seconds:int)...)",
    )
    .summary("Closes the connections that meet every filter.")
    .run(kill)];

#[derive(Clone, Copy, PartialEq)]
pub enum ClientType {
    Normal,
    PubSub,
    Link(LinkRole),
}

impl ClientType {
    pub fn parse(name: &[u8]) -> Outcome<Self> {
        match &*Keyword::new(name) {
            "NORMAL" => Ok(Self::Normal),
            "PUBSUB" => Ok(Self::PubSub),
            "MASTER" => Ok(Self::Link(LinkRole::Primary)),
            "REPLICA" | "SLAVE" => Ok(Self::Link(LinkRole::Replica)),
            _ => Err(Error::quoting("ERR Unknown client type '", name, "'")),
        }
    }

    pub fn of(client: &Client) -> Self {
        match &client.link {
            Some(link) => Self::Link(link.role),
            None if client.subscriptions.is_active() => Self::PubSub,
            None => Self::Normal,
        }
    }
}

#[derive(Default)]
struct Filter<'a> {
    number: Option<usize>,
    client_type: Option<ClientType>,
    address: Option<&'a [u8]>,
    local_address: Option<&'a [u8]>,
    user_name: Option<&'a [u8]>,
    min_age_seconds: u64,
    includes_caller: bool,
}

impl<'a> Filter<'a> {
    fn parse(args: Args<'a>, engine: &Engine) -> Outcome<Self> {
        let mut filter = Self::default();
        let mut options = Options::new(args);
        while let Some(option) = options.keyword() {
            let value = options.value()?;
            match (&*option, &*Keyword::new(value)) {
                ("ID", _) => {
                    let refusal = Error::fixed("ERR client-id should be greater than 0");
                    filter.number = Some(count_from(value, 1, refusal)?);
                }
                ("MAXAGE", _) => filter.min_age_seconds = parse_age(value)?,
                ("TYPE", _) => filter.client_type = Some(ClientType::parse(value)?),
                ("ADDR", _) => filter.address = Some(value),
                ("LADDR", _) => filter.local_address = Some(value),
                ("USER", _) if engine.has_user(value) => filter.user_name = Some(value),
                ("USER", _) => return Err(Error::quoting("ERR No such user '", value, "'")),
                ("SKIPME", "YES") => filter.includes_caller = false,
                ("SKIPME", "NO") => filter.includes_caller = true,
                _ => return Err(Error::SYNTAX),
            }
        }
        Ok(filter)
    }

    fn matches(&self, client: &Client, caller: ClientId, now: Now) -> bool {
        !client.is_gone()
            && (self.includes_caller || client.id != caller)
            && self.number.is_none_or(|number| number as u64 == client.id.number())
            && self.client_type.is_none_or(|wanted| wanted == ClientType::of(client))
            && self.address.is_none_or(|address| address == client.peer.address.as_bytes())
            && self.local_address.is_none_or(|local| local == client.peer.local_address.as_bytes())
            && self.user_name.is_none_or(|name| name == client.login.user_name())
            && now.seconds_since(client.connected) >= self.min_age_seconds
    }
}

fn parse_age(argument: &[u8]) -> Outcome<u64> {
    match parse_int(argument) {
        Some(age @ 1..) => Ok(age as u64),
        Some(_) => Err(Error::fixed("ERR maxage should be greater than 0")),
        None => Err(Error::fixed("ERR maxage is not an integer or out of range")),
    }
}

fn kill(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let is_old_form = args.len() == 3;
    let filter = match is_old_form {
        true => Filter { address: Some(args[2]), includes_caller: true, ..Filter::default() },
        false => Filter::parse(&args[2..], engine)?,
    };
    let matching = engine.clients.iter().filter(|client| filter.matches(client, id, engine.now));
    let victims: Vec<_> = matching.map(|client| client.id).collect();
    match (is_old_form, victims.len()) {
        (true, 0) => return Err(Error::fixed("ERR No such client")),
        (true, _) => engine.clients[id].reply.ok(),
        (false, count) => engine.clients[id].reply.count(count),
    }
    victims.into_iter().for_each(|victim| engine.kill_client(victim, Some(id)));
    Ok(())
}
