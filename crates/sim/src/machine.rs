//! A processor with its bus: how it is loaded, and how its traps are served.

use crate::bus::Notes;
use crate::calls::Calls;
use crate::core::Core;
use crate::linux::{self, Kernel};
use crate::memory::{Fill, Garbage, Memory, PAGE, Refusal};
use crate::{Bus, Fault, Image, Options, Purpose, Rights, Stop, System, World};

/// Makes a target's core from the entry point and the stack pointer.
pub type NewCore = fn(u64, u64) -> Box<dyn Core>;

pub struct Machine {
    pub core: Box<dyn Core>,
    pub bus: Box<Bus>,
}

/// An end, and the address of the instruction that came to it.
pub type Ending = (Stop, u64);

impl Machine {
    pub fn load(new: NewCore, image: &Image, options: &Options, garbage: Option<Garbage>) -> Result<Machine, Refusal> {
        let facts = new(0, 0).processor().facts();
        let mut bus = Box::new(Bus {
            is_watched: options.is_watched(),
            memory: Memory::new(garbage, options.is_watched()),
            calls: Calls::default(),
            kernel: Kernel::default(),
            notes: Notes::default(),
            stop: None,
            facts,
        });
        match facts.system {
            System::Bare { last_byte, zeroed } => {
                bus.memory.map(0, last_byte, Rights::all(), Fill::Unwritten);
                zeroed.iter().for_each(|it| bus.memory.map(it.start, it.end - it.start, Rights::all(), Fill::Zero));
            }
            System::Linux(_) => {
                image.segments.iter().for_each(|it| bus.memory.map(it.address, it.size, it.rights, Fill::Zero));
            }
        }
        for segment in &image.segments {
            let (start, filled) = (segment.address.wrapping_mul(facts.unit.into()), segment.bytes.len() as u64);
            bus.memory.write(start, &segment.bytes)?;
            bus.memory.fill(start.wrapping_add(filled), segment.size - filled, Fill::Zero)?;
        }
        let stack_pointer = match facts.system {
            System::Bare { .. } => 0,
            System::Linux(linux) => linux::start(linux, image, options, &mut bus)?,
        };
        bus.memory.most_pages = options.most_memory / PAGE;
        Ok(Machine { core: new(image.entry, stack_pointer), bus })
    }

    /// Runs until `left` is zero or the program ends.
    pub fn run(&mut self, world: &mut World, left: &mut u64) -> Result<(), Ending> {
        while let Err(address) = self.core.run(&mut self.bus, left) {
            if self.bus.stop.is_none() {
                _ = self.core.processor_mut().system_call(&mut self.bus, world);
            }
            let signal = self.bus.kernel.due.take().map(|signal| Stop::Fault(Fault::Signal(signal)));
            if let Some(stop) = self.bus.stop.take().or(signal) {
                self.recover(stop, address)?;
            }
        }
        Ok(())
    }

    /// Goes on if the program has a handler for this.
    fn recover(&mut self, stop: Stop, address: u64) -> Result<(), Ending> {
        let (System::Linux(linux), Stop::Fault(fault)) = (&self.bus.facts.system, &stop) else {
            return Err((stop, address));
        };
        let fault = match *fault {
            Fault::Unmapped { address, purpose: Purpose::Read | Purpose::Write, .. }
                if linux.is_past_stack(address, self.core.processor().stack_pointer()) =>
            {
                Fault::StackOverflow
            }
            _ => fault.clone(),
        };
        linux::handle(linux, (fault, address), self).map_err(|(fault, address)| (Stop::Fault(fault), address))
    }
}
