//! The table of settings as Markdown, for docs/configuration.md.

use super::foreign::{Foreign, MODULE_PREFIXES, Rule};
use super::{Config, Setting};

pub fn manual(defaults: &Config) -> String {
    let mut page = String::new();
    for (title, settings) in defaults.groups().filter(|(_, settings)| !settings.is_empty()) {
        page += &format!("\n### {title}\n\n| setting | takes | default | what it does |\n");
        page += "|---|---|---|---|\n";
        page.extend(settings.iter().map(|setting| row(setting, defaults)));
    }
    page += "\n### Refused\n\n| directive | value | why |\n|---|---|---|\n";
    let mut ignored = Vec::new();
    for Foreign { name, default, rule } in Foreign::all() {
        let (value, reason) = match rule {
            Rule::Fixed(reason) => (format!("any but {}", code(default)), reason),
            Rule::Unless(word, reason) => (code(word), reason),
            Rule::Ignored | Rule::Anything => {
                ignored.push(code(name));
                continue;
            }
        };
        page += &format!("| `{name}` | {value} | {reason} |\n");
    }
    ignored.sort();
    let families = ignored.chunk_by(|left, right| left[..2] == right[..2]);
    let families: Vec<_> = families.map(|names| names.join(", ")).collect();
    let (names, prefixes) = (families.join(",\n"), MODULE_PREFIXES.map(code).join(", "));
    format!(
        "{page}\n### Ignored\n\n{names}.\n\nA file or a flag may also give a module's settings: \
         `MODULE.NAME`, and any name that begins with one of {prefixes}.\n"
    )
}

impl Config {
    /// For each setting that an option may give: its heading in the manual, its names, what it takes
    /// and its summary.
    #[doc(hidden)]
    pub fn describe(&self) -> Vec<(&'static str, Vec<&'static str>, String, &'static str)> {
        let all = self.groups().flat_map(|(title, rows)| rows.iter().map(move |row| (title, row)));
        all.filter(|(_, row)| !row.is_file_only)
            .map(|(title, row)| (title, row.names().collect(), (row.takes)(self), row.summary))
            .collect()
    }
}

fn row(setting: &Setting, defaults: &Config) -> String {
    let marks = [
        (setting.is_file_only, " *File or flag only.*"),
        (!setting.is_live, " *Start only.*"),
        (setting.is_protected, " *Protected.*"),
    ];
    let marks: String = marks.iter().filter(|(has, _)| *has).map(|(_, mark)| *mark).collect();
    let cells = [
        setting.names().map(code).collect::<Vec<_>>().join(", "),
        (setting.takes)(defaults),
        match setting.name {
            _ if setting.is_file_only => String::new(),
            // Its value comes of opening a folder.
            "appendonly" => "unset".into(),
            _ => code(&(setting.get)(defaults)),
        },
        format!("{}{marks}", setting.summary),
    ];
    format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "))
}

fn code(text: &str) -> String {
    format!("`{}`", if text.is_empty() { "\"\"" } else { text })
}
