//! Keeps local variables, and the members of local structures and arrays, in SSA values instead of memory.
//!
//! A slot qualifies if its address is used only to load, store, copy or fill at constant offsets. Block copies are
//! first cut into loads and stores along the lines of the other accesses. Then each group of overlapping accesses
//! becomes one variable; where they differ in size, as in a union, it is an integer that they shift and mask.

use cranelift_entity::EntityRef;
use ir::{BinaryOp, CallFlags, Editor, Function, Inst, Pass, Slot, Ty, UnaryOp, Value};
use smallvec::SmallVec;

use crate::pipeline::{Change, Context};
use crate::ssa;

/// The largest block copy that is cut up, and into how many pieces at most.
const LARGEST_TRANSFER: i64 = 256;
const MOST_PIECES: usize = 24;

/// With so many variables live at once, most would be spilled anyway, and the time would grow with their square.
const LIVE_BLOCKS_PER_VALUE: usize = 4;

/// A load or store of a slot; or a block transfer or call that copies it, whose type is `Void`.
#[derive(Clone, Copy)]
struct Use {
    inst: Value,
    slot: Slot,
    start: u32,
    end: u32,
    ty: Ty,
}

pub fn run(function: &mut Function, context: &mut Context) -> Change {
    if function.slots.is_empty() {
        return Change::None;
    }
    let mut uses = collect(function);
    if copy_arguments(function, &uses) {
        uses = collect(function);
    }
    let has_transfers = uses.iter().any(|it| it.ty == Ty::Void && !matches!(function[it.inst], Inst::Call(_)));
    if has_transfers {
        cut_transfers(function, &uses, context.options.has_vectors);
        uses = collect(function);
    }
    let mut builder = ssa::Builder::new(function);
    let mut promoted = has_transfers;
    let budget = LIVE_BLOCKS_PER_VALUE * function.value_count() + (1 << 18);
    for uses in uses.chunk_by(|a, b| a.slot == b.slot) {
        if builder.blocks_visited > budget && is_sparse(function, &context.graph.cfg, uses) {
            continue;
        }
        let Some(parts) = partition(uses, function.pointer) else { continue };
        for part in &parts {
            let within = uses.iter().filter(|it| (part.start..part.end).contains(&it.start));
            promote(function, context, &mut builder, part, within);
        }
        promoted = true;
    }
    if promoted {
        function.resolve_all();
    }
    Change::Instructions.when(promoted)
}

/// Whether a variable lives through many blocks for each use.
fn is_sparse(function: &Function, cfg: &ir::Cfg, uses: &[Use]) -> bool {
    let ranks = || uses.iter().filter_map(|it| function.block_of(it.inst)).map(|block| cfg.rank(block));
    ranks().max().zip(ranks().min()).is_some_and(|(last, first)| last - first > 16 * uses.len())
}

#[inline]
fn slot_at(function: &Function, mut address: Value) -> Option<(Slot, i64)> {
    let mut offset = 0i64;
    loop {
        match function[address] {
            Inst::Slot(slot) => return Some((slot, offset)),
            Inst::Binary(BinaryOp::Offset, _, base, step) => {
                (address, offset) = (base, offset.checked_add(function.as_int(step)?)?)
            }
            _ => return None,
        }
    }
}

/// The uses of the slots that qualify, by slot and then in the order of the instructions.
fn collect(function: &Function) -> Vec<Use> {
    let mut uses = Vec::with_capacity(function.value_count() / 2);
    let mut is_pinned = vec![false; function.slots.len()];
    for inst in function.all_insts() {
        let mut access = |address: Value, offset: i32, size: Option<i64>, ty: Ty| {
            let Some((slot, start)) = slot_at(function, address) else { return };
            let start = start.saturating_add(offset.into());
            let limit = function.slots[slot].size.min(u32::MAX.into()) as i64;
            match size.map(|size| start.saturating_add(size)).filter(|&end| start >= 0 && start <= end && end <= limit)
            {
                Some(end) => uses.push(Use { inst, slot, start: start as u32, end: end as u32, ty }),
                None => is_pinned[slot.index()] = true,
            }
        };
        let small = |size: Value, volatile: bool| {
            function.as_int(size).filter(|size| (0..=LARGEST_TRANSFER).contains(size) && !volatile)
        };
        match function[inst] {
            Inst::Load { address, offset, access: how } => {
                access(address, offset, how.is_plain().then(|| function.ty(inst).bytes().into()), function.ty(inst))
            }
            Inst::Store { address, offset, value, access: how } => {
                access(address, offset, how.is_plain().then(|| function.ty(value).bytes().into()), function.ty(value));
                access(value, 0, None, Ty::Void);
            }
            Inst::Copy { to, from, size, how } => {
                [to, from].into_iter().for_each(|address| access(address, 0, small(size, how.volatile), Ty::Void));
                access(size, 0, None, Ty::Void);
            }
            Inst::Fill { to, byte, size, how } => {
                access(to, 0, small(size, how.volatile || function.as_int(byte).is_none()), Ty::Void);
                access(size, 0, None, Ty::Void);
            }
            Inst::Binary(BinaryOp::Offset, _, _, step) if function.as_int(step).is_some() => {}
            Inst::Call(call) if call.flags.has(CallFlags::RETURNS_TWICE) => return Vec::new(),
            Inst::Call(call) => {
                access(call.callee, 0, None, Ty::Void);
                for argument in &function[call.arguments] {
                    let copied = if let Pass::Copy { size, .. } = argument.pass { Some(i64::from(size)) } else { None };
                    access(argument.value, 0, copied.filter(|&size| size <= LARGEST_TRANSFER), Ty::Void);
                }
            }
            _ => function.for_each_operand(inst, |operand| access(operand, 0, None, Ty::Void)),
        }
    }
    uses.retain(|it| !is_pinned[it.slot.index()]);
    sorted_by_slot(&uses, function.slots.len())
}

/// Where a variable that is otherwise only loaded and stored is passed by value, passes a copy made on the spot.
fn copy_arguments(function: &mut Function, uses: &[Use]) -> bool {
    let mut copied = false;
    for uses in uses.chunk_by(|a, b| a.slot == b.slot).filter(|uses| uses.iter().any(|it| it.ty != Ty::Void)) {
        let is_read = uses.iter().any(|it| matches!(function[it.inst], Inst::Load { .. }));
        for it in uses.iter().filter(|_| is_read) {
            let Inst::Call(call) = function[it.inst] else { continue };
            for index in 0..call.arguments.len() {
                let ir::Argument { value: from, pass } = function[call.arguments][index];
                if let (Pass::Copy { size, align_log2 }, true) =
                    (pass, slot_at(function, from).is_some_and(|(slot, _)| slot == it.slot))
                {
                    let mut editor = function.before(it.inst);
                    let (to, size) =
                        (editor.slot(size.into(), 1 << align_log2), editor.int(editor.ty(from), size.into()));
                    editor.push(Inst::Copy { to, from, size, how: ir::Transfer::aligned(1) }, Ty::Void);
                    (function[call.arguments][index].value, copied) = (to, true);
                }
            }
        }
    }
    copied
}

fn sorted_by_slot(uses: &[Use], slot_count: usize) -> Vec<Use> {
    let mut starts = vec![0; slot_count + 1];
    uses.iter().for_each(|it| starts[it.slot.index() + 1] += 1);
    (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
    let mut sorted = uses.to_vec();
    for it in uses {
        sorted[starts[it.slot.index()]] = *it;
        starts[it.slot.index()] += 1;
    }
    sorted
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Part {
    start: u32,
    end: u32,
    ty: Ty,
}

/// Groups overlapping accesses. `None` if some group fits no type.
fn partition(uses: &[Use], word: Ty) -> Option<SmallVec<[Part; 8]>> {
    let mut shapes: SmallVec<[Part; 8]> = SmallVec::new();
    for &Use { start, end, ty, .. } in uses {
        if let Err(place) = shapes.binary_search(&Part { start, end, ty }) {
            shapes.insert(place, Part { start, end, ty });
        }
        if ty == Ty::Void || shapes.len() > 4 * MOST_PIECES {
            return None;
        }
    }
    let mut parts: SmallVec<[Part; 8]> = SmallVec::new();
    for shape in shapes {
        match parts.last_mut().filter(|last| shape.start < last.end) {
            None => parts.push(shape),
            Some(last) if (last.start, last.end) == (shape.start, shape.end) => last.ty = last.ty.max(shape.ty),
            Some(last) => {
                last.end = last.end.max(shape.end);
                last.ty =
                    Ty::int(Some((last.end - last.start).next_power_of_two()).filter(|&size| size <= word.bytes())?);
            }
        }
    }
    Some(parts)
}

fn cut_transfers(function: &mut Function, uses: &[Use], has_vectors: bool) {
    // By slot: the shapes of its accesses so far.
    let mut shapes: Vec<SmallVec<[Part; 4]>> = vec![SmallVec::new(); function.slots.len()];
    for &Use { slot, start, end, ty, .. } in uses {
        if shapes[slot.index()].len() <= 4 * MOST_PIECES && !shapes[slot.index()].contains(&Part { start, end, ty }) {
            shapes[slot.index()].push(Part { start, end, ty });
        }
    }
    let mut transfers: Vec<Value> = uses.iter().filter(|it| it.ty == Ty::Void).map(|it| it.inst).collect();
    transfers.sort_unstable();
    transfers.dedup();
    for transfer in transfers {
        let (to, from, size, how) = match function[transfer] {
            Inst::Copy { to, from, size, how } => (to, from, size, how),
            Inst::Fill { to, size, how, .. } => (to, to, size, how),
            _ => continue,
        };
        let size = function.as_int(size).unwrap_or(0);
        let sides = [to, from].map(|address| slot_at(function, address));
        let known = sides.iter().flatten().flat_map(|&(slot, offset)| {
            shapes[slot.index()]
                .iter()
                .map(move |shape| (i64::from(shape.start) - offset, i64::from(shape.end) - offset, shape.ty))
        });
        let Some(pieces) = pieces(known.collect(), size, function.pointer, has_vectors) else { continue };
        let inst = function[transfer];
        let mut editor = function.before(transfer);
        let contents: SmallVec<[Value; 8]> = (pieces.iter())
            .map(|piece| match inst {
                Inst::Fill { byte, .. } => {
                    let bits = u128::from_ne_bytes([editor.function.as_int(byte).unwrap_or(0) as u8; 16]);
                    editor.function.constant(piece.ty, bits >> (128 - piece.ty.bits()))
                }
                _ => editor.load(piece.ty, from, piece.start as i32, how.access_at(piece.start)),
            })
            .collect();
        for (piece, value) in pieces.iter().zip(contents) {
            editor.store(to, piece.start as i32, value, how.access_at(piece.start));
            for &(slot, offset) in sides.iter().flatten() {
                let shape = Part { start: piece.start + offset as u32, end: piece.end + offset as u32, ty: piece.ty };
                if !shapes[slot.index()].contains(&shape) {
                    shapes[slot.index()].push(shape);
                }
            }
        }
        function.unlink(transfer);
    }
}

/// Covers `0..size` with pieces that straddle no edge of the `known` accesses, unless a wider one does.
fn pieces(known: Vec<(i64, i64, Ty)>, size: i64, word: Ty, has_vectors: bool) -> Option<SmallVec<[Part; 8]>> {
    let mut pieces: SmallVec<[Part; 8]> = SmallVec::new();
    let is_bulk = known.iter().all(|shape| shape.2 == Ty::Void);
    let mut at = 0;
    while at < size {
        let exact = known
            .iter()
            .filter(|&&(start, end, ty)| start == at && end <= size && ty != Ty::Void)
            .max_by_key(|shape| (shape.1, shape.2));
        let ty = exact.map(|shape| shape.2).unwrap_or_else(|| {
            let edge =
                known.iter().flat_map(|&(start, end, _)| [start, end]).filter(|&edge| edge > at).fold(size, i64::min);
            let aligned = 1 << (at | i64::from(word.bytes())).trailing_zeros();
            if is_bulk && has_vectors && size == 16 && edge - at == 16 {
                Ty::I8x16
            } else {
                Ty::int(1 << (edge - at).min(aligned).ilog2())
            }
        });
        pieces.push(Part { start: at as u32, end: at as u32 + ty.bytes(), ty });
        at += i64::from(ty.bytes());
    }
    (pieces.len() <= if is_bulk { 4 } else { MOST_PIECES }).then_some(pieces)
}

fn promote<'a>(
    function: &mut Function,
    context: &Context,
    builder: &mut ssa::Builder,
    part: &Part,
    uses: impl Iterator<Item = &'a Use>,
) {
    builder.next_variable();
    // Reads of the value on entry to a block: each stands in for it until it is known.
    let mut exposed: SmallVec<[(Value, ir::Block); 16]> = SmallVec::new();
    let mut span = function.span;
    for it in uses {
        let block = function.block_of(it.inst).expect("a use is in a block");
        span = function.span(it.inst);
        let is_whole = it.ty.bytes() == part.ty.bytes();
        let known = builder.defined_in(block);
        if let (Inst::Load { .. }, None, true) = (function[it.inst], known, it.ty == part.ty) {
            builder.require(block);
            exposed.push((it.inst, block));
            continue;
        }
        let mut current = |function: &mut Function| {
            known.unwrap_or_else(|| {
                builder.require(block);
                exposed.push((function.create(Inst::Undefined, part.ty, span), block));
                exposed[exposed.len() - 1].0
            })
        };
        let shift = 8 * if context.options.big_endian { part.end - it.end } else { it.start - part.start };
        if let Inst::Store { value, .. } = function[it.inst] {
            let old = (!is_whole).then(|| current(function));
            let new = insert(&mut function.before(it.inst), old, value, part.ty, shift);
            builder.define(block, new);
            function.unlink(it.inst);
        } else {
            let whole = current(function);
            let value = extract(&mut function.before(it.inst), whole, it.ty, shift);
            function.replace(it.inst, value);
        }
    }
    if !exposed.is_empty() {
        builder.solve(function, &context.graph.cfg, part.ty, span);
        for (read, block) in exposed {
            // Only `x = x` in a loop leads a read back to itself.
            let value = Some(builder.on_entry(block)).filter(|&value| function.resolve(value) != read);
            let value = value.unwrap_or_else(|| function.undefined(part.ty));
            function.replace(read, value);
        }
    }
}

fn extract(editor: &mut Editor, whole: Value, ty: Ty, shift: u32) -> Value {
    if editor.ty(whole).bytes() == ty.bytes() {
        return editor.bitcast(whole, ty);
    }
    let shifted = editor.binary_int(BinaryOp::UnsignedShiftRight, whole, shift.into());
    let bits = editor.unary(UnaryOp::Truncate, Ty::int(ty.bytes()), shifted);
    editor.bitcast(bits, ty)
}

/// `old` with `value` in it, as a `ty`; or just `value`, if it covers all.
fn insert(editor: &mut Editor, old: Option<Value>, value: Value, ty: Ty, shift: u32) -> Value {
    let Some(old) = old else { return editor.bitcast(value, ty) };
    let bits = editor.bitcast(value, Ty::int(editor.ty(value).bytes()));
    let wide = editor.unary(UnaryOp::ZeroExtend, ty, bits);
    let placed = editor.binary_int(BinaryOp::ShiftLeft, wide, shift.into());
    let kept = editor.binary_int(BinaryOp::And, old, !(editor.ty(bits).mask() << shift) as i64);
    editor.binary(BinaryOp::Or, kept, placed)
}
