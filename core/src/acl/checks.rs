//! Checking a request wherever one can start: on arrival, in EXEC, in a script, and when a blocked
//! one is retried. Rules may have changed between the first check and the others.

use super::log::{Place, Reason};
use super::login::user_of;
use super::selector::Denial;
use super::user::User;
use crate::commands::args::Keyword;
use crate::commands::spec::NO_AUTH;
use crate::commands::{Args, Error, Outcome};
use crate::engine::gate::{Origin, Request};
use crate::engine::{ClientId, Command, Engine};

const NOT_LOGGED_IN: Error = Error::fixed("NOAUTH Authentication required.");

type Refuse = fn(Denial, &User, &Command) -> Error;

impl Engine {
    /// For a client whose login is limited.
    pub(super) fn authorize(&mut self, request: &Request) -> Outcome {
        let &Request { origin, id, command, args, .. } = request;
        let is_queued = self.clients[id].transaction.is_some();
        let (place, refuse): (_, Refuse) = match origin {
            Origin::Exec => (Place::Transaction, refusal_in_exec),
            Origin::Script { .. } => (Place::Script, refusal_in_script),
            _ if is_queued => (Place::Transaction, refusal),
            _ => (Place::TopLevel, refusal),
        };
        // ACL LOG shows a client with the command that it sent, which is noted only once admitted.
        let mut last = self.clients[id].last_command;
        if origin == Origin::Client {
            last = self.clients[id].last_command.replace(command);
        }
        let verdict = self.check_request(id, command, args, place, refuse);
        self.clients[id].last_command = last;
        verdict?;
        // EXEC will look at the patterns, and fail only this command.
        if is_queued { Ok(()) } else { self.check_sort_patterns(id, command, args) }
    }

    pub(super) fn permits(&self, id: ClientId, command: &Command, args: Args) -> bool {
        let user = user_of(&self.clients[id].login);
        user.is_none_or(|user| user.check(command, args).is_ok())
    }

    fn check_request(
        &mut self,
        id: ClientId,
        command: &Command,
        args: Args,
        place: Place,
        refuse: Refuse,
    ) -> Outcome {
        let login = &self.clients[id].login;
        let Some(user) = user_of(login).filter(|_| !login.is_locked()) else {
            return if command.spec.flags & NO_AUTH == 0 { Err(NOT_LOGGED_IN) } else { Ok(()) };
        };
        let Err(denial) = user.check(command, args) else { return Ok(()) };
        let (reason, object) = match denial {
            Denial::Command => (Reason::Command, command.name().as_bytes()),
            Denial::Key(at) => (Reason::Key, args[at]),
            Denial::Channel(at) => (Reason::Channel, args[at]),
        };
        let (name, refusal) = (user.name.clone(), refuse(denial, user, command));
        self.log_denial(id, reason, place, object, &name);
        Err(refusal)
    }

    /// The keys that BY and GET name depend on the data, so they need leave to read any key.
    fn check_sort_patterns(&self, id: ClientId, command: &Command, args: Args) -> Outcome {
        let ("sort" | "sort_ro", Some(user)) = (command.name(), user_of(&self.clients[id].login))
        else {
            return Ok(());
        };
        let mut selectors = user.all_selectors();
        if selectors
            .any(|selector| selector.reads_every_key() && selector.check(command, args).is_ok())
        {
            return Ok(());
        }
        let mut rest = &args[2..];
        while let [option, operand, after @ ..] = rest {
            rest = match &*Keyword::new(option) {
                "BY" if !operand.contains(&b'*') => after,
                "STORE" => after,
                name @ ("BY" | "GET") => {
                    return Err(Error::new(format!(
                        "ERR {name} option of SORT denied due to insufficient ACL permissions."
                    )));
                }
                _ => &rest[1..],
            };
        }
        Ok(())
    }
}

/// In full, as ACL DRYRUN gives it.
pub fn explain(denial: Denial, user: &User, command: &Command, args: Args) -> Vec<u8> {
    let (verb, object, noun): (&[u8], _, &[u8]) = match denial {
        Denial::Command => (b"run", command.name().as_bytes(), b"command"),
        Denial::Key(at) => (b"access", args[at], b"key"),
        Denial::Channel(at) => (b"access", args[at], b"channel"),
    };
    [b"User ", &*user.name, b" has no permissions to ", verb, b" the '", object, b"' ", noun]
        .concat()
}

fn explain_briefly(denial: Denial, user: &User, command: &Command) -> Vec<u8> {
    match denial {
        Denial::Command => explain(denial, user, command, &[]),
        Denial::Key(_) => b"No permissions to access a key".into(),
        Denial::Channel(_) => b"No permissions to access a channel".into(),
    }
}

fn refusal(denial: Denial, user: &User, command: &Command) -> Error {
    Error::quoting("NOPERM ", &explain_briefly(denial, user, command), "")
}

fn refusal_in_script(denial: Denial, user: &User, command: &Command) -> Error {
    Error::quoting("ERR ACL failure in script: ", &explain_briefly(denial, user, command), "")
}

fn refusal_in_exec(denial: Denial, _: &User, _: &Command) -> Error {
    let what = match denial {
        Denial::Command => "execute the command or subcommand",
        Denial::Key(_) => "touch the specified keys",
        Denial::Channel(_) => "access one of the channels used as arguments",
    };
    Error::new(format!(
        "NOPERM ACLs rules changed between the moment the transaction was accumulated and the EXEC \
         call. This command is no longer allowed for the following reason: no permission to {what}"
    ))
}
