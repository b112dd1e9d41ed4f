//! Finding the keys of a request, for what has to do so for every request.

use super::Command;
use crate::commands::Args;
use crate::commands::spec::MOVABLE_KEYS;

impl Command {
    /// Calls `visit` with each key or shard channel of a request.
    #[inline]
    pub(crate) fn for_each_key<'a>(&self, args: Args<'a>, mut visit: impl FnMut(&'a [u8])) {
        let keys = self.key_range;
        if self.spec.flags & MOVABLE_KEYS != 0 {
            // A request that does not fit its command is left to that command to refuse.
            self.spec.find_keys(args).into_iter().flatten().for_each(|(at, _)| visit(args[at]));
        } else if keys.first != 0 {
            let last = if keys.last < 0 { args.len() as isize + keys.last } else { keys.last };
            let keys = args.iter().take(last as usize + 1).skip(keys.first).step_by(keys.step);
            keys.for_each(|key| visit(key));
        }
    }
}
