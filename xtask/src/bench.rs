//! The headline table: real programs, built as make would build them, and then run.
//!
//! Each step is repeated with the compilers taking turns, so that noise hits all alike, and the best time counts.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::{debian, shell};

#[derive(clap::Args)]
pub struct Options {
    /// Commands with their flags. The first is the baseline, and the others are shown as ratios to it
    #[arg(default_values = ["tcc", "vitric -O0", "vitric -O2", "gcc -O2"])]
    compilers: Vec<String>,
    /// Only these programs
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// The binary that "vitric" stands for, instead of a fresh release build
    #[arg(long)]
    vitric: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Programs {
    program: Vec<Program>,
}

#[derive(Deserialize)]
struct Program {
    name: String,
    package: String,
    prepare: Option<String>,
    sources: Vec<String>,
    #[serde(default)]
    skip: Vec<String>,
    #[serde(default)]
    flags: String,
    run: String,
}

struct Timing {
    wall: f64,
    cpu: f64,
    output: Vec<u8>,
}

/// Seconds to build, seconds of processor time to build, and seconds to run.
type Figures = [f64; 3];

struct Bench<'a> {
    options: &'a Options,
    vitric: PathBuf,
    workloads: PathBuf,
    scratch: &'a Path,
}

pub fn run(options: &Options) -> Result<()> {
    debian::install(&["gcc", "libc6-dev", "tcc", "dpkg-dev", "make", "tcl"])?;
    let (folder, scratch) = (shell::root().join("benchmarks"), tempfile::tempdir()?);
    let mut programs = toml::from_str::<Programs>(&fs::read_to_string(folder.join("programs.toml"))?)?.program;
    programs.retain(|program| options.only.is_empty() || options.only.contains(&program.name));
    ensure!(!programs.is_empty(), "no such program; see benchmarks/programs.toml");
    fs::write(scratch.path().join("text"), sample_text()?)?;
    let vitric = shell::vitric(options.vitric.as_deref())?;
    let bench = Bench { options, vitric, workloads: folder.join("workloads"), scratch: scratch.path() };

    println!("{:28}{:>11}{:>11}{:>11}", "", "build", "build cpu", "run");
    let mut products = vec![[1.0; 3]; options.compilers.len()];
    for program in &programs {
        let figures = bench.measure(program).with_context(|| program.name.clone())?;
        print_row(&program.name, &options.compilers[0], figures[0], 's');
        for (index, compiler) in options.compilers.iter().enumerate().skip(1) {
            let ratios: Figures = std::array::from_fn(|column| figures[index][column] / figures[0][column]);
            products[index] = std::array::from_fn(|column| products[index][column] * ratios[column]);
            print_row(&program.name, compiler, ratios, 'x');
        }
    }
    for (compiler, product) in options.compilers.iter().zip(products).skip(1) {
        print_row("geomean", compiler, product.map(|ratio| ratio.powf(1.0 / programs.len() as f64)), 'x');
    }
    Ok(())
}

fn print_row(program: &str, compiler: &str, [build, cpu, run]: Figures, unit: char) {
    println!("{program:10}{compiler:18}{build:10.3}{unit}{cpu:10.3}{unit}{run:10.3}{unit}");
}

/// Real text for the compressors: the first 8 MiB of the system's headers.
fn sample_text() -> Result<Vec<u8>> {
    let headers = glob::glob("/usr/include/**/*.h")?.flatten().filter_map(|path| fs::read(path).ok());
    Ok(headers.flatten().take(8 << 20).collect())
}

impl Bench<'_> {
    fn measure(&self, program: &Program) -> Result<Vec<Figures>> {
        let tree = debian::source_tree(&program.package, program.prepare.as_deref())?;
        let sources = self.sources(program, &tree)?;
        let executable = |compiler: usize| self.scratch.join(format!("program{compiler}"));
        let object = |compiler: usize, source: usize| self.scratch.join(format!("{compiler}-{source}.o"));
        let mut figures = vec![[0.0; 3]; self.options.compilers.len()];
        for step in 0..=sources.len() {
            let timings =
                self.race(&tree, 3 * self.options.rounds, 0.08 * f64::from(self.options.rounds), |compiler| {
                    let mut command = self.compiler(compiler);
                    match sources.get(step) {
                        Some(source) => command
                            .args(program.flags.split_whitespace())
                            .args(["-w", "-c"])
                            .arg(source)
                            .arg("-o")
                            .arg(object(compiler, step)),
                        None => command
                            .args((0..step).map(|source| object(compiler, source)))
                            .args(["-lm", "-o"])
                            .arg(executable(compiler)),
                    };
                    command
                })?;
            for ([build, cpu, _], timing) in figures.iter_mut().zip(timings) {
                (*build, *cpu) = (*build + timing.wall, *cpu + timing.cpu);
            }
        }
        let runs = self.race(&tree, self.options.rounds, 20.0, |compiler| {
            let mut command = Command::new("timeout");
            command.args(["120", "bash", "-eo", "pipefail", "-c", &program.run]);
            command
                .env("EXE", executable(compiler))
                .env("HERE", &self.workloads)
                .env("TEXT", self.scratch.join("text"));
            command
        })?;
        for ((figures, run), compiler) in figures.iter_mut().zip(&runs).zip(&self.options.compilers) {
            ensure!(
                !run.output.is_empty() && run.output == runs[0].output,
                "the build by '{compiler}' prints something else"
            );
            figures[2] = run.wall;
        }
        Ok(figures)
    }

    fn sources(&self, program: &Program, tree: &Path) -> Result<Vec<PathBuf>> {
        let mut sources = Vec::new();
        for pattern in &program.sources {
            let (folder, pattern) =
                pattern.strip_prefix("$HERE/").map_or((tree, pattern.as_str()), |own| (&self.workloads, own));
            let paths =
                glob::glob(&format!("{}/{pattern}", glob::Pattern::escape(&folder.to_string_lossy())))?.flatten();
            sources.extend(paths.map(|path| path.strip_prefix(tree).unwrap_or(&path).to_owned()));
        }
        sources.retain(|source| program.skip.iter().all(|skipped| source != Path::new(skipped)));
        Ok(sources)
    }

    fn compiler(&self, index: usize) -> Command {
        let mut words = self.options.compilers[index].split_whitespace();
        let name = words.next().unwrap_or_default();
        let mut command = if name == "vitric" { Command::new(&self.vitric) } else { Command::new(name) };
        command.args(words);
        command
    }

    /// Each compiler's best timing of its command. One that has used `budget` seconds is not repeated.
    fn race(&self, folder: &Path, rounds: u32, budget: f64, command: impl Fn(usize) -> Command) -> Result<Vec<Timing>> {
        let mut all: Vec<Vec<Timing>> = self.options.compilers.iter().map(|_| Vec::new()).collect();
        for _ in 0..rounds {
            for (compiler, timings) in all.iter_mut().enumerate() {
                if timings.iter().map(|timing| timing.wall).sum::<f64>() < budget {
                    timings.push(time(command(compiler).current_dir(folder).stdin(Stdio::null()))?);
                }
            }
        }
        Ok(all.into_iter().filter_map(|timings| timings.into_iter().min_by(|a, b| a.wall.total_cmp(&b.wall))).collect())
    }
}

fn time(command: &mut Command) -> Result<Timing> {
    let (cpu_before, start) = (children_cpu_time(), Instant::now());
    let output = shell::output(command)?;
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
