//! Panics are noted and the fuzzer goes on, so that one run finds many.

use std::cell::Cell;
use std::{fs, panic};

use crate::Subject;

thread_local! {
    /// The source file and line of the last panic.
    static PLACE: Cell<String> = Cell::default();
}

/// Replaces libFuzzer's hook, which would end the process.
pub fn catch_panics() {
    panic::set_hook(Box::new(|panic| {
        eprintln!("{panic}");
        let Some(place) = panic.location() else { return };
        PLACE.set(format!("{}-{}", place.file().replace(['/', '\\'], "-"), place.line()));
    }));
}

impl Subject {
    /// Keeps the shortest input for each place that panics, in the folder `found`.
    pub fn attempt(self, input: &[u8]) {
        if panic::catch_unwind(|| self.run(input)).is_err() {
            let path = format!("found/{}", PLACE.take());
            if !fs::metadata(&path).is_ok_and(|earlier| earlier.len() <= input.len() as u64) {
                fs::create_dir_all("found").and_then(|()| fs::write(path, input)).expect("the folder is writable");
            }
        }
    }
}
