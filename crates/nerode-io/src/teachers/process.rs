//! A child process that trades lines, and cannot hang us or outlive us.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// The longest reply.
pub(super) const MAX_LINE: u64 = 256 << 20;
/// How much of the end of its error output is kept.
const ERROR_BYTES: usize = 2000;
/// How long it has to exit by itself once its input is closed.
const GRACE: Duration = Duration::from_secs(1);

/// What came of waiting for a line.
pub(super) enum Heard {
    Line(Vec<u8>),
    Nothing,
    /// The process has ended, or closed its output.
    Closed,
}

/// Each pipe has a thread, so that none that is full or silent blocks the others.
pub(super) struct Process {
    child: Child,
    requests: Option<Sender<Vec<u8>>>,
    replies: Receiver<Vec<u8>>,
    errors: Arc<Mutex<VecDeque<u8>>>,
    error_reader: JoinHandle<()>,
}

impl Process {
    pub fn start(command: &str) -> io::Result<Self> {
        let mut child = shell(command)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (Some(mut input), Some(output), Some(mut error_output)) = pipes else {
            unreachable!("all three are piped")
        };
        let (requests, unsent) = mpsc::channel::<Vec<u8>>();
        thread::spawn(move || unsent.iter().try_for_each(|request| input.write_all(&request)));
        let (deliver, replies) = mpsc::sync_channel(0);
        thread::spawn(move || {
            let mut output = BufReader::with_capacity(1 << 16, output);
            loop {
                let mut line = Vec::new();
                let read = output.by_ref().take(MAX_LINE).read_until(b'\n', &mut line);
                if !matches!(read, Ok(1..)) || deliver.send(line).is_err() {
                    return;
                }
            }
        });
        let errors = Arc::new(Mutex::new(VecDeque::new()));
        let tail = Arc::clone(&errors);
        let error_reader = thread::spawn(move || {
            let mut chunk = [0; 1 << 14];
            while let Ok(length @ 1..) = error_output.read(&mut chunk) {
                let mut tail = tail.lock().unwrap_or_else(PoisonError::into_inner);
                tail.extend(&chunk[..length]);
                let excess = tail.len().saturating_sub(ERROR_BYTES);
                tail.drain(..excess);
            }
        });
        Ok(Self { child, requests: Some(requests), replies, errors, error_reader })
    }

    /// Queues `line`. If it cannot be written, the process has gone, which [`Self::hear`] finds out.
    pub fn send(&self, line: Vec<u8>) {
        let _ = self.requests.as_ref().map(|requests| requests.send(line));
    }

    pub fn hear(&mut self, patience: Duration) -> Heard {
        match self.replies.recv_timeout(patience) {
            Ok(line) => Heard::Line(line),
            Err(RecvTimeoutError::Timeout) => Heard::Nothing,
            Err(RecvTimeoutError::Disconnected) => Heard::Closed,
        }
    }

    /// Ends the process and all that it started. Returns its status if it exited by itself.
    pub fn end(&mut self) -> Option<ExitStatus> {
        self.requests.take()?;
        within_grace(|| !matches!(self.child.try_wait(), Ok(None)));
        let status = self.child.try_wait().ok().flatten();
        kill_group(&self.child);
        let _ = (self.child.kill(), self.child.wait());
        status
    }

    /// The last of the error output of a process that has been ended.
    pub fn last_errors(&self) -> String {
        within_grace(|| self.error_reader.is_finished());
        let mut tail = self.errors.lock().unwrap_or_else(PoisonError::into_inner);
        String::from_utf8_lossy(tail.make_contiguous()).trim().to_owned()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end();
    }
}

fn within_grace(mut is_done: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_done() && started.elapsed() < GRACE {
        thread::sleep(Duration::from_millis(1));
    }
}

/// In a process group of its own, Ctrl-C does not reach it and one signal ends all its children.
#[cfg(unix)]
fn shell(command: &str) -> Command {
    use std::os::unix::process::CommandExt;
    let mut shell = Command::new("sh");
    shell.arg("-c").arg(command).process_group(0);
    shell
}

#[cfg(unix)]
fn kill_group(leader: &Child) {
    // SAFETY: the call takes two integers and touches no memory.
    unsafe { libc::killpg(leader.id() as libc::pid_t, libc::SIGKILL) };
}

/// With `/S`, cmd removes the outer quotes and leaves those of the command alone.
#[cfg(windows)]
fn shell(command: &str) -> Command {
    use std::os::windows::process::CommandExt;
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
    let mut shell = Command::new("cmd");
    shell.args(["/D", "/S", "/C"]).raw_arg(format!("\"{command}\""));
    shell.creation_flags(CREATE_NEW_PROCESS_GROUP);
    shell
}

#[cfg(windows)]
fn kill_group(leader: &Child) {
    let _ = Command::new("taskkill").args(["/F", "/T", "/PID", &leader.id().to_string()]).output();
}
