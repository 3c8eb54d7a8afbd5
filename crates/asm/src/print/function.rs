//! Prints a function with its constants and jump tables.

use std::fmt::Write;

use base::{Span, Symbol, Symbols};

use super::{Printer, spelled};
use crate::placement::{Placement, constant_bytes};
use crate::{Anchor, AnchorKind, Cfi, Isa, Item, Label, Listing, Piece};

fn write_anchor(anchor: Anchor, symbols: &Symbols, labels: &[u32], out: &mut String) {
    match anchor.kind() {
        AnchorKind::Symbol(symbol) => out.push_str(&spelled(symbols.name(symbol))),
        AnchorKind::Label(label) => _ = write!(out, ".L{}", labels[label.as_u32() as usize]),
        AnchorKind::None | AnchorKind::Pending(_) => unreachable!("a finished listing has no such anchors"),
    }
}

fn symbol_of(anchor: Anchor) -> Option<Symbol> {
    if let AnchorKind::Symbol(symbol) = anchor.kind() { Some(symbol) } else { None }
}

fn anchors_in(pieces: &[Piece]) -> impl Iterator<Item = Anchor> {
    pieces.iter().filter_map(|piece| if let Piece::Name(anchor) = piece { Some(*anchor) } else { None })
}

impl<T: Isa> Printer<'_, T> {
    pub(super) fn function(&mut self, listing: &Listing<T::Inst>) {
        self.prepare(listing);
        let (symbol, name) = (listing.symbol, self.name(listing.symbol));
        self.select(Placement::of_function(symbol, &self.globals.symbols, self.options));
        let facts = self.isa.facts();
        if facts.dialect.is_some() {
            self.align(
                Some(1 << listing.aligned_log2()).filter(|&it| it > facts.instruction_align.into()).unwrap_or(1),
            );
        } else if listing.aligned_log2() > 0 {
            self.line(format_args!(".p2align {}", listing.aligned_log2()));
        }
        self.mentioning([symbol], |printer| {
            printer.declare(symbol);
            printer.declare_type(symbol, "function");
            let start = printer.out.len();
            _ = writeln!(printer.out, "{name}:");
            printer.origins.push((start..printer.out.len(), listing.span));
        });
        self.frame_directive(format_args!("startproc"));
        self.last_line = None;
        for item in &listing.items {
            self.debug_point();
            self.item(item, listing);
        }
        self.debug_point();
        self.frame_directive(format_args!("endproc"));
        self.mentioning([symbol], |printer| printer.elf_line(format_args!(".size\t{name}, .-{name}")));
        self.tables(listing);
    }

    /// Numbers the labels that the function mentions, and prints the literals.
    fn prepare(&mut self, listing: &Listing<T::Inst>) {
        self.labels.clear();
        self.labels.resize(listing.label_count as usize, 0);
        let isa = self.isa;
        let of_item =
            |item: &Item<T::Inst>| if let Item::Inst(inst, _) = item { isa.anchors(inst) } else { [Anchor::NONE; 2] };
        let targets = listing.jump_tables.iter().flat_map(|table| table.targets.iter().chain([&table.label]));
        let data_labels = targets.chain(listing.constants.iter().map(|constant| &constant.label));
        let inline = listing.inline.iter().flat_map(|pieces| anchors_in(pieces));
        for anchor in
            listing.items.iter().flat_map(of_item).chain(inline).chain(data_labels.map(|&it| Anchor::label(it)))
        {
            match anchor.kind() {
                AnchorKind::Symbol(symbol) => self.literal(symbol),
                AnchorKind::Label(label) if self.label(label) == 0 => {
                    self.labels[label.as_u32() as usize] = self.next_label;
                    self.next_label += 1;
                }
                _ => {}
            }
        }
    }

    fn label(&self, label: Label) -> u32 {
        self.labels[label.as_u32() as usize]
    }

    fn define_label(&mut self, label: Label) {
        if let number @ 1.. = self.label(label) {
            _ = writeln!(self.out, ".L{number}:");
        }
    }

    fn item(&mut self, item: &Item<T::Inst>, listing: &Listing<T::Inst>) {
        let (symbols, start) = (&self.globals.symbols, self.out.len());
        match *item {
            Item::Inst(ref inst, span) => {
                self.source_line(span);
                self.mentioning(self.isa.anchors(inst).into_iter().filter_map(symbol_of), |printer| {
                    let name = |anchor, out: &mut String| write_anchor(anchor, symbols, &printer.labels, out);
                    printer.isa.print(inst, &name, &mut printer.out);
                });
            }
            Item::Label(label) => self.define_label(label),
            Item::Symbol(symbol) => _ = writeln!(self.out, "{}:", spelled(symbols.name(symbol))),
            Item::Align { max_skip: 0, .. } => {}
            Item::Align { log2, max_skip } => self.line(format_args!(".p2align {log2},,{max_skip}")),
            Item::Cfi(rule) => self.rule(rule),
            Item::Inline(index, span) => {
                self.source_line(span);
                let pieces = &listing.inline[index as usize];
                anchors_in(pieces).filter_map(symbol_of).for_each(|symbol| self.mention(symbol));
                let name = |anchor, out: &mut String| write_anchor(anchor, symbols, &self.labels, out);
                let text = Piece::join(pieces, self.next_statement, name);
                self.next_statement += 1;
                self.user_text(&text);
            }
        }
        if let Item::Inst(_, span) | Item::Inline(_, span) = *item {
            self.origins.push((start..self.out.len(), span));
        }
    }

    fn source_line(&mut self, span: Span) {
        let Some(line) = self.line_of.and_then(|line_of| line_of(span)) else { return };
        if self.last_line.replace((line.path, line.number)) == Some((line.path, line.number)) {
            return;
        }
        // After `#`, a number would make the comment a line marker.
        let lead = if line.path.trim_start().starts_with(|first: char| first.is_ascii_digit()) { "./" } else { "" };
        let text = String::from_utf8_lossy(line.text);
        let (margin, comment) = match self.isa.facts().dialect {
            Some(_) => ("\t", text.trim_start().into()),
            None => ("", format!("{lead}{}:{}: {text}", line.path, line.number)),
        };
        let comment = comment.replace(|character: char| character.is_control() && character != '\t', " ");
        _ = writeln!(self.out, "{margin}{} {}", self.isa.facts().comment as char, comment.trim_end());
    }

    fn frame_directive(&mut self, text: std::fmt::Arguments) {
        // A course's listings stay short unless a debugger is to read them.
        if self.options.unwind_tables && (self.isa.facts().dialect.is_none() || self.debug.is_some()) {
            self.line(format_args!(".cfi_{text}"));
        }
    }

    fn rule(&mut self, rule: Cfi) {
        match rule {
            Cfi::DefCfa { reg, offset } => self.frame_directive(format_args!("def_cfa {reg}, {offset}")),
            Cfi::DefCfaOffset(offset) => self.frame_directive(format_args!("def_cfa_offset {offset}")),
            Cfi::DefCfaRegister(reg) => self.frame_directive(format_args!("def_cfa_register {reg}")),
            Cfi::Offset { reg, offset } => self.frame_directive(format_args!("offset {reg}, {offset}")),
            Cfi::Register { reg, holder } => self.frame_directive(format_args!("register {reg}, {holder}")),
            Cfi::Restore(reg) => self.frame_directive(format_args!("restore {reg}")),
            Cfi::Undefined(reg) => self.frame_directive(format_args!("undefined {reg}")),
            Cfi::SameValue(reg) => self.frame_directive(format_args!("same_value {reg}")),
            Cfi::RememberState => self.frame_directive(format_args!("remember_state")),
            Cfi::RestoreState => self.frame_directive(format_args!("restore_state")),
            Cfi::WindowSave => self.frame_directive(format_args!("window_save")),
        }
    }

    fn tables(&mut self, listing: &Listing<T::Inst>) {
        for table in &listing.jump_tables {
            self.select(Placement::of_jump_table(listing.symbol, &self.globals.symbols, self.options));
            self.align(4);
            self.define_label(table.label);
            let base = if table.relative { format!("-.L{}", self.label(table.label)) } else { String::new() };
            for &target in &table.targets {
                let number = self.label(target);
                self.value(4, format_args!(".L{number}{base}"));
            }
        }
        for constant in &listing.constants {
            self.select(Placement::of_constant(constant.size));
            self.align(constant.size.into());
            self.define_label(constant.label);
            let bytes = constant_bytes(constant.bits, constant.size, self.isa.facts().machine.big_endian);
            bytes[..constant.size as usize].chunks(4).for_each(|word| self.number(word));
        }
    }
}
