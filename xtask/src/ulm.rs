//! Lua on the ULM: the simulator's speed, and how many instructions the optimiser saves.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::programs::{self, workloads};
use crate::shell::{self, output};
use crate::simulate::{ROUNDS, SHRINKING, best_of};

#[derive(clap::Args)]
pub struct Options {
    /// A Lua script to run instead of the usual workload
    #[arg(long)]
    script: Option<PathBuf>,
    /// The binary to measure, instead of a fresh release build
    #[arg(long)]
    vitric: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<()> {
    crate::debian::install(&["dpkg-dev"])?;
    let (vitric, scratch) = (shell::vitric(options.vitric.as_deref())?, tempfile::tempdir()?);
    let [script, program, counts] = ["script", "lua", "counts"].map(|name| scratch.path().join(name));
    // The machine has no environment for the workload to read its size from.
    let workload = fs::read_to_string(options.script.clone().unwrap_or_else(|| workloads().join("mixed.lua")))?;
    fs::write(&script, format!("os.getenv = function() return {SHRINKING} end; {workload}"))?;
    let lua = programs::load(&["lua".into()])?.remove(0);
    let tree = lua.tree()?;
    let sources: Vec<_> = lua.sources(&tree)?.into_iter().filter(|source| source != Path::new("src/lua.c")).collect();
    println!("{:6}{:>14}{:>12}{:>18}", "", "instructions", "over -O0's", "million a second");
    let mut unoptimised = None;
    for level in ["-O0", "-O2"] {
        let mut build = Command::new(&vitric);
        build.args(["--target=ulm", level, "-w", "-Isrc"]).args(&sources).arg(workloads().join("lua_from_input.c"));
        output(build.arg("-o").arg(&program).current_dir(&tree))?;
        let mut run = Command::new("sh");
        run.args(["-c", r#"exec "$0" ulm --stats "$1" < "$2" 2> "$3""#]).args([&vitric, &program, &script, &counts]);
        let timing = best_of(ROUNDS, || shell::time(&mut run))?;
        let count = fs::read_to_string(&counts)?;
        let count: f64 = count.trim().strip_prefix("instructions: ").context("no count of instructions")?.parse()?;
        let (baseline, printed) = unoptimised.get_or_insert((count, timing.output.clone()));
        ensure!(timing.output == *printed, "{level} prints something else than -O0");
        println!("{level:6}{count:14.0}{:11.3}x{:18.0}", count / *baseline, count / timing.cpu / 1e6);
    }
    Ok(())
}
