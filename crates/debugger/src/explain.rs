//! How a program ended, in words that a student can act on.

use std::collections::BTreeMap;

use sim::{Block, Fault, Finding, Limit, Purpose, Rights, Stop, System};

use crate::{Location, Session};

/// An address below this most likely came from a null pointer and an offset.
const NULL_RANGE: u64 = 1 << 16;
/// A longer stack is shown by its two ends.
const INNERMOST: usize = 12;
const OUTERMOST: usize = 4;
/// The exit statuses that tell a limit and a finding from the program's own.
const LIMIT_STATUS: u8 = 124;
const FINDING_STATUS: u8 = 125;

#[derive(Clone, Debug)]
pub struct Explanation {
    /// `fault`, `check` or `limit`.
    pub outcome: &'static str,
    /// A name for scripts, such as `null-pointer`.
    pub kind: &'static str,
    pub message: String,
    pub help: Option<&'static str>,
    /// Innermost first, each with the number of its frame. The middle of a deep stack is left out.
    pub stack: Vec<(usize, Location)>,
    /// Other moments that matter, such as when a block was freed.
    pub notes: Vec<(&'static str, Vec<Location>)>,
}

/// The lost blocks that were allocated by one chain of calls.
#[derive(Clone, Debug)]
pub struct Leak {
    pub blocks: u64,
    pub bytes: u64,
    pub stack: Vec<Location>,
}

impl Leak {
    pub fn message(&self) -> String {
        format!(
            "leak: {} in {} allocated here and never freed",
            counted(self.bytes, "byte"),
            counted(self.blocks, "block")
        )
    }
}

type Words = (&'static str, String, Option<&'static str>);

fn counted(count: u64, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

fn attempt(purpose: Purpose, size: usize) -> String {
    match purpose {
        Purpose::Read => format!("reading {} at", counted(size as u64, "byte")),
        Purpose::Write => format!("writing {} at", counted(size as u64, "byte")),
        Purpose::Fetch => "jumping to".into(),
    }
}

impl Session {
    /// The exit status, once the program has ended.
    pub fn status(&self) -> Option<u8> {
        Some(match self.process.stop()? {
            Stop::Exit(status) => *status,
            Stop::Fault(fault) => self.process.status_after(fault),
            Stop::Finding(_) => FINDING_STATUS,
            Stop::Limit(_) => LIMIT_STATUS,
        })
    }

    /// `None` while the program runs, and after it exits by itself.
    pub fn explain(&self) -> Option<Explanation> {
        let mut notes = Vec::new();
        let (outcome, (kind, message, help)) = match self.process.stop()? {
            Stop::Exit(_) => return None,
            Stop::Fault(fault) => ("fault", self.explain_fault(fault)),
            Stop::Limit(limit) => ("limit", self.explain_limit(*limit)),
            Stop::Finding(finding) => {
                let labels = ["the block was allocated here", "the block was freed here"];
                notes.extend(
                    labels
                        .into_iter()
                        .zip(finding.trails())
                        .filter_map(|(label, trail)| Some((label, self.trail(trail?)))),
                );
                ("check", self.explain_finding(finding))
            }
        };
        let count = self.user_frame_count();
        let numbers = (0..count.min(INNERMOST)).chain(count.saturating_sub(OUTERMOST).max(INNERMOST)..count);
        let stack =
            numbers.flat_map(|number| self.frame(number).locations.into_iter().map(move |it| (number, it))).collect();
        Some(Explanation { outcome, kind, message, help, stack, notes })
    }

    /// After a checked program's exit, the largest first.
    pub fn leaks(&self) -> Vec<Leak> {
        if !self.process.options().check || !matches!(self.process.stop(), Some(Stop::Exit(_))) {
            return Vec::new();
        }
        let mut totals = BTreeMap::<&[u64], (u64, u64)>::new();
        for block in self.process.leaks() {
            let (blocks, bytes) = totals.entry(&block.allocated).or_default();
            (*blocks, *bytes) = (*blocks + 1, *bytes + block.size);
        }
        // The optimiser may have made several calls of one in the source.
        let mut leaks = BTreeMap::<Vec<String>, Leak>::new();
        for (trail, (blocks, bytes)) in totals {
            let stack = self.trail(trail);
            let leak = leaks.entry(stack.iter().map(Location::to_string).collect()).or_insert(Leak {
                blocks: 0,
                bytes: 0,
                stack,
            });
            (leak.blocks, leak.bytes) = (leak.blocks + blocks, leak.bytes + bytes);
        }
        let mut leaks = Vec::from_iter(leaks.into_values());
        leaks.sort_by_key(|leak| std::cmp::Reverse(leak.bytes));
        leaks
    }

    /// The places of a chain of calls, as far out as `main`.
    pub fn trail(&self, sites: &[u64]) -> Vec<Location> {
        let mut locations: Vec<_> = sites.iter().flat_map(|&site| self.locations(site)).collect();
        let main = locations.iter().position(|location| location.function.as_deref() == Some("main"));
        locations.truncate(main.map_or(usize::MAX, |index| index + 1));
        locations
    }

    fn explain_fault(&self, fault: &Fault) -> Words {
        let process = &self.process;
        let here =
            || process.disassemble(process.program_counter()).map(|(text, _)| format!(" '{text}'")).unwrap_or_default();
        match *fault {
            Fault::Unmapped { address, size, purpose } if address < NULL_RANGE => {
                ("null-pointer", format!("null pointer: {} {address:#x}", attempt(purpose, size)), None)
            }
            Fault::Unmapped { address, size, purpose } => (
                "invalid-address",
                format!("invalid address: {} {address:#x}, where there is no memory", attempt(purpose, size)),
                (!process.options().check).then_some("--check may find where the address came from"),
            ),
            Fault::Protected { address, size, purpose } => {
                let is_code = process
                    .areas()
                    .iter()
                    .any(|it| it.rights.contains(Rights::EXECUTE) && address.wrapping_sub(it.address) < it.size);
                let (reason, help) = match purpose {
                    Purpose::Write if is_code => {
                        ("is code or a constant", Some("a string literal cannot be changed; copy it to an array"))
                    }
                    Purpose::Write => ("is read-only", Some("a string literal cannot be changed; copy it to an array")),
                    Purpose::Fetch => ("is not code", None),
                    Purpose::Read => ("may not be read", None),
                };
                (
                    "protected-memory",
                    format!("{} {}, which {reason}", attempt(purpose, size), process.describe(address)),
                    help,
                )
            }
            Fault::Misaligned { address, size, purpose } => (
                "misaligned",
                format!(
                    "misaligned access: {} {address:#x}, which is not a multiple of {size}",
                    attempt(purpose, size)
                ),
                (purpose != Purpose::Fetch).then_some("use memcpy to reach a value that may not be aligned"),
            ),
            Fault::StackOverflow => (
                "stack-overflow",
                format!("stack overflow, with {} in progress", counted(self.user_frame_count() as u64, "call")),
                Some("look for recursion that never ends, or a very large local array"),
            ),
            Fault::DivisionByZero => ("division-by-zero", "division by zero".into(), None),
            Fault::Overflow => ("overflow", format!("the result of{} does not fit", here()), None),
            Fault::Illegal => (
                "illegal-instruction",
                format!("illegal instruction{} at {:#x}", here(), process.program_counter()),
                None,
            ),
            Fault::Privileged => ("illegal-instruction", format!("only the operating system may run{}", here()), None),
            Fault::Breakpoint => ("breakpoint", format!("breakpoint instruction{}", here()), None),
            Fault::Unsupported(what) => {
                ("unsupported", format!("the simulator does not support {what}:{}", here()), None)
            }
            Fault::Signal(6) => ("abort", "the program aborted".into(), None),
            // ARM has no instruction to divide, and its routine raises this.
            Fault::Signal(8)
                if self
                    .frames(3)
                    .iter()
                    .any(|it| it.locations[0].function.as_ref().is_some_and(|name| name.contains("div"))) =>
            {
                self.explain_fault(&Fault::DivisionByZero)
            }
            Fault::Signal(number) => ("signal", format!("the program ended itself with signal {number}"), None),
            Fault::Other(ref message) => ("other", message.clone(), None),
        }
    }

    fn explain_limit(&self, limit: Limit) -> Words {
        let options = self.process.options();
        let is_runaway = matches!(self.process.facts().system, System::Bare { .. }) && self.frame_count() > 10_000;
        match limit {
            Limit::Steps => ("steps", format!("stopped at the limit of {}", counted(options.most_steps, "step")), None),
            Limit::Output => {
                ("output", format!("stopped at the limit of {} of output", counted(options.most_output, "byte")), None)
            }
            Limit::Memory => (
                "memory",
                format!("stopped at the limit of {} of memory", counted(options.most_memory, "byte")),
                is_runaway.then_some("the stack is very deep; look for recursion that never ends"),
            ),
        }
    }

    fn explain_finding(&self, finding: &Finding) -> Words {
        let name = |address| {
            self.process.image().symbol_at(address).map_or(format!("{address:#x}"), |it| format!("'{}'", it.name))
        };
        let unwritten = |what| {
            let help = "give each variable, and each block from malloc, a value before it is used";
            ("unwritten-memory", format!("{what} depends on memory that was never written"), Some(help))
        };
        match finding {
            Finding::UnwrittenDecision => unwritten("a decision"),
            Finding::UnwrittenAddress => unwritten("an address"),
            Finding::UnwrittenArgument => unwritten("an argument for the system or the heap"),
            Finding::HeapAccess { address, size, purpose, block } => {
                let is_freed = block.as_ref().is_some_and(|block| block.freed.is_some());
                let (kind, lead) = if is_freed {
                    ("use-after-free", "use after free")
                } else {
                    ("heap-overflow", "outside a heap block")
                };
                (kind, format!("{lead}: {} {address:#x}{}", attempt(*purpose, *size), beside(*address, block)), None)
            }
            Finding::BadFree { address, block: Some(block) } if block.address == *address => (
                "double-free",
                format!("double free: the block of {} at {address:#x} is free already", counted(block.size, "byte")),
                None,
            ),
            Finding::BadFree { address, block } => (
                "invalid-free",
                format!("invalid free: malloc did not return {address:#x}{}", beside(*address, block)),
                None,
            ),
            Finding::ChangedRegister { function, register, before, after } => (
                "register-changed",
                format!("{} returns with {register} changed from {before:#x} to {after:#x}", name(*function)),
                Some("a function must save this register before using it, and restore it before returning"),
            ),
            Finding::ChangedStackPointer { function, before, after } => (
                "stack-pointer-changed",
                format!(
                    "{} returns with the stack pointer changed by {}",
                    name(*function),
                    after.wrapping_sub(*before) as i64
                ),
                Some("a function must take off the stack all that it put on"),
            ),
            Finding::WrongReturn { function, expected, actual } => (
                "return-address-changed",
                format!(
                    "{} returns to {actual:#x}, not to its caller at {}",
                    name(*function),
                    self.process.describe(*expected)
                ),
                Some("the return address was overwritten, or was not saved around a call"),
            ),
        }
    }
}

/// Where an address is, seen from a block.
fn beside(address: u64, block: &Option<Block>) -> String {
    let Some(block) = block else { return String::new() };
    let (distance, relation) = match address.checked_sub(block.address) {
        None => (block.address - address, "before"),
        Some(offset) if offset >= block.size => (offset - block.size, "after"),
        Some(offset) => (offset, "into"),
    };
    format!(", {} {relation} a block of {}", counted(distance, "byte"), counted(block.size, "byte"))
}
