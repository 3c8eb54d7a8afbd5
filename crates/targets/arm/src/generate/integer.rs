//! Integer arithmetic, conditions and conditional execution.

use asm::Reg;
use codegen::Target;
use ir::{BinaryOp, Predicate, Ty, UnaryOp, Value};

use super::{Aapcs, Selector, float, memory, plain};
use crate::inst::*;
use crate::table::Op;
use BinaryOp::*;

fn is_immediate(number: i32) -> bool {
    modified_immediate(number as u32).is_some()
}

fn shift_of(op: BinaryOp) -> Option<Shift> {
    Some(match op {
        ShiftLeft => Shift::Lsl,
        UnsignedShiftRight => Shift::Lsr,
        SignedShiftRight => Shift::Asr,
        RotateRight => Shift::Ror,
        _ => return None,
    })
}

/// A shift by a constant that an instruction here can do on the way.
pub fn folded_shift(selector: &Selector, value: Value) -> Option<(Value, Shift, u8)> {
    let ir::Inst::Binary(op, _, bits, count) = selector.function[value] else { return None };
    let count = selector.function.as_int(count).filter(|count| (1..32).contains(count))?;
    (selector.is_near(value) && !selector.is_wanted(value)).then_some((bits, shift_of(op)?, count as u8))
}

fn number_of(selector: &Selector, value: Value) -> Option<i32> {
    selector.function.as_int(value).map(|number| number as i32)
}

/// The flexible second operand.
fn operand(selector: &mut Selector, value: Value) -> Operand {
    match (number_of(selector, value), folded_shift(selector, value)) {
        (Some(number), _) if is_immediate(number) => Operand::Number(number),
        (_, Some((bits, shift, count))) => Operand::Shifted(selector.reg(bits), shift, count),
        _ => plain(selector.reg(value)),
    }
}

/// One data-processing instruction for the operation, if there is one.
fn data_processing(selector: &mut Selector, to: Reg, op: BinaryOp, left: Value, right: Value) -> Option<Inst> {
    let (direct, reversed) = match op {
        Add | Offset => (Op::Add, Op::Add),
        Sub => (Op::Sub, Op::Rsb),
        And => (Op::And, Op::And),
        Or => (Op::Orr, Op::Orr),
        Xor => (Op::Eor, Op::Eor),
        _ => return None,
    };
    let is_flexible = |value| number_of(selector, value).is_some() || folded_shift(selector, value).is_some();
    let (op, left, right) =
        if is_flexible(left) && !is_flexible(right) { (reversed, right, left) } else { (direct, left, right) };
    let (op, second) =
        match (op, number_of(selector, right).filter(|&number| !is_immediate(number)), selector.foldable(right)) {
            (Op::Add, Some(number), _) if is_immediate(number.wrapping_neg()) => {
                (Op::Sub, Operand::Number(number.wrapping_neg()))
            }
            (Op::And, Some(number), _) if is_immediate(!number) => (Op::Bic, Operand::Number(!number)),
            (Op::And, _, Some(ir::Inst::Unary(UnaryOp::Not, inverse))) => (Op::Bic, operand(selector, inverse)),
            _ => (op, operand(selector, right)),
        };
    Some(Inst::new(op, &[to, selector.reg(left)], second))
}

pub fn binary(selector: &mut Selector, value: Value, op: BinaryOp, left: Value, right: Value) {
    let (to, number) = (selector.result(value), number_of(selector, right));
    let product = |value| match selector.foldable(value) {
        Some(ir::Inst::Binary(Mul, _, one, other)) => Some([one, other]),
        _ => None,
    };
    let inst = match (op, product(left), product(right)) {
        (Add | Sub, ..) if let Some(compared) = selector.carry(right) => {
            return with_carry(selector, to, op, left, compared);
        }
        (Add | Offset | Sub, _, Some(factors)) | (Add, Some(factors), _) => {
            let addend = if product(right).is_some() { left } else { right };
            let [one, other, addend] = [factors[0], factors[1], addend].map(|value| selector.reg(value));
            Inst::new(if op == Sub { Op::Mls } else { Op::Mla }, &[to, one, other, addend], Operand::None)
        }
        (And, ..) if let Some(mask) = number.filter(|&mask| mask > 0 && mask & mask.wrapping_add(1) == 0) => {
            match folded_shift(selector, left)
                .filter(|&(_, shift, count)| shift == Shift::Lsr && u32::from(count) + mask.count_ones() <= 32)
            {
                Some((bits, _, count)) => {
                    Inst::new(Op::Ubfx, &[to, selector.reg(bits)], Operand::Field(count, mask.count_ones() as u8))
                }
                None if is_immediate(mask) => Inst::new(Op::And, &[to, selector.reg(left)], Operand::Number(mask)),
                None => Inst::new(Op::Ubfx, &[to, selector.reg(left)], Operand::Field(0, mask.count_ones() as u8)),
            }
        }
        _ if let Some(inst) = data_processing(selector, to, op, left, right) => inst,
        (Mul, ..) => {
            let from = selector.reg(left);
            let near_power = |step: i32| {
                number
                    .map(|factor| factor.wrapping_add(step) as u32)
                    .filter(|power| power.is_power_of_two() && *power > 1)
            };
            match (near_power(0), near_power(-1), near_power(1)) {
                (Some(power), ..) => Inst::new(Op::Mov, &[to], Operand::Shifted(from, Shift::Lsl, power.ilog2() as u8)),
                (_, Some(power), _) => {
                    Inst::new(Op::Add, &[to, from], Operand::Shifted(from, Shift::Lsl, power.ilog2() as u8))
                }
                (.., Some(power)) => {
                    Inst::new(Op::Rsb, &[to, from], Operand::Shifted(from, Shift::Lsl, power.ilog2() as u8))
                }
                _ => Inst::new(Op::Mul, &[to, from, selector.reg(right)], Operand::None),
            }
        }
        (SignedMulHigh | UnsignedMulHigh, ..) => {
            let regs = [selector.temporary(Ty::I32), to, selector.reg(left), selector.reg(right)];
            Inst::new(if op == SignedMulHigh { Op::Smull } else { Op::Umull }, &regs, Operand::None)
        }
        _ => Inst::new(Op::Mov, &[to], shifted(selector, op, left, right)),
    };
    selector.emit(inst);
}

fn shifted(selector: &mut Selector, op: BinaryOp, bits: Value, count: Value) -> Operand {
    let (bits, shift) = (selector.reg(bits), shift_of(op).unwrap_or(Shift::Ror));
    match number_of(selector, count).map(|count| if op == RotateLeft { count.wrapping_neg() } else { count } & 31) {
        Some(0) => plain(bits),
        Some(count) => Operand::Shifted(bits, shift, count as u8),
        None if op == RotateLeft => {
            let (count, opposite) = (selector.reg(count), selector.temporary(Ty::I32));
            selector.emit(Inst::new(Op::Rsb, &[opposite, count], Operand::Number(0)));
            Operand::ShiftedBy(bits, shift, opposite)
        }
        None => Operand::ShiftedBy(bits, shift, selector.reg(count)),
    }
}

/// Adds or subtracts whether one number is below another, as in the upper half of a double word.
fn with_carry(selector: &mut Selector, to: Reg, op: BinaryOp, value: Value, (left, right): (Value, Value)) {
    let (value, cond) = (selector.reg(value), compare(selector, Predicate::UnsignedLt, left, right));
    selector.copy(to, value, Ty::I32);
    selector.emit(Inst::new(if op == Add { Op::Add } else { Op::Sub }, &[to, to], Operand::Number(1)).when(cond));
}

pub fn unary(selector: &mut Selector, value: Value, op: UnaryOp, source: Value) {
    let (to, is_byte) = (selector.result(value), selector.function.ty(source) == Ty::I8);
    let op = match op {
        UnaryOp::SignExtend if memory::load_signed(selector, to, source) => return,
        UnaryOp::SignExtend => {
            if is_byte {
                Op::Sxtb
            } else {
                Op::Sxth
            }
        }
        UnaryOp::ZeroExtend => {
            if is_byte {
                Op::Uxtb
            } else {
                Op::Uxth
            }
        }
        UnaryOp::SwapBytes => Op::Rev,
        UnaryOp::LeadingZeros => Op::Clz,
        UnaryOp::TrailingZeros => Op::Rbit,
        UnaryOp::Not => {
            let bits = operand(selector, source);
            return selector.emit(Inst::new(Op::Mvn, &[to], bits));
        }
        UnaryOp::Neg => Op::Rsb,
        _ => return selector.move_into(to, source),
    };
    let from = selector.reg(source);
    selector.emit(Inst::new(op, &[to, from], if op == Op::Rsb { Operand::Number(0) } else { Operand::None }));
    if op == Op::Rbit {
        selector.emit(Inst::new(Op::Clz, &[to, to], Operand::None));
    }
}

pub fn materialise_test(selector: &mut Selector, value: Value) {
    let cond = test(selector, value);
    let to = selector.result(value);
    selector.emit(Aapcs::load_number(to, 0));
    selector.emit(Aapcs::load_number(to, 1).when(cond));
}

pub fn select(selector: &mut Selector, value: Value, condition: Value, yes: Value, no: Value) {
    if selector.double_word_order(value).is_some() {
        return materialise_test(selector, value);
    }
    let (ty, to) = (selector.function.ty(value), selector.result(value));
    let is_computed = |value| matches!(selector.foldable(value), Some(ir::Inst::Binary(..)));
    let swaps = !is_computed(yes)
        && (is_computed(no)
            || selector.function[no].is_floating()
            || !selector.function[yes].is_floating() && selector.dies_here(yes));
    let (kept, moved) = if swaps { (yes, no) } else { (no, yes) };
    let inst = match selector.foldable(moved) {
        _ if ty.is_float() => {
            Inst::new(float::by_precision(ty, Op::VmovS, Op::VmovD), &[to, selector.reg(moved)], Operand::None)
        }
        Some(ir::Inst::Binary(op, _, left, right))
            if let Some(inst) = data_processing(selector, to, op, left, right) =>
        {
            inst
        }
        _ => Inst::new(Op::Mov, &[to], operand(selector, moved)),
    };
    let cond = non_zero(selector, condition);
    selector.move_into(to, kept);
    selector.emit(inst.when(if swaps { cond.negated() } else { cond }));
}

/// Sets the flags, and gives the condition that holds if `value` is not zero.
pub fn non_zero(selector: &mut Selector, value: Value) -> Cond {
    let inst = match selector.foldable(value) {
        _ if selector.is_repeatable_test(value) => return test(selector, value),
        Some(ir::Inst::Binary(And, _, left, right)) => {
            Inst::new(Op::Tst, &[selector.reg(left)], operand(selector, right))
        }
        _ => Inst::new(Op::Cmp, &[selector.reg(value)], Operand::Number(0)),
    };
    selector.emit(inst);
    Cond::Ne
}

/// The same for a comparison, of words or double words.
fn test(selector: &mut Selector, value: Value) -> Cond {
    if let ir::Inst::Compare(predicate, left, right) = selector.function[value] {
        return if predicate.is_float() {
            float::compare(selector, predicate, left, right)
        } else {
            compare(selector, predicate, left, right)
        };
    }
    let order = selector.double_word_order(value).expect("only comparisons are tests");
    let ([low, high], [other_low, other_high]) =
        (order.left.map(|half| selector.reg(half)), order.right.map(|half| operand(selector, half)));
    let unused = selector.temporary(Ty::I32);
    selector.emit(Inst::new(Op::Cmp, &[low], other_low));
    selector.emit(Inst { sets_flags: true, ..Inst::new(Op::Sbc, &[unused, high], other_high) });
    cond_of(order.predicate)
}

fn compare(selector: &mut Selector, predicate: Predicate, left: Value, right: Value) -> Cond {
    let inst = match (predicate, number_of(selector, right)) {
        (Predicate::Ne, Some(0)) => return non_zero(selector, left),
        (Predicate::Eq, Some(0)) => return non_zero(selector, left).negated(),
        (_, Some(number)) if !is_immediate(number) && is_immediate(number.wrapping_neg()) => {
            Inst::new(Op::Cmn, &[selector.reg(left)], Operand::Number(-number))
        }
        _ => Inst::new(Op::Cmp, &[selector.reg(left)], operand(selector, right)),
    };
    selector.emit(inst);
    cond_of(predicate)
}

pub fn cond_of(predicate: Predicate) -> Cond {
    use Predicate::*;
    match predicate {
        Eq | FloatEq => Cond::Eq,
        Ne | FloatNe => Cond::Ne,
        SignedLt => Cond::Lt,
        SignedGe => Cond::Ge,
        SignedLe => Cond::Le,
        SignedGt => Cond::Gt,
        UnsignedLt => Cond::Cc,
        UnsignedGe => Cond::Cs,
        UnsignedLe | FloatLe => Cond::Ls,
        UnsignedGt => Cond::Hi,
        FloatLt => Cond::Mi,
        Unordered => Cond::Vs,
        Ordered => Cond::Vc,
    }
}
