//! The calls in progress, as the processor reported them. Unlike the stack in memory this needs no debug data, and a
//! program cannot damage it.

/// More than fit on the stack. Hand-written code may use a call as a jump, and so never return.
const DEEPEST: usize = 1 << 21;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call {
    /// The address of the calling instruction.
    pub site: u64,
    pub function: u64,
    pub return_address: u64,
    /// As the caller had it, and must get it back.
    pub stack_pointer: u64,
}

#[derive(Clone, Default)]
pub struct Calls(pub Vec<Call>);

impl Calls {
    #[inline]
    pub fn enter(&mut self, call: Call) {
        self.0.truncate(DEEPEST - 1);
        self.0.push(call);
    }

    /// Ends the calls that a return leaves, and gives the one that it was meant to end.
    #[inline]
    pub fn leave(&mut self, target: u64, stack_pointer: u64) -> Option<Call> {
        let last = self.0.pop()?;
        if last.return_address == target { Some(last) } else { Some(self.leave_several(last, target, stack_pointer)) }
    }

    /// After `longjmp`, or a call that only fetched its own address. A stack may start at 0 and wrap.
    #[cold]
    fn leave_several(&mut self, mut last: Call, target: u64, stack_pointer: u64) -> Call {
        let is_left = |call: &mut Call| call.stack_pointer.wrapping_sub(1) <= stack_pointer.wrapping_sub(1);
        while let Some(call) = self.0.pop_if(is_left) {
            if call.return_address == target && call.stack_pointer == stack_pointer {
                last = call;
                break;
            }
        }
        last
    }
}
