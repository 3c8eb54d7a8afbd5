//! Removes dead instructions, and blocks that do nothing but pass control on.

use cranelift_entity::EntityRef;
use ir::{Block, CallFlags, Cfg, Function, Inst, Intrinsic, Pass, Value};
use smallvec::SmallVec;

use crate::funnel::MOST_WAYS_IN;
use crate::graph::Needs;
use crate::pipeline::{Change, Context};
use crate::ssa::only_value;

pub fn run(function: &mut Function, context: &mut Context) -> Change {
    let mut change = Change::Instructions.when(remove_dead(function));
    // Each round may empty the arms of one more level of branches.
    for _ in 0..4 {
        let tidied = tidy_blocks(function, &context.graph.cfg);
        if !tidied.edges {
            break;
        }
        change = Change::Graph;
        if tidied.phis {
            function.resolve_all();
        }
        if !tidied.branches {
            break;
        }
        context.graph.forget();
        context.graph.provide(function, Needs::Cfg);
        remove_dead(function);
    }
    change
}

#[inline]
pub fn is_needed_for_effect(function: &Function, value: Value) -> bool {
    match function[value] {
        Inst::Call(call) => {
            !call.flags.has(CallFlags::NO_WRITES)
                || function[call.arguments].first().is_some_and(|it| matches!(it.pass, Pass::ResultAddress { .. }))
        }
        Inst::Intrinsic(Intrinsic::IsConstant | Intrinsic::ObjectSize | Intrinsic::StackSave, _) => false,
        Inst::Param(_) => true,
        inst => inst.has_effect(),
    }
}

/// Keeps only what an effect depends on, which also removes cycles of phis.
fn remove_dead(function: &mut Function) -> bool {
    let mut is_live = vec![false; function.value_count()];
    let mut work: Vec<Value> = Vec::new();
    let mut count = 0;
    for value in function.all_insts() {
        count += 1;
        if is_needed_for_effect(function, value) {
            is_live[value.index()] = true;
            work.push(value);
        }
    }
    while let Some(value) = work.pop() {
        count -= 1;
        function.for_each_operand(value, |operand| {
            if !std::mem::replace(&mut is_live[operand.index()], true) && !function[operand].is_floating() {
                work.push(operand);
            }
        });
    }
    if count == 0 {
        return false;
    }
    for index in 0..function.layout.len() {
        let mut cursor = function.cursor(function.layout[index]);
        while let Some(value) = cursor.next(function) {
            if !is_live[value.index()] {
                function.unlink(value);
            }
        }
    }
    true
}

#[derive(Default)]
struct Tidied {
    edges: bool,
    phis: bool,
    branches: bool,
}

struct Tidier<'a> {
    function: &'a mut Function,
    /// The number of distinct predecessors of each block, kept up to date.
    entries: Vec<u32>,
    tidied: Tidied,
}

fn tidy_blocks(function: &mut Function, cfg: &Cfg) -> Tidied {
    let mut entries = vec![0; function.blocks.len()];
    cfg.order.iter().for_each(|&block| entries[block.index()] = cfg.predecessors(block).len() as u32);
    let mut tidier = Tidier { function, entries, tidied: Tidied::default() };
    // From the last, so that a chain of empty blocks is skipped in one step.
    cfg.order.iter().rev().for_each(|&block| tidier.skip_empty_successors(block, cfg));
    for &block in &cfg.order {
        if tidier.entries[block.index()] > 0 || block == cfg.order[0] {
            while tidier.absorb_successor(block) {}
        }
    }
    let Tidier { function, entries, tidied } = tidier;
    function.layout.retain(|&block| entries[block.index()] > 0 || block == cfg.order[0]);
    tidied
}

impl Tidier<'_> {
    /// Where a block goes that does nothing else.
    fn passes_on(&self, block: Block) -> Option<Block> {
        match self.function[self.function.first(block)?] {
            Inst::Jump(to) if self.entries[to.index()] as usize >= MOST_WAYS_IN => None,
            Inst::Jump(to) if to != block && self.function.blocks[block].symbol.is_none() => Some(to),
            _ => None,
        }
    }

    fn skip_empty_successors(&mut self, block: Block, cfg: &Cfg) {
        let successors = cfg.successors(block);
        if self.entries[block.index()] == 0 && block != cfg.order[0] || successors.len() > 512 {
            return;
        }
        for &empty in successors {
            let Some(target) = self.passes_on(empty) else { continue };
            let function = &mut *self.function;
            let is_new_edge = !function.successors(block).any(|to| to == target);
            let phis: SmallVec<[_; 4]> =
                function.phis(target).map(|(phi, list)| (phi, list, function.incoming_from(list, empty))).collect();
            if !is_new_edge && phis.iter().any(|&(_, list, value)| function.incoming_from(list, block) != value) {
                continue;
            }
            if !function.successors(block).any(|to| to == empty) {
                continue;
            }
            if is_new_edge {
                phis.into_iter().for_each(|(phi, _, value)| function.add_incoming(phi, block, value));
                self.entries[target.index()] += 1;
            }
            function.map_successors(block, |to| if to == empty { target } else { to });
            self.entries[empty.index()] -= 1;
            if self.entries[empty.index()] == 0 {
                function.remove_predecessor(target, empty);
                self.entries[target.index()] -= 1;
            }
            self.tidied.edges = true;
        }
        let terminator = self.function.terminator(block);
        if let Inst::Branch { then: to, .. } | Inst::Jump(to) = match self.function[terminator] {
            Inst::Switch { cases, .. } => Inst::Jump(self.function[cases][0].block),
            Inst::Jump(_) => return,
            other => other,
        } && self.function.successors(block).all(|other| other == to)
        {
            self.function[terminator] = Inst::Jump(to);
            (self.tidied.edges, self.tidied.branches) = (true, true);
        }
    }

    /// Appends the block that `block` jumps to, if nothing else goes there.
    fn absorb_successor(&mut self, block: Block) -> bool {
        let function = &mut *self.function;
        let jump = function.terminator(block);
        let Inst::Jump(next) = function[jump] else { return false };
        if next == block || self.entries[next.index()] != 1 || function.blocks[next].symbol.is_some() {
            return false;
        }
        function.unlink(jump);
        let mut cursor = function.cursor(next);
        while let Some(value) = cursor.next(function) {
            match function[value] {
                Inst::Phi(list) => {
                    let only = only_value(function[list].iter().map(|entry| function.resolve(entry.value)), value);
                    let only = only.unwrap_or_else(|| function.undefined(function.ty(value)));
                    function.replace(value, only);
                    self.tidied.phis = true;
                }
                _ => function.place_last(value, block),
            }
        }
        let successors: SmallVec<[Block; 4]> = function.successors(block).collect();
        successors.into_iter().for_each(|successor| function.rename_predecessor(successor, next, block));
        self.entries[next.index()] = 0;
        self.tidied.edges = true;
        true
    }
}
