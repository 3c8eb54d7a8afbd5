//! Moves each computation down to where it is used, so that paths which do not need it neither run it nor keep its
//! result in a register.

use cranelift_entity::EntityRef;
use ir::{BinaryOp, Block, Function, Inst, Value};

use crate::graph::Graph;
use crate::pipeline::{Change, Context};
use crate::select::is_speculable;

pub fn run(function: &mut Function, context: &mut Context) -> Change {
    let graph = &context.graph;
    let mut changed = follow_stepped_pointers(function, graph);
    // The lowest block that dominates all the uses seen so far. Users are seen before what they use.
    let mut needed: Vec<Option<Block>> = vec![None; function.value_count()];
    let need = |needed: &mut [Option<Block>], value: Value, block: Block| {
        let known = &mut needed[value.index()];
        *known = Some(known.map_or(block, |known| graph.dominators.common(known, block)));
    };
    for &block in &graph.cfg.order {
        for (_, list) in function.phis(block) {
            function[list]
                .iter()
                .filter(|entry| !function[entry.value].is_floating())
                .for_each(|entry| need(&mut needed, entry.value, entry.block));
        }
    }
    for &block in graph.cfg.order.iter().rev() {
        let mut is_memory_settled = true;
        let mut next = function.last(block);
        while let Some(value) = next.filter(|&value| !matches!(function[value], Inst::Phi(_))) {
            next = function.previous(value);
            let is_load = matches!(function[value], Inst::Load { access, .. } if access.is_plain());
            let target = match needed[value.index()].filter(|&target| target != block) {
                Some(target) if is_load && is_memory_settled => {
                    way_down(graph, block, target).filter(|&to| graph.cfg.predecessors(to) == [block])
                }
                Some(target)
                    if is_speculable(function, value) && frees_registers(function, value, graph, block, target) =>
                {
                    outside_loops(graph, block, target)
                }
                _ => None,
            };
            if let Some(target) = target {
                function.place_before(value, function.body_start(target));
                changed = true;
            }
            is_memory_settled &=
                !function[value].has_effect() || matches!(function[value], Inst::Branch { .. } | Inst::Switch { .. });
            function.for_each_operand(value, |operand| {
                if !function[operand].is_floating() {
                    need(&mut needed, operand, target.unwrap_or(block));
                }
            });
        }
    }
    Change::Instructions.when(changed)
}

/// Sinking keeps the operands alive instead of the result. With two of them that pays only close by, or out of a loop.
fn frees_registers(function: &Function, value: Value, graph: &Graph, from: Block, to: Block) -> bool {
    let mut variables = 0;
    function.for_each_operand(value, |operand| variables += u32::from(!function[operand].is_floating()));
    let is_step = matches!(function[value], Inst::Binary(BinaryOp::Add | BinaryOp::Offset, _, left, _) if matches!(function[left], Inst::Phi(_)));
    let leaves_loop = graph.loops.depth(to) < graph.loops.depth(from);
    graph.cfg.predecessors(to) == [from] && (!is_step || !leaves_loop) || !is_step && (variables <= 1 || leaves_loop)
}

/// The successor of `from` that dominates `to`.
fn way_down(graph: &Graph, from: Block, to: Block) -> Option<Block> {
    let successors = graph.cfg.successors(from);
    successors.iter().copied().find(|&next| successors.len() > 1 && graph.dominators.dominates(next, to))
}

/// The lowest block from `to` up that is in no loop that `from` is not in.
fn outside_loops(graph: &Graph, from: Block, to: Block) -> Option<Block> {
    let mut upwards = std::iter::successors(Some(to), |&block| Some(graph.dominators.parent(block)))
        .take(16)
        .take_while(|&block| block != from);
    upwards.find(|&block| graph.loops.of(block).is_none_or(|this| graph.loops.contains(this, from)))
}

/// Once a pointer has been stepped for the next iteration, accesses use the new one, so both need not be kept.
fn follow_stepped_pointers(function: &mut Function, graph: &Graph) -> bool {
    let mut feeds_phi = vec![false; function.value_count()];
    for &block in &graph.cfg.order {
        function
            .phis(block)
            .for_each(|(_, list)| function[list].iter().for_each(|entry| feeds_phi[entry.value.index()] = true));
    }
    let mut stepped: Vec<Option<(Value, i32)>> = vec![None; function.value_count()];
    let mut changed = false;
    for &block in &graph.dominators.preorder {
        let mut cursor = function.cursor(block);
        while let Some(value) = cursor.next(function) {
            match function[value] {
                Inst::Binary(BinaryOp::Offset, _, base, step)
                    if feeds_phi[value.index()] && matches!(function[base], Inst::Phi(_)) =>
                {
                    stepped[base.index()] = function
                        .as_int(step)
                        .filter(|step| step.unsigned_abs() < 1 << 20)
                        .map(|step| (value, step as i32));
                }
                Inst::Load { address: old, .. } | Inst::Store { address: old, .. } => {
                    let reaches = |&(new, _): &(Value, i32)| {
                        function.block_of(new).is_some_and(|home| graph.dominators.dominates(home, block))
                    };
                    if let Some((new, step)) = stepped[old.index()].filter(reaches)
                        && let Inst::Load { address, offset, .. } | Inst::Store { address, offset, .. } =
                            &mut function[value]
                        && let Some(rebased) = offset.checked_sub(step)
                    {
                        (*address, *offset, changed) = (new, rebased, true);
                    }
                }
                _ => {}
            }
        }
    }
    changed
}
