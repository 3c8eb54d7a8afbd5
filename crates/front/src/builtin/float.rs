//! The builtins behind `<math.h>`'s macros, `<complex.h>`'s `CMPLX`, and `<tgmath.h>`.

use base::Span;

use super::Call;
use crate::Result;
use crate::check::Checker;
use crate::constant::float::{Real, Special};
use crate::tree::{Expr, Intrinsic, LogicalOp, Part, Relation, UnaryOp};
use crate::types::{Class, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatBuiltin {
    Constant(Special, Type),
    Magnitude(Type),
    CopySign(Type),
    /// To an `int` power.
    Power(Type),
    Part(Part, Type),
    Conjugate(Type),
    Test(Test),
    Compare(Relation),
    LessOrGreater,
    Unordered,
    Classify,
    Complex,
    TypeGeneric,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    Nan,
    Infinite,
    /// 1 or -1 for an infinity, else 0.
    InfinitySign,
    Finite,
    Normal,
    SignBit,
}

impl FloatBuiltin {
    pub fn named(name: &str) -> Option<FloatBuiltin> {
        const SUFFIXES: &[(&str, Type)] = &[
            ("", Type::DOUBLE),
            ("f", Type::FLOAT),
            ("l", Type::LDOUBLE),
            ("q", Type::FLOAT128),
            ("f32", Type::FLOAT32),
            ("f64", Type::FLOAT64),
            ("f128", Type::FLOAT128),
            ("f32x", Type::FLOAT32X),
            ("f64x", Type::FLOAT64X),
        ];
        SUFFIXES.iter().find_map(|&(suffix, ty)| {
            Some(match (name.strip_suffix(suffix)?, suffix) {
                ("inf" | "huge_val", _) => FloatBuiltin::Constant(Special::Infinity, ty),
                ("nan", _) => FloatBuiltin::Constant(Special::QuietNan, ty),
                ("nans", _) => FloatBuiltin::Constant(Special::SignalingNan, ty),
                ("fabs", _) => FloatBuiltin::Magnitude(ty),
                ("copysign", _) => FloatBuiltin::CopySign(ty),
                ("powi", "" | "f" | "l") => FloatBuiltin::Power(ty),
                ("creal", _) => FloatBuiltin::Part(Part::Real, ty),
                ("cimag", _) => FloatBuiltin::Part(Part::Imaginary, ty),
                ("conj", _) => FloatBuiltin::Conjugate(ty),
                ("isnan", _) => FloatBuiltin::Test(Test::Nan),
                ("isinf", _) => FloatBuiltin::Test(Test::Infinite),
                ("signbit", _) => FloatBuiltin::Test(Test::SignBit),
                ("finite", _) | ("isfinite", "") => FloatBuiltin::Test(Test::Finite),
                ("isinf_sign", "") => FloatBuiltin::Test(Test::InfinitySign),
                ("isnormal", "") => FloatBuiltin::Test(Test::Normal),
                ("isgreater", "") => FloatBuiltin::Compare(Relation::Greater),
                ("isgreaterequal", "") => FloatBuiltin::Compare(Relation::GreaterOrEqual),
                ("isless", "") => FloatBuiltin::Compare(Relation::Less),
                ("islessequal", "") => FloatBuiltin::Compare(Relation::LessOrEqual),
                ("islessgreater", "") => FloatBuiltin::LessOrGreater,
                ("isunordered", "") => FloatBuiltin::Unordered,
                ("fpclassify", "") => FloatBuiltin::Classify,
                ("complex", "") => FloatBuiltin::Complex,
                ("tgmath", "") => FloatBuiltin::TypeGeneric,
                _ => return None,
            })
        })
    }
}

impl Checker<'_, '_> {
    pub(super) fn float_builtin(&mut self, builtin: FloatBuiltin, call: Call) -> Result<Expr> {
        let (span, mut setup) = (call.span, None);
        let result = match builtin {
            FloatBuiltin::Constant(special, ty) => self.special_constant(special, ty, call)?,
            FloatBuiltin::Magnitude(ty) => {
                let value = self.exactly::<1>(call).and_then(|_| self.argument(call, 0, ty))?;
                self.magnitude(value, span)
            }
            FloatBuiltin::CopySign(ty) => {
                self.exactly::<2>(call)?;
                let (value, sign) = (self.argument(call, 0, ty)?, self.argument(call, 1, ty)?);
                let magnitude = self.magnitude(value, span);
                let (positive, is_negative) =
                    (self.save(magnitude, &mut setup), self.float_test(Test::SignBit, sign, span));
                let negative = self.build_unary(UnaryOp::Negate, positive, span);
                self.build_conditional(is_negative, negative, positive, ty, span)
            }
            FloatBuiltin::Part(_, ty) | FloatBuiltin::Conjugate(ty) => {
                let complex = self.unit.types.complex_of(ty);
                let value = self.exactly::<1>(call).and_then(|_| self.argument(call, 0, complex))?;
                match builtin {
                    FloatBuiltin::Part(part, _) => self.complex_part(part, value, span)?,
                    _ => self.complex_unary(UnaryOp::Complement, value, span),
                }
            }
            FloatBuiltin::Power(ty) => {
                self.exactly::<2>(call)?;
                let arguments = [self.argument(call, 0, ty)?, self.argument(call, 1, Type::INT)?];
                self.call_routine(&format!("__powi{}f2", self.mode_letter(ty)), ty, &arguments, span)
            }
            FloatBuiltin::Test(test) => {
                let value = self.exactly::<1>(call).and_then(|_| self.generic_argument(call, 0, Class::FLOAT))?;
                let value = self.save(value, &mut setup);
                self.float_test(test, value, span)
            }
            FloatBuiltin::Classify => self.classify_float(call, &mut setup)?,
            FloatBuiltin::TypeGeneric => self.type_generic_call(call)?,
            _ => self.float_pair(builtin, call, &mut setup)?,
        };
        Ok(self.after(setup, result))
    }

    fn special_constant(&mut self, special: Special, ty: Type, call: Call) -> Result<Expr> {
        let payload = if special == Special::Infinity {
            self.exactly::<0>(call).map(|[]| 0)?
        } else {
            let [text] = self.exactly(call)?;
            let number = self.literal_text(text).and_then(|text| str::from_utf8(text).ok()).and_then(|text| match text
                .strip_prefix("0x")
                .or(text.strip_prefix("0X"))
            {
                Some(digits) => u128::from_str_radix(digits, 16).ok(),
                None if text.is_empty() => Some(0),
                None => u128::from_str_radix(text, if text.starts_with('0') { 8 } else { 10 }).ok(),
            });
            number.ok_or_else(|| {
                self.error(call.span, ("the argument of {} must be a string literal that holds a number", call.name))
            })?
        };
        Ok(self.float(Real::special(self.types().float_format(ty), special, payload), ty, call.span))
    }

    pub fn magnitude(&mut self, value: Expr, span: Span) -> Expr {
        let ty = self[value].ty.unqualified();
        match self.real(value) {
            Some(number) => self.float(number.with_sign(false), ty, span),
            None => self.intrinsic(Intrinsic::Magnitude, &[value], ty, span),
        }
    }

    fn compare_magnitude(&mut self, relation: Relation, value: Expr, special: Special, span: Span) -> Expr {
        let ty = self[value].ty.unqualified();
        let (magnitude, bound) = (
            self.magnitude(value, span),
            self.float(Real::special(self.types().float_format(ty), special, 0), ty, span),
        );
        self.build_compare(relation, magnitude, bound, span)
    }

    /// Only the test of the sign bit uses `value` just once.
    fn float_test(&mut self, test: Test, value: Expr, span: Span) -> Expr {
        match test {
            Test::Nan => self.build_compare(Relation::NotEqual, value, value, span),
            Test::Infinite => self.compare_magnitude(Relation::Equal, value, Special::Infinity, span),
            Test::Finite => self.compare_magnitude(Relation::Less, value, Special::Infinity, span),
            Test::Normal => {
                let is_finite = self.float_test(Test::Finite, value, span);
                let is_large = self.compare_magnitude(Relation::GreaterOrEqual, value, Special::SmallestNormal, span);
                self.build_logical(LogicalOp::And, is_finite, is_large, span)
            }
            Test::InfinitySign => {
                let [minus_one, zero, one] = [-1, 0, 1].map(|number| self.int(number, Type::INT, span));
                let [is_negative, is_infinite] =
                    [Test::SignBit, Test::Infinite].map(|test| self.float_test(test, value, span));
                let sign = self.build_conditional(is_negative, minus_one, one, Type::INT, span);
                self.build_conditional(is_infinite, sign, zero, Type::INT, span)
            }
            Test::SignBit => match self.real(value) {
                Some(number) => self.int(number.is_negative().into(), Type::INT, span),
                None => self.intrinsic(Intrinsic::SignBit, &[value], Type::INT, span),
            },
        }
    }

    /// `__builtin_fpclassify(nan, infinite, normal, subnormal, zero, value)`.
    fn classify_float(&mut self, call: Call, setup: &mut Option<Expr>) -> Result<Expr> {
        let value = self.exactly::<6>(call).and_then(|_| self.generic_argument(call, 5, Class::FLOAT))?;
        let value = self.save(value, setup);
        let [nan, infinite, normal] =
            [Test::Nan, Test::Infinite, Test::Normal].map(|test| self.float_test(test, value, call.span));
        let mut result = self.argument(call, 4, Type::INT)?;
        for (index, condition) in [nan, infinite, normal, value].into_iter().enumerate().rev() {
            let answer = self.argument(call, index, Type::INT)?;
            result = self.build_conditional(condition, answer, result, Type::INT, call.span);
        }
        Ok(result)
    }

    /// The builtins that take two real numbers of any types.
    fn float_pair(&mut self, builtin: FloatBuiltin, call: Call, setup: &mut Option<Expr>) -> Result<Expr> {
        self.exactly::<2>(call)?;
        let (left, right) =
            (self.generic_argument(call, 0, Class::REAL)?, self.generic_argument(call, 1, Class::REAL)?);
        let (ty, span) = (self.common_type(left, right), call.span);
        if !self.types().is(ty, Class::FLOAT) {
            return Err(self.wrong_argument(call, 0));
        }
        let [left, right] = [left, right].map(|operand| self.convert(operand, ty));
        match builtin {
            FloatBuiltin::Complex => return Ok(self.pair(left, right, span)),
            FloatBuiltin::Compare(relation) => return Ok(self.build_compare(relation, left, right, span)),
            _ => {}
        }
        let [left, right] = [left, right].map(|operand| self.save(operand, setup));
        let [first, second] = match builtin {
            FloatBuiltin::Unordered => [left, right].map(|operand| self.float_test(Test::Nan, operand, span)),
            _ => [Relation::Less, Relation::Greater].map(|relation| self.build_compare(relation, left, right, span)),
        };
        Ok(self.build_logical(LogicalOp::Or, first, second, span))
    }

    /// `__builtin_tgmath(functions..., arguments...)`: calls the function that C17 7.25 picks for the arguments.
    fn type_generic_call(&mut self, call: Call) -> Result<Expr> {
        let [first] = self.leading(call, usize::MAX)?;
        let count = self.types().signature(self[first].ty).map_or(0, |signature| signature.parameters.len());
        let (functions, arguments) = call.arguments.split_at(call.arguments.len().saturating_sub(count));
        let parameters = |function: Expr| {
            let signature =
                self.types().signature(self[function].ty).filter(|signature| signature.parameters.len() == count)?;
            Some(self.types().parameters(signature).to_vec())
        };
        let Some(lists) = functions
            .iter()
            .map(|&function| parameters(function))
            .collect::<Option<Vec<_>>>()
            .filter(|lists| lists.len() > 1)
        else {
            return Err(self.wrong_argument(call, 0));
        };
        let generic: Vec<usize> = (0..count)
            .filter(|&index| lists.iter().any(|list| !self.types().compatible(list[index], lists[0][index])))
            .collect();
        let mut wanted = None;
        for &index in &generic {
            let argument = self.generic_argument(call, functions.len() + index, Class::ARITHMETIC)?;
            let ty = if self[argument].is(Class::INTEGER) { Type::DOUBLE } else { self.promoted_type(argument) };
            wanted = Some(wanted.map_or(ty, |other| self.unit.types.common(other, ty)));
        }
        let (wanted, &position) = wanted.zip(generic.first()).ok_or_else(|| self.wrong_argument(call, 0))?;
        let types = self.types();
        let suits = |ty: Type| types.is(ty, Class::COMPLEX) || !types.is(wanted, Class::COMPLEX);
        let holds = |ty: Type| suits(ty) && types.size(types.real_part(ty)) >= types.size(types.real_part(wanted));
        let is_exact = |ty: Type| suits(ty) && types.real_part(ty) == types.real_part(wanted);
        let chosen = lists
            .iter()
            .position(|list| is_exact(list[position]))
            .or_else(|| lists.iter().position(|list| holds(list[position])));
        let chosen =
            chosen.ok_or_else(|| self.error(call.span, ("no function of this type-generic macro takes {}", wanted)))?;
        let mark = self.arguments.len();
        self.arguments.extend_from_slice(arguments);
        self.call(functions[chosen], mark, call.span)
    }
}
