//! What one method takes and sends, by matching its parameters to the slots of its command's grammar.

use std::collections::VecDeque;

use ruddle_core::Command;

use super::docstring;
use super::habits::Habit;
use super::parameter::{self, Parameter};
use super::signature::Method;
use super::slots::{self, Slot, Value};

/// `name` has its group's prefix, as in `bf.add`.
pub fn describe(name: &str, command: &Command, habit: &Habit) -> Method {
    let slots = slots::flatten(&command.arguments(), false);
    let parameters = match &*habit.parameters {
        "" if !habit.words.is_empty() => Some(Vec::new()),
        "" => parameter::derive(&slots),
        written => Some(parameter::parse_list(written)),
    };
    let (mut parameters, words) = match parameters {
        None => (parameter::parse_list("*args"), vec!["*args".into()]),
        Some(parameters) if !habit.words.is_empty() => (parameters, vec![habit.words.clone()]),
        Some(mut parameters) => {
            let words = Matcher::new(&slots, &mut parameters, &habit.shaper).words(&slots);
            (parameters, words.unwrap_or_else(|| panic!("{name} does not fit its grammar")))
        }
    };
    for parameter in &mut parameters {
        parameter.infer(if parameter.name == "keys" { "Key | Iterable[Key]" } else { "Value" });
    }

    let or =
        |text: &str, otherwise: &str| if text.is_empty() { otherwise } else { text }.to_owned();
    let (result, shaper) = (or(&habit.result, "Any"), or(&habit.shaper, "None"));
    let names = command.name().split('|').map(|part| format!("{:?}", part.to_uppercase()));
    let words = names.chain(words).collect::<Vec<_>>().join(", ");
    let body = match habit.words.strip_prefix('@') {
        Some(requests) => format!("return f.run_each(self._run, {shaper}, {requests})"),
        None => format!("return self._run({shaper}, {words})"),
    };
    Method {
        name: name.rsplit('.').next().unwrap_or(name).to_owned(),
        docstring: docstring::write(name, command, &parameters),
        body,
        parameters,
        result,
    }
}

struct Matcher<'a> {
    /// Parameters that give an option.
    by_keyword: Vec<&'a mut Parameter>,
    /// Parameters that fill the values, in order.
    in_order: VecDeque<&'a mut Parameter>,
    /// The grammar's last slot was a count that no parameter gives.
    owes_count: bool,
}

impl<'a> Matcher<'a> {
    fn new(slots: &[Slot], parameters: &'a mut [Parameter], shaper: &str) -> Self {
        let (by_keyword, mut in_order): (Vec<_>, Vec<_>) =
            parameters.iter_mut().partition(|parameter| {
                parameter.default.is_some()
                    && slots.iter().any(|slot| slot.has_keyword(&parameter.keyword))
            });
        // Some, such as score_cast_func, are for the reply alone.
        in_order.retain(|one| one.annotation.is_none() || !shaper.contains(&one.name));
        Self { by_keyword, in_order: in_order.into(), owes_count: false }
    }

    /// Python expressions for the words. `None` if a parameter or a required slot is left over.
    fn words(mut self, slots: &[Slot]) -> Option<Vec<String>> {
        let mut words = Vec::new();
        for slot in slots {
            match slot {
                Slot::Literal(keyword) => words.push(format!("{keyword:?}")),
                Slot::Flags { keywords, is_optional } => {
                    let flags: Vec<_> =
                        keywords.iter().filter_map(|word| self.flag(word)).collect();
                    if flags.is_empty() && !is_optional {
                        words.push(self.choice(keywords[0])?);
                    }
                    words.extend(flags);
                }
                Slot::Option { keyword, values, repeats } => {
                    words.extend(self.option(keyword, values, *repeats));
                }
                Slot::One { is_optional: true, .. } | Slot::Many(_) if self.in_order.is_empty() => {
                }
                Slot::One { value, .. } => {
                    let parameter = self.in_order.pop_front()?;
                    let word = converted(parameter, *value);
                    let is_omissible = parameter.defaults_to_none();
                    words.push(if is_omissible { format!("*w.given({word})") } else { word });
                }
                Slot::Count if self.in_order.front()?.name.replace('_', "") == "numkeys" => {
                    let parameter = self.in_order.pop_front()?;
                    parameter.infer("int");
                    words.push(parameter.name.clone());
                }
                Slot::Count => self.owes_count = true,
                Slot::Many(value) => {
                    let list = self.many(value.in_python().0)?;
                    words.push(self.spread(list, 1));
                }
                Slot::Pairs { is_reversed } => {
                    let parameter = self.in_order.pop_front()?;
                    parameter.infer("Fields");
                    let function = if *is_reversed { "reversed_pairs" } else { "pairs" };
                    words.push(self.spread(format!("w.{function}({})", parameter.name), 2));
                }
                Slot::Rest => return None,
            }
        }
        self.in_order.is_empty().then_some(words)
    }

    /// A parameter that is no bool holds the keyword itself.
    fn flag(&mut self, keyword: &str) -> Option<String> {
        let parameter = self.by_keyword.iter_mut().find(|one| one.keyword == keyword)?;
        parameter.infer("str");
        Some(match parameter.is_flag() {
            true => format!("*w.flag({keyword:?}, {})", parameter.name),
            false => format!("*w.given({})", parameter.name),
        })
    }

    fn choice(&mut self, first_keyword: &str) -> Option<String> {
        let parameter = self.in_order.pop_front()?;
        parameter.infer("str");
        let name = &parameter.name;
        Some(if parameter.defaults_to_none() {
            format!("{name} or {first_keyword:?}")
        } else {
            name.clone()
        })
    }

    fn option(&mut self, keyword: &str, values: &[Value], repeats: bool) -> Option<String> {
        let mut givers = self.by_keyword.iter_mut().filter(|one| one.keyword == keyword);
        let first = givers.next()?;
        if repeats {
            first.infer("Key | Iterable[Key]");
            return Some(format!("*w.each({keyword:?}, {})", first.name));
        }
        let word = converted(first, values[0]);
        Some(match givers.next() {
            None => format!("*w.option({keyword:?}, {word})"),
            Some(second) => {
                let other = converted(second, values[1]);
                format!("*w.together({keyword:?}, {}={word}, {}={other})", first.name, second.name)
            }
        })
    }

    /// From `*items`, from `items`, or from both as `items, *args`.
    fn many(&mut self, element: &str) -> Option<String> {
        let first = self.in_order.pop_front()?;
        if first.is_starred() {
            first.infer(element);
            return Some(first.name[1..].into());
        }
        first.infer(&format!("{element} | Iterable[{element}]"));
        let mut more = String::new();
        if self.in_order.front().is_some_and(|next| next.is_starred()) {
            let next = self.in_order.pop_front()?;
            next.infer(element);
            more = format!(", {}", next.name);
        }
        Some(format!("w.many({}{more})", first.name))
    }

    fn spread(&mut self, list: String, width: usize) -> String {
        match std::mem::take(&mut self.owes_count) {
            true => format!("*w.counted({list}, {width})"),
            false => format!("*{list}"),
        }
    }
}

fn converted(parameter: &mut Parameter, value: Value) -> String {
    let (annotation, function) = value.in_python();
    parameter.infer(annotation);
    function.map_or(parameter.name.clone(), |function| format!("w.{function}({})", parameter.name))
}
