//! Permission to start threads: one for each idle core, and under a parallel make only with one of its tokens.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, Scope, ScopedJoinHandle};

use jobserver::{Acquired, Client, FromEnvErrorKind};

use crate::host;

/// The stages recurse as deep as the source nests, within their stated limits.
const STACK_SIZE: usize = 16 << 20;

/// Shared by all the work of a process. Nothing is looked up until the first thread is wanted.
#[derive(Default)]
pub struct Cores {
    most_threads: Option<usize>,
    supply: OnceLock<Supply>,
}

struct Supply {
    idle: AtomicUsize,
    jobserver: Option<Client>,
}

/// Gives the core back when dropped.
struct Lease<'a> {
    supply: &'a Supply,
    _token: Option<Acquired>,
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        self.supply.idle.fetch_add(1, Ordering::Relaxed);
    }
}

impl Cores {
    /// With `Some`, uses that many threads at most, counting the caller's, whatever the machine has.
    pub fn new(most_threads: Option<usize>) -> Cores {
        Cores { most_threads, supply: OnceLock::new() }
    }

    fn discover(&self) -> Supply {
        // SAFETY: the descriptors are checked to be pipes, and this process opens no pipe that could be mistaken.
        let jobserver = unsafe { Client::from_env_ext(true) }.client;
        let threads = match &jobserver {
            // Make runs jobs side by side but has not shared its tokens with this one.
            Err(error) if !matches!(error.kind(), FromEnvErrorKind::NoEnvVar | FromEnvErrorKind::NoJobserver) => 1,
            _ => host::core_count(),
        };
        Supply {
            idle: AtomicUsize::new(self.most_threads.unwrap_or(threads).saturating_sub(1)),
            jobserver: jobserver.ok(),
        }
    }

    fn lease(&self) -> Option<Lease<'_>> {
        let supply = self.supply.get_or_init(|| self.discover());
        supply.idle.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |idle| idle.checked_sub(1)).ok()?;
        let mut lease = Lease { supply, _token: None };
        if let Some(client) = &supply.jobserver {
            lease._token = Some(client.try_acquire().ok()??);
        }
        Some(lease)
    }

    /// Starts `work` on another core, if one is free.
    pub(crate) fn try_spawn<'scope, T: Send + 'scope>(
        &'scope self,
        scope: &'scope Scope<'scope, '_>,
        work: impl FnOnce() -> T + Send + 'scope,
    ) -> Option<ScopedJoinHandle<'scope, T>> {
        let lease = self.lease()?;
        let leased_work = move || {
            let _lease = lease;
            host::with_signal_stack(work)
        };
        thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, leased_work).ok()
    }

    /// Runs `work` here, and on as many other cores as are free, up to `most` in all.
    pub(crate) fn together<R: Send>(&self, most: usize, work: impl Fn() -> R + Sync) -> Vec<R> {
        thread::scope(|scope| {
            let helpers: Vec<_> = (1..most).map_while(|_| self.try_spawn(scope, &work)).collect();
            std::iter::once(work()).chain(helpers.into_iter().map(join)).collect()
        })
    }

    /// Applies `work` to each item on as many cores as are free, and returns the results in order.
    pub fn map<T: Sync, R: Send>(&self, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
        let next = AtomicUsize::new(0);
        let take_items = || {
            let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            indices.map_while(|index| Some((index, work(items.get(index)?)))).collect::<Vec<_>>()
        };
        let mut results: Vec<_> = self.together(items.len(), take_items).into_iter().flatten().collect();
        results.sort_unstable_by_key(|result| result.0);
        results.into_iter().map(|result| result.1).collect()
    }
}

/// Waits for a thread, and passes on its panic.
pub(crate) fn join<T>(thread: ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
