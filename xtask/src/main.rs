//! `cargo xtask`: the project's own commands.

mod bench;
mod csmith;
mod debian;
mod dist;
mod fuzz;
mod judges;
mod page;
mod programs;
mod projects;
mod scaling;
mod shell;
mod simulate;
mod ulm;

use anyhow::Result;
use clap::Parser;

use shell::{cargo, run};

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Install the Debian packages that the tests need, then lint and test everything
    Test,
    /// Make the release archive, and use it in a root folder that holds nothing else
    Dist(dist::Options),
    /// Build real programs with several compilers, check what they print, and compare the times
    Bench(bench::Options),
    /// Time the simulators on real programs, and count the instructions of our code and of gcc's
    Simulate(simulate::Options),
    /// Build real projects with their own build systems, and compare their tests' results with gcc's
    Projects(projects::Options),
    /// Run Lua on the ULM at -O0 and -O2, and count the instructions
    Ulm(ulm::Options),
    /// Compare vitric with gcc on random programs from Csmith
    Csmith(csmith::Options),
    /// Fuzz the parsers and the linker
    Fuzz(fuzz::Options),
    /// Time very large inputs and a tenth of each, and measure their memory
    Scaling(scaling::Options),
    /// Time the explorer, and what it adds to the compiler's start
    BenchExplorer(page::Options),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Test => test(),
        Task::Dist(options) => dist::make(&options),
        Task::Bench(options) => bench::run(&options),
        Task::Simulate(options) => simulate::run(&options),
        Task::Projects(options) => projects::run(&options),
        Task::Ulm(options) => ulm::run(&options),
        Task::Csmith(options) => csmith::run(&options),
        Task::Fuzz(options) => fuzz::run(&options),
        Task::Scaling(options) => scaling::run(&options),
        Task::BenchExplorer(options) => page::bench(&options),
    }
}

fn test() -> Result<()> {
    debian::install(&[debian::JUDGES, &["make", "ccache", "chromium", "python3"]].concat())?;
    page::install()?;
    for (command, component) in [("fmt", "rustfmt"), ("clippy", "clippy")] {
        if shell::output(cargo().args([command, "--version"])).is_err() {
            run(std::process::Command::new("rustup").args(["component", "add", component]))?;
        }
    }
    run(cargo().args(["fmt", "--all", "--check"]))?;
    run(cargo().args(["clippy", "--workspace", "--all-targets", "--", "--deny", "warnings"]))?;
    run(cargo().args(["test", "--workspace", "--no-fail-fast", "--quiet"]))?;
    page::test()?;
    ["x86_64", "sparc"].into_iter().try_for_each(|target| csmith::run(&csmith::Options::brief(target)))
}

#[test]
fn the_docs_name_real_tasks_and_options() {
    let pages = glob::glob(&format!("{}/docs/**/*.md", shell::root().display())).unwrap().map(Result::unwrap);
    for page in pages.chain([shell::root().join("README.md")]) {
        let text = std::fs::read_to_string(&page).unwrap();
        for line in text.lines().filter_map(|line| line.strip_prefix("cargo xtask ")) {
            let words = shlex::split(line).unwrap();
            let outcome = Task::try_parse_from(["xtask".into()].into_iter().chain(words));
            assert!(outcome.is_ok(), "{}: cargo xtask {line}", page.display());
        }
    }
}
