//! The linker. Each step is a module, and [`Linker::run`] gives their order.
//!
//! What the linker makes itself (tables, merged strings, room for common symbols) lives in sections of a first object
//! of its own, so the layout treats everything alike. A small link does little work: a shared library is asked for
//! each name through its own hash table, and its symbols are never walked.

mod dynamic;
mod exports;
mod flat;
mod frames;
mod globals;
mod image;
mod layout;
mod library;
mod load;
mod map;
mod own;
mod partial;
mod prototypes;
mod relocate;
mod resolve;
mod scan;
mod segments;
mod strings;
mod sweep;
mod symbols;
mod tables;

use std::io;

use base::{Diagnostic, Span, Warning};
use bumpalo::Bump;

use self::globals::{GlobalId, Globals};
use self::layout::Layout;
use self::library::Library;
pub use self::map::{Map, MappedInput, MappedSection};
use self::tables::Tables;
use crate::model::Section;
use crate::{Command, Machine, Object, Options, Output};

/// The linker's link to the world.
pub trait Host {
    /// Reads a whole file. A search goes on after an error of the kind `NotFound`.
    fn read(&self, path: &str) -> io::Result<&[u8]>;

    /// The last resort for undefined names: objects that define some of them, each with a name for messages.
    fn supply(&self, names: &[&str]) -> Vec<(String, Object<'static>)>;

    /// What would go wrong if a function of one shape were called as another, if anything.
    fn disagreement(&self, _defined: &str, _called: &str) -> Option<String> {
        None
    }
}

#[derive(Debug, Default)]
pub struct Linked {
    /// The output file; `None` if there were errors.
    pub image: Option<Vec<u8>>,
    /// The text for [`Options::map_path`].
    pub map: Option<Map>,
    pub diagnostics: Vec<Diagnostic>,
}

pub fn link(machine: &'static Machine, command: Command, host: &dyn Host) -> Linked {
    let (Command { options, inputs }, names) = (command, Bump::new());
    let mut linker = Linker {
        machine,
        options: &options,
        files: vec![File::new("<linker>".into(), own::object(machine, &options))],
        libraries: Vec::new(),
        globals: Globals::default(),
        tables: Tables::default(),
        layout: Layout::default(),
        diagnostics: Vec::new(),
        has_failed: false,
    };
    let image = linker.run(inputs, host, &names);
    let map = options.map_path.as_ref().filter(|_| image.is_some()).map(|_| linker.map());
    Linked { image, map, diagnostics: linker.diagnostics }
}

/// An input section.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct SectionId {
    file: u32,
    section: u32,
}

/// What becomes of an input section.
#[derive(Clone, Debug, Default)]
struct Fate {
    is_live: bool,
    /// The index of its output section.
    output: u32,
    /// In a section that is not loaded, the offset from that section's start.
    address: u64,
    merged: Option<Box<strings::Merged>>,
}

struct File<'a> {
    name: String,
    object: Object<'a>,
    /// By symbol.
    globals: Vec<Option<GlobalId>>,
    /// By section.
    fates: Vec<Fate>,
    /// `--exclude-libs` covers it.
    is_private: bool,
}

impl<'a> File<'a> {
    fn new(name: String, object: Object<'a>) -> Self {
        let fates = vec![Fate { is_live: true, ..Fate::default() }; object.sections.len()];
        File { name, globals: vec![None; object.symbols.len()], object, fates, is_private: false }
    }
}

struct Linker<'a> {
    machine: &'static Machine,
    options: &'a Options,
    files: Vec<File<'a>>,
    libraries: Vec<Library<'a>>,
    globals: Globals<'a>,
    tables: Tables,
    layout: Layout,
    diagnostics: Vec<Diagnostic>,
    has_failed: bool,
}

impl<'a> Linker<'a> {
    fn run(&mut self, inputs: Vec<crate::Input<'a>>, host: &'a dyn Host, names: &'a Bump) -> Option<Vec<u8>> {
        self.load(inputs, host, names);
        self.check()?;
        self.keep_first_attributes();
        if self.options.output == Output::Relocatable {
            return self.link_partially();
        }
        if self.is_dynamic() && !self.machine.stubs.exist() {
            let name = self.machine.name;
            self.error(format!("only static executables can be linked for {name}: no -shared, -pie or shared library"));
            return None;
        }
        if !self.options.ignores_prototypes {
            self.check_prototypes(host);
        }
        let script = self.choose_exports(host);
        if self.options.collect_garbage {
            self.sweep();
        }
        if self.machine.bare.is_some() {
            self.unload_frames();
        } else {
            self.prune_frames();
        }
        self.merge_strings();
        self.scan(host, names);
        self.check()?;
        let dynamic = self.build_dynamic_tables(&script);
        self.lay_out();
        self.check()?;
        let image = self.write_image(dynamic.as_ref())?;
        self.check()?;
        if self.options.as_text { self.as_text(&image) } else { Some(image) }
    }

    fn as_text(&mut self, image: &[u8]) -> Option<Vec<u8>> {
        let written = match self.machine.bare {
            Some(bare) => (bare.programs.write)(&self.program(image)).map_err(|fault| fault.0),
            None => Err(format!("programs for {} have no text format", self.machine.name)),
        };
        written.map(String::into_bytes).map_err(|message| self.error(message)).ok()
    }

    /// Attributes cannot be joined end to end, so one file's stand for all.
    fn keep_first_attributes(&mut self) {
        let Some(attributes) = self.machine.attributes else { return };
        let all = self.live_sections().filter(|(_, section)| section.kind == attributes.kind);
        for id in all.map(|(id, _)| id).skip(1).collect::<Vec<_>>() {
            self.fate_mut(id).is_live = false;
        }
    }

    fn check(&self) -> Option<()> {
        (!self.has_failed).then_some(())
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.has_failed = true;
        self.diagnostics.push(diagnostic);
    }

    fn error(&mut self, message: String) {
        self.report(Diagnostic::error(Span::NONE, message));
    }

    fn warn(&mut self, message: String) {
        if self.options.fatal_warnings {
            return self.error(message);
        }
        self.diagnostics.push(Diagnostic::warning(Warning::Other, Span::NONE, message));
    }

    /// Whether the dynamic loader, or a static program's stand-in for it, takes part.
    fn is_dynamic(&self) -> bool {
        self.options.is_position_independent() || self.libraries.iter().any(|library| library.is_needed)
    }

    fn section(&self, id: SectionId) -> &Section<'a> {
        &self.files[id.file as usize].object.sections[id.section as usize]
    }

    fn fate(&self, id: SectionId) -> &Fate {
        &self.files[id.file as usize].fates[id.section as usize]
    }

    fn fate_mut(&mut self, id: SectionId) -> &mut Fate {
        &mut self.files[id.file as usize].fates[id.section as usize]
    }

    fn live_sections(&self) -> impl Iterator<Item = (SectionId, &Section<'a>)> {
        (0..).zip(&self.files).flat_map(|(file, input)| {
            let sections = (0..).zip(&input.object.sections).zip(&input.fates).filter(|(_, fate)| fate.is_live);
            sections.map(move |((section, contents), _)| (SectionId { file, section }, contents))
        })
    }

    /// A place for a message: "function 'main' of a.c".
    fn describe_place(&self, id: SectionId, offset: u64) -> String {
        let File { name, object, .. } = &self.files[id.file as usize];
        match object.symbol_at(id.section, offset) {
            Some(symbol) if symbol.kind == crate::elf::STT_OBJECT => {
                format!("variable '{}' of {name}", show(object.name(symbol)))
            }
            Some(symbol) => format!("function '{}' of {name}", show(object.name(symbol))),
            None => format!("section '{}' of {name}", show(&self.section(id).name)),
        }
    }
}

fn show(name: &[u8]) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(name)
}
