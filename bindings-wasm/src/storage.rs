//! Storage tasks and notices, as the arrays that `js/storage.ts` describes.

use std::io::{self, ErrorKind};

use js_sys::{Array, Uint8Array};
use ruddle_core::storage::{Answer, FileInfo, FinalSave, Lane, Notice, Step};
use wasm_bindgen::prelude::*;

use crate::Host;
use crate::edition::explain;

macro_rules! array {
    ($($element:expr),*) => { [$(JsValue::from($element)),*].into_iter().collect::<Array>() };
}

#[wasm_bindgen]
impl Host {
    /// A lane, and the step to perform in it.
    #[wasm_bindgen(js_name = nextTask)]
    pub fn next_task(&mut self) -> Option<Array> {
        let task = self.engine.poll_storage()?;
        let lane = match task.lane() {
            Lane::Log => 0,
            Lane::LogSync => 1,
            _ => 2,
        };
        let step = describe(task.step());
        self.tasks[lane] = Some(task);
        Some(array![lane, step])
    }

    /// `answer` is nothing, bytes, or a name, length and times for each file.
    #[wasm_bindgen(js_name = finishTask)]
    pub fn finish_task(&mut self, lane: usize, answer: JsValue) {
        let answer = if answer.is_undefined() {
            Ok(Answer::Done)
        } else if answer.is_array() {
            let files =
                answer.unchecked_into::<Array>().iter().map(file_info).collect::<Option<_>>();
            files.map(Answer::Files).ok_or_else(|| io::Error::other("a file has no name or length"))
        } else {
            Ok(Answer::Bytes(answer.unchecked_into::<Uint8Array>().to_vec()))
        };
        self.hand_back(lane, answer);
    }

    /// `code` is as in Node's errors.
    #[wasm_bindgen(js_name = failTask)]
    pub fn fail_task(&mut self, lane: usize, code: &str, message: String) {
        let kind = match code {
            "ENOENT" => ErrorKind::NotFound,
            "EWOULDBLOCK" => ErrorKind::WouldBlock,
            _ => ErrorKind::Other,
        };
        self.hand_back(lane, Err(io::Error::new(kind, message)));
    }

    /// The kind of a notice, and its text or that of its error.
    #[wasm_bindgen(js_name = nextNotice)]
    pub fn next_notice(&mut self) -> Option<Array> {
        loop {
            let notice = self.next_notice.take().or_else(|| self.engine.poll_notice())?;
            let (kind, text) = match notice {
                Notice::Warning(line) => ("warning", Some(line)),
                Notice::Opened(end) => {
                    ("opened", end.err().map(|error| explain(error.to_string())))
                }
                Notice::Closed(end) => ("closed", end.err().map(|error| error.to_string())),
                _ => continue,
            };
            return Some(array![kind, text]);
        }
    }

    #[wasm_bindgen(js_name = shutDown)]
    pub fn shut_down(&mut self) {
        self.engine.shut_down(FinalSave::AsConfigured);
    }
}

impl Host {
    fn hand_back(&mut self, lane: usize, result: io::Result<Answer>) {
        let task = self.tasks[lane].take().expect("the lane has a task out");
        self.engine.handle_storage(task, result);
    }
}

fn file_info(fields: JsValue) -> Option<FileInfo> {
    let fields = fields.dyn_into::<Array>().ok()?;
    let number = |at| fields.get(at).as_f64().map(|number| number as u64);
    let info = FileInfo::new(fields.get(0).as_string()?, number(1)?, number(2));
    Some(info.with_times(number(3), number(4)))
}

fn describe(step: &Step) -> Array {
    match step {
        Step::Lock { file } => array!["lock", file],
        Step::Reclaim { file } => array!["reclaim", file],
        Step::List { folder } => array!["list", folder],
        Step::Read { file, offset, len } => array!["read", file, *offset as f64, *len],
        Step::Create { file } => array!["create", file],
        Step::Append { file, bytes } => array!["append", file, Uint8Array::from(&bytes[..])],
        Step::Sync { file } => array!["sync", file],
        Step::Truncate { file, len } => array!["truncate", file, *len as f64],
        Step::Rename { from, to } => array!["rename", from, to],
        Step::CopyMode { from, to } => array!["copyMode", from, to],
        Step::Remove { file } => array!["remove", file],
        Step::MakeFolder { folder } => array!["makeFolder", folder],
        Step::SyncFolder { folder } => array!["syncFolder", folder],
        _ => array!["unknown"],
    }
}
