//! Why a program ends.

use crate::{Block, Trail};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    Exit(u8),
    Fault(Fault),
    /// Only under [`crate::Options::check`].
    Finding(Finding),
    Limit(Limit),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Read,
    Write,
    Fetch,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Nothing is at the address.
    Unmapped {
        address: u64,
        size: usize,
        purpose: Purpose,
    },
    /// The memory is there, but not for this purpose.
    Protected {
        address: u64,
        size: usize,
        purpose: Purpose,
    },
    Misaligned {
        address: u64,
        size: usize,
        purpose: Purpose,
    },
    StackOverflow,
    DivisionByZero,
    /// A quotient that does not fit, or an instruction that traps on overflow.
    Overflow,
    /// The bytes are no instruction, or one that is meant to trap.
    Illegal,
    Privileged,
    Breakpoint,
    /// The real machine can do this, but the simulator cannot.
    Unsupported(&'static str),
    /// The program sent it to itself, as `abort` does.
    Signal(u8),
    /// A fault that only one machine has, in its own words.
    Other(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Finding {
    UnwrittenDecision,
    UnwrittenAddress,
    /// An argument of a system call, or of `malloc` and its kin.
    UnwrittenArgument,
    /// With the nearest block, which may have been freed.
    HeapAccess {
        address: u64,
        size: usize,
        purpose: Purpose,
        block: Option<Block>,
    },
    /// With the block that the address lies in, which may have been freed.
    BadFree {
        address: u64,
        block: Option<Block>,
    },
    ChangedRegister {
        function: u64,
        register: String,
        before: u128,
        after: u128,
    },
    ChangedStackPointer {
        function: u64,
        before: u64,
        after: u64,
    },
    WrongReturn {
        function: u64,
        expected: u64,
        actual: u64,
    },
}

impl Finding {
    /// Where the block concerned was allocated, and where it was freed.
    pub fn trails(&self) -> [Option<&Trail>; 2] {
        match self {
            Finding::HeapAccess { block: Some(block), .. } | Finding::BadFree { block: Some(block), .. } => {
                [Some(&block.allocated), block.freed.as_ref()]
            }
            _ => [None, None],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Steps,
    Memory,
    Output,
}
