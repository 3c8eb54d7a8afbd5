//! Drives instruction selection.
//!
//! Blocks are taken in postorder and instructions from last to first, so every use of a value is seen before its
//! definition. An instruction without side effects is selected only if some user asked for it in a register; a user
//! that folds it into an address or an operand simply does not ask.

mod call_block;
mod calls;
mod inline_asm;
mod selector;
mod shrink_wrap;

use asm::{Listing, Reg};
use cranelift_entity::EntityRef;
use ir::{Block, CallFlags, Function, Inst, Intrinsic, Value, refill};
use smallvec::SmallVec;

pub(crate) use calls::{parameter_places, result_places};
pub use inline_asm::{Constraint, check_asm, expand_template, needs_memory};
pub use selector::{DoubleWordOrder, Selector};

use crate::machine::{Exit, Machine, MachineBlock};
use crate::{Flow, FrameSlot, Node, Operation, Options, Target};

#[derive(Clone, Copy)]
struct ValueState {
    /// Where a user expects the value: a register, or the number of a frame slot if its type has no class.
    home: Reg,
    uses: u32,
    /// Two instructions with the same epoch are in one block, with no side effect between them.
    epoch: u32,
}

/// A constant that a loop uses, to be put in `reg` at the end of `block`.
#[derive(Clone, Copy)]
struct Hoisted {
    block: Block,
    constant: Invariant,
    reg: Reg,
}

#[derive(Clone, Copy, PartialEq)]
enum Invariant {
    Value(Value),
    /// A word that selection itself has worked out.
    Number(i64),
}

pub struct State<I> {
    values: Vec<ValueState>,
    /// The current block's nodes: a group for each IR instruction, the groups in reverse order.
    nodes: Vec<Node<I>>,
    group_starts: Vec<usize>,
    hoisted: Vec<Hoisted>,
    order: Vec<Block>,
    parameters: calls::Assignment,
    arguments: calls::Assignment,
    variadic_area: Option<FrameSlot>,
    result_address: Option<Value>,
}

impl<I> Default for State<I> {
    fn default() -> Self {
        State {
            values: Vec::new(),
            nodes: Vec::new(),
            group_starts: Vec::new(),
            hoisted: Vec::new(),
            order: Vec::new(),
            parameters: Default::default(),
            arguments: Default::default(),
            variadic_area: None,
            result_address: None,
        }
    }
}

pub(crate) fn run<T: Target>(
    function: &Function,
    flow: &Flow,
    options: &Options,
    state: &mut State<T::Inst>,
    machine: &mut Machine<T::Inst>,
    listing: &mut Listing<T::Inst>,
) {
    listing.reset(function.symbol, function.span);
    machine.reset(function.blocks.len(), function.entry());
    let has_windows = T::CONVENTION.has_windows();
    machine.slots.reset(function.slots.len(), has_windows || !options.omit_frame_pointer);
    count_uses(function, flow, &mut state.values);
    state.hoisted.clear();
    state.variadic_area = None;
    let mut order = std::mem::take(&mut state.order);
    order.clear();
    order.extend(flow.cfg.order.iter().rev());
    if options.optimise && options.omit_frame_pointer && !has_windows {
        shrink_wrap::plan::<T>(function, flow, machine, &mut order);
    }
    let (block, span) = (function.entry(), function.span);
    let mut selector = Selector::<T> { function, options, flow, machine, listing, state, block, span, epoch: 0 };
    selector.assign_parameters();
    order.iter().for_each(|&block| selector.select_block(block));
    state.order = order;
}

fn count_uses(function: &Function, flow: &Flow, values: &mut Vec<ValueState>) {
    refill(values, function.value_count(), ValueState { home: Reg::NONE, uses: 0, epoch: 0 });
    let mut epoch = 0;
    for &block in &flow.cfg.order {
        for value in function.insts(block) {
            function.for_each_operand(value, |operand| values[operand.index()].uses += 1);
            values[value.index()].epoch = epoch;
            epoch += u32::from(function[value].has_effect());
        }
    }
}

impl<T: Target> Selector<'_, T> {
    fn select_block(&mut self, block: Block) {
        let function = self.function;
        self.block = block;
        let terminator = function.terminator(block);
        self.start_group(terminator);
        let (exit, mut next) = self.select_exit(terminator);
        self.define_hoisted();
        while let Some(value) = next {
            next = function.previous(value);
            match function[value] {
                Inst::Phi(_) | Inst::Param(_) => break,
                Inst::Result(..) => continue,
                inst if !inst.has_effect() && !self.is_wanted(value) => continue,
                Inst::Call(call) => {
                    self.start_group(value);
                    self.select_call(value, call);
                }
                Inst::Asm(asm) => {
                    self.start_group(value);
                    self.select_asm(value, asm, 0..0);
                }
                Inst::Intrinsic(intrinsic, operand) => {
                    self.start_group(value);
                    self.select_intrinsic(value, intrinsic, operand);
                }
                _ => {
                    self.start_group(value);
                    T::select(self, value);
                }
            }
        }
        self.state.group_starts.push(self.state.nodes.len());
        if block == function.entry() {
            self.receive_parameters();
        } else if block == self.machine.prologue {
            self.separate_frameless_values();
        }
        self.finish_block(exit);
    }

    #[inline]
    fn start_group(&mut self, value: Value) {
        self.state.group_starts.push(self.state.nodes.len());
        self.span = self.function.span(value);
        self.epoch = self.state.values[value.index()].epoch;
    }

    fn finish_block(&mut self, exit: Exit) {
        let start = self.machine.nodes.len();
        let mut end = self.state.nodes.len();
        self.machine.nodes.reserve(end);
        while let Some(group) = self.state.group_starts.pop() {
            self.state.nodes[group..end].iter().for_each(|&node| self.machine.nodes.push(node));
            end = group;
        }
        self.state.nodes.clear();
        let source = &self.function.blocks[self.block];
        let data = &mut self.machine.blocks[self.block];
        let (nodes, frequency, symbol) = (start..self.machine.nodes.len(), source.frequency, source.symbol.expand());
        *data = MachineBlock { nodes, exit, frequency, symbol, is_aligned: false, is_frameless: data.is_frameless };
    }

    /// Gives the exit, and the last instruction that it does not cover.
    fn select_exit(&mut self, terminator: Value) -> (Exit, Option<Value>) {
        let function = self.function;
        let before = function.previous(terminator);
        let exit = match function[terminator] {
            Inst::Jump(to) => {
                self.copy_to_phis(to);
                self.push(Operation::Nothing);
                Exit::Jump(to)
            }
            Inst::Branch { then, otherwise, .. } => {
                self.copy_to_phis(then);
                self.copy_to_phis(otherwise);
                T::select(self, terminator);
                let estimated =
                    self.options.optimise.then(|| self.flow.frequencies.probabilities(&self.flow.cfg, self.block)[0]);
                Exit::Branch { then, otherwise, probability: estimated.unwrap_or(0.5) }
            }
            Inst::Switch { cases, .. } => {
                let start = self.machine.targets.len();
                let (default, cases) = function[cases].split_last().expect("a switch has a default");
                for case in cases {
                    self.machine.targets.resize(start + case.low as usize, default.block);
                    self.machine.targets.resize(start + case.high as usize + 1, case.block);
                }
                let (label, targets) = (self.listing.new_label(), start..self.machine.targets.len());
                self.machine.blocks[self.block].exit = Exit::Table { label, targets };
                T::select(self, terminator);
                self.machine.blocks[self.block].exit.clone()
            }
            Inst::IndirectJump { targets, .. } => {
                T::select(self, terminator);
                Exit::Indirect(self.list_targets(targets))
            }
            Inst::AsmGoto { asm, targets } => {
                let targets = self.list_targets(targets);
                self.select_asm(terminator, asm, targets.start..targets.end - 1);
                Exit::Asm(targets)
            }
            Inst::Return(results) => {
                if let Some(value) = before
                    && let Inst::Call(call) = function[value]
                    && call.flags.has(CallFlags::TAIL)
                    && self.select_tail_call(value, call)
                {
                    return (Exit::TailCall, function.previous(value));
                }
                self.select_return(&function[results]);
                Exit::Return
            }
            _ => {
                self.push(Operation::Nothing);
                Exit::Unreachable
            }
        };
        (exit, before)
    }

    fn select_intrinsic(&mut self, value: Value, intrinsic: Intrinsic, operand: Value) {
        let slot = match intrinsic {
            Intrinsic::StackSave => {
                let to = self.result(value);
                return self.copy(to, T::REGISTERS.stack_pointer, self.function.pointer);
            }
            Intrinsic::StackRestore => {
                self.machine.slots.moves_stack_pointer = true;
                self.frame_pointer();
                return self.move_into(T::REGISTERS.stack_pointer, operand);
            }
            Intrinsic::StackTop => self.machine.slots.stack_top(),
            Intrinsic::UnnamedArguments => self.first_unnamed_argument(),
            _ => return T::select(self, value),
        };
        let to = self.result(value);
        self.emit(T::address_of(to, slot));
    }

    fn list_targets(&mut self, targets: ir::List<ir::Case>) -> std::ops::Range<usize> {
        let start = self.machine.targets.len();
        self.machine.targets.extend(self.function[targets].iter().map(|case| case.block));
        start..self.machine.targets.len()
    }

    /// Legalising has split the edges on which these copies could do harm.
    #[inline]
    fn copy_to_phis(&mut self, to: Block) {
        let function = self.function;
        if !function.has_phis(to) {
            return;
        }
        let mut copies: SmallVec<[(Value, Value, Reg); 8]> = SmallVec::new();
        for (phi, incoming) in function.phis(to) {
            let source = function.incoming_from(incoming, self.block);
            if source == phi {
                continue;
            }
            let mut from = if function[source].is_floating() { Reg::NONE } else { self.reg(source) };
            // The copies happen at once: one must not see what an earlier one wrote.
            let may_be_phi = matches!(function[source], Inst::Phi(_) | Inst::Unary(..));
            if may_be_phi && copies.iter().any(|&(earlier, ..)| self.state.values[earlier.index()].home == from) {
                from = self.copied(from, function.ty(phi));
            }
            self.reg(phi);
            copies.push((phi, source, from));
        }
        for (phi, source, from) in copies {
            let to = self.shared_reg(phi);
            if from.is_some() { self.copy(to, from, function.ty(phi)) } else { self.move_into(to, source) }
        }
    }

    fn define_hoisted(&mut self) {
        if self.state.hoisted.is_empty() {
            return;
        }
        self.state.group_starts.push(self.state.nodes.len());
        let block = self.block;
        let due: SmallVec<[Hoisted; 8]> = self.state.hoisted.extract_if(.., |hoisted| hoisted.block == block).collect();
        due.into_iter().for_each(|Hoisted { constant, reg, .. }| self.define_constant(reg, constant));
    }
}
