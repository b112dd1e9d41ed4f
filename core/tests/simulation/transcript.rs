//! Scenarios that are written out, with the replies that they expect.

use std::collections::BTreeMap;

use ruddle_core::Reply;

use crate::world::World;

/// Enough for a handshake and a small snapshot, in a world that has not been roughened.
const SETTLING_MS: u64 = 20;

impl World {
    /// Runs lines such as these. 20 ms pass after each command.
    ///
    /// ```text
    /// a SET k v; GET k => OK; "v"     a pipeline to a machine, where … stands for any text
    /// a/ann WAIT 1 0 =>               another client of it, which gets no reply yet
    /// a/ann => 1                      what has reached it since, and then `closed` if it is
    /// b info role => slave            a field of INFO
    /// +1500ms                         time passes
    /// !kill a                         or start, power, freeze, thaw, isolate, `reset a b`, heal
    /// ```
    #[track_caller]
    pub fn run(&mut self, transcript: &str) -> &mut Self {
        let mut clients = BTreeMap::new();
        for line in transcript.lines().map(str::trim).filter(|line| !line.is_empty()) {
            if let Some(ms) = line.strip_prefix('+').and_then(|rest| rest.strip_suffix("ms")) {
                self.advance(ms.parse().unwrap());
                continue;
            } else if let Some(fault) = line.strip_prefix('!') {
                self.inflict(fault);
                self.advance(SETTLING_MS);
                continue;
            }
            let (request, expected) = line.split_once("=>").expect("a line has an arrow");
            let (name, commands) = request.split_once(' ').expect("a line names a machine");
            let node = self.find(name.split('/').next().unwrap()).expect(name);
            let actual = if let Some(field) = commands.strip_prefix("info ") {
                self.info(node, "everything", field.trim()).unwrap_or_default()
            } else {
                let has_commands = !commands.trim().is_empty();
                let known = clients.get(name).copied();
                let client = known.filter(|&client| !has_commands || !self.is_closed(client));
                let client = client.unwrap_or_else(|| self.connect(node));
                clients.insert(name, client);
                let commands = commands.split("; ").filter(|_| has_commands);
                commands.for_each(|command| self.send(client, command));
                self.advance(SETTLING_MS);
                let replies = self.replies(client);
                let end = self.is_closed(client).then(|| "closed".into());
                replies.iter().map(Reply::to_string).chain(end).collect::<Vec<_>>().join("; ")
            };
            assert!(matches(expected.trim(), &actual), "\n  at: {line}\n got: {actual}");
        }
        self
    }

    fn inflict(&mut self, fault: &str) {
        let mut words = fault.split(' ');
        let name = words.next().unwrap();
        match (name, &words.map(|name| self.find(name).expect(name)).collect::<Vec<_>>()[..]) {
            ("start", &[node]) => self.start(node),
            ("kill", &[node]) => self.kill(node),
            ("power", &[node]) => self.cut_power(node),
            ("freeze" | "thaw", &[node]) => self.freeze(node, name == "freeze"),
            ("isolate", group) => self.isolate(group),
            ("reset", &[node, other]) => self.reset_connections(node, other),
            ("heal", []) => self.heal(),
            _ => panic!("no fault is called {fault}"),
        }
    }
}

fn matches(pattern: &str, text: &str) -> bool {
    let mut parts = pattern.split('…');
    let (first, last) = (parts.next().unwrap(), parts.next_back());
    let Some(last) = last else { return pattern == text };
    let middle = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    middle
        .and_then(|middle| parts.try_fold(middle, |rest, part| Some(rest.split_once(part)?.1)))
        .is_some()
}
