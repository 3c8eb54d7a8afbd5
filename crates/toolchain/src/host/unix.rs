//! Signals and links, which Linux and macOS share.

use std::ffi::c_int;
use std::io;
use std::path::Path;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

/// Whether Ctrl-C was typed since the last call. From the first call on, it does not end the process.
pub fn take_interrupt() -> bool {
    static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);
    static CATCHING: Once = Once::new();
    extern "C" fn note(_: c_int) {
        IS_INTERRUPTED.store(true, Ordering::Relaxed);
    }
    // SAFETY: the handler only stores to an atomic, which a signal handler may do.
    CATCHING.call_once(|| _ = unsafe { libc::signal(libc::SIGINT, note as *const () as libc::sighandler_t) });
    IS_INTERRUPTED.swap(false, Ordering::Relaxed)
}

/// The compiler lets `SIGPIPE` end it, but a server must outlive whoever it writes to.
pub fn ignore_broken_pipes() {
    // SAFETY: ignoring a signal installs no handler.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
}

/// Gives a program another name. It fails if that is taken.
pub fn link(program: &Path, name: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(program, name)
}
