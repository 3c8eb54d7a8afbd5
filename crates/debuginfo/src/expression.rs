//! DWARF expressions (DWARF 5, 2.5 and 2.6), run against a frame.

use gimli::{EvaluationResult as Need, Location, Value};

use crate::{DebugInfo, Frame, Reader};

#[derive(Clone, Debug)]
pub struct Expression(pub(crate) Box<[u8]>);

/// Where a value is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    Address(u64),
    /// By DWARF number.
    Register(u16),
    /// It is nowhere, but this is what it would hold.
    Constant(u64),
    /// It was optimised away, or what it depends on cannot be read.
    Unavailable,
}

/// What an expression may refer to, beside registers and memory.
#[derive(Clone, Copy)]
pub(crate) enum Context {
    /// The frame base of the function, and the canonical frame address.
    Variable,
    /// The canonical frame address.
    FrameBase,
    /// Nothing; the stack may start with a value.
    Unwinding(Option<u64>),
}

impl DebugInfo {
    pub(crate) fn evaluate(&self, bytes: &[u8], frame: Frame, context: Context) -> Option<Place> {
        let encoding =
            gimli::Encoding { address_size: self.layout.pointer.size, format: gimli::Format::Dwarf32, version: 5 };
        let mut run = gimli::Expression(Reader::new(bytes, self.endian())).evaluation(encoding);
        if let Context::Unwinding(Some(initial)) = context {
            run.set_initial_value(initial);
        }
        let mut step = run.evaluate();
        loop {
            step = match (step.ok()?, context) {
                (Need::Complete, _) => break,
                (Need::RequiresMemory { address, size, .. }, _) => {
                    run.resume_with_memory(Value::Generic(self.read_integer(frame.state, address, size)?))
                }
                (Need::RequiresRegister { register, .. }, _) => {
                    run.resume_with_register(Value::Generic(frame.state.register(register.0)?))
                }
                (Need::RequiresRelocatedAddress(address), _) => run.resume_with_relocated_address(address),
                (Need::RequiresTls(offset), _) => run.resume_with_tls(frame.state.thread_local(offset)?),
                (Need::RequiresFrameBase, Context::Variable) => run.resume_with_frame_base(self.frame_base(frame)?),
                (Need::RequiresCallFrameCfa, Context::Variable | Context::FrameBase) => {
                    run.resume_with_call_frame_cfa(self.unwind(frame)?.frame_address)
                }
                _ => return None,
            };
        }
        let [piece] = run.as_result() else { return None };
        match piece.location {
            Location::Address { address } => Some(Place::Address(self.wrap(address))),
            Location::Register { register } => Some(Place::Register(register.0)),
            Location::Value { value } => value.to_u64(u64::MAX).ok().map(Place::Constant),
            Location::Bytes { value } if value.len() <= 8 => Some(Place::Constant(self.integer(&value) as u64)),
            _ => None,
        }
    }

    /// The number that an expression computes.
    pub(crate) fn compute(&self, bytes: &[u8], frame: Frame, context: Context) -> Option<u64> {
        match self.evaluate(bytes, frame, context)? {
            Place::Address(value) | Place::Constant(value) => Some(value),
            Place::Register(number) => frame.state.register(number),
            Place::Unavailable => None,
        }
    }

    fn frame_base(&self, frame: Frame) -> Option<u64> {
        self.compute(&self.function_at(frame.address)?.frame_base.as_ref()?.0, frame, Context::FrameBase)
    }
}
