//! The licences of the libraries that are part of the binary: Rust's crates, and the npm packages of the page.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::page;
use crate::shell::{cargo, output};

const OPENING: &str = "\
vitric is made with the libraries below. It holds Rust's standard library (MIT or Apache-2.0), and parts of the GNU C Library
(LGPL-2.1-or-later, https://www.gnu.org/software/libc/) and of GCC's run-time library (GPL-3.0 with the GCC Runtime
Library Exception). To link it with another version of those, build vitric from its source.
";

struct Library {
    /// Its name, version and licence.
    title: String,
    folder: PathBuf,
}

impl Library {
    /// Cargo and npm describe a package with the same keys.
    fn new(package: &Value, folder: &Path) -> Library {
        let title = ["name", "version", "license"].map(|key| package[key].as_str().unwrap_or_default()).join(" ");
        Library { title, folder: folder.into() }
    }

    fn licences(&self) -> Result<Vec<String>> {
        let is_licence = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            path.is_file() && ["licen", "copying", "notice"].iter().any(|start| name.starts_with(start))
        };
        let paths = fs::read_dir(&self.folder)?.flatten().map(|entry| entry.path()).filter(is_licence);
        paths.map(|path| Ok(fs::read_to_string(path)?.trim().into())).collect()
    }
}

fn crates() -> Result<Vec<Library>> {
    let tree = ["tree", "--package=vitric", "--edges=normal,no-proc-macro", "--prefix=none", "--format={p}"];
    let linked = String::from_utf8(output(cargo().args(tree))?)?;
    let metadata = output(cargo().args(["metadata", "--format-version=1", "--filter-platform=host-tuple"]))?;
    let metadata: Value = serde_json::from_slice(&metadata)?;
    let library = |package: &Value| {
        let line = format!("{} v{}", package["name"].as_str()?, package["version"].as_str()?);
        let folder = Path::new(package["manifest_path"].as_str()?).parent()?;
        // The lines of our own crates go on with their paths.
        linked.lines().any(|it| it == line).then(|| Library::new(package, folder))
    };
    Ok(metadata["packages"].as_array().context("cargo lists no packages")?.iter().filter_map(library).collect())
}

fn npm_packages() -> Result<Vec<Library>> {
    page::install()?;
    let folders = String::from_utf8(output(page::npm().args(["ls", "--omit=dev", "--all", "--parseable"]))?)?;
    let library =
        |folder: &Path| Ok(Library::new(&serde_json::from_slice(&fs::read(folder.join("package.json"))?)?, folder));
    // The first is the page itself.
    folders.lines().skip(1).map(Path::new).map(library).collect()
}

/// Each text once, after the libraries that have it.
pub fn text() -> Result<String> {
    let mut users = BTreeMap::<String, BTreeSet<String>>::new();
    for library in crates()?.into_iter().chain(npm_packages()?) {
        let mut licences = library.licences()?;
        if licences.is_empty() {
            licences.push("These packages name their licences, but hold no copy.".into());
        }
        licences.into_iter().for_each(|text| _ = users.entry(text).or_default().insert(library.title.clone()));
    }
    let part = |(text, titles)| format!("\n{}\n{}\n\n{text}\n", "=".repeat(80), Vec::from_iter(titles).join("\n"));
    Ok(users.into_iter().map(part).fold(OPENING.into(), |all: String, part| all + &part))
}
