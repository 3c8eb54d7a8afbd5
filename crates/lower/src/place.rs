//! Lvalues: where an object is, and loads and stores of scalars there, bit-fields and atomics included.

use front::tree::{Expr, ExprKind, Node, NodeFlags, Part};
use front::types::{BitField, Class, MemberId, Type};
use front::unit::{Entity, Traits};
use ir::{Access, AliasClass, BinaryOp, Inst, Order, Reach, Ty, UnaryOp, Value};

use crate::function::Lowerer;

/// An address and what is known of it, in two words so that it travels in registers.
#[derive(Clone, Copy)]
pub struct Place {
    pub address: Value,
    /// From the top: the offset, whether it is punned, and in five bits the logarithm of the alignment.
    facts: i32,
}

impl Place {
    const PUNNED: i32 = 1 << 5;
    const OFFSET_SHIFT: u32 = 6;
    const OFFSETS: std::ops::Range<i64> = -(1 << 24)..1 << 24;

    #[inline]
    pub fn new(address: Value, align: u32) -> Place {
        Place { address, facts: align.trailing_zeros() as i32 }
    }

    /// The object is this many bytes after `address`.
    #[inline]
    pub fn offset(self) -> i32 {
        self.facts >> Self::OFFSET_SHIFT
    }

    #[inline]
    pub fn align(self) -> u32 {
        1 << (self.facts & 31)
    }

    /// Reached through a union or a `may_alias` type, so that its type says nothing of what it overlaps.
    fn is_punned(self) -> bool {
        self.facts & Self::PUNNED != 0
    }

    fn punned_if(self, is_punned: bool) -> Place {
        Place { facts: self.facts | if is_punned { Self::PUNNED } else { 0 }, ..self }
    }

    /// A place some multiple of `step` bytes away, at `address + offset`.
    #[inline]
    fn moved(self, address: Value, offset: i32, step: i64) -> Place {
        let align_log2 = (self.align() | step as u32).trailing_zeros() as i32;
        Place { address, facts: offset << Self::OFFSET_SHIFT | self.facts & Self::PUNNED | align_log2 }
    }

    #[inline]
    pub fn access(self) -> Access {
        Access::aligned(self.align())
    }
}

/// A scalar lvalue, ready to be read and written.
#[derive(Clone, Copy)]
pub struct Scalar {
    pub place: Place,
    pub ty: Type,
    pub access: Access,
    pub bits: Option<BitField>,
}

impl Lowerer<'_, '_> {
    /// Where an lvalue is. Any other expression is evaluated into a temporary.
    #[inline(always)]
    pub fn place(&mut self, expr: Expr) -> Place {
        let node = self.node(expr);
        match node.kind {
            ExprKind::Local(local) if !node.is(Class::VARIABLE_SIZE) => self.local(local),
            ExprKind::Member(record, member) => self.member(record, member),
            _ => self.other_place(expr),
        }
    }

    #[inline(never)]
    fn member(&mut self, record: Expr, member: MemberId) -> Place {
        let outer = self.node(record);
        let mut place = match outer.kind {
            ExprKind::Deref(pointer) => self.pointed(pointer, outer.ty),
            _ => self.place(record),
        };
        if self.aliases_by_type {
            place = place.punned_if(outer.is(Class::MAY_ALIAS) || self.types.is_union(outer.ty));
        }
        self.displace(place, self.types.member(member).offset as i64)
    }

    #[inline(never)]
    fn other_place(&mut self, expr: Expr) -> Place {
        let node = self.node(expr);
        match node.kind {
            ExprKind::Deref(pointer) => self.pointed(pointer, node.ty),
            ExprKind::Global(entity) => Place::new(self.global(entity), self.types.align(node.ty)),
            ExprKind::String(string) => {
                let symbol = self.module.string(self.unit, string);
                Place::new(self.builder().function.global(symbol, Reach::Local, 0), self.types.align(node.ty))
            }
            ExprKind::Local(local) => {
                let (slot, pointer) = (self.local(local).address, self.pointer);
                Place::new(
                    self.builder().load(pointer, slot, 0, Access::aligned(pointer.bytes())),
                    self.types.align(node.ty),
                )
            }
            ExprKind::Part(number, part) => {
                let place = self.place(number);
                self.displace(place, if part == Part::Real { 0 } else { self.types.size(node.ty) as i64 })
            }
            ExprKind::CompoundLiteral(local, initializer) => {
                let place = self.local(local);
                self.initialize(place, node.ty, initializer);
                place
            }
            _ => self.materialize(expr),
        }
    }

    #[inline(never)]
    pub fn global(&mut self, entity: Entity) -> Value {
        let (symbol, reach) =
            (self.module.symbol(self.context, self.unit, entity), self.module.reach(self.unit, entity));
        if self.unit.entities[entity].has(Traits::THREAD_LOCAL) && self.context.layout.has_threads {
            let pointer = self.pointer;
            return self.builder().push(Inst::ThreadLocal { symbol, reach }, pointer);
        }
        self.builder().function.global(symbol, reach, 0)
    }

    /// `*pointer`.
    #[inline(always)]
    fn pointed(&mut self, pointer: Expr, ty: Type) -> Place {
        match self.node(pointer).kind {
            ExprKind::Offset { pointer, index, scale } => self.element(pointer, index, scale, ty),
            ExprKind::AddressOf(_) => self.first_element(pointer, ty),
            _ => Place::new(self.value(pointer), self.types.align(ty)),
        }
    }

    /// An element of an array keeps what is known of the array's place.
    #[inline(never)]
    fn first_element(&mut self, pointer: Expr, ty: Type) -> Place {
        match self.node(pointer).kind {
            ExprKind::AddressOf(object) => self.place(object).punned_if(self.node(object).is(Class::MAY_ALIAS)),
            _ => Place::new(self.value(pointer), self.types.align(ty)),
        }
    }

    #[inline(never)]
    fn element(&mut self, pointer: Expr, index: Expr, scale: u32, ty: Type) -> Place {
        let first = self.first_element(pointer, ty);
        if let ExprKind::Int(index) = self.node(index).kind {
            return self.displace(first, index.wrapping_mul(scale.into()));
        }
        let index = self.value(index);
        first.moved(self.step_pointer(first.address, index, scale), first.offset(), scale.into())
    }

    /// The place `bytes` further on.
    #[inline(always)]
    pub fn displace(&mut self, place: Place, bytes: i64) -> Place {
        let total = i64::from(place.offset()).wrapping_add(bytes);
        if Place::OFFSETS.contains(&total) {
            return place.moved(place.address, total as i32, bytes);
        }
        place.moved(self.builder().binary_int(BinaryOp::Offset, place.address, total), 0, bytes)
    }

    #[inline]
    pub fn address_of(&mut self, place: Place) -> Value {
        self.builder().offset(place.address, place.offset().into())
    }

    /// Whether an lvalue is read and written by one ordinary access.
    #[inline(always)]
    pub fn is_plain(node: &Node) -> bool {
        !node.has(NodeFlags::BIT_FIELD) && !node.is(Class::BIT_PRECISE) && !node.ty.is_atomic()
    }

    #[inline(always)]
    pub fn access(&self, node: &Node, place: Place) -> Access {
        let access = place.access().with_volatile(node.ty.is_volatile());
        if self.aliases_by_type && !place.is_punned() { access.with_class(self.alias_class(node)) } else { access }
    }

    /// The value of a scalar lvalue.
    #[inline(never)]
    pub fn read(&mut self, expr: Expr) -> Value {
        let node = self.node(expr);
        if !Self::is_plain(node) {
            let scalar = self.scalar(expr);
            return self.load(scalar);
        }
        let place = self.place(expr);
        let (ty, access) = (self.value_ty(node), self.access(node, place));
        self.builder().load(ty, place.address, place.offset(), access)
    }

    #[inline(never)]
    pub fn scalar(&mut self, expr: Expr) -> Scalar {
        let (node, place) = (self.node(expr), self.place(expr));
        match node.kind {
            ExprKind::Member(_, member) if node.has(NodeFlags::BIT_FIELD) => {
                let access = place.access().with_volatile(node.ty.is_volatile());
                Scalar { place, ty: node.ty, access, bits: self.types.member(member).bits }
            }
            _ => Scalar { place, ty: node.ty, access: self.access(node, place), bits: None },
        }
    }

    /// Members are told apart by their offsets, which leaves structures with a common initial sequence free to alias.
    #[inline(never)]
    fn alias_class(&self, node: &Node) -> AliasClass {
        let size = u64::from(node.size);
        let scalar = match size.ilog2() as u8 {
            _ if node.is(Class::MAY_ALIAS) => return AliasClass::ANY,
            _ if node.is(Class::POINTER) => AliasClass::POINTER,
            0 => return AliasClass::ANY,
            log => log + if node.is(Class::FLOAT) { 4 } else { 0 },
        };
        let member = match node.kind {
            ExprKind::Member(_, member) => u32::try_from(self.types.member(member).offset / size + 1).unwrap_or(0),
            _ => 0,
        };
        AliasClass::new(scalar, member)
    }

    pub fn load(&mut self, scalar: Scalar) -> Value {
        let Scalar { place, ty, access, bits } = scalar;
        if bits.is_some() || ty.is_atomic() || self.types.is(ty, Class::BIT_PRECISE) {
            return self.unusual_load(scalar);
        }
        let ty = self.ty(ty);
        self.builder().load(ty, place.address, place.offset(), access)
    }

    #[inline(never)]
    fn unusual_load(&mut self, scalar: Scalar) -> Value {
        let (Scalar { place, ty, access, .. }, loaded_ty) = (scalar, self.ty(scalar.ty));
        let signed = self.types.is(ty, Class::SIGNED);
        if let Some(field) = scalar.bits {
            let unit = self.load_unit(scalar, field);
            let value = self.extract_bits(unit, field.shift(self.types.layout.big_endian), field.width.into(), signed);
            return self.resize(value, loaded_ty, signed);
        }
        let value = if ty.is_atomic() {
            let word = self.atomic_word(ty);
            let bits = self.builder().load(word, place.address, place.offset(), access.with_order(Order::Sequential));
            self.bitcast(bits, loaded_ty)
        } else {
            self.builder().load(loaded_ty, place.address, place.offset(), access)
        };
        self.normalize(value, ty)
    }

    pub fn store(&mut self, scalar: Scalar, value: Value) {
        let Scalar { place, ty, access, bits } = scalar;
        if let Some(field) = bits {
            self.store_bit_field(scalar, field, value);
        } else if ty.is_atomic() {
            let word = self.atomic_word(ty);
            let bits = self.bitcast(value, word);
            self.builder().store(place.address, place.offset(), bits, access.with_order(Order::Sequential));
        } else {
            self.builder().store(place.address, place.offset(), value, access);
        }
    }

    /// The value that an object holds after `value` has been stored in it.
    #[inline]
    pub fn stored_value(&mut self, scalar: Scalar, value: Value) -> Value {
        scalar.bits.map_or(value, |field| {
            self.extract_bits(value, 0, field.width.into(), self.types.is(scalar.ty, Class::SIGNED))
        })
    }

    /// Gives an object its first value, which even for an atomic object is a plain store.
    #[inline]
    pub fn initialize_scalar(&mut self, place: Place, ty: Type, value: Value) {
        self.builder().store(place.address, place.offset(), value, place.access().with_volatile(ty.is_volatile()));
    }

    /// The integer type through which an atomic object is accessed.
    pub fn atomic_word(&mut self, ty: Type) -> Ty {
        let size = self.types.size(ty);
        if !size.is_power_of_two() || size > 8 {
            self.unsupported(&format!("atomic objects of {size} bytes"));
            return Ty::I64;
        }
        Ty::int(size as u32)
    }

    pub fn bitcast(&mut self, value: Value, ty: Ty) -> Value {
        if self.ty_of(value) == ty { value } else { self.builder().unary(UnaryOp::Bitcast, ty, value) }
    }

    /// The `width` bits of `value` from `shift` up, extended to the type of `value`.
    pub fn extract_bits(&mut self, value: Value, shift: u32, width: u32, signed: bool) -> Value {
        let ty = self.ty_of(value);
        let wide = self.resize(value, ty.max(Ty::I32), false);
        let (wide_ty, builder) = (ty.max(Ty::I32), self.builder());
        let mut shifted =
            |op, value, count: u32| if count == 0 { value } else { builder.binary_int(op, value, count.into()) };
        let result = if signed {
            let at_top = shifted(BinaryOp::ShiftLeft, wide, wide_ty.bits() - shift - width);
            shifted(BinaryOp::SignedShiftRight, at_top, wide_ty.bits() - width)
        } else {
            let at_bottom = shifted(BinaryOp::UnsignedShiftRight, wide, shift);
            if shift + width == ty.bits() { at_bottom } else { self.mask(at_bottom, u128::MAX >> (128 - width)) }
        };
        self.resize(result, ty, false)
    }

    fn mask(&mut self, value: Value, mask: u128) -> Value {
        let ty = self.ty_of(value);
        let mask = self.builder().function.constant(ty, mask);
        self.builder().binary(BinaryOp::And, value, mask)
    }

    /// The accesses that make up a bit-field's unit: the offset, the type, and the position in the whole.
    fn unit_pieces(&mut self, field: BitField) -> impl Iterator<Item = (u32, Ty, i64)> + use<> {
        if field.unit > 16 {
            self.unsupported("a bit-field that spans more than 16 bytes");
        }
        let (unit, big_endian) = (u32::from(field.unit.min(16)), self.types.layout.big_endian);
        [16, 8, 4, 2, 1].into_iter().filter(move |size| unit & size != 0).map(move |size| {
            let offset = unit & !(2 * size - 1);
            (offset, Ty::int(size), i64::from(8 * if big_endian { unit - offset - size } else { offset }))
        })
    }

    fn load_unit(&mut self, Scalar { place, access, .. }: Scalar, field: BitField) -> Value {
        let (whole, mut unit) = (Ty::int(u32::from(field.unit).next_power_of_two().clamp(4, 16)), None);
        for (offset, ty, position) in self.unit_pieces(field) {
            let piece = self.builder().load(ty, place.address, place.offset() + offset as i32, access.shifted(offset));
            let piece = self.resize(piece, whole, false);
            let piece =
                if position == 0 { piece } else { self.builder().binary_int(BinaryOp::ShiftLeft, piece, position) };
            unit = Some(unit.map_or(piece, |unit| self.builder().binary(BinaryOp::Or, unit, piece)));
        }
        unit.expect("a bit-field with a name has at least one byte")
    }

    #[inline(never)]
    fn store_bit_field(&mut self, scalar: Scalar, field: BitField, value: Value) {
        let (shift, ones) = (field.shift(self.types.layout.big_endian), u128::MAX >> (128 - field.width));
        let old = self.load_unit(scalar, field);
        let (whole, kept) = (self.ty_of(old), self.mask(old, !(ones << shift)));
        let new = if let Some(number) = self.builder().function.constant_bits(value) {
            self.builder().function.constant(whole, (number & ones) << shift)
        } else {
            let value = self.resize(value, whole, false);
            let value = self.mask(value, ones);
            if shift == 0 { value } else { self.builder().binary_int(BinaryOp::ShiftLeft, value, shift.into()) }
        };
        let unit = self.builder().binary(BinaryOp::Or, kept, new);
        for (offset, ty, position) in self.unit_pieces(field) {
            let piece = if position == 0 {
                unit
            } else {
                self.builder().binary_int(BinaryOp::UnsignedShiftRight, unit, position)
            };
            let piece = self.resize(piece, ty, false);
            self.builder().store(
                scalar.place.address,
                scalar.place.offset() + offset as i32,
                piece,
                scalar.access.shifted(offset),
            );
        }
    }
}
