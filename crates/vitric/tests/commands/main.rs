//! The `vitric` command, used as people and build systems use it.

mod aliases;
mod assembly;
mod building;
mod classes;
mod damaged;
mod debug_data;
mod debugger;
mod docs;
mod failures;
mod generated;
mod hardening;
mod lab;
mod language;
mod larc;
mod library;
mod limits;
mod linking;
mod messages;
mod objdump;
mod optimiser;
mod options;
mod outputs;
mod preprocessor;
mod prototypes;
mod saved_files;
mod simulator;
#[path = "../support/mod.rs"]
mod support;
mod ulm;

use std::fs;
use std::path::PathBuf;

use support::{Outcome, VITRIC, command, outcome};

const HELLO: &str = "#include <stdio.h>\nint main(void) { puts(\"hello\"); }\n";

/// A temporary folder in which shell commands run, with `vitric` and its own `bin` on the path.
struct Project(tempfile::TempDir);

impl Project {
    fn new(files: &[(&str, &str)]) -> Project {
        let project = Project(tempfile::tempdir().unwrap());
        for (name, text) in files {
            project.write(name, text);
        }
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn try_run(&self, script: &str) -> Outcome {
        let path = format!(
            "{}:{}:{}",
            self.path("bin").display(),
            VITRIC.strip_suffix("/vitric").unwrap(),
            std::env::var("PATH").unwrap()
        );
        outcome(command("sh", self.0.path()).args(["-ec", script]).env("PATH", path))
    }

    /// What a script that must succeed prints.
    #[track_caller]
    fn run(&self, script: &str) -> String {
        self.try_run(script).success()
    }

    /// Checks that the script fails with status 1 and this message.
    #[track_caller]
    fn refuses(&self, script: &str, message: &str) {
        let Outcome { status, stderr, .. } = self.try_run(script);
        assert!(
            status == Some(1) && stderr.contains(message),
            "{script}: status {status:?}, no '{message}' in:\n{stderr}"
        );
    }
}
