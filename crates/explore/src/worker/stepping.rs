//! Stepping. Each request says where the program stands, so a new worker can carry on by running to there.

use std::path::Path;
use std::time::{Duration, Instant};

use debugger::{Direction, Motion, Pause, Session};
use serde::{Deserialize, Serialize};
use sim::Group;
use toolchain::Report;
use toolchain::inspect::Origin;

use super::image::{Instruction, disassembly};
use super::listings::{self, Listing};
use super::objects::{self, Objects};
use super::program::{self, Loaded, Obstacle, Progress, Run};
use super::{Address, Bench};
use crate::message::Answer;
use crate::project::Project;

const LONGEST_MOTION: Duration = Duration::from_secs(3);
const MOST_INSTRUCTIONS: usize = 3000;
const MEMORY_SHOWN: u64 = 256;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    run: Run,
    breakpoints: Vec<Origin>,
    /// How many instructions have run. `None` is the start of `main`.
    position: Option<u64>,
    motion: Option<Move>,
    is_backwards: bool,
    /// An expression for the memory to show. Empty means the top of the stack.
    watch: String,
    wants_listings: bool,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Move {
    Instruction,
    Line,
    Over,
    Out,
    Continue,
}

/// The program that a worker is stepping.
pub struct Stepped {
    source: (Project, Run),
    loaded: Loaded,
    listings: Vec<Listing>,
    reports: Vec<Report>,
    /// Going backwards stops here, short of the start-up code.
    start: u64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot<'a> {
    position: u64,
    start: u64,
    pause: &'static str,
    address: Address,
    origin: Option<Origin>,
    /// If the next instruction is in a delay slot, where control goes after it.
    delayed_target: Option<String>,
    listings: Option<&'a [Listing]>,
    /// The function that is running, unless it is in one of the listings.
    disassembly: Vec<Instruction>,
    registers: Vec<Register>,
    windows: Option<Windows>,
    #[serde(flatten)]
    objects: Objects,
    memory: Memory,
    progress: Progress,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Register {
    name: String,
    group: &'static str,
    digits: String,
    meaning: String,
    has_changed: bool,
}

#[derive(Serialize)]
struct Windows {
    count: usize,
    current: usize,
    /// The outputs, locals and inputs of each window that is in the processor, the current one first.
    resident: Vec<[[Address; 8]; 3]>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Memory {
    address: Address,
    /// How many bytes one address covers.
    unit: u8,
    /// `None` where there is no memory.
    bytes: Vec<Option<u8>>,
    stack_pointer: Address,
    /// Why the expression has no address.
    problem: Option<String>,
}

impl Bench {
    pub fn step<'s>(&self, request: Request, kept: &'s mut Option<Stepped>) -> Result<Answer<Snapshot<'s>>, String> {
        let source = (self.project.clone(), request.run.clone());
        let stepped = match kept.take().filter(|stepped| stepped.source == source) {
            Some(stepped) => kept.insert(stepped),
            None => {
                let mut reports = Vec::new();
                match self.begin(&request.run, &mut reports)? {
                    Ok((loaded, listings)) => kept.insert(Stepped {
                        source,
                        start: loaded.session.process.steps(),
                        loaded,
                        listings,
                        reports,
                    }),
                    Err(obstacle) => return Ok(obstacle.answer(reports)),
                }
            }
        };
        let pause = stepped.go(&request);
        Ok(Answer::new(Some(stepped.snapshot(&request, pause)), &stepped.reports))
    }

    fn begin(&self, run: &Run, reports: &mut Vec<Report>) -> Result<Result<(Loaded, Vec<Listing>), Obstacle>, String> {
        let linked = match self.build(reports)? {
            Ok((linked, _)) => linked,
            Err(obstacle) => return Ok(Err(obstacle)),
        };
        let mut loaded = program::load(&linked, run, true)?;
        let listings = listings::of(self, &loaded.session).unwrap_or_default();
        loaded.session.start(&mut || false);
        Ok(Ok((loaded, listings)))
    }
}

impl Stepped {
    fn go(&mut self, request: &Request) -> Pause {
        let session = &mut self.loaded.session;
        let position = request.position.unwrap_or(self.start);
        if position != session.process.steps() || request.position.is_none() {
            session.go_to(position);
            session.remember_registers();
        }
        let Some(motion) = request.motion else { return Pause::Arrived };
        session.delete_points();
        // A breakpoint in a file without code is simply never met.
        request.breakpoints.iter().for_each(|it| _ = session.break_at_line(Path::new(&it.file), it.line));
        let motion = match motion {
            Move::Instruction => Motion::Instruction,
            Move::Line => Motion::Line,
            Move::Over => Motion::OverLine,
            Move::Out => Motion::Out,
            Move::Continue => Motion::Continue,
        };
        let (direction, began) =
            (if request.is_backwards { Direction::Backwards } else { Direction::Forwards }, Instant::now());
        let pause = session.go(motion, direction, &mut || began.elapsed() > LONGEST_MOTION);
        let is_too_early = session.process.steps() < self.start
            && position >= self.start
            && request.motion.is_some_and(|it| !matches!(it, Move::Instruction));
        if is_too_early {
            session.process.go_to(self.start);
            return Pause::Earliest;
        }
        pause
    }

    fn snapshot(&self, request: &Request, pause: Pause) -> Snapshot<'_> {
        let (session, process) = (&self.loaded.session, &self.loaded.session.process);
        let address = process.program_counter();
        let windows = process.processor().windows().map(|it| Windows {
            count: it.count,
            current: it.current,
            resident: it.resident.iter().map(|window| window.map(|group| group.map(Address))).collect(),
        });
        Snapshot {
            position: process.steps(),
            start: self.start,
            pause: match pause {
                Pause::Point(_) => "breakpoint",
                Pause::Earliest => "earliest",
                Pause::Interrupted => "interrupted",
                Pause::Arrived | Pause::Ended => "arrived",
            },
            address: Address(address),
            origin: program::origin(&session.location()),
            delayed_target: process.processor().delayed_target().map(|target| process.describe(target)),
            listings: request.wants_listings.then_some(&self.listings),
            disassembly: if self.listings.iter().any(|it| it.holds(address)) {
                Vec::new()
            } else {
                code_around(session, address)
            },
            registers: session.registers().map(register).collect(),
            windows,
            objects: objects::of(session),
            memory: memory(session, &request.watch),
            progress: self.loaded.progress(),
        }
    }
}

/// The function that holds an address; failing that, what follows the address.
fn code_around(session: &Session, address: u64) -> Vec<Instruction> {
    let symbols = &session.process.image().symbols;
    let (before, after) = symbols.split_at(symbols.partition_point(|symbol| symbol.address <= address));
    let start = before.iter().rfind(|symbol| symbol.is_major).map(|symbol| symbol.address);
    let end = after.iter().find(|symbol| symbol.is_major).map_or(address.saturating_add(256), |symbol| symbol.address);
    let from = |start| disassembly(session, start, end).take(MOST_INSTRUCTIONS).collect::<Vec<_>>();
    start.map(from).filter(|code| code.iter().any(|it| it.address.0 == address)).unwrap_or_else(|| from(address))
}

fn register(it: debugger::RegisterValue) -> Register {
    let group = match it.register.group {
        Group::General => "general",
        Group::Flags(_) => "flags",
        Group::Float | Group::Vector => "float",
        Group::Special => "special",
    };
    Register {
        name: it.register.name.clone(),
        group,
        digits: format!("{:x}", it.value),
        meaning: it.meaning(),
        has_changed: it.has_changed,
    }
}

fn memory(session: &Session, watch: &str) -> Memory {
    let process = &session.process;
    let (stack_pointer, unit) = (process.processor().stack_pointer(), process.facts().unit);
    let wanted = if watch.trim().is_empty() {
        Ok(stack_pointer)
    } else {
        session.evaluate(watch, 0).and_then(|it| it.address())
    };
    let address = *wanted.as_ref().unwrap_or(&stack_pointer) & !7;
    let cell = |offset: u64| {
        let mut bytes = vec![0; unit.into()];
        let is_there = process.read(address.wrapping_add(offset), &mut bytes).is_some();
        bytes.into_iter().map(move |byte| is_there.then_some(byte))
    };
    let bytes = (0..MEMORY_SHOWN / u64::from(unit)).flat_map(cell).collect();
    Memory { address: Address(address), unit, bytes, stack_pointer: Address(stack_pointer), problem: wanted.err() }
}
