//! Block copies and fills, over-aligned variables, and values that must pass through memory.

use base::Routine;
use ir::{Access, BinaryOp, Editor, Function, Inst, Ty, UnaryOp, Value};
use smallvec::SmallVec;

use crate::{Capabilities, Options};

/// The most loads or stores that a block copy or fill becomes.
const INLINE_PIECES: u64 = 10;
const INLINE_PIECES_FOR_SIZE: u64 = 3;

/// Gives a variable that needs more alignment than the stack has some extra room, and rounds its address up.
#[inline]
pub fn align_slots(function: &mut Function, stack_align: u32) {
    for slot in function.slots.keys() {
        let ir::SlotData { size, align, address, .. } = function.slots[slot];
        if align > stack_align {
            let start = function.body_start(function.entry());
            let mut editor = function.before(start);
            let roomy = editor.slot(size + u64::from(align - stack_align), stack_align);
            let end = editor.binary_int(BinaryOp::Offset, roomy, (align - 1).into());
            let mask = editor.int(editor.ty(end), -i64::from(align));
            function[address] = Inst::Binary(BinaryOp::And, ir::Wrap::Around, end, mask);
            function.place_before(address, start);
        }
    }
}

pub fn expand_block(function: &mut Function, value: Value, capabilities: &Capabilities, options: &Options) {
    let most = if options.for_size { INLINE_PIECES_FOR_SIZE } else { INLINE_PIECES };
    let inst = function[value];
    let (Inst::Copy { size, .. } | Inst::Fill { size, .. }) = inst else { return };
    let small = function.as_int(size).filter(|&size| size as u64 <= most * u64::from(capabilities.copy_unit.bytes()));
    let pieces = small.map(|size| pieces(size as u32, capabilities.copy_unit));
    let mut editor = function.before(value);
    match (inst, pieces) {
        (Inst::Copy { to, from, how, .. }, Some(pieces)) => {
            for group in pieces.chunks(if how.may_overlap { usize::MAX } else { 1 }) {
                let load = |&(offset, ty): &(u32, Ty)| editor.load(ty, from, offset as i32, how.access_at(offset));
                let loaded: SmallVec<[Value; 8]> = group.iter().map(load).collect();
                for (&(offset, _), piece) in group.iter().zip(loaded) {
                    editor.store(to, offset as i32, piece, how.access_at(offset));
                }
            }
        }
        (Inst::Fill { to, byte, how, .. }, Some(pieces)) if editor.function.as_int(byte).is_some() => {
            let bits = u128::from_ne_bytes([editor.function.as_int(byte).unwrap_or(0) as u8; 16]);
            let mut wide = None;
            for (offset, ty) in pieces {
                let constant = editor.function.constant(ty, bits);
                // One register serves all the vector stores.
                let piece = match ty.is_vector() {
                    true => *wide.get_or_insert_with(|| editor.unary(UnaryOp::Bitcast, ty, constant)),
                    false => constant,
                };
                editor.store(to, offset as i32, piece, how.access_at(offset));
            }
        }
        (Inst::Copy { to, from, how, .. }, _) => {
            let routine = if how.may_overlap { Routine::Memmove } else { Routine::Memcpy };
            editor.call_routine(routine, &[to, from, size], Ty::Void);
        }
        (Inst::Fill { to, byte, .. }, _) => {
            let byte = editor.unary(UnaryOp::ZeroExtend, Ty::I32, byte);
            editor.call_routine(Routine::Memset, &[to, byte, size], Ty::Void);
        }
        _ => {}
    }
    function.unlink(value);
}

/// Covers `size` bytes with the widest pieces. The last may overlap the one before.
fn pieces(size: u32, unit: Ty) -> SmallVec<[(u32, Ty); 12]> {
    let of_size = |bytes: u32| if bytes >= unit.bytes() { unit } else { Ty::int(bytes) };
    let mut pieces = SmallVec::new();
    let mut done = 0;
    while done < size {
        let (left, covering) = (size - done, (size - done).next_power_of_two());
        let ty = of_size(if covering <= size { covering } else { 1 << left.ilog2() });
        pieces.push((done.min(size - ty.bytes()), ty));
        done += ty.bytes();
    }
    pieces
}

/// Chooses between values too wide for a conditional move by choosing between their addresses.
pub fn expand_select(function: &mut Function, value: Value) -> Option<Value> {
    let (Inst::Select(test, yes, no), ty) = (function[value], function.ty(value)) else { return None };
    if ty < Ty::F80 {
        return None;
    }
    let mut editor = function.before(value);
    let [yes, no] = [yes, no].map(|choice| spilled(&mut editor, choice));
    let address = editor.select(test, yes, no);
    Some(editor.load(ty, address, 0, Access::aligned(16)))
}

/// The address of a copy of `value`, which is at most 16 bytes long.
pub fn spilled(editor: &mut Editor, value: Value) -> Value {
    let slot = editor.slot(16, 16);
    editor.store(slot, 0, value, Access::aligned(16));
    slot
}

/// Gives a load that replaces a phi whose type has no registers.
pub fn demote_phi(function: &mut Function, phi: Value) -> Value {
    let (Inst::Phi(list), Some(block)) = (function[phi], function.block_of(phi)) else { return phi };
    let slot = function.before(phi).slot(16, 16);
    for index in 0..list.len() {
        let ir::Incoming { block, value } = function[list][index];
        let end = function.terminator(block);
        function.before(end).store(slot, 0, value, Access::aligned(16));
    }
    let (start, ty) = (function.body_start(block), function.ty(phi));
    function.before(start).load(ty, slot, 0, Access::aligned(16))
}
