//! GNU C's structures and unions with variable-length arrays among their members.
//!
//! Each member is laid out as if it came first, and a hidden local holds its true offset. Such a record can be
//! measured, assigned and pointed to, but is not otherwise a value.

use base::Span;

use super::Checker;
use crate::Result;
use crate::tree::{BinaryOp, Expr, ExprKind, Local, Node, NodeFlags, Relation};
use crate::types::{Class, Type};

/// The hidden locals of one such record.
#[derive(Clone)]
pub struct VariableLayout {
    pub size: Local,
    /// By position.
    offsets: Vec<Local>,
}

impl Checker<'_, '_> {
    /// Adds to the pending lengths what works out the layout.
    pub(super) fn lay_out_at_run_time(&mut self, record: Type, span: Span) {
        let (is_union, mut end, mut offsets) = (self.types().is_union(record), self.size_constant(0, span), Vec::new());
        for member in self.types().members(record).to_vec() {
            let start = if is_union { self.size_constant(0, span) } else { self.round_up(end, member.align, span) };
            let (local, start) = self.hidden_size(start, span);
            offsets.push(local);
            let size = match member.bits {
                Some(field) => self.size_constant(field.unit.into(), span),
                None => self.size_expression(member.ty, span),
            };
            let member_end = self.build_binary(BinaryOp::Add, start, size, span);
            let is_further = self.build_compare(Relation::Greater, member_end, end, span);
            let furthest = self.build_conditional(is_further, member_end, end, self.types().size_t, span);
            end = self.hidden_size(furthest, span).1;
        }
        let size = self.round_up(end, self.types().align(record), span);
        let size = self.hidden_size(size, span).0;
        self.variable_layouts.insert(record, VariableLayout { size, offsets });
    }

    fn round_up(&mut self, offset: Expr, align: u32, span: Span) -> Expr {
        let [slack, mask] =
            [u64::from(align - 1), !u64::from(align - 1)].map(|number| self.size_constant(number, span));
        let beyond = self.build_binary(BinaryOp::Add, offset, slack, span);
        self.build_binary(BinaryOp::And, beyond, mask, span)
    }

    /// The record as an lvalue, moved so that the member at `position` is at its start.
    #[cold]
    pub(super) fn shifted_record(&mut self, record: Expr, position: usize, span: Span) -> Result<Expr> {
        let address = self.address_of(record, span)?;
        let offset = self.variable_layouts[&self.types().main(self[record].ty)].offsets[position];
        let offset = self.lvalue(ExprKind::Local(offset), self.types().size_t, span);
        let offset = self.convert(offset, self.types().ptrdiff_t);
        let shifted = self.build_offset(address, offset, 1, span);
        Ok(self.build_deref(shifted, span))
    }

    #[cold]
    pub(super) fn assign_variable_record(&mut self, target: Expr, value: Expr, span: Span) -> Result<Expr> {
        let Node { ty, .. } = self[target];
        if !self[value].has(NodeFlags::LVALUE)
            || !self[value].is(Class::RECORD)
            || !self.types().compatible_unqualified(ty, self[value].ty)
        {
            return Err(self.error(span, ("{} can be assigned only from an object of the same type", ty)));
        }
        let arguments = [self.address_of(target, span)?, self.address_of(value, span)?, self.size_expression(ty, span)];
        let call = self.call_routine("memmove", self.known.void_pointer, &arguments, span);
        Ok(self.convert(call, Type::VOID))
    }
}
