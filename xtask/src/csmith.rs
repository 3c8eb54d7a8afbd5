//! Random programs from Csmith must print what gcc's build of them prints, at every level.
//!
//! The programs and gcc's results are kept under `target/csmith`, so a seed costs a tenth as much the second time.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use anyhow::{Result, ensure};

use crate::shell::{self, output};
use crate::{debian, judges};

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, default_value_t = 1)]
    first_seed: u64,
    /// How many programs to compare; skipped seeds do not count
    #[arg(long, default_value_t = 100)]
    count: u64,
    #[arg(long, default_value = "x86_64")]
    target: String,
    /// The optimisation levels to try
    #[arg(long, value_delimiter = ',', default_value = "0,1,2")]
    levels: Vec<String>,
    /// How many seeds to try at once [default: one for each core]
    #[arg(long)]
    jobs: Option<usize>,
    /// The binary to test, instead of a fresh release build
    #[arg(long)]
    vitric: Option<PathBuf>,
}

impl Options {
    /// A few seeds, for the build that the tests have just made.
    pub fn brief(target: &str) -> Options {
        let (levels, vitric) = (["0", "1", "2"].map(String::from).into(), shell::target_dir().join("debug/vitric"));
        Options { first_seed: 1, count: 6, target: target.into(), levels, jobs: None, vitric: Some(vitric) }
    }
}

/// The seed chooses one of these.
const VARIANTS: [&str; 8] = [
    "--no-packed-struct",
    "--no-pointers --max-expr-complexity 15 --max-funcs 3",
    "--inline-function --max-funcs 8 --max-block-size 2 --no-packed-struct",
    "--no-volatiles --max-struct-fields 20 --max-funcs 3 --max-block-size 3",
    "--no-structs --no-unions --max-array-dim 2 --max-funcs 4 --max-block-size 3",
    "--no-volatiles --no-jumps --max-block-depth 2 --no-unions --no-packed-struct",
    "--no-pointers --no-volatiles --no-unions --max-array-len-per-dim 40 --max-array-dim 1 --max-funcs 3",
    "--max-pointer-depth 4 --max-funcs 2 --max-block-depth 7",
];

/// Csmith's options for a seed, less what is undefined on the target or differs from its judge.
fn variant(seed: u64, target: &str) -> Vec<&'static str> {
    let mut flags: Vec<_> = VARIANTS[seed as usize % VARIANTS.len()].split_whitespace().collect();
    let mut restrict = |flag, unless: &[&str]| {
        if !flags.iter().any(|given| *given == flag || unless.contains(given)) {
            flags.push(flag);
        }
    };
    // Csmith takes plain pointers to packed members, which trap where accesses must be aligned.
    if !matches!(target, "x86_64" | "i386") {
        restrict("--no-packed-struct", &["--no-pointers", "--no-structs"]);
    }
    // The ULM's judge has the other byte order, which only a union shows.
    if target == "ulm" {
        restrict("--no-unions", &[]);
    }
    flags
}

#[derive(Default)]
struct Tally {
    agreed: AtomicU64,
    /// gcc's build ran for more than a second.
    skipped: AtomicU64,
    differed: AtomicU64,
}

pub fn run(options: &Options) -> Result<()> {
    debian::install(&[debian::JUDGES, &["csmith", "libcsmith-dev"]].concat())?;
    let trial = Trial { options, vitric: shell::vitric(options.vitric.as_deref())? };
    let (next_seed, claimed, tally) = (AtomicU64::new(options.first_seed), AtomicU64::new(0), Tally::default());
    let compare_programs = || -> Result<()> {
        while claimed.fetch_add(1, Relaxed) < options.count {
            let agrees = loop {
                match trial.agrees(next_seed.fetch_add(1, Relaxed))? {
                    Some(agrees) => break agrees,
                    None => tally.skipped.fetch_add(1, Relaxed),
                };
            };
            if agrees { &tally.agreed } else { &tally.differed }.fetch_add(1, Relaxed);
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let jobs = options.jobs.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        let threads: Vec<_> = (0..jobs).map(|_| scope.spawn(compare_programs)).collect();
        threads.into_iter().try_for_each(|thread| thread.join().expect("comparing does not panic"))
    })?;
    let [agreed, skipped, differed] = [tally.agreed, tally.skipped, tally.differed].map(AtomicU64::into_inner);
    let (target, last_seed) = (&options.target, next_seed.into_inner() - 1);
    println!("{target}, to seed {last_seed}: {agreed} agreed, {skipped} skipped, {differed} differed");
    ensure!(differed == 0, "vitric and gcc differ");
    Ok(())
}

struct Trial<'a> {
    options: &'a Options,
    vitric: PathBuf,
}

impl Trial<'_> {
    /// `None` if the seed is skipped.
    fn agrees(&self, seed: u64) -> Result<Option<bool>> {
        let (target, scratch) = (self.options.target.as_str(), tempfile::tempdir()?);
        let (judge, flags, executable) = (judges::of(target)?, variant(seed, target), scratch.path().join("random"));
        let source = shell::target_dir().join(format!("csmith/{seed}{}.c", flags.concat()));
        kept(&source, || {
            output(Command::new("csmith").args(["--seed", &seed.to_string()]).args(&flags).current_dir(&scratch))
        })?;
        let build = |compiler: &mut Command| {
            output(compiler.args(["-w", "-I/usr/include/csmith"]).arg(&source).args(["-lm", "-o"]).arg(&executable))
        };
        // The limit is on processor time, so that a busy machine skips no more seeds than an idle one.
        let execute = |seconds: u32, runner: &[&str]| {
            let limits = [format!("--cpu={seconds}"), "--core=0".into()];
            output(Command::new("prlimit").args(limits).args(runner).arg(&executable))
        };
        let expected = kept(&source.with_extension(target), || {
            // An emulator would have to be told where the target's shared libraries are.
            build(judge.compiler().args((judge.runners[1] != "env").then_some("-static")))?;
            Ok(execute(1, &[judge.runners[1]]).unwrap_or_default())
        })?;
        if expected.is_empty() {
            return Ok(None);
        }
        let vitric = self.vitric.to_string_lossy();
        let runner = if judge.runners[0] == "vitric" { vec![&*vitric, "run"] } else { vec![judge.runners[0]] };
        for level in &self.options.levels {
            let built = build(Command::new(&*vitric).args(["--target", target, "-fpermissive", &format!("-O{level}")]));
            let fault = match built.and_then(|_| execute(120, &runner)) {
                Ok(printed) if printed == expected => continue,
                Ok(_) => "wrong output".into(),
                Err(error) => error.to_string(),
            };
            println!("{} at -O{level}: {fault}", source.display());
            return Ok(Some(false));
        }
        Ok(Some(true))
    }
}

/// The file's contents, which are made if it is not there.
fn kept(path: &Path, make: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
    if !path.exists() {
        let folder = path.parent().expect("the path is absolute");
        fs::create_dir_all(folder)?;
        let file = tempfile::NamedTempFile::new_in(folder)?;
        fs::write(&file, make()?)?;
        file.persist(path)?;
    }
    Ok(fs::read(path)?)
}
