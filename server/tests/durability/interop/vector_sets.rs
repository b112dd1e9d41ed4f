//! Vector sets move to and from Redis 8.8 with their graphs.

use fastrand::Rng;
use ruddle_core::Reply;

use super::{REDIS_88, reference};
use crate::support::{Client, Server, folder};

/// Each key, with what goes before and after the vector in its VADD. With so low an M, Redis gives
/// some nodes more links than M allows.
const SETS: [(&str, &str, &str); 4] = [
    ("bytes", "", "M 4"),
    ("bits", "", "BIN"),
    ("floats", "", "NOQUANT SETATTR {}"),
    ("reduced", "REDUCE 9", "Q8"),
];

const DEBUG: &[&str] = &["--enable-debug-command", "local"];

fn vector(rng: &mut Rng) -> String {
    (0..20).fold("VALUES 20".into(), |text, _| format!("{text} {}", rng.f32() - 0.5))
}

fn churn(server: &Server, rng: &mut Rng) {
    let mut client = server.connect();
    for (key, before, after) in SETS {
        for _ in 0..1_000 {
            let name = rng.u32(..1_200);
            client.run(&match rng.u8(..5) {
                0 => format!("VREM {key} {name}"),
                _ => format!("VADD {key} {before} {} {name} {after}", vector(rng)),
            });
        }
    }
}

fn items(reply: Reply) -> Vec<Reply> {
    let Reply::Array(items) = reply else { panic!("{reply}") };
    items
}

fn texts(reply: Reply) -> Vec<String> {
    let mut texts: Vec<_> = items(reply).iter().map(Reply::to_string).collect();
    texts.sort();
    texts
}

/// Every element's vector, attributes and links.
fn contents(server: &Server) -> Vec<String> {
    let (mut client, mut lines) = (server.connect(), Vec::new());
    for (key, ..) in SETS {
        for name in texts(client.run(&format!("VRANGE {key} - +"))) {
            let mut ask = |command| client.run(&format!("{command} {key} {name}"));
            let links: Vec<_> = items(ask("VLINKS")).into_iter().map(texts).collect();
            lines.push(format!("{key} {name} {} {} {links:?}", ask("VEMB"), ask("VGETATTR")));
        }
    }
    lines.push(client.run("DEBUG DIGEST").to_string());
    lines
}

/// The share of the ten nearest that the graph leads to.
fn recall(client: &mut Client, key: &str, rng: &mut Rng) -> f64 {
    let found = (0..30).map(|_| {
        let query = format!("VSIM {key} {} EF 60", vector(rng));
        let truth = texts(client.run(&format!("{query} TRUTH")));
        texts(client.run(&query)).iter().filter(|name| truth.contains(name)).count()
    });
    found.sum::<usize>() as f64 / 300.0
}

#[test]
#[ignore = "needs Redis 8.8"]
fn each_side_loads_the_graph_of_the_other_and_builds_on_it() {
    let (folder, rng) = (folder(), &mut Rng::with_seed(1));
    let mut expected = Vec::new();
    for is_redis in [true, false, true, false] {
        let server = match is_redis {
            true => reference(REDIS_88, folder.path(), DEBUG),
            false => Server::open(folder.path(), DEBUG),
        };
        let found = if expected.is_empty() { Vec::new() } else { contents(&server) };
        assert_eq!(found.len(), expected.len());
        found.iter().zip(&expected).for_each(|(found, expected)| assert_eq!(found, expected));
        churn(&server, rng);
        for key in ["floats", "reduced"] {
            assert!(recall(&mut server.connect(), key, rng) > 0.95, "{key}, Redis: {is_redis}");
        }
        expected = contents(&server);
        server.shut_down();
    }
}
