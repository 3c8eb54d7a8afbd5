//! Complex arithmetic, spelled out on the real and imaginary parts so that later stages need not know it.

use base::Span;

use super::Checker;
use crate::Result;
use crate::tree::{BinaryOp, Expr, ExprKind, LogicalOp, Node, NodeFlags, Part, Relation, UnaryOp};
use crate::types::{Class, Type};

/// The two parts of an operand, each safe to use many times. A real operand has no imaginary part, which differs
/// from having a zero one where signs and infinities are concerned (C17 G.5.1).
type Parts = (Expr, Option<Expr>);

impl Checker<'_, '_> {
    pub fn pair(&mut self, real: Expr, imaginary: Expr, span: Span) -> Expr {
        let ty = self.unit.types.complex_of(self[real].ty);
        self.node(ExprKind::Pair(real, imaginary), ty, span)
    }

    /// A constant with the suffix `i`.
    pub fn imaginary(&mut self, constant: Expr) -> Expr {
        let Node { ty, span, .. } = self[constant];
        self.pedantic(span, "imaginary constants are a GNU extension");
        let zero = self.number(0, ty, span);
        self.pair(zero, constant, span)
    }

    /// `__real__` and `__imag__`.
    pub fn complex_part(&mut self, part: Part, operand: Expr, span: Span) -> Result<Expr> {
        let Node { ty, class, kind, flags, .. } = self[operand];
        Ok(match (kind, part) {
            _ if !class.intersects(Class::ARITHMETIC) => {
                return Err(self.error(span, ("{} has no real and imaginary parts", ty)));
            }
            (ExprKind::Pair(real, _), Part::Real) if self.is_constant(operand) => real,
            (ExprKind::Pair(_, imaginary), Part::Imaginary) if self.is_constant(operand) => imaginary,
            _ if class.contains(Class::COMPLEX) => {
                let part_type = self.types().inner(ty).with(ty.qualifiers());
                self.node_with(ExprKind::Part(operand, part), part_type, flags & NodeFlags::LVALUE, span)
            }
            (_, Part::Real) => operand,
            (_, Part::Imaginary) => {
                let zero = self.number(0, ty, span);
                self.after(Some(operand).filter(|&operand| !self.is_constant(operand)), zero)
            }
        })
    }

    /// Takes an operand apart, with the parts converted to `part_type`.
    fn parts(&mut self, operand: Expr, part_type: Type, setup: &mut Option<Expr>) -> Parts {
        let Node { ty, class, span, kind, .. } = self[operand];
        let (real, imaginary) = match kind {
            _ if !class.contains(Class::COMPLEX) => (self.save(operand, setup), None),
            ExprKind::Pair(real, imaginary) => (self.save(real, setup), Some(self.save(imaginary, setup))),
            _ => {
                let (whole, stored) = (self.save(operand, setup), self.types().inner(ty));
                let real = self.lvalue(ExprKind::Part(whole, Part::Real), stored, span);
                (real, Some(self.lvalue(ExprKind::Part(whole, Part::Imaginary), stored, span)))
            }
        };
        (self.convert(real, part_type), imaginary.map(|imaginary| self.convert(imaginary, part_type)))
    }

    fn both_parts(&mut self, (real, imaginary): Parts) -> (Expr, Expr) {
        (real, imaginary.unwrap_or_else(|| self.number(0, self[real].ty, self[real].span)))
    }

    /// C17 6.3.1.6 and 6.3.1.7.
    pub(super) fn convert_complex(&mut self, operand: Expr, ty: Type) -> Expr {
        let span = self[operand].span;
        if self.types().is(ty, Class::BOOL) {
            let zero = self.int(0, Type::INT, span);
            let truth = self.complex_equality(Relation::NotEqual, operand, zero, span);
            return self.convert(truth, ty);
        }
        let mut setup = None;
        let parts = self.parts(operand, self.types().real_part(ty), &mut setup);
        let (real, imaginary) = self.both_parts(parts);
        let result = if self.types().is(ty, Class::COMPLEX) {
            self.node(ExprKind::Pair(real, imaginary), ty, span)
        } else {
            real
        };
        self.after(setup, result)
    }

    /// `~` gives the conjugate, as in GNU C.
    pub fn complex_unary(&mut self, op: UnaryOp, operand: Expr, span: Span) -> Expr {
        let (ty, mut setup) = (self[operand].ty.unqualified(), None);
        let part_type = self.types().inner(ty);
        let parts = self.parts(operand, self.types().promote(part_type), &mut setup);
        let (real, imaginary) = self.both_parts(parts);
        let real = if op == UnaryOp::Negate { self.build_unary(UnaryOp::Negate, real, span) } else { real };
        let imaginary = self.build_unary(UnaryOp::Negate, imaginary, span);
        let pair = ExprKind::Pair(self.convert(real, part_type), self.convert(imaginary, part_type));
        let result = self.node(pair, ty, span);
        self.after(setup, result)
    }

    /// The parts of two operands in their common real type.
    fn common_parts(&mut self, left: Expr, right: Expr, setup: &mut Option<Expr>) -> (Parts, Parts) {
        let common = self.common_type(left, right);
        let part_type = self.types().promote(self.types().real_part(common));
        (self.parts(left, part_type, setup), self.parts(right, part_type, setup))
    }

    pub(super) fn complex_equality(&mut self, relation: Relation, left: Expr, right: Expr, span: Span) -> Expr {
        let mut setup = None;
        let (left, right) = self.common_parts(left, right, &mut setup);
        let ((a, b), (c, d)) = (self.both_parts(left), self.both_parts(right));
        let (real, imaginary) = (self.build_compare(relation, a, c, span), self.build_compare(relation, b, d, span));
        let op = if relation == Relation::Equal { LogicalOp::And } else { LogicalOp::Or };
        let result = self.build_logical(op, real, imaginary, span);
        self.after(setup, result)
    }

    pub(super) fn complex_binary(&mut self, op: BinaryOp, left: Expr, right: Expr, span: Span) -> Expr {
        let mut setup = None;
        let ((a, b), (c, d)) = self.common_parts(left, right, &mut setup);
        let imaginary = match (op, b, d) {
            (BinaryOp::Add | BinaryOp::Subtract, Some(b), Some(d)) => self.build_binary(op, b, d, span),
            (BinaryOp::Add | BinaryOp::Subtract, Some(only), None) | (BinaryOp::Add, None, Some(only)) => only,
            (BinaryOp::Subtract, None, Some(d)) => self.build_unary(UnaryOp::Negate, d, span),
            (_, Some(b), None) => self.build_binary(op, b, c, span),
            (BinaryOp::Multiply, None, Some(d)) => self.build_binary(op, a, d, span),
            _ => {
                let ((a, b), (c, d)) = (self.both_parts((a, b)), self.both_parts((c, d)));
                let result = self.complex_product(op, [a, b, c, d], &mut setup, span);
                return self.after(setup, result);
            }
        };
        let real = self.build_binary(op, a, c, span);
        let result = self.pair(real, imaginary, span);
        self.after(setup, result)
    }

    /// `(a + bi) * (c + di)` or `(a + bi) / (c + di)`. The runtime divides floating numbers, to avoid overflow, and
    /// repeats a multiplication that gave a NaN, to recover infinities (C17 G.5.1).
    fn complex_product(&mut self, op: BinaryOp, parts: [Expr; 4], setup: &mut Option<Expr>, span: Span) -> Expr {
        let [a, b, c, d] = parts;
        let mut combine = |op, (w, x), (y, z)| {
            let (first, second) =
                (self.build_binary(BinaryOp::Multiply, w, x, span), self.build_binary(BinaryOp::Multiply, y, z, span));
            self.build_binary(op, first, second, span)
        };
        let (real, imaginary) = if op == BinaryOp::Multiply {
            (combine(BinaryOp::Subtract, (a, c), (b, d)), combine(BinaryOp::Add, (a, d), (b, c)))
        } else {
            let (real, imaginary) =
                (combine(BinaryOp::Add, (a, c), (b, d)), combine(BinaryOp::Subtract, (b, c), (a, d)));
            let norm = combine(BinaryOp::Add, (c, c), (d, d));
            (self.build_binary(op, real, norm, span), self.build_binary(op, imaginary, norm, span))
        };
        let is_finite =
            |part| self.real(part).is_some_and(|number| number.compare(number).is_some() && !number.is_infinite());
        let is_exact_enough = op == BinaryOp::Multiply && is_finite(real) && is_finite(imaginary);
        if !self[a].is(Class::FLOAT) || is_exact_enough || self.function.needs_constants() {
            return self.pair(real, imaginary, span);
        }
        let careful = self.complex_routine(op, parts, span);
        if op != BinaryOp::Multiply {
            return careful;
        }
        let real = self.save(real, setup);
        let is_number = self.build_compare(Relation::Equal, real, real, span);
        let quick = self.pair(real, imaginary, span);
        self.build_conditional(is_number, quick, careful, self[quick].ty, span)
    }

    fn complex_routine(&mut self, op: BinaryOp, parts: [Expr; 4], span: Span) -> Expr {
        let part_type = self[parts[0]].ty.unqualified();
        let mode = self.mode_letter(part_type);
        let name = format!("__{}{mode}c3", if op == BinaryOp::Multiply { "mul" } else { "div" });
        let result = self.unit.types.complex_of(part_type);
        self.call_routine(&name, result, &parts, span)
    }
}
