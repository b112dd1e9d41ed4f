//! What one node believes of its cluster: the reply to CLUSTER NODES.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::{Address, SLOTS};

pub struct View {
    /// The node whose view this is comes first.
    pub members: Vec<Member>,
}

pub struct Member {
    pub id: String,
    pub address: Address,
    pub bus_port: u16,
    flags: Vec<String>,
    pub primary: Option<String>,
    pub slots: Vec<RangeInclusive<usize>>,
    /// Slots that are being moved, each with "migrating" or "importing".
    pub open_slots: Vec<(usize, &'static str)>,
}

impl View {
    pub fn parse(text: &str) -> Option<Self> {
        let mut members = text.lines().map(Member::parse).collect::<Option<Vec<_>>>()?;
        members.sort_by_key(|member| !member.is("myself"));
        members.first()?.is("myself").then_some(Self { members })
    }

    pub fn myself(&self) -> &Member {
        &self.members[0]
    }

    /// Equal in two views that give each slot the same owner.
    pub fn ownership(&self) -> BTreeMap<&str, &[RangeInclusive<usize>]> {
        let owners = self.members.iter().filter(|member| !member.slots.is_empty());
        owners.map(|owner| (owner.id.as_str(), &owner.slots[..])).collect()
    }
}

impl Member {
    fn parse(line: &str) -> Option<Self> {
        let fields: Vec<_> = line.split(' ').collect();
        let [id, place, flags, primary, _, _, _, _, slots @ ..] = &fields[..] else { return None };
        let (address, bus_port) = place.split(',').next()?.split_once('@')?;
        let mut member = Self {
            id: id.to_string(),
            address: Address::parse(address)?,
            bus_port: bus_port.parse().ok()?,
            flags: flags.split(',').map(String::from).collect(),
            primary: (*primary != "-").then(|| primary.to_string()),
            slots: Vec::new(),
            open_slots: Vec::new(),
        };
        let slot = |text: &str| text.parse().ok().filter(|slot| *slot < SLOTS);
        for entry in slots {
            let (first, last) = entry.split_once('-').unwrap_or((entry, entry));
            match first.strip_prefix('[') {
                Some(open) if last.starts_with('>') => {
                    member.open_slots.push((slot(open)?, "migrating"));
                }
                Some(open) => member.open_slots.push((slot(open)?, "importing")),
                None => member.slots.push(slot(first)?..=slot(last)?),
            }
        }
        Some(member)
    }

    pub fn is(&self, flag: &str) -> bool {
        self.flags.iter().any(|set| set == flag)
    }

    pub fn owned(&self) -> impl Iterator<Item = usize> {
        self.slots.iter().cloned().flatten()
    }
}
