//! A system on which we cannot confine a program.

use std::path::Path;

use tokio::process::{Child, Command};

use super::Limits;

pub fn apply(_: &mut Command, _readable: &[&Path], _: &Limits) -> Result<(), String> {
    Err("that takes Linux".into())
}

/// A worker still has only its project, and is still stopped after a time.
pub fn limit_self(_memory: u64) {}

pub struct Family;

impl Family {
    pub fn of(_: &Child) -> Family {
        Family
    }
}
