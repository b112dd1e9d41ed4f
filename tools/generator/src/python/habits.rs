//! Reads `habits.txt`, which opens with its own format.

/// One method's row. A column that is empty is derived from the grammar.
#[derive(Clone, Default)]
pub struct Habit {
    pub method: String,
    pub command: String,
    pub is_omitted: bool,
    pub parameters: String,
    pub result: String,
    pub shaper: String,
    pub words: String,
}

impl Habit {
    pub fn plain(command: &str) -> Self {
        Self { method: command.into(), command: command.into(), ..Self::default() }
    }
}

pub fn parse(table: &str) -> Vec<Habit> {
    let (mut abbreviations, mut habits) = (Vec::<(String, String)>::new(), Vec::new());
    let table = table.lines().collect::<Vec<_>>().join("\n").replace("\n  ", " ");
    for line in table.lines().filter(|line| !line.starts_with('#')) {
        let expand = |text: &str| {
            abbreviations
                .iter()
                .fold(text.to_owned(), |text, (name, long)| text.replace(name, long))
        };
        if let Some((name, long)) = line.split_once(' ').filter(|_| line.starts_with('$')) {
            abbreviations.push((name.into(), expand(long)));
            continue;
        }
        let line = expand(line);
        let mut columns = line.split(';').map(|column| column.trim().to_owned());
        let [methods, parameters, result, shaper, words] =
            std::array::from_fn(|_| columns.next().unwrap_or_default());
        let row = Habit { parameters, result, shaper, words, ..Habit::default() };
        habits.extend(methods.split_whitespace().map(|entry| {
            let name = entry.trim_start_matches('-');
            let (method, command) = name.split_once('=').unwrap_or((name, name));
            let is_omitted = name != entry;
            Habit { method: method.into(), command: command.into(), is_omitted, ..row.clone() }
        }));
    }
    habits
}
