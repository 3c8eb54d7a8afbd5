//! Reads the inputs in order.
//!
//! An archive gives the members that define what is needed when it is reached, as with GNU ld. Names that are still
//! undefined at the end get another chance in every archive, so a library may also come before its user.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::rc::Rc;

use bumpalo::Bump;
use object::read::archive::{ArchiveFile, ArchiveMember, ArchiveOffset};
use object::{archive, elf};
use rustc_hash::{FxHashMap, FxHashSet};

use super::globals::{Definition, GlobalId};
use super::library::Library;
use super::resolve::without_default_version;
use super::{Host, Linker, show};
use crate::bare::{INDEX_MEMBER, lines};
use crate::relocatable::check_machine;
use crate::script::{read_inputs, text_of};
use crate::{Input, InputKind, InputMode, Malformed, Object, Options, Output};

const DEEPEST_SCRIPT: u32 = 8;

struct Archive<'a> {
    path: String,
    bytes: &'a [u8],
    file: ArchiveFile<'a>,
    /// Made when the first name is looked up.
    index: Option<FxHashMap<&'a [u8], u64>>,
    taken: FxHashSet<u64>,
    /// How many of the wanted names have been looked up here.
    seen: usize,
    /// For an archive of text objects, where `index` gives a line's number: the member that each line names.
    listed: Vec<Rc<ArchiveMember<'a>>>,
}

pub(super) struct Loader<'l, 'a> {
    pub linker: &'l mut Linker<'a>,
    host: &'a dyn Host,
    pub names: &'a Bump,
    archives: Vec<Archive<'a>>,
    /// The first archive of each open group.
    groups: Vec<usize>,
    /// The names that an archive should be asked for, as they came up.
    pub wanted: Vec<GlobalId>,
    /// The `AS_NEEDED` files of scripts, which are opened only if something is still undefined at the end.
    reserves: Vec<(String, InputMode)>,
    pub signatures: FxHashSet<Vec<u8>>,
    script_depth: u32,
}

/// Looks for `-lname`. Returns the path and the bytes.
pub(super) fn find_library<'a>(
    name: &str,
    archives_only: bool,
    options: &Options,
    host: &'a dyn Host,
) -> Result<Option<(String, &'a [u8])>, String> {
    let files = match name.strip_prefix(':') {
        Some(file) => vec![file.into()],
        None if archives_only => vec![format!("lib{name}.a")],
        None => vec![format!("lib{name}.so"), format!("lib{name}.a")],
    };
    for path in options.library_dirs.iter().flat_map(|dir| files.iter().map(move |file| format!("{dir}/{file}"))) {
        match host.read(&path) {
            Ok(bytes) => return Ok(Some((path, bytes))),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
            Err(error) => return Err(unreadable(&path, &error)),
        }
    }
    Ok(None)
}

pub(super) fn unreadable(path: &str, error: &std::io::Error) -> String {
    format!("cannot read '{path}': {}", error.to_string().split(" (os error").next().unwrap_or_default())
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn is_text_index(member: &ArchiveMember) -> bool {
    member.name() == INDEX_MEMBER.as_bytes()
}

/// The first word of a text, and what follows it.
fn first_word(text: &[u8]) -> (&[u8], &[u8]) {
    let text = text.trim_ascii_start();
    let (word, rest) = text.split_at(text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len()));
    (word, rest.trim_ascii_start())
}

impl<'a> Linker<'a> {
    pub(super) fn load(&mut self, inputs: Vec<Input<'a>>, host: &'a dyn Host, names: &'a Bump) {
        let (archives, groups, wanted, reserves, signatures) = Default::default();
        let mut loader =
            Loader { linker: self, host, names, archives, groups, wanted, reserves, signatures, script_depth: 0 };
        loader.add_start();
        loader.want_roots();
        for input in inputs {
            loader.attempt(|loader| loader.input(input));
        }
        loader.search(0);
        if loader.linker.options.output == Output::Relocatable {
            return;
        }
        loader.linker.define_own_symbols();
        for (path, mode) in std::mem::take(&mut loader.reserves) {
            if loader.wanted.iter().any(|&id| loader.is_missing(id)) {
                loader.attempt(|loader| loader.script_input(&path, mode));
            }
        }
        loader.ask_host();
        loader.linker.define_own_symbols();
    }
}

impl<'a> Loader<'_, 'a> {
    fn attempt(&mut self, step: impl FnOnce(&mut Self) -> Result<(), String>) {
        if let Err(message) = step(self) {
            self.linker.error(message);
        }
    }

    fn add_start(&mut self) {
        let Linker { machine, options, .. } = *self.linker;
        let is_wanted = options.output == Output::Executable && !options.no_start;
        if let Some(start) = machine.bare.and_then(|bare| bare.start).filter(|_| is_wanted) {
            self.add_object("<start>".into(), start(), false);
        }
    }

    fn want_roots(&mut self) {
        let options = self.linker.options;
        let is_program = matches!(options.output, Output::Executable | Output::PositionIndependent)
            && self.linker.machine.bare.is_none();
        let entry = options.entry.as_deref().or(is_program.then_some("_start"));
        let aliased =
            options.definitions.iter().map(|(_, value)| value).filter(|value| crate::script::number(value).is_none());
        for name in options.undefined.iter().chain(aliased).map(String::as_str).chain(entry) {
            let id = self.linker.globals.intern(name.as_bytes(), || name.as_bytes());
            self.refer(id, true);
        }
    }

    fn is_missing(&self, id: GlobalId) -> bool {
        self.linker.globals[id].is_needed && self.linker.globals[id].definition == Definition::Undefined
    }

    fn ask_host(&mut self) {
        let mut asked = 0;
        while asked < self.wanted.len() {
            let missing = self.wanted[asked..].iter().filter(|&&id| self.is_missing(id));
            let names: Vec<_> = missing.filter_map(|&id| str::from_utf8(self.linker.globals[id].name).ok()).collect();
            asked = self.wanted.len();
            for (name, object) in self.host.supply(&names) {
                self.add_object(name, object, false);
            }
            self.search(0);
        }
    }

    fn input(&mut self, Input { kind, mode }: Input<'a>) -> Result<(), String> {
        match kind {
            InputKind::Path(path) => self.file(&path, &path, self.read(&path)?, mode)?,
            InputKind::Library(name) => self.library(&name, mode)?,
            InputKind::Object(name, object) => self.add_object(name, *object, false),
            InputKind::StartGroup => self.groups.push(self.archives.len()),
            InputKind::EndGroup => {
                let first = self.groups.pop().ok_or("'--end-group' has no '--start-group'")?;
                self.search(first);
            }
        }
        Ok(())
    }

    fn read(&self, path: &str) -> Result<&'a [u8], String> {
        self.host.read(path).map_err(|error| unreadable(path, &error))
    }

    fn library(&mut self, name: &str, mode: InputMode) -> Result<(), String> {
        let archives_only = mode.archives_only || self.linker.options.output == Output::Relocatable;
        let found = find_library(name, archives_only, self.linker.options, self.host)?;
        let (path, bytes) = found.ok_or_else(|| format!("cannot find -l{name}"))?;
        self.file(&path, file_name(&path), bytes, mode)
    }

    /// `name` is what a shared library without a soname is recorded as.
    fn file(&mut self, path: &str, name: &str, bytes: &'a [u8], mode: InputMode) -> Result<(), String> {
        let (machine, in_file) = (self.linker.machine, |fault: Malformed| fault.in_file(path));
        if bytes.starts_with(&archive::MAGIC) || bytes.starts_with(&archive::THIN_MAGIC) {
            return self.add_archive(path, bytes, mode);
        } else if !bytes.starts_with(&elf::ELFMAG) && machine.bare.is_some() {
            self.add_object(path.into(), Object::read(bytes, machine).map_err(in_file)?, false);
            return Ok(());
        } else if !bytes.starts_with(&elf::ELFMAG) {
            return self.script(bytes, mode).map_err(|message| format!("{path}: {message}"));
        }
        match check_machine(bytes, machine).map_err(in_file)? {
            elf::ET_REL => self.add_object(path.into(), Object::read(bytes, machine).map_err(in_file)?, false),
            elf::ET_DYN if mode.archives_only || self.linker.options.output == Output::Relocatable => {
                return Err(format!("{path}: a shared library cannot be part of a static link"));
            }
            elf::ET_DYN => self.add_library(Library::read(bytes, name, machine).map_err(in_file)?, mode),
            _ => return Err(format!("{path}: this is a program, not an object or a library")),
        }
        Ok(())
    }

    fn script(&mut self, bytes: &[u8], mode: InputMode) -> Result<(), String> {
        if self.script_depth == DEEPEST_SCRIPT {
            self.linker.has_failed = true;
            return Err("linker scripts name each other in a circle".into());
        }
        let (first, text) = (self.archives.len(), text_of(bytes)?);
        self.script_depth += 1;
        let outcome = read_inputs(&text).and_then(|inputs| {
            inputs.iter().try_for_each(|input| {
                if input.as_needed {
                    self.reserves.push((input.name.into(), InputMode { as_needed: true, ..mode }));
                    return Ok(());
                }
                self.script_input(input.name, mode)
            })
        });
        self.script_depth -= 1;
        self.search(first);
        outcome
    }

    fn script_input(&mut self, name: &str, mode: InputMode) -> Result<(), String> {
        if let Some(library) = name.strip_prefix("-l") {
            return self.library(library, mode);
        }
        let root = if name.starts_with('/') { self.linker.options.sysroot.trim_end_matches('/') } else { "" };
        let path = [root, name].concat();
        match self.read(&path) {
            Err(_) if !name.starts_with('/') => self.library(&format!(":{name}"), mode),
            // Debian's cross libraries name their files with the sysroot's own path.
            Err(_) if !root.is_empty() && name.starts_with(root) => self.file(name, name, self.read(name)?, mode),
            bytes => self.file(&path, name, bytes?, mode),
        }
    }

    fn add_archive(&mut self, path: &str, bytes: &'a [u8], mode: InputMode) -> Result<(), String> {
        let damaged = |error| format!("{path}: {}", Malformed::from(error).0);
        let file = ArchiveFile::parse(bytes).map_err(damaged)?;
        let number = self.archives.len();
        self.archives.push(Archive {
            path: path.into(),
            bytes,
            file,
            index: None,
            taken: FxHashSet::default(),
            seen: 0,
            listed: Vec::new(),
        });
        let holds_text = self.linker.machine.text_objects().is_some();
        if mode.whole_archive || holds_text && !self.read_text_index(number)? {
            self.archives[number].index = Some(FxHashMap::default());
            let mut members = file.members().filter(|it| !it.as_ref().is_ok_and(is_text_index));
            return members.try_for_each(|member| self.add_member(number, &member.map_err(damaged)?));
        }
        if !holds_text && file.symbols().map_err(damaged)?.is_none() && file.members().next().is_some() {
            self.linker.warn(format!("{path}: the archive has no index, so nothing is taken from it; 'ar s' adds one"));
        }
        self.search(number);
        Ok(())
    }

    /// Returns whether the archive has one.
    fn read_text_index(&mut self, number: usize) -> Result<bool, String> {
        let Archive { path, bytes, file, index, listed, .. } = &mut self.archives[number];
        let damaged = |error| Malformed::from(error).in_file(path);
        let members =
            file.members().map(|member| member.map(Rc::new)).collect::<Result<Vec<_>, _>>().map_err(damaged)?;
        let Some(text) = members.iter().find(|member| is_text_index(member)) else { return Ok(false) };
        let by_name: FxHashMap<_, _> = members.iter().rev().map(|member| (member.name(), member)).collect();
        let index = index.insert(FxHashMap::default());
        for line in lines(text.data(*bytes).map_err(damaged)?).filter(|line| !line.text.trim_ascii().is_empty()) {
            let (name, member) = first_word(first_word(line.text.trim_ascii_end()).1);
            let Some(&member) = by_name.get(member) else {
                let fault = line.fault(member, "the archive has no such member; 'ulmranlib' renews the index");
                return Err(fault.in_file(&format!("{path}({INDEX_MEMBER})")));
            };
            index.entry(name).or_insert(listed.len() as u64);
            listed.push(member.clone());
        }
        Ok(true)
    }

    /// Loads the member of the first line whose name is undefined, and starts over.
    fn search_text_index(&mut self, number: usize) {
        let mut lines = BTreeSet::new();
        loop {
            let Archive { index, seen, listed, taken, .. } = &mut self.archives[number];
            for position in std::mem::replace(seen, self.wanted.len())..self.wanted.len() {
                let name = self.linker.globals[self.wanted[position]].name;
                lines.extend(index.as_ref().and_then(|index| index.get(name)).map(|&line| (line, position)));
            }
            let Some((line, position)) = lines.pop_first() else { return };
            let member = listed[line as usize].clone();
            let is_undefined = self.linker.globals[self.wanted[position]].definition == Definition::Undefined;
            if is_undefined && taken.insert(member.file_range().0) {
                self.attempt(|loader| loader.add_member(number, &member));
            }
        }
    }

    /// Takes what is wanted from the archives from `first` on, until none has more to give.
    fn search(&mut self, first: usize) {
        while let Some(number) = (first..self.archives.len()).find(|&it| self.archives[it].seen < self.wanted.len()) {
            if !self.archives[number].listed.is_empty() {
                self.search_text_index(number);
            }
            while let Some(&id) = self.wanted.get(self.archives[number].seen) {
                self.archives[number].seen += 1;
                if self.linker.globals[id].definition == Definition::Undefined {
                    self.attempt(|loader| loader.take_from(number, id));
                }
            }
        }
    }

    fn take_from(&mut self, number: usize, id: GlobalId) -> Result<(), String> {
        let Archive { path, file, index, taken, .. } = &mut self.archives[number];
        let index = index.get_or_insert_with(|| {
            let mut index = FxHashMap::default();
            for symbol in file.symbols().ok().flatten().into_iter().flatten().map_while(Result::ok) {
                index.entry(without_default_version(symbol.name())).or_insert(symbol.offset().0);
            }
            index
        });
        let Some(&offset) = index.get(self.linker.globals[id].name).filter(|&&offset| taken.insert(offset)) else {
            return Ok(());
        };
        let member =
            file.member(ArchiveOffset(offset)).map_err(|error| format!("{path}: {}", Malformed::from(error).0))?;
        self.add_member(number, &member)
    }

    fn add_member(&mut self, number: usize, member: &ArchiveMember<'a>) -> Result<(), String> {
        let (Archive { path, bytes, .. }, member_name) = (&self.archives[number], show(member.name()));
        let name = format!("{path}({member_name})");
        let bytes = match member.is_thin() {
            true if member_name.starts_with('/') => Ok(self.read(&member_name)?),
            true => Ok(self.read(&[&path[..path.len() - file_name(path).len()], &member_name].concat())?),
            false => member.data(*bytes).map_err(Malformed::from),
        };
        let object = bytes.and_then(|bytes| Object::read(bytes, self.linker.machine));
        let is_private = self.linker.options.excluded_archives.iter().any(|it| it == "ALL" || it == file_name(path));
        let object = object.map_err(|fault| fault.in_file(&name))?;
        self.add_object(name, object, is_private);
        Ok(())
    }
}
