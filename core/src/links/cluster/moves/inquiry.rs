//! Asking a destination some questions, in ordinary commands, on a connection of their own.

use std::mem;

use super::Step;
use super::channel::{Channel, unexpected};
use crate::commands::Args;
use crate::engine::{Engine, LinkRole};
use crate::links::cluster::Cluster;
use crate::links::cluster::node::NodeId;
use crate::resp::Reply;

const MIN_PATIENCE_MS: u64 = 1000;

pub struct Inquiry {
    pub channel: Channel,
    pub node: NodeId,
    questions: usize,
    /// The first is that to the login.
    replies: Vec<Reply>,
}

impl Inquiry {
    pub fn begin(
        cluster: &Cluster,
        engine: &mut Engine,
        node: NodeId,
        questions: &[Args],
    ) -> Step<Self> {
        let mut channel = Channel::dial(cluster, engine, node, LinkRole::Internal)?;
        questions.iter().for_each(|question| channel.request(engine, question));
        Ok(Self { channel, node, questions: questions.len(), replies: Vec::new() })
    }

    /// The answers, once all have come. The caller closes the channel.
    pub fn answers(&mut self, engine: &Engine) -> Step<Option<Vec<Reply>>> {
        while self.replies.len() <= self.questions {
            match self.channel.take_reply()? {
                Some(refusal @ Reply::Error(_)) => return Err(unexpected(&refusal)),
                Some(reply) => self.replies.push(reply),
                None => {
                    let patience_ms = MIN_PATIENCE_MS.max(engine.config.cluster.timeout_ms / 2);
                    let is_late = self.channel.heard_ms + patience_ms < engine.now.monotonic_ms();
                    return if is_late { Err("The other node is silent".into()) } else { Ok(None) };
                }
            }
        }
        Ok(Some(mem::take(&mut self.replies).split_off(1)))
    }
}
