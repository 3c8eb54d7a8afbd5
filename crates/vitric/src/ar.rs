//! `vitric ar`: static libraries, with the keys of POSIX `ar`.

use std::collections::HashMap;
use std::io::{ErrorKind, Write};

use toolchain::archive::{self, Member};
use toolchain::{describe, host, text_files};

const USAGE: &str = "usage: vitric ar KEY ARCHIVE [FILES]; the key is r (replace), q (append), d (delete), t (list), \
    p (print), x (extract) or s (index)";
const OPERATIONS: &str = "rqdtpx";
/// An index is always written, and dates never are, so `u` replaces every member and the rest change nothing.
const MODIFIERS: &str = "csuvDST";

type Result<T = ()> = std::result::Result<T, String>;

pub fn run(arguments: &[String]) -> Result {
    if let [question] = arguments
        && matches!(&**question, "--version" | "--help" | "-h")
    {
        return print(format!("vitric ar {}\n{USAGE}\n", env!("CARGO_PKG_VERSION")).as_bytes());
    }
    let key_count = arguments.iter().take_while(|argument| argument.starts_with('-')).count().max(1);
    let Some((keys, [path, files @ ..])) = arguments.split_at_checked(key_count) else { return Err(USAGE.into()) };
    let key = keys.concat().replace('-', "");
    let operation = match &key.replace(|letter| MODIFIERS.contains(letter), "")[..] {
        "" if key.contains('s') => 's',
        letter if letter.len() == 1 && OPERATIONS.contains(letter) => letter.as_bytes()[0].into(),
        _ => return Err(format!("'{key}' is not a supported key; {USAGE}")),
    };
    let old = match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound && matches!(operation, 'r' | 'q') => Vec::new(),
        read => read.map_err(|error| format!("{path}: {}", describe(&error)))?,
    };
    let read = if old.is_empty() { Ok(Vec::new()) } else { archive::read(&old) };
    let mut members = read.map_err(|error| format!("{path}: {}", error.0))?;
    if let Some(file) = files.iter().find(|file| matches!(operation, 'r' | 'q') && host::is_same_file(path, file)) {
        return Err(format!("input file '{file}' is the same as output file"));
    }
    match operation {
        'r' | 'q' => add(&mut members, files, operation == 'r')?,
        'd' => files.iter().try_for_each(|file| position(&members, file).map(|index| _ = members.remove(index)))?,
        's' => {}
        _ => return show(path, &members, files, operation),
    }
    if key.contains('s') || members.iter().any(|member| member.name == archive::INDEX_MEMBER) {
        text_files::index_archive(&mut members).map_err(|message| format!("{path}: {message}"))?;
    }
    let bytes = archive::write(&members).map_err(|error| format!("{path}: {error}"))?;
    write(path, &bytes)
}

/// `ranlib` and `ulmranlib`.
pub fn index(arguments: &[String]) -> Result {
    match arguments {
        [] => Err("usage: ranlib ARCHIVE...".into()),
        [question] if question.starts_with("--") => run(arguments),
        _ => arguments.iter().filter(|word| *word != "-D").try_for_each(|path| run(&["s".into(), path.clone()])),
    }
}

fn member_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn position(members: &[Member], file: &str) -> Result<usize> {
    members.iter().position(|member| member.name == member_name(file)).ok_or(format!("the archive has no '{file}'"))
}

fn write(path: &str, bytes: &[u8]) -> Result {
    let written = host::write_output(path, &|out: &mut dyn Write| out.write_all(bytes), false);
    written.map_err(|error| format!("cannot write {path}: {}", describe(&error)))
}

fn print(bytes: &[u8]) -> Result {
    write("-", bytes)
}

/// Each old member is replaced once at most, so that `a/util.o` and `b/util.o` are both kept.
fn add(members: &mut Vec<Member>, files: &[String], replace: bool) -> Result {
    let mut replaceable = HashMap::<String, Vec<usize>>::new();
    for (index, member) in members.iter().enumerate().rev().filter(|_| replace) {
        replaceable.entry(member.name.clone()).or_default().push(index);
    }
    for file in files {
        let bytes = std::fs::read(file).map_err(|error| format!("{file}: {}", describe(&error)))?;
        let member = Member { name: member_name(file).into(), bytes: bytes.into() };
        match replaceable.get_mut(&member.name).and_then(Vec::pop) {
            Some(index) => members[index] = member,
            None => members.push(member),
        }
    }
    Ok(())
}

/// Lists, prints or extracts the members that `files` names, or else all.
fn show(archive: &str, members: &[Member], files: &[String], operation: char) -> Result {
    files.iter().try_for_each(|file| position(members, file).map(drop))?;
    let is_chosen = |member: &&Member| files.is_empty() || files.iter().any(|file| member_name(file) == member.name);
    members.iter().filter(is_chosen).try_for_each(|member| match operation {
        't' => print(format!("{}\n", member.name).as_bytes()),
        'p' => print(&member.bytes),
        _ if host::is_same_file(archive, member_name(&member.name)) => {
            Err(format!("input file '{archive}' is the same as output file"))
        }
        // Whatever a member's name says, it is extracted to this folder.
        _ => write(&format!("./{}", member_name(&member.name)), &member.bytes),
    })
}
