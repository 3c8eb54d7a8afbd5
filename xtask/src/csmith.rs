//! Random programs from Csmith must print what gcc's build of them prints, at every level.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Result, ensure};

use crate::shell::{self, output};
use crate::{debian, judges};

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, default_value_t = 1)]
    first_seed: u64,
    #[arg(long, default_value_t = 100)]
    count: u64,
    #[arg(long, default_value = "x86_64")]
    target: String,
    /// The optimisation levels to try
    #[arg(long, value_delimiter = ',', default_value = "0,1,2")]
    levels: Vec<String>,
    /// The binary to test, instead of a fresh release build
    #[arg(long)]
    vitric: Option<PathBuf>,
}

impl Options {
    /// A few seeds, for the build that the tests have just made.
    pub fn brief(target: &str) -> Options {
        let (levels, vitric) = (["0", "1", "2"].map(String::from).into(), shell::target_dir().join("debug/vitric"));
        Options { first_seed: 1, count: 6, target: target.into(), levels, vitric: Some(vitric) }
    }
}

/// The seed chooses one of these.
const VARIANTS: [&str; 6] = [
    "",
    "--no-pointers --max-expr-complexity 20",
    "--inline-function --max-funcs 20",
    "--no-volatiles --max-struct-fields 20",
    "--no-structs --no-unions --max-array-dim 2",
    "--no-volatiles --no-jumps --max-block-depth 3",
];

#[derive(PartialEq)]
enum Verdict {
    Agreed,
    /// gcc's build ran for more than a second.
    Skipped,
    Differed,
}

pub fn run(options: &Options) -> Result<()> {
    debian::install(&[debian::JUDGES, &["csmith", "libcsmith-dev"]].concat())?;
    let vitric = shell::vitric(options.vitric.as_deref())?;
    let next = AtomicU64::new(options.first_seed);
    let judge_seeds = || -> Result<Vec<Verdict>> {
        let seeds = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        seeds
            .take_while(|&seed| seed < options.first_seed + options.count)
            .map(|seed| judge(seed, &vitric, options))
            .collect()
    };
    let verdicts: Result<Vec<_>> = std::thread::scope(|scope| {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads: Vec<_> = (0..cores).map(|_| scope.spawn(judge_seeds)).collect();
        threads.into_iter().map(|thread| thread.join().expect("judging does not panic")).collect()
    });
    let verdicts = verdicts?;
    let count = |wanted: Verdict| verdicts.iter().flatten().filter(|verdict| **verdict == wanted).count();
    println!(
        "{} agreed, {} skipped, {} differed",
        count(Verdict::Agreed),
        count(Verdict::Skipped),
        count(Verdict::Differed)
    );
    ensure!(count(Verdict::Differed) == 0, "vitric and gcc differ");
    ensure!(count(Verdict::Agreed) > 0, "every seed was skipped");
    Ok(())
}

fn judge(seed: u64, vitric: &Path, options: &Options) -> Result<Verdict> {
    let judge = judges::of(&options.target)?;
    let [our_runner, judges_runner] = judge.runners;
    let scratch = tempfile::tempdir()?;
    let variant = VARIANTS[seed as usize % VARIANTS.len()].split_whitespace();
    let source =
        output(Command::new("csmith").args(["--seed", &seed.to_string()]).args(variant).current_dir(&scratch))?;
    fs::write(scratch.path().join("random.c"), &source)?;
    let build = |compiler: &mut Command| {
        output(compiler.args(["-w", "-I/usr/include/csmith", "random.c", "-lm", "-o", "random"]).current_dir(&scratch))
    };
    let execute =
        |seconds, runner| output(Command::new("timeout").args([seconds, runner, "./random"]).current_dir(&scratch));
    build(judge.compiler().arg("-static"))?;
    let Ok(expected) = execute("1", judges_runner) else { return Ok(Verdict::Skipped) };
    for level in &options.levels {
        let fault = match build(Command::new(vitric).args([
            "--target",
            &options.target,
            "-fpermissive",
            &format!("-O{level}"),
        ]))
        .and_then(|_| execute("10", our_runner))
        {
            Ok(printed) if printed == expected => continue,
            Ok(_) => "wrong output".into(),
            Err(error) => error.to_string(),
        };
        let kept = shell::target_dir().join(format!("csmith-{seed}.c"));
        fs::write(&kept, &source)?;
        println!("{} at -O{level}: {fault}", kept.display());
        return Ok(Verdict::Differed);
    }
    Ok(Verdict::Agreed)
}
