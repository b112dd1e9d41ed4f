//! A method's docstring, from its command's summary and `meanings.txt`, which opens with its format.

use ruddle_core::Command;

use super::parameter::Parameter;

const MEANINGS: &str = include_str!("../../meanings.txt");

/// `method` has its group's prefix, as in `bf.add`.
pub fn write(method: &str, command: &Command, parameters: &[Parameter]) -> String {
    let name = command.name().replace('|', " ").to_uppercase();
    let mut text = format!("{}\n\nRuns `{}`.", command.summary(), command.usage());
    let named = parameters.iter().filter(|parameter| parameter.name != "*");
    for (position, parameter) in named.enumerate() {
        let bare = parameter.name.trim_start_matches('*');
        let meaning =
            meaning(bare, method).map_or_else(|| by_place(parameter, command), Into::into);
        let heading = if position == 0 { "\n\nArgs:" } else { "" };
        text += &format!("{heading}\n    {}: {meaning}", parameter.name);
    }
    let plain = format!("The reply of {name}.");
    text += &format!("\n\nReturns:\n    {}", meaning("return", method).unwrap_or(&plain));

    let text = text.trim_start().replace('\\', "\\\\").replace("\"\"\"", "'''");
    let indent =
        |line: &str| if line.is_empty() { "\n".into() } else { format!("        {line}\n") };
    format!("\"\"\"{text}\n\"\"\"").lines().map(indent).collect()
}

fn meaning(name: &str, method: &str) -> Option<&'static str> {
    let fits = |scope: &str| {
        scope.strip_suffix('*').map_or(scope == method, |prefix| method.starts_with(prefix))
    };
    MEANINGS.lines().rev().filter(|line| !line.starts_with('#')).find_map(|line| {
        let (subject, sentence) = line.split_once(": ")?;
        let (names, scopes) = subject.split_once(" in ").unwrap_or((subject, "*"));
        (names.split(' ').any(|one| one == name) && scopes.split(' ').any(fits)).then_some(sentence)
    })
}

fn by_place(parameter: &Parameter, command: &Command) -> String {
    let keyword = &parameter.keyword;
    let usage = command.usage();
    let is_keyword = usage.split(|sign: char| " []|()".contains(sign)).any(|word| word == keyword);
    match (is_keyword, parameter.is_flag()) {
        (true, true) => format!("Whether to send {keyword}."),
        (true, false) => format!("What follows {keyword}."),
        _ => format!("The command's {}.", parameter.name.trim_start_matches('*').replace('_', " ")),
    }
}
