//! Running other programs.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}

pub fn target_dir() -> PathBuf {
    root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

pub fn cargo() -> Command {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(root());
    cargo
}

/// The binary that the user named, or else a fresh release build.
pub fn vitric(chosen: Option<&Path>) -> Result<PathBuf> {
    if let Some(path) = chosen {
        return Ok(std::path::absolute(path)?);
    }
    run(cargo().args(["build", "--release"]))?;
    Ok(target_dir().join("release/vitric"))
}

pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(status.success(), "{command:?} failed ({status})");
    Ok(())
}

/// What the command prints, if it succeeds.
pub fn output(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(
        output.status.success(),
        "{command:?} failed ({})\n{}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(output.stdout)
}

pub fn is_root() -> Result<bool> {
    Ok(output(Command::new("id").arg("-u"))? == b"0\n")
}

/// Times are in seconds.
pub struct Timing {
    pub wall: f64,
    pub cpu: f64,
    pub output: Vec<u8>,
}

pub fn time(command: &mut Command) -> Result<Timing> {
    let (cpu_before, start) = (children_cpu_time(), Instant::now());
    let output = output(command)?;
    Ok(Timing { wall: start.elapsed().as_secs_f64(), cpu: children_cpu_time() - cpu_before, output })
}

fn children_cpu_time() -> f64 {
    // SAFETY: `rusage` holds only integers, so zeros are valid, and the call writes nothing else.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    [usage.ru_utime, usage.ru_stime].iter().map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6).sum()
}
