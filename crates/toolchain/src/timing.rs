//! Time spent in each stage, for `-ftime-report`.

use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Preprocess,
    Parse,
    Lower,
    Optimise,
    Generate,
    Encode,
    Assemble,
    Link,
    Write,
}

impl Stage {
    pub const ALL: [(Stage, &str); 9] = [
        (Stage::Preprocess, "preprocess"),
        (Stage::Parse, "parse and check"),
        (Stage::Lower, "lower"),
        (Stage::Optimise, "optimise"),
        (Stage::Generate, "select and allocate"),
        (Stage::Encode, "encode"),
        (Stage::Assemble, "build the object"),
        (Stage::Link, "link"),
        (Stage::Write, "write"),
    ];
}

/// Sums over all threads. When disabled, it never reads the clock.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timings {
    is_enabled: bool,
    spent: [Duration; Stage::ALL.len()],
    /// How many tokens the parser was given.
    pub tokens: u64,
}

impl Timings {
    pub fn new(is_enabled: bool) -> Timings {
        Timings { is_enabled, ..Timings::default() }
    }

    #[inline]
    pub fn time<T>(&mut self, stage: Stage, work: impl FnOnce() -> T) -> T {
        let start = self.is_enabled.then(Instant::now);
        let result = work();
        if let Some(start) = start {
            self.spent[stage as usize] += start.elapsed();
        }
        result
    }

    /// Gives `inner` the time that it took while `outer` was being timed.
    pub(crate) fn split_off(&mut self, outer: Stage, inner: Stage, time: Duration) {
        self.spent[outer as usize] = self.spent[outer as usize].saturating_sub(time);
        self.spent[inner as usize] += time;
    }

    pub fn add(&mut self, other: &Timings) {
        self.tokens += other.tokens;
        for (own, other) in self.spent.iter_mut().zip(other.spent) {
            *own += other;
        }
    }

    pub fn spent(&self, stage: Stage) -> Duration {
        self.spent[stage as usize]
    }
}
