//! A running program, and all that can be asked of it.

use std::ops::Range;

use crate::check::{self, Frames};
use crate::heap::Heap;
use crate::history::History;
use crate::machine::{Ending, Machine, NewCore};
use crate::memory::{Garbage, PAGE};
use crate::{
    Access, Block, Call, Console, Execute, Facts, Image, Limit, Processor, Register, Rights, Stop, System, World, core,
};

/// [`Process::new`] for one target.
pub type Start = fn(Image, Options, Box<dyn Console>) -> Result<Process, String>;

#[derive(Clone, Debug)]
pub struct Options {
    /// The program's name comes first.
    pub arguments: Vec<Vec<u8>>,
    /// Each is `NAME=value`.
    pub environment: Vec<Vec<u8>>,
    /// Stops at a use of unwritten memory, a misuse of the heap or a breach of the calling convention. It runs a twin
    /// of the machine, whose unwritten memory differs in every bit.
    pub check: bool,
    /// Notes what each step does, for [`Process::accesses`].
    pub traces: bool,
    /// The bytes to spend on going back. Unless it is zero, heap blocks are known too.
    pub history: usize,
    /// Fills unwritten memory from this seed, not with zeros.
    pub random_memory: Option<u64>,
    /// The program can open no file.
    pub sandbox: bool,
    pub most_steps: u64,
    pub most_memory: u64,
    /// The bytes written to the console and to files.
    pub most_output: u64,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            arguments: vec![b"program".into()],
            environment: Vec::new(),
            check: false,
            traces: false,
            history: 0,
            random_memory: None,
            sandbox: false,
            most_steps: u64::MAX,
            most_memory: 2 << 30,
            most_output: u64::MAX,
        }
    }
}

impl Options {
    pub(crate) fn is_watched(&self) -> bool {
        self.check || self.traces || self.history > 0
    }
}

/// A part of the memory map.
#[derive(Clone, Debug)]
pub struct Area {
    /// `text`, `read-only data`, `data`, `bss`, `heap`, `mapping` or `stack`.
    pub name: &'static str,
    pub address: u64,
    /// In the machine's units.
    pub size: u64,
    pub rights: Rights,
}

/// What the engine keeps about a run beside the machines, and puts aside with them.
#[derive(Clone, Default)]
pub(crate) struct Ledger {
    pub steps: u64,
    heap: Heap,
    frames: Frames,
}

impl Ledger {
    pub fn size(&self) -> usize {
        self.frames.size() + self.heap.blocks.len() * 2 * size_of::<Block>()
    }
}

pub struct Process {
    /// The machine, and in a checked run its twin.
    machines: Vec<Machine>,
    ledger: Ledger,
    world: World,
    history: History,
    ending: Option<Ending>,
    image: Image,
    registers: Vec<Register>,
    options: Options,
}

impl Process {
    pub fn new<P: Execute + Sync>(image: Image, options: Options, console: Box<dyn Console>) -> Result<Self, String> {
        Process::load(core::new::<P>, image, options, console)
    }

    fn load(new: NewCore, image: Image, options: Options, console: Box<dyn Console>) -> Result<Self, String> {
        let seed = options.random_memory.or(options.check.then_some(0));
        let load = |is_inverted| Machine::load(new, &image, &options, seed.map(|seed| Garbage { seed, is_inverted }));
        let machines: Result<Vec<_>, _> =
            [false, true].into_iter().take(1 + usize::from(options.check)).map(load).collect();
        let mut machines = machines.map_err(|_| "it does not fit in the machine's memory")?;
        let ending = machines[0].bus.memory.is_over_limit().then_some((Stop::Limit(Limit::Memory), image.entry));
        let (registers, facts) = (machines[0].core.processor().registers(), machines[0].bus.facts);
        let mut ledger = Ledger { frames: Frames::new(&registers), ..Ledger::default() };
        if options.check || options.history > 0 {
            let arena = match facts.system {
                System::Linux(linux) => linux.heap_arena(),
                System::Bare { .. } => 1 << 40..1 << 41,
            };
            ledger.heap = Heap::new(&image, arena);
            machines.iter_mut().for_each(|machine| ledger.heap.prepare(&mut machine.bus));
        }
        let world = World::new(console, &options);
        Ok(Process { machines, ledger, world, history: History::default(), ending, image, registers, options })
    }

    /// Runs at most `steps` instructions. Gives the program's end once it has come.
    pub fn run(&mut self, steps: u64) -> Option<&Stop> {
        let last = self.ledger.steps.saturating_add(steps);
        while self.ending.is_none() && self.ledger.steps < last {
            let allowed = last.min(self.options.most_steps) - self.ledger.steps;
            self.ending = if allowed == 0 {
                Some((Stop::Limit(Limit::Steps), self.program_counter()))
            } else if self.machines[0].bus.is_watched {
                self.watched_step().err()
            } else {
                let mut left = allowed;
                let outcome = self.machines[0].run(&mut self.world, &mut left);
                self.ledger.steps += allowed - left;
                outcome.err()
            };
        }
        self.stop()
    }

    fn watched_step(&mut self) -> Result<(), Ending> {
        let Process { machines, ledger, world, history, options, .. } = self;
        if options.history == 0 {
            if world.kept_bytes > 0 {
                world.forget_before(world.position);
            }
        } else if ledger.steps >= history.due {
            history.record(machines, ledger, world, options.history);
        }
        for notes in machines.iter_mut().map(|machine| &mut machine.bus.notes) {
            notes.accesses.clear();
            notes.conditions.clear();
            notes.arguments.clear();
            notes.transfer = None;
        }
        ledger.steps += 1;
        let address = machines[0].core.processor().program_counter();
        let found = |finding| (Stop::Finding(finding), address);
        if let Some(routine) = ledger.heap.routine_at(address) {
            return ledger.heap.serve(routine, machines).map_err(|stop| (stop, address));
        }
        let position = world.position;
        let outcome = machines[0].run(world, &mut 1);
        if let [first, twin] = &mut machines[..] {
            twin.bus.notes.leading.clone_from(&first.bus.notes.conditions);
            let reached = std::mem::replace(&mut world.position, position);
            let twin_outcome = twin.run(world, &mut 1);
            world.position = reached;
            check::compare([first, twin], [&outcome, &twin_outcome]).map_err(found)?;
            first.bus.notes.accesses.iter().try_for_each(|&access| ledger.heap.admit(access)).map_err(found)?;
            ledger.frames.admit_return(first, address, &self.image).map_err(found)?;
            ledger.frames.clear_dead_stack(machines);
        }
        ledger.frames.note_call(&machines[0]);
        outcome
    }

    /// Goes to the state after so many steps, or as near as the history and the program's end allow.
    pub fn go_to(&mut self, step: u64) {
        if step < self.ledger.steps && self.history.steps().next().is_some() {
            // From the step before, so that what led to the state is known.
            self.history.rewind(step.saturating_sub(1), &mut self.machines, &mut self.ledger, &mut self.world);
            self.machines[0].bus.notes.accesses.clear();
            self.ending = None;
        }
        self.run(step.saturating_sub(self.ledger.steps));
    }

    /// The steps to which going back is cheap, in order. None before the first can be reached.
    pub fn checkpoints(&self) -> Vec<u64> {
        self.history.steps().collect()
    }

    /// Passes on what the console has held back.
    pub fn flush(&mut self) -> std::io::Result<()> {
        self.world.flush()
    }

    /// How many instructions have run.
    pub fn steps(&self) -> u64 {
        self.ledger.steps
    }

    pub fn stop(&self) -> Option<&Stop> {
        self.ending.as_ref().map(|ending| &ending.0)
    }

    /// What a shell would report after a fault.
    pub fn status_after(&self, fault: &crate::Fault) -> u8 {
        match self.facts().system {
            System::Linux(linux) => 128 + linux.signal_for(fault),
            System::Bare { .. } => 1,
        }
    }

    /// The next instruction; after the end, the one that came to it.
    pub fn program_counter(&self) -> u64 {
        self.ending.as_ref().map_or_else(|| self.processor().program_counter(), |ending| ending.1)
    }

    pub fn processor(&self) -> &dyn Processor {
        self.machines[0].core.processor()
    }

    pub fn facts(&self) -> &'static Facts {
        self.machines[0].bus.facts
    }

    pub fn image(&self) -> &Image {
        &self.image
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    pub fn registers(&self) -> &[Register] {
        &self.registers
    }

    /// The calls in progress, outermost first.
    pub fn calls(&self) -> &[Call] {
        &self.machines[0].bus.calls.0
    }

    /// In a watched run: what a preserved register held when one of [`Process::calls`] was made.
    pub fn register_at_call(&self, depth: usize, index: usize) -> Option<u128> {
        let frames = &self.ledger.frames;
        frames.at_call(depth).get(frames.preserved.iter().position(|&preserved| preserved == index)?).copied()
    }

    /// In a watched run: what the last step read and wrote.
    pub fn accesses(&self) -> &[Access] {
        &self.machines[0].bus.notes.accesses
    }

    /// How many bytes the program has written to the console by this step.
    pub fn output_length(&self) -> u64 {
        self.world.position.shown
    }

    /// Reads memory at an address in the machine's units.
    pub fn read(&self, address: u64, bytes: &mut [u8]) -> Option<()> {
        self.machines[0].bus.memory.peek(address.wrapping_mul(self.facts().unit.into()), bytes)
    }

    /// The number in up to eight bytes.
    pub fn read_number(&self, address: u64, size: usize) -> Option<u64> {
        let bytes = &mut [0; 8][..size];
        self.read(address, bytes).map(|()| self.machines[0].bus.decode(bytes))
    }

    /// In a checked run: whether every one of these bytes comes from memory that was never written.
    pub fn is_unwritten(&self, address: u64, size: usize) -> bool {
        let read = |machine: &Machine| {
            let mut bytes = vec![0; size];
            machine.bus.memory.peek(address.wrapping_mul(self.facts().unit.into()), &mut bytes).map(|()| bytes)
        };
        let [Some(first), Some(twin)] = [0, 1].map(|index| self.machines.get(index).and_then(read)) else {
            return false;
        };
        size > 0 && first.iter().zip(twin).all(|(&first, twin)| first != twin)
    }

    /// The text of the instruction at an address, and the address of the next.
    pub fn disassemble(&self, address: u64) -> Option<(String, u64)> {
        let mut bytes = [0; 16];
        let length = (1..=bytes.len()).rfind(|&length| self.read(address, &mut bytes[..length]).is_some())?;
        let (mut text, name) = (String::new(), |address, out: &mut String| *out += &self.describe(address));
        let size = (self.facts().disassemble)(&bytes[..length], address, &name, &mut text)?;
        Some((text.trim().replace('\t', " "), address.wrapping_add(size as u64 / u64::from(self.facts().unit))))
    }

    /// An address with the name of what lies there, as in `0x10074 <main+8>`.
    pub fn describe(&self, address: u64) -> String {
        match self.image.symbol_at(address) {
            Some(symbol) if symbol.address == address => format!("{address:#x} <{}>", symbol.name),
            Some(symbol) => format!("{address:#x} <{}+{}>", symbol.name, address - symbol.address),
            None => format!("{address:#x}"),
        }
    }

    /// The live blocks of the heap, in a run that is checked or has a history.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.ledger.heap.blocks.values().filter(|block| block.freed.is_none())
    }

    /// The block that an address lies in, which may have been freed.
    pub fn block_at(&self, address: u64) -> Option<&Block> {
        self.ledger.heap.block_at(address)
    }

    /// The live blocks that the program can no longer reach.
    pub fn leaks(&self) -> Vec<&Block> {
        check::leaks(&self.ledger.heap, &self.machines[0], &self.ledger.frames, self.image.address_of("exit"))
    }

    /// The memory map, in order of address.
    pub fn areas(&self) -> Vec<Area> {
        let (unit, heap, data) = (u64::from(self.facts().unit), &self.ledger.heap, Rights::READ | Rights::WRITE);
        let mut areas = Vec::new();
        let mut add = |name, Range { start, end }, rights| {
            areas.push(Area { name, address: start, size: u64::wrapping_sub(end, start), rights });
        };
        for segment in &self.image.segments {
            let name = match segment.rights {
                rights if rights.contains(Rights::EXECUTE) => "text",
                Rights::READ => "read-only data",
                _ => "data",
            };
            let filled = segment.address + segment.bytes.len() as u64 / unit;
            add(name, segment.address..filled, segment.rights);
            add("bss", filled..segment.address + segment.size / unit, segment.rights);
        }
        add("heap", heap.arena.start..heap.top, data);
        match self.facts().system {
            System::Linux(linux) => {
                let (bounds, regions) = (linux.mappings(), &self.machines[0].bus.memory.regions);
                for (start, region) in regions.range(bounds.start / PAGE..bounds.end / PAGE) {
                    add("mapping", start * PAGE..region.end * PAGE, region.rights);
                }
                add("stack", linux.stack(), data);
            }
            System::Bare { .. } => {
                if let Some(outermost) = self.calls().first() {
                    add("stack", self.processor().stack_pointer()..outermost.stack_pointer, data);
                }
            }
        }
        areas.retain(|area| area.size > 0);
        areas.sort_by_key(|area| area.address);
        areas
    }
}
