//! The wider kind of constant that may initialise a static object (C17 6.6p7): addresses, and, as in GNU C, the
//! contents of `const` objects.

use base::layout::FloatFormat;

use super::float::Real;
use super::wrap;
use crate::check::Checker;
use crate::image::{Image, Target};
use crate::tree::{BinaryOp, Expr, ExprKind, Node, NodeFlags, Part};
use crate::types::{BitField, Class, Type};
use crate::unit::{Entity, Traits};

/// Deeper expressions are not taken for constants, unless they folded as they were built.
const MAX_DEPTH: u32 = 500;

/// `target - minus + addend`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Address {
    pub target: Option<Target>,
    pub minus: Option<Entity>,
    pub addend: i64,
}

impl Address {
    fn of(target: Target) -> Address {
        Address { target: Some(target), ..Address::default() }
    }

    fn plus(self, bytes: i64) -> Address {
        Address { addend: self.addend.wrapping_add(bytes), ..self }
    }

    fn as_number(self) -> Option<i64> {
        self.target.is_none().then_some(self.addend)
    }
}

impl Checker<'_, '_> {
    /// Folds again, now reading `const` objects and subtracting addresses.
    pub fn refold(&mut self, expr: Expr) -> Expr {
        self.refold_to_depth(expr, MAX_DEPTH)
    }

    fn refold_to_depth(&mut self, expr: Expr, depth: u32) -> Expr {
        let Node { kind, ty, span, .. } = self[expr];
        let Some(depth) = depth.checked_sub(1) else { return expr };
        let again = |checker: &mut Self, operand| checker.refold_to_depth(operand, depth);
        let folded = match kind {
            ExprKind::Local(local) => return self.function.constant_value(local).unwrap_or(expr),
            ExprKind::Global(_) | ExprKind::Deref(_) | ExprKind::Member(..) | ExprKind::Part(..) => {
                return self.contents(expr, depth).unwrap_or(expr);
            }
            ExprKind::Convert(operand) if self[operand].is(Class::SCALAR) => {
                let operand = again(self, operand);
                self.convert(operand, ty)
            }
            ExprKind::Unary(op, operand) => {
                let operand = again(self, operand);
                self.build_unary(op, operand, span)
            }
            ExprKind::Not(operand) => {
                let operand = again(self, operand);
                self.build_not(operand, span)
            }
            ExprKind::Binary(op, left, right) => {
                let (left, right) = (again(self, left), again(self, right));
                self.build_binary(op, left, right, span)
            }
            ExprKind::Compare(relation, left, right) if !self[expr].is(Class::VECTOR) => {
                let (left, right) = (again(self, left), again(self, right));
                let (left, right) = self.comparable_addresses(left, right).unwrap_or((left, right));
                self.build_compare(relation, left, right, span)
            }
            ExprKind::Logical(op, left, right) => {
                let (left, right) = (again(self, left), again(self, right));
                self.build_logical(op, left, right, span)
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                let condition = again(self, condition);
                return self.truth(condition).map_or(expr, |truth| again(self, if truth { then } else { otherwise }));
            }
            ExprKind::Pair(real, imaginary) => {
                let (real, imaginary) = (again(self, real), again(self, imaginary));
                self.node(ExprKind::Pair(real, imaginary), ty, span)
            }
            _ => return expr,
        };
        self.fold_difference(folded)
    }

    /// Folds the difference of two addresses in one object.
    fn fold_difference(&mut self, expr: Expr) -> Expr {
        let Node { kind: ExprKind::Binary(BinaryOp::Subtract, ..), ty, span, .. } = self[expr] else { return expr };
        match self.address(expr).and_then(Address::as_number) {
            Some(difference) => self.int(difference.into(), ty, span),
            None => expr,
        }
    }

    /// Two numbers that compare as two addresses in one object, or an address and null, do.
    fn comparable_addresses(&mut self, left: Expr, right: Expr) -> Option<(Expr, Expr)> {
        let (a, b) = (self.address(left)?, self.address(right)?);
        let (a, b) = match (a.target, b.target) {
            (None, None) => return None,
            (Some(Target::Entity(entity)), _) | (_, Some(Target::Entity(entity)))
                if self.unit.entities[entity].has(Traits::WEAK) =>
            {
                return None;
            }
            _ if a.target == b.target => (a.addend, b.addend),
            _ if a == Address::default() => (0, 1),
            _ if b == Address::default() => (1, 0),
            _ => return None,
        };
        let span = self[left].span;
        Some((self.int(a.into(), Type::LLONG, span), self.int(b.into(), Type::LLONG, span)))
    }

    /// The value of a pointer or integer as an address that the linker can work out.
    pub fn address(&mut self, expr: Expr) -> Option<Address> {
        self.address_to_depth(expr, MAX_DEPTH)
    }

    fn address_to_depth(&mut self, expr: Expr, depth: u32) -> Option<Address> {
        let depth = depth.checked_sub(1)?;
        let Node { kind, ty, .. } = self[expr];
        match kind {
            ExprKind::Int(addend) => Some(Address { addend, ..Address::default() }),
            ExprKind::AddressOf(object) => self.location(object, depth),
            ExprKind::Convert(operand) if self[expr].is(Class::INTEGER | Class::POINTER) => {
                let address = self.address_to_depth(operand, depth)?;
                let is_whole = self.types().size(ty) == self.types().layout.pointer.size.into();
                (is_whole || address.minus.is_some()).then_some(address)
            }
            ExprKind::Offset { pointer, index, scale } => {
                let index = self.refold_to_depth(index, depth);
                let bytes = (self.body.integer(index)? as i64).wrapping_mul(scale.into());
                Some(self.address_to_depth(pointer, depth)?.plus(bytes))
            }
            ExprKind::Binary(op, left, right) => {
                let (left, right) = (self.address_to_depth(left, depth)?, self.address_to_depth(right, depth)?);
                self.combine_addresses(op, left, right)
            }
            ExprKind::Conditional(..) => {
                let chosen = self.refold_to_depth(expr, depth);
                self.address_to_depth(Some(chosen).filter(|&chosen| chosen != expr)?, depth)
            }
            ExprKind::Global(_) | ExprKind::Deref(_) | ExprKind::Member(..) => {
                let size = self.types().size(ty);
                let (image, offset) = self.constant_image(expr, depth)?;
                let found = image.relocations.get(&offset)?;
                let is_whole = u64::from(found.size) == size;
                is_whole.then_some(Address { target: Some(found.target), minus: found.minus, addend: found.addend })
            }
            _ => None,
        }
    }

    fn combine_addresses(&self, op: BinaryOp, left: Address, right: Address) -> Option<Address> {
        let label = |address: Address| match address {
            Address { target: Some(Target::Entity(entity)), minus: None, .. } => {
                Some(entity).filter(|&entity| self.unit.entities[entity].has(Traits::LABEL))
            }
            _ => None,
        };
        let difference = left.plus(right.addend.wrapping_neg());
        match op {
            BinaryOp::Add if right.target.is_none() => Some(left.plus(right.addend)),
            BinaryOp::Add => Some(right.plus(left.as_number()?)),
            BinaryOp::Subtract if right.target.is_none() => Some(difference),
            BinaryOp::Subtract if (left.target, left.minus) == (right.target, right.minus) => {
                Some(Address { addend: difference.addend, ..Address::default() })
            }
            BinaryOp::Subtract => {
                label(left).and(label(right)).map(|minus| Address { minus: Some(minus), ..difference })
            }
            _ => None,
        }
    }

    /// The address of an lvalue.
    fn location(&mut self, object: Expr, depth: u32) -> Option<Address> {
        let depth = depth.checked_sub(1)?;
        match self[object].kind {
            ExprKind::Global(entity) if self.unit.entities[entity].has(Traits::THREAD_LOCAL) => None,
            ExprKind::Global(entity) => Some(Address::of(Target::Entity(entity))),
            ExprKind::String(string) => Some(Address::of(Target::String(string))),
            ExprKind::Deref(pointer) => self.address_to_depth(pointer, depth),
            ExprKind::Member(record, member) => {
                Some(self.location(record, depth)?.plus(self.types().member(member).offset as i64))
            }
            ExprKind::Part(number, part) => {
                let offset = if part == Part::Real { 0 } else { self.types().size(self[object].ty) };
                Some(self.location(number, depth)?.plus(offset as i64))
            }
            _ => None,
        }
    }

    /// The image that holds an lvalue that cannot change, and its offset there.
    fn constant_image(&mut self, object: Expr, depth: u32) -> Option<(&Image, u64)> {
        let Address { target: Some(Target::Entity(entity)), addend, .. } = self.location(object, depth)? else {
            return None;
        };
        let info = &self.unit.entities[entity];
        let is_fixed = (info.ty.is_const() || info.name == base::Name::EMPTY) && !info.has(Traits::WEAK);
        let image = self.unit.details(entity).image.as_ref().filter(|_| is_fixed && !self[object].ty.is_volatile())?;
        let offset = u64::try_from(addend).ok()?;
        (offset + self.types().size(self[object].ty) <= image.size).then_some((image, offset))
    }

    /// A copy of the value of an aggregate that cannot change.
    pub fn aggregate_contents(&mut self, object: Expr) -> Option<Image> {
        let size = self.types().size(self[object].ty);
        let (image, offset) = self.constant_image(object, MAX_DEPTH)?;
        let mut copy = Image { size, ..Image::default() };
        copy.copy(0, image, offset..offset + size);
        Some(copy)
    }

    /// The value of a scalar lvalue that cannot change.
    fn contents(&mut self, object: Expr, depth: u32) -> Option<Expr> {
        let Node { ty, span, class, .. } = self[object];
        let ty = ty.unqualified();
        if class.contains(Class::COMPLEX) {
            let mut read = |part| {
                let part = self.lvalue(ExprKind::Part(object, part), self.types().inner(ty), span);
                self.contents(part, depth)
            };
            let pair = ExprKind::Pair(read(Part::Real)?, read(Part::Imaginary)?);
            return Some(self.node(pair, ty, span));
        }
        if !class.intersects(Class::SCALAR) {
            return None;
        }
        let field = self.bit_field(object);
        let size = field.map_or(self.types().size(ty), |field| field.unit.into()) as usize;
        let mut bytes = [0; 16];
        let bytes = bytes.get_mut(..size)?;
        self.read_constant(object, bytes, depth)?;
        let value = self.decode(bytes, field, class.contains(Class::SIGNED));
        let constant = if class.contains(Class::FLOAT) {
            let format = self.types().float_format(ty);
            let mask = if format == FloatFormat::X87 { (1 << 80) - 1 } else { u128::MAX };
            self.float(Real { format, bits: value as u128 & mask }, ty, span)
        } else {
            self.int(value, ty, span)
        };
        let is_named = self[object].has(NodeFlags::NAMED_CONSTANT);
        self[constant].flags.set(NodeFlags::FOLDED, !is_named);
        Some(constant)
    }

    fn read_constant(&mut self, object: Expr, bytes: &mut [u8], depth: u32) -> Option<()> {
        if let Address { target: Some(Target::String(string)), addend, .. } = self.location(object, depth)? {
            let source = self.unit.string(string).get(usize::try_from(addend).ok()?..)?.get(..bytes.len())?;
            bytes.copy_from_slice(source);
            return Some(());
        }
        let (image, offset) = self.constant_image(object, depth)?;
        let last = image.relocations.range(..offset + bytes.len() as u64).next_back();
        image.read(offset, bytes);
        last.is_none_or(|(start, relocation)| start + u64::from(relocation.size) <= offset).then_some(())
    }

    fn decode(&self, bytes: &mut [u8], field: Option<BitField>, signed: bool) -> i128 {
        let big_endian = self.types().layout.big_endian;
        if !big_endian {
            bytes.reverse();
        }
        let unit = bytes.iter().fold(0, |value, &byte| value << 8 | i128::from(byte));
        field.map_or(unit, |field| wrap(unit >> field.shift(big_endian), field.width.into(), signed))
    }
}
