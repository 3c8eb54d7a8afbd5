//! Running commands for a test.

use std::path::{Path, PathBuf};
use std::process::Command;

pub const VITRIC: &str = env!("CARGO_BIN_EXE_vitric");

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().into()
}

#[derive(Debug)]
pub struct Outcome {
    /// `None` after a signal.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// A command that is stopped if it hangs, and whose messages do not depend on the locale.
pub fn command(program: impl AsRef<Path>, folder: &Path) -> Command {
    let mut command = Command::new("timeout");
    command.arg("60").arg(program.as_ref()).current_dir(folder).env("LC_ALL", "C");
    command
}

pub fn outcome(command: &mut Command) -> Outcome {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    Outcome { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

impl Outcome {
    /// What a command that must succeed printed.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.status, Some(0), "\n{}{}", self.stdout, self.stderr);
        self.stdout
    }
}

/// Splits C into tokens without the help of the lexer under test.
pub fn tokens(text: &str) -> Vec<&str> {
    let literal = r#"(u8|[LuU])?("(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*')"#;
    let punctuator = r"\.\.\.|<<=|>>=|->|\+\+|--|<<|>>|&&|\|\||##|//|/\*|[-+*/%&|^<>=!]=";
    let token = regex_lite::Regex::new(&format!(r"{literal}|\.?\d([eEpP][+-]|[\w.])*|[\w$]+|{punctuator}|\S")).unwrap();
    token.find_iter(text).map(|found| found.as_str()).collect()
}

/// A row of `tests/judges.txt`.
#[derive(Clone)]
pub struct Target {
    pub name: &'static str,
    /// Runs our programs.
    pub runner: &'static str,
    /// The outside compiler and its options.
    pub judge: Vec<&'static str>,
}

pub fn targets() -> impl Iterator<Item = Target> {
    include_str!("../../../../tests/judges.txt").lines().filter(|line| !line.starts_with('#')).map(|line| {
        let words: Vec<_> = line.split_whitespace().collect();
        Target { name: words[0], runner: words[1], judge: words[3..].into() }
    })
}
