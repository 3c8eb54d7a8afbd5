//! The back end's threads.
//!
//! The front end hands over functions as it finishes them. They gather into batches, which wait in a queue for a
//! worker. Workers start only once a batch is full, so a small file has none. The front end's own thread takes a
//! batch when too many wait, and at the end. Results are put back in order, so threads never change the output.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, Scope, ScopedJoinHandle};

use asm::{Encoder, Listing};
use base::Symbols;
use codegen::Generator;
use ir::Function;

use crate::{Cores, Stage, Timings, activity, cores};
use targets::Machine;

/// In IR values: enough work to repay waking a worker.
const BATCH_SIZE: usize = 3000;
/// Batches that may wait for each worker. It bounds the memory in flight.
const BACKLOG: usize = 2;

/// A function's IR and its name. The buffers of both go round and are used again.
#[derive(Default)]
struct Parcel {
    function: Function,
    name: String,
}

/// What becomes of consecutive functions: one of the two.
pub struct Generated<I> {
    pub encoded: asm::Batch<I>,
    pub listings: Vec<Listing<I>>,
}

#[derive(Clone, Copy)]
pub struct Settings<M: Machine> {
    pub machine: M::Isa,
    pub options: codegen::Options,
    /// Keeps listings to be printed, instead of encoding them.
    pub is_for_printing: bool,
    pub timed: bool,
}

struct Batch {
    number: usize,
    parcels: Vec<Parcel>,
}

#[derive(Default)]
struct Queue {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    waiting: VecDeque<Batch>,
    used: Vec<Parcel>,
    is_closed: bool,
}

impl Queue {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives back used parcels and takes the next batch, waiting for one until the queue is closed.
    fn exchange(&self, mut used: Vec<Parcel>) -> Option<Batch> {
        let mut state = self.lock();
        state.used.append(&mut used);
        let is_idle = |state: &mut State| state.waiting.is_empty() && !state.is_closed;
        self.changed.wait_while(state, is_idle).unwrap_or_else(PoisonError::into_inner).waiting.pop_front()
    }
}

/// Closes the queue even if the front end panics, or the workers would wait for ever.
struct Closer<'a>(&'a Queue);

impl Drop for Closer<'_> {
    fn drop(&mut self) {
        self.0.lock().is_closed = true;
        self.0.changed.notify_all();
    }
}

/// One thread's share of the results, each with its batch's number.
pub struct Share<I> {
    results: Vec<(usize, Generated<I>)>,
    pub timings: Timings,
}

pub struct Worker<M: Machine> {
    settings: Settings<M>,
    generator: Generator<M>,
    encoder: Encoder,
    pub share: Share<M::Inst>,
}

impl<M: Machine> Worker<M> {
    pub fn new(settings: Settings<M>) -> Self {
        let share = Share { results: Vec::new(), timings: Timings::new(settings.timed) };
        Worker { settings, generator: Generator::new(settings.options), encoder: Encoder::default(), share }
    }

    pub fn start_batch(&mut self, number: usize) {
        self.share.results.push((number, Generated { encoded: asm::Batch::default(), listings: Vec::new() }));
    }

    /// Compiles the next function of the batch.
    pub fn add(&mut self, function: &mut Function, name: &str) {
        let Worker { settings, generator, encoder, share: Share { results, timings } } = self;
        let (_, generated) = results.last_mut().expect("a batch has been started");
        activity::set("generating code for", name);
        let listing = timings.time(Stage::Generate, || generator.generate(function));
        if settings.is_for_printing {
            generated.listings.push(listing.clone());
        } else {
            timings.time(Stage::Encode, || encoder.encode(&settings.machine, listing, &mut generated.encoded));
        }
    }

    fn compile(&mut self, mut batch: Batch) -> Vec<Parcel> {
        self.start_batch(batch.number);
        batch.parcels.iter_mut().for_each(|parcel| self.add(&mut parcel.function, &parcel.name));
        batch.parcels
    }

    fn drain(mut self, queue: &Queue) -> Share<M::Inst> {
        let mut used = Vec::new();
        while let Some(batch) = queue.exchange(used) {
            used = self.compile(batch);
        }
        self.share
    }
}

/// Where the front end puts its functions.
pub trait Sink {
    /// Returns a function whose buffers can be used again.
    fn send(&mut self, function: Function, symbols: &Symbols) -> Function;
}

struct Feeder<'scope, 'env, M: Machine> {
    scope: &'scope Scope<'scope, 'env>,
    cores: &'env Cores,
    queue: &'env Queue,
    own: Worker<M>,
    workers: Vec<ScopedJoinHandle<'scope, Share<M::Inst>>>,
    spare: Vec<Parcel>,
    open: Batch,
    open_size: usize,
}

impl<M: Machine> Sink for Feeder<'_, '_, M> {
    fn send(&mut self, function: Function, symbols: &Symbols) -> Function {
        let Parcel { function: spare, mut name } = self.spare.pop().unwrap_or_default();
        symbols.name(function.symbol).clone_into(&mut name);
        self.open_size += function.value_count();
        self.open.parcels.push(Parcel { function, name });
        if self.open_size >= BATCH_SIZE {
            self.dispatch();
        }
        spare
    }
}

impl<M: Machine> Feeder<'_, '_, M> {
    fn dispatch(&mut self) {
        let next = Batch { number: self.open.number + 1, parcels: Vec::with_capacity(self.open.parcels.len()) };
        let mut state = self.queue.lock();
        state.waiting.push_back(std::mem::replace(&mut self.open, next));
        self.spare.append(&mut state.used);
        let is_behind = state.waiting.len() > BACKLOG * self.workers.len();
        drop(state);
        self.open_size = 0;
        self.queue.changed.notify_one();
        if is_behind && !self.hire() {
            let batch = self.queue.lock().waiting.pop_back();
            self.spare.extend(batch.into_iter().flat_map(|batch| self.own.compile(batch)));
        }
    }

    fn hire(&mut self) -> bool {
        let (settings, queue) = (self.own.settings, self.queue);
        let worker = self.cores.try_spawn(self.scope, move || Worker::new(settings).drain(queue));
        worker.map(|worker| self.workers.push(worker)).is_some()
    }
}

pub struct Finished<R, I> {
    /// What the front end returned.
    pub outcome: R,
    /// In the order in which the functions were sent.
    pub code: Vec<Generated<I>>,
    pub timings: Timings,
}

/// Generates code for all that `front_end` sends.
pub fn run<M: Machine, R>(
    settings: Settings<M>,
    cores: &Cores,
    front_end: impl FnOnce(&mut dyn Sink) -> R,
) -> Finished<R, M::Inst> {
    let queue = &Queue::default();
    thread::scope(|scope| {
        let closer = Closer(queue);
        let (own, open) = (Worker::new(settings), Batch { number: 0, parcels: Vec::new() });
        let mut feeder =
            Feeder { scope, cores, queue, own, workers: Vec::new(), spare: Vec::new(), open, open_size: 0 };
        let outcome = front_end(&mut feeder);
        drop(closer);
        let Feeder { mut own, workers, open, .. } = feeder;
        own.compile(open);
        merge(outcome, [own.drain(queue)].into_iter().chain(workers.into_iter().map(cores::join)))
    })
}

/// Puts the threads' results back in order.
pub fn merge<R, I>(outcome: R, shares: impl IntoIterator<Item = Share<I>>) -> Finished<R, I> {
    let (mut results, mut timings) = (Vec::new(), Timings::default());
    for share in shares {
        timings.add(&share.timings);
        results.extend(share.results);
    }
    results.sort_unstable_by_key(|result| result.0);
    Finished { outcome, code: results.into_iter().map(|result| result.1).collect(), timings }
}
