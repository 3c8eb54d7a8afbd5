//! What the engine needs of a target.

use crate::linux::Linux;
use crate::threaded::{Way, long_way};
use crate::{Bus, Call, Fault, Trap, World};

/// Appends an address, with the name of what lies there.
pub type Namer<'a> = &'a dyn Fn(u64, &mut String);

pub struct Facts {
    /// The bytes in a pointer.
    pub pointer_size: u8,
    /// The bytes that one address covers. The bus always counts bytes; the program counter and symbols count these.
    pub unit: u8,
    pub big_endian: bool,
    pub system: System,
    /// Appends the instruction that starts the bytes, which lie at the given address, and returns its size in bytes.
    pub disassemble: fn(&[u8], u64, Namer, &mut String) -> Option<usize>,
}

pub enum System {
    Linux(&'static Linux),
    /// No operating system: every byte up to this one can be read, written and run, and a fault exits with 1.
    Bare {
        last_byte: u64,
        /// Memory that counts as written, with zeros: where a C library takes its fresh pages from.
        zeroed: &'static [std::ops::Range<u64>],
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    General,
    /// Each bit that matters, with its name.
    Flags(&'static [(u8, &'static str)]),
    /// Holds one floating number of the register's width.
    Float,
    Vector,
    /// Status words, thread pointers and the like.
    Special,
}

#[derive(Clone, Debug)]
pub struct Register {
    pub name: String,
    pub bits: u8,
    pub group: Group,
    pub dwarf_number: Option<u16>,
    /// A function must return with the value that it was called with. The stack pointer need not say so.
    pub is_preserved: bool,
    pub is_stack_pointer: bool,
}

impl Register {
    pub fn new(name: impl Into<String>, bits: u8, group: Group) -> Register {
        Register { name: name.into(), bits, group, dwarf_number: None, is_preserved: false, is_stack_pointer: false }
    }

    pub fn numbered(self, dwarf_number: usize) -> Register {
        Register { dwarf_number: Some(dwarf_number as u16), ..self }
    }

    pub fn stack_pointer(self, is_stack_pointer: bool) -> Register {
        Register { is_stack_pointer, ..self }
    }

    pub fn preserved(self, is_preserved: bool) -> Register {
        Register { is_preserved, ..self }
    }
}

/// The register windows that are in the processor, the current one first.
#[derive(Clone, Debug, Default)]
pub struct Windows {
    /// How many the machine has.
    pub count: usize,
    /// The number of the current one. Each older one has the next number, modulo `count`.
    pub current: usize,
    /// The outputs, locals and inputs of each. Its inputs are the outputs of the next.
    pub resident: Vec<[[u64; 8]; 3]>,
}

/// A processor's state, and how its system and its calling convention use it.
pub trait Processor: Send {
    fn facts(&self) -> &'static Facts;

    fn program_counter(&self) -> u64;

    fn stack_pointer(&self) -> u64;

    /// All but the program counter.
    fn registers(&self) -> Vec<Register>;

    /// The value of one of [`Processor::registers`], by its place there.
    fn register(&self, index: usize) -> u128;

    /// Carries out the request of the instruction that just returned [`Bus::call_system`].
    fn system_call(&mut self, bus: &mut Bus, world: &mut World) -> Result<(), Trap>;

    /// At a function's first instruction: one of its arguments, all of which are of a pointer's size.
    fn argument(&self, _index: usize, _has_result: bool, bus: &mut Bus) -> Result<u64, Trap> {
        Err(bus.fail(Fault::Unsupported("a replaced function")))
    }

    /// At a function's first instruction: returns from it, with [`Bus::returned`].
    fn return_with(&mut self, _result: u64, bus: &mut Bus) -> Result<(), Trap> {
        Err(bus.fail(Fault::Unsupported("a replaced function")))
    }

    /// Makes the call of a signal handler. The engine reports it, and restores the state after.
    fn interrupt(&mut self, _call: Call, _arguments: [u64; 3], bus: &mut Bus) -> Result<(), Trap> {
        Err(bus.fail(Fault::Unsupported("a signal handler")))
    }

    /// Where the thread-local variables start, given their size and alignment.
    fn thread_data(&self, _size: u64, _alignment: u64) -> Option<u64> {
        None
    }

    /// What `--stats` shows beyond the number of instructions.
    fn counters(&self) -> Vec<(&'static str, u64)> {
        Vec::new()
    }

    /// If the next instruction is in a delay slot, the one that will follow it.
    fn delayed_target(&self) -> Option<u64> {
        None
    }

    fn windows(&self) -> Option<Windows> {
        None
    }
}

/// What the instructions do.
pub trait Execute: Processor + Clone + 'static {
    /// An instruction in the form that is quickest to carry out. Each address is decoded once.
    type Decoded: Send;

    /// If not, other code runs faster and such code more slowly.
    const EXPECTS_WRITABLE_CODE: bool = true;

    /// Whether instructions have [`Execute::way`]s of their own.
    const IS_THREADED: bool = false;

    fn way(_: &Self::Decoded) -> Way<Self> {
        long_way
    }

    /// The state at the entry point. A bare machine sets up its own stack.
    fn new(entry: u64, stack_pointer: u64) -> Self;

    /// Decodes the instruction that starts `bytes`, of which there are 16 unless code ends sooner, and gives its size.
    fn decode(bytes: &[u8], address: u64) -> Result<(Self::Decoded, usize), Fault>;

    /// Carries out one instruction and moves the program counter. It should be `#[inline(always)]`, with rare
    /// instructions in functions of their own.
    ///
    /// It must pass each use of a flag or a comparison through [`Bus::condition`], and report calls and returns.
    fn execute(&mut self, inst: &Self::Decoded, bus: &mut Bus) -> Result<(), Trap>;
}
