//! Keeping strangers out while no password is set: protected mode, and a made-up password.

use super::ACL;
use crate::engine::{Engine, Peer};

const PORT_PASSWORD_DIGITS: usize = 32;

/// Clients recognise its start.
const PROTECTED: &str = "DENIED Redis is running in protected mode because protected mode is enabled \
    and no password is set for the default user. In this mode connections are only accepted from the \
    loopback interface. To accept others, set a password with 'requirepass'. If nobody untrusted can \
    reach this server, you can instead use 'protected-mode no', in the config file, as a flag, or by \
    CONFIG SET from the server's own machine.";

impl Engine {
    /// For a host that is about to open a TCP port to every user of its machine. Unless `default`
    /// has a password or `protected-mode` is off, this makes one up for such clients, and returns it.
    ///
    /// Every call gives the same one. It is asked whenever `default` has no password of its own, and
    /// never of embedded clients or those on a unix socket.
    pub fn guard_port(&mut self) -> Option<&str> {
        let access = &mut self.parts[ACL];
        if access.port_password.is_none() && self.config.access.is_protected {
            let digits = access.generator.hex_digits(PORT_PASSWORD_DIGITS);
            access.port_password = Some(digits.into_iter().map(char::from).collect());
        }
        access.port_password.as_deref().filter(|_| !access.default_user_has_password())
    }

    /// Whether [`Engine::guard_port`] would give a password.
    pub(crate) fn makes_up_port_password(&self) -> bool {
        self.config.access.is_protected && !self.parts[ACL].default_user_has_password()
    }

    /// The error for a peer that protected mode keeps out: any that is not known to be local.
    pub(super) fn protected_mode_refusal(&self, peer: &Peer) -> Option<&'static str> {
        let is_open_to_all = !self.parts[ACL].default_user_has_password();
        (self.config.access.is_protected && is_open_to_all && !peer.is_local()).then_some(PROTECTED)
    }
}
