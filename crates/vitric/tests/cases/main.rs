//! Each C file under the repository's `tests/` is a test. A first line `// flags: ...` adds options.
//!
//! - `run/**/NAME.c` must exit with 0 and print `NAME.expected`, at every level and by way of GNU as, with the
//!   system's C library and on each target with ours. There it must do the same in our simulator, and pass
//!   `--check`. `NAME.TARGET.expected` overrides for one target, and a line
//!   `// needs: CAPABILITY` leaves out the targets that lack it.
//! - `diagnostics/**/NAME.c` must give exactly the diagnostics that its comments name: `// error: text` or
//!   `// warning: text` on the line concerned. Under `constraints/`, gcc must refuse those lines too.
//! - `preprocess/NAME.c` must give the tokens that `gcc -E` gives.

#[path = "../support/mod.rs"]
mod support;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use libtest_mimic::{Arguments, Trial};
use regex_lite::Regex;
use support::{Target, VITRIC, command, outcome, repository, targets, tokens};

/// What a case may need, and the targets that have it with the built-in library. The system's has them all.
const CAPABILITIES: [(&str, &[&str]); 7] = [
    ("a kernel", &["x86_64", "i386", "arm", "sparc"]),
    ("processes", &["x86_64", "i386", "arm", "sparc"]),
    ("128-bit integers", &["x86_64", "ulm"]),
    ("128-bit floating point", &["x86_64"]),
    ("x86-64 assembly", &["x86_64"]),
    ("threads", &[]),
    ("complex functions", &[]),
];

#[derive(Clone)]
struct Case {
    path: PathBuf,
    source: String,
    /// `None` is this machine with its own C library.
    target: Option<Target>,
}

fn cases(pattern: &str) -> impl Iterator<Item = Case> {
    let root = glob::Pattern::escape(repository().join("tests").to_str().unwrap());
    let paths = glob::glob(&format!("{root}/{pattern}")).unwrap().map(Result::unwrap);
    paths.map(|path| Case { source: String::from_utf8_lossy(&fs::read(&path).unwrap()).into(), path, target: None })
}

fn trial(case: Case, variant: &'static str, check: fn(&Case, &str)) -> Trial {
    let path = case.path.strip_prefix(repository().join("tests")).unwrap().display();
    let name = format!("{path} {variant} {}", case.target.as_ref().map_or("", |target| target.name));
    Trial::test(name.trim_end(), move || {
        check(&case, variant);
        Ok(())
    })
}

/// The trials of `tests/run` on one target, and a line that counts the cases left out.
fn run_trials(target: Option<Target>) -> (Vec<Trial>, String) {
    let (mut trials, mut count, mut left_out) = (Vec::new(), 0, BTreeMap::<_, usize>::new());
    for case in cases("run/**/*.c").map(|case| Case { target: target.clone(), ..case }) {
        if let Some(capability) = case.lacking_capability() {
            *left_out.entry(capability).or_default() += 1;
            continue;
        }
        count += 1;
        trials.extend(["-O0", "-O1", "-O2"].map(|level| trial(case.clone(), level, Case::runs)));
        trials.push(trial(case, "-S", Case::runs_by_way_of_assembly));
    }
    let mut summary = format!("{}: {count} cases", target.map_or("system library", |target| target.name));
    left_out.iter().for_each(|(capability, count)| summary += &format!("; {count} left out for {capability}"));
    (trials, summary)
}

/// Nobody else's tools run here, so ours assemble and run its programs too.
fn ulm() -> Target {
    Target { name: "ulm", runner: VITRIC, judge: vec![VITRIC, "--target=ulm"] }
}

fn main() -> ExitCode {
    let (trials, summaries): (Vec<_>, Vec<_>) =
        [None].into_iter().chain(targets().chain([ulm()]).map(Some)).map(run_trials).unzip();
    eprintln!("{}", summaries.join("\n"));
    let mut trials: Vec<_> = trials.into_iter().flatten().collect();
    let mut add = |pattern, variant, check: fn(&Case, &str)| {
        trials.extend(cases(pattern).map(|case| trial(case, variant, check)));
    };
    add("diagnostics/**/*.c", "", Case::is_diagnosed);
    add("diagnostics/constraints/**/*.c", "gcc", Case::is_refused_pedantically);
    add("diagnostics/constraints/**/*.c", "pedantic", Case::is_refused_pedantically);
    add("preprocess/*.c", "", Case::preprocesses_like_gcc);
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

/// A line's number, `error` or `warning`, and the message or a part of it.
type Diagnostic = (usize, String, String);

impl Case {
    fn name(&self) -> &str {
        self.path.file_name().unwrap().to_str().unwrap()
    }

    /// Runs in the case's folder, so that `__FILE__` is the bare name.
    fn compile(&self, compiler: &str, options: &[&str]) -> Command {
        let first_line = self.source.lines().next().unwrap_or_default();
        let flags =
            first_line.strip_prefix("// flags:").or_else(|| first_line.strip_prefix("/* flags:")?.strip_suffix("*/"));
        let mut command = command(compiler, self.path.parent().unwrap());
        command.args(options).args(flags.unwrap_or_default().split_whitespace()).arg(self.name());
        command
    }

    fn lacking_capability(&self) -> Option<&'static str> {
        let needs = self.source.lines().filter_map(|line| line.strip_prefix("// needs: "));
        let mut rows = needs.map(|need| CAPABILITIES.iter().find(|row| row.0 == need).expect("an unknown capability"));
        rows.find(|row| self.target.as_ref().is_some_and(|target| !row.1.contains(&target.name))).map(|row| row.0)
    }

    fn target_options(&self) -> Vec<&str> {
        self.target.iter().flat_map(|target| ["--libc=builtin", "--target", target.name]).collect()
    }

    fn expected_output(&self) -> String {
        let own = self.target.as_ref().map(|target| self.path.with_extension(format!("{}.expected", target.name)));
        let expected =
            fs::read(own.filter(|own| own.exists()).unwrap_or(self.path.with_extension("expected"))).unwrap();
        String::from_utf8_lossy(&expected).into()
    }

    fn assert_prints_expected(&self, program: &Path) {
        let runner = self.target.as_ref().map_or("env", |target| target.runner);
        let printed =
            outcome(command(runner, program.parent().unwrap()).args((runner == VITRIC).then_some("run")).arg(program))
                .success();
        assert_eq!(printed, self.expected_output());
    }

    fn runs(&self, level: &str) {
        let scratch = tempfile::tempdir().unwrap();
        let program = scratch.path().join("program");
        let mut compile = self.compile(VITRIC, &self.target_options());
        outcome(compile.args([level, "-fchecking", "-lm", "-o"]).arg(&program)).success();
        self.assert_prints_expected(&program);
        if self.target.is_some() && !self.source.contains("// needs: processes") {
            self.assert_is_simulated_alike(&program);
        }
    }

    /// Checking is slow, so it covers only the start of a long case unless `CHECK_STEPS` says otherwise.
    fn assert_is_simulated_alike(&self, program: &Path) {
        let run = |options: &[&str]| {
            outcome(command(VITRIC, program.parent().unwrap()).arg("run").args(options).arg(program))
        };
        assert_eq!(run(&["--sim"]).success(), self.expected_output());
        let checked = run(&["--check", "--max-steps", &std::env::var("CHECK_STEPS").unwrap_or("300K".into())]);
        if checked.status == Some(124) {
            assert!(self.expected_output().starts_with(&checked.stdout));
        } else {
            assert_eq!(checked.success(), self.expected_output());
        }
    }

    fn runs_by_way_of_assembly(&self, _: &str) {
        let scratch = tempfile::tempdir().unwrap();
        let (folder, options) = (scratch.path(), self.target_options());
        outcome(self.compile(VITRIC, &options).args(["-S", "-o"]).arg(folder.join("program.s"))).success();
        let (judge, linker) = self.target.as_ref().map_or((&["gcc"][..], "gcc"), |target| (&target.judge, VITRIC));
        outcome(command(judge[0], folder).args(&judge[1..]).args(["-c", "program.s"])).success();
        outcome(command(linker, folder).args(options).args(["program.o", "-lm", "-o", "program"])).success();
        self.assert_prints_expected(&folder.join("program"));
    }

    fn expected_diagnostics(&self) -> Vec<Diagnostic> {
        let marker = Regex::new(r"(?://|/\*) (error|warning): ").unwrap();
        let mut expected = Vec::new();
        for (index, line) in self.source.lines().enumerate() {
            for (kind, text) in marker.captures_iter(line).zip(marker.split(line).skip(1)) {
                expected.push((index + 1, kind[1].into(), text.trim_end().trim_end_matches("*/").trim_end().into()));
            }
        }
        expected
    }

    fn diagnostics(&self, stderr: &str) -> Vec<Diagnostic> {
        let first_line = Regex::new(r"(?m)^([^:\s]+):(?:(\d+):(?:\d+:)?)? (?:fatal )?(error|warning): (.*)").unwrap();
        let read = |found: regex_lite::Captures| {
            let line =
                found.get(2).filter(|_| found[1] == *self.name()).map_or(0, |line| line.as_str().parse().unwrap());
            (line, found[3].into(), found[4].into())
        };
        first_line.captures_iter(stderr).map(read).collect()
    }

    fn is_diagnosed(&self, _: &str) {
        let compiled = outcome(&mut self.compile(VITRIC, &["-c", "-o", "/dev/null"]));
        let (expected, mut actual) = (self.expected_diagnostics(), self.diagnostics(&compiled.stderr));
        for (line, kind, text) in &expected {
            let found = actual.iter().position(|own| own.0 == *line && own.1 == *kind && own.2.contains(text));
            actual.remove(found.unwrap_or_else(|| panic!("no {kind} '{text}' on line {line}:\n{}", compiled.stderr)));
        }
        assert!(actual.is_empty(), "not expected: {actual:#?}");
        let has_errors = expected.iter().any(|(_, kind, _)| kind == "error");
        assert_eq!(compiled.status, Some(has_errors.into()), "\n{}", compiled.stderr);
    }

    fn is_refused_pedantically(&self, judge: &str) {
        let compiler = if judge == "gcc" { "gcc" } else { VITRIC };
        let stderr = outcome(&mut self.compile(compiler, &["-pedantic-errors", "-c", "-o", "/dev/null"])).stderr;
        let (expected, actual) = (self.expected_diagnostics(), self.diagnostics(&stderr));
        assert!(!expected.is_empty(), "the case marks no violation");
        for (line, ..) in expected {
            assert!(actual.iter().any(|own| own.0 == line && own.1 == "error"), "no error on line {line}:\n{stderr}");
        }
    }

    fn preprocesses_like_gcc(&self, _: &str) {
        let [ours, theirs] =
            [VITRIC, "gcc"].map(|compiler| outcome(&mut self.compile(compiler, &["-E", "-P"])).success());
        assert_eq!(tokens(&ours).join(" "), tokens(&theirs).join(" "));
    }
}
