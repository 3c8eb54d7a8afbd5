//! Each file in `passes/` names the passes to run on its first line, then gives IR, and what that becomes.
//!
//! `INSTA_UPDATE=always` rewrites the expectations, as it does the other snapshots.

use std::fs;
use std::path::Path;

use libtest_mimic::{Arguments, Failed, Trial};
use vitric_opt::{Options, Unit, pass_names};

const DIVIDER: &str = "; becomes\n\n";

fn check(path: &Path) -> Result<(), Failed> {
    let text = fs::read_to_string(path)?;
    let (input, expected) = text.split_once(DIVIDER).ok_or("no expectation")?;
    let wanted: Vec<&str> =
        input.lines().next().and_then(|line| line.strip_prefix("; passes: ")).ok_or("no passes")?.split(' ').collect();
    assert!(wanted.iter().all(|name| pass_names().contains(name)), "unknown pass in {wanted:?}");
    let disabled = pass_names().into_iter().filter(|name| !wanted.contains(name)).map(String::from).collect();
    let unit = Unit::new(
        ir::parse(input)?,
        Options { level: 2, disabled, check: true, has_classes: true, has_vectors: true, ..Options::default() },
    );
    unit.simplify(|_| ());
    let print = |needed| ir::print(&unit.finish(needed), &unit.globals().symbols).to_string();
    let output = unit.needed().into_iter().map(print).collect::<Vec<_>>().join("\n");
    ir::parse(&output)?.functions.iter().try_for_each(ir::verify)?;
    if std::env::var("INSTA_UPDATE").is_ok_and(|update| update == "always") {
        return Ok(fs::write(path, [input, DIVIDER, &output].concat())?);
    }
    if output == expected { Ok(()) } else { Err(format!("it becomes\n\n{output}").into()) }
}

fn main() {
    let folder = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/passes")).unwrap();
    let mut paths: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let name = |path: &Path| path.file_stem().unwrap().to_string_lossy().into_owned();
    let mut trials: Vec<_> = paths.iter().cloned().map(|path| Trial::test(name(&path), move || check(&path))).collect();
    let untested: Vec<_> =
        pass_names().into_iter().filter(|pass| !paths.iter().any(|path| name(path).starts_with(pass))).collect();
    trials.push(Trial::test("every pass has a test", move || {
        if untested.is_empty() { Ok(()) } else { Err(untested.join(", ").into()) }
    }));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
