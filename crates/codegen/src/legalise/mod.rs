//! Rewrites the IR into what a target's selection can take, by its [`Capabilities`] and its convention.

mod arithmetic;
mod bits;
mod conversions;
mod harden;
mod memory;
mod passing;
mod quad;
mod soft_float;
mod stack;
mod switch;
mod wide;

use base::Routine;
use ir::{Block, CallFlags, Cfg, Editor, Function, Inst, Intrinsic, Ty, Value};

use crate::{Aggregates, Capabilities, Convention, FloatsInWords, Options, Protector, Target};

/// What a function turned out to contain.
#[derive(Default)]
struct Found {
    /// One bit for each type.
    types: u16,
    phis: Vec<Block>,
    replaced: bool,
    returns_twice: bool,
}

/// Builds the replacement for one instruction.
struct Expander<'a> {
    editor: Editor<'a>,
    can: &'a Capabilities,
    convention: &'a Convention,
}

/// What became of an instruction.
enum Outcome {
    Kept,
    Removed,
    Replaced(Value),
}

impl From<Option<Value>> for Outcome {
    fn from(replacement: Option<Value>) -> Outcome {
        replacement.map_or(Outcome::Kept, Outcome::Replaced)
    }
}

/// Comes before [`run`], and gives the slot of the stack protector's word.
#[inline]
pub fn harden<T: Target>(function: &mut Function, options: &Options) -> Option<ir::Slot> {
    if options.probes_stack {
        harden::probe_allocas(function);
    }
    (options.protector != Protector::None)
        .then(|| harden::protect(function, options.protector, &T::capabilities(options)))?
}

/// Leaves `cfg` up to date, and gives the options with which to compile this function.
pub fn run<T: Target>(function: &mut Function, options: &Options, cfg: &mut Cfg) -> Options {
    let (can, convention) = (T::capabilities(options), &T::CONVENTION);
    let mut found = Found::default();
    switch::expand_all(function, &can, options);
    if !can.floating_point {
        soft_float::run(function, &can);
    }
    for index in 0..function.layout.len() {
        found.expand_block::<T>(function, function.layout[index], &can, options);
    }
    if found.replaced {
        function.resolve_all();
    }
    if T::class_of(Ty::F128).is_none() {
        cfg.compute(function);
        quad::to_memory(function, cfg);
    }
    if convention.floats_in_words != FloatsInWords::Never || convention.aggregates != Aggregates::Copied {
        passing::adapt(function, convention, &can, options);
        found.types |= 1 << Ty::I64 as u16;
    }
    memory::align_slots(function, convention.stack_align);
    for (wide, half) in [(Ty::I128, Ty::I64), (Ty::I64, Ty::I32)] {
        if wide > can.word && (found.types >> wide as u16 & 1 != 0 || function.has_constants_of(wide)) {
            cfg.compute(function);
            wide::split(function, cfg, half, can.big_endian);
            found.types |= 1 << half as u16;
        }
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
    /// What an expansion builds is looked at in turn, so it may use any operation.
    #[inline]
    fn expand_block<T: Target>(
        &mut self,
        function: &mut Function,
        block: Block,
        can: &Capabilities,
        options: &Options,
    ) {
        let (mut previous, mut next) = (None, function.first(block));
        while let Some(value) = next {
            let ty = function.ty(value);
            self.types |= 1 << ty as u16;
            let is_plain = match function[value] {
                Inst::Load { .. } | Inst::Store { .. } => can.ignores_alignment && can.atomic_types.contains(&Ty::I64),
                Inst::Binary(op, ..) => ty <= can.word && op < ir::BinaryOp::SignedDiv,
                Inst::Jump(_) | Inst::Param(_) | Inst::Return(_) => true,
                _ => false,
            };
            match if is_plain { Outcome::Kept } else { self.expand::<T>(function, block, value, can, options) } {
                Outcome::Kept => previous = Some(value),
                Outcome::Removed => function.unlink(value),
                Outcome::Replaced(replacement) => {
                    function.replace(value, replacement);
                    self.replaced = true;
                }
            }
            next = previous.map_or(function.first(block), |previous| function.next(previous));
        }
    }

    fn expand<T: Target>(
        &mut self,
        function: &mut Function,
        block: Block,
        value: Value,
        can: &Capabilities,
        options: &Options,
    ) -> Outcome {
        if self.replaced {
            function.resolve_operands(value);
        }
        let (inst, ty) = (function[value], function.ty(value));
        let mut expander = Expander { editor: function.before(value), can, convention: &T::CONVENTION };
        match inst {
            Inst::Unary(op, operand) => expander.unary(op, ty, operand).into(),
            Inst::Binary(op, _, left, right) => expander.binary(op, left, right).into(),
            Inst::Compare(predicate, left, right) => expander.compare(predicate, ty, left, right).into(),
            Inst::Select(test, yes, no) => expander.select(test, yes, no).into(),
            Inst::Branch { .. } => expander.branch(),
            Inst::Load { .. } | Inst::Store { .. } => expander.access(inst, ty),
            Inst::Atomic { .. } | Inst::CompareSwap { .. } => expander.atomic(inst, ty).into(),
            Inst::Copy { .. } | Inst::Fill { .. } => expander.block_transfer(inst, options),
            Inst::Alloca { size, align_log2 } => Outcome::Replaced(expander.alloca(size, 1 << align_log2)),
            Inst::Intrinsic(Intrinsic::VaStart, list) => expander.va_start(list),
            Inst::Intrinsic(Intrinsic::IsConstant, _) => Outcome::Replaced(function.int(ty, 0)),
            Inst::Intrinsic(Intrinsic::ObjectSize, _) => Outcome::Replaced(function.int(ty, -1)),
            Inst::Call(call) => {
                self.returns_twice |= call.flags.has(CallFlags::RETURNS_TWICE);
                Outcome::Kept
            }
            Inst::Phi(_) if T::class_of(ty).is_none() => Outcome::Replaced(memory::demote_phi(function, value)),
            Inst::Phi(_) if self.phis.last() != Some(&block) => {
                self.phis.push(block);
                Outcome::Kept
            }
            _ => Outcome::Kept,
        }
    }
}

impl Expander<'_> {
    /// Calls a helper by the target's name for it.
    fn call(&mut self, routine: Routine, arguments: &[Value], result: Ty) -> Value {
        let value = self.editor.call_routine((self.can.routine)(routine), arguments, result);
        // Where there are two conventions, helpers use the one that needs no floating registers.
        if let (Inst::Call(call), FloatsInWords::WhenVariadic) =
            (&mut self.editor.function[value], self.convention.floats_in_words)
        {
            call.flags = CallFlags::VARIADIC;
        }
        value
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
