//! From IR to machine instructions, for any target.
//!
//! [`Generator::generate`] is the whole back end on one screen. A target supplies facts and picks instructions
//! through [`Target`]; everything else is written here once.

mod agreement;
mod allocate;
mod emit;
mod frame;
mod layout;
mod legalise;
mod machine;
mod notes;
mod reach;
mod select;
mod target;

use asm::Listing;
use ir::{Block, Cfg, Frequencies, Function, Loops};

pub use agreement::{Disagreement, disagreement};
pub use allocate::record::{Allocation, Home, LiveRange};
pub use frame::{Frame, FrameNeeds, FrameSlot, Header};
pub use machine::{Node, Operation};
pub use select::{Constraint, DoubleWordOrder, Selector, check_asm, needs_memory};
pub use target::{
    Aggregates, CallKind, Capabilities, Class, Convention, FloatsInWords, Registers, Target, Units, numbered,
};

/// How code may address the symbols of the program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Relocation {
    /// `-fno-pie`: addresses are known at link time.
    Fixed,
    /// An executable that may be loaded anywhere.
    #[default]
    Executable,
    /// `-fPIC`: may be part of a shared library, whose symbols another module can replace.
    Shared,
}

/// Which functions check a secret word before they return.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Protector {
    #[default]
    None,
    /// Those that use `alloca`, or the address of a variable of eight bytes or more.
    Buffers,
    /// The same for a variable of any size.
    Strong,
    All,
}

/// With [`Options::probes_stack`], the stack pointer moves no further than this without a touch.
pub const PROBE_INTERVAL: u32 = 4096;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Allocate registers globally, order blocks by frequency and tidy the result.
    pub optimise: bool,
    pub for_size: bool,
    pub omit_frame_pointer: bool,
    pub relocation: Relocation,
    pub protector: Protector,
    /// `-fstack-clash-protection`.
    pub probes_stack: bool,
    /// The unit is printed in, and its `asm` templates are written in, the target's second syntax (Intel's).
    pub alternate_syntax: bool,
    /// `-fno-delayed-branch`.
    pub leaves_delay_slots: bool,
    /// `-mcmodel=small`, on a target where one instruction loads only a small address: the program fits below that.
    pub small_model: bool,
    /// Optional instruction sets, as bits that the target defines.
    pub features: u32,
    /// Verify the IR and the register allocation, and panic on a fault.
    pub check: bool,
    /// Note the listing's spans for debug data.
    pub notes_spans: bool,
    /// Keep every slot, and note where it lies.
    pub notes_slots: bool,
}

/// What is known about the shape of the function being compiled. Without optimisation, only `cfg`.
#[derive(Default)]
struct Flow {
    cfg: Cfg,
    loops: Loops,
    frequencies: Frequencies,
}

/// Compiles one function after another, reusing its buffers.
pub struct Generator<T: Target> {
    options: Options,
    flow: Flow,
    machine: machine::Machine<T::Inst>,
    selection: select::State<T::Inst>,
    local: allocate::Local<T>,
    global: allocate::Global<T>,
    order: Vec<Block>,
    listing: Listing<T::Inst>,
}

impl<T: Target> Generator<T> {
    pub fn new(options: Options) -> Self {
        Generator {
            options,
            flow: Flow::default(),
            machine: Default::default(),
            selection: Default::default(),
            local: Default::default(),
            global: Default::default(),
            order: Vec::new(),
            listing: Listing::default(),
        }
    }

    /// Makes the global allocator keep its decisions, which changes the spans in listings; see [`Allocation`].
    pub fn record_allocation(&mut self) {
        self.global.recorder = Some(Default::default());
    }

    /// The decisions for all the functions since [`Generator::record_allocation`].
    pub fn into_allocation(self) -> Allocation {
        self.global.recorder.map(|recorder| recorder.allocation).unwrap_or_default()
    }

    /// Compiles `function`, which is left legalised.
    pub fn generate(&mut self, function: &mut Function) -> &mut Listing<T::Inst> {
        let Generator { options, flow, machine, listing, order, .. } = self;
        let guard = legalise::harden::<T>(function, options);
        let options = &legalise::run::<T>(function, options, &mut flow.cfg);
        if let Some(Err(fault)) = options.check.then(|| ir::verify(function)) {
            panic!("invalid IR after legalising: {fault}");
        }
        if options.optimise {
            flow.loops.compute(&flow.cfg, function.blocks.len());
            flow.frequencies.estimate(function, &flow.cfg, &flow.loops);
        }
        select::run::<T>(function, flow, options, &mut self.selection, machine, listing);
        if options.optimise {
            self.global.run(machine, flow, options);
            layout::by_frequency::<T>(machine, function, flow, options, order);
            if let Some(reach) = T::FRAME_REACH {
                reach::arrange::<T>(machine, order, reach);
            }
        } else {
            self.local.run(machine, flow);
            layout::as_written(machine, function, flow, order);
        }
        machine.slots.guard = guard.map(|slot| FrameSlot::from_u32(slot.as_u32()));
        if options.notes_slots {
            notes::keep_slots::<T>(function, &mut machine.slots);
        }
        if options.notes_spans && function.end != base::Span::NONE {
            notes::leave_at_brace(function, order, machine);
        }
        emit::run::<T>(machine, function, order, options, listing);
        T::finish(listing, options);
        if options.notes_spans {
            notes::mark_spans(function, listing);
        }
        if options.notes_slots {
            notes::place_slots::<T>(function, &machine.slots, listing);
        }
        listing
    }
}
