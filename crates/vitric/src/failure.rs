//! The last words of a process that cannot go on: after a panic, a stack overflow, or when memory runs out.
//!
//! Each ends the process at once, from whichever thread. An output has no name until it is whole, so none is left.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::c_int;
use std::fmt::Arguments;
use std::io::{self, Write};
use std::panic::{self, PanicHookInfo};

use toolchain::{activity, host};

/// The exit status after a fault in vitric itself, as gcc has it.
const INTERNAL_ERROR: i32 = 4;

/// Runs `work` so that an internal error ends it with one message.
pub fn guarded<R>(work: impl FnOnce() -> R) -> R {
    panic::set_hook(Box::new(after_panic));
    host::catch_overflow(after_overflow);
    host::with_signal_stack(work)
}

fn after_panic(panic: &PanicHookInfo) {
    let place = panic.location().map(|place| format!(" ({}:{})", place.file(), place.line())).unwrap_or_default();
    internal_error(format_args!("{:.500}{place}", panic.payload_as_str().unwrap_or("unknown cause")))
}

extern "C" fn after_overflow(_signal: c_int) -> ! {
    internal_error(format_args!("the stack overflowed"))
}

fn internal_error(cause: Arguments) -> ! {
    let help = "this is a bug in vitric; please report it with the command and the output of -E";
    end(INTERNAL_ERROR, format_args!("internal compiler error{}: {cause}\n  help: {help}", activity::Current))
}

/// Allocates nothing. The lock is never given back, so only the first thread to fail is heard.
#[cold]
fn end(status: i32, message: Arguments) -> ! {
    let mut errors = io::stderr().lock();
    _ = writeln!(errors, "vitric: error: {message}");
    std::process::exit(status)
}

/// The system's allocator, which Rust would abort with a backtrace when it fails.
struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

#[inline]
fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() { out_of_memory() } else { block }
}

#[cold]
#[inline(never)]
fn out_of_memory() -> ! {
    end(1, format_args!("out of memory{}", activity::Current))
}

// SAFETY: each call goes to the system's allocator unchanged, and no failure unwinds.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that the system's allocator needs.
        granted(unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as for `alloc`.
        granted(unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as for `alloc`; the block came from the system's allocator.
        granted(unsafe { System.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as for `realloc`.
        unsafe { System.dealloc(block, layout) }
    }
}
