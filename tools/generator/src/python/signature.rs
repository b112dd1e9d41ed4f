//! The source of one method, in each of the forms that its result takes.

use super::parameter::Parameter;

/// All three run the same code, so only the first has bodies. The others are stubs.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Plain,
    Awaited,
    Queued,
}

pub struct Method {
    pub name: String,
    pub parameters: Vec<Parameter>,
    /// A type, or `A if PARAMETER else B`.
    pub result: String,
    pub docstring: String,
    pub body: String,
}

impl Method {
    /// `pipeline` is the type that a queued method returns.
    pub fn source(&self, form: Form, pipeline: &str) -> String {
        let line = |parameters: &[Parameter], result: &str| {
            let listed: String = parameters.iter().map(|one| format!(", {one}")).collect();
            let result = if form == Form::Awaited { &format!("Later[{result}]") } else { result };
            format!("    def {}(self{listed}) -> {result}:", self.name)
        };
        let overloads = if form == Form::Queued { Vec::new() } else { self.overloads() };
        let overload = |(parameters, result): &(Vec<Parameter>, String)| {
            format!("    @overload\n{}", line(parameters, result))
        };
        let mut heads: Vec<_> = overloads.iter().map(overload).collect();
        match form {
            Form::Queued => heads.push(line(&self.parameters, pipeline)),
            _ if heads.is_empty() => heads.push(line(&self.parameters, &self.result)),
            Form::Plain => heads.push(line(&self.parameters, "Any")),
            Form::Awaited => {}
        }
        let body = if form == Form::Plain { &format!("        {}\n", self.body) } else { "" };
        format!("\n{}\n{}{body}", heads.join(" ...\n"), self.docstring)
    }

    /// The parameter left out, the parameter given, and then any value of it.
    fn overloads(&self) -> Vec<(Vec<Parameter>, String)> {
        let Some((given, rest)) = self.result.split_once(" if ") else { return Vec::new() };
        let (name, absent) = rest.split_once(" else ").expect("an `if` has an `else`");
        let at = self.parameters.iter().position(|one| one.name == name);
        let at = at.unwrap_or_else(|| panic!("{} has no parameter {name}", self.name));
        let deciding = &self.parameters[at];
        let annotation = deciding.annotation.as_deref().unwrap_or_default();
        let (off, on) = match deciding.is_flag() {
            true => (annotation.replace("bool", "Literal[False]"), "Literal[True]"),
            false => ("None".to_owned(), annotation.trim_end_matches(" | None")),
        };

        let mut without = self.parameters.clone();
        without[at].annotation = Some(off);
        let mut with = self.parameters.clone();
        (with[at].annotation, with[at].default) = (Some(on.to_owned()), None);
        let earlier = &self.parameters[..at];
        if earlier.iter().any(|one| one.default.is_some())
            && !earlier.iter().any(Parameter::is_starred)
        {
            with.insert(at, Parameter::parse("*"));
        }
        let mut either: Vec<_> = alternatives(given).filter(|one| *one != "None").collect();
        either.extend(alternatives(absent).filter(|one| !alternatives(given).any(|it| it == *one)));
        either.extend(alternatives(given).filter(|one| *one == "None"));
        vec![
            (without, absent.to_owned()),
            (with, given.to_owned()),
            (self.parameters.clone(), either.join(" | ")),
        ]
    }
}

/// Splits a union at the bars that are outside brackets.
fn alternatives(union: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let is_bar = move |sign| {
        depth += i32::from(sign == '[') - i32::from(sign == ']');
        sign == '|' && depth == 0
    };
    union.split(is_bar).map(str::trim)
}
