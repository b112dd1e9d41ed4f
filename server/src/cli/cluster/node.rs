//! A connection to one node, on which an error reply is a failure.

use std::time::{Duration, Instant};

use super::view::View;
use super::{Access, Address};
use ruddle_core::cli::Value;

use crate::cli::failure::Failure;
use crate::cli::link::Link;

const REPLY_TIMEOUT: Duration = Duration::from_secs(30);

pub struct Node {
    pub address: Address,
    link: Link,
}

impl Node {
    pub fn connect(address: &Address, access: &Access) -> Result<Self, Failure> {
        let link = Link::connect(&address.target(access.tls.clone()))?;
        let mut node = Self { address: address.clone(), link };
        node.start_timeout();
        access.login.perform(&mut node.link)?;
        Ok(node)
    }

    /// A frozen node still accepts connections, and must not hang the check that would find it.
    fn start_timeout(&mut self) {
        let (start, address) = (Instant::now(), self.address.clone());
        self.link.watch = Box::new(move || match start.elapsed() < REPLY_TIMEOUT {
            true => Ok(()),
            false => Err(Failure::new(format!("[ERR] Node {address} does not answer."))),
        });
    }

    /// The reply as text, or nothing for a reply that is neither text nor a number.
    pub fn ask(&mut self, words: &[impl AsRef<str>]) -> Result<String, Failure> {
        self.start_timeout();
        self.link.send(&words.iter().map(|word| word.as_ref().as_bytes()).collect::<Vec<_>>())?;
        match self.link.receive()? {
            Value::Error(text) => {
                let (address, text) = (&self.address, String::from_utf8_lossy(&text));
                Err(Failure::new(format!("[ERR] Node {address} replied with error: {text}")))
            }
            Value::Status(text) | Value::Bulk(text) | Value::Verbatim(text) => {
                Ok(String::from_utf8_lossy(&text).into())
            }
            Value::Integer(number) => Ok(number.to_string()),
            _ => Ok(String::new()),
        }
    }

    pub fn view(&mut self) -> Result<View, Failure> {
        View::parse(&self.ask(&["CLUSTER", "NODES"])?).ok_or_else(|| {
            Failure::new(format!("[ERR] Node {} gave an unreadable CLUSTER NODES.", self.address))
        })
    }
}
