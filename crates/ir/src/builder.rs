//! Appends instructions to a function in source order.
//!
//! After a terminator there is no current block. Whatever is built then lands in a block that nothing reaches, and
//! later stages drop it, so a client needs no special case for dead code.

use base::{Span, Symbol};

use crate::{
    Access, Argument, BinaryOp, Block, Call, CallFlags, Case, Function, Hint, Incoming, Inst, Intrinsic, Param,
    Predicate, Ty, UnaryOp, Value, Wrap,
};

#[derive(Default)]
pub struct Builder {
    pub function: Function,
    /// The span given to the instructions built next.
    pub span: Span,
    current: Option<Block>,
    /// The addresses of the computed gotos so far, all of which jump to `dispatch`.
    computed_gotos: Vec<Incoming>,
    dispatch: Option<Block>,
}

impl Builder {
    /// Starts a function in its entry block.
    pub fn start(&mut self, symbol: Symbol, span: Span, pointer: Ty) {
        self.function.reset(symbol, span, pointer);
        self.span = span;
        self.current = None;
        let entry = self.new_block();
        self.enter(entry);
    }

    /// Completes [`Builder::function`]. The last block must have been ended.
    pub fn finish(&mut self) {
        let Some(dispatch) = self.dispatch.take() else { return };
        let function = &mut self.function;
        let taken = function.layout.iter().filter(|&&block| function.blocks[block].symbol.is_some());
        let targets: Vec<Case> = taken.map(|&block| Case::to(block)).collect();
        let (targets, incoming) = (function.list(targets), function.list(self.computed_gotos.drain(..)));
        self.enter(dispatch);
        let address = self.push(Inst::Phi(incoming), self.function.pointer);
        self.terminate(Inst::IndirectJump { address, targets });
    }

    /// `None` after a terminator.
    #[inline]
    pub fn current(&self) -> Option<Block> {
        self.current
    }

    /// The block that the next instruction will be in.
    #[inline]
    pub fn block(&mut self) -> Block {
        self.current.unwrap_or_else(|| self.enter_dead_block())
    }

    #[cold]
    fn enter_dead_block(&mut self) -> Block {
        let block = self.new_block();
        self.enter(block);
        block
    }

    #[inline]
    pub fn new_block(&mut self) -> Block {
        self.function.new_block()
    }

    /// Lays out `block` next and continues in it. If the current block has not ended, it falls into this one.
    #[inline]
    pub fn enter(&mut self, block: Block) {
        self.jump(block);
        self.function.layout.push(block);
        self.current = Some(block);
    }

    #[inline]
    pub fn push(&mut self, inst: Inst, ty: Ty) -> Value {
        let block = self.block();
        self.function.push(block, inst, ty, self.span)
    }

    #[inline]
    pub fn terminate(&mut self, inst: Inst) {
        self.push(inst, Ty::Void);
        self.current = None;
    }

    /// Adds the next parameter. All of them come before any other instruction.
    pub fn param(&mut self, param: Param) -> Value {
        self.function.params.push(param);
        self.push(Inst::Param(self.function.params.len() as u32 - 1), param.ty)
    }

    /// Makes a frame slot and gives its address.
    #[inline]
    pub fn slot(&mut self, size: u64, align: u32) -> Value {
        let slot = self.function.new_slot(size, align, self.span);
        self.function.slots[slot].address
    }

    #[inline]
    pub fn int(&mut self, ty: Ty, value: i64) -> Value {
        self.function.int(ty, value)
    }

    #[inline]
    pub fn unary(&mut self, op: UnaryOp, ty: Ty, operand: Value) -> Value {
        self.push(Inst::Unary(op, operand), ty)
    }

    /// An operation that wraps around.
    #[inline]
    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.push(Inst::Binary(op, Wrap::Around, left, right), self.function.ty(left))
    }

    /// An operation with a constant on the right, which wraps around.
    pub fn binary_int(&mut self, op: BinaryOp, left: Value, right: i64) -> Value {
        let right = self.int(self.function.ty(left), right);
        self.binary(op, left, right)
    }

    /// `address` plus a constant number of bytes.
    pub fn offset(&mut self, address: Value, bytes: i64) -> Value {
        match self.function[address] {
            _ if bytes == 0 => address,
            Inst::Global { symbol, reach, offset } => self.function.global(symbol, reach, offset.wrapping_add(bytes)),
            _ => self.binary_int(BinaryOp::Offset, address, bytes),
        }
    }

    #[inline]
    pub fn compare(&mut self, predicate: Predicate, ty: Ty, left: Value, right: Value) -> Value {
        self.push(Inst::Compare(predicate, left, right), ty)
    }

    #[inline]
    pub fn load(&mut self, ty: Ty, address: Value, offset: i32, access: Access) -> Value {
        self.push(Inst::Load { address, offset, access }, ty)
    }

    #[inline]
    pub fn store(&mut self, address: Value, offset: i32, value: Value, access: Access) {
        self.push(Inst::Store { address, offset, value, access }, Ty::Void);
    }

    pub fn intrinsic(&mut self, intrinsic: Intrinsic, ty: Ty, operand: Option<Value>) -> Value {
        let operand = operand.unwrap_or_else(|| self.int(Ty::I32, 0));
        self.push(Inst::Intrinsic(intrinsic, operand), ty)
    }

    /// Gives the first result; `Inst::Result`s, built at once, give the others, which must all be of one type.
    pub fn call(&mut self, callee: Value, arguments: &[Argument], results: &[Ty], flags: CallFlags) -> Value {
        let arguments = self.function.list(arguments.iter().copied());
        let further_results = results.len().saturating_sub(1) as u8;
        let result = |index: usize| results.get(index).copied().unwrap_or(Ty::Void);
        self.push(Inst::Call(Call { further_results, further_type: result(1), flags, callee, arguments }), result(0))
    }

    /// Must come first in its block.
    pub fn phi(&mut self, ty: Ty, incoming: &[Incoming]) -> Value {
        let list = self.function.list(incoming.iter().copied());
        self.push(Inst::Phi(list), ty)
    }

    /// Does nothing if the current block has already ended.
    #[inline]
    pub fn jump(&mut self, to: Block) {
        if self.current.is_some() {
            self.terminate(Inst::Jump(to));
        }
    }

    #[inline]
    pub fn branch(&mut self, condition: Value, then: Block, otherwise: Block, hint: Hint) {
        self.terminate(Inst::Branch { condition, then, otherwise, hint });
    }

    /// Ends `block` with a switch. The cases are known only after the body has been built, so `block` is an
    /// earlier one, set aside by [`Builder::suspend`]. The cases may come in any order.
    pub fn switch(&mut self, block: Block, span: Span, value: Value, cases: &mut [Case], default: Block) {
        cases.sort_unstable_by_key(|case| case.low);
        let cases = self.function.list(cases.iter().copied().chain([Case::to(default)]));
        self.function.push(block, Inst::Switch { value, cases }, Ty::Void, span);
    }

    /// Leaves the current block without a terminator, to be given one later.
    pub fn suspend(&mut self) -> Block {
        let block = self.block();
        self.current = None;
        block
    }

    /// `goto *address`, which may reach each block that has a symbol when the function is finished.
    pub fn computed_goto(&mut self, address: Value) {
        let block = self.block();
        self.computed_gotos.push(Incoming { block, value: address });
        let dispatch = *self.dispatch.get_or_insert_with(|| self.function.new_block());
        self.jump(dispatch);
    }

    /// Returns values of the types in [`Function::results`].
    pub fn ret(&mut self, results: &[Value]) {
        let list = self.function.list(results.iter().copied().map(Argument::direct));
        self.terminate(Inst::Return(list));
    }
}
