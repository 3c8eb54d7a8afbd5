//! Runs of shifts, masks and extensions. However long, such a run is one shift and one mask.

use asm::Reg;
use ir::{BinaryOp, Ty, UnaryOp, Value};

use super::Selector;
use super::extension::has_zeros_above;
use super::integer::register;
use crate::inst::*;
use crate::table::Op;

const LONGEST_RUN: u32 = 8;

/// `source << shift & mask`, where a negative shift goes right. The mask covers no stray bit of the source.
#[derive(Clone, Copy)]
struct Field {
    source: Value,
    shift: i32,
    mask: u64,
}

fn shifted(bits: u64, shift: i32) -> u64 {
    if shift < 0 { bits.unbounded_shr(shift.unsigned_abs()) } else { bits.unbounded_shl(shift as u32) }
}

impl Field {
    fn whole(selector: &Selector, source: Value) -> Field {
        Field { source, shift: 0, mask: selector.function.ty(source).mask() }
    }

    /// An operand is taken apart only if that saves computing it.
    fn of_operand(selector: &Selector, value: Value, depth: u32) -> Field {
        let is_conversion = matches!(selector.function[value], ir::Inst::Unary(..)) && !selector.is_wanted(value);
        let may_vanish = depth < LONGEST_RUN && (is_conversion || selector.foldable(value).is_some());
        may_vanish
            .then(|| Field::of(selector, value, depth + 1))
            .flatten()
            .unwrap_or_else(|| Field::whole(selector, value))
    }

    fn of(selector: &Selector, value: Value, depth: u32) -> Option<Field> {
        use BinaryOp::*;
        let (function, ty) = (selector.function, selector.function.ty(value));
        let not_negative = |operand| {
            let field = Field::of_operand(selector, operand, depth);
            (field.mask >> (function.ty(operand).bits() - 1) == 0).then_some(field)
        };
        let (field, shift, mask) = match function[value] {
            ir::Inst::Unary(UnaryOp::Truncate | UnaryOp::ZeroExtend, operand) => {
                (Field::of_operand(selector, operand, depth), 0, !0)
            }
            ir::Inst::Unary(UnaryOp::SignExtend, operand) => (not_negative(operand)?, 0, !0),
            ir::Inst::Binary(op, _, left, right) => match (op, function.as_int(right)?) {
                (And, mask) => (Field::of_operand(selector, left, depth), 0, mask as u64),
                (ShiftLeft, count @ 0..64) => (Field::of_operand(selector, left, depth), count as i32, !0),
                (UnsignedShiftRight, count @ 0..64) => (Field::of_operand(selector, left, depth), -count as i32, !0),
                (SignedShiftRight, count @ 0..64) => (not_negative(left)?, -count as i32, !0),
                _ => return None,
            },
            _ => return None,
        };
        Some(Field { shift: field.shift + shift, mask: shifted(field.mask, shift) & mask & ty.mask(), ..field })
    }
}

/// Selects a whole word, or a narrow value with zeros above it, if it is such a run. Returns whether it was.
pub fn select(selector: &mut Selector, value: Value) -> bool {
    let is_exact = selector.function.ty(value) == Ty::I64 || has_zeros_above(selector, value);
    let Some(field) = is_exact.then(|| Field::of(selector, value, 0)).flatten().filter(|field| field.mask != 0) else {
        return false;
    };
    let Field { source, shift, mask } = field;
    let is_whole_load = matches!(selector.foldable(source), Some(ir::Inst::Load { .. }))
        && selector.function[value] == ir::Inst::Unary(UnaryOp::ZeroExtend, source);
    if is_whole_load || selector.function[source].is_floating() {
        return false;
    }
    let held = if has_zeros_above(selector, source) { selector.function.ty(source).mask() } else { !0 };
    let (from, to) = (register(selector, source), selector.result(value));
    let (above, below) = (mask.leading_zeros() as i32, mask.trailing_zeros() as i32);
    let is_one_stretch = mask.count_ones() as i32 == 64 - above - below;
    let mask_is_cheap = mask <= 0xffff || selector.is_in_loop();
    if shifted(held, shift) == mask {
        shift_by(selector, from, &[shift], to);
    } else if is_one_stretch && below == 0 && (shift != 0 || !mask_is_cheap) {
        shift_by(selector, from, &[shift + above, -above], to);
    } else if is_one_stretch && (above == 0 || !mask_is_cheap) {
        shift_by(selector, from, &[shift + above, -above - below, below], to);
    } else {
        let (mask, moved) = (selector.number(mask as i64), if shift == 0 { from } else { selector.temporary(Ty::I64) });
        if shift != 0 {
            shift_by(selector, from, &[shift], moved);
        }
        selector.emit(Inst::new(Op::And, [mask, moved, to]));
    }
    true
}

fn shift_by(selector: &mut Selector, from: Reg, shifts: &[i32], to: Reg) {
    let mut source = from;
    for &shift in shifts.iter().filter(|&&shift| shift != 0) {
        selector.emit(Inst::with_number(if shift < 0 { Op::Shr } else { Op::Shl }, shift.abs().into(), source, to));
        source = to;
    }
    if source == from {
        selector.copy(to, from, Ty::I64);
    }
}
