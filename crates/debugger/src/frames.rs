//! The call stack, and the variables in each frame.
//!
//! The chain of calls and each caller's registers come from the simulator, which saw the calls being made. So they are
//! right for hand-written code too, and after a program has overwritten its stack.

use debuginfo::{Limits, Place, Saved, State, Storage, TypeId, Value};
use sim::Process;

use crate::{Location, Session};

#[derive(Clone, Debug)]
pub struct Frame {
    /// 0 is the innermost.
    pub number: usize,
    /// The instruction that is running, which in a caller is the call.
    pub address: u64,
    /// The calls that were inlined come first.
    pub locations: Vec<Location>,
    /// The frame's stack pointer, and how far its caller's lies above that.
    pub bottom: u64,
    pub size: u64,
}

/// Where on the stack a frame keeps a register for its caller.
#[derive(Clone, Debug)]
pub struct SavedRegister {
    pub address: u64,
    /// `None` is the return address.
    pub register: Option<String>,
}

/// The machine as one frame sees it.
pub(crate) struct View<'p> {
    process: &'p Process,
    /// The depth of the call that the frame is making, unless it is the innermost.
    call: Option<usize>,
}

impl View<'_> {
    pub fn register_at(&self, index: usize) -> Option<u128> {
        match self.call {
            None => Some(self.process.processor().register(index)),
            Some(_) if self.process.registers()[index].is_stack_pointer => Some(self.stack_pointer().into()),
            Some(depth) => self.process.register_at_call(depth, index),
        }
    }

    fn stack_pointer(&self) -> u64 {
        self.call
            .map_or_else(|| self.process.processor().stack_pointer(), |depth| self.process.calls()[depth].stack_pointer)
    }

    pub fn address(&self) -> u64 {
        self.call.map_or_else(|| self.process.program_counter(), |depth| self.process.calls()[depth].site)
    }

    pub fn frame(&self) -> debuginfo::Frame<'_> {
        debuginfo::Frame { address: self.address(), state: self }
    }
}

impl State for View<'_> {
    fn register(&self, number: u16) -> Option<u64> {
        let index = self.process.registers().iter().position(|register| register.dwarf_number == Some(number))?;
        self.register_at(index).map(|value| value as u64)
    }

    fn read(&self, address: u64, bytes: &mut [u8]) -> bool {
        self.process.read(address, bytes).is_some()
    }

    fn thread_local(&self, offset: u64) -> Option<u64> {
        let (size, alignment) = self.process.image().thread_data;
        self.process.processor().thread_data(size, alignment.max(1)).map(|start| start.wrapping_add(offset))
    }
}

impl Session {
    /// A number past the outermost frame means that one.
    pub(crate) fn view(&self, frame: usize) -> View<'_> {
        let depth = self.process.calls().len();
        View { process: &self.process, call: (frame > 0 && depth > 0).then(|| depth.saturating_sub(frame)) }
    }

    pub fn frame_count(&self) -> usize {
        self.process.calls().len() + 1
    }

    pub fn frame(&self, number: usize) -> Frame {
        let (view, caller) = (self.view(number), self.view(number.saturating_add(1)));
        let (address, bottom) = (view.address(), view.stack_pointer());
        Frame {
            number,
            address,
            locations: self.locations(address),
            bottom,
            size: caller.stack_pointer().wrapping_sub(bottom),
        }
    }

    /// The innermost frames, without the start-up code around `main`.
    pub fn frames(&self, most: usize) -> Vec<Frame> {
        (0..self.user_frame_count().min(most)).map(|number| self.frame(number)).collect()
    }

    /// How many frames there are from the innermost to that of `main`, or in all.
    pub fn user_frame_count(&self) -> usize {
        let (main, calls) = (self.process.image().address_of("main"), self.process.calls());
        calls.iter().position(|call| Some(call.function) == main).map_or(calls.len() + 1, |depth| calls.len() - depth)
    }

    /// The parameters and locals that are in scope.
    pub fn variables(&self, frame: usize, limits: Limits) -> Vec<Value> {
        let view = self.view(frame);
        self.info
            .locals(view.address())
            .into_iter()
            .map(|variable| self.info.value(variable, view.frame(), limits))
            .collect()
    }

    pub fn parameters(&self, frame: usize, limits: Limits) -> Vec<Value> {
        let view = self.view(frame);
        let parameters = self.info.locals(view.address()).into_iter().filter(|it| it.storage == Storage::Parameter);
        parameters.map(|variable| self.info.value(variable, view.frame(), limits)).collect()
    }

    pub fn globals(&self, limits: Limits) -> Vec<Value> {
        self.info.globals().iter().map(|variable| self.info.value(variable, self.view(0).frame(), limits)).collect()
    }

    /// What lies at an address, such as a pointer's target.
    pub fn value_at(&self, name: &str, address: u64, ty: TypeId, frame: usize, limits: Limits) -> Value {
        self.info.value_at(name, ty, &Place::Address(address), self.view(frame).frame(), limits)
    }

    /// Those in a register window are left out, since they reach the stack only when the windows run out.
    pub fn saved_registers(&self, frame: usize) -> Vec<SavedRegister> {
        let Some(caller) = self.info.unwind(self.view(frame).frame()).filter(|caller| !caller.has_window) else {
            return Vec::new();
        };
        let name = |number| {
            self.process.registers().iter().find(|it| it.dwarf_number == Some(number)).map(|it| it.name.clone())
        };
        let on_stack = caller.registers.iter().filter_map(|&(number, saved)| match saved {
            Saved::At(address) if number == caller.return_register => Some(SavedRegister { address, register: None }),
            Saved::At(address) => Some(SavedRegister { address, register: Some(name(number)?) }),
            _ => None,
        });
        on_stack.collect()
    }
}
