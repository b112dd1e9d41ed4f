//! A disk that promises no more than POSIX does.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};

use fastrand::Rng;
use ruddle_core::storage::{Answer, FileInfo, Step};

#[derive(Clone)]
struct File {
    bytes: Vec<u8>,
    /// What it held at its last sync.
    synced: Vec<u8>,
    modified_ms: u64,
    changed_ms: u64,
    created_ms: u64,
}

impl File {
    fn new(bytes: Vec<u8>, now_ms: u64) -> Self {
        let (modified_ms, changed_ms, created_ms) = (now_ms, now_ms, now_ms);
        Self { synced: bytes.clone(), bytes, modified_ms, changed_ms, created_ms }
    }
}

/// An atomic change of names: one that goes, and one that comes with its file.
type Change = (Option<String>, Option<(String, usize)>);

#[derive(Clone, Default)]
pub struct Disk {
    files: Vec<File>,
    names: BTreeMap<String, usize>,
    synced_names: BTreeMap<String, usize>,
    unsynced_changes: Vec<Change>,
    /// Files whose sync has failed. As on Linux, the next one succeeds, and means nothing.
    unsyncable: BTreeSet<usize>,
    folders: BTreeSet<String>,
    synced_folders: BTreeSet<String>,
    /// By anybody. Cloning the disk keeps them, as for a second process.
    pub locks: BTreeSet<String>,
    pub now_ms: u64,
    /// It tells only when a file was last written, as IndexedDB does.
    pub has_one_time: bool,
}

fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn apply(names: &mut BTreeMap<String, usize>, (gone, come): Change) {
    gone.and_then(|name| names.remove(&name));
    names.extend(come);
}

impl Disk {
    pub fn with(files: &[(&str, &[u8])]) -> Self {
        let mut disk = Self::default();
        files.iter().for_each(|(name, bytes)| disk.write(name, bytes));
        disk
    }

    pub fn names(&self) -> Vec<&str> {
        self.names.keys().map(String::as_str).collect()
    }

    pub fn contents(&self) -> Vec<(String, Vec<u8>)> {
        self.names().into_iter().map(|name| (name.into(), self.read(name))).collect()
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        self.files[self.names[name]].bytes.clone()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// Puts a file there, durably, as a person would while nothing runs.
    pub fn write(&mut self, name: &str, bytes: impl AsRef<[u8]>) {
        self.put(name, File::new(bytes.as_ref().to_vec(), self.now_ms));
    }

    /// As `cp -p` or `rsync -a` does.
    pub fn copy_with_time(&mut self, source: &Self, name: &str) {
        let modified_ms = source.files[source.names[name]].modified_ms;
        self.put(name, File { modified_ms, ..File::new(source.read(name), self.now_ms) });
    }

    /// As `mv` does, or `chmod` if the file is this disk's own.
    pub fn move_in(&mut self, source: &Self, name: &str) {
        let file = source.files[source.names[name]].clone();
        self.put(name, File { changed_ms: self.now_ms, ..file });
    }

    /// As `cp` does to a file that is there.
    pub fn overwrite(&mut self, name: &str, bytes: Vec<u8>) {
        self.edit(name, |file| (file.synced, file.bytes) = (bytes.clone(), bytes)).unwrap();
    }

    /// As `rm -r` does to the folder.
    pub fn wipe(&mut self) {
        *self = Self { now_ms: self.now_ms, ..Self::default() };
    }

    fn put(&mut self, name: &str, file: File) {
        self.files.push(file);
        for names in [&mut self.names, &mut self.synced_names] {
            names.insert(name.into(), self.files.len() - 1);
        }
        self.folders.insert(folder_of(name).into());
        self.synced_folders.insert(folder_of(name).into());
    }

    pub fn remove(&mut self, name: &str) {
        self.names.remove(name).unwrap();
        self.synced_names.remove(name);
    }

    /// After the process has died, but not the machine.
    pub fn after_kill(&self) -> Self {
        Self { locks: BTreeSet::new(), unsyncable: BTreeSet::new(), ..self.clone() }
    }

    /// Each unsynced change of names has happened or not. Each file has some of its unsynced bytes,
    /// and perhaps zeros for more of them.
    pub fn after_power_cut(&self, rng: &mut Rng) -> Self {
        let (mut disk, mut names) =
            (Self { now_ms: self.now_ms, ..Self::default() }, self.synced_names.clone());
        for change in self.unsynced_changes.iter().filter(|_| rng.bool()) {
            apply(&mut names, change.clone());
        }
        let keeps_new_folders = rng.bool();
        for (name, index) in names {
            let folder = folder_of(&name);
            if !(folder.is_empty() || keeps_new_folders || self.synced_folders.contains(folder)) {
                continue;
            }
            let file @ File { bytes, synced, .. } = &self.files[index];
            let common = bytes.iter().zip(synced).take_while(|(a, b)| a == b).count();
            let mut torn = bytes[..rng.usize(common..=bytes.len())].to_vec();
            if rng.bool() {
                torn.resize(rng.usize(torn.len()..=bytes.len()), 0);
            }
            let bytes = [synced, bytes, &torn, &torn][rng.usize(..4)].clone();
            disk.put(&name, File { synced: bytes.clone(), bytes, ..*file });
        }
        disk
    }

    /// Leaves what a step may that then fails: half an append, or a file that no sync will mend.
    pub fn botch(&mut self, step: &Step) {
        match step {
            Step::Append { file, bytes } => {
                _ = self.edit(file, |file| file.bytes.extend(&bytes[..bytes.len() / 2]));
            }
            Step::Sync { file } => self.unsyncable.extend(self.index(file)),
            _ => {}
        }
    }

    fn index(&self, name: &str) -> io::Result<usize> {
        self.names.get(name).copied().ok_or(ErrorKind::NotFound.into())
    }

    fn edit(&mut self, name: &str, change: impl FnOnce(&mut File)) -> io::Result<()> {
        let index = self.index(name)?;
        change(&mut self.files[index]);
        (self.files[index].modified_ms, self.files[index].changed_ms) = (self.now_ms, self.now_ms);
        Ok(())
    }

    fn require_folder(&self, folder: &str) -> io::Result<()> {
        let exists = folder.is_empty() || self.folders.contains(folder);
        exists.then_some(()).ok_or(ErrorKind::NotFound.into())
    }

    fn change_names(&mut self, change: Change) {
        apply(&mut self.names, change.clone());
        self.unsynced_changes.push(change);
    }

    fn list(&self, folder: &str) -> Vec<FileInfo> {
        let inside = self.names.iter().filter(|(name, _)| folder_of(name) == folder);
        let info = |(name, &index): (&String, &usize)| {
            let (name, file) = (name.rsplit('/').next().unwrap(), &self.files[index]);
            let known = |ms| (!self.has_one_time).then_some(ms);
            FileInfo::new(name, file.bytes.len() as u64, Some(file.modified_ms))
                .with_times(known(file.changed_ms), known(file.created_ms))
        };
        inside.map(info).collect()
    }

    fn sync_folder(&mut self, folder: &str) {
        let is_inside = |(gone, come): &mut Change| {
            let name = gone.as_ref().or(come.as_ref().map(|(name, _)| name));
            name.is_some_and(|name| folder_of(name) == folder)
        };
        for change in self.unsynced_changes.extract_if(.., is_inside) {
            apply(&mut self.synced_names, change);
        }
        if folder.is_empty() {
            self.synced_folders = self.folders.clone();
        }
    }

    pub fn perform(&mut self, step: &Step) -> io::Result<Answer> {
        match step.clone() {
            Step::Lock { file } => {
                self.require_folder(folder_of(&file))?;
                self.locks.insert(file).then_some(()).ok_or(ErrorKind::WouldBlock)?;
            }
            Step::Reclaim { file } => {
                self.folders.insert(folder_of(&file).into());
                self.locks.insert(file);
            }
            Step::CopyMode { .. } => {}
            Step::List { folder } => {
                return self.require_folder(&folder).map(|()| Answer::Files(self.list(&folder)));
            }
            Step::Read { file, offset, len } => {
                let bytes = &self.files[self.index(&file)?].bytes;
                let rest = bytes.get(offset as usize..).unwrap_or_default();
                return Ok(Answer::Bytes(rest[..len.min(rest.len())].to_vec()));
            }
            Step::Create { file } => {
                self.require_folder(folder_of(&file))?;
                self.files.push(File::new(Vec::new(), self.now_ms));
                self.change_names((None, Some((file, self.files.len() - 1))));
            }
            Step::Append { file, bytes } if bytes.is_empty() => _ = self.index(&file)?,
            Step::Append { file, bytes } => self.edit(&file, |file| file.bytes.extend(bytes))?,
            Step::Truncate { file, len } => {
                self.edit(&file, |file| file.bytes.resize(len as usize, 0))?
            }
            Step::Sync { file } => {
                let index = self.index(&file)?;
                if !self.unsyncable.contains(&index) {
                    self.files[index].synced = self.files[index].bytes.clone();
                }
            }
            Step::Rename { from, to } => {
                let index = self.index(&from)?;
                self.require_folder(folder_of(&to))?;
                // A power cut that takes the rename back takes its time back too.
                self.files.push(File { changed_ms: self.now_ms, ..self.files[index].clone() });
                self.change_names((Some(from), Some((to, self.files.len() - 1))));
            }
            Step::Remove { file } => self.change_names((Some(file), None)),
            Step::MakeFolder { folder } => _ = self.folders.insert(folder),
            Step::SyncFolder { folder } => self.sync_folder(&folder),
            unknown => panic!("{unknown:?}"),
        }
        Ok(Answer::Done)
    }
}
