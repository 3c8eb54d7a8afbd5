//! Rewrites the IR into what a target's selection can take, by its [`Capabilities`](crate::Capabilities).

mod arithmetic;
mod memory;
mod switch;
mod wide;

use ir::{Block, CallFlags, Cfg, Function, Inst, Intrinsic, Ty, Value};

use crate::{Options, Target};

/// What a function turned out to contain.
#[derive(Default)]
struct Found {
    wide: bool,
    switches: bool,
    phis: Vec<Block>,
    replaced: bool,
    returns_twice: bool,
}

/// Leaves `cfg` up to date, and gives the options with which to compile this function.
pub fn run<T: Target>(function: &mut Function, options: &Options, cfg: &mut Cfg) -> Options {
    let capabilities = T::capabilities(options);
    let mut found = Found::default();
    memory::align_slots(function, T::CONVENTION.stack_align);
    for index in 0..function.layout.len() {
        let block = function.layout[index];
        let mut cursor = function.cursor(block);
        while let Some(value) = cursor.next(function) {
            let ty = function.ty(value);
            found.wide |= ty.is_int() && ty > capabilities.word;
            let replacement = match function[value] {
                Inst::Load { .. } | Inst::Jump(_) => continue,
                Inst::Binary(..) if ty <= capabilities.word => continue,
                Inst::Unary(..) | Inst::Binary(..) | Inst::Compare(..) => {
                    arithmetic::expand(function, value, &capabilities)
                }
                Inst::Select(..) => memory::expand_select(function, value),
                Inst::Copy { .. } | Inst::Fill { .. } => {
                    memory::expand_block(function, value, &capabilities, options);
                    continue;
                }
                Inst::Intrinsic(Intrinsic::IsConstant, _) => Some(function.int(ty, 0)),
                _ => found.note::<T>(function, block, value),
            };
            if let Some(replacement) = replacement {
                function.replace(value, replacement);
                found.replaced = true;
            }
        }
    }
    if found.replaced {
        function.resolve_all();
    }
    if found.wide || function.has_constants_of(Ty::int(2 * capabilities.word.bytes())) {
        cfg.compute(function);
        wide::split(function, cfg, capabilities.word);
    }
    if found.switches {
        switch::expand_all(function, options);
    }
    cfg.compute(function);
    // After a second return from `setjmp`, only a value with a slot of its own is what it was.
    let optimise = options.optimise && !found.returns_twice;
    if split_edges_to_phis(function, cfg, &found.phis, optimise) {
        cfg.compute(function);
    }
    Options { optimise, ..*options }
}

impl Found {
    #[inline]
    fn note<T: Target>(&mut self, function: &mut Function, block: Block, value: Value) -> Option<Value> {
        match function[value] {
            Inst::Switch { .. } => self.switches = true,
            Inst::Call(call) => self.returns_twice |= call.flags.has(CallFlags::RETURNS_TWICE),
            Inst::Phi(_) if T::class_of(function.ty(value)).is_none() => {
                return Some(memory::demote_phi(function, value));
            }
            Inst::Phi(_) if self.phis.last() != Some(&block) => self.phis.push(block),
            _ => {}
        }
        None
    }
}

/// Gives the copies into phis a block of their own wherever they could harm another path. Unoptimised code takes
/// them before the branch, unless the old value may still be needed, which it can only be around a loop.
fn split_edges_to_phis(function: &mut Function, cfg: &Cfg, blocks: &[Block], optimise: bool) -> bool {
    let before = function.layout.len();
    for &block in blocks.iter().filter(|&&block| cfg.is_reachable(block)) {
        for &from in cfg.predecessors(block) {
            let needs_block = match function[function.terminator(from)] {
                Inst::Jump(_) => false,
                Inst::Branch { .. } => optimise || cfg.rank(from) >= cfg.rank(block),
                _ => true,
            };
            if needs_block {
                let middle = function.split_edge(from, block);
                function.layout.push(middle);
            }
        }
    }
    function.layout.len() > before
}
