//! The names that vitric answers to, as a subcommand or through a link. Each stands for a command of vitric's own.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::Path;

use toolchain::{describe, host};

use crate::invocation::{Input, Invocation};
use crate::{arguments, words};

type Result<T = ()> = std::result::Result<T, String>;

/// What `vitric aliases` makes. Students write their own `scc`, so it is apart from `larc`.
const SETS: [(&str, &[&str]); 4] = [
    ("ulm", &["ulmcc", "ulmas", "ulmld", "ulmranlib", "ulm"]),
    ("larc", &["asm", "sim"]),
    ("scc", &["scc"]),
    ("gnu", &["cc", "cc1", "cpp", "as", "ld", "ar", "ranlib"]),
];

/// The course tools: the usage, and the arguments of vitric's that come before the user's.
const COURSE_TOOLS: [(&str, &str, &str); 7] = [
    (
        "ulmcc",
        "[-o FILE.s] [-O1] [-mcmodel=large] [OPTIONS] FILE.c",
        "-S --target=ulm -ffreestanding -mcmodel=small -fverbose-asm -x c",
    ),
    ("ulmas", "[-o FILE.o] FILE.s...", "-c --target=ulm -x assembler -o a.out"),
    ("ulmld", "[-o PROGRAM] [-L FOLDER] [-lNAME] FILE...", "ld --target=ulm"),
    ("ulm", "[OPTIONS OF 'vitric run'] PROGRAM", "run --target=ulm"),
    ("scc", "[--strict] FILE.c", "-S --target=larc -fverbose-asm -x c -o -"),
    ("asm", "[--larcsim] [-o FILE.out] FILE.s", "--target=larc"),
    ("sim", "[OPTIONS OF 'vitric run'] FILE.out", "run --target=larc"),
];

/// The arguments, with the program's own name as the first if that is a tool's.
pub fn with_own_name(mut all: Vec<OsString>) -> Vec<OsString> {
    let name = all.first().and_then(|path| Path::new(path).file_name()?.to_str());
    let name = name.map(|name| name.strip_suffix(EXE_SUFFIX).unwrap_or(name));
    match SETS.iter().flat_map(|set| set.1).find(|&&tool| Some(tool) == name) {
        Some(tool) => all[0] = tool.into(),
        None => _ = all.drain(..all.len().min(1)),
    }
    all
}

/// Reads a command line that may start with the name of a tool.
pub fn parse(mut arguments: Vec<OsString>) -> Result<Invocation> {
    let first = arguments.first().and_then(|first| first.to_str()).unwrap_or_default();
    if let Some(&(name, usage, implied)) = COURSE_TOOLS.iter().find(|tool| tool.0 == first) {
        return course_tool(name, usage, implied, words(&arguments[1..])?);
    }
    match first {
        // Any option will do, so that a file named like a subcommand is not taken for one.
        "cc" => arguments[0] = "-xnone".into(),
        "cpp" => return preprocessor(arguments),
        _ => {}
    }
    arguments::parse(arguments)
}

/// `cpp [OPTIONS] [INPUT [OUTPUT]]`.
fn preprocessor(mut arguments: Vec<OsString>) -> Result<Invocation> {
    arguments.splice(..1, ["-E".into(), "-xc".into()]);
    let mut invocation = arguments::parse(arguments.clone())?;
    let paths: Vec<_> = invocation.input_paths().map(String::from).collect();
    match &paths[..] {
        [] if invocation.queries.is_empty() => return arguments::parse([arguments, vec!["-".into()]].concat()),
        [_, output] if invocation.output.is_none() => {
            let last = invocation.inputs.iter().rposition(|input| matches!(input, Input::Source(_)));
            invocation.inputs.truncate(last.unwrap_or_default());
            invocation.output = Some(output.clone());
        }
        _ => {}
    }
    Ok(invocation)
}

fn course_tool(name: &str, usage: &str, implied: &str, mut given: Vec<String>) -> Result<Invocation> {
    let usage = format!("usage: {name} {usage}");
    if given.is_empty() {
        return Err(usage);
    } else if given.iter().any(|word| word == "--help") {
        return Ok(Invocation { usage: Some(usage), ..Invocation::default() });
    }
    match name {
        "ulmld" => name_libraries(&mut given),
        "scc" => rename(&mut given, "--strict", "-fstrict-spacing"),
        "asm" | "sim" => rename(&mut given, "--larcsim", "-masm=larcsim"),
        _ => {}
    }
    let mut invocation =
        arguments::parse(implied.split(' ').chain(given.iter().map(String::as_str)).map(OsString::from).collect())?;
    let paths: Vec<_> = invocation.input_paths().map(String::from).collect();
    match (name, &paths[..]) {
        ("ulmas", _) => invocation.joins_sources = true,
        ("asm", [path]) if let Some(stem) = path.strip_suffix(".s") => {
            _ = invocation.output.get_or_insert(format!("{stem}.out"))
        }
        ("asm", [path]) => return Err(format!("{path}: the name of an assembly file must end in '.s'")),
        ("ulm" | "sim", [_]) => invocation.runs_unlinked = true,
        ("asm" | "scc" | "ulm" | "sim", [_, _, ..]) => return Err(usage),
        _ => {}
    }
    Ok(invocation)
}

fn rename(words: &mut [String], old: &str, new: &str) {
    words.iter_mut().filter(|word| *word == old).for_each(|word| *word = new.into());
}

/// Spells out each `-lNAME`, so that `-lc` too is a file of the user's, and adds the folders of `ULM_LIBRARY_PATH`.
fn name_libraries(words: &mut Vec<String>) {
    let mut is_name = false;
    for word in words.iter_mut() {
        let lead = if std::mem::replace(&mut is_name, word == "-l") { "" } else { "-l" };
        if let Some(name) = word.strip_prefix(lead).filter(|name| !name.is_empty() && !name.starts_with(':')) {
            *word = format!("{lead}:lib{name}.a");
        }
    }
    words.extend(host::folders_in("ULM_LIBRARY_PATH").into_iter().flat_map(|folder| ["-L".into(), folder]));
}

/// `vitric aliases FOLDER SET...`. It makes nothing unless it can make all.
pub fn make_aliases(arguments: &[String]) -> Result {
    let listed = SETS.map(|(set, names)| format!("\n  {set:5} {}", names.join(", "))).concat();
    let usage = format!("usage: vitric aliases FOLDER SET...; the sets are{listed}");
    let Some((folder, sets @ [_, ..])) = arguments.split_first().filter(|(folder, _)| !folder.starts_with('-')) else {
        return Err(usage);
    };
    let program =
        std::env::current_exe().map_err(|error| format!("cannot find vitric itself: {}", describe(&error)))?;
    let mut missing = Vec::new();
    for set in sets {
        let (_, names) =
            SETS.iter().find(|known| known.0 == set).ok_or_else(|| format!("there is no set '{set}'; {usage}"))?;
        for link in names.iter().map(|name| Path::new(folder).join(format!("{name}{EXE_SUFFIX}"))) {
            match link.symlink_metadata() {
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    missing.extend((!missing.contains(&link)).then_some(link))
                }
                Err(error) => return Err(format!("{}: {}", link.display(), describe(&error))),
                Ok(_) if link.canonicalize().is_ok_and(|target| target == program) => {}
                Ok(_) => return Err(format!("{} exists already, so no link was made", link.display())),
            }
        }
    }
    std::fs::create_dir_all(folder).map_err(|error| format!("cannot make {folder}: {}", describe(&error)))?;
    let make = |link: &std::path::PathBuf| {
        host::link(&program, link).map_err(|error| format!("cannot make {}: {}", link.display(), describe(&error)))
    };
    missing.iter().try_for_each(make)
}
