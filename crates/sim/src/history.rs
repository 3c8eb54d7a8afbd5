//! Going back.
//!
//! Now and then the state is put aside, and from there each page is logged before its first write. To reach an earlier
//! step, the log is undone back to the checkpoint before it, and the steps between run again with the outside's old
//! replies. The oldest checkpoints are dropped to keep within a budget.

use std::collections::{BTreeMap, VecDeque};

use crate::calls::Calls;
use crate::core::Snapshot;
use crate::linux::Kernel;
use crate::machine::Machine;
use crate::memory::{PAGE, Region, SavedPages};
use crate::process::Ledger;
use crate::world::{Position, World};

/// The least number of steps between checkpoints. A large state is put aside less often, to keep the cost per step even.
const SPACING: u64 = 1 << 13;
const BYTES_PER_STEP: usize = 16;

struct SavedMachine {
    processor: Snapshot,
    calls: Calls,
    kernel: Kernel,
    regions: BTreeMap<u64, Region>,
    /// The pages that changed between here and the next checkpoint.
    pages: SavedPages,
}

struct Checkpoint {
    machines: Vec<SavedMachine>,
    ledger: Ledger,
    position: Position,
    bytes: usize,
}

#[derive(Default)]
pub struct History {
    checkpoints: VecDeque<Checkpoint>,
    bytes: usize,
    /// The step at which the next checkpoint is due.
    pub due: u64,
}

impl History {
    /// The steps that have checkpoints, in order.
    pub fn steps(&self) -> impl DoubleEndedIterator<Item = u64> {
        self.checkpoints.iter().map(|checkpoint| checkpoint.ledger.steps)
    }

    /// Gives the last checkpoint the pages that have changed since.
    fn close(&mut self, machines: &mut [Machine]) {
        for (index, machine) in machines.iter_mut().enumerate() {
            let pages = machine.bus.memory.take_saved();
            if let Some(last) = self.checkpoints.back_mut() {
                let bytes = pages.len() * PAGE as usize;
                (last.bytes, self.bytes) = (last.bytes + bytes, self.bytes + bytes);
                last.machines[index].pages = pages;
            }
        }
    }

    pub fn record(&mut self, machines: &mut [Machine], ledger: &Ledger, world: &mut World, budget: usize) {
        self.close(machines);
        let save = |Machine { core, bus }: &Machine| SavedMachine {
            processor: core.snapshot(),
            calls: bus.calls.clone(),
            kernel: bus.kernel.clone(),
            regions: bus.memory.regions.clone(),
            pages: SavedPages::default(),
        };
        let bytes = ledger.size() + machines.iter().map(|it| size_of_val(&*it.bus.calls.0) + 4096).sum::<usize>();
        let machines = machines.iter().map(save).collect();
        self.checkpoints.push_back(Checkpoint { machines, ledger: ledger.clone(), position: world.position, bytes });
        self.bytes += bytes;
        self.due = ledger.steps + SPACING.max((bytes / BYTES_PER_STEP) as u64);
        while self.bytes + world.kept_bytes > budget && self.checkpoints.len() > 2 {
            self.bytes -= self.checkpoints.pop_front().map_or(0, |oldest| oldest.bytes);
            world.forget_before(self.checkpoints[0].position);
        }
    }

    /// Goes back to the last checkpoint at or before `step`, or else to the first, and drops it and those after.
    pub fn rewind(&mut self, step: u64, machines: &mut [Machine], ledger: &mut Ledger, world: &mut World) {
        self.close(machines);
        while let Some(checkpoint) = self.checkpoints.pop_back() {
            self.bytes -= checkpoint.bytes;
            for (Machine { core, bus }, saved) in machines.iter_mut().zip(checkpoint.machines) {
                core.restore(&saved.processor);
                bus.memory.restore(saved.pages);
                (bus.calls, bus.kernel, bus.memory.regions) = (saved.calls, saved.kernel, saved.regions);
            }
            (*ledger, world.position) = (checkpoint.ledger, checkpoint.position);
            if ledger.steps <= step {
                break;
            }
        }
        self.due = ledger.steps;
        self.reopen(machines);
    }

    /// Lets the last checkpoint's log go on from here, as if the later ones had never been.
    fn reopen(&mut self, machines: &mut [Machine]) {
        if let Some(last) = self.checkpoints.back_mut() {
            for (machine, saved) in machines.iter_mut().zip(&mut last.machines) {
                let bytes = saved.pages.len() * PAGE as usize;
                (last.bytes, self.bytes) = (last.bytes - bytes, self.bytes - bytes);
                machine.bus.memory.resume_saving(std::mem::take(&mut saved.pages));
            }
        }
    }
}
