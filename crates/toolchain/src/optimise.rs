//! Runs the optimiser on as many threads as are free, and the back end on what it leaves.

use std::sync::atomic::{AtomicUsize, Ordering};

use base::symbol::Globals;
use base::{Stage, Timings};
use ir::{Function, Module};
use opt::{Journal, Unit};

use crate::generate::{Finished, Settings, Worker, merge};
use crate::{Cores, Options, activity};
use targets::Machine;

/// In IR values: enough work to repay starting a thread, and to be worth a batch of its own.
const SHARE: usize = 400;

/// Runs the passes that need the whole unit.
fn simplify(module: Module, options: opt::Options, cores: &Cores, timings: &mut Timings) -> Unit {
    let threads = module.functions.iter().map(Function::value_count).sum::<usize>() / (2 * SHARE);
    let (unit, idle) = (timings.time(Stage::Optimise, || Unit::new(module, options)), timings.fresh());
    let work = || {
        let mut timings = idle;
        let starting = |symbol| activity::set("optimising", unit.globals().symbols.name(symbol));
        timings.time(Stage::Optimise, || unit.simplify(starting));
        timings
    };
    cores.together(threads, work).iter().for_each(|share| timings.add(share));
    unit
}

fn finish(unit: &Unit, needed: opt::Needed) -> Function {
    activity::set("optimising", unit.globals().symbols.name(needed.symbol));
    unit.finish(needed)
}

/// Runs all the passes, for those who want to look at the result.
pub fn whole(module: Module, options: opt::Options, cores: &Cores) -> (Module, Journal) {
    let unit = simplify(module, options, cores, &mut Timings::default());
    let functions = cores.map(&unit.needed(), |&needed| finish(&unit, needed));
    let (globals, journal) = unit.into_parts();
    (Module { functions, globals }, journal)
}

pub fn compile<M: Machine>(
    module: Module,
    options: &Options,
    settings: Settings<M>,
    cores: &Cores,
) -> Finished<(Globals, Journal), M::Inst> {
    let mut timings = Timings::new(options.timed);
    let unit = simplify(module, options.for_optimiser(), cores, &mut timings);
    let needed = unit.needed();
    let mut size = 0;
    let is_full = |function: &opt::Needed| {
        size = if size >= SHARE { function.size } else { size + function.size };
        size >= SHARE
    };
    let mut batches: Vec<_> = needed.split_inclusive(is_full).enumerate().collect();
    // The largest go first, so that the threads finish together.
    batches
        .sort_by_cached_key(|(_, batch)| std::cmp::Reverse(batch.iter().map(|function| function.size).sum::<usize>()));
    let next = AtomicUsize::new(0);
    let work = || {
        let mut worker = Worker::new(settings);
        while let Some(&(number, batch)) = batches.get(next.fetch_add(1, Ordering::Relaxed)) {
            worker.start_batch(number);
            for &needed in batch {
                let mut function = worker.share.timings.time(Stage::Optimise, || finish(&unit, needed));
                worker.add(&mut function, unit.globals().symbols.name(needed.symbol));
            }
        }
        worker.share
    };
    let shares = cores.together(batches.len(), work);
    let mut finished = merge(unit.into_parts(), shares);
    finished.timings.add(&timings);
    finished
}
