//! Finding the faults that a real machine lets pass.
//!
//! To see what depends on unwritten memory, a twin of the machine runs in step with it. Unwritten memory holds garbage
//! in one and the inverse of that garbage in the other, so a value differs between them exactly where it depends on
//! such memory: to the bit, through any instruction, and with no rules to write for each target. A comparison of
//! differing values could still come out alike, so there the twin takes the opposite outcome. The program is at fault
//! once the two go different ways or use different addresses.

use std::collections::BTreeMap;

use crate::bus::Transfer;
use crate::heap::Heap;
use crate::machine::{Ending, Machine};
use crate::memory::Fill;
use crate::{Block, Call, Finding, Image, Purpose, Register, Rights};

/// How far below the stack pointer a write counts as one to the stack.
const RED_ZONE: u64 = 256;
/// A larger gap between the stack pointer and the lowest write means that the program has changed stacks.
const LARGEST_FRAMES: u64 = 64 << 20;

/// Compares what a machine and its twin did in one step.
pub fn compare(machines: [&Machine; 2], endings: [&Result<(), Ending>; 2]) -> Result<(), Finding> {
    let [first, twin] = machines.map(|machine| &machine.bus.notes);
    let [next, twin_next] =
        machines.map(|it| (it.core.processor().program_counter(), it.core.processor().delayed_target()));
    if first.arguments != twin.arguments {
        Err(Finding::UnwrittenArgument)
    } else if first.accesses != twin.accesses || next != twin_next {
        Err(if first.conditions == twin.conditions { Finding::UnwrittenAddress } else { Finding::UnwrittenDecision })
    } else if endings[0] != endings[1] {
        Err(Finding::UnwrittenDecision)
    } else {
        Ok(())
    }
}

/// What is known of the calls in progress beyond their addresses.
#[derive(Clone, Default)]
pub struct Frames {
    /// The places of the preserved registers among all.
    pub preserved: Vec<usize>,
    /// Their values at each call, one call after another.
    values: Vec<u128>,
    /// The lowest byte of the stack that may have been written.
    lowest_write: Option<u64>,
}

impl Frames {
    pub fn new(registers: &[Register]) -> Frames {
        let preserved = (0..registers.len()).filter(|&index| registers[index].is_preserved).collect();
        Frames { preserved, ..Frames::default() }
    }

    pub fn size(&self) -> usize {
        size_of_val(&*self.values)
    }

    /// The preserved registers at the call that has this many calls around it.
    pub fn at_call(&self, depth: usize) -> &[u128] {
        self.values.get(depth * self.preserved.len()..(depth + 1) * self.preserved.len()).unwrap_or_default()
    }

    pub fn note_call(&mut self, machine: &Machine) {
        if let Some(Transfer::Called) = machine.bus.notes.transfer {
            self.values.resize((machine.bus.calls.0.len() - 1) * self.preserved.len(), 0);
            self.values.extend(self.preserved.iter().map(|&index| machine.core.processor().register(index)));
        }
    }

    /// Makes the frames that have returned unwritten again.
    pub fn clear_dead_stack(&mut self, machines: &mut [Machine]) {
        let Machine { core, bus } = &machines[0];
        let top = core.processor().stack_pointer().wrapping_mul(bus.facts.unit.into());
        for write in bus.notes.accesses.iter().filter(|access| access.purpose == Purpose::Write) {
            let is_on_stack = write.address.wrapping_sub(top).wrapping_add(RED_ZONE) < LARGEST_FRAMES;
            // On a bare machine, the program's own data may lie just past a stack that starts at 0.
            let wraps = (write.address as i64 ^ top.wrapping_sub(1) as i64) < 0;
            if is_on_stack && !wraps && self.lowest_write.is_none_or(|lowest| write.address < lowest) {
                self.lowest_write = Some(write.address);
            }
        }
        if let (Some(Transfer::Returned { .. }), Some(lowest)) = (bus.notes.transfer, self.lowest_write)
            && top.wrapping_sub(lowest) < LARGEST_FRAMES
        {
            self.lowest_write = Some(top).filter(|&top| top != 0);
            for machine in machines {
                // Failing to clear only hides a finding.
                _ = machine.bus.memory.fill(lowest, top.wrapping_sub(lowest), Fill::Unwritten);
            }
        }
    }

    /// Objects to a return, by the instruction at `address`, that breaks the calling convention.
    pub fn admit_return(&self, machine: &Machine, address: u64, image: &Image) -> Result<(), Finding> {
        let Some(Transfer::Returned { call: Some(call), target, stack_pointer }) = machine.bus.notes.transfer else {
            return Ok(());
        };
        let Call { function, return_address: expected, stack_pointer: before, .. } = call;
        let processor = machine.core.processor();
        let mut values = self.preserved.iter().zip(self.at_call(machine.bus.calls.0.len()));
        let finding = if stack_pointer != before {
            Finding::ChangedStackPointer { function, before, after: stack_pointer }
        } else if target != expected {
            Finding::WrongReturn { function, expected, actual: target }
        } else if let Some((&index, &before)) = values.find(|&(&index, &before)| processor.register(index) != before) {
            let register = processor.registers().swap_remove(index).name;
            Finding::ChangedRegister { function, register, before, after: processor.register(index) }
        } else {
            return Ok(());
        };
        // Routines that compilers call have conventions of their own.
        let is_exempt = |name: &str| name.starts_with("__") || name.ends_with("longjmp");
        if image.symbol_at(address).is_some_and(|symbol| is_exempt(&symbol.name)) { Ok(()) } else { Err(finding) }
    }
}

/// The live blocks that no pointer leads to, from the program's variables or the frames that called `exit`.
pub fn leaks<'h>(heap: &'h Heap, machine: &Machine, frames: &Frames, exit: Option<u64>) -> Vec<&'h Block> {
    let (bus, calls) = (&machine.bus, &machine.bus.calls.0);
    let mut lost: BTreeMap<u64, &Block> =
        heap.blocks.values().filter(|block| block.freed.is_none()).map(|block| (block.address, block)).collect();
    let words = |bytes: &[u8]| -> Vec<u64> {
        bytes.chunks_exact(bus.facts.pointer_size.into()).map(|word| bus.decode(word)).collect()
    };
    let leaving = calls.iter().position(|call| Some(call.function) == exit);
    let top = leaving.map_or(machine.core.processor().stack_pointer(), |depth| calls[depth].stack_pointer);
    let live_calls = leaving.map_or(calls.len(), |depth| depth + 1);
    let mut pointers: Vec<u64> = (0..live_calls).flat_map(|depth| frames.at_call(depth)).map(|&it| it as u64).collect();
    for (address, bytes) in bus.memory.touched().filter(|(address, _)| !heap.arena.contains(address)) {
        if bus.memory.region(address).is_some_and(|region| region.rights.contains(Rights::WRITE)) {
            let dead = Some(top.wrapping_sub(address)).filter(|&below| below < LARGEST_FRAMES / 4).unwrap_or(0);
            pointers.extend(words(bytes.get(dead as usize..).unwrap_or_default()));
        }
    }
    while let Some(pointer) = pointers.pop() {
        if let Some((_, &block)) = lost.range(..=pointer).next_back().filter(|(start, it)| pointer - **start <= it.size)
        {
            lost.remove(&block.address);
            let mut bytes = vec![0; block.size as usize];
            bus.memory.peek(block.address, &mut bytes);
            pointers.extend(words(&bytes).into_iter().filter(|word| heap.arena.contains(word)));
        }
    }
    lost.into_values().collect()
}
