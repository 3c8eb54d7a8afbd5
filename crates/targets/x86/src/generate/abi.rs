//! Aggregates and variadic arguments in the System V ABIs: for AMD64, sections 3.2.3 and 3.5.7.

use codegen::{FrameSlot, Target};
use ir::abi::{Abi, Passing, Piece, Shape, next_on_stack};
use ir::{Access, BinaryOp, Builder, Hint, Incoming, Predicate, Ty, UnaryOp, Value};
use smallvec::smallvec;

use super::address::{self, in_frame};
use super::{I386, Model, Selector, X86_64, memory};
use crate::inst::*;
use crate::table::Op;

/// The members of a `va_list`. The first two are offsets into the save area, by register class.
const NEXT_REGISTER: [i32; 2] = [0, 4];
const NEXT_ON_STACK: i32 = 8;
const SAVE_AREA: i32 = 16;

/// By class: where its registers start in the save area, how far apart they are, and where they end.
const SAVED: [(i32, i32, i32); 2] = [(0, 8, 48), (48, 16, 176)];

/// The class of eight bytes of an aggregate.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Empty,
    Integer,
    Sse,
    SseUp,
    X87,
    X87Up,
    Memory,
}

impl Kind {
    fn merged(self, other: Kind) -> Kind {
        use Kind::*;
        match (self, other) {
            _ if self == other => self,
            (Empty, only) | (only, Empty) => only,
            (Memory, _) | (_, Memory) => Memory,
            (Integer, _) | (_, Integer) => Integer,
            (X87 | X87Up, _) | (_, X87 | X87Up) => Memory,
            _ => Sse,
        }
    }
}

fn classify(shape: &Shape, is_result: bool) -> Passing {
    use Kind::*;
    let whole = |ty| Passing::Pieces(smallvec![Piece { offset: 0, ty }]);
    if is_result && shape.is_complex && shape.scalars.iter().any(|scalar| scalar.ty == Ty::F80) {
        return Passing::Pieces(shape.scalars.into());
    }
    if shape.size > 16 || shape.scalars.iter().any(|scalar| scalar.offset % scalar.ty.bytes().next_power_of_two() != 0)
    {
        return Passing::Memory;
    }
    let mut kinds = [Empty; 2];
    for &Piece { offset, ty } in shape.scalars {
        let parts: &[Kind] = match ty {
            Ty::I128 => &[Integer, Integer],
            Ty::F32 | Ty::F64 => &[Sse],
            Ty::F80 => &[X87, X87Up],
            _ if ty.is_int() => &[Integer],
            _ => &[Sse, SseUp],
        };
        kinds[offset as usize / 8..].iter_mut().zip(parts).for_each(|(kind, &part)| *kind = kind.merged(part));
    }
    match kinds {
        [X87, X87Up] if is_result => whole(Ty::F80),
        [Memory | X87, _] | [_, Memory | X87Up] => Passing::Memory,
        [Sse, SseUp] => whole(shape.scalars.iter().map(|scalar| scalar.ty).max().unwrap_or(Ty::F128)),
        _ => {
            let pieces = [0, 8].into_iter().zip(kinds).filter(|&(_, kind)| kind != Empty).map(|(offset, kind)| {
                let is_short = shape.size - u64::from(offset) <= 4;
                let types = if kind == Integer { [Ty::I64, Ty::I32] } else { [Ty::F64, Ty::F32] };
                Piece { offset, ty: types[usize::from(is_short)] }
            });
            Passing::Pieces(pieces.collect())
        }
    }
}

impl Abi for X86_64 {
    fn argument(&self, shape: &Shape) -> Passing {
        classify(shape, false)
    }

    fn result(&self, shape: &Shape) -> Passing {
        classify(shape, true)
    }

    fn va_arg(&self, builder: &mut Builder, list: Value, shape: &Shape) -> Value {
        let pieces = match classify(shape, false) {
            Passing::Pieces(pieces) if pieces.is_empty() => return list,
            Passing::Pieces(pieces) => pieces,
            Passing::Memory => return next_on_stack(builder, (list, NEXT_ON_STACK), shape.size, shape.align),
        };
        let (stack, done) = (builder.new_block(), builder.new_block());
        for (class, (_, step, end)) in SAVED.into_iter().enumerate() {
            let needed = pieces.iter().filter(|piece| class_of(piece) == class).count() as i32;
            if needed > 0 {
                let used = builder.load(Ty::I32, list, NEXT_REGISTER[class], Access::aligned(4));
                let last = builder.int(Ty::I32, (end - needed * step).into());
                let (fits, next) = (builder.compare(Predicate::UnsignedLe, Ty::I32, used, last), builder.new_block());
                builder.branch(fits, next, stack, Hint::None);
                builder.enter(next);
            }
        }
        let in_registers = Incoming { value: next_in_registers(builder, list, shape, &pieces), block: builder.block() };
        builder.jump(done);
        builder.enter(stack);
        let on_stack =
            Incoming { value: next_on_stack(builder, (list, NEXT_ON_STACK), shape.size, shape.align), block: stack };
        builder.enter(done);
        builder.phi(Ty::I64, &[in_registers, on_stack])
    }

    fn prepare_asm(&self, asm: &mut ir::Asm, label_count: usize) -> Result<(), String> {
        super::asm_rewrite::rewrite(asm)?;
        codegen::check_asm::<X86_64>(asm, label_count)
    }

    fn asm_needs_memory(&self, constraint: &str) -> bool {
        super::asm_rewrite::is_x87(constraint) || codegen::needs_memory::<X86_64>(constraint)
    }
}

fn class_of(piece: &Piece) -> usize {
    usize::from(!piece.ty.is_int())
}

fn next_in_registers(builder: &mut Builder, list: Value, shape: &Shape, pieces: &[Piece]) -> Value {
    let word = Access::aligned(8);
    let area = builder.load(Ty::I64, list, SAVE_AREA, word);
    let gathered = (pieces.len() > 1 || shape.align > 8).then(|| builder.slot(16, 16));
    let mut address = area;
    for piece in pieces {
        let class = class_of(piece);
        let used = builder.load(Ty::I32, list, NEXT_REGISTER[class], Access::aligned(4));
        let (next, wide) = (
            builder.binary_int(BinaryOp::Add, used, SAVED[class].1.into()),
            builder.unary(UnaryOp::ZeroExtend, Ty::I64, used),
        );
        builder.store(list, NEXT_REGISTER[class], next, Access::aligned(4));
        address = builder.binary(BinaryOp::Offset, area, wide);
        if let Some(gathered) = gathered {
            let contents = builder.load(piece.ty, address, 0, word);
            builder.store(gathered, piece.offset as i32, contents, word);
        }
    }
    gathered.unwrap_or(address)
}

impl Abi for I386 {
    fn argument(&self, shape: &Shape) -> Passing {
        if shape.size <= 8 { Passing::in_words(shape) } else { Passing::Memory }
    }

    fn result(&self, shape: &Shape) -> Passing {
        if shape.is_complex && shape.size <= 8 { Passing::in_words(shape) } else { Passing::Memory }
    }

    fn va_arg(&self, builder: &mut Builder, list: Value, shape: &Shape) -> Value {
        next_on_stack(builder, (list, 0), shape.size, 4)
    }

    fn prepare_asm(&self, asm: &mut ir::Asm, label_count: usize) -> Result<(), String> {
        super::asm_rewrite::rewrite(asm)?;
        codegen::check_asm::<I386>(asm, label_count)
    }

    fn asm_needs_memory(&self, constraint: &str) -> bool {
        super::asm_rewrite::is_x87(constraint) || codegen::needs_memory::<I386>(constraint)
    }
}

pub fn save_variadic_arguments(selector: &mut Selector<impl Model>, area: FrameSlot) {
    let (used, _) = selector.named_parameters();
    for (class, ty) in [Ty::I64, Ty::I8x16].into_iter().enumerate() {
        let (start, step, _) = SAVED[class];
        for (index, &reg) in (0..).zip(X86_64::CONVENTION.arguments[class]).skip(used[class]) {
            selector.emit(memory::store_register(in_frame(area, start + index * step), reg, ty));
        }
    }
}

pub fn va_start(selector: &mut Selector<impl Model>, list: Value) {
    let ((used, stack_used), list) = (selector.named_parameters(), address::of(selector, list, 0));
    let member = |offset| Mem { disp: list.disp + offset, ..list };
    for (class, (start, step, _)) in SAVED.into_iter().enumerate() {
        selector.emit(Inst::binary(
            Op::Mov,
            Size::Dword,
            member(NEXT_REGISTER[class]),
            i64::from(start + used[class] as i32 * step),
        ));
    }
    let (stack, area) = (selector.incoming_slot(stack_used as i32), selector.variadic_area(SAVED[1].2 as u32));
    for (offset, slot) in [(NEXT_ON_STACK, stack), (SAVE_AREA, area)] {
        let address = selector.temporary(Ty::I64);
        selector.emit(X86_64::address_of(address, slot));
        selector.emit(memory::store_register(member(offset), address, Ty::I64));
    }
}
