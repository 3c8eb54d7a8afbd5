//! The commands that the README and the docs show, and their links.
//!
//! Each page's commands run in order, in a folder of its own that holds `examples`. Those of an `sh` block must succeed.
//! Those of a `console` block start with `$`, and must print what follows, where `...` stands for any lines.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use regex_lite::Regex;

use crate::Project;
use crate::support::{VITRIC, command, repository};

fn pages() -> Vec<(PathBuf, String)> {
    let patterns = ["*.md", "docs/**/*.md"].map(|pattern| format!("{}/{pattern}", repository().display()));
    let paths = patterns.iter().flat_map(|pattern| glob::glob(pattern).unwrap()).map(Result::unwrap);
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// The words after each opening fence, and the lines up to the closing one.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("\n```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap_or((block, "")))
}

fn check_transcript(project: &Project, page: &Path, transcript: &str) {
    for step in format!("\n{transcript}").split("\n$ ").skip(1) {
        let (line, shown) = step.split_once('\n').unwrap_or((step, ""));
        let printed = project.run(&format!("exec 2>&1; set +e; {line}\ntrue"));
        let pattern = |line| if line == "..." { "(.*\n)*".into() } else { regex_lite::escape(line) + "\n" };
        let expected = Regex::new(&format!("^{}$", shown.lines().map(pattern).collect::<String>())).unwrap();
        assert!(expected.is_match(&printed), "{}: '{line}' printed:\n{printed}", page.display());
    }
}

/// The server must get as far as giving its address.
fn check_explorer(project: &Project, arguments: &str) {
    let mut command = command("sh", &project.path(""));
    command.args(["-c", &format!("exec \"$0\" explore --no-open --port 0 {arguments}"), VITRIC]);
    let mut server = command.env("XDG_STATE_HOME", project.path("state")).stdout(Stdio::piped()).spawn().unwrap();
    let first = BufReader::new(server.stdout.as_mut().unwrap()).lines().next();
    // `timeout` passes this signal on, which it could not do for `Child::kill`.
    project.try_run(&format!("kill {}", server.id()));
    server.wait().unwrap();
    assert!(first.is_some_and(|line| line.unwrap().contains("http://")), "vitric explore {arguments}");
}

#[test]
fn the_commands_work_as_shown() {
    let (mut run, mut left_out) = (0, 0);
    for (path, text) in pages() {
        let project = Project::new(&[]);
        project.run(&format!("cp -R '{}' .", repository().join("examples").display()));
        for (kind, block) in blocks(&text) {
            if kind == "console" {
                check_transcript(&project, &path, block);
                run += block.lines().filter(|line| line.starts_with("$ ")).count();
            }
            for line in block.lines().filter(|line| kind.starts_with("sh") && !line.is_empty()) {
                // Cargo would build, benchmark or run this very test. `xtask` checks that it knows its own commands.
                if kind == "sh untested" || line.split(' ').any(|word| word == "cargo") {
                    left_out += 1;
                    continue;
                }
                run += 1;
                match line.strip_prefix("vitric explore") {
                    Some(arguments) => check_explorer(&project, arguments),
                    None => _ = project.run(&format!("export HOME=$PWD; echo '{}' >&2; {line}", path.display())),
                }
            }
            let has_prompt = block.lines().any(|line| line.starts_with("$ ") || line.starts_with("vitric "));
            assert!(!(kind.is_empty() && has_prompt), "{}: a block of commands needs its kind", path.display());
        }
    }
    assert!(run > left_out);
    // The test harness would hide `println!`.
    writeln!(std::io::stderr(), "docs: {run} commands run, {left_out} left out").unwrap();
}

#[test]
fn the_links_lead_somewhere() {
    let link = Regex::new(r"\]\(([\w./-]*)(?:#([\w-]+))?\)").unwrap();
    let anchor_of = |heading: &str| {
        let words = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        words.replace(|character: char| !character.is_alphanumeric() && character != '-', "")
    };
    for (path, text) in pages() {
        for found in link.captures_iter(&text) {
            let target = if found[1].is_empty() { path.clone() } else { path.with_file_name(&found[1]) };
            let has = |anchor: &str| {
                let page = std::fs::read_to_string(&target).unwrap();
                page.lines().any(|line| line.starts_with('#') && anchor_of(line) == anchor)
            };
            let is_there = target.exists() && found.get(2).is_none_or(|anchor| has(anchor.as_str()));
            assert!(is_there, "{}: {}", path.display(), &found[0]);
        }
    }
}
