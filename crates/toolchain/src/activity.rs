//! What each thread is working on, for the message after an internal error.

use std::cell::RefCell;

thread_local! {
    static ACTIVITY: RefCell<(&str, String)> = const { RefCell::new(("", String::new())) };
}

pub(crate) fn set(doing: &'static str, name: &str) {
    ACTIVITY.with_borrow_mut(|activity| {
        activity.0 = doing;
        name.clone_into(&mut activity.1);
    });
}

/// Such as " while lowering 'main'", or nothing.
pub fn describe() -> String {
    ACTIVITY
        .with_borrow(|(doing, name)| if doing.is_empty() { String::new() } else { format!(" while {doing} '{name}'") })
}
