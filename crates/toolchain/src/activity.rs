//! What each thread is working on, for the message after an internal error.

use std::cell::RefCell;
use std::fmt;

thread_local! {
    static ACTIVITY: RefCell<(&str, Vec<u8>)> = const { RefCell::new(("", Vec::new())) };
}

pub(crate) fn set(doing: &'static str, name: &str) {
    set_bytes(doing, name.as_bytes());
}

pub(crate) fn set_bytes(doing: &'static str, name: &[u8]) {
    ACTIVITY.with_borrow_mut(|activity| {
        activity.0 = doing;
        name.clone_into(&mut activity.1);
    });
    // The tests' way to cause an internal error.
    #[cfg(debug_assertions)]
    {
        static CHOSEN: std::sync::LazyLock<Option<String>> =
            std::sync::LazyLock::new(|| std::env::var("VITRIC_FAIL_WHILE").ok());
        assert!(CHOSEN.as_deref() != Some(doing), "as asked");
    }
}

/// Shows as " while lowering 'main'", or as nothing. It allocates no memory.
pub struct Current;

impl fmt::Display for Current {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let shown = ACTIVITY.try_with(|activity| match activity.try_borrow().as_deref() {
            Ok(("", _)) | Err(_) => Ok(()),
            Ok((doing, name)) => write!(out, " while {doing} '{}'", str::from_utf8(name).unwrap_or("?")),
        });
        shown.unwrap_or(Ok(()))
    }
}
