//! The readers, on generated files whose content is known.

mod damage;
mod examples;
mod frames;
mod logs;
mod sequences;
mod tables;
mod times;
mod xes;

use std::io::Write;
use std::path::PathBuf;

use nerode::{Corpus, Progress};
use nerode_io::read::{Loaded, ReadOptions, Reading, read};
use serde_json::{Value, json};
use tempfile::TempDir;

/// Files in a folder of their own, with the options to read them by.
struct Files {
    folder: TempDir,
    paths: Vec<PathBuf>,
    options: ReadOptions,
    remembered: Option<Reading>,
}

fn file(name: &str, content: impl AsRef<[u8]>) -> Files {
    let folder = tempfile::tempdir().unwrap();
    Files { folder, paths: Vec::new(), options: options(json!({})), remembered: None }
        .and(name, content)
}

fn options(options: Value) -> ReadOptions {
    serde_json::from_value(options).unwrap()
}

impl Files {
    fn and(mut self, name: &str, content: impl AsRef<[u8]>) -> Self {
        self.paths.push(self.folder.path().join(name));
        std::fs::write(self.folder.path().join(name), content).unwrap();
        self
    }

    fn with(self, given: Value) -> Self {
        Self { options: options(given), ..self }
    }

    /// As for a model that was learned from `earlier`, saved and loaded.
    fn after(self, earlier: &Files) -> Self {
        let saved = serde_json::to_string(&earlier.loaded().reading).unwrap();
        Self { remembered: serde_json::from_str(&saved).unwrap(), ..self }
    }

    fn read(&self) -> nerode_io::Result<Loaded> {
        read(&self.paths, &self.options, self.remembered.as_ref(), Progress::NONE)
    }

    #[track_caller]
    fn loaded(&self) -> Loaded {
        match self.read() {
            Ok(loaded) => loaded,
            Err(error) => panic!("{error}"),
        }
    }

    #[track_caller]
    fn shown(&self) -> String {
        show(&self.loaded().corpus)
    }

    #[track_caller]
    fn notes(&self, expected: &str) {
        let notes = self.loaded().notes.join("\n");
        assert!(notes.contains(expected), "{expected:?} is not in {notes:?}");
    }

    #[track_caller]
    fn fails(&self, expected: &[&str]) {
        let message = match self.read() {
            Ok(loaded) => panic!("read as {:.300}", show(&loaded.corpus)),
            Err(error) => error.to_string(),
        };
        for part in expected {
            assert!(message.contains(part), "{part:?} is not in {message:?}");
        }
    }
}

/// `id=event,event; id=event`, or without ids `event,event; event`.
fn show(corpus: &Corpus) -> String {
    let sequences = corpus.sequences().enumerate().map(|(index, sequence)| {
        let names: Vec<_> = sequence.iter().map(|&symbol| corpus.alphabet().name(symbol)).collect();
        corpus.ids().map_or(String::new(), |ids| format!("{}=", ids.get(index))) + &names.join(",")
    });
    sequences.collect::<Vec<_>>().join("; ")
}

fn gzip(content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(content.as_ref()).unwrap();
    packer.finish().unwrap()
}

/// `text` as different systems save it.
fn saved_forms(text: &str) -> Vec<Vec<u8>> {
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let (first, second) = text.as_bytes().split_at(text.len() / 2);
    vec![
        text.into(),
        text.trim_end().into(),
        format!("\n{text}\n\n").into(),
        text.replace('\n', "\r").into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        gzip(marked.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>()),
        marked.into(),
        [gzip(first), gzip(second)].concat(),
        [first, second].map(|part| zstd::encode_all(part, 1).unwrap()).concat(),
    ]
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

/// Numbers that look random and are the same on every run.
fn scatter(seed: usize) -> usize {
    ((seed as u64 + 1)
        .wrapping_mul(0x9e37_79b9_7f4a_7c15)
        .rotate_left(29)
        .wrapping_mul(0xbf58_476d_1ce4_e5b9)
        >> 40) as usize
}
