//! `__builtin_object_size`, and the calls that `_FORTIFY_SOURCE` makes with its answers.

use base::Routine;
use ir::{BinaryOp, Call, CallFlags, Function, Inst, Intrinsic, Reach, Value};

use super::Simplifier;
use crate::pipeline::{Change, Context};

/// How many steps back an address is followed.
const DEEPEST: u32 = 8;

/// The checking routine's plain form, and the place of the count among its arguments. The room comes last.
fn unchecked(routine: Routine) -> Option<(Routine, Option<usize>)> {
    use Routine::*;
    Some(match routine {
        MemcpyChecked => (Memcpy, Some(2)),
        MemmoveChecked => (Memmove, Some(2)),
        MemsetChecked => (Memset, Some(2)),
        StrcpyChecked => (Strcpy, None),
        _ => return None,
    })
}

/// Once nothing more will be inlined, what is not known never will be. This comes before the same step for
/// `__builtin_constant_p`, which is asked about these sizes.
pub fn settle_sizes(function: &mut Function, _: &mut Context) -> Change {
    super::settle(function, Intrinsic::ObjectSize, -1)
}

impl Simplifier<'_> {
    /// At least as many bytes as lie between an address and the end of its object.
    pub(super) fn room_at(&self, address: Value, depth: u32) -> Option<u64> {
        let function = &*self.function;
        let number = |value| function.as_int(value).and_then(|number| u64::try_from(number).ok());
        match function[function.resolve(address)] {
            _ if depth > DEEPEST => None,
            Inst::Slot(slot) => Some(function.slots[slot].size),
            Inst::Global { symbol, offset, .. } if self.context.unit.is_final(symbol) => {
                Some(self.context.unit.size_of(symbol)?.saturating_sub(offset.try_into().ok()?))
            }
            Inst::Binary(BinaryOp::Offset, _, base, distance) => {
                Some(self.room_at(base, depth + 1)?.saturating_sub(number(distance)?))
            }
            Inst::Select(_, one, other) => Some(self.room_at(one, depth + 1)?.max(self.room_at(other, depth + 1)?)),
            Inst::Alloca { size, .. } => number(size),
            Inst::Call(call) if call.flags.has(CallFlags::BUILTIN | CallFlags::ALLOCATES) => {
                let is_known =
                    matches!(Routine::of(function.direct_callee(call.callee)?)?, Routine::Malloc | Routine::Calloc);
                let mut factors = function[call.arguments].iter().map(|argument| number(argument.value));
                factors.try_fold(1u64, |product, factor| product.checked_mul(factor?)).filter(|_| is_known)
            }
            _ => None,
        }
    }

    /// The plain call, if the check cannot fail.
    pub(super) fn without_check(&mut self, routine: Routine, call: Call) -> Option<Call> {
        let ((plain, count), arguments) = (unchecked(routine)?, self.function[call.arguments].to_vec());
        let (room, rest) = arguments.split_last().filter(|(_, rest)| rest.len() >= 2)?;
        let room = self.function.as_int(room.value)? as u64;
        let needed = match count {
            Some(place) => self.function.as_int(rest.get(place)?.value).map(|count| count as u64),
            None => self.string(rest[1].value).map(|text| text.len() as u64 + 1),
        };
        (room == u64::MAX || needed? <= room).then(|| Call {
            callee: self.function.global(plain.symbol(), Reach::Function, 0),
            arguments: self.function.list(rest.iter().copied()),
            ..call
        })
    }
}
