//! Real projects, built by their own build systems, must pass the tests that they pass with gcc.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::{debian, shell};

#[derive(clap::Args)]
pub struct Options {
    /// Only these projects
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
    /// Build again even where the same compiler's results are at hand
    #[arg(long)]
    fresh: bool,
    /// The binary to test, instead of a fresh release build
    #[arg(long)]
    vitric: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Projects {
    project: Vec<Project>,
}

#[derive(Deserialize)]
struct Project {
    name: String,
    #[serde(default)]
    needs: Vec<String>,
    build: String,
    test: String,
}

struct Outcome {
    /// Of processor time, which a busy machine changes less than the time on the clock.
    build_seconds: f64,
    warnings: usize,
    results: BTreeSet<String>,
}

pub fn run(options: &Options) -> Result<()> {
    let mut projects =
        toml::from_str::<Projects>(&fs::read_to_string(shell::root().join("tests/projects.toml"))?)?.project;
    projects.retain(|project| options.only.is_empty() || options.only.contains(&project.name));
    ensure!(!projects.is_empty(), "no such project; see tests/projects.toml");
    let needs = projects.iter().flat_map(|project| &project.needs).map(String::as_str);
    debian::install(&Vec::from_iter(needs.chain(["gcc", "libc6-dev", "dpkg-dev", "make"])))?;
    let (vitric, mut faults) = (shell::vitric(options.vitric.as_deref())?, 0);
    // Ours first, since they are quick and hold the news.
    let ours: Vec<_> = projects.iter().map(|project| project.outcome(&vitric, &vitric, options.fresh)).collect();
    println!("{:12}{:>9}{:>11}{:>20}{:>20}", "", "results", "differing", "build: ours, gcc's", "warnings: the same");
    for (project, ours) in projects.iter().zip(ours) {
        let both = || -> Result<_> { Ok([ours?, project.outcome("gcc".as_ref(), &vitric, options.fresh)?]) };
        let Ok([ours, theirs]) = both().inspect_err(|error| println!("{:12}{error:#}", project.name)) else {
            faults += 1;
            continue;
        };
        let differing: Vec<_> = ours.results.symmetric_difference(&theirs.results).collect();
        let (seconds, warnings) = (
            format!("{:.0} s, {:.0} s", ours.build_seconds, theirs.build_seconds),
            format!("{}, {}", ours.warnings, theirs.warnings),
        );
        println!("{:12}{:9}{:11}{seconds:>20}{warnings:>20}", project.name, ours.results.len(), differing.len());
        for line in differing.iter().take(20) {
            println!("    only with {}: {line}", if ours.results.contains(*line) { "vitric" } else { "gcc" });
        }
        faults += usize::from(!differing.is_empty() || ours.results.is_empty());
    }
    ensure!(
        faults == 0,
        "{faults} of the projects differ; the logs are under {}",
        shell::target_dir().join("projects").display()
    );
    Ok(())
}

impl Project {
    fn outcome(&self, compiler: &Path, vitric: &Path, is_fresh: bool) -> Result<Outcome> {
        let folder = shell::target_dir().join("projects").join(&self.name).join(if compiler == vitric {
            "vitric"
        } else {
            "gcc"
        });
        let changed = |path: &Path| fs::metadata(path).and_then(|facts| facts.modified()).ok();
        if is_fresh || changed(&folder.join("results")) <= changed(compiler) {
            self.build_and_test(compiler, vitric, &folder)?;
        }
        let read = |name| fs::read(folder.join(name)).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let (log, results) = (read("build.log")?, read("results")?);
        let warnings = log
            .lines()
            .filter(|line| line.contains(": warning: ") && line.contains("[-W"))
            .collect::<BTreeSet<_>>()
            .len();
        Ok(Outcome {
            build_seconds: read("seconds")?.parse()?,
            warnings,
            results: results.lines().map(String::from).collect(),
        })
    }

    fn build_and_test(&self, compiler: &Path, vitric: &Path, folder: &Path) -> Result<()> {
        if folder.exists() {
            fs::remove_dir_all(folder)?;
        }
        fs::create_dir_all(folder)?;
        let tree = folder.join("tree");
        shell::run(Command::new("cp").arg("-a").arg(debian::source_tree(&self.name, None)?).arg(&tree))?;
        let script = |text: &str, log: &str| -> Result<Command> {
            let mut command = Command::new("bash");
            command.args(["-c", text]).current_dir(&tree).stderr(File::create(folder.join(log))?);
            command
                .env("CC", compiler)
                .env("VITRIC", vitric)
                .env("TESTS", shell::root().join("tests"))
                .env("LC_ALL", "C.UTF-8");
            // A build system must not take this checkout for the project's own.
            command.env("GIT_CEILING_DIRECTORIES", folder);
            Ok(command)
        };
        let built = shell::time(&mut script(&format!("exec >&2; {}", self.build), "build.log")?);
        let timing =
            built.ok().with_context(|| format!("does not build; see {}", folder.join("build.log").display()))?;
        fs::write(folder.join("seconds"), timing.cpu.to_string())?;
        Ok(fs::write(folder.join("results"), script(&self.test, "test.log")?.output()?.stdout)?)
    }
}
