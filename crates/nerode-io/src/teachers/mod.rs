//! Teachers that are programs or files, and the query cache. `docs/language-models.md` describes them.

mod cache;
mod process;
mod program;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use nerode::Automaton;
use nerode::extract::{PdfaTeacher, Spec, Stopping, Teacher, Truncation};
use serde::{Deserialize, Serialize};

use crate::{Error, Model, Result};
use cache::Cached;
use program::Program;

const DEFAULT_TIMEOUT: f64 = 60.0;
const SCRIPT_ENDINGS: [&str; 8] = [".py", ".sh", ".js", ".ts", ".rb", ".pl", ".jl", ".R"];

/// Options for any teacher.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
pub struct TeacherOptions {
    /// End the text where TEXT would begin; \n is a line break and \t a tab. May be repeated
    #[cfg_attr(feature = "clap", arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = unescaped))]
    pub stop: Vec<String>,
    /// Keep the teacher's answers in this file, and reuse those that are there
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub cache: Option<PathBuf>,
    /// Give up on a program that takes longer than this over one reply
    #[cfg_attr(feature = "clap", arg(long, value_name = "SECONDS", default_value_t = DEFAULT_TIMEOUT))]
    pub timeout: f64,
}

impl Default for TeacherOptions {
    fn default() -> Self {
        Self { stop: Vec::new(), cache: None, timeout: DEFAULT_TIMEOUT }
    }
}

#[cfg(feature = "clap")]
fn unescaped(text: &str) -> std::result::Result<String, std::convert::Infallible> {
    let unescape = |part: &str| part.replace(r"\n", "\n").replace(r"\t", "\t").replace(r"\r", "\r");
    Ok(text.split(r"\\").map(unescape).collect::<Vec<_>>().join(r"\"))
}

/// A teacher, with what tells it from others.
pub struct Source {
    /// The teacher.
    pub teacher: Box<dyn Teacher>,
    /// What a cache file must have been made with, such as the `model` and the `prompt`.
    pub identity: BTreeMap<String, String>,
    /// Whether that may fit another teacher too. A few cached answers are then checked.
    pub is_ambiguous: bool,
}

impl Source {
    /// The saved probabilistic automaton that `command` names, or else that command, run by the shell.
    pub fn open(command: &str, options: &TeacherOptions) -> Result<Self> {
        let path = Path::new(command);
        if command.ends_with(".json") && (path.is_file() || !command.contains(' ')) {
            return Self::pdfa(command, &Model::load(path)?);
        }
        let timeout = Duration::try_from_secs_f64(options.timeout).ok().filter(|t| !t.is_zero());
        let timeout = timeout.ok_or_else(|| {
            nerode::Error::InvalidOption("the timeout must be a number of seconds above 0".into())
        })?;
        // A command may hold a secret, so files get only its checksum and the program's name.
        let mut identity = BTreeMap::from([("teacher".into(), checksum(command.as_bytes()))]);
        let program = Path::new(program_of(command));
        // An edited script is another teacher. Other files that it names may be its output.
        if options.cache.is_some() && program.is_file() {
            let code =
                std::fs::read(program).map_err(|cause| Error::io(program.display(), cause))?;
            identity.insert("version of the script".into(), checksum(&code));
        }
        let name = program.file_name().unwrap_or_default().to_string_lossy().into();
        let teacher = Box::new(Program::start(name, command, timeout)?);
        Ok(Self { teacher, identity, is_ambiguous: false })
    }

    /// A probabilistic automaton, called `name`.
    pub fn pdfa(name: &str, model: &Model) -> Result<Self> {
        let Automaton::Pdfa(pdfa) = &model.automaton else {
            let problem = "a DFA has no probabilities, so it cannot be a teacher; compare DFAs with `nerode diff`";
            return Err(Error::in_file(name, problem));
        };
        let mut json = Vec::new();
        model.write_json(&mut json).map_err(|cause| Error::io(name, cause))?;
        let identity = BTreeMap::from([("model".into(), checksum(&json))]);
        let teacher = Box::new(PdfaTeacher::new(name, (**pdfa).clone()));
        Ok(Self { teacher, identity, is_ambiguous: false })
    }

    /// The teacher behind its cache and its stop strings. The cache holds answers from before the
    /// stops are applied, so it serves any.
    pub fn prepare(
        self,
        options: &TeacherOptions,
        truncation: &Truncation,
    ) -> Result<Box<dyn Teacher>> {
        let teacher = match &options.cache {
            Some(path) => Box::new(Cached::open(path, self, truncation)?),
            None => self.teacher,
        };
        match options.stop.is_empty() {
            true => Ok(teacher),
            false => Ok(Box::new(Stopping::new(teacher, options.stop.clone())?)),
        }
    }
}

/// The files that a teacher's command may name, which an output must not replace.
pub fn named_files(command: &str) -> impl Iterator<Item = PathBuf> {
    let quoted = ['\'', '"'].into_iter().flat_map(|quote| command.split(quote).skip(1).step_by(2));
    let values = words(command).map(|word| word.rsplit('=').next().unwrap_or(word));
    [command]
        .into_iter()
        .chain(quoted)
        .chain(values)
        .map(PathBuf::from)
        .filter(|path| path.is_file())
}

fn words(command: &str) -> impl Iterator<Item = &str> + Clone {
    command.split_whitespace().map(|word| word.trim_matches(['\'', '"']))
}

/// The script that a command runs, or else its first word that sets no variable.
fn program_of(command: &str) -> &str {
    let mut words = words(command).filter(|word| !word.contains('='));
    let is_script = |word: &&str| SCRIPT_ENDINGS.iter().any(|ending| word.ends_with(ending));
    words.clone().find(is_script).or(words.next()).unwrap_or_default()
}

fn checksum(bytes: &[u8]) -> String {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    format!("{:08x}", crc.sum())
}

/// The DFA in the model file `text` if that ends in `.json`, and else `text` as a regex.
pub fn spec(text: &str) -> Result<Spec> {
    if text.ends_with(".json") {
        let model = Model::load(Path::new(text)).map_err(|cause| {
            let cause = cause.to_string();
            let cause = cause.split_once("; ").map_or(&*cause, |(cause, _)| cause);
            nerode::Error::InvalidOption(format!(
                "{cause}; a specification is a DFA that nerode saved, or a regex (in parentheses, if it ends in .json)"
            ))
        })?;
        return spec_of(text, &model);
    }
    Ok(Spec::regex(text)?)
}

/// A model, called `name`, as a specification.
pub fn spec_of(name: &str, model: &Model) -> Result<Spec> {
    match &model.automaton {
        Automaton::Dfa(dfa) => Ok(Spec::dfa(dfa)?),
        Automaton::Pdfa(_) => Err(Error::in_file(
            name,
            "a probabilistic automaton allows everything, so it cannot be a specification; `nerode extract --teacher MODEL -o DFA` keeps the steps that it saw",
        )),
    }
}
