//! Copies blocks within a function, and mends SSA form once for any number of copies.
//!
//! An instruction and its copies are one family. Each use meant the latest run of the original, so afterwards it
//! means the latest run of any member: the family is a variable with several definitions.

use cranelift_entity::EntityRef;
use ir::{Block, Function, Incoming, Inst, Value};
use smallvec::SmallVec;

use crate::graph::{Graph, Needs};
use crate::{ssa, summary};

const NO_FAMILY: u32 = u32::MAX;

#[derive(Default)]
pub struct Duplicator {
    /// By value.
    family_of: Vec<u32>,
    /// By family; the last is the latest copy.
    members: Vec<SmallVec<[Value; 2]>>,
}

/// Roughly how many instructions a copy of the block adds. `None` if it cannot be copied.
pub fn cost(function: &Function, block: Block, most: u32) -> Option<u32> {
    let mut total = 0;
    for value in function.insts(block) {
        total += summary::size_of(function, value);
        let is_unique = match function[value] {
            Inst::Call(call) => call.flags.has(ir::CallFlags::RETURNS_TWICE),
            Inst::Asm(_) | Inst::AsmGoto { .. } | Inst::IndirectJump { .. } | Inst::Param(_) => true,
            _ => false,
        };
        if is_unique || total > most {
            return None;
        }
    }
    function.blocks[block].symbol.is_none().then_some(total)
}

impl Duplicator {
    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    fn family(&self, value: Value) -> Option<usize> {
        self.family_of.get(value.index()).filter(|&&family| family != NO_FAMILY).map(|&family| family as usize)
    }

    /// Copies `block` for the edges from `sources`, which then go to the copy instead. The copy has the same
    /// successors.
    pub fn copy_for(&mut self, function: &mut Function, block: Block, sources: &[Block]) -> Block {
        let copy = self.copy(function, block);
        let (mut originals, mut copies) = (function.cursor(block), function.cursor(copy));
        while let Some((phi, twin)) = originals
            .next(function)
            .zip(copies.next(function))
            .filter(|&(phi, _)| matches!(function[phi], Inst::Phi(_)))
        {
            function.retain_incoming(phi, |entry| !sources.contains(&entry.block));
            function.retain_incoming(twin, |entry| sources.contains(&entry.block));
        }
        sources.iter().for_each(|&source| function.map_successors(source, |to| if to == block { copy } else { to }));
        let mut successors: SmallVec<[Block; 4]> = function.successors(copy).collect();
        successors.sort_unstable();
        successors.dedup();
        successors.into_iter().for_each(|successor| add_edge_like(function, successor, block, copy));
        copy
    }

    /// A copy that nothing goes to yet. Its phis have the original's entries, and its successors' have none for it.
    pub fn copy(&mut self, function: &mut Function, block: Block) -> Block {
        let copy = function.new_block();
        function.layout.push(copy);
        let mut cursor = function.cursor(block);
        while let Some(value) = cursor.next(function) {
            let twin = function.duplicate(value);
            function.place_last(twin, copy);
            if !matches!(function[value], Inst::Phi(_)) {
                function.map_operands(twin, |function, operand| match self.family(operand) {
                    Some(family) if function.block_of(operand) == Some(block) => {
                        self.members[family][self.members[family].len() - 1]
                    }
                    _ => operand,
                });
            }
            if function.ty(value) != ir::Ty::Void || matches!(function[value], Inst::Call(_)) {
                self.family_of.resize(function.value_count(), NO_FAMILY);
                let family = self.family(value).unwrap_or_else(|| {
                    self.members.push(SmallVec::from_slice(&[value]));
                    self.members.len() - 1
                });
                self.members[family].push(twin);
                (self.family_of[value.index()], self.family_of[twin.index()]) = (family as u32, family as u32);
            }
        }
        copy
    }

    /// Points each use at the member of its family that reaches it. Leaves `graph` with a valid CFG.
    pub fn repair(self, function: &mut Function, graph: &mut Graph) {
        graph.forget();
        graph.provide(function, Needs::Cfg);
        // Each use from another block, with the stand-in that it reads until the value is known.
        let mut reads: Vec<(usize, Block, Value)> = Vec::new();
        let mut read = |function: &mut Function, operand: Value, block: Block| match self.family(operand) {
            Some(family) if function.block_of(operand) != Some(block) => {
                reads.push((
                    family,
                    block,
                    function.create(Inst::Undefined, function.ty(operand), function.span(operand)),
                ));
                reads[reads.len() - 1].2
            }
            _ => operand,
        };
        for &block in &graph.cfg.order {
            let mut cursor = function.cursor(block);
            while let Some(value) = cursor.next(function) {
                if let Inst::Phi(list) = function[value] {
                    for index in 0..list.len() {
                        let Incoming { block, value } = function[list][index];
                        function[list][index].value = read(function, value, block);
                    }
                    continue;
                }
                let mut is_affected = false;
                function.for_each_operand(value, |operand| is_affected |= self.family(operand).is_some());
                if is_affected {
                    function.map_operands(value, |function, operand| read(function, operand, block));
                }
            }
        }
        reads.sort_by_key(|&(family, ..)| family);
        let mut builder = ssa::Builder::new(function);
        for reads in reads.chunk_by(|a, b| a.0 == b.0) {
            let members = &self.members[reads[0].0];
            builder.next_variable();
            members.iter().for_each(|&member| {
                function.block_of(member).into_iter().for_each(|block| builder.define(block, member))
            });
            // Only a phi's entry can read a family in a block that has a member, and it means that member.
            let local: SmallVec<[Option<Value>; 8]> =
                reads.iter().map(|&(_, block, _)| builder.defined_in(block)).collect();
            reads
                .iter()
                .zip(&local)
                .filter(|(_, local)| local.is_none())
                .for_each(|(&(_, block, _), _)| builder.require(block));
            builder.solve(function, &graph.cfg, function.ty(members[0]), function.span(members[0]));
            for (&(_, block, stand_in), local) in reads.iter().zip(local) {
                function.replace(stand_in, local.unwrap_or_else(|| builder.on_entry(block)));
            }
        }
        if !reads.is_empty() {
            function.resolve_all();
        }
    }
}

/// Gives the phis of `target` an entry for `new` like their entry for `old`.
pub fn add_edge_like(function: &mut Function, target: Block, old: Block, new: Block) {
    let mut cursor = function.cursor(target);
    while let Some((phi, Inst::Phi(list))) = cursor.next(function).map(|value| (value, function[value])) {
        function.add_incoming(phi, new, function.incoming_from(list, old));
    }
}
