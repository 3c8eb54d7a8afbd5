//! The inner loop, and the only part of the engine that is compiled for each target.
//!
//! An instruction is decoded when it first runs, and put after the one decoded before it. So the list follows the
//! paths that the program takes, and the loop walks along it for as long as the program counter agrees.

use std::any::Any;

use rustc_hash::FxHashMap;

use crate::threaded::{self, LONGEST_PATH};
use crate::{Access, Bus, Execute, Processor, Purpose, Trap};

const RECENT: usize = 1 << 14;
const LONGEST_INSTRUCTION: u64 = 16;

/// A processor's state, put aside.
pub type Snapshot = std::sync::Arc<dyn Any + Send + Sync>;

pub trait Core: Send {
    fn processor(&self) -> &dyn Processor;

    fn processor_mut(&mut self) -> &mut dyn Processor;

    /// Runs until `left` is zero or an instruction traps, and then gives that one's address.
    fn run(&mut self, bus: &mut Bus, left: &mut u64) -> Result<(), u64>;

    fn snapshot(&self) -> Snapshot;

    fn restore(&mut self, snapshot: &Snapshot);
}

pub struct Slot<D> {
    pub(crate) address: u64,
    pub(crate) inst: D,
}

struct Interpreter<P: Execute> {
    processor: P,
    slots: Vec<Slot<P::Decoded>>,
    by_address: FxHashMap<u64, u32>,
    /// Guesses at `by_address`.
    recent: Box<[u32; RECENT]>,
}

pub fn new<P: Execute + Sync>(entry: u64, stack_pointer: u64) -> Box<dyn Core> {
    let (processor, recent) = (P::new(entry, stack_pointer), vec![0; RECENT].try_into().expect("it has that length"));
    Box::new(Interpreter { processor, slots: Vec::new(), by_address: FxHashMap::default(), recent })
}

impl<P: Execute> Interpreter<P> {
    #[inline(always)]
    fn find(&mut self, address: u64, bus: &mut Bus) -> Result<usize, Trap> {
        let place = (address ^ address >> 14) as usize % RECENT;
        let guess = self.recent[place] as usize;
        if self.slots.get(guess).is_some_and(|slot| slot.address == address) && !bus.memory.code_has_changed {
            return Ok(guess);
        }
        self.recent[place] = self.find_or_decode(address, bus)?;
        Ok(self.recent[place] as usize)
    }

    fn run_threaded(&mut self, bus: &mut Bus, left: &mut u64) -> Result<(), u64> {
        while *left > 0 {
            let address = self.processor.program_counter();
            let first = self.find(address, bus).map_err(|_| address)?;
            let path = &self.slots[first..self.slots.len().min(first + LONGEST_PATH.min(*left) as usize)];
            let progress = threaded::go_on(&mut self.processor, bus, path);
            let started = path.len() - progress.left;
            *left -= started as u64;
            if progress.has_trapped {
                return Err(path[started - 1].address);
            }
        }
        Ok(())
    }

    #[cold]
    fn find_or_decode(&mut self, address: u64, bus: &mut Bus) -> Result<u32, Trap> {
        if bus.memory.code_has_changed {
            self.slots.clear();
            self.by_address.clear();
            bus.memory.forget_code();
        }
        if let Some(&index) = self.by_address.get(&address) {
            return Ok(index);
        }
        let start = address.wrapping_mul(bus.facts.unit.into());
        let (inst, size) = P::decode(&fetch(start, bus)?, address).map_err(|fault| bus.fail(fault))?;
        bus.memory.mark_code(start, size);
        self.by_address.insert(address, self.slots.len() as u32);
        self.slots.push(Slot { address, inst });
        Ok(self.slots.len() as u32 - 1)
    }
}

fn fetch(address: u64, bus: &mut Bus) -> Result<Vec<u8>, Trap> {
    let access = Access { address, size: 1, purpose: Purpose::Fetch };
    bus.memory.allows(address, 1, Purpose::Fetch).map_err(|refusal| bus.refuse(refusal, access))?;
    let size = (1..=LONGEST_INSTRUCTION).rfind(|&size| bus.memory.allows(address, size, Purpose::Fetch).is_ok());
    let mut bytes = vec![0; size.unwrap_or(1) as usize];
    bus.memory.peek(address, &mut bytes);
    Ok(bytes)
}

impl<P: Execute + Sync> Core for Interpreter<P> {
    fn processor(&self) -> &dyn Processor {
        &self.processor
    }

    fn processor_mut(&mut self) -> &mut dyn Processor {
        &mut self.processor
    }

    fn run(&mut self, bus: &mut Bus, left: &mut u64) -> Result<(), u64> {
        if P::IS_THREADED && !bus.is_watched {
            return self.run_threaded(bus, left);
        }
        while *left > 0 {
            let address = self.processor.program_counter();
            let first = self.find(address, bus).map_err(|_| address)?;
            let most = if !P::EXPECTS_WRITABLE_CODE && bus.memory.has_writable_code() { 1 } else { *left };
            let length = ((self.slots.len() - first) as u64).min(most) as usize;
            let mut path = self.slots[first..][..length].iter();
            while let Some(slot) = path.as_slice().first()
                && slot.address == self.processor.program_counter()
                && !(P::EXPECTS_WRITABLE_CODE && bus.memory.code_has_changed)
            {
                path.next();
                if self.processor.execute(&slot.inst, bus).is_err() {
                    *left -= (length - path.len()) as u64;
                    return Err(slot.address);
                }
            }
            *left -= (length - path.len()) as u64;
        }
        Ok(())
    }

    fn snapshot(&self) -> Snapshot {
        std::sync::Arc::new(self.processor.clone())
    }

    fn restore(&mut self, snapshot: &Snapshot) {
        self.processor.clone_from(snapshot.downcast_ref().expect("a snapshot of this processor"));
    }
}
