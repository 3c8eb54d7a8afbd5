//! Aggregates and variadic arguments in the AAPCS (sections 6.4, 6.5 and 7.1.2).

use ir::abi::{Abi, Passing, Piece, Shape, next_on_stack};
use ir::{Builder, Value};

use super::Aapcs;

/// One to four floating values of one type, with nothing between them, travel in floating registers.
fn homogeneous(shape: &Shape) -> Option<Passing> {
    let ty = shape.scalars.first().map(|first| first.ty).filter(|ty| ty.is_float())?;
    // The members of a union overlap, so the places are counted and not the scalars.
    let pieces = (0..shape.size as u32).step_by(ty.bytes() as usize).map(|offset| Piece { offset, ty });
    let is_full = pieces.len() <= 4 && pieces.clone().all(|piece| shape.scalars.contains(&piece));
    (is_full && shape.scalars.iter().all(|scalar| scalar.ty == ty)).then(|| Passing::Pieces(pieces.collect()))
}

impl Abi for Aapcs {
    fn argument(&self, shape: &Shape) -> Passing {
        homogeneous(shape).unwrap_or_else(|| self.variadic_argument(shape))
    }

    fn result(&self, shape: &Shape) -> Passing {
        homogeneous(shape).unwrap_or_else(|| self.variadic_result(shape))
    }

    fn variadic_argument(&self, shape: &Shape) -> Passing {
        if shape.size <= 16 { Passing::in_words(shape) } else { Passing::Memory }
    }

    fn variadic_result(&self, shape: &Shape) -> Passing {
        if shape.size <= 4 { Passing::in_words(shape) } else { Passing::Memory }
    }

    fn aligns_records_by_members(&self) -> bool {
        true
    }

    fn calls_unprototyped_as_variadic(&self) -> bool {
        false
    }

    fn va_arg(&self, builder: &mut Builder, list: Value, shape: &Shape) -> Value {
        next_on_stack(builder, (list, 0), shape.size, shape.align.min(8))
    }

    fn prepare_asm(&self, asm: &mut ir::Asm, label_count: usize) -> Result<(), String> {
        codegen::check_asm::<Aapcs>(asm, label_count)
    }

    fn asm_needs_memory(&self, constraint: &str) -> bool {
        codegen::needs_memory::<Aapcs>(constraint)
    }
}
