//! The heap of a program that is checked or debugged.
//!
//! The engine stands in for the C library's `malloc` and its kin, so that it knows every block. Blocks lie apart, and
//! a freed one waits before it is used again, so that a stray access lands where no live block is.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use crate::machine::Machine;
use crate::memory::{Fill, PAGE};
use crate::{Access, Bus, Finding, Image, Purpose, Rights, Stop, Trap};

/// The C library gives its own `malloc` this second name. A program that brings another keeps it.
const MARKER: &str = "__library_malloc";
const GAP: u64 = 64;
const WAITING_BYTES: u64 = 16 << 20;
const TRAIL_LENGTH: usize = 8;
const ENOMEM: u64 = 12;
const EINVAL: u64 = 22;

/// The addresses of the innermost calls at some time, innermost first.
pub type Trail = Arc<[u64]>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    pub address: u64,
    pub size: u64,
    pub allocated: Trail,
    pub freed: Option<Trail>,
}

#[derive(Clone, Copy)]
pub enum Routine {
    Malloc,
    Calloc,
    Realloc,
    AlignedAlloc,
    PosixMemalign,
    Free,
}

const ROUTINES: [(&str, Routine); 6] = [
    ("malloc", Routine::Malloc),
    ("calloc", Routine::Calloc),
    ("realloc", Routine::Realloc),
    ("aligned_alloc", Routine::AlignedAlloc),
    ("posix_memalign", Routine::PosixMemalign),
    ("free", Routine::Free),
];

#[derive(Clone, Default)]
pub struct Heap {
    routines: Vec<(u64, Routine)>,
    errno: Option<u64>,
    pub arena: Range<u64>,
    /// Where the unused part of the arena starts.
    pub top: u64,
    pub blocks: BTreeMap<u64, Block>,
    waiting: VecDeque<u64>,
    waiting_bytes: u64,
    /// Places to use again, by their room.
    reusable: BTreeMap<u64, Vec<u64>>,
}

/// Four classes for each power of two, with the gap that follows a block.
fn room_for(size: u64) -> u64 {
    let least = size + GAP;
    least.next_multiple_of((least.next_power_of_two() / 8).max(16))
}

impl Heap {
    /// It stands in for nothing unless the program uses the library's allocator.
    pub fn new(image: &Image, arena: Range<u64>) -> Heap {
        let marker = image.address_of(MARKER);
        if marker.is_none() || marker != image.address_of("malloc") {
            return Heap::default();
        }
        let routines = ROUTINES.iter().filter_map(|&(name, routine)| Some((image.address_of(name)?, routine)));
        let (errno, top) = (image.address_of("__error_number"), arena.start + PAGE);
        Heap { routines: routines.collect(), errno, arena, top, ..Heap::default() }
    }

    pub fn prepare(&self, bus: &mut Bus) {
        bus.memory.map(
            self.arena.start,
            self.arena.end - self.arena.start,
            Rights::READ | Rights::WRITE,
            Fill::Unwritten,
        );
    }

    pub fn routine_at(&self, address: u64) -> Option<Routine> {
        self.routines.iter().find(|routine| routine.0 == address).map(|routine| routine.1)
    }

    pub fn block_at(&self, address: u64) -> Option<&Block> {
        let (_, block) = self.blocks.range(..=address).next_back()?;
        (address - block.address < block.size.max(1)).then_some(block)
    }

    /// Objects to an access in the arena that is not wholly within a live block.
    pub fn admit(&self, Access { address, size, purpose }: Access) -> Result<(), Finding> {
        if !self.arena.contains(&address) || size == 0 {
            return Ok(());
        }
        let before = self.blocks.range(..=address).next_back().map(|(_, block)| block);
        if before.is_some_and(|block| block.freed.is_none() && address - block.address + size as u64 <= block.size) {
            return Ok(());
        }
        let after = self.blocks.range(address..).next().map(|(_, block)| block);
        let distance =
            |block: &&Block| block.address.saturating_sub(address) + address.saturating_sub(block.address + block.size);
        let block = before.into_iter().chain(after).min_by_key(distance).cloned();
        Err(Finding::HeapAccess { address, size, purpose, block })
    }

    /// Does a routine's work in a machine and its twin, and returns from it.
    pub fn serve(&mut self, routine: Routine, machines: &mut [Machine]) -> Result<(), Stop> {
        let count = [1, 2, 2, 2, 3, 1][routine as usize];
        let mut arguments = Vec::new();
        each(machines, |Machine { core, bus }| {
            let own: Result<Vec<_>, _> = (0..count)
                .map(|index| core.processor().argument(index, !matches!(routine, Routine::Free), bus))
                .collect();
            own.map(|own| arguments.push(own))
        })?;
        if arguments.iter().any(|own| *own != arguments[0]) {
            return Err(Stop::Finding(Finding::UnwrittenArgument));
        }
        let sites = machines[0].bus.calls.0.iter().rev().take(TRAIL_LENGTH).map(|call| call.site);
        let result = Request { trail: sites.collect(), heap: self, machines }.carry_out(routine, &arguments[0])?;
        each(machines, |Machine { core, bus }| core.processor_mut().return_with(result, bus))
    }
}

fn each(machines: &mut [Machine], mut act: impl FnMut(&mut Machine) -> Result<(), Trap>) -> Result<(), Stop> {
    machines
        .iter_mut()
        .try_for_each(|machine| act(machine).map_err(|_| machine.bus.stop.take().expect("it has a reason")))
}

struct Request<'a> {
    heap: &'a mut Heap,
    machines: &'a mut [Machine],
    trail: Trail,
}

impl Request<'_> {
    fn carry_out(&mut self, routine: Routine, arguments: &[u64]) -> Result<u64, Stop> {
        match (routine, arguments) {
            (Routine::Malloc, &[size]) | (Routine::Realloc, &[0, size]) => self.allocate(size, 16, Fill::Unwritten),
            (Routine::Calloc, &[count, size]) => self.allocate(count.saturating_mul(size), 16, Fill::Zero),
            (Routine::Free, &[0]) => Ok(0),
            (Routine::Free, &[address]) | (Routine::Realloc, &[address, 0]) => self.free(address).map(|()| 0),
            (Routine::Realloc, &[address, size]) => self.reallocate(address, size),
            (Routine::AlignedAlloc, &[alignment, _]) if !alignment.is_power_of_two() => self.fail(EINVAL),
            (Routine::AlignedAlloc, &[alignment, size]) => self.allocate(size, alignment, Fill::Unwritten),
            (Routine::PosixMemalign, &[place, alignment, size]) => {
                let pointer_size = self.machines[0].bus.facts.pointer_size;
                if !alignment.is_power_of_two() || alignment < pointer_size.into() {
                    return Ok(EINVAL);
                }
                match self.allocate(size, alignment, Fill::Unwritten)? {
                    0 => Ok(ENOMEM),
                    address => self.store(place, address, pointer_size.into()).map(|()| 0),
                }
            }
            _ => unreachable!("each routine gets its number of arguments"),
        }
    }

    fn store(&mut self, address: u64, value: u64, size: usize) -> Result<(), Stop> {
        each(self.machines, |Machine { bus, .. }| bus.write(address, &bus.encode(value, size)))
    }

    fn fail(&mut self, error: u64) -> Result<u64, Stop> {
        self.heap.errno.map_or(Ok(()), |errno| self.store(errno, error, 4)).map(|()| 0)
    }

    fn allocate(&mut self, size: u64, alignment: u64, fill: Fill) -> Result<u64, Stop> {
        let heap = &mut *self.heap;
        if size.max(alignment) > heap.arena.end - heap.arena.start {
            return self.fail(ENOMEM);
        }
        let (room, fresh) = (room_for(size), heap.top.next_multiple_of(alignment));
        let address = match heap.reusable.get_mut(&room).and_then(|it| it.pop_if(|it| it.is_multiple_of(alignment))) {
            Some(address) => address,
            None if fresh + room > heap.arena.end => return self.fail(ENOMEM),
            None => {
                heap.top = fresh + room;
                fresh
            }
        };
        heap.blocks.insert(address, Block { address, size, allocated: self.trail.clone(), freed: None });
        let access = Access { address, size: size as usize, purpose: Purpose::Write };
        each(self.machines, |Machine { bus, .. }| {
            bus.memory.fill(address, size, fill).map_err(|refusal| bus.refuse(refusal, access))
        })?;
        Ok(address)
    }

    fn live_size(&self, address: u64) -> Result<u64, Stop> {
        let live = self.heap.blocks.get(&address).filter(|block| block.freed.is_none()).map(|block| block.size);
        live.ok_or_else(|| Stop::Finding(Finding::BadFree { address, block: self.heap.block_at(address).cloned() }))
    }

    fn free(&mut self, address: u64) -> Result<(), Stop> {
        let size = self.live_size(address)?;
        let heap = &mut *self.heap;
        while heap.waiting_bytes > WAITING_BYTES
            && let Some(oldest) = heap.waiting.pop_front().and_then(|oldest| heap.blocks.remove(&oldest))
        {
            heap.waiting_bytes -= room_for(oldest.size);
            heap.reusable.entry(room_for(oldest.size)).or_default().push(oldest.address);
        }
        heap.blocks.entry(address).and_modify(|block| block.freed = Some(self.trail.clone()));
        heap.waiting.push_back(address);
        heap.waiting_bytes += room_for(size);
        Ok(())
    }

    /// Always moves the block, so that a pointer to the old one is caught.
    fn reallocate(&mut self, old: u64, size: u64) -> Result<u64, Stop> {
        let kept = self.live_size(old)?.min(size);
        let new = self.allocate(size, 16, Fill::Unwritten)?;
        if new != 0 {
            let mut bytes = [0; PAGE as usize];
            for offset in (0..kept).step_by(bytes.len()) {
                let piece = &mut bytes[..(kept - offset).min(PAGE) as usize];
                each(self.machines, |Machine { bus, .. }| {
                    bus.memory.peek(old + offset, piece);
                    bus.write(new + offset, piece)
                })?;
            }
            self.free(old)?;
        }
        Ok(new)
    }
}
