//! Visiting and replacing operands. There are no lists of uses: a replaced value forwards to its replacement.

use crate::{Function, Inst, Value};

impl Function {
    #[inline]
    pub fn for_each_operand(&self, value: Value, mut visit: impl FnMut(Value)) {
        let mut inst = self[value];
        inst.direct_operands(|operand| visit(*operand));
        match inst {
            Inst::Phi(list) => self[list].iter().for_each(|entry| visit(entry.value)),
            Inst::Call(call) => self[call.arguments].iter().for_each(|argument| visit(argument.value)),
            Inst::Return(list) => self[list].iter().for_each(|result| visit(result.value)),
            Inst::Asm(asm) | Inst::AsmGoto { asm, .. } => {
                self.asms[asm as usize].operands.iter().filter_map(|operand| operand.value).for_each(visit)
            }
            _ => {}
        }
    }

    #[inline]
    pub fn map_operands(&mut self, value: Value, mut map: impl FnMut(&mut Function, Value) -> Value) {
        let mut inst = self[value];
        inst.direct_operands(|operand| *operand = map(self, *operand));
        self[value] = inst;
        let arguments = match inst {
            Inst::Call(call) => call.arguments,
            Inst::Return(list) => list,
            Inst::Phi(list) => {
                for index in list.range() {
                    self.incoming[index].value = map(self, self.incoming[index].value);
                }
                return;
            }
            Inst::Asm(asm) | Inst::AsmGoto { asm, .. } => {
                for index in 0..self.asms[asm as usize].operands.len() {
                    let old = self.asms[asm as usize].operands[index].value;
                    self.asms[asm as usize].operands[index].value = old.map(|operand| map(self, operand));
                }
                return;
            }
            _ => return,
        };
        for index in arguments.range() {
            self.arguments[index].value = map(self, self.arguments[index].value);
        }
    }

    /// Removes `old` and leaves a note for its users, which [`Function::resolve_operands`] follows.
    pub fn replace(&mut self, old: Value, new: Value) {
        debug_assert_ne!(old, self.resolve(new));
        self.unlink(old);
        self[old] = Inst::Forward(new);
    }

    /// What now stands for a value that may have been replaced.
    #[inline]
    pub fn resolve(&self, mut value: Value) -> Value {
        while let Inst::Forward(next) = self[value] {
            value = next;
        }
        value
    }

    #[inline]
    pub fn resolve_operands(&mut self, value: Value) {
        let mut stale = false;
        self.for_each_operand(value, |operand| stale |= matches!(self[operand], Inst::Forward(_)));
        if stale {
            self.map_operands(value, |function, operand| {
                let resolved = function.resolve(operand);
                if resolved != operand {
                    // Later users skip the chain.
                    function[operand] = Inst::Forward(resolved);
                }
                resolved
            });
        }
    }

    /// Points every instruction past the replaced values. A pass that replaces anything ends with this.
    pub fn resolve_all(&mut self) {
        for index in 0..self.layout.len() {
            let mut cursor = self.cursor(self.layout[index]);
            while let Some(value) = cursor.next(self) {
                self.resolve_operands(value);
            }
        }
    }
}

impl Inst {
    /// Visits the operands that the instruction itself holds, as opposed to those in a list.
    #[inline(always)]
    fn direct_operands(&mut self, mut visit: impl FnMut(&mut Value)) {
        use Inst::*;
        match self {
            Result(a, _) | Unary(_, a) | Intrinsic(_, a) | Load { address: a, .. } | Alloca { size: a, .. } => visit(a),
            Branch { condition: a, .. } | Switch { value: a, .. } | IndirectJump { address: a, .. } => visit(a),
            Binary(_, _, a, b)
            | Compare(_, a, b)
            | Store { address: a, value: b, .. }
            | Atomic { address: a, value: b, .. } => {
                visit(a);
                visit(b);
            }
            Select(a, b, c)
            | Copy { to: a, from: b, size: c, .. }
            | Fill { to: a, byte: b, size: c, .. }
            | CompareSwap { address: a, expected: b, new: c, .. } => {
                visit(a);
                visit(b);
                visit(c);
            }
            Call(call) => {
                let mut callee = call.callee;
                visit(&mut callee);
                call.callee = callee;
            }
            _ => {}
        }
    }
}
