//! The builtins that count bits and detect overflow.

use base::Span;

use super::Call;
use crate::Result;
use crate::check::Checker;
use crate::tree::{BinaryOp, Expr, Intrinsic, Relation, UnaryOp};
use crate::types::{Class, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BitQuery {
    LeadingZeros,
    TrailingZeros,
    PopCount,
    Parity,
    FirstSet,
    RedundantSignBits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntegerBuiltin {
    /// On an unsigned integer of this type; without one, of the argument's own type.
    Bits(BitQuery, Option<Type>),
    /// On an integer of this many bytes.
    SwapBytes(u64),
    Absolute(Type),
    /// Stores the result; without a type, the arguments keep their own.
    Overflow(BinaryOp, Option<Type>),
    /// Only asks whether the result would fit the type of the third argument.
    WouldOverflow(BinaryOp),
}

impl IntegerBuiltin {
    pub fn named(name: &str) -> Option<IntegerBuiltin> {
        use BitQuery::*;
        let queries = [
            ("clz", LeadingZeros),
            ("ctz", TrailingZeros),
            ("popcount", PopCount),
            ("parity", Parity),
            ("ffs", FirstSet),
            ("clrsb", RedundantSignBits),
        ];
        let of_length = |suffix, types: [Type; 3]| {
            ["", "l", "ll"].iter().position(|&known| known == suffix).map(|index| types[index])
        };
        let (signed, unsigned) = ([Type::INT, Type::LONG, Type::LLONG], [Type::UINT, Type::ULONG, Type::ULLONG]);
        if let Some((query, suffix)) = queries.iter().find_map(|&(stem, query)| Some((query, name.strip_prefix(stem)?)))
        {
            return Some(IntegerBuiltin::Bits(
                query,
                if suffix == "g" { None } else { Some(of_length(suffix, unsigned)?) },
            ));
        } else if let Some(bits @ ("16" | "32" | "64" | "128")) = name.strip_prefix("bswap") {
            return Some(IntegerBuiltin::SwapBytes(bits.parse::<u64>().ok()? / 8));
        } else if let Some(ty) = name.strip_suffix("abs").and_then(|length| of_length(length, signed)) {
            return Some(IntegerBuiltin::Absolute(ty));
        }
        let ops = [("add", BinaryOp::Add), ("sub", BinaryOp::Subtract), ("mul", BinaryOp::Multiply)];
        let (head, tail) = name.split_once("_overflow")?;
        let (op, (sign, length)) = ops.iter().find_map(|&(word, op)| Some((op, head.split_once(word)?)))?;
        Some(match (sign, length, tail) {
            ("", "", "") => IntegerBuiltin::Overflow(op, None),
            ("", "", "_p") => IntegerBuiltin::WouldOverflow(op),
            ("s", _, "") => IntegerBuiltin::Overflow(op, Some(of_length(length, signed)?)),
            ("u", _, "") => IntegerBuiltin::Overflow(op, Some(of_length(length, unsigned)?)),
            _ => return None,
        })
    }
}

/// Builds unsigned arithmetic on values that are safe to use many times.
struct Arithmetic<'c, 'p, 'a> {
    check: &'c mut Checker<'p, 'a>,
    setup: Option<Expr>,
    span: Span,
}

impl Arithmetic<'_, '_, '_> {
    fn save(&mut self, value: Expr) -> Expr {
        self.check.save(value, &mut self.setup)
    }

    /// The right operand takes the type of the left.
    fn apply(&mut self, op: BinaryOp, left: Expr, right: Expr) -> Expr {
        let right = self.check.convert(right, self.check[left].ty);
        self.check.build_binary(op, left, right, self.span)
    }

    fn apply_number(&mut self, op: BinaryOp, left: Expr, right: i128) -> Expr {
        let right = self.check.int(right, self.check[left].ty.unqualified(), self.span);
        self.apply(op, left, right)
    }

    /// 1 or 0, in type `ty`.
    fn test(&mut self, relation: Relation, left: Expr, right: Expr, ty: Type) -> Expr {
        let truth = self.check.build_compare(relation, left, right, self.span);
        self.check.convert(truth, ty)
    }

    /// All ones in the unsigned type `ty` if the value is negative, else zero.
    fn sign_extension(&mut self, value: Expr, ty: Type) -> Expr {
        if !self.check[value].is(Class::SIGNED) {
            return self.check.int(0, ty, self.span);
        }
        let zero = self.check.int(0, self.check[value].ty.unqualified(), self.span);
        let is_negative = self.test(Relation::Less, value, zero, ty);
        self.check.build_unary(UnaryOp::Negate, is_negative, self.span)
    }

    fn count(&mut self, intrinsic: Intrinsic, value: Expr) -> Expr {
        let ty = self.check[value].ty.unqualified();
        let unused = 128 - self.check.types().width(ty);
        let Some(number) = self.check.body.integer(value) else {
            return self.check.intrinsic(intrinsic, &[value], ty, self.span);
        };
        let result = match intrinsic {
            Intrinsic::LeadingZeros => (number.leading_zeros() - unused).into(),
            Intrinsic::TrailingZeros => number.trailing_zeros().min(128 - unused).into(),
            Intrinsic::PopCount => number.count_ones().into(),
            _ => ((number as u128).swap_bytes() >> unused) as i128,
        };
        self.check.int(result, ty, self.span)
    }

    fn bit_query(&mut self, query: BitQuery, value: Expr) -> Expr {
        let ty = self.check[value].ty.unqualified();
        match query {
            BitQuery::LeadingZeros => self.count(Intrinsic::LeadingZeros, value),
            BitQuery::TrailingZeros => self.count(Intrinsic::TrailingZeros, value),
            BitQuery::PopCount => self.count(Intrinsic::PopCount, value),
            BitQuery::Parity => {
                let ones = self.count(Intrinsic::PopCount, value);
                self.apply_number(BinaryOp::And, ones, 1)
            }
            BitQuery::FirstSet => {
                let value = self.save(value);
                let zeros = self.count(Intrinsic::TrailingZeros, value);
                let (position, none) = (self.apply_number(BinaryOp::Add, zeros, 1), self.check.int(0, ty, self.span));
                self.check.build_conditional(value, position, none, ty, self.span)
            }
            BitQuery::RedundantSignBits => {
                // A bit of this is set where the value's bit differs from the one below it.
                let value = self.save(value);
                let doubled = self.apply_number(BinaryOp::ShiftLeft, value, 1);
                let changes = self.apply(BinaryOp::Xor, value, doubled);
                let changes = self.apply_number(BinaryOp::Or, changes, 1);
                self.count(Intrinsic::LeadingZeros, changes)
            }
        }
    }

    /// The upper half of the product of two unsigned values.
    fn multiply_high(&mut self, a: Expr, b: Expr) -> Expr {
        let ty = self.check[a].ty.unqualified();
        let width = i128::from(self.check.types().width(ty));
        if let Some(wide) = self.check.types().integer_of_size(2 * self.check.types().size(ty), false) {
            let a = self.check.convert(a, wide);
            let product = self.apply(BinaryOp::Multiply, a, b);
            let high = self.apply_number(BinaryOp::ShiftRight, product, width);
            return self.check.convert(high, ty);
        }
        let (half, mask) = (width / 2, (1 << (width / 2)) - 1);
        let [a_low, b_low] = [a, b].map(|whole| self.apply_number(BinaryOp::And, whole, mask));
        let [a_high, b_high] = [a, b].map(|whole| self.apply_number(BinaryOp::ShiftRight, whole, half));
        let mut multiply_add = |x, y, (op, earlier, amount)| {
            let (product, carried) = (self.apply(BinaryOp::Multiply, x, y), self.apply_number(op, earlier, amount));
            let sum = self.apply(BinaryOp::Add, product, carried);
            self.save(sum)
        };
        let lowest = multiply_add(a_low, b_low, (BinaryOp::And, a_low, 0));
        let first = multiply_add(a_high, b_low, (BinaryOp::ShiftRight, lowest, half));
        let second = multiply_add(a_low, b_high, (BinaryOp::And, first, mask));
        let highest = multiply_add(a_high, b_high, (BinaryOp::ShiftRight, first, half));
        let carried = self.apply_number(BinaryOp::ShiftRight, second, half);
        self.apply(BinaryOp::Add, highest, carried)
    }

    /// The result wrapped to `result_type`, and whether that changed it.
    ///
    /// The exact result has two words of an unsigned type that is as wide as all three types. It fits if extending
    /// the wrapped result gives both words back.
    fn checked(&mut self, op: BinaryOp, left: Expr, right: Expr, result_type: Type) -> (Expr, Expr) {
        let types = self.check.types();
        let size = [self.check[left].ty, self.check[right].ty, result_type, Type::INT]
            .map(|ty| types.size(ty))
            .into_iter()
            .max();
        let word = size.and_then(|size| types.integer_of_size(size, false)).unwrap_or(Type::ULLONG);
        let [left, right] = [left, right].map(|operand| self.save(operand));
        let [a, b] = [left, right].map(|operand| self.check.convert(operand, word));
        let [a_high, b_high] = [left, right].map(|operand| self.sign_extension(operand, word));
        let low = self.apply(op, a, b);
        let low = self.save(low);
        let high = if op == BinaryOp::Multiply {
            let corrections = [self.apply(BinaryOp::And, a_high, b), self.apply(BinaryOp::And, b_high, a)];
            corrections
                .into_iter()
                .fold(self.multiply_high(a, b), |high, correction| self.apply(BinaryOp::Subtract, high, correction))
        } else {
            let carry = if op == BinaryOp::Add {
                self.test(Relation::Less, low, a, word)
            } else {
                self.test(Relation::Less, a, b, word)
            };
            let high = self.apply(op, a_high, b_high);
            self.apply(op, high, carry)
        };
        let result = self.check.convert(low, result_type);
        let (low_again, high_again) = (self.check.convert(result, word), self.sign_extension(result, word));
        let (low_differs, high_differs) =
            (self.apply(BinaryOp::Xor, low, low_again), self.apply(BinaryOp::Xor, high, high_again));
        let differs = self.apply(BinaryOp::Or, low_differs, high_differs);
        (result, self.check.convert(differs, Type::BOOL))
    }
}

impl Checker<'_, '_> {
    pub(super) fn integer_builtin(&mut self, builtin: IntegerBuiltin, call: Call) -> Result<Expr> {
        let span = call.span;
        let mut build = Arithmetic { check: self, setup: None, span };
        let result = match builtin {
            IntegerBuiltin::Bits(query, ty) => build.bits(query, ty, call)?,
            IntegerBuiltin::SwapBytes(size) => {
                build.check.exactly::<1>(call)?;
                let ty = build
                    .check
                    .types()
                    .integer_of_size(size, false)
                    .ok_or_else(|| build.check.wrong_argument(call, 0))?;
                let value = build.check.argument(call, 0, ty)?;
                build.count(Intrinsic::SwapBytes, value)
            }
            IntegerBuiltin::Absolute(ty) => {
                build.check.exactly::<1>(call)?;
                let value = build.check.argument(call, 0, ty)?;
                let (value, zero) = (build.save(value), build.check.int(0, ty, span));
                let (is_negative, negated) = (
                    build.test(Relation::Less, value, zero, Type::INT),
                    build.check.build_unary(UnaryOp::Negate, value, span),
                );
                build.check.build_conditional(is_negative, negated, value, ty, span)
            }
            IntegerBuiltin::Overflow(op, ty) => build.overflow(op, ty, call)?,
            IntegerBuiltin::WouldOverflow(op) => {
                build.check.exactly::<3>(call)?;
                let [left, right, model] =
                    [0, 1, 2].map(|index| build.check.generic_argument(call, index, Class::INTEGER));
                let model = build.save(model?);
                build.checked(op, left?, right?, build.check[model].ty.unqualified()).1
            }
        };
        let setup = build.setup;
        Ok(self.after(setup, result))
    }
}

impl Arithmetic<'_, '_, '_> {
    /// The generic forms take an unsigned value of any width, and may be told what to give for zero.
    fn bits(&mut self, query: BitQuery, ty: Option<Type>, call: Call) -> Result<Expr> {
        self.check.leading::<1>(call, usize::from(ty.is_none()))?;
        let ty = match ty {
            Some(ty) => ty,
            None => {
                let value = self.check.generic_argument(call, 0, Class::INTEGER)?;
                let ty = self.check[value].ty;
                if self.check.types().is(ty, Class::BIT_PRECISE | Class::BOOL) {
                    return Err(self.check.wrong_argument(call, 0));
                }
                self.check.unit.types.unsigned_partner(ty)
            }
        };
        let mut value = self.check.argument(call, 0, ty)?;
        let for_zero = if call.arguments.len() > 1 { Some(self.check.argument(call, 1, Type::INT)?) } else { None };
        if for_zero.is_some() {
            value = self.save(value);
        }
        let count = self.bit_query(query, value);
        let count = self.check.convert(count, Type::INT);
        Ok(for_zero
            .map_or(count, |for_zero| self.check.build_conditional(value, count, for_zero, Type::INT, self.span)))
    }

    fn overflow(&mut self, op: BinaryOp, ty: Option<Type>, call: Call) -> Result<Expr> {
        self.check.exactly::<3>(call)?;
        let [left, right] = [0, 1].map(|index| match ty {
            Some(ty) => self.check.argument(call, index, ty),
            None => self.check.generic_argument(call, index, Class::INTEGER),
        });
        let pointer = match ty.map(|ty| self.check.unit.types.pointer_to(ty)) {
            Some(pointer) => self.check.argument(call, 2, pointer)?,
            None => self.check.generic_argument(call, 2, Class::POINTER)?,
        };
        let result_type =
            self.check.pointee(pointer, Class::INTEGER).filter(|&ty| !self.check.types().is(ty, Class::BOOL));
        let result_type = result_type.ok_or_else(|| self.check.wrong_argument(call, 2))?;
        let (result, overflows) = self.checked(op, left?, right?, result_type.unqualified());
        let target = self.check.build_deref(pointer, self.span);
        let assignment = self.check.assign(target, result, self.span)?;
        Ok(self.check.after(Some(assignment), overflows))
    }
}
