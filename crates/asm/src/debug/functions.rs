//! The rows and the entries of functions (DWARF 5, 3.3 and 3.5), and the entries of variables (4.1).
//!
//! One walk over a function's marks gives both its rows and the code that each *region* covers. The regions of an
//! optimised function are its inlined calls; those of any other are its blocks. Region 0 is the function.

use std::ops::Range;

use base::debug::{InlinedCall, Location, Mark, Scope, SlotPlace, Variable};
use base::symbol::{Linkage, SymbolKind};
use base::{Span, Symbol};
use gimli::constants::*;
use smallvec::SmallVec;

use super::entry::Attribute;
use super::{Part, Point, Row, RowSink, Stretch, Value, Writer, slice};
use crate::leb::{push_signed, push_unsigned};

#[derive(Default)]
struct Region {
    parent: u32,
    /// 0 for none. Only regions with code are linked.
    first_child: u32,
    next_sibling: u32,
    code: SmallVec<[Range<u32>; 2]>,
    /// The call sites of a block.
    source: Range<Span>,
}

#[derive(Default)]
pub(super) struct Regions {
    all: Vec<Region>,
    /// The blocks by where they start; an inner one comes after an outer one.
    blocks: Vec<(Span, u32)>,
    /// The innermost region of the code from `since` on.
    current: u32,
    since: u32,
}

impl Regions {
    /// The innermost block that holds a call site. All of a block that a macro made is at its start.
    #[inline]
    fn block_at(&self, site: Span) -> u32 {
        let before = &self.blocks[..self.blocks.partition_point(|&(start, _)| start <= site)];
        let mut block = before.last().map_or(0, |&(_, block)| block);
        while let Region { source, parent, .. } = &self.all[block as usize]
            && block != 0
            && site >= source.end
            && site != source.start
        {
            block = *parent;
        }
        block
    }

    /// Gives the code up to `offset` to the current region and those around it, and goes on in `next`.
    fn switch(&mut self, next: u32, offset: u32) {
        let (mut index, since) =
            (std::mem::replace(&mut self.current, next), std::mem::replace(&mut self.since, offset));
        while index != 0 && since < offset {
            let Region { code, parent, .. } = &mut self.all[index as usize];
            match code.last_mut().filter(|last| last.end == since) {
                Some(last) => last.end = offset,
                None => code.push(since..offset),
            }
            index = *parent;
        }
    }

    fn link(&mut self) {
        for index in (1..self.all.len()).rev() {
            if !self.all[index].code.is_empty() {
                let parent = self.all[index].parent as usize;
                self.all[index].next_sibling = std::mem::replace(&mut self.all[parent].first_child, index as u32);
            }
        }
    }
}

pub(super) fn push_slot_address(info: &mut Part, SlotPlace { offset, align }: SlotPlace) {
    info.bytes.push(DW_OP_fbreg.0);
    push_signed(&mut info.bytes, offset.into());
    if align > 1 {
        info.bytes.push(DW_OP_plus_uconst.0);
        push_unsigned(&mut info.bytes, (align - 1).into());
        info.bytes.push(DW_OP_consts.0);
        push_signed(&mut info.bytes, -i64::from(align));
        info.bytes.push(DW_OP_and.0);
    }
}

impl<'a> Writer<'a> {
    pub(super) fn stretch(&mut self, stretch: &Stretch, rows: &mut impl RowSink) {
        let function = stretch.symbol.and_then(|symbol| self.known[symbol].function);
        let scopes = function.map_or(&[][..], |function| slice(&self.description.scopes, &function.scopes));
        self.start_regions(stretch, scopes);
        self.walk_marks(stretch, scopes.first().map(|body| body.span.start), rows);
        let Some(symbol) = stretch.symbol else { return };
        self.regions.switch(0, stretch.end());
        self.regions.link();
        self.open_function(symbol);
        self.ranges([(stretch.start, stretch.end())].into_iter());
        self.entries.expression(Attribute::FrameBase, |info| info.bytes.push(DW_OP_call_frame_cfa.0));
        let variables = scopes.first().map_or(&[][..], |body| slice(&self.description.locals, &body.variables));
        let is_variadic = function.is_some_and(|function| function.signature.is_variadic);
        let has_children = !variables.is_empty() || is_variadic || self.regions.all[0].first_child != 0;
        self.entries.close(has_children);
        if has_children {
            let (parameters, locals) = variables.split_at(variables.partition_point(|variable| variable.is_parameter));
            parameters.iter().for_each(|variable| self.variable(variable, &stretch.notes.slots));
            self.further_parameters(is_variadic);
            locals.iter().for_each(|variable| self.variable(variable, &stretch.notes.slots));
            self.inner_regions(stretch, scopes);
        }
    }

    fn start_regions(&mut self, stretch: &Stretch, scopes: &[Scope]) {
        let (regions, locator) = (&mut self.regions, &mut self.locator);
        regions.all.clear();
        regions.blocks.clear();
        (regions.current, regions.since) = (0, stretch.start.offset);
        regions.all.push(Region::default());
        let parent_of = |call: &InlinedCall| call.parent.map_or(0, |parent| parent + 1);
        regions.all.extend(
            stretch.notes.inlining.calls.iter().map(|it| Region { parent: parent_of(it), ..Region::default() }),
        );
        for (index, scope) in (0..).zip(scopes).skip(1) {
            let source = locator.call_site(scope.span.start)..locator.call_site(scope.span.end);
            regions.blocks.push((source.start, index));
            regions.all.push(Region { parent: scope.parent, source, ..Region::default() });
        }
        regions.blocks.sort_unstable();
    }

    /// A row starts wherever the line or the inlined call changes. The prologue is the code that comes from the
    /// function's name, or from before the brace at `body`.
    fn walk_marks(&mut self, stretch: &Stretch, body: Option<Span>, rows: &mut impl RowSink) {
        let (marks, inlining) = (&stretch.notes.marks, &stretch.notes.inlining);
        let Some(first) = marks.first() else { return };
        let head = self.locator.call_site(first.span)..self.locator.call_site(body.unwrap_or(Span::NONE));
        let is_all_body = self.debugging.context.language.simple.is_some();
        let (mut is_in_prologue, mut last_call) = (stretch.symbol.is_some(), Some(u32::MAX));
        for &Mark { at, span } in marks {
            let (offset, (span, call)) = (stretch.start.offset + at, inlining.origin(span));
            let site = self.locator.call_site(span);
            let ends_prologue = is_in_prologue && (is_all_body || span != first.span && !head.contains(&site));
            let region = if self.regions.blocks.is_empty() {
                call.map_or(0, |call| call + 1)
            } else {
                self.regions.block_at(site)
            };
            if region != self.regions.current {
                self.regions.switch(region, offset);
            }
            if (ends_prologue || call != last_call || !self.locator.is_on_line(site))
                && let Some([file, line, column]) = self.locate(site)
            {
                rows.row(offset, Row { file, line, column, is_statement: true, ends_prologue });
                (is_in_prologue, last_call) = (is_in_prologue && !ends_prologue, call);
            }
        }
    }

    /// Writes the regions under the function in preorder, and ends the function's children.
    fn inner_regions(&mut self, stretch: &Stretch, scopes: &[Scope]) {
        let (mut parent, mut next) = (0, self.regions.all[0].first_child);
        loop {
            if next != 0 {
                let Region { first_child, next_sibling, .. } = self.regions.all[next as usize];
                let has_children = self.region(stretch, scopes, next as usize);
                (parent, next) = if has_children { (next, first_child) } else { (parent, next_sibling) };
                continue;
            }
            self.entries.end_children();
            if parent == 0 {
                return;
            }
            let finished = &self.regions.all[parent as usize];
            (parent, next) = (finished.parent, finished.next_sibling);
        }
    }

    /// Writes a region's entry and its variables. Gives whether its list of children is open.
    fn region(&mut self, stretch: &Stretch, scopes: &[Scope], index: usize) -> bool {
        let variables = scopes.get(index).map_or(&[][..], |scope| slice(&self.description.locals, &scope.variables));
        match stretch.notes.inlining.calls.get(index - 1) {
            Some(call) => self.open_inlined_call(call),
            None => _ = self.entries.open(DW_TAG_lexical_block),
        }
        let code = std::mem::take(&mut self.regions.all[index].code);
        self.ranges(code.iter().map(|range| (Point { offset: range.start, ..stretch.start }, range.end)));
        let has_children = !variables.is_empty() || self.regions.all[index].first_child != 0;
        self.entries.close(has_children);
        variables.iter().for_each(|variable| self.variable(variable, &stretch.notes.slots));
        has_children
    }

    fn open_inlined_call(&mut self, call: &InlinedCall) {
        self.entries.open(DW_TAG_inlined_subroutine);
        self.entries.attribute(Attribute::Origin).number(self.known[call.callee].abstract_entry.into(), 4);
        let site = self.locator.call_site(call.span);
        let attributes = [Attribute::CallFile, Attribute::CallLine, Attribute::CallColumn];
        for (attribute, value) in attributes.into_iter().zip(self.locate(site).unwrap_or([1, 0, 0])) {
            self.entries.number(attribute, value);
        }
    }

    fn is_external(&self, symbol: Symbol) -> bool {
        !matches!(self.globals.symbols[symbol].linkage, Linkage::Private | Linkage::Internal)
    }

    /// Starts a function's entry with what its declaration says.
    fn open_function(&mut self, symbol: Symbol) -> u32 {
        let (entry, symbols) = (self.entries.open(DW_TAG_subprogram), &self.globals.symbols);
        match self.known[symbol].function {
            Some(function) => {
                self.name(function.name);
                self.type_reference(function.signature.result);
                self.entries.flag(Attribute::Prototyped, function.signature.is_prototyped);
            }
            None => self.entries.attribute(Attribute::Name).string(symbols.name(symbol).as_bytes()),
        }
        self.position(symbols[symbol].span);
        self.entries.flag(Attribute::External, self.is_external(symbol));
        entry
    }

    /// The entry that the inlined copies of a function share.
    pub(super) fn abstract_function(&mut self, symbol: Symbol) {
        if self.known[symbol].abstract_entry == 0 {
            self.known[symbol].abstract_entry = self.open_function(symbol);
            self.entries.number(Attribute::Inline, DW_INL_inlined.0);
            self.entries.close(false);
        }
    }

    pub(super) fn variable(&mut self, variable: &Variable, slots: &[SlotPlace]) {
        self.entries.open(if variable.is_parameter { DW_TAG_formal_parameter } else { DW_TAG_variable });
        self.declared(variable.declared);
        self.type_reference(variable.ty);
        match variable.location {
            Location::Slot(slot) | Location::BehindSlot(slot) if let Some(&place) = slots.get(slot as usize) => {
                self.entries.expression(Attribute::Location, |info| {
                    push_slot_address(info, place);
                    if matches!(variable.location, Location::BehindSlot(_)) {
                        info.bytes.push(DW_OP_deref.0);
                    }
                })
            }
            Location::Static(symbol) if self.known[symbol].has_data => self.static_location(symbol),
            Location::Elsewhere => {
                self.entries.flag(Attribute::External, true);
                self.entries.flag(Attribute::Declaration, true);
            }
            _ => {}
        }
        self.entries.close(false);
    }

    fn static_location(&mut self, symbol: Symbol) {
        self.entries.flag(Attribute::External, self.is_external(symbol));
        let is_thread_local = self.globals.symbols[symbol].kind == SymbolKind::ThreadLocal;
        self.entries.expression(Attribute::Location, |info| {
            if is_thread_local {
                info.bytes.push(if info.machine.word_size == 8 { DW_OP_const8u.0 } else { DW_OP_const4u.0 });
                info.word(Value::ThreadOffset(symbol));
                info.bytes.push(DW_OP_form_tls_address.0);
            } else {
                info.bytes.push(DW_OP_addr.0);
                info.word(Value::Symbol(symbol));
            }
        });
    }
}
