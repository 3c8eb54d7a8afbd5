//! Prints a unit as GNU assembly, in the shape that readers know from gcc.
//!
//! A string literal comes just before the first function or variable that uses it. Labels are numbered from `.L2` in
//! the order in which they are first mentioned, and those never mentioned are left out.

mod data;
mod debug;
mod function;

use std::borrow::Cow;
use std::fmt::{Arguments, Write};
use std::ops::Range;

use base::symbol::{Data, Globals, Linkage, SymbolKind, Visibility};
use base::{Span, Symbol, prototypes};
use link::elf;

use crate::placement::Placement;
use crate::text::{SECTION_FLAGS, SECTION_KINDS, is_plain_name};
use crate::{Debugging, Isa, Listing, Options};

/// A line of C, for `-fverbose-asm`.
pub struct SourceLine<'a> {
    pub path: &'a str,
    pub number: u32,
    pub text: &'a [u8],
}

type LineOf<'a> = &'a dyn Fn(Span) -> Option<SourceLine<'a>>;

pub struct Printed {
    pub text: String,
    /// The bytes of the text that each instruction or function heading takes, with its place in the source.
    pub origins: Vec<(Range<usize>, Span)>,
}

/// With `line_of`, each line of C goes in a comment above its instructions.
pub fn print<'a, T: Isa>(
    isa: T,
    globals: &'a Globals,
    listings: &[Listing<T::Inst>],
    options: &'a Options<'a>,
    line_of: Option<LineOf<'a>>,
    debugging: Option<Debugging>,
) -> Printed {
    let mut unprinted = vec![None; globals.symbols.len()];
    globals.data.iter().for_each(|data| unprinted[data.symbol.as_u32() as usize] = Some(data));
    let mut printer = Printer {
        isa,
        globals,
        options,
        line_of,
        out: String::new(),
        origins: Vec::new(),
        section: None,
        unprinted,
        states: vec![State::Unmentioned; globals.symbols.len()],
        labels: Vec::new(),
        next_label: 2,
        next_statement: 0,
        last_line: None,
        debug: None,
    };
    printer.elf_line(format_args!(".file\t{}", quoted(options.source_name.as_bytes())));
    if !isa.is_default_syntax() {
        printer.select_syntax(isa);
    }
    if let Some(debugging) = &debugging {
        printer.start_debug_data(debugging, listings);
    }
    for (_, text) in &globals.assembly {
        printer.select(Placement::standard(crate::placement::Home::Text));
        printer.user_text(text);
        printer.section = None;
    }
    globals.data.iter().filter(|data| !data.is_literal).for_each(|data| printer.data(data.symbol));
    listings.iter().for_each(|listing| printer.function(listing));
    globals.data.iter().for_each(|data| printer.data(data.symbol));
    printer.initializers();
    printer.debug_sections();
    printer.other_symbols();
    printer.prototypes();
    printer.elf_line(format_args!(".section\t.note.GNU-stack,\"\",{}progbits", isa.facts().type_marker));
    Printed { text: printer.out, origins: printer.origins }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum State {
    Unmentioned,
    Mentioned,
    Declared,
}

struct Printer<'a, T> {
    isa: T,
    globals: &'a Globals,
    options: &'a Options<'a>,
    line_of: Option<LineOf<'a>>,
    out: String,
    origins: Vec<(Range<usize>, Span)>,
    section: Option<Placement<'a>>,
    /// By symbol.
    unprinted: Vec<Option<&'a Data>>,
    states: Vec<State>,
    /// The number of each label of this function; 0 if it is never mentioned.
    labels: Vec<u32>,
    next_label: u32,
    next_statement: u32,
    last_line: Option<(&'a str, u32)>,
    debug: Option<debug::Pending>,
}

/// Bytes as a string constant.
fn quoted(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for &byte in bytes {
        match byte {
            b'"' | b'\\' => text.extend(['\\', byte as char]),
            b'\n' => text.push_str("\\n"),
            b'\t' => text.push_str("\\t"),
            b' '..=b'~' => text.push(byte as char),
            _ => _ = write!(text, "\\{byte:03o}"),
        }
    }
    text + "\""
}

/// A symbol's or section's name, quoted if it has to be.
pub(crate) fn spelled(name: &str) -> Cow<'_, str> {
    if is_plain_name(name.as_bytes()) {
        return Cow::Borrowed(name);
    }
    Cow::Owned(format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n")))
}

impl<'a, T: Isa> Printer<'a, T> {
    fn line(&mut self, text: Arguments) {
        _ = writeln!(self.out, "\t{text}");
    }

    /// A line that only GNU's dialect has.
    fn elf_line(&mut self, text: Arguments) {
        if self.isa.facts().dialect.is_none() {
            self.line(text);
        }
    }

    fn name(&self, symbol: Symbol) -> Cow<'a, str> {
        spelled(self.globals.symbols.name(symbol))
    }

    fn user_text(&mut self, text: &str) {
        match self.isa.facts().dialect {
            // In the first column, a mnemonic could be taken for a label.
            Some(_) => text.lines().for_each(|line| self.line(format_args!("{}", line.trim()))),
            None => _ = writeln!(self.out, "#APP\n\t{text}\n#NO_APP"),
        }
    }

    fn select_syntax(&mut self, isa: T) {
        self.line(format_args!("{}", isa.syntax_directive()));
    }

    fn mention(&mut self, symbol: Symbol) {
        let state = &mut self.states[symbol.as_u32() as usize];
        *state = State::Mentioned.max(*state);
    }

    /// Runs `print` in a syntax that can spell all of `symbols`.
    fn mentioning(&mut self, symbols: impl IntoIterator<Item = Symbol>, print: impl FnOnce(&mut Self)) {
        let (usual, mut fallback) = (self.isa, None);
        for symbol in symbols {
            self.mention(symbol);
            fallback = fallback.or(usual.syntax_for(self.globals.symbols.name(symbol)));
        }
        let Some(fallback) = fallback else { return print(self) };
        self.select_syntax(fallback);
        self.isa = fallback;
        print(self);
        self.isa = usual;
        self.select_syntax(usual);
    }

    fn select(&mut self, placement: Placement<'a>) {
        let placement =
            if let Some(dialect) = self.isa.facts().dialect { placement.within(dialect) } else { placement };
        if self.section.as_ref() == Some(&placement) {
            return;
        }
        let section = placement.section();
        let name = String::from_utf8_lossy(&section.name);
        match &*name {
            ".text" | ".data" | ".bss" => self.line(format_args!("{name}")),
            ".rodata" => self.line(format_args!(".section\t{name}")),
            _ => {
                let flags =
                    SECTION_FLAGS.iter().filter(|flag| section.flags.contains(flag.1)).map(|flag| flag.0 as char);
                let (flags, marker) = (flags.collect::<String>(), self.isa.facts().type_marker);
                let kind = SECTION_KINDS.iter().find(|kind| kind.1 == section.kind).expect("a kind that we chose").0;
                let is_mergeable = section.flags.contains(elf::SHF_MERGE);
                let entry_size = if is_mergeable { format!(",{}", section.entry_size) } else { String::new() };
                self.line(format_args!(".section\t{},\"{flags}\",{marker}{kind}{entry_size}", spelled(&name)));
            }
        }
        self.section = Some(placement);
    }

    fn align(&mut self, bytes: u64) {
        match bytes {
            _ if bytes <= self.isa.facts().machine.address_unit() => {}
            _ if self.isa.facts().aligns_by_exponent => self.line(format_args!(".align {}", bytes.ilog2())),
            _ => self.line(format_args!(".align {bytes}")),
        }
    }

    /// What stands between a directive and its operands.
    fn separator(&self) -> char {
        if self.isa.facts().dialect.is_some() { ' ' } else { '\t' }
    }

    /// Prints a symbol's binding and visibility.
    fn declare(&mut self, symbol: Symbol) {
        let (info, name) = (&self.globals.symbols[symbol], self.name(symbol));
        self.states[symbol.as_u32() as usize] = State::Declared;
        match info.linkage {
            Linkage::External => self.line(format_args!(".globl{}{name}", self.separator())),
            Linkage::Weak => self.line(format_args!(".weak\t{name}")),
            Linkage::Private | Linkage::Internal | Linkage::Common => {}
        }
        match info.visibility {
            Visibility::Default => {}
            Visibility::Protected => self.line(format_args!(".protected\t{name}")),
            Visibility::Hidden => self.line(format_args!(".hidden\t{name}")),
        }
    }

    fn declare_type(&mut self, symbol: Symbol, kind: &str) {
        let (name, marker) = (self.name(symbol), self.isa.facts().type_marker);
        self.elf_line(format_args!(".type\t{name}, {marker}{kind}"));
    }

    fn prototypes(&mut self) {
        let Printer { isa, globals, states, out, .. } = self;
        let lines = globals.prototypes.lines(|callee| states[callee.as_u32() as usize] != State::Unmentioned);
        for (index, line) in lines.enumerate() {
            if isa.facts().dialect.is_some() {
                out.extend([prototypes::COMMENT, line, "\n"]);
                continue;
            } else if index == 0 {
                _ = writeln!(out, "\t.section\t{},\"e\",{}progbits", prototypes::SECTION, isa.facts().type_marker);
            }
            _ = writeln!(out, "\t.asciz\t{}", quoted(line.as_bytes()));
        }
    }

    /// Aliases, and what is special about the symbols that are only referred to.
    fn other_symbols(&mut self) {
        let symbols = &self.globals.symbols;
        for (alias, info) in symbols.iter() {
            let Some(target) = info.alias_of else { continue };
            let (name, target_name) = (self.name(alias), self.name(target));
            self.mentioning([alias, target], |printer| {
                printer.declare(alias);
                if info.kind == SymbolKind::Indirect {
                    printer.declare_type(alias, "gnu_indirect_function");
                }
                printer.line(format_args!(".set\t{name},{target_name}"));
            });
        }
        for (symbol, info) in symbols.iter() {
            let is_special = info.linkage == Linkage::Weak || info.visibility != Visibility::Default;
            if is_special && self.states[symbol.as_u32() as usize] == State::Mentioned {
                self.mentioning([symbol], |printer| printer.declare(symbol));
            }
        }
    }
}
