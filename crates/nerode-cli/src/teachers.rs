//! The teachers that `extract` and `audit` can ask.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, bail};
use nerode::extract::{Teacher, Truncation};
use nerode::{Progress, Step};
use nerode_io::output;
use nerode_io::teachers::{Source, TeacherOptions, named_files};

use crate::Console;

/// What the program that runs the command line adds to it.
#[derive(Default)]
pub struct Host {
    /// Loads a Hugging Face model. Only the Python package can.
    pub load_model: Option<LoadModel>,
}

/// Gives the model of that name, with notes for the user.
type LoadModel = fn(&str, &ModelOptions) -> nerode::Result<(Source, Vec<String>)>;

/// How a Hugging Face model is run.
#[derive(clap::Args, serde::Serialize)]
pub struct ModelOptions {
    /// The text that the model goes on from
    #[arg(long, value_name = "TEXT", conflicts_with = "teacher", allow_hyphen_values = true)]
    prompt: Option<String>,
    /// Put the prompt in the model's chat template, as a user's message
    #[arg(long, conflicts_with = "teacher")]
    chat: bool,
    /// Where the model runs, such as cpu or cuda:1 [default: a GPU if there is one]
    #[arg(long, conflicts_with = "teacher")]
    device: Option<String>,
    /// The model's precision, such as bfloat16 [default: float32]
    #[arg(long, conflicts_with = "teacher")]
    dtype: Option<String>,
    /// Run the Python code that comes with the model
    #[arg(long, conflicts_with = "teacher")]
    trust_remote_code: bool,
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("source").required(true).args(["model", "teacher"]))]
pub struct TeacherArgs {
    /// A Hugging Face causal language model, by name or folder
    #[arg(long, value_name = "NAME")]
    pub model: Option<String>,
    /// A command that answers each line of JSON with one, or a saved probabilistic automaton
    #[arg(long, value_name = "COMMAND")]
    teacher: Option<String>,
    #[command(flatten)]
    model_options: ModelOptions,
    #[command(flatten)]
    options: TeacherOptions,
}

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Makes Ctrl-C, a request to terminate and a closed terminal set [`INTERRUPTED`].
fn hear_interruptions() {
    // SAFETY: here and below, the call only says to ignore a signal.
    #[cfg(unix)]
    let is_under_nohup = unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) } == libc::SIG_IGN;
    // This fails if a handler is there from an earlier call, which then serves as well.
    let _ = ctrlc::set_handler(|| INTERRUPTED.store(true, Ordering::Relaxed));
    #[cfg(unix)]
    if is_under_nohup {
        unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
    }
}

impl TeacherArgs {
    /// The files that an output must not replace.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.teacher
            .iter()
            .flat_map(|command| named_files(command))
            .chain(self.options.cache.clone())
    }

    /// Starts the teacher and runs `work`, which the first Ctrl-C asks to finish early.
    pub fn consult<T>(
        &self,
        truncation: &Truncation,
        outputs: &[&PathBuf],
        (console, host): (&Console, &Host),
        work: impl FnOnce(&mut dyn Teacher, Progress<'_>) -> nerode::Result<T>,
    ) -> Result<T> {
        let mut teacher =
            self.source(truncation, console, host)?.prepare(&self.options, truncation)?;
        // Only now is a new cache file there to compare with.
        outputs.iter().try_for_each(|path| output::check(path, self.files()))?;
        hear_interruptions();
        Ok(console.with_progress(|progress| {
            let hear = |step: Step<'_>| {
                let shown = progress.report(step.stage, step.done, step.total);
                match shown.is_err() || INTERRUPTED.load(Ordering::Relaxed) {
                    true => ControlFlow::Break(()),
                    false => ControlFlow::Continue(()),
                }
            };
            work(&mut *teacher, Progress::new(&hear))
        })?)
    }

    /// The error that follows the results of an interrupted run.
    pub fn interruption(&self) -> anyhow::Error {
        match &self.options.cache {
            Some(_) => anyhow::anyhow!("interrupted; the same command goes on from the cache"),
            None => anyhow::anyhow!("interrupted; with --cache FILE a run can be resumed"),
        }
    }

    fn source(&self, truncation: &Truncation, console: &Console, host: &Host) -> Result<Source> {
        let Some(model) = &self.model else {
            return Ok(Source::open(self.teacher.as_deref().unwrap_or_default(), &self.options)?);
        };
        if model.ends_with(".json") {
            bail!("--model takes a Hugging Face model; give a model file as --teacher {model}");
        }
        let Some(load_model) = host.load_model else {
            bail!(
                "--model needs the nerode command of the Python package; in nerode's repository, run: pip install '.[lm]'"
            );
        };
        truncation.require_a_cut()?;
        let prompt = self.model_options.prompt.as_deref().unwrap_or_default();
        if prompt.contains(r"\n") && !prompt.contains('\n') {
            console.note(r"note: \n in the prompt is taken as it stands; for a line break, write $'...\n...'");
        }
        let (source, notes) = load_model(model, &self.model_options)?;
        notes.iter().for_each(|note| console.note(format_args!("note: {note}")));
        Ok(source)
    }
}
