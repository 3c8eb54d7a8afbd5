//! The explorer's page: its lints, its tests in a browser, and its benchmark.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::{self, run};

#[derive(clap::Args)]
pub struct Options {
    /// The binary to time, instead of a fresh release build
    #[arg(long)]
    vitric: Option<PathBuf>,
}

pub fn npm() -> Command {
    let mut npm = Command::new("npm");
    npm.current_dir(shell::root().join("web"));
    npm
}

pub fn install() -> Result<()> {
    run(npm().args(["ci", "--prefer-offline", "--loglevel=error"]))
        .context("the page needs Node.js 20.19 or later, with npm")
}

fn script(name: &str, vitric: &Path) -> Result<()> {
    run(npm().args(["run", name]).env("VITRIC", vitric))
}

/// Uses the binary that the other tests have built.
pub fn test() -> Result<()> {
    ["lint", "test"].into_iter().try_for_each(|name| script(name, &shell::target_dir().join("debug/vitric")))
}

pub fn bench(options: &Options) -> Result<()> {
    install()?;
    script("bench", &shell::vitric(options.vitric.as_deref())?)
}
