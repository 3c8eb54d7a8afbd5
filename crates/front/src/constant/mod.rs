//! Constants (C17 6.6). The builders here take operands that are checked and converted already, and give a constant
//! whenever the operands are constants, so that a constant expression is just a node that turned out to be one.

pub mod address;
pub mod float;
pub mod literal;

use std::cmp::Ordering;

use base::{Span, Warning};

use self::float::Real;
use crate::Result;
use crate::check::Checker;
use crate::check::report::Describe;
use crate::tree::{BinaryOp, Expr, ExprKind, LogicalOp, Node, NodeFlags, Relation, UnaryOp};
use crate::types::{Class, Type};
use crate::unit::Traits;

impl Relation {
    fn holds(self, ordering: Option<Ordering>) -> bool {
        let Some(ordering) = ordering else { return self == Relation::NotEqual };
        match self {
            Relation::Equal => ordering.is_eq(),
            Relation::NotEqual => ordering.is_ne(),
            Relation::Less => ordering.is_lt(),
            Relation::LessOrEqual => ordering.is_le(),
            Relation::Greater => ordering.is_gt(),
            Relation::GreaterOrEqual => ordering.is_ge(),
        }
    }
}

/// The mathematical result, wrapped to 128 bits, and whether it was wrapped. `None` if C leaves it undefined in a
/// way that the machine should show.
fn integer_arithmetic(op: BinaryOp, a: i128, b: i128, width: u32, signed: bool) -> Option<(i128, bool)> {
    let exact = |value| (value, false);
    let (unsigned_a, unsigned_b) = (a as u128, b as u128);
    Some(match op {
        BinaryOp::Add => a.overflowing_add(b),
        BinaryOp::Subtract => a.overflowing_sub(b),
        BinaryOp::Multiply => a.overflowing_mul(b),
        BinaryOp::Divide | BinaryOp::DivideExactly | BinaryOp::Remainder if b == 0 => return None,
        BinaryOp::Divide | BinaryOp::DivideExactly if signed => a.overflowing_div(b),
        BinaryOp::Divide | BinaryOp::DivideExactly => exact((unsigned_a / unsigned_b) as i128),
        BinaryOp::Remainder if signed => exact(a.wrapping_rem(b)),
        BinaryOp::Remainder => exact((unsigned_a % unsigned_b) as i128),
        BinaryOp::ShiftLeft | BinaryOp::ShiftRight if b < 0 => return None,
        BinaryOp::ShiftLeft | BinaryOp::ShiftRight if b >= width.into() => {
            exact(if op == BinaryOp::ShiftRight && signed { a >> 127 } else { 0 })
        }
        BinaryOp::ShiftLeft => exact(a << b),
        BinaryOp::ShiftRight if signed => exact(a >> b),
        BinaryOp::ShiftRight => exact((unsigned_a >> b) as i128),
        BinaryOp::And => exact(a & b),
        BinaryOp::Or => exact(a | b),
        BinaryOp::Xor => exact(a ^ b),
    })
}

/// The value that `width` bits hold.
pub fn wrap(value: i128, width: u32, signed: bool) -> i128 {
    let unused = 128 - width;
    if signed { value << unused >> unused } else { ((value << unused) as u128 >> unused) as i128 }
}

impl Checker<'_, '_> {
    /// Whether an integer or pointer type can hold `value`.
    pub fn fits(&self, value: i128, ty: Type) -> bool {
        wrap(value, self.types().width(ty), self.types().is(ty, Class::SIGNED)) == value
    }

    /// An integer or pointer constant, wrapped to its type.
    #[inline]
    pub fn int(&mut self, value: i128, ty: Type, span: Span) -> Expr {
        let (width, signed) = (self.types().width(ty), self.types().is(ty, Class::SIGNED));
        let kind = if width <= 64 {
            let (value, unused) = (value as i64, 64 - width);
            ExprKind::Int(if signed { value << unused >> unused } else { ((value << unused) as u64 >> unused) as i64 })
        } else {
            ExprKind::WideInt(self.body.wides.push(wrap(value, width, signed) as u128))
        };
        self.node(kind, ty, span)
    }

    pub fn float(&mut self, value: Real, ty: Type, span: Span) -> Expr {
        let bits = self.body.wides.push(value.bits);
        self.node(ExprKind::Float(bits), ty, span)
    }

    pub fn size_constant(&mut self, size: u64, span: Span) -> Expr {
        self.int(size.into(), self.types().size_t, span)
    }

    /// A small whole number in any arithmetic or pointer type.
    pub fn number(&mut self, value: i128, ty: Type, span: Span) -> Expr {
        let number = self.int(value, Type::INT, span);
        self.convert(number, ty)
    }

    pub fn real(&self, expr: Expr) -> Option<Real> {
        let ExprKind::Float(bits) = self[expr].kind else { return None };
        Some(Real { format: self.types().float_format(self[expr].ty), bits: self.body.wides[bits] })
    }

    #[inline]
    pub fn is_scalar_constant(&self, expr: Expr) -> bool {
        matches!(self[expr].kind, ExprKind::Int(_) | ExprKind::WideInt(_) | ExprKind::Float(_))
    }

    pub fn is_constant(&self, expr: Expr) -> bool {
        match self[expr].kind {
            ExprKind::Pair(real, imaginary) => self.is_scalar_constant(real) && self.is_scalar_constant(imaginary),
            _ => self.is_scalar_constant(expr),
        }
    }

    /// Whether a scalar is known to be other than zero.
    #[inline]
    pub fn truth(&self, expr: Expr) -> Option<bool> {
        match self[expr].kind {
            ExprKind::Int(value) => Some(value != 0),
            ExprKind::WideInt(wide) => Some(self.body.wides[wide] != 0),
            ExprKind::Float(_) => self.real(expr).map(|real| !real.is_zero()),
            ExprKind::AddressOf(object) => match self[object].kind {
                ExprKind::String(_) => Some(true),
                // Until it is defined, a later declaration could make it weak.
                ExprKind::Global(entity) => {
                    let info = &self.unit.entities[entity];
                    (info.has(Traits::DEFINED | Traits::TENTATIVE) && !info.has(Traits::WEAK)).then_some(true)
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// Passes on to a constant whether its operands made it less than an integer constant expression.
    #[inline]
    pub fn made_from(&mut self, constant: Expr, operands: &[Expr]) -> Expr {
        let is_loose = |&operand: &Expr| {
            !self.is_scalar_constant(operand)
                || self[operand].has(NodeFlags::FOLDED)
                || !self[operand].is(Class::INTEGER)
        };
        if operands.iter().any(is_loose) {
            self[constant].flags |= NodeFlags::FOLDED;
        }
        constant
    }

    /// The value of an integer constant expression; `what` names its role for a message.
    pub fn integer_constant(&mut self, expr: Expr, what: impl Describe) -> Result<i128> {
        let expr = self.value(expr)?;
        let node = self[expr];
        match self.body.integer(expr) {
            Some(value) if node.is(Class::INTEGER) => {
                if node.has(NodeFlags::FOLDED) {
                    self.pedantic(node.span, ("{} is not an integer constant expression", what));
                }
                Ok(value)
            }
            _ if matches!(node.kind, ExprKind::Local(_) | ExprKind::Global(_)) && node.ty.is_const() => {
                let help = "in C a 'const' variable is not a constant; use an 'enum' or a '#define'";
                Err(self.error_with_help(node.span, ("{} is not an integer constant", what), help))
            }
            _ => Err(self.error(node.span, ("{} is not an integer constant", what))),
        }
    }

    /// C17 6.3.2.3p3.
    pub fn is_null_pointer_constant(&self, expr: Expr) -> bool {
        let node = &self[expr];
        let has_right_type = node.is(Class::INTEGER) || node.ty == self.known.void_pointer;
        node.ty.unqualified() == Type::NULLPTR
            || self.body.integer(expr) == Some(0) && has_right_type && !node.has(NodeFlags::FOLDED)
    }

    /// Converts a scalar constant to a real or pointer type.
    pub fn convert_constant(&mut self, expr: Expr, ty: Type) -> Expr {
        let Node { span, flags, class: from, .. } = self[expr];
        let to = self.types().class(ty);
        let converted = if to.contains(Class::BOOL) {
            self.int((self.truth(expr) == Some(true)).into(), ty, span)
        } else if let Some(real) = self.real(expr) {
            self.convert_real(real, ty, span)
        } else {
            let value = self.body.integer(expr).unwrap_or_default();
            if to.contains(Class::FLOAT) {
                self.float(
                    Real::from_integer(self.types().float_format(ty), value, from.contains(Class::SIGNED)),
                    ty,
                    span,
                )
            } else {
                self.int(value, ty, span)
            }
        };
        let is_loose = flags.contains(NodeFlags::FOLDED) || from.contains(Class::POINTER) || to.contains(Class::FLOAT);
        self[converted].flags = flags & (NodeFlags::COMPARISON | NodeFlags::PARENTHESIZED);
        self[converted].flags.set(NodeFlags::FOLDED, is_loose);
        converted
    }

    #[inline(never)]
    fn convert_real(&mut self, real: Real, ty: Type, span: Span) -> Expr {
        if self.types().is(ty, Class::FLOAT) {
            return self.float(real.convert(self.types().float_format(ty)), ty, span);
        }
        let (value, _) = real.to_integer(self.types().width(ty), self.types().is(ty, Class::SIGNED));
        self.int(value, ty, span)
    }

    pub fn build_unary(&mut self, op: UnaryOp, operand: Expr, span: Span) -> Expr {
        let ty = self[operand].ty.unqualified();
        let constant = if let Some(value) = self.body.integer(operand) {
            match op {
                UnaryOp::Negate => self.checked_int(value.overflowing_neg(), ty, span),
                UnaryOp::Complement => self.int(!value, ty, span),
            }
        } else if let Some(real) = self.real(operand) {
            self.float(real.with_sign(!real.is_negative()), ty, span)
        } else {
            return self.node(ExprKind::Unary(op, operand), ty, span);
        };
        self.made_from(constant, &[operand])
    }

    fn checked_int(&mut self, (value, wrapped): (i128, bool), ty: Type, span: Span) -> Expr {
        let constant = self.int(value, ty, span);
        if self[constant].is(Class::SIGNED)
            && (wrapped || self.body.integer(constant) != Some(value))
            && self.unevaluated == 0
        {
            let result = self.body.integer(constant).unwrap_or_default();
            self.warn(Warning::Overflow, span, ("integer overflow in expression of type {} results in {}", ty, result));
            self[constant].flags |= NodeFlags::FOLDED;
        }
        constant
    }

    #[inline]
    pub fn build_binary(&mut self, op: BinaryOp, left: Expr, right: Expr, span: Span) -> Expr {
        if self.is_scalar_constant(left)
            && let Some(constant) = self.fold_binary(op, left, right, span)
        {
            return self.made_from(constant, &[left, right]);
        }
        self.node(ExprKind::Binary(op, left, right), self[left].ty.unqualified(), span)
    }

    #[inline(never)]
    fn fold_binary(&mut self, op: BinaryOp, left: Expr, right: Expr, span: Span) -> Option<Expr> {
        let ty = self[left].ty.unqualified();
        let Some(a) = self.body.integer(left) else {
            let (result, raises) = self.real(left)?.arithmetic(op, self.real(right)?);
            // A program may divide by zero in order to raise the exception.
            return (!raises || self.function.needs_constants()).then(|| self.float(result, ty, span));
        };
        let b = self.body.integer(right)?;
        let result = integer_arithmetic(op, a, b, self.types().width(ty), self[left].is(Class::SIGNED))?;
        Some(if op.is_shift() { self.int(result.0, ty, span) } else { self.checked_int(result, ty, span) })
    }

    #[inline]
    pub fn build_compare(&mut self, relation: Relation, left: Expr, right: Expr, span: Span) -> Expr {
        if self.is_scalar_constant(left) && self.is_scalar_constant(right) {
            let constant = self.int(relation.holds(self.order(left, right)).into(), Type::INT, span);
            self[constant].flags |= NodeFlags::COMPARISON;
            return self.made_from(constant, &[left, right]);
        }
        self.node(ExprKind::Compare(relation, left, right), Type::INT, span)
    }

    fn order(&self, left: Expr, right: Expr) -> Option<Ordering> {
        match (self.body.integer(left), self.body.integer(right)) {
            (Some(a), Some(b)) if self[left].is(Class::SIGNED) => Some(a.cmp(&b)),
            (Some(a), Some(b)) => Some((a as u128).cmp(&(b as u128))),
            _ => self.real(left)?.compare(self.real(right)?),
        }
    }

    pub fn build_not(&mut self, operand: Expr, span: Span) -> Expr {
        let Some(truth) = self.truth(operand) else { return self.node(ExprKind::Not(operand), Type::INT, span) };
        let constant = self.int((!truth).into(), Type::INT, span);
        self.made_from(constant, &[operand])
    }

    pub fn build_logical(&mut self, op: LogicalOp, left: Expr, right: Expr, span: Span) -> Expr {
        let decides = op == LogicalOp::Or;
        let truth = self.truth(left).and_then(|first| if first == decides { Some(first) } else { self.truth(right) });
        let Some(truth) = truth else { return self.node(ExprKind::Logical(op, left, right), Type::INT, span) };
        let constant = self.int(truth.into(), Type::INT, span);
        let is_unevaluated_arithmetic =
            matches!(self[right].kind, ExprKind::Binary(_, a, _) if self.is_scalar_constant(a));
        self.made_from(constant, &[left, if is_unevaluated_arithmetic { left } else { right }])
    }

    /// Both results have been converted to `ty`.
    pub fn build_conditional(&mut self, condition: Expr, then: Expr, otherwise: Expr, ty: Type, span: Span) -> Expr {
        let Some(truth) = self.truth(condition) else {
            return self.node(ExprKind::Conditional(condition, then, otherwise), ty, span);
        };
        let chosen = if truth { then } else { otherwise };
        if !self.is_constant(chosen) {
            return self.node(ExprKind::Convert(chosen), ty, span);
        }
        let constant = self.node(self[chosen].kind, ty, span);
        self.made_from(constant, &[condition, chosen])
    }

    /// `pointer + index * scale`, for an index of type `ptrdiff_t`.
    #[inline]
    pub fn build_offset(&mut self, pointer: Expr, index: Expr, scale: u32, span: Span) -> Expr {
        let ty = self[pointer].ty.unqualified();
        if let (ExprKind::Int(address), ExprKind::Int(index)) = (self[pointer].kind, self[index].kind) {
            let constant = self.int(address.wrapping_add(index.wrapping_mul(scale.into())).into(), ty, span);
            return self.made_from(constant, &[pointer]);
        }
        self.node(ExprKind::Offset { pointer, index, scale }, ty, span)
    }
}
