//! A host without signals, on which not every user may make symbolic links.

use std::io;
use std::path::Path;

/// Ctrl-C keeps its usual effect.
pub fn take_interrupt() -> bool {
    false
}

pub fn ignore_broken_pipes() {}

pub fn link(program: &Path, name: &Path) -> io::Result<()> {
    std::fs::hard_link(program, name)
}
