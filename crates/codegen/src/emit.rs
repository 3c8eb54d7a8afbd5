//! Writes allocated blocks into a listing, with their labels, jumps, prologue and epilogues.

use asm::{Item, JumpTable, Label, Listing};
use base::Span;
use cranelift_entity::{EntityRef, PrimaryMap};
use ir::{Block, Function};

use crate::machine::{AsmStatement, Exit, Machine, MachineBlock};
use crate::select::expand_template;
use crate::{Frame, Node, Operation, Options, PROBE_INTERVAL, Relocation, Target};

pub fn run<T: Target>(
    machine: &mut Machine<T::Inst>,
    function: &Function,
    order: &[Block],
    options: &Options,
    listing: &mut Listing<T::Inst>,
) {
    let aligns = T::ALIGNS_CODE && options.optimise && !options.for_size && !function.attributes.is_cold;
    listing.align_log2 = function.attributes.align_log2.max(if aligns { 4 } else { 0 });
    let first_label = listing.label_count;
    listing.label_count += machine.blocks.len() as u32;
    let is_jumped_to = find_jump_targets::<T>(machine, order);
    let Machine { nodes, blocks, targets, asms, slots, written, prologue, .. } = machine;
    let mut frame = slots.lay_out::<T>(*written);
    frame.probe_loop =
        (options.probes_stack && frame.allocated > PROBE_INTERVAL + T::CONVENTION.word).then(|| listing.new_label());
    let mut emitter = Emitter::<T> { nodes, blocks, targets, asms, function, frame, options, listing, first_label };
    let mut has_frame = false;
    for (position, &block) in order.iter().enumerate() {
        let data = &emitter.blocks[block];
        emitter.frame.is_absent = data.is_frameless;
        let starts_with_frame = !data.is_frameless && block != *prologue;
        if has_frame != starts_with_frame {
            T::describe_frame(&emitter.frame, starts_with_frame, &mut emitter.listing.items);
        }
        emitter.heading(block, is_jumped_to[block.index()]);
        if block == *prologue {
            T::prologue(&emitter.frame, &mut emitter.listing.items, function.span);
        }
        let next = order.get(position + 1).copied();
        let keeps_frame = next.is_some_and(|next| !emitter.blocks[next].is_frameless && next != *prologue);
        has_frame = emitter.block(data, next, keeps_frame);
    }
}

fn find_jump_targets<T: Target>(machine: &Machine<T::Inst>, order: &[Block]) -> Vec<bool> {
    let mut is_jumped_to = vec![false; machine.blocks.len()];
    for (position, &block) in order.iter().enumerate() {
        let next = order.get(position + 1).copied();
        let data = &machine.blocks[block];
        match data.exit {
            Exit::Jump(to) => is_jumped_to[to.index()] |= Some(to) != next,
            Exit::Branch { then, otherwise, .. } => {
                let names_both = then == otherwise
                    || matches!(&machine.nodes[data.nodes.end - 1].operation, Operation::Inst(last) if T::is_compound(last));
                is_jumped_to[then.index()] |= Some(then) != next || names_both;
                is_jumped_to[otherwise.index()] |= Some(otherwise) != next || names_both;
            }
            Exit::Indirect(_) => {}
            _ => machine.successors(block).for_each(|to| is_jumped_to[to.index()] = true),
        }
    }
    is_jumped_to
}

struct Emitter<'a, T: Target> {
    nodes: &'a [Node<T::Inst>],
    blocks: &'a PrimaryMap<Block, MachineBlock>,
    targets: &'a [Block],
    asms: &'a [AsmStatement<T::Inst>],
    function: &'a Function,
    frame: Frame<'a>,
    options: &'a Options,
    listing: &'a mut Listing<T::Inst>,
    first_label: u32,
}

impl<T: Target> Emitter<'_, T> {
    fn label(&self, block: Block) -> Label {
        Label::from_u32(self.first_label + block.as_u32())
    }

    fn heading(&mut self, block: Block, is_jumped_to: bool) {
        let data = &self.blocks[block];
        if data.is_aligned && T::ALIGNS_CODE {
            self.listing.items.push(Item::Align { log2: 4, max_skip: 10 });
        }
        if let Some(symbol) = data.symbol {
            self.listing.items.push(Item::Symbol(symbol));
        }
        if is_jumped_to {
            self.listing.items.push(Item::Label(self.label(block)));
        }
    }

    /// Gives whether the unwinder is left thinking that the frame is whole.
    fn block(&mut self, data: &MachineBlock, next: Option<Block>, keeps_frame: bool) -> bool {
        let (last, body) = self.nodes[data.nodes.clone()].split_last().expect("a block has an exit node");
        body.iter().for_each(|node| self.node(node));
        match data.exit {
            Exit::Jump(to) => self.jump(to, next, last.span),
            Exit::Branch { then, otherwise, probability } => self.branch(last, then, otherwise, probability, next),
            Exit::Table { label, ref targets } => {
                self.node(last);
                let targets = self.targets[targets.clone()].iter().map(|&target| self.label(target)).collect();
                let relative = self.options.relocation != Relocation::Fixed;
                self.listing.jump_tables.push(JumpTable { label, targets, relative });
            }
            Exit::Asm(ref targets) => {
                self.node(last);
                self.jump(self.targets[targets.end - 1], next, last.span);
            }
            Exit::Indirect(_) | Exit::Unreachable => self.node(last),
            Exit::Return | Exit::TailCall => return self.leave(data, last, keeps_frame),
        }
        !data.is_frameless
    }

    fn leave(&mut self, data: &MachineBlock, last: &Node<T::Inst>, keeps_frame: bool) -> bool {
        let is_trivial = self.frame.size == T::CONVENTION.return_address_size;
        let remembers = !data.is_frameless && keeps_frame && !is_trivial;
        if remembers {
            self.listing.items.push(Item::Cfi(asm::Cfi::RememberState));
        }
        if !data.is_frameless {
            T::epilogue(&self.frame, &mut self.listing.items, last.span);
        }
        self.node(last);
        if remembers {
            self.listing.items.push(Item::Cfi(asm::Cfi::RestoreState));
        }
        remembers
    }

    #[inline(always)]
    fn node(&mut self, node: &Node<T::Inst>) {
        match node.operation {
            Operation::Inst(inst) => self.inst(inst, node.span),
            Operation::Copy { to, from, ty } if to != from => self.inst(T::copy(to, from, ty), node.span),
            Operation::Asm(index) => self.asm(index, node.span),
            Operation::Copy { .. } | Operation::Undefined(_) | Operation::Nothing => {}
        }
    }

    #[inline(always)]
    fn inst(&mut self, inst: T::Inst, span: Span) {
        T::finalise(inst, &self.frame, |inst| self.listing.items.push(Item::Inst(inst, span)));
    }

    fn asm(&mut self, index: u32, span: Span) {
        let statement = &self.asms[index as usize];
        let mut operands: Vec<T::Inst> = statement.operands.iter().map(|&(carrier, _)| carrier).collect();
        operands.iter_mut().for_each(|carrier| T::finalise(*carrier, &self.frame, |placed| *carrier = placed));
        let labels: Vec<Label> = self.targets[statement.labels.clone()].iter().map(|&to| self.label(to)).collect();
        let source = &self.function.asms[statement.source as usize];
        let pieces = expand_template::<T>(source, &operands, &labels, self.options);
        if !pieces.is_empty() {
            self.listing.items.push(Item::Inline(self.listing.inline.len() as u32, span));
            self.listing.inline.push(pieces);
        }
    }

    fn jump(&mut self, to: Block, next: Option<Block>, span: Span) {
        if Some(to) != next {
            self.listing.items.push(Item::Inst(T::jump(self.label(to)), span));
        }
    }

    fn branch(&mut self, node: &Node<T::Inst>, then: Block, otherwise: Block, probability: f32, next: Option<Block>) {
        let Operation::Inst(template) = &node.operation else { unreachable!("a branch ends with its template") };
        let when = Some(otherwise) == next || Some(then) != next && probability >= 0.5;
        let (to, other) = if when { (then, otherwise) } else { (otherwise, then) };
        let (to_label, other_label) = (self.label(to), self.label(other));
        let items = &mut self.listing.items;
        T::branch(template, when, to_label, other_label, |inst| items.push(Item::Inst(inst, node.span)));
        self.jump(other, next, node.span);
    }
}
