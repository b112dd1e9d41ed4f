//! CLIENT TRACKING.

use crate::support::check;

#[test]
fn a_reader_is_told_once_however_the_key_changes() {
    check(
        r#"
        @ann CLIENT TRACKING ON => OK
        @ann MGET a b c => [nil, nil, nil]
        SET a 1 PX 100 => OK
        SET a 2 PX 100 => OK
        @ann => >["invalidate", ["a"]]
        @ann GET a => "2"
        +200ms
        @ann => >["invalidate", ["a"]]
        EVAL "redis.call('SET', 'b', 1)" 0 => nil
        @ann => >["invalidate", ["b"]]
        FLUSHALL => OK
        @ann => >["invalidate", nil]
        SET c 1 => OK
        @ann =>
        "#,
    );
}

#[test]
fn eviction_renaming_and_a_field_that_expires_invalidate() {
    check(
        r#"
        HSET h f v g w => 2
        HPEXPIRE h 100 FIELDS 1 f => [1]
        @ann CLIENT TRACKING ON => OK
        @ann HGET h f => "v"
        +200ms
        @ann => >["invalidate", ["h"]]
        @ann EXISTS new => 0
        RENAME h new => OK
        @ann => >["invalidate", ["new"]]
        @ann EXISTS new => 1
        CONFIG SET maxmemory-policy allkeys-random maxmemory 1 => OK
        +1ms
        @ann => >["invalidate", ["new"]]
        "#,
    );
}

#[test]
fn swapping_databases_invalidates_everything() {
    check(
        r#"
        SET k v => OK
        @ann CLIENT TRACKING ON => OK
        @ann GET k => "v"
        SWAPDB 0 1 => OK
        @ann => >["invalidate", nil]
        "#,
    );
}

#[test]
fn a_clients_own_write_is_told_after_the_reply_or_under_noloop_never() {
    check(
        r#"
        CLIENT TRACKING ON => OK
        MULTI => OK
        GET k => QUEUED
        SET k v => QUEUED
        PING => QUEUED
        EXEC => [nil, OK, PONG]; >["invalidate", ["k"]]
        CLIENT TRACKING ON NOLOOP => OK
        GET k => "v"
        SET k w => OK
        "#,
    );
}

#[test]
fn opting_in_or_out_covers_the_next_command() {
    check(
        r#"
        @ann CLIENT TRACKING ON OPTIN => OK
        @bob CLIENT TRACKING ON OPTOUT => OK
        @ann CLIENT CACHING YES => OK
        @bob CLIENT CACHING NO => OK
        @ann GET a => nil
        @bob GET a => nil
        @ann GET b => nil
        @bob GET b => nil
        MSET a 1 b 2 => OK
        @ann => >["invalidate", ["a"]]
        @bob => >["invalidate", ["b"]]
        @ann CLIENT CACHING NO => (error) ERR CLIENT CACHING NO is only valid when tracking is enabled in OPTOUT mode.
        "#,
    );
}

#[test]
fn a_broadcast_has_one_message_for_each_prefix() {
    check(
        r#"
        @ann CLIENT TRACKING ON BCAST PREFIX user: PREFIX job => OK
        @bob CLIENT TRACKING ON BCAST PREFIX user:1 => OK
        MSET user:1 a user:2 b other c job d => OK
        @ann => >["invalidate", ["job"]]; >["invalidate", ["user:1", "user:2"]]
        @bob => >["invalidate", ["user:1"]]
        @bob CLIENT TRACKING ON BCAST PREFIX u => (error) ERR Prefix 'u' overlaps with an existing prefix 'user:1'. Prefixes for a single client must not overlap.
        @bob CLIENT TRACKINGINFO => {"flags": ~["on", "bcast"], "redirect": 0, "prefixes": ["user:1"]}
        @bob RESET => RESET
        DEL user:1 => 1
        @bob CLIENT GETREDIR => -1
        "#,
    );
}

#[test]
fn a_redirection_reaches_a_subscriber_until_it_breaks() {
    check(
        r#"
        @ear HELLO 2 => ["server", "redis", "version", "8.8.0", "proto", 2, "id", 1, "mode", "standalone", "role", "master", "modules", […]]
        @ear SUBSCRIBE __redis__:invalidate => ["subscribe", "__redis__:invalidate", 1]
        @ann CLIENT TRACKING ON REDIRECT 9 => (error) ERR The client ID you want redirect to does not exist
        @ann CLIENT TRACKING ON REDIRECT 1 => OK
        @ann MGET a b => [nil, nil]
        SET a 1 => OK
        @ear => ["message", "__redis__:invalidate", ["a"]]
        CLIENT KILL ID 1 => 1
        SET b 1 => OK
        @ann => >["tracking-redir-broken", 1]
        "#,
    );
}

#[test]
fn a_full_table_invalidates_what_it_forgets() {
    check(
        r#"
        CONFIG SET tracking-table-max-keys 2 => OK
        @ann CLIENT TRACKING ON => OK
        @ann MGET a b c => [nil, nil, nil]; >["invalidate", ["a"]]
        CONFIG SET tracking-table-max-keys 1 => OK
        @ann => >["invalidate", ["b"]]
        "#,
    );
}
