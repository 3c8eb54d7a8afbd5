//! Identities of binary operations. Each rule moves towards a canonical form, so none undoes another.

use ir::{BinaryOp, Inst, Ty, UnaryOp, Value, Wrap};

use super::Simplifier;
use BinaryOp::*;
use Wrap::Around;

/// The combination of two steps overflows only if one of them may, or `combined`, their constant, does not fit.
fn both(first: Wrap, second: Wrap, ty: Ty, combined: Option<i64>) -> Wrap {
    if first == Wrap::Never && combined.is_some_and(|number| ty.signed(number) == number) { second } else { Around }
}

impl Simplifier<'_> {
    pub(super) fn binary_rules(&mut self, op: BinaryOp, wrap: Wrap, left: Value, right: Value) -> Option<Value> {
        let ty = self.function.ty(left);
        match (self.function[left], self.function[right]) {
            (Inst::Undefined, _) if !op.is_division() => {
                let zero = self.int(ty, 0);
                Some(self.binary(op, Around, zero, right))
            }
            (_, Inst::Undefined) if !op.is_division() => Some(self.binary_int(op, Around, left, 0)),
            (_, Inst::Const(number)) => self.constant_rules(op, wrap, ty, left, right, number),
            (Inst::Const(_), _) if op.is_commutative() => Some(self.binary(op, wrap, right, left)),
            (Inst::Const(0), _) if op == Sub => Some(self.unary(UnaryOp::Neg, ty, right)),
            (Inst::Const(0), _) if op.is_shift() => Some(left),
            (Inst::Const(-1), _) if op == SignedShiftRight => Some(left),
            _ => self.variable_rules(op, wrap, ty, left, right),
        }
    }

    fn constant_rules(
        &mut self,
        op: BinaryOp,
        wrap: Wrap,
        ty: Ty,
        left: Value,
        right: Value,
        number: i64,
    ) -> Option<Value> {
        let (bits, ones) = (ty.unsigned(number), self.possible_ones(left));
        let power = bits.is_power_of_two().then(|| i64::from(bits.ilog2()));
        let inner = self.with_constant(left);
        Some(match (op, number, inner) {
            (Add | Offset | Sub | Or | Xor, 0, _) | (Mul | SignedDiv | UnsignedDiv, 1, _) => left,
            (Mul | And, 0, _) | (SignedRem | UnsignedRem, 1, _) => self.int(ty, 0),
            _ if op.is_shift() => return self.shift_rules(op, wrap, ty, left, right, number),
            (Sub, ..) => self.binary_int(Add, both(wrap, wrap, ty, number.checked_neg()), left, number.wrapping_neg()),
            (Offset, ..) if let Inst::Global { symbol, reach, offset } = self.function[left] => {
                self.function.global(symbol, reach, offset.wrapping_add(number))
            }
            (Add | Offset, _, Some((first, first_wrap, base, step))) if first == op => self.binary_int(
                op,
                both(first_wrap, wrap, ty, step.checked_add(number)),
                base,
                step.wrapping_add(number),
            ),
            (Add, ..)
                if let Inst::Binary(Sub, _, minuend, rest) = self.function[left]
                    && let Some(start) = self.function.as_int(minuend) =>
            {
                let start = self.int(ty, start.wrapping_add(number));
                self.binary(Sub, Around, start, rest)
            }
            (Mul, -1, _) => self.unary(UnaryOp::Neg, ty, left),
            (Mul, _, Some((Mul, first_wrap, base, factor))) => self.binary_int(
                Mul,
                both(first_wrap, wrap, ty, factor.checked_mul(number)),
                base,
                factor.wrapping_mul(number),
            ),
            (Mul, _, Some((SignedDiv, Wrap::Never, base, divisor))) if divisor == number => base,
            (Mul, ..) if let Some(count) = power => {
                self.binary_int(ShiftLeft, if number > 0 { wrap } else { Around }, left, count)
            }
            (Mul, _, Some((Add, _, base, step))) if ty == self.function.pointer => {
                let product = self.binary(Mul, Around, base, right);
                self.binary_int(Add, Around, product, step.wrapping_mul(number))
            }
            (UnsignedDiv, ..) if let Some(count) = power => self.binary_int(UnsignedShiftRight, Around, left, count),
            (UnsignedRem, ..) if power.is_some() => self.binary_int(And, Around, left, number.wrapping_sub(1)),
            (SignedDiv, 1.., _) if let (Some(count), Wrap::Never) = (power, wrap) => {
                self.binary_int(SignedShiftRight, wrap, left, count)
            }
            (SignedDiv | SignedRem, 1.., _) if self.is_non_negative(left) => {
                self.binary(if op == SignedDiv { UnsignedDiv } else { UnsignedRem }, Around, left, right)
            }
            (And, ..) if ones & !bits == 0 => left,
            (And, ..) if ones & bits == 0 => self.int(ty, 0),
            (Or, ..) if ones & !bits == 0 => right,
            (And, _, Some((And, _, base, mask))) => self.binary_int(And, Around, base, mask & number),
            (And, _, Some((Or | Xor, _, base, set))) if set & number == 0 => self.binary(And, Around, base, right),
            (And, _, Some((Or, _, _, set))) if set & number == number => right,
            (And, ..)
                if let Inst::Binary(Or, _, one, other) = self.function[left]
                    && let Some(kept) = self.only_contributor(one, other, bits) =>
            {
                self.binary(And, Around, kept, right)
            }
            (And, ..)
                if let Inst::Unary(UnaryOp::SignExtend, narrow) = self.function[left]
                    && bits <= self.function.ty(narrow).mask() =>
            {
                let wide = self.unary(UnaryOp::ZeroExtend, ty, narrow);
                self.binary(And, Around, wide, right)
            }
            (Or, _, Some((Or, _, base, set))) => self.binary_int(Or, Around, base, set | number),
            (Xor, _, Some((Xor, _, base, flipped))) => self.binary_int(Xor, Around, base, flipped ^ number),
            (Xor, -1, _) => self.unary(UnaryOp::Not, ty, left),
            (Xor, 1, _) if let Inst::Compare(predicate, one, other) = self.function[left] => {
                self.make(Inst::Compare(predicate.negated()?, one, other), ty)
            }
            _ => return None,
        })
    }

    /// The one of two values that may have any of `bits` set.
    pub(super) fn only_contributor(&self, one: Value, other: Value, bits: u64) -> Option<Value> {
        [(one, other), (other, one)]
            .into_iter()
            .find(|&(_, dropped)| self.possible_ones(dropped) & bits == 0)
            .map(|(kept, _)| kept)
    }

    fn shift_rules(
        &mut self,
        op: BinaryOp,
        wrap: Wrap,
        ty: Ty,
        left: Value,
        right: Value,
        count: i64,
    ) -> Option<Value> {
        let width = i64::from(ty.bits());
        let inner =
            self.with_constant(left).filter(|&(first, _, _, number)| !first.is_shift() || (0..width).contains(&number));
        Some(match (op, inner) {
            _ if !(0..width).contains(&count) => return None,
            _ if count == 0 => left,
            _ if self.function.ty(right) != Ty::I32 => self.binary_int(op, wrap, left, count),
            (SignedShiftRight, _) if self.possible_ones(left) <= ty.mask() >> 1 => {
                self.binary_int(UnsignedShiftRight, Around, left, count)
            }
            (UnsignedShiftRight, _) if self.possible_ones(left) >> count == 0 => self.int(ty, 0),
            (SignedShiftRight, Some((SignedShiftRight, _, base, first))) => {
                self.binary_int(op, Around, base, (first + count).min(width - 1))
            }
            (ShiftLeft | UnsignedShiftRight, Some((first_op, _, base, first))) if first_op == op => {
                match first + count < width {
                    true => self.binary_int(op, Around, base, first + count),
                    false => self.int(ty, 0),
                }
            }
            (ShiftLeft, Some((SignedShiftRight, Wrap::Never, base, first)))
            | (SignedShiftRight, Some((ShiftLeft, Wrap::Never, base, first)))
                if first == count =>
            {
                base
            }
            (ShiftLeft, Some((SignedShiftRight | UnsignedShiftRight, _, base, first))) if first == count => {
                self.binary_int(And, Around, base, -1 << count)
            }
            (UnsignedShiftRight, Some((ShiftLeft, _, base, first))) if first == count => {
                self.binary_int(And, Around, base, (ty.mask() >> count) as i64)
            }
            (ShiftLeft, Some((Add, _, base, step))) if ty == self.function.pointer => {
                let shifted = self.binary(op, Around, base, right);
                self.binary_int(Add, Around, shifted, step << count)
            }
            (UnsignedShiftRight, _) if let Inst::Binary(Or, _, one, other) = self.function[left] => {
                let kept = self.only_contributor(one, other, u64::MAX << count)?;
                self.binary(op, Around, kept, right)
            }
            _ => return None,
        })
    }

    fn variable_rules(&mut self, op: BinaryOp, wrap: Wrap, ty: Ty, left: Value, right: Value) -> Option<Value> {
        use Inst::{Binary, Unary};
        let is_address_sized = ty == self.function.pointer;
        let step_of =
            |value| self.with_constant(value).filter(|&(op, ..)| matches!(op, Add | Offset) && is_address_sized);
        let steps = (step_of(left), step_of(right));
        Some(match (op, self.function[left], self.function[right]) {
            (And | Or, ..) if left == right => left,
            (Sub | Xor, ..) if left == right => self.int(ty, 0),
            (Add, ..) if left == right => self.binary_int(ShiftLeft, wrap, left, 1),
            (Add, _, Unary(UnaryOp::Neg, negated)) => self.binary(Sub, Around, left, negated),
            (Add, Unary(UnaryOp::Neg, negated), _) => self.binary(Sub, Around, right, negated),
            (Sub, _, Unary(UnaryOp::Neg, negated)) => self.binary(Add, Around, left, negated),
            (Add, Binary(Sub, _, whole, part), _) if part == right => whole,
            (Add, _, Binary(Sub, _, whole, part)) if part == left => whole,
            (Sub, Binary(Add | Offset, _, one, other), _) if one == right => other,
            (Sub, Binary(Add, _, one, other), _) if other == right => one,
            (Sub, _, Binary(Sub, _, whole, part)) if whole == left => part,
            (Sub, Binary(Offset, _, base, one), Binary(Offset, _, same, other)) if base == same => {
                self.binary(Sub, Around, one, other)
            }
            (Sub, Inst::Global { symbol, offset, .. }, Inst::Global { symbol: same, offset: start, .. })
                if symbol == same =>
            {
                self.int(ty, offset.wrapping_sub(start))
            }
            (Xor, Binary(Xor, _, one, other), _) if one == right || other == right => {
                if one == right {
                    other
                } else {
                    one
                }
            }
            (Offset, Inst::Global { symbol, reach, offset }, _) if offset != 0 => {
                let start = self.function.global(symbol, reach, 0);
                let indexed = self.binary(Offset, Around, start, right);
                self.binary_int(Offset, Around, indexed, offset)
            }
            // Constants move outwards, where an access can take them in.
            (Offset, ..) if let (Some((Offset, _, base, step)), _) = steps => {
                let indexed = self.binary(Offset, Around, base, right);
                self.binary_int(Offset, Around, indexed, step)
            }
            (Offset, ..) if let (_, Some((Add, _, index, step))) = steps => {
                let indexed = self.binary(Offset, Around, left, index);
                self.binary_int(Offset, Around, indexed, step)
            }
            (SignedDiv | SignedRem, ..) if self.is_non_negative(left) && self.is_non_negative(right) => {
                self.binary(if op == SignedDiv { UnsignedDiv } else { UnsignedRem }, Around, left, right)
            }
            (UnsignedDiv, _, Binary(ShiftLeft, _, one, count)) if self.function.as_int(one) == Some(1) => {
                self.binary(UnsignedShiftRight, Around, left, count)
            }
            (UnsignedRem, _, Binary(ShiftLeft, _, one, _)) if self.function.as_int(one) == Some(1) => {
                let mask = self.binary_int(Add, Around, right, -1);
                self.binary(And, Around, left, mask)
            }
            (Or | Xor | Add, Binary(ShiftLeft, _, bits, up), Binary(UnsignedShiftRight, _, same, down))
            | (Or | Xor | Add, Binary(UnsignedShiftRight, _, same, down), Binary(ShiftLeft, _, bits, up))
                if bits == same =>
            {
                return self.rotation(op, ty, bits, up, down);
            }
            _ => return None,
        })
    }

    /// `bits << up | bits >> down`, where the counts add up to the width.
    fn rotation(&mut self, op: BinaryOp, ty: Ty, bits: Value, up: Value, down: Value) -> Option<Value> {
        let width = i64::from(ty.bits());
        let unmasked = |count| match self.with_constant(count) {
            Some((And, _, inner, mask)) if mask == width - 1 => inner,
            _ => count,
        };
        let complements = |one: Value, other: Value| match self.function[unmasked(other)] {
            Inst::Const(number) => self
                .function
                .as_int(one)
                .is_some_and(|first| first > 0 && number > 0 && first.wrapping_add(number) == width),
            // With a count of 0 both halves are the whole, which only `|` leaves as it is.
            _ if op != Or => false,
            Inst::Unary(UnaryOp::Neg, count) => unmasked(count) == unmasked(one),
            Inst::Binary(Sub, _, whole, count) => {
                self.function.as_int(whole) == Some(width) && unmasked(count) == unmasked(one)
            }
            _ => false,
        };
        let (op, count) = if complements(up, down) {
            (RotateLeft, up)
        } else {
            complements(down, up).then_some((RotateRight, down))?
        };
        Some(self.binary(op, Around, bits, count))
    }

    /// Only identities that hold for every operand, signed zeros and infinities included.
    pub(super) fn float_rules(&mut self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        let ty = Some(self.function.ty(left)).filter(|&ty| ty <= Ty::F64)?;
        if op.is_commutative() && matches!(self.function[left], Inst::Const(_)) && !self.function[right].is_floating() {
            return Some(self.binary(op, Around, right, left));
        }
        let bits = self.function.constant_bits(right)?;
        let number = if ty == Ty::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits as u64) };
        let is_power_of_two = number.to_bits() << 12 == 0 && (1e-30..1e30).contains(&number.abs());
        match op {
            FloatMul if number == 2.0 => Some(self.binary(FloatAdd, Around, left, left)),
            FloatDiv if is_power_of_two => {
                let inverse =
                    if ty == Ty::F32 { (number.recip() as f32).to_bits().into() } else { number.recip().to_bits() };
                let inverse = self.function.constant(ty, inverse.into());
                Some(self.binary(FloatMul, Around, left, inverse))
            }
            _ => None,
        }
    }
}
