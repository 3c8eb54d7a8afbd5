//! Replaces a branch that only chooses between values by selects, where both sides are cheap to compute.

use cranelift_entity::EntityRef;
use ir::{BinaryOp, Block, Function, Hint, Inst, Predicate, Ty, UnaryOp, Value};
use smallvec::SmallVec;

use crate::pipeline::{Change, Context};

/// The most instructions that the two sides and the selects may come to.
const BUDGET: u32 = 5;

/// Whether an instruction can run where the source would not have run it.
pub fn is_speculable(function: &Function, value: Value) -> bool {
    match function[value] {
        Inst::Binary(op, _, _, divisor) if op.is_division() => {
            function.as_int(divisor).is_some_and(|divisor| divisor != 0 && divisor != -1)
        }
        Inst::Binary(..) | Inst::Unary(..) | Inst::Compare(..) | Inst::Select(..) | Inst::ThreadLocal { .. } => true,
        _ => false,
    }
}

/// The cost of running a side always. Floating operations stay where they are, since they may raise exceptions.
fn side_cost(function: &Function, side: Block) -> Option<u32> {
    function
        .insts(side)
        .take(8)
        .try_fold(0, |cost, value| match function[value] {
            Inst::Jump(_) => Some(cost),
            _ if !function.ty(value).is_narrow_int() || !is_speculable(function, value) => None,
            Inst::Unary(UnaryOp::Truncate | UnaryOp::ZeroExtend, _) => Some(cost),
            Inst::Unary(_, operand) | Inst::Compare(_, operand, _) if !function.ty(operand).is_narrow_int() => None,
            Inst::Binary(op, ..) if op.is_division() || op == BinaryOp::Mul => Some(cost + 3),
            Inst::Binary(..) | Inst::Unary(..) | Inst::Compare(..) | Inst::Select(..) => Some(cost + 1),
            _ => None,
        })
        .filter(|_| function.insts(side).nth(8).is_none())
}

pub fn run(function: &mut Function, context: &mut Context) -> Change {
    let cfg = &context.graph.cfg;
    let mut entries: Vec<usize> = vec![0; function.blocks.len()];
    cfg.order.iter().for_each(|&block| entries[block.index()] = cfg.predecessors(block).len());
    let mut converted = Vec::new();
    // From the last, so that an inner choice is gone before the one around it is judged.
    for &block in cfg.order.iter().rev() {
        let branch = function.terminator(block);
        let Inst::Branch { condition, then, otherwise, hint: Hint::None } = function[branch] else { continue };
        let leads_to = |side: Block| match function[function.terminator(side)] {
            Inst::Jump(join) if entries[side.index()] == 1 && function.blocks[side].symbol.is_none() => Some(join),
            _ => None,
        };
        let (join, sources) = match (leads_to(then), leads_to(otherwise)) {
            (Some(one), Some(other)) if one == other => (one, [then, otherwise]),
            (Some(join), _) if join == otherwise => (join, [then, block]),
            (_, Some(join)) if join == then => (join, [block, otherwise]),
            _ => continue,
        };
        share_addition(function, block, sources, join);
        if then != otherwise && entries[join.index()] < 64 && pays(function, condition, block, sources, join) {
            convert(function, branch, condition, sources, join);
            entries[join.index()] -= 1;
            converted.push(function.span(branch));
        }
    }
    converted.iter().for_each(|&span| context.remark(span, || "branch replaced by a conditional move".into()));
    Change::Graph.when(!converted.is_empty())
}

/// Where the sides only add different constants to one floating number, as in rounding, makes them choose just the
/// constant's bits.
fn share_addition(function: &mut Function, block: Block, sources: [Block; 2], join: Block) -> Option<()> {
    let (phi, list) = function.phis(join).next().filter(|(_, list)| list.len() == 2 && !sources.contains(&block))?;
    let ty = Some(function.ty(phi)).filter(|&ty| ty.is_float() && ty.bytes() <= function.pointer.bytes())?;
    let addition = |entry: ir::Incoming| match function[entry.value] {
        Inst::Binary(op @ (BinaryOp::FloatAdd | BinaryOp::FloatSub), _, number, constant)
            if function.insts(entry.block).eq([entry.value, function.terminator(entry.block)]) =>
        {
            Some((number, function.constant_bits(constant)? ^ u128::from(op == BinaryOp::FloatSub) << (ty.bits() - 1)))
        }
        _ => None,
    };
    let entries = [function[list][0], function[list][1]];
    let [(number, first), (same, second)] = [addition(entries[0])?, addition(entries[1])?];
    (number == same && function.phis(join).count() == 1).then_some(())?;
    let whole = Ty::int(ty.bytes());
    for (index, bits) in [first, second].into_iter().enumerate() {
        function.unlink(entries[index].value);
        function[list][index].value = function.constant(whole, bits);
    }
    let mut editor = function.before(phi);
    let chosen = editor.push(Inst::Phi(list), whole);
    let constant = editor.bitcast(chosen, ty);
    function[phi] = Inst::Binary(BinaryOp::FloatAdd, ir::Wrap::Around, number, constant);
    Some(())
}

fn pays(function: &Function, condition: Value, block: Block, sources: [Block; 2], join: Block) -> bool {
    let sides = sources.iter().filter(|&&side| side != block).map(|&side| side_cost(function, side));
    let selects = function.phis(join).map(|(phi, list)| {
        let [yes, no] = sources.map(|source| function.incoming_from(list, source));
        let is_extreme = matches!(function[condition], Inst::Compare(Predicate::FloatLt, less, more) if [less, more] == [yes, no] || [more, less] == [yes, no]);
        match function.ty(phi) {
            _ if yes == no => Some(0),
            ty if ty <= function.pointer => Some(2),
            Ty::F32 | Ty::F64 if is_extreme => Some(1),
            _ => None,
        }
    });
    sides.chain(selects).sum::<Option<u32>>().is_some_and(|cost| cost <= BUDGET)
}

fn convert(function: &mut Function, branch: Value, condition: Value, sources: [Block; 2], join: Block) {
    let block = function.block_of(branch).expect("a branch is in a block");
    for side in sources.into_iter().filter(|&side| side != block) {
        while let Some(value) = function.first(side).filter(|&value| !function[value].is_terminator()) {
            function.place_before(value, branch);
            // It may now overflow, in the cases where its result is not chosen.
            if let Inst::Binary(_, wrap, ..) = &mut function[value] {
                *wrap = ir::Wrap::Around;
            }
        }
        let end = function.terminator(side);
        function[end] = Inst::Unreachable;
    }
    let phis: SmallVec<[_; 4]> = function.phis(join).collect();
    for (phi, list) in phis {
        let [yes, no] = sources.map(|source| function.incoming_from(list, source));
        let chosen = if yes == no { yes } else { function.before(branch).select(condition, yes, no) };
        function.retain_incoming(phi, |entry| !sources.contains(&entry.block));
        function.add_incoming(phi, block, chosen);
    }
    function[branch] = Inst::Jump(join);
}
