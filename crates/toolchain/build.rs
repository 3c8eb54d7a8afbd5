//! Lists the files of the run-time library, so that they can be part of the binary.

use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("../../runtime");
    let (mut waiting, mut files) = (vec!["helpers".to_string(), "libc".into(), "targets".into()], Vec::new());
    waiting.iter().for_each(|folder| println!("cargo::rerun-if-changed={}", root.join(folder).display()));
    while let Some(name) = waiting.pop() {
        if root.join(&name).is_dir() {
            for entry in fs::read_dir(root.join(&name))? {
                waiting.push(format!("{name}/{}", entry?.file_name().display()));
            }
        } else if [".c", ".h", ".S"].iter().any(|ending| name.ends_with(ending)) {
            files.push(name);
        }
    }
    files.sort();
    let mut table = String::new();
    for name in files {
        writeln!(table, "(\"<runtime>/{name}\", include_bytes!({:?})),", root.join(&name))?;
    }
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("runtime_files.rs"), format!("&[{table}]"))?)
}
