//! The built-in C library, and the helper routines that compiled code may call.
//!
//! Their source is part of the binary, and is compiled only when a link asks for a name. Of an optimised member just
//! the functions asked for are compiled, so a member can hold a whole family without slowing a link that needs one.

use std::sync::LazyLock;

use base::Language;
use base::symbol::{Linkage, Visibility};
use link::Object;
use link::model::{Binding, Place};
use preprocess::{File, Files};
use rustc_hash::FxHashMap;

use crate::disk::Disk;
use crate::translate::translate_file;
use crate::{Code, Cores, Kind, Libc, Options, Output, Product, Relocation, Target};

/// Where diagnostics and line markers say that the files are.
pub const FOLDER: &str = "<runtime>/";
pub const HEADER_FOLDER: &str = "<runtime>/libc/include";

/// In order of path.
const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/runtime_files.rs"));

/// Finds a file by a path that starts with [`FOLDER`].
pub fn file(path: &str) -> Option<File<'static>> {
    let mut parts = Vec::new();
    path.split('/').for_each(|part| if part == ".." { _ = parts.pop() } else { parts.push(part) });
    let plain = parts.join("/");
    let index = FILES.binary_search_by_key(&plain.as_str(), |file| file.0).ok()?;
    let (path, text) = FILES[index];
    Some(File { path, text, identity: (u64::MAX - 1, index as u64), modified: 0 })
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Member {
    /// Within [`FOLDER`].
    path: &'static str,
    level: u8,
}

/// Each name, with the member that defines it on some target.
fn listed() -> impl Iterator<Item = (&'static str, Member)> {
    let lines = include_str!("../../../runtime/members.txt").lines().filter(|line| !line.starts_with('#'));
    let mut member = Member::default();
    lines.flat_map(str::split_ascii_whitespace).filter_map(move |word| {
        match word.as_bytes() {
            [b'-', b'O', level] => member.level = level - b'0',
            [.., b'.', _] => member.path = word,
            _ => return Some((word, member)),
        }
        None
    })
}

impl Member {
    /// The target that has this member to itself, in a folder of its name.
    fn owner(self) -> Option<Target> {
        Target::named(self.path.strip_prefix("targets/")?.split('/').next()?)
    }

    /// What compiled code may call without being asked to. Where there is no system, that includes copying memory.
    fn is_helper(self, target: Target) -> bool {
        self.path.contains("helpers/") || target.is_bare() && self.path == "libc/string/memory.c"
    }
}

/// A name may be in C for some targets, in assembly for others, and in one's own folder.
static MEMBERS_BY_NAME: LazyLock<FxHashMap<&str, [Option<Member>; 3]>> = LazyLock::new(|| {
    let mut members: FxHashMap<_, [_; 3]> = FxHashMap::with_capacity_and_hasher(1500, Default::default());
    for (name, member) in listed() {
        members.entry(name).or_default()
            [if member.owner().is_some() { 2 } else { usize::from(member.path.ends_with(".S")) }] = Some(member);
    }
    members
});

/// What one link may take from the runtime.
pub struct Supply {
    pub target: Target,
    pub libc: Libc,
    /// `-lc` was given. Even without it, a helper routine may use the library's reserved names.
    pub wants_libc: bool,
}

impl Supply {
    /// Compiles what defines these names, and gives each object with a name for messages.
    pub fn objects(&self, names: &[&str], cores: &Cores) -> Vec<(String, Object<'static>)> {
        let mut jobs: Vec<(Member, Vec<String>)> = Vec::new();
        for &name in names.iter().filter(|_| !self.target.facts().takes_simple_c) {
            let allows_libc = self.libc == Libc::Builtin && (self.wants_libc || name.starts_with("__"));
            let members = match MEMBERS_BY_NAME.get(name) {
                Some([.., own]) if own.is_some_and(|own| own.owner() == Some(self.target)) => std::slice::from_ref(own),
                Some([shared @ .., _]) => shared,
                None => continue,
            };
            for member in members.iter().flatten().filter(|member| allows_libc || member.is_helper(self.target)) {
                match jobs.iter_mut().find(|job| job.0 == *member) {
                    Some(job) => job.1.push(name.into()),
                    None => jobs.push((*member, vec![name.into()])),
                }
            }
        }
        cores.map(&jobs, |(member, names)| {
            (format!("{FOLDER}{}", member.path), self.compile(*member, Some(names.clone()), cores))
        })
    }

    fn compile(&self, member: Member, only_functions: Option<Vec<String>>, cores: &Cores) -> Object<'static> {
        let mut options = Options {
            target: self.target,
            libc: Libc::Builtin,
            language: Language {
                builtins: false,
                records_prototypes: false,
                strict_aliasing: false,
                optimization: member.level,
                visibility: Visibility::Hidden,
                ..Language::default()
            },
            code: Code {
                relocation: if self.libc == Libc::Builtin { Relocation::Fixed } else { Relocation::Shared },
                ..Code::default()
            },
            only_functions,
            ..Options::default()
        };
        options.warnings.silent = true;
        let (files, path) = (Disk::new(None), [FOLDER, member.path].concat());
        let main = files.read(&path).ok().flatten().unwrap_or_else(|| panic!("{path} is listed but absent"));
        let kind = if path.ends_with(".S") { Kind::AssemblyWithMacros } else { Kind::C };
        let translation = translate_file(main, kind, &files, Product::Object, &options, cores);
        let Some(Output::Object(mut object)) = translation.output else {
            panic!("{path} does not compile: {:?}", translation.reports.first().map(|report| &report.message))
        };
        // A program may have its own version of one routine and still need the member for another.
        let definitions = object.symbols.iter_mut().filter(|it| it.is_global() && it.place != Place::Undefined);
        definitions.for_each(|symbol| symbol.binding = Binding::Weak);
        object
    }
}

/// Drops the external functions that are not named. A unit with private variables stays whole, as a second part of
/// it would get its own copy of them.
pub fn keep_only(names: &[String], ir::Module { functions, globals }: &mut ir::Module) {
    let is_external = |symbol| globals.symbols[symbol].linkage == Linkage::External;
    if globals.data.iter().all(|data| data.read_only || is_external(data.symbol)) {
        let is_named = |symbol| names.iter().any(|name| name == globals.symbols.name(symbol));
        functions.retain(|function| !is_external(function.symbol) || is_named(function.symbol));
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn each_member_defines_the_names_listed_for_it() {
        let cores = Cores::new(None);
        for path in FILES.iter().map(|file| &file.0[FOLDER.len()..]).filter(|path| !path.ends_with(".h")) {
            let mut defined = BTreeSet::new();
            let member = Member { path, level: 0 };
            let has_it =
                |target: &Target| member.owner().map_or(!target.facts().takes_simple_c, |owner| owner == *target);
            for target in Target::ALL.into_iter().filter(has_it) {
                let supply = Supply { target, libc: Libc::Builtin, wants_libc: true };
                let object = supply.compile(member, None, &cores);
                let exported = object.symbols.iter().filter(|it| it.is_global() && it.place != Place::Undefined);
                defined.extend(exported.map(|symbol| String::from_utf8_lossy(object.name(symbol)).into_owned()));
            }
            let names: Vec<_> = listed().filter(|(_, member)| member.path == path).map(|(name, _)| name).collect();
            assert_eq!(names.join(" "), Vec::from_iter(defined).join(" "), "the names of {path} in members.txt");
        }
    }
}
