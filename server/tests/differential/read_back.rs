//! The end of an episode: every key is read from Redis, from Ruddle, and from a second engine that
//! has been given nothing but Ruddle's effects log.

use ruddle_core::{Peer, Reply};

use crate::agreement::{agree, leaves, strings};
use crate::episode::{Checked, Episode};
use crate::nodes::{Frame, Request, about, request};

impl Episode {
    pub fn compare_data(&mut self) -> Checked {
        let source = self.replica.engine.connect(Peer::replay());
        self.replica.engine.handle_input(source, self.ruddle.engine.effects());
        let has_error =
            |frame: &Frame| leaves(&frame.reply).iter().any(|leaf| matches!(leaf, Reply::Error(_)));
        if let Some(frame) = self.replica.drain(source).into_iter().find(has_error) {
            return Err(self.difference("effects", &Vec::new(), "the replica", "", frame));
        }
        for db in 0..16 {
            self.read_back("select", request(&format!("SELECT {db}")))?;
            for key in strings(&self.read_back("keys", request("KEYS *"))?) {
                self.read_key(&key)?;
            }
        }
        Ok(())
    }

    fn read_key(&mut self, key: &[u8]) -> Checked<Reply> {
        self.compare("object|encoding", &about("OBJECT ENCODING", key, ""))?;
        let mut read = |command: &str, after: &str| {
            self.read_back(command, about(&command.replace('|', " "), key, after))
        };
        read("pexpiretime", "")?;
        match read("type", "")?.to_string().as_str() {
            "string" => read("get", ""),
            "list" => read("lrange", "0 -1"),
            "set" => read("smembers", ""),
            "zset" => read("zrange", "0 -1 WITHSCORES"),
            "stream" => read("xinfo|stream", "FULL COUNT 0"),
            "array" => read("arinfo", "").and(read("arscan", "0 18446744073709551614")),
            "vectorset" => {
                for element in strings(&read("vrange", "- +")?) {
                    for command in ["vemb", "vgetattr"] {
                        self.read_back(command, vec![command.into(), key.into(), element.clone()])?;
                    }
                }
                self.read_back("vinfo", about("VINFO", key, ""))
            }
            "hash" => {
                read("hgetall", "")?;
                let fields = strings(&read("hkeys", "")?);
                let start = about("HPEXPIRETIME", key, &format!("FIELDS {}", fields.len()));
                self.read_back("hpexpiretime", [start, fields].concat())
            }
            other => panic!("no way to read back a {other}"),
        }
    }

    fn read_back(&mut self, command: &str, request: Request) -> Checked<Reply> {
        self.compare(command, &request)?;
        let allowance = self.leveler.allowance(&mut self.ruddle, command, &request);
        let (ours, copy) = (self.ruddle.call(&request), self.replica.call(&request));
        if !agree(allowance, &ours, &copy) {
            return Err(self.difference(command, &request, "the replica", ours, copy));
        }
        Ok(ours.reply)
    }
}
