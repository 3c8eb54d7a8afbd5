//! Inserts instructions into a finished function.

use base::Routine;

use crate::{Access, Argument, BinaryOp, Call, CallFlags, Function, Inst, Predicate, Reach, Ty, UnaryOp, Value, Wrap};

/// Builds just before one instruction, with that instruction's span.
pub struct Editor<'a> {
    pub function: &'a mut Function,
    pub before: Value,
}

impl Function {
    pub fn before(&mut self, before: Value) -> Editor<'_> {
        Editor { function: self, before }
    }
}

impl Editor<'_> {
    pub fn push(&mut self, inst: Inst, ty: Ty) -> Value {
        self.function.insert(self.before, inst, ty)
    }

    pub fn ty(&self, value: Value) -> Ty {
        self.function.ty(value)
    }

    pub fn int(&mut self, ty: Ty, value: i64) -> Value {
        self.function.int(ty, value)
    }

    pub fn unary(&mut self, op: UnaryOp, ty: Ty, operand: Value) -> Value {
        self.push(Inst::Unary(op, operand), ty)
    }

    /// An operation that wraps around.
    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.push(Inst::Binary(op, Wrap::Around, left, right), self.ty(left))
    }

    pub fn binary_int(&mut self, op: BinaryOp, left: Value, right: i64) -> Value {
        let right = self.int(self.ty(left), right);
        self.binary(op, left, right)
    }

    pub fn compare(&mut self, predicate: Predicate, ty: Ty, left: Value, right: Value) -> Value {
        self.push(Inst::Compare(predicate, left, right), ty)
    }

    pub fn compare_int(&mut self, predicate: Predicate, ty: Ty, left: Value, right: i64) -> Value {
        let right = self.int(self.ty(left), right);
        self.compare(predicate, ty, left, right)
    }

    pub fn select(&mut self, test: Value, yes: Value, no: Value) -> Value {
        self.push(Inst::Select(test, yes, no), self.ty(yes))
    }

    /// An integer as one of another width: truncated, or widened by `extension`.
    pub fn resize(&mut self, value: Value, ty: Ty, extension: UnaryOp) -> Value {
        match self.ty(value).cmp(&ty) {
            std::cmp::Ordering::Less => self.unary(extension, ty, value),
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.unary(UnaryOp::Truncate, ty, value),
        }
    }

    /// The same bits as a value of type `ty`.
    pub fn bitcast(&mut self, value: Value, ty: Ty) -> Value {
        if self.ty(value) == ty { value } else { self.unary(UnaryOp::Bitcast, ty, value) }
    }

    pub fn load(&mut self, ty: Ty, address: Value, offset: i32, access: Access) -> Value {
        self.push(Inst::Load { address, offset, access }, ty)
    }

    pub fn store(&mut self, address: Value, offset: i32, value: Value, access: Access) -> Value {
        self.push(Inst::Store { address, offset, value, access }, Ty::Void)
    }

    /// Makes a frame slot and gives its address.
    pub fn slot(&mut self, size: u64, align: u32) -> Value {
        let slot = self.function.new_slot(size, align, self.function.span(self.before));
        self.function.slots[slot].address
    }

    pub fn call_routine(&mut self, routine: Routine, arguments: &[Value], result: Ty) -> Value {
        let callee = self.function.global(routine.symbol(), Reach::Function, 0);
        let arguments = self.function.list(arguments.iter().copied().map(Argument::direct));
        let call = Call { further_results: 0, further_type: Ty::Void, flags: CallFlags::NONE, callee, arguments };
        self.push(Inst::Call(call), result)
    }
}
