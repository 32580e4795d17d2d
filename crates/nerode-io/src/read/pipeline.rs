//! Reading, parsing and merging on several threads, with the result of one.
//!
//! Each thread takes the next piece of input, parses it, and waits for its turn to merge. Pieces
//! merge in the input's order, so the first error is always the one reported, and a thread's
//! buffers serve all its pieces: memory is one piece a thread.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use crate::{Error, Result};

/// More threads than this only wait for the steps that take turns.
const MOST_THREADS: usize = 8;
/// Pieces done before other threads are woken, so that small input never is shared out.
const PIECES_ALONE: u64 = 2;

struct Taking<Take> {
    take: Take,
    taken: u64,
    ended: bool,
}

struct Merging<Merge> {
    merge: Merge,
    merged: u64,
    stopped: bool,
    error: Option<Error>,
}

/// Runs the three steps on each piece until `take` returns false. None of them may use rayon.
pub(crate) fn run<Worker: Default>(
    take: impl FnMut(&mut Worker) -> Result<bool> + Send,
    parse: impl Fn(&mut Worker) -> Result<()> + Sync,
    merge: impl FnMut(&mut Worker) -> Result<()> + Send,
) -> Result<()> {
    let taking = Mutex::new(Taking { take, taken: 0, ended: false });
    let merging = Mutex::new(Merging { merge, merged: 0, stopped: false, error: None });
    let turn = Condvar::new();
    let step = |worker: &mut Worker| {
        let _guard = OnPanic(|| {
            lock(&merging).stopped = true;
            turn.notify_all();
        });
        let (ticket, taken) = {
            let mut taking = lock(&taking);
            let taken = if taking.ended { Ok(false) } else { (taking.take)(worker) };
            taking.ended = !matches!(taken, Ok(true));
            if matches!(taken, Ok(false)) {
                return false;
            }
            taking.taken += 1;
            (taking.taken - 1, taken)
        };
        let parsed = taken.and_then(|_| parse(worker));
        let waiting = |merging: &mut Merging<_>| merging.merged != ticket && !merging.stopped;
        let mut merging =
            turn.wait_while(lock(&merging), waiting).unwrap_or_else(PoisonError::into_inner);
        if !merging.stopped {
            merging.error = parsed.and_then(|()| (merging.merge)(worker)).err();
            merging.stopped = merging.error.is_some();
            merging.merged += 1;
        }
        turn.notify_all();
        !merging.stopped
    };
    let mut first = Worker::default();
    if (0..PIECES_ALONE).all(|_| step(&mut first)) {
        let work = |mut worker| while step(&mut worker) {};
        rayon::in_place_scope(|scope| {
            for _ in 1..rayon::current_num_threads().min(MOST_THREADS) {
                scope.spawn(|_| work(Worker::default()));
            }
            work(first);
        });
    }
    lock(&merging).error.take().map_or(Ok(()), Err)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Lets a panic reach the caller, where it would leave the other threads waiting for ever.
struct OnPanic<Action: Fn()>(Action);

impl<Action: Fn()> Drop for OnPanic<Action> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            (self.0)();
        }
    }
}
