//! Builds the page with npm, in `OUT_DIR`, and lists its files for embedding.
//!
//! The compiler must build without npm, so a failure here only leaves the reason for `vitric explore` to give.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// What the page is made from, relative to the repository.
const INPUTS: [&str; 8] = [
    "docs/optimiser.md",
    "examples",
    "web/.npmrc",
    "web/index.html",
    "web/package-lock.json",
    "web/package.json",
    "web/src",
    "web/vite.config.ts",
];

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if !from.is_dir() {
        fs::create_dir_all(to.parent().unwrap_or(to))?;
        return fs::copy(from, to).map(drop);
    }
    if to.exists() {
        fs::remove_dir_all(to)?;
    }
    fs::create_dir_all(to)?;
    fs::read_dir(from)?.try_for_each(|entry| entry.and_then(|entry| copy(&entry.path(), &to.join(entry.file_name()))))
}

fn npm(arguments: &[&str], folder: &Path) -> io::Result<()> {
    let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
    let output = Command::new(program).args(arguments).current_dir(folder).output();
    let output = output.map_err(|_| io::Error::other("npm was not found"))?;
    let complaint = || format!("'npm {}' failed:\n{}", arguments.join(" "), String::from_utf8_lossy(&output.stderr));
    output.status.success().then_some(()).ok_or_else(|| io::Error::other(complaint()))
}

/// Gives the page's files.
fn build_page(out: &Path) -> io::Result<Vec<PathBuf>> {
    let web = out.join("web");
    INPUTS.iter().try_for_each(|input| copy(&Path::new("../..").join(input), &out.join(input)))?;
    let (lock, installed) = (fs::read(web.join("package-lock.json"))?, web.join("node_modules/installed-lock"));
    if fs::read(&installed).ok().as_ref() != Some(&lock) {
        npm(&["ci", "--omit=dev", "--prefer-offline"], &web)?;
        fs::write(installed, lock)?;
    }
    npm(&["run", "build"], &web)?;
    fs::read_dir(web.join("dist"))?.map(|entry| Ok(entry?.path())).collect()
}

fn main() -> io::Result<()> {
    INPUTS.iter().for_each(|input| println!("cargo::rerun-if-changed=../../{input}"));
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo names the folder"));
    let page = match build_page(&out) {
        Ok(mut paths) => {
            paths.sort();
            let entry =
                |path: &PathBuf| format!("({:?}, include_bytes!({path:?})),", path.file_name().unwrap_or_default());
            format!("Ok(&[{}])", paths.iter().map(entry).collect::<String>())
        }
        Err(error) => {
            let reason = error.to_string();
            println!("cargo::rerun-if-env-changed=PATH");
            println!("cargo::warning='vitric explore' is left out: {}", reason.replace('\n', " "));
            format!("Err({reason:?})")
        }
    };
    fs::write(out.join("page.rs"), page)
}
