//! The end of assembly: laying out the streams, giving symbols their values, and closing the open fields.

use std::mem;

use base::Span;
use link::elf;
use link::fixup::{Base, Field, Target};
use link::model::{Binding, Place, Relocation, Symbol};

use super::data::{LARGEST_SPACE, NO_ROOM, Space, SpaceKind, fill_size, is_zero};
use super::scope::{Definition, Region, Resolved, Scope, Term, before_layout};
use super::{Assembler, MOST_BYTES, Outcome, Output, TOO_MANY_BYTES, Value};
use crate::code::{Position, Reference};
use crate::debug::Stretch;
use crate::leb::push_padded;
use crate::{Code, Isa};

/// How often spaces may change size before they are taken to depend on themselves.
const MOST_ROUNDS: u32 = 64;

type Located<T = ()> = Result<T, (Span, String)>;

/// A field that waits for its value: its stream, its offset in the section, and what it needs.
type OpenField = (usize, u64, Reference);

impl<T: Isa> Assembler<'_, T> {
    /// Moves everything into the builder. Returns the code that debug data should describe, or `None` if there have
    /// been errors.
    pub(crate) fn finish(mut self) -> Option<Vec<Stretch<'static>>> {
        if let Some(span) = self.macros.open_conditional() {
            self.error(span, "this '.if' has no '.endif'".into());
        }
        if self.error_count > 0 {
            return None;
        }
        let (output, scope) = (&mut self.output, &mut self.scope);
        output.place_all_literals(scope);
        let mut order: Vec<usize> = (0..output.streams.len()).collect();
        order.sort_by_key(|&stream| (output.streams[stream].section, output.streams[stream].subsection));
        let written = output.lay_out(scope, &order).and_then(|values| {
            output.check_size()?;
            output.place_symbols(scope)?;
            output.write_frames(scope)?;
            output.write_streams(scope, &order, &values)
        });
        for field in written.unwrap_or_else(|(span, message)| {
            self.error(span, message);
            Vec::new()
        }) {
            if let Err(message) = self.output.close(&mut self.scope, field) {
                self.error(self.output.span_of(field), message);
            }
        }
        self.output.write_lines(&mut self.scope);
        (self.error_count == 0).then(|| self.output.noted_code())
    }
}

impl Output {
    fn evaluate(&self, scope: &Scope, value: Value) -> Outcome<Resolved> {
        scope.evaluate(value, &|stream, position| {
            let stream = &self.streams[stream as usize];
            (Region::Section(stream.section), stream.code.address(position) as i64)
        })
    }

    fn span_of(&self, (stream, _, reference): OpenField) -> Span {
        let (spans, position) = (&self.streams[stream].spans, reference.position);
        let index = spans.partition_point(|(end, _)| (end.offset, end.gaps) <= (position.offset, position.gaps));
        spans.get(index).map_or(Span::NONE, |entry| entry.1)
    }

    /// Gives every gap its size. Returns the value of each space.
    fn lay_out(&mut self, scope: &Scope, order: &[usize]) -> Located<Vec<i64>> {
        for (number, stream) in self.streams.iter_mut().enumerate() {
            stream.code.aim(|anchor| {
                let target = scope.evaluate(Value { anchor, ..Value::number(0) }, &before_layout).ok()?;
                let Term { symbol, location: Some((Region::Stretch(stream, gaps), offset)) } = target.plus? else {
                    return None;
                };
                let symbol = &scope.builder.object.symbols[symbol as usize];
                let is_fixed =
                    symbol.binding != Binding::Weak && symbol.kind != elf::STT_GNU_IFUNC && target.minus.is_none();
                let offset = i32::try_from(offset.checked_add(target.offset)?).ok()? as u32;
                (is_fixed && stream as usize == number).then_some(Position { offset, gaps })
            });
        }
        for round in 0.. {
            let mut last = None;
            for &stream in order {
                let stream = &mut self.streams[stream];
                let given = scope.builder.object.sections[stream.section as usize].size();
                let start = last.filter(|&(section, _)| section == stream.section).map_or(given, |(_, end)| end);
                last = Some((stream.section, stream.code.relax(start, scope.builder.facts)));
            }
            let (values, changed) = self.resize_spaces(scope)?;
            match changed {
                None => return Ok(values),
                Some(span) if round == MOST_ROUNDS => return Err((span, "this size depends on itself".into())),
                Some(_) => {}
            }
        }
        unreachable!("the rounds are limited")
    }

    /// Returns the spaces' values, and the span of one that changed its size.
    fn resize_spaces(&mut self, scope: &Scope) -> Located<(Vec<i64>, Option<Span>)> {
        let (mut values, mut changed) = (Vec::with_capacity(self.spaces.len()), None);
        // How much the spaces so far have grown in each stream, which addresses do not show yet.
        let (mut growth, mut total) = (vec![0; self.streams.len()], 0);
        for space in &self.spaces {
            let (stream, position) = (space.stream as usize, space.position);
            let old_size = self.size_of(space);
            let (value, size) =
                self.measure(scope, space, old_size, growth[stream]).map_err(|error| (space.span, error))?;
            total += size;
            if total > LARGEST_SPACE {
                return Err((space.span, NO_ROOM.into()));
            } else if size != old_size {
                self.streams[stream].code.resize(position, size);
                growth[stream] += size as i64 - old_size as i64;
                changed = Some(space.span);
            }
            values.push(value);
        }
        Ok((values, changed))
    }

    fn size_of(&self, &Space { stream, position, .. }: &Space) -> u64 {
        let code = &self.streams[stream as usize].code;
        code.address(Position { gaps: position.gaps + 1, ..position }) - code.address(position)
    }

    /// Refuses a layout whose bytes would take too much memory.
    fn check_size(&self) -> Located {
        let size = |code: &Code| code.address(code.position()) - code.address(Position::default());
        let all: u64 = self.streams.iter().map(|stream| size(&stream.code)).sum();
        let zeros = self.spaces.iter().filter(|space| space.kind.pattern().is_some_and(is_zero));
        let stored = all - zeros.map(|space| self.size_of(space)).sum::<u64>();
        if stored > MOST_BYTES.into() { Err((Span::NONE, TOO_MANY_BYTES.into())) } else { Ok(()) }
    }

    /// A space's value and size.
    fn measure(&self, scope: &Scope, space: &Space, old_size: u64, growth: i64) -> Outcome<(i64, u64)> {
        let (stream, resolved) = (&self.streams[space.stream as usize], self.evaluate(scope, space.value)?);
        let number = || resolved.as_number().ok_or("this value is not known until the link, but a number is needed");
        match space.kind {
            SpaceKind::Fill(ref pattern) => Ok((0, fill_size(number()?, pattern)?)),
            SpaceKind::Leb { signed } => {
                // It never shrinks, so that the layout settles.
                let mut bytes = Vec::new();
                push_padded(&mut bytes, number()?, signed, old_size as usize);
                Ok((number()?, bytes.len() as u64))
            }
            SpaceKind::Origin(byte) => {
                let target = match resolved.plus.and_then(|term| term.location) {
                    Some((region, start)) if region == Region::Section(stream.section) => {
                        start.wrapping_add(resolved.offset)
                    }
                    _ => number()?.wrapping_sub(growth),
                };
                match target.wrapping_sub(stream.code.address(space.position) as i64) {
                    ..0 => Err("'.org' cannot move backwards".into()),
                    size => Ok((0, fill_size(size, &[byte])?)),
                }
            }
        }
    }

    fn place_symbols(&self, scope: &mut Scope) -> Located {
        for (symbol, value, span) in mem::take(&mut scope.sizes) {
            let size =
                self.evaluate(scope, value).and_then(|it| Ok(it.as_number().ok_or("a size must be a number")?));
            scope.symbol(symbol).size = size.map_err(|message| (span, message))? as u64;
        }
        for number in 0..scope.definitions.len() as u32 {
            let (definition, span) = scope.definitions[number as usize];
            match definition {
                Definition::Given => {}
                Definition::Label(stream, position) => {
                    let stream = &self.streams[stream as usize];
                    place(scope, number, stream.section, stream.code.address(position));
                }
                Definition::Equate(value) => {
                    self.place_equate(scope, number, value).map_err(|message| (span, message))?
                }
            }
        }
        mem::take(&mut scope.versions).into_iter().for_each(|(symbol, name)| add_version(scope, symbol, &name));
        for group in &scope.builder.object.groups {
            let signature = &mut scope.builder.object.symbols[group.signature as usize];
            if let (Place::Undefined, Binding::Local, [first, ..]) =
                (signature.place, signature.binding, &group.sections[..])
            {
                signature.place = Place::Section(*first);
            }
        }
        Ok(())
    }

    fn place_equate(&self, scope: &mut Scope, number: u32, value: Value) -> Outcome {
        match self.evaluate(scope, value)? {
            Resolved { plus: None, minus: None, offset } => {
                let symbol = scope.symbol(number);
                (symbol.place, symbol.value) = (Place::Absolute, offset as u64);
            }
            Resolved {
                plus: Some(Term { symbol, location: Some((Region::Section(section), start)) }),
                minus: None,
                offset,
            } => {
                let target = *scope.symbol(symbol);
                let symbol = scope.symbol(number);
                symbol.kind = if symbol.kind == elf::STT_NOTYPE { target.kind } else { symbol.kind };
                symbol.size = if symbol.size == 0 { target.size } else { symbol.size };
                place(scope, number, section, start.wrapping_add(offset) as u64);
            }
            _ if scope.symbol(number).is_global() => {
                return Err(format!("{} is global, but its value is not defined in this file", scope.describe(number)));
            }
            // Its uses are replaced by its value.
            _ => {}
        }
        Ok(())
    }

    fn write_streams(&self, scope: &mut Scope, order: &[usize], values: &[i64]) -> Located<Vec<OpenField>> {
        let mut fields = Vec::new();
        for &number in order {
            let (stream, facts) = (&self.streams[number], scope.builder.facts);
            let (mut contents, mut bytes, field_count) = (link::Contents::default(), Vec::new(), fields.len());
            let space = |bytes: &mut Vec<u8>, tag: u32, size: u64| {
                let kind = &self.spaces[tag as usize].kind;
                if let &SpaceKind::Leb { signed } = kind {
                    return push_padded(bytes, values[tag as usize], signed, size as usize);
                } else if let Some(pattern) = kind.pattern().filter(|pattern| !is_zero(pattern)) {
                    return bytes.extend(pattern.iter().cycle().take(size as usize));
                }
                contents.attach(mem::take(bytes));
                contents.grow_to(contents.size() + size);
            };
            stream.code.write(facts, &mut bytes, |offset, reference| fields.push((number, offset, reference)), space);
            contents.attach(bytes);
            let section = &mut scope.builder.object.sections[stream.section as usize];
            if section.kind == elf::SHT_NOBITS {
                if fields.len() > field_count || contents.runs().any(|(_, run)| run.iter().any(|&byte| byte != 0)) {
                    return Err((
                        Span::NONE,
                        format!("the section '{}' can hold only zeros", section.name.escape_ascii()),
                    ));
                }
                contents = link::Contents::zeros(contents.size());
            }
            section.contents.append(contents);
        }
        Ok(fields)
    }

    /// Fills in a field, or turns it into a relocation.
    fn close(&self, scope: &mut Scope, (stream, offset, reference): OpenField) -> Outcome {
        let (section, machine) = (self.streams[stream].section, scope.builder.machine());
        let dialect = scope.builder.facts.dialect;
        let mut fixup = machine.fixup(reference.kind).expect("the target knows its own relocations");
        let value = Value { anchor: reference.anchor, ..Value::number(reference.addend.into()) };
        let Resolved { plus, minus, offset: mut addend } = self.evaluate(scope, value)?;
        if let Some(minus) = minus {
            // Counting from a label of this section is counting from the field, give or take a number.
            let is_data =
                fixup.base == Base::Zero && fixup.field == Field::whole(fixup.field.size.max(1), fixup.field.range);
            let from_field = machine.data_fixup(fixup.field.size, fixup.target, Base::Place).filter(|_| is_data);
            let start = minus.location.filter(|location| location.0 == Region::Section(section));
            let Some((from_field, (_, start))) = from_field.zip(start) else {
                return Err(format!("the address of {} cannot be subtracted here", scope.describe(minus.symbol)));
            };
            (fixup, addend) = (from_field, addend.wrapping_add(offset as i64).wrapping_sub(start));
        }
        let symbol = match plus {
            Some(term) => term.symbol,
            None if (fixup.base == Base::Zero || dialect.is_some())
                && matches!(fixup.target, Target::Symbol | Target::Settled) =>
            {
                let bytes = scope.builder.object.sections[section as usize].contents.tail_mut(offset);
                return fixup.field.patch(bytes, addend, machine.big_endian).map_err(|error| error.to_string());
            }
            None => scope.builder.object.add_symbol(Symbol { place: Place::Absolute, ..Symbol::default() }),
        };
        let is_nearby = fixup.base == Base::Place && scope.symbol(symbol).place == Place::Section(section);
        if fixup.target == Target::Settled && !is_nearby {
            let wanted = if fixup.base == Base::Place { "a label in this section" } else { "a number" };
            return Err(format!("this instruction needs {wanted}, which {} is not", scope.describe(symbol)));
        }
        let target = scope.symbol(symbol);
        if fixup.is_thread_local() && target.place == Place::Undefined {
            target.kind = elf::STT_TLS;
        }
        let may_be_external = target.is_global()
            || target.binding == Binding::Local && !dialect.is_some_and(|dialect| dialect.declares_externals);
        if target.place == Place::Undefined && !may_be_external {
            return Err(format!("the label {} is never defined", scope.describe(symbol)));
        }
        let relocation = Relocation { offset, kind: fixup.kind, symbol, addend };
        scope.builder.relocate(section, relocation).map_err(|error| format!("the target is too far away: {error}"))
    }
}

fn place(scope: &mut Scope, symbol: u32, section: u32, value: u64) {
    let is_thread_local = scope.builder.object.sections[section as usize].flags.contains(elf::SHF_TLS);
    let symbol = scope.builder.place(symbol, section, value);
    if is_thread_local {
        symbol.kind = elf::STT_TLS;
    }
}

/// A definition gains a second, versioned name; a reference is renamed. `@@@` renames either.
fn add_version(scope: &mut Scope, number: u32, name: &[u8]) {
    let symbol = *scope.symbol(number);
    let is_defined = symbol.place != Place::Undefined;
    let triple = memchr::memmem::find(name, b"@@@");
    let name = triple.map_or(name.to_vec(), |at| [&name[..=at + usize::from(is_defined)], &name[at + 3..]].concat());
    let versioned = Symbol { name: scope.builder.object.add_name(&name), ..symbol };
    if is_defined && triple.is_none() {
        scope.builder.object.add_symbol(versioned);
    } else {
        *scope.symbol(number) = versioned;
    }
}
