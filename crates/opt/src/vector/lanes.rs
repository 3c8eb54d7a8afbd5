//! Work on lanes, in terms of the operations that a target with vectors must have.
//!
//! Where the lanes in use do not fill a vector they are its lowest, and the others hold anything.

use ir::{Access, BinaryOp, Editor, Function, Inst, Predicate, Ty, UnaryOp, Value};

use BinaryOp::*;

pub struct Lanes<'a> {
    pub editor: Editor<'a>,
    /// How many are in use: a power of two.
    pub count: u32,
}

/// All ones in the lanes where a condition holds, or in those where it does not.
#[derive(Clone, Copy)]
pub struct Mask {
    pub bits: Value,
    pub is_inverted: bool,
}

/// Roughly how many instructions a scalar or vector operation takes.
pub fn cost(function: &Function, value: Value) -> u32 {
    match (function[value], function.ty(value)) {
        (Inst::Binary(Mul, ..), Ty::I32x4) => 6,
        (Inst::Unary(UnaryOp::ToVector | UnaryOp::FromVector, _), _) => 0,
        (Inst::Compare(..) | Inst::Branch { .. }, _) => 1,
        _ => crate::summary::size_of(function, value),
    }
}

impl Lanes<'_> {
    pub fn lane(&self, vector: Value) -> Ty {
        self.editor.ty(vector).lane()
    }

    pub fn fits(&self, lane: Ty) -> bool {
        (lane.is_int() && lane <= self.editor.function.pointer || matches!(lane, Ty::F32 | Ty::F64))
            && lane.bytes() * self.count <= 16
    }

    /// Floating arithmetic on unused lanes could raise exceptions.
    pub fn fills(&self, lane: Ty) -> bool {
        lane.bytes() * self.count == 16
    }

    pub fn cast(&mut self, vector: Value, lane: Ty) -> Value {
        self.editor.bitcast(vector, lane.vector())
    }

    /// `bits` is asked for the lanes in use only.
    pub fn constant(&mut self, lane: Ty, bits: impl Fn(u32) -> u64) -> Value {
        let placed = |index: u32| u128::from(bits(index % self.count) & lane.mask()) << (index * lane.bits());
        self.editor.function.constant(lane.vector(), (0..16 / lane.bytes()).map(placed).sum())
    }

    fn with_constant(&mut self, op: BinaryOp, vector: Value, bits: u64) -> Value {
        let lane = self.lane(vector);
        let whole = Ty::int(lane.bytes());
        let (vector, constant) = (self.cast(vector, whole), self.constant(whole, |_| bits));
        let result = self.editor.binary(op, vector, constant);
        self.cast(result, lane)
    }

    pub fn shift(&mut self, op: BinaryOp, vector: Value, count: u32) -> Value {
        let count = self.editor.int(Ty::I32, count.into());
        self.editor.binary(op, vector, count)
    }

    fn holding(&mut self, scalar: Value, lane: Ty) -> Value {
        let ty = self.editor.ty(scalar);
        let scalar = if ty.is_int() {
            self.editor.resize(scalar, Ty::int(lane.bytes().max(4)), UnaryOp::ZeroExtend)
        } else {
            scalar
        };
        self.editor.unary(UnaryOp::ToVector, lane.vector(), scalar)
    }

    /// The low bits of a vector.
    pub fn first(&mut self, vector: Value, ty: Ty) -> Value {
        let low = self.editor.unary(UnaryOp::FromVector, ty.max(Ty::I32), vector);
        self.editor.resize(low, ty, UnaryOp::ZeroExtend)
    }

    /// The low bits of `scalar` in each lane.
    pub fn splat(&mut self, scalar: Value, lane: Ty) -> Value {
        if let Some(bits) = self.editor.function.constant_bits(scalar) {
            return self.constant(lane, |_| bits as u64);
        }
        let mut copies = self.holding(scalar, lane);
        for doubling in 0..self.count.ilog2() {
            let unit = self.cast(copies, Ty::int(lane.bytes() << doubling));
            copies = self.editor.binary(Interleave, unit, unit);
        }
        self.cast(copies, lane)
    }

    /// The type that moves just the lanes in use.
    fn carrier(&self, lane: Ty) -> Ty {
        match lane.bytes() * self.count {
            2 => Ty::I16,
            4 => Ty::F32,
            8 => Ty::F64,
            _ => lane.vector(),
        }
    }

    pub fn load(&mut self, lane: Ty, address: Value, offset: i32, access: Access) -> Value {
        let loaded = self.editor.load(self.carrier(lane), address, offset, access);
        if self.fills(lane) { loaded } else { self.holding(loaded, lane) }
    }

    pub fn store(&mut self, vector: Value, address: Value, offset: i32, access: Access) {
        let lane = self.lane(vector);
        let stored = if self.fills(lane) { vector } else { self.first(vector, self.carrier(lane)) };
        self.editor.store(address, offset, stored, access);
    }

    /// Integer lanes of another width.
    pub fn resize(&mut self, mut vector: Value, lane: Ty, is_signed: bool) -> Value {
        while self.lane(vector) != lane {
            vector = if self.lane(vector) < lane { self.doubled(vector, is_signed) } else { self.halved(vector) };
        }
        vector
    }

    fn doubled(&mut self, vector: Value, is_signed: bool) -> Value {
        let lane = self.lane(vector);
        let upper = match (is_signed, lane) {
            (false, _) => self.constant(lane, |_| 0),
            (true, Ty::I32) => self.shift(SignedShiftRight, vector, 31),
            (true, _) => vector,
        };
        let pairs = self.editor.binary(Interleave, vector, upper);
        let wide = self.cast(pairs, Ty::int(2 * lane.bytes()));
        if upper == vector && is_signed { self.shift(SignedShiftRight, wide, lane.bits()) } else { wide }
    }

    fn halved(&mut self, vector: Value) -> Value {
        let half = Ty::int(self.lane(vector).bytes() / 2);
        if half == Ty::I32 {
            let halves = self.cast(vector, half);
            let second = self.shift(BytesDown, halves, 8);
            return self.editor.binary(Interleave, halves, second);
        }
        let raised = self.shift(ShiftLeft, vector, half.bits());
        let in_range = self.shift(SignedShiftRight, raised, half.bits());
        self.editor.unary(UnaryOp::Saturate, half.vector(), in_range)
    }

    pub fn unary(&mut self, op: UnaryOp, vector: Value) -> Option<Value> {
        let lane = self.lane(vector);
        let sign = 1 << (lane.bits() - 1);
        Some(match op {
            UnaryOp::Not => self.with_constant(Xor, vector, u64::MAX),
            UnaryOp::FloatNeg => self.with_constant(Xor, vector, sign),
            UnaryOp::FloatAbs => self.with_constant(And, vector, !sign),
            UnaryOp::Neg => {
                let zero = self.constant(lane, |_| 0);
                self.editor.binary(Sub, zero, vector)
            }
            UnaryOp::Sqrt if self.fills(lane) => self.editor.unary(op, lane.vector(), vector),
            _ => return None,
        })
    }

    pub fn compare(&mut self, predicate: Predicate, left: Value, right: Value) -> Option<Mask> {
        use Predicate::*;
        let lane = self.lane(left);
        let (native, mut operands, is_inverted) = match predicate.unsigned() {
            _ if lane == Ty::I64 || lane.is_float() && !self.fills(lane) => return None,
            Eq | Ne => (Eq, [left, right], predicate == Ne),
            order @ (UnsignedGt | UnsignedLe) => (SignedGt, [left, right], order == UnsignedLe),
            order @ (UnsignedLt | UnsignedGe) => (SignedGt, [right, left], order == UnsignedGe),
            floating => (floating, [left, right], false),
        };
        if predicate.is_unsigned() {
            operands = operands.map(|operand| self.with_constant(Xor, operand, 1 << (lane.bits() - 1)));
        }
        let bits = self.editor.compare(native, Ty::int(lane.bytes()).vector(), operands[0], operands[1]);
        Some(Mask { bits, is_inverted })
    }

    pub fn select(&mut self, mask: Mask, yes: Value, no: Value) -> Value {
        let lane = self.lane(yes);
        let whole = Ty::int(lane.bytes());
        let [set, clear] = if mask.is_inverted { [no, yes] } else { [yes, no] }.map(|choice| self.cast(choice, whole));
        let bits = self.resize(mask.bits, whole, true);
        let chosen = if self.editor.function.constant_bits(clear) == Some(0) {
            self.editor.binary(And, set, bits)
        } else {
            let differences = self.editor.binary(Xor, set, clear);
            let wanted = self.editor.binary(And, differences, bits);
            self.editor.binary(Xor, wanted, clear)
        };
        self.cast(chosen, lane)
    }
}
