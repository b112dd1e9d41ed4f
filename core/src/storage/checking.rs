//! Verifying files by loading them, and cutting a log off before its damage.

use super::folder::{self, MANIFEST_SUFFIX};
use super::job::{Action, Plan, list, perform, read, sync_folder, then};
use super::loading::{Loaded, Role, Source, load_in_order};
use super::step::{FileInfo, Step, StorageError};
use super::surveying::MAX_MANIFEST_BYTES;
use super::{Fallible, Phase, STORAGE};
use crate::engine::Engine;

const COPY_PIECE_BYTES: usize = 4 << 20;

/// What `--fix` may change.
pub struct Repairable {
    /// The log's files in order.
    files: Vec<String>,
    /// All in their folder.
    neighbours: Vec<FileInfo>,
}

impl Engine {
    pub(super) fn plan_check(&mut self, file: String, fix: bool) -> Plan {
        self.parts[STORAGE].phase = Phase::Loading;
        let (folder, name) = folder::split(&file);
        let owner = folder::parse_part_name(name).map_or(file.clone(), |(log, _)| {
            folder::join(folder, &format!("{log}{MANIFEST_SUFFIX}"))
        });
        let mut plan = Plan::from_iter(fix.then(|| perform(Step::Lock { file: owner })));
        let folder = folder.to_owned();
        plan.push(list(&folder, move |engine: &mut Engine, neighbours: Vec<FileInfo>| {
            if !file.ends_with(MANIFEST_SUFFIX) {
                let role = if file.ends_with(".rdb") { Role::Snapshot } else { Role::LastOfLog };
                return Ok(engine.check(vec![Source { file, role }], neighbours, fix));
            }
            let with_text = {
                let file = file.clone();
                move |engine: &mut Engine, text: Vec<u8>| {
                    let sources = engine.adopt_manifest(&file, &text, &neighbours)?;
                    Ok(engine.check(sources, neighbours, fix))
                }
            };
            Ok(vec![read(&file, 0, MAX_MANIFEST_BYTES, with_text)])
        }));
        plan
    }

    fn check(&mut self, sources: Vec<Source>, neighbours: Vec<FileInfo>, fix: bool) -> Plan {
        let files = sources.iter().map(|source| source.file.clone()).collect();
        self.job().repairable = fix.then_some(Repairable { files, neighbours });
        vec![load_in_order(sources, |engine: &mut Engine, files: Vec<Loaded>| {
            engine.report_loading();
            let torn = files.iter().find(|file| file.ending.len < file.len);
            let repair = engine.job().repairable.take().zip(torn);
            Ok(repair.map_or(Plan::new(), |(log, torn)| log.cut(&torn.file, torn.ending.len)))
        })]
    }

    /// Goes on with a repair, if that was asked for and can mend `error`.
    pub(super) fn repair_or_fail(&mut self, error: StorageError) -> Fallible<Plan> {
        let Some((log, len)) =
            self.job().repairable.take().zip(self.parts[STORAGE].loaded.sound_len)
        else {
            return Err(error);
        };
        self.parts[STORAGE].warn(error.clone().without_advice().to_string());
        Ok(log.cut(error.file(), len))
    }
}

impl Repairable {
    /// Ends the log at `len` in `file`. Later files are emptied first, so that an interrupted repair
    /// leaves the damage, rather than a log with a gap in it.
    fn cut(&self, file: &str, len: u64) -> Plan {
        let has_bytes = |file: &&String| self.find(file).is_some_and(|info| info.len > 0);
        let later = self.files.iter().rev().take_while(|later| *later != file).filter(has_bytes);
        let cuts = later.map(|later| (later.as_str(), 0)).chain([(file, len)]);
        cuts.flat_map(|(file, len)| self.truncate_after_copy(file, len)).collect()
    }

    fn find(&self, file: &str) -> Option<&FileInfo> {
        folder::find(&self.neighbours, folder::split(file).1)
    }

    fn truncate_after_copy(&self, file: &str, len: u64) -> Plan {
        let mut backup = format!("{file}.bak");
        while self.find(&backup).is_some() {
            backup += ".bak";
        }
        let news = format!(
            "Cut '{}' to {len} bytes, after copying it to '{}'",
            file.escape_debug(),
            backup.escape_debug()
        );
        vec![
            perform(Step::Create { file: backup.clone() }),
            copy(file.into(), backup.clone(), 0),
            perform(Step::Sync { file: backup }),
            sync_folder(folder::split(file).0),
            perform(Step::Truncate { file: file.into(), len }),
            perform(Step::Sync { file: file.into() }),
            then(|engine| {
                engine.parts[STORAGE].warn(news);
                Ok(Plan::new())
            }),
        ]
    }
}

fn copy(from: String, to: String, offset: u64) -> Action {
    read(&from.clone(), offset, COPY_PIECE_BYTES, move |_: &mut Engine, bytes: Vec<u8>| {
        let rest = (bytes.len() == COPY_PIECE_BYTES)
            .then(|| copy(from, to.clone(), offset + COPY_PIECE_BYTES as u64));
        Ok([perform(Step::Append { file: to, bytes })].into_iter().chain(rest).collect())
    })
}
