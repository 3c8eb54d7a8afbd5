//! Machines without an operating system, whose programs are one stretch of memory from address 0, kept in text files.
//!
//! Their formats are readers and writers of the one object model. A *program* is an [`Object`] with no relocations
//! whose first three sections are the text, the data and the zeros, each at the next multiple of its alignment. Tools
//! that run or inspect a program get it as an ELF image, so they need no other reader.

use std::io;

use crate::model::Section;
use crate::{Command, Host, Input, InputKind, InputMode, Machine, Malformed, Object, Options};

/// The names of a program's first three sections.
pub const SEGMENTS: [&str; 3] = [".text", ".data", ".bss"];

/// The archive member that lists `kind name member` for each global of the text objects beside it.
pub const INDEX_MEMBER: &str = "__SYMTAB_INDEX";

#[derive(Debug)]
pub struct Bare {
    /// The code at address 0 that goes to `_start`. Without it, a program starts with its first object.
    pub start: Option<fn() -> Object<'static>>,
    /// What fills the gaps between objects.
    pub padding: u8,
    /// How many bytes one address holds. Objects count in bytes all the same; an image's symbols and debug data do not.
    pub address_unit: u8,
    /// In bytes.
    pub largest_program: u64,
    /// What to do about an address that does not fit its instruction.
    pub reach_advice: &'static str,
    /// Whether a file looks like one of the machine's own, though it may have faults.
    pub recognises: fn(&[u8]) -> bool,
    /// `None` keeps objects in ELF files.
    pub objects: Option<TextFormat>,
    pub programs: TextFormat,
    /// The lines of [`INDEX_MEMBER`] for the member of this name.
    pub index: Option<fn(&str, &Object) -> String>,
}

#[derive(Debug)]
pub struct TextFormat {
    pub read: fn(&[u8]) -> Result<Object<'static>, Malformed>,
    pub write: fn(&Object) -> Result<String, Malformed>,
}

impl Bare {
    pub fn owns(&self, file: &[u8]) -> bool {
        base::text::plain(file).is_ok_and(|text| (self.recognises)(&text))
    }
}

impl TextFormat {
    pub(crate) fn read_file(&self, file: &[u8]) -> Result<Object<'static>, Malformed> {
        let object = (self.read)(&base::text::plain(file).map_err(|fault| Malformed(fault.to_string()))?)?;
        object.check_size().map(|()| object).map_err(Malformed)
    }
}

/// An object with the three sections of [`SEGMENTS`], all empty.
pub fn empty_program(machine: &'static Machine) -> Object<'static> {
    Object { sections: SEGMENTS.map(|name| Section::named(name.as_bytes())).into(), ..Object::new(machine) }
}

/// The lines of a text without their endings.
pub fn lines(text: &[u8]) -> impl Iterator<Item = Line<'_>> {
    let lines = text.split(|&byte| byte == b'\n');
    (1..).zip(lines).map(|(number, text)| Line { number, text: text.strip_suffix(b"\r").unwrap_or(text) })
}

#[derive(Clone, Copy)]
pub struct Line<'a> {
    number: u32,
    pub text: &'a [u8],
}

impl<'a> Line<'a> {
    pub fn before_comment(&self) -> &'a [u8] {
        self.text.split(|&byte| byte == b'#').next().unwrap_or_default()
    }

    /// The line of the record of prototypes that this comment holds, if it is one.
    pub fn prototype(&self) -> Option<&'a [u8]> {
        self.text.strip_prefix(base::prototypes::COMMENT.as_bytes())
    }

    /// A fault at `part`, which is a slice of the line, with the line's text and a caret.
    pub fn fault(&self, part: &[u8], message: impl std::fmt::Display) -> Malformed {
        const CONTEXT: usize = 60;
        let column = part.as_ptr().addr().saturating_sub(self.text.as_ptr().addr()).min(self.text.len());
        let start = column.saturating_sub(CONTEXT);
        let shown = |bytes: &[u8]| String::from_utf8_lossy(bytes).replace(char::is_control, " ");
        let excerpt = shown(&self.text[start..self.text.len().min(column + CONTEXT)]);
        let indent = shown(&self.text[start..column]).chars().count();
        let number = self.number;
        Malformed(format!("{number}:{}: {message}\n{number:5} | {excerpt}\n      | {:indent$}^", column + 1, ""))
    }
}

impl Malformed {
    /// The message with the file's name before it, and so before the line's number if it has one.
    pub fn in_file(&self, path: &str) -> String {
        let space = if self.0.starts_with(|first: char| first.is_ascii_digit()) { "" } else { " " };
        format!("{path}:{space}{}", self.0)
    }
}

impl Machine {
    pub(crate) fn text_objects(&self) -> Option<&'static TextFormat> {
        self.bare?.objects.as_ref()
    }

    /// How many bytes one address holds.
    pub fn address_unit(&self) -> u64 {
        self.bare.map_or(1, |bare| bare.address_unit.into())
    }
}

/// The ELF image of a program in the machine's own format.
pub fn image_of(text: &[u8], machine: &'static Machine) -> Result<Vec<u8>, Malformed> {
    let bare = machine.bare.ok_or_else(|| Malformed(format!("{} has no text format", machine.name)))?;
    let kind = InputKind::Object("the program".into(), Box::new(bare.programs.read_file(text)?));
    let options = Options { no_start: true, ..Options::default() };
    let linked =
        crate::link(machine, Command { options, inputs: vec![Input { kind, mode: InputMode::default() }] }, &Nowhere);
    linked
        .image
        .ok_or_else(|| Malformed(linked.diagnostics.into_iter().map(|fault| fault.message).next().unwrap_or_default()))
}

struct Nowhere;

impl Host for Nowhere {
    fn read(&self, _: &str) -> io::Result<&[u8]> {
        Err(io::ErrorKind::NotFound.into())
    }

    fn supply(&self, _: &[&str]) -> Vec<(String, Object<'static>)> {
        Vec::new()
    }
}
