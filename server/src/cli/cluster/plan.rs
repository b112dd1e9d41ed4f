//! Which node of a new cluster does what.

use std::ops::RangeInclusive;

use super::SLOTS;

#[derive(Debug, PartialEq)]
pub enum Role {
    Primary(RangeInclusive<usize>),
    /// Of the node that has this index.
    Replica(usize),
}

/// A role for each node, given its host. Primaries are spread over the hosts, and so are the copies
/// of each primary's data, so that losing a machine costs as little as it can.
pub fn roles(hosts: &[&str], primary_count: usize) -> Vec<Role> {
    let earlier_on_host = |node: usize| hosts[..node].iter().filter(|h| **h == hosts[node]).count();
    let mut spare: Vec<_> = (0..hosts.len()).collect();
    spare.sort_by_cached_key(|node| earlier_on_host(*node));
    let mut shards: Vec<_> = spare.drain(..primary_count).map(|primary| vec![primary]).collect();
    for (turn, node) in spare.into_iter().enumerate() {
        shards[turn % primary_count].push(node);
    }
    while swap_to_spread(&mut shards, hosts) {}

    let boundary = |shard: usize| (shard * SLOTS + primary_count / 2) / primary_count;
    let mut roles: Vec<_> = hosts.iter().map(|_| Role::Replica(0)).collect();
    for (index, shard) in shards.iter().enumerate() {
        shard.iter().for_each(|node| roles[*node] = Role::Replica(shard[0]));
        roles[shard[0]] = Role::Primary(boundary(index)..=boundary(index + 1) - 1);
    }
    roles
}

/// Exchanges replicas wherever that leaves fewer copies sharing a host. Returns whether it did.
fn swap_to_spread(shards: &mut [Vec<usize>], hosts: &[&str]) -> bool {
    let places = shards.iter().enumerate();
    let places: Vec<_> =
        places.flat_map(|(i, shard)| (1..shard.len()).map(move |j| (i, j))).collect();
    let neighbours = |shard: &[usize], place: usize, node: usize| {
        let others = shard.iter().enumerate().filter(|(other, _)| *other != place);
        others.filter(|(_, other)| hosts[**other] == hosts[node]).count()
    };
    let mut has_swapped = false;
    for &(a, i) in &places {
        for &(b, j) in places.iter().filter(|(b, _)| *b > a) {
            let (x, y) = (shards[a][i], shards[b][j]);
            let cost = |x, y| neighbours(&shards[a], i, x) + neighbours(&shards[b], j, y);
            if cost(y, x) < cost(x, y) {
                (shards[a][i], shards[b][j]) = (y, x);
                has_swapped = true;
            }
        }
    }
    has_swapped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slots_are_split_as_redis_cli_splits_them() {
        let expected = [0..=5460, 5461..=10922, 10923..=16383].map(Role::Primary);
        assert_eq!(roles(&["a"; 3], 3), expected);
    }

    #[test]
    fn no_replica_shares_a_host_with_its_primary_if_that_can_be_avoided() {
        for hosts in [["a", "a", "b", "b", "c", "c"], ["a", "b", "c", "c", "b", "a"]] {
            let mut followed = Vec::new();
            for (node, role) in roles(&hosts, 3).into_iter().enumerate() {
                if let Role::Replica(primary) = role {
                    assert_ne!(hosts[node], hosts[primary]);
                    followed.push(hosts[primary]);
                }
            }
            followed.sort();
            assert_eq!(followed, ["a", "b", "c"]);
        }
    }
}
