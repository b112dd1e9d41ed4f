//! Checking a request wherever one can start: on arrival, in EXEC, in a script, and when a blocked
//! one is retried. Rules may have changed between the first check and the others.

use super::log::{Place, Reason};
use super::selector::Denial;
use super::user::User;
use crate::commands::args::Keyword;
use crate::commands::spec::NO_AUTH;
use crate::commands::{Args, Error, Outcome};
use crate::engine::{ClientId, Command, Engine};

const NOT_LOGGED_IN: Error = Error::fixed("NOAUTH Authentication required.");

impl Engine {
    /// As [`Engine::admit`], for a client whose login is limited.
    #[inline(never)]
    pub(in crate::engine) fn admit_limited(
        &mut self,
        id: ClientId,
        command: Option<&'static Command>,
        args: Args,
    ) -> Outcome<&'static Command> {
        if let Some(command) = command.filter(|command| command.spec.accepts(args.len())) {
            // ACL LOG shows the client with this command.
            self.clients[id].last_command = Some(command);
            self.authorize(id, command, args)?;
        }
        self.admit(id, command, args)
    }

    fn authorize(&mut self, id: ClientId, command: &Command, args: Args) -> Outcome {
        let client = &self.clients[id];
        if !client.login.is_limited() {
            return Ok(());
        }
        let place = if client.transaction.is_some() { Place::Transaction } else { Place::TopLevel };
        self.check_request(id, command, args, place, refusal)?;
        match place {
            // EXEC will look, and fail only this command.
            Place::Transaction => Ok(()),
            _ => self.check_sort_patterns(id, command, args),
        }
    }

    /// For a blocked command that is about to be retried. If false, the client has had its error.
    pub(in crate::engine) fn reauthorize(
        &mut self,
        id: ClientId,
        command: &Command,
        args: Args,
    ) -> bool {
        let outcome = self.authorize(id, command, args);
        outcome.inspect_err(|error| self.reject(id, Some(command), error)).is_ok()
    }

    /// For a queued command that EXEC is about to run. If false, the client has had its error.
    #[inline]
    pub(in crate::engine) fn reauthorize_queued(
        &mut self,
        id: ClientId,
        command: &Command,
        args: Args,
    ) -> bool {
        if !self.clients[id].login.is_limited() {
            return true;
        }
        self.check_request(id, command, args, Place::Transaction, refusal_in_exec)
            .and_then(|()| self.check_sort_patterns(id, command, args))
            .inspect_err(|error| self.reply_error(id, error.text()))
            .is_ok()
    }

    /// For a command that the running script calls, on behalf of its own caller.
    #[inline]
    pub(in crate::engine) fn authorize_in_script(
        &mut self,
        command: &Command,
        args: Args,
    ) -> Outcome {
        let caller = self.scripts.caller.filter(|&id| self.clients[id].login.is_limited());
        let Some(id) = caller else { return Ok(()) };
        self.check_request(id, command, args, Place::Script, refusal_in_script)?;
        self.check_sort_patterns(id, command, args)
    }

    /// What `redis.acl_check_cmd` asks. Nothing is logged.
    pub(in crate::engine) fn script_may_run(&self, command: &Command, args: Args) -> bool {
        let user = self.scripts.caller.and_then(|id| self.clients[id].login.user.as_ref());
        user.is_none_or(|user| user.check(command, args).is_ok())
    }

    fn check_request(
        &mut self,
        id: ClientId,
        command: &Command,
        args: Args,
        place: Place,
        refuse: fn(Denial, &User, &Command) -> Error,
    ) -> Outcome {
        let login = &self.clients[id].login;
        let Some(user) = login.user.as_ref().filter(|_| !login.is_locked()) else {
            return if command.spec.flags & NO_AUTH == 0 { Err(NOT_LOGGED_IN) } else { Ok(()) };
        };
        let Err(denial) = user.check(command, args) else { return Ok(()) };
        let (reason, object) = match denial {
            Denial::Command => (Reason::Command, command.name().as_bytes()),
            Denial::Key(at) => (Reason::Key, args[at]),
            Denial::Channel(at) => (Reason::Channel, args[at]),
        };
        let user = user.clone();
        self.log_denial(id, reason, place, object, &user.name);
        Err(refuse(denial, &user, command))
    }

    /// The keys that BY and GET name depend on the data, so they need leave to read any key.
    fn check_sort_patterns(&self, id: ClientId, command: &Command, args: Args) -> Outcome {
        let ("sort" | "sort_ro", Some(user)) = (command.name(), &self.clients[id].login.user)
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
