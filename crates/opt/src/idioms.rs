//! Recognises numbers put together byte by byte: a byte swap, or a wide load in either byte order.

use ir::{Access, BinaryOp, Function, Inst, Ty, UnaryOp, Value};

use crate::pipeline::{Change, Context};

const DEEPEST: u32 = 14;
const FURTHEST_LOAD: usize = 64;

/// Where one byte of a value comes from.
#[derive(Clone, Copy, PartialEq)]
enum Byte {
    Zero,
    /// This byte, from the least significant, of a value.
    Of(Value, usize),
}

type Bytes = [Byte; 8];

pub fn run(function: &mut Function, context: &mut Context) -> Change {
    let is_root = |&value: &Value| {
        matches!(function[value], Inst::Binary(BinaryOp::Or | BinaryOp::Add, ..)) && function.ty(value).is_narrow_int()
    };
    let has_shift = |&value: &Value| {
        let mut found = false;
        function.for_each_operand(value, |operand| {
            found |= matches!(function[operand], Inst::Binary(BinaryOp::ShiftLeft | BinaryOp::Or, ..))
        });
        found
    };
    let roots: Vec<Value> = function.all_insts().filter(is_root).filter(has_shift).collect();
    let mut changed = false;
    // The widest come last, and must be seen while their parts are as written.
    for root in roots.into_iter().rev() {
        let bytes = bytes_of(function, root, DEEPEST, &mut 80);
        let count = bytes.iter().take_while(|&&byte| byte != Byte::Zero).count();
        if count < 2 || !count.is_power_of_two() || bytes[count..].iter().any(|&byte| byte != Byte::Zero) {
            continue;
        }
        let whole = swapped(function, root, &bytes[..count])
            .or_else(|| loaded(function, root, &bytes[..count], context.options.big_endian));
        if let Some(whole) = whole {
            let ty = function.ty(root);
            let whole = function.before(root).resize(whole, ty, UnaryOp::ZeroExtend);
            function.replace(root, whole);
            changed = true;
        }
    }
    if changed {
        function.resolve_all();
    }
    Change::Instructions.when(changed)
}

fn bytes_of(function: &Function, value: Value, depth: u32, budget: &mut u32) -> Bytes {
    let size = function.ty(value).bytes() as usize;
    *budget = budget.saturating_sub(1);
    let known = (depth > 0 && *budget > 0).then(|| rearranged(function, value, depth - 1, budget)).flatten();
    std::array::from_fn(|index| {
        if index >= size { Byte::Zero } else { known.map_or(Byte::Of(value, index), |bytes| bytes[index]) }
    })
}

fn rearranged(function: &Function, value: Value, depth: u32, budget: &mut u32) -> Option<Bytes> {
    let (op, left, right) = match function[value] {
        Inst::Unary(UnaryOp::ZeroExtend | UnaryOp::Truncate, inner) if function.ty(inner).is_narrow_int() => {
            return Some(bytes_of(function, inner, depth, budget));
        }
        Inst::Binary(op, _, left, right) => (op, left, right),
        _ => return None,
    };
    let number = function.as_int(right);
    let places = number
        .filter(|&count| count % 8 == 0 && (0..function.ty(value).bits().into()).contains(&count))
        .map(|count| count as usize / 8);
    let mask = number.map(i64::to_le_bytes).filter(|mask| mask.iter().all(|&byte| byte == 0 || byte == 0xff));
    let mut moved = |from: &dyn Fn(usize) -> Option<usize>| {
        let bytes = bytes_of(function, left, depth, budget);
        Some(std::array::from_fn(|index| from(index).and_then(|from| bytes.get(from).copied()).unwrap_or(Byte::Zero)))
    };
    match (op, places, mask) {
        (BinaryOp::ShiftLeft, Some(places), _) => moved(&|index| index.checked_sub(places)),
        (BinaryOp::UnsignedShiftRight, Some(places), _) => moved(&|index| Some(index + places)),
        (BinaryOp::And, _, Some(mask)) => moved(&|index| (mask[index] != 0).then_some(index)),
        (BinaryOp::Or | BinaryOp::Add, ..) if number.is_none() => {
            let (left, right) = (bytes_of(function, left, depth, budget), bytes_of(function, right, depth, budget));
            let are_apart = left.iter().zip(right).all(|(&one, other)| one == Byte::Zero || other == Byte::Zero);
            are_apart.then(|| {
                std::array::from_fn(|index| if left[index] == Byte::Zero { right[index] } else { left[index] })
            })
        }
        _ => None,
    }
}

fn swapped(function: &mut Function, root: Value, bytes: &[Byte]) -> Option<Value> {
    let (Byte::Of(source, _), ty) = (bytes[0], Ty::int(bytes.len() as u32)) else { return None };
    bytes.iter().rev().enumerate().all(|(index, &byte)| byte == Byte::Of(source, index)).then(|| {
        let mut editor = function.before(root);
        let narrow = editor.resize(source, ty, UnaryOp::ZeroExtend);
        editor.unary(UnaryOp::SwapBytes, ty, narrow)
    })
}

fn loaded(function: &mut Function, root: Value, bytes: &[Byte], big_endian: bool) -> Option<Value> {
    let place = |byte: Byte| {
        let Byte::Of(load, index) = byte else { return None };
        let Inst::Load { address, offset, access } = function[load] else { return None };
        let index = if big_endian { function.ty(load).bytes() as usize - 1 - index } else { index };
        access.is_plain().then_some((load, address, offset + index as i32))
    };
    let places: Vec<_> = bytes.iter().map(|&byte| place(byte)).collect::<Option<_>>()?;
    let (_, address, first) = places[0];
    let step = places[1].2 - first;
    let is_run = step.abs() == 1
        && (0..).zip(&places).all(|(index, &(_, base, offset))| (base, offset) == (address, first + index * step));
    let quiet = std::iter::successors(function.previous(root), |&value| function.previous(value))
        .take_while(|&value| !function[value].has_effect());
    let is_undisturbed =
        |&(load, ..): &(Value, Value, i32)| quiet.clone().take(FURTHEST_LOAD).any(|value| value == load);
    if !is_run || !places.iter().all(is_undisturbed) || bytes.len() as u32 > function.pointer.bytes() {
        return None;
    }
    let (mut editor, ty) = (function.before(root), Ty::int(bytes.len() as u32));
    let whole = editor.load(ty, address, first.min(places[places.len() - 1].2), Access::aligned(1));
    Some(if (step == 1) != big_endian { whole } else { editor.unary(UnaryOp::SwapBytes, ty, whole) })
}
