//! Initialisers (C17 6.7.9): which subobject comes next, and where its value goes.
//!
//! Values are written as they are read, so no tree is kept of a large initialiser. Those of a static object go into
//! its [`Image`]. An automatic object gets a list of stores, but once that is long its constants go into an image too.

use base::{Name, Span, Standard, Warning};
use rustc_hash::FxHashMap;

use super::Checker;
use super::assign::Purpose;
use crate::Result;
use crate::constant::address::Address;
use crate::image::{Image, Relocation, Target};
use crate::tree::{Expr, ExprKind, Initializer, InitializerId, Node, Store};
use crate::types::{BitField, Class, Kind, Length, Type};
use crate::unit::{Entity, Traits};

/// How many constants an automatic object stores one by one.
const MAX_CONSTANT_STORES: usize = 32;

/// How many elements a range may set to a number, and to anything else, which costs a relocation or code for each.
const MAX_REPETITIONS: u64 = 1 << 26;
const MAX_COSTLY_REPETITIONS: u64 = 1 << 20;

/// A frame's index once it can take no more.
const FULL: u64 = 1 << 63;

#[derive(Clone, Copy)]
pub struct Subobject {
    pub ty: Type,
    pub offset: u64,
    bits: Option<BitField>,
}

/// An aggregate that is being filled, or a scalar in braces.
#[derive(Clone, Copy)]
struct Frame {
    object: Subobject,
    /// The member or element that comes next.
    index: u64,
}

/// The state of one whole initialiser.
#[derive(Default)]
pub struct Initialization {
    is_static: bool,
    pub is_constexpr: bool,
    /// The type of the whole object, as declared.
    ty: Type,
    image: Image,
    stores: Vec<Store>,
    frames: Vec<Frame>,
    /// The count and stride of each `[low ... high]` in force. The current subobject is the last of each range.
    ranges: Vec<(u64, u64)>,
    /// Where the last range was written.
    range_span: Span,
    /// Nothing has been written at or after this offset.
    high_water: u64,
    /// The length found so far for an array of unknown length.
    length: u64,
    fills_flexible_member: bool,
    /// The member last designated in each union.
    active_members: FxHashMap<(u64, Type), u64>,
}

/// Where a pair of braces started: how many frames and ranges were in force.
#[derive(Clone, Copy)]
pub struct Braces {
    frames: usize,
    ranges: usize,
}

impl Initialization {
    pub fn new(ty: Type, is_static: bool) -> Initialization {
        Initialization { ty, is_static, ..Initialization::default() }
    }

    pub fn whole(&self) -> Subobject {
        Subobject { ty: self.ty, offset: 0, bits: None }
    }

    /// Makes an array of unknown length hold `length` elements, which end at offset `end`.
    fn grow(&mut self, array: Type, length: u64, end: u64) {
        self.fills_flexible_member |= array != self.ty;
        (self.length, self.image.size) = (self.length.max(length), self.image.size.max(end));
    }

    /// Whether the initialiser still needs the node of the constant that it has just been given.
    pub fn holds_nodes_from(&self, first: usize) -> bool {
        self.stores.last().is_some_and(|store| store.value.as_u32() as usize >= first)
    }

    /// A designator starts again from the innermost braces.
    pub fn rewind(&mut self, braces: Braces) {
        self.frames.truncate(braces.frames + 1);
    }

    pub fn close(&mut self, braces: Braces) {
        self.frames.truncate(braces.frames);
    }

    fn repetition_count(&self) -> u64 {
        self.ranges.iter().fold(1, |count, range| count.saturating_mul(range.0))
    }

    /// The offsets of every copy of the subobject at `last`, in ascending order.
    fn repetitions(&self, last: u64) -> impl Iterator<Item = u64> + use<> {
        let ranges = self.ranges.clone();
        let first = last - ranges.iter().map(|(count, stride)| (count - 1) * stride).sum::<u64>();
        (0..self.repetition_count()).map(move |number: u64| {
            let digits = ranges
                .iter()
                .rev()
                .scan(number, |rest, &(count, stride)| Some(std::mem::replace(rest, *rest / count) % count * stride));
            first + digits.sum::<u64>()
        })
    }
}

impl Checker<'_, '_> {
    /// Starts on the braces that initialise `object`, which replace whatever it held.
    pub fn open_braces(&mut self, state: &mut Initialization, object: Subobject) -> Braces {
        if object.bits.is_none() {
            self.erase(state, object);
        }
        state.frames.push(Frame { object, index: 0 });
        Braces { frames: state.frames.len() - 1, ranges: state.ranges.len() }
    }

    fn check_repetitions(&mut self, state: &Initialization, most: u64) -> Result<()> {
        if state.repetition_count() > most {
            return Err(
                self.error(state.range_span, ("this range in an initializer may set at most {} elements", most))
            );
        }
        Ok(())
    }

    fn erase(&mut self, state: &mut Initialization, object: Subobject) {
        if state.high_water == 0 || object.offset >= state.high_water && state.ranges.is_empty() {
            return;
        }
        let high_water = state.high_water;
        let is_over_earlier = state.repetitions(object.offset).next() < Some(high_water);
        if is_over_earlier && self.check_repetitions(state, MAX_REPETITIONS).is_err() {
            return;
        }
        for offset in state.repetitions(object.offset).take_while(|&offset| offset < high_water) {
            let erased = offset..offset + self.types().size(object.ty);
            state.image.clear(erased.clone());
            // A store that is only partly erased is a string or a whole structure, of which later stores replace parts.
            state.stores.retain(|store| {
                let size = store.bits.map_or(self.types().size(self[store.value].ty), |bits| bits.unit.into());
                self[store.value].is(Class::VOID) || store.offset < erased.start || store.offset + size > erased.end
            });
        }
    }

    /// The subobject that a frame is at, if it is not full.
    #[inline]
    fn subobject(&self, frame: &mut Frame) -> Option<Subobject> {
        let Frame { object: Subobject { ty, offset, .. }, index } = *frame;
        let types = self.types();
        match types.kind(ty) {
            _ if index >= FULL => None,
            Kind::Array(_) | Kind::Vector => {
                let element = types.element(ty);
                let has_room = types.length(ty).is_none_or(|length| index < length);
                has_room.then(|| Subobject { ty: element, offset: offset + index * types.size(element), bits: None })
            }
            Kind::Record(_) => {
                let members = types.members(ty).get(index as usize..)?;
                let skipped = members.iter().position(|member| !member.is_padding())?;
                frame.index += skipped as u64;
                Some(Subobject {
                    ty: members[skipped].ty,
                    offset: offset + members[skipped].offset,
                    bits: members[skipped].bits,
                })
            }
            _ => (index == 0).then_some(frame.object),
        }
    }

    /// The subobject of the innermost frame. An array of unknown length grows to hold it.
    #[inline]
    fn current(&self, state: &mut Initialization) -> Option<Subobject> {
        let frame = state.frames.last_mut()?;
        let found = self.subobject(frame)?;
        let Frame { object, index } = *frame;
        if self.types().kind(object.ty) == Kind::Array(Length::Unknown) {
            state.grow(object.ty, index + 1, found.offset + self.types().size(found.ty));
        }
        Some(found)
    }

    /// The subobject for the next initialiser in the braces, leaving inner aggregates that are full.
    #[inline]
    pub fn next_subobject(&self, state: &mut Initialization, braces: Braces) -> Option<Subobject> {
        loop {
            let found = self.current(state);
            if found.is_some() || state.frames.len() <= braces.frames + 1 {
                return found;
            }
            state.frames.pop();
            self.advance(state, braces);
        }
    }

    /// Steps past the subobject that has just been initialised.
    #[inline]
    pub fn advance(&self, state: &mut Initialization, braces: Braces) {
        state.ranges.truncate(braces.ranges);
        if let Some(frame) = state.frames.last_mut() {
            frame.index = if self.types().is_union(frame.object.ty) { FULL } else { frame.index + 1 };
        }
    }

    /// Goes into the designated subobject, for a further designator.
    pub fn descend(&self, state: &mut Initialization) {
        if let Some(object) = self.current(state) {
            state.frames.push(Frame { object, index: 0 });
        }
    }

    /// `.name` (C17 6.7.9p7).
    pub fn designate_member(&mut self, state: &mut Initialization, name: Name, span: Span) -> Result<()> {
        while let Some(frame) = state.frames.last_mut() {
            let object = frame.object;
            let (member, position) =
                self.types().find_member(object.ty, name).ok_or_else(|| self.no_member_in(object.ty, name, span))?;
            frame.index = position as u64;
            if self.types().is_union(object.ty) {
                let previous = state.active_members.insert((object.offset, object.ty), position as u64);
                if previous.unwrap_or(0) != position as u64 {
                    self.erase(state, object);
                }
            }
            if self.types().member(member).name.is_some() {
                break;
            }
            self.descend(state);
        }
        Ok(())
    }

    /// `[low]` or `[low ... high]` (C17 6.7.9p6).
    pub fn designate_element(
        &mut self,
        state: &mut Initialization,
        low: Expr,
        high: Option<Expr>,
        span: Span,
    ) -> Result<()> {
        let Some(frame) =
            state.frames.last_mut().filter(|frame| self.types().is(frame.object.ty, Class::ARRAY | Class::VECTOR))
        else {
            return Err(self.error(span, "array index in the initializer of something that is not an array"));
        };
        let low = self.integer_constant(low, "the array index in an initializer")?;
        let high = high.map_or(Ok(low), |high| self.integer_constant(high, "the array index in an initializer"))?;
        let types = self.types();
        let stride = types.size(types.inner(frame.object.ty));
        let length = types.length(frame.object.ty).unwrap_or(types.max_object_size() / stride.max(1) / 2);
        if low < 0 || high >= length.into() {
            return Err(self.error(span, "array index in initializer exceeds array bounds"));
        } else if high < low {
            return Err(self.error(span, "empty index range in initializer"));
        } else if high > low {
            // The elements are all one if they have no size.
            state.ranges.push((if stride == 0 { 1 } else { (high - low) as u64 + 1 }, stride));
            state.range_span = span;
        }
        frame.index = high as u64;
        Ok(())
    }

    /// Whether `value` is a string literal that can initialise an array of type `ty` (C17 6.7.9p14, p15).
    fn is_string_for(&self, ty: Type, value: Expr) -> bool {
        matches!(self[value].kind, ExprKind::String(_))
            && self.types().is(ty, Class::ARRAY)
            && self.types().is(self.types().inner(ty), Class::INTEGER)
    }

    /// Initialises `object`, or, where braces are left out, its first scalar (C17 6.7.9p20).
    #[inline]
    pub fn initialize_element(
        &mut self,
        state: &mut Initialization,
        braces: Braces,
        mut object: Subobject,
        value: Expr,
    ) -> Result<()> {
        if let (ExprKind::String(_), [.., frame]) = (self[value].kind, &mut state.frames[..])
            && frame.index == 0
            && self.is_string_for(frame.object.ty, value)
        {
            frame.index = FULL;
            let array = frame.object;
            return self.initialize_object(state, array, value);
        }
        while self.types().is(object.ty, Class::AGGREGATE | Class::VECTOR) && !self.initializes_whole(object.ty, value)
        {
            if state.frames.len() == braces.frames + 1
                && self.warns(Warning::MissingBraces)
                && self[value].kind != ExprKind::Int(0)
            {
                self.warn(Warning::MissingBraces, self[value].span, "missing braces around initializer");
            }
            state.frames.push(Frame { object, index: 0 });
            let Some(inner) = self.current(state) else {
                self.excess_element(self[value].span);
                return Ok(());
            };
            object = inner;
        }
        self.initialize_object(state, object, value)
    }

    fn initializes_whole(&self, ty: Type, value: Expr) -> bool {
        let is_decaying = self[value].is(Class::ARRAY)
            && !matches!(self[value].kind, ExprKind::Global(entity) if self.unit.entities[entity].name == Name::EMPTY);
        self.is_string_for(ty, value)
            || self.types().is(ty, Class::VECTOR) && self[value].is(Class::VECTOR)
            || !is_decaying && self.types().compatible(ty.unqualified(), self[value].ty.unqualified())
    }

    /// C17 6.7.9p2.
    #[cold]
    pub fn excess_element(&mut self, span: Span) {
        self.tolerate(Warning::Other, span, "excess elements in initializer");
    }

    /// An initialiser that is one expression, without braces.
    pub fn initialize_whole(&mut self, state: &mut Initialization, value: Expr) -> Result<()> {
        self.initialize_object(state, state.whole(), value)
    }

    /// Initialises all of `object` with one expression.
    #[inline]
    fn initialize_object(&mut self, state: &mut Initialization, object: Subobject, value: Expr) -> Result<()> {
        let value = if self.types().is(object.ty, Class::ARRAY) {
            self.array_value(state, object, value)?
        } else {
            let given = self.value(value)?;
            let converted = self.convert_for(Purpose::Initialization, given, object.ty)?;
            if state.is_constexpr {
                self.check_exact(given, converted)?;
            }
            converted
        };
        if state.ranges.is_empty() {
            return self.write(state, object, value);
        } else if self[value].kind == ExprKind::Int(0)
            && state.repetitions(object.offset).next() >= Some(state.high_water)
        {
            return Ok(());
        }
        let is_cheap = self.is_scalar_constant(value) && (state.is_static || object.bits.is_none());
        self.check_repetitions(state, if is_cheap { MAX_REPETITIONS } else { MAX_COSTLY_REPETITIONS })?;
        // The value of a range is evaluated once.
        let mut setup = None;
        let is_repeatable = state.is_static || self[value].is(Class::ARRAY);
        let value = if is_repeatable { value } else { self.save(value, &mut setup) };
        if let Some(setup) = setup {
            state.stores.push(Store { offset: object.offset, bits: None, value: self.convert(setup, Type::VOID) });
        }
        for offset in state.repetitions(object.offset) {
            self.write(state, Subobject { offset, ..object }, value)?;
        }
        Ok(())
    }

    /// A string literal, or GNU C's compound literal, cut to the length of the array that it initialises.
    fn array_value(&mut self, state: &mut Initialization, object: Subobject, value: Expr) -> Result<Expr> {
        let Node { kind, ty, span, .. } = self[value];
        let types = self.types();
        let (element, given_element) = (types.inner(object.ty), types.inner(ty));
        let are_characters = types.is_character(element) && types.is_character(given_element);
        if !self.initializes_whole(object.ty, value) {
            let help = "an array is initialized with a list in braces, or with a string literal";
            return Err(self.error_with_help(span, ("invalid initializer for an array of type {}", object.ty), help));
        } else if !are_characters && !types.compatible(element, given_element) {
            return Err(self.error(
                span,
                ("cannot initialize an array of {} from a string literal of {}", element, given_element),
            ));
        }
        let given = types.length(ty).unwrap_or(0);
        let Some(length) = types.length(object.ty) else {
            state.grow(object.ty, given, object.offset + types.size(ty));
            return Ok(value);
        };
        self.erase(state, object);
        if given <= length {
            return Ok(value);
        } else if given - 1 > length {
            self.tolerate(Warning::Other, span, ("initializer-string for {} is too long", object.ty));
        }
        Ok(self.node(kind, object.ty, span))
    }

    #[inline]
    fn write(&mut self, state: &mut Initialization, object: Subobject, value: Expr) -> Result<()> {
        let Subobject { offset, bits, .. } = object;
        let size = bits.map_or(self.types().size(self[value].ty), |bits| bits.unit.into());
        if offset < state.high_water && bits.is_none() && state.is_static {
            state.image.clear(offset..offset + size);
        }
        let is_in_order = offset >= state.high_water;
        state.high_water = state.high_water.max(offset + size);
        if state.is_static {
            return self.write_constant(&mut state.image, object, value);
        }
        let is_plain_constant = self.is_scalar_constant(value) && bits.is_none() && is_in_order;
        if is_plain_constant && state.stores.len() >= MAX_CONSTANT_STORES {
            return self.write_constant(&mut state.image, object, value);
        }
        state.stores.push(Store { offset, bits, value });
        Ok(())
    }

    /// C17 6.7.9p4.
    #[inline]
    fn write_constant(&mut self, image: &mut Image, object: Subobject, value: Expr) -> Result<()> {
        let value = if self.is_scalar_constant(value) { value } else { self.refold(value) };
        let bits = match self[value].kind {
            ExprKind::Int(number) => number as u128,
            ExprKind::WideInt(wide) | ExprKind::Float(wide) => self.body.wides[wide],
            _ => return self.write_composite(image, object, value),
        };
        let big_endian = self.types().layout.big_endian;
        if let Some(field) = object.bits {
            write_bit_field(image, object.offset, field, bits, big_endian);
            return Ok(());
        }
        let size = self.types().size(self[value].ty) as usize;
        match big_endian {
            true => image.write(object.offset, &bits.to_be_bytes()[16 - size..]),
            false => image.write(object.offset, &bits.to_le_bytes()[..size]),
        }
        Ok(())
    }

    fn write_composite(&mut self, image: &mut Image, object: Subobject, value: Expr) -> Result<()> {
        let Node { kind, ty, span, class, .. } = self[value];
        let size = self.types().size(ty);
        let part = |offset, ty| Subobject { ty, offset: object.offset + offset, bits: None };
        match kind {
            ExprKind::String(string) => image.write(object.offset, &self.unit.string(string)[..size as usize]),
            ExprKind::Pair(real, imaginary) => {
                self.write_constant(image, part(0, self[real].ty), real)?;
                self.write_constant(image, part(size / 2, self[real].ty), imaginary)?;
            }
            ExprKind::Convert(inner) | ExprKind::Reinterpret(inner) if !class.intersects(Class::SCALAR) => {
                self.write_constant(image, object, inner)?;
            }
            ExprKind::CompoundLiteral(_, id)
                if self.body.initializers[id].image.is_none() && !class.intersects(Class::SCALAR) =>
            {
                let stores = self.body.initializers[id].stores;
                for index in 0..stores.len() {
                    let Store { offset, bits, value } = self.body.stores[stores][index];
                    self.write_constant(image, Subobject { bits, ..part(offset, self[value].ty) }, value)?;
                }
            }
            _ if !class.intersects(Class::SCALAR) => {
                let contents = self
                    .aggregate_contents(value)
                    .ok_or_else(|| self.error(span, "initializer element is not constant"))?;
                self.pedantic(span, "initializer element is not a constant expression");
                image.copy(object.offset, &contents, 0..size);
            }
            _ => match self.address(value).filter(|_| object.bits.is_none()) {
                Some(Address { target: Some(Target::Entity(entity)), .. }) if self.is_automatic_literal(entity) => {
                    return Err(self.error(span, "initializer element is not constant"));
                }
                Some(Address { target: Some(target), minus, addend }) => {
                    image.relocations.insert(object.offset, Relocation { size: size as u8, target, minus, addend });
                }
                Some(Address { addend, .. }) => {
                    let number = self.int(addend.into(), ty, span);
                    self.write_constant(image, object, number)?;
                }
                None => return Err(self.error(span, "initializer element is not constant")),
            },
        }
        Ok(())
    }

    /// A compound literal in a function is made static only so that its contents can be read.
    fn is_automatic_literal(&self, entity: Entity) -> bool {
        let info = &self.unit.entities[entity];
        info.name == Name::EMPTY && self.function.owns(entity) && !info.has(Traits::INTERNAL)
    }

    /// C23 6.7.2p6: conversion must not change the value given to a `constexpr` object.
    fn check_exact(&mut self, given: Expr, converted: Expr) -> Result<()> {
        let Node { ty, span, .. } = self[given];
        let back = if self.is_scalar_constant(converted) { self.convert(converted, ty) } else { given };
        let is_same = match (self.body.integer(given), self.real(given), self.real(back)) {
            (Some(value), ..) => self.body.integer(converted).or(self.body.integer(back)) == Some(value),
            (_, Some(before), Some(after)) => before.bits == after.bits && self[converted].is(Class::FLOAT),
            _ => !self[converted].is(Class::REAL | Class::POINTER),
        };
        if is_same {
            Ok(())
        } else {
            Err(self
                .error(span, ("a 'constexpr' object of type {} cannot hold this value exactly", self[converted].ty)))
        }
    }

    /// The type that the initialiser has completed.
    fn completed_type(&mut self, state: &Initialization, span: Span) -> Result<Type> {
        let ty = state.ty;
        if state.fills_flexible_member {
            if !self.types().tag(ty).is_some_and(|tag| tag.has_flexible_array) {
                return Err(self.error(span, "initialization of a flexible array member in a nested context"));
            } else if !state.is_static {
                return Err(self.error(span, "non-static initialization of a flexible array member"));
            }
            self.pedantic(span, "initialization of a flexible array member");
        }
        if self.types().kind(ty) != Kind::Array(Length::Unknown) {
            return Ok(ty);
        } else if state.length == 0 {
            self.pedantic(span, "ISO C forbids zero-size arrays");
        }
        self.array_type(self.types().element(ty), Length::Fixed(state.length), Name::EMPTY, span)
    }

    pub fn finish_static(&mut self, mut state: Initialization, span: Span) -> Result<(Type, Image)> {
        let ty = self.completed_type(&state, span)?;
        state.image.size = state.image.size.max(self.types().size(ty));
        Ok((ty, state.image))
    }

    pub fn finish_automatic(&mut self, state: Initialization, span: Span) -> Result<(Type, InitializerId)> {
        let ty = self.completed_type(&state, span)?;
        if self.language.standard == Standard::C89 && state.stores.iter().any(|store| self.is_computed(store.value)) {
            self.pedantic(span, "initializer element is not computable at load time");
        }
        let stores = self.body.stores.add(&state.stores);
        let image = (!state.image.is_zero()).then(|| Box::new(state.image));
        Ok((ty, self.body.initializers.push(Initializer { image, stores })))
    }

    fn is_computed(&mut self, value: Expr) -> bool {
        !self.is_constant(value) && !self[value].is(Class::ARRAY) && self.address(value).is_none()
    }
}

/// Sets the field's bits one at a time, since in a packed record its unit may be wider than any integer.
fn write_bit_field(image: &mut Image, offset: u64, field: BitField, value: u128, big_endian: bool) {
    let mut unit = [0; 17];
    let unit = &mut unit[..field.unit.into()];
    image.read(offset, unit);
    for bit in 0..u32::from(field.width) {
        let position = (field.shift(big_endian) + bit) as usize;
        let byte = &mut unit[if big_endian { usize::from(field.unit) - 1 - position / 8 } else { position / 8 }];
        *byte = *byte & !(1 << (position % 8)) | ((value >> bit) as u8 & 1) << (position % 8);
    }
    image.write(offset, unit);
}
