//! What every long computation shares: its deadline, its threads, its seed and its progress.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock, mpsc};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use rand::SeedableRng;
use rayon::prelude::*;

pub type Rng = rand_xoshiro::Xoshiro256PlusPlus;

const BATCH: usize = 12;
const WATCH_INTERVAL: Duration = Duration::from_millis(40);

/// Told the best score so far, if any; returns false to interrupt the run.
pub type Watcher<'a> = &'a (dyn Fn(Option<f64>) -> bool + Sync);

/// Why a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stopped {
    Converged,
    IterationLimit,
    TimeLimit,
    Interrupted,
}

pub struct Run<'a> {
    seed: u64,
    threads: usize,
    started: Instant,
    limit: Option<Duration>,
    watcher: Option<Watcher<'a>>,
    caller: ThreadId,
    last_watched: Mutex<Duration>,
    interrupted: AtomicBool,
    trace: Mutex<Vec<(f64, f64)>>,
    pool: OnceLock<Option<rayon::ThreadPool>>,
}

impl<'a> Run<'a> {
    pub fn new(seed: u64, threads: usize) -> Self {
        Self {
            seed,
            threads: threads.max(1),
            started: Instant::now(),
            limit: None,
            watcher: None,
            caller: thread::current().id(),
            last_watched: Mutex::default(),
            interrupted: AtomicBool::new(false),
            trace: Mutex::default(),
            pool: OnceLock::new(),
        }
    }

    pub fn with_limit(self, limit: Option<Duration>) -> Self {
        Self { limit, ..self }
    }

    /// The watcher is called on this thread alone, because only it may see signals.
    pub fn with_watcher(self, watcher: Watcher<'a>) -> Self {
        Self { watcher: Some(watcher), ..self }
    }

    pub fn threads(&self) -> usize {
        self.threads
    }

    pub fn seconds(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }

    /// The generator of one task. Streams belong to tasks, never to threads, so that a seed repeats.
    pub fn rng(&self, stream: u64) -> Rng {
        Rng::seed_from_u64(self.seed.rotate_left(32) ^ stream.wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    /// Why work must end now, if it must. Costs one clock reading; ask at least every few milliseconds.
    pub fn must_stop(&self) -> Option<Stopped> {
        let elapsed = self.started.elapsed();
        self.watch(elapsed);
        if self.interrupted.load(Ordering::Relaxed) {
            return Some(Stopped::Interrupted);
        }
        self.limit.is_some_and(|limit| elapsed >= limit).then_some(Stopped::TimeLimit)
    }

    /// For passes over the data, which even a time limit must wait for. Their results are then void.
    pub fn is_interrupted(&self) -> bool {
        self.must_stop() == Some(Stopped::Interrupted)
    }

    /// Adds `score` to the trace if it is the best so far.
    pub fn record(&self, score: f64) {
        let mut trace = self.trace.lock().expect("no holder panics");
        if trace.last().is_none_or(|&(_, best)| score > best) {
            trace.push((self.seconds(), score));
        }
    }

    /// Each new best score, as (seconds, score).
    pub fn trace(&self) -> Vec<(f64, f64)> {
        self.trace.lock().expect("no holder panics").clone()
    }

    /// Applies `task` to every item, on the run's threads, and keeps the items' order.
    ///
    /// A call costs some 20 µs, and the first starts the threads: give it work that is worth that.
    pub fn map<T: Send, R: Send>(
        &self,
        items: impl IntoIterator<Item = T>,
        task: impl Fn(T) -> R + Sync,
    ) -> Vec<R> {
        let items: Vec<T> = items.into_iter().collect();
        let Some(pool) = (items.len() > 1).then(|| self.pool()).flatten() else {
            return items.into_iter().map(task).collect();
        };
        let work = || items.into_par_iter().with_max_len(1).map(&task).collect::<Vec<R>>();
        if pool.current_thread_index().is_some() {
            return work();
        }
        let results = pool.in_place_scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            scope.spawn(move |_| drop(sender.send(work())));
            loop {
                match receiver.recv_timeout(WATCH_INTERVAL) {
                    Err(mpsc::RecvTimeoutError::Timeout) => self.watch(self.started.elapsed()),
                    outcome => return outcome,
                }
            }
        });
        results.expect("the scope has already passed on any panic")
    }

    /// As [`Self::map`], but Ctrl-C skips the items that are left, and the results are then void.
    pub fn map_until_interrupted<T: Send, R: Send>(
        &self,
        items: impl IntoIterator<Item = T>,
        task: impl Fn(T) -> R + Sync,
    ) -> Vec<R> {
        self.map(items, |item| (!self.is_interrupted()).then(|| task(item))).into_iter().flatten().collect()
    }

    /// As [`Self::map_until_interrupted`], for many small items: a few of them start no threads.
    pub fn map_in_batches<T: Send, R: Send>(
        &self,
        items: impl IntoIterator<Item = T>,
        task: impl Fn(T) -> R + Sync,
    ) -> Vec<R> {
        let mut items = items.into_iter().peekable();
        let batches = std::iter::from_fn(|| {
            items.peek().is_some().then(|| items.by_ref().take(BATCH).collect::<Vec<T>>())
        });
        let task = |batch: Vec<T>| {
            batch.into_iter().take_while(|_| !self.is_interrupted()).map(&task).collect::<Vec<R>>()
        };
        self.map(batches, task).into_iter().flatten().collect()
    }

    /// A pool per run, unlike rayon's global one, survives a fork. Without threads the caller does the work.
    fn pool(&self) -> Option<&rayon::ThreadPool> {
        let start = || rayon::ThreadPoolBuilder::new().num_threads(self.threads).build().ok();
        self.pool.get_or_init(|| (self.threads > 1).then(start).flatten()).as_ref()
    }

    fn watch(&self, elapsed: Duration) {
        let Some(watcher) = self.watcher else { return };
        if elapsed < WATCH_INTERVAL || thread::current().id() != self.caller {
            return;
        }
        let mut last = self.last_watched.lock().expect("no holder panics");
        if elapsed < *last + WATCH_INTERVAL || self.interrupted.load(Ordering::Relaxed) {
            return;
        }
        *last = elapsed;
        let best = self.trace.lock().expect("no holder panics").last().map(|point| point.1);
        if !watcher(best) {
            self.interrupted.store(true, Ordering::Relaxed);
        }
    }
}
