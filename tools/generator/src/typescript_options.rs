//! The type of the options of the npm package's `open`.

use std::fmt::Write;

use ruddle_core::Config;

use crate::typescript::camel_case;

const INTRODUCTION: &str = "// `make docs` writes this file from the table of settings.

/** Settings of redis.conf, under their own names or in camel case: `hashMaxListpackEntries`. */
export interface Options {
";

/// The groups and the settings that only a server has a use for.
const SERVERS_ONLY: &[&str] = &[
    "Network",
    "TLS",
    "Replication",
    "Cluster",
    "logfile",
    "loglevel",
    "pidfile",
    "daemonize",
    "supervised",
    "aclfile",
    "dir",
];

pub fn interface() -> String {
    let mut text = String::from(INTRODUCTION);
    for (group, names, takes, summary) in Config::default().describe() {
        if SERVERS_ONLY.contains(&group) || SERVERS_ONLY.contains(&names[0]) {
            continue;
        }
        // A value from the environment is a string, whatever it stands for.
        let other = if takes.contains("`yes`") { "boolean" } else { "number | bigint" };
        writeln!(text, "  /** {} It takes: {takes}. */", summary.replace("*/", "*\\/")).unwrap();
        for name in names {
            let mut spellings = vec![camel_case(name)];
            spellings.extend(name.contains('-').then(|| format!("\"{name}\"")));
            for spelling in spellings {
                writeln!(text, "  readonly {spelling}?: {other} | string | undefined;").unwrap();
            }
        }
    }
    text + "}\n"
}
