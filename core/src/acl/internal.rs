//! The login of a cluster's other nodes, by the secret that they share on the bus.

use std::sync::Arc;

use super::password::PasswordHash;
use super::user::User;
use crate::commands::{Args, Error, Outcome};
use crate::engine::login::{Clearance, INTERNAL_USER, Login};
use crate::engine::{ClientId, Engine};

/// What moving slots takes, and no more. Redis allows such a connection everything.
const RULES: Args = &[b"on", b"+cluster|syncslots", b"+cluster|migration", b"+cluster|nodes"];

impl Engine {
    pub(super) fn log_in_as_node(&mut self, id: ClientId, password: PasswordHash) -> Outcome {
        let secret = self.cluster_secret().ok_or(Error::fixed(
            "ERR Cannot authenticate as an internal connection on non-cluster instances",
        ))?;
        let (config, is_right) = (&self.config.access, PasswordHash::of(secret) == password);
        let user = User::new(INTERNAL_USER, config).with_rules(RULES, config, self.table).ok();
        let wrong = Error::fixed("WRONGPASS invalid internal password");
        let (user, client) = (user.filter(|_| is_right).ok_or(wrong)?, &mut self.clients[id]);
        client.login = Login {
            user: Some(Arc::new(user)),
            is_authenticated: true,
            clearance: Clearance::Checked,
        };
        client.refresh_gates();
        Ok(())
    }
}
