//! Fuzzing the parsers and the linker. The subjects are in `fuzz/`.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::shell::{self, cargo, target_dir};

const SUBJECTS: [&str; 15] = [
    "c",
    "simple-c",
    "x86-64",
    "intel",
    "i386",
    "arm",
    "sparc",
    "ulm",
    "larc",
    "larcsim",
    "ir",
    "script",
    "ulm-files",
    "larc-files",
    "elf",
];
const HOST: &str = "x86_64-unknown-linux-gnu";

#[derive(clap::Args)]
pub struct Options {
    /// What to fuzz [default: all]
    #[arg(value_parser = SUBJECTS)]
    subjects: Vec<String>,
    /// Processor time for each [default: 1800 for C, and 300 for the others]
    #[arg(long)]
    seconds: Option<f64>,
}

pub fn run(options: &Options) -> Result<()> {
    if shell::output(cargo().args(["fuzz", "--version"])).is_err() {
        shell::run(cargo().args(["install", "--locked", "cargo-fuzz"]))?;
    }
    // What is fuzzed has no `unsafe` for a sanitizer to watch, and this profile checks assertions and overflow.
    shell::run(cargo().args([
        "fuzz",
        "build",
        "--dev",
        "--sanitizer",
        "none",
        "--codegen-units",
        "64",
        "--target",
        HOST,
    ]))?;
    // A copy, so that work on the sources can go on meanwhile.
    let fuzzer = tempfile::NamedTempFile::new_in(target_dir())?.into_temp_path();
    fs::copy(target_dir().join(HOST).join("debug/fuzzer"), &fuzzer)?;
    let chosen: Vec<_> = options.subjects.iter().map(String::as_str).collect();
    let mut failed = Vec::new();
    for &subject in if chosen.is_empty() { &SUBJECTS[..] } else { &chosen } {
        let seconds = options.seconds.unwrap_or(if subject == "c" { 1800.0 } else { 300.0 });
        let folder = target_dir().join("fuzz").join(subject);
        let (executions, spent) = fuzz(&fuzzer, subject, seconds, &folder)?;
        let found = fs::read_dir(folder.join("found"))?.count();
        println!("{subject:12}{executions:10} inputs in {spent:4.0} s, {found} found");
        failed.extend((found > 0 || spent < seconds).then_some(subject));
    }
    ensure!(failed.is_empty(), "see 'log' and 'found' in target/fuzz for {}", failed.join(", "));
    Ok(())
}

/// Gives the number of inputs and the processor time. libFuzzer goes by the clock, so on a busy machine it is started
/// again until it has had its time. A hang, an overflow of the stack or a lack of memory ends it early.
fn fuzz(fuzzer: &Path, subject: &str, seconds: f64, folder: &Path) -> Result<(u64, f64)> {
    let command = || {
        let mut command = Command::new(fuzzer);
        command.current_dir(folder).env("SUBJECT", subject);
        command
    };
    _ = fs::remove_dir_all(folder.join("found"));
    ["corpus", "found"].into_iter().try_for_each(|name| fs::create_dir_all(folder.join(name)))?;
    shell::output(command().arg("-runs=0").env("SEEDS", "corpus"))?;
    let (mut executions, mut spent, mut slowness) = (0, 0.0, 1.0);
    while spent < seconds {
        let mut round = command();
        round.args(["corpus", "-artifact_prefix=found/", "-timeout=100", "-report_slow_units=100"]);
        round.args(["-rss_limit_mb=6000", "-print_final_stats=1", "-len_control=0"]);
        round.arg(format!("-max_len={}", if subject == "elf" { 16384 } else { 4096 }));
        round.arg(format!("-max_total_time={:.0}", (seconds - spent) * slowness + 10.0));
        let Ok(timing) = shell::time(round.stderr(File::create(folder.join("log"))?)) else { break };
        (spent, slowness) = (spent + timing.cpu, timing.wall / timing.cpu);
        let log = String::from_utf8_lossy(&fs::read(folder.join("log"))?).into_owned();
        let count = log.lines().find_map(|line| line.strip_prefix("stat::number_of_executed_units:"));
        executions += count.context("libFuzzer gave no count")?.trim().parse::<u64>()?;
    }
    Ok((executions, spent))
}
