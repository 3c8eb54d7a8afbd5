//! Any other host, with only what the standard library offers.

use std::ffi::OsString;
use std::fs::{self, Metadata, OpenOptions};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;
use std::path::{Path, PathBuf};

pub fn identity(path: &str, metadata: &Metadata) -> (u64, u64) {
    (BuildHasherDefault::<DefaultHasher>::new().hash_one(fs::canonicalize(path).ok()), metadata.len())
}

pub fn core_count() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Dates are in UTC.
pub fn zone_offset(_time: i64) -> i64 {
    0
}

pub fn replace(path: &Path, contents: super::Contents, _is_executable: bool) -> io::Result<()> {
    super::replace_by_rename(path, contents, OpenOptions::new())
}

pub fn execute(_image: &[u8], _name: &str, _arguments: &[OsString]) -> io::Error {
    io::Error::other("x86-64 programs run only on Linux")
}

pub fn prepare_heap() {}

/// The system reports it in its own way.
pub fn catch_overflow(_handler: extern "C" fn(std::ffi::c_int) -> !) {}

pub fn with_signal_stack<R>(work: impl FnOnce() -> R) -> R {
    work()
}

pub fn own_program() -> io::Result<PathBuf> {
    std::env::current_exe()
}
