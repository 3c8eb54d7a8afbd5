//! `alloca` and `va_start`, in terms of intrinsics that selection does alike for every target.

use ir::{Access, BinaryOp, Inst, Intrinsic, Ty, Value};

use super::{Expander, Outcome};

impl Expander<'_> {
    fn intrinsic(&mut self, intrinsic: Intrinsic, operand: Value, ty: Ty) -> Value {
        self.editor.push(Inst::Intrinsic(intrinsic, operand), ty)
    }

    pub(super) fn alloca(&mut self, size: Value, align: i64) -> Value {
        let (pointer, stack_align) = (self.editor.ty(size), i64::from(self.convention.stack_align));
        let (slack, none) = ((align - stack_align).max(0), self.editor.int(Ty::I32, 0));
        let padded = self.editor.binary_int(BinaryOp::Add, size, slack + stack_align - 1);
        let rounded = self.editor.binary_int(BinaryOp::And, padded, -stack_align);
        let old = self.intrinsic(Intrinsic::StackSave, none, pointer);
        let new = self.editor.binary(BinaryOp::Sub, old, rounded);
        self.intrinsic(Intrinsic::StackRestore, new, Ty::Void);
        let top = self.intrinsic(Intrinsic::StackTop, none, pointer);
        if slack == 0 {
            return top;
        }
        let beyond = self.editor.binary_int(BinaryOp::Add, top, slack);
        self.editor.binary_int(BinaryOp::And, beyond, -align)
    }

    pub(super) fn va_start(&mut self, list: Value) -> Outcome {
        if self.convention.has_variadic_area {
            return Outcome::Kept;
        }
        let none = self.editor.int(Ty::I32, 0);
        let first = self.intrinsic(Intrinsic::UnnamedArguments, none, self.can.word);
        self.editor.store(list, 0, first, Access::aligned(self.convention.word));
        Outcome::Removed
    }
}
