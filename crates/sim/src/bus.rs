//! All that an instruction can reach beyond its processor.

use crate::calls::{Call, Calls};
use crate::linux::Kernel;
use crate::memory::{Memory, Refusal};
use crate::{Facts, Fault, Limit, Purpose, Stop};

/// An instruction did not simply finish. The bus holds the reason, so that a result fits in registers.
#[derive(Debug)]
pub struct Trap(());

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    /// In bytes.
    pub address: u64,
    pub size: usize,
    pub purpose: Purpose,
}

#[derive(Clone, Copy)]
pub(crate) enum Transfer {
    Called,
    Returned { call: Option<Call>, target: u64, stack_pointer: u64 },
}

/// What one watched step did.
#[derive(Default)]
pub(crate) struct Notes {
    pub accesses: Vec<Access>,
    /// Each outcome, with its witness.
    pub conditions: Vec<(bool, u64)>,
    /// For the twin: what the first machine found in this step.
    pub leading: Vec<(bool, u64)>,
    /// The arguments that the system or the heap used.
    pub arguments: Vec<u64>,
    pub transfer: Option<Transfer>,
}

pub struct Bus {
    pub(crate) is_watched: bool,
    pub(crate) memory: Memory,
    pub(crate) calls: Calls,
    pub(crate) kernel: Kernel,
    pub(crate) notes: Notes,
    /// After a trap, `None` asks for the system.
    pub(crate) stop: Option<Stop>,
    pub(crate) facts: &'static Facts,
}

impl Bus {
    pub fn end(&mut self, stop: Stop) -> Trap {
        self.stop = Some(stop);
        Trap(())
    }

    #[cold]
    pub fn fail(&mut self, fault: Fault) -> Trap {
        self.end(Stop::Fault(fault))
    }

    /// Asks for [`crate::Processor::system_call`]. The program counter must have moved on already.
    pub fn call_system(&mut self) -> Trap {
        Trap(())
    }

    pub(crate) fn refuse(&mut self, refusal: Refusal, Access { address, size, purpose }: Access) -> Trap {
        self.end(match refusal {
            Refusal::Unmapped => Stop::Fault(Fault::Unmapped { address, size, purpose }),
            Refusal::Protected => Stop::Fault(Fault::Protected { address, size, purpose }),
            Refusal::Full => Stop::Limit(Limit::Memory),
        })
    }

    #[inline(always)]
    pub fn load<const N: usize>(&mut self, address: u64) -> Result<[u8; N], Trap> {
        self.load_with(address, 1)
    }

    #[inline(always)]
    pub fn load_aligned<const N: usize>(&mut self, address: u64) -> Result<[u8; N], Trap> {
        self.load_with(address, N)
    }

    #[inline(always)]
    fn load_with<const N: usize>(&mut self, address: u64, alignment: usize) -> Result<[u8; N], Trap> {
        let mut fetched;
        Ok(*match self.memory.quick_read(address, alignment) {
            Some(bytes) => bytes,
            None => {
                self.require_alignment(address, alignment, Purpose::Read)?;
                fetched = [0; N];
                self.read(address, &mut fetched)?;
                &fetched
            }
        })
    }

    #[inline(always)]
    pub fn store<const N: usize>(&mut self, address: u64, bytes: [u8; N]) -> Result<(), Trap> {
        self.store_with(address, bytes, 1)
    }

    #[inline(always)]
    pub fn store_aligned<const N: usize>(&mut self, address: u64, bytes: [u8; N]) -> Result<(), Trap> {
        self.store_with(address, bytes, N)
    }

    #[inline(always)]
    fn store_with<const N: usize>(&mut self, address: u64, bytes: [u8; N], alignment: usize) -> Result<(), Trap> {
        let Some(place) = self.memory.quick_write(address, alignment) else {
            self.require_alignment(address, alignment, Purpose::Write)?;
            return self.write(address, &{ bytes });
        };
        *place = bytes;
        Ok(())
    }

    /// For a short way: an aligned load that gives up, and leaves no reason, unless it is quick.
    #[inline(always)]
    pub fn try_load<const N: usize>(&mut self, address: u64) -> Result<&[u8; N], Trap> {
        self.memory.quick_read(address, N).ok_or(Trap(()))
    }

    #[inline(always)]
    pub fn try_store<const N: usize>(&mut self, address: u64, bytes: [u8; N]) -> Result<(), Trap> {
        self.memory.quick_write(address, N).map(|place| *place = bytes).ok_or(Trap(()))
    }

    #[inline(always)]
    pub fn require_alignment(&mut self, address: u64, size: usize, purpose: Purpose) -> Result<(), Trap> {
        if address.is_multiple_of(size as u64) { Ok(()) } else { Err(self.misaligned(address, size, purpose)) }
    }

    #[cold]
    fn misaligned(&mut self, address: u64, size: usize, purpose: Purpose) -> Trap {
        self.note(Access { address, size, purpose });
        self.fail(Fault::Misaligned { address, size, purpose })
    }

    /// The slow way, for any size.
    #[cold]
    pub fn read(&mut self, address: u64, bytes: &mut [u8]) -> Result<(), Trap> {
        let access = Access { address, size: bytes.len(), purpose: Purpose::Read };
        self.note(access);
        if let Some(known) = self.memory.known(address, bytes.len(), false) {
            bytes.copy_from_slice(known);
            return Ok(());
        }
        self.admit(access)?;
        self.memory.read(address, bytes).map_err(|refusal| self.refuse(refusal, access))
    }

    #[cold]
    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), Trap> {
        let access = Access { address, size: bytes.len(), purpose: Purpose::Write };
        self.note(access);
        if let Some(known) = self.memory.known(address, bytes.len(), true) {
            known.copy_from_slice(bytes);
            return Ok(());
        }
        self.admit(access)?;
        self.memory.write(address, bytes).map_err(|refusal| self.refuse(refusal, access))
    }

    fn admit(&mut self, access: Access) -> Result<(), Trap> {
        let verdict = self.memory.allows(access.address, access.size as u64, access.purpose);
        verdict.map_err(|refusal| self.refuse(refusal, access))
    }

    fn note(&mut self, access: Access) {
        if self.is_watched {
            self.notes.accesses.push(access);
        }
    }

    /// Whether a condition holds. The `witness` is what it was worked out from, such as the difference of two numbers.
    ///
    /// This is `outcome`, except in the twin of a checked run: see [`crate::Options::check`].
    #[inline(always)]
    pub fn condition(&mut self, outcome: bool, witness: u64) -> bool {
        if self.is_watched { self.watched_condition(outcome, witness) } else { outcome }
    }

    #[cold]
    #[inline(never)]
    fn watched_condition(&mut self, outcome: bool, witness: u64) -> bool {
        let leading = self.notes.leading.get(self.notes.conditions.len()).copied();
        self.notes.conditions.push((outcome, witness));
        leading.filter(|leading| leading.1 != witness).map_or(outcome, |leading| !leading.0)
    }

    /// Marks a value that the system acts on, so that a checked run stops if it comes from unwritten memory.
    pub fn argument(&mut self, value: u64) -> u64 {
        if self.is_watched {
            self.notes.arguments.push(value);
        }
        value
    }

    /// Reports a call, once the function's first instruction is the next.
    #[inline]
    pub fn called(&mut self, call: Call) {
        self.calls.enter(call);
        if self.is_watched {
            self.notes.transfer = Some(Transfer::Called);
        }
    }

    /// Reports a return, once the instruction at `target` is the next.
    #[inline]
    pub fn returned(&mut self, target: u64, stack_pointer: u64) {
        let call = self.calls.leave(target, stack_pointer);
        if self.is_watched {
            self.notes.transfer = Some(Transfer::Returned { call, target, stack_pointer });
        }
    }

    /// The low `size` bytes of a number, in the machine's order.
    pub(crate) fn encode(&self, value: u64, size: usize) -> Vec<u8> {
        if self.facts.big_endian { value.to_be_bytes()[8 - size..].into() } else { value.to_le_bytes()[..size].into() }
    }

    pub(crate) fn decode(&self, bytes: &[u8]) -> u64 {
        let join = |value: u64, &byte: &u8| value << 8 | u64::from(byte);
        if self.facts.big_endian { bytes.iter().fold(0, join) } else { bytes.iter().rev().fold(0, join) }
    }
}
