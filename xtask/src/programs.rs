//! The real programs of `benchmarks/programs.toml`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::{debian, shell};

#[derive(Deserialize)]
struct Programs {
    program: Vec<Program>,
}

#[derive(Deserialize)]
pub struct Program {
    pub name: String,
    package: String,
    /// Never profiled, and summed up apart.
    #[serde(default)]
    pub untuned: bool,
    prepare: Option<String>,
    sources: Vec<String>,
    #[serde(default)]
    skip: Vec<String>,
    #[serde(default)]
    flags: String,
    run: String,
}

pub fn workloads() -> PathBuf {
    shell::root().join("benchmarks/workloads")
}

/// Those that are named, or else all.
pub fn load(only: &[String]) -> Result<Vec<Program>> {
    let mut programs =
        toml::from_str::<Programs>(&fs::read_to_string(shell::root().join("benchmarks/programs.toml"))?)?.program;
    programs.retain(|program| only.is_empty() || only.contains(&program.name));
    ensure!(!programs.is_empty(), "no such program; see benchmarks/programs.toml");
    Ok(programs)
}

/// Real text for the compressors: the first 8 MiB of the system's headers.
pub fn sample_text() -> Vec<u8> {
    let headers =
        glob::glob("/usr/include/**/*.h").into_iter().flatten().flatten().filter_map(|path| fs::read(path).ok());
    headers.flatten().take(8 << 20).collect()
}

impl Program {
    /// The folder that its commands run in.
    pub fn tree(&self) -> Result<PathBuf> {
        debian::source_tree(&self.package, self.prepare.as_deref())
    }

    pub fn sources(&self, tree: &Path) -> Result<Vec<PathBuf>> {
        let (mut sources, workloads) = (Vec::new(), workloads());
        for pattern in &self.sources {
            let (folder, pattern) =
                pattern.strip_prefix("$HERE/").map_or((tree, pattern.as_str()), |own| (&workloads, own));
            let paths =
                glob::glob(&format!("{}/{pattern}", glob::Pattern::escape(&folder.to_string_lossy())))?.flatten();
            sources.extend(paths.map(|path| path.strip_prefix(tree).unwrap_or(&path).to_owned()));
        }
        sources.retain(|source| self.skip.iter().all(|skipped| source != Path::new(skipped)));
        Ok(sources)
    }

    pub fn compile<'c>(&self, compiler: &'c mut Command, source: &Path, object: &Path) -> &'c mut Command {
        compiler.args(self.flags.split_whitespace()).args(["-w", "-c"]).arg(source).arg("-o").arg(object)
    }

    pub fn run(&self, executable: &Path, text: &Path) -> Command {
        let mut command = Command::new("timeout");
        command.args(["120", "bash", "-eo", "pipefail", "-c", &self.run]);
        command.env("EXE", executable).env("HERE", workloads()).env("TEXT", text);
        command
    }
}
