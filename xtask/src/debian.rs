//! Debian's binary and source packages.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::{is_root, output, run, target_dir};

/// The outside compilers, binutils and emulators of `tests/judges.txt`.
pub const JUDGES: &[&str] = &[
    "gcc",
    "binutils",
    "libc6-dev",
    "qemu-user",
    "gdb",
    "llvm",
    "g++",
    "gcc-i686-linux-gnu",
    "libc6-dev-i386-cross",
    "gcc-arm-linux-gnueabihf",
    "libc6-dev-armhf-cross",
    "gcc-multilib-sparc64-linux-gnu",
];

/// Installs those of the packages that are missing. On another distribution, only names them.
pub fn install(packages: &[&str]) -> Result<()> {
    if output(Command::new("dpkg-query").arg("--version")).is_err() {
        eprintln!("This is not Debian. Assuming that these are installed: {}", packages.join(", "));
        return Ok(());
    }
    let status =
        |package| output(Command::new("dpkg-query").args(["--show", "--showformat=${db:Status-Status}", package]));
    let missing: Vec<_> =
        packages.iter().filter(|package| !status(package).is_ok_and(|text| text.starts_with(b"installed"))).collect();
    if missing.is_empty() {
        return Ok(());
    }
    let is_root = is_root()?;
    let apt = || {
        let mut command = Command::new(if is_root { "env" } else { "sudo" });
        command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "--quiet", "--yes"]);
        command
    };
    run(apt().arg("update"))?;
    run(apt().args(["install", "--no-install-recommends"]).args(missing))
}

/// An `apt-get` with a state of its own, which serves source packages from the system's mirror.
fn source_apt(state: &Path) -> Result<Command> {
    let apt = || {
        let mut command = Command::new("apt-get");
        let folders = [
            ("Etc::SourceList", "sources.list"),
            ("Etc::SourceParts", "parts"),
            ("State::Lists", "lists"),
            ("Cache", ""),
        ];
        command.args(folders.map(|(key, name)| format!("-oDir::{key}={}", state.join(name).display()))).arg("-qq");
        command
    };
    if !state.join("ready").exists() {
        let query = ["indextargets", "--format", "$(REPO_URI) $(RELEASE)", "Label: Debian"];
        let mirrors = String::from_utf8(output(Command::new("apt-get").args(query))?)?;
        let mirror = mirrors
            .lines()
            .min_by_key(|line| line.len())
            .context("apt knows no Debian mirror; run 'apt-get update'")?;
        fs::create_dir_all(state.join("lists/partial"))?;
        fs::create_dir_all(state.join("parts"))?;
        fs::write(state.join("sources.list"), format!("deb-src {mirror} main\n"))?;
        run(apt().arg("update"))?;
        fs::write(state.join("ready"), "")?;
    }
    Ok(apt())
}

/// The unpacked source package, after the shell command `prepare` has run in it once. One without is kept apart.
pub fn source_tree(package: &str, prepare: Option<&str>) -> Result<PathBuf> {
    let cache = target_dir().join("sources");
    let folder = cache.join(if prepare.is_some() { format!("{package}-prepared") } else { package.into() });
    let tree = folder.join("tree");
    if !tree.exists() {
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir_all(&folder)?;
        output(source_apt(&cache.join("apt"))?.args(["source", package]).current_dir(&folder))?;
        let mut entries = fs::read_dir(&folder)?.flatten().map(|entry| entry.path());
        let unpacked = entries.find(|path| path.is_dir()).with_context(|| format!("{package} was not unpacked"))?;
        output(Command::new("sh").args(["-c", prepare.unwrap_or("true")]).current_dir(&unpacked))?;
        fs::rename(unpacked, &tree)?;
    }
    Ok(tree)
}
