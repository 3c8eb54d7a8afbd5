//! Register windows. When they run out, the oldest goes to its place on the stack, as the kernel's trap handler would
//! put it, and it is read back when it is needed again.

use sim::{Bus, Trap};

use super::{Cpu, SP};

const COUNT: usize = 8;
/// One window is never used, since its inputs would be the outputs of the newest.
const MOST_RESIDENT: usize = COUNT - 1;
/// Where a window's frame pointer is among its locals and inputs.
const FP: usize = 14;

#[derive(Clone, Default)]
pub struct Windows {
    /// The locals and inputs of each. Those of the current window and its outputs are in [`Cpu::r`] instead.
    ring: [[u32; 16]; COUNT],
    current: usize,
    /// How many windows before the current one are in the processor.
    older: usize,
    /// The saves less the restores, now and at the last call.
    pub depth: u32,
    pub depth_at_call: u32,
    pub overflows: u64,
    pub underflows: u64,
}

impl Cpu {
    /// Writes the oldest resident window to the stack.
    fn spill(&mut self, bus: &mut Bus) -> Result<(), Trap> {
        let Windows { ring, current, older, .. } = &mut self.windows;
        let stack_pointer = if *older == 1 { self.r[16 + FP] } else { ring[(*current + *older - 1) % COUNT][FP] };
        for (index, word) in (0..).zip(ring[(*current + *older) % COUNT]) {
            bus.store_aligned(stack_pointer.wrapping_add(4 * index).into(), word.to_be_bytes())?;
        }
        *older -= 1;
        Ok(())
    }

    pub(super) fn flush_windows(&mut self, bus: &mut Bus) -> Result<(), Trap> {
        while self.windows.older > 0 {
            self.spill(bus)?;
        }
        (0..16).try_for_each(|index| {
            bus.store_aligned(self.r[SP].wrapping_add(4 * index).into(), self.r[16 + index as usize].to_be_bytes())
        })
    }

    #[inline]
    pub(super) fn save(&mut self, bus: &mut Bus) -> Result<(), Trap> {
        if self.windows.older + 1 == MOST_RESIDENT {
            self.windows.overflows += 1;
            self.spill(bus)?;
        }
        let Windows { ring, current, older, depth, .. } = &mut self.windows;
        ring[*current % COUNT].copy_from_slice(&self.r[16..32]);
        (*current, *older, *depth) = ((*current + COUNT - 1) % COUNT, *older + 1, depth.wrapping_add(1));
        self.r.copy_within(8..16, 24);
        self.r[16..24].copy_from_slice(&ring[*current][..8]);
        self.r[8..16].copy_from_slice(&ring[(*current + COUNT - 1) % COUNT][8..]);
        Ok(())
    }

    #[inline]
    pub(super) fn restore(&mut self, bus: &mut Bus) -> Result<(), Trap> {
        let Windows { ring, current, older, depth, underflows, .. } = &mut self.windows;
        let next = (*current + 1) % COUNT;
        if *older == 0 {
            for (index, word) in (0..).zip(&mut ring[next]) {
                *word = u32::from_be_bytes(bus.load_aligned(self.r[16 + FP].wrapping_add(4 * index).into())?);
            }
            (*older, *underflows) = (1, *underflows + 1);
        }
        ring[*current % COUNT][..8].copy_from_slice(&self.r[16..24]);
        ring[(*current + COUNT - 1) % COUNT][8..].copy_from_slice(&self.r[8..16]);
        (*current, *older, *depth) = (next, *older - 1, depth.wrapping_sub(1));
        self.r.copy_within(24..32, 8);
        self.r[16..32].copy_from_slice(&ring[next]);
        Ok(())
    }

    pub(super) fn show_windows(&self) -> sim::Windows {
        let Windows { ring, current, older, .. } = &self.windows;
        let groups = (1..=*older).flat_map(|age| ring[(current + age) % COUNT].as_chunks::<8>().0);
        let groups: Vec<_> =
            self.r[8..32].as_chunks::<8>().0.iter().chain(groups).map(|group| group.map(u64::from)).collect();
        let resident = groups.array_windows().step_by(2).copied().collect();
        sim::Windows { count: COUNT, current: *current, resident }
    }
}
