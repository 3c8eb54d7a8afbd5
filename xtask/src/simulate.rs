//! The simulators' speed on real programs, and how many instructions our code executes beside gcc's.
//!
//! Both compilers' objects are linked with our C library, so only the programs' own code differs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::programs::{self, Program};
use crate::shell::{self, Timing, output};
use crate::{debian, judges};

/// The inputs are this many times smaller than for `bench`.
pub const SHRINKING: usize = 20;
/// The best time counts.
pub const ROUNDS: usize = 5;

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, value_delimiter = ',', default_value = "arm,sparc,x86_64,i386")]
    targets: Vec<String>,
    #[arg(long, value_delimiter = ',', default_value = "lua,zlib,bzip2")]
    only: Vec<String>,
    /// The binary to measure, instead of a fresh release build
    #[arg(long)]
    vitric: Option<PathBuf>,
}

struct Run {
    output: Vec<u8>,
    instructions: f64,
    seconds: f64,
}

pub fn run(options: &Options) -> Result<()> {
    debian::install(&[debian::JUDGES, &["dpkg-dev"]].concat())?;
    let (vitric, scratch) = (shell::vitric(options.vitric.as_deref())?, tempfile::tempdir()?);
    let text = programs::sample_text();
    fs::write(scratch.path().join("text"), &text[..text.len() / SHRINKING])?;
    println!("{:8}{:8}{:>14}{:>12}{:>18}", "", "", "instructions", "over gcc's", "million a second");
    for target in &options.targets {
        let mut theirs = judges::of(target)?.compiler();
        theirs.arg("-nostdinc").args(
            ["runtime/include", "runtime/libc/include"].map(|it| format!("-I{}", shell::root().join(it).display())),
        );
        let mut ours = Command::new(&vitric);
        ours.args(["--libc=builtin", "--target", target]);
        for program in programs::load(&options.only)? {
            let measure = |compiler, rounds| {
                measure(&program, compiler, &ours, scratch.path(), rounds)
                    .with_context(|| format!("{} for {target}", program.name))
            };
            let (own, other) = (measure(&ours, ROUNDS)?, measure(&theirs, 1)?);
            ensure!(own.output == other.output, "{} for {target} prints something else than gcc's build", program.name);
            let (ratio, speed) = (own.instructions / other.instructions, own.instructions / own.seconds / 1e6);
            println!("{target:8}{:8}{:14.0}{ratio:11.2}x{speed:18.0}", program.name, own.instructions);
        }
    }
    Ok(())
}

fn measure(program: &Program, compiler: &Command, vitric: &Command, scratch: &Path, rounds: usize) -> Result<Run> {
    let copy = |command: &Command| {
        let mut copy = Command::new(command.get_program());
        copy.args(command.get_args());
        copy
    };
    let (tree, mut link, executable) = (program.tree()?, copy(vitric), scratch.join("program"));
    for (index, source) in program.sources(&tree)?.iter().enumerate() {
        let object = scratch.join(format!("{index}.o"));
        output(program.compile(copy(compiler).arg("-O2"), source, &object).current_dir(&tree))?;
        link.arg(object);
    }
    output(link.arg("-o").arg(&executable))?;
    let (counts, wrapper) = (scratch.join("counts"), scratch.join("wrapper"));
    fs::write(&wrapper, r#"exec "$VITRIC" run --stats "$PROGRAM" -- "$@" 2>> "$COUNTS""#)?;
    let mut command = program.run(format!("sh {}", wrapper.display()).as_ref(), &scratch.join("text"));
    command.env("VITRIC", vitric.get_program()).env("PROGRAM", executable).env("COUNTS", &counts);
    command.env("SHRINKING", SHRINKING.to_string()).current_dir(tree);
    let timing =
        best_of(rounds, || fs::write(&counts, "").map_err(Into::into).and_then(|()| shell::time(&mut command)))?;
    let counts = fs::read_to_string(counts)?;
    let instructions = counts.lines().filter_map(|line| line.strip_prefix("instructions: ")?.parse::<f64>().ok()).sum();
    Ok(Run { output: timing.output, instructions, seconds: timing.cpu })
}

pub fn best_of(rounds: usize, time: impl FnMut() -> Result<Timing>) -> Result<Timing> {
    let timings = std::iter::repeat_with(time).take(rounds).collect::<Result<Vec<_>>>()?;
    timings.into_iter().min_by(|first, second| first.cpu.total_cmp(&second.cpu)).context("no rounds")
}
