//! A program as a tree, which can be spelled and shrunk.

/// How tightly an expression holds together. Arithmetic is one class, since operands that regroup
/// still give a number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub enum Binding {
    #[default]
    Or,
    And,
    Comparison,
    Concat,
    Arithmetic,
    Unary,
    Literal,
    /// Can be called or indexed as it is.
    Prefix,
}

/// Its `text`, then its `parts`.
#[derive(Clone, Default)]
pub struct Node {
    pub text: String,
    pub parts: Vec<Node>,
    /// Any node of the same rule may take its place.
    pub rule: Option<&'static str>,
    pub is_optional: bool,
    /// `None` if its parts answer for it.
    pub binding: Option<Binding>,
    /// With a looser binding than this, it is put in parentheses.
    pub needs: Binding,
}

impl Node {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn of(parts: Vec<Self>) -> Self {
        Self { parts, ..Self::default() }
    }

    pub fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    pub fn source(&self) -> String {
        let mut source = String::new();
        self.spell(Binding::Or, &mut source);
        source
    }

    fn spell(&self, inherited: Binding, out: &mut String) {
        let needs = self.needs.max(inherited);
        let is_loose = self.binding.is_some_and(|binding| binding < needs);
        out.extend(is_loose.then_some('('));
        out.push_str(&self.text);
        for part in &self.parts {
            part.spell(if self.binding.is_none() { needs } else { Binding::Or }, out);
        }
        out.extend(is_loose.then_some(')'));
    }

    /// Makes the program as short as single changes can while it `still_fails`.
    pub fn shrink(
        &mut self,
        plainest: &dyn Fn(&'static str) -> Option<Self>,
        still_fails: &mut dyn FnMut(&str) -> bool,
    ) {
        while self.shrink_at(&mut Vec::new(), plainest, still_fails) {}
    }

    /// Says whether anything at or below `path` became shorter.
    fn shrink_at(
        &mut self,
        path: &mut Vec<usize>,
        plainest: &dyn Fn(&'static str) -> Option<Self>,
        still_fails: &mut dyn FnMut(&str) -> bool,
    ) -> bool {
        let mut has_shrunk = false;
        for candidate in self.at(path).simpler(plainest) {
            let original = std::mem::replace(self.at(path), candidate);
            has_shrunk = still_fails(&self.source());
            if has_shrunk {
                break;
            }
            *self.at(path) = original;
        }
        for index in 0..self.at(path).parts.len() {
            path.push(index);
            has_shrunk |= self.shrink_at(path, plainest, still_fails);
            path.pop();
        }
        has_shrunk
    }

    fn at(&mut self, path: &[usize]) -> &mut Self {
        path.iter().fold(self, |node, &index| &mut node.parts[index])
    }

    fn simpler(&self, plainest: &dyn Fn(&'static str) -> Option<Self>) -> Vec<Self> {
        let mut found = Vec::from_iter(self.is_optional.then(Self::default));
        if let Some(rule) = self.rule {
            found.extend(plainest(rule));
            self.nearest_of(rule, &mut found);
        }
        let weight = |node: &Self| {
            let source = node.source();
            source.len() + source.matches(['\r', '\n']).count()
        };
        let placed = found.into_iter().map(|node| Self { needs: self.needs, ..node });
        placed.filter(|node| weight(node) < weight(self)).collect()
    }

    fn nearest_of(&self, rule: &str, found: &mut Vec<Self>) {
        for part in &self.parts {
            if part.rule == Some(rule) {
                found.push(part.clone());
            } else {
                part.nearest_of(rule, found);
            }
        }
    }
}
