//! Running the linker, and what a C program's link needs beyond what the user names.

use std::io;
use std::path::Path;

use asm::Isa;
use base::Severity;
use base::diagnostic::Class;
use link::{Argument, Command, Object};
use typed_arena::Arena;

use crate::disk::{self, Contents};
use crate::target::{self, ForMachine, Machine};
use crate::{Options, Report, activity, host, runtime};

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
}

#[derive(Default)]
pub struct Linked {
    /// `None` after an error.
    pub image: Option<Vec<u8>>,
    /// The path that `-o` gave.
    pub path: Option<String>,
    /// The path and text of a map, if one was asked for.
    pub map: Option<(String, String)>,
    /// `--version` was given.
    pub wants_version: bool,
    pub reports: Vec<Report>,
}

impl Linking {
    /// Puts the mode, the start files and the C library around the user's arguments, as gcc does.
    pub fn surround(&self, inputs: Vec<Argument<'static>>, options: &Options) -> Vec<Argument<'static>> {
        let is_pie = self.is_pie.unwrap_or(!self.is_static);
        let (mode, start_file): (&[&str], _) = match (self.is_static, is_pie) {
            _ if self.is_relocatable => (&["-r"], None),
            _ if self.is_shared => (&["-shared"], None),
            (false, true) => (&["-pie"], Some("Scrt1.o")),
            (false, false) => (&[], Some("crt1.o")),
            (true, true) => (&["-static", "-pie", "--no-dynamic-linker"], Some("rcrt1.o")),
            (true, false) => (&["-static"], Some("crt1.o")),
        };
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
            let unwinder = self.is_static.then(|| static_unwinder(options)).flatten();
            after.extend(
                ["--start-group".into(), "-lc".into()].into_iter().chain(unwinder).chain(["--end-group".into()]),
            );
        }
        after.extend(start_files(&[Some("crtn.o")]));
        before.into_iter().map(Argument::Word).chain(inputs).chain(after.into_iter().map(Argument::Word)).collect()
    }
}

/// glibc's archive calls gcc's unwinder.
fn static_unwinder(options: &Options) -> Option<String> {
    let versions =
        std::fs::read_dir(format!("{}/usr/lib/gcc/{}", options.sysroot, options.target.facts().triple)).ok()?;
    let archives = versions.flatten().map(|version| version.path().join("libgcc_eh.a"));
    archives.filter(|archive| archive.exists()).max()?.into_os_string().into_string().ok()
}

/// Links as GNU ld would with these arguments.
pub fn link(arguments: Vec<Argument<'static>>, options: &Options) -> Linked {
    match Command::parse(arguments) {
        Ok(command) => target::dispatch(options, Link { command, options }),
        Err(message) => Linked { reports: vec![Report::error(message)], ..Linked::default() },
    }
}

struct Link<'a> {
    command: Command<'static>,
    options: &'a Options,
}

impl ForMachine for Link<'_> {
    type Output = Linked;

    fn run<M: Machine>(self, machine: M::Isa) -> Linked {
        let Link { mut command, options } = self;
        let link::Options { output_path: path, map_path, show_version: wants_version, .. } = command.options.clone();
        if wants_version {
            return Linked { wants_version, ..Linked::default() };
        }
        let output = path.as_deref().unwrap_or("a.out");
        let is_output = |input: &link::Input| matches!(&input.kind, link::InputKind::Path(path) if host::is_same_file(output, path));
        if command.inputs.iter().any(is_output) {
            let reports = vec![Report::error(format!("input file '{output}' is the same as output file"))];
            return Linked { reports, ..Linked::default() };
        }
        activity::set("linking", output);
        command.options.threads = host::core_count();
        let linked = link::link(machine.facts().machine, command, &Host { files: Arena::new(), options });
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
        Linked { image: linked.image, path, map: map_path.zip(linked.map), wants_version, reports }
    }
}

struct Host<'a> {
    files: Arena<Contents>,
    options: &'a Options,
}

impl link::Host for Host<'_> {
    fn read(&self, path: &str) -> io::Result<&[u8]> {
        Ok(self.files.alloc(disk::read(Path::new(path))?))
    }

    fn supply(&self, name: &[u8]) -> Option<Object<'static>> {
        runtime::member_defining(str::from_utf8(name).ok()?, self.options.target)
    }
}
