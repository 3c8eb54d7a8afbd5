//! Builds the object of a translation unit from its globals and its encoded functions.
//!
//! A symbol has the same number in the object as in the unit, so nothing is looked up by name unless the unit holds
//! assembly text. A batch's code joins its section without a copy whenever it can.

use std::mem;
use std::ops::Range;

use base::symbol::{Address, Data, Globals, Linkage, SymbolInfo, SymbolKind, Visibility};
use base::{Diagnostic, Span, Symbols};
use link::fixup::{Base, Field, OutOfRange};
use link::model::{Binding, Place, Relocation, Symbol};
use link::{Object, elf};

use crate::batch::{Function, Local};
use crate::builder::Builder;
use crate::debug::{self, Stretch};
use crate::frame::{Common, Frame};
use crate::placement::{Home, Placement};
use crate::text::Assembler;
use crate::{AnchorKind, Batch, Host, Isa, Options};

/// Returns `None` after reporting an error to `host`. The batches come in the order of the source.
pub fn build<T: Isa>(
    isa: T,
    globals: &Globals,
    mut batches: Vec<Batch<T::Inst>>,
    options: &Options,
    host: &mut dyn Host,
) -> Option<Object<'static>> {
    check_data_size(globals, isa.facts().machine).map_err(|fault| host.report(fault)).ok()?;
    let local_count = batches.iter().map(|batch| batch.locals.len()).sum();
    let builder = Builder::new(isa.facts(), declare(&globals.symbols, isa.facts().machine, local_count));
    let mut unit = Unit { builder, globals, options, functions: Vec::new(), locals: Vec::with_capacity(local_count) };
    unit.builder.name_source(options.source_name.as_bytes());
    batches.iter_mut().for_each(|batch| unit.place_batch(batch));
    let differences = unit.place_all_data();
    unit.place_initializers();
    unit.forward_weak_references(batches.iter().flat_map(|batch| &batch.typed).map(|listing| listing.symbol));
    let mut noted = Vec::new();
    if !globals.assembly.is_empty() || batches.iter().any(|batch| !batch.typed.is_empty()) {
        let mut assembler = Assembler::new(isa, &mut unit.builder, host);
        globals.assembly.iter().for_each(|(span, text)| assembler.file_scope(*span, text));
        for listing in batches.iter().flat_map(|batch| &batch.typed) {
            assembler.listing(listing, &globals.symbols, options);
        }
        noted = assembler.finish()?;
    }
    if let Some(debugging) = host.debugging() {
        let encoded = batches.iter().flat_map(|batch| batch.functions.iter().zip(&batch.notes));
        noted.extend(encoded.filter_map(|(function, notes)| Stretch::placed(&unit.builder, function.symbol, notes)));
        debug::add_to_object(&mut unit.builder, &debugging, Some(globals), noted);
    }
    let finished = unit.place_aliases().and_then(|()| {
        unit.relocate_code(&batches)
            .and_then(|()| unit.write_differences(&differences))
            .map_err(|error| Diagnostic::error(Span::NONE, format!("this file's code is too large: {error}")))?;
        let prototypes: Vec<&str> =
            globals.prototypes.lines(|callee| unit.builder.is_wanted(callee.as_u32())).collect();
        unit.builder.add_prototypes(prototypes.into_iter().map(str::as_bytes));
        unit.builder.finish().map_err(|message| Diagnostic::error(Span::NONE, message))
    });
    finished.map_err(|diagnostic| host.report(diagnostic)).ok()
}

fn check_data_size(globals: &Globals, machine: &link::Machine) -> Result<(), Diagnostic> {
    let mut total = 0_u64;
    for data in &globals.data {
        total = total.saturating_add(data.size);
        if total >= machine.address_limit() {
            let (name, span) = (globals.symbols.name(data.symbol), globals.symbols[data.symbol].span);
            return Err(Diagnostic::error(
                span,
                format!("with '{name}', the variables do not fit in the address space"),
            ));
        }
    }
    Ok(())
}

/// An object with the unit's symbols, all undefined.
fn declare(symbols: &Symbols, machine: &'static link::Machine, spare: usize) -> Object<'static> {
    let mut object = Object::new(machine);
    object.symbols.reserve(symbols.len() + spare + 2 * Home::COUNT);
    object.names.to_mut().reserve(symbols.len() * 16);
    for (symbol, info) in symbols.iter() {
        let binding = match info.linkage {
            Linkage::Private => Binding::Temporary,
            Linkage::Internal => Binding::Local,
            Linkage::External | Linkage::Common => Binding::Global,
            Linkage::Weak => Binding::Weak,
        };
        let visibility = match info.visibility {
            Visibility::Default => elf::STV_DEFAULT,
            Visibility::Protected => elf::STV_PROTECTED,
            Visibility::Hidden => elf::STV_HIDDEN,
        };
        let kind = match info.kind {
            SymbolKind::ThreadLocal => elf::STT_TLS,
            SymbolKind::Indirect => elf::STT_GNU_IFUNC,
            _ => elf::STT_NOTYPE,
        };
        let name = object.add_name(symbols.name(symbol).as_bytes());
        object.add_symbol(Symbol { name, binding, kind, visibility, ..Symbol::default() });
    }
    object
}

/// Whether uses of an alias may go straight to its target, if that is not defined here.
fn is_forwarded(info: &SymbolInfo) -> bool {
    info.linkage == Linkage::Internal && info.kind != SymbolKind::Indirect
}

fn part<'a, T>(all: &'a [T], range: &Range<u32>) -> &'a [T] {
    &all[range.start as usize..range.end as usize]
}

struct Unit<'a> {
    builder: Builder,
    globals: &'a Globals,
    options: &'a Options<'a>,
    /// The section and offset of each encoded function.
    functions: Vec<(u32, u64)>,
    /// The symbol of each function's each local.
    locals: Vec<u32>,
}

impl Unit<'_> {
    /// The end of a chain of aliases, followed while `follow` holds; `None` if it is a circle.
    fn chase(&self, start: base::Symbol, follow: impl Fn(&SymbolInfo) -> bool) -> Option<base::Symbol> {
        let symbols = &self.globals.symbols;
        let next = |symbol: base::Symbol| symbols[symbol].alias_of.filter(|_| follow(&symbols[symbol]));
        let mut chain = std::iter::successors(Some(start), |&symbol| next(symbol)).take(symbols.len());
        chain.find(|&symbol| next(symbol).is_none())
    }

    /// `typed` are the functions that will be defined, though they have no place yet.
    fn forward_weak_references(&mut self, typed: impl Iterator<Item = base::Symbol> + Clone) {
        for (alias, _) in self.globals.symbols.iter().filter(|(_, info)| info.alias_of.is_some() && is_forwarded(info))
        {
            if let Some(target) = self.chase(alias, is_forwarded)
                && self.builder.object.symbols[target.as_u32() as usize].place == Place::Undefined
                && !typed.clone().any(|function| function == target)
            {
                self.builder.forwards.insert(alias.as_u32(), target.as_u32());
            }
        }
    }

    fn place_aliases(&mut self) -> Result<(), Diagnostic> {
        let symbols = &self.globals.symbols;
        for (alias, info) in symbols.iter().filter(|(_, info)| info.alias_of.is_some()) {
            let target =
                self.chase(alias, |_| true).map(|target| self.builder.object.symbols[target.as_u32() as usize]);
            match target {
                Some(Symbol { place: place @ (Place::Section(_) | Place::Absolute), value, size, kind, .. }) => {
                    let symbol = &mut self.builder.object.symbols[alias.as_u32() as usize];
                    let kind = if symbol.kind == elf::STT_NOTYPE { kind } else { symbol.kind };
                    *symbol = Symbol { place, value, size, kind, ..*symbol };
                }
                Some(_) if is_forwarded(info) => {}
                _ => {
                    let message =
                        format!("'{}' is an alias of something not defined in this file", symbols.name(alias));
                    return Err(Diagnostic::error(info.span, message));
                }
            }
        }
        Ok(())
    }

    fn place_batch<I>(&mut self, batch: &mut Batch<I>) {
        let Some(first) = batch.functions.first() else { return };
        let (symbols, options) = (&self.globals.symbols, self.options);
        let code = mem::take(&mut batch.code);
        let text = self.builder.home(&Placement::standard(Home::Text));
        let is_plain =
            !options.function_sections && batch.functions.iter().all(|it| symbols[it.symbol].section.is_none());
        let align = batch.functions.iter().map(|function| 1 << function.align_log2).max().unwrap_or(1);
        let start = self.builder.object.sections[text as usize].size().next_multiple_of(1 << first.align_log2);
        if is_plain && start.is_multiple_of(align) {
            self.builder.open(text, align).0.contents.attach(code);
            for function in &batch.functions {
                self.define_function(batch, function, text, start + u64::from(function.code.start));
            }
            return;
        }
        for function in &batch.functions {
            let home = self.builder.home(&Placement::of_function(function.symbol, symbols, options));
            let (section, offset) = self.builder.open(home, 1 << function.align_log2);
            section.contents.extend(part(&code, &function.code));
            self.define_function(batch, function, home, offset);
        }
    }

    fn define_function<I>(&mut self, batch: &Batch<I>, function: &Function, section: u32, start: u64) {
        let builder = &mut self.builder;
        let (size, section_symbol) = (function.code.len() as u64, builder.start_of(section));
        let symbol = builder.place(function.symbol.as_u32(), section, start);
        (symbol.kind, symbol.size) = (elf::STT_FUNC, size);
        self.functions.push((section, start));
        if self.options.unwind_tables {
            let (common, instructions) = (Common::default(), part(&batch.frames, &function.frame));
            builder.frames.add(Frame { common, section: section_symbol, start, size, table: None, instructions });
        }
        self.locals.extend(part(&batch.locals, &function.locals).iter().map(|local| match *local {
            Local::Constant { size, bits } => builder.constant(size, bits),
            Local::JumpTable { ref targets, relative } => {
                let placement = Placement::of_jump_table(function.symbol, &self.globals.symbols, self.options);
                let targets = part(&batch.targets, targets).iter();
                builder.jump_table(
                    &placement,
                    relative,
                    targets.map(|&it| (section_symbol, start as i64 + i64::from(it))),
                )
            }
            Local::Place(offset, None) => builder.add_place(section, start + u64::from(offset)),
            Local::Place(offset, Some(symbol)) => {
                builder.place(symbol.as_u32(), section, start + u64::from(offset));
                symbol.as_u32()
            }
        }));
    }

    fn relocate_code<I>(&mut self, batches: &[Batch<I>]) -> Result<(), OutOfRange> {
        let (mut places, mut locals) = (self.functions.iter(), &self.locals[..]);
        for batch in batches {
            for (function, &(section, start)) in batch.functions.iter().zip(&mut places) {
                for field in part(&batch.fields, &function.fields) {
                    let symbol = match field.anchor.kind() {
                        AnchorKind::Symbol(symbol) => symbol.as_u32(),
                        AnchorKind::Pending(local) => part(locals, &function.locals)[local as usize],
                        _ => unreachable!("labels became locals"),
                    };
                    let (offset, addend) = (start + u64::from(field.offset), field.addend.into());
                    self.builder.relocate(section, Relocation { offset, kind: field.kind, symbol, addend })?;
                }
            }
            locals = &locals[batch.locals.len()..];
        }
        Ok(())
    }

    /// Returns the differences of labels, with their sections and with offsets in those.
    fn place_all_data(&mut self) -> Vec<(u32, Address)> {
        let mut differences = Vec::new();
        let word_size = self.builder.machine().word_size;
        let word_kind = self.builder.data_kind(word_size, Base::Zero);
        for data in &self.globals.data {
            let Some((section, start)) = self.place_data(data) else { continue };
            for address in &data.addresses {
                let offset = start + address.offset;
                if address.minus.is_some() {
                    differences.push((section, Address { offset, ..*address }));
                    continue;
                }
                let kind = if address.size == word_size {
                    word_kind
                } else {
                    self.builder.data_kind(address.size, Base::Zero)
                };
                let (kind, symbol) = (kind.expect("an address fills a whole integer"), address.symbol.as_u32());
                self.builder.relocate_later(section, Relocation { offset, kind, symbol, addend: address.addend });
            }
        }
        differences
    }

    fn place_data(&mut self, data: &Data) -> Option<(u32, u64)> {
        let (symbols, number) = (&self.globals.symbols, data.symbol.as_u32());
        let symbol = &mut self.builder.object.symbols[number as usize];
        symbol.size = data.size;
        if symbol.kind == elf::STT_NOTYPE && symbol.binding != Binding::Temporary {
            symbol.kind = elf::STT_OBJECT;
        }
        if symbols[data.symbol].linkage == Linkage::Common {
            (symbol.place, symbol.value) = (Place::Common, data.align.into());
            return None;
        }
        let home = self.builder.home(&Placement::of_data(data, symbols, self.options));
        let (section, start) = self.builder.open(home, data.align.into());
        if data.addresses.iter().any(|address| address.minus.is_some()) {
            section.contents.extend(&flatten(data));
        } else if section.kind != elf::SHT_NOBITS {
            for run in &data.runs {
                section.contents.grow_to(start + run.offset);
                section.contents.extend(&run.bytes);
            }
        }
        section.contents.grow_to(start + data.size);
        self.builder.place(number, home, start);
        Some((home, start))
    }

    fn write_differences(&mut self, differences: &[(u32, Address)]) -> Result<(), OutOfRange> {
        let object = &mut self.builder.object;
        for &(section, Address { offset, size, symbol, minus, addend }) in differences {
            let value_of = |symbol: base::Symbol| object.symbols[symbol.as_u32() as usize].value as i64;
            let value = value_of(symbol) - minus.map_or(0, value_of) + addend;
            let bytes = object.sections[section as usize].contents.tail_mut(offset);
            Field::whole(size, link::fixup::Range::Either).patch(bytes, value, object.machine.big_endian)?;
        }
        Ok(())
    }

    fn place_initializers(&mut self) {
        let size = self.builder.machine().word_size;
        for initializer in &self.globals.initializers {
            let kind = self.builder.data_kind(size, Base::Zero).expect("every target has this");
            let home = self.builder.home(&Placement::of_initializer(initializer));
            let (section, offset) = self.builder.open(home, size.into());
            section.contents.grow_to(offset + u64::from(size));
            self.builder
                .relocate_later(home, Relocation { offset, kind, symbol: initializer.function.as_u32(), addend: 0 });
        }
    }
}

fn flatten(data: &Data) -> Vec<u8> {
    let mut bytes = vec![0; data.size as usize];
    for run in &data.runs {
        bytes[run.offset as usize..][..run.bytes.len()].copy_from_slice(&run.bytes);
    }
    bytes
}
