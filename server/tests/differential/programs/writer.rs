//! Writes a program by the grammar, and keeps track of what is in scope.

use fastrand::Rng;

use super::grammar::{Block, Guard, Piece, Production, RULES};
use super::tree::Node;

/// What the statements at some place may do.
#[derive(Clone, Copy, Default)]
struct Place {
    is_in_loop: bool,
    may_return: bool,
    spends: bool,
    has_varargs: bool,
    may_yield: bool,
    /// How many blocks are around it.
    nesting: u32,
    /// The deeper, the likelier a shallow production.
    depth: u32,
}

pub struct Writer {
    rng: Rng,
    place: Place,
    /// The names in scope, innermost last. Each begins with its type's letter.
    variables: Vec<String>,
    counters: u32,
    /// When these are used up, only shallow productions are chosen.
    productions_left: u32,
    /// One space in this many becomes another gap.
    gap_rarity: u32,
}

/// A rule's first production, if that is fixed text.
pub fn plainest(rule: &'static str) -> Option<Node> {
    let production = &RULES[rule].productions[0];
    let part = |piece: &Piece| match piece {
        Piece::Text(text) => Some(Node::text(text)),
        Piece::Gap => Some(Node::text(" ")),
        Piece::Rule { name, needs } => Some(Node { needs: *needs, ..plainest(name)? }),
        _ => None,
    };
    let parts = production.pieces.iter().map(part).collect::<Option<_>>()?;
    Some(Node { binding: production.binding, ..Node::of(parts) })
}

impl Writer {
    pub fn write(rule: &'static str, rng: &mut Rng) -> Node {
        let mut writer = Self {
            place: Place { spends: true, has_varargs: true, ..Place::default() },
            variables: Vec::new(),
            counters: 0,
            productions_left: rng.u32(100..1000),
            gap_rarity: rng.u32(4..60),
            rng: rng.fork(),
        };
        writer.expand(rule)
    }

    fn expand(&mut self, name: &'static str) -> Node {
        let rule = RULES.get(name).unwrap_or_else(|| panic!("there is no rule {name}"));
        self.productions_left = self.productions_left.saturating_sub(1);
        let is_deep = self.productions_left == 0 || self.rng.u32(..5) < self.place.depth;
        let must_be_shallow = rule.has_shallow && is_deep;
        let fits = |it: &&Production| (it.is_shallow || !must_be_shallow) && self.allows(it);
        let choices: Vec<_> = rule.productions.iter().filter(fits).collect();
        let mut ticket = self.rng.u32(..choices.iter().map(|it| it.weight).sum::<u32>());
        let is_drawn =
            |it: &&Production| ticket.checked_sub(it.weight).map(|n| ticket = n).is_none();
        let production = choices.into_iter().find(is_drawn).unwrap();

        let outer = self.place;
        self.place.depth += u32::from(rule.has_shallow && !production.is_shallow);
        self.place.may_yield |= name == "coroutine_function";
        let parts = self.fill(production);
        self.place = outer;
        Node { rule: Some(name), binding: production.binding, ..Node::of(parts) }
    }

    fn allows(&self, production: &Production) -> bool {
        let is_in_place = production.guard.is_none_or(|guard| match guard {
            Guard::Loop => self.place.is_in_loop,
            Guard::Returns => self.place.may_return,
            Guard::Spends => self.place.spends,
            Guard::Varargs => self.place.has_varargs,
            Guard::Yields => self.place.may_yield,
        });
        let is_at_hand = |piece: &Piece| match *piece {
            Piece::Variable(kind) => self.variables.iter().any(|name| name.starts_with(kind)),
            _ => true,
        };
        is_in_place && production.pieces.iter().all(is_at_hand)
    }

    fn fill(&mut self, production: &Production) -> Vec<Node> {
        let (outer_place, outer_variables) = (self.place, self.variables.len());
        let (mut named, mut unborn, mut lasting) = (Vec::new(), Vec::new(), Vec::new());
        let mut parts = Vec::new();
        for piece in &production.pieces {
            parts.push(match *piece {
                Piece::Text(ref text) => Node::text(text),
                Piece::Gap if self.rng.u32(..self.gap_rarity) == 0 => self.expand("gap"),
                Piece::Gap => Node::text(" "),
                Piece::Rule { name, needs } => Node { needs, ..self.expand(name) },
                Piece::Repeat { name, least, most } => {
                    let count = self.rng.usize(least..=most);
                    let one = |at| Node { is_optional: at > 0 || least == 0, ..self.expand(name) };
                    Node::of((0..count).map(one).collect())
                }
                Piece::Block { kind, is_closed } => {
                    let own = unborn.len();
                    self.variables.append(&mut unborn);
                    let before = self.variables.len();
                    let block = self.block(kind, before - own);
                    if kind == Block::Body {
                        self.place = outer_place;
                        self.variables.truncate(before - own);
                    } else if is_closed {
                        self.variables.truncate(before);
                    }
                    block
                }
                Piece::Variable(kind) => {
                    named.push(self.variable(kind));
                    Node::text(&named[named.len() - 1])
                }
                Piece::NewVariable { kind, outlasts } => {
                    let name = self.new_name(kind);
                    named.push(name.clone());
                    unborn.push(name.clone());
                    lasting.extend(outlasts.then(|| name.clone()));
                    Node::text(name)
                }
                Piece::SameVariable(index) => Node::text(&named[index]),
                Piece::Function { has_varargs, spends } => {
                    let (is_in_loop, may_return) = (false, false);
                    self.place =
                        Place { has_varargs, spends, is_in_loop, may_return, ..self.place };
                    continue;
                }
            });
        }
        if production.is_scope {
            self.variables.truncate(outer_variables);
        }
        self.variables.append(&mut lasting);
        parts
    }

    /// Mostly a recent one.
    fn variable(&mut self, kind: char) -> String {
        let all: Vec<_> = self.variables.iter().filter(|name| name.starts_with(kind)).collect();
        all[self.rng.usize(..all.len()).max(self.rng.usize(..all.len()))].clone()
    }

    /// Names recur, so that they shadow each other. A counter must not be shadowed.
    fn new_name(&mut self, kind: char) -> String {
        self.counters += u32::from(kind == 'i');
        format!("{kind}{}", if kind == 'i' { self.counters } else { self.rng.u32(1..=9) })
    }

    /// Statements, then mostly a look at the variables from `first_own` on, and perhaps a way out.
    fn block(&mut self, kind: Block, first_own: usize) -> Node {
        let outer = self.place;
        self.place.is_in_loop |= kind == Block::Loop;
        self.place.may_return |= kind == Block::Body;
        self.place.depth = outer.nesting;
        self.place.nesting += 1;
        let most = match outer.nesting {
            _ if self.productions_left == 0 => 1,
            0 => 10,
            1 => 4,
            _ => 2,
        };
        let mut lines = Vec::new();
        for _ in 0..self.rng.u32(most / 4..=most) {
            let statement = self.expand("statement");
            let end = Node::text(["\n", "\n", " ", "; "][self.rng.usize(..4)]);
            lines.push(Node::of(vec![statement, end]).optional());
        }
        if self.rng.u8(..4) > 0 {
            lines.extend(self.look_at(first_own));
        }
        let (word, values) = match self.rng.u8(..12) {
            _ if kind == Block::Steps => ("", None),
            0 if self.place.is_in_loop => ("break", None),
            1 if self.place.may_return => ("return ", Some(self.expand("arguments"))),
            2.. if kind == Block::Body => ("return ", Some(self.expand("values"))),
            _ => ("", None),
        };
        lines.push(Node::of([Node::text(word)].into_iter().chain(values).collect()).optional());
        self.place = outer;
        Node { rule: Some("statement"), ..Node::of(lines) }
    }

    /// Shows the variables now, or through a closure when their scope has ended.
    fn look_at(&mut self, first: usize) -> Option<Node> {
        let names = self.variables.get(first..).filter(|names| !names.is_empty())?;
        let [open, close] = match self.rng.u8(..if self.place.is_in_loop { 2 } else { 8 }) {
            0 => ["keep(function() return 0", " end) "],
            _ => ["see(0", ") "],
        };
        let listed = names.iter().rev().take(12).map(|it| Node::text(format!(", {it}")).optional());
        let parts = vec![Node::text(open), Node::of(listed.collect()), Node::text(close)];
        Some(Node::of(parts).optional())
    }
}
