//! Each C file under the repository's `tests/` is a test. A first line `// flags: ...` adds options.
//!
//! - `run/**/NAME.c` must exit with 0 and print `NAME.expected`, at every level and by way of GNU as.
//! - `diagnostics/**/NAME.c` must give exactly the diagnostics that its comments name: `// error: text` or
//!   `// warning: text` on the line concerned. Under `constraints/`, gcc must refuse those lines too.
//! - `preprocess/NAME.c` must give the tokens that `gcc -E` gives.

#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use libtest_mimic::{Arguments, Trial};
use regex_lite::Regex;
use support::{VITRIC, command, outcome, repository, tokens};

struct Case {
    path: PathBuf,
    source: String,
}

fn main() -> ExitCode {
    let mut trials = Vec::new();
    let mut add = |pattern: &str, variant: &'static str, check: fn(&Case, &str)| {
        let root = repository().join("tests");
        let paths = glob::glob(&format!("{}/{pattern}", glob::Pattern::escape(root.to_str().unwrap()))).unwrap();
        for path in paths.map(Result::unwrap) {
            let name = format!("{} {variant}", path.strip_prefix(&root).unwrap().display());
            let case = Case { source: String::from_utf8_lossy(&fs::read(&path).unwrap()).into(), path };
            trials.push(Trial::test(name.trim_end(), move || {
                check(&case, variant);
                Ok(())
            }));
        }
    };
    for level in ["-O0", "-O1", "-O2"] {
        add("run/**/*.c", level, Case::runs);
    }
    add("run/**/*.c", "-S", Case::runs_by_way_of_gnu_as);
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

    fn assert_prints_expected(&self, program: &Path) {
        let expected = fs::read(self.path.with_extension("expected")).unwrap();
        let printed = outcome(&mut command(program, program.parent().unwrap())).success();
        assert_eq!(printed, String::from_utf8_lossy(&expected));
    }

    fn runs(&self, level: &str) {
        let scratch = tempfile::tempdir().unwrap();
        let program = scratch.path().join("program");
        outcome(self.compile(VITRIC, &[level, "-fchecking"]).args(["-lm", "-o"]).arg(&program)).success();
        self.assert_prints_expected(&program);
    }

    fn runs_by_way_of_gnu_as(&self, _: &str) {
        let scratch = tempfile::tempdir().unwrap();
        outcome(self.compile(VITRIC, &["-S"]).arg("-o").arg(scratch.path().join("program.s"))).success();
        outcome(command("gcc", scratch.path()).args(["program.s", "-lm", "-o", "program"])).success();
        self.assert_prints_expected(&scratch.path().join("program"));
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
