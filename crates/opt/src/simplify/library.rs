//! Calls of standard functions that can be done in line, or at compile time.

use base::Routine;
use ir::{Access, BinaryOp, Call, CallFlags, Inst, Predicate, Transfer, Ty, UnaryOp, Value, Wrap};
use smallvec::SmallVec;

use super::Simplifier;
use super::memory::byte_at;

const LONGEST_STRING: u64 = 4096;

impl Simplifier<'_> {
    pub(super) fn library_call(&mut self, value: Value, mut call: Call) -> Option<Value> {
        use Routine::*;
        let symbol =
            self.function.direct_callee(call.callee).filter(|&symbol| !self.context.unit.replaces_library(symbol))?;
        let (routine, ty, pointer) = (Routine::of(symbol)?, self.function.ty(value), self.function.pointer);
        if let Some(plain) = self.without_check(routine, call) {
            self.function[value] = Inst::Call(plain);
            return self.library_call(value, plain);
        }
        let arguments: SmallVec<[Value; 3]> =
            self.function[call.arguments].iter().map(|argument| argument.value).collect();
        let types: SmallVec<[Ty; 3]> = arguments.iter().map(|&argument| self.function.ty(argument)).collect();
        let takes = |expected: &[Ty], result: Ty| types[..] == *expected && ty == result;
        match (routine, &arguments[..]) {
            (Memcpy | Memmove, &[to, from, size]) if takes(&[pointer; 3], pointer) => {
                let how = Transfer { may_overlap: routine == Memmove, ..Transfer::aligned(1) };
                Some(self.in_line(Inst::Copy { to, from, size, how }, to))
            }
            (Memset, &[to, byte, size]) if takes(&[pointer, Ty::I32, pointer], pointer) => {
                let byte = self.unary(UnaryOp::Truncate, Ty::I8, byte);
                Some(self.in_line(Inst::Fill { to, byte, size, how: Transfer::aligned(1) }, to))
            }
            (Strcpy, &[to, from]) if takes(&[pointer; 2], pointer) => {
                let size = self.string(from)?.len() + 1;
                let size = self.int(pointer, size as i64);
                Some(self.in_line(Inst::Copy { to, from, size, how: Transfer::aligned(1) }, to))
            }
            (Abs | Labs | Llabs, &[number]) if takes(&[ty], ty) && ty.is_narrow_int() => {
                let negated = self.unary(UnaryOp::Neg, ty, number);
                let is_negative = self.compare_int(Predicate::SignedLt, Ty::I32, number, 0);
                Some(self.make(Inst::Select(is_negative, negated, number), ty))
            }
            (Fabs | Fabsf, &[number]) if takes(&[ty], ty) && ty.is_float() => {
                Some(self.unary(UnaryOp::FloatAbs, ty, number))
            }
            (Strlen, &[text])
                if takes(&[pointer], pointer)
                    && let Some(text) = self.string(text) =>
            {
                Some(self.int(ty, text.len() as i64))
            }
            (Strcmp, &[one, other])
                if takes(&[pointer; 2], Ty::I32)
                    && let (Some(one), Some(other)) = (self.string(one), self.string(other)) =>
            {
                Some(self.int(ty, one.cmp(&other) as i64))
            }
            (Memcmp, &[one, other, size])
                if takes(&[pointer; 3], Ty::I32)
                    && let Some(size @ (1 | 2 | 4 | 8)) = self.function.as_int(size) =>
            {
                (size <= pointer.bytes().into()).then(|| self.compare_bytes(Ty::int(size as u32), one, other))
            }
            _ => {
                call.flags = match routine {
                    Memcmp | Strlen | Strcmp | Strncmp => call.flags | CallFlags::NO_WRITES,
                    Malloc | Calloc => call.flags | CallFlags::ALLOCATES,
                    _ => call.flags,
                };
                self.function[value] = Inst::Call(call);
                None
            }
        }
    }

    fn in_line(&mut self, transfer: Inst, result: Value) -> Value {
        let transfer = self.function.insert(self.at, transfer, Ty::Void);
        let call = std::mem::replace(&mut self.at, transfer);
        self.transfer(transfer);
        self.at = call;
        result
    }

    /// `memcmp` of as many bytes as `ty` has.
    fn compare_bytes(&mut self, ty: Ty, one: Value, other: Value) -> Value {
        let [one, other] = [one, other].map(|address| {
            let bytes = self.function.before(self.at).load(ty, address, 0, Access::aligned(1));
            let bytes = self.load(bytes).unwrap_or(bytes);
            if self.context.options.big_endian || ty == Ty::I8 {
                bytes
            } else {
                self.unary(UnaryOp::SwapBytes, ty, bytes)
            }
        });
        let [above, below] = [Predicate::UnsignedGt, Predicate::UnsignedLt]
            .map(|order| self.make(Inst::Compare(order, one, other), Ty::I32));
        self.binary(BinaryOp::Sub, Wrap::Around, above, below)
    }

    /// The constant string at an address, without its terminator.
    pub(super) fn string(&self, address: Value) -> Option<Vec<u8>> {
        let Inst::Global { symbol, offset, .. } = self.function[address] else { return None };
        let (data, start) =
            (self.context.unit.constant(symbol).filter(|data| data.addresses.is_empty())?, u64::try_from(offset).ok()?);
        let length = (0..LONGEST_STRING).find(|&index| byte_at(data, start + index).is_none_or(|byte| byte == 0))?;
        byte_at(data, start + length)?;
        (start..start + length).map(|at| byte_at(data, at)).collect()
    }
}
