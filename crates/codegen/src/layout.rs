//! Orders the allocated blocks.
//!
//! Optimised code joins blocks into chains along the edges that gain most from falling through (Pettis and Hansen),
//! keeps the chains in the order of the loop nest, and moves the rarely run ones to the end.

use cranelift_entity::EntityRef;
use ir::{Block, Function};

use crate::machine::{Exit, Machine, MachineBlock, visit_registers};
use crate::{Flow, Node, Operation, Options, Target};

pub(crate) fn as_written<I>(machine: &mut Machine<I>, function: &Function, flow: &Flow, order: &mut Vec<Block>) {
    order.clear();
    order.extend(function.layout.iter().filter(|&&block| flow.cfg.is_reachable(block)));
    keep_addressed_blocks(machine, function, flow, order);
}

/// A label whose address is taken must be defined even if nothing goes there.
fn keep_addressed_blocks<I>(machine: &mut Machine<I>, function: &Function, flow: &Flow, order: &mut Vec<Block>) {
    for (block, data) in function.blocks.iter().filter(|(_, data)| data.symbol.is_some()) {
        if !flow.cfg.is_reachable(block) {
            let nodes = machine.push_nodes([Node::new(Operation::Nothing, function.span)]);
            machine.blocks[block] = MachineBlock { nodes, symbol: data.symbol.expand(), ..MachineBlock::default() };
            order.push(block);
        }
    }
}

pub(crate) fn by_frequency<T: Target>(
    machine: &mut Machine<T::Inst>,
    function: &Function,
    flow: &Flow,
    options: &Options,
    order: &mut Vec<Block>,
) {
    let entry = function.entry();
    order.clear();
    order.extend(flow.loops.nest_order());
    // The allocator's blocks for edges go just before their targets.
    order.extend(machine.blocks.keys().skip(function.blocks.len()));
    order.sort_by_key(|&block| match machine.blocks[block].exit {
        Exit::Jump(to) if block.index() >= function.blocks.len() => (flow.loops.position(to), false),
        _ => (flow.loops.position(block), true),
    });
    for &block in order.iter() {
        T::peephole(&mut machine.nodes[machine.blocks[block].nodes.clone()]);
    }
    confirm_shrink_wrapping::<T>(machine, order, entry);
    let epilogue_is_short = T::CONVENTION.has_windows()
        || machine.written & T::REGISTERS.callee_saved == 0 && !machine.slots.needs_frame_pointer;
    if !epilogue_is_short {
        share_epilogue(machine, order);
    }
    skip_empty_blocks(machine, order, entry);
    if !options.for_size {
        duplicate_tails::<T>(machine, order, epilogue_is_short);
    }
    drop_unreached(machine, order, entry);
    chain(machine, order, entry);
    if !options.for_size {
        align_loops(machine, order);
    }
    keep_addressed_blocks(machine, function, flow, order);
}

fn confirm_shrink_wrapping<T: Target>(machine: &mut Machine<T::Inst>, order: &[Block], entry: Block) {
    let mut holds = true;
    for &block in order.iter().filter(|&&block| machine.blocks[block].is_frameless) {
        for node in &mut machine.nodes[machine.blocks[block].nodes.clone()] {
            if let Operation::Inst(inst) = &node.operation {
                holds &=
                    !T::uses_frame(inst) || T::slot_of(inst).and_then(|it| machine.slots.incoming_offset(it)).is_some();
            }
            holds &= machine.effects[node.effects as usize].writes != !T::REGISTERS.callee_saved;
            visit_registers::<T>(&mut node.operation, &mut machine.asms, |reg, _| {
                holds &= T::REGISTERS.units_of(*reg) & T::REGISTERS.callee_saved == 0;
            });
        }
    }
    if !holds {
        machine.prologue = entry;
        order.iter().for_each(|&block| machine.blocks[block].is_frameless = false);
    }
}

fn share_epilogue<I: Copy>(machine: &mut Machine<I>, order: &mut Vec<Block>) {
    let returns =
        |&block: &Block| matches!(machine.blocks[block].exit, Exit::Return) && !machine.blocks[block].is_frameless;
    let returning: Vec<Block> = order.iter().copied().filter(returns).collect();
    let [first, _, ..] = returning[..] else { return };
    let nodes = machine.push_nodes([machine.nodes[machine.blocks[first].nodes.end - 1]]);
    let frequency = returning.iter().map(|&block| machine.blocks[block].frequency).sum();
    let shared = machine.blocks.push(MachineBlock { nodes, exit: Exit::Return, frequency, ..MachineBlock::default() });
    for block in returning {
        machine.nodes[machine.blocks[block].nodes.end - 1].operation = Operation::Nothing;
        machine.blocks[block].exit = Exit::Jump(shared);
    }
    order.push(shared);
}

fn size_of_block<I>(machine: &Machine<I>, block: Block) -> usize {
    let size = |node: &Node<I>| match node.operation {
        Operation::Nothing | Operation::Undefined(_) => 0,
        Operation::Copy { to, from, .. } => usize::from(to != from),
        Operation::Inst(_) => 1,
        Operation::Asm(_) => 1000,
    };
    machine.nodes[machine.blocks[block].nodes.clone()].iter().map(size).sum()
}

fn skip_empty_blocks<I>(machine: &mut Machine<I>, order: &[Block], entry: Block) {
    let mut destination: Vec<Block> = machine.blocks.keys().collect();
    for &block in order.iter().rev() {
        let data = &machine.blocks[block];
        let is_fixed = data.symbol.is_some() || block == entry || block == machine.prologue;
        if let (Exit::Jump(to), false, 0) = (&data.exit, is_fixed, size_of_block(machine, block)) {
            destination[block.index()] = destination[to.index()];
        }
    }
    order.iter().for_each(|&block| machine.map_successors(block, |to| destination[destination[to.index()].index()]));
}

/// Gives each computed goto its own indirect jump back, to be predicted by itself, and repeats short returns.
fn duplicate_tails<T: Target>(machine: &mut Machine<T::Inst>, order: &[Block], epilogue_is_short: bool) {
    for &block in order {
        let Exit::Jump(to) = machine.blocks[block].exit else { continue };
        let tail = machine.blocks[to].clone();
        let most = match tail.exit {
            Exit::Indirect(_) => 8,
            Exit::Return if epilogue_is_short || tail.is_frameless => 3,
            // Where a jump costs as much as any instruction, a lone test is better repeated than jumped to.
            Exit::Branch { .. } if !T::ALIGNS_CODE => 1,
            _ => continue,
        };
        if to != machine.prologue && tail.nodes.len() < 64 && size_of_block(machine, to) <= most {
            let (head, start) = (machine.blocks[block].nodes.clone(), machine.nodes.len());
            machine.nodes.extend_from_within(head);
            machine.nodes.extend_from_within(tail.nodes);
            (machine.blocks[block].nodes, machine.blocks[block].exit) = (start..machine.nodes.len(), tail.exit);
        }
    }
}

fn drop_unreached<I>(machine: &Machine<I>, order: &mut Vec<Block>, entry: Block) {
    let mut is_reached = vec![false; machine.blocks.len()];
    let mut work: Vec<Block> = order.iter().copied().filter(|&block| machine.blocks[block].symbol.is_some()).collect();
    work.push(entry);
    while let Some(block) = work.pop() {
        let is_indirect = matches!(machine.blocks[block].exit, Exit::Indirect(_));
        if !std::mem::replace(&mut is_reached[block.index()], true) && !is_indirect {
            work.extend(machine.successors(block));
        }
    }
    order.retain(|block| is_reached[block.index()]);
}

fn positions<I>(machine: &Machine<I>, order: &[Block]) -> Vec<usize> {
    let mut position = vec![0; machine.blocks.len()];
    order.iter().enumerate().for_each(|(index, block)| position[block.index()] = index);
    position
}

/// The edges that could fall through, each with how often it is taken.
fn direct_edges<I>(machine: &Machine<I>, block: Block) -> impl Iterator<Item = (Block, f32)> {
    let data = &machine.blocks[block];
    let edges = match data.exit {
        Exit::Jump(to) => [Some((to, 1.0)), None],
        Exit::Branch { then, otherwise, probability } => {
            [Some((then, probability)), Some((otherwise, 1.0 - probability))]
        }
        _ => [None; 2],
    };
    edges.into_iter().flatten().map(|(to, probability)| (to, probability * data.frequency))
}

fn chain<I>(machine: &Machine<I>, order: &mut Vec<Block>, entry: Block) {
    let position = positions(machine, order);
    let mut edges = Vec::new();
    for (from, &block) in order.iter().enumerate() {
        let is_jump = matches!(machine.blocks[block].exit, Exit::Jump(_));
        for (target, frequency) in direct_edges(machine, block).filter(|&(target, _)| target != entry) {
            let to = position[target.index()];
            // Falling through saves a whole jump instruction, but only the taking of a branch. A loop's closing
            // branch stays at the bottom.
            let gain = match (is_jump, to > from) {
                (true, true) => 1.9,
                (true, false) => 1.0,
                (false, true) => {
                    if to == from + 1 {
                        1.01
                    } else {
                        1.0
                    }
                }
                (false, false) => continue,
            };
            edges.push((frequency * gain, from, to));
        }
    }
    edges.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then((a.1, a.2).cmp(&(b.1, b.2))));
    let mut next = vec![None; order.len()];
    let mut is_head = vec![true; order.len()];
    // For each end of a chain, the other end.
    let mut far_end: Vec<usize> = (0..order.len()).collect();
    for (_, from, to) in edges {
        if next[from].is_none() && is_head[to] && far_end[from] != to {
            (next[from], is_head[to]) = (Some(to), false);
            let (head, tail) = (far_end[from], far_end[to]);
            (far_end[head], far_end[tail]) = (tail, head);
        }
    }
    let members = |head: usize| std::iter::successors(Some(head), |&index| next[index]);
    let frequency = |index: usize| machine.blocks[order[index]].frequency;
    let mut heads: Vec<usize> = (0..order.len()).filter(|&index| is_head[index]).collect();
    heads.sort_by_cached_key(|&head| {
        (order[head] != entry, members(head).all(|index| frequency(index) < 0.01), members(head).min())
    });
    *order = heads.into_iter().flat_map(members).map(|index| order[index]).collect();
}

/// Aligns a block that is jumped back to much more often than it is fallen into.
fn align_loops<I>(machine: &mut Machine<I>, order: &[Block]) {
    let position = positions(machine, order);
    let mut balance = vec![0.0; order.len()];
    for (from, &block) in order.iter().enumerate() {
        for (target, frequency) in direct_edges(machine, block) {
            let to = position[target.index()];
            balance[to] += if to <= from {
                frequency
            } else if to == from + 1 {
                -3.0 * frequency
            } else {
                0.0
            };
        }
    }
    order.iter().zip(balance).for_each(|(&block, balance)| machine.blocks[block].is_aligned = balance > 1.0);
}
