//! Reads the inputs in order and resolves names.
//!
//! An archive gives the members that define what is needed when it is reached, as with GNU ld. Names that are still
//! undefined at the end get another chance in every archive, so a library may also come before its user.

use std::borrow::Cow;
use std::io::ErrorKind;

use base::{Diagnostic, Span};
use bumpalo::Bump;
use object::read::archive::{ArchiveFile, ArchiveMember, ArchiveOffset};
use object::{archive, elf};
use rustc_hash::{FxHashMap, FxHashSet};

use super::globals::{Definition, GlobalId, SymbolId, split_version};
use super::library::Library;
use super::{File, Host, Linker, show};
use crate::model::{Binding, Place, Section, Symbol, is_in_family};
use crate::relocatable::check_machine;
use crate::script::read_inputs;
use crate::{Input, InputKind, InputMode, Malformed, Object, Options, Output, Strip};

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
}

struct Loader<'l, 'a> {
    linker: &'l mut Linker<'a>,
    host: &'a dyn Host,
    names: &'a Bump,
    archives: Vec<Archive<'a>>,
    /// The first archive of each open group.
    groups: Vec<usize>,
    /// The names that an archive should be asked for, as they came up.
    wanted: Vec<GlobalId>,
    /// The `AS_NEEDED` files of scripts, which are opened only if something is still undefined at the end.
    reserves: Vec<(String, InputMode)>,
    signatures: FxHashSet<Vec<u8>>,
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

impl<'a> Linker<'a> {
    pub(super) fn load(&mut self, inputs: Vec<Input<'a>>, host: &'a dyn Host, names: &'a Bump) {
        let (archives, groups, wanted, reserves, signatures) = Default::default();
        let mut loader =
            Loader { linker: self, host, names, archives, groups, wanted, reserves, signatures, script_depth: 0 };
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

    fn want_roots(&mut self) {
        let options = self.linker.options;
        let is_program = matches!(options.output, Output::Executable | Output::PositionIndependent);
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
        let mut next = 0;
        while let Some(&id) = self.wanted.get(next) {
            next += 1;
            if self.is_missing(id)
                && let Some(object) = self.host.supply(self.linker.globals[id].name)
            {
                self.add_object(format!("<{}>", show(self.linker.globals[id].name)), object, false);
                self.search(0);
            }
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
        let (machine, in_file) = (self.linker.machine, |Malformed(message)| format!("{path}: {message}"));
        if bytes.starts_with(&archive::MAGIC) || bytes.starts_with(&archive::THIN_MAGIC) {
            return self.add_archive(path, bytes, mode);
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
        let (first, text) = (self.archives.len(), String::from_utf8_lossy(bytes));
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
        });
        if mode.whole_archive {
            self.archives[number].index = Some(FxHashMap::default());
            return file.members().try_for_each(|member| self.add_member(number, &member.map_err(damaged)?));
        }
        if file.symbols().map_err(damaged)?.is_none() && file.members().next().is_some() {
            self.linker.warn(format!("{path}: the archive has no index, so nothing is taken from it; 'ar s' adds one"));
        }
        self.search(number);
        Ok(())
    }

    /// Takes what is wanted from the archives from `first` on, until none has more to give.
    fn search(&mut self, first: usize) {
        while let Some(number) = (first..self.archives.len()).find(|&it| self.archives[it].seen < self.wanted.len()) {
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
        let object = object.map_err(|Malformed(message)| format!("{name}: {message}"))?;
        self.add_object(name, object, is_private);
        Ok(())
    }

    fn add_library(&mut self, mut library: Library<'a>, mode: InputMode) {
        let Linker { libraries, globals, .. } = self.linker;
        if let Some(known) = libraries.iter_mut().find(|known| known.soname == library.soname) {
            known.is_needed |= !mode.as_needed;
            return;
        }
        library.is_needed = !mode.as_needed;
        let imports = library.symbols.imports();
        libraries.push(library);
        let newest = libraries.len() - 1;
        globals.ids().for_each(|id| self.look_in_libraries(id, newest));
        for (name, is_weak) in imports {
            let id = self.linker.globals.intern(name, || name);
            if !std::mem::replace(&mut self.linker.globals[id].is_wanted_by_library, true) {
                self.look_in_libraries(id, 0);
                self.wanted.extend((!is_weak).then_some(id));
            }
        }
    }

    /// Defines an undefined name by the first library from `first` on that has it.
    fn look_in_libraries(&mut self, id: GlobalId, first: usize) {
        let global = &mut self.linker.globals[id];
        if global.definition == Definition::Undefined && global.visibility == elf::STV_DEFAULT {
            let mut libraries = (0..).zip(&self.linker.libraries).skip(first);
            global.import =
                libraries.find_map(|(number, it)| Some((number, it.symbols.find(global.name, global.hash)?)));
            global.definition = if global.import.is_some() { Definition::Library } else { Definition::Undefined };
        }
    }

    fn refer(&mut self, id: GlobalId, is_strong: bool) {
        if !std::mem::replace(&mut self.linker.globals[id].is_mentioned, true) {
            self.look_in_libraries(id, 0);
        }
        if is_strong && !std::mem::replace(&mut self.linker.globals[id].is_needed, true) {
            self.wanted.push(id);
        }
    }

    fn add_object(&mut self, name: String, object: Object<'a>, is_private: bool) {
        let mut file = File { is_private, ..File::new(name, object) };
        self.drop_sections(&mut file);
        let (number, count) = (self.linker.files.len() as u32, file.object.symbols.len() as u32);
        self.linker.globals.reserve(file.object.symbols.iter().filter(|symbol| symbol.is_global()).count());
        self.linker.files.push(file);
        for symbol in (0..count).map(|symbol| SymbolId { file: number, symbol }) {
            if self.linker.symbol(symbol).is_global() {
                self.add_symbol(symbol);
            }
        }
    }

    fn drop_sections(&mut self, File { name, object, fates, .. }: &mut File) {
        let options = self.linker.options;
        let is_debug = |section: &Section| section.name.starts_with(b".debug") && !section.is_loaded();
        let is_compressed = object.sections.iter().any(|section| section.flags.contains(elf::SHF_COMPRESSED));
        if is_compressed && options.strip == Strip::Nothing {
            self.linker.warn(format!("{name}: compressed debug information is not supported, and is left out"));
        }
        for (section, fate) in object.sections.iter().zip(&mut *fates) {
            // A property such as "safe for shadow stacks" holds only if every object has it, and ours do not.
            let is_note_to_linker = section.flags.contains(elf::SHF_EXCLUDE)
                || *section.name == *b".note.gnu.property"
                || is_in_family(&section.name, ".gnu.warning");
            fate.is_live =
                !is_note_to_linker && !(is_debug(section) && (is_compressed || options.strip != Strip::Nothing));
        }
        for group in object.groups.iter().filter(|group| group.is_unique) {
            let symbol = &object.symbols[group.signature as usize];
            let signature = match (object.name(symbol), symbol.place) {
                ([], Place::Section(section)) => &object.sections[section as usize].name,
                (name, _) => name,
            };
            if !self.signatures.insert(signature.to_vec()) {
                group.sections.iter().for_each(|&section| fates[section as usize].is_live = false);
            }
        }
    }

    fn add_symbol(&mut self, id: SymbolId) {
        let Linker { files, globals, options, .. } = self.linker;
        let (file, names) = (&files[id.file as usize], self.names);
        let symbol = file.object.symbols[id.symbol as usize];
        let is_defined = match symbol.place {
            Place::Section(section) => file.fates[section as usize].is_live,
            place => place != Place::Undefined,
        };
        let name = without_default_version(file.object.name(&symbol));
        let global = match (wrapped(name, options).filter(|_| !is_defined), &file.object.names) {
            (Some(other), _) => globals.intern(&other, || names.alloc_slice_copy(&other)),
            (None, Cow::Borrowed(table)) => globals.intern(name, || &table[symbol.name as usize..][..name.len()]),
            (None, Cow::Owned(_)) => globals.intern(name, || names.alloc_slice_copy(name)),
        };
        if name == b"__gnu_lto_slim" {
            let message =
                format!("{}: this object holds only gcc's intermediate code; build it without -flto", file.name);
            return self.linker.error(message);
        }
        files[id.file as usize].globals[id.symbol as usize] = Some(global);
        let entry = &mut globals[global];
        // The strictest visibility has the lowest number, apart from the default.
        if symbol.visibility != elf::STV_DEFAULT
            && (entry.visibility == elf::STV_DEFAULT || symbol.visibility < entry.visibility)
        {
            entry.visibility = symbol.visibility;
            if entry.import.take().is_some() {
                entry.definition = Definition::Undefined;
            }
        }
        if is_defined { self.define(global, id) } else { self.refer(global, symbol.binding != Binding::Weak) }
    }

    fn define(&mut self, global: GlobalId, new: SymbolId) {
        let strength = |symbol: &Symbol| match (symbol.binding, symbol.place) {
            (Binding::Weak, _) => 0,
            (_, Place::Common) => 1,
            _ => 2,
        };
        if let Definition::Object(old) = self.linker.globals[global].definition {
            let (old_symbol, new_symbol) = (*self.linker.symbol(old), *self.linker.symbol(new));
            let is_same =
                old.file == new.file && (old_symbol.place, old_symbol.value) == (new_symbol.place, new_symbol.value);
            let has_version = self.linker.files[new.file as usize].object.name(&new_symbol).contains(&b'@');
            match (strength(&old_symbol), strength(&new_symbol)) {
                // `.symver` has given one definition a second name, and the one with the version counts.
                _ if is_same && has_version => {}
                _ if is_same => return,
                (2, 2) if !self.linker.options.allow_duplicates => return self.report_duplicate(global, old, new),
                (1, 1) => {
                    let symbol = &mut self.linker.files[old.file as usize].object.symbols[old.symbol as usize];
                    (symbol.size, symbol.value) =
                        (symbol.size.max(new_symbol.size), symbol.value.max(new_symbol.value));
                    return;
                }
                (old, new) if old >= new => return,
                _ => {}
            }
        }
        let global = &mut self.linker.globals[global];
        (global.definition, global.import, global.is_mentioned) = (Definition::Object(new), None, true);
    }

    fn report_duplicate(&mut self, global: GlobalId, old: SymbolId, new: SymbolId) {
        let file = |id: SymbolId| &self.linker.files[id.file as usize].name;
        let message = format!("multiple definition of '{}'", show(self.linker.globals[global].name));
        let mut diagnostic = Diagnostic::error(Span::NONE, message)
            .note(Span::NONE, format!("it is defined in {} and again in {}", file(old), file(new)));
        if self.linker.symbol(new).kind == elf::STT_OBJECT {
            diagnostic = diagnostic.help("a header should only declare a variable, with 'extern'; one file defines it");
        }
        self.linker.report(diagnostic);
    }
}

/// `name@@version` answers to its plain name.
fn without_default_version(name: &[u8]) -> &[u8] {
    let plain = split_version(name).0;
    if name[plain.len()..].starts_with(b"@@") { plain } else { name }
}

/// What `--wrap` makes of a reference.
fn wrapped(name: &[u8], options: &Options) -> Option<Vec<u8>> {
    options.wrapped.iter().map(String::as_bytes).find_map(|it| match name.strip_prefix(b"__real_") {
        Some(real) if real == it => Some(it.to_vec()),
        _ => (name == it).then(|| [b"__wrap_", it].concat()),
    })
}
