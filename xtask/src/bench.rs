//! The headline table: real programs, built as make would build them, and then run.
//!
//! Each step is repeated with the compilers taking turns, so that noise hits all alike, and the best time counts.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::debian;
use crate::programs::{self, Program};
use crate::shell::{self, Timing, time};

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

/// Seconds to build, seconds of processor time to build, and seconds to run.
type Figures = [f64; 3];

struct Bench<'a> {
    options: &'a Options,
    vitric: PathBuf,
    scratch: &'a Path,
}

pub fn run(options: &Options) -> Result<()> {
    debian::install(&["gcc", "libc6-dev", "tcc", "dpkg-dev", "make", "tcl"])?;
    let (programs, scratch) = (programs::load(&options.only)?, tempfile::tempdir()?);
    fs::write(scratch.path().join("text"), programs::sample_text())?;
    let vitric = shell::vitric(options.vitric.as_deref())?;
    let bench = Bench { options, vitric, scratch: scratch.path() };

    println!("{:28}{:>11}{:>11}{:>11}", "", "build", "build cpu", "run");
    programs.chunk_by(|a, b| a.untuned == b.untuned).try_for_each(|group| bench.print_table(group))
}

fn print_row(program: &str, compiler: &str, [build, cpu, run]: Figures, unit: char) {
    println!("{program:10}{compiler:18}{build:10.3}{unit}{cpu:10.3}{unit}{run:10.3}{unit}");
}

impl Bench<'_> {
    fn print_table(&self, programs: &[Program]) -> Result<()> {
        let compilers = &self.options.compilers;
        let mut products = vec![[1.0; 3]; compilers.len()];
        for program in programs {
            let figures = self.measure(program).with_context(|| program.name.clone())?;
            print_row(&program.name, &compilers[0], figures[0], 's');
            for (index, compiler) in compilers.iter().enumerate().skip(1) {
                let ratios: Figures = std::array::from_fn(|column| figures[index][column] / figures[0][column]);
                products[index] = std::array::from_fn(|column| products[index][column] * ratios[column]);
                print_row(&program.name, compiler, ratios, 'x');
            }
        }
        for (compiler, product) in compilers.iter().zip(products).skip(1) {
            print_row("geomean", compiler, product.map(|ratio| ratio.powf(1.0 / programs.len() as f64)), 'x');
        }
        Ok(())
    }

    fn measure(&self, program: &Program) -> Result<Vec<Figures>> {
        let tree = program.tree()?;
        let sources = program.sources(&tree)?;
        let executable = |compiler: usize| self.scratch.join(format!("program{compiler}"));
        let object = |compiler: usize, source: usize| self.scratch.join(format!("{compiler}-{source}.o"));
        let mut figures = vec![[0.0; 3]; self.options.compilers.len()];
        for step in 0..=sources.len() {
            let timings =
                self.race(&tree, 3 * self.options.rounds, 0.08 * f64::from(self.options.rounds), |compiler| {
                    let mut command = self.compiler(compiler);
                    match sources.get(step) {
                        Some(source) => program.compile(&mut command, source, &object(compiler, step)),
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
            program.run(&executable(compiler), &self.scratch.join("text"))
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
