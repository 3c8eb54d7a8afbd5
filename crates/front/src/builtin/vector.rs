//! The builtins that rearrange and convert vectors, spelled out element by element.

use base::Span;

use super::Call;
use crate::Result;
use crate::check::Checker;
use crate::tree::{BinaryOp, Expr, Store};
use crate::types::{Class, Length, Type};

impl Checker<'_, '_> {
    /// A vector of type `ty` whose elements `element` builds.
    fn vector_from(
        &mut self,
        ty: Type,
        span: Span,
        mut element: impl FnMut(&mut Self, Expr) -> Result<Expr>,
    ) -> Result<Expr> {
        let element_type = self.types().inner(ty);
        let mut stores = Vec::new();
        for position in 0..self.types().length(ty).unwrap_or(0) {
            let index = self.int(position.into(), Type::INT, span);
            let value = element(self, index)?;
            stores.push(Store {
                offset: position * self.types().size(element_type),
                bits: None,
                value: self.convert(value, element_type),
            });
        }
        Ok(self.aggregate_of(ty, &stores, span))
    }

    /// An array that holds the elements of the first `count` arguments, and how many there are.
    fn joined_elements(&mut self, call: Call, count: usize, setup: &mut Option<Expr>) -> Result<(Expr, u64)> {
        let (mut stores, mut offset) = (Vec::<Store>::new(), 0);
        for index in 0..count {
            let value = self.generic_argument(call, index, Class::VECTOR)?;
            if stores
                .first()
                .is_some_and(|first| self.types().inner(self[first.value].ty) != self.types().inner(self[value].ty))
            {
                return Err(self.wrong_argument(call, index));
            }
            stores.push(Store { offset, bits: None, value });
            offset += self.types().size(self[value].ty);
        }
        let element = self.types().inner(self[stores[0].value].ty);
        let length = offset / self.types().size(element);
        let array = self.unit.types.array_of(element, Length::Fixed(length));
        let array = self.aggregate_of(array, &stores, call.span);
        let elements = self.value(array)?;
        Ok((self.save(elements, setup), length))
    }

    /// `__builtin_shuffle(first, [second,] mask)`.
    pub(super) fn shuffle(&mut self, call: Call) -> Result<Expr> {
        let ([first, _], span, mut setup) = (self.leading(call, 1)?, call.span, None);
        let last = call.arguments.len() - 1;
        let (elements, length) = self.joined_elements(call, last, &mut setup)?;
        let (mask, ty) = (self.generic_argument(call, last, Class::VECTOR)?, self[first].ty.unqualified());
        if self.types().length(self[mask].ty) != self.types().length(ty) || !length.is_power_of_two() {
            return Err(self.wrong_argument(call, last));
        }
        let (mask, limit) = (self.save(mask, &mut setup), self.int((length - 1).into(), Type::INT, span));
        let result = self.vector_from(ty, span, |check, position| {
            let index = check.subscript(mask, position, span)?;
            let index = check.binary(BinaryOp::And, index, limit, span)?;
            check.subscript(elements, index, span)
        })?;
        Ok(self.after(setup, result))
    }

    /// `__builtin_shufflevector(first, second, indices...)`, where -1 stands for any element.
    pub(super) fn shuffle_vector(&mut self, call: Call) -> Result<Expr> {
        let ([first, _, _], span, mut setup) = (self.leading(call, 4096)?, call.span, None);
        let (elements, length) = self.joined_elements(call, 2, &mut setup)?;
        let (element, mut indices) = (self.types().inner(self[first].ty), call.arguments[2..].iter());
        if !indices.len().is_power_of_two() {
            return Err(self.error(span, "the number of indices must be a power of two"));
        }
        let ty = self.unit.types.vector_of(element, indices.len() as u64 * self.types().size(element));
        let result = self.vector_from(ty, span, |check, position| {
            let index =
                check.integer_constant(indices.next().copied().unwrap_or(position), "the index of an element")?;
            if !(-1..length.into()).contains(&index) {
                return Err(check.error(span, ("index {} is outside the vectors", index)));
            }
            let index = check.int(index.max(0), Type::INT, span);
            check.subscript(elements, index, span)
        })?;
        Ok(self.after(setup, result))
    }

    /// `__builtin_convertvector(vector, ty)`.
    pub fn convert_vector(&mut self, vector: Expr, ty: Type, span: Span) -> Result<Expr> {
        let (vector, mut setup) = (self.value(vector)?, None);
        let source = self[vector].ty;
        let types = self.types();
        if !types.is(source, Class::VECTOR) || !types.is(ty, Class::VECTOR) || types.length(source) != types.length(ty)
        {
            return Err(self.error(span, ("cannot convert the elements of {} to make {}", source, ty)));
        }
        let vector = self.save(vector, &mut setup);
        let result = self.vector_from(ty, span, |check, position| check.subscript(vector, position, span))?;
        Ok(self.after(setup, result))
    }
}
