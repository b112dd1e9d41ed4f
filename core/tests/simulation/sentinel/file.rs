//! Reading sentinel.conf, and writing it back.

use ruddle_core::{Peer, split_words};

use super::*;

const ID: &str = "sentinel myid 0123456789012345678901234567890123456789";

fn files_with(text: &str) -> TextFiles {
    let files = TextFiles::default();
    files.replace(CONFIG_FILE, text.as_bytes()).unwrap();
    files
}

fn try_start(files: &TextFiles) -> Result<Engine, String> {
    start(files.clone(), 1, Now::new(0, 0))
}

/// Starts a sentinel, and returns its replies.
fn replies(files: &TextFiles, commands: &[&str]) -> Vec<String> {
    let mut engine = try_start(files).unwrap();
    let mut run = |command: &&str| {
        let (client, words) =
            (engine.connect(Peer::embedded()), split_words(command.as_bytes()).unwrap());
        engine.handle_command(client, &words.iter().map(Vec::as_slice).collect::<Vec<_>>());
        Reply::read(&mut engine.output(client)).unwrap().to_string()
    };
    commands.iter().map(&mut run).collect()
}

fn text_of(files: &TextFiles) -> String {
    String::from_utf8(files.read(CONFIG_FILE).unwrap()).unwrap()
}

#[test]
fn lines_stay_where_and_as_they_were_typed() {
    let typed = format!(
        "\u{feff}SENTINEL  Parallel-Syncs m 1\nport 1\n# Ours\nsentinel monitor m 10.0.0.1 6379 2\n\n\
         sentinel auth-user m ann\n\tsentinel known-slave m 10.0.0.2 6379\n{ID}\n"
    );
    for line_end in ["\n", "\r\n"] {
        let files = files_with(&typed.replace('\n', line_end));
        replies(&files, &[]);
        assert_eq!(text_of(&files), typed.replace('\n', line_end));
        replies(&files, &[r#"SENTINEL SET m quorum 3 auth-user "" auth-pass "a \"b\nport 2""#]);
        let edited = typed.replace("6379 2", "6379 3").replace("sentinel auth-user m ann\n", "");
        let expected = edited + "sentinel auth-pass m \"a \\\"b\\nport 2\"\n";
        assert_eq!(text_of(&files), expected.replace('\n', line_end));
    }
}

#[test]
fn a_password_in_an_included_file_stays_there() {
    let text = format!("port 1\ninclude /secret\nsentinel monitor m 10.0.0.1 6379 2\n{ID}\n");
    let files = files_with(&text);
    files.replace("/secret", b"sentinel auth-pass m secret").unwrap();
    replies(&files, &["SENTINEL FLUSHCONFIG"]);
    assert_eq!(text_of(&files), text);
}

#[test]
fn users_and_the_log_level_are_saved_too() {
    let files = files_with("rename-command sentinel guard");
    replies(&files, &["ACL SETUSER ann +sentinel|masters", "GUARD CONFIG SET loglevel warning"]);
    let found = replies(&files, &["ACL DRYRUN ann guard masters", "GUARD CONFIG GET log*"]);
    assert!(found[0] == "OK" && found[1].contains("warning"), "{found:?}");
    assert!(text_of(&files).contains("\nport 26379\n"));
}

#[test]
fn a_fault_stops_the_start_with_its_cause_and_changes_nothing() {
    let monitor = "sentinel monitor m 10.0.0.1 6379 2";
    let cases = [
        (
            "sentinel monitor n 10.0.0.1 6379",
            "line 2: 'sentinel': 'monitor' is no option, or has the wrong number",
        ),
        (
            "sentinel monitor n 10.0.0.1 6379 0",
            "line 2: 'sentinel': monitor: argument must be between 1 and",
        ),
        ("sentinel monitor n 10.0.0.1 70000 1", "\"70000\" is not a port"),
        ("sentinel monitor n db 6379 1", "a name needs 'sentinel resolve-hostnames yes'"),
        ("sentinel failover-timeout m 5 # ms", "(a comment needs a line of its own)"),
        ("sentinel failover-timeout M 5", "master 'M': there is no 'sentinel monitor' line for it"),
        ("sentinel notification-script m /absent", "\"/absent\" is missing, or not executable"),
        ("sentinel myid short", "a sentinel's id is 40 letters and digits"),
        ("replicaof 10.0.0.1 6379", "'replicaof' and 'cluster-enabled' must go"),
        ("include /other", "'sentinel monitor n' will change, so it can't be in an included file"),
        (monitor, "line 2: 'sentinel': monitor: Duplicate master name."),
    ];
    for (line, cause) in cases {
        let text = format!("{monitor}\n{line}");
        let files = files_with(&text);
        files.replace("/other", monitor.replace(" m ", " n ").as_bytes()).unwrap();
        let error = try_start(&files).err().expect(line);
        assert!(error.contains(cause), "{error}");
        assert_eq!(text_of(&files), text);
    }
}

#[test]
fn the_files_of_earlier_releases_and_of_redis_are_read() {
    let fixtures = [
        include_str!("../../../../server/tests/fixtures/0.1.0/sentinel.conf"),
        include_str!("written-by-redis.conf"),
    ];
    for text in fixtures {
        let files = files_with(text);
        let found = replies(&files, &["SENTINEL MASTER orders", "SENTINEL MYID", "INFO sentinel"]);
        let facts = [r#""config-epoch": "1""#, r#""down-after-milliseconds": "60000""#];
        assert!(
            facts.iter().all(|fact| found[0].replace("\", \"", "\": \"").contains(fact)),
            "{found:?}"
        );
        assert!(text.contains(&format!("sentinel myid {}", found[1].trim_matches('"'))));
        assert!(found[2].contains("address=127.0.0.1:7002,slaves=2,sentinels=3"), "{found:?}");
        assert_eq!(text_of(&files), text);
    }
}
