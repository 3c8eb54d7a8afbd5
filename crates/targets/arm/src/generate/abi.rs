//! Aggregates and variadic arguments in the AAPCS (sections 6.4, 6.5 and 7.1.2).

use ir::abi::{Abi, Passing, Shape, next_on_stack};
use ir::{Builder, Value};

use super::Aapcs;

/// One to four floating values of one type, with nothing between them, travel in floating registers.
fn homogeneous(shape: &Shape) -> Option<Passing> {
    let ty = shape.scalars.first().map(|first| first.ty).filter(|ty| ty.is_float())?;
    let is_full = shape.size == shape.scalars.len() as u64 * u64::from(ty.bytes());
    (is_full && shape.scalars.len() <= 4 && shape.scalars.iter().all(|scalar| scalar.ty == ty))
        .then(|| Passing::Pieces(shape.scalars.into()))
}

impl Abi for Aapcs {
    fn argument(&self, shape: &Shape) -> Passing {
        homogeneous(shape).unwrap_or_else(|| if shape.size <= 16 { Passing::in_words(shape) } else { Passing::Memory })
    }

    fn result(&self, shape: &Shape) -> Passing {
        homogeneous(shape).unwrap_or_else(|| if shape.size <= 4 { Passing::in_words(shape) } else { Passing::Memory })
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
