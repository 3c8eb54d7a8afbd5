//! gcc and clang, for the second assembly pane.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::Deserialize;
use toolchain::inspect::{self, AssemblyLine, Origin};
use toolchain::{Options, Report, Target};

use super::{Installation, Limits, path_folders};
use crate::message::Answer;
use crate::project::Project;

const LIMITS: Limits = Limits { seconds: 10, memory: 2 << 30, output: 32 << 20, may_start_programs: true };

#[derive(Deserialize)]
pub struct Request {
    project: Project,
    file: String,
    compiler: String,
}

pub struct Compiler {
    /// Such as `gcc`, `clang-22` or `arm-linux-gnueabihf-gcc`.
    pub name: String,
    path: PathBuf,
}

/// The name without a version at its end.
fn stem(name: &str) -> &str {
    name.rsplit_once('-').filter(|(_, version)| version.parse::<u32>().is_ok()).map_or(name, |(stem, _)| stem)
}

/// The compilers on `PATH`, each once, under its shortest name.
pub fn installed() -> Vec<Compiler> {
    let entries = path_folders().into_iter().flat_map(std::fs::read_dir).flatten().flatten();
    let compiler = |entry: std::fs::DirEntry| {
        let name = entry.file_name().into_string().ok()?;
        let is_compiler = matches!(stem(&name), "gcc" | "clang") || stem(&name).ends_with("-gcc");
        // A wrapper such as ccache stands behind a compiler's name, and would need the user's files.
        let path = is_compiler.then(|| entry.path().canonicalize().ok())??;
        let real_name = path.file_name()?.to_str()?;
        (real_name.contains("gcc") || real_name.contains("clang")).then_some(Compiler { name, path })
    };
    let mut found: Vec<_> = entries.filter_map(compiler).collect();
    found.sort_by_key(|compiler| compiler.name.len());
    let mut distinct: Vec<Compiler> = Vec::new();
    for compiler in found {
        if distinct.iter().all(|known| known.path != compiler.path && known.name != compiler.name) {
            distinct.push(compiler);
        }
    }
    distinct
}

impl Compiler {
    /// The flags that make it compile for a target, if it can.
    pub fn flags_for(&self, target: Target) -> Option<Vec<String>> {
        let (triple, bits) = (target.facts().triple, target.facts().layout.pointer.size * 8);
        let host = Target::named(std::env::consts::ARCH);
        match stem(&self.name) {
            _ if target.is_bare() => None,
            "clang" => Some(vec![format!("--target={triple}")]),
            "gcc" if host == Some(target) => Some(Vec::new()),
            "gcc" => (host?.with_word_bits(bits) == Some(target)).then(|| vec![format!("-m{bits}")]),
            cross => (Target::named(cross.strip_suffix("-gcc")?) == Some(target))
                .then(|| target.facts().implied_options.iter().map(|&option| option.into()).collect()),
        }
    }

    fn installation(&self, target: Target) -> Installation {
        let prefix = self.path.ancestors().nth(2).unwrap_or(&self.path);
        let machine = stem(&self.name).strip_suffix("-gcc").unwrap_or(target.facts().triple);
        let own = ["lib", "lib64", "libexec", "include", machine].map(|folder| prefix.join(folder));
        let shared = ["/usr/include".into(), "/usr/local/include".into(), PathBuf::from("/usr").join(machine)];
        Installation { program: self.path.clone(), folders: own.into_iter().chain(shared).collect() }
    }
}

pub async fn compile(request: Request) -> Answer<Vec<AssemblyLine>> {
    try_compile(request).await.unwrap_or_else(Answer::failed)
}

async fn try_compile(Request { project, file, compiler: name }: Request) -> Result<Answer<Vec<AssemblyLine>>, String> {
    let target = Target::named(&project.target).ok_or_else(|| format!("unknown target '{}'", project.target))?;
    let compiler =
        installed().into_iter().find(|it| it.name == name).ok_or_else(|| format!("there is no {name} on PATH"))?;
    let mut arguments =
        compiler.flags_for(target).ok_or_else(|| format!("{name} cannot compile for {}", project.target))?;
    arguments.extend(project.common_flags()?);
    arguments.extend(
        ["-S", "-g1", "-fdiagnostics-color=never", "-o", "-", "-x", "c", &project.file(&file)?.name].map(String::from),
    );
    let finished = compiler.installation(target).run(&project, &arguments, "", &LIMITS).await?;
    let complaints = String::from_utf8_lossy(&finished.errors).trim().to_owned();
    match finished.status {
        None => Err(format!("{name} was stopped: {}", finished.limit.unwrap_or_default())),
        Some(status) if !status.success() => Err(complaints),
        Some(_) => {
            let comment = inspect::comment_mark(&Options { target, ..Options::default() });
            let text = String::from_utf8_lossy(&finished.output);
            let warning = (!complaints.is_empty()).then(|| Report::new(base::Severity::Warning, complaints));
            Ok(Answer::new(Some(inspect::assembly_lines(located(&text, comment), comment)), warning.as_slice()))
        }
    }
}

/// The lines of assembly with the source lines that `.loc` gives them, less the debug data that was asked for to that end.
fn located(text: &str, comment: char) -> impl Iterator<Item = (&str, Option<Origin>)> {
    let (mut files, mut origin, mut is_debug) = (HashMap::new(), None, false);
    text.lines().filter_map(move |line| {
        let mut words = line.split_whitespace();
        match (words.next().unwrap_or_default(), words.next().unwrap_or_default()) {
            (".file", number) if number.parse::<u32>().is_ok() => {
                files.insert(number, line.rsplit('"').nth(1).unwrap_or_default().trim_start_matches("./"));
                return None;
            }
            (".loc", number) => {
                let line = words.next().and_then(|line| line.parse().ok()).filter(|&line| line > 0);
                origin = files.get(number).zip(line).map(|(&file, line)| Origin { file: file.into(), line });
                return None;
            }
            (".section", name) => is_debug = name.trim_start_matches('"').starts_with(".debug"),
            (".text" | ".data" | ".bss", _) => is_debug = false,
            (".size" | ".cfi_endproc", _) => origin = None,
            _ => {}
        }
        let code = line
            .split_once(&format!(" {comment} "))
            .filter(|_| !line.contains('"'))
            .map_or(line, |(code, _)| code)
            .trim_end();
        let is_instruction = code.starts_with(['\t', ' ']) && code.trim_start().starts_with(char::is_alphabetic);
        (!is_debug).then(|| (code, origin.clone().filter(|_| is_instruction)))
    })
}
