//! A quicker inner loop, for a target whose usual instructions can give up and be tried again.
//!
//! Each decoded instruction holds a function of its own, which ends by calling the next one's. The Rust compiler makes
//! those calls jumps, and the host predicts each by itself. Nothing depends on that but speed, since a path is short.

use crate::core::Slot;
use crate::{Bus, Execute, Trap};

pub(crate) const LONGEST_PATH: u64 = 256;

/// Carries out an instruction, and as many of those after it as the program counter agrees with.
pub type Way<P> = fn(&mut P, &mut Bus, &Slot<<P as Execute>::Decoded>, &[Slot<<P as Execute>::Decoded>]) -> Progress;

pub struct Progress {
    /// How many instructions of the path were not started.
    pub(crate) left: usize,
    pub(crate) has_trapped: bool,
}

/// The way that serves every instruction.
#[inline(never)]
pub fn long_way<P: Execute>(
    processor: &mut P,
    bus: &mut Bus,
    slot: &Slot<P::Decoded>,
    rest: &[Slot<P::Decoded>],
) -> Progress {
    let has_trapped = processor.execute(&slot.inst, bus).is_err();
    if has_trapped || bus.memory.code_has_changed {
        return Progress { left: rest.len(), has_trapped };
    }
    go_on(processor, bus, rest)
}

/// The body of a [`Way`] that is never watched. `attempt` may write memory only by [`Bus::try_store`]. If it fails, the
/// instruction starts again the long way, so it must have changed nothing that the instruction reads.
#[inline(always)]
pub fn short_way<P: Execute>(
    processor: &mut P,
    bus: &mut Bus,
    (slot, rest): (&Slot<P::Decoded>, &[Slot<P::Decoded>]),
    attempt: impl FnOnce(&mut P, &P::Decoded, &mut Bus) -> Result<(), Trap>,
) -> Progress {
    match attempt(processor, &slot.inst, bus) {
        Ok(()) => go_on(processor, bus, rest),
        Err(_) => long_way(processor, bus, slot, rest),
    }
}

#[inline(always)]
pub(crate) fn go_on<P: Execute>(processor: &mut P, bus: &mut Bus, path: &[Slot<P::Decoded>]) -> Progress {
    match path {
        [next, rest @ ..] if next.address == processor.program_counter() => {
            P::way(&next.inst)(processor, bus, next, rest)
        }
        _ => Progress { left: path.len(), has_trapped: false },
    }
}
