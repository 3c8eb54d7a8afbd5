//! SSE4.2's comparisons of strings (Intel's manual, volume 2, 4.1).

use super::decoded::Decoded;
use super::packed::{lane, lanes, signed_lane};
use super::{AX, CARRY, CX, Cpu, DX, IS_ZERO, OVERFLOW, SIGN};
use crate::table::Op;

impl Cpu {
    /// Gives the first operand's value, which changes only if it is `xmm0` and takes the mask.
    pub(super) fn compare_strings(&mut self, inst: &Decoded, pattern: u128, text: u128) -> u128 {
        let control = inst.immediate as u32;
        let (bits, count) = if control & 1 == 0 { (8, 16) } else { (16, 8) };
        let elements = |vector, register: usize| -> Vec<i128> {
            let all = (0..count).map(|at| {
                if control & 2 == 0 { lane(vector, bits, at) as i128 } else { signed_lane(vector, bits, at) }
            });
            match inst.op {
                Op::Pcmpestri | Op::Pcmpestrm => all.take((self.r[register] as i32).unsigned_abs() as usize).collect(),
                _ => all.take_while(|&element| element != 0).collect(),
            }
        };
        let (sought, searched, count) = (elements(pattern, AX), elements(text, DX), count as usize);
        let matches = |at: usize| match (control >> 2 & 3, searched.get(at)) {
            (0, element) => element.is_some_and(|element| sought.contains(element)),
            (1, element) => {
                element.is_some_and(|it| sought.chunks_exact(2).any(|range| (range[0]..=range[1]).contains(it)))
            }
            (2, element) => element == sought.get(at),
            _ => sought.iter().zip(at..count).all(|(element, at)| searched.get(at) == Some(element)),
        };
        let negates = |at: usize| control & 0x10 != 0 && (control & 0x20 == 0 || at < searched.len());
        let found: u32 = (0..count).map(|at| u32::from(matches(at) != negates(at)) << at).sum();
        let flags = [
            (found != 0, CARRY),
            (searched.len() < count, IS_ZERO),
            (sought.len() < count, SIGN),
            (found & 1 == 1, OVERFLOW),
        ];
        (self.flags, self.witness) = (flags.iter().map(|&(is_set, flag)| u8::from(is_set) * flag).sum(), 0);
        match (inst.op, control & 0x40 != 0) {
            (Op::Pcmpestri | Op::Pcmpistri, true) => self.r[CX] = found.checked_ilog2().map_or(count as u64, u64::from),
            (Op::Pcmpestri | Op::Pcmpistri, false) => self.r[CX] = u64::from(found.trailing_zeros()).min(count as u64),
            (_, true) => self.xmm[0] = lanes(bits, |at| u128::from(found >> at & 1).wrapping_neg()),
            (_, false) => self.xmm[0] = found.into(),
        }
        self.xmm[usize::from(inst.operands[0].index)]
    }
}
