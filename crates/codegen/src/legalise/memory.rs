//! Block copies and fills, misaligned and atomic accesses, over-aligned variables, and values that must pass through
//! memory.

use base::Routine;
use ir::{Access, AtomicOp, BinaryOp, Editor, Function, Inst, Order, Ty, UnaryOp, Value};
use smallvec::SmallVec;

use super::{Expander, Outcome};
use crate::Options;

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
            let roomy = function.create(Inst::Slot(slot), function.pointer, function.span);
            function.slots[slot] =
                ir::SlotData { size: size + u64::from(align - stack_align), address: roomy, ..function.slots[slot] };
            let mut editor = function.before(start);
            let end = editor.binary_int(BinaryOp::Offset, roomy, (align - 1).into());
            let mask = editor.int(editor.ty(end), -i64::from(align));
            function[address] = Inst::Binary(BinaryOp::And, ir::Wrap::Around, end, mask);
            function.set_span(address, function.span(start));
            function.place_before(address, start);
        }
    }
}

impl Expander<'_> {
    pub(super) fn block_transfer(&mut self, inst: Inst, options: &Options) -> Outcome {
        let most = if options.for_size { INLINE_PIECES_FOR_SIZE } else { INLINE_PIECES };
        let (Inst::Copy { size, how, .. } | Inst::Fill { size, how, .. }) = inst else { return Outcome::Kept };
        let overlaps = (self.can.alignment)(self.can.copy_unit) == 1;
        let unit =
            if overlaps { self.can.copy_unit } else { self.can.copy_unit.min(Ty::int(1 << how.align_log2.min(3))) };
        let small = self.editor.function.as_int(size).filter(|&size| size as u64 <= most * u64::from(unit.bytes()));
        // The routines return an address, and a result in the call's block moves the arguments.
        let result = if self.convention.has_call_block { self.can.word } else { Ty::Void };
        let editor = &mut self.editor;
        match (inst, small.map(|size| pieces(size as u32, unit, overlaps))) {
            (Inst::Copy { to, from, .. }, Some(pieces)) => {
                for group in pieces.chunks(if how.may_overlap { usize::MAX } else { 1 }) {
                    let load = |&(offset, ty): &(u32, Ty)| editor.load(ty, from, offset as i32, how.access_at(offset));
                    let loaded: SmallVec<[Value; 8]> = group.iter().map(load).collect();
                    for (&(offset, _), piece) in group.iter().zip(loaded) {
                        editor.store(to, offset as i32, piece, how.access_at(offset));
                    }
                }
            }
            (Inst::Fill { to, byte, .. }, Some(pieces)) if let Some(byte) = editor.function.as_int(byte) => {
                let mut wide = None;
                for (offset, ty) in pieces {
                    let constant = editor.function.constant(ty, u128::from_ne_bytes([byte as u8; 16]));
                    // One register serves all the vector stores.
                    let piece = match ty.is_vector() {
                        true => *wide.get_or_insert_with(|| editor.unary(UnaryOp::Bitcast, ty, constant)),
                        false => constant,
                    };
                    editor.store(to, offset as i32, piece, how.access_at(offset));
                }
            }
            (Inst::Copy { to, from, .. }, _) => {
                self.call(if how.may_overlap { Routine::Memmove } else { Routine::Memcpy }, &[to, from, size], result);
            }
            (Inst::Fill { to, byte, .. }, _) => {
                let byte = editor.unary(UnaryOp::ZeroExtend, Ty::I32, byte);
                self.call(Routine::Memset, &[to, byte, size], result);
            }
            _ => {}
        }
        Outcome::Removed
    }

    /// A load or store that is atomic or misaligned in a way that no instruction allows.
    pub(super) fn access(&mut self, inst: Inst, loaded: Ty) -> Outcome {
        let (address, offset, stored, access) = match inst {
            Inst::Store { address, offset, value, access } => (address, offset, Some(value), access),
            Inst::Load { address, offset, access } => (address, offset, None, access),
            _ => return Outcome::Kept,
        };
        let (ty, editor) = (stored.map_or(loaded, |value| self.editor.ty(value)), &mut self.editor);
        if access.order() != Order::NotAtomic && ty.is_int() && ty > self.can.word {
            let (address, zero, order) =
                (editor.binary_int(BinaryOp::Offset, address, offset.into()), editor.int(ty, 0), access.order());
            let swap = Inst::CompareSwap { address, expected: zero, new: zero, order };
            let old = editor
                .push(stored.map_or(swap, |value| Inst::Atomic { op: AtomicOp::Exchange, address, value, order }), ty);
            return if stored.is_some() { Outcome::Removed } else { Outcome::Replaced(old) };
        }
        if access.align() >= (self.can.alignment)(ty) {
            return Outcome::Kept;
        }
        let (bits, half) = (Ty::int(ty.bytes()), Ty::int(ty.bytes() / 2));
        let places = if self.can.big_endian { [half.bytes(), 0] } else { [0, half.bytes()] };
        let Some(value) = stored else {
            if ty != bits {
                let whole = editor.load(bits, address, offset, access);
                return Outcome::Replaced(editor.bitcast(whole, ty));
            }
            let [low, high] = places.map(|at| {
                let part = editor.load(half, address, offset + at as i32, access.shifted(at));
                editor.unary(UnaryOp::ZeroExtend, ty, part)
            });
            let high = editor.binary_int(BinaryOp::ShiftLeft, high, half.bits().into());
            return Outcome::Replaced(editor.binary(BinaryOp::Or, high, low));
        };
        if ty != bits {
            let whole = editor.bitcast(value, bits);
            editor.store(address, offset, whole, access);
            return Outcome::Removed;
        }
        for (part, at) in
            [value, editor.binary_int(BinaryOp::UnsignedShiftRight, value, half.bits().into())].into_iter().zip(places)
        {
            let part = editor.unary(UnaryOp::Truncate, half, part);
            editor.store(address, offset + at as i32, part, access.shifted(at));
        }
        Outcome::Removed
    }

    fn load_and_store(&mut self, inst: Inst, ty: Ty) -> Option<Value> {
        let (Inst::Atomic { address, .. } | Inst::CompareSwap { address, .. }) = inst else { return None };
        let (editor, access) = (&mut self.editor, Access::aligned(ty.bytes()).with_volatile(true));
        let old = editor.load(ty, address, 0, access);
        let new = match inst {
            Inst::Atomic { op: AtomicOp::Exchange, value, .. } => value,
            Inst::Atomic { value, .. } => editor.binary(BinaryOp::Add, old, value),
            Inst::CompareSwap { expected, new, .. } => {
                let is_expected = editor.compare(ir::Predicate::Eq, Ty::I32, old, expected);
                editor.select(is_expected, new, old)
            }
            _ => return None,
        };
        editor.store(address, 0, new, access);
        Some(old)
    }

    pub(super) fn atomic(&mut self, inst: Inst, ty: Ty) -> Option<Value> {
        let (first, operands): (_, SmallVec<[Value; 3]>) = match inst {
            _ if self.can.atomic_types.contains(&ty) => return None,
            _ if self.can.is_never_interrupted => return self.load_and_store(inst, ty),
            Inst::Atomic { op: AtomicOp::Exchange, address, value, .. } => {
                (Routine::Exchange1, [address, value][..].into())
            }
            Inst::Atomic { address, value, .. } => (Routine::FetchAdd1, [address, value][..].into()),
            Inst::CompareSwap { address, expected, new, .. } => {
                (Routine::CompareSwap1, [address, expected, new].into())
            }
            _ => return None,
        };
        let widen =
            |&operand: &Value| self.editor.resize(operand, self.editor.ty(operand).max(Ty::I32), UnaryOp::ZeroExtend);
        let arguments: SmallVec<[Value; 3]> = operands.iter().map(widen).collect();
        let old = self.call(Routine::ALL[first as usize + ty.bytes().ilog2() as usize], &arguments, ty.max(Ty::I32));
        Some(self.editor.resize(old, ty, UnaryOp::ZeroExtend))
    }
}

/// Covers `size` bytes with the widest pieces. If allowed, the last overlaps the one before.
fn pieces(size: u32, unit: Ty, overlaps: bool) -> SmallVec<[(u32, Ty); 12]> {
    let of_size = |bytes: u32| if bytes >= unit.bytes() { unit } else { Ty::int(bytes) };
    let mut pieces = SmallVec::new();
    let mut done = 0;
    while done < size {
        let (left, covering) = (size - done, (size - done).next_power_of_two());
        let ty = of_size(if covering <= size && overlaps { covering } else { 1 << left.ilog2() });
        pieces.push((done.min(size - ty.bytes()), ty));
        done += ty.bytes();
    }
    pieces
}

/// An access to a slot that legalising has made.
pub fn scratch_access() -> Access {
    Access::aligned(8)
}

/// The address of a copy of `value`.
pub fn spilled(editor: &mut Editor, value: Value) -> Value {
    let slot = editor.slot(editor.ty(value).bytes().next_multiple_of(8).into(), 8);
    editor.store(slot, 0, value, scratch_access());
    slot
}

/// Gives a load that replaces a phi whose type has no registers.
pub fn demote_phi(function: &mut Function, phi: Value) -> Value {
    let (Inst::Phi(list), Some(block)) = (function[phi], function.block_of(phi)) else { return phi };
    let slot = function.before(phi).slot(16, 8);
    for index in 0..list.len() {
        let ir::Incoming { block, value } = function[list][index];
        let end = function.terminator(block);
        function.before(end).store(slot, 0, value, scratch_access());
    }
    let (start, ty) = (function.body_start(block), function.ty(phi));
    function.before(start).load(ty, slot, 0, scratch_access())
}
