//! A method's parameters: as `habits.txt` writes them, or else as the grammar suggests.

use std::fmt;

use super::slots::Slot;

#[derive(Clone)]
pub struct Parameter {
    /// With its star, if it has one.
    pub name: String,
    pub annotation: Option<String>,
    pub default: Option<String>,
    /// The option that it gives, if the grammar has one of this name.
    pub keyword: String,
}

impl Parameter {
    pub fn parse(text: &str) -> Self {
        let split = |text: &str, sign| match text.split_once(sign) {
            Some((before, after)) => (before.trim().to_owned(), Some(after.trim().to_owned())),
            None => (text.trim().to_owned(), None),
        };
        let (text, keyword) = split(text, '@');
        let (text, default) = split(&text, '=');
        let (name, annotation) = split(&text, ':');
        let is_flag = matches!(default.as_deref(), Some("False" | "True"));
        let keyword = keyword.unwrap_or_else(|| name.trim_start_matches('_').to_uppercase());
        Self { name, annotation: annotation.or(is_flag.then(|| "bool".into())), default, keyword }
    }

    pub fn is_starred(&self) -> bool {
        self.name.starts_with('*')
    }

    pub fn is_flag(&self) -> bool {
        self.annotation.as_ref().is_some_and(|annotation| annotation.starts_with("bool"))
    }

    pub fn defaults_to_none(&self) -> bool {
        self.default.as_deref() == Some("None")
    }

    /// Gives it a type, unless it has one or is the lone star before those that go only by name.
    pub fn infer(&mut self, annotation: &str) {
        if self.name == "*" {
            return;
        }
        let or_none = if self.defaults_to_none() { " | None" } else { "" };
        self.annotation.get_or_insert_with(|| format!("{annotation}{or_none}"));
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.name)?;
        self.annotation.iter().try_for_each(|annotation| write!(out, ": {annotation}"))?;
        self.default.iter().try_for_each(|default| write!(out, " = {default}"))
    }
}

/// Splits at the commas that are outside brackets. A lone `/` is an empty list.
pub fn parse_list(text: &str) -> Vec<Parameter> {
    let mut depth = 0;
    let is_separator = |sign| {
        depth += i32::from(sign == '[') - i32::from(sign == ']');
        sign == ',' && depth == 0
    };
    text.split(is_separator).filter(|piece| *piece != "/").map(Parameter::parse).collect()
}

/// `None` if the grammar gives no clear names, as when two values have the same.
pub fn derive(slots: &[Slot]) -> Option<Vec<Parameter>> {
    let identifier = |name: &str| match name.to_lowercase().replace('-', "_") {
        name if name == "key" => "name".to_owned(),
        name if ["async", "from", "in", "not"].contains(&&*name) => name + "_",
        name => name,
    };
    let (mut required, mut optional) = (Vec::new(), Vec::new());
    for slot in slots {
        match slot {
            Slot::Literal(_) | Slot::Count => {}
            Slot::One { value, is_optional: false } => required.push(identifier(value.name)),
            Slot::One { value, .. } => optional.push(identifier(value.name) + "=None"),
            Slot::Many(value) => required.push(format!("*{}s", identifier(value.name))),
            Slot::Pairs { .. } => required.push("mapping".into()),
            Slot::Flags { is_optional: false, .. } => required.push("mode".into()),
            Slot::Flags { keywords, .. } => optional
                .extend(keywords.iter().map(|word| format!("{}=False@{word}", identifier(word)))),
            Slot::Option { keyword, values, .. } if values.len() == 1 => {
                optional.push(format!("{}=None@{keyword}", identifier(keyword)));
            }
            Slot::Option { .. } | Slot::Rest => return None,
        }
    }
    let all: Vec<_> = required.iter().chain(&optional).map(|text| Parameter::parse(text)).collect();
    let clash = |one: &Parameter, other: &Parameter| {
        one.name == other.name || one.is_starred() && other.is_starred()
    };
    let is_clear = |(at, one): (usize, &Parameter)| {
        one.name.ends_with(|last: char| last.is_alphanumeric() || last == '_')
            && !all[..at].iter().any(|other| clash(one, other))
    };
    all.iter().enumerate().all(is_clear).then_some(all)
}
