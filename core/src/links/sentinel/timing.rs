//! The protocol's periods, which `SENTINEL DEBUG` shows and changes.

use crate::config::sentinel::Rules;

macro_rules! timing {
    ($($(#[$doc:meta])* $field:ident $name:literal = $default:expr,)*) => {
        #[derive(Clone)]
        pub struct Timing {
            $($(#[$doc])* pub $field: u64,)*
        }

        impl Default for Timing {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl Timing {
            pub fn by_name(&mut self) -> Vec<(&'static str, &mut u64)> {
                vec![$(($name, &mut self.$field),)*]
            }
        }
    };
}

timing! {
    info_ms "INFO-PERIOD" = 10_000,
    ping_ms "PING-PERIOD" = 1000,
    /// Between questions to the other sentinels, while a primary seems down.
    ask_ms "ASK-PERIOD" = 1000,
    greeting_ms "PUBLISH-PERIOD" = 2000,
    default_down_after_ms "DEFAULT-DOWN-AFTER" = Rules::default().down_after_ms,
    default_failover_timeout_ms "DEFAULT-FAILOVER-TIMEOUT" = Rules::default().failover_timeout_ms,
    tilt_trigger_ms "TILT-TRIGGER" = 2000,
    tilt_ms "TILT-PERIOD" = 30_000,
    /// For a replica to show that it has taken the order to follow a new primary.
    obeying_ms "SLAVE-RECONF-TIMEOUT" = 10_000,
    /// How long a link is given before silence on it is a reason to make another.
    link_trial_ms "MIN-LINK-RECONNECT-PERIOD" = 15_000,
    election_ms "ELECTION-TIMEOUT" = 10_000,
    script_ms "SCRIPT-MAX-RUNTIME" = 60_000,
    script_retry_ms "SCRIPT-RETRY-DELAY" = 30_000,
}
