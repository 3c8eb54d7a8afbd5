//! Assembly inside C: file-scope `asm`, and functions whose listings hold `asm` statements.

use base::{Span, Symbols};
use link::elf;

use super::{Assembler, Origin, Outcome, Value};
use crate::placement::Placement;
use crate::print::spelled;
use crate::{Anchor, AnchorKind, Isa, Item, Listing, Options, Piece};

impl<T: Isa> Assembler<'_, T> {
    pub(crate) fn file_scope(&mut self, span: Span, text: &str) {
        self.select_text();
        self.run(text.as_bytes(), Origin::Within(span));
    }

    pub(crate) fn listing(&mut self, listing: &Listing<T::Inst>, symbols: &Symbols, options: &Options) {
        self.scope.span = listing.span;
        if let Err(message) = self.function(listing, symbols, options) {
            self.error(listing.span, message);
        }
    }

    fn define_here(&mut self, symbol: u32) -> Outcome {
        self.output.mark(&mut self.scope);
        self.scope.define_here(symbol)
    }

    fn function(&mut self, listing: &Listing<T::Inst>, symbols: &Symbols, options: &Options) -> Outcome {
        let function = listing.symbol.as_u32();
        let labels = self.label_symbols(listing, &Placement::of_jump_table(listing.symbol, symbols, options));
        let section = self.scope.builder.home(&Placement::of_function(listing.symbol, symbols, options));
        self.output.select(section, 0);
        self.output.align(&mut self.scope, listing.aligned_log2(), u32::MAX, None);
        self.define_here(function)?;
        self.scope.symbol(function).kind = elf::STT_FUNC;
        if options.unwind_tables {
            self.output.start_procedure(&self.scope, false)?;
        }
        let (stream, mut positions) = (self.output.sections.current, Vec::new());
        for (index, item) in (0..).zip(&listing.items) {
            while listing.notes.marks.get(positions.len()).is_some_and(|mark| mark.at == index) {
                positions.push(self.output.streams[stream].code.position());
            }
            match *item {
                Item::Inst(ref inst, _) => self.instruction(inst, &labels),
                Item::Label(label) => self.define_here(labels[label.as_u32() as usize])?,
                Item::Symbol(symbol) => self.define_here(symbol.as_u32())?,
                Item::Align { log2, max_skip } => self.output.align(&mut self.scope, log2, max_skip.into(), None),
                Item::Cfi(rule) if options.unwind_tables => self.output.add_rule(rule, self.isa.facts())?,
                Item::Cfi(_) => {}
                Item::Inline(index, span) => {
                    self.statement_text(&listing.inline[index as usize], span, &labels, symbols)?
                }
            }
        }
        if options.unwind_tables {
            self.output.end_procedure()?;
        }
        self.output.note_function(listing, stream, positions);
        self.output.place_literals(&mut self.scope);
        self.output.mark(&mut self.scope);
        let end = Value::symbol(self.scope.label_here());
        let size = self.scope.combine(super::expression::Operator::Subtract, end, Value::symbol(function))?;
        self.scope.sizes.push((function, size, listing.span));
        Ok(())
    }

    /// Gives each label a symbol, and places the function's constants and jump tables.
    fn label_symbols(&mut self, listing: &Listing<T::Inst>, tables: &Placement) -> Vec<u32> {
        let mut labels: Vec<u32> = (0..listing.label_count).map(|_| self.scope.add_temporary()).collect();
        for constant in &listing.constants {
            labels[constant.label.as_u32() as usize] = self.scope.builder.constant(constant.size, constant.bits);
        }
        for table in &listing.jump_tables {
            let targets = table.targets.iter().map(|target| (labels[target.as_u32() as usize], 0));
            labels[table.label.as_u32() as usize] = self.scope.builder.jump_table(tables, table.relative, targets);
        }
        labels
    }

    fn instruction(&mut self, inst: &T::Inst, labels: &[u32]) {
        let code = self.output.code();
        let (references, gaps) = (code.reference_count(), code.position().gaps);
        self.isa.encode(inst, code);
        code.rename(references, gaps, |anchor| match anchor.kind() {
            AnchorKind::Label(label) => Value::symbol(labels[label.as_u32() as usize]).anchor,
            _ => anchor,
        });
    }

    fn statement_text(&mut self, pieces: &[Piece], span: Span, labels: &[u32], symbols: &Symbols) -> Outcome {
        let statement = self.inline_count;
        self.inline_count += 1;
        let name_of = |anchor: Anchor| match anchor.kind() {
            AnchorKind::Symbol(symbol) => spelled(symbols.name(symbol)).into_owned(),
            AnchorKind::Label(label) => format!(".Lasm{statement}_{}", label.as_u32()),
            AnchorKind::None | AnchorKind::Pending(_) => unreachable!("a finished listing has no such anchors"),
        };
        for piece in pieces {
            if let Piece::Name(anchor) = *piece
                && let AnchorKind::Label(label) = anchor.kind()
            {
                self.scope.equate(name_of(anchor).as_bytes(), Value::symbol(labels[label.as_u32() as usize]))?;
            }
        }
        let text = Piece::join(pieces, statement, |anchor, text| text.push_str(&name_of(anchor)));
        self.run(text.as_bytes(), Origin::Within(span));
        Ok(())
    }
}
