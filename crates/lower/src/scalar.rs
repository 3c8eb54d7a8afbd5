//! Expressions whose value is one IR value: arithmetic, conversions and assignments.

use base::Span;
use front::tree::{self, Expr, ExprKind, Node, Relation};
use front::types::{Class, Type};
use ir::{AtomicOp, BinaryOp, Inst, Order, Predicate, Ty, UnaryOp, Value, Wrap};

use crate::function::{Lowerer, Scratch};
use crate::place::Scalar;

/// Left operands nested deeper than this are walked with a stack of our own.
const MAX_RECURSION: u32 = 32;

/// `target op= operand`, with the operand evaluated.
#[derive(Clone, Copy)]
struct Update {
    op: tree::BinaryOp,
    operand: Value,
    /// The type in which the operation is done.
    ty: Type,
    scale: u32,
}

impl Lowerer<'_, '_> {
    /// Evaluates an expression of real or pointer type. This only dispatches, so that it needs no frame.
    pub fn value(&mut self, expr: Expr) -> Value {
        use ExprKind::*;
        let node = self.node(expr);
        match node.kind {
            Int(number) => self.constant(Ty::int(node.size.into()), number),
            Local(_) | Member(..) | Deref(_) | Global(_) | Part(..) | CompoundLiteral(..) => self.read(expr),
            Convert(first) | Binary(_, first, _) | Compare(_, first, _) | Offset { pointer: first, .. } => {
                self.operator(expr, first)
            }
            Call(..) => self.scalar_call(expr),
            _ => self.computed_value(expr),
        }
    }

    #[inline(never)]
    fn constant(&mut self, ty: Ty, number: i64) -> Value {
        let Scratch { builder, small_constants, .. } = self.scratch;
        match small_constants[ty as usize].get_mut(number as usize) {
            Some(known) => *known.get_or_insert_with(|| builder.int(ty, number)),
            None => builder.int(ty, number),
        }
    }

    #[inline(never)]
    fn operator(&mut self, expr: Expr, first: Expr) -> Value {
        if self.depth >= MAX_RECURSION {
            return self.long_chain(expr);
        }
        self.depth += 1;
        let first = self.value(first);
        self.depth -= 1;
        self.finish_operator(self.node(expr), first)
    }

    #[inline(never)]
    fn computed_value(&mut self, expr: Expr) -> Value {
        let node = self.node(expr);
        match node.kind {
            ExprKind::AddressOf(object) => {
                let place = self.place(object);
                self.address_of(place)
            }
            ExprKind::Assign(target, value) => self.assign(target, value, node.span, true),
            ExprKind::Modify { .. } => self.modify(node, true),
            ExprKind::WideInt(wide) | ExprKind::Float(wide) => {
                let (ty, bits) = (self.ty(node.ty), self.body.wides[wide]);
                self.builder().function.constant(ty, bits)
            }
            ExprKind::Unary(op, operand) => {
                let operand = self.value(operand);
                self.unary(op, operand, node.ty)
            }
            ExprKind::Not(operand) => {
                let (operand, ty) = (self.value(operand), self.ty(node.ty));
                self.compare_with_zero(Relation::Equal, operand, ty)
            }
            ExprKind::Logical(..) => self.logical_value(expr),
            ExprKind::Conditional(condition, then, otherwise) => self.conditional_value(condition, then, otherwise),
            ExprKind::Comma(left, right) => {
                self.effects(left);
                self.value(right)
            }
            ExprKind::Reinterpret(operand) => {
                let (place, ty) = (self.place(operand), self.ty(node.ty));
                self.builder().load(ty, place.address, place.offset(), place.access())
            }
            ExprKind::Intrinsic(intrinsic, arguments) => self
                .intrinsic(intrinsic, &self.body.arguments[arguments], node)
                .expect("an intrinsic that is not void has a value"),
            ExprKind::Statements(list) => self.statement_expression(list, Self::value),
            _ => unreachable!("{node:?} is not a scalar"),
        }
    }

    #[cold]
    fn long_chain(&mut self, mut expr: Expr) -> Value {
        let mark = self.scratch.spine.len();
        while let ExprKind::Convert(first)
        | ExprKind::Binary(_, first, _)
        | ExprKind::Compare(_, first, _)
        | ExprKind::Offset { pointer: first, .. } = self.node(expr).kind
        {
            self.scratch.spine.push(expr);
            expr = first;
        }
        let mut value = self.value(expr);
        while let Some(operator) = self.next_on_spine(mark) {
            value = self.finish_operator(self.node(operator), value);
        }
        value
    }

    #[inline]
    pub fn next_on_spine(&mut self, mark: usize) -> Option<Expr> {
        if self.scratch.spine.len() > mark { self.scratch.spine.pop() } else { None }
    }

    /// Applies an operator whose first operand has been evaluated.
    #[inline(always)]
    fn finish_operator(&mut self, node: &Node, first: Value) -> Value {
        match node.kind {
            ExprKind::Convert(operand) => match self.node(operand).class {
                source if Self::is_resizing(source, node.class) => {
                    self.resize(first, Ty::int(node.size.into()), source.contains(Class::SIGNED))
                }
                source => self.unusual_conversion(first, source, node.ty),
            },
            ExprKind::Binary(op, _, right) => {
                let right = self.value(right);
                self.at(node.span);
                self.arithmetic(op, first, right, node.ty)
            }
            ExprKind::Compare(relation, _, right) => {
                let (class, right, ty) = (self.node(right).class, self.value(right), Ty::int(node.size.into()));
                self.at(node.span);
                self.compare(relation, first, right, class, ty)
            }
            ExprKind::Offset { index, scale, .. } => {
                let index = self.value(index);
                self.step_pointer(first, index, scale)
            }
            _ => unreachable!("{node:?} has no first operand"),
        }
    }

    /// Evaluates an expression of any type for its side effects.
    pub fn effects(&mut self, expr: Expr) {
        let node = self.node(expr);
        match node.kind {
            ExprKind::Assign(target, value) if node.is(Class::REAL | Class::POINTER) => {
                _ = self.assign(target, value, node.span, false)
            }
            ExprKind::Call(..) => _ = self.call(expr, None, false),
            ExprKind::Modify { .. } => _ = self.modify(node, false),
            ExprKind::Convert(operand) | ExprKind::Not(operand) => self.effects(operand),
            ExprKind::Int(_) | ExprKind::WideInt(_) | ExprKind::Float(_) | ExprKind::String(_) => {}
            ExprKind::Local(_) | ExprKind::Global(_) if !node.ty.is_volatile() => {}
            ExprKind::Comma(..) => self.sequence(expr),
            ExprKind::Logical(..) | ExprKind::Conditional(..) => self.conditional_effects(expr),
            ExprKind::Statements(list) => self.statements(list),
            ExprKind::Intrinsic(intrinsic, arguments) if node.is(Class::VOID) => {
                _ = self.intrinsic(intrinsic, &self.body.arguments[arguments], node)
            }
            ExprKind::Deref(_) | ExprKind::Member(..) if !node.ty.is_volatile() => _ = self.place(expr),
            _ if node.is(Class::REAL | Class::POINTER) => _ = self.value(expr),
            _ => _ = self.place(expr),
        }
    }

    #[inline(never)]
    fn sequence(&mut self, mut expr: Expr) {
        let mark = self.scratch.spine.len();
        while let ExprKind::Comma(left, right) = self.node(expr).kind {
            self.scratch.spine.push(right);
            expr = left;
        }
        self.effects(expr);
        while let Some(next) = self.next_on_spine(mark) {
            self.effects(next);
        }
    }

    /// The result is right only if it `is_used`.
    #[inline(never)]
    fn assign(&mut self, target: Expr, value: Expr, span: Span, is_used: bool) -> Value {
        let (node, value) = (self.node(target), self.value(value));
        if Self::is_plain(node) {
            let place = self.place(target);
            let access = self.access(node, place);
            self.at(span);
            self.builder().store(place.address, place.offset(), value, access);
            return value;
        }
        let scalar = self.scalar(target);
        self.at(span);
        self.store(scalar, value);
        if is_used { self.stored_value(scalar, value) } else { value }
    }

    /// The result is right only if it `is_used`.
    #[inline(never)]
    fn modify(&mut self, node: &Node, is_used: bool) -> Value {
        let ExprKind::Modify { op, target, value, scale, gives_old } = node.kind else {
            unreachable!("{node:?} modifies nothing")
        };
        let update = Update { op, operand: self.value(value), ty: self.node(value).ty, scale };
        let scalar = self.scalar(target);
        self.at(node.span);
        let (old, new) = if scalar.ty.is_atomic() {
            self.modify_atomically(scalar, update)
        } else {
            let old = self.load(scalar);
            let new = self.updated(old, scalar.ty, update);
            self.store(scalar, new);
            (old, new)
        };
        if gives_old || !is_used { old } else { self.stored_value(scalar, new) }
    }

    #[inline]
    fn updated(&mut self, old: Value, ty: Type, update: Update) -> Value {
        if self.types.is(ty, Class::POINTER) {
            return self.step_pointer(old, update.operand, update.scale);
        } else if ty.unqualified() == update.ty.unqualified() {
            return self.arithmetic(update.op, old, update.operand, ty);
        }
        let left = self.convert(old, ty, update.ty);
        let result = self.arithmetic(update.op, left, update.operand, update.ty);
        self.convert(result, update.ty, ty)
    }

    /// C17 6.5.16.2p3. Gives the old and the new value. Atomic arithmetic wraps around (7.17.7.5p3).
    #[cold]
    fn modify_atomically(&mut self, scalar: Scalar, update: Update) -> (Value, Value) {
        let (address, word, ty) = (self.address_of(scalar.place), self.atomic_word(scalar.ty), self.ty(scalar.ty));
        let classes = self.types.class(scalar.ty) | self.types.class(update.ty);
        let is_addition = matches!(update.op, tree::BinaryOp::Add | tree::BinaryOp::Subtract);
        if is_addition && !classes.intersects(Class::FLOAT | Class::BOOL | Class::BIT_PRECISE) {
            let amount = if classes.contains(Class::POINTER) {
                self.scaled(update.operand, update.scale)
            } else {
                update.operand
            };
            let amount = if update.op == tree::BinaryOp::Add {
                amount
            } else {
                self.scratch.builder.unary(UnaryOp::Neg, self.ty_of(amount), amount)
            };
            let value = self.resize(amount, word, true);
            let old =
                self.builder().push(Inst::Atomic { op: AtomicOp::Add, address, value, order: Order::Sequential }, word);
            return (old, self.builder().binary(BinaryOp::Add, old, value));
        }
        let (old, new) = self.compare_swap_loop(address, word, Order::Sequential, |lowerer, old| {
            let old = lowerer.bitcast(old, ty);
            let new = lowerer.updated(old, scalar.ty, update);
            lowerer.bitcast(new, word)
        });
        (self.bitcast(old, ty), self.bitcast(new, ty))
    }

    fn scaled(&mut self, index: Value, scale: u32) -> Value {
        let pointer = self.pointer;
        let (op, operand) = match self.builder().function.as_int(index) {
            Some(index) => return self.builder().int(pointer, index.wrapping_mul(scale.into())),
            None if scale == 1 => return index,
            None if scale.is_power_of_two() => (BinaryOp::ShiftLeft, scale.ilog2()),
            None => (BinaryOp::Mul, scale),
        };
        self.builder().binary_int(op, index, operand.into())
    }

    #[inline]
    pub fn step_pointer(&mut self, pointer: Value, index: Value, scale: u32) -> Value {
        if let Some(index) = self.builder().function.as_int(index) {
            return self.builder().offset(pointer, index.wrapping_mul(scale.into()));
        }
        let bytes = self.scaled(index, scale);
        self.builder().binary(BinaryOp::Offset, pointer, bytes)
    }

    pub fn unary(&mut self, op: tree::UnaryOp, operand: Value, ty: Type) -> Value {
        let op = match op {
            _ if self.types.is(ty, Class::FLOAT) => UnaryOp::FloatNeg,
            tree::UnaryOp::Negate => UnaryOp::Neg,
            tree::UnaryOp::Complement => UnaryOp::Not,
        };
        let result = self.scratch.builder.unary(op, self.ty_of(operand), operand);
        self.normalize(result, ty)
    }

    #[inline]
    pub fn arithmetic(&mut self, op: tree::BinaryOp, left: Value, right: Value, ty: Type) -> Value {
        let (class, value_ty) = (self.types.class(ty), self.ty_of(left));
        let (op, may_assume) = operation(op, class);
        if value_ty < Ty::I32 || class.contains(Class::BIT_PRECISE) {
            return self.narrow_arithmetic(op, left, right, ty);
        }
        let assumes = may_assume && (op.is_division() || !self.wraps);
        self.builder().push(Inst::Binary(op, if assumes { Wrap::Never } else { Wrap::Around }, left, right), value_ty)
    }

    /// For the types that escape the integer promotions: bit-precise integers, and the elements of vectors.
    #[inline(never)]
    pub fn narrow_arithmetic(&mut self, op: BinaryOp, left: Value, right: Value, ty: Type) -> Value {
        let (signed, narrow) = (self.types.is(ty, Class::SIGNED), self.ty_of(left));
        let [left, right] = [left, right].map(|operand| self.resize(operand, narrow.max(Ty::I32), signed));
        let result = self.builder().binary(op, left, right);
        let result = self.resize(result, narrow, signed);
        self.normalize(result, ty)
    }

    /// Compares two values of a type in `class`, and gives 1 or 0 of type `ty`.
    #[inline]
    pub fn compare(&mut self, relation: Relation, left: Value, right: Value, class: Class, ty: Ty) -> Value {
        use Predicate::*;
        let predicates = match class.contains(Class::FLOAT) {
            true => [FloatEq, FloatNe, FloatLt, FloatLe, FloatLt, FloatLe],
            false if class.contains(Class::SIGNED) => [Eq, Ne, SignedLt, SignedLe, SignedGt, SignedGe],
            false => [Eq, Ne, UnsignedLt, UnsignedLe, UnsignedGt, UnsignedGe],
        };
        let is_swapped =
            class.contains(Class::FLOAT) && matches!(relation, Relation::Greater | Relation::GreaterOrEqual);
        let (left, right) = if is_swapped { (right, left) } else { (left, right) };
        self.builder().compare(predicates[relation as usize], ty, left, right)
    }

    pub fn compare_with_zero(&mut self, relation: Relation, value: Value, ty: Ty) -> Value {
        let value_ty = self.ty_of(value);
        let zero = self.builder().function.constant(value_ty, 0);
        self.compare(relation, value, zero, if value_ty.is_float() { Class::FLOAT } else { Class::INTEGER }, ty)
    }

    /// Truncates or extends an integer.
    #[inline]
    pub fn resize(&mut self, value: Value, to: Ty, signed: bool) -> Value {
        let from = self.ty_of(value);
        if from == to {
            return value;
        } else if let Some(number) = self.builder().function.as_int(value).filter(|_| to.is_narrow_int()) {
            return self.builder().int(to, if signed { number } else { from.unsigned(number) as i64 });
        }
        let op = match to < from {
            true => UnaryOp::Truncate,
            false if signed => UnaryOp::SignExtend,
            false => UnaryOp::ZeroExtend,
        };
        self.builder().unary(op, to, value)
    }

    /// Extends a bit-precise integer through the rest of its bytes.
    #[inline]
    pub fn normalize(&mut self, value: Value, ty: Type) -> Value {
        if !self.types.is(ty, Class::BIT_PRECISE) {
            return value;
        }
        self.extract_bits(value, 0, self.types.width(ty), self.types.is(ty, Class::SIGNED))
    }

    #[inline(always)]
    fn is_resizing(source: Class, target: Class) -> bool {
        !source.contains(Class::FLOAT) && !target.intersects(Class::FLOAT | Class::BOOL | Class::BIT_PRECISE)
    }

    /// Converts between real and pointer types.
    #[inline]
    pub fn convert(&mut self, value: Value, from: Type, to: Type) -> Value {
        let (source, target) = (self.types.class(from), self.types.class(to));
        if !Self::is_resizing(source, target) {
            return self.unusual_conversion(value, source, to);
        }
        self.resize(value, Ty::int(self.types.size(to) as u32), source.contains(Class::SIGNED))
    }

    #[inline(never)]
    fn unusual_conversion(&mut self, value: Value, source: Class, to: Type) -> Value {
        let (target, from, ty) = (self.types.class(to), self.ty_of(value), self.ty(to));
        let signed = source.contains(Class::SIGNED);
        let converted = match (from.is_float(), ty.is_float()) {
            _ if (source & target).contains(Class::BOOL) => value,
            _ if target.contains(Class::BOOL) => self.compare_with_zero(Relation::NotEqual, value, ty),
            (true, true) if from == ty => value,
            (true, true) => self.builder().unary(UnaryOp::FloatConvert, ty, value),
            (true, false) => {
                let op = if target.contains(Class::SIGNED) || ty < Ty::I32 {
                    UnaryOp::FloatToSigned
                } else {
                    UnaryOp::FloatToUnsigned
                };
                let integer = self.builder().unary(op, ty.max(Ty::I32), value);
                self.resize(integer, ty, false)
            }
            (false, true) => {
                let op = if signed || from < Ty::I32 { UnaryOp::SignedToFloat } else { UnaryOp::UnsignedToFloat };
                let integer = self.resize(value, from.max(Ty::I32), signed);
                self.builder().unary(op, ty, integer)
            }
            (false, false) => self.resize(value, ty, signed),
        };
        self.normalize(converted, to)
    }
}

/// The instruction for an operator on a type in `class`, and whether C rules out overflow or a remainder.
#[inline]
pub fn operation(op: tree::BinaryOp, class: Class) -> (BinaryOp, bool) {
    use tree::BinaryOp as Op;
    let (float, signed) = (class.contains(Class::FLOAT), class.contains(Class::SIGNED));
    match op {
        Op::Add if float => (BinaryOp::FloatAdd, false),
        Op::Subtract if float => (BinaryOp::FloatSub, false),
        Op::Multiply if float => (BinaryOp::FloatMul, false),
        Op::Divide if float => (BinaryOp::FloatDiv, false),
        Op::Add => (BinaryOp::Add, signed),
        Op::Subtract => (BinaryOp::Sub, signed),
        Op::Multiply => (BinaryOp::Mul, signed),
        Op::Divide => (if signed { BinaryOp::SignedDiv } else { BinaryOp::UnsignedDiv }, false),
        Op::DivideExactly => (BinaryOp::SignedDiv, true),
        Op::Remainder => (if signed { BinaryOp::SignedRem } else { BinaryOp::UnsignedRem }, false),
        Op::ShiftLeft => (BinaryOp::ShiftLeft, false),
        Op::ShiftRight => (if signed { BinaryOp::SignedShiftRight } else { BinaryOp::UnsignedShiftRight }, false),
        Op::And => (BinaryOp::And, false),
        Op::Or => (BinaryOp::Or, false),
        Op::Xor => (BinaryOp::Xor, false),
    }
}
