//! Shows an ELF object, executable or archive as text, in the layout that readers know from GNU objdump.
//!
//! Nothing here knows a target by name: the file's header chooses among the disassemblers that the caller gives.

mod code;
mod tables;

use std::io::{self, Write};

use asm::Disassembler;
use object::read::elf::FileHeader;
use object::{File, Object, ObjectSection, ObjectSymbol, Relocation, RelocationFlags, RelocationTarget, Symbol};

/// What to show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Parts {
    pub sections: bool,
    pub symbols: bool,
    /// With `code`, they stand below their instructions.
    pub relocations: bool,
    pub code: bool,
}

/// A file that cannot be read gives an error of the kind `InvalidData`.
pub fn show(name: &str, bytes: &[u8], parts: Parts, targets: &[Disassembler], out: &mut dyn Write) -> io::Result<()> {
    let show_one = |name: &str, bytes: &[u8], out: &mut dyn Write| {
        let converted = as_elf(bytes, targets).map_err(|error| invalid(error.0))?;
        Dump::open(converted.as_deref().unwrap_or(bytes), parts, targets, out)?.show(name, converted.is_some())
    };
    if !bytes.starts_with(b"!<") {
        return show_one(name, bytes, out);
    }
    let members = link::archive::read(bytes).map_err(|error| invalid(error.0))?;
    writeln!(out, "In archive {name}:")?;
    members.iter().filter(|member| member.name != link::archive::INDEX_MEMBER).try_for_each(|member| {
        let in_member =
            |error: io::Error| io::Error::new(error.kind(), format!("its member '{}': {error}", member.name));
        show_one(&member.name, &member.bytes, out).map_err(in_member)
    })
}

/// A teaching machine's text file, as the ELF file that says the same.
fn as_elf(text: &[u8], targets: &[Disassembler]) -> Result<Option<Vec<u8>>, link::Malformed> {
    let mut machines = targets.iter().map(|target| target.facts.machine);
    let Some(machine) = machines.find(|it| it.bare.is_some_and(|bare| bare.owns(text))) else {
        return Ok(None);
    };
    let Ok(object) = link::Object::read(text, machine) else { return link::bare::image_of(text, machine).map(Some) };
    let mut bytes = Vec::new();
    object.write_elf(&mut bytes).map_err(|error| link::Malformed(error.to_string()))?;
    Ok(Some(bytes))
}

fn invalid(message: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message)
}

fn damaged(error: object::Error) -> io::Error {
    invalid(link::Malformed::from(error).0)
}

struct Dump<'a> {
    file: File<'a>,
    target: Disassembler,
    parts: Parts,
    /// How many digits an address has.
    width: usize,
    out: &'a mut dyn Write,
}

impl<'a> Dump<'a> {
    fn open(bytes: &'a [u8], parts: Parts, targets: &[Disassembler], out: &'a mut dyn Write) -> io::Result<Self> {
        if !bytes.starts_with(&link::elf::ELFMAG) {
            return Err(invalid("this is not an object, executable or archive".into()));
        }
        let file = File::parse(bytes).map_err(damaged)?;
        let number = match &file {
            File::Elf32(elf) => Some(elf.elf_header().e_machine(elf.endian())),
            File::Elf64(elf) => Some(elf.elf_header().e_machine(elf.endian())),
            _ => None,
        };
        let is_its_target = |target: &&Disassembler| {
            let machine = target.facts.machine;
            (Some(machine.number), machine.big_endian) == (number, !file.is_little_endian())
        };
        let refusal =
            || invalid(format!("it was built for a machine that is not supported ({:?})", file.architecture()));
        let target = *targets.iter().find(is_its_target).ok_or_else(refusal)?;
        Ok(Dump { width: if file.is_64() { 16 } else { 8 }, file, target, parts, out })
    }

    fn show(&mut self, name: &str, is_text: bool) -> io::Result<()> {
        let format = if is_text { "text".into() } else { format!("elf{}", 4 * self.width) };
        writeln!(self.out, "\n{name}:     file format {format}-{}\n", self.target.facts.machine.name.to_lowercase())?;
        let Parts { sections, symbols, relocations, code } = self.parts;
        if sections {
            self.sections()?;
        }
        if symbols {
            self.symbols()?;
        }
        if relocations && !code {
            self.relocations()?;
        }
        if code { self.code() } else { Ok(()) }
    }

    /// A symbol's name, or its section's if it stands for that.
    fn name_of(&self, symbol: &Symbol) -> String {
        match symbol.name_bytes().unwrap_or_default() {
            [] => self.section_name(symbol).unwrap_or_default(),
            name => printable(name),
        }
    }

    fn section_name(&self, symbol: &Symbol) -> Option<String> {
        Some(printable(self.file.section_by_index(symbol.section_index()?).ok()?.name_bytes().ok()?))
    }

    /// A relocation's type, and its symbol with the addend if that is explicit.
    fn describe(&self, relocation: &Relocation) -> (String, String) {
        let kind = match relocation.flags() {
            RelocationFlags::Elf { r_type } => {
                let known = self.target.facts.machine.fixup(r_type);
                known.map_or_else(|| format!("type {}", r_type.0), |fixup| fixup.name.into())
            }
            _ => String::new(),
        };
        let symbol = match relocation.target() {
            RelocationTarget::Symbol(index) => self.file.symbol_by_index(index).ok(),
            _ => None,
        };
        let name = symbol.map_or("*ABS*".into(), |symbol| self.name_of(&symbol));
        (kind, name + &signed_offset(relocation.addend()))
    }
}

/// A name from the file, with nothing in it that a terminal would act on.
fn printable(name: &[u8]) -> String {
    String::from_utf8_lossy(name).replace(char::is_control, "?")
}

fn signed_offset(offset: i64) -> String {
    match offset {
        0 => String::new(),
        ..0 => format!("-{:#x}", offset.unsigned_abs()),
        _ => format!("+{offset:#x}"),
    }
}
