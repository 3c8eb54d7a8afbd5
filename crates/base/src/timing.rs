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

/// One thread's clock, which runs for one stage at a time. When disabled, it never reads the time.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timings {
    is_enabled: bool,
    running: Option<(Stage, Instant)>,
    spent: [Duration; Stage::ALL.len()],
    /// How many tokens the parser was given.
    pub tokens: u64,
}

impl Timings {
    pub fn new(is_enabled: bool) -> Timings {
        Timings { is_enabled, ..Timings::default() }
    }

    /// A clock for another thread, enabled if this one is.
    pub fn fresh(&self) -> Timings {
        Timings::new(self.is_enabled)
    }

    /// Charges the time from now on to `stage`, or to nothing. Returns the stage to go back to.
    #[inline]
    pub fn switch(&mut self, stage: Option<Stage>) -> Option<Stage> {
        let now = self.is_enabled.then(Instant::now)?;
        let (previous, start) = std::mem::replace(&mut self.running, stage.map(|stage| (stage, now)))?;
        self.spent[previous as usize] += now - start;
        Some(previous)
    }

    #[inline]
    pub fn time<T>(&mut self, stage: Stage, work: impl FnOnce() -> T) -> T {
        let outer = self.switch(Some(stage));
        let result = work();
        self.switch(outer);
        result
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
