//! Checks the rules that every stage may rely on. Blocks that nothing reaches need only be well formed.

use cranelift_entity::EntityRef;

use crate::{Block, Cfg, Dominators, Function, Inst, Ty, UnaryOp, Value};

pub fn verify(function: &Function) -> Result<(), String> {
    let positions = check_structure(function)?;
    let cfg = Cfg::of(function);
    let mut dominators = Dominators::default();
    dominators.compute(&cfg, function.blocks.len());
    let verifier = Verifier { function, cfg: &cfg, dominators, positions };
    if !cfg.predecessors(function.entry()).is_empty() {
        return Err("the entry block has a predecessor".into());
    }
    for &block in &cfg.order {
        for value in function.insts(block) {
            let checked = verifier.check_operands(block, value).and_then(|()| check_types(function, value));
            checked.map_err(|fault| format!("{value} in {block}, {:?}: {fault}", function[value]))?;
        }
    }
    Ok(())
}

fn require(condition: bool, fault: &str) -> Result<(), String> {
    if condition { Ok(()) } else { Err(fault.into()) }
}

/// Gives each instruction's position in its block.
fn check_structure(function: &Function) -> Result<Vec<u32>, String> {
    let mut positions = vec![0; function.value_count()];
    let mut laid_out = vec![false; function.blocks.len()];
    for &block in &function.layout {
        let at = |fault: String| format!("{block}: {fault}");
        require(!std::mem::replace(&mut laid_out[block.index()], true), "laid out twice").map_err(at)?;
        require(function.last(block).is_some(), "empty").map_err(at)?;
        for (position, value) in function.insts(block).enumerate() {
            positions[value.index()] = position as u32;
            check_place(function, block, value).map_err(|fault| at(format!("{value} {fault}")))?;
        }
    }
    for &block in &function.layout {
        if let Some(missing) = function.successors(block).find(|successor| !laid_out[successor.index()]) {
            return Err(format!("{block} goes to {missing}, which is not in the layout"));
        }
    }
    Ok(positions)
}

fn check_place(function: &Function, block: Block, value: Value) -> Result<(), String> {
    let before = function.previous(value).map(|previous| (previous, function[previous]));
    require(function.block_of(value) == Some(block), "names another block")?;
    require(function[value].is_terminator() == function.next(value).is_none(), "a terminator must come last")?;
    match function[value] {
        Inst::Phi(_) => require(matches!(before, None | Some((_, Inst::Phi(_)))), "a phi must come first"),
        Inst::Param(_) => require(
            block == function.entry() && matches!(before, None | Some((_, Inst::Param(_)))),
            "a parameter must come first",
        ),
        Inst::Result(source, _) => require(
            before.is_some_and(|(previous, inst)| {
                previous == source || matches!(inst, Inst::Result(of, _) if of == source)
            }),
            "a result must follow its source",
        ),
        inst => require(!inst.is_floating() && !matches!(inst, Inst::Forward(_)), "belongs in no block"),
    }
}

struct Verifier<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    dominators: Dominators,
    positions: Vec<u32>,
}

impl Verifier<'_> {
    fn check_operands(&self, block: Block, value: Value) -> Result<(), String> {
        let Inst::Phi(list) = self.function[value] else {
            let mut result = Ok(());
            self.function.for_each_operand(value, |operand| {
                if result.is_ok() {
                    result = self.check_available(operand, block, self.positions[value.index()]);
                }
            });
            return result;
        };
        let reachable = self.function[list].iter().filter(|entry| self.cfg.is_reachable(entry.block));
        let mut sources: Vec<Block> = reachable.clone().map(|entry| entry.block).collect();
        sources.sort_unstable_by_key(|&source| self.cfg.rank(source));
        require(sources == self.cfg.predecessors(block), "the entries are not the predecessors")?;
        reachable.into_iter().try_for_each(|entry| self.check_available(entry.value, entry.block, u32::MAX))
    }

    fn check_available(&self, operand: Value, block: Block, position: u32) -> Result<(), String> {
        let available = match self.function.block_of(operand) {
            None => self.function[operand].is_floating(),
            Some(home) if home == block => self.positions[operand.index()] < position,
            Some(home) => self.cfg.is_reachable(home) && self.dominators.dominates(home, block),
        };
        if available {
            Ok(())
        } else {
            Err(format!("{operand}, {:?}, does not dominate this use", self.function[operand]))
        }
    }
}

fn check_types(function: &Function, value: Value) -> Result<(), String> {
    let ty = function.ty(value);
    let of = |operand| function.ty(operand);
    let is_pointer = |operand| of(operand) == function.pointer;
    let fits = match function[value] {
        Inst::Param(index) => function.params[index as usize].ty == ty,
        Inst::Phi(list) => function[list].iter().all(|entry| of(entry.value) == ty),
        Inst::Unary(op, operand) => unary_fits(op, of(operand), ty),
        Inst::Binary(op, _, left, right) if op.is_shift() => ty.lane().is_int() && of(left) == ty && of(right).is_int(),
        Inst::Binary(op, _, left, right) => {
            of(left) == ty && of(right) == ty && ty.lane().is_float() == (op >= crate::BinaryOp::FloatAdd)
        }
        Inst::Compare(predicate, left, right) => {
            ty.lane().is_int() && of(left) == of(right) && of(left).lane().is_float() == predicate.is_float()
        }
        Inst::Select(test, yes, no) => of(test).is_int() && of(yes) == ty && of(no) == ty,
        Inst::Load { address, .. } => is_pointer(address) && ty != Ty::Void,
        Inst::Store { address, value, .. } => is_pointer(address) && of(value) != Ty::Void,
        Inst::Copy { to, from, size, .. } => is_pointer(to) && is_pointer(from) && is_pointer(size),
        Inst::Fill { to, byte, size, .. } => is_pointer(to) && of(byte) == Ty::I8 && is_pointer(size),
        Inst::Atomic { address, value, .. } => is_pointer(address) && ty.is_int() && of(value) == ty,
        Inst::CompareSwap { address, expected, new, .. } => {
            is_pointer(address) && ty.is_int() && of(expected) == ty && of(new) == ty
        }
        Inst::Alloca { size, .. } => is_pointer(size) && is_pointer(value),
        Inst::Call(call) => is_pointer(call.callee) && function[call.arguments].iter().all(|a| of(a.value) != Ty::Void),
        Inst::Branch { condition, .. } => of(condition).is_int(),
        Inst::Switch { value, cases } => {
            let cases = &function[cases][..cases.len() - 1];
            let in_type = |number| of(value).signed(number) == number;
            of(value).is_narrow_int()
                && cases.iter().all(|case| case.low <= case.high && in_type(case.low) && in_type(case.high))
                && cases.is_sorted_by(|before, after| before.high < after.low)
        }
        Inst::Return(list) => function[list].iter().map(|result| of(result.value)).eq(function.results.iter().copied()),
        _ => true,
    };
    require(fits, "the types do not fit")
}

fn unary_fits(op: UnaryOp, from: Ty, to: Ty) -> bool {
    use UnaryOp::*;
    match op {
        Neg | Not | LeadingZeros | TrailingZeros | CountOnes | SwapBytes => from == to && to.lane().is_int(),
        FloatNeg | FloatAbs | Sqrt => from == to && to.lane().is_float(),
        Truncate => from.is_int() && to.is_int() && to < from,
        ZeroExtend | SignExtend => from.is_int() && to.is_int() && to > from,
        FloatConvert => from.lane().is_float() && to.lane().is_float() && from != to,
        FloatToSigned | FloatToUnsigned => from.lane().is_float() && to.lane().is_int(),
        SignedToFloat | UnsignedToFloat => from.lane().is_int() && to.lane().is_float(),
        ToVector | FromVector => {
            matches!(from.min(to).bytes(), 4 | 8) && if op == ToVector { to } else { from }.is_vector()
        }
        Saturate => matches!((from, to), (Ty::I16x8, Ty::I8x16) | (Ty::I32x4, Ty::I16x8)),
        Bitcast => from.bytes() == to.bytes(),
    }
}
