//! Running the linker, and what a C program's link needs beyond what the user names.

use std::cell::RefCell;
use std::io;
use std::path::Path;

use asm::Isa;
use base::Severity;
use base::diagnostic::Class;
use link::{Argument, Command, InputKind, Object};
use typed_arena::Arena;

use crate::disk::{self, Contents};
use crate::{Cores, Libc, Options, Report, Target, activity, host, runtime, text_files};
use targets::{ForMachine, Machine};

/// The `-l` names that mean the built-in library, where that is used.
const PARTS_OF_LIBC: [&str; 5] = ["c", "m", "dl", "pthread", "rt"];

const AS_TEXT: &str = "--oformat=text";

/// The kind of program, as gcc's options describe it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Linking {
    pub is_shared: bool,
    pub is_static: bool,
    pub is_relocatable: bool,
    /// `None` is position-independent unless static.
    pub is_pie: Option<bool>,
    pub no_start_files: bool,
    pub no_default_libraries: bool,
    /// The program goes to a file, which for a teaching machine is text. One that is run from memory is ELF.
    pub is_for_file: bool,
}

#[derive(Default)]
pub struct Linked {
    /// `None` after an error.
    pub image: Option<Vec<u8>>,
    /// The path that `-o` gave.
    pub path: Option<String>,
    /// The path and contents of a map, if one was asked for.
    pub map: Option<(String, link::Map)>,
    /// `--version` was given.
    pub wants_version: bool,
    pub reports: Vec<Report>,
    /// The files that were read, which no output may replace.
    pub read: Vec<host::Identity>,
}

impl Linking {
    /// Puts the mode, the start files and the C library around the user's arguments, as gcc does.
    pub fn surround(&self, inputs: Vec<Argument<'static>>, options: &Options) -> Vec<Argument<'static>> {
        let is_builtin = options.libc() == Libc::Builtin;
        let is_static = self.is_static || is_builtin;
        let (mode, start_file): (&[&str], _) =
            match (is_static, self.is_pie.unwrap_or(!is_static && options.target.is_native())) {
                _ if self.is_relocatable => (&["-r"], None),
                _ if self.is_shared => (&["-shared"], None),
                (false, true) => (&["-pie"], Some("Scrt1.o")),
                (false, false) => (&[], Some("crt1.o")),
                (true, true) => (&["-static", "-pie", "--no-dynamic-linker"], Some("rcrt1.o")),
                (true, false) => (&["-static"], Some("crt1.o")),
            };
        if is_builtin {
            let format = (self.is_for_file && options.target.is_bare()).then_some(&AS_TEXT);
            let words = mode.iter().chain(format).chain((!self.no_default_libraries).then_some(&"-lc"));
            return words.map(|&word| Argument::Word(word.into())).chain(inputs).collect();
        }
        let folders = options.library_dirs();
        let start_files = |names: &[Option<&str>]| -> Vec<String> {
            let wanted = names.iter().flatten().filter(|_| !self.no_start_files && !self.is_relocatable);
            wanted.map(|name| options.find_library_file(name).unwrap_or_else(|| (*name).into())).collect()
        };
        let mut before: Vec<String> = mode.iter().chain(&["--as-needed"]).map(|&word| word.into()).collect();
        before.extend((!options.sysroot.is_empty()).then(|| format!("--sysroot={}", options.sysroot)));
        before.extend(start_files(&[start_file, Some("crti.o")]));
        let mut after: Vec<String> = folders.iter().map(|folder| format!("-L{folder}")).collect();
        if !self.no_default_libraries && !self.is_relocatable {
            let of_gcc = self.is_static.then(|| archives_for_static_glibc(options)).flatten().unwrap_or_default();
            after
                .extend(["--start-group".into(), "-lc".into()].into_iter().chain(of_gcc).chain(["--end-group".into()]));
        }
        after.extend(start_files(&[Some("crtn.o")]));
        before.into_iter().map(Argument::Word).chain(inputs).chain(after.into_iter().map(Argument::Word)).collect()
    }
}

/// glibc's archive calls gcc's unwinder, and compares `_Float128` values even where we cannot.
fn archives_for_static_glibc(options: &Options) -> Option<Vec<String>> {
    let own = format!("{}/usr/lib/gcc/{}", options.sysroot, options.target.facts().triple);
    let cross = options.target.cross_triple().map(|triple| format!("/usr/lib/gcc-cross/{triple}"));
    let versions = [own].into_iter().chain(cross).find_map(|folder| std::fs::read_dir(folder).ok())?;
    let newest =
        versions.flatten().map(|version| version.path()).filter(|path| path.join("libgcc_eh.a").exists()).max()?;
    let helpers = options.target.facts().layout.only_declares_float128.then_some("libgcc.a");
    ["libgcc_eh.a"].into_iter().chain(helpers).map(|name| newest.join(name).to_str().map(String::from)).collect()
}

/// Links as GNU ld would with these arguments.
pub fn link(arguments: Vec<Argument<'static>>, options: &Options, cores: &Cores) -> Linked {
    match Command::parse(arguments) {
        Ok(command) => options.dispatch(Link { command, options, cores }),
        Err(message) => Linked { reports: vec![Report::error(message)], ..Linked::default() },
    }
}

/// The linker as a command of its own. The first object decides the target, and `-lc` brings start-up code for a
/// program that has none.
pub fn link_alone(words: &[String], options: &Options, cores: &Cores) -> Linked {
    let arguments = || words.iter().cloned().map(Argument::Word).collect::<Vec<_>>();
    let Ok(command) = Command::parse(arguments()) else { return link(arguments(), options, cores) };
    let paths = command.inputs.iter().filter_map(|input| match &input.kind {
        InputKind::Path(path) if Path::new(path).is_file() => Some(path),
        _ => None,
    });
    let (mut first_target, mut has_start) = (None, command.options.entry.is_some());
    for bytes in paths.filter_map(|path| disk::read(Path::new(path)).ok()) {
        for target in Target::ALL {
            if let Some(is_start) = targets::dispatch(target, false, DefinesStart(&bytes)) {
                first_target.get_or_insert(target);
                has_start |= is_start;
            }
        }
    }
    let options = &Options { target: first_target.unwrap_or(options.target), ..options.clone() };
    if options.target.is_bare() {
        return link([Argument::Word(AS_TEXT.into())].into_iter().chain(arguments()).collect(), options, cores);
    }
    let wants_libc = command.inputs.iter().any(|input| matches!(&input.kind, InputKind::Library(name) if name == "c"));
    let is_pie = command.options.output == link::Output::PositionIndependent;
    if has_start || !wants_libc || !(is_pie || command.options.output == link::Output::Executable) {
        return link(arguments(), options, cores);
    }
    let is_static = command.inputs.iter().all(|input| input.mode.archives_only);
    let linking = Linking { is_static, is_pie: Some(is_pie), ..Linking::default() };
    link(linking.surround(arguments(), options), options, cores)
}

/// Whether a file defines `_start`, if it is an object for the machine.
struct DefinesStart<'a>(&'a [u8]);

impl ForMachine for DefinesStart<'_> {
    type Output = Option<bool>;

    fn run<M: Machine>(self, machine: M::Isa) -> Option<bool> {
        let object = Object::read(self.0, machine.facts().machine).ok()?;
        Some(text_files::defines(&object, &["_start"]))
    }
}

/// Whether the program is one assembly file with no entry point, which on a bare machine starts at its top.
fn is_bare_assembly(inputs: &[link::Input]) -> bool {
    let [link::Input { kind: InputKind::Object(name, object), .. }] = inputs else { return false };
    let is_assembly = Path::new(name).extension().is_some_and(|ending| ending.eq_ignore_ascii_case("s"));
    is_assembly && !text_files::defines(object, &["main", "_start"])
}

struct Link<'a> {
    command: Command<'static>,
    cores: &'a Cores,
    options: &'a Options,
}

impl ForMachine for Link<'_> {
    type Output = Linked;

    fn run<M: Machine>(self, machine: M::Isa) -> Linked {
        let Link { mut command, options, cores } = self;
        let link::Options { output_path: path, map_path, show_version: wants_version, .. } = command.options.clone();
        if wants_version {
            return Linked { wants_version, ..Linked::default() };
        }
        let (libc, input_count) = (options.libc(), command.inputs.len());
        if libc == Libc::Builtin {
            if matches!(command.options.output, link::Output::Shared | link::Output::PositionIndependent) {
                let message = "the built-in C library gives only static programs, so -shared and -pie cannot be used";
                return Linked { reports: vec![Report::error(message)], ..Linked::default() };
            }
            command
                .inputs
                .retain(|it| !matches!(&it.kind, InputKind::Library(name) if PARTS_OF_LIBC.contains(&&**name)));
        }
        let supply = runtime::Supply { target: options.target, libc, wants_libc: command.inputs.len() < input_count };
        command.options.no_start = supply.wants_libc && is_bare_assembly(&command.inputs);
        activity::set("linking", path.as_deref().unwrap_or("a.out"));
        command.options.threads = host::core_count();
        let host = Host { files: Arena::new(), read: RefCell::default(), supply, cores };
        let linked = link::link(machine.facts().machine, command, &host);
        let report = |diagnostic: base::Diagnostic| {
            let severity = match diagnostic.class {
                Class::Warning(_) => Severity::Warning,
                Class::Note => Severity::Note,
                _ => Severity::Error,
            };
            let notes =
                diagnostic.notes.into_iter().map(|(_, text)| crate::report::Remark { text, place: None }).collect();
            Report { notes, help: diagnostic.help, ..Report::new(severity, diagnostic.message) }
        };
        let reports = linked.diagnostics.into_iter().map(report).collect();
        Linked {
            image: linked.image,
            path,
            map: map_path.zip(linked.map),
            wants_version,
            reports,
            read: host.read.take(),
        }
    }
}

struct Host<'a> {
    files: Arena<Contents>,
    read: RefCell<Vec<host::Identity>>,
    supply: runtime::Supply,
    cores: &'a Cores,
}

impl link::Host for Host<'_> {
    fn read(&self, path: &str) -> io::Result<&[u8]> {
        let (contents, identity) = disk::read_identified(Path::new(path))?;
        self.read.borrow_mut().push(identity);
        Ok(self.files.alloc(contents))
    }

    fn supply(&self, names: &[&str]) -> Vec<(String, Object<'static>)> {
        self.supply.objects(names, self.cores)
    }

    fn disagreement(&self, defined: &str, called: &str) -> Option<String> {
        crate::prototypes::disagreement(self.supply.target, defined, called)
    }
}
