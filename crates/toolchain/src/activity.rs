//! What each thread is working on, for the message after an internal error.

use std::cell::RefCell;
use std::fmt::Write;

thread_local! {
    static ACTIVITY: RefCell<String> = const { RefCell::new(String::new()) };
}

pub(crate) fn set(activity: std::fmt::Arguments) {
    ACTIVITY.with_borrow_mut(|text| {
        text.clear();
        _ = write!(text, " {activity}");
    });
}

/// Such as " while compiling 'main'", or nothing.
pub fn describe() -> String {
    ACTIVITY.with(|text| text.try_borrow().map(|text| text.clone()).unwrap_or_default())
}
