//! Signals that a program sends to itself, and those that its faults raise.
//!
//! A handler is called with a return address where nothing is mapped. The fault of fetching from there ends the
//! handler, and the processor's state is put back from a copy that the program cannot reach.

use std::collections::BTreeMap;

use super::{EINVAL, ESRCH, Linux, PROCESS_ID, Request};
use crate::core::Snapshot;
use crate::machine::Machine;
use crate::memory::PAGE;
use crate::{Fault, Purpose, Trap};

const DEFAULT: u64 = 0;
const IGNORE: u64 = 1;
const SIGKILL: u8 = 9;
/// Room on the stack for a red zone and a `siginfo_t`.
const FRAME: u64 = 512;

#[derive(Clone, Copy, Default)]
struct Action {
    handler: u64,
    flags: u64,
    mask: u64,
}

/// A fault, and the address of its instruction.
type Located = (Fault, u64);

#[derive(Clone)]
struct Interrupted {
    state: Snapshot,
    stack_pointer: u64,
    blocked: u64,
    cause: Located,
}

/// Each set has signal 1 in its lowest bit.
#[derive(Clone, Default)]
pub struct Kernel {
    actions: BTreeMap<u8, Action>,
    blocked: u64,
    pending: u64,
    /// To be delivered once the system call has given its result.
    pub due: Option<u8>,
    interrupted: Vec<Interrupted>,
}

impl Kernel {
    fn take_deliverable(&mut self) -> Option<u8> {
        let bit = Some((self.pending & !self.blocked).trailing_zeros()).filter(|&bit| bit < 64)?;
        self.pending ^= 1 << bit;
        Some(bit as u8 + 1)
    }
}

impl Linux {
    pub(crate) fn signal_for(&self, fault: &Fault) -> u8 {
        match fault {
            Fault::Unmapped { .. } | Fault::Protected { .. } | Fault::StackOverflow | Fault::Other(_) => 11,
            Fault::Misaligned { .. } => self.misalignment_signal,
            Fault::DivisionByZero | Fault::Overflow => 8,
            Fault::Illegal | Fault::Privileged | Fault::Unsupported(_) => 4,
            Fault::Breakpoint => 5,
            Fault::Signal(number) => *number,
        }
    }

    /// `SIGCHLD`, `SIGCONT`, `SIGURG` and `SIGWINCH`.
    fn ignores_by_default(&self, signal: u8) -> bool {
        self.sunos_or([20, 19, 16, 28], [17, 18, 23, 28]).contains(&signal)
    }
}

impl Request<'_> {
    fn read_set(&mut self, address: u64) -> Result<u64, Trap> {
        match self.word_size() {
            8 => self.read_numbers(address, 8).map(|[set]| set),
            _ => self.read_numbers(address, 4).map(|[low, high]| high << 32 | low),
        }
    }

    fn set_words(&self, set: u64) -> Vec<(u64, usize)> {
        if self.word_size() == 8 { vec![(set, 8)] } else { vec![(set, 4), (set >> 32, 4)] }
    }

    fn deliver_pending(&mut self) -> Result<i64, Trap> {
        self.bus.kernel.due = self.bus.kernel.take_deliverable();
        Ok(0)
    }

    pub(super) fn set_action(&mut self) -> Result<i64, Trap> {
        let (signal, given, size) = (self.integer(0), self.word(1), self.word_size());
        if !(1..=64).contains(&signal) || (signal == SIGKILL.into() && given != 0) {
            return Ok(EINVAL);
        }
        let old = self.bus.kernel.actions.get(&(signal as u8)).copied().unwrap_or_default();
        if given != 0 {
            let ([handler, flags], mask) = (self.read_numbers(given, size)?, self.read_set(given + 3 * size as u64)?);
            self.bus.kernel.actions.insert(signal as u8, Action { handler, flags, mask });
        }
        let fields = [vec![(old.handler, size), (old.flags, size), (0, size)], self.set_words(old.mask)].concat();
        self.write_numbers(2, &fields)
    }

    pub(super) fn set_mask(&mut self) -> Result<i64, Trap> {
        let (old, given) = (self.bus.kernel.blocked, self.word(1));
        if given != 0 {
            let (set, how) = (self.read_set(given)? & !(1 << (SIGKILL - 1)), self.integer(0));
            let ways = self.linux.sunos_or([1, 2, 4], [0, 1, 2]);
            let Some(way) = ways.iter().position(|&way| way == how) else { return Ok(EINVAL) };
            self.bus.kernel.blocked = [old | set, old & !set, set][way];
        }
        self.write_numbers(2, &self.set_words(old))?;
        self.deliver_pending()
    }

    pub(super) fn kill(&mut self) -> Result<i64, Trap> {
        match (self.integer(0).into(), self.integer(1)) {
            (0 | PROCESS_ID, 0) => Ok(0),
            (0 | PROCESS_ID, signal @ 1..=64) => {
                self.bus.kernel.pending |= 1 << (signal - 1);
                self.deliver_pending()
            }
            (0 | PROCESS_ID, _) => Ok(EINVAL),
            _ => Ok(ESRCH),
        }
    }
}

/// Starts or ends a handler, if the fault calls for that. Otherwise gives the fault that ends the program.
pub fn handle(linux: &Linux, cause: Located, machine: &mut Machine) -> Result<(), Located> {
    let Machine { core, bus } = machine;
    let (kernel, first_return) = (&mut bus.kernel, linux.stack_top + PAGE);
    if let Fault::Unmapped { address, purpose: Purpose::Fetch, .. } = cause.0
        && let Some(depth) = address.checked_sub(first_return).map(|offset| offset as usize / 16)
        && let Some(Interrupted { state, blocked, cause, .. }) = kernel.interrupted.get(depth).cloned()
    {
        // The instruction would only fault again.
        if !matches!(cause.0, Fault::Signal(_)) {
            return Err(cause);
        }
        core.restore(&state);
        kernel.interrupted.truncate(depth);
        kernel.blocked = blocked;
        return kernel.take_deliverable().map_or(Ok(()), |next| handle(linux, (Fault::Signal(next), cause.1), machine));
    }
    let (signal, is_sent) = (linux.signal_for(&cause.0), matches!(cause.0, Fault::Signal(_)));
    let Action { handler, flags, mask } = kernel.actions.get(&signal).copied().unwrap_or_default();
    if is_sent && (handler == IGNORE || (handler == DEFAULT && linux.ignores_by_default(signal))) {
        return Ok(());
    }
    let is_fatal =
        matches!(cause.0, Fault::StackOverflow | Fault::Unsupported(_)) || kernel.blocked >> (signal - 1) & 1 == 1;
    if handler <= IGNORE || is_fatal {
        return Err(cause);
    }
    let stack_pointer = core.processor().stack_pointer();
    // Those that were left by `longjmp` never returned.
    kernel.interrupted.retain(|earlier| earlier.stack_pointer > stack_pointer);
    let return_to = first_return + 16 * kernel.interrupted.len() as u64;
    kernel.interrupted.push(Interrupted {
        state: core.snapshot(),
        stack_pointer,
        blocked: kernel.blocked,
        cause: cause.clone(),
    });
    let [no_defer, resets] = linux.sunos_or([0x20, 4], [0x4000_0000, 0x8000_0000]).map(|flag| flags & flag != 0);
    kernel.blocked |= mask | u64::from(!no_defer) << (signal - 1);
    if resets {
        kernel.actions.remove(&signal);
    }
    let (info, word) = (stack_pointer.wrapping_sub(FRAME) & !15, usize::from(bus.facts.pointer_size));
    let mut fields = vec![0; 128];
    fields[..4].copy_from_slice(&bus.encode(signal.into(), 4));
    let (detail, size) = match cause.0 {
        Fault::Unmapped { address, .. } | Fault::Protected { address, .. } => (address, word),
        _ => (PROCESS_ID as u64, 4),
    };
    fields[8 + word..][..size].copy_from_slice(&bus.encode(detail, size));
    let call = crate::Call { site: cause.1, function: handler, return_address: return_to, stack_pointer: info - 128 };
    let entered =
        bus.write(info, &fields).and_then(|()| core.processor_mut().interrupt(call, [signal.into(), info, 0], bus));
    entered.map(|()| bus.called(call)).map_err(|_| (Fault::StackOverflow, cause.1))
}
