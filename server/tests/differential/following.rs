//! Where chance, the clock or a C library makes a choice that stays in the data, Redis is made to
//! follow Ruddle's, so that the two can go on being compared.

use ruddle_core::Reply;

use crate::agreement::strings;
use crate::episode::{Checked, Episode, NEAR};
use crate::leveling::{FUTURE_MS, position};
use crate::nodes::{Frame, Request, about, request, unix_ms};

impl Episode {
    /// Redis's reply to a request that Ruddle has answered with `ours`.
    pub fn ask_redis(&mut self, command: &str, asked: &Request, ours: &Reply) -> Frame {
        let (chosen, mut altered) = (strings(ours), asked.clone());
        match (command, &chosen[..]) {
            ("spop", [_, ..]) => {
                altered[1] = b"scratch".to_vec();
                self.redis.call(&about("COPY", &asked[1], "scratch"));
                let theirs = self.redis.call(&altered);
                self.redis.call(&request("DEL scratch"));
                self.redis.call(&[about("SREM", &asked[1], ""), chosen].concat());
                self.forget_messages();
                return theirs;
            }
            ("xadd", [id]) if is_recent(id) => {
                let at = id_position(asked).filter(|&at| asked[at] == b"*");
                at.into_iter().for_each(|at| altered[at].clone_from(id));
            }
            _ => {}
        }
        self.redis.call(&altered)
    }

    /// Redis cannot be given the ID of an idempotent producer's entry, so both must come to the same.
    pub fn take_off_the_clock(&mut self, command: &str, asked: &Request) -> Checked {
        let has = |word| position(asked, word).is_some();
        if command == "xadd" && has("*") && (has("IDMP") || has("IDMPAUTO")) {
            self.compare("xadd", &about("XADD", &asked[1], &format!("{FUTURE_MS}-* name value")))?;
        }
        Ok(())
    }

    /// After STOREDIST, checks that the distances are close, and gives Redis ours.
    pub fn level_distances(&mut self, command: &str, asked: &Request, ours: &Reply) -> Checked {
        let (Some(at), Reply::Integer(1..)) = (position(asked, "STOREDIST"), ours) else {
            return Ok(());
        };
        let key = &asked[if command == "geosearchstore" { 1 } else { at + 1 }];
        for member in strings(&self.ruddle.call(&about("ZRANGE", key, "0 -1")).reply) {
            let asked = [about("ZSCORE", key, ""), vec![member.clone()]].concat();
            let [ours, theirs] = [self.ruddle.call(&asked), self.redis.call(&asked)]
                .map(|frame| frame.reply.to_string().trim_matches('"').parse().unwrap_or(f64::NAN));
            if !(ours == theirs || (ours - theirs).abs() <= theirs.abs() * 1e-12) {
                return Err(self.difference(command, &asked, "Redis", ours, theirs));
            }
            self.redis.call(&[about("ZADD", key, &ours.to_string()), vec![member]].concat());
        }
        self.forget_messages();
        Ok(())
    }
}

fn is_recent(id: &[u8]) -> bool {
    let ms = String::from_utf8_lossy(id).split('-').next().and_then(|ms| ms.parse::<i64>().ok());
    ms.is_some_and(|ms| ms.abs_diff(unix_ms()) < NEAR.as_millis() as u64)
}

/// Where the ID of an XADD is. Only the argument of an option can precede it and look like one.
fn id_position(xadd: &Request) -> Option<usize> {
    let is_id = |word: &[u8]| word == b"*" || word.first().is_some_and(u8::is_ascii_digit);
    let takes_value = |word: &[u8]| {
        let options = ["MAXLEN", "MINID", "LIMIT", "~", "="];
        options.iter().any(|option| word.eq_ignore_ascii_case(option.as_bytes()))
    };
    (2..xadd.len()).find(|&at| is_id(&xadd[at]) && !takes_value(&xadd[at - 1]))
}
