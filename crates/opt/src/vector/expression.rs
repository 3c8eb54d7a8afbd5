//! Builds the vector form of an expression, from its result down to its leaves.
//!
//! Each step is told how many of the low bits are wanted. C widens `char` and `short` before any arithmetic, and this
//! is what lets it be done in narrow lanes, so in many at once.

use ir::{BinaryOp, Function, Inst, Predicate, Ty, UnaryOp, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::lanes::{Lanes, Mask};
use BinaryOp::*;
use UnaryOp::*;

const DEEPEST: u32 = 60;

/// The scalars that make up a vector: one for each lane, or a single one that stands for all.
pub type Bundle = SmallVec<[Value; 4]>;

pub trait Leaves: Sized {
    /// The scalar that is in every lane, if there is one.
    fn uniform(&self, builder: &mut Builder<Self>, bundle: &Bundle) -> Option<Value>;

    /// Where to build what is the same in every lane.
    fn uniform_place(&self, builder: &Builder<Self>) -> Value;

    /// The vector for loads, phis or constants, in lanes at least as wide as `lane`.
    fn leaf(&self, builder: &mut Builder<Self>, bundle: &Bundle, lane: Ty) -> Option<Value>;
}

pub struct Builder<'a, L> {
    pub lanes: Lanes<'a>,
    leaves: &'a L,
    known: FxHashMap<(Bundle, Ty), Value>,
    depth: u32,
}

impl<'a, L: Leaves> Builder<'a, L> {
    pub fn new(lanes: Lanes<'a>, leaves: &'a L) -> Self {
        Builder { lanes, leaves, known: FxHashMap::default(), depth: 0 }
    }

    pub fn function(&self) -> &Function {
        self.lanes.editor.function
    }

    /// Builds just before `place`, for a while.
    pub fn at<R>(&mut self, place: Value, build: impl FnOnce(&mut Self) -> R) -> R {
        let usual = std::mem::replace(&mut self.lanes.editor.before, place);
        let built = build(self);
        self.lanes.editor.before = usual;
        built
    }

    pub fn define(&mut self, scalar: Value, vector: Value) {
        self.known.insert((Bundle::from_slice(&[scalar]), self.lanes.lane(vector)), vector);
    }

    pub fn whole(&mut self, bundle: &Bundle) -> Option<Value> {
        self.vector(bundle, self.function().ty(bundle[0]))
    }

    /// The bundle's values, or the low bits of integers, in lanes of type `lane`.
    pub fn vector(&mut self, bundle: &Bundle, lane: Ty) -> Option<Value> {
        let key = (bundle.clone(), lane);
        if let Some(&known) = self.known.get(&key) {
            return Some(known);
        }
        if !self.lanes.fits(lane) || self.depth > DEEPEST {
            return None;
        }
        self.depth += 1;
        let built = match self.leaves.uniform(self, bundle) {
            Some(scalar) => self.at(self.leaves.uniform_place(self), |it| it.lanes.splat(scalar, lane)),
            None => self.operation(bundle, lane)?,
        };
        self.depth -= 1;
        let vector = self.lanes.resize(built, lane, false);
        self.known.insert(key, vector);
        Some(vector)
    }

    /// The operands' bundles, if all the instructions do the same.
    fn operands(&self, bundle: &Bundle) -> Option<[Bundle; 3]> {
        let function = self.function();
        let is_alike = |&other: &Value| match (function[bundle[0]], function[other]) {
            (Inst::Unary(op, _), Inst::Unary(same, _)) => op == same,
            (Inst::Binary(op, ..), Inst::Binary(same, ..)) => op == same,
            (Inst::Compare(predicate, ..), Inst::Compare(same, ..)) => predicate == same,
            (first, other) => matches!((first, other), (Inst::Select(..), Inst::Select(..))),
        };
        if !bundle.iter().all(is_alike) {
            return None;
        }
        let mut operands: [Bundle; 3] = Default::default();
        for &value in bundle {
            let mut bundles = operands.iter_mut();
            function.for_each_operand(value, |operand| bundles.next().into_iter().for_each(|it| it.push(operand)));
        }
        let has_one_type = |it: &Bundle| it.iter().all(|&operand| function.ty(operand) == function.ty(it[0]));
        operands.iter().all(has_one_type).then_some(operands)
    }

    /// Gives lanes at least as wide as `lane`.
    fn operation(&mut self, bundle: &Bundle, lane: Ty) -> Option<Value> {
        let Some([first, second, third]) = self.operands(bundle) else { return self.leaves.leaf(self, bundle, lane) };
        let ty = self.function().ty(bundle[0]);
        match self.function()[bundle[0]] {
            Inst::Unary(op, _) => self.unary(op, &first, ty, lane),
            Inst::Binary(op, ..) if op.is_shift() => self.shift(op, &first, &second, lane),
            Inst::Binary(op, ..) => self.binary(op, &first, &second, lane),
            Inst::Select(..) => {
                let (mask, yes, no) = (self.mask(&first)?, self.vector(&second, lane)?, self.vector(&third, lane)?);
                Some(self.lanes.select(mask, yes, no))
            }
            _ => {
                let (mask, [zero, one]) = (self.mask(bundle)?, [0, 1].map(|bit| self.lanes.constant(lane, |_| bit)));
                Some(self.lanes.select(mask, one, zero))
            }
        }
    }

    /// Where the bundle is not zero.
    pub fn mask(&mut self, bundle: &Bundle) -> Option<Mask> {
        let (predicate, left, right) = match (self.function()[bundle[0]], self.operands(bundle)) {
            (Inst::Compare(predicate, ..), Some([left, right, _])) => {
                (predicate, self.whole(&left)?, self.whole(&right)?)
            }
            _ => {
                let tested = self.whole(bundle)?;
                (Predicate::Ne, tested, self.lanes.constant(self.lanes.lane(tested), |_| 0))
            }
        };
        self.lanes.compare(predicate, left, right)
    }

    fn binary(&mut self, op: BinaryOp, left: &Bundle, right: &Bundle, lane: Ty) -> Option<Value> {
        let (op, lane) = match op {
            Add | Offset => (Add, lane),
            Sub | And | Or | Xor => (op, lane),
            Mul if lane < Ty::I64 => (op, lane.max(Ty::I16)),
            FloatAdd | FloatSub | FloatMul | FloatDiv if self.lanes.fills(lane) => (op, lane),
            _ => return None,
        };
        if lane > self.function().ty(left[0]) {
            return None;
        }
        let (left, right) = (self.vector(left, lane)?, self.vector(right, lane)?);
        Some(self.lanes.editor.binary(op, left, right))
    }

    fn shift(&mut self, op: BinaryOp, shifted: &Bundle, counts: &Bundle, lane: Ty) -> Option<Value> {
        let (ty, count) = (self.function().ty(shifted[0]), self.leaves.uniform(self, counts)?);
        let constant = self.function().as_int(count).and_then(|count| u32::try_from(count).ok());
        let constant = constant.filter(|count| (1..ty.bits()).contains(count));
        let needed = match (op, constant) {
            (ShiftLeft, Some(count)) => lane.bits().max(count + 1),
            (UnsignedShiftRight | SignedShiftRight, Some(count)) => (lane.bits() + count).min(ty.bits()),
            _ => ty.bits(),
        };
        let lane = Some(Ty::int(needed.next_power_of_two().max(16) / 8)).filter(|&lane| lane <= ty)?;
        let vector = self.vector(shifted, lane)?;
        match op {
            SignedShiftRight if lane == Ty::I64 => None,
            RotateLeft | RotateRight => {
                let up = if op == RotateLeft { constant? } else { ty.bits() - constant? };
                let high = self.lanes.shift(ShiftLeft, vector, up);
                let low = self.lanes.shift(UnsignedShiftRight, vector, ty.bits() - up);
                Some(self.lanes.editor.binary(Or, high, low))
            }
            _ => {
                let count = self.lanes.editor.resize(count, Ty::I32, ZeroExtend);
                Some(self.lanes.editor.binary(op, vector, count))
            }
        }
    }

    fn unary(&mut self, op: UnaryOp, operand: &Bundle, ty: Ty, lane: Ty) -> Option<Value> {
        let from = self.function().ty(operand[0]);
        let (source, result) = match op {
            Truncate | ZeroExtend | SignExtend => {
                let narrow = self.vector(operand, lane.min(from))?;
                return Some(self.lanes.resize(narrow, lane, op == SignExtend));
            }
            Bitcast => return self.whole(operand).map(|vector| self.lanes.cast(vector, ty)),
            FloatConvert => (self.whole(operand)?, ty),
            SignedToFloat | UnsignedToFloat if from < Ty::I32 || (from, op) == (Ty::I32, SignedToFloat) => {
                let narrow = self.whole(operand).filter(|_| self.lanes.fills(ty))?;
                (self.lanes.resize(narrow, Ty::I32, op == SignedToFloat), ty)
            }
            FloatToSigned | FloatToUnsigned if ty < Ty::I32 || (ty, op) == (Ty::I32, FloatToSigned) => {
                (self.whole(operand).filter(|_| self.lanes.fills(from))?, Ty::I32)
            }
            Neg | Not | FloatNeg | FloatAbs | Sqrt => {
                return self.vector(operand, lane).and_then(|vector| self.lanes.unary(op, vector));
            }
            _ => return None,
        };
        let op = match op {
            UnsignedToFloat => SignedToFloat,
            FloatToUnsigned => FloatToSigned,
            _ => op,
        };
        Some(self.lanes.editor.unary(op, result.vector(), source))
    }
}
