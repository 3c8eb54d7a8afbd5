//! Register allocation.
//!
//! The global allocator works on a line of slots, two for each node: one where it reads and one where it writes.
//!
//! 1. [`ranges`] finds the slots in which each virtual register is live, and merges those that copies connect.
//! 2. [`assign`] takes the ranges in order of how much they gain from a register for the room that they take.
//!    Nothing is ever taken back, and each node keeps room for its own operands.
//! 3. A range that fits no register whole goes to [`split`], which finds the cheapest part to keep in one.
//! 4. [`rewrite`] inserts the moves between the parts, and loads and stores for the operands left in memory.
//!
//! [`check`] proves the result right by following values through it.

mod assign;
mod check;
mod local;
mod ranges;
pub mod record;
mod rewrite;
mod split;

pub use local::Local;

use crate::machine::Machine;
use crate::{Flow, Options, Target};

pub struct Global<T: Target> {
    ranges: ranges::Ranges,
    assigner: assign::Assigner,
    rewriter: rewrite::Rewriter<T>,
    pub recorder: Option<record::Recorder>,
}

impl<T: Target> Default for Global<T> {
    fn default() -> Self {
        Global {
            ranges: Default::default(),
            assigner: Default::default(),
            rewriter: Default::default(),
            recorder: None,
        }
    }
}

impl<T: Target> Global<T> {
    pub(crate) fn run(&mut self, machine: &mut Machine<T::Inst>, flow: &Flow, options: &Options) {
        let Global { ranges, assigner, rewriter, recorder } = self;
        let original = options.check.then(|| check::operands::<T>(machine));
        ranges.compute::<T>(machine, flow);
        rewriter.remember_constants(machine, ranges);
        assigner.run::<T>(machine, ranges, recorder.as_mut());
        rewriter.plan(machine, ranges, assigner);
        if let Some(original) = original {
            check::run::<T>(machine, ranges, &original, &rewriter.moves);
        }
        rewriter.run(machine, ranges, assigner);
    }
}
